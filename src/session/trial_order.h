/* The order of a session's slots: blocks and limits on runs, both in the plan and while void trials
 * are made up. Indices of slots and blocks are from 0. */
#pragma once

#include "session/stimulus_source.h"
#include "store/sessions.h"

typedef struct TrialOrder TrialOrder;

/* The source and the session must outlive it. The session needs no plan yet. */
TrialOrder *trial_order_new(const StimulusSource *source, Session *session, uint64_t seed);
void trial_order_free(TrialOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialOrder, trial_order_free)

/* The counterbalancing of the session's blocks. Its item count is 0 if the study lacks the set. */
CounterbalanceFactor trial_order_get_block_factor(const StimulusSource *source);

/* Rearranges the slots of a new plan. Fails if no order keeps the limits. */
bool trial_order_arrange_plan(TrialOrder *order, GError **error);

/* Whether a plan of the session can be arranged, as far as that is known without an observer. */
bool trial_order_check(const StimulusSource *source, GError **error);

/* Call it once the plan is final, and before the functions below. */
void trial_order_start(TrialOrder *order);

int trial_order_get_block(const TrialOrder *order, int slot);

/* Skips the open slots of that block and of those before it. Returns their number. */
int trial_order_close_block(TrialOrder *order, int block);

/* The same until the session has another trial in its history. There must be an open slot. */
int trial_order_get_next_slot(TrialOrder *order);
