#include "display/output_pass.h"

#include "display/output_program.h"
#include "display/rect_batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TABLES_PER_VIEW = GUN_COUNT + 1, GRAY_STEP_COUNT = 1 << GUN_COUNT };

/* As the shader's gray_steps. */
typedef struct {
    float raised[GUN_COUNT], fraction;
} GrayStep;

typedef struct {
    ViewLayout layout;
    DisplayProfile profile;
    int first_table_row;
    float luminance_weights[GUN_COUNT], anaglyph_gains[GUN_COUNT];
    float own_weight, other_weight; /* of the crosstalk correction */
    GrayStep gray_steps[GRAY_STEP_COUNT];
} View;

struct OutputPass {
    FramebufferConfig config;
    View views[VIEW_COUNT];
    OutputProgram programs[OUTPUT_INPUT_COUNT][2]; /* without and with dither */
    GLuint framebuffer, table_texture;
    RectBatch quads;
};

static int compare_gray_steps(const void *first, const void *second)
{
    float difference = ((const GrayStep *)first)->fraction - ((const GrayStep *)second)->fraction;
    return (difference > 0) - (difference < 0);
}

static void compute_gun_weights(View *view)
{
    const Vector3 *xyz = view->profile.colorimetry.xyz.guns.columns;
    double white_luminance = xyz[0].v[1] + xyz[1].v[1] + xyz[2].v[1];
    for (int gun = 0; gun < GUN_COUNT; gun++)
        view->luminance_weights[gun] = (float)(xyz[gun].v[1] / white_luminance);
    for (int guns = 0; guns < GRAY_STEP_COUNT; guns++) {
        GrayStep *step = &view->gray_steps[guns];
        step->fraction = 0;
        for (int gun = 0; gun < GUN_COUNT; gun++) {
            step->raised[gun] = (float)(guns >> gun & 1);
            step->fraction += step->raised[gun] * view->luminance_weights[gun];
        }
    }
    qsort(view->gray_steps, GRAY_STEP_COUNT, sizeof(GrayStep), compare_gray_steps);
}

void output_pass_set_profile(OutputPass *pass, int view, const DisplayProfile *profile)
{
    View *target = &pass->views[view];
    target->profile = *profile;
    compute_gun_weights(target);
    /* Both ends of each interval in one texel, so that a pixel needs one fetch for each gun. */
    float intervals[TABLES_PER_VIEW][GAMMA_TABLE_SIZE - 1][2];
    for (int row = 0; row < TABLES_PER_VIEW; row++) {
        const GammaTable *table = row < GUN_COUNT ? &profile->guns[row] : &profile->gray;
        for (int i = 0; i < GAMMA_TABLE_SIZE - 1; i++) {
            intervals[row][i][0] = table->drive[i];
            intervals[row][i][1] = table->drive[i + 1];
        }
    }
    texture_bind(TEXTURE_UNIT_TABLE, pass->table_texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, target->first_table_row, GAMMA_TABLE_SIZE - 1,
                    TABLES_PER_VIEW, GL_RG, GL_FLOAT, intervals);
}

static bool has_gray_encoding(const OutputPass *self)
{
    OutputEncoding encoding = self->config.format.encoding;
    return encoding == OUTPUT_PSEUDO_GRAY || encoding == OUTPUT_MONO_PLUS;
}

static const OutputProgram *use_program(const OutputPass *self, const View *view,
                                        const ViewLayout *layout, OutputInput input, bool dither)
{
    const OutputProgram *program = &self->programs[input][dither];
    glUseProgram(program->id);
    glUniform1i(program->row_parity, layout->row_parity);
    glUniform4fv(program->gray_steps, GRAY_STEP_COUNT, (const float *)view->gray_steps);
    return program;
}

static void add_quad(OutputPass *self, PixelRect rect)
{
    /* A pair of columns shows what its even column would. */
    if (self->config.format.encoding == OUTPUT_COLOR_PLUS) {
        rect.left += rect.left & 1;
        rect.right += rect.right & 1;
    }
    rect_batch_add(&self->quads, rect);
}

static void draw_quad(OutputPass *self, PixelRect rect)
{
    add_quad(self, rect);
    rect_batch_flush(&self->quads);
}

static void draw_view_rects(OutputPass *self, const ViewLayout *layout, RectList list)
{
    for (int i = 0; i < list.count; i++)
        add_quad(self, view_layout_map_rect(layout, list.rects[i]));
    rect_batch_flush(&self->quads);
}

static void clear_rect(const OutputPass *self, PixelRect rect, Rgb color)
{
    if (rect.left >= rect.right || rect.top >= rect.bottom)
        return;
    /* Drivers clear a whole framebuffer faster without the scissor test. */
    if (rect.right - rect.left < self->config.width_px ||
        rect.bottom - rect.top < self->config.height_px)
        glEnable(GL_SCISSOR_TEST);
    glScissor(rect.left, self->config.height_px - rect.bottom, rect.right - rect.left,
              rect.bottom - rect.top);
    glClearColor(color.r, color.g, color.b, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

static Rgb round_to_codes(const OutputPass *self, const double drive[GUN_COUNT])
{
    int max_code = output_program_get_max_code(&self->config);
    float codes[GUN_COUNT];
    for (int gun = 0; gun < GUN_COUNT; gun++)
        codes[gun] = (float)(floor(drive[gun] * max_code + 0.5) / max_code);
    return (Rgb){.r = codes[0], .g = codes[1], .b = codes[2]};
}

/* Sets pixels of the framebuffer to the nearest whole codes. */
static void fill_rect(OutputPass *self, const ViewLayout *layout, PixelRect rect,
                      const double drive[GUN_COUNT])
{
    Rgb codes = round_to_codes(self, drive);
    if (self->config.format.encoding == OUTPUT_NATIVE && layout->row_parity < 0) {
        clear_rect(self, rect, codes);
        return;
    }
    const OutputProgram *program = use_program(self, self->views, layout, OUTPUT_INPUT_FILL, false);
    glUniform3f(program->fill_drive, codes.r, codes.g, codes.b);
    draw_quad(self, rect);
}

void output_pass_fill_drive(OutputPass *pass, PixelRect rect, float drive)
{
    ViewLayout layout = view_layout_create_full(&pass->config);
    fill_rect(pass, &layout, rect, (double[]){drive, drive, drive});
}

void output_pass_write_pixel_code(OutputPass *pass, uint32_t code)
{
    clear_rect(pass, (PixelRect){.right = 1, .bottom = 1},
               (Rgb){.r = (float)(code & 0xFF) / 255,
                     .g = (float)(code >> 8 & 0xFF) / 255,
                     .b = (float)(code >> 16 & 0xFF) / 255});
}

/* As the shader's compute_drive. */
static void compute_drive(const OutputPass *self, const View *view, Rgb light,
                          double drive[GUN_COUNT])
{
    const float *weights = view->luminance_weights;
    float luminance = rgb_is_gray(light)
                          ? light.g
                          : light.r * weights[0] + light.g * weights[1] + light.b * weights[2];
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        const GammaTable *table = &view->profile.guns[gun];
        if (has_gray_encoding(self))
            drive[gun] = gamma_table_get_drive(&view->profile.gray, luminance);
        else if (self->config.format.stereo == STEREO_ANAGLYPH)
            drive[gun] = gamma_table_get_drive(table, luminance * view->anaglyph_gains[gun]);
        else
            drive[gun] = gamma_table_get_drive(table, rgb_get_gun(light, gun));
    }
}

static void draw_background(OutputPass *self, const View *view, const Scene *scene, RectList gaps)
{
    double drive[GUN_COUNT];
    compute_drive(self, view, scene_get_rounded_background(scene), drive);
    if (!scene->dither && self->config.format.encoding == OUTPUT_NATIVE) {
        fill_rect(self, &view->layout, view->layout.area, drive);
        return;
    }
    const OutputProgram *program =
        use_program(self, view, &view->layout, OUTPUT_INPUT_FILL, scene->dither);
    glUniform3f(program->fill_drive, (float)drive[0], (float)drive[1], (float)drive[2]);
    glUniform1ui(program->dither_seed, scene->noise_seed);
    if (memcmp(&view->layout.area, &view->layout.box, sizeof(PixelRect)) == 0)
        draw_view_rects(self, &view->layout, gaps);
    else
        draw_quad(self, view->layout.area);
}

static OutputInput choose_input(const OutputPass *self, const View *view, const LinearFrame *frame)
{
    bool treats_guns_alike =
        has_gray_encoding(self) ||
        (!view->profile.has_gun_tables && self->config.format.stereo != STEREO_ANAGLYPH);
    return frame->is_gray && treats_guns_alike ? OUTPUT_INPUT_GRAY : OUTPUT_INPUT_COLOR;
}

static void draw_regions(OutputPass *self, const View *view, const Scene *scene,
                         const LinearFrame *frame)
{
    const ViewLayout *layout = &view->layout;
    const OutputProgram *program =
        use_program(self, view, layout, choose_input(self, view, frame), scene->dither);
    Rgb background = scene_get_rounded_background(scene);
    glUniform3i(program->view_mapping, layout->is_mirrored ? -1 : 1,
                layout->is_mirrored ? layout->box.right - 1 : -layout->box.left,
                layout->box.bottom - self->config.height_px);
    glUniform3f(program->background, background.r, background.g, background.b);
    glUniform2f(program->crosstalk, view->own_weight, view->other_weight);
    glUniform3fv(program->luminance_weights, 1, view->luminance_weights);
    glUniform3fv(program->anaglyph_gains, 1, view->anaglyph_gains);
    glUniform1i(program->first_table_row, view->first_table_row);
    glUniform1ui(program->dither_seed, scene->noise_seed);
    draw_view_rects(self, layout, frame->regions);
}

static void draw_drive_shapes(OutputPass *self, int view, const Scene *scene)
{
    const ViewLayout *layout = &self->views[view].layout;
    for (int i = 0; i < scene->count; i++) {
        const Shape *shape = &scene->shapes[i];
        if (shape->kind == SHAPE_DRIVE && shape_is_visible_to(shape, view_get_eye(view)))
            fill_rect(self, layout, view_layout_map_rect(layout, rect_get_pixels(shape->box)),
                      (double[]){shape->color.r, shape->color.g, shape->color.b});
    }
}

static void bind_target(const OutputPass *self)
{
    glBindFramebuffer(GL_FRAMEBUFFER, self->framebuffer);
    glViewport(0, 0, self->config.width_px, self->config.height_px);
}

void output_pass_draw_view(OutputPass *pass, int view, const Scene *scene, const LinearFrame *frame)
{
    const View *target = &pass->views[view];
    const ViewLayout *layout = &target->layout;
    Eye calibrated_eye = pass->config.format.calibrated_eye;
    bind_target(pass);
    glColorMask(layout->has_gun[0], layout->has_gun[1], layout->has_gun[2], true);
    if (calibrated_eye == EYE_BOTH || calibrated_eye == view_get_eye(view)) {
        texture_bind(TEXTURE_UNIT_LINEAR_LIGHT, frame->textures[view]);
        texture_bind(TEXTURE_UNIT_OTHER_LIGHT, frame->textures[!view]);
        draw_background(pass, target, scene, frame->gaps);
        draw_regions(pass, target, scene, frame);
        draw_drive_shapes(pass, view, scene);
    } else {
        fill_rect(pass, layout, layout->area, (double[GUN_COUNT]){});
    }
    glColorMask(true, true, true, true);
}

static void initialize_view(OutputPass *self, int view)
{
    const OutputFormat *format = &self->config.format;
    View *target = &self->views[view];
    CrosstalkWeights weights = output_format_get_crosstalk_weights(format, view);
    target->layout = view_layout_create(&self->config, view);
    target->first_table_row = view * TABLES_PER_VIEW;
    target->own_weight = (float)weights.own;
    target->other_weight = (float)weights.other;
    for (int gun = 0; gun < GUN_COUNT; gun++)
        target->anaglyph_gains[gun] =
            (float)format->views[view ^ format->swaps_eyes].anaglyph_gains[gun];
    DisplayProfile uncalibrated;
    display_profile_init_gray(&uncalibrated, NULL);
    output_pass_set_profile(self, view, &uncalibrated);
}

OutputPass *output_pass_new(const FramebufferConfig *config, GError **error)
{
    OutputPass *self = g_new0(OutputPass, 1);
    self->config = *config;
    GLint bound_framebuffer = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &bound_framebuffer);
    self->framebuffer = (GLuint)bound_framebuffer;
    for (int i = 0; i < 2 * OUTPUT_INPUT_COUNT; i++) {
        if (!output_program_build(&self->programs[i / 2][i % 2], config, (OutputInput)(i / 2),
                                  i % 2, error)) {
            output_pass_free(self);
            return NULL;
        }
    }
    rect_batch_init(&self->quads);
    glDisable(GL_DITHER); /* on by default, and would add the driver's own noise */
    glGenTextures(1, &self->table_texture);
    texture_bind_for_upload(TEXTURE_UNIT_TABLE, self->table_texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32F, GAMMA_TABLE_SIZE - 1, VIEW_COUNT * TABLES_PER_VIEW, 0,
                 GL_RG, GL_FLOAT, NULL);
    for (int view = 0; view < VIEW_COUNT; view++)
        initialize_view(self, view);
    return self;
}

void output_pass_free(OutputPass *pass)
{
    if (!pass)
        return;
    glDeleteTextures(1, &pass->table_texture);
    rect_batch_clear(&pass->quads);
    for (int i = 0; i < 2 * OUTPUT_INPUT_COUNT; i++)
        glDeleteProgram(pass->programs[i / 2][i % 2].id);
    g_free(pass);
}
