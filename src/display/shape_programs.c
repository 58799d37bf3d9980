#include "display/shape_programs.h"

#include <math.h>

static const char composite_vert[] = {
#embed "../../shaders/composite.vert" suffix(, 0)
};
static const char composite_frag[] = {
#embed "../../shaders/composite.frag" suffix(, 0)
};
static const char dots_vert[] = {
#embed "../../shaders/dots.vert" suffix(, 0)
};
static const char dots_frag[] = {
#embed "../../shaders/dots.frag" suffix(, 0)
};
static const char gabor_array_frag[] = {
#embed "../../shaders/gabor_array.frag" suffix(, 0)
};
static const char clear_frag[] = {
#embed "../../shaders/clear.frag" suffix(, 0)
};
static const char coverage_glsl[] = {
#embed "../../shaders/coverage.glsl" suffix(, 0)
};
static const char blend_glsl[] = {
#embed "../../shaders/blend.glsl" suffix(, 0)
};

static_assert(SHAPE_ELLIPSE == 1 && SHAPE_CROSS == 2 && SHAPE_TEXT == 6 && CARRIER_RADIAL == 3 &&
                  APERTURE_COSINE == 3 && BLEND_MULTIPLY == 2,
              "the shaders repeat these values");

#define COMPOSITE_VARIANT(lines)                                                                   \
    {.defines = (lines), .vertex = composite_vert, .fragment = composite_frag}
#define DOTS_VARIANT(lines) {.defines = (lines), .vertex = dots_vert, .fragment = dots_frag}

static const ShaderSource VARIANTS[SHAPE_PROGRAM_COUNT] = {
    [PROGRAM_PLAIN_BOX] = COMPOSITE_VARIANT("#define FIGURE\n"),
    [PROGRAM_PLAIN_IMAGE] = COMPOSITE_VARIANT("#define IMAGE\n"),
    [PROGRAM_PLAIN_TEXT] = COMPOSITE_VARIANT("#define TEXT\n"),
    [PROGRAM_PLAIN_GABOR] = COMPOSITE_VARIANT("#define GABOR\n"),
    [PROGRAM_PLAIN_NOISE] = COMPOSITE_VARIANT("#define NOISE\n"),
    [PROGRAM_PLAIN_GABOR_AND_NOISE] = COMPOSITE_VARIANT("#define GABOR\n#define NOISE\n"),
    [PROGRAM_PLAIN_DOTS] = DOTS_VARIANT(""),
    [PROGRAM_FIGURE] = COMPOSITE_VARIANT("#define GENERAL\n#define FIGURE\n"),
    [PROGRAM_POLYGON] = COMPOSITE_VARIANT("#define GENERAL\n#define POLYGON\n"),
    [PROGRAM_TEXTURE] = COMPOSITE_VARIANT("#define GENERAL\n#define IMAGE\n"),
    [PROGRAM_GABOR] = COMPOSITE_VARIANT("#define GENERAL\n#define GABOR\n"),
    [PROGRAM_PATTERN] = COMPOSITE_VARIANT("#define GENERAL\n#define GABOR\n#define NOISE\n"),
    [PROGRAM_DOTS] = DOTS_VARIANT("#define GENERAL\n"),
    [PROGRAM_LARGE_DOTS] = DOTS_VARIANT("#define GENERAL\n#define QUADS\n"),
    [PROGRAM_GABOR_ARRAY] = {.defines = "#define GABOR_ARRAY\n",
                             .vertex = composite_vert,
                             .fragment = gabor_array_frag},
    [PROGRAM_CLEAR] = {.defines = "", .fragment = clear_frag},
};

static ShapeProgram find_uniforms(GLuint id, ShapeProgramKind kind)
{
    glUniform1i(glGetUniformLocation(id, "image"), TEXTURE_UNIT_IMAGE);
    glUniform1i(glGetUniformLocation(id, "vertices"), TEXTURE_UNIT_VERTICES);
    return (ShapeProgram){
        .id = id,
        .kind = kind,
        .background = glGetUniformLocation(id, "background"),
        .field_center = glGetUniformLocation(id, "field_center"),
        .rotation = glGetUniformLocation(id, "rotation"),
        .aperture = glGetUniformLocation(id, "aperture"),
        .dot_radii = glGetUniformLocation(id, "dot_radii"),
        .is_square = glGetUniformLocation(id, "is_square"),
        .inks = glGetUniformLocation(id, "inks"),
        .opacity = glGetUniformLocation(id, "opacity"),
        .blend = glGetUniformLocation(id, "blend"),
    };
}

bool shape_programs_build(ShapeProgram programs[SHAPE_PROGRAM_COUNT], int width_px, int height_px,
                          GError **error)
{
    for (ShapeProgramKind kind = 0; kind < SHAPE_PROGRAM_COUNT; kind++) {
        ShaderSource source = VARIANTS[kind];
        g_autofree char *defines =
            g_strdup_printf("#define NOISE_TEXEL_ZERO %d.0\n#define NOISE_TEXELS_PER_SD %d.0\n%s",
                            NOISE_TEXEL_ZERO, NOISE_TEXELS_PER_SD, source.defines);
        g_autofree char *fragment = g_strconcat(coverage_glsl, blend_glsl, source.fragment, NULL);
        source.width_px = width_px;
        source.height_px = height_px;
        source.defines = defines;
        source.fragment = fragment;
        GLuint id = shader_program_build(&source, error);
        if (!id)
            return false;
        programs[kind] = find_uniforms(id, kind);
    }
    return true;
}

void shape_program_use(const ShapeProgram *program, const SceneView *view)
{
    glUseProgram(program->id);
    glUniform3f(program->background, view->background.r, view->background.g, view->background.b);
    GLenum transmission = view->is_gray ? GL_SRC_ALPHA : GL_SRC1_COLOR;
    glBlendFunc(GL_ONE, program->kind == PROGRAM_GABOR_ARRAY ? GL_ONE : transmission);
}

static ShapeProgramKind choose_pattern_program(const Shape *shape, const SceneView *view,
                                               bool is_plain)
{
    const ShapePattern *pattern = &shape->pattern;
    if (pattern->carrier != CARRIER_SINE || pattern->has_noise_texture)
        return PROGRAM_PATTERN;
    if (pattern->noise_contrast != 0 && !is_plain)
        return PROGRAM_PATTERN;
    if (pattern->noise_contrast != 0)
        return pattern->contrast == 0 ? PROGRAM_PLAIN_NOISE : PROGRAM_PLAIN_GABOR_AND_NOISE;
    if (scene_is_crowded(view->scene) && fminf(shape->box.width, shape->box.height) >= 1 &&
        shape->blend == BLEND_ADD && shape->aperture.kind == APERTURE_NONE)
        return PROGRAM_GABOR_ARRAY;
    return is_plain ? PROGRAM_PLAIN_GABOR : PROGRAM_GABOR;
}

static ShapeProgramKind choose_dots_program(const Shape *shape, bool is_gray)
{
    if (fmaxf(shape->dot.width, shape->dot.height) + 1 > MAX_POINT_PX)
        return PROGRAM_LARGE_DOTS;
    bool is_plain = is_gray && shape->aperture.kind == APERTURE_NONE &&
                    shape->blend == BLEND_OVER && !shape->dot.is_square;
    return is_plain ? PROGRAM_PLAIN_DOTS : PROGRAM_DOTS;
}

static bool is_on_whole_pixels(Rect box)
{
    return box.x == floorf(box.x) && box.y == floorf(box.y);
}

ShapeProgramKind shape_choose_program(const Shape *shape, const SceneView *view)
{
    bool is_plain = view->is_gray && shape->rotation == 0 && shape->disparity_px == 0 &&
                    shape->transparency == 0 && shape->attenuation == 0 &&
                    shape->aperture.kind == APERTURE_NONE;
    switch (shape->kind) {
    case SHAPE_BOX:
        return is_plain && !shape->is_hollow ? PROGRAM_PLAIN_BOX : PROGRAM_FIGURE;
    case SHAPE_ARROW:
    case SHAPE_POLYGON:
        return PROGRAM_POLYGON;
    case SHAPE_IMAGE:
        return is_plain ? PROGRAM_PLAIN_IMAGE : PROGRAM_TEXTURE;
    case SHAPE_TEXT:
        return is_plain && is_on_whole_pixels(shape->box) ? PROGRAM_PLAIN_TEXT : PROGRAM_TEXTURE;
    case SHAPE_PATTERN:
        return choose_pattern_program(shape, view, is_plain && shape->color.r == 1);
    case SHAPE_DOTS:
        return choose_dots_program(shape, view->is_gray);
    default:
        return PROGRAM_FIGURE;
    }
}

PackedAperture aperture_pack(Aperture aperture)
{
    /* The shaders divide by these. */
    static constexpr float MIN_VALUE = 1e-6F;
    return (PackedAperture){.radius_x = fmaxf(aperture.radius_x, MIN_VALUE),
                            .radius_y = fmaxf(aperture.radius_y, MIN_VALUE),
                            .ramp_fraction = fmaxf(aperture.ramp_fraction, MIN_VALUE),
                            .kind = (float)aperture.kind};
}
