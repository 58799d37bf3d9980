/* The compositor's shader programs. A software renderer runs both sides of every branch, so the
 * usual gray shapes have plain programs of their own, and general programs draw the rest. */
#pragma once

#include "display/shader_program.h"
#include "scene/scene.h"

typedef enum {
    PROGRAM_PLAIN_BOX,
    PROGRAM_PLAIN_IMAGE,
    PROGRAM_PLAIN_TEXT,
    PROGRAM_PLAIN_GABOR,
    PROGRAM_PLAIN_NOISE,
    PROGRAM_PLAIN_GABOR_AND_NOISE,
    PROGRAM_PLAIN_DOTS,
    PROGRAM_FIGURE,
    PROGRAM_POLYGON,
    PROGRAM_TEXTURE,
    PROGRAM_GABOR,
    PROGRAM_PATTERN,
    PROGRAM_DOTS,
    PROGRAM_LARGE_DOTS, /* too large for the points that every driver draws */
    PROGRAM_GABOR_ARRAY,
    PROGRAM_CLEAR, /* fills a RectBatch with the background */
    SHAPE_PROGRAM_COUNT,
} ShapeProgramKind;

enum { TEXTURE_UNIT_VERTICES = TEXTURE_UNIT_IMAGE + 1 };

/* Uniform locations, named as in the shaders. One that a program lacks is -1, which OpenGL
 * ignores. */
typedef struct {
    GLuint id;
    ShapeProgramKind kind;
    GLint background;
    GLint field_center, rotation, aperture, dot_radii, is_square, inks, opacity, blend;
} ShapeProgram;

/* For a view of that size. The caller deletes each id, also after a failure. */
bool shape_programs_build(ShapeProgram programs[SHAPE_PROGRAM_COUNT], int width_px, int height_px,
                          GError **error);

/* A scene, as it is being drawn for one eye. */
typedef struct {
    const Scene *scene;
    Eye eye;
    bool is_gray;   /* the buffer has one channel, which the plain programs require */
    Rgb background; /* rounded */
} SceneView;

ShapeProgramKind shape_choose_program(const Shape *shape, const SceneView *view);

/* Also sets its background and its blend function. */
void shape_program_use(const ShapeProgram *program, const SceneView *view);

/* An aperture as the shaders take it. */
typedef struct {
    float radius_x, radius_y, ramp_fraction, kind;
} PackedAperture;

PackedAperture aperture_pack(Aperture aperture);
