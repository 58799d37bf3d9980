#include "display/output_program.h"

static const char output_frag[] = {
#embed "../../shaders/output.frag" suffix(, 0)
};

int output_program_get_max_code(const FramebufferConfig *config)
{
    OutputEncoding encoding = config->format.encoding;
    bool is_split = encoding == OUTPUT_MONO_PLUS || encoding == OUTPUT_COLOR_PLUS;
    return is_split ? UINT16_MAX : (1 << config->bits) - 1;
}

static char *format_defines(const FramebufferConfig *config, OutputInput input, bool dither)
{
    const OutputFormat *format = &config->format;
    const struct {
        const char *name;
        bool is_defined;
    } switches[] = {
        {"FILL", input == OUTPUT_INPUT_FILL},
        {"GRAY", input == OUTPUT_INPUT_GRAY},
        {"DITHER", dither},
        {"ROWS", format->stereo == STEREO_ROWS},
        {"STEREO", format->stereo != STEREO_NONE},
        {"ANAGLYPH", format->stereo == STEREO_ANAGLYPH},
        {"CROSSTALK", output_format_has_crosstalk(format)},
        {"PSEUDO_GRAY", format->encoding == OUTPUT_PSEUDO_GRAY},
        {"MONO_PLUS", format->encoding == OUTPUT_MONO_PLUS},
        {"COLOR_PLUS", format->encoding == OUTPUT_COLOR_PLUS},
    };
    GString *defines = g_string_new(NULL);
    g_string_printf(defines, "#define MAX_CODE %d.0\n", output_program_get_max_code(config));
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (switches[i].is_defined)
            g_string_append_printf(defines, "#define %s\n", switches[i].name);
    return g_string_free(defines, false);
}

bool output_program_build(OutputProgram *program, const FramebufferConfig *config,
                          OutputInput input, bool dither, GError **error)
{
    g_autofree char *defines = format_defines(config, input, dither);
    GLuint id = shader_program_build(&(ShaderSource){.width_px = config->width_px,
                                                     .height_px = config->height_px,
                                                     .defines = defines,
                                                     .fragment = output_frag},
                                     error);
    if (!id)
        return false;
    *program = (OutputProgram){
        .id = id,
        .view_mapping = glGetUniformLocation(id, "view_mapping"),
        .row_parity = glGetUniformLocation(id, "row_parity"),
        .background = glGetUniformLocation(id, "background"),
        .crosstalk = glGetUniformLocation(id, "crosstalk"),
        .luminance_weights = glGetUniformLocation(id, "luminance_weights"),
        .anaglyph_gains = glGetUniformLocation(id, "anaglyph_gains"),
        .first_table_row = glGetUniformLocation(id, "first_table_row"),
        .fill_drive = glGetUniformLocation(id, "fill_color"),
        .dither_seed = glGetUniformLocation(id, "dither_seed"),
        .gray_steps = glGetUniformLocation(id, "gray_steps"),
    };
    glUniform1i(glGetUniformLocation(id, "table"), TEXTURE_UNIT_TABLE);
    glUniform1i(glGetUniformLocation(id, "linear_light"), TEXTURE_UNIT_LINEAR_LIGHT);
    glUniform1i(glGetUniformLocation(id, "other_light"), TEXTURE_UNIT_OTHER_LIGHT);
    return true;
}
