#include "session/peripherals.h"

#include "base/log.h"
#include "protocol/parse_peripherals.h"
#include "protocol/parse_sound.h"
#include "session/gaze_session.h"
#include "session/marker_session.h"
#include "session/scanner_session.h"
#include "session/sound_session.h"

/* Each session is NULL if it is not used. */
struct Peripherals {
    SoundSession *sound;
    GazeSession *gaze;
    MarkerSession *markers;
    ScannerSession *scanner;
    SittingContext context;
    bool is_resumed;
};

Peripherals *peripherals_new_empty(void)
{
    return g_new0(Peripherals, 1);
}

static bool open_gaze(Peripherals *self, const Rig *rig, GError **error)
{
    if (rig && rig->gaze.source == GAZE_SOURCE_NONE)
        return fail_with_code(error, ERROR_CONFLICT,
                              "the protocol uses gaze, but the rig file has no 'gaze'; name the "
                              "tracker's LSL stream there, or try the protocol with 'gaze: mouse'");
    if (rig && rig->gaze.calibration != GAZE_CALIBRATION_NONE &&
        (rig->width_mm <= 0 || rig->distance_mm <= 0))
        return fail_with_code(error, ERROR_CONFLICT,
                              "validating gaze in degrees needs the rig file's width, height and "
                              "distance");
    self->gaze = gaze_session_open(rig ? &rig->gaze : NULL, error);
    return self->gaze != NULL;
}

static bool open_markers(Peripherals *self, const Rig *rig, GError **error)
{
    if (rig && !rig->markers.outlet_name && !rig->markers.port &&
        !rig->output_format.has_pixel_mode)
        log_warning("the protocol's markers are only logged, because the rig file has none of "
                    "'markers', 'trigger' and 'pixel_mode'");
    self->markers = marker_session_open(rig ? &rig->markers : &(MarkerConfig){}, error);
    return self->markers != NULL;
}

/* A column of that name is no gaze. */
static bool uses_frame_variable(const StimulusSource *source, const char *name)
{
    return field_table_find(source->protocol->compiler.fields, name) &&
           !g_strv_contains((const char *const *)source->columns, name);
}

static bool needs_gaze(const StimulusSource *source)
{
    return source->protocol->records_gaze || trial_kind_needs_gaze(source->spec->trial) ||
           uses_frame_variable(source, "gaze_x") || uses_frame_variable(source, "gaze_y");
}

Peripherals *peripherals_open(const StimulusSource *source, const Rig *rig, GError **error)
{
    const SessionSpec *spec = source->spec;
    g_autoptr(Peripherals) self = peripherals_new_empty();
    if (protocol_has_sounds(source->protocol) &&
        !(self->sound = sound_session_open(rig ? &rig->audio : NULL, error)))
        return NULL;
    /* The outlet comes first, so that a recorder can find it while the tracker connects. */
    if (source->protocol->has_markers && !open_markers(self, rig, error))
        return NULL;
    if (needs_gaze(source)) {
        if (!open_gaze(self, rig, error))
            return NULL;
    } else if (rig && rig->gaze.source == GAZE_SOURCE_LSL) {
        log_info("The session does not use gaze; 'record_gaze: true' would record it.");
    }
    if (rig && spec->scanner_pulse_count &&
        !(self->scanner = scanner_session_open(&rig->scanner, spec, error)))
        return NULL;
    return g_steal_pointer(&self);
}

void peripherals_close(Peripherals *peripherals)
{
    if (!peripherals)
        return;
    scanner_session_close(peripherals->scanner);
    gaze_session_close(peripherals->gaze);
    marker_session_close(peripherals->markers);
    sound_session_close(peripherals->sound);
    g_free(peripherals);
}

const AudioInfo *peripherals_get_audio_info(const Peripherals *peripherals)
{
    return peripherals->sound ? sound_session_get_info(peripherals->sound) : NULL;
}

void peripherals_attach(Peripherals *peripherals, const SittingContext *context)
{
    peripherals->context = *context;
    if (peripherals->scanner)
        scanner_session_attach(peripherals->scanner, context->display);
}

void peripherals_suspend(Peripherals *peripherals)
{
    peripherals->is_resumed = false;
    if (peripherals->gaze)
        gaze_session_suspend(peripherals->gaze);
}

bool peripherals_are_suspended(const Peripherals *peripherals)
{
    return !peripherals->is_resumed;
}

bool peripherals_resume(Peripherals *peripherals)
{
    const SittingContext *context = &peripherals->context;
    peripherals->is_resumed = true;
    return (!peripherals->gaze || gaze_session_resume(peripherals->gaze, context)) &&
           (!peripherals->markers || marker_session_resume(peripherals->markers, context)) &&
           (!peripherals->scanner || scanner_session_resume(peripherals->scanner, context));
}

Fault peripherals_recover(Peripherals *peripherals)
{
    if (peripherals->sound && !sound_session_recover(peripherals->sound))
        return FAULT_AUDIO_LOST;
    if (peripherals->markers && !marker_session_recover(peripherals->markers))
        return FAULT_TRIGGER_FAILED;
    if (peripherals->scanner && !scanner_session_recover(peripherals->scanner))
        return FAULT_SCANNER_LOST;
    bool is_gaze_lost = peripherals->gaze && gaze_session_is_lost(peripherals->gaze);
    return is_gaze_lost ? FAULT_GAZE_LOST : FAULT_NONE;
}

void peripherals_begin_trial(Peripherals *peripherals, Trial *trial, uint64_t seed)
{
    if (peripherals->sound)
        sound_session_begin_trial(peripherals->sound, trial);
    if (peripherals->markers)
        marker_session_begin_trial(peripherals->markers);
    if (peripherals->gaze)
        gaze_session_begin_trial(peripherals->gaze, trial, seed);
}

bool peripherals_count_down(Peripherals *peripherals, Trial *trial, const Flip *flip)
{
    return !peripherals->sound || sound_session_count_down(peripherals->sound, trial, flip);
}

void peripherals_poll(Peripherals *peripherals, Trial *trial)
{
    if (peripherals->gaze)
        gaze_session_poll(peripherals->gaze, trial);
    if (peripherals->markers)
        marker_session_poll(peripherals->markers, trial);
}

const Scene *peripherals_complete_scene(Peripherals *peripherals, Trial *trial, const Scene *scene)
{
    if (peripherals->sound)
        sound_session_schedule(peripherals->sound, trial);
    if (peripherals->markers)
        trial_set_pixel_code(trial, marker_session_compute_pixel_code(peripherals->markers, trial));
    return peripherals->gaze ? gaze_session_add_pointer(peripherals->gaze, scene) : scene;
}

void peripherals_handle_flip(Peripherals *peripherals, Trial *trial)
{
    if (peripherals->markers)
        marker_session_poll(peripherals->markers, trial);
}

void peripherals_end_trial(Peripherals *peripherals, Trial *trial, PeripheralRecord *record)
{
    peripheral_record_clear(record);
    if (peripherals->sound)
        record->sounds = sound_session_end_trial(peripherals->sound, trial);
    if (peripherals->markers)
        record->markers = marker_session_end_trial(peripherals->markers, trial);
    if (peripherals->gaze)
        record->gaze_samples = gaze_session_end_trial(peripherals->gaze, trial);
    if (peripherals->scanner)
        record->scanner_pulses = scanner_session_end_trial(peripherals->scanner, trial);
}
