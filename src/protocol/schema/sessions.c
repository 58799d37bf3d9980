#include "protocol/schema/sessions.h"

#include "protocol/schema/trials.h"
#include "protocol/spec.h"

const char *const METHOD_NAMES[] = {[METHOD_STAIRCASE] = "staircase",
                                    [METHOD_QUEST] = "quest",
                                    [METHOD_CONSTANT] = "constant",
                                    "external",
                                    NULL};
const char *const AXIS_NAMES[] = {
    [AXIS_LOG] = "log", [AXIS_LINEAR] = "linear", [AXIS_DB] = "db", [AXIS_SIGNED] = "signed", NULL};
const char *const COUNTERBALANCE_NAMES[] = {[COUNTERBALANCE_NONE] = "none",
                                            [COUNTERBALANCE_LATIN_SQUARE] = "latin-square",
                                            [COUNTERBALANCE_ALL_ORDERS] = "all-orders",
                                            NULL};
const char *const ORDER_NAMES[] = {"shuffled", "sequential", NULL};
const char *const SECOND_PASS_ORDER_NAMES[] = {"shuffled", "same", NULL};

static const SettingSchema STEP_SETTINGS[] = {
    {"down", &NUMBER_LIST_SCHEMA, "The steps after correct responses", .is_required = true},
    {"up", &NUMBER_LIST_SCHEMA, "The steps after wrong responses", .is_required = true},
    {},
};
const ValueSchema STEPS_SCHEMA = {
    .name = "steps", .element = &NUMBER_SCHEMA, .settings = STEP_SETTINGS};

#define BUILT_IN "staircase quest constant"

static const SettingSchema PROCEDURE_SETTINGS[] = {
    {"method", WORD_SCHEMA(METHOD_NAMES), "How each trial's level is chosen", .is_required = true},
    {"name", &TEXT_SCHEMA, "The name of the procedure's tracks", BUILT_IN},
    {"axis", WORD_SCHEMA(AXIS_NAMES), "The spacing of the levels", BUILT_IN},
    {"pse", &TEXT_SCHEMA, "For a PSE: the response that a higher level makes more likely",
     BUILT_IN},
    {"range", SCHEMA(.element = &NUMBER_SCHEMA, .min_count = 2, .max_count = 2),
     "[lowest, highest] level", "staircase quest", .is_required = true},
    {"start", &NUMBER_SCHEMA, "The first level (default: the highest)", "staircase"},
    {"factor", &STEPS_SCHEMA, "Multiplicative steps, the next after each reversal", "staircase"},
    {"step", &STEPS_SCHEMA, "Additive steps, the next after each reversal", "staircase"},
    {"down", &COUNT_SCHEMA, "Consecutive correct responses for a step down", "staircase"},
    {"up", &COUNT_SCHEMA, "Consecutive wrong responses for a step up", "staircase"},
    {"reversals", &COUNT_SCHEMA, "The number of reversals that ends the staircase", "staircase"},
    {"count", &COUNT_SCHEMA, "The number of levels (default: 41)", "quest"},
    {"slopes", &NUMBER_LIST_SCHEMA, "Candidate slopes of the Weibull function", "quest"},
    {"sds", &NUMBER_LIST_SCHEMA, "Candidate SDs, for a PSE or a signed axis", "quest"},
    {"lapses", &NUMBER_LIST_SCHEMA, "Candidate lapse rates (default: 0.02)", "quest"},
    {"chance", &NUMBER_SCHEMA, "The guessing rate (default: from the alternatives)", "quest"},
    {"levels", &NUMBER_LIST_SCHEMA, "The constant stimuli", "constant", .is_required = true},
    {"command", &TEXT_LIST_SCHEMA, "The program and its arguments", "external",
     .is_required = true},
    {"timeout", &DURATION_SCHEMA, "The time limit for each reply (default: 30 s)", "external"},
    {},
};
const ValueSchema PROCEDURE_SCHEMA = {
    .name = "procedure", .settings = PROCEDURE_SETTINGS, .variant_setting = "method"};

static const SettingSchema CRITERION_SETTINGS[] = {
    {"correct", &COUNT_SCHEMA, "The number of correct responses", .is_required = true},
    {"of", &COUNT_SCHEMA, "The number of latest trials that count", .is_required = true},
    {},
};
const ValueSchema CRITERION_SCHEMA = {.settings = CRITERION_SETTINGS};

static const ValueSchema METHOD = {
    .name = "counterbalance_method", .scalar = SCALAR_WORD, .words = COUNTERBALANCE_NAMES};
static const SettingSchema COUNTERBALANCE_SETTINGS[] = {
    {"blocks", &METHOD, "The order of blocks"},
    {"sessions", &METHOD, "The order of sessions"},
    {"keys", &METHOD, "The assignment of keys to responses"},
    {},
};
const ValueSchema COUNTERBALANCE_SCHEMA = {
    .scalar = SCALAR_WORD, .words = COUNTERBALANCE_NAMES, .settings = COUNTERBALANCE_SETTINGS};

static const ValueSchema CONDITION_SOURCE = {
    .name = "conditions", .scalar = SCALAR_TEXT, .entry = &TEXT_LIST_SCHEMA};

#define FIRST_PASS "first-pass"

static const SettingSchema SESSION_SETTINGS[] = {
    {"name", &TEXT_SCHEMA, "The session's name", .is_required = true},
    {"count", &COUNT_SCHEMA, "Runs this many sessions, named NAME-1, NAME-2 and so on"},
    {"trial", &TEXT_SCHEMA, "Which entry of the top-level 'trials' to use", FIRST_PASS},
    {"conditions", SCHEMA(.element = &CONDITION_SOURCE),
     "Table files, or FIELD: VALUES in every combination", FIRST_PASS},
    {"stimuli", &TEXT_SCHEMA, "An image set, instead of 'conditions'", FIRST_PASS},
    {"trials", &COUNT_SCHEMA, "The number of valid trials", FIRST_PASS},
    {"repetitions", &COUNT_SCHEMA, "Trials for each condition, instead of 'trials'", FIRST_PASS},
    {"balance", &TEXT_LIST_SCHEMA, "Columns whose values come equally often", FIRST_PASS},
    {"target_column", &TEXT_SCHEMA, "The column with the correct responses", FIRST_PASS},
    {"weights", &TEXT_SCHEMA, "The column with each condition's relative frequency", FIRST_PASS},
    {"order", WORD_SCHEMA(ORDER_NAMES), "The order of trials (default: shuffled)", FIRST_PASS},
    {"order", WORD_SCHEMA(SECOND_PASS_ORDER_NAMES), "", "repeats"},
    {"max_run", SCHEMA(.entry = &COUNT_SCHEMA),
     "COLUMN: the maximum number of consecutive trials with one value", FIRST_PASS},
    {"blocks_by", &TEXT_LIST_SCHEMA, "Columns that are constant within a block", FIRST_PASS},
    {"block_order", WORD_SCHEMA(ORDER_NAMES), "The order of blocks (default: as 'order')",
     FIRST_PASS},
    {"block_instructions", &PAGES_SCHEMA, "Pages before each block", FIRST_PASS},
    {"counterbalance", &METHOD, "Varies the order of its blocks, or its position, across observers",
     FIRST_PASS},
    {"procedure", SCHEMA(.element = &PROCEDURE_SCHEMA), "Sets $level; several are interleaved",
     FIRST_PASS},
    {"tracks_by", &TEXT_LIST_SCHEMA, "Fields whose values each have a track of the procedure",
     FIRST_PASS},
    {"criterion", &CRITERION_SCHEMA, "Ends the session once enough responses are correct",
     FIRST_PASS},
    {"make_up", &BOOLEAN_SCHEMA, "Repeats void trials (default: true)", FIRST_PASS},
    {"reuse", &BOOLEAN_SCHEMA, "Allows images that the observer has seen", FIRST_PASS},
    {"repeats", &TEXT_SCHEMA, "An earlier session, of which this is a second pass", "repeats"},
    {"practice", &BOOLEAN_SCHEMA, "Leaves the session out of analyses and the default export"},
    {"instructions", &PAGES_SCHEMA, "Pages before the session"},
    {"break_every", &COUNT_SCHEMA, "Trials between breaks"},
    {"wait_for_scanner",
     SCHEMA(.scalar = SCALAR_INTEGER, .words = WORDS("true", "false", "yes", "no")),
     "Waits for a scanner pulse, or for this many"},
    {},
};
const ValueSchema SESSION_SCHEMA = {.name = "session",
                                    .settings = SESSION_SETTINGS,
                                    .variant_keys = WORDS("repeats"),
                                    .default_variant = FIRST_PASS};
