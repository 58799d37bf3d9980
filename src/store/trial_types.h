/* A trial as it is written to the study, and as it is read back. */
#pragma once

#include "base/json.h"
#include "store/run_display.h"
#include "store/sessions.h"
#include "trial/trial.h"

enum { TRIAL_MAX_IMAGES = 2000 }; /* that its items take from sets */

/* What is known of a trial before it is shown. Pointers are borrowed. */
typedef struct {
    int64_t session, run;
    int number, slot; /* from 1 */
    int64_t stimulus;
    uint64_t seed;
    uint64_t stimulus_seed;                     /* of all that is drawn; 0 means `seed` */
    const char *track;                          /* or NULL, and then there is no level */
    char level[32];                             /* as it is filled into the protocol */
    char jittered_frames[8 * TRIAL_MAX_PHASES]; /* of each jittered phase, separated by spaces */
    /* An object of strings, or NULL. Each key is an export column, and overrides the field of that
     * name. */
    const json_t *variables;
    bool ends_session; /* early; known only once the trial has ended */
    int image_count;
    TrialImage images[TRIAL_MAX_IMAGES];
} TrialMetadata;

typedef struct {
    int64_t refresh, time_ns;
    int phase_index; /* among the phases that were shown */
    const char *phase_name;
    int spec_index;      /* for trial_spec_get_phase; -1 before format 4 */
    FrameInputs inputs;  /* 0 where the frame did not use one */
    uint32_t pixel_code; /* as in Scene */
    const char *text;    /* of its overlay, or "" */
} StoredFlip;

/* What it takes to draw a trial again. It owns all that its members point to. */
typedef struct {
    TrialMetadata metadata; /* its stimulus_seed is always set */
    bool valid;
    int format;                             /* that its sitting was run under; 2 stands for 1 too */
    int64_t calibration, right_calibration; /* ids, or 0 */
    RunDisplay display;
    StoredFlip *flips;
    int flip_count; /* 0 if the program died during the trial */
} StoredTrial;
