#include "report/model_fits.h"

#include "observer/trial_selection.h"
#include "report/accuracy_figure.h"
#include "report/model_ranking.h"

static const FitResult *get_fit(const ReportObserver *observer, ModelKind kind)
{
    return observer->fits->results[kind];
}

static Proportion get_test_accuracy(const FitResult *fit)
{
    Proportion accuracy = {};
    for (const char *hit = fit ? fit->test_hits : ""; *hit; hit++)
        proportion_add(&accuracy, *hit == '1');
    return accuracy;
}

static double get_test_accuracy_value(const ReportObserver *observer, ModelKind kind)
{
    return proportion_get_value(get_test_accuracy(get_fit(observer, kind)));
}

/* The paper's reference is the energy model. Without it, the best model takes its place. */
static ModelKind find_reference(const ReportObserver *observer)
{
    ModelKind best = MODEL_ENERGY;
    if (get_fit(observer, best))
        return best;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        if (!get_fit(observer, best) ||
            get_test_accuracy_value(observer, kind) > get_test_accuracy_value(observer, best))
            best = kind;
    return best;
}

static int get_test_trial_count(const ReportObserver *observer)
{
    return get_test_accuracy(get_fit(observer, find_reference(observer))).count;
}

/* The test accuracy of always predicting the observer's commonest response. */
static double get_majority_accuracy(const ReportObserver *observer)
{
    double count = observer->fits->majority_test_count;
    return fmax(1.0 / observer->fits->task.response_count, count / get_test_trial_count(observer));
}

static double test_against_reference(const Report *report, const ReportObserver *observer,
                                     ModelKind kind)
{
    const char *own = get_fit(observer, kind)->test_hits;
    const char *reference = get_fit(observer, find_reference(observer))->test_hits;
    int only_own = 0, only_reference = 0;
    for (size_t i = 0; own[i] && reference[i]; i++) {
        only_own += own[i] > reference[i];
        only_reference += own[i] < reference[i];
    }
    /* The stream depends on nothing else in the report. */
    Random random = random_stream(random_derive_seed(report->seed, observer->code, 0),
                                  model_kind_get_name(kind), 0);
    return inference_test_permutation(only_own, only_reference, &random);
}

static void add_method_cells(const Report *report, const FitResult *fit)
{
    HtmlDocument *document = report->document;
    if (fit->method == FIT_METHOD_SGD)
        html_add_cell(document, HTML_DATA_CELL, "SGD, epoch %d of %d", fit->best_epoch,
                      fit->epoch_count);
    else
        html_add_cell(document, HTML_DATA_CELL, "L-BFGS, penalty %.3g", fit->penalty);
    const CrossValidation *folds = &fit->cross_validation;
    if (folds->fold_count)
        html_add_cell(document, HTML_DATA_CELL, "%d folds: %.1f ± %.1f%%", folds->fold_count,
                      100 * folds->mean, 100 * folds->standard_error);
}

static void add_model_row(const Report *report, const ReportObserver *observer, ModelKind kind)
{
    ModelKind reference = find_reference(observer);
    Proportion accuracy = get_test_accuracy(get_fit(observer, kind));
    double p_majority = inference_test_binomial(accuracy, get_majority_accuracy(observer));
    double p_reference = kind == reference ? NAN : test_against_reference(report, observer, kind);
    html_add_row(report->document);
    html_add_cell(report->document, HTML_HEADER_CELL, "%s", model_kind_get_name(kind));
    report_add_proportion_cell(report, accuracy);
    report_add_p_cell(report, p_majority);
    if (kind == reference) {
        report_add_text_cell(report, "");
        report_add_text_cell(report, "");
    } else {
        double gain = proportion_get_value(accuracy) - get_test_accuracy_value(observer, reference);
        html_add_cell(report->document, HTML_DATA_CELL, "%+.1f points", 100 * gain);
        report_add_p_cell(report, p_reference);
    }
    add_method_cells(report, get_fit(observer, kind));

    json_t *summary = json_ensure_object(json_ensure_object(observer->summary, "models"),
                                         model_kind_get_name(kind));
    json_object_set_new(summary, "test_accuracy",
                        json_real_or_null(proportion_get_value(accuracy)));
    json_object_set_new(summary, "hits", json_integer(accuracy.successes));
    json_object_set_new(summary, "trials", json_integer(accuracy.count));
    json_object_set_new(summary, "p_chance",
                        json_real_or_null(inference_test_binomial(
                            accuracy, 1.0 / observer->fits->task.response_count)));
    json_object_set_new(summary, "p_majority", json_real_or_null(p_majority));
    json_object_set_new(summary, "p_reference", json_real_or_null(p_reference));
}

/* `accuracies` are in the test trials, one for each of the NULL-terminated `names`. */
static void add_accuracy_figure(const Report *report, const ReportObserver *observer,
                                const char *const *names, const double *accuracies,
                                const char *stem, const char *text)
{
    int count = (int)g_strv_length((char **)names), trial_count = get_test_trial_count(observer);
    g_autofree Estimate *estimates = g_new(Estimate, count);
    for (int i = 0; i < count; i++)
        estimates[i] = estimate_proportion((Proportion){
            .successes = (int)lround(accuracies[i] * trial_count), .count = trial_count});
    AccuracyFigure figure = {.names = names,
                             .accuracies = estimates,
                             .baseline = get_majority_accuracy(observer),
                             .ceiling = observer->prediction_ceiling,
                             .y_label = "Test trials predicted",
                             .stem = stem,
                             .observer = observer->code,
                             .text = text};
    report_add_accuracy_figure(report, &figure);
}

static void add_simplified_readouts(const Report *report, const ReportObserver *observer)
{
    const FitResult *fit = get_fit(observer, MODEL_FEATURE_NORM);
    if (!fit || fit->simplified.combination_count == 0)
        return;
    const SimplifiedReadout *simplified = &fit->simplified;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    double accuracies[READOUT_MAX_COMBINATIONS + 1] = {};
    for (int i = 0; i < simplified->combination_count; i++) {
        GString *name = g_string_prepend(g_string_new(simplified->combinations[i].name), "ρ");
        g_string_replace(name, "+", "+ρ", 0);
        accuracies[i] = simplified->combinations[i].test_accuracy;
        g_ptr_array_add(names, g_string_free(name, false));
    }
    accuracies[names->len] = get_test_accuracy_value(observer, MODEL_FEATURE_NORM);
    g_ptr_array_add(names, g_strdup("all weights"));
    g_ptr_array_add(names, NULL);
    html_add_text(report->document, HTML_PARAGRAPH,
                  "ρ1 to ρ3 are Gaussian blobs fitted to feature-norm's read-out weights. For each "
                  "response, ρ1 weighs edges along the line between its two dots; ρ2 weighs edges "
                  "across that line, negatively in the paper; and ρ3 weighs oblique edges at four "
                  "points where its curved arcs meet the dots.");
    add_accuracy_figure(report, observer, (const char *const *)names->pdata, accuracies,
                        "simplified",
                        "feature-norm with simplified read-outs, which are drawn further down.");
    json_object_set_new(observer->summary, "simplified", simplified_readout_to_json(simplified));
}

static void warn_if_stale(const Report *report, const ReportObserver *observer)
{
    const ObserverTask *task = &observer->fits->task;
    TrialCriteria criteria = {
        .protocol = observer_task_has_default_data(task) ? NULL : observer->fits->protocol,
        .pixels = observer_task_is_replayed(task) ? FIT_PIXELS_REPLAYED : FIT_PIXELS_AUTO};
    g_autoptr(TrialSelection) usable = trial_selection_new(observer->trials, &criteria, NULL);
    unsigned fitted_count = (unsigned)observer->fits->trial_count;
    if (observer->trials->len && usable && usable->trials->len != fitted_count)
        html_add_text(report->document, HTML_ALERT,
                      "These models were fitted to %u trials, but %s now has %u usable ones. "
                      "Unless you chose that, fit them again.",
                      fitted_count, observer->code, usable->trials->len);
}

static void add_task(const Report *report, const ReportObserver *observer)
{
    const ObserverFits *fits = observer->fits;
    const ObserverTask *task = &fits->task;
    json_object_set_new(observer->summary, "model_task", observer_task_to_json(task));
    if (observer_task_is_default(task))
        return;
    g_autofree char *responses = observer_task_format_responses(task);
    g_autoptr(GString) text = g_string_new("The models predict the responses");
    if (fits->protocol)
        g_string_append_printf(text, " in “%s”", fits->protocol);
    g_string_append_printf(text, " (%s) from images of %d × %d pixels.", responses,
                           task->image_size.width, task->image_size.height);
    if (observer_task_is_replayed(task)) {
        g_autofree char *view = observer_task_describe_view(task);
        g_string_append_printf(text, " Those are the replayed trials: %s.", view);
    }
    html_add_text(report->document, HTML_PARAGRAPH, "%s", text->str);
}

static void add_observer(const Report *report, const ReportObserver *observer)
{
    html_add_text(report->document, HTML_SUBHEADING, "%s: %d trials (%s)", observer->code,
                  observer->fits->trial_count, observer->fits->source);
    add_task(report, observer);
    warn_if_stale(report, observer);
    g_autofree char *headers = g_strdup_printf(
        "Model|Test accuracy|p above the baseline of %.1f%%|Against %s|p (permutation)|Fit",
        100 * get_majority_accuracy(observer), model_kind_get_name(find_reference(observer)));
    html_add_header_row(report->document, headers);
    const char *names[MODEL_KIND_COUNT + 1] = {};
    double accuracies[MODEL_KIND_COUNT] = {};
    int count = 0;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!get_fit(observer, kind))
            continue;
        add_model_row(report, observer, kind);
        names[count] = model_kind_get_name(kind);
        accuracies[count] = get_test_accuracy_value(observer, kind);
        count++;
    }
    add_accuracy_figure(report, observer, names, accuracies, "models",
                        "test accuracy of each model.");
    add_simplified_readouts(report, observer);
}

static bool is_same_task(const ObserverTask *first, const ObserverTask *second)
{
    return first->image_size.width == second->image_size.width &&
           first->image_size.height == second->image_size.height &&
           g_strv_equal(first->response_names, second->response_names);
}

static ObserverScores compute_accuracy_gains(const ReportObserver *observer)
{
    ObserverScores gains = observer_scores_create(observer->code);
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        gains.values[kind] =
            get_test_accuracy_value(observer, kind) - get_majority_accuracy(observer);
    return gains;
}

/* Pools the observers who have the task of observers[first], unless an earlier one has it too. */
static void add_pooled_accuracies(const Report *report, int first)
{
    const ObserverTask *task = &report->observers[first].fits->task;
    g_autoptr(GArray) gains = g_array_new(false, false, sizeof(ObserverScores));
    for (int i = 0; i < report->observer_count; i++) {
        const ReportObserver *observer = &report->observers[i];
        if (!observer->fits || !is_same_task(&observer->fits->task, task))
            continue;
        if (i < first)
            return;
        ObserverScores own = compute_accuracy_gains(observer);
        g_array_append_val(gains, own);
    }
    g_autofree char *responses = observer_task_format_responses(task);
    g_autofree char *heading =
        g_strdup_printf("All observers: %d × %d pixels; %s", task->image_size.width,
                        task->image_size.height, responses);
    g_autoptr(json_t) identity = json_pack("{so}", "task", observer_task_to_json(task));
    PooledScores scores = {.observers = gains,
                           .heading = heading,
                           .score_name = "Points above the baseline",
                           .scale = 100,
                           .decimal_count = 1,
                           .key = "models",
                           .identity = identity};
    model_ranking_add_pooled(report, &scores);
}

void report_add_model_fits(const Report *report)
{
    int shown_count = 0;
    for (int i = 0; i < report->observer_count; i++) {
        if (!report->observers[i].fits)
            continue;
        if (shown_count++ == 0) {
            html_add_text(report->document, HTML_HEADING, "Models");
            html_add_text(report->document, HTML_PARAGRAPH,
                          "How often each model's likeliest response was the observer's, in the "
                          "tenth of the trials that the fit never saw. The baseline always "
                          "predicts the commonest response. Models are compared on the same "
                          "trials, by 2,000 random swaps; those p values are two-sided and not "
                          "adjusted.");
        }
        add_observer(report, &report->observers[i]);
    }
    for (int i = 0; i < report->observer_count; i++)
        if (report->observers[i].fits)
            add_pooled_accuracies(report, i);
}
