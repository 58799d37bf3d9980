#include "protocol/schema/trials.h"

#include "protocol/spec.h"

const char *const CLICK_MEASURE_NAMES[] = {
    [CLICK_ITEM] = "item", [CLICK_INDEX] = "index", [CLICK_ANGLE] = "angle", NULL};
const char *const KEY_EVENT_NAMES[] = {
    [RESPONSE_KEY] = "press", [RESPONSE_RELEASE] = "release", [RESPONSE_HOLD] = "hold", NULL};
const char *const OUTCOME_NAMES[] = {[OUTCOME_CORRECT] = "correct",
                                     [OUTCOME_WRONG] = "wrong",
                                     [OUTCOME_TIMEOUT] = "timeout",
                                     [OUTCOME_NEUTRAL] = "neutral",
                                     [OUTCOME_FIXATION_LOST] = "fixation_lost",
                                     NULL};
const char *const RESPONSE_TYPE_NAMES[] = {
    [RESPONSE_KEY] = "key",     [RESPONSE_RELEASE] = "release", [RESPONSE_HOLD] = "hold",
    [RESPONSE_CLICK] = "click", [RESPONSE_SLIDER] = "slider",   [RESPONSE_ADJUST] = "adjust",
    [RESPONSE_TEXT] = "text",   [RESPONSE_GAZE] = "gaze",       NULL};
const char *const SCALE_NAMES[] = {"linear", "log", NULL};
const char *const UNTIL_NAMES[] = {
    [UNTIL_RESPONSE] = "response", [UNTIL_FIXATION] = "fixation", NULL};

const ValueSchema KEYS_SCHEMA = {.name = "keys", .element = &TEXT_SCHEMA, .entry = &TEXT_SCHEMA};
const ValueSchema RESPONSE_MARKER_SCHEMA = {.name = "response_marker",
                                            .scalar = SCALAR_INTEGER,
                                            .max = UINT8_MAX,
                                            .entry =
                                                SCHEMA(.scalar = SCALAR_INTEGER, .max = UINT8_MAX)};

static const SettingSchema SCALE_KEY_SETTINGS[] = {
    {"decrease", &TEXT_SCHEMA, "The key that lowers the value", .is_required = true},
    {"increase", &TEXT_SCHEMA, "The key that raises the value", .is_required = true},
    {},
};
const ValueSchema SCALE_KEYS_SCHEMA = {
    .element = &TEXT_SCHEMA, .min_count = 2, .max_count = 2, .settings = SCALE_KEY_SETTINGS};

#define KEYED "key release hold"
#define POINTED "click gaze"
#define SCALED "slider adjust"

static const ValueSchema RANGE = {
    .name = "scale_range", .element = &TEMPLATE_NUMBER, .min_count = 2, .max_count = 2};

static const SettingSchema RESPONSE_SETTINGS[] = {
    {"name", &TEXT_SCHEMA, "The prefix of the response's columns in the export"},
    {"type", WORD_SCHEMA(RESPONSE_TYPE_NAMES), "What the observer does (default: key)"},
    {"target", SCHEMA(.element = &TEXT_SCHEMA, .max_count = 2),
     "The correct value, or 'none' to withhold"},
    {"marker", &RESPONSE_MARKER_SCHEMA, "A trigger code for the response, or CHOICE: CODE"},
    {"keys", &KEYS_SCHEMA, "RESPONSE: KEY, or a list of keys; for a scale, [decrease, increase]",
     KEYED},
    {"keys", &SCALE_KEYS_SCHEMA, "", SCALED},
    {"event", WORD_SCHEMA(KEY_EVENT_NAMES), "The key event that is recorded (default: press)",
     KEYED},
    {"items", &TEXT_LIST_SCHEMA, "The items that may be chosen (default: any position)", POINTED},
    {"measure", WORD_SCHEMA(CLICK_MEASURE_NAMES), "What the response's value is", POINTED},
    {"at", &POSITION_SCHEMA, "The center of the angle, the slider or the text",
     POINTED " slider text"},
    {"tolerance", &TEXT_SCHEMA, "The largest error that is correct", POINTED " " SCALED},
    {"recenter", &BOOLEAN_SCHEMA, "Moves the pointer to the center before the trial", "click"},
    {"pointer", &BOOLEAN_SCHEMA, "Shows the pointer (default: true)", "click"},
    {"dwell", &DURATION_SCHEMA, "How long the gaze must stay on a choice (default: 100 ms)",
     "gaze"},
    {"range", &RANGE, "[lowest, highest]", "slider"},
    {"range", &RANGE, "", "adjust", .is_required = true},
    {"step", &TEMPLATE_NUMBER, "The step between the scale's values", SCALED},
    {"start", SCHEMA(.scalar = SCALAR_NUMBER, .words = WORDS("random"), .takes_fields = true),
     "The initial value", SCALED},
    {"scale", WORD_SCHEMA(SCALE_NAMES), "The spacing of the values (default: linear)", SCALED},
    {"circular", &BOOLEAN_SCHEMA, "The range wraps around", SCALED},
    {"confirm", &TEXT_SCHEMA, "The key that ends it (default: Enter or Space)", SCALED},
    {"mouse", &BOOLEAN_SCHEMA, "The mouse sets the value (default: unless it has 'keys')", SCALED},
    {"length", &TEMPLATE_LENGTH, "The pointer travel that spans the range", SCALED},
    {"labels", &TEXT_LIST_SCHEMA, "Texts along the track", "slider"},
    {"max_length", &COUNT_SCHEMA, "The maximum number of characters", "text"},
    {"size", &TEMPLATE_LENGTH, "The font size", "slider text"},
    {"luminance", &TEMPLATE_FRACTION, "The luminance of the slider or the text", "slider text"},
    {},
};
const ValueSchema RESPONSE_SCHEMA = {.name = "response",
                                     .scalar = SCALAR_TEXT,
                                     .settings = RESPONSE_SETTINGS,
                                     .variant_setting = "type",
                                     .default_variant = "key"};

static const SettingSchema FIXATION_SETTINGS[] = {
    {"at", &POSITION_SCHEMA, "The window's center"},
    {"radius", &TEMPLATE_LENGTH, "The window's radius", .is_required = true},
    {"blink", &TEMPLATE_DURATION, "How long the eye may be missing (default: 300 ms)"},
    {"grace", &TEMPLATE_DURATION, "How long the gaze may be outside (default: 50 ms)"},
    {"hold", &TEMPLATE_DURATION, "How long 'until: fixation' needs it inside (default: 200 ms)"},
    {},
};
const ValueSchema FIXATION_SCHEMA = {
    .scalar = SCALAR_LENGTH, .takes_fields = true, .settings = FIXATION_SETTINGS};

static const ValueSchema PHASE_DURATION = {
    .name = "phase_duration", .element = &TEMPLATE_DURATION, .max_count = 2};
static const ValueSchema MARKER = {
    .name = "marker", .scalar = SCALAR_NUMBER, .max = UINT8_MAX, .takes_fields = true};

#define DISPLAY_SETTINGS                                                                           \
    {"duration", &PHASE_DURATION,                                                                  \
     "Such as 100 ms or 6 frames; [MIN, MAX] is drawn for each trial"},                            \
        {"show", &TEXT_LIST_SCHEMA, "Items, in drawing order"},                                    \
        {"marker", &MARKER, "A trigger code at the onset"},                                        \
        {"background", &COLOR_SCHEMA, "A luminance or a color, instead of the protocol's"},        \
        {"shift", &POSITION_SCHEMA, "Added to the position of every item"},                        \
        {"jiggle", &TEMPLATE_LENGTH, "The maximum random shift of each frame"}

static const SettingSchema PHASE_SETTINGS[] = {
    {"name", &TEXT_SCHEMA, "The phase's name", .is_required = true},
    DISPLAY_SETTINGS,
    {"until", TEMPLATE_WORD(UNTIL_NAMES), "What ends the phase early"},
    {"response", &RESPONSE_SCHEMA,
     "A response of its own, or the name of the one that it continues"},
    {"fixation", &FIXATION_SCHEMA, "A window, or its radius, in which the gaze must stay"},
    {"stimulus", &TEMPLATE_BOOLEAN, "Whether the phase counts as the stimulus"},
    {},
};
const ValueSchema PHASE_SCHEMA = {.name = "phase", .settings = PHASE_SETTINGS};

const ValueSchema FEEDBACK_PHASE_SCHEMA = {
    .name = "feedback_phase", .settings = (const SettingSchema[]){DISPLAY_SETTINGS, {}}};
const ValueSchema FEEDBACK_SCHEMA = {.entry = &FEEDBACK_PHASE_SCHEMA, .keys = OUTCOME_NAMES};

static const SettingSchema PAGE_SETTINGS[] = {
    {"text", &TEXT_SCHEMA, "The page's text"},
    {"image", &TEXT_SCHEMA, "An image file beside the protocol"},
    {"show", &TEXT_LIST_SCHEMA, "Items to show on the page"},
    {},
};
const ValueSchema PAGE_SCHEMA = {.name = "page", .scalar = SCALAR_TEXT, .settings = PAGE_SETTINGS};
const ValueSchema PAGES_SCHEMA = {.name = "pages", .element = &PAGE_SCHEMA};
