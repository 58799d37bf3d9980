/* An item as it is compiled from a protocol (docs/items.md). All memory belongs to the Protocol. */
#pragma once

#include "protocol/color_setting.h"
#include "protocol/variables.h"
#include "sound/sound.h"

enum {
    PROTOCOL_MAX_ITEMS = 1000,
    PHASE_MAX_ELEMENTS = 100000, /* each dot of `dots`, array element and sequence step is one */
};

/* Lengths from the screen's center; y grows upward. */
typedef struct {
    NumberSetting x, y;
} PositionSetting;

typedef enum {
    ITEM_STIMULUS,
    ITEM_RANDOM_IMAGE,
    ITEM_IMAGE_FILE, /* beside the protocol */
    ITEM_MOVIE,      /* the images of a set, in order, as the steps of a sequence */
    ITEM_DOTS,
    ITEM_TEXT,
    ITEM_PATTERN,
    ITEM_SHAPE,
    ITEM_DOT_FIELD,
    ITEM_SOUND,
} ItemKind;

typedef enum { PLACEMENT_EXACT, PLACEMENT_PIXEL } Placement;

typedef struct {
    bool is_given;                /* or else the noise is white */
    int frequency_count;          /* 0 for all, 1 for the band's center, or 2 for its edges */
    NumberSetting frequencies[2]; /* cycles a degree, or wavelengths */
    NumberSetting octaves, exponent;
} NoiseBandSettings;

typedef struct {
    bool has_gabor, has_noise;
    ChoiceSetting carrier; /* a CarrierKind */
    NumberSetting contrast;
    NumberSetting wavelength, frequency; /* one is given, unless the carrier is only spokes */
    NumberSetting sigma;                 /* 0 gives a grating */
    NumberSetting orientation, phase, cross_phase; /* degrees */
    NumberSetting angular_cycles;
    NumberSetting noise_contrast, grain;
    ChoiceSetting is_dynamic;
    NoiseBandSettings band;
} PatternSettings;

typedef enum {
    FIGURE_CIRCLE,
    FIGURE_RECTANGLE,
    FIGURE_LINE,
    FIGURE_POLYGON,
    FIGURE_CROSS,
    FIGURE_ARROW,
} FigureKind;

typedef struct {
    ChoiceSetting figure; /* a FigureKind */
    ChoiceSetting is_filled;
    NumberSetting line_width, head_length;
    NumberSetting side_count; /* of a regular polygon */
    PositionSetting *vertices;
    int vertex_count;
} ShapeSettings;

typedef struct {
    ChoiceSetting kind; /* an ApertureKind */
    NumberSetting size; /* a diameter, or a Gaussian's SD */
    NumberSetting ramp;
} ApertureSettings;

typedef struct {
    NumberSetting count, coherence, direction, speed, dot_size, lifetime;
    NumberSetting center_size, center_disparity;
    ChoiceSetting algorithm; /* a DotAlgorithm */
    ChoiceSetting is_bipolar, is_square;
} DotFieldSettings;

typedef struct {
    SoundKind kind;
    NumberSetting frequency; /* SOUND_TONE */
    TextSetting file;        /* SOUND_RECORDING */
    NumberSetting amplitude, duration, ramp, delay;
    ChoiceSetting channel; /* a SoundChannel */
} SoundSettings;

typedef enum { LAYOUT_RING, LAYOUT_GRID, LAYOUT_RANDOM } ArrayLayout;

typedef struct {
    NumberSetting count;
    ChoiceSetting layout; /* an ArrayLayout */
    NumberSetting min_distance, width, height, radius, inner_radius;
    NumberSetting column_count, spacing_x, spacing_y;
    NumberSetting rotation;
    ChoiceSetting is_shuffled;
    const char *seed_name; /* arrays with the same name draw the same random numbers */
    VariableList variables;
} ArraySettings;

typedef struct {
    NumberSetting count;
    NumberSetting duration, gap; /* of each step, and of the blank after it */
    ChoiceSetting loops;
    TextSetting *texts; /* one for each step; or one in all, which is split at spaces */
    int text_count;
    bool splits_text;
    VariableList variables;
} SequenceSettings;

typedef struct {
    const char *name, *location;
    ItemKind kind;
    bool depends_on_level;
    PositionSetting at;
    NumberSetting width, height; /* 0 is the default size; a font's size is in `width` */
    ChoiceSetting blend;         /* a BlendMode */
    ChoiceSetting placement;     /* a Placement */
    NumberSetting rotation, opacity, contrast;
    ApertureSettings aperture;
    ChoiceSetting eye; /* an Eye */
    NumberSetting disparity;
    NumberSetting luminance; /* if `color` is omitted */
    ColorSetting color;
    ArraySettings *array;       /* or NULL */
    SequenceSettings *sequence; /* or NULL */

    /* ITEM_RANDOM_IMAGE, ITEM_MOVIE: images of the set that have these values in these columns. */
    TextSetting set;
    FieldList where_columns;
    TextSetting where_values[PROTOCOL_MAX_LISTED_FIELDS];

    TextSetting file;       /* ITEM_IMAGE_FILE */
    ChoiceSetting encoding; /* of that: 0 for linear, 1 for sRGB, or -1 */

    TextSetting text, font;
    PatternSettings pattern;
    ShapeSettings shape;
    DotFieldSettings dot_field;
    SoundSettings sound;

    PositionSetting *dots;
    int dot_count;
    NumberSetting outline, outline_luminance; /* ITEM_DOTS, ITEM_SHAPE */
    ColorSetting outline_color;
} Item;

/* Whether the item makes a phase count as the stimulus by default. */
bool item_is_stimulus(const Item *item);

/* Whether it shows the trial's stimulus, images of a set, or an image file. */
bool item_is_image(const Item *item);

/* Whether it may show a contrast or a luminance that lies between two codes by design. */
bool item_needs_dither(const Item *item);

/* Whether it depends on the trial's element seed. */
bool item_has_random_elements(const Item *item);

/* A new list of the values that its images must have, for the trial whose fields are set. If
 * *error is already set, it is kept. */
char **item_evaluate_where(const Item *item, GError **error);

/* Frees what the protocol's list of allocations does not hold. */
void item_clear(Item *item);
