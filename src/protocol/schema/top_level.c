#include "protocol/schema/top_level.h"

#include "protocol/schema/analyses.h"
#include "protocol/schema/items.h"
#include "protocol/schema/sessions.h"
#include "protocol/schema/simulation.h"
#include "protocol/schema/trials.h"

static const SettingSchema SETTINGS[] = {
    {"name", &TEXT_SCHEMA, "The protocol's name in a study", .is_required = true},
    {"keys", &KEYS_SCHEMA, "RESPONSE: KEY, for the trial's main response"},
    {"background", &COLOR_SCHEMA, "A luminance or a color (default: 0.5)"},
    {"dither", &BOOLEAN_SCHEMA, "Noisy-bit dithering (default: on if a contrast needs it)"},
    {"variables", &VARIABLES_SCHEMA, "Fields that are drawn or computed for each trial"},
    {"items", SCHEMA(.entry = &ITEM_SCHEMA), "NAME: something that phases show"},
    {"trials", SCHEMA(.entry = SCHEMA(.element = &PHASE_SCHEMA, .min_count = 1)),
     "NAME: the phases of one kind of trial", .is_required = true},
    {"feedback", &FEEDBACK_SCHEMA, "OUTCOME: the phase that follows a trial"},
    {"instructions", &PAGES_SCHEMA, "Pages before each session"},
    {"sessions", SCHEMA(.element = &SESSION_SCHEMA, .min_count = 1),
     "What an observer runs, in order", .is_required = true},
    {"balance", &TEXT_LIST_SCHEMA, "The default columns to balance in sessions of images"},
    {"break_every", &COUNT_SCHEMA, "Trials between breaks, unless a session has its own"},
    {"target_column", &TEXT_SCHEMA, "The column with the correct responses (default: target)"},
    {"counterbalance", &COUNTERBALANCE_SCHEMA, "Varies blocks, sessions or keys across observers"},
    {"analyses", SCHEMA(.element = &ANALYSIS_SCHEMA), "What the report computes"},
    {"simulated_observer", &SIMULATION_SCHEMA, "Who responds in 'tachisto simulate'"},
    {"record_gaze", &BOOLEAN_SCHEMA, "Records the gaze even where no phase needs it"},
    {"response_marker", &RESPONSE_MARKER_SCHEMA,
     "A trigger code for the top-level keys, or RESPONSE: CODE"},
    {"files", &TEXT_LIST_SCHEMA, "Further files to store with the protocol"},
    {"tabulate", &TEXT_LIST_SCHEMA, "Fields by which the report tabulates accuracy"},
    {},
};
const ValueSchema PROTOCOL_SCHEMA = {.settings = SETTINGS};
