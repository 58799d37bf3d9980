#include "report/double_pass.h"

#include "analysis/double_pass.h"
#include "arcs/curvature_fit.h"
#include "report/trial_set.h"

static void add_results(const Report *report, const TrialList *answered, const DoublePass *result)
{
    Interval ceiling = result->prediction_ceiling;
    report_add_proportion_cell(report, result->agreement);
    html_add_cell(report->document, HTML_DATA_CELL, "%.1f%%", 100 * result->chance_agreement);
    if (isnan(ceiling.high))
        report_add_text_cell(report, "none: agreement is below chance");
    else
        html_add_cell(report->document, HTML_DATA_CELL, "%.1f to %.1f%%", 100 * ceiling.low,
                      100 * ceiling.high);

    const TrialRow *first = trial_list_get(answered, 0);
    json_t *summary = trial_set_get_protocol_summary(report, first);
    json_object_set_new(summary, "double_pass",
                        json_pack("{si sf so}", "pairs", result->agreement.count, "agreement",
                                  proportion_get_value(result->agreement), "ceiling",
                                  json_real_or_null(ceiling.high)));
    json_object_set_new(summary, "chance_agreement", json_real(result->chance_agreement));
    if (first->stimulus && curvature_is_arc_task(answered))
        report_find_observer(report, first->observer)->prediction_ceiling = ceiling;
}

void report_add_double_pass(const Report *report, const TrialList *answered)
{
    g_autoptr(GPtrArray) by_observer = trial_list_group_by_column(answered, "observer");
    int row_count = 0;
    for (unsigned i = 0; i < by_observer->len; i++) {
        const TrialList *trials = by_observer->pdata[i];
        DoublePass result = double_pass_analyze(trials);
        if (result.agreement.count == 0)
            continue;
        if (row_count++ == 0) {
            html_add_text(report->document, HTML_SUBHEADING, "Double pass");
            html_add_header_row(report->document, "Observer|Pairs|Agreement|Agreement by chance|"
                                                  "Best possible prediction (Neri and Levi 2006)");
        }
        html_add_row(report->document);
        html_add_cell(report->document, HTML_HEADER_CELL, "%s",
                      trial_list_get(trials, 0)->observer);
        html_add_cell(report->document, HTML_DATA_CELL, "%d", result.agreement.count);
        if (result.agreement.count < DOUBLE_PASS_MIN_PAIRS)
            report_add_text_cell(report, "too few pairs");
        else
            add_results(report, trials, &result);
    }
}
