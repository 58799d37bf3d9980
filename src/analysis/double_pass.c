#include "analysis/double_pass.h"

static void append_cell(GString *key, const TrialRow *trial, const char *column)
{
    const char *text = trial_row_get_text(trial, column);
    g_string_append_printf(key, "\n%s", text ? text : "");
}

/* Equal keys mean that the same pixels were shown for the same time. */
static void append_presentation_key(GString *key, const TrialRow *trial,
                                    [[maybe_unused]] const void *context)
{
    static const char *const columns[] = {"stimulus", "target", "random_images", "level",
                                          "stimulus_frames"};
    g_string_append(key, trial->design->trial_kind);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        append_cell(key, trial, columns[i]);
    for (const char *const *field = trial_table_get_fields(trial->table); *field; field++)
        if (!g_str_equal(*field, "block")) /* a second pass may have another order */
            append_cell(key, trial, *field);

    /* A trial without an image is one of a few conditions. Its seed finds its own second pass. */
    if (!trial->stimulus || trial->design->has_random_pixels) {
        /* The log's column yields its name to a field. */
        bool is_renamed = trial_row_get_text(trial, "log_stimulus_seed") != NULL;
        append_cell(key, trial, is_renamed ? "log_stimulus_seed" : "stimulus_seed");
    }
}

/* Appends the first presentation, and the first in a later session, if there is one. */
static void append_pair(TrialList *firsts, TrialList *seconds, const TrialList *presentations)
{
    if (trial_list_get(presentations, 0)->has_numeric_response)
        return;
    for (unsigned i = 1; i < presentations->len; i++)
        if (trial_list_get(presentations, i)->session !=
            trial_list_get(presentations, 0)->session) {
            g_ptr_array_add(firsts, presentations->pdata[0]);
            g_ptr_array_add(seconds, presentations->pdata[i]);
            return;
        }
}

static double compute_chance_agreement(const TrialList *firsts, const TrialList *seconds)
{
    g_autoptr(GPtrArray) by_response = trial_list_group_by_response(firsts);
    double sum = 0;
    for (unsigned i = 0; i < by_response->len; i++) {
        const TrialList *in_first = by_response->pdata[i];
        for (unsigned j = 0; j < seconds->len; j++)
            if (trial_list_get(seconds, j)->response == trial_list_get(in_first, 0)->response)
                sum += in_first->len;
    }
    return sum / firsts->len / seconds->len;
}

/* The targets, and any other responses that were given. */
static int count_alternatives(const TrialList *firsts, const TrialList *seconds)
{
    g_autoptr(GHashTable) alternatives = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < firsts->len; i++) {
        if (trial_list_get(firsts, i)->target)
            g_hash_table_add(alternatives, (char *)trial_list_get(firsts, i)->target);
        g_hash_table_add(alternatives, (char *)trial_list_get(firsts, i)->response);
        g_hash_table_add(alternatives, (char *)trial_list_get(seconds, i)->response);
    }
    return (int)g_hash_table_size(alternatives);
}

Interval double_pass_compute_ceiling(double agreement, int alternative_count)
{
    double m = alternative_count;
    return (Interval){.low = agreement, .high = (1 + sqrt((m - 1) * (m * agreement - 1))) / m};
}

DoublePass double_pass_analyze(const TrialList *answered)
{
    g_autoptr(GPtrArray) groups = trial_list_group(answered, append_presentation_key, NULL);
    g_autoptr(TrialList) firsts = g_ptr_array_new();
    g_autoptr(TrialList) seconds = g_ptr_array_new();
    for (unsigned i = 0; i < groups->len; i++)
        append_pair(firsts, seconds, groups->pdata[i]);

    DoublePass result = {.chance_agreement = compute_chance_agreement(firsts, seconds)};
    for (unsigned i = 0; i < firsts->len; i++)
        proportion_add(&result.agreement,
                       trial_list_get(firsts, i)->response == trial_list_get(seconds, i)->response);
    result.prediction_ceiling = double_pass_compute_ceiling(proportion_get_value(result.agreement),
                                                            count_alternatives(firsts, seconds));
    return result;
}
