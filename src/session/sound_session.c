#include "session/sound_session.h"

#include "base/clock.h"
#include "store/peripheral_log.h"

#include <stdlib.h>

typedef struct {
    SoundCue cue;
    Voice *voice; /* NULL if nothing is played */
    bool is_scheduled;
} TrialSound;

struct SoundSession {
    AudioConfig config;
    AudioPlayer *player; /* NULL if nothing is played, or the device is missing */
    GArray *sounds;      /* TrialSound */
    int lead_frames;
    int64_t start_refresh; /* of the trial; 0 until its countdown begins */
};

SoundSession *sound_session_open(const AudioConfig *config, GError **error)
{
    AudioPlayer *player = config ? audio_player_open(config, error) : NULL;
    if (config && !player)
        return NULL;
    SoundSession *self = g_new(SoundSession, 1);
    *self = (SoundSession){.config = config ? *config : (AudioConfig){},
                           .player = player,
                           .sounds = g_array_new(false, false, sizeof(TrialSound))};
    return self;
}

void sound_session_close(SoundSession *session)
{
    if (!session)
        return;
    audio_player_close(session->player);
    g_array_unref(session->sounds);
    g_free(session);
}

const AudioInfo *sound_session_get_info(const SoundSession *session)
{
    return session->player ? audio_player_get_info(session->player) : NULL;
}

static bool is_lost(const SoundSession *self)
{
    return self->config.device && (!self->player || audio_player_is_lost(self->player));
}

bool sound_session_recover(SoundSession *session)
{
    if (is_lost(session)) {
        audio_player_close(session->player);
        session->player = audio_player_open(&session->config, NULL);
    }
    return !is_lost(session);
}

void sound_session_begin_trial(SoundSession *session, Trial *trial)
{
    const TrialSpec *spec = trial_get_record(trial)->spec;
    const AudioInfo *info = sound_session_get_info(session);
    /* Scheduling comes one refresh before the next frame's, which counts toward the lead. */
    session->lead_frames = info ? (int)(info->lead_ns / spec->period_ns) : 0;
    session->start_refresh = 0;
    for (int i = 0; i < spec->sound_count; i++) {
        TrialSound sound = {.cue = spec->sounds[i]};
        if (info)
            sound.voice =
                audio_player_load(session->player, sound_render(&sound.cue.sound, info->rate_hz));
        trial_require_lead(trial, sound.cue.phase_index, session->lead_frames);
        g_array_append_val(session->sounds, sound);
    }
}

/* The time of the first flip of the first phase whose index lies in that range; 0 if none was
 * shown. */
static int64_t find_onset_ns(const TrialRecord *record, int min_index, int max_index)
{
    for (int i = 0; i < record->phase_count; i++) {
        int index = trial_spec_get_phase_index(record->spec, record->phases[i].phase);
        if (index >= min_index && index <= max_index)
            return record->flips[record->phases[i].first_flip].time_ns;
    }
    return 0;
}

/* When `end` or the feedback began; 0 before that. */
static int64_t find_end_ns(const TrialRecord *record)
{
    return find_onset_ns(record, record->spec->phase_count, INT_MAX);
}

static void schedule_sounds(SoundSession *session, const Trial *trial, const Flip *last_flip)
{
    const TrialRecord *record = trial_get_record(trial);
    bool has_ended = find_end_ns(record) != 0;
    for (unsigned i = 0; session->player && i < session->sounds->len; i++) {
        TrialSound *sound = &g_array_index(session->sounds, TrialSound, i);
        if (has_ended && sound->cue.phase_index < record->spec->phase_count)
            voice_stop(sound->voice);
        int64_t refresh =
            sound->is_scheduled ? -1 : trial_predict_onset(trial, sound->cue.phase_index);
        int64_t frames = refresh - last_flip->refresh;
        if (refresh < 0 || frames > session->lead_frames + 1)
            continue;
        voice_start(sound->voice,
                    last_flip->time_ns + frames * record->spec->period_ns + sound->cue.delay_ns);
        sound->is_scheduled = true;
    }
}

bool sound_session_count_down(SoundSession *session, Trial *trial, const Flip *flip)
{
    if (!session->start_refresh) {
        session->start_refresh = flip->refresh + 1 + trial_get_start_lead(trial);
        trial_set_start(trial, session->start_refresh);
    }
    schedule_sounds(session, trial, flip);
    return flip->refresh + 1 >= session->start_refresh;
}

void sound_session_schedule(SoundSession *session, const Trial *trial)
{
    const TrialRecord *record = trial_get_record(trial);
    if (record->flip_count > 0)
        schedule_sounds(session, trial, &record->flips[record->flip_count - 1]);
}

/* Returns false if the sound neither played nor was due. */
static bool describe_sound(const SoundSession *self, const TrialSound *sound,
                           const TrialRecord *record, LoggedSound *logged)
{
    const SoundCue *cue = &sound->cue;
    int64_t flip_ns = find_onset_ns(record, cue->phase_index, cue->phase_index);
    if (!flip_ns)
        return false;
    *logged = (LoggedSound){.name = cue->name,
                            .phase = trial_spec_get_phase(record->spec, cue->phase_index)->name,
                            .due_ns = flip_ns + cue->delay_ns};
    int64_t end_ns = cue->phase_index < record->spec->phase_count ? find_end_ns(record) : INT64_MAX;
    if (!end_ns)
        end_ns = record->flips[record->flip_count - 1].time_ns;
    if (!sound->voice) {
        logged->source = SOURCE_VIRTUAL;
        logged->onset_ns = logged->due_ns;
        logged->duration_ns = MIN(cue->sound.duration_ns, end_ns - logged->due_ns);
        return logged->due_ns < end_ns;
    }
    VoiceStatus status = voice_get_status(sound->voice);
    logged->source = sound_session_get_info(self)->is_hardware ? SOURCE_ALSA : SOURCE_ALSA_PLUGIN;
    logged->onset_ns = status.onset_ns;
    logged->duration_ns = status.duration_ns;
    if (llabs(status.onset_ns - logged->due_ns) > flip_get_tolerance_ns(record->spec->period_ns))
        logged->fault = FAULT_SOUND_MISTIMED;
    else if (!status.is_intact)
        logged->fault = FAULT_SOUND_UNDERRUN;
    return status.onset_ns || logged->due_ns < end_ns;
}

GArray *sound_session_end_trial(SoundSession *session, Trial *trial)
{
    const TrialRecord *record = trial_get_record(trial);
    if (is_lost(session))
        trial_report_fault(trial, FAULT_AUDIO_LOST);
    GArray *log = g_array_new(false, false, sizeof(LoggedSound));
    for (unsigned i = 0; i < session->sounds->len; i++) {
        const TrialSound *sound = &g_array_index(session->sounds, TrialSound, i);
        bool is_feedback = sound->cue.phase_index >= record->spec->phase_count;
        LoggedSound logged;
        if (describe_sound(session, sound, record, &logged)) {
            logged.position = (int)i;
            g_array_append_val(log, logged);
            if (logged.fault && !is_feedback)
                trial_abort(trial, logged.fault);
        }
        if (!sound->voice)
            continue;
        if (!is_feedback || record->pause)
            voice_stop(sound->voice);
        voice_release(sound->voice);
    }
    g_array_set_size(session->sounds, 0);
    return log;
}
