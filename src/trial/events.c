#include "trial/events.h"

#include <glib.h>
#include <libevdev/libevdev.h>

const char *time_source_get_name(TimeSource source)
{
    static const char *const names[] = {
        [SOURCE_VIRTUAL] = "virtual",
        [SOURCE_GLX_OML] = "glx-oml",
        [SOURCE_X_PRESENT] = "x-present",
        [SOURCE_WAYLAND] = "wayland-presentation",
        [SOURCE_SWAP_ESTIMATE] = "swap-estimate",
        [SOURCE_TIMER] = "timer",
        [SOURCE_EVDEV] = "evdev",
        [SOURCE_ARRIVAL] = "arrival",
        [SOURCE_SERVER] = "server",
        [SOURCE_TRACKER] = "tracker",
        [SOURCE_KMS] = "kms",
        [SOURCE_DEADLINE] = "deadline",
        [SOURCE_ALSA] = "alsa",
        [SOURCE_ALSA_PLUGIN] = "alsa-plugin",
    };
    return names[source];
}

static const struct {
    const char *name, *explanation;
} FAULTS[FAULT_COUNT] = {
    [FAULT_NONE] = {NULL, ""},
    [FAULT_WRONG_DURATION] = {"wrong-duration", "The display is missing refreshes."},
    [FAULT_MISSED_REFRESH] = {"missed-refresh", "The display is missing refreshes."},
    [FAULT_UNCERTAIN_FLIP] = {"unsure-flip", "The display's timing cannot be confirmed."},
    [FAULT_UNCERTAIN_KEY] = {"unsure-key", "The computer stalled during the response."},
    [FAULT_PAUSED] = {"paused", "Paused."},
    [FAULT_STOPPED] = {"stopped", "The program was told to stop."},
    [FAULT_INTERRUPTED] = {"interrupted", "The program ended during the trial."},
    [FAULT_FOCUS_LOST] = {"focus-lost", "Another window took the keyboard. Click on this one."},
    [FAULT_COVERED] = {"covered", "Another window covered this one. Close it."},
    [FAULT_MODE_CHANGED] = {"mode-changed", "The display mode changed. Set it back."},
    [FAULT_GAMMA_CHANGED] = {"gamma-changed",
                             "Another program changed the gamma table. Turn night light off."},
    [FAULT_SUSPENDED] = {"suspended", "The computer was suspended."},
    [FAULT_DEVICE_LOST] =
        {"device-lost", "An input device was unplugged. Plug it in, and continue by the keyboard."},
    [FAULT_KEYS_LOST] = {"keys-lost", "A key press did not reach Tachisto. Check the keyboard."},
    [FAULT_TRIGGER_FAILED] = {"trigger-failed", "The trigger could not be sent. Check its cable."},
    [FAULT_DRAW_FAILED] = {"draw-failed",
                           "The graphics driver could not draw. Are the images too large?"},
    [FAULT_NOT_SAVED] = {"not-saved", "The data could not be saved. Call the experimenter."},
    [FAULT_TERMINAL_SWITCHED] = {"terminal-switched", "Another virtual terminal was activated."},
    [FAULT_DISPLAY_OFF] = {"display-off",
                           "The display was blanked, disconnected or stopped refreshing."},
    [FAULT_OUTPUT_CHANGED] = {"output-changed",
                              "An output property, the set of active outputs or the compositor "
                              "changed. Set it back."},
    [FAULT_NO_RESPONSE] = {"no-response", "No response came for ten minutes."},
    [FAULT_OUT_OF_RANGE] = {"out-of-range",
                            "The mouse, the gaze or a setting took the stimulus out of its range."},
    [FAULT_NO_FIXATION] = {"no-fixation", "The gaze did not reach the fixation mark."},
    [FAULT_FIXATION_BROKEN] = {"fixation-broken", "The gaze left the fixation mark."},
    [FAULT_GAZE_LOST] = {"gaze-lost", "The eye tracker has stopped, or has lost the eye."},
    [FAULT_SOUND_MISTIMED] = {"sound-mistimed", "Sounds are not starting with their phases."},
    [FAULT_SOUND_UNDERRUN] = {"sound-underrun", "The sound card is running out of samples."},
    [FAULT_AUDIO_LOST] = {"audio-lost", "The sound card has stopped. Check its cable."},
    [FAULT_RECORDER_LOST] = {"recorder-lost", "No program receives the markers any longer."},
    [FAULT_SCANNER_LOST] = {"scanner-lost", "The scanner's serial port was unplugged."},
};

const char *fault_get_name(Fault fault)
{
    return FAULTS[fault].name;
}

const char *fault_get_explanation(Fault fault)
{
    return FAULTS[fault].explanation;
}

int key_parse_name(const char *name)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    bool prefixed = g_str_has_prefix(upper, "BTN_") || g_str_has_prefix(upper, "KEY_");
    g_autofree char *full = g_strconcat(prefixed ? "" : "KEY_", upper, NULL);
    int key = libevdev_event_code_from_name(EV_KEY, full);
    return key > 0 ? key : -1;
}

void key_format_name(int key, char name[KEY_NAME_SIZE])
{
    const char *known = libevdev_event_code_get_name(EV_KEY, (unsigned)key);
    if (known)
        g_strlcpy(name, g_str_has_prefix(known, "KEY_") ? known + 4 : known, KEY_NAME_SIZE);
    else
        g_snprintf(name, KEY_NAME_SIZE, "code%d", key);
    for (; *name; name++)
        *name = g_ascii_tolower(*name);
}
