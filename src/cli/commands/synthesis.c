/* The commands that synthesize stimuli, and `naturalness`. */
#include "arcs/arc_contours.h"
#include "base/log.h"
#include "base/plural.h"
#include "cli/commands/commands.h"
#include "synthesis/generated_stimuli.h"
#include "synthesis/naturalness/naturalness.h"
#include "synthesis/texture/control_stimuli.h"

#include <inttypes.h>
#include <stdio.h>

static struct {
    const char *set_name, *generator_path, *contours_path, *precision;
    int count, step_count, size;
    bool plain;
    NaturalnessOptions naturalness;
} options = {.step_count = CONTROL_DEFAULT_STEPS};

#define NAME_OPTION                                                                                \
    {"name", "SET", "Name of the stimulus set to create or extend", .label = &options.set_name,    \
     .required = true}
#define GENERATOR_OPTION                                                                           \
    {"generator", "FILE", "Weights of the generator (default: the shipped generator)",             \
     .text = &options.generator_path}

/* The set and its size, for the commands without --exemplars. */
static const Option SET_OPTIONS[] = {
    NAME_OPTION,
    {"count", "N", "Number of stimuli", .integer = &options.count, .min = 1, .max = 1e7,
     .default_value = "400"},
    {},
};

static const Option SIZE_OPTIONS[] = {
    {"size", "N", "Image size in pixels: 32, 64, 128 or 256", .integer = &options.size, .min = 32,
     .max = 256, .default_value = "32"},
    {},
};

static void log_added_stimuli(int64_t count, double elapsed_s)
{
    log_info("Added %" PRId64 " %s to '%s' in %.1f s.", count,
             plural_select(count, "stimulus", "stimuli"), options.set_name, elapsed_s);
}

/* `contours` is NULL for random samples. */
static json_t *generate_stimuli(const Invocation *invocation, const GArray *contours,
                                GError **error)
{
    g_autoptr(Sampler) sampler = sampler_read(options.generator_path, error);
    if (!sampler)
        return NULL;
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_WRITE, error);
    if (!study)
        return NULL;
    GeneratedStimuliOptions generation = {
        .set_name = options.set_name,
        .sampler = sampler,
        .seed = invocation->seed,
        .count = options.count,
        .shard = invocation->shard,
        .contours = contours,
        .method = options.plain ? EMBED_PLAIN : EMBED_NATURAL,
        .step_count = options.step_count,
    };
    GeneratedStimuliResult result;
    if (!generated_stimuli_add(&result, study, &generation, error))
        return NULL;
    log_added_stimuli(result.added_count, result.elapsed_s);
    if (result.total_count != result.added_count)
        log_info("The set now has %" PRId64 ".", result.total_count);
    json_t *summary = json_object();
    json_object_set_new(summary, "set", json_string(options.set_name));
    json_object_set_new(summary, "added", json_integer(result.added_count));
    json_object_set_new(summary, "count", json_integer(result.total_count));
    json_object_set_new(summary, "seed", json_integer((json_int_t)result.seed));
    json_object_set_new(summary, "generator", json_string(sampler->hash));
    json_object_set_new(summary, "seconds", json_real(result.elapsed_s));
    json_object_set_new(summary, "mean_error", json_real_or_null(result.mean_loss));
    return summary;
}

static const Option EMBED_OPTIONS[] = {
    NAME_OPTION,
    {"exemplars", "N", "Number of stimuli for each contour", .integer = &options.count, .min = 1,
     .max = 1e7, .required = true},
    GENERATOR_OPTION,
    {"steps", "N", "Gradient descent steps for each stimulus", .integer = &options.step_count,
     .max = 100000, .default_value = "100"},
    {"plain", NULL, "Use the paper's unconstrained descent, which raises the contrast",
     .flag = &options.plain},
    {"contours", "PATH", "Embed this 32x32 px drawing, or a directory of them, instead of arcs",
     .text = &options.contours_path},
    {},
};

static json_t *run_embed(const Invocation *invocation, GError **error)
{
    g_autoptr(GArray) contours =
        options.contours_path ? contour_set_read(options.contours_path, error) : arc_contours_new();
    if (!contours)
        return NULL;
    return generate_stimuli(invocation, contours, error);
}

static const Option MASKS_OPTIONS[] = {
    {.group = SET_OPTIONS},
    GENERATOR_OPTION,
    {},
};

static json_t *run_masks(const Invocation *invocation, GError **error)
{
    return generate_stimuli(invocation, NULL, error);
}

static json_t *generate_controls(const Invocation *invocation, ControlKind kind, GError **error)
{
    bool is_power_of_two = (options.size & (options.size - 1)) == 0;
    if (!is_power_of_two) {
        fail_usage(error, "--size is %d; expected 32, 64, 128 or 256", options.size);
        return NULL;
    }
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_WRITE, error);
    if (!study)
        return NULL;
    ControlStimuliOptions controls = {
        .set_name = options.set_name,
        .images_path = invocation->arguments[0],
        .kind = kind,
        .count = options.count,
        .size = options.size,
        .step_count = options.step_count,
        .seed = invocation->seed,
        .shard = invocation->shard,
    };
    ControlStimuliResult result;
    if (!control_stimuli_add(&result, study, &controls, error))
        return NULL;
    log_added_stimuli(result.added_count, result.elapsed_s);
    if (result.added_count > 0)
        log_info("RMS error relative to the source images' %s: mean %.3f, maximum %.3f.",
                 kind == CONTROL_TEXTURE ? "statistics" : "amplitude spectra", result.mean_error,
                 result.max_error);
    json_t *summary = json_object();
    json_object_set_new(summary, "set", json_string(options.set_name));
    json_object_set_new(summary, "added", json_integer(result.added_count));
    json_object_set_new(summary, "seed", json_integer((json_int_t)result.seed));
    json_object_set_new(summary, "seconds", json_real(result.elapsed_s));
    json_object_set_new(summary, "mean_error", json_real_or_null(result.mean_error));
    json_object_set_new(summary, "worst_error", json_real_or_null(result.max_error));
    return summary;
}

static const Option TEXTURES_OPTIONS[] = {
    {.group = SET_OPTIONS},
    {.group = SIZE_OPTIONS},
    {"steps", "N", "Optimisation steps for each texture", .integer = &options.step_count,
     .max = 100000, .default_value = "200"},
    {},
};

static json_t *run_textures(const Invocation *invocation, GError **error)
{
    return generate_controls(invocation, CONTROL_TEXTURE, error);
}

static const Option SPECTRA_OPTIONS[] = {
    {.group = SET_OPTIONS},
    {.group = SIZE_OPTIONS},
    {},
};

static json_t *run_spectra(const Invocation *invocation, GError **error)
{
    return generate_controls(invocation, CONTROL_SPECTRUM, error);
}

static const Option NATURALNESS_OPTIONS[] = {
    {"set", "SET", "Stimulus set to test", .label = &options.set_name, .required = true},
    GENERATOR_OPTION,
    {"patches", "N", "Maximum number of patches in each class",
     .integer = &options.naturalness.dataset.max_patches_per_class, .min = 1, .max = 1e7,
     .default_value = "2400"},
    {"plain", NULL, "Train with the paper's plain SGD, which is slower and detects less",
     .flag = &options.naturalness.is_plain},
    {"epochs", "N", "Maximum number of training epochs (default: 30; plain: 1000)",
     .integer = &options.naturalness.max_epochs, .min = 1, .max = 1e6},
    {"patience", "N",
     "Stop after N epochs without a lower validation loss (default: 10; plain: 1000)",
     .integer = &options.naturalness.patience, .min = 1, .max = 1e6},
    {"rate", "R", "Learning rate of the classifier (default: 0.001; plain: 0.002)",
     .real = &options.naturalness.learning_rate, .min = 1e-9, .max = 1e3},
    PRECISION_OPTION(options.precision),
    {},
};

static void print_confusion_matrix(const ClassifierScores *scores)
{
    printf("%-13s", "Classified as");
    for (int predicted = 0; predicted < PATCH_CLASS_COUNT; predicted++)
        printf("%10s", patch_class_get_name(predicted));
    for (int actual = 0; actual < PATCH_CLASS_COUNT; actual++) {
        printf("\n%-13s", patch_class_get_name(actual));
        for (int predicted = 0; predicted < PATCH_CLASS_COUNT; predicted++)
            printf("%9.1f%%", 100 * scores->confusion[actual][predicted]);
    }
    printf("\nAccuracy is %.1f%% on %d test patches; chance is %d%%. 'tachisto report' shows "
           "examples.\n",
           100 * scores->accuracy, scores->patch_count, 100 / PATCH_CLASS_COUNT);
}

static json_t *run_naturalness(const Invocation *invocation, GError **error)
{
    NaturalnessOptions naturalness = options.naturalness;
    bool is_plain = naturalness.is_plain;
    naturalness.max_epochs = integer_or_default(naturalness.max_epochs, is_plain ? 1000 : 30);
    naturalness.patience = integer_or_default(naturalness.patience, is_plain ? 1000 : 10);
    naturalness.learning_rate =
        number_or_default(naturalness.learning_rate, is_plain ? 0.002 : 0.001);
    naturalness.dataset.set_name = options.set_name;
    naturalness.dataset.images_path = invocation->arguments[0];
    naturalness.dataset.generator_path = options.generator_path;
    naturalness.dataset.seed = invocation_get_seed(invocation);
    naturalness.precision = precision_get_fastest();
    if (options.precision && !precision_parse(&naturalness.precision, options.precision, error))
        return NULL;
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_EXTEND, error);
    if (!study)
        return NULL;
    NaturalnessResult result;
    if (!naturalness_run_test(&result, study, &naturalness, error))
        return NULL;
    if (!invocation->json)
        print_confusion_matrix(&result.test);
    return naturalness_result_to_json(&result);
}

#define SET_SEED_HELP "Seed of the set (default: its stored seed, or one derived from its name)"

const Command SYNTHESIS_COMMANDS[] = {
    {
        .name = "stimuli embed",
        .summary = "Generate images with embedded arcs or contours",
        .options = EMBED_OPTIONS,
        .seed_help = SET_SEED_HELP,
        .shard_output = SHARD_OUTPUT_EMPTY_STUDY,
        .run = run_embed,
    },
    {
        .name = "stimuli masks",
        .summary = "Generate random samples of a generator",
        .options = MASKS_OPTIONS,
        .seed_help = SET_SEED_HELP,
        .shard_output = SHARD_OUTPUT_EMPTY_STUDY,
        .run = run_masks,
    },
    {
        .name = "stimuli textures",
        .arguments = "IMAGES",
        .summary = "Synthesise Portilla-Simoncelli textures from images",
        .options = TEXTURES_OPTIONS,
        .seed_help = SET_SEED_HELP,
        .shard_output = SHARD_OUTPUT_EMPTY_STUDY,
        .run = run_textures,
    },
    {
        .name = "stimuli spectra",
        .arguments = "IMAGES",
        .summary = "Synthesise noise with the power spectra of images",
        .options = SPECTRA_OPTIONS,
        .seed_help = SET_SEED_HELP,
        .shard_output = SHARD_OUTPUT_EMPTY_STUDY,
        .run = run_spectra,
    },
    {
        .name = "naturalness",
        .arguments = "IMAGES",
        .summary = "Test with a classifier whether a set's patches look natural",
        .options = NATURALNESS_OPTIONS,
        .seed_help = "Seed of the patches and the classifier (default: 0)",
        .run = run_naturalness,
    },
    {},
};
