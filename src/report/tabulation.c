#include "report/tabulation.h"

enum { MAX_ROWS = 200 };

/* A manifest's column is renamed if the log has one of the same name. */
static char *find_column_name(const TrialTable *table, const char *field)
{
    g_autofree char *renamed = g_strconcat("manifest_", field, NULL);
    return g_strdup(g_strv_contains(trial_table_get_columns(table), renamed) ? renamed : field);
}

static void add_row(const Report *report, const char *value, Proportion correct)
{
    html_add_row(report->document);
    html_add_cell(report->document, HTML_HEADER_CELL, "%s", value);
    html_add_cell(report->document, HTML_DATA_CELL, "%d", correct.count);
    if (correct.count >= PERFORMANCE_MIN_CELL_TRIALS)
        report_add_proportion_cell(report, correct);
    else
        html_add_cell(report->document, HTML_DATA_CELL, "%d of %d", correct.successes,
                      correct.count);
}

static void add_table(const Report *report, const TrialSet *set, const char *field,
                      const char *column, const GPtrArray *groups)
{
    html_add_text(report->document, HTML_SUBHEADING, "%s: accuracy by %s", set->label, field);
    if (groups->len == 0 || groups->len > MAX_ROWS) {
        html_add_text(report->document, HTML_ALERT,
                      "These trials have %u values of “%s”; a table needs 1 to %d.", groups->len,
                      field, MAX_ROWS);
        return;
    }
    html_add_header_row(report->document, "Value|Answers|Correct");
    for (unsigned i = 0; i < groups->len; i++)
        add_row(report, trial_row_get_text(trial_list_get(groups->pdata[i], 0), column),
                trial_list_get_accuracy(groups->pdata[i]));
    g_autoptr(TrialList) without_value = trial_list_select(set->answered, column, NULL);
    if (without_value->len)
        add_row(report, "(empty)", trial_list_get_accuracy(without_value));
}

static void add_to_summary(json_t *summary, const char *field, const char *column,
                           const GPtrArray *groups)
{
    for (unsigned i = 0; i < groups->len && groups->len <= MAX_ROWS; i++) {
        Proportion correct = trial_list_get_accuracy(groups->pdata[i]);
        json_object_set_new(
            json_ensure_object(json_ensure_object(summary, "by"), field),
            trial_row_get_text(trial_list_get(groups->pdata[i], 0), column),
            json_pack("{si si}", "trials", correct.count, "correct", correct.successes));
    }
}

void report_add_tabulations(const Report *report, const TrialSet *set)
{
    const TrialRow *last = trial_list_get(set->answered, set->answered->len - 1);
    if (set->performance.correct.count == 0)
        return;
    for (const char *const *field = last->design->tabulate; *field; field++) {
        g_autofree char *column = find_column_name(last->table, *field);
        g_autoptr(GPtrArray) groups = trial_list_group_by_column(set->answered, column);
        add_to_summary(set->summary, *field, column, groups);
        if (set->is_shown)
            add_table(report, set, *field, column, groups);
    }
}
