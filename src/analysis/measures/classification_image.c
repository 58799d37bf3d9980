#include "analysis/measures/classification_image.h"

#include "analysis/measures/dprime.h"
#include "analysis/measures/measure.h"
#include "math/distributions.h"

/* The noise of an observer's trials in one condition. */
typedef struct {
    TrialNoise shape; /* without values */
    double *weighted_sum, *sum, *square_sum;
    double weight_square_sum;
    int count;
} NoiseSums;

static void clear_sums(NoiseSums *sums)
{
    g_free(sums->weighted_sum);
    g_free(sums->sum);
    g_free(sums->square_sum);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NoiseSums, clear_sums)

static void free_image(void *pointer)
{
    ClassificationImage *image = pointer;
    g_free(image->values);
    g_free(image->standard_errors);
    g_free(image);
}

static ClassificationImage *create_image(int width, int height, int cell_px)
{
    ClassificationImage *image = g_new(ClassificationImage, 1);
    size_t count = (size_t)width * (size_t)height;
    *image = (ClassificationImage){.width = width,
                                   .height = height,
                                   .cell_px = cell_px,
                                   .values = g_new0(float, count),
                                   .standard_errors = g_new0(float, count)};
    return image;
}

/* Along one axis, with a Gaussian that is renormalized at the edges. */
static void smooth_lines(float *values, int line_count, int line_stride, int length, int stride,
                         double sd)
{
    int radius = (int)ceil(3 * sd);
    g_autofree double *kernel = g_new0(double, (size_t)radius + 1);
    g_autofree float *copy = g_new0(float, length);
    for (int i = 0; i <= radius; i++)
        kernel[i] = exp(-i * i / (2 * sd * sd));
    for (ptrdiff_t line = 0; line < line_count; line++) {
        float *start = values + line * line_stride;
        for (ptrdiff_t i = 0; i < length; i++)
            copy[i] = start[i * stride];
        for (int i = 0; i < length; i++) {
            double sum = 0, weight = 0;
            for (int j = MAX(0, i - radius); j <= MIN(length - 1, i + radius); j++) {
                sum += kernel[abs(j - i)] * copy[j];
                weight += kernel[abs(j - i)];
            }
            start[(ptrdiff_t)i * stride] = (float)(sum / weight);
        }
    }
}

static bool add_trial(const Analysis *analysis, NoiseSums *sums, const TrialRow *trial,
                      double weight, GError **error)
{
    TrialNoise field = {};
    if (!analysis->input.regenerate_noise(analysis->input.noise_context, trial, &field, error))
        return false;
    g_autofree float *values = g_steal_pointer(&field.values);
    if (!values)
        return fail(error, "trial %d of session %d of '%s' showed no noise with its stimulus",
                    trial->trial, trial->session, trial->observer);
    int count = field.width * field.height;
    if (sums->count++ == 0) {
        sums->shape = field;
        sums->weighted_sum = g_new0(double, count);
        sums->sum = g_new0(double, count);
        sums->square_sum = g_new0(double, count);
    }
    if (field.width != sums->shape.width || field.height != sums->shape.height ||
        field.cell_px != sums->shape.cell_px)
        return fail(error,
                    "the noise of '%s' varies in size or grain; add the field that sets it to 'by'",
                    trial->observer);
    if (analysis->spec.smoothing > 0) {
        smooth_lines(values, field.height, field.width, field.width, 1, analysis->spec.smoothing);
        smooth_lines(values, field.width, 1, field.height, field.width, analysis->spec.smoothing);
    }
    for (int i = 0; i < count; i++) {
        sums->weighted_sum[i] += weight * values[i];
        sums->sum[i] += values[i];
        sums->square_sum[i] += values[i] * values[i];
    }
    sums->weight_square_sum += weight * weight;
    return true;
}

static void append_target_key(GString *key, const TrialRow *trial,
                              [[maybe_unused]] const void *context)
{
    g_string_append(key, trial->target ? trial->target : "");
}

/* Adds the mean noise of the trials with the answer, less that of the others. They share a target.
 */
static bool add_contrast(const Analysis *analysis, NoiseSums *sums, const TrialList *trials,
                         GError **error)
{
    Proportion answers = {};
    for (unsigned i = 0; i < trials->len; i++)
        proportion_add(&answers,
                       g_str_equal(trial_list_get(trials, i)->response, analysis->spec.answer));
    if (answers.successes == 0 || answers.successes == answers.count)
        return true;
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        double weight = g_str_equal(trial->response, analysis->spec.answer)
                            ? 1.0 / answers.successes
                            : -1.0 / (answers.count - answers.successes);
        if (!add_trial(analysis, sums, trial, weight, error))
            return false;
    }
    return true;
}

static void test_cells(ClassificationImage *image)
{
    int count = image->width * image->height, tested_count = 0;
    for (int i = 0; i < count; i++)
        tested_count += image->standard_errors[i] > 0;
    image->critical_z = -distribution_find_normal_quantile(0.025 / MAX(tested_count, 1));
    double max_z = 0;
    for (int i = 0; i < count; i++) {
        double z =
            image->standard_errors[i] > 0 ? fabsf(image->values[i] / image->standard_errors[i]) : 0;
        image->significant_count += z > image->critical_z;
        if (z > max_z) {
            max_z = z;
            image->peak = i;
        }
    }
}

static bool estimate_row(const Analysis *analysis, ResultRow *row, GError **error)
{
    g_auto(NoiseSums) sums = {};
    g_autoptr(GPtrArray) by_target = trial_list_group(row->trials, append_target_key, NULL);
    for (unsigned i = 0; i < by_target->len; i++)
        if (!add_contrast(analysis, &sums, by_target->pdata[i], error))
            return false;
    if (sums.count == 0) {
        row->status = "constant_response";
        row->reason = "each target always got the same response";
        return true;
    }
    ClassificationImage *image =
        create_image(sums.shape.width, sums.shape.height, sums.shape.cell_px);
    for (int i = 0; i < image->width * image->height; i++) {
        double variance =
            (sums.square_sum[i] - sums.sum[i] * sums.sum[i] / sums.count) / (sums.count - 1);
        image->values[i] = (float)sums.weighted_sum[i];
        image->standard_errors[i] = (float)sqrt(fmax(variance, 0) * sums.weight_square_sum);
    }
    test_cells(image);
    row->detail = image;
    return true;
}

static bool estimate_images(Analysis *analysis, GError **error)
{
    for (unsigned i = 0; i < analysis->table->rows->len; i++)
        if (!estimate_row(analysis, result_table_get_row(analysis->table, i), error))
            return false;
    return true;
}

/* The mean image, with the standard errors of these observers' own noise. */
static void average_images(const Analysis *analysis, ResultRow *group)
{
    g_autoptr(GPtrArray) members =
        result_table_select_condition(analysis->table, &group->condition);
    ClassificationImage *mean = NULL;
    float weight = 1.0F / (float)group->observer_count;
    for (unsigned i = 0; i < members->len; i++) {
        const ClassificationImage *image = ((const ResultRow *)members->pdata[i])->detail;
        if (!image)
            continue;
        if (!mean)
            mean = create_image(image->width, image->height, image->cell_px);
        if (image->width != mean->width || image->height != mean->height) {
            free_image(mean);
            group->status = "unequal_sizes";
            group->reason = "the observers' images differ in size";
            return;
        }
        for (int j = 0; j < mean->width * mean->height; j++) {
            mean->values[j] += weight * image->values[j];
            mean->standard_errors[j] =
                hypotf(mean->standard_errors[j], weight * image->standard_errors[j]);
        }
    }
    if (mean)
        test_cells(mean);
    group->detail = mean;
}

static bool prepare_images(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, trial_row_has_usable_answer, "an answer", error))
        return false;
    AnalysisSpec *spec = &analysis->spec;
    if (!spec->answer)
        spec->answer = dprime_find_signal(analysis->trials);
    if (!spec->answer)
        spec->answer = measure_get_first_choice(analysis);
    analysis->table->free_detail = free_image;
    g_string_append_printf(
        analysis->method,
        "The mean noise of the trials answered “%s” minus that of the others, summed over the "
        "targets (Murray, 2011). The noise is drawn again from each trial's seed. A cell is "
        "significant at p < 0.05 after Bonferroni's correction.",
        spec->answer);
    if (spec->smoothing > 0)
        g_string_append_printf(analysis->method,
                               " It is smoothed by a Gaussian with an SD of %g cells.",
                               spec->smoothing);
    return measure_check_answer(analysis, error);
}

const MeasureMethods CLASSIFICATION_IMAGE_MEASURE = {
    .title = "Classification image",
    .prepare = prepare_images,
    .estimate_table = estimate_images,
    .complete_group_row = average_images,
};
