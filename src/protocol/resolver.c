#include "protocol/resolver.h"

#include "base/random_streams.h"
#include "protocol/animation.h"
#include "protocol/phase_overlay.h"
#include "protocol/quantize.h"
#include "protocol/resolve_item.h"
#include "protocol/resolve_peripherals.h"
#include "protocol/resolve_responses.h"
#include "protocol/resolve_sound.h"

#include <math.h>

Resolver *resolver_new(const ResolverConfig *config)
{
    Resolver *self = g_new0(Resolver, 1);
    self->config = *config;
    self->textures = g_array_new(false, false, sizeof(Texture));
    self->quantized = g_array_new(false, false, sizeof(QuantizedValue));
    self->sounds = g_array_new(false, false, sizeof(SoundCue));
    self->recordings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->buffer = g_string_new(NULL);
    self->texts = text_cache_new();
    self->overlays = overlay_store_new();
    self->image_sets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->element_columns = json_object();
    self->animations = g_ptr_array_new_with_free_func((GDestroyNotify)animation_free);
    return self;
}

void resolver_free(Resolver *resolver)
{
    if (!resolver)
        return;
    g_ptr_array_unref(resolver->animations);
    json_decref(resolver->element_columns);
    g_hash_table_unref(resolver->image_sets);
    trial_spec_clear(&resolver->spec);
    overlay_store_free(resolver->overlays);
    text_cache_free(resolver->texts);
    g_array_unref(resolver->sounds);
    g_hash_table_unref(resolver->recordings);
    g_string_free(resolver->buffer, true);
    g_array_unref(resolver->quantized);
    g_array_unref(resolver->textures);
    g_free(resolver);
}

static void reject_zero_duration(Resolver *self, const PhaseSpec *spec)
{
    resolver_reject(
        self,
        "%s: duration is 0, but '%s' cannot be skipped: it is the first or last phase, "
        "a stimulus phase or feedback, has 'until', or starts or ends a response window",
        spec->duration.source.location, spec->name);
}

static void resolve_duration(Resolver *self, const PhaseSpec *spec, Phase *phase, Random *random)
{
    /* Jittered durations have their own column in the log. */
    QuantizedValue duration = {.setting = &spec->duration,
                               .measure = MEASURE_FRAMES,
                               .min_shown = phase->is_skippable ? 0 : 1,
                               .is_in_schedule = true,
                               .owner = phase->name,
                               .label = spec->is_jittered ? NULL : "ms"};
    phase->min_frames = (int)resolver_quantize(self, duration);
    phase->max_frames = phase->min_frames;
    resolver_check_rounding(self, &spec->duration, spec->location, phase->name);
    if (spec->is_jittered) {
        duration.setting = &spec->max_duration;
        phase->max_frames = (int)resolver_quantize(self, duration);
    }
    if (phase->max_frames < phase->min_frames) {
        resolver_reject(self,
                        "%s: expected the shortest and then the longest duration, as in "
                        "[400 ms, 800 ms]",
                        spec->duration.source.location);
        phase->max_frames = phase->min_frames;
    }
    if (phase->min_frames == 0 && !phase->is_skippable)
        reject_zero_duration(self, spec);
    int choice_count = phase->max_frames - phase->min_frames + 1;
    phase->frames = phase->min_frames + (int)random_below(random, (size_t)choice_count);
}

static void resolve_phase(Resolver *self, const PhaseSpec *spec, const ShownItems *shown,
                          bool is_skippable, uint64_t seed, Phase *phase)
{
    const Protocol *protocol = self->config.protocol;
    const char *name =
        text_setting_evaluate(&spec->name_setting, false, self->buffer, &self->error);
    phase->name = spec->name_setting.source.template
                      ? g_string_chunk_insert_const(protocol->compiler.strings, name)
                      : name;
    int until = choice_setting_evaluate(&spec->until, &self->error);
    phase->until_response = until == UNTIL_RESPONSE;
    phase->until_fixation = until == UNTIL_FIXATION;
    phase->is_unlimited = spec->is_unlimited;
    if (spec->is_unlimited && until < 0)
        resolver_reject(self, "%s: 'until' is empty, so the phase needs a 'duration'",
                        spec->location);
    Random random = random_stream(seed, STREAM_JITTER, 0);
    phase->is_skippable = is_skippable && until < 0;
    resolve_duration(self, spec, phase, &random);
    resolve_phase_peripherals(self, spec, phase);
    if (phase_is_skipped(phase)) {
        static const ShownItems no_items = {};
        shown = &no_items;
        phase->marker = 0;
        phase->fixation = (FixationWindow){};
    }
    QuantizedValue jiggle = {.setting = &spec->jiggle,
                             .measure = MEASURE_WIDTH_PX,
                             .owner = phase->name,
                             .label = "jiggle_px"};
    phase->jiggle_px = (int)fmin(resolver_quantize(self, jiggle), IMAGE_MAX_SIZE);

    Scene *scene = &phase->scene;
    scene->dither = protocol->dither && (protocol->is_dither_explicit || !self->config.is_format_2);
    scene->has_stimulus = false;
    scene->trigger = 0;
    scene_remove_shapes(scene);
    scene->pixel_aspect_ratio = geometry_get_pixel_aspect_ratio(&self->config.display->geometry);
    resolve_items(self, spec, shown, phase, &random);
}

/* The same phases count in all of a session's trials. Otherwise the onset, the trigger and the time
 * from which answers count would depend on which interval has the target. */
static bool is_stimulus_phase(Resolver *self, int index, const ShownItems *shown)
{
    int stated =
        choice_setting_evaluate(&self->config.kind->phases[index].is_stimulus, &self->error);
    if (stated >= 0)
        return stated;
    bool in_other_trials = self->config.structure.stimulus_phases >> index & 1;
    return shown->stimulus_mask || (in_other_trials && !self->config.is_format_2);
}

/* Whether phase `index` goes on with the stimulus of the phase before it, rather than begin another
 * interval. */
static bool continues_stimulus(const Resolver *self, int index, const ShownItems *shown)
{
    const PhaseSpec *spec = &self->config.kind->phases[index];
    if (!self->spec.phases[index - 1].scene.has_stimulus)
        return false;
    /* Equal texts share one template. */
    for (int i = 0; i < spec->item_count; i++) {
        const Template *choice = spec->shown[i].name.source.template;
        if (choice &&
            (i >= spec[-1].item_count || choice != spec[-1].shown[i].name.source.template))
            return false;
    }
    ItemMask current = shown[index].stimulus_mask ? shown[index].stimulus_mask : shown[index].mask;
    return (current & ~shown[index - 1].mask) == 0;
}

static void find_stimulus_phases(Resolver *self, const ShownItems *shown)
{
    const TrialKind *kind = self->config.kind;
    TrialSpec *spec = &self->spec;
    for (int i = 0; i < spec->phase_count; i++) {
        spec->phases[i].scene.has_stimulus = is_stimulus_phase(self, i, &shown[i]);
        spec->phases[i].begins_interval =
            i > 0 && spec->phases[i].scene.has_stimulus && !continues_stimulus(self, i, shown);
    }
    if (spec->phases[0].scene.has_stimulus)
        resolver_reject(self,
                        "%s: the first phase cannot show the stimulus; put a fixation or a "
                        "blank before it",
                        kind->phases[0].location);
}

/* A response window opens and closes by the flips of its first and last phase. */
static void check_window_durations(Resolver *self)
{
    const TrialSpec *spec = &self->spec;
    for (int i = 0; i < spec->response_count && !self->error; i++) {
        const int bounds[] = {spec->responses[i].first_phase, spec->responses[i].last_phase};
        for (size_t j = 0; j < G_N_ELEMENTS(bounds); j++)
            if (spec->phases[bounds[j]].is_skippable && spec->phases[bounds[j]].min_frames == 0)
                reject_zero_duration(self, &self->config.kind->phases[bounds[j]]);
    }
}

/* The row of the first stimulus item. Failing that, of the first item that a stimulus phase has and
 * the first phase lacks; or else the top, at which sounds begin, or without those the center. */
static double find_stimulus_row(const Resolver *self, const ShownItems *shown)
{
    const TrialSpec *spec = &self->spec;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 1; i < spec->phase_count; i++) {
            const Scene *scene = &spec->phases[i].scene;
            ItemMask items = pass == 0 ? shown[i].stimulus_mask : ~shown[0].mask;
            for (int j = 0; j < scene->count && scene->has_stimulus; j++)
                if (items >> scene->shapes[j].item & 1)
                    return scene->shapes[j].box.y + scene->shapes[j].box.height / 2.0;
        }
    }
    return self->sounds->len > 0 ? 0 : self->config.display->geometry.height_px / 2.0;
}

/* What the last phase shares with the first stays up, so that a fixation mark does not blink.
 * An item that moves would jump back to its start, so it does not stay. */
static void build_end_phase(Resolver *self, ItemMask first_phase_items)
{
    TrialSpec *spec = &self->spec;
    const Scene *last = &spec->phases[spec->phase_count - 1].scene;
    Phase *end = &spec->end_phase;
    end->name = "end";
    end->frames = end->min_frames = end->max_frames = TRIAL_END_FRAMES;
    end->scene.background = last->background;
    end->scene.dither = last->dither;
    end->scene.pixel_aspect_ratio = last->pixel_aspect_ratio;
    scene_remove_shapes(&end->scene);
    for (int i = 0; i < last->count && !self->config.is_format_2; i++)
        if (first_phase_items >> last->shapes[i].item & 1 &&
            !phase_animates_item(&spec->phases[spec->phase_count - 1], last->shapes[i].item))
            scene_copy_shape(&end->scene, last, &last->shapes[i]);
}

static void resolve_feedback(Resolver *self, Outcome outcome)
{
    const PhaseSpec *spec = &self->config.protocol->feedback[outcome];
    Phase *phase = &self->spec.feedback[outcome];
    ShownItems shown = phase_list_shown_items(self->config.protocol, spec, &self->error);
    if (shown.stimulus_mask)
        resolver_reject(self, "%s: feedback cannot show the stimulus", spec->location);
    resolve_phase(self, spec, &shown, false,
                  random_derive_seed(self->spec.seed, STREAM_FEEDBACK, 0), phase);
    if (!spec->location)
        scene_copy(&phase->scene, &self->spec.end_phase.scene);
}

bool resolver_resolve(Resolver *resolver, uint64_t seed, ResolveMode mode, GError **error)
{
    const Protocol *protocol = resolver->config.protocol;
    const TrialKind *kind = resolver->config.kind;
    const DisplayGeometry *geometry = &resolver->config.display->geometry;
    resolver->mode = mode;
    g_array_set_size(resolver->textures, 0);
    g_array_set_size(resolver->quantized, 0);
    g_array_set_size(resolver->sounds, 0);
    g_ptr_array_set_size(resolver->animations, 0);
    g_hash_table_remove_all(resolver->image_sets);
    json_object_clear(resolver->element_columns);
    resolver->texture_bytes = 0;
    overlay_store_reset(resolver->overlays);
    text_cache_trim(resolver->texts);

    TrialSpec *spec = &resolver->spec;
    spec->seed = seed;
    spec->phase_count = kind->phase_count;
    spec->period_ns = geometry->period_ns;
    g_autofree ShownItems *shown = g_new0(ShownItems, kind->phase_count);
    for (int i = 0; i < kind->phase_count; i++) {
        shown[i] = phase_list_shown_items(protocol, &kind->phases[i], &resolver->error);
        bool is_skippable =
            i > 0 && i < kind->phase_count - 1 && !is_stimulus_phase(resolver, i, &shown[i]);
        resolve_phase(resolver, &kind->phases[i], &shown[i], is_skippable,
                      random_derive_seed(seed, STREAM_PHASE, (uint64_t)i), &spec->phases[i]);
    }
    find_stimulus_phases(resolver, shown);
    resolve_responses(resolver);
    check_window_durations(resolver);
    spec->scan_delay_ns = llround((double)geometry->scan_ns * find_stimulus_row(resolver, shown) /
                                  geometry->height_px);
    build_end_phase(resolver, shown[0].mask);
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT && !kind->is_page; outcome++)
        resolve_feedback(resolver, outcome);
    resolve_finish_sounds(resolver);
    overlay_add_responses(resolver);
    resolve_check_marker_intervals(resolver);
    return error_propagate(error, g_steal_pointer(&resolver->error));
}
