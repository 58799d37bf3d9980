/* Random-dot fields in a disc: the four algorithms that Pilly and Seitz (2009) compare, and the
 * random-direction noise of Scase et al. (1996). docs/dot-fields.md describes them. */
#pragma once

#include "scene/scene.h"

enum { DOT_FIELD_MAX_COUNT = 100000 };

typedef enum {
    DOTS_WHITE_NOISE,
    DOTS_MOVSHON_NEWSOME,
    DOTS_LIMITED_LIFETIME,
    DOTS_BROWNIAN,
    DOTS_RANDOM_DIRECTION,
} DotAlgorithm;

/* A protocol's words, by value; ends with NULL. */
extern const char *const DOT_ALGORITHM_NAMES[];

/* Constant for the life of a field. */
typedef struct {
    DotAlgorithm algorithm;
    int count;           /* on each refresh; 1 to DOT_FIELD_MAX_COUNT */
    int lifetime_frames; /* refreshes; 0 for unlimited */
    bool holds_pairs;    /* updates on every second refresh, for frame-sequential stereo */
    uint64_t seed;
} DotFieldConfig;

/* May change on any refresh. A length has a value for each axis, as pixels need not be square. */
typedef struct {
    double coherence;                /* -1 to 1; a negative one reverses the direction */
    double direction_deg;            /* anticlockwise from rightward */
    double step_px;                  /* the speed, in horizontal pixels a refresh */
    double radius_x_px, radius_y_px; /* of the disc that holds the dots' centers; above 0 */

    /* Dots within this fraction of the radius get this further disparity, positive for near. They
     * wrap within that inner disc, so that one eye alone cannot see it. */
    double center_fraction, center_disparity_px;
} DotFieldParameters;

typedef struct DotField DotField;

DotField *dot_field_new(const DotFieldConfig *config);
void dot_field_free(DotField *field);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DotField, dot_field_free)

/* Whether every refresh shows the same dots, while the parameters stay as they are. */
bool dot_field_is_static(const DotFieldConfig *config, const DotFieldParameters *parameters);

/* Adds the dots of refresh `frame`, counted from 0, as copies of `shape` (a SHAPE_DOTS) with their
 * points: one copy, or one for each eye if center_fraction is above 0. Allocates nothing if the
 * scene has that capacity.
 *
 * The field moves from the frame of the previous call to this one with `parameters`, or starts
 * again if `frame` is earlier. With constant parameters the result depends on `frame` alone;
 * otherwise on the sequence of calls since the start, which a replay repeats. */
void dot_field_add_shapes(DotField *field, const DotFieldParameters *parameters, int64_t frame,
                          Shape shape, Scene *scene);
