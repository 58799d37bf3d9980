#include "display/renderer.h"

#include "display/output_pass.h"

/* Some emitters miss a thinner line. */
enum { BLUE_LINE_ROW_COUNT = 3 };

struct Renderer {
    FramebufferConfig config;
    Compositor *compositor;
    OutputPass *output;
};

void renderer_set_profiles(Renderer *renderer, const DisplayProfile *left,
                           const DisplayProfile *right)
{
    output_pass_set_profile(renderer->output, VIEW_LEFT, left);
    output_pass_set_profile(renderer->output, VIEW_RIGHT, right);
}

/* White over a quarter of the width on even refreshes, and over three quarters on odd ones. */
static void draw_blue_line(const Renderer *self, int64_t refresh)
{
    PixelRect line = {.top = self->config.height_px - BLUE_LINE_ROW_COUNT,
                      .right = self->config.width_px,
                      .bottom = self->config.height_px};
    output_pass_fill_drive(self->output, line, 0);
    line.right = line.right * (refresh & 1 ? 3 : 1) / 4;
    output_pass_fill_drive(self->output, line, 1);
}

static void draw_sequential_view(const Renderer *self, const Scene *scene, int64_t refresh)
{
    const OutputFormat *format = &self->config.format;
    int view = (int)(refresh & 1) ^ format->swaps_eyes;
    Eye eye = output_format_has_crosstalk(format) ? EYE_BOTH : view_get_eye(view);
    LinearFrame frame = compositor_draw(self->compositor, scene, eye);
    output_pass_draw_view(self->output, view, scene, &frame);
    if (format->has_blue_line)
        draw_blue_line(self, refresh);
}

static int count_views(const OutputFormat *format)
{
    return format->stereo == STEREO_NONE ? 1 : VIEW_COUNT;
}

void renderer_draw(Renderer *renderer, const Scene *scene, int64_t refresh, PixelRect patch)
{
    const OutputFormat *format = &renderer->config.format;
    if (format->stereo == STEREO_FRAME_SEQUENTIAL) {
        draw_sequential_view(renderer, scene, refresh);
    } else {
        LinearFrame frame = compositor_draw(renderer->compositor, scene, EYE_BOTH);
        for (int view = 0; view < count_views(format); view++)
            output_pass_draw_view(renderer->output, view, scene, &frame);
    }
    output_pass_fill_drive(renderer->output, patch, scene->has_stimulus ? 1 : 0);
    if (format->has_pixel_mode)
        output_pass_write_pixel_code(renderer->output, scene->pixel_code);
}

void renderer_load_image(Renderer *renderer, int slot, const Image *image)
{
    compositor_load_image(renderer->compositor, slot, image);
}

bool renderer_take_error(void)
{
    return glGetError() != GL_NO_ERROR;
}

/* Drivers finish compiling a program when it first draws, for that state and texture format. */
void renderer_warm_up(Renderer *renderer)
{
    compositor_warm_up(renderer->compositor);
    g_auto(Scene) scene = {};
    Rect box = {.width = 4, .height = 4};
    scene_add_shape(&scene, (Shape){.kind = SHAPE_BOX, .box = box});
    scene_add_shape(&scene, (Shape){.kind = SHAPE_DRIVE, .box = box});
    for (int variant = 0; variant < 8; variant++) {
        scene.dither = variant & 2;
        scene.shapes[0].color.r = (float)(variant >> 2);
        renderer_draw(renderer, &scene, variant, rect_get_pixels(box));
    }
    glFinish();
}

static bool check_config(const FramebufferConfig *config, ViewSize view, GError **error)
{
    const OutputFormat *format = &config->format;
    if (config->bits != 8 && (format->encoding != OUTPUT_NATIVE || format->has_pixel_mode))
        return fail_with_code(
            error, ERROR_CONFLICT,
            "the rig file's encoding or pixel_mode needs a framebuffer of 8 bits, "
            "not %d; set the desktop's depth to 24",
            config->bits);
    if (format->stereo != STEREO_NONE && MIN(view.width_px, view.height_px) <= 1)
        return fail_with_code(error, ERROR_CONFLICT,
                              "the rig file's stereo.offset moves a view off the %dx%d screen",
                              config->width_px, config->height_px);
    return true;
}

Renderer *renderer_new(const FramebufferConfig *config, GError **error)
{
    ViewSize view =
        output_format_get_view_size(&config->format, config->width_px, config->height_px);
    if (!check_config(config, view, error))
        return NULL;
    Renderer *self = g_new0(Renderer, 1);
    self->config = *config;
    /* Errors of the window system's own probing are not the renderer's. */
    renderer_take_error();
    self->output = output_pass_new(config, error);
    if (self->output)
        self->compositor =
            compositor_new(view.width_px, view.height_px, count_views(&config->format), error);
    if (!self->compositor) {
        renderer_free(self);
        return NULL;
    }
    return self;
}

void renderer_free(Renderer *renderer)
{
    if (!renderer)
        return;
    compositor_free(renderer->compositor);
    output_pass_free(renderer->output);
    g_free(renderer);
}
