/* How the eyes' views become one framebuffer: the rig file's `stereo`, `encoding` and `pixel_mode`
 * (docs/stereo.md). Scenes are laid out in the pixels of one view. All zero is a plain display. */
#pragma once

#include "base/json.h"
#include "scene/shape.h"

typedef enum {
    STEREO_NONE,
    STEREO_SIDE_BY_SIDE,     /* the left half is the left eye's */
    STEREO_TOP_BOTTOM,       /* the top half is the left eye's */
    STEREO_ROWS,             /* even rows, counted from 0 at the top, are the left eye's */
    STEREO_ANAGLYPH,         /* each eye's luminance drives its own guns */
    STEREO_FRAME_SEQUENTIAL, /* even refreshes are the left eye's */
} StereoMode;

typedef enum {
    OUTPUT_NATIVE,
    OUTPUT_PSEUDO_GRAY, /* guns that differ by one code give luminances between the grays */
    OUTPUT_MONO_PLUS,   /* 16 bits of gray: the high byte in red, the low byte in green */
    OUTPUT_COLOR_PLUS,  /* 16 bits a gun: high bytes in even columns, low bytes in odd ones */
} OutputEncoding;

/* The rig file's words, by value; each list ends with NULL. */
extern const char *const STEREO_MODE_NAMES[];
extern const char *const OUTPUT_ENCODING_NAMES[];

enum { VIEW_LEFT, VIEW_RIGHT, VIEW_COUNT };

static inline Eye view_get_eye(int view)
{
    return view == VIEW_LEFT ? EYE_LEFT : EYE_RIGHT;
}

/* "left" or "right"; NULL for EYE_BOTH. */
static inline const char *eye_get_name(Eye eye)
{
    return (const char *[]){[EYE_LEFT] = "left", [EYE_RIGHT] = "right"}[eye];
}

/* The settings of one eye's view. */
typedef struct {
    bool is_mirrored;             /* left to right, for an eye that looks through one mirror */
    int offset_x_px, offset_y_px; /* of its center in the framebuffer, right and up */
    double crosstalk;             /* the fraction of the other view's light that this eye gets */
    double anaglyph_gains[3];     /* linear, of red, green and blue */
} ViewSettings;

typedef struct {
    StereoMode stereo;
    bool swaps_eyes;    /* exchanges the halves, the rows or the refreshes */
    bool is_stretched;  /* the display stretches each half over the whole screen */
    bool has_blue_line; /* the bottom rows mark the eye, for the shutter glasses' emitter */
    ViewSettings views[VIEW_COUNT];
    OutputEncoding encoding;
    bool has_pixel_mode; /* the top left pixel is Scene.pixel_code */
    Eye calibrated_eye;  /* while one eye's display is measured, the other's view is black */
} OutputFormat;

typedef struct {
    int width_px, height_px;
    int stretch_x, stretch_y; /* 2 on an axis that the display stretches, and otherwise 1 */
} ViewSize;

/* One eye's view, for a framebuffer of that size. Offsets shrink it, so that all of it is shown. */
ViewSize output_format_get_view_size(const OutputFormat *format, int width_px, int height_px);

/* The bits to which a drive level is rounded, in a framebuffer of `framebuffer_bits`. */
int output_format_get_drive_bits(const OutputFormat *format, int framebuffer_bits);

/* Whether it shows the luminance of a scene and not its color. */
bool output_format_is_monochrome(const OutputFormat *format);

bool output_format_has_crosstalk(const OutputFormat *format);

/* A view is driven by own x its difference from the background + other x the other view's. */
typedef struct {
    double own, other;
} CrosstalkWeights;

CrosstalkWeights output_format_get_crosstalk_weights(const OutputFormat *format, int view);

/* A new object, as it is stored with each run. NULL, or any missing key, parses as zero. */
json_t *output_format_to_json(const OutputFormat *format);
OutputFormat output_format_from_json(const json_t *object);
