#include "display/offscreen.h"

#include "display/renderer.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

typedef struct {
    DisplayDevice device;
    EGLDisplay egl_display;
    EGLContext context;
    Renderer *renderer;
    void *pixels; /* as they were read back, bottom row first */
} OffscreenDisplay;

static void set_profiles(DisplayDevice *device, const DisplayProfile *left,
                         const DisplayProfile *right)
{
    renderer_set_profiles(((OffscreenDisplay *)device)->renderer, left, right);
}

static void load_image(DisplayDevice *device, int slot, const Image *image)
{
    renderer_load_image(((OffscreenDisplay *)device)->renderer, slot, image);
}

static void destroy(DisplayDevice *device)
{
    OffscreenDisplay *self = (OffscreenDisplay *)device;
    renderer_free(self->renderer);
    if (self->context) {
        eglMakeCurrent(self->egl_display, NULL, NULL, NULL);
        eglDestroyContext(self->egl_display, self->context);
        eglTerminate(self->egl_display);
    }
    g_free(self->pixels);
    g_free(self);
}

/* Mesa has the surfaceless platform, and NVIDIA the device platform. */
static EGLDisplay open_egl_display(void)
{
    if (!epoxy_has_egl())
        return EGL_NO_DISPLAY;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless"))
        return eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLDeviceEXT device = NULL;
    EGLint device_count = 0;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        eglQueryDevicesEXT(1, &device, &device_count);
    return device_count ? eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL)
                        : EGL_NO_DISPLAY;
}

static bool create_context(OffscreenDisplay *self)
{
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                     EGL_NONE};
    self->egl_display = open_egl_display();
    if (!self->egl_display || !eglInitialize(self->egl_display, NULL, NULL) ||
        !eglBindAPI(EGL_OPENGL_API))
        return false;
    self->context = eglCreateContext(self->egl_display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    return self->context && eglMakeCurrent(self->egl_display, NULL, NULL, self->context);
}

/* Each is read back as it is stored, with red in the low bits of a word. */
typedef struct {
    GLenum storage, type;
    size_t word_size;
} PixelFormat;

static PixelFormat choose_pixel_format(int bits)
{
    if (bits == 16)
        return (PixelFormat){.storage = GL_RGBA16, .type = GL_UNSIGNED_SHORT, .word_size = 8};
    if (bits == 10)
        return (PixelFormat){
            .storage = GL_RGB10_A2, .type = GL_UNSIGNED_INT_2_10_10_10_REV, .word_size = 4};
    return (PixelFormat){.storage = GL_RGBA8, .type = GL_UNSIGNED_BYTE, .word_size = 4};
}

DisplayDevice *offscreen_open(const FramebufferConfig *config, GError **error)
{
    int width_px = config->width_px;
    int height_px = config->height_px;
    int bits = config->bits;
    OffscreenDisplay *self = g_new0(OffscreenDisplay, 1);
    self->device = (DisplayDevice){
        .info = {.width_px = width_px,
                 .height_px = height_px,
                 .bits = bits,
                 .output_format = config->format},
        .set_profiles = set_profiles,
        .load_image = load_image,
        .destroy = destroy,
    };
    g_autoptr(DisplayDevice) device = &self->device;
    if (!create_context(self)) {
        fail_with_code(
            error, ERROR_UNSUPPORTED,
            "cannot draw without a window; install Mesa's EGL (libegl1 and libegl-mesa0)");
        return NULL;
    }
    GLuint framebuffer = 0;
    GLuint color_buffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(1, &color_buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, color_buffer);
    glRenderbufferStorage(GL_RENDERBUFFER, choose_pixel_format(bits).storage, width_px, height_px);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color_buffer);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        fail_with_code(error, ERROR_UNSUPPORTED, "cannot draw %d x %d pixels of %d bits", width_px,
                       height_px, bits);
        return NULL;
    }
    self->pixels =
        g_malloc_n((size_t)width_px * (size_t)height_px, choose_pixel_format(bits).word_size);
    self->device.info.renderer = (const char *)glGetString(GL_RENDERER);
    self->renderer = renderer_new(config, error);
    return self->renderer ? g_steal_pointer(&device) : NULL;
}

DisplayDevice *offscreen_open_linear(const FramebufferConfig *config, GError **error)
{
    DisplayDevice *display = offscreen_open(config, error);
    if (!display)
        return NULL;
    GammaTable identity;
    for (int i = 0; i < GAMMA_TABLE_SIZE; i++)
        identity.drive[i] = (float)i / (GAMMA_TABLE_SIZE - 1);
    DisplayProfile profile;
    display_profile_init_gray(&profile, &identity);
    set_profiles(display, &profile, &profile);
    return display;
}

static uint64_t get_word(const OffscreenDisplay *self, size_t index)
{
    if (self->device.info.bits == 16)
        return ((const uint64_t *)self->pixels)[index];
    return ((const uint32_t *)self->pixels)[index];
}

static bool has_color(const OffscreenDisplay *self, size_t pixel_count)
{
    const DisplayInfo *info = &self->device.info;
    uint64_t differences = 0;
    for (size_t i = 0; i < pixel_count; i++)
        differences |= get_word(self, i) ^ get_word(self, i) >> info->bits;
    return differences & ((UINT64_C(1) << 2 * info->bits) - 1);
}

void offscreen_render(DisplayDevice *display, const Scene *scene, int64_t refresh, PixelRect patch)
{
    renderer_draw(((OffscreenDisplay *)display)->renderer, scene, refresh, patch);
}

Image *offscreen_read(DisplayDevice *display, PixelRect region)
{
    OffscreenDisplay *self = (OffscreenDisplay *)display;
    const DisplayInfo *info = &display->info;
    size_t width = (size_t)(region.right - region.left);
    size_t height = (size_t)(region.bottom - region.top);
    glReadPixels(region.left, info->height_px - region.bottom, (int)width, (int)height, GL_RGBA,
                 choose_pixel_format(info->bits).type, self->pixels);

    uint32_t max_code = (1U << info->bits) - 1;
    g_autofree uint16_t *scaled = g_new(uint16_t, max_code + 1);
    for (uint32_t code = 0; code <= max_code; code++)
        scaled[code] = (uint16_t)((code * IMAGE_WHITE + max_code / 2) / max_code);
    Image *image =
        image_new_with_channels((int)width, (int)height, has_color(self, width * height) ? 3 : 1);
    uint16_t *sample = image->pixels;
    for (size_t y = height; y-- > 0;) {
        for (size_t x = 0; x < width; x++) {
            uint64_t word = get_word(self, y * width + x);
            for (int channel = 0; channel < image->channel_count; channel++, word >>= info->bits)
                *sample++ = scaled[word & max_code];
        }
    }
    return image;
}

Image *offscreen_draw(DisplayDevice *display, const Scene *scene, int64_t refresh, PixelRect patch)
{
    offscreen_render(display, scene, refresh, patch);
    return offscreen_read(
        display, (PixelRect){.right = display->info.width_px, .bottom = display->info.height_px});
}
