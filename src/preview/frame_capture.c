#include "preview/frame_capture.h"

#include "color/color_space.h"
#include "display/offscreen.h"
#include "image/resample.h"

#include <math.h>

enum { VIEW_GAP_PX = 4 };

struct FrameCapture {
    DisplayDevice *display;
    int view_count;
    PixelRect region; /* of each view, which the framebuffer holds */
    double pixel_aspect_ratio;
    uint8_t srgb_codes[IMAGE_WHITE + 1]; /* by linear value */
};

FrameCapture *frame_capture_new(const Preview *preview, GError **error)
{
    const DisplayGeometry *view = &preview->display.geometry;
    return frame_capture_new_cropped(
        preview, (PixelRect){.right = view->width_px, .bottom = view->height_px}, error);
}

FrameCapture *frame_capture_new_cropped(const Preview *preview, PixelRect region, GError **error)
{
    FramebufferConfig framebuffer = preview_get_framebuffer(preview, 16);
    framebuffer.width_px = preview_count_views(preview) * (region.right - region.left);
    framebuffer.height_px = region.bottom - region.top;
    DisplayDevice *display = offscreen_open_linear(&framebuffer, error);
    if (!display)
        return NULL;
    FrameCapture *self = g_new(FrameCapture, 1);
    self->display = display;
    self->view_count = preview_count_views(preview);
    self->region = region;
    self->pixel_aspect_ratio = geometry_get_pixel_aspect_ratio(&preview->display.geometry);
    for (int value = 0; value <= IMAGE_WHITE; value++)
        self->srgb_codes[value] = (uint8_t)lround(255 * srgb_encode((double)value / IMAGE_WHITE));
    return self;
}

void frame_capture_free(FrameCapture *capture)
{
    if (capture)
        display_free(capture->display);
    g_free(capture);
}

DisplayDevice *frame_capture_get_display(const FrameCapture *capture)
{
    return capture->display;
}

static void encode_view(const FrameCapture *self, const Image *view, cairo_surface_t *surface,
                        int left)
{
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(surface) + left;
    int step = view->channel_count > 1;
    const uint16_t *sample = view->pixels;
    for (int y = 0; y < view->height; y++, pixels += cairo_image_surface_get_width(surface))
        for (int x = 0; x < view->width; x++, sample += view->channel_count)
            pixels[x] = (uint32_t)self->srgb_codes[sample[0]] << 16 |
                        (uint32_t)self->srgb_codes[sample[step]] << 8 |
                        self->srgb_codes[sample[step + step]];
}

static void render_region(const FrameCapture *self, const Scene *scene)
{
    g_auto(Scene) shifted = {};
    scene_copy(&shifted, scene);
    shifted.dither = false;
    for (int i = 0; i < shifted.count; i++) {
        shifted.shapes[i].box.x -= (float)self->region.left;
        shifted.shapes[i].box.y -= (float)self->region.top;
    }
    offscreen_render(self->display, &shifted, 0, (PixelRect){});
}

static Image *read_view(const FrameCapture *self, PixelRect crop, int view)
{
    int shift_x = view * (self->region.right - self->region.left) - self->region.left;
    return offscreen_read(self->display, (PixelRect){.left = crop.left + shift_x,
                                                     .top = crop.top - self->region.top,
                                                     .right = crop.right + shift_x,
                                                     .bottom = crop.bottom - self->region.top});
}

cairo_surface_t *frame_capture_draw(const FrameCapture *capture, const Scene *scene, PixelRect crop,
                                    int max_width_px)
{
    int crop_width = crop.right - crop.left, crop_height = crop.bottom - crop.top;
    double scale_x = fmin((double)max_width_px / crop_width, fmin(capture->pixel_aspect_ratio, 1));
    int width = (int)CLAMP(lround(scale_x * crop_width), 1, crop_width);
    int height =
        (int)CLAMP(lround(scale_x / capture->pixel_aspect_ratio * crop_height), 1, crop_height);
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, capture->view_count * (width + VIEW_GAP_PX) - VIEW_GAP_PX, height);
    render_region(capture, scene);
    for (int view = 0; view < capture->view_count; view++) {
        g_autoptr(Image) image = read_view(capture, crop, view);
        g_autoptr(Image) reduced = width < crop_width || height < crop_height
                                       ? image_downsample(image, width, height)
                                       : g_steal_pointer(&image);
        encode_view(capture, reduced, surface, view * (width + VIEW_GAP_PX));
    }
    cairo_surface_mark_dirty(surface);
    return surface;
}
