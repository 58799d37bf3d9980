#include "report/optimized_stimuli.h"

#include "analysis/performance.h"
#include "arcs/arc.h"
#include "arcs/curvature_fit.h"
#include "arcs/model_comparison.h"
#include "observer/controversial_scores.h"
#include "observer/optimized_stimuli.h"
#include "report/stimulus_grid.h"

enum { EXAMPLE_TARGET_COUNT = 2 };

/* The marker's corners, in pixels from a stimulus's top left. */
static constexpr double MARKER_NEAR = 11.5;
static constexpr double MARKER_FAR = 20.5;

static void add_model_row(const Report *report, const PredictionTest *test, json_t *summary)
{
    g_autoptr(GString) accuracies = g_string_new(NULL);
    json_t *levels = json_array();
    for (int i = 0; i < test->level_count; i++) {
        Proportion observed = test->observed[i];
        g_string_append_printf(accuracies, "%s%.0f (%g)", i ? ", " : "",
                               100 * proportion_get_value(observed), 100 * test->predicted[i]);
        json_array_append_new(levels,
                              json_pack("{sf si si}", "predicted", test->predicted[i], "hits",
                                        observed.successes, "trials", observed.count));
    }
    html_add_row(report->document);
    html_add_cell(report->document, HTML_HEADER_CELL, "%s", test->model);
    html_add_cell(report->document, HTML_DATA_CELL, "%d", test->trial_count);
    report_add_text_cell(report, accuracies->str);
    if (isnan(test->correlation))
        report_add_text_cell(report, "none");
    else
        html_add_cell(report->document, HTML_DATA_CELL, "%.2f", test->correlation);
    html_add_cell(report->document, HTML_DATA_CELL, "%.1f ± %.1f", test->deviance,
                  test->deviance_se);
    report_add_p_cell(report, test->p_fit);
    json_object_set_new(json_ensure_object(summary, "models"), test->model,
                        json_pack("{so so sf sf so}", "levels", levels, "r",
                                  json_real_or_null(test->correlation), "deviance", test->deviance,
                                  "deviance_se", test->deviance_se, "p_fit",
                                  json_real_or_null(test->p_fit)));
}

/* The paper's t tests between deviances compare fits, and do not identify the model that generated
 * the data (see bench/recovery.py). They are therefore in --json only. */
static void summarize_differences(const PredictionTest *tests, int count, json_t *summary)
{
    g_auto(ModelComparison) comparison = model_comparison_compute(tests, count);
    json_t *pairs = json_array();
    for (unsigned i = 0; i < comparison.differences->len; i++) {
        DevianceDifference pair = g_array_index(comparison.differences, DevianceDifference, i);
        json_array_append_new(pairs, json_pack("{s[ss] sf si sf sf}", "models", pair.first->model,
                                               pair.second->model, "t", pair.t, "df",
                                               pair.degrees_of_freedom, "p", pair.p_value,
                                               "p_adjusted", pair.adjusted_p_value));
    }
    json_object_set_new(summary, "tests", pairs);
    if (count > 1)
        json_object_update_new(summary, json_pack("{ss? sb}", "best",
                                                  comparison.best ? comparison.best->model : NULL,
                                                  "reliable", comparison.is_reliable));
}

static void add_accuracy_figure(const Report *report, const char *label,
                                const PredictionTest *tests, int count)
{
    g_autoptr(Figure) figure = figure_new("Predicted share correct", "Observed share correct");
    const double diagonal[] = {0.2, 1};
    figure_add_series(
        figure,
        &(Series){
            .style = SERIES_LINE, .color = PLOT_GRAY, .count = 2, .x = diagonal, .y = diagonal});
    for (int i = 0; i < count; i++) {
        Series series = {.label = tests[i].model,
                         .style = plot_cycle_marker(i),
                         .color = plot_cycle_color(i),
                         .count = tests[i].level_count,
                         .x = tests[i].predicted,
                         .x_offset_pt = 3 * (i - (count - 1) / 2.0)};
        report_plot_proportions(figure, series, tests[i].observed);
    }
    report_add_figure(report, figure, "optimized", label,
                      "accuracy on each model's stimuli. On the diagonal, its prediction holds.");
}

static void add_deviance_figure(const Report *report, const char *label,
                                const PredictionTest *tests, int count)
{
    const char *names[MODEL_KIND_COUNT + 1] = {};
    double x[MODEL_KIND_COUNT] = {}, deviances[MODEL_KIND_COUNT] = {},
           errors[MODEL_KIND_COUNT] = {};
    for (int i = 0; i < count; i++) {
        names[i] = tests[i].model;
        x[i] = i;
        deviances[i] = tests[i].deviance;
        errors[i] = tests[i].deviance_se;
    }
    g_autoptr(Figure) figure = figure_new("Model", "Deviance");
    figure_set_x_categories(figure, names);
    figure_add_series(figure, &(Series){.style = SERIES_BARS,
                                        .color = PLOT_BLUE,
                                        .count = count,
                                        .x = x,
                                        .y = deviances,
                                        .error = errors});
    report_add_figure(report, figure, "deviance", label,
                      "deviance from the predictions, ± a standard error.");
}

/* Returns the number of models that have enough trials. */
static int test_models(PredictionTest tests[MODEL_KIND_COUNT], const Report *report,
                       const TrialList *trials)
{
    int count = 0;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        g_autoptr(TrialList) own =
            trial_list_select(trials, OPTIMIZED_FOR_FIELD, model_kind_get_name(kind));
        if (own->len == 0)
            continue;
        if (prediction_test_trials(&tests[count], model_kind_get_name(kind), own))
            count++;
        else
            html_add_text(report->document, HTML_ALERT,
                          "Too few trials for %s: each probability needs %d.",
                          model_kind_get_name(kind), PERFORMANCE_MIN_CELL_TRIALS);
    }
    return count;
}

static void add_tests(const Report *report, const char *label, const PredictionTest *tests,
                      int count, json_t *summary)
{
    html_add_header_row(report->document,
                        "Stimuli for|Answers|% correct (predicted)|r|Deviance|p, goodness of fit");
    for (int i = 0; i < count; i++)
        add_model_row(report, &tests[i], summary);
    add_accuracy_figure(report, label, tests, count);
    add_deviance_figure(report, label, tests, count);
}

static void add_comparison(const Report *report, const ReportObserver *observer,
                           const TrialList *trials, const char *summary_key)
{
    PredictionTest tests[MODEL_KIND_COUNT] = {};
    int count = test_models(tests, report, trials);
    if (count == 0)
        return;
    json_t *summary = json_ensure_object(observer->summary, summary_key);
    add_tests(report, observer->code, tests, count, summary);
    summarize_differences(tests, count, summary);
}

/* `trials` are of one version of a protocol. Each observer's stimuli are for their own fits, which
 * predict the same accuracies, so the counts can be added. */
static void add_pooled_comparison(const Report *report, const TrialList *trials)
{
    g_autoptr(GPtrArray) observers = trial_list_group_by_column(trials, "observer");
    if (observers->len < 2)
        return;
    const TrialRow *first = trial_list_get(trials, 0);
    g_autofree char *protocol = report_format_protocol(report, first);
    html_add_text(report->document, HTML_SUBHEADING, "All observers in %s", protocol);
    PredictionTest tests[MODEL_KIND_COUNT] = {};
    int count = test_models(tests, report, trials);
    if (count > 0)
        add_tests(report, "All observers", tests, count,
                  report_add_pooled_summary(report, "optimized",
                                            report_create_protocol_summary(first),
                                            (int)observers->len));
}

static void draw_marker(ImageGrid *grid, int cell)
{
    for (int corner = 0; corner < 4; corner++) {
        double x = corner % 2 ? MARKER_FAR : MARKER_NEAR;
        double y = corner / 2 ? MARKER_FAR : MARKER_NEAR;
        image_grid_add_line(grid, cell, (double[]){x - 0.7, x + 0.7, x, x, x},
                            (double[]){y, y, y, y - 0.7, y + 0.7}, 5);
    }
}

/* A new array of the table's texts. */
static GPtrArray *list_values(const TrialList *trials, const char *column)
{
    g_autoptr(GPtrArray) groups = trial_list_group_by_column(trials, column);
    GPtrArray *values = g_ptr_array_new();
    for (unsigned i = 0; i < groups->len; i++)
        g_ptr_array_add(values,
                        (char *)trial_row_get_text(trial_list_get(groups->pdata[i], 0), column));
    return values;
}

static void add_examples(const Report *report, const char *code, const TrialList *trials,
                         const char *target)
{
    g_autoptr(TrialList) with_target = trial_list_select(trials, "target", target);
    g_autoptr(GPtrArray) models = list_values(with_target, OPTIMIZED_FOR_FIELD);
    g_autoptr(GPtrArray) probabilities = list_values(with_target, "probability");
    if (probabilities->len == 0 || probabilities->len > PREDICTION_MAX_LEVELS)
        return;
    ImageGridLayout layout = {
        .columns = (int)probabilities->len,
        .rows = (int)models->len,
        .cell_width_pt = 56,
        .column_labels = (const char *const *)probabilities->pdata,
        .row_labels = (const char *const *)models->pdata,
    };
    g_autoptr(ImageGrid) grid = stimulus_grid_new(report, &layout, trial_list_get(with_target, 0));
    if (!grid)
        return;
    bool has_marker = layout.width == ARC_IMAGE_SIZE && layout.height == ARC_IMAGE_SIZE &&
                      curvature_is_arc_task(trials);
    for (int cell = 0; cell < layout.rows * layout.columns; cell++) {
        g_autoptr(TrialList) in_row = trial_list_select(with_target, OPTIMIZED_FOR_FIELD,
                                                        models->pdata[cell / layout.columns]);
        g_autoptr(TrialList) in_cell =
            trial_list_select(in_row, "probability", probabilities->pdata[cell % layout.columns]);
        if (in_cell->len == 0)
            continue;
        stimulus_grid_set_cell(report, grid, &layout, cell, trial_list_get(in_cell, 0));
        if (has_marker)
            draw_marker(grid, cell);
    }
    g_autofree char *stem = g_strconcat("stimuli-", target, NULL);
    g_autofree char *caption =
        g_strdup_printf("the first stimulus shown for “%s”, by model and predicted accuracy, at "
                        "its true contrast.%s",
                        target, has_marker ? " Crosses stand for the marker." : "");
    report_add_image_grid(report, grid, stem, code, caption);
}

/* The arc task has those of the paper's figure. */
static GPtrArray *list_example_targets(const TrialList *trials)
{
    if (!curvature_is_arc_task(trials))
        return trial_list_list_targets(trials);
    GPtrArray *targets = g_ptr_array_new();
    g_ptr_array_add(targets, "left");
    g_ptr_array_add(targets, "right");
    return targets;
}

static bool is_optimized_answer(const TrialRow *trial)
{
    return report_includes_answer(trial) && trial_row_get_text(trial, OPTIMIZED_FOR_FIELD) &&
           !trial_row_is_controversial(trial);
}

static void add_observer(const Report *report, const ReportObserver *observer)
{
    g_autoptr(TrialList) answered = trial_list_filter(observer->trials, is_optimized_answer);
    g_autoptr(GPtrArray) versions = report_group_by_version(report, answered);
    for (unsigned i = 0; i < versions->len; i++) {
        const TrialList *trials = versions->pdata[i];
        const TrialRow *first = trial_list_get(trials, 0);
        g_autofree char *protocol = report_format_protocol(report, first);
        html_add_text(report->document, HTML_SUBHEADING, "%s in %s", observer->code, protocol);
        g_autofree char *earlier_key =
            g_strdup_printf("optimized: %s, version %d", first->protocol, first->protocol_version);
        add_comparison(report, observer, trials,
                       i + 1 == versions->len ? "optimized" : earlier_key);
        g_autoptr(GPtrArray) targets = list_example_targets(trials);
        for (unsigned j = 0; j < MIN(targets->len, EXAMPLE_TARGET_COUNT); j++)
            add_examples(report, observer->code, trials, targets->pdata[j]);
    }
}

void report_add_optimized_stimuli(const Report *report)
{
    g_autoptr(TrialList) answered = trial_list_filter(report->trials, is_optimized_answer);
    if (answered->len == 0)
        return;
    html_add_text(report->document, HTML_HEADING, "Optimised stimuli");
    html_add_text(report->document, HTML_PARAGRAPH,
                  "Each fit's stimuli were made so that it predicts set accuracies. Deviance is "
                  "binomial, summed over those levels, with the bootstrap's standard error; r is "
                  "over the levels. Predictions that are right score about 1 a level, and a small "
                  "p says that they are not.");
    html_add_text(report->document, HTML_PARAGRAPH,
                  "This tests the fitted weights, not the kind of model: the stimuli exploit a "
                  "fit's estimation error. In simulations of the arc task, the generating model "
                  "had the lowest deviance only about half the time, and the CNN's fit was "
                  "usually rejected even where a CNN had generated the data. A small p is "
                  "therefore no evidence against CNNs, and the models are not ranked here. To "
                  "compare them, use “tachisto stimuli optimize --controversial”.");
    for (int i = 0; i < report->observer_count; i++)
        add_observer(report, &report->observers[i]);
    g_autoptr(GPtrArray) versions = report_group_by_version(report, answered);
    for (unsigned i = 0; i < versions->len; i++)
        add_pooled_comparison(report, versions->pdata[i]);
}
