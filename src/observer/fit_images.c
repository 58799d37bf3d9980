#include "observer/fit_images.h"

#include "base/log.h"
#include "observer/fit_memory.h"
#include "observer/replayed_images.h"
#include "observer/stored_images.h"
#include "store/stimuli.h"

/* Of the coarsest default scale, which must hold a filter. */
enum { MIN_SCALE_AREA = 8 * 8 };

typedef struct {
    ObserverTask *task;
    const FitImageSource *source;
} TaskBuilder;

static int choose_scale_count(const ObserverTask *task)
{
    if (observer_task_has_default_data(task))
        return DEFAULT_TASK.scale_count;
    int count = 1;
    for (PlaneSize size = plane_size_halve(task->image_size);
         count < MODEL_MAX_SCALES && plane_size_get_area(size) >= MIN_SCALE_AREA;
         size = plane_size_halve(size))
        count++;
    return count;
}

bool fit_images_check_size(const Image *image, GError **error)
{
    if (image_count_pixels(image) > MODEL_MAX_IMAGE_AREA)
        return fail_with_code(error, ERROR_LIMIT,
                              "the images have %d x %d pixels, and the models' limit is %d (512 x "
                              "512). Use smaller ones or, if the study has the trials, --pixels "
                              "replayed, which reduces them",
                              image->width, image->height, MODEL_MAX_IMAGE_AREA);
    return true;
}

/* An ImageCheckFunc, which also completes the task. */
static bool set_image_size(void *context, const Image *image, int image_count, GError **error)
{
    const TaskBuilder *builder = context;
    if (!fit_images_check_size(image, error))
        return false;
    ObserverTask *task = builder->task;
    task->image_size = (PlaneSize){.width = image->width, .height = image->height};
    int scale_count = builder->source->scale_count;
    task->scale_count = scale_count ? scale_count : choose_scale_count(task);
    return fit_memory_plan(NULL, task, image_count, builder->source->models, error);
}

static GHashTable *load_stored(TaskBuilder *builder, const GArray *trials, GError **error)
{
    const FitImageSource *source = builder->source;
    StoredImageSource stored = {.study = source->study,
                                .directory = source->image_directory,
                                .log_path = source->log_path,
                                .check_image = set_image_size,
                                .context = builder};
    return stored_images_load(trials, &stored, error);
}

static GHashTable *load_replayed(TaskBuilder *builder, GArray *trials, GError **error)
{
    const FitImageSource *source = builder->source;
    const StimulusView *view = &builder->task->view;
    g_autofree char *description = observer_task_describe_view(builder->task);
    log_info("The trials are replayed: %s.", description);
    g_autoptr(GHashTable) images =
        replayed_images_draw(view, source->study, source->observer, trials, error);
    if (!images)
        return NULL;
    const Image *image = g_hash_table_lookup(images, fit_trials_get(trials, 0)->image_hash);
    if (!set_image_size(builder, image, (int)g_hash_table_size(images), error))
        return NULL;
    return g_steal_pointer(&images);
}

/* The arc task, which is common and has many trials, needs no survey. */
static bool shows_default_images(const ObserverTask *task, const FitTrial *trial, Study *study)
{
    g_autoptr(Image) image =
        *trial->image_hash ? stimuli_load_image(study, trial->image_hash, NULL) : NULL;
    if (!image)
        return false;
    ObserverTask candidate = *task;
    candidate.image_size = (PlaneSize){.width = image->width, .height = image->height};
    return observer_task_has_default_data(&candidate);
}

/* Sets the task's view if the trials are to be replayed. */
static bool choose_view(ObserverTask *task, const GArray *trials, const FitImageSource *source,
                        GError **error)
{
    const FitTrial *first = fit_trials_get(trials, 0);
    bool is_automatic = source->pixels == FIT_PIXELS_AUTO;
    if (source->pixels == FIT_PIXELS_STORED || observer_task_is_replayed(task))
        return true;
    if (is_automatic && *first->image_hash &&
        (source->log_path || shows_default_images(task, first, source->study)))
        return true;
    ReplaySurvey survey;
    if (!replayed_images_survey(&survey, source->study, source->observer, trials, error))
        return false;
    if (is_automatic && survey.has_sufficient_images)
        return true;
    if (survey.view.panel_count == 0)
        return fail(error,
                    "the trials of protocol '%s' show no visual stimulus before their response, so "
                    "no model applies. Mark its phase with 'stimulus: true', or choose another "
                    "--protocol",
                    first->protocol);
    if (!survey.has_one_screen)
        log_warning("the trials were shown on screens of several sizes or distances, so a stimulus "
                    "that is specified in degrees has several sizes in pixels");
    task->view = survey.view;
    return true;
}

GHashTable *fit_images_load(ObserverTask *task, GArray *trials, const FitImageSource *source,
                            GError **error)
{
    if (!choose_view(task, trials, source, error))
        return NULL;
    TaskBuilder builder = {.task = task, .source = source};
    return observer_task_is_replayed(task) ? load_replayed(&builder, trials, error)
                                           : load_stored(&builder, trials, error);
}
