#include "session/stimulus_canvas.h"

#include "display/offscreen.h"
#include "session/stored_session.h"
#include "trial/phase_scene.h"

ResolvedTrial resolved_trial_plan(const Resolver *resolver, const Stimulus *stimulus)
{
    const TrialSpec *spec = &resolver->spec;
    ResolvedTrial trial = {.resolver = resolver, .stimulus = stimulus, .seed = spec->seed};
    for (int i = 1; i < spec->phase_count; i++)
        trial.first_refreshes[i] = trial.first_refreshes[i - 1] + spec->phases[i - 1].frames;
    return trial;
}

void resolved_trial_build_scene(Scene *scene, const ResolvedTrial *trial, int phase, int frame)
{
    FrameTime time = {.refresh_index = trial->first_refreshes[phase] + frame, .frame_index = frame};
    phase_build_scene(scene, &trial->resolver->spec.phases[phase], trial->seed, time,
                      &(FrameInputs){});
}

static bool shows_item(const Scene *scene, int item)
{
    for (int i = 0; i < scene->count; i++)
        if (scene->shapes[i].item == item)
            return true;
    return false;
}

PixelRect resolved_trial_find_crop(const ResolvedTrial *trial, int end_phase)
{
    const Phase *phases = trial->resolver->spec.phases;
    PixelRect crop = {};
    for (const Phase *phase = phases; phase < phases + end_phase; phase++) {
        for (int i = 0; i < phase->scene.count && phase->scene.has_stimulus; i++) {
            const Shape *shape = &phase->scene.shapes[i];
            if (shows_item(&phases[0].scene, shape->item))
                continue;
            PixelRect pixels =
                pixel_rect_unite(scene_get_shape_bounds(&phase->scene, shape, EYE_LEFT),
                                 scene_get_shape_bounds(&phase->scene, shape, EYE_RIGHT));
            crop = crop.right > crop.left ? pixel_rect_unite(crop, pixels) : pixels;
        }
    }
    return crop;
}

void stimulus_canvas_clear(StimulusCanvas *canvas)
{
    g_clear_pointer(&canvas->display, display_free);
}

bool stimulus_canvas_prepare(StimulusCanvas *canvas, const ResolvedTrial *trial, PixelRect crop,
                             GError **error)
{
    DisplayInfo info = canvas->display ? canvas->display->info : (DisplayInfo){};
    FramebufferConfig config = {.width_px = MAX(crop.right - crop.left, info.width_px),
                                .height_px = MAX(crop.bottom - crop.top, info.height_px),
                                .bits = 16};
    if (config.width_px > info.width_px || config.height_px > info.height_px) {
        stimulus_canvas_clear(canvas);
        canvas->display = offscreen_open_linear(&config, error);
    }
    if (canvas->display)
        stored_session_upload(trial->resolver, canvas->display);
    return canvas->display != NULL;
}

Image *stimulus_canvas_draw(const StimulusCanvas *canvas, const Scene *scene, Eye eye,
                            PixelRect crop)
{
    g_auto(Scene) view = {};
    scene_copy(&view, scene);
    scene_remove_shapes(&view);
    view.dither = false;
    for (int i = 0; i < scene->count; i++) {
        Shape shape = scene->shapes[i];
        shape.box = shape_get_eye_box(&shape, eye);
        shape.box.x -= (float)crop.left;
        shape.box.y -= (float)crop.top;
        if (shape_is_visible_to(&shape, eye))
            scene_copy_shape(&view, scene, &shape);
    }
    offscreen_render(canvas->display, &view, 0, (PixelRect){});
    return offscreen_read(canvas->display, (PixelRect){.right = crop.right - crop.left,
                                                       .bottom = crop.bottom - crop.top});
}
