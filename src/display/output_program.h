/* The variants of shaders/output.frag, in the current OpenGL 3.3 context. */
#pragma once

#include "display/shader_program.h"
#include "display/view_layout.h"

/* What a variant reads. */
typedef enum {
    OUTPUT_INPUT_FILL,
    OUTPUT_INPUT_GRAY,
    OUTPUT_INPUT_COLOR,
    OUTPUT_INPUT_COUNT
} OutputInput;

enum { TEXTURE_UNIT_OTHER_LIGHT = TEXTURE_UNIT_LINEAR_LIGHT + 1 };

/* Uniform locations, named as in the shader. */
typedef struct {
    GLuint id;
    GLint view_mapping, row_parity, background, crosstalk, luminance_weights, anaglyph_gains;
    GLint first_table_row, fill_drive, dither_seed, gray_steps;
} OutputProgram;

/* The caller deletes program->id, which is 0 after a failure. */
bool output_program_build(OutputProgram *program, const FramebufferConfig *config,
                          OutputInput input, bool dither, GError **error);

/* The code of a drive level of 1, before it is split into bytes. */
int output_program_get_max_code(const FramebufferConfig *config);
