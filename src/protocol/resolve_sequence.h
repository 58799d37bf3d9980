/* Evaluates an item's `sequence`; private to this directory. */
#pragma once

#include "protocol/item_scope.h"

typedef struct {
    int count;
    int visible_frame_count, gap_frame_count; /* of each step */
    bool loops;
    GPtrArray *words; /* of a text that is split at spaces; otherwise NULL */
} SequencePlan;

SequencePlan resolve_sequence(const ItemScope *scope);

void sequence_plan_clear(SequencePlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SequencePlan, sequence_plan_clear)

/* Moves the scope to that step, whose text may be in `buffer`. */
void sequence_select_step(ItemScope *scope, const SequencePlan *plan, int index, GString *buffer);
