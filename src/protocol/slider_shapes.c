#include "protocol/slider_shapes.h"

#include "protocol/quantize.h"
#include "protocol/resolve_responses.h"
#include "protocol/resolve_textures.h"

#include <math.h>

/* A scale with no more steps than this has a number at each. */
enum { MAX_NUMBERED_STEPS = 10 };

static float get_x(const ResponseScale *scale, const SliderStyle *style, double position)
{
    return style->center.x + scale->length_px * (float)(position - 0.5);
}

/* A box of whole pixels about a point of the track. */
static Shape make_bar(const SliderStyle *style, float x, float width, float height)
{
    Shape bar = style->ink;
    bar.kind = SHAPE_BOX;
    bar.box = (Rect){.x = roundf(x - width / 2),
                     .y = roundf(style->center.y - height / 2),
                     .width = width,
                     .height = height};
    return bar;
}

Shape slider_get_marker(const ResponseScale *scale, const SliderStyle *style, double value)
{
    float size = 2 * roundf(style->em_px / 2);
    Shape marker =
        make_bar(style, get_x(scale, style, scale_get_position(scale, value)), size, size);
    marker.kind = SHAPE_ELLIPSE;
    return marker;
}

typedef struct {
    Resolver *resolver;
    const ResponseSettings *settings;
    const SliderStyle *style;
    Scene *scene;
} TrackBuilder;

static void add_shape(const TrackBuilder *self, Shape shape)
{
    const TrialSpec *spec = &self->resolver->spec;
    Rect box = shape.box;
    if (box.x < 0 || box.y < 0 || box.x + box.width > spec->view_width ||
        box.y + box.height > spec->view_height)
        resolver_reject(self->resolver,
                        "%s: the slider or one of its labels does not fit on the %g x %g screen",
                        self->settings->location, spec->view_width, spec->view_height);
    scene_add_shape(self->scene, shape);
}

/* Its lines hang below the track. */
static void add_label(const TrackBuilder *self, const char *text, float x, float max_width_px)
{
    Resolver *resolver = self->resolver;
    double em_px = self->style->em_px;
    Texture texture = {};
    g_autoptr(GError) cause = NULL;
    if (!text_cache_get_outline(resolver->texts, text, NULL, max_width_px / em_px, &texture,
                                &cause)) {
        resolver_reject(resolver, "%s: labels: %s", self->settings->location, cause->message);
        return;
    }
    TextExtents lines = text_outline_get_layout_box(texture.outline);
    int half_width = (int)ceil(lines.right * em_px) + 2;
    int half_height = (int)ceil(lines.bottom * em_px) + 2;
    texture.placement = (TextPlacement){.width = 2 * half_width,
                                        .height = 2 * half_height,
                                        .center_x = half_width,
                                        .center_y = half_height,
                                        .em_width_px = em_px,
                                        .em_height_px = em_px};
    Shape label = self->style->ink;
    label.kind = SHAPE_TEXT;
    label.slot = resolver_add_texture(resolver, &texture);
    label.box = rect_from_pixels((int)lroundf(x) - half_width,
                                 (int)lround(self->style->center.y + 0.75 * em_px), 2 * half_width,
                                 2 * half_height);
    add_shape(self, label);
}

void slider_add_track(Resolver *resolver, int response_index, const SliderStyle *style,
                      Scene *scene)
{
    const ResponseSettings *settings = resolver_get_response_settings(resolver, response_index);
    const ResponseScale *scale = &resolver->spec.responses[response_index].scale;
    TrackBuilder builder = {
        .resolver = resolver, .settings = settings, .style = style, .scene = scene};
    float line_px = 2 * fmaxf(roundf(style->em_px / 20), 1);
    float tick_px = 2 * roundf(style->em_px / 3);
    add_shape(&builder, make_bar(style, style->center.x, scale->length_px, line_px));

    int step_count = (int)ceil(1 / scale_get_step_fraction(scale) - 1e-9);
    int interval_count = step_count <= MAX_NUMBERED_STEPS ? step_count : 1;
    double interval = interval_count > 1 ? scale_get_step_fraction(scale) : 1;
    for (int i = 0; i <= interval_count; i++) {
        double position = fmin(i * interval, 1);
        float x = get_x(scale, style, position);
        add_shape(&builder, make_bar(style, x, line_px, tick_px));
        char number[RESPONSE_NUMBER_SIZE];
        g_ascii_formatd(number, sizeof number, "%g",
                        position < 1 ? scale_get_value(scale, position) : scale->max);
        if (settings->scale.label_count == 0)
            add_label(&builder, number, x, INFINITY);
    }

    int last_label = settings->scale.label_count - 1;
    for (int i = 0; i <= last_label && !resolver->error; i++) {
        const char *text = text_setting_evaluate(&settings->scale.labels[i], true, resolver->buffer,
                                                 &resolver->error);
        float x = get_x(scale, style, (double)i / last_label);
        float room_px = 2 * fminf(x, resolver->spec.view_width - x);
        add_shape(&builder, make_bar(style, x, line_px, tick_px));
        if (*text)
            add_label(&builder, text, x,
                      0.9F * fminf(scale->length_px / (float)last_label, room_px));
    }
}
