#include "report/controversial.h"

#include "base/plural.h"
#include "observer/controversial_fields.h"
#include "observer/controversial_scores.h"
#include "report/accuracy_figure.h"
#include "report/model_ranking.h"
#include "report/stimulus_grid.h"

enum { EXAMPLES_PER_PAIR = 5, EXAMPLE_WIDTH_PT = 44 };

static bool is_controversial_answer(const TrialRow *trial)
{
    return report_includes_answer(trial) && trial_row_is_controversial(trial);
}

/* `names` must be zeroed. */
static void list_model_names(const char *names[MODEL_KIND_COUNT + 1],
                             const ControversialScores *scores)
{
    for (int i = 0; i < scores->model_count; i++)
        names[i] = model_kind_get_name(scores->models[i].kind);
}

static void add_scores(const Report *report, const ControversialScores *scores, json_t *summary)
{
    const char *names[MODEL_KIND_COUNT + 1] = {};
    list_model_names(names, scores);
    ModelRanking ranking = {
        .ranking = &scores->ranking, .names = names, .scale = scores->stimulus_count};
    html_add_header_row(report->document, "Model|Log likelihood above the baseline|Against the "
                                          "best|p|Responses predicted|Lapse rate");
    for (int i = 0; i < scores->model_count; i++) {
        const ControversialScore *score = &scores->models[i];
        json_t *model_summary = model_ranking_add_row(report, &ranking, i, summary);
        html_add_cell(report->document, HTML_DATA_CELL, "%.1f%%", 100 * score->accuracy.value);
        html_add_cell(report->document, HTML_DATA_CELL, "%.0f%%", 100 * score->lapse_rate);
        json_object_update_new(
            model_summary, json_pack("{sf sf sf}", "log_likelihood", score->log_likelihood, "lapse",
                                     score->lapse_rate, "accuracy", score->accuracy.value));
    }
    model_ranking_add_conclusion(report, &ranking, summary);
    const ControversialScore *best = &scores->models[scores->ranking.best_index];
    if (scores->ranking.is_above_baseline && best->accuracy.high < scores->prediction_ceiling.low)
        html_add_text(report->document, HTML_ALERT,
                      "Even %s misses much that the observer does consistently. If none of the "
                      "models describes the observer, the least confident one has an advantage.",
                      model_kind_get_name(best->kind));
    json_object_update_new(summary,
                           json_pack("{si si sf so}", "trials", scores->trial_count, "stimuli",
                                     scores->stimulus_count, "baseline_log_likelihood",
                                     scores->baseline_log_likelihood, "ceiling",
                                     json_real_or_null(scores->prediction_ceiling.high)));
}

static void add_accuracy_figure(const Report *report, const char *code,
                                const ControversialScores *scores)
{
    const char *names[MODEL_KIND_COUNT + 1] = {};
    list_model_names(names, scores);
    Estimate accuracies[MODEL_KIND_COUNT] = {};
    for (int i = 0; i < scores->model_count; i++)
        accuracies[i] = scores->models[i].accuracy;
    AccuracyFigure figure = {
        .names = names,
        .accuracies = accuracies,
        .baseline = scores->baseline_accuracy,
        .ceiling = scores->prediction_ceiling,
        .y_label = "Responses predicted",
        .stem = "controversial",
        .observer = code,
        .text = "how often each model's likeliest response was given to a controversial stimulus."};
    report_add_accuracy_figure(report, &figure);
}

static void add_examples(const Report *report, const TrialList *trials)
{
    const TrialRow *first = trial_list_get(trials, 0);
    g_autoptr(GPtrArray) pairs = trial_list_group_by_column(trials, MODEL_PAIR_FIELD);
    if (pairs->len == 0)
        return;
    g_autofree const char **labels = g_new(const char *, pairs->len);
    for (unsigned i = 0; i < pairs->len; i++)
        labels[i] = trial_row_get_text(trial_list_get(pairs->pdata[i], 0), MODEL_PAIR_FIELD);
    ImageGridLayout layout = {.columns = EXAMPLES_PER_PAIR,
                              .rows = (int)pairs->len,
                              .cell_width_pt = EXAMPLE_WIDTH_PT,
                              .row_labels = labels};
    g_autoptr(ImageGrid) grid = stimulus_grid_new(report, &layout, first);
    if (!grid)
        return;
    for (int row = 0; row < layout.rows; row++) {
        g_autoptr(GPtrArray) stimuli = trial_list_group_by_column(pairs->pdata[row], "stimulus");
        for (int column = 0; column < MIN((int)stimuli->len, layout.columns); column++)
            stimulus_grid_set_cell(report, grid, &layout, row * layout.columns + column,
                                   trial_list_get(stimuli->pdata[column], 0));
    }
    report_add_image_grid(report, grid, "controversial-stimuli", first->observer,
                          "some of the stimuli for each pair of models, at their true contrast.");
}

/* An observer's results in earlier protocols and versions move to keys that name those. */
static json_t *create_summary(const ReportObserver *observer, const TrialRow *trial)
{
    json_t *earlier = json_object_get(observer->summary, "controversial");
    if (earlier) {
        g_autofree char *key =
            g_strdup_printf("controversial: %s, version %d", json_get_string(earlier, "protocol"),
                            (int)json_get_integer(earlier, "protocol_version"));
        json_object_set(observer->summary, key, earlier);
    }
    json_t *summary = report_create_protocol_summary(trial);
    json_object_set_new(observer->summary, "controversial", summary);
    return summary;
}

/* `trials` are of one observer and one version of a protocol. */
static ControversialScores add_observer(const Report *report, const TrialList *trials)
{
    const TrialRow *first = trial_list_get(trials, 0);
    g_autofree char *protocol = report_format_protocol(report, first);
    html_add_text(report->document, HTML_SUBHEADING, "%s in %s", first->observer, protocol);
    ControversialScores scores = controversial_scores_compute(trials);
    if (scores.omitted_count)
        html_add_text(report->document, HTML_ALERT,
                      "Omitted: %d trial%s whose response has no probability in the field “%s”.",
                      scores.omitted_count, plural_suffix(scores.omitted_count), PREDICTIONS_FIELD);
    if (scores.model_count == 0) {
        html_add_text(report->document, HTML_ALERT,
                      "Too few trials: a comparison needs responses to %d stimuli that have "
                      "predictions of the same models.",
                      CONTROVERSIAL_MIN_STIMULI);
        return scores;
    }
    add_scores(report, &scores,
               create_summary(report_find_observer(report, first->observer), first));
    add_accuracy_figure(report, first->observer, &scores);
    add_examples(report, trials);
    return scores;
}

static ObserverScores compute_gains_per_trial(const char *code, const ControversialScores *scores)
{
    ObserverScores gains = observer_scores_create(code);
    for (int i = 0; i < scores->model_count; i++)
        gains.values[scores->models[i].kind] =
            (scores->models[i].log_likelihood - scores->baseline_log_likelihood) /
            scores->trial_count;
    return gains;
}

static void add_protocol_version(const Report *report, const TrialList *trials)
{
    g_autoptr(GPtrArray) by_observer = trial_list_group_by_column(trials, "observer");
    g_autoptr(GArray) gains = g_array_new(false, false, sizeof(ObserverScores));
    for (unsigned i = 0; i < by_observer->len; i++) {
        ControversialScores scores = add_observer(report, by_observer->pdata[i]);
        ObserverScores own =
            compute_gains_per_trial(trial_list_get(by_observer->pdata[i], 0)->observer, &scores);
        if (scores.model_count > 0)
            g_array_append_val(gains, own);
    }
    const TrialRow *first = trial_list_get(trials, 0);
    g_autofree char *protocol = report_format_protocol(report, first);
    g_autofree char *heading = g_strdup_printf("All observers in %s", protocol);
    g_autoptr(json_t) identity = report_create_protocol_summary(first);
    model_ranking_add_pooled(report, &(PooledScores){
                                         .observers = gains,
                                         .heading = heading,
                                         .score_name = "Log likelihood gain per trial",
                                         .scale = 1,
                                         .decimal_count = 2,
                                         .key = "controversial",
                                         .identity = identity,
                                     });
}

void report_add_controversial_stimuli(const Report *report)
{
    g_autoptr(TrialList) answered = trial_list_filter(report->trials, is_controversial_answer);
    if (answered->len == 0)
        return;
    html_add_text(report->document, HTML_HEADING, "Controversial stimuli");
    html_add_text(report->document, HTML_PARAGRAPH,
                  "Each stimulus was made so that two of the observer's models disagree on it, and "
                  "every model's prediction was stored before it was shown. The baseline ignores "
                  "the stimulus and predicts the observer's response frequencies. Each model has "
                  "one free parameter, the rate of lapses to that baseline, up to %.0f%%. The p "
                  "values are from paired t tests over stimuli. The best of these models need not "
                  "be the true one.",
                  100 * CONTROVERSIAL_MAX_LAPSE_RATE);
    g_autoptr(GPtrArray) versions = report_group_by_version(report, answered);
    for (unsigned i = 0; i < versions->len; i++)
        add_protocol_version(report, versions->pdata[i]);
}
