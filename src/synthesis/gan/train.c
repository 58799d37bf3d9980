#include "synthesis/gan/train.h"

#include "base/file.h"
#include "base/log.h"
#include "base/plural.h"
#include "base/progress.h"
#include "base/random_streams.h"
#include "plot/image_grid.h"
#include "synthesis/gan/checkpoint.h"
#include "synthesis/gan/sampler.h"
#include "synthesis/image_dataset.h"

#include <inttypes.h>
#include <string.h>

/* The critic's input gradient should have a norm of about 1 or less. This penalty means a norm of
 * 100. */
static constexpr double DIVERGENCE_PENALTY = 1e4;

enum { MAX_VALIDATION_IMAGES = 1024, SAMPLE_GRID_SIZE = 12 };

typedef struct {
    const GanTrainOptions *options;
    char *checkpoint_path, *samples_path;
    ImageDataset *dataset;
    Gan *gan;
    GArray *history;
    int total_cycles, checkpoint_interval;
    int64_t saved_cycle_count;
} TrainingRun;

static void training_run_clear(TrainingRun *run)
{
    g_free(run->checkpoint_path);
    g_free(run->samples_path);
    image_dataset_free(run->dataset);
    gan_free(run->gan);
    g_array_unref(run->history);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrainingRun, training_run_clear)

/* Replaces ".safetensors", and appends to any other name. */
static char *replace_extension(const char *path, const char *extension)
{
    const char *old_extension = ".safetensors";
    size_t length = strlen(path);
    if (g_str_has_suffix(path, old_extension))
        length -= strlen(old_extension);
    return g_strdup_printf("%.*s%s", (int)length, path, extension);
}

/* Applies the options that may change when a run is resumed, reads the images, and creates the
 * networks. */
static bool create_gan(TrainingRun *run, GanSettings settings, GError **error)
{
    const GanTrainOptions *options = run->options;
    if (!isnan(options->learning_rate))
        settings.learning_rate = (float)options->learning_rate;
    if (options->has_precision)
        settings.precision = options->precision;
    run->dataset = image_dataset_read(options->images_path, settings.shape.channels, error);
    if (!run->dataset)
        return false;
    run->gan = gan_new(settings, run->dataset->training);
    const GanMethodInfo *info = gan_method_get_info(settings.method);
    run->total_cycles =
        options->total_cycles < 0 ? info->default_cycle_count : options->total_cycles;
    run->checkpoint_interval = options->checkpoint_interval < 0 ? info->default_checkpoint_interval
                                                                : options->checkpoint_interval;
    return true;
}

static bool start_new_run(TrainingRun *run, GError **error)
{
    const GanTrainOptions *options = run->options;
    if (!file_check_output_path(options->output_path, options->force, error) ||
        !file_check_output_path(run->samples_path, options->force, error))
        return false;
    GanMethod method = options->has_method ? options->method : GAN_METHOD_PAPER;
    const GanMethodInfo *info = gan_method_get_info(method);
    int width = options->width < 0 ? info->default_width : options->width;
    GanSettings settings = {
        .method = method,
        .shape = gan_method_make_shape(method, width, options->color ? 3 : 1),
        .seed = (uint64_t)MAX(options->seed, 0),
        .learning_rate = info->default_learning_rate,
        .precision = precision_get_fastest(),
    };
    if (!create_gan(run, settings, error))
        return false;
    g_autofree char *output_directory = g_path_get_dirname(options->output_path);
    return file_make_directory(output_directory, error);
}

/* The name of an option that contradicts the checkpoint, or NULL. */
static const char *find_conflicting_option(const GanTrainOptions *options, GanSettings stored)
{
    if (options->has_method && options->method != stored.method)
        return "--method";
    if (options->width >= 0 && options->width != stored.shape.width)
        return "--width";
    if (options->seed >= 0 && (uint64_t)options->seed != stored.seed)
        return "--seed";
    return options->color && stored.shape.channels != 3 ? "--colour" : NULL;
}

static bool resume_run(TrainingRun *run, GError **error)
{
    g_autoptr(Safetensors) checkpoint = safetensors_read(run->checkpoint_path, error);
    GanSettings settings;
    if (!checkpoint || !checkpoint_read_settings(&settings, checkpoint, error))
        return false;
    const char *conflict = find_conflicting_option(run->options, settings);
    if (conflict)
        return fail_with_code(
            error, ERROR_CONFLICT,
            "%s differs from %s, a %s run with method %s, width %d and seed %" PRIu64
            ". Omit it to resume, choose another --out, or add --force to restart",
            conflict, run->checkpoint_path, settings.shape.channels == 1 ? "greyscale" : "colour",
            gan_method_get_info(settings.method)->name, settings.shape.width, settings.seed);
    if (!create_gan(run, settings, error))
        return false;
    if (g_strcmp0(safetensors_get_metadata(checkpoint, "images_sha256"), run->dataset->hash) != 0)
        return fail_with_code(error, ERROR_CONFLICT,
                              "%s was trained on different images from those in %s. Choose another "
                              "--out, or add --force to restart",
                              run->checkpoint_path, run->options->images_path);
    if (!checkpoint_restore(run->gan, checkpoint, error))
        return false;
    gan_history_parse(run->history, safetensors_get_metadata(checkpoint, "history"));
    run->saved_cycle_count = run->gan->cycle_count;
    log_info("Resuming %s at cycle %" PRId64 ".", run->checkpoint_path, run->gan->cycle_count);
    return true;
}

static bool write_sample_grid(const TrainingRun *run, GBytes *generator_file, GError **error)
{
    g_autoptr(Safetensors) weights =
        safetensors_parse(generator_file, run->options->output_path, error);
    if (!weights)
        return false;
    const GanSettings *settings = &run->gan->settings;
    g_autoptr(Sampler) sampler = sampler_new(weights, settings->precision, error);
    if (!sampler)
        return false;
    g_auto(ScratchBuffer) buffer = {};
    Tensor images = tensor_reserve_unpadded(&buffer, SAMPLE_GRID_SIZE * SAMPLE_GRID_SIZE,
                                            GAN_IMAGE_SIZE, settings->shape.channels);
    sampler_generate_random(images, settings->seed, STREAM_CONTACT_SHEET_LATENTS, sampler);
    g_autoptr(ImageGrid) grid = image_grid_new(&(ImageGridLayout){
        .columns = SAMPLE_GRID_SIZE,
        .rows = SAMPLE_GRID_SIZE,
        .width = GAN_IMAGE_SIZE,
        .height = GAN_IMAGE_SIZE,
        .channels = images.channels,
        .cell_width_pt = 2 * GAN_IMAGE_SIZE,
        .colormap = COLORMAP_GRAY,
        .limit = 1,
    });
    for (int i = 0; i < images.count; i++)
        image_grid_set_cell(grid, i, tensor_slice(images, i, 1).data);
    g_autoptr(GBytes) png = image_grid_render(grid, FIGURE_PNG);
    return file_write_bytes(run->samples_path, png, error);
}

/* Frees `writer`, and returns the file's contents. */
static GBytes *finish_with_run_metadata(const TrainingRun *run, SafetensorsWriter *writer)
{
    g_autoptr(json_t) history = gan_history_to_json(run->history);
    g_autofree char *history_text = json_dumps(history, JSON_COMPACT | JSON_REAL_PRECISION(4));
    safetensors_writer_add_metadata(writer, "images", "%d", run->dataset->training.count);
    safetensors_writer_add_metadata(writer, "images_sha256", "%s", run->dataset->hash);
    safetensors_writer_add_metadata(writer, "history", "%s", history_text);
    return safetensors_writer_finish(writer);
}

/* The checkpoint is written first, because the other two files can be regenerated from it. */
static bool save_outputs(TrainingRun *run, GError **error)
{
    g_autoptr(GBytes) checkpoint = finish_with_run_metadata(run, checkpoint_write(run->gan));
    if (!file_write_bytes(run->checkpoint_path, checkpoint, error))
        return false;
    run->saved_cycle_count = run->gan->cycle_count;
    g_autoptr(GBytes) generator =
        finish_with_run_metadata(run, checkpoint_write_generator(run->gan));
    if (!file_write_bytes(run->options->output_path, generator, error))
        return false;
    return write_sample_grid(run, generator, error);
}

static bool fail_diverged(const TrainingRun *run, GError **error)
{
    g_autofree char *remedy = run->saved_cycle_count > 0
                                  ? g_strdup_printf("%s holds cycle %" PRId64 "; resume from it",
                                                    run->checkpoint_path, run->saved_cycle_count)
                                  : g_strdup("No checkpoint was saved; restart");
    return fail(error, "training diverged at cycle %" PRId64 ". %s with a --rate below %g",
                run->gan->cycle_count, remedy, run->gan->settings.learning_rate);
}

static bool validate_and_save(TrainingRun *run, CriticLoss loss, Progress *progress, GError **error)
{
    Gan *gan = run->gan;
    /* This also detects a divergence in the cycle's last steps, which `loss` does not cover. */
    WassersteinEstimate estimate =
        gan_estimate_generator_distance(gan, run->dataset->held_out, MAX_VALIDATION_IMAGES);
    if (!isfinite(estimate.distance))
        return fail_diverged(run, error);
    GanHistoryEntry entry = {.cycle = gan->cycle_count,
                             .learning_rate = gan->settings.learning_rate,
                             .wasserstein_distance = estimate.distance};
    g_array_append_val(run->history, entry);
    if (!save_outputs(run, error))
        return false;
    g_autofree char *detail = g_strdup_printf(
        "%s %.3f held-out, %.3f training; checkpoint saved",
        gan->settings.method == GAN_METHOD_PAPER ? "Wasserstein estimate" : "score difference",
        estimate.distance, loss.real_score - loss.fake_score);
    progress_report_now(progress, gan->cycle_count, detail);
    return true;
}

static bool run_cycles(TrainingRun *run, Progress *progress, GError **error)
{
    Gan *gan = run->gan;
    progress_catch_interrupts();
    while (gan->cycle_count < run->total_cycles) {
        CriticLoss loss = gan_run_cycle(gan, run->dataset->training);
        if (!(loss.penalty < DIVERGENCE_PENALTY) || !isfinite(loss.real_score - loss.fake_score))
            return fail_diverged(run, error);
        bool is_finished = gan->cycle_count == run->total_cycles;
        bool is_interrupted = !is_finished && progress_is_interrupted();
        bool is_checkpoint_due = gan->cycle_count % run->checkpoint_interval == 0;
        if (!is_finished && !is_interrupted && !is_checkpoint_due)
            progress_report(progress, gan->cycle_count);
        else if (!validate_and_save(run, loss, progress, error))
            return false;
        if (is_interrupted)
            return fail_with_code(error, ERROR_CANCELED,
                                  "interrupted at cycle %" PRId64
                                  "; run the same command to resume",
                                  gan->cycle_count);
    }
    return true;
}

static double get_last_distance(const GArray *history)
{
    if (history->len == 0)
        return NAN;
    return g_array_index(history, GanHistoryEntry, history->len - 1).wasserstein_distance;
}

bool gan_train(GanTrainResult *result, const GanTrainOptions *options, GError **error)
{
    g_auto(TrainingRun) run = {
        .options = options,
        .checkpoint_path = replace_extension(options->output_path, ".checkpoint"),
        .samples_path = replace_extension(options->output_path, ".png"),
        .history = g_array_new(false, false, sizeof(GanHistoryEntry)),
    };
    bool is_resumed = !options->force && g_file_test(run.checkpoint_path, G_FILE_TEST_EXISTS);
    bool ok = is_resumed ? resume_run(&run, error) : start_new_run(&run, error);
    if (!ok)
        return false;
    log_info("%d training images and %d held-out images.", run.dataset->training.count,
             run.dataset->held_out.count);

    int64_t initial_cycle_count = run.gan->cycle_count;
    Progress progress = progress_start("cycles", initial_cycle_count, run.total_cycles);
    /* A finished run only regenerates its output files. */
    ok = initial_cycle_count < run.total_cycles ? run_cycles(&run, &progress, error)
                                                : save_outputs(&run, error);
    if (!ok)
        return false;
    int64_t cycle_count = run.gan->cycle_count;
    log_info("Wrote the generator after %" PRId64 " cycle%s to %s, and its samples to %s.",
             cycle_count, plural_suffix(cycle_count), options->output_path, run.samples_path);
    *result = (GanTrainResult){
        .settings = run.gan->settings,
        .cycle_count = cycle_count,
        .wasserstein_distance = get_last_distance(run.history),
        .seconds_per_cycle =
            progress_get_elapsed_s(&progress) / (double)(cycle_count - initial_cycle_count),
        .history = g_array_ref(run.history),
    };
    return true;
}

void gan_train_result_clear(GanTrainResult *result)
{
    g_clear_pointer(&result->history, g_array_unref);
}
