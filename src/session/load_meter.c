/* Timing every trial would take as long as the session. So each frame's load is counted, and a
 * frame is timed only if no frame of that phase that has been timed is as heavy in every respect.
 */
#include "session/load_meter.h"

#include "base/clock.h"
#include "math/statistics.h"
#include "trial/phase_scene.h"

enum { SAMPLED_FRAME_COUNT = 12, MAX_TIMED_FRAME_COUNT = 7 };

static constexpr double LOAD_TOLERANCE = 1.2;

/* A dot field takes time to reach a late frame. */
static constexpr int64_t MAX_SAMPLED_SPAN_NS = 60 * NS_PER_S;
static constexpr int64_t MAX_UNLIMITED_SPAN_NS = 5 * NS_PER_S;

/* Once sampling has taken this long in all, only the first frame of each phase is counted. */
static constexpr int64_t SAMPLING_BUDGET_NS = NS_PER_S;

/* A frame is not drawn again once its timings have taken this long. */
static constexpr int64_t TIMING_BUDGET_NS = NS_PER_S / 4;

/* The pixels of each kind of shape follow these. */
enum { LOAD_SHAPES, LOAD_POINTS, LOAD_COLOR_PIXELS, LOAD_KIND_PIXELS };
enum { LOAD_MEASURE_COUNT = LOAD_KIND_PIXELS + SHAPE_DRIVE + 1 };

typedef struct {
    int phase_index;
    double measures[LOAD_MEASURE_COUNT];
} FrameLoad;

struct LoadMeter {
    TrialLoader *loader;
    DisplayDevice *display;
    Scene scene;
    GArray *timed_loads; /* FrameLoad */
    int64_t sampling_ns;
    HeaviestFrame heaviest;
};

LoadMeter *load_meter_new(TrialLoader *loader, DisplayDevice *display)
{
    LoadMeter *self = g_new(LoadMeter, 1);
    *self = (LoadMeter){.loader = loader,
                        .display = display,
                        .timed_loads = g_array_new(false, false, sizeof(FrameLoad))};
    return self;
}

void load_meter_free(LoadMeter *meter)
{
    scene_clear(&meter->scene);
    g_array_unref(meter->timed_loads);
    g_free(meter);
}

HeaviestFrame load_meter_get_heaviest(const LoadMeter *meter)
{
    return meter->heaviest;
}

static FrameLoad count_load(const Scene *scene, int phase_index)
{
    FrameLoad load = {.phase_index = phase_index};
    for (const Shape *shape = scene->shapes; shape < scene->shapes + scene->count; shape++) {
        if (!shape_is_composited(shape, EYE_BOTH))
            continue;
        double area = (double)shape->box.width * shape->box.height;
        load.measures[LOAD_SHAPES]++;
        load.measures[LOAD_POINTS] += shape->point_count;
        load.measures[LOAD_COLOR_PIXELS] += rgb_is_gray(shape->color) ? 0 : area;
        load.measures[LOAD_KIND_PIXELS + shape->kind] +=
            area + (double)shape->point_count * shape->dot.width * shape->dot.height;
    }
    return load;
}

static bool is_covered_by(const FrameLoad *load, const FrameLoad *other)
{
    /* Smaller differences cost under 0.1 ms on a software renderer. */
    enum { NEGLIGIBLE_COUNT = 30, NEGLIGIBLE_PIXELS = 3000 };
    for (int i = 0; i < LOAD_MEASURE_COUNT; i++) {
        int margin = i < LOAD_COLOR_PIXELS ? NEGLIGIBLE_COUNT : NEGLIGIBLE_PIXELS;
        if (load->measures[i] > LOAD_TOLERANCE * other->measures[i] + margin)
            return false;
    }
    return load->phase_index == other->phase_index;
}

static bool needs_timing(const LoadMeter *self, const FrameLoad *load)
{
    for (unsigned i = 0; i < self->timed_loads->len; i++)
        if (is_covered_by(load, &g_array_index(self->timed_loads, FrameLoad, i)))
            return false;
    return true;
}

static void build_frame(LoadMeter *self, const Phase *phase, int frame_index)
{
    FrameTime time = {.refresh_index = frame_index, .frame_index = frame_index};
    phase_build_scene(&self->scene, phase, 0, time, &(FrameInputs){});
}

/* One step of the animation, and the median of several drawings. */
static void time_frame(LoadMeter *self, const Phase *phase, int frame_index)
{
    int64_t build_ns = INT64_MAX;
    build_frame(self, phase, MAX(frame_index - 3, 0));
    for (int i = 2; i >= 0; i--) {
        int64_t start_ns = clock_now_ns();
        build_frame(self, phase, MAX(frame_index - i, 0));
        int64_t elapsed_ns = clock_now_ns() - start_ns;
        build_ns = MIN(build_ns, elapsed_ns);
    }
    double durations_ns[MAX_TIMED_FRAME_COUNT];
    int count = 0;
    self->display->time_drawing(self->display, &self->scene);
    int64_t deadline_ns = clock_now_ns() + TIMING_BUDGET_NS;
    while (count < MAX_TIMED_FRAME_COUNT && (count < 3 || clock_now_ns() < deadline_ns))
        durations_ns[count++] = (double)self->display->time_drawing(self->display, &self->scene);
    int64_t duration_ns = build_ns + (int64_t)statistics_compute_median(durations_ns, count);
    if (duration_ns > self->heaviest.duration_ns)
        self->heaviest = (HeaviestFrame){.duration_ns = duration_ns, .phase = phase->name};
}

/* Writes frame indices that are spread over the phase, and returns their count. */
static int choose_frames(const LoadMeter *self, const TrialSpec *spec, const Phase *phase,
                         int frames[SAMPLED_FRAME_COUNT])
{
    int64_t span_ns = phase->is_unlimited ? MAX_UNLIMITED_SPAN_NS : MAX_SAMPLED_SPAN_NS;
    int span = (int)CLAMP(phase->max_frames, 1, span_ns / spec->period_ns);
    bool is_sampled = phase->animation && self->sampling_ns < SAMPLING_BUDGET_NS;
    int count = is_sampled ? MIN(span, SAMPLED_FRAME_COUNT) : 1;
    for (int i = 0; i < count; i++)
        frames[i] = i * (span - 1) / MAX(count - 1, 1);
    return count;
}

/* `end` and the default feedback only repeat part of the last phase. */
static bool is_in_protocol(const Resolver *resolver, int phase_index)
{
    int outcome = phase_index - resolver->spec.phase_count;
    return outcome < 0 ||
           (outcome < OUTCOME_COUNT && resolver->config.protocol->feedback[outcome].location);
}

void load_meter_add_trial(LoadMeter *meter)
{
    const Resolver *resolver = trial_loader_get_resolver(meter->loader);
    const TrialSpec *spec = &resolver->spec;
    bool is_uploaded = false;
    const Phase *phase = NULL;
    for (int index = 0; (phase = trial_spec_get_phase(spec, index)); index++) {
        if (!is_in_protocol(resolver, index))
            continue;
        int frames[SAMPLED_FRAME_COUNT];
        FrameLoad loads[SAMPLED_FRAME_COUNT];
        int count = choose_frames(meter, spec, phase, frames);
        int64_t start_ns = clock_now_ns();
        for (int i = 0; i < count; i++) {
            build_frame(meter, phase, frames[i]);
            loads[i] = count_load(&meter->scene, index);
        }
        meter->sampling_ns += clock_now_ns() - start_ns;
        /* From the last, which is the heaviest of a stimulus that grows. */
        for (int i = count - 1; i >= 0; i--) {
            if (!needs_timing(meter, &loads[i]))
                continue;
            if (!is_uploaded)
                trial_loader_upload(meter->loader, meter->display);
            is_uploaded = true;
            time_frame(meter, phase, frames[i]);
            g_array_append_val(meter->timed_loads, loads[i]);
        }
    }
}
