#include "synthesis/generated_stimuli.h"

#include "base/plural.h"
#include "base/progress.h"
#include "stimuli/generation_parameters.h"
#include "store/stimuli.h"

#include <inttypes.h>
#include <omp.h>

enum { BATCHES_PER_THREAD_AND_COMMIT = 24, MAX_STIMULUS_COUNT = 20000000 };

/* Up to EMBED_BATCH_SIZE exemplars of one contour. `first_exemplar` is a multiple of that size. */
typedef struct {
    int contour_index;
    int first_exemplar, count;
} BatchSpec;

typedef struct {
    BatchSpec spec;
    uint8_t images[EMBED_BATCH_SIZE][GAN_IMAGE_AREA];
    float losses[EMBED_BATCH_SIZE];
} Batch;

typedef struct {
    Study *study;
    const GeneratedStimuliOptions *options;
    const Contour *contours; /* random samples have one, without an image */
    int contour_count;
    Embedder *embedder; /* NULL for random samples */
    GPtrArray *targets; /* an EmbeddingTarget for each contour */
    uint64_t seed;
    json_t *generation_parameters;
    GHashTable *existing_files;
    int64_t missing_count, added_count;
    double loss_sum;
} GenerationJob;

static void generation_job_clear(GenerationJob *job)
{
    g_clear_pointer(&job->targets, g_ptr_array_unref);
    g_clear_pointer(&job->existing_files, g_hash_table_unref);
    embedder_free(job->embedder);
    json_decref(job->generation_parameters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GenerationJob, generation_job_clear)

static char *format_file_name(const Contour *contour, int exemplar)
{
    return g_strdup_printf("%s_%04d.png", contour->name, exemplar + 1);
}

static const char *get_method_name(const GeneratedStimuliOptions *options)
{
    if (!options->contours)
        return "free";
    return options->method == EMBED_PLAIN ? "plain" : "natural";
}

static bool resolve_generation_parameters(GenerationJob *job, GError **error)
{
    const GeneratedStimuliOptions *options = job->options;
    int64_t set = stimuli_find_set(job->study, options->set_name);
    g_autoptr(json_t) stored = stimuli_get_fields(job->study, set, NULL);
    const char *stored_hash = json_get_string(stored, "generator");
    if (stored_hash && g_strcmp0(stored_hash, options->sampler->hash) != 0)
        return fail_with_code(
            error, ERROR_CONFLICT,
            "the set '%s' was made by another generator. To extend it, pass "
            "--generator with the file whose SHA-256 is %s; or pass another --name",
            options->set_name, stored_hash);
    job->seed = generation_parameters_get_seed(options->set_name, stored, options->seed);
    job->generation_parameters =
        json_pack("{ss so ss}", "generator", options->sampler->hash, "seed",
                  json_sprintf("%" PRIu64, job->seed), "method", get_method_name(options));
    if (options->contours)
        json_object_set_new(job->generation_parameters, "steps",
                            json_sprintf("%d", options->step_count));
    return generation_parameters_check(options->set_name, stored, job->generation_parameters,
                                       error);
}

static int count_missing_stimuli(const GenerationJob *job, BatchSpec spec)
{
    int missing_count = 0;
    for (int i = 0; i < spec.count; i++) {
        g_autofree char *file =
            format_file_name(&job->contours[spec.contour_index], spec.first_exemplar + i);
        missing_count += !g_hash_table_contains(job->existing_files, file);
    }
    return missing_count;
}

/* A contour must be unchanged since its first exemplar was stored. */
static bool check_stored_contours(const GenerationJob *job, int64_t set, GError **error)
{
    for (int index = 0; index < job->contour_count; index++) {
        const Contour *contour = &job->contours[index];
        g_autofree char *file = format_file_name(contour, 0);
        if (!g_hash_table_contains(job->existing_files, file))
            continue;
        g_autoptr(json_t) stored = stimuli_get_fields(job->study, set, file);
        if (!generation_parameters_check(job->options->set_name, stored, contour->fields, error))
            return false;
    }
    return true;
}

/* This shard's incomplete batches. They cycle through the contours, so that an interrupted job
 * leaves a nearly balanced set. */
static GArray *list_missing_batches(GenerationJob *job)
{
    const GeneratedStimuliOptions *options = job->options;
    int64_t batches_per_contour = (options->count + EMBED_BATCH_SIZE - 1) / EMBED_BATCH_SIZE;
    int64_t batch_count = batches_per_contour * job->contour_count;
    GArray *specs = g_array_new(false, false, sizeof(BatchSpec));
    for (int64_t index = 0; index < batch_count; index++) {
        if (!shard_owns_contiguous(options->shard, index, batch_count))
            continue;
        int first_exemplar = (int)(index / job->contour_count) * EMBED_BATCH_SIZE;
        BatchSpec spec = {.contour_index = (int)(index % job->contour_count),
                          .first_exemplar = first_exemplar,
                          .count = MIN(EMBED_BATCH_SIZE, options->count - first_exemplar)};
        int missing_count = count_missing_stimuli(job, spec);
        if (missing_count > 0)
            g_array_append_val(specs, spec);
        job->missing_count += missing_count;
    }
    return specs;
}

static void prepare_embedding(GenerationJob *job)
{
    const GeneratedStimuliOptions *options = job->options;
    job->embedder = embedder_new(options->sampler, options->method, options->step_count);
    job->targets = g_ptr_array_new_with_free_func((GDestroyNotify)embedding_target_free);
    for (int index = 0; index < job->contour_count; index++) {
        float pixels[GAN_IMAGE_AREA];
        for (int i = 0; i < GAN_IMAGE_AREA; i++)
            pixels[i] = (float)job->contours[index].image->pixels[i] / IMAGE_WHITE;
        g_ptr_array_add(job->targets, embedding_target_new(job->embedder, pixels));
    }
}

static void generate_batch(Batch *batch, BatchSpec spec, const GenerationJob *job)
{
    *batch = (Batch){.spec = spec};
    /* In int16 a row's result is independent of the row count. In OpenBLAS it may not be, so that
     * always gets a full batch. */
    int row_count = precision_get_fastest() == PRECISION_INT16 ? spec.count : EMBED_BATCH_SIZE;
    float values[EMBED_BATCH_SIZE * LATENT_SIZE];
    Matrix latents = matrix_view_padded(values, row_count, LATENT_SIZE);
    latents_sample(latents, job->seed, job->contours[spec.contour_index].name,
                   (uint64_t)spec.first_exemplar);
    if (job->embedder)
        embedder_embed_batch(batch->images, batch->losses, latents,
                             job->targets->pdata[spec.contour_index], job->embedder);
    else
        sampler_generate_levels(batch->images, latents, job->options->sampler);
}

static json_t *make_fields(const GenerationJob *job, const Batch *batch, int index)
{
    json_t *fields = json_copy(job->contours[batch->spec.contour_index].fields);
    int exemplar = batch->spec.first_exemplar + index;
    json_object_set_new(fields, "exemplar", json_sprintf("%d", exemplar + 1));
    if (job->embedder)
        json_object_set_new(fields, "error", json_sprintf("%.4f", batch->losses[index]));
    json_object_update(fields, job->generation_parameters);
    return fields;
}

static void store_batch(GenerationJob *job, const Batch *batch)
{
    const Contour *contour = &job->contours[batch->spec.contour_index];
    g_autoptr(json_t) first_fields = make_fields(job, batch, 0);
    g_autoptr(json_t) columns = json_list_keys(first_fields);
    int64_t set = stimuli_extend_set(job->study, job->options->set_name, columns);
    for (int i = 0; i < batch->spec.count; i++) {
        g_autofree char *file = format_file_name(contour, batch->spec.first_exemplar + i);
        /* The stored one may come from another CPU type, and differ slightly. */
        if (g_hash_table_contains(job->existing_files, file))
            continue;
        g_autoptr(json_t) fields = make_fields(job, batch, i);
        /* As in an imported set, this is a field but not a column. */
        if (contour->typed_target)
            json_object_set_new(fields, "target", json_string(contour->typed_target));
        g_autoptr(Image) image =
            image_from_levels(batch->images[i], GAN_IMAGE_SIZE, GAN_IMAGE_SIZE);
        Stimulus stimulus = {.file = file,
                             .target = contour->target,
                             .fields = fields,
                             .conversion = "generated",
                             .image = image};
        if (stimuli_add(job->study, set, &stimulus) == STIMULUS_ADDED)
            job->added_count++;
        job->loss_sum += batch->losses[i];
    }
}

static bool generate_and_store(GenerationJob *job, const GArray *specs, Progress *progress,
                               GError **error)
{
    unsigned batches_per_commit = (unsigned)(BATCHES_PER_THREAD_AND_COMMIT * omp_get_max_threads());
    g_autofree Batch *batches = g_new0(Batch, batches_per_commit);
    progress_catch_interrupts();
    for (unsigned first = 0; first < specs->len; first += batches_per_commit) {
        if (progress_is_interrupted())
            return fail_with_code(
                error, ERROR_CANCELED,
                "interrupted after %" PRId64 " %s; run the same command to resume",
                job->added_count, plural_select(job->added_count, "stimulus", "stimuli"));
        unsigned count = MIN(batches_per_commit, specs->len - first);
#pragma omp parallel for schedule(dynamic)
        for (unsigned i = 0; i < count; i++)
            generate_batch(&batches[i], g_array_index(specs, BatchSpec, first + i), job);
        study_begin(job->study);
        for (unsigned i = 0; i < count; i++)
            store_batch(job, &batches[i]);
        if (!study_commit(job->study, error))
            return false;
        progress_report(progress, job->added_count);
    }
    return true;
}

bool generated_stimuli_add(GeneratedStimuliResult *result, Study *study,
                           const GeneratedStimuliOptions *options, GError **error)
{
    g_autoptr(json_t) no_fields = json_object();
    /* Like any contour's name, "mask" is hashed into the seeds. */
    const Contour placeholder = {.name = "mask", .fields = no_fields};
    g_auto(GenerationJob) job = {
        .study = study,
        .options = options,
        .contours = options->contours ? (const Contour *)options->contours->data : &placeholder,
        .contour_count = options->contours ? (int)options->contours->len : 1,
    };
    int64_t requested_count = (int64_t)options->count * job.contour_count;
    if (requested_count > MAX_STIMULUS_COUNT)
        return fail_usage(error,
                          "--exemplars %d gives %" PRId64 " stimuli, which exceeds the limit of %d",
                          options->count, requested_count, MAX_STIMULUS_COUNT);
    if (!resolve_generation_parameters(&job, error))
        return false;
    int64_t set = stimuli_find_set(study, options->set_name);
    job.existing_files = stimuli_list_files(study, set);
    if (!check_stored_contours(&job, set, error) || !study_check_error(study, error))
        return false;
    if (options->contours)
        prepare_embedding(&job);

    g_autoptr(GArray) specs = list_missing_batches(&job);
    Progress progress = progress_start("stimuli", 0, job.missing_count);
    if (!generate_and_store(&job, specs, &progress, error))
        return false;
    *result = (GeneratedStimuliResult){
        .added_count = job.added_count,
        .seed = job.seed,
        .elapsed_s = progress_get_elapsed_s(&progress),
        .mean_loss = job.embedder ? job.loss_sum / (double)job.added_count : NAN,
    };
    result->total_count = stimuli_count(study, stimuli_find_set(study, options->set_name), -1);
    return study_check_error(study, error);
}
