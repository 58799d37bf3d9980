/* The fields of a text whose values are known only during the trial: its responses, the score, and
 * the frame's variables. A column or variable of the same name wins. Private to this directory. */
#pragma once

#include "protocol/spec.h"
#include "trial/phase_scene.h"
#include "trial/trial.h"

typedef enum {
    LIVE_FRAME_VARIABLE,
    LIVE_RESPONSE_VALUE,
    LIVE_RESPONSE_RT,
    LIVE_RESPONSE_ERROR,
    LIVE_MAIN_RT,
    LIVE_SCORE,
    LIVE_TRIAL_COUNT,
    LIVE_PERCENT_CORRECT,
} LiveKind;

enum { LIVE_MAIN_RESPONSE = -1 };

typedef struct {
    Field *field;
    LiveKind kind;
    int response; /* an index among the kind's responses, or LIVE_MAIN_RESPONSE */
} LiveField;

/* A new array of the LiveFields that the text uses in the trial whose fields are set; NULL if there
 * is none. */
GArray *live_fields_find(const Protocol *protocol, const TrialKind *kind, const TextSetting *text);

/* The FrameInput bits on which they depend. */
unsigned live_fields_get_input_mask(const GArray *fields);

/* Evaluates the text as it would be if each of them were 1. If *error is already set, it is kept.
 */
const char *live_fields_format_sample(const GArray *fields, const TextSetting *text,
                                      GString *buffer, GError **error);

/* Evaluates a text between trials, where only the score is known. Errors are as above. */
const char *live_fields_format_score(const GArray *fields, const TextSetting *text, Score score,
                                     GString *buffer, GError **error);

/* What they are evaluated from. */
typedef struct {
    const TrialRecord *record;
    FrameTime time;
    const FrameInputs *inputs;
} LiveState;

/* Replaces the contents of `buffer`, and does not allocate if that has room. A value that is
 * missing, such as the time of a response that did not come, is empty; an expression over it
 * empties the whole text. */
void live_fields_format(const GArray *fields, const TextSetting *text, const LiveState *state,
                        GString *buffer);
