#include "preview/animation.h"

#include "base/clock.h"
#include "base/file.h"
#include "preview/captions.h"
#include "preview/frame_capture.h"
#include "preview/trial_player.h"
#include "trial/phase_scene.h"

#include <math.h>
#include <webp/encode.h>
#include <webp/mux.h>

enum { CAPTION_HEIGHT_PX = 38, MIN_WIDTH_PX = 360, MAX_DURATION_MS = 600000 };

/* Browsers show a frame of 10 ms or less for 100 ms. */
enum { MIN_FRAME_MS = 11 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebPAnimEncoder, WebPAnimEncoderDelete)

typedef struct {
    FrameCapture *capture;
    PixelRect crop;
    int max_width_px;
    cairo_surface_t *canvas;
    WebPAnimEncoder *encoder;
    int64_t time_ns;
    int last_frame_ms;
} Animator;

static int get_time_ms(const Animator *self)
{
    return (int)lround(ns_to_ms(self->time_ns));
}

static void draw_caption(const Animator *self, const char *phase_name, const char *fields)
{
    int width = cairo_image_surface_get_width(self->canvas);
    int top = cairo_image_surface_get_height(self->canvas) - CAPTION_HEIGHT_PX;
    g_autoptr(cairo_t) cairo = cairo_create(self->canvas);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    cairo_paint(cairo);
    cairo_set_source_rgb(cairo, 0.1, 0.1, 0.1);
    LabelStyle style = {.size_px = 12, .max_width_px = width - 8, .max_line_count = 1};
    label_draw(cairo, fields, style, 4, top + CAPTION_HEIGHT_PX / 2);
    style.is_bold = true;
    label_draw(cairo, phase_name, style, 4, top + 3);
}

static bool add_frame(Animator *self, const Scene *scene, GError **error)
{
    g_autoptr(cairo_surface_t) frame =
        frame_capture_draw(self->capture, scene, self->crop, self->max_width_px);
    int width = cairo_image_surface_get_width(self->canvas);
    int left = (width - cairo_image_surface_get_width(frame)) / 2;
    g_autoptr(cairo_t) cairo = cairo_create(self->canvas);
    cairo_set_source_surface(cairo, frame, left, 0);
    cairo_paint(cairo);
    cairo_surface_flush(self->canvas);

    WebPConfig config;
    WebPPicture picture;
    bool ok = WebPConfigInit(&config) && WebPConfigLosslessPreset(&config, 0) &&
              WebPPictureInit(&picture);
    picture.use_argb = true;
    picture.argb = (uint32_t *)cairo_image_surface_get_data(self->canvas);
    picture.width = picture.argb_stride = width;
    picture.height = cairo_image_surface_get_height(self->canvas);
    self->last_frame_ms = get_time_ms(self);
    return (ok && WebPAnimEncoderAdd(self->encoder, &picture, self->last_frame_ms, &config)) ||
           fail_with_code(error, ERROR_IO, "cannot encode a frame of the animation: %s",
                          WebPAnimEncoderGetError(self->encoder));
}

static bool add_trial(Animator *self, const PreviewSession *session, int index, GError **error)
{
    ExampleTrial example;
    if (!preview_load_trial(session, index, frame_capture_get_display(self->capture), &example,
                            error))
        return false;
    g_autofree char *fields = caption_describe_fields(&example);
    g_auto(TrialPlayer) player = {};
    trial_player_start(&player, &example.resolver->spec, false);
    const Phase *drawn_phase = NULL;
    for (const Scene *scene = NULL; (scene = trial_player_advance(&player));
         self->time_ns += example.resolver->spec.period_ns) {
        const Phase *phase = trial_get_drawn_phase(player.trial);
        bool changes = phase->overlay || phase != drawn_phase || phase_is_animated(phase);
        if (!changes || get_time_ms(self) < self->last_frame_ms + MIN_FRAME_MS)
            continue;
        if (get_time_ms(self) > MAX_DURATION_MS)
            return fail_with_code(error, ERROR_LIMIT,
                                  "the animation would last more than %d s; reduce --trials, or "
                                  "pass --session",
                                  MAX_DURATION_MS / 1000);
        if (phase != drawn_phase)
            draw_caption(self, phase->name, fields);
        drawn_phase = phase;
        if (!add_frame(self, scene, error))
            return false;
    }
    return true;
}

static cairo_surface_t *create_canvas(const Animator *self)
{
    g_autoptr(cairo_surface_t) blank =
        frame_capture_draw(self->capture, &(Scene){}, self->crop, self->max_width_px);
    return cairo_image_surface_create(CAIRO_FORMAT_ARGB32,
                                      MAX(cairo_image_surface_get_width(blank), MIN_WIDTH_PX),
                                      cairo_image_surface_get_height(blank) + CAPTION_HEIGHT_PX);
}

static bool write_file(const Animator *self, const char *path, int duration_ms, GError **error)
{
    WebPData data = {};
    if (!WebPAnimEncoderAdd(self->encoder, NULL, duration_ms, NULL) ||
        !WebPAnimEncoderAssemble(self->encoder, &data))
        return fail_with_code(error, ERROR_IO, "cannot encode the animation: %s",
                              WebPAnimEncoderGetError(self->encoder));
    bool is_written = file_write_durably(path, data.bytes, data.size, error);
    WebPDataClear(&data);
    return is_written;
}

bool animation_write(const Preview *preview, int max_width_px, const char *path, int *duration_ms,
                     GError **error)
{
    PreviewSession *const *sessions = (PreviewSession *const *)preview->sessions->pdata;
    Animator self = {
        .crop = sessions[0]->crop, .max_width_px = max_width_px, .last_frame_ms = -MIN_FRAME_MS};
    for (unsigned i = 1; i < preview->sessions->len; i++)
        self.crop = pixel_rect_unite(self.crop, sessions[i]->crop);
    g_autoptr(FrameCapture) capture = self.capture =
        frame_capture_new_cropped(preview, self.crop, error);
    if (!capture)
        return false;
    g_autoptr(cairo_surface_t) canvas = self.canvas = create_canvas(&self);
    g_autoptr(WebPAnimEncoder) encoder = self.encoder = WebPAnimEncoderNew(
        cairo_image_surface_get_width(canvas), cairo_image_surface_get_height(canvas), NULL);
    if (!encoder)
        return fail_with_code(error, ERROR_LIMIT, "cannot allocate the animation; reduce --width");
    for (unsigned i = 0; i < preview->sessions->len; i++)
        for (int index = 0; index < example_source_count_trials(sessions[i]->examples); index++)
            if (!add_trial(&self, sessions[i], index, error))
                return false;
    *duration_ms = MAX(get_time_ms(&self), self.last_frame_ms + MIN_FRAME_MS);
    return write_file(&self, path, *duration_ms, error);
}
