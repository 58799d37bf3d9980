#include "observer/model_fit.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/plural.h"
#include "base/progress.h"
#include "math/statistics.h"
#include "observer/fit_memory.h"
#include "store/fits.h"
#include "store/names.h"

#include <omp.h>

/* The training samples' part of the training and validation samples. */
static constexpr double TRAINING_FRACTION_OF_FOLD = 8 / 9.0;

typedef struct {
    ModelKind kind;
    PretrainedNetwork *network;
    size_t buffer_bytes; /* for fit_inputs_new */
    FitInputs *inputs;
    FitResult *result; /* NULL if the fit diverged */
    GBytes *weights;
} FitJob;

static void fit_job_clear(void *data)
{
    FitJob *job = data;
    pretrained_free(job->network);
    fit_inputs_free(job->inputs);
    fit_result_free(job->result);
    g_bytes_unref(job->weights);
}

static CrossValidation cross_validate(const FitJob *job, SampleSpan samples,
                                      const FitOptions *options)
{
    /* In two consecutive copies, the complement of any fold is one span. */
    g_autofree TrainingSample *repeated = g_new(TrainingSample, 2 * (size_t)samples.count);
    for (int i = 0; i < 2 * samples.count; i++)
        repeated[i] = samples.data[i % samples.count];

    CrossValidation folds = {.fold_count = options->fold_count};
    for (int fold = 0; fold < folds.fold_count; fold++) {
        int start = samples_find_split(samples, (double)fold / folds.fold_count);
        int end = samples_find_split(samples, (double)(fold + 1) / folds.fold_count);
        SampleSpan test = samples_slice(samples, start, end);
        SampleSpan others = {.data = repeated + end, .count = samples.count - test.count};
        int training_count = samples_find_split(others, TRAINING_FRACTION_OF_FOLD);
        FitResult unused = {};
        g_autoptr(Model) model =
            model_train(&unused, job->inputs, others, training_count, &options->training);
        folds.accuracies[fold] = NAN;
        if (model)
            folds.accuracies[fold] = proportion_get_value(
                samples_evaluate(test, job->inputs->samples, model, NULL).accuracy);
    }
    folds.mean = statistics_compute_mean(folds.accuracies, folds.fold_count);
    folds.standard_error =
        statistics_compute_sd(folds.accuracies, folds.fold_count) / sqrt(folds.fold_count);
    return folds;
}

static void compute_inputs(FitJob *job, const FitDataset *dataset)
{
    int64_t start_ns = clock_now_ns();
    job->inputs =
        fit_inputs_new(job->kind, &dataset->task, job->network, dataset->images, job->buffer_bytes);
    if (job->network)
        log_info("%s: features of %d images in %.2f s.", model_kind_get_name(job->kind),
                 dataset->images.count, (double)(clock_now_ns() - start_ns) / NS_PER_S);
}

static void score_on_test(FitResult *result, const Model *model, SampleInputs inputs,
                          SampleSpan test)
{
    result->test_hits = g_new0(char, (size_t)test.count + 1);
    SampleScore score = samples_evaluate(test, inputs, model, result->test_hits);
    result->test_trial_count = test.count;
    result->test_accuracy = proportion_get_value(score.accuracy);
    result->test_standard_error = proportion_get_standard_error(score.accuracy);
    result->test_loss = score.loss;
}

static void run_job(FitJob *job, const FitDataset *dataset, const FitOptions *options)
{
    if (!job->inputs)
        compute_inputs(job, dataset);
    SampleInputs inputs = job->inputs->samples;
    SampleSpan non_test = samples_slice(dataset->all, 0, dataset->all.count - dataset->test.count);

    g_autoptr(FitResult) result = g_new0(FitResult, 1);
    result->kind = job->kind;
    result->task = dataset->task;
    int64_t start_ns = clock_now_ns();
    g_autoptr(Model) model =
        model_train(result, job->inputs, non_test, dataset->training.count, &options->training);
    if (!model)
        return;
    result->duration_s = (double)(clock_now_ns() - start_ns) / NS_PER_S;
    score_on_test(result, model, inputs, dataset->test);
    if (options->fold_count)
        result->cross_validation = cross_validate(job, dataset->all, options);
    if (observer_task_is_default(&dataset->task))
        result->simplified = options->built_in->simplify_readout(model, inputs, dataset->test);

    job->result = g_steal_pointer(&result);
    g_autoptr(Model) fitted = fit_inputs_restore_model(job->inputs, model);
    job->weights = model_save(fitted);
    g_clear_pointer(&job->inputs, fit_inputs_free);
}

static void run_jobs(FitJob *jobs, int job_count, const FitDataset *dataset,
                     const FitOptions *options, FitMemoryPlan memory)
{
    for (int i = 0; i < job_count; i++)
        jobs[i].buffer_bytes = memory.buffer_bytes;
    Progress progress = progress_start("models", 0, job_count);
    int thread_count = MIN(MIN(memory.concurrent_count, job_count), omp_get_max_threads());
    if (thread_count == 1) {
        /* Each job's own loops get all threads. Inside a parallel region, even of one thread, they
         * would start new ones each time, and leak their thread-local buffers. */
        for (int i = 0; i < job_count; i++) {
            run_job(&jobs[i], dataset, options);
            progress_report(&progress, i + 1);
        }
        return;
    }
    /* A pretrained network's features cost far more than its fit, so they get all threads. */
    for (int i = 0; i < job_count; i++)
        if (jobs[i].network)
            compute_inputs(&jobs[i], dataset);
    int done_count = 0;
    /* In reverse, so that the CNN, which takes longest, starts early. */
#pragma omp parallel for schedule(dynamic) num_threads(thread_count)
    for (int i = job_count - 1; i >= 0; i--) {
        run_job(&jobs[i], dataset, options);
#pragma omp critical
        progress_report(&progress, ++done_count);
    }
}

static char *build_output_path(const FitOptions *options, ModelKind kind)
{
    return g_strdup_printf("%s/%s.safetensors", options->output_directory,
                           model_kind_get_name(kind));
}

/* Does all that can fail before the fit. */
static bool prepare_job(FitJob *job, const ObserverTask *task, const FitOptions *options,
                        GError **error)
{
    if (options->output_directory) {
        g_autofree char *path = build_output_path(options, job->kind);
        if (!file_check_output_path(path, options->overwrite, error))
            return false;
    }
    if (!model_kind_is_pretrained(job->kind))
        return true;
    job->network =
        network_files_load(options->networks, job->kind, task->image_size, NO_GRAD, error);
    return job->network != NULL;
}

/* A dry run prepares the jobs of all shards, and keeps none. */
static GArray *prepare_jobs(const ObserverTask *task, const FitOptions *options, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(FitJob));
    g_array_set_clear_func(jobs, fit_job_clear);
    bool is_dry_run = options->shard.number == 0;
    int job_index = 0;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!options->source.models.contains[kind])
            continue;
        bool is_owned = shard_owns_interleaved(options->shard, job_index++);
        if (!is_owned && !is_dry_run)
            continue;
        FitJob job = {.kind = kind};
        if (!prepare_job(&job, task, options, error))
            return NULL;
        if (is_owned)
            g_array_append_val(jobs, job);
        else
            fit_job_clear(&job);
    }
    return g_steal_pointer(&jobs);
}

static bool store_fits(Study *study, const FitJob *jobs, int job_count, const FitDataset *dataset,
                       const FitOptions *options, GError **error)
{
    for (int i = 0; i < job_count; i++)
        if (!jobs[i].result)
            return fail(error,
                        "the fit of %s diverged at --rate %g, so nothing was stored; use a lower "
                        "--rate",
                        model_kind_get_name(jobs[i].kind), options->training.sgd.learning_rate);
    study_begin(study);
    int64_t data_id = fit_dataset_store(study, dataset);
    for (int i = 0; i < job_count; i++) {
        g_autoptr(json_t) result = fit_result_to_json(jobs[i].result, true);
        fits_add(study, data_id, model_kind_get_name(jobs[i].kind), result, jobs[i].weights);
    }
    return study_commit(study, error);
}

static bool write_weight_files(const FitJob *jobs, int job_count, const FitOptions *options,
                               GError **error)
{
    if (!options->output_directory)
        return true;
    if (!file_make_directory(options->output_directory, error))
        return false;
    for (int i = 0; i < job_count; i++) {
        g_autofree char *path = build_output_path(options, jobs[i].kind);
        if (!file_write_bytes(path, jobs[i].weights, error))
            return false;
    }
    return true;
}

static void log_dataset(const FitDataset *dataset)
{
    const ObserverTask *task = &dataset->task;
    g_autofree char *responses = observer_task_format_responses(task);
    log_info("%s%s: %d trials for training, %d for validation and %d for testing.",
             dataset->subject, dataset->kind == FIT_DATA_SIMULATED ? " (simulated)" : "",
             dataset->training.count, dataset->validation.count, dataset->test.count);
    log_info("%d images of %d x %d pixels, filtered at %d scale%s; the responses are %s.",
             dataset->images.count, task->image_size.width, task->image_size.height,
             task->scale_count, plural_suffix(task->scale_count), responses);
}

FitSummary *model_fit_run(Study *study, const FitOptions *options, GError **error)
{
    g_autoptr(FitSummary) summary = g_new0(FitSummary, 1);
    summary->dataset = fit_dataset_load(study, &options->source, error);
    const FitDataset *dataset = summary->dataset;
    if (!dataset)
        return NULL;
    g_autoptr(GArray) job_array = prepare_jobs(&dataset->task, options, error);
    if (!job_array)
        return NULL;
    FitMemoryPlan memory;
    if (!fit_memory_plan(&memory, &dataset->task, dataset->images.count, &options->source.models,
                         error))
        return NULL;
    log_dataset(dataset);

    FitJob *jobs = (FitJob *)job_array->data;
    int job_count = (int)job_array->len;
    if (job_count == 0)
        return g_steal_pointer(&summary);
    FitOptions resolved = *options;
    if (!options->has_method)
        resolved.training.method =
            observer_task_has_default_data(&dataset->task) ? FIT_METHOD_SGD : FIT_METHOD_LBFGS;
    /* With a shared start, the CNNs of different observers would agree whatever they learned. */
    g_autofree char *subject = name_fold(dataset->subject);
    resolved.training.initial_seed = random_derive_seed(options->source.seed, subject, 0);
    run_jobs(jobs, job_count, dataset, &resolved, memory);
    if (!store_fits(study, jobs, job_count, dataset, options, error))
        return NULL;
    if (!write_weight_files(jobs, job_count, options, error))
        return NULL;
    for (int i = 0; i < job_count; i++)
        summary->results[jobs[i].kind] = g_steal_pointer(&jobs[i].result);
    return g_steal_pointer(&summary);
}

json_t *fit_summary_to_json(const FitSummary *summary)
{
    json_t *models = json_object();
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        if (summary->results[kind])
            json_object_set_new(models, model_kind_get_name(kind),
                                fit_result_to_json(summary->results[kind], false));
    const FitDataset *dataset = summary->dataset;
    json_t *trials = json_pack("{si si si}", "training", dataset->training.count, "validation",
                               dataset->validation.count, "test", dataset->test.count);
    return json_pack("{ss ss so so so}", "observer", dataset->subject, "kind",
                     fit_data_kind_get_name(dataset->kind), "task",
                     observer_task_to_json(&dataset->task), "trials", trials, "models", models);
}

void fit_summary_free(FitSummary *summary)
{
    if (!summary)
        return;
    fit_dataset_free(summary->dataset);
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        fit_result_free(summary->results[kind]);
    g_free(summary);
}
