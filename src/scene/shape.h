/* One draw command. A field that is zero has no effect, so designated initializers suffice. Lengths
 * are pixels of one eye's view. */
#pragma once

#include "color/rgb.h"
#include "scene/rect.h"

#include <stdint.h>

typedef enum {
    SHAPE_BOX,     /* a rectangle of one color; a line is a rotated box */
    SHAPE_ELLIPSE, /* inscribed in the box */
    SHAPE_CROSS,   /* two bars of stroke_px that span the box */
    SHAPE_ARROW,   /* points right: a shaft of stroke_px, and a head as high as the box */
    SHAPE_POLYGON, /* simple; its points are in units of the box's size, from -0.5 to 0.5 */
    SHAPE_IMAGE,   /* a gray, RGB or RGBA texture, stretched bilinearly over the box */
    SHAPE_TEXT,    /* one color through a gray texture of coverage, stretched likewise */
    SHAPE_PATTERN, /* background x (1 + color x (carrier + noise)), for each gun */
    SHAPE_DOTS,    /* dots of one color; its points are their centers, in pixels, within the box */
    SHAPE_DRIVE,   /* `color` as drive levels on whole pixels, over all else; not calibrated */
} ShapeKind;

/* How a shape combines with the light beneath it. */
typedef enum {
    BLEND_OVER,     /* covers by its ink; a Gabor's ink is its window */
    BLEND_ADD,      /* adds its difference from the background */
    BLEND_MULTIPLY, /* scales by its color; a pattern scales by 1 + its contrast */
    BLEND_REPLACE,  /* covers its whole box, with the background where it has no ink */
} BlendMode;

typedef enum { EYE_BOTH, EYE_LEFT, EYE_RIGHT } Eye;

typedef enum {
    APERTURE_NONE,
    APERTURE_CIRCLE,   /* 1 inside the radii, with an antialiased edge */
    APERTURE_GAUSSIAN, /* the radii are standard deviations */
    APERTURE_COSINE,   /* 1 in the middle, and half a cosine down to 0 at the radii */
} ApertureKind;

/* Scales a shape's opacity. It is centered on the box, and rotates with it. */
typedef struct {
    ApertureKind kind;
    float radius_x, radius_y;
    float ramp_fraction; /* APERTURE_COSINE: of the radius, above 0; 1 gives a Hann window */
} Aperture;

/* With u = wave . (x, y) + phase, and v = cross_wave . (x, y) + cross_phase. Square edges are
 * averaged over the pixel; sinusoids are sampled at its center. */
typedef enum {
    CARRIER_SINE,         /* cos u */
    CARRIER_SQUARE,       /* sign cos u */
    CARRIER_CHECKERBOARD, /* sign cos u x sign cos v */
    /* cos u x cos v, with u = hypot(wave_x x, wave_y y) + phase, and v = angular_cycles x the angle
     * anticlockwise from rightward + cross_phase. Rings, spokes, or both. */
    CARRIER_RADIAL,
    CARRIER_RADIAL_SQUARE, /* sign cos u x sign cos v, likewise: a dartboard */
} CarrierKind;

/* A texel of a contrast texture is NOISE_TEXEL_ZERO + NOISE_TEXELS_PER_SD x its value in SDs. */
enum { NOISE_TEXEL_ZERO = 32768, NOISE_TEXELS_PER_SD = 4096 };

/* A carrier in a Gaussian window, plus noise, in contrast. x and y run right and up from the center
 * of the box, and rotate with it. */
typedef struct {
    float contrast;
    CarrierKind carrier;
    float wave_x, wave_y;                          /* radians per pixel */
    float phase;                                   /* at the center, in radians */
    float cross_wave_x, cross_wave_y, cross_phase; /* likewise */
    float angular_cycles;                          /* in a full turn */
    float inverse_sigma_x, inverse_sigma_y;        /* of the window, per pixel; 0 for a grating */

    float noise_contrast; /* RMS */
    int grain_px;         /* cells start at the box's top left pixel */
    uint32_t seed;        /* of white Gaussian noise */
    bool is_dynamic;      /* the noise is new on each refresh */
    /* In place of white noise: the contrast texture in `slot`, tiled, one texel to a cell. If
     * is_dynamic, each refresh shifts it cyclically by a random number of texels. */
    bool has_noise_texture;
} ShapePattern;

typedef struct {
    float width, height; /* of each dot */
    bool is_square;      /* or else an ellipse */
    bool is_bipolar;     /* odd-numbered dots have the ink mirrored about the background */
} DotStyle;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): grouped by meaning */
    ShapeKind kind;
    BlendMode blend;
    Rect box;       /* before rotation and disparity */
    float rotation; /* radians clockwise, about the center of the box */
    Eye eye;
    float disparity_px; /* the left eye's copy moves right by half of it, and the right's left */

    Rgb color;          /* of the ink; for a pattern, each gun's contrast per unit of contrast */
    float transparency; /* 1 - opacity */
    float attenuation;  /* 1 - contrast: moves the ink towards the background; 2 inverts it */
    Aperture aperture;

    /* SHAPE_BOX to SHAPE_POLYGON */
    float outline_px; /* a rim within the edge */
    Rgb outline_color;
    bool is_hollow;  /* only the rim is drawn */
    float stroke_px; /* SHAPE_CROSS, SHAPE_ARROW */
    float head_px;   /* SHAPE_ARROW: the head's length */

    /* SHAPE_POLYGON, SHAPE_DOTS: a range of the scene's points, right and down from the center of
     * the box. */
    int first_point, point_count;
    DotStyle dot; /* SHAPE_DOTS */
    int slot;     /* SHAPE_IMAGE, SHAPE_TEXT, and a contrast texture */
    /* SHAPE_TEXT, on whole pixels: it shows the texels from atlas_origin on, one to a pixel. */
    bool is_atlas_region;
    Vector2 atlas_origin;
    ShapePattern pattern; /* SHAPE_PATTERN */

    int item;        /* the index of the protocol's item that it draws */
    int array_index; /* of the element, if that item is an array */
} Shape;

enum { SHAPE_MAX_VERTICES = 256, ARROW_VERTEX_COUNT = 7 };

static inline bool shape_is_visible_to(const Shape *shape, Eye eye)
{
    return shape->eye == EYE_BOTH || eye == EYE_BOTH || shape->eye == eye;
}

/* Whether it draws into that eye's linear light. */
static inline bool shape_is_composited(const Shape *shape, Eye eye)
{
    return shape->kind != SHAPE_DRIVE && shape_is_visible_to(shape, eye) && shape->box.width > 0 &&
           shape->box.height > 0;
}

/* That eye's half of the disparity, in pixels rightward, and the box moved by it. */
float shape_get_eye_shift(const Shape *shape, Eye eye);
Rect shape_get_eye_box(const Shape *shape, Eye eye);

/* A 2 x 2 matrix: (x, y) becomes (xx x + xy y, yx x + yy y). */
typedef struct {
    float xx, xy, yx, yy;
} Matrix2;

/* From offsets in the unrotated box to offsets on the screen, both right and down from its center.
 * Its determinant is 1. */
Matrix2 shape_get_rotation(const Shape *shape, float pixel_aspect_ratio);

/* The outline of a SHAPE_ARROW, in the units of a polygon's points. */
void shape_get_arrow_vertices(const Shape *shape, Vector2 vertices[ARROW_VERTEX_COUNT]);
