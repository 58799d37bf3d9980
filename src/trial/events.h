/* What a display and its keys report. The names that these values have in stored studies are
 * part of the file format. */
#pragma once

#include <stdint.h>

/* Where a time came from. */
typedef enum {
    SOURCE_VIRTUAL,
    SOURCE_GLX_OML,       /* the graphics driver's time of the flip */
    SOURCE_X_PRESENT,     /* the same, from the X server */
    SOURCE_WAYLAND,       /* the same, from the compositor */
    SOURCE_SWAP_ESTIMATE, /* the clock, read when a swap that waits for the refresh had ended */
    SOURCE_TIMER,         /* the same, for swaps paced by a timer: not locked to any refresh */
    SOURCE_EVDEV,         /* the kernel's time of a key */
    SOURCE_ARRIVAL,       /* the clock, read when the key woke the input thread */
    SOURCE_SERVER,        /* the display server's millisecond, because that thread woke late */
    SOURCE_KMS,           /* the kernel's page-flip event */
    SOURCE_DEADLINE,      /* an end of a response's window, where no event gave the time */
    SOURCE_ALSA,          /* a sound card's timestamps */
    SOURCE_ALSA_PLUGIN,   /* those of a sound server or another plugin */
    SOURCE_TRACKER,       /* an eye tracker's stamp, with its clock offset */
} TimeSource;

const char *time_source_get_name(TimeSource source);

/* Why a trial is void, or a run paused. */
typedef enum {
    FAULT_NONE,
    FAULT_WRONG_DURATION,
    FAULT_MISSED_REFRESH,
    FAULT_UNCERTAIN_FLIP,
    FAULT_UNCERTAIN_KEY,
    FAULT_PAUSED,
    FAULT_STOPPED,
    FAULT_INTERRUPTED,
    FAULT_FOCUS_LOST,
    FAULT_COVERED,
    FAULT_MODE_CHANGED,
    FAULT_GAMMA_CHANGED,
    FAULT_SUSPENDED,
    FAULT_DEVICE_LOST,
    FAULT_KEYS_LOST,
    FAULT_TRIGGER_FAILED,
    FAULT_DRAW_FAILED,
    FAULT_NOT_SAVED,
    FAULT_TERMINAL_SWITCHED,
    FAULT_DISPLAY_OFF,
    FAULT_OUTPUT_CHANGED,
    FAULT_NO_RESPONSE,
    FAULT_OUT_OF_RANGE,
    FAULT_NO_FIXATION,
    FAULT_FIXATION_BROKEN,
    FAULT_GAZE_LOST,
    FAULT_SOUND_MISTIMED,
    FAULT_SOUND_UNDERRUN,
    FAULT_AUDIO_LOST,
    FAULT_RECORDER_LOST,
    FAULT_SCANNER_LOST,
    FAULT_COUNT,
} Fault;

/* The stored word; NULL for FAULT_NONE. */
const char *fault_get_name(Fault fault);

/* A sentence for the pause screen. */
const char *fault_get_explanation(Fault fault);

typedef struct {
    int64_t refresh;    /* the count of the refresh on which the frame appeared */
    int64_t time_ns;    /* when its first line did */
    int64_t trigger_ns; /* when a trigger was sent for it, or 0 */
    TimeSource source;
    bool trusted; /* the time lies on the display's rhythm, and the count is certain */
} Flip;

typedef enum {
    INPUT_PRESS, /* of a key or a mouse button */
    INPUT_RELEASE,
    INPUT_MOVE, /* of the pointer; several may be reported as the last of them */
    INPUT_GAZE, /* the gaze has selected a position */
    INPUT_FAULT,
} InputKind;

typedef struct {
    InputKind kind;
    int key;            /* a Linux input code, which names a position and not a letter */
    uint32_t character; /* the code point that a press types in the keyboard's layout, or 0 */
    /* Of INPUT_MOVE, INPUT_GAZE or a mouse button: pixels right of and above the view's center. */
    float x, y;
    Fault fault;
    int64_t time_ns;
    TimeSource source;
} InputEvent;

enum { KEY_NAME_SIZE = 32 };

/* "left", "a", "kp4" or "btn_0": the kernel's names in any case, KEY_ left out. -1 if unknown. */
int key_parse_name(const char *name);
void key_format_name(int key, char name[KEY_NAME_SIZE]);
