/* Shader programs and textures, in the current OpenGL 3.3 context. */
#pragma once

/* ccache does not notice a change to a file that #embed reads, unless the source or a header names
 * __TIME__, as this comment does. */

#include "base/error.h"

#include <epoxy/gl.h>

/* The compositor uses the units below TEXTURE_UNIT_TABLE, and the output pass the rest. */
enum { TEXTURE_UNIT_IMAGE, TEXTURE_UNIT_TABLE = 4, TEXTURE_UNIT_LINEAR_LIGHT };

enum { MAX_POINT_PX = 63 }; /* a size of point that desktop drivers all draw */

typedef struct {
    int width_px, height_px; /* of the target, which the shaders know as SCREEN_SIZE */
    const char *defines;     /* lines that precede both shaders */
    const char *vertex;      /* NULL for shaders/quad.vert */
    const char *fragment;    /* follows shaders/common.glsl */
} ShaderSource;

/* Returns the linked program, which is then in use, or 0. */
GLuint shader_program_build(const ShaderSource *source, GError **error);

void texture_bind(int unit, GLuint texture);

/* Binds a texture that is about to be given its one level. */
void texture_bind_for_upload(int unit, GLuint texture);
