#include "protocol/resolve_sound.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/random_streams.h"
#include "protocol/assets.h"
#include "protocol/quantize.h"
#include "sound/wav.h"

#include <math.h>

static const Waveform *load_recording(Resolver *self, const TextSetting *file)
{
    const char *name = text_setting_evaluate(file, false, self->buffer, &self->error);
    Waveform *recording = g_hash_table_lookup(self->recordings, name);
    if (recording || self->error)
        return recording;
    GBytes *bytes = assets_get(self->config.protocol, name, &self->error);
    recording = bytes ? wav_decode(bytes, name, &self->error) : NULL;
    if (recording)
        g_hash_table_insert(self->recordings, g_strdup(name), recording);
    else
        g_prefix_error(&self->error, "%s: ", file->source.location);
    return recording;
}

static int64_t resolve_duration_ns(Resolver *self, const Item *item, const Phase *phase,
                                   const SoundCue *cue)
{
    const NumberSetting *setting = &item->sound.duration;
    const Waveform *recording = cue->sound.recording;
    if (setting->source.location) {
        int64_t duration_ns = resolver_measure_time_ns(self, setting);
        return recording ? MIN(duration_ns, waveform_get_duration_ns(recording)) : duration_ns;
    }
    if (recording)
        return waveform_get_duration_ns(recording);
    if (phase->is_unlimited)
        resolver_reject(self, "%s: sound '%s' needs a duration, because phase '%s' has none",
                        item->location, item->name, phase->name);
    return phase->frames * self->spec.period_ns - cue->delay_ns;
}

/* Makes a negative delay a positive one from an earlier phase, whose duration is resolved. */
static void advance_cue(Resolver *self, const Item *item, SoundCue *cue)
{
    const TrialSpec *spec = &self->spec;
    while (cue->delay_ns < 0) {
        bool has_previous = cue->phase_index > 0 && cue->phase_index < spec->phase_count;
        const Phase *previous = has_previous ? &spec->phases[cue->phase_index - 1] : NULL;
        if (!previous || previous->until_response || previous->until_fixation) {
            resolver_reject(self,
                            "%s: sound '%s' has a negative delay, so phases without 'until' must "
                            "precede its own for %g ms more",
                            item->location, item->name, ns_to_ms(-cue->delay_ns));
            return;
        }
        cue->phase_index--;
        cue->delay_ns += previous->frames * spec->period_ns;
    }
}

void resolve_sound(Resolver *resolver, const Item *item, const Phase *phase)
{
    if (resolver->mode == RESOLVE_QUANTIZATION)
        return;
    const SoundSettings *settings = &item->sound;
    SoundCue cue = {.name = item->name,
                    .phase_index = trial_spec_get_phase_index(&resolver->spec, phase),
                    .delay_ns = resolver_measure_time_ns(resolver, &settings->delay)};
    Sound *sound = &cue.sound;
    sound->kind = settings->kind;
    sound->channel = (SoundChannel)choice_setting_evaluate(&settings->channel, &resolver->error);
    sound->amplitude = number_setting_evaluate(&settings->amplitude, &resolver->error).amount;
    sound->seed = random_derive_seed(resolver->spec.seed, STREAM_SOUND, resolver->sounds->len);
    if (sound->kind == SOUND_TONE)
        sound->frequency_hz =
            number_setting_evaluate(&settings->frequency, &resolver->error).amount;
    if (sound->kind == SOUND_RECORDING)
        sound->recording = load_recording(resolver, &settings->file);
    sound->duration_ns = resolve_duration_ns(resolver, item, phase, &cue);
    sound->ramp_ns = resolver_measure_time_ns(resolver, &settings->ramp);
    if (!settings->ramp.source.location)
        sound->ramp_ns = MIN(sound->ramp_ns, sound->duration_ns / 2);
    if (sound->duration_ns < MAX(2 * sound->ramp_ns, 50 * NS_PER_US))
        resolver_reject(resolver,
                        "%s: sound '%s' lasts %g ms; expected at least 0.05 ms, and twice its ramp",
                        item->location, item->name, ns_to_ms(sound->duration_ns));
    advance_cue(resolver, item, &cue);
    if (resolver->sounds->len == TRIAL_MAX_SOUNDS)
        resolver_reject(resolver, "%s: a trial can have at most %d sounds", item->location,
                        TRIAL_MAX_SOUNDS);
    if (!resolver->error)
        g_array_append_val(resolver->sounds, cue);
}

/* From the trial's start, if no wait ends early. Feedback counts as following the last phase. */
static int64_t compute_phase_onset_ns(const TrialSpec *spec, int phase_index)
{
    int64_t frames = 0;
    for (int i = 0; i < MIN(phase_index, spec->phase_count); i++)
        frames += spec->phases[i].frames;
    return frames * spec->period_ns;
}

static int64_t compute_onset_ns(const TrialSpec *spec, const SoundCue *cue)
{
    return compute_phase_onset_ns(spec, cue->phase_index) + cue->delay_ns;
}

static void check_end(Resolver *self, const SoundCue *cue)
{
    const TrialSpec *spec = &self->spec;
    const Phase *phase = trial_spec_get_phase(spec, cue->phase_index);
    bool is_feedback = cue->phase_index >= spec->phase_count;
    int64_t end_ns = compute_phase_onset_ns(spec, spec->phase_count) +
                     (is_feedback ? phase->frames * spec->period_ns : 0);
    int64_t excess_ns = compute_onset_ns(spec, cue) + cue->sound.duration_ns - end_ns;
    /* The phases' durations were rounded to refreshes. */
    if (excess_ns > spec->period_ns)
        resolver_reject(self,
                        "%s: sound '%s' of phase '%s' would last %.0f ms beyond %s; shorten its "
                        "duration, or lengthen the phase",
                        self->config.kind->location, cue->name, phase->name, ns_to_ms(excess_ns),
                        is_feedback ? "the feedback" : "the last phase");
}

/* A sum is greatest at the onset of one of its sounds. */
static void check_peak(Resolver *self, const SoundCue *cue)
{
    const TrialSpec *spec = &self->spec;
    int64_t onset_ns = compute_onset_ns(spec, cue);
    double peaks[WAVEFORM_CHANNEL_COUNT] = {};
    for (const SoundCue *other = spec->sounds; other < spec->sounds + spec->sound_count; other++) {
        int64_t age_ns = onset_ns - compute_onset_ns(spec, other);
        bool can_coincide = other->phase_index == cue->phase_index ||
                            MAX(other->phase_index, cue->phase_index) < spec->phase_count;
        if (can_coincide && age_ns >= 0 && age_ns < other->sound.duration_ns)
            for (int channel = 0; channel < WAVEFORM_CHANNEL_COUNT; channel++)
                peaks[channel] += sound_get_peak(&other->sound, channel);
    }
    if (fmax(peaks[0], peaks[1]) > 1 + 1e-6)
        resolver_reject(self,
                        "%s: sound '%s' and those that overlap it reach %.3g of full scale, and "
                        "would be clipped; lower sound.amplitude",
                        self->config.kind->location, cue->name, fmax(peaks[0], peaks[1]));
}

void resolve_finish_sounds(Resolver *resolver)
{
    TrialSpec *spec = &resolver->spec;
    spec->sounds = (const SoundCue *)resolver->sounds->data;
    spec->sound_count = (int)resolver->sounds->len;
    for (int i = 0; i < spec->sound_count && resolver->mode >= RESOLVE_ANY_ROUNDING; i++) {
        check_end(resolver, &spec->sounds[i]);
        check_peak(resolver, &spec->sounds[i]);
    }
}
