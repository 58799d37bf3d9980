/* `model fit` and `stimuli optimize`. */
#include "arcs/arc_task.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "observer/controversial_scores.h"
#include "observer/controversial_stimuli.h"
#include "observer/model_fit.h"
#include "observer/optimized_stimuli.h"

#include <stdio.h>

static struct {
    const char *model_names, *network_directory, *precision, *method, *pixels, *probabilities;
    double learning_rate;
    FitOptions fit;
    OptimizeOptions optimize;
    bool is_controversial;
    ControversialOptions controversial;
} options;

static bool resolve_networks(NetworkOptions *networks, GError **error)
{
    *networks = (NetworkOptions){.directory = options.network_directory,
                                 .precision = precision_get_fastest()};
    return !options.precision || precision_parse(&networks->precision, options.precision, error);
}

static const Option FIT_OPTIONS[] = {
    {"observer", "ID", "Observer whose responses are fitted",
     .label = &options.fit.source.criteria.observer},
    {"models", "NAME,...",
     "Models to fit (default: all but resnet18, resnet50, vgg11 and vgg19; see docs/models.md)",
     .text = &options.model_names},
    {"method", "sgd|lbfgs",
     "Optimiser: the paper's SGD, or penalised L-BFGS (default: sgd for the arc task, else lbfgs)",
     .text = &options.method, .choices = "sgd lbfgs"},
    {"scales", "N",
     "Scales of the filter bank, an octave apart (default: 1 for the arc task, else all)",
     .integer = &options.fit.source.scale_count, .min = 1, .max = MODEL_MAX_SCALES},
    {"pixels", "stored|replayed",
     "Fit the stored images, or the trials as drawn (default: stored, if they suffice)",
     .text = &options.pixels, .choices = "stored replayed"},
    {"responses", "NAME,...",
     "All responses of the task; any other is refused (default: from the data)",
     .list = &options.fit.source.criteria.responses},
    {"folds", "K", "Also score by K-fold cross-validation", .integer = &options.fit.fold_count,
     .min = 2, .max = FIT_MAX_FOLDS},
    {"practice", NULL, "Include practice sessions",
     .flag = &options.fit.source.criteria.include_practice},
    {"protocol", "NAME", "Fit only the trials of this protocol",
     .text = &options.fit.source.criteria.protocol},
    {"log", "FILE", "Read the trials from this exported CSV file",
     .text = &options.fit.source.criteria.log_path},
    {"images", "DIR", "Directory of the images that --log names",
     .text = &options.fit.source.image_directory},
    {"set", "SET", "Fit the targets of this stimulus set instead of an observer's responses",
     .label = &options.fit.source.set_name},
    NETWORKS_OPTION(options.network_directory),
    PRECISION_OPTION(options.precision),
    {"rate", "R", "Learning rate of SGD", .real = &options.learning_rate, .min = 1e-9, .max = 1e3,
     .default_value = "0.001"},
    {"cnn-rate", "R", "Learning rate of the CNN's layers (default: 0.3; the paper has 0.001)",
     .real = &options.fit.training.sgd.cnn.learning_rate, .min = 1e-9, .max = 1e3},
    {"cnn-decay", "L", "Weight decay of the CNN's read-out (default: 3; the paper has 0)",
     .real = &options.fit.training.sgd.cnn.weight_decay, .min = 0, .max = 1e3},
    {"epochs", "N", "Maximum number of SGD epochs", .integer = &options.fit.training.sgd.max_epochs,
     .min = 1, .max = 1e6, .default_value = "200"},
    {"patience", "N", "Stop after N epochs without a lower validation loss",
     .integer = &options.fit.training.sgd.patience, .min = 1, .max = 1e6, .default_value = "10"},
    {"penalty", "L", "L2 penalty for --method lbfgs (default: cross-validated)",
     .real = &options.fit.training.penalty, .min = 1e-12, .max = 1e6},
    {"out", "DIR", "Also write the fitted weights to this directory",
     .text = &options.fit.output_directory},
    {"force", NULL, "Overwrite existing weight files", .flag = &options.fit.overwrite},
    {},
};

static FitPixels parse_pixels(const char *choice)
{
    if (!choice)
        return FIT_PIXELS_AUTO;
    return g_str_equal(choice, "stored") ? FIT_PIXELS_STORED : FIT_PIXELS_REPLAYED;
}

static bool check_fit_options(const FitOptions *fit, GError **error)
{
    bool has_responses = fit->source.criteria.observer || fit->source.criteria.log_path;
    if (fit->source.set_name && has_responses)
        return fail_usage(error, "--set conflicts with --observer and --log");
    if (!fit->source.set_name && !has_responses)
        return fail_usage(error, "missing option: --observer ID, --log FILE or --set SET");
    if (fit->source.image_directory && !fit->source.criteria.log_path)
        return fail_usage(error, "--images requires --log");
    if (fit->source.criteria.pixels == FIT_PIXELS_REPLAYED &&
        (fit->source.set_name || fit->source.image_directory))
        return fail_usage(error, "--pixels replayed conflicts with --set and --images");
    if (!isnan(fit->training.penalty) && fit->training.method != FIT_METHOD_LBFGS)
        return fail_usage(error, "--penalty requires --method lbfgs");
    return true;
}

static bool resolve_fit_models(ModelKindSet *models, GError **error)
{
    if (options.model_names)
        return model_kind_set_parse(models, options.model_names, error);
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        models->contains[kind] = !model_kind_is_pretrained(kind);
    return true;
}

static void print_fit_result(const FitResult *result)
{
    printf("%-17s %5.1f%% ± %.1f", model_kind_get_name(result->kind), 100 * result->test_accuracy,
           100 * result->test_standard_error);
    if (result->method == FIT_METHOD_SGD)
        printf("  best epoch %3d of %3d", result->best_epoch, result->epoch_count);
    else
        printf("  penalty %-13.3g", result->penalty);
    const CrossValidation *folds = &result->cross_validation;
    if (folds->fold_count)
        printf("  cross-validated %.1f%% ± %.1f", 100 * folds->mean, 100 * folds->standard_error);
    putchar('\n');
}

static json_t *run_fit(const Invocation *invocation, GError **error)
{
    FitOptions fit = options.fit;
    fit.source.criteria.pixels = parse_pixels(options.pixels);
    fit.source.scale_count = integer_or_default(fit.source.scale_count, 0);
    fit.built_in = &ARC_TASK;
    fit.source.seed = invocation_get_seed(invocation);
    fit.training.sgd.seed = fit.source.seed;
    fit.training.sgd.learning_rate = (float)options.learning_rate;
    fit.training.sgd.cnn = cnn_training_fill_defaults(fit.training.sgd.cnn);
    fit.has_method = options.method != NULL;
    fit.training.method =
        g_strcmp0(options.method, "lbfgs") == 0 ? FIT_METHOD_LBFGS : FIT_METHOD_SGD;
    fit.fold_count = integer_or_default(fit.fold_count, 0);
    fit.shard = invocation->shard;
    if (!check_fit_options(&fit, error) || !resolve_fit_models(&fit.source.models, error) ||
        !resolve_networks(&fit.networks, error))
        return NULL;
    StudyAccess access = fit.source.criteria.log_path ? STUDY_WRITE : STUDY_EXTEND;
    g_autoptr(Study) study = study_open(invocation->study_directory, access, error);
    if (!study)
        return NULL;
    g_autoptr(FitSummary) summary = model_fit_run(study, &fit, error);
    if (!summary)
        return NULL;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        if (summary->results[kind] && !invocation->json)
            print_fit_result(summary->results[kind]);
    return fit_summary_to_json(summary);
}

enum { DEFAULT_EXEMPLAR_COUNT = 40, DEFAULT_CONTROVERSIAL_COUNT = 160 };

static const Option OPTIMIZE_OPTIONS[] = {
    {"observer", "ID", "Observer whose fitted models are used", .label = &options.optimize.observer,
     .required = true},
    {"models", "NAME,...", "Models to generate stimuli for", .text = &options.model_names,
     .default_value = "energy,spatial-norm,feature-norm,cnn"},
    {"probabilities", "P,...",
     "Target probabilities of a correct response (default: four, from chance to 0.95)",
     .text = &options.probabilities},
    {"exemplars", "N", "Stimuli for each model, probability and response (default: 40)",
     .integer = &options.optimize.exemplar_count, .min = 1, .max = 1e7},
    {"controversial", NULL, "Instead, generate stimuli on which the models disagree",
     .flag = &options.is_controversial},
    {"count", "N", "Number of controversial stimuli (default: 160)",
     .integer = &options.controversial.stimulus_count, .min = CONTROVERSIAL_MIN_STIMULI,
     .max = CONTROVERSIAL_MAX_STIMULI},
    {"images", "DIR", "For --controversial, the directory of the images of a fit to a log",
     .text = &options.controversial.image_directory},
    {"name", "SET", "Name of the stimulus set (default: optimized-ID, or controversial-ID)",
     .label = &options.optimize.set_name},
    NETWORKS_OPTION(options.network_directory),
    PRECISION_OPTION(options.precision),
    {},
};

static bool parse_probabilities(OptimizeOptions *optimize, const char *text, GError **error)
{
    g_auto(GStrv) items = g_strsplit(text ? text : "", ",", -1);
    if (g_strv_length(items) > OPTIMIZE_MAX_PROBABILITIES)
        return fail_usage(error, "--probabilities has %u values; the maximum is %d",
                          g_strv_length(items), OPTIMIZE_MAX_PROBABILITIES);
    for (char **item = items; *item; item++) {
        double value = 0;
        if (!text_parse_number(g_strstrip(*item), &value) || value < 0.01 || value > 0.99)
            return fail_usage(error, "--probabilities: '%s' is not a number from 0.01 to 0.99",
                              *item);
        optimize->probabilities[optimize->probability_count++] = value;
    }
    return true;
}

static json_t *generate_controversial(Study *study, const OptimizeOptions *optimize, GError **error)
{
    ControversialOptions controversial = {
        .observer = optimize->observer,
        .set_name = optimize->set_name,
        .image_directory = options.controversial.image_directory,
        .models = optimize->models,
        .stimulus_count =
            integer_or_default(options.controversial.stimulus_count, DEFAULT_CONTROVERSIAL_COUNT),
        .seed = optimize->seed,
        .networks = optimize->networks,
    };
    ControversialSummary summary;
    if (!controversial_stimuli_generate(&summary, study, &controversial, error))
        return NULL;
    return controversial_summary_to_json(&summary, &controversial);
}

static bool check_optimize_options(GError **error)
{
    if (options.is_controversial && (options.probabilities || options.optimize.exemplar_count >= 0))
        return fail_usage(error, "--controversial conflicts with --probabilities and --exemplars; "
                                 "use --count");
    if (!options.is_controversial &&
        (options.controversial.stimulus_count >= 0 || options.controversial.image_directory))
        return fail_usage(error, "--count and --images require --controversial");
    return true;
}

static json_t *run_optimize(const Invocation *invocation, GError **error)
{
    OptimizeOptions optimize = options.optimize;
    g_autofree char *default_set_name = g_strconcat(
        options.is_controversial ? "controversial-" : "optimized-", optimize.observer, NULL);
    if (!optimize.set_name)
        optimize.set_name = default_set_name;
    optimize.seed = invocation_get_seed(invocation);
    optimize.exemplar_count = integer_or_default(optimize.exemplar_count, DEFAULT_EXEMPLAR_COUNT);
    if (!check_optimize_options(error) ||
        !model_kind_set_parse(&optimize.models, options.model_names, error) ||
        !parse_probabilities(&optimize, options.probabilities, error) ||
        !resolve_networks(&optimize.networks, error))
        return NULL;
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_EXTEND, error);
    if (!study)
        return NULL;
    if (options.is_controversial)
        return generate_controversial(study, &optimize, error);
    OptimizeSummary summary;
    if (!optimized_stimuli_generate(&summary, study, &optimize, error))
        return NULL;
    return optimize_summary_to_json(&summary, &optimize);
}

const Command MODEL_COMMANDS[] = {
    {
        .name = "stimuli optimize",
        .summary = "Generate stimuli for which fitted models predict given accuracies, or disagree",
        .options = OPTIMIZE_OPTIONS,
        .seed_help = "Seed of the initial images and of any new fits (default: 0)",
        .run = run_optimize,
    },
    {
        .name = "model fit",
        .summary = "Fit observer models to an observer's responses",
        .options = FIT_OPTIONS,
        .seed_help = "Seed of the data split and the initial weights (default: 0)",
        .shard_output = SHARD_OUTPUT_STUDY_COPY,
        .run = run_fit,
    },
    {},
};
