/* Which items a kind of trial shows, where fields may choose them. */
#pragma once

#include "protocol/spec.h"

/* Bit i stands for the item, or the phase, of index i. */
typedef unsigned _BitInt(PROTOCOL_MAX_ITEMS) ItemMask;
typedef unsigned _BitInt(TRIAL_MAX_PHASES) PhaseMask;

/* The items of one phase in the trial whose fields are set. */
typedef struct {
    uint16_t indices[PROTOCOL_MAX_ITEMS]; /* in drawing order */
    int count;
    ItemMask mask, stimulus_mask;
} ShownItems;

/* As suggestion_format, among the protocol's items. */
const char *protocol_suggest_item(const Protocol *protocol, const char *name);

/* An empty field shows nothing. If *error is already set, it is kept. */
ShownItems phase_list_shown_items(const Protocol *protocol, const PhaseSpec *phase, GError **error);

/* What holds over all of a session's trials, before their feedback. Starts as {}. */
typedef struct {
    PhaseMask stimulus_phases; /* those that show a stimulus item in some trial */
    ItemMask items;            /* those that some trial shows */
} TrialStructure;

/* If false, all trials of that kind have the same items. */
bool trial_kind_has_variable_items(const TrialKind *kind);

/* Adds the trial whose fields are set. It skips names that it cannot evaluate. */
void trial_structure_add(TrialStructure *structure, const Protocol *protocol,
                         const TrialKind *kind);

bool trial_structure_uses_level(const TrialStructure *structure, const Protocol *protocol,
                                const TrialKind *kind);
