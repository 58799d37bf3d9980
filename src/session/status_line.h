/* The experimenter's view of a sitting: one status message after each trial. */
#pragma once

#include "protocol/protocol.h"

enum { STATUS_RECENT_ANSWERS = 20 };

/* Counts of one sitting. Starts as {}. */
typedef struct {
    int trial_count, valid_count;
    int timed_out_count, judged_count, correct_count; /* of the valid trials */
    int void_counts[FAULT_COUNT];
    int choice_counts[RESPONSE_MAX_CHOICES], choice_total; /* of the main response */
    const char *commonest_choice;                          /* its name, or NULL */
    int commonest_count;
    bool recent_answers[STATUS_RECENT_ANSWERS]; /* whether each was correct, as a ring buffer */
} TrialCounts;

void trial_counts_add(TrialCounts *counts, const TrialRecord *record);

/* Between trials only. */
void status_line_log(const TrialCounts *counts, int filled_slot_count, int slot_count);
