#include "stimuli/luminance_levels.h"

#include "math/statistics.h"
#include "store/calibrations.h"
#include "store/stimuli.h"

static CountRange summarize_counts(const double *counts, int length)
{
    return (CountRange){
        .min = statistics_compute_quantile(counts, length, 0),
        .median = statistics_compute_median(counts, length),
        .max = statistics_compute_quantile(counts, length, 1),
    };
}

bool stimuli_count_levels(Study *study, const char *set, int bit_depth, LuminanceLevels *levels,
                          GError **error)
{
    int64_t set_id = stimuli_require_images(study, set, error);
    if (!set_id)
        return false;
    levels->calibration_id = calibrations_get_newest_id(study);
    GammaTable table;
    if (!calibrations_load_table(study, levels->calibration_id, &table, error))
        return false;

    g_autoptr(GArray) ids = stimuli_list_ids(study, set_id);
    int stimulus_count = (int)ids->len;
    g_autofree double *value_counts = g_new(double, stimulus_count);
    g_autofree double *code_counts = g_new(double, stimulus_count);
    for (int i = 0; i < stimulus_count; i++) {
        g_autoptr(Stimulus) stimulus = stimuli_load(study, g_array_index(ids, int64_t, i), error);
        if (!stimulus || !image_require_gray(stimulus->image, stimulus->file, error))
            return false;
        int value_count = 0;
        code_counts[i] = gamma_table_count_codes(&table, bit_depth, stimulus->image->pixels,
                                                 image_count_pixels(stimulus->image), &value_count);
        value_counts[i] = value_count;
    }
    levels->values = summarize_counts(value_counts, stimulus_count);
    levels->luminances = summarize_counts(code_counts, stimulus_count);
    return study_check_error(study, error);
}
