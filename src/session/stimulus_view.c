#include "session/stimulus_view.h"

#include "image/luminance.h"
#include "image/resample.h"
#include "session/stimulus_canvas.h"

/* The phases after the main response cannot have affected it. */
static int find_end_phase(const TrialSpec *spec)
{
    const ResponseSpec *response = trial_spec_get_main_response(spec);
    return response ? response->last_phase + 1 : spec->phase_count;
}

static int count_eyes(const ResolvedTrial *trial)
{
    return trial->resolver->config.display->output_format.stereo == STEREO_NONE ? 1 : VIEW_COUNT;
}

/* From coordinates about the center of the trial's view to the view's own or, for a `sign` of -1,
 * back. */
static PixelRect shift_by_center(PixelRect rect, const ResolvedTrial *trial, int sign)
{
    const DisplayGeometry *geometry = &trial->resolver->config.display->geometry;
    int x = sign * (geometry->width_px / 2), y = sign * (geometry->height_px / 2);
    return (PixelRect){.left = rect.left + x,
                       .top = rect.top + y,
                       .right = rect.right + x,
                       .bottom = rect.bottom + y};
}

void stimulus_view_include(StimulusView *view, const ResolvedTrial *trial)
{
    const TrialSpec *spec = &trial->resolver->spec;
    const DisplayModel *display = trial->resolver->config.display;
    PixelRect visible = {.right = display->geometry.width_px,
                         .bottom = display->geometry.height_px};
    int end_phase = find_end_phase(spec);
    PixelRect crop = pixel_rect_intersect(resolved_trial_find_crop(trial, end_phase), visible);
    if (crop.right <= crop.left || crop.bottom <= crop.top)
        return;
    crop = shift_by_center(crop, trial, -1);
    if (view->panel_count == 0) {
        *view = (StimulusView){.screen = display->screen, .crop = crop};
        view->screen.period_ns = view->screen.scan_ns = 0;
    }
    view->crop = pixel_rect_unite(view->crop, crop);
    int panel_count = 0;
    for (int phase = 0; phase < end_phase; phase++)
        panel_count += spec->phases[phase].scene.has_stimulus * count_eyes(trial);
    view->panel_count = MAX(view->panel_count, panel_count);
}

bool stimulus_view_has_screen(const StimulusView *view, const ResolvedTrial *trial)
{
    const DisplayGeometry *first = &view->screen,
                          *second = &trial->resolver->config.display->screen;
    return first->width_px == second->width_px && first->height_px == second->height_px &&
           first->width_mm == second->width_mm && first->height_mm == second->height_mm &&
           first->distance_mm == second->distance_mm;
}

static int get_panel_width(const StimulusView *view)
{
    return (view->crop.right - view->crop.left + view->reduction - 1) / view->reduction;
}

int stimulus_view_get_width(const StimulusView *view)
{
    return view->panel_count * get_panel_width(view);
}

int stimulus_view_get_height(const StimulusView *view)
{
    return (view->crop.bottom - view->crop.top + view->reduction - 1) / view->reduction;
}

typedef struct {
    const StimulusView *view;
    const StimulusCanvas *canvas;
    const ResolvedTrial *trial;
    Scene scene;
    float *sums; /* of the whole image */
} Painter;

/* Adds the current scene, times `weight`, to a panel. */
static void add_scene(Painter *self, int panel, Eye eye, float weight)
{
    const StimulusView *view = self->view;
    g_autoptr(Image) drawn = stimulus_canvas_draw(self->canvas, &self->scene, eye,
                                                  shift_by_center(view->crop, self->trial, 1));
    g_autoptr(Image) gray = image_compute_luminance(drawn);
    g_autoptr(Image) reduced =
        view->reduction > 1
            ? image_downsample(gray, get_panel_width(view), stimulus_view_get_height(view))
            : g_steal_pointer(&gray);
    const uint16_t *pixel = reduced->pixels;
    for (ptrdiff_t y = 0; y < reduced->height; y++) {
        float *sums = self->sums + (y * view->panel_count + panel) * reduced->width;
        for (int x = 0; x < reduced->width; x++)
            sums[x] += weight * (float)*pixel++;
    }
}

static bool has_dynamic_noise(const Scene *scene)
{
    for (int i = 0; i < scene->count; i++)
        if (scene->shapes[i].pattern.is_dynamic)
            return true;
    return false;
}

static void add_phase(Painter *self, int panel, int phase_index, Eye eye)
{
    const Phase *phase = &self->trial->resolver->spec.phases[phase_index];
    /* The first refresh would be blank for a stimulus that fades in. */
    int frame_count = has_dynamic_noise(&phase->scene) ? phase->frames : 1;
    int first_frame = (phase->frames - frame_count) / 2;
    for (int i = 0; i < frame_count; i++) {
        resolved_trial_build_scene(&self->scene, self->trial, phase_index, first_frame + i);
        add_scene(self, panel, eye, 1 / (float)frame_count);
    }
}

Image *stimulus_view_draw(const StimulusView *view, StimulusCanvas *canvas,
                          const ResolvedTrial *trial, GError **error)
{
    if (!stimulus_canvas_prepare(canvas, trial, view->crop, error))
        return NULL;
    Image *image = image_new(stimulus_view_get_width(view), stimulus_view_get_height(view));
    g_autofree float *sums = g_new0(float, image_count_pixels(image));
    Painter painter = {.view = view, .canvas = canvas, .trial = trial, .sums = sums};
    const TrialSpec *spec = &trial->resolver->spec;
    int panel = 0;
    for (int phase = 0; phase < find_end_phase(spec); phase++) {
        int eye_count = spec->phases[phase].scene.has_stimulus * count_eyes(trial);
        for (int eye = 0; eye < eye_count && panel < view->panel_count; eye++)
            add_phase(&painter, panel++, phase, eye == 0 ? EYE_LEFT : EYE_RIGHT);
    }
    scene_copy(&painter.scene, &spec->phases[0].scene);
    scene_remove_shapes(&painter.scene);
    while (panel < view->panel_count)
        add_scene(&painter, panel++, EYE_LEFT, 1);
    scene_clear(&painter.scene);
    for (size_t i = 0; i < image_count_pixels(image); i++)
        image->pixels[i] = (uint16_t)MIN(sums[i] + 0.5F, IMAGE_WHITE);
    return image;
}

json_t *stimulus_view_to_json(const StimulusView *view)
{
    const DisplayGeometry *screen = &view->screen;
    const PixelRect *crop = &view->crop;
    return json_pack("{s[iiii] si si s[ii] s[ff] sf}", "crop_px", crop->left, crop->top,
                     crop->right, crop->bottom, "panels", view->panel_count, "reduction",
                     view->reduction, "screen_px", screen->width_px, screen->height_px, "screen_mm",
                     screen->width_mm, screen->height_mm, "distance_mm", screen->distance_mm);
}

static bool is_span(int start, int end)
{
    return start >= -IMAGE_MAX_SIZE && end > start && end <= IMAGE_MAX_SIZE;
}

bool stimulus_view_from_json(StimulusView *view, const json_t *object)
{
    *view = (StimulusView){};
    DisplayGeometry *screen = &view->screen;
    PixelRect *crop = &view->crop;
    if (json_unpack((json_t *)object, "{s[iiii] si si s[ii] s[FF] sF}", "crop_px", &crop->left,
                    &crop->top, &crop->right, &crop->bottom, "panels", &view->panel_count,
                    "reduction", &view->reduction, "screen_px", &screen->width_px,
                    &screen->height_px, "screen_mm", &screen->width_mm, &screen->height_mm,
                    "distance_mm", &screen->distance_mm) != 0)
        return false;
    return is_span(crop->left, crop->right) && is_span(crop->top, crop->bottom) &&
           is_span(0, view->panel_count) && is_span(0, view->reduction) &&
           is_span(0, screen->width_px) && is_span(0, screen->height_px) && screen->width_mm >= 0 &&
           screen->height_mm >= 0 && screen->distance_mm >= 0;
}
