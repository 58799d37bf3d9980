#include "protocol/schema/items.h"

#include "protocol/item_spec.h"
#include "scene/dot_field.h"

const char *const APERTURE_NAMES[] = {[APERTURE_NONE] = "none",
                                      [APERTURE_CIRCLE] = "circle",
                                      [APERTURE_GAUSSIAN] = "gaussian",
                                      [APERTURE_COSINE] = "cosine",
                                      NULL};
const char *const BLEND_MODE_NAMES[] = {[BLEND_OVER] = "over",
                                        [BLEND_ADD] = "add",
                                        [BLEND_MULTIPLY] = "multiply",
                                        [BLEND_REPLACE] = "replace",
                                        NULL};
const char *const CARRIER_NAMES[] = {[CARRIER_SINE] = "sine",
                                     [CARRIER_SQUARE] = "square",
                                     [CARRIER_CHECKERBOARD] = "checkerboard",
                                     [CARRIER_RADIAL] = "radial",
                                     [CARRIER_RADIAL_SQUARE] = "radial-square",
                                     NULL};
const char *const DOT_SHAPE_NAMES[] = {"circle", "square", NULL};
const char *const EYE_NAMES[] = {
    [EYE_BOTH] = "both", [EYE_LEFT] = "left", [EYE_RIGHT] = "right", NULL};
const char *const FIGURE_NAMES[] = {[FIGURE_CIRCLE] = "circle",
                                    [FIGURE_RECTANGLE] = "rectangle",
                                    [FIGURE_LINE] = "line",
                                    [FIGURE_POLYGON] = "polygon",
                                    [FIGURE_CROSS] = "cross",
                                    [FIGURE_ARROW] = "arrow",
                                    NULL};
const char *const FILE_ENCODING_NAMES[] = {"linear", "srgb", NULL};
const char *const LAYOUT_NAMES[] = {
    [LAYOUT_RING] = "ring", [LAYOUT_GRID] = "grid", [LAYOUT_RANDOM] = "random", NULL};
const char *const PLACEMENT_NAMES[] = {
    [PLACEMENT_EXACT] = "exact", [PLACEMENT_PIXEL] = "pixel", NULL};
const char *const POLARITY_NAMES[] = {"single", "mixed", NULL};
const char *const SOUND_CHANNEL_NAMES[] = {[SOUND_CHANNEL_BOTH] = "both",
                                           [SOUND_CHANNEL_LEFT] = "left",
                                           [SOUND_CHANNEL_RIGHT] = "right",
                                           NULL};
const char *const SOUND_NOISE_NAMES[] = {"white", "true", NULL};

static const SettingSchema GABOR_SETTINGS[] = {
    {"contrast", SCHEMA(.scalar = SCALAR_NUMBER, .min = -1, .max = 1, .takes_fields = true),
     "Michelson contrast of the carrier"},
    {"wavelength", &TEMPLATE_LENGTH, "The carrier's period"},
    {"frequency", &TEMPLATE_NUMBER, "Cycles per degree, instead of 'wavelength'"},
    {"orientation", &TEMPLATE_NUMBER, "Degrees clockwise from vertical bars"},
    {"phase", &TEMPLATE_NUMBER, "Degrees; 0 is a cosine at the center"},
    {"sigma", &TEMPLATE_LENGTH, "The SD of the Gaussian window; omit it for a grating"},
    {"carrier", TEMPLATE_WORD(CARRIER_NAMES), "The waveform (default: sine)"},
    {"angular_cycles", &TEMPLATE_NUMBER, "Cycles per turn of a radial carrier"},
    {"cross_phase", &TEMPLATE_NUMBER, "Degrees of phase along the bars, or around the center"},
    {},
};
const ValueSchema GABOR_SCHEMA = {.settings = GABOR_SETTINGS};

static const SettingSchema NOISE_SETTINGS[] = {
    {"contrast", &TEMPLATE_FRACTION, "RMS contrast", .is_required = true},
    {"grain", &TEMPLATE_LENGTH, "The side of a noise cell (default: 1 px)"},
    {"dynamic", &TEMPLATE_BOOLEAN, "New noise on each refresh"},
    {"band", SCHEMA(.element = &TEXT_SCHEMA, .max_count = 2),
     "A band's center or edges, in cycles per degree or as wavelengths; or pink, or 1/f^N"},
    {"octaves", &TEMPLATE_NUMBER, "The width of a band with a center (default: 1)"},
    {"exponent", &TEMPLATE_NUMBER, "The amplitude falls as 1/f to this power"},
    {},
};
const ValueSchema NOISE_SCHEMA = {.settings = NOISE_SETTINGS};

static const SettingSchema DOT_FIELD_SETTINGS[] = {
    {"count", &TEMPLATE_NUMBER, "Dots in each frame", .is_required = true},
    {"coherence", &TEMPLATE_NUMBER, "The fraction of signal dots (default: 1)"},
    {"direction", &TEMPLATE_NUMBER, "Degrees anticlockwise from rightward"},
    {"speed", &TEMPLATE_LENGTH, "A length per second"},
    {"dot_size", &TEMPLATE_LENGTH, "A dot's diameter (default: 2 px)"},
    {"lifetime", &TEMPLATE_DURATION, "The time after which a dot moves to a random position"},
    {"algorithm", TEMPLATE_WORD(DOT_ALGORITHM_NAMES), "How dots move (default: white-noise)"},
    {"polarity", TEMPLATE_WORD(POLARITY_NAMES), "With mixed, half of the dots are dark"},
    {"dot_shape", TEMPLATE_WORD(DOT_SHAPE_NAMES), "The shape of a dot (default: circle)"},
    {"center_size", &TEMPLATE_LENGTH, "The diameter of a stereogram's central disc"},
    {"center_disparity", &TEMPLATE_LENGTH, "The disparity of that disc; positive is near"},
    {},
};
const ValueSchema DOT_FIELD_SCHEMA = {.settings = DOT_FIELD_SETTINGS};

static const SettingSchema SOUND_SETTINGS[] = {
    {"frequency", &TEMPLATE_NUMBER, "A tone's frequency, in Hz"},
    {"noise", WORD_SCHEMA(SOUND_NOISE_NAMES), "White noise"},
    {"file", &TEXT_SCHEMA, "A WAV file beside the protocol"},
    {"duration", &TEMPLATE_DURATION,
     "The sound's duration (default: the file's, or the rest of the phase)"},
    {"ramp", &TEMPLATE_DURATION, "The duration of the raised-cosine ramp at each end"},
    {"delay", &TEMPLATE_DURATION, "The time from the phase's onset; negative to start before it"},
    {"amplitude", &TEMPLATE_NUMBER, "A tone's peak as a fraction of full scale, or a file's gain"},
    {"channel", TEMPLATE_WORD(SOUND_CHANNEL_NAMES), "The ear (default: both)"},
    {},
};
const ValueSchema SOUND_SCHEMA = {.scalar = SCALAR_TEXT, .settings = SOUND_SETTINGS};

static const SettingSchema APERTURE_SETTINGS[] = {
    {"shape", TEMPLATE_WORD(APERTURE_NAMES), "The aperture's profile", .is_required = true},
    {"size", &TEMPLATE_LENGTH, "Its diameter (default: the item's size)", "none circle cosine"},
    {"sigma", &TEMPLATE_LENGTH, "The Gaussian's SD", "none gaussian"},
    {"ramp", &TEMPLATE_FRACTION, "The cosine's fraction of the radius (default: 0.2)",
     "none cosine"},
    {},
};
const ValueSchema APERTURE_SCHEMA = {.scalar = SCALAR_WORD,
                                     .words = APERTURE_NAMES,
                                     .takes_fields = true,
                                     .settings = APERTURE_SETTINGS,
                                     .variant_setting = "shape"};

static const SettingSchema ARRAY_SETTINGS[] = {
    {"count", &TEMPLATE_NUMBER, "The number of elements", .is_required = true},
    {"layout", TEMPLATE_WORD(LAYOUT_NAMES), "How the elements are placed"},
    {"min_distance", &TEMPLATE_LENGTH, "The minimum distance between centers"},
    {"size", &SIZE_SCHEMA, "The region that the layout fills"},
    {"rotation", &TEMPLATE_NUMBER, "Rotates the layout, in degrees clockwise"},
    {"shuffle", &TEMPLATE_BOOLEAN, "Assigns the positions to the elements at random"},
    {"seed", &TEXT_SCHEMA, "Arrays with the same name here have the same random draws"},
    {"variables", &VARIABLES_SCHEMA, "Fields that are drawn for each element"},
    {"radius", &TEMPLATE_LENGTH, "The radius of the ring or disc", "ring random"},
    {"inner_radius", &TEMPLATE_LENGTH, "The radius of a central area without elements", "random"},
    {"columns", &TEMPLATE_NUMBER, "The grid's column count (default: a square)", "grid"},
    {"spacing", &SIZE_SCHEMA, "The distance between the grid's centers", "grid"},
    {},
};
const ValueSchema ARRAY_SCHEMA = {.settings = ARRAY_SETTINGS, .variant_setting = "layout"};

static const SettingSchema SEQUENCE_SETTINGS[] = {
    {"texts", &TEXT_LIST_SCHEMA, "One for each step, or one text that is split at spaces", "steps"},
    {"images", &TEXT_SCHEMA, "A set whose images are the steps, in order of file name"},
    {"where", &TEXT_MAPPING_SCHEMA, "COLUMN: VALUE, which the images must have", "images"},
    {"count", &TEMPLATE_NUMBER, "The number of steps"},
    {"duration", &TEMPLATE_DURATION, "The duration of each step", .is_required = true},
    {"gap", &TEMPLATE_DURATION, "The blank after each step"},
    {"loop", &TEMPLATE_BOOLEAN, "Starts again after the last step"},
    {"variables", &VARIABLES_SCHEMA, "Fields that are drawn for each step"},
    {},
};
const ValueSchema SEQUENCE_SCHEMA = {.name = "sequence",
                                     .settings = SEQUENCE_SETTINGS,
                                     .variant_keys = WORDS("images"),
                                     .default_variant = "steps"};

#define RIMMED "dots shape"
#define INKED RIMMED " text texts dot_field"
#define COLORED INKED " gabor noise"
#define VISIBLE COLORED " image random_image images"

static const ValueSchema POSITION_LIST = {
    .name = "positions", .element = &POSITION_SCHEMA, .min_count = 1};

static const SettingSchema ITEM_SETTINGS[] = {
    {"gabor", &GABOR_SCHEMA, "A grating, with or without a Gaussian window", "gabor noise"},
    {"noise", &NOISE_SCHEMA, "Gaussian noise, alone or added to 'gabor'", "gabor noise"},
    {"shape", TEMPLATE_WORD(FIGURE_NAMES), "A geometric figure", "shape"},
    {"text", &TEXT_SCHEMA, "A text, which may have fields", "text"},
    {"dots", &POSITION_LIST, "A dot at each of these positions", "dots"},
    {"dot_field", &DOT_FIELD_SCHEMA, "Random dots in a disc of diameter 'size'", "dot_field"},
    {"image", &TEXT_SCHEMA, "'stimulus' for the trial's image, or a file beside the protocol",
     "image"},
    {"random_image", &TEXT_SCHEMA, "An image drawn from this set for each trial", "random_image"},
    {"sound", &SOUND_SCHEMA, "A tone, noise or a WAV file, which starts with its phase", "sound"},
    {"sequence", &SEQUENCE_SCHEMA, "Texts, images or copies of the item, one after another",
     RIMMED " text gabor noise image random_image"},
    {"sequence", &SEQUENCE_SCHEMA, "", "texts images", .is_required = true},
    {"array", &ARRAY_SCHEMA, "Copies of the item, each with its 'index'", VISIBLE},
    {"at", &POSITION_SCHEMA, "[right, up] from the screen's center", VISIBLE},
    {"size", &SIZE_SCHEMA, "One length, or [width, height]; for text, the font's size", VISIBLE},
    {"rotation", &TEMPLATE_NUMBER, "Degrees clockwise", VISIBLE},
    {"opacity", &TEMPLATE_FRACTION, "From 0 to 1", VISIBLE},
    {"contrast", &TEMPLATE_NUMBER, "Scales the item about the background", VISIBLE},
    {"aperture", &APERTURE_SCHEMA, "A window over the item", VISIBLE},
    {"blend", TEMPLATE_WORD(BLEND_MODE_NAMES), "How it combines with the items before it", VISIBLE},
    {"placement", TEMPLATE_WORD(PLACEMENT_NAMES), "At its exact position, or on whole pixels",
     VISIBLE},
    {"eye", TEMPLATE_WORD(EYE_NAMES), "The eye that sees it, on a stereo rig", VISIBLE},
    {"disparity", &TEMPLATE_LENGTH, "Positive is near; each eye gets half", VISIBLE},
    {"luminance", &TEMPLATE_FRACTION, "From 0 (darkest) to 1 (brightest)", INKED},
    {"color", &COLOR_SCHEMA, "A CSS name, [r, g, b], or {SPACE: [...]}", COLORED},
    {"colour", &COLOR_SCHEMA, "The same as 'color'", COLORED},
    {"outline", &TEMPLATE_LENGTH, "The width of a rim", RIMMED},
    {"outline_luminance", &TEMPLATE_FRACTION, "The rim's luminance", RIMMED},
    {"outline_color", &COLOR_SCHEMA, "The rim's color", RIMMED},
    {"outline_colour", &COLOR_SCHEMA, "The same as 'outline_color'", RIMMED},
    {"fill", &TEMPLATE_BOOLEAN, "If false, only the outline is drawn", "shape"},
    {"line_width", &TEMPLATE_LENGTH, "The stroke width of a line, cross or arrow (default: 2 px)",
     "shape"},
    {"head_length", &TEMPLATE_LENGTH, "The length of an arrow's head", "shape"},
    {"sides", &TEMPLATE_NUMBER, "The number of sides of a regular polygon", "shape"},
    {"vertices", &POSITION_LIST, "A polygon's vertices, relative to its center", "shape"},
    {"font", &TEXT_SCHEMA, "A font family, or a file beside the protocol", "text texts"},
    {"where", &TEXT_MAPPING_SCHEMA, "COLUMN: VALUE, which the image must have", "random_image"},
    {"encoding", TEMPLATE_WORD(FILE_ENCODING_NAMES), "How the file's values relate to light",
     "image"},
    {},
};
const ValueSchema ITEM_SCHEMA = {.name = "item",
                                 .settings = ITEM_SETTINGS,
                                 .variant_keys =
                                     WORDS("gabor", "noise", "shape", "text", "dots", "dot_field",
                                           "image", "random_image", "sound"),
                                 .default_variant = "texts"};
