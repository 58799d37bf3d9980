#include "ica/measures.h"

#include "ica/pair_set.h"
#include "ica/paper_errors.h"

#include <math.h>

static constexpr double MIN_BINOCULAR_RATIO = 0.5;

/* The smaller over the larger; 0 if both are 0. */
static double compute_ratio(double first, double second)
{
    if (first == second)
        return first > 0 ? 1 : 0;
    return fmin(first, second) / fmax(first, second);
}

static double compute_norm(const float *patch, int area)
{
    double sum_of_squares = 0;
    for (int i = 0; i < area; i++)
        sum_of_squares += (double)patch[i] * patch[i];
    return sqrt(sum_of_squares);
}

/* The fit confines the center to the patch, so one that would lie outside is on the edge. An
 * envelope that is wider than the patch is nearly flat there, and its center is arbitrary. */
static bool is_outside_patch(const Gabor *gabor, int size)
{
    double center = (size - 1) / 2.0;
    return fmax(fabs(gabor->x - center), fabs(gabor->y - center)) >= size / 2.0 ||
           fmax(gabor->sigma_w, gabor->sigma_h) > size;
}

static ExclusionReason find_exclusion_reason(const Measures *measures, int index,
                                             const PatchFit fits[EYE_COUNT], int size)
{
    if (!(measures->values[MEASURE_BINOCULARITY][index] > MIN_BINOCULAR_RATIO))
        return EXCLUSION_MONOCULAR;
    if (!(fmin(fits[EYE_LEFT].r2, fits[EYE_RIGHT].r2) > measures->criteria->min_r2))
        return EXCLUSION_POOR_FIT;
    if (is_outside_patch(&fits[EYE_LEFT].gabor, size) ||
        is_outside_patch(&fits[EYE_RIGHT].gabor, size))
        return EXCLUSION_OUTSIDE_PATCH;
    if (!(measures->values[MEASURE_AMPLITUDE_RATIO][index] > MIN_BINOCULAR_RATIO))
        return EXCLUSION_UNEQUAL_AMPLITUDES;
    return EXCLUSION_NONE;
}

static void measure_eye(double *const *values, int index, const PatchFit *fit)
{
    const Gabor *gabor = &fit->gabor;
    values[MEASURE_EYE_X][index] = gabor->x;
    values[MEASURE_EYE_Y][index] = gabor->y;
    values[MEASURE_EYE_WIDTH][index] = gabor->sigma_w * gabor->frequency;
    values[MEASURE_EYE_HEIGHT][index] = gabor->sigma_h * gabor->frequency;
    values[MEASURE_EYE_THETA][index] = gabor->theta;
    values[MEASURE_EYE_PHASE][index] = gabor->phase;
    values[MEASURE_EYE_FREQUENCY][index] = gabor->frequency;
    values[MEASURE_EYE_BANDWIDTH][index] = gabor_compute_bandwidth(gabor);
    values[MEASURE_EYE_GABOR_ERROR][index] = 1 - fit->spectrum.gabor_r2;
    values[MEASURE_EYE_LOG_GABOR_ERROR][index] = 1 - fit->spectrum.log_gabor_r2;
    values[MEASURE_EYE_COMPARED_GABOR_ERROR][index] = 1 - fit->spectrum.gabor_r2;
    values[MEASURE_EYE_COMPARED_LOG_GABOR_ERROR][index] = 1 - fit->spectrum.log_gabor_r2;
}

/* The right eye's Gabor, with its theta within pi/2 of the left's. A carrier that is rotated by pi
 * is the same carrier, with its phase negated. */
static Gabor align_carrier(Gabor right, const Gabor *left)
{
    if (cos(right.theta - left->theta) < 0)
        right.phase = -right.phase;
    right.theta = left->theta + remainder(right.theta - left->theta, M_PI);
    return right;
}

static void measure_carriers(double *const *values, int index, const Gabor *left,
                             const Gabor *right)
{
    values[MEASURE_LEFT_THETA][index] = left->theta;
    values[MEASURE_RIGHT_THETA][index] = right->theta;
    values[MEASURE_THETA_DISPARITY][index] = right->theta - left->theta;
    values[MEASURE_FREQUENCY_RATIO][index] = compute_ratio(left->frequency, right->frequency);
    values[MEASURE_PHASE_DISPARITY][index] = remainder(right->phase - left->phase, 2 * M_PI);
}

/* From 0 to 2 pi. */
static double wrap_to_positive(double phase)
{
    return phase < 0 ? phase + 2 * M_PI : phase;
}

static void measure_shifts(const Measures *measures, int index, const Gabor *left,
                           const Gabor *right)
{
    double *const *values = measures->values;
    double frequency = left->frequency, theta = left->theta, cycles_per_pixel = frequency;
    if (measures->criteria->uses_nyquist_units) {
        frequency = right->frequency;
        theta = (left->theta + right->theta) / 2;
        cycles_per_pixel = 2 * frequency;
    }
    double phase_disparity = measures->criteria->uses_unwrapped_phases
                                 ? wrap_to_positive(right->phase) - wrap_to_positive(left->phase)
                                 : values[MEASURE_PHASE_DISPARITY][index];
    double x = right->x - left->x, y = left->y - right->y;
    double orthogonal = x * cos(theta) + y * sin(theta);
    double parallel = y * cos(theta) - x * sin(theta);
    double combined = frequency * orthogonal - phase_disparity / (2 * M_PI);
    values[MEASURE_LEFT_FREQUENCY][index] = left->frequency;
    values[MEASURE_RIGHT_FREQUENCY][index] = right->frequency;
    values[MEASURE_SHIFT_X][index] = x;
    values[MEASURE_SHIFT_Y][index] = y;
    values[MEASURE_SHIFT_LENGTH][index] = hypot(x, y);
    values[MEASURE_SHIFT_DIRECTION][index] = atan2(y, x);
    values[MEASURE_CYCLES_X][index] = x * cycles_per_pixel;
    values[MEASURE_CYCLES_Y][index] = y * cycles_per_pixel;
    values[MEASURE_CYCLES_ORTHOGONAL][index] = orthogonal * cycles_per_pixel;
    values[MEASURE_CYCLES_PARALLEL][index] = parallel * cycles_per_pixel;
    values[MEASURE_COMBINED_CYCLES][index] = combined;
    values[MEASURE_COMBINED_PIXELS][index] = combined / frequency;
}

static void measure_component(Measures *measures, int index, const float *patches,
                              const PatchFit fits[EYE_COUNT], int size)
{
    const Criteria *criteria = measures->criteria;
    double *const *values = measures->values;
    int area = size * size;
    double norms[] = {[EYE_LEFT] = compute_norm(patches, area),
                      [EYE_RIGHT] = compute_norm(patches + area, area)};
    const Gabor *left = &fits[EYE_LEFT].gabor;
    Gabor right = align_carrier(fits[EYE_RIGHT].gabor, left);
    double norm_ratio = compute_ratio(norms[EYE_LEFT], norms[EYE_RIGHT]);
    double amplitude_ratio = compute_ratio(left->amplitude, right.amplitude);
    values[MEASURE_NORM_RATIO][index] = norm_ratio;
    values[MEASURE_AMPLITUDE_RATIO][index] = amplitude_ratio;
    values[MEASURE_BINOCULARITY][index] =
        criteria->uses_amplitude_ratio ? amplitude_ratio : norm_ratio;

    ExclusionReason reason = find_exclusion_reason(measures, index, fits, size);
    measures->exclusion_counts[reason]++;
    bool is_kept = reason == EXCLUSION_NONE;
    for (Eye eye = 0; eye < EYE_COUNT; eye++) {
        /* The weak eye of a monocular component has too little signal to describe. */
        bool is_usable = norms[eye] > MIN_BINOCULAR_RATIO * norms[eye_get_opposite(eye)] &&
                         fits[eye].r2 > criteria->min_r2 &&
                         !is_outside_patch(&fits[eye].gabor, size);
        if (criteria->excludes_eyes_in_pairs ? is_kept : is_usable)
            measure_eye(values, EYE_COUNT * index + (int)eye, &fits[eye]);
    }
    if (is_kept || criteria->compares_all_carriers)
        measure_carriers(values, index, left, &right);
    if (is_kept)
        measure_shifts(measures, index, left, &right);
}

static void measure_paper_errors(const Measures *measures, const float *patches,
                                 const PatchFit *fits, int size)
{
    int count = EYE_COUNT * measures->component_count;
    g_autofree SpectrumErrors *errors = g_new(SpectrumErrors, (size_t)count);
    paper_errors_compute(errors, patches, fits, count, size);
    for (int i = 0; i < count; i++) {
        measures->values[MEASURE_EYE_COMPARED_GABOR_ERROR][i] = errors[i].gabor;
        measures->values[MEASURE_EYE_COMPARED_LOG_GABOR_ERROR][i] = errors[i].log_gabor;
    }
}

Measures measures_compute(const float *patches, const PatchFit *fits, int component_count, int size,
                          const Criteria *criteria)
{
    Measures measures = {.criteria = criteria, .component_count = component_count};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        size_t count = (size_t)component_count * (size_t)measure_get_width(measure);
        measures.values[measure] = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            measures.values[measure][i] = NAN;
    }
    for (int i = 0; i < component_count; i++) {
        ptrdiff_t first_patch = (ptrdiff_t)i * EYE_COUNT;
        measure_component(&measures, i, patches + first_patch * size * size, fits + first_patch,
                          size);
    }
    if (criteria->uses_paper_errors)
        measure_paper_errors(&measures, patches, fits, size);
    return measures;
}

void measures_clear(Measures *measures)
{
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        g_clear_pointer(&measures->values[measure], g_free);
}
