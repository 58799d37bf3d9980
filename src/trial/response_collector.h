/* Turns the input events of one response's window into its Response. Events are judged by their
 * own times, so one that is delivered after the window has closed still counts. Nothing here
 * allocates. */
#pragma once

#include "scene/scene.h"
#include "trial/input_state.h"
#include "trial/response.h"

/* What a key event was to the trial. */
typedef enum {
    KEY_ROLE_ANSWER,
    KEY_ROLE_EARLY,   /* before the response's window */
    KEY_ROLE_LATE,    /* after the answer, or after the window closed */
    KEY_ROLE_UNBOUND, /* not a response key */
    KEY_ROLE_RELEASE,
    KEY_ROLE_ENTRY, /* a typed character, a step of a setting, or a press that a release ends */
} KeyRole;

const char *key_role_get_name(KeyRole role);

enum { HOLD_LOG_CAPACITY = 8192 };

/* In the order in which they ended. */
typedef struct {
    ResponseHold holds[HOLD_LOG_CAPACITY];
    int count;
} HoldLog;

typedef struct {
    const ResponseSpec *spec;
    int index; /* of the response in its trial */
    Response *response;
    HoldLog *hold_log;
    float view_width, view_height; /* of the scenes, in pixels */
} CollectorConfig;

typedef struct {
    CollectorConfig config;
    int64_t opens_ns, closes_ns;              /* each is INT64_MAX until it is known */
    bool is_complete;                         /* no later event can change the value */
    int64_t pressed_ns[RESPONSE_MAX_CHOICES]; /* of each choice that is down; otherwise 0 */
    TimeSource sources[RESPONSE_MAX_CHOICES]; /* of those times */
    int64_t held_ns[RESPONSE_MAX_CHOICES];    /* the sum of each choice's holds */
    double position;                          /* on the scale */
    float pointer_x, pointer_y;
    int repeat_key;         /* a key of the scale that is down, or 0 */
    int64_t next_repeat_ns; /* of its next step */
} ResponseCollector;

/* Also resets the Response. */
void collector_init(ResponseCollector *collector, const CollectorConfig *config);

/* Takes over the keys that are down and the pointer's position, before any event. */
void collector_set_input_state(ResponseCollector *collector, const InputState *state);

void collector_open(ResponseCollector *collector, int64_t onset_ns);

/* Whether a press of that key of a keyboard, at that time, would have changed the response. */
bool collector_depends_on_press(const ResponseCollector *collector, int key, int64_t time_ns);

/* Whether the event is an answer that happened before the one that has been accepted. */
bool collector_precedes_answer(const ResponseCollector *collector, const InputEvent *input);
void collector_retract_answer(ResponseCollector *collector);

/* `scene` is what a click points at. The role is meaningful for a press or a release. */
KeyRole collector_handle_input(ResponseCollector *collector, const InputEvent *input,
                               const Scene *scene);

/* Once for each frame, after its events: repeats a key of the scale that is held. */
void collector_advance(ResponseCollector *collector, int64_t now_ns);

/* Once events from within the window are no longer expected. Calling it again changes nothing. */
void collector_close(ResponseCollector *collector);

/* What `value` is in expressions: the setting, or the pointer's angle. NAN for other responses. */
double collector_get_value(const ResponseCollector *collector);

/* What a click at that position would select: a choice or an array index, and 0 for a response that
 * takes any position. -1 if it would be ignored. */
int collector_find_hit(const ResponseCollector *collector, const Scene *scene, float x, float y);
