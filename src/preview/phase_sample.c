#include "preview/phase_sample.h"

#include "base/clock.h"
#include "trial/overlay.h"

enum {
    BOUNDS_SAMPLE_COUNT = 24,
    MARGIN_PX = 12,
    MIN_HALF_WIDTH_PX = 80,
};

static constexpr int64_t SAMPLED_WAIT_NS = 2 * NS_PER_S;

int phase_count_sampled_frames(const Phase *phase, int64_t period_ns)
{
    bool waits = phase->until_response || phase->until_fixation;
    return waits ? (int)MIN(phase->frames, (SAMPLED_WAIT_NS + period_ns / 2) / period_ns)
                 : phase->frames;
}

/* That of the latest scale that has begun, or else of the first. */
static double get_start_value(const TrialSpec *spec, int phase_index)
{
    const ResponseSpec *chosen = NULL;
    for (int i = 0; i < spec->response_count; i++) {
        const ResponseSpec *response = &spec->responses[i];
        if (response_has_scale(response) && (!chosen || response->first_phase <= phase_index))
            chosen = response;
    }
    return chosen ? chosen->scale.start : 0;
}

void phase_sample_scene(Scene *scene, const Trial *trial, const Phase *phase, int frame_index)
{
    const TrialRecord *record = trial_get_record(trial);
    const TrialSpec *spec = record->spec;
    int phase_index = trial_spec_get_phase_index(spec, phase);
    FrameTime time = {.refresh_index = frame_index, .frame_index = frame_index};
    for (int i = 0; i < MIN(phase_index, spec->phase_count); i++)
        time.refresh_index += spec->phases[i].frames;
    FrameInputs inputs = {.value = get_start_value(spec, phase_index)};
    phase_build_scene(scene, phase, spec->seed, time, &inputs);
    const Overlay *overlay = phase->overlay;
    if (overlay)
        overlay->draw(overlay, scene, &inputs,
                      overlay->format_text(overlay, record, time, &inputs));
}

static PixelRect extend_bounds(PixelRect bounds, PixelRect rect)
{
    if (rect.right <= rect.left || rect.bottom <= rect.top)
        return bounds;
    return bounds.right > bounds.left ? pixel_rect_unite(bounds, rect) : rect;
}

PixelRect bounds_add_scene(PixelRect bounds, const Scene *scene)
{
    for (const Shape *shape = scene->shapes; shape < scene->shapes + scene->count; shape++) {
        bounds = extend_bounds(bounds, scene_get_shape_bounds(scene, shape, EYE_LEFT));
        bounds = extend_bounds(bounds, scene_get_shape_bounds(scene, shape, EYE_RIGHT));
    }
    return bounds;
}

PixelRect bounds_add_trial(PixelRect bounds, const TrialSpec *spec)
{
    g_autoptr(Trial) trial = trial_new();
    trial_start(trial, spec);
    g_auto(Scene) scene = {};
    const Phase *phase = NULL;
    for (int i = 0; (phase = trial_spec_get_phase(trial_get_record(trial)->spec, i)); i++) {
        int frame_count = phase_count_sampled_frames(phase, spec->period_ns);
        int sample_count = phase_is_animated(phase) ? MIN(frame_count, BOUNDS_SAMPLE_COUNT) : 1;
        for (int sample = 0; sample < sample_count; sample++) {
            phase_sample_scene(&scene, trial, phase,
                               sample * (frame_count - 1) / MAX(sample_count - 1, 1));
            bounds = bounds_add_scene(bounds, &scene);
        }
    }
    return bounds;
}

PixelRect bounds_to_crop(PixelRect bounds, const DisplayGeometry *view)
{
    int center_x = view->width_px / 2, center_y = view->height_px / 2;
    int half_width = 0, half_height = 0;
    if (bounds.right > bounds.left) {
        half_width = MAX(center_x - bounds.left, bounds.right - center_x) + MARGIN_PX;
        half_height = MAX(center_y - bounds.top, bounds.bottom - center_y) + MARGIN_PX;
    }
    /* Between square and 2:1. */
    half_width = MAX(half_width, MAX(half_height, MIN_HALF_WIDTH_PX));
    half_height = MAX(half_height, half_width / 2);
    PixelRect crop = {.left = center_x - half_width,
                      .top = center_y - half_height,
                      .right = center_x + half_width,
                      .bottom = center_y + half_height};
    return pixel_rect_intersect(crop,
                                (PixelRect){.right = view->width_px, .bottom = view->height_px});
}
