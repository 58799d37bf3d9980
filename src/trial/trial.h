/* One trial as a pure state machine: flips and input events in, scenes and a record out. It reads
 * no clock and, between trial_start and its end, allocates nothing.
 *
 *     trial_start(trial, spec);
 *     while ((scene = trial_get_next_scene(trial))) {
 *         show the scene; trial_handle_flip(trial, flip); trial_handle_input(trial, each event);
 *     }
 */
#pragma once

#include "trial/response_collector.h"
#include "trial/trial_spec.h"

enum { TRIAL_MAX_KEYS = 8192 };

typedef struct {
    InputEvent input;
    KeyRole role;
} LoggedKey;

typedef struct {
    const Phase *phase; /* in the record's spec */
    int first_flip;     /* index into the record's flips */
    int frames;         /* refreshes until the next phase began; -1 for the last one shown */
    bool is_exact;      /* the trial is valid only if `frames` is as planned */
} LoggedPhase;

/* What the frame of one flip was drawn from. */
typedef struct {
    FrameInputs inputs;
    unsigned input_mask; /* those that it used */
    int64_t gaze_ns;     /* the time of the gaze sample */
    uint32_t pixel_code; /* as in Scene */
    const char *text;    /* of its overlay, or ""; equal texts in a row share one pointer */
} LoggedFrame;

/* Over valid trials. */
typedef struct {
    int trial_count, correct_count;
} Score;

typedef struct TrialRecord {
    const TrialSpec *spec;                   /* the trial's copy */
    Fault fault;                             /* FAULT_NONE if the trial is valid */
    Fault pause;                             /* why the run must pause or stop now, if it must */
    Response responses[TRIAL_MAX_RESPONSES]; /* one for each of the spec's */
    HoldLog hold_log;
    Outcome outcome; /* of the main response, so far */
    bool timed_out;  /* the trial reached its feedback with that outcome */
    Score earlier_score;

    /* Of the first stimulus's center, or without a stimulus of the main response's window; 0 if it
     * was never shown. */
    int64_t onset_ns;
    int stimulus_frames; /* as measured; -1 if its end was not seen */
    int64_t stimulus_ns;
    LoggedPhase phases[TRIAL_MAX_PHASES + 1 + OUTCOME_COUNT];
    int phase_count;
    LoggedKey keys[TRIAL_MAX_KEYS]; /* presses and releases, of mouse buttons too */
    int key_count;
    Flip *flips;
    LoggedFrame *frames; /* one for each flip */
    int flip_count;
} TrialRecord;

/* NULL if the trial has no main response. */
const Response *trial_record_get_main_response(const TrialRecord *record);

/* As response_format_value, for the main response. */
const char *trial_record_format_value(const TrialRecord *record, char buffer[RESPONSE_NUMBER_SIZE]);

/* False for a trial that was interrupted or aborted before that. */
bool trial_record_reached_feedback(const TrialRecord *record);

typedef struct Trial Trial;

Trial *trial_new(void);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Begins again, with a copy of `spec`. May allocate. */
void trial_start(Trial *trial, const TrialSpec *spec);

/* After trial_start, and before any event: the keys that are down, and where the pointer is. */
void trial_set_input_state(Trial *trial, const InputState *state);

/* The session's score before this trial, for its texts. */
void trial_set_score(Trial *trial, Score score);

/* The gaze position of the next frames, as in FrameInputs, and the time of its sample. */
void trial_set_gaze(Trial *trial, double x, double y, int64_t sample_ns);

/* After trial_start; may allocate. Makes the onset of the phase of that index predictable so many
 * refreshes ahead: a wait before it ends that much later, and feedback comes after `end`. */
void trial_require_lead(Trial *trial, int phase_index, int frames);

/* By how many refreshes trial_set_start must precede the first frame. */
int trial_get_start_lead(const Trial *trial);
void trial_set_start(Trial *trial, int64_t refresh);

/* The refresh on which the phase of that index begins, if no wait ends early and no refresh is
 * missed; -1 if it is past, or is feedback that has not been chosen. Call it before the first
 * frame, or between trial_get_next_scene and trial_handle_flip. */
int64_t trial_predict_onset(const Trial *trial, int phase_index);

/* The frame for the next refresh, or NULL when the trial is over. */
const Scene *trial_get_next_scene(Trial *trial);

/* The phase of that frame, in the record's spec. */
const Phase *trial_get_drawn_phase(const Trial *trial);

/* Sets Scene.pixel_code of that frame, and logs it. */
void trial_set_pixel_code(Trial *trial, uint32_t code);

/* Reports when that frame appeared. */
void trial_handle_flip(Trial *trial, const Flip *flip);

/* Escape and faults end the trial at once and pause the run, and a fault that is found just after
 * the end still voids it. Keys from before the first flip are not recorded. */
void trial_handle_input(Trial *trial, const InputEvent *input);

/* After the trial: a press that reached the kernel, but not the window. It is not logged, and voids
 * the trial if it would have changed a response. */
void trial_handle_undelivered_press(Trial *trial, int key, int64_t time_ns);

/* As an INPUT_FAULT event; nothing for FAULT_NONE. */
void trial_report_fault(Trial *trial, Fault fault);

/* Ends the phase on the screen with the next frame, if it has until_fixation. */
void trial_end_phase(Trial *trial);

/* Voids the trial, and goes on to the feedback for OUTCOME_FIXATION_LOST. The run does not pause.
 */
void trial_abort(Trial *trial, Fault fault);

/* The index of the response that the phase on the screen is collecting; -1 if there is none, or it
 * is complete. */
int trial_get_open_response(const Trial *trial);

/* As collector_find_hit, for that response and the frame on the screen. */
int trial_find_hit(const Trial *trial, float x, float y);

/* Complete once the trial is over; owned by the trial, until the next trial_start. */
const TrialRecord *trial_get_record(const Trial *trial);

/* By how much a time may miss the display's refresh grid and still be trusted. */
static inline int64_t flip_get_tolerance_ns(int64_t period_ns)
{
    return MIN(period_ns / 4, 1500000);
}
