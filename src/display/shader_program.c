#include "display/shader_program.h"

static const char quad_vert[] = {
#embed "../../shaders/quad.vert" suffix(, 0)
};
static const char common_glsl[] = {
#embed "../../shaders/common.glsl" suffix(, 0)
};

enum { LOG_SIZE = 1024 };

static bool attach_shader(GLuint program, GLenum type, const char *const *sources, int source_count,
                          GError **error)
{
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, source_count, sources, NULL);
    glCompileShader(shader);
    GLint is_compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    char log[LOG_SIZE] = "";
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return is_compiled || fail(error, "the graphics driver could not compile a shader: %s", log);
}

static bool link_program(GLuint program, GError **error)
{
    glLinkProgram(program);
    GLint is_linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    char log[LOG_SIZE] = "";
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    return is_linked || fail(error, "the graphics driver could not link a shader program: %s", log);
}

GLuint shader_program_build(const ShaderSource *source, GError **error)
{
    g_autofree char *header =
        g_strdup_printf("#version 330 core\n#define SCREEN_SIZE vec2(%d, %d)\n%s", source->width_px,
                        source->height_px, source->defines);
    const char *vertex[] = {header, source->vertex ? source->vertex : quad_vert};
    const char *fragment[] = {header, common_glsl, source->fragment};
    GLuint program = glCreateProgram();
    if (!attach_shader(program, GL_VERTEX_SHADER, vertex, G_N_ELEMENTS(vertex), error) ||
        !attach_shader(program, GL_FRAGMENT_SHADER, fragment, G_N_ELEMENTS(fragment), error) ||
        !link_program(program, error)) {
        glDeleteProgram(program);
        return 0;
    }
    glUseProgram(program);
    return program;
}

void texture_bind(int unit, GLuint texture)
{
    glActiveTexture((GLenum)(GL_TEXTURE0 + unit));
    glBindTexture(GL_TEXTURE_2D, texture);
}

void texture_bind_for_upload(int unit, GLuint texture)
{
    texture_bind(unit, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}
