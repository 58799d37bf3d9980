#include "report/model_ranking.h"

static void add_estimate_cell(const Report *report, Estimate estimate, int decimal_count)
{
    html_add_cell(report->document, HTML_DATA_CELL, "%.*f (%.*f to %.*f)", decimal_count,
                  estimate.value, decimal_count, estimate.low, decimal_count, estimate.high);
}

json_t *model_ranking_add_row(const Report *report, const ModelRanking *ranking, int index,
                              json_t *summary)
{
    const CandidateRank *rank = &ranking->ranking->candidates[index];
    Estimate gain = estimate_scale(rank->gain, ranking->scale);
    Estimate difference = estimate_scale(rank->difference, ranking->scale);
    html_add_row(report->document);
    html_add_cell(report->document, HTML_HEADER_CELL, "%s", ranking->names[index]);
    add_estimate_cell(report, gain, ranking->decimal_count);
    if (index == ranking->ranking->best_index) {
        report_add_text_cell(report, "");
        report_add_text_cell(report, "");
    } else {
        add_estimate_cell(report, difference, ranking->decimal_count);
        report_add_p_cell(report, rank->p_value);
    }
    json_t *model_summary =
        json_pack("{so so so}", "gain", report_convert_estimate(gain), "difference",
                  report_convert_estimate(difference), "p_best", json_real_or_null(rank->p_value));
    json_object_set_new(json_ensure_object(summary, "models"), ranking->names[index],
                        model_summary);
    return model_summary;
}

void model_ranking_add_conclusion(const Report *report, const ModelRanking *ranking,
                                  json_t *summary)
{
    const Ranking *result = ranking->ranking;
    const char *best = ranking->names[result->best_index];
    if (!result->is_above_baseline)
        html_add_text(report->document, HTML_PARAGRAPH,
                      "No model is reliably better than the baseline.");
    else if (!ranking->names[1])
        html_add_text(report->document, HTML_PARAGRAPH, "%s is reliably better than the baseline.",
                      best);
    else
        html_add_text(report->document, HTML_PARAGRAPH, "%s predicts best, %s.", best,
                      result->is_reliable ? "reliably better than every other model"
                                          : "but not reliably better than all the others");
    json_object_update_new(summary,
                           json_pack("{ss sb so}", "best", best, "reliable", result->is_reliable,
                                     "p_baseline", json_real_or_null(result->p_baseline)));
}

ObserverScores observer_scores_create(const char *code)
{
    ObserverScores scores = {.code = code};
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        scores.values[kind] = NAN;
    return scores;
}

/* The scores of the models that all observers have. */
typedef struct {
    const char *names[MODEL_KIND_COUNT + 1];
    int model_count, observer_count;
    double *values; /* [model][observer] */
} ScoreTable;

static double get_score(const ScoreTable *table, int model, int observer)
{
    return table->values[(ptrdiff_t)model * table->observer_count + observer];
}

static void fill_table(ScoreTable *table, const GArray *observers)
{
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        double *row = table->values + (ptrdiff_t)table->model_count * table->observer_count;
        bool is_complete = true;
        for (int i = 0; i < table->observer_count; i++) {
            row[i] = g_array_index(observers, ObserverScores, i).values[kind];
            is_complete &= !isnan(row[i]);
        }
        if (is_complete)
            table->names[table->model_count++] = model_kind_get_name(kind);
    }
}

/* A tie counts for none of the models. */
static int count_wins(const ScoreTable *table, int model)
{
    int win_count = 0;
    for (int observer = 0; observer < table->observer_count; observer++) {
        bool is_best = true;
        for (int other = 0; other < table->model_count; other++)
            is_best &= other == model ||
                       get_score(table, model, observer) > get_score(table, other, observer);
        win_count += is_best;
    }
    return win_count;
}

static void add_pooled_figure(const Report *report, const PooledScores *scores,
                              const ScoreTable *table, const Ranking *ranking)
{
    g_autoptr(Figure) figure = figure_new("Model", scores->score_name);
    figure_set_x_categories(figure, table->names);
    figure_set_reference_line(figure, 0);
    double x[MODEL_KIND_COUNT] = {}, y[MODEL_KIND_COUNT] = {};
    Estimate means[MODEL_KIND_COUNT] = {};
    for (int model = 0; model < table->model_count; model++) {
        x[model] = model;
        means[model] = estimate_scale(ranking->candidates[model].gain, scores->scale);
    }
    for (int observer = 0; observer < table->observer_count; observer++) {
        for (int model = 0; model < table->model_count; model++)
            y[model] = scores->scale * get_score(table, model, observer);
        figure_add_series(
            figure,
            &(Series){.label = g_array_index(scores->observers, ObserverScores, observer).code,
                      .is_unlisted = true,
                      .style = SERIES_OPEN_DIAMONDS,
                      .color = PLOT_GRAY,
                      .count = table->model_count,
                      .x = x,
                      .y = y,
                      .x_offset_pt = 6});
    }
    Series series = {
        .style = SERIES_CIRCLES, .color = PLOT_BLUE, .count = table->model_count, .x = x};
    report_plot_estimates(figure, series, means);
    g_autofree char *name = g_strconcat("pooled-", scores->key, NULL);
    html_add_figure(report->document, figure, name,
                    "The mean over observers, with each observer in grey.");
}

void model_ranking_add_pooled(const Report *report, const PooledScores *scores)
{
    if (scores->observers->len < 2)
        return;
    g_autofree double *values = g_new(double, (size_t)MODEL_KIND_COUNT * scores->observers->len);
    ScoreTable table = {.observer_count = (int)scores->observers->len, .values = values};
    fill_table(&table, scores->observers);
    if (table.model_count == 0)
        return;
    Ranking result = ranking_compute(values, table.model_count, table.observer_count);
    ModelRanking ranking = {.ranking = &result,
                            .names = table.names,
                            .scale = scores->scale,
                            .decimal_count = scores->decimal_count};
    json_t *summary = report_add_pooled_summary(report, scores->key, json_copy(scores->identity),
                                                table.observer_count);
    html_add_text(report->document, HTML_SUBHEADING, "%s", scores->heading);
    g_autofree char *headers =
        g_strdup_printf("Model|%s|Against the best|p (paired t test over %d observers)|Best for",
                        scores->score_name, table.observer_count);
    html_add_header_row(report->document, headers);
    for (int model = 0; model < table.model_count; model++) {
        json_t *model_summary = model_ranking_add_row(report, &ranking, model, summary);
        int win_count = count_wins(&table, model);
        html_add_cell(report->document, HTML_DATA_CELL, "%d of %d", win_count,
                      table.observer_count);
        json_object_set_new(model_summary, "wins", json_integer(win_count));
    }
    model_ranking_add_conclusion(report, &ranking, summary);
    add_pooled_figure(report, scores, &table, &result);
}
