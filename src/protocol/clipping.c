/* Branch and bound. The shapes are composited as intervals over a region, which is halved until the
 * result is in range or the region is one pixel. Flankers overlap their target only with their
 * tails, so few regions get that small. */
#include "protocol/clipping.h"

#include "protocol/shape_bounds.h"

#include <math.h>

/* Under one 8-bit code at mid-gray. The second is for a pattern's tail on a black or white mark. */
static constexpr float TOLERANCE = 0.002F;
static constexpr float INK_TOLERANCE = 0.02F;

/* Once a pixel is out of range, another is of interest only if it is further out by this. */
static constexpr float REPORT_PRECISION = 0.002F;

/* In larger regions, a texture is not rendered to find its range. */
enum { MAX_TEXTURED_AREA = 64 * 64 };

typedef struct {
    const Shape *shape;
    PixelRect pixels;
} Layer;

typedef struct {
    float excess; /* 0 if no pixel is out of range */
    bool is_too_bright, has_ink;
    bool is_corrected; /* for crosstalk */
    int x, y, gun;
} Violation;

struct ClippingChecker {
    Resolver *resolver;
    GPtrArray *images; /* by index of texture; each is rendered when it is first needed */
    GArray *layers;    /* a stack, with those of each region above those of its parent */

    /* The search in progress. */
    BoundsQuery query;
    Eye eye;
    bool has_crosstalk; /* and the views differ; the layers are then those of both */
    Rgb background;
    int gun_count; /* 1 if the scene is gray */
    Violation worst;
};

ClippingChecker *clipping_checker_new(Resolver *resolver)
{
    ClippingChecker *self = g_new(ClippingChecker, 1);
    *self = (ClippingChecker){.resolver = resolver,
                              .images = g_ptr_array_new_with_free_func(g_free),
                              .layers = g_array_new(false, false, sizeof(Layer))};
    g_ptr_array_set_size(self->images, (int)resolver->textures->len);
    return self;
}

void clipping_checker_free(ClippingChecker *checker)
{
    g_ptr_array_unref(checker->images);
    g_array_unref(checker->layers);
    g_free(checker);
}

static const Image *get_texture_image(ClippingChecker *self, const Shape *shape)
{
    if (shape->kind != SHAPE_IMAGE && shape->kind != SHAPE_TEXT)
        return NULL;
    int index = shape->slot - self->resolver->first_slot;
    if (!self->images->pdata[index])
        self->images->pdata[index] =
            texture_render(&g_array_index(self->resolver->textures, Texture, index));
    return self->images->pdata[index];
}

typedef struct {
    Interval mean;
    float variance;
} GunState;

static Interval mix_intervals(Interval beneath, Interval color, Interval alpha)
{
    return interval_unite(interval_add(interval_transform(beneath, 1 - alpha.low, 0),
                                       interval_transform(color, alpha.low, 0)),
                          interval_add(interval_transform(beneath, 1 - alpha.high, 0),
                                       interval_transform(color, alpha.high, 0)));
}

static void composite_gun(GunState *state, const Shape *shape, const ShapeBounds *bounds, int gun,
                          float background)
{
    bool is_pattern = shape->kind == SHAPE_PATTERN;
    Interval alpha = interval_multiply(bounds->coverage, bounds->ink);
    /* What the ink is, and what leaves the light beneath it unchanged. */
    float neutral = shape->blend == BLEND_MULTIPLY ? 1 : background;
    Interval color = bounds->color[gun];
    if (is_pattern)
        color = interval_transform(color, neutral, neutral);
    Interval difference = interval_transform(color, 1, -neutral);
    float noise = neutral * alpha.high * bounds->noise[gun];
    float kept = 1;
    switch (shape->blend) {
    case BLEND_OVER:
        state->mean = mix_intervals(state->mean, color, alpha);
        kept = 1 - alpha.low;
        break;
    case BLEND_ADD:
        state->mean = interval_add(state->mean, interval_multiply(difference, alpha));
        break;
    case BLEND_MULTIPLY:
        Interval gain = interval_transform(interval_multiply(difference, alpha), 1, 1);
        noise *= state->mean.high;
        state->mean = interval_multiply(state->mean, gain);
        kept = gain.high;
        break;
    case BLEND_REPLACE:
        color = interval_transform(interval_multiply(difference, bounds->ink), 1, background);
        state->mean = mix_intervals(state->mean, color, bounds->coverage);
        kept = 1 - bounds->coverage.low;
        break;
    }
    state->variance = noise * noise + kept * kept * state->variance;
}

static bool is_dichoptic(const Shape *shape)
{
    return shape->eye != EYE_BOTH || shape->disparity_px != 0;
}

/* Composites the layers from `first` to the top of the stack, for one eye. For a pixel the result
 * is exact. Returns whether a figure or a text surely covers some of it. */
static bool composite_region(ClippingChecker *self, PixelRect region, unsigned first, Eye eye,
                             GunState states[GUN_COUNT])
{
    for (int gun = 0; gun < self->gun_count; gun++)
        states[gun].mean.low = states[gun].mean.high = rgb_get_gun(self->background, gun);
    bool has_ink = false;
    int area = (region.right - region.left) * (region.bottom - region.top);
    self->query.eye = eye;
    for (unsigned i = first; i < self->layers->len; i++) {
        const Shape *shape = g_array_index(self->layers, Layer, i).shape;
        if (!shape_is_visible_to(shape, eye))
            continue;
        self->query.shape = shape;
        self->query.texture = area <= MAX_TEXTURED_AREA ? get_texture_image(self, shape) : NULL;
        ShapeBounds bounds = shape_find_bounds(&self->query, region);
        float sure_alpha = bounds.coverage.low * (area == 1 ? bounds.ink.high : bounds.ink.low);
        has_ink |= sure_alpha > 0 && shape->kind != SHAPE_PATTERN && shape->kind != SHAPE_IMAGE;
        for (int gun = 0; gun < self->gun_count; gun++)
            composite_gun(&states[gun], shape, &bounds, gun, rgb_get_gun(self->background, gun));
    }
    return has_ink;
}

/* Where the views are equal, the correction only moves them towards the background. */
static bool needs_crosstalk_correction(const ClippingChecker *self, unsigned first)
{
    for (unsigned i = first; i < self->layers->len && self->has_crosstalk; i++)
        if (is_dichoptic(g_array_index(self->layers, Layer, i).shape))
            return true;
    return false;
}

static void correct_crosstalk(ClippingChecker *self, PixelRect region, unsigned first,
                              GunState states[GUN_COUNT])
{
    int view = self->eye == EYE_LEFT ? VIEW_LEFT : VIEW_RIGHT;
    CrosstalkWeights weights =
        output_format_get_crosstalk_weights(&self->resolver->config.display->output_format, view);
    float own = (float)weights.own;
    float other = (float)weights.other;
    GunState others[GUN_COUNT] = {};
    composite_region(self, region, first, view_get_eye(!view), others);
    for (int gun = 0; gun < self->gun_count; gun++) {
        float offset = (1 - own - other) * rgb_get_gun(self->background, gun);
        states[gun].mean = interval_add(interval_transform(states[gun].mean, own, offset),
                                        interval_transform(others[gun].mean, other, 0));
        states[gun].variance =
            own * own * states[gun].variance + other * other * others[gun].variance;
    }
}

static Violation bound_region(ClippingChecker *self, PixelRect region, unsigned first)
{
    GunState states[GUN_COUNT] = {};
    Violation violation = {
        .x = region.left, .y = region.top, .is_corrected = needs_crosstalk_correction(self, first)};
    violation.has_ink =
        composite_region(self, region, first, self->eye, states) && !violation.is_corrected;
    if (violation.is_corrected)
        correct_crosstalk(self, region, first, states);
    self->resolver->evaluation_count += self->layers->len - first;
    for (int gun = 0; gun < self->gun_count; gun++) {
        Interval mean = states[gun].mean;
        float excess = fmaxf(mean.high - 1, -mean.low) + 2 * sqrtf(states[gun].variance);
        if (excess > violation.excess) {
            violation.excess = excess;
            violation.is_too_bright = mean.high - 1 > -mean.low;
            violation.gun = gun;
        }
    }
    return violation;
}

/* Whether the shape could take the light beneath it out of range. One that lies on the background
 * alone has been checked by itself, unless it multiplies that or is an image with its own range. */
static bool may_clip(const Shape *shape, bool is_alone)
{
    bool is_amplified = shape->attenuation < 0 || shape->attenuation > 1;
    return shape->blend == BLEND_MULTIPLY || (shape->blend == BLEND_ADD && !is_alone) ||
           (shape->kind == SHAPE_IMAGE && is_amplified);
}

/* Pushes those layers from `first` on that reach the region. False if none of them may clip. */
static bool push_layers(ClippingChecker *self, PixelRect region, unsigned first)
{
    unsigned end = self->layers->len;
    bool is_at_risk = false;
    for (unsigned i = first; i < end; i++) {
        Layer layer = g_array_index(self->layers, Layer, i);
        if (!pixel_rect_overlaps(layer.pixels, region))
            continue;
        is_at_risk |= may_clip(layer.shape, self->layers->len == end);
        g_array_append_val(self->layers, layer);
    }
    return is_at_risk || needs_crosstalk_correction(self, end);
}

static bool needs_splitting(ClippingChecker *self, PixelRect region, unsigned first)
{
    /* So many shapes are not in range together, or will soon be found to be apart. */
    enum { MAX_LAYER_COUNT = 16, MAX_DENSE_AREA = 32 * 32 };
    int area = (region.right - region.left) * (region.bottom - region.top);
    if (self->layers->len - first > MAX_LAYER_COUNT && area > MAX_DENSE_AREA)
        return true;
    Violation violation = bound_region(self, region, first);
    if (violation.excess <= (violation.has_ink ? INK_TOLERANCE : TOLERANCE) ||
        violation.excess <= self->worst.excess + REPORT_PRECISION)
        return false;
    if (area == 1)
        self->worst = violation;
    return area > 1;
}

/* `first` is the first layer of the parent region. */
/* NOLINTNEXTLINE(misc-no-recursion): at most 30 halvings reach a pixel. */
static void search_region(ClippingChecker *self, PixelRect region, unsigned first)
{
    if (self->query.ignores_phase && self->worst.excess > 0)
        return;
    unsigned own_first = self->layers->len;
    if (push_layers(self, region, first) && needs_splitting(self, region, own_first)) {
        PixelRect halves[] = {region, region};
        if (region.right - region.left > region.bottom - region.top)
            halves[0].right = halves[1].left = (region.left + region.right) / 2;
        else
            halves[0].bottom = halves[1].top = (region.top + region.bottom) / 2;
        search_region(self, halves[0], own_first);
        search_region(self, halves[1], own_first);
    }
    g_array_set_size(self->layers, own_first);
}

static void search_view(ClippingChecker *self, Eye eye)
{
    const Scene *scene = self->query.scene;
    const DisplayGeometry *geometry = &self->resolver->config.display->geometry;
    self->eye = eye;
    g_array_set_size(self->layers, 0);
    for (const Shape *shape = scene->shapes; shape < scene->shapes + scene->count; shape++) {
        Layer layer = {.shape = shape, .pixels = scene_get_shape_bounds(scene, shape, eye)};
        if (self->has_crosstalk)
            layer.pixels = pixel_rect_unite(scene_get_shape_bounds(scene, shape, EYE_LEFT),
                                            scene_get_shape_bounds(scene, shape, EYE_RIGHT));
        if (shape->transparency < 1 && (self->has_crosstalk || shape_is_visible_to(shape, eye)))
            g_array_append_val(self->layers, layer);
    }
    search_region(self, (PixelRect){.right = geometry->width_px, .bottom = geometry->height_px}, 0);
}

static bool is_gray(const ClippingChecker *self, const Shape *shape)
{
    if (shape->kind != SHAPE_IMAGE)
        return rgb_is_gray(shape->color) && rgb_is_gray(shape->outline_color);
    const Resolver *resolver = self->resolver;
    return g_array_index(resolver->textures, Texture, shape->slot - resolver->first_slot)
               .image->channel_count == 1;
}

static Violation find_worst_pixel(ClippingChecker *self, const Scene *scene, bool ignores_phase)
{
    self->query = (BoundsQuery){.scene = scene, .ignores_phase = ignores_phase};
    self->background = scene_get_rounded_background(scene);
    self->worst = (Violation){};
    bool is_colored = !rgb_is_gray(scene->background);
    bool views_differ = false;
    bool is_at_risk = false;
    for (const Shape *shape = scene->shapes; shape < scene->shapes + scene->count; shape++) {
        is_colored |= !is_gray(self, shape);
        views_differ |= is_dichoptic(shape);
        is_at_risk |= may_clip(shape, shape == scene->shapes);
    }
    self->gun_count = is_colored ? GUN_COUNT : 1;
    self->has_crosstalk =
        views_differ && output_format_has_crosstalk(&self->resolver->config.display->output_format);
    is_at_risk |= self->has_crosstalk;
    if (is_at_risk)
        search_view(self, views_differ ? EYE_LEFT : EYE_BOTH);
    if (is_at_risk && views_differ)
        search_view(self, EYE_RIGHT);
    return self->worst;
}

bool clipping_holds_for_all_phases(ClippingChecker *checker, const Scene *scene)
{
    return find_worst_pixel(checker, scene, true).excess == 0;
}

static const char *get_remedy(Violation violation)
{
    if (violation.is_corrected)
        return "That includes the correction for the rig file's stereo.crosstalk. Lower their "
               "contrasts, on a background above black";
    return violation.has_ink ? "List dots and text after the pattern in 'show'"
                             : "Lower their contrasts, or set 'blend: over'";
}

bool clipping_check_scene(ClippingChecker *checker, const Scene *scene, GError **error)
{
    static const char *const quantities[GUN_COUNT] = {"red level", "green level", "blue level"};
    Violation worst = find_worst_pixel(checker, scene, false);
    if (worst.excess == 0)
        return true;
    const DisplayGeometry *geometry = &checker->resolver->config.display->geometry;
    return fail(error,
                "it would be clipped: its items sum to a %s of %.3g at [%d px, %d px], outside "
                "the range of 0 to 1. %s",
                checker->gun_count == 1 ? "luminance" : quantities[worst.gun],
                worst.is_too_bright ? 1 + worst.excess : -worst.excess,
                worst.x - geometry->width_px / 2, geometry->height_px / 2 - worst.y,
                get_remedy(worst));
}
