/* One copy of an item in one phase: a dot of `dots`, an element of an array, a step of a sequence,
 * or the whole item. It holds its evaluated settings, and turns them into a Shape, both when the
 * trial is resolved and on each refresh. Private to this directory. */
#pragma once

#include "protocol/dynamic_value.h"
#include "protocol/resolver_types.h"
#include "scene/dot_field.h"

/* The groups of a shape's fields that are computed together. */
enum {
    PART_GEOMETRY = 1 << 0,
    PART_PHASE = 1 << 1,
    PART_STRENGTH = 1 << 2, /* contrasts and opacity */
    PART_COLOR = 1 << 3,
    PART_ALL = (1 << 4) - 1,
};

/* Indices of an element's values, in the order of their parts. A y follows its x. */
typedef enum {
    PARAMETER_X,
    PARAMETER_Y,
    PARAMETER_SHIFT_X,
    PARAMETER_SHIFT_Y,
    PARAMETER_WIDTH,
    PARAMETER_HEIGHT,
    PARAMETER_OUTLINE,
    PARAMETER_DOT_X,
    PARAMETER_DOT_Y,
    PARAMETER_LAYOUT_X, /* the length that Element.layout.x counts */
    PARAMETER_LAYOUT_Y,
    PARAMETER_LAYOUT_ROTATION,
    PARAMETER_ROTATION,
    PARAMETER_DISPARITY,
    PARAMETER_LINE_WIDTH,
    PARAMETER_HEAD_LENGTH,
    PARAMETER_APERTURE_SIZE,
    PARAMETER_APERTURE_RAMP,
    PARAMETER_WAVELENGTH,
    PARAMETER_FREQUENCY,
    PARAMETER_SIGMA,
    PARAMETER_ORIENTATION,
    PARAMETER_ANGULAR_CYCLES,
    PARAMETER_GRAIN,
    PARAMETER_DOT_SIZE,
    PARAMETER_CENTER_SIZE,
    PARAMETER_CENTER_DISPARITY,
    PARAMETER_SPEED,
    PARAMETER_DIRECTION,
    PARAMETER_COHERENCE,

    PARAMETER_PHASE,
    PARAMETER_CROSS_PHASE,

    PARAMETER_OPACITY,
    PARAMETER_CONTRAST,
    PARAMETER_CARRIER_CONTRAST,
    PARAMETER_NOISE_CONTRAST,

    PARAMETER_LUMINANCE,
    PARAMETER_COLOR, /* three coordinates */
    PARAMETER_OUTLINE_LUMINANCE = PARAMETER_COLOR + 3,
    PARAMETER_OUTLINE_COLOR,

    PARAMETER_VERTICES = PARAMETER_OUTLINE_COLOR + 3, /* x and y of each; PART_GEOMETRY */
} Parameter;

/* The x of that vertex. */
static inline Parameter parameter_get_vertex(int index)
{
    return (Parameter)(PARAMETER_VERTICES + 2 * index);
}

unsigned parameter_get_part(Parameter parameter);

/* Pixels from the top left of the view. */
typedef struct {
    double center_x, center_y, width, height;
} Box;

/* Right and up. */
typedef struct {
    double x, y;
} Offset;

/* A texture that suits an element up to a certain size. */
typedef struct {
    int slot;
    double max_width_px, max_height_px; /* of Element.box */
    int columns, rows;
} TextureLevel;

/* When a step of a sequence has its shape. Frames count from the phase's first. */
typedef struct {
    int first_frame, end_frame;
    int visible_frame_count; /* the rest, up to end_frame, are blank */
    int period;              /* after which the frames repeat; 0 if they do not */
} StepTiming;

/* What is constant for all elements of a phase. */
typedef struct {
    const DisplayModel *display;
    ColorContext color;
    float pixel_aspect_ratio;
    bool is_format_2;
} ElementContext;

typedef struct {
    const Item *item;
    const ElementContext *context;
    Shape shape;
    int shape_index; /* in the phase's scene; the steps of a sequence share one */
    StepTiming timing;

    bool is_on_whole_pixels;
    FigureKind figure;
    ColorSpace color_space, outline_color_space;
    Offset layout;           /* its position in its array */
    bool is_layout_a_radius; /* which is measured from the line of sight, unlike a size */
    Box box;                 /* before it is placed on pixels; for text, the em square */
    Vector2 *points;         /* [shape.point_count], of a polygon */
    DotField *dot_field;     /* or NULL */

    int image_width, image_height; /* of its source image */
    TextExtents ink;               /* of its text */
    TextureLevel *levels;          /* ascending */
    int level_count;

    GPtrArray *dynamic_values; /* DynamicValue; NULL if there is none */
    unsigned dynamic_parts;
    unsigned geometry_variable_mask; /* the frame variables on which PART_GEOMETRY depends */
    Quantity values[];               /* by Parameter */
} Element;

Element *element_new(const Item *item, const ElementContext *context);
void element_free(Element *element);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Element, element_free)

/* A value, times `factor`, in the display's units. */
double element_measure(const Element *element, Parameter parameter, Measure measure, double factor);

/* An angle in radians. */
double element_get_angle(const Element *element, Parameter parameter);

/* Whether the protocol gives that setting a value other than 0, which selects a default. */
static inline bool element_has_value(const Element *element, Parameter parameter)
{
    return element->values[parameter].amount != 0;
}
