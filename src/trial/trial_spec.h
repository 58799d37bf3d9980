/* A resolved trial, in refreshes and pixels. */
#pragma once

#include "scene/frame_inputs.h"
#include "scene/scene.h"
#include "sound/sound.h"
#include "trial/gaze.h"
#include "trial/response.h"

enum {
    TRIAL_MAX_PHASES = 256,
    TRIAL_MAX_RESPONSES = 64,

    /* A press in a response window's last moment arrives a frame or two after it. */
    TRIAL_END_FRAMES = 3,
};

typedef struct Animation Animation;
typedef struct Overlay Overlay;

typedef struct {
    const char *name;
    int frames;                 /* refreshes; at least 1, unless is_skippable */
    int min_frames, max_frames; /* between which `frames` was drawn */
    bool is_skippable;          /* with 0 frames, it is left out of the trial */
    bool until_response;        /* the response whose window it is in ends it early */
    bool until_fixation;        /* trial_end_phase ends it; its expiry voids the trial */
    bool is_unlimited;          /* it has no deadline; after `frames` the run pauses */
    bool begins_interval;       /* it shows a stimulus that the phase before it did not */
    bool alternates_eyes;       /* frame-sequential stereo shows each refresh to one eye */
    int jiggle_px;              /* each frame moves at random by up to this, on each axis */
    Scene scene;                /* on its first refresh; see trial/phase_scene.h */
    const Animation *animation; /* NULL if no setting changes during the phase */
    const Overlay *overlay;     /* NULL if it has none; see trial/overlay.h */
    unsigned input_mask;        /* the FrameInput bits on which its scene or overlay depends */
    FixationWindow fixation;    /* enforced, unless the phase has until_fixation */
    uint8_t marker;             /* sent at its onset; 0 for none */
} Phase;

static inline bool phase_is_skipped(const Phase *phase)
{
    return phase->is_skippable && phase->frames == 0;
}

typedef struct {
    const char *name; /* the item's */
    Sound sound;
    int phase_index;  /* as in trial_spec_get_phase */
    int64_t delay_ns; /* after the phase's first flip */
} SoundCue;

/* The first phase has no stimulus. */
typedef struct {
    Phase phases[TRIAL_MAX_PHASES];
    int phase_count;
    Phase end_phase; /* follows the last phase while an answer may still arrive */
    Phase feedback[OUTCOME_COUNT];
    ResponseSpec responses[TRIAL_MAX_RESPONSES]; /* their windows do not overlap */
    int response_count;
    int main_response;      /* the index of the one that decides the outcome, or -1 */
    const SoundCue *sounds; /* borrowed until the next trial is resolved */
    int sound_count;
    float view_width, view_height; /* of the scenes, in pixels */
    int64_t period_ns;             /* of one refresh */
    int64_t scan_delay_ns;         /* from a flip until the scan reaches the stimulus's center */
    uint64_t seed;                 /* of jitter, jiggle, noise and dither */
    double level; /* NAN if the trial has none; only a simulated observer uses it */
} TrialSpec;

/* Frees the storage of its scenes. */
void trial_spec_clear(TrialSpec *spec);

/* `copy` must be initialized, and gets scenes of its own. */
void trial_spec_copy(TrialSpec *copy, const TrialSpec *spec);

/* Its phases are indexed: `phases`, then `feedback`, then `end_phase`. NULL past the last. */
const Phase *trial_spec_get_phase(const TrialSpec *spec, int index);
int trial_spec_get_phase_index(const TrialSpec *spec, const Phase *phase);

/* The index of the response whose window has the phase of that index, or -1. */
int trial_spec_find_response(const TrialSpec *spec, int phase_index);

/* NULL if it has none. */
const ResponseSpec *trial_spec_get_main_response(const TrialSpec *spec);
