/* Chooses the trials that a model is fitted to. Every trial is selected, counted as omitted for a
 * reason, or causes an error that names it. docs/models.md states the rules. */
#pragma once

#include "analysis/trial_list.h"
#include "observer/fit_images.h"

typedef struct {
    const char *observer; /* NULL if the trials must be of one observer */
    const char *protocol; /* NULL for all */
    bool include_practice;
    const char *const *responses; /* all that may occur, then NULL; empty or NULL if not stated */
    FitPixels pixels;
    const char *log_path; /* for messages; NULL for trials of the study */
} TrialCriteria;

/* A trial counts under the first reason that applies. */
typedef enum {
    OMITTED_OTHER_OBSERVER,
    OMITTED_OTHER_PROTOCOL,
    OMITTED_VOID,
    OMITTED_EXCLUDED,
    OMITTED_PRACTICE,
    OMITTED_NO_RESPONSE,
    OMITTED_OPTIMIZED,
    OMITTED_OTHER_TASK, /* its protocol has other responses, or draws its own stimuli */
    OMITTED_NO_IMAGE,
    OMISSION_REASON_COUNT,
} OmissionReason;

/* It points into the table of the trials. */
typedef struct {
    TrialList *trials; /* each has an image or can be replayed, and one of the task's responses */
    ObserverTask task; /* only its responses are set */
    const char *observer; /* as the trials spell the code; NULL if none has a response */
    int omitted_counts[OMISSION_REASON_COUNT];
    GPtrArray *other_task_protocols; /* the names behind OMITTED_OTHER_TASK */
    char *unanswered_target;         /* one that was never given as a response; or NULL */
} TrialSelection;

TrialSelection *trial_selection_new(const TrialList *trials, const TrialCriteria *criteria,
                                    GError **error);

/* Logs how many trials were omitted, and why. */
void trial_selection_log_omissions(const TrialSelection *selection);

void trial_selection_free(TrialSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialSelection, trial_selection_free)
