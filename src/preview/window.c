#include "preview/window.h"

#include "display/renderer.h"
#include "preview/label.h"

#include <SDL.h>
#include <epoxy/gl.h>
#include <math.h>

enum { DEFAULT_WIDTH_PX = 960, DEFAULT_HEIGHT_PX = 760, TEXT_MARGIN_PX = 6, STATUS_HEIGHT_PX = 58 };

/* A texture that can be drawn into, and blitted from. */
typedef struct {
    GLuint framebuffer, texture;
    int width_px, height_px;
} RenderTarget;

struct PreviewWindow {
    DisplayDevice device;
    SDL_Window *window;
    SDL_GLContext context;
    Renderer *renderer;
    RenderTarget scene_target, text_target;
    int view_count;
    char *text;
    bool is_error, is_text_stale;

    /* Of the last frame, for the pointer. */
    int pane_width_px, pane_height_px;
    double scale;
};

/* Leaves it bound. `pixels` are cairo's, or NULL. */
static void resize_target(RenderTarget *target, int width_px, int height_px, const void *pixels)
{
    if (!target->framebuffer) {
        glGenFramebuffers(1, &target->framebuffer);
        glGenTextures(1, &target->texture);
    }
    target->width_px = width_px;
    target->height_px = height_px;
    /* The renderer relies on its textures staying bound. */
    GLint bound_texture = 0;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound_texture);
    glBindTexture(GL_TEXTURE_2D, target->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width_px, height_px, 0, GL_BGRA,
                 GL_UNSIGNED_INT_8_8_8_8_REV, pixels);
    glBindTexture(GL_TEXTURE_2D, (GLuint)bound_texture);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target->texture, 0);
}

static void load_image(DisplayDevice *device, int slot, const Image *image)
{
    renderer_load_image(((PreviewWindow *)device)->renderer, slot, image);
}

PreviewWindow *preview_window_open(const char *title, GError **error)
{
    g_autoptr(PreviewWindow) self = g_new(PreviewWindow, 1);
    *self = (PreviewWindow){.device = {.load_image = load_image}, .view_count = 1, .scale = 1};
    /* Without this, SDL would take over a console or draw into memory. */
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "x11,wayland", SDL_HINT_OVERRIDE);
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_Rect desktop = {.w = DEFAULT_WIDTH_PX, .h = DEFAULT_HEIGHT_PX};
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GetDisplayUsableBounds(0, &desktop);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
        self->window = SDL_CreateWindow(
            title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, MIN(desktop.w, DEFAULT_WIDTH_PX),
            MIN(desktop.h, DEFAULT_HEIGHT_PX), SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
    }
    self->context = self->window ? SDL_GL_CreateContext(self->window) : NULL;
    if (self->context)
        return g_steal_pointer(&self);
    fail_with_code(error, ERROR_DEVICE,
                   "--live needs an X11 or Wayland desktop with OpenGL 3.3 (%s). Without it, "
                   "preview writes a file",
                   SDL_GetError());
    return NULL;
}

void preview_window_close(PreviewWindow *window)
{
    renderer_free(window->renderer);
    g_clear_pointer(&window->context, SDL_GL_DeleteContext);
    g_clear_pointer(&window->window, SDL_DestroyWindow);
    SDL_Quit();
    g_free(window->text);
    g_free(window);
}

bool preview_window_configure(PreviewWindow *window, const FramebufferConfig *framebuffer,
                              GError **error)
{
    RenderTarget *target = &window->scene_target;
    int view_count = framebuffer->format.stereo == STEREO_NONE ? 1 : VIEW_COUNT;
    if (window->renderer && target->width_px == framebuffer->width_px &&
        target->height_px == framebuffer->height_px && window->view_count == view_count)
        return true;
    renderer_free(window->renderer);
    resize_target(target, framebuffer->width_px, framebuffer->height_px, NULL);
    window->view_count = view_count;
    window->renderer = renderer_new(framebuffer, error);
    return window->renderer != NULL;
}

DisplayDevice *preview_window_get_display(PreviewWindow *window)
{
    return &window->device;
}

void preview_window_set_text(PreviewWindow *window, const char *text, bool is_error)
{
    if (g_strcmp0(text, window->text) == 0)
        return;
    g_free(window->text);
    window->text = g_strdup(text);
    window->is_error = is_error;
    window->is_text_stale = true;
}

static void render_text(PreviewWindow *self, int width_px)
{
    const char *text = self->text ? self->text : "";
    LabelStyle style = {.size_px = self->is_error ? 14 : 12,
                        .max_width_px = MAX(width_px - 2 * TEXT_MARGIN_PX, 1),
                        .max_line_count = self->is_error ? 8 : 1};
    int text_height_px = label_draw(NULL, text, style, 0, 0);
    int height_px = MAX(text_height_px + 2 * TEXT_MARGIN_PX, STATUS_HEIGHT_PX);
    g_autoptr(cairo_surface_t) surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, width_px, height_px);
    g_autoptr(cairo_t) cairo = cairo_create(surface);
    cairo_set_source_rgb(cairo, self->is_error ? 0.65 : 0.15, 0.15, 0.15);
    cairo_paint(cairo);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    label_draw(cairo, text, style, TEXT_MARGIN_PX, TEXT_MARGIN_PX);
    cairo_surface_flush(surface);
    resize_target(&self->text_target, width_px, height_px, cairo_image_surface_get_data(surface));
    self->is_text_stale = false;
}

/* Each view has a pane of the window, above the text. */
static void blit_views(PreviewWindow *self, PixelRect crop)
{
    int view_width = self->scene_target.width_px / self->view_count;
    int view_height = self->scene_target.height_px;
    self->scale = fmin(1, fmin((double)self->pane_width_px / (crop.right - crop.left),
                               (double)self->pane_height_px / (crop.bottom - crop.top)));
    int source_width = MIN(view_width, (int)(self->pane_width_px / self->scale));
    int source_height = MIN(view_height, (int)(self->pane_height_px / self->scale));
    int width = (int)lround(source_width * self->scale);
    int height = (int)lround(source_height * self->scale);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, self->scene_target.framebuffer);
    for (int view = 0; view < self->view_count; view++) {
        int source_x = view * view_width + (view_width - source_width) / 2;
        int source_y = (view_height - source_height) / 2;
        int x = view * self->pane_width_px + (self->pane_width_px - width) / 2;
        int y = STATUS_HEIGHT_PX + (self->pane_height_px - height) / 2;
        glBlitFramebuffer(source_x, source_y, source_x + source_width, source_y + source_height, x,
                          y, x + width, y + height, GL_COLOR_BUFFER_BIT,
                          self->scale < 1 ? GL_LINEAR : GL_NEAREST);
    }
}

void preview_window_present(PreviewWindow *window, const Scene *scene, PixelRect crop)
{
    int width_px = 0, height_px = 0;
    SDL_GL_GetDrawableSize(window->window, &width_px, &height_px);
    window->pane_width_px = MAX(width_px / window->view_count, 1);
    window->pane_height_px = MAX(height_px - STATUS_HEIGHT_PX, 1);
    RenderTarget *text = &window->text_target;
    if (window->is_text_stale || text->width_px != width_px)
        render_text(window, width_px);
    bool has_scene = scene && window->renderer;
    if (has_scene) {
        /* Dither would cover the whole view, which a software renderer cannot do in time. */
        Scene undithered = *scene;
        undithered.dither = false;
        renderer_draw(window->renderer, &undithered, 0, (PixelRect){});
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glClearBufferfv(GL_COLOR, 0, (const float[]){0, 0, 0, 1});
    if (has_scene)
        blit_views(window, crop);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, text->framebuffer);
    glBlitFramebuffer(0, 0, width_px, text->height_px, 0, text->height_px, width_px, 0,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
    SDL_GL_SwapWindow(window->window);
}

/* A Linux input code, or 0. Most of SDL's names for key positions are the kernel's. */
static int convert_scancode(SDL_Scancode scancode)
{
    static const int keys[SDL_NUM_SCANCODES] = {
        [SDL_SCANCODE_RETURN] = KEY_ENTER,     [SDL_SCANCODE_ESCAPE] = KEY_ESC,
        [SDL_SCANCODE_COMMA] = KEY_COMMA,      [SDL_SCANCODE_PERIOD] = KEY_DOT,
        [SDL_SCANCODE_SLASH] = KEY_SLASH,      [SDL_SCANCODE_SEMICOLON] = KEY_SEMICOLON,
        [SDL_SCANCODE_MINUS] = KEY_MINUS,      [SDL_SCANCODE_EQUALS] = KEY_EQUAL,
        [SDL_SCANCODE_LSHIFT] = KEY_LEFTSHIFT, [SDL_SCANCODE_RSHIFT] = KEY_RIGHTSHIFT,
        [SDL_SCANCODE_LCTRL] = KEY_LEFTCTRL,   [SDL_SCANCODE_RCTRL] = KEY_RIGHTCTRL,
    };
    if (keys[scancode])
        return keys[scancode];
    g_autoptr(GString) name = g_string_new(SDL_GetScancodeName(scancode));
    g_string_replace(name, "Keypad ", "kp", 1);
    int key = key_parse_name(name->str);
    return MAX(key, 0);
}

static InputEvent convert_key(const SDL_KeyboardEvent *key)
{
    InputEvent event = {.kind = key->state == SDL_PRESSED ? INPUT_PRESS : INPUT_RELEASE,
                        .key = convert_scancode(key->keysym.scancode)};
    gunichar character = (gunichar)key->keysym.sym;
    if (event.kind == INPUT_PRESS && g_unichar_validate(character) && g_unichar_isprint(character))
        event.character = key->keysym.mod & KMOD_SHIFT ? g_unichar_toupper(character) : character;
    return event;
}

static InputEvent convert_pointer(const PreviewWindow *self, InputKind kind, int x, int y)
{
    int pane_width = MAX(self->pane_width_px, 1);
    return (InputEvent){.kind = kind,
                        .key = kind == INPUT_MOVE ? 0 : BTN_LEFT,
                        .x = (float)((x % pane_width - pane_width / 2.0) / self->scale),
                        .y = (float)((self->pane_height_px / 2.0 - y) / self->scale)};
}

bool preview_window_read_input(PreviewWindow *window, InputEvent *event)
{
    SDL_Event source;
    while (SDL_PollEvent(&source)) {
        if (source.type == SDL_QUIT)
            *event = (InputEvent){.kind = INPUT_FAULT, .fault = FAULT_STOPPED};
        else if ((source.type == SDL_KEYDOWN || source.type == SDL_KEYUP) && !source.key.repeat)
            *event = convert_key(&source.key);
        else if (source.type == SDL_MOUSEMOTION)
            *event = convert_pointer(window, INPUT_MOVE, source.motion.x, source.motion.y);
        else if (source.type == SDL_MOUSEBUTTONDOWN || source.type == SDL_MOUSEBUTTONUP)
            *event = convert_pointer(window, source.button.state ? INPUT_PRESS : INPUT_RELEASE,
                                     source.button.x, source.button.y);
        else
            continue;
        return true;
    }
    return false;
}
