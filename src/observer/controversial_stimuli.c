/* Each stimulus is for one pair of models. An objective over all models at once is dominated by the
 * one that differs most, and leaves similar models hard to tell apart. */
#include "observer/controversial_stimuli.h"

#include "base/log.h"
#include "base/progress.h"
#include "base/random_streams.h"
#include "observer/controversial_fields.h"
#include "observer/disagreement.h"
#include "observer/fit_memory.h"
#include "observer/fitted_model.h"
#include "observer/optimized_stimuli.h"
#include "store/stimuli.h"
#include "store/withdrawals.h"

#include <string.h>

/* Adam's learning rate over the RMS contrast of the observer's stimuli: about 0.03 for the arcs. */
static constexpr double RELATIVE_LEARNING_RATE = 0.07;

enum { PROBABILITY_DIGITS = 4 };

typedef struct {
    int pair_index;
    const Image *start; /* one of the observer's stimuli */
    Image *image;
    Prediction predictions[MODEL_KIND_COUNT];
} ControversialStimulus;

/* Consecutive stimuli of one pair, which are optimized together. */
typedef struct {
    ControversialStimulus *stimuli;
    int count;
} Batch;

typedef struct {
    const ControversialOptions *options;
    ControversialSummary *summary;
    FitDataset *dataset;
    FittedModel *stored_fits[MODEL_KIND_COUNT]; /* for their networks and hashes */
    Ensemble ensembles[MODEL_KIND_COUNT];
    ControversialStimulus *stimuli; /* in order of pair */
} Generator;

static void generator_clear(Generator *self)
{
    for (int i = 0; self->stimuli && i < self->options->stimulus_count; i++)
        g_free(self->stimuli[i].image);
    g_free(self->stimuli);
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        ensemble_clear(&self->ensembles[kind]);
        fitted_model_free(self->stored_fits[kind]);
    }
    fit_dataset_free(self->dataset);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Generator, generator_clear)

static bool list_pairs(ControversialSummary *summary, const ControversialOptions *options,
                       GError **error)
{
    *summary = (ControversialSummary){};
    for (ModelKind first = 0; first < MODEL_KIND_COUNT; first++)
        for (ModelKind second = first + 1; second < MODEL_KIND_COUNT; second++)
            if (options->models.contains[first] && options->models.contains[second])
                summary->pairs[summary->pair_count++] =
                    (ModelPairSummary){.kinds = {first, second}};
    if (summary->pair_count == 0)
        return fail_usage(error, "--controversial requires at least two --models");
    if (options->stimulus_count < summary->pair_count)
        return fail_usage(error, "--count %d is less than the %d pairs of --models",
                          options->stimulus_count, summary->pair_count);
    return true;
}

static bool load_fits(Generator *self, Study *study, GError **error)
{
    const ControversialOptions *options = self->options;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!options->models.contains[kind])
            continue;
        self->stored_fits[kind] = fitted_model_load(study, options->observer, kind,
                                                    options->networks, REQUIRES_GRAD, error);
        if (!self->stored_fits[kind])
            return false;
    }
    self->dataset = fit_dataset_load_stored(study, options->observer, options->image_directory,
                                            &options->models, error);
    return self->dataset != NULL;
}

static bool fit_ensembles(Generator *self, Study *study, GError **error)
{
    g_autoptr(ObserverFits) fits = observer_fits_load(study, self->options->observer);
    FitMemoryPlan memory;
    if (!study_check_error(study, error) ||
        !fit_memory_plan(&memory, &self->dataset->task, self->dataset->images.count,
                         &self->options->models, error))
        return false;
    /* The plan is for one fit of each model, so the ensembles' weights come out of its buffer. */
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        const FittedModel *fitted = self->stored_fits[kind];
        size_t bytes = fitted ? ENSEMBLE_SIZE * fitted->model->layout.size * sizeof(float) : 0;
        memory.buffer_bytes -= MIN(bytes, memory.buffer_bytes);
    }
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!self->options->models.contains[kind])
            continue;
        log_info("Fitting %s %d times to %d trials.", model_kind_get_name(kind), ENSEMBLE_SIZE,
                 self->dataset->all.count);
        if (!ensemble_fit(&self->ensembles[kind], self->dataset, fits->results[kind],
                          self->stored_fits[kind]->network, memory.buffer_bytes,
                          self->options->seed, error))
            return false;
    }
    return true;
}

/* Assigns each stimulus a pair and a start. Returns a new array of Batch. */
static GArray *plan_stimuli(Generator *self)
{
    int count = self->options->stimulus_count;
    ImageList images = self->dataset->images;
    g_autofree int *order = random_permutation(
        random_stream(self->options->seed, STREAM_CONTROVERSIAL_STARTS, 0), images.count);
    self->stimuli = g_new0(ControversialStimulus, (size_t)count);
    GArray *batches = g_array_new(false, false, sizeof(Batch));
    for (int i = 0; i < count; i++) {
        int pair_index = i * self->summary->pair_count / count;
        self->stimuli[i].pair_index = pair_index;
        self->stimuli[i].start = images.data[order[i % images.count]];
        if (self->summary->pairs[pair_index].stimulus_count++ % DISAGREEMENT_MAX_BATCH_SIZE == 0)
            g_array_append_vals(batches, &(Batch){.stimuli = &self->stimuli[i]}, 1);
        g_array_index(batches, Batch, batches->len - 1).count++;
    }
    return batches;
}

static double compute_rms_contrast(ImageList images)
{
    double mean_variance = 0;
    for (int i = 0; i < images.count; i++) {
        size_t pixel_count = image_count_pixels(images.data[i]);
        double mean = 0, mean_square = 0;
        for (size_t pixel = 0; pixel < pixel_count; pixel++) {
            double value = 2.0 * images.data[i]->pixels[pixel] / IMAGE_WHITE;
            mean += value / (double)pixel_count;
            mean_square += value * value / (double)pixel_count;
        }
        mean_variance += fmax(0, mean_square - mean * mean) / images.count;
    }
    return sqrt(mean_variance);
}

/* A new image with the size and the bit depth of `start`. */
static Image *quantize_contrasts(const float *contrasts, const Image *start)
{
    Image *image = image_new(start->width, start->height);
    int code_step = image_get_bit_depth(start) == 8 ? IMAGE_WHITE / UINT8_MAX : 1;
    for (size_t i = 0; i < image_count_pixels(image); i++)
        image->pixels[i] =
            (uint16_t)(code_step * lround((contrasts[i] + 1.0) / 2 * IMAGE_WHITE / code_step));
    return image;
}

static void optimize_batch(const Generator *self, Batch batch, int batch_index, float learning_rate)
{
    Matrix images = matrix_new(batch.count, observer_task_count_pixels(&self->dataset->task));
    for (int row = 0; row < batch.count; row++)
        image_to_contrasts(matrix_get_row(images, row), batch.stimuli[row].start);
    const ModelKind *kinds = self->summary->pairs[batch.stimuli->pair_index].kinds;
    DisagreementOptions options = {
        .ensembles = {&self->ensembles[kinds[0]], &self->ensembles[kinds[1]]},
        .first_member = batch_index,
        .learning_rate = learning_rate,
    };
    disagreement_maximize(images, &options);
    for (int row = 0; row < batch.count; row++) {
        ControversialStimulus *stimulus = &batch.stimuli[row];
        stimulus->image = quantize_contrasts(matrix_get_row(images, row), stimulus->start);
        image_to_contrasts(matrix_get_row(images, row), stimulus->image);
    }
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!self->options->models.contains[kind])
            continue;
        Prediction predictions[DISAGREEMENT_MAX_BATCH_SIZE];
        disagreement_predict(predictions, images, &self->ensembles[kind], &options);
        for (int row = 0; row < batch.count; row++)
            memcpy(batch.stimuli[row].predictions[kind], predictions[row], sizeof(Prediction));
    }
    g_aligned_free(images.data);
}

static void optimize_stimuli(Generator *self)
{
    g_autoptr(GArray) batches = plan_stimuli(self);
    float learning_rate =
        (float)(RELATIVE_LEARNING_RATE * compute_rms_contrast(self->dataset->images));
    Progress progress = progress_start("stimuli", 0, self->options->stimulus_count);
    int done_count = 0;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < (int)batches->len; i++) {
        Batch batch = g_array_index(batches, Batch, i);
        optimize_batch(self, batch, i, learning_rate);
#pragma omp critical
        {
            done_count += batch.count;
            progress_report(&progress, done_count);
        }
    }
    for (int i = 0; i < self->options->stimulus_count; i++) {
        const ControversialStimulus *stimulus = &self->stimuli[i];
        ModelPairSummary *pair = &self->summary->pairs[stimulus->pair_index];
        pair->mean_information_bits +=
            disagreement_compute_information(stimulus->predictions[pair->kinds[0]],
                                             stimulus->predictions[pair->kinds[1]],
                                             self->dataset->task.response_count) /
            pair->stimulus_count;
    }
}

/* The value of PREDICTIONS_FIELD. */
static char *format_predictions(const Generator *self, const ControversialStimulus *stimulus)
{
    g_autoptr(json_t) predictions = json_object();
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!self->options->models.contains[kind])
            continue;
        const ObserverTask *task = &self->stored_fits[kind]->model->task;
        json_t *probabilities = json_ensure_object(predictions, model_kind_get_name(kind));
        for (int i = 0; i < task->response_count; i++)
            json_object_set_new(probabilities, task->response_names[i],
                                json_real_or_null(stimulus->predictions[kind][i]));
    }
    return json_dumps(predictions, JSON_COMPACT | JSON_REAL_PRECISION(PROBABILITY_DIGITS));
}

static void store_stimulus(const Generator *self, Study *study, int index)
{
    const ControversialStimulus *stimulus = &self->stimuli[index];
    const ModelKind *kinds = self->summary->pairs[stimulus->pair_index].kinds;
    const char *first = model_kind_get_name(kinds[0]), *second = model_kind_get_name(kinds[1]);
    g_autofree char *predictions = format_predictions(self, stimulus);
    g_autoptr(json_t) fields = json_object();
    json_object_set_new(fields, MODEL_PAIR_FIELD, json_sprintf("%s / %s", first, second));
    json_object_set_new(fields, OPTIMIZED_FOR_FIELD, json_string(CONTROVERSIAL_MARKER));
    json_object_set_new(fields, PREDICTIONS_FIELD, json_string(predictions));
    /* A withdrawal finds the observer's sets by this hash. */
    json_object_set_new(fields, "fit", json_string(self->stored_fits[kinds[0]]->hash));
    json_object_set_new(fields, "seed", json_sprintf("%lu", self->options->seed));
    g_autoptr(json_t) columns = json_list_keys(fields);
    g_autofree char *file = g_strdup_printf("%04d_%s_%s.png", index + 1, first, second);
    stimuli_add(
        study, stimuli_extend_set(study, self->options->set_name, columns),
        &(Stimulus){
            .file = file, .fields = fields, .conversion = "optimised", .image = stimulus->image});
}

bool controversial_stimuli_generate(ControversialSummary *summary, Study *study,
                                    const ControversialOptions *options, GError **error)
{
    g_auto(Generator) generator = {.options = options, .summary = summary};
    if (!list_pairs(summary, options, error) ||
        !optimized_stimuli_check_names(study, options->observer, options->set_name, error) ||
        !load_fits(&generator, study, error) || !fit_ensembles(&generator, study, error))
        return false;
    optimize_stimuli(&generator);

    /* The study is locked only now, and not during the optimization. */
    study_begin(study);
    withdrawals_refuse_code(study, options->observer);
    for (int i = 0; i < options->stimulus_count; i++)
        store_stimulus(&generator, study, i);
    if (!study_commit(study, error))
        return false;
    for (const ModelPairSummary *pair = summary->pairs; pair < summary->pairs + summary->pair_count;
         pair++)
        log_info("%s against %s: %d stimuli, with %.2f of 1 bit per response.",
                 model_kind_get_name(pair->kinds[0]), model_kind_get_name(pair->kinds[1]),
                 pair->stimulus_count, pair->mean_information_bits);
    optimized_stimuli_log_set(options->set_name, options->stimulus_count, &generator.dataset->task);
    return true;
}

json_t *controversial_summary_to_json(const ControversialSummary *summary,
                                      const ControversialOptions *options)
{
    json_t *pairs = json_array();
    for (const ModelPairSummary *pair = summary->pairs; pair < summary->pairs + summary->pair_count;
         pair++)
        json_array_append_new(
            pairs, json_pack("{s[ss] si so}", "models", model_kind_get_name(pair->kinds[0]),
                             model_kind_get_name(pair->kinds[1]), "count", pair->stimulus_count,
                             "information_bits", json_real_or_null(pair->mean_information_bits)));
    return json_pack("{ss si so}", "set", options->set_name, "count", options->stimulus_count,
                     "pairs", pairs);
}
