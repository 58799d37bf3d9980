/* The `gan` commands. */
#include "base/file.h"
#include "cli/commands/commands.h"
#include "cli/commands/gan_output.h"
#include "synthesis/gan/sweep.h"

#include <string.h>

static struct {
    GanTrainOptions train;
    const char *method, *precision;
    const char *sweep_directory, *widths;
    int critic_step_count;
} options;

/* These have no table defaults: they depend on the method, and a resumed run keeps its own. */
static const Option TRAINING_OPTIONS[] = {
    {"method", "NAME", "The paper's WGAN-GP (default), or seamless, for more natural detail",
     .text = &options.method, .choices = "paper seamless"},
    {"cycles", "N", "Total number of training cycles (default: 20000; seamless: 100000)",
     .integer = &options.train.total_cycles, .min = 1, .max = 1e8},
    {"colour", NULL, "Train on colour instead of greyscale", .flag = &options.train.color},
    {"rate", "R", "Learning rate (default: 0.0003; seamless: 0.001; or the resumed run's)",
     .real = &options.train.learning_rate, .min = 1e-9, .max = 1e3},
    PRECISION_OPTION(options.precision),
    {"every", "N", "Cycles between checkpoints (default: 250; seamless: 2500)",
     .integer = &options.train.checkpoint_interval, .min = 1, .max = 1e8},
    {},
};

#define CRITIC_STEPS_OPTION                                                                        \
    {"critic-steps",                                                                               \
     "N",                                                                                          \
     "Training steps of the critic that evaluates each generator",                                 \
     .integer = &options.critic_step_count,                                                        \
     .min = 1,                                                                                     \
     .max = 1e8,                                                                                   \
     .default_value = "2000"}

static bool get_train_options(GanTrainOptions *train, const Invocation *invocation, GError **error)
{
    *train = options.train;
    train->images_path = invocation->arguments[0];
    train->seed = invocation->seed;
    train->has_method = options.method && gan_method_parse(&train->method, options.method);
    train->has_precision = options.precision != NULL;
    return !train->has_precision || precision_parse(&train->precision, options.precision, error);
}

static GanEvaluateOptions get_evaluate_options(const Invocation *invocation)
{
    return (GanEvaluateOptions){
        .images_path = invocation->arguments[0],
        .critic_step_count = options.critic_step_count,
        .seed = invocation_get_seed(invocation),
    };
}

static const Option TRAIN_OPTIONS[] = {
    {"out", "FILE", "Output file for the generator's weights", .text = &options.train.output_path,
     .required = true},
    {"width", "N", "Channels of the last hidden layer (default: 90; seamless: 32)",
     .integer = &options.train.width, .min = 1, .max = GAN_MAX_WIDTH},
    {.group = TRAINING_OPTIONS},
    {"force", NULL, "Restart instead of resuming, and overwrite the output files",
     .flag = &options.train.force},
    {},
};

static json_t *run_train(const Invocation *invocation, GError **error)
{
    GanTrainOptions train;
    if (!get_train_options(&train, invocation, error))
        return NULL;
    g_auto(GanTrainResult) result = {};
    if (!gan_train(&result, &train, error))
        return NULL;
    return gan_train_result_to_json(&result);
}

static const Option EVALUATE_OPTIONS[] = {
    CRITIC_STEPS_OPTION,
    {},
};

static json_t *run_evaluate(const Invocation *invocation, GError **error)
{
    GanEvaluateOptions evaluate = get_evaluate_options(invocation);
    g_autoptr(GanEvaluation) evaluation = gan_evaluate(invocation->arguments + 1, &evaluate, error);
    if (!evaluation)
        return NULL;
    if (!invocation->json)
        print_gan_evaluation(evaluation);
    return gan_evaluation_to_json(evaluation);
}

static const Option SWEEP_OPTIONS[] = {
    {"out", "DIR", "Output directory for the generators", .text = &options.sweep_directory,
     .required = true},
    {"widths", "N,...", "Increasing widths of the generators, as for 'gan train --width'",
     .text = &options.widths, .required = true},
    {.group = TRAINING_OPTIONS},
    CRITIC_STEPS_OPTION,
    {},
};

/* A GArray of int. */
static GArray *parse_widths(const char *text, GError **error)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    g_autoptr(GArray) widths = g_array_new(false, false, sizeof(int));
    int previous = 0;
    for (char **item = items; *item; item++) {
        guint64 value = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*item), 10, 1, GAN_MAX_WIDTH, &value, NULL) ||
            (int)value <= previous) {
            fail_usage(error,
                       "--widths is '%s'; expected increasing integers from 1 to %d, such as "
                       "32,64,90",
                       text, GAN_MAX_WIDTH);
            return NULL;
        }
        previous = (int)value;
        g_array_append_val(widths, previous);
    }
    return g_steal_pointer(&widths);
}

static json_t *summarize_shard(const GArray *runs)
{
    json_t *trained = json_array();
    for (unsigned i = 0; i < runs->len; i++)
        json_array_append_new(trained,
                              gan_train_result_to_json(&g_array_index(runs, GanTrainResult, i)));
    return json_pack("{so}", "trained", trained);
}

static bool write_comparison(const json_t *summary, GError **error)
{
    g_autofree char *text = json_serialize(summary);
    g_autofree char *path = g_build_filename(options.sweep_directory, "comparison.json", NULL);
    return file_write_durably(path, text, strlen(text), error);
}

static json_t *run_sweep(const Invocation *invocation, GError **error)
{
    g_autoptr(GArray) widths = parse_widths(options.widths, error);
    if (!widths)
        return NULL;
    GanSweepOptions sweep = {
        .output_directory = options.sweep_directory,
        .widths = (const int *)widths->data,
        .width_count = (int)widths->len,
        .shard = invocation->shard,
        .evaluate = get_evaluate_options(invocation),
    };
    if (!get_train_options(&sweep.train, invocation, error))
        return NULL;
    g_auto(GanSweepResult) result = {};
    if (!gan_sweep(&result, &sweep, error))
        return NULL;
    if (!result.evaluation)
        return summarize_shard(result.runs);
    if (!invocation->json)
        print_gan_evaluation(result.evaluation);
    g_autoptr(json_t) summary = gan_evaluation_to_json(result.evaluation);
    return write_comparison(summary, error) ? g_steal_pointer(&summary) : NULL;
}

#define TRAINING_SEED_HELP "Seed of the initial weights and the batches"

const Command GAN_COMMANDS[] = {
    {
        .name = "gan train",
        .arguments = "IMAGES",
        .summary = "Train a generator of natural images, or resume its training",
        .options = TRAIN_OPTIONS,
        .seed_help = TRAINING_SEED_HELP,
        .ignores_study = true,
        .run = run_train,
    },
    {
        .name = "gan evaluate",
        .arguments = "IMAGES GENERATOR...",
        .summary = "Compare generators with held-out images",
        .options = EVALUATE_OPTIONS,
        .seed_help = "Seed of the critic and the samples (default: 0)",
        .ignores_study = true,
        .run = run_evaluate,
    },
    {
        .name = "gan sweep",
        .arguments = "IMAGES",
        .summary = "Train generators of several widths, and compare them",
        .options = SWEEP_OPTIONS,
        .seed_help = TRAINING_SEED_HELP,
        .ignores_study = true,
        .shard_output = SHARD_OUTPUT_DIRECTORY,
        .run = run_sweep,
    },
    {},
};
