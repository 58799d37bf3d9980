#include "session/listed_sampling.h"

#include <math.h>

/* So that ten weights of 0.1 make one trial. */
static constexpr double ROUNDING_MARGIN = 1e-6;

typedef struct {
    int64_t stimulus, image;
    double weight;
} Row;

static bool add_row(void *rows, int64_t stimulus, int64_t image,
                    [[maybe_unused]] const char *target, [[maybe_unused]] const char *const *values)
{
    g_array_append_vals(rows, &(Row){.stimulus = stimulus, .image = image, .weight = 1}, 1);
    return true;
}

static int compare_rows(const void *first, const void *second)
{
    int64_t a = ((const Row *)first)->stimulus;
    int64_t b = ((const Row *)second)->stimulus;
    return (a > b) - (a < b);
}

/* In the order of the file. */
static GArray *list_rows(const StimulusSource *source)
{
    GArray *rows = g_array_new(false, false, sizeof(Row));
    stimulus_source_scan(source, (const char *[]){NULL}, add_row, rows);
    g_array_sort(rows, compare_rows);
    const double *weights = source->spec->order.weights;
    for (unsigned i = 0; weights && i < rows->len; i++)
        g_array_index(rows, Row, i).weight = weights[i];
    return rows;
}

/* Systematic sampling: each count is the expected one, rounded down or up without bias. */
static void draw_weighted(GArray *rows, int trial_count, Random *random, GArray *stimuli)
{
    random_shuffle(random, rows->data, rows->len, sizeof(Row));
    const Row *end = (const Row *)rows->data + rows->len;
    double total = 0;
    for (const Row *row = (const Row *)rows->data; row < end; row++)
        total += row->weight;
    double offset = ROUNDING_MARGIN + (1 - 2 * ROUNDING_MARGIN) * random_uniform(random);
    double sum = 0;
    for (const Row *row = (const Row *)rows->data; row < end; row++) {
        sum += row->weight;
        while (stimuli->len + offset < trial_count * sum / total)
            g_array_append_val(stimuli, row->stimulus);
    }
    random_shuffle(random, stimuli->data, stimuli->len, sizeof(int64_t));
}

/* Appends the row as often as it is due in that pass over the file. */
static void append_due(const Row *row, int pass, Sampler *sampler, GArray *stimuli, unsigned limit)
{
    double count = floor((pass + 1) * row->weight + ROUNDING_MARGIN) -
                   floor(pass * row->weight + ROUNDING_MARGIN);
    for (int i = 0; i < count && stimuli->len < limit; i++) {
        if (!sampler->reuse && exposure_counts_get(sampler->exposures, row->image) > 0)
            return;
        exposure_counts_add(sampler->exposures, row->image);
        g_array_append_val(stimuli, row->stimulus);
    }
}

GArray *listed_sampling_draw(const StimulusSource *source, Sampler *sampler, GError **error)
{
    const SessionSpec *spec = source->spec;
    g_autoptr(GArray) rows = list_rows(source);
    int64_t trial_count = spec->trials ? spec->trials : (int64_t)spec->repetitions * rows->len;
    if (trial_count < 1 || trial_count > PROTOCOL_MAX_TRIALS || rows->len == 0) {
        fail_with_code(error, ERROR_LIMIT, "%u stimuli make %ld trials; a session has 1 to %d",
                       rows->len, trial_count, PROTOCOL_MAX_TRIALS);
        return NULL;
    }
    g_autoptr(GArray) stimuli = g_array_new(false, false, sizeof(int64_t));
    if (!spec->order.is_sequential)
        draw_weighted(rows, (int)trial_count, &sampler->random, stimuli);
    for (int pass = 0; stimuli->len < trial_count && (pass == 0 || sampler->reuse); pass++)
        for (unsigned i = 0; i < rows->len; i++)
            append_due(&g_array_index(rows, Row, i), pass, sampler, stimuli, (unsigned)trial_count);
    if (stimuli->len == trial_count)
        return g_steal_pointer(&stimuli);
    fail_with_code(error, ERROR_LIMIT,
                   "too few stimuli: %ld needed, but of the set's %u only %u are different and new "
                   "to this observer. Add more with 'tachisto stimuli import --append'",
                   trial_count, rows->len, stimuli->len);
    return NULL;
}
