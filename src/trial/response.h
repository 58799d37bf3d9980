/* What a trial asks of the observer, and what the observer gave. Positions are pixels right of and
 * above the center of the view; angles are degrees anticlockwise from rightward, 0 to 360. */
#pragma once

#include "trial/events.h"

enum {
    RESPONSE_MAX_CHOICES = 64,
    RESPONSE_MAX_TEXT_LENGTH = 500, /* characters */
    RESPONSE_TEXT_SIZE = 4 * RESPONSE_MAX_TEXT_LENGTH + 1,
    RESPONSE_NO_CHOICE = -1,
};

typedef enum {
    RESPONSE_KEY,     /* the first press of a choice's key */
    RESPONSE_RELEASE, /* the first release of one */
    RESPONSE_HOLD,    /* every interval for which one is down */
    RESPONSE_CLICK,   /* a press of a mouse button, at the event's position */
    RESPONSE_SLIDER,  /* a click on its track; or the scale's keys, then a confirmation */
    RESPONSE_ADJUST,  /* horizontal mouse motion or the scale's keys, then a confirmation */
    RESPONSE_TEXT,    /* the characters of presses, then Enter */
    RESPONSE_GAZE,    /* as RESPONSE_CLICK, but given by an INPUT_GAZE event */
} ResponseType;

/* The stored word. */
const char *response_type_get_name(ResponseType type);

/* What the value of a click is. */
typedef enum {
    CLICK_ITEM,  /* the choice whose item was hit */
    CLICK_INDEX, /* the index of the array element that was hit */
    CLICK_ANGLE, /* the direction from the response's center */
} ClickMeasure;

typedef struct {
    const char *name; /* case-folded */
    int key;          /* RESPONSE_KEY, RESPONSE_RELEASE, RESPONSE_HOLD */
    int item;         /* RESPONSE_CLICK, RESPONSE_GAZE: an index into the protocol's items */
    uint8_t marker;   /* 0 for the response's own */
} ResponseChoice;

/* Of RESPONSE_SLIDER and RESPONSE_ADJUST. Values are min + n * step. */
typedef struct {
    double min, max, step, start;
    bool is_circular;    /* max is the same value as min */
    bool is_logarithmic; /* then values are min * 10^(n * step) */
    bool uses_mouse;
    int decrease_key, increase_key;
    int confirm_key; /* 0 for Enter or Space */
    float length_px; /* of a slider's track; of the mouse motion that spans an adjustment's range */
} ResponseScale;

typedef enum {
    TARGET_ABSENT,   /* no answer is right */
    TARGET_WITHHOLD, /* any answer is wrong */
    TARGET_CHOICE,
    TARGET_NUMBER,
    TARGET_POSITION,
    TARGET_TEXT,
} TargetKind;

typedef struct {
    TargetKind kind;
    const char *text; /* as it is stored; NULL for TARGET_ABSENT */
    int choice;       /* TARGET_CHOICE */
    double number;    /* TARGET_NUMBER */
    float x, y;       /* TARGET_POSITION */
    double tolerance; /* the largest error that is correct; NAN if the error is not judged */
} ResponseTarget;

/* Its strings live as long as the protocol. */
typedef struct {
    const char *name; /* RESPONSE_DEFAULT_NAME for the top-level keys */
    ResponseType type;
    int first_phase, last_phase; /* its window: from the first's onset to the last's end */
    bool ends_phase;             /* one of those phases has `until: response` */
    ResponseChoice choices[RESPONSE_MAX_CHOICES];
    int choice_count;
    bool uses_top_level_keys; /* as its choices */
    bool recenters_pointer;   /* before the trial */
    ClickMeasure measure;
    float center_x, center_y; /* of a slider, of typed text, or of a click's angle */
    ResponseScale scale;
    int max_length; /* RESPONSE_TEXT: characters */
    ResponseTarget target;
    uint8_t marker;   /* sent when it is given; 0 for none */
    int64_t dwell_ns; /* RESPONSE_GAZE: for so long gaze must stay on one choice */
} ResponseSpec;

#define RESPONSE_DEFAULT_NAME "response"

/* The target, and the stored value, of a response that is withheld. */
#define RESPONSE_WITHHELD_NAME "none"

/* What feedback and procedures go by. */
typedef enum {
    OUTCOME_CORRECT,
    OUTCOME_WRONG,
    OUTCOME_TIMEOUT,
    OUTCOME_NEUTRAL,       /* answered, but no answer is right; or nothing was asked, or held */
    OUTCOME_FIXATION_LOST, /* only chooses feedback: the trial was aborted */
    OUTCOME_COUNT,
} Outcome;

typedef struct {
    int64_t onset_ns; /* when its window opened; 0 if it never did */
    bool is_answered;
    bool is_expired; /* its window closed without an answer */

    /* If it is answered. */
    int64_t time_ns; /* of the press, release or confirmation; of a hold's first press */
    TimeSource source;
    int choice;          /* or RESPONSE_NO_CHOICE; of holds, the one held longest in all */
    double value;        /* a setting, an angle or an index; otherwise NAN */
    float x, y;          /* of a click; otherwise NAN */
    int64_t duration_ns; /* for which the key was down; 0 if that is unknown */
    char text[RESPONSE_TEXT_SIZE]; /* UTF-8, as typed so far */
} Response;

/* One interval of a RESPONSE_HOLD, clipped to the window. */
typedef struct {
    int response; /* an index into the trial's */
    int choice;
    int64_t start_ns, end_ns;
    TimeSource source;
    bool is_truncated; /* the key was down when the window opened or closed */
} ResponseHold;

/* Whether its value is a number, rather than a choice or a text. */
bool response_is_numeric(const ResponseSpec *spec);

/* Whether it is given by a position: a click or a gaze. */
bool response_is_pointed(const ResponseSpec *spec);

/* Whether it is a slider or an adjustment. */
bool response_has_scale(const ResponseSpec *spec);

/* Whether it is a click or a gaze that gives an angle. */
bool response_is_angle(const ResponseSpec *spec);

/* The index of the choice with that case-folded name, or RESPONSE_NO_CHOICE. */
int response_find_choice(const ResponseSpec *spec, const char *name);

/* The value minus the target, wrapped to half a period either way; the distance from a
 * TARGET_POSITION; otherwise NAN. */
double response_get_error(const ResponseSpec *spec, const Response *response);

/* OUTCOME_TIMEOUT while it is neither answered nor withheld. */
Outcome response_get_outcome(const ResponseSpec *spec, const Response *response);

enum { RESPONSE_NUMBER_SIZE = 32 };

/* The value as it is stored, or NULL if it has none. A number is written to `buffer`. */
const char *response_format_value(const ResponseSpec *spec, const Response *response,
                                  char buffer[RESPONSE_NUMBER_SIZE]);

/* Between a value and its position on the scale, which is 0 at min and 1 at max. The value is the
 * nearest of the scale's; a position beyond an end is wrapped or clamped. */
double scale_get_position(const ResponseScale *scale, double value);
double scale_get_value(const ResponseScale *scale, double position);

/* From min to max, in the unit of the step. */
double scale_get_span(const ResponseScale *scale);

/* The change of position that one step makes. */
double scale_get_step_fraction(const ResponseScale *scale);

/* Wraps or clamps a position. */
double scale_limit_position(const ResponseScale *scale, double position);
