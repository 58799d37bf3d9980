#include "observer/replayed_images.h"

#include "base/progress.h"
#include "observer/dimensions.h"
#include "session/stimulus_image.h"

/* Of all trials together. The time of a fit grows with it. */
static constexpr int64_t MAX_TOTAL_PIXELS = INT64_C(1) << 27;

static int compare_origins(const void *first, const void *second)
{
    return fit_trial_compare_origins(*(FitTrial *const *)first, *(FitTrial *const *)second);
}

/* A new array of pointers, in an order in which each session is opened once. */
static GPtrArray *sort_by_origin(const GArray *trials)
{
    GPtrArray *sorted = g_ptr_array_sized_new(trials->len);
    for (unsigned i = 0; i < trials->len; i++)
        g_ptr_array_add(sorted, fit_trials_get(trials, i));
    g_ptr_array_sort(sorted, compare_origins);
    return sorted;
}

static bool resolve_trial(ResolvedTrial *resolved, StimulusRenderer *renderer, const char *observer,
                          const FitTrial *trial, GError **error)
{
    TrialKey key = {.observer = observer,
                    .protocol = trial->protocol,
                    .session = trial->session,
                    .trial = trial->trial};
    if (stimulus_renderer_resolve(renderer, &key, resolved, error))
        return true;
    g_prefix_error(error, "cannot replay protocol '%s', session %d, trial %d from the study: ",
                   trial->protocol, trial->session, trial->trial);
    return false;
}

static const Shape *find_shape(const Scene *scene, ShapeKind kind)
{
    for (int i = 0; i < scene->count; i++)
        if (scene->shapes[i].kind == kind)
            return &scene->shapes[i];
    return NULL;
}

/* A new text of the size of the trial's image and of how it is first shown. NULL if it has none, or
 * one that is too large or is shown with a pattern. */
static char *describe_presentation(const ResolvedTrial *trial)
{
    const Image *image = trial->stimulus->image;
    if (!image || image_count_pixels(image) > MODEL_MAX_IMAGE_AREA)
        return NULL;
    const TrialSpec *spec = &trial->resolver->spec;
    for (const Phase *phase = spec->phases; phase < spec->phases + spec->phase_count; phase++) {
        const Shape *shape = find_shape(&phase->scene, SHAPE_IMAGE);
        if (!shape || !phase->scene.has_stimulus)
            continue;
        if (find_shape(&phase->scene, SHAPE_PATTERN))
            return NULL;
        Rect box = shape->box;
        return g_strdup_printf("%d %d %g %g %g %g %g %g %g %g %g", image->width, image->height,
                               box.x, box.y, box.width, box.height, shape->rotation,
                               shape->transparency, shape->attenuation, shape->aperture.radius_x,
                               shape->aperture.radius_y);
    }
    return NULL;
}

static void choose_reduction(StimulusView *view, unsigned trial_count)
{
    int64_t max_area = MIN(MAX_TOTAL_PIXELS / trial_count, MODEL_MAX_IMAGE_AREA);
    view->reduction = 1;
    while ((int64_t)stimulus_view_get_width(view) * stimulus_view_get_height(view) > max_area ||
           stimulus_view_get_width(view) > IMAGE_MAX_SIZE)
        view->reduction++;
}

bool replayed_images_survey(ReplaySurvey *survey, Study *study, const char *observer,
                            const GArray *trials, GError **error)
{
    *survey = (ReplaySurvey){.has_one_screen = true, .has_sufficient_images = true};
    g_autoptr(StimulusRenderer) renderer = stimulus_renderer_new(study);
    g_autoptr(GPtrArray) sorted = sort_by_origin(trials);
    g_autofree char *first_presentation = NULL;
    for (unsigned i = 0; i < sorted->len; i++) {
        ResolvedTrial trial;
        if (!resolve_trial(&trial, renderer, observer, sorted->pdata[i], error))
            return false;
        stimulus_view_include(&survey->view, &trial);
        if (survey->view.panel_count > 0 && !stimulus_view_has_screen(&survey->view, &trial))
            survey->has_one_screen = false;
        g_autofree char *presentation = describe_presentation(&trial);
        if (i == 0)
            first_presentation = g_strdup(presentation);
        if (!presentation || g_strcmp0(presentation, first_presentation) != 0)
            survey->has_sufficient_images = false;
    }
    choose_reduction(&survey->view, trials->len);
    return true;
}

GHashTable *replayed_images_draw(const StimulusView *view, Study *study, const char *observer,
                                 GArray *trials, GError **error)
{
    g_autoptr(GHashTable) images = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(StimulusRenderer) renderer = stimulus_renderer_new(study);
    g_auto(StimulusCanvas) canvas = {};
    g_autoptr(GPtrArray) sorted = sort_by_origin(trials);
    Progress progress = progress_start("trials replayed", 0, sorted->len);
    for (unsigned i = 0; i < sorted->len; i++) {
        FitTrial *trial = sorted->pdata[i];
        ResolvedTrial resolved;
        if (!resolve_trial(&resolved, renderer, observer, trial, error))
            return NULL;
        Image *image = stimulus_view_draw(view, &canvas, &resolved, error);
        if (!image)
            return NULL;
        image_compute_hash(image, trial->image_hash);
        g_hash_table_insert(images, g_strdup(trial->image_hash), image);
        progress_report(&progress, i + 1);
    }
    return g_steal_pointer(&images);
}
