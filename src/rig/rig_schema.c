#include "rig/rig_schema.h"

#include "scene/output_format.h"

#include <stddef.h>
#include <stdint.h>

const char *const ANAGLYPH_NAMES[] = {"red-cyan", "red-green", "red-blue", "green-magenta", NULL};
const char *const BACKEND_NAMES[] = {"auto", "x11", "wayland", "kms", NULL};
const char *const BIT_DEPTH_NAMES[] = {"auto", "8", "10", NULL};
const char *const GAZE_CALIBRATION_NAMES[] = {"full", "validate", "none", NULL};
const char *const GAZE_COORDINATE_NAMES[] = {"pixels", "normalized", "normalized-up", "centered",
                                             NULL};
const char *const GAZE_EYE_NAMES[] = {"cyclopean", "left", "right", NULL};
const char *const GAZE_POINT_COUNT_NAMES[] = {"9", "5", "13", NULL};
const char *const GAZE_TIMESTAMP_NAMES[] = {"stream", "arrival", NULL};
const char *const MIRROR_NAMES[] = {"both", "left", "right", "none", NULL};
const char *const SCAN_NAMES[] = {"raster", "instant", NULL};

static const char *const EYES[] = {"left", "right", NULL};
const ValueSchema EYE_PAIR_SCHEMA = {.keys = EYES};

static const ValueSchema MIRROR = {.name = "mirror",
                                   .scalar = SCALAR_BOOLEAN,
                                   .words = MIRROR_NAMES,
                                   .entry = &MIRROR,
                                   .keys = EYES};
static const ValueSchema OFFSET = {
    .name = "offset", .element = &LENGTH_SCHEMA, .max_count = 2, .entry = &OFFSET, .keys = EYES};
static const ValueSchema CROSSTALK = {
    .name = "crosstalk", .scalar = SCALAR_NUMBER, .max = 1, .entry = &CROSSTALK, .keys = EYES};
static const ValueSchema ANAGLYPH_COLORS = {
    .name = "anaglyph_colors",
    .scalar = SCALAR_WORD,
    .words = ANAGLYPH_NAMES,
    .entry = SCHEMA(.element = &NUMBER_SCHEMA, .min_count = 3, .max_count = 3),
    .keys = EYES};

#define HALVED "side-by-side top-bottom"
#define STEREOSCOPIC HALVED " rows anaglyph frame-sequential"

static const SettingSchema STEREO_SETTINGS[] = {
    {"mode", WORD_SCHEMA(STEREO_MODE_NAMES), "How the two views share the screen",
     .is_required = true},
    {"swap", &BOOLEAN_SCHEMA, "Exchanges the eyes", STEREOSCOPIC},
    {"mirror", &MIRROR, "The views that are flipped left to right", STEREOSCOPIC},
    {"offset", &OFFSET, "Moves the views, in whole pixels", STEREOSCOPIC},
    {"crosstalk", &CROSSTALK, "The fraction of the other view that each eye gets", STEREOSCOPIC},
    {"stretched", &BOOLEAN_SCHEMA, "The display stretches each half over the screen", HALVED},
    {"colors", &ANAGLYPH_COLORS, "The filters' colors, or each eye's gains", "anaglyph"},
    {"colours", &ANAGLYPH_COLORS, "The same as 'colors'", "anaglyph"},
    {"blue_line", &BOOLEAN_SCHEMA, "Marks the eye in the bottom rows", "frame-sequential"},
    {},
};
const ValueSchema STEREO_SCHEMA = {.scalar = SCALAR_WORD,
                                   .words = STEREO_MODE_NAMES,
                                   .settings = STEREO_SETTINGS,
                                   .variant_setting = "mode"};

static const SettingSchema AUDIO_SETTINGS[] = {
    {"device", &TEXT_SCHEMA, "An ALSA device, such as \"hw:1,0\""},
    {"lag", &DURATION_SCHEMA, "The measured delay of the converter and the amplifier"},
    {"capture", &TEXT_SCHEMA, "The ALSA device that records, to measure the lag"},
    {},
};
const ValueSchema AUDIO_SCHEMA = {.scalar = SCALAR_TEXT, .settings = AUDIO_SETTINGS};

static const ValueSchema EYE_CHANNELS = {
    .name = "eye_channels", .element = &COUNT_SCHEMA, .max_count = 2};
static const SettingSchema CHANNEL_SETTINGS[] = {
    {"x", &EYE_CHANNELS, "The horizontal position's index, for each eye", .is_required = true},
    {"y", &EYE_CHANNELS, "The vertical position's index, for each eye", .is_required = true},
    {"pupil", &EYE_CHANNELS, "The pupil size's index, for each eye"},
    {"confidence", &EYE_CHANNELS, "The confidence's index, for each eye"},
    {},
};
const ValueSchema GAZE_CHANNELS_SCHEMA = {
    .element = &COUNT_SCHEMA, .min_count = 2, .max_count = 3, .settings = CHANNEL_SETTINGS};

static const SettingSchema GAZE_SETTINGS[] = {
    {"stream", &TEXT_SCHEMA, "The LSL stream's name, or 'mouse'"},
    {"host", &TEXT_SCHEMA, "The computer that sends it"},
    {"channels", &GAZE_CHANNELS_SCHEMA, "[x, y] or [x, y, pupil], as indices from 0"},
    {"eye", WORD_SCHEMA(GAZE_EYE_NAMES), "The recorded eye, for BIDS"},
    {"coordinates", WORD_SCHEMA(GAZE_COORDINATE_NAMES),
     "The stream's units, without a full calibration"},
    {"timestamps", WORD_SCHEMA(GAZE_TIMESTAMP_NAMES), "The source of each sample's time"},
    {"timeout", &DURATION_SCHEMA,
     "Without samples, after which the tracker is lost (default: 500 ms)"},
    {"calibration", WORD_SCHEMA(GAZE_CALIBRATION_NAMES), "What is done before a session"},
    {"points", WORD_SCHEMA(GAZE_POINT_COUNT_NAMES), "The number of calibration targets"},
    {"point_duration", &DURATION_SCHEMA, "At each target (default: 1.5 s)"},
    {"max_error", &LENGTH_SCHEMA, "The limit for the mean validation error (default: 1 deg)"},
    {},
};
const ValueSchema GAZE_SCHEMA = {.scalar = SCALAR_TEXT, .settings = GAZE_SETTINGS};

#define BAUD_SETTING {"baud", &COUNT_SCHEMA, "The serial port's speed (default: 115200)"}

static const SettingSchema PHOTODIODE_SETTINGS[] = {
    {"left", &LENGTH_SCHEMA, "The patch's distance from the left edge, in px"},
    {"top", &LENGTH_SCHEMA, "The patch's distance from the top edge, in px"},
    {"size", &LENGTH_SCHEMA, "The patch's side (default: 64 px)"},
    {"port", &TEXT_SCHEMA, "The photodiode's serial port"},
    BAUD_SETTING,
    {},
};
const ValueSchema PHOTODIODE_SCHEMA = {.settings = PHOTODIODE_SETTINGS};

static const SettingSchema PHOTOMETER_SETTINGS[] = {
    {"model", &TEXT_SCHEMA, "As for 'tachisto calibrate all --photometer'"},
    {"port", &TEXT_SCHEMA, "The photometer's serial port"},
    {},
};
const ValueSchema PHOTOMETER_SCHEMA = {.settings = PHOTOMETER_SETTINGS};

static const SettingSchema SCANNER_SETTINGS[] = {
    {"key", &TEXT_SCHEMA, "The key that each pulse types"},
    {"port", &TEXT_SCHEMA, "The serial port of the pulses, instead of a key"},
    BAUD_SETTING,
    {"byte", SCHEMA(.scalar = SCALAR_INTEGER, .max = UINT8_MAX),
     "The byte that is a pulse (default: any)"},
    {},
};
const ValueSchema SCANNER_SCHEMA = {.settings = SCANNER_SETTINGS};

static const SettingSchema TRIGGER_SETTINGS[] = {
    {"port", &TEXT_SCHEMA, "A serial or parallel port", .is_required = true},
    BAUD_SETTING,
    {},
};
const ValueSchema TRIGGER_SCHEMA = {.settings = TRIGGER_SETTINGS};

static const SettingSchema RIG_SETTINGS[] = {
    {"width", &LENGTH_SCHEMA, "The picture's width, in mm or cm"},
    {"height", &LENGTH_SCHEMA, "The picture's height, in mm or cm"},
    {"distance", &LENGTH_SCHEMA, "The viewing distance, in mm or cm"},
    {"backend", WORD_SCHEMA(BACKEND_NAMES), "How the display is driven (default: auto)"},
    {"output", &TEXT_SCHEMA, "A name from 'tachisto displays' (default: the primary output)"},
    {"mode", &TEXT_SCHEMA, "Such as 1024x768 at 85 Hz"},
    {"refresh_hz", &NUMBER_SCHEMA, "The required refresh rate"},
    {"monitor", &TEXT_SCHEMA, "The name that calibrations are tied to (default: from the EDID)"},
    {"bits", WORD_SCHEMA(BIT_DEPTH_NAMES), "Bits per gun (default: auto)"},
    {"scan", WORD_SCHEMA(SCAN_NAMES), "How a frame appears (default: raster)"},
    {"warm_up", &DURATION_SCHEMA, "How long the monitor must have been on (default: 30 min)"},
    {"calibration_life", &DURATION_SCHEMA,
     "The age at which a calibration gets a warning (default: 30 days)"},
    {"photometer", &PHOTOMETER_SCHEMA, "The default for 'tachisto calibrate'"},
    {"photodiode", &PHOTODIODE_SCHEMA, "A patch that is white during the stimulus"},
    {"button_boxes", &TEXT_LIST_SCHEMA, "Input devices to read directly"},
    {"stereo", &STEREO_SCHEMA, "The stereo mode, and its options"},
    {"encoding", WORD_SCHEMA(OUTPUT_ENCODING_NAMES), "For more than 8 bits through an 8-bit link"},
    {"encoding", WORD_SCHEMA(WORDS("pseudo-grey", "colour++")), ""},
    {"audio", &AUDIO_SCHEMA, "The sound card"},
    {"gaze", &GAZE_SCHEMA, "The eye tracker's LSL stream, or 'mouse'"},
    {"trigger", &TRIGGER_SCHEMA, "The port for trigger codes"},
    {"markers", &TEXT_SCHEMA, "The name of an LSL outlet for markers"},
    {"pixel_mode", &BOOLEAN_SCHEMA, "Sends trigger codes in the top left pixel, for VPixx"},
    {"pulse_width", &DURATION_SCHEMA, "The duration of a trigger pulse (default: 5 ms)"},
    {"scanner", &SCANNER_SCHEMA, "The source of an MRI scanner's pulses"},
    {},
};
const ValueSchema RIG_SCHEMA = {.settings = RIG_SETTINGS};
