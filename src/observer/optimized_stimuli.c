#include "observer/optimized_stimuli.h"

#include "base/file.h"
#include "base/log.h"
#include "base/plural.h"
#include "base/progress.h"
#include "observer/fitted_model.h"
#include "observer/image_optimizer.h"
#include "store/stimuli.h"
#include "store/withdrawals.h"

/* Of the whole set, which is held in memory at one byte each. */
static constexpr int64_t MAX_SET_PIXELS = 1536 * MEBIBYTE;

typedef struct {
    FittedModel *fitted;
    ImageTarget *targets; /* [probability][response][exemplar] */
    uint8_t *levels;      /* of all targets */
} ModelJob;

static void model_job_clear(void *data)
{
    ModelJob *job = data;
    fitted_model_free(job->fitted);
    g_free(job->targets);
    g_free(job->levels);
}

static int count_targets(const OptimizeOptions *options, const ObserverTask *task)
{
    return options->probability_count * task->response_count * options->exemplar_count;
}

/* The name is hashed into the stimulus's seed. */
static char *format_file_name(const Model *model, const ImageTarget *target, int exemplar)
{
    g_autofree char *response =
        g_uri_escape_string(model->task.response_names[target->response], NULL, true);
    return g_strdup_printf("%s_%g_%s_%02d.png", model_kind_get_name(model->kind),
                           100 * target->probability, response, exemplar + 1);
}

static void optimize_images(ModelJob *job, const OptimizeOptions *options)
{
    const Model *model = job->fitted->model;
    int response_count = model->task.response_count;
    int count = count_targets(options, &model->task);
    size_t pixel_count = (size_t)observer_task_count_pixels(&model->task);
    ImageTarget *targets = job->targets = g_new0(ImageTarget, (size_t)count);
    job->levels = g_malloc0_n((size_t)count, pixel_count);
    for (int i = 0; i < count; i++) {
        int group = i / options->exemplar_count;
        targets[i].response = group % response_count;
        targets[i].levels = job->levels + (size_t)i * pixel_count;
        targets[i].probability = (float)options->probabilities[group / response_count];
        g_autofree char *name = format_file_name(model, &targets[i], i % options->exemplar_count);
        targets[i].random = random_stream(options->seed, name, 0);
    }
    Progress progress = progress_start("stimuli", 0, count);
    int done_count = 0, max_batch_size = model_get_batch_size(model);
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < count; first += max_batch_size) {
        int batch_size = MIN(max_batch_size, count - first);
        image_optimizer_run(targets + first, batch_size, model);
#pragma omp critical
        {
            done_count += batch_size;
            progress_report(&progress, done_count);
        }
    }
}

static void store_stimulus(Study *study, const OptimizeOptions *options, const FittedModel *fitted,
                           const ImageTarget *target, int exemplar)
{
    const ObserverTask *task = &fitted->model->task;
    g_autoptr(json_t) fields = json_object();
    json_object_set_new(fields, OPTIMIZED_FOR_FIELD,
                        json_string(model_kind_get_name(fitted->model->kind)));
    json_object_set_new(fields, "probability", json_sprintf("%g", target->probability));
    json_object_set_new(fields, "predicted", json_sprintf("%.4f", target->predicted_probability));
    json_object_set_new(fields, "fit", json_string(fitted->hash));
    json_object_set_new(fields, "seed", json_sprintf("%lu", options->seed));
    g_autoptr(json_t) columns = json_list_keys(fields);
    g_autofree char *file = format_file_name(fitted->model, target, exemplar);
    g_autoptr(Image) image =
        image_from_levels(target->levels, task->image_size.width, task->image_size.height);
    Stimulus stimulus = {
        .file = file,
        .target = task->response_names[target->response],
        .fields = fields,
        .conversion = "optimised",
        .image = image,
    };
    stimuli_add(study, stimuli_extend_set(study, options->set_name, columns), &stimulus);
}

/* Stores the exemplars of one probability and target. Returns how many exceed the tolerance. */
static int store_exemplars(OptimizedModelSummary *summary, Study *study,
                           const OptimizeOptions *options, const FittedModel *fitted,
                           const ImageTarget *exemplars)
{
    int missing_count = 0;
    const ImageTarget *best = exemplars;
    for (int i = 0; i < options->exemplar_count; i++) {
        const ImageTarget *target = &exemplars[i];
        if (target->max_error < best->max_error)
            best = target;
        if (target->max_error > IMAGE_OPTIMIZER_TOLERANCE) {
            missing_count++;
            continue;
        }
        store_stimulus(study, options, fitted, target, i);
        summary->stored_count++;
        summary->max_error = fmax(summary->max_error, target->max_error);
    }
    if (missing_count)
        log_warning("%s, %s at %g%%: omitted %d of %d %s for exceeding the tolerance of %g; the "
                    "closest gives %.1f%%",
                    model_kind_get_name(fitted->model->kind),
                    fitted->model->task.response_names[best->response], 100 * best->probability,
                    missing_count, options->exemplar_count,
                    plural_select(options->exemplar_count, "stimulus", "stimuli"),
                    IMAGE_OPTIMIZER_TOLERANCE, 100 * best->predicted_probability);
    return missing_count;
}

static void store_model_stimuli(OptimizedModelSummary *summary, Study *study,
                                const OptimizeOptions *options, const ModelJob *job)
{
    const ObserverTask *task = &job->fitted->model->task;
    const ImageTarget *exemplars = job->targets;
    for (int level = 0; level < options->probability_count; level++)
        for (int response = 0; response < task->response_count; response++) {
            summary->missing_counts[level][response] =
                store_exemplars(summary, study, options, job->fitted, exemplars);
            exemplars += options->exemplar_count;
        }
    double total_steps = 0;
    for (int i = 0; i < count_targets(options, task); i++)
        total_steps += job->targets[i].step_count;
    summary->mean_step_count = total_steps / count_targets(options, task);
    log_info("%s: %d %s; the largest error in a probability is %.3f.",
             model_kind_get_name(job->fitted->model->kind), summary->stored_count,
             plural_select(summary->stored_count, "stimulus", "stimuli"), summary->max_error);
}

static GArray *load_models(Study *study, const OptimizeOptions *options, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(ModelJob));
    g_array_set_clear_func(jobs, model_job_clear);
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!options->models.contains[kind])
            continue;
        ModelJob job = {.fitted = fitted_model_load(study, options->observer, kind,
                                                    options->networks, REQUIRES_GRAD, error)};
        if (!job.fitted)
            return NULL;
        g_array_append_val(jobs, job);
    }
    return g_steal_pointer(&jobs);
}

/* Chance, a third and two thirds of the way to certainty, and 0.95; in whole percent. */
static void set_default_probabilities(OptimizeOptions *options, int response_count)
{
    double chance = 1.0 / response_count;
    for (int third = 0; third < 3; third++)
        options->probabilities[options->probability_count++] =
            round(100 * (chance + third * (1 - chance) / 3)) / 100;
    options->probabilities[options->probability_count++] = 0.95;
}

static bool check_set_size(const OptimizeOptions *options, const ObserverTask *task,
                           unsigned model_count, GError **error)
{
    int64_t count = (int64_t)model_count * options->probability_count * task->response_count *
                    options->exemplar_count;
    int64_t max_count =
        MAX_SET_PIXELS / MAX(observer_task_count_pixels(task), (int)sizeof(ImageTarget));
    if (count > max_count)
        return fail_with_code(error, ERROR_LIMIT,
                              "the set would have %ld stimuli, and the limit for %d x %d pixels is "
                              "%ld; lower --exemplars",
                              count, task->image_size.width, task->image_size.height, max_count);
    return true;
}

void optimized_stimuli_log_set(const char *set_name, int64_t stimulus_count,
                               const ObserverTask *task)
{
    log_info("The set '%s' has %ld %s of %d x %d pixels.", set_name, stimulus_count,
             plural_select(stimulus_count, "stimulus", "stimuli"), task->image_size.width,
             task->image_size.height);
    if (!observer_task_is_replayed(task))
        return;
    g_autofree char *view = observer_task_describe_view(task);
    const PixelRect *crop = &task->view.crop;
    log_info("Each is %s. The trials showed a panel at [%g px, %g px].", view,
             (crop->left + crop->right) / 2.0, -(crop->top + crop->bottom) / 2.0);
}

bool optimized_stimuli_check_names(Study *study, const char *observer, const char *set_name,
                                   GError **error)
{
    if (!withdrawals_check_code(study, observer, error))
        return false;
    if (stimuli_find_set(study, set_name))
        return fail_with_code(error, ERROR_EXISTS,
                              "the stimulus set '%s' exists. Remove it with 'tachisto stimuli "
                              "remove', or choose another --name",
                              set_name);
    return true;
}

bool optimized_stimuli_generate(OptimizeSummary *summary, Study *study, OptimizeOptions *options,
                                GError **error)
{
    if (!optimized_stimuli_check_names(study, options->observer, options->set_name, error))
        return false;
    g_autoptr(GArray) jobs = load_models(study, options, error);
    if (!jobs)
        return false;
    const ObserverTask *task = &g_array_index(jobs, ModelJob, 0).fitted->model->task;
    if (options->probability_count == 0)
        set_default_probabilities(options, task->response_count);
    if (!check_set_size(options, task, jobs->len, error))
        return false;
    for (unsigned i = 0; i < jobs->len; i++)
        optimize_images(&g_array_index(jobs, ModelJob, i), options);

    /* The study is locked only now, and not during the optimization. */
    *summary = (OptimizeSummary){.task = *task};
    study_begin(study);
    withdrawals_refuse_code(study, options->observer);
    for (unsigned i = 0; i < jobs->len; i++) {
        const ModelJob *job = &g_array_index(jobs, ModelJob, i);
        store_model_stimuli(&summary->models[job->fitted->model->kind], study, options, job);
    }
    summary->stimulus_count = stimuli_count(study, stimuli_find_set(study, options->set_name), -1);
    if (!study_commit(study, error))
        return false;
    if (summary->stimulus_count == 0)
        return fail(error, "no stimulus reached its probability; choose --probabilities closer to "
                           "chance, or other --models");
    optimized_stimuli_log_set(options->set_name, summary->stimulus_count, task);
    return true;
}

static json_t *model_summary_to_json(const OptimizedModelSummary *summary,
                                     const OptimizeOptions *options, const ObserverTask *task)
{
    json_t *unreached = json_array();
    for (int level = 0; level < options->probability_count; level++)
        for (int response = 0; response < task->response_count; response++) {
            int missing_count = summary->missing_counts[level][response];
            if (missing_count)
                json_array_append_new(
                    unreached,
                    json_pack("{ss sf si}", "target", task->response_names[response], "probability",
                              options->probabilities[level], "missing", missing_count));
        }
    return json_pack("{si sf sf so}", "made", summary->stored_count, "worst_miss",
                     summary->max_error, "mean_steps", summary->mean_step_count, "unreached",
                     unreached);
}

json_t *optimize_summary_to_json(const OptimizeSummary *summary, const OptimizeOptions *options)
{
    json_t *models = json_object();
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        if (options->models.contains[kind])
            json_object_set_new(
                models, model_kind_get_name(kind),
                model_summary_to_json(&summary->models[kind], options, &summary->task));
    return json_pack("{ss sI so so}", "set", options->set_name, "count",
                     (json_int_t)summary->stimulus_count, "task",
                     observer_task_to_json(&summary->task), "models", models);
}
