#include "protocol/shape_bounds.h"

#include "scene/shape_depth.h"

#include <math.h>

static constexpr Interval ZERO_TO_ONE = {.high = 1};
static constexpr Interval ANY_CARRIER = {.low = -1, .high = 1};

/* The centers of a region's pixels in the shape's unrotated box, right and down from its center. */
typedef struct {
    Vector2 center, half_size;
    bool is_pixel;
} LocalRegion;

static Interval make_point(float value)
{
    return (Interval){.low = value, .high = value};
}

static LocalRegion find_local_region(const BoundsQuery *query, PixelRect region)
{
    Vector2 half = {.x = (float)(region.right - region.left - 1) / 2,
                    .y = (float)(region.bottom - region.top - 1) / 2};
    Vector2 center = {.x = (float)region.left + 0.5F + half.x,
                      .y = (float)region.top + 0.5F + half.y};
    Matrix2 rotation = shape_get_rotation(query->shape, query->scene->pixel_aspect_ratio);
    return (LocalRegion){
        .center = scene_to_shape_offset(query->scene, query->shape, query->eye, center),
        .half_size = {.x = fabsf(rotation.yy) * half.x + fabsf(rotation.xy) * half.y,
                      .y = fabsf(rotation.yx) * half.x + fabsf(rotation.xx) * half.y},
        .is_pixel = half.x == 0 && half.y == 0};
}

/* Of the distance from the shape's center, after scaling each axis. */
static Interval bound_radius(LocalRegion region, float scale_x, float scale_y)
{
    float x = fabsf(region.center.x);
    float y = fabsf(region.center.y);
    float near_x = fmaxf(x - region.half_size.x, 0) * scale_x;
    float near_y = fmaxf(y - region.half_size.y, 0) * scale_y;
    float far_x = (x + region.half_size.x) * scale_x;
    float far_y = (y + region.half_size.y) * scale_y;
    return (Interval){.low = sqrtf(near_x * near_x + near_y * near_y),
                      .high = sqrtf(far_x * far_x + far_y * far_y)};
}

static Interval bound_gaussian(Interval radius)
{
    return (Interval){.low = expf(-radius.high * radius.high / 2),
                      .high = expf(-radius.low * radius.low / 2)};
}

static float cover_axis(float distance, float size)
{
    return fmaxf(fminf(distance + 0.5F, size / 2) - fmaxf(distance - 0.5F, -size / 2), 0);
}

static Interval bound_box(LocalRegion region, float width, float height)
{
    float x = fabsf(region.center.x);
    float y = fabsf(region.center.y);
    return (Interval){.low = cover_axis(x + region.half_size.x, width) *
                             cover_axis(y + region.half_size.y, height),
                      .high = cover_axis(fmaxf(x - region.half_size.x, 0), width) *
                              cover_axis(fmaxf(y - region.half_size.y, 0), height)};
}

static float evaluate_aperture(const Aperture *aperture, float radius)
{
    if (aperture->kind == APERTURE_CIRCLE)
        return radius <= 1 ? 1 : 0;
    float position = CLAMP((1 - radius) / aperture->ramp_fraction, 0, 1);
    return (1 - cosf(position * (float)M_PI)) / 2;
}

static Interval bound_aperture(const Aperture *aperture, LocalRegion region)
{
    if (aperture->kind == APERTURE_NONE)
        return make_point(1);
    Interval radius = bound_radius(region, 1 / aperture->radius_x, 1 / aperture->radius_y);
    if (aperture->kind == APERTURE_GAUSSIAN)
        return bound_gaussian(radius);
    return (Interval){.low = evaluate_aperture(aperture, radius.high),
                      .high = evaluate_aperture(aperture, radius.low)};
}

/* Of the cosine, or of its sign, within `spread` of `angle`. */
static Interval bound_wave(float angle, float spread, bool is_square)
{
    float distance = fabsf(remainderf(angle, 2 * (float)M_PI));
    Interval wave = {.low = cosf(fminf(distance + spread, (float)M_PI)),
                     .high = cosf(fmaxf(distance - spread, 0))};
    if (!is_square)
        return wave;
    return (Interval){.low = wave.low > 0 ? 1 : -1, .high = wave.high > 0 ? 1 : -1};
}

static Interval bound_plane_wave(LocalRegion region, Vector2 wave, float phase, bool is_square)
{
    return bound_wave(wave.x * region.center.x - wave.y * region.center.y + phase,
                      fabsf(wave.x) * region.half_size.x + fabsf(wave.y) * region.half_size.y,
                      is_square);
}

static Interval bound_radial_carrier(const ShapePattern *pattern, LocalRegion region)
{
    bool is_square = pattern->carrier == CARRIER_RADIAL_SQUARE;
    Interval radius = bound_radius(region, pattern->wave_x, pattern->wave_y);
    Interval rings = bound_wave((radius.low + radius.high) / 2 + pattern->phase,
                                (radius.high - radius.low) / 2, is_square);
    float reach = hypotf(region.half_size.x, region.half_size.y);
    float distance = hypotf(region.center.x, region.center.y);
    float spread = reach < distance ? asinf(reach / distance) : (float)M_PI;
    float angle = atan2f(-region.center.y, region.center.x);
    return interval_multiply(rings,
                             bound_wave(pattern->angular_cycles * angle + pattern->cross_phase,
                                        pattern->angular_cycles * spread, is_square));
}

static Interval bound_carrier(const ShapePattern *pattern, LocalRegion region)
{
    if (pattern->carrier >= CARRIER_RADIAL)
        return bound_radial_carrier(pattern, region);
    Interval wave = bound_plane_wave(region, (Vector2){.x = pattern->wave_x, .y = pattern->wave_y},
                                     pattern->phase, pattern->carrier != CARRIER_SINE);
    if (pattern->carrier != CARRIER_CHECKERBOARD)
        return wave;
    Vector2 cross_wave = {.x = pattern->cross_wave_x, .y = pattern->cross_wave_y};
    return interval_multiply(wave,
                             bound_plane_wave(region, cross_wave, pattern->cross_phase, true));
}

static void bound_pattern(ShapeBounds *bounds, const BoundsQuery *query, LocalRegion region)
{
    const Shape *shape = query->shape;
    const ShapePattern *pattern = &shape->pattern;
    Interval window =
        bound_gaussian(bound_radius(region, pattern->inverse_sigma_x, pattern->inverse_sigma_y));
    Interval carrier = query->ignores_phase ? ANY_CARRIER : bound_carrier(pattern, region);
    if (shape->blend == BLEND_OVER && pattern->noise_contrast == 0)
        bounds->ink = window;
    else
        carrier = interval_multiply(carrier, window);
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        float direction = rgb_get_gun(shape->color, gun);
        bounds->color[gun] = interval_transform(carrier, direction * pattern->contrast, 0);
        bounds->noise[gun] = fabsf(direction * pattern->noise_contrast);
    }
}

static int find_texel(float offset, float size, int texel_count)
{
    return (int)CLAMP((offset / size + 0.5F) * (float)texel_count, 0, (float)texel_count - 1);
}

/* Of the texels that are nearest to the pixels. */
static Interval bound_channel(const BoundsQuery *query, LocalRegion region, int channel)
{
    const Image *image = query->texture;
    if (!image)
        return ZERO_TO_ONE;
    Rect box = query->shape->box;
    int left = find_texel(region.center.x - region.half_size.x, box.width, image->width);
    int right = find_texel(region.center.x + region.half_size.x, box.width, image->width);
    int top = find_texel(region.center.y - region.half_size.y, box.height, image->height);
    int bottom = find_texel(region.center.y + region.half_size.y, box.height, image->height);
    uint16_t min = IMAGE_WHITE;
    uint16_t max = 0;
    for (ptrdiff_t y = top; y <= bottom; y++) {
        for (ptrdiff_t x = left; x <= right; x++) {
            uint16_t texel = image->pixels[(y * image->width + x) * image->channel_count + channel];
            min = MIN(min, texel);
            max = MAX(max, texel);
        }
    }
    return (Interval){.low = (float)min / IMAGE_WHITE, .high = (float)max / IMAGE_WHITE};
}

static void bound_image(ShapeBounds *bounds, const BoundsQuery *query, LocalRegion region)
{
    int channel_count = query->texture ? query->texture->channel_count : 4;
    for (int gun = 0; gun < GUN_COUNT; gun++)
        bounds->color[gun] =
            gun > 0 && channel_count == 1 ? bounds->color[0] : bound_channel(query, region, gun);
    if (channel_count == 4)
        bounds->ink = bound_channel(query, region, 3);
}

/* The fraction of the ink that is within the rim. */
static Interval bound_interior(const BoundsQuery *query, LocalRegion region)
{
    const Shape *shape = query->shape;
    if (shape->outline_px == 0)
        return make_point(1);
    if (!region.is_pixel)
        return ZERO_TO_ONE;
    if (shape->kind != SHAPE_BOX)
        return make_point(scene_measure_shape_depth(query->scene, shape, region.center) >
                          shape->outline_px);
    Rect box = shape->box;
    float interior =
        bound_box(region, box.width - 2 * shape->outline_px, box.height - 2 * shape->outline_px)
            .low;
    return make_point(interior / fmaxf(bound_box(region, box.width, box.height).low, 1e-6F));
}

static void bound_figure(ShapeBounds *bounds, const BoundsQuery *query, LocalRegion region)
{
    const Shape *shape = query->shape;
    if (shape->kind == SHAPE_TEXT) {
        bounds->ink = bound_channel(query, region, 0);
    } else if (shape->kind != SHAPE_BOX) {
        float depth = scene_measure_shape_depth(query->scene, shape, region.center);
        float reach = hypotf(region.half_size.x, region.half_size.y);
        bounds->ink =
            (Interval){.low = depth > reach && shape->kind != SHAPE_DOTS, .high = depth > -reach};
    }
    Interval interior = bound_interior(query, region);
    if (shape->is_hollow) {
        bounds->ink = interval_multiply(bounds->ink, interval_transform(interior, -1, 1));
        interior = make_point(0);
    }
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        float rim = rgb_get_gun(shape->outline_color, gun);
        bounds->color[gun] =
            interval_transform(interior, rgb_get_gun(shape->color, gun) - rim, rim);
        float background = rgb_get_gun(query->scene->background, gun);
        if (shape->dot.is_bipolar)
            bounds->color[gun] = interval_unite(
                bounds->color[gun], interval_transform(bounds->color[gun], -1, 2 * background));
    }
}

ShapeBounds shape_find_bounds(const BoundsQuery *query, PixelRect region)
{
    const Shape *shape = query->shape;
    LocalRegion local = find_local_region(query, region);
    Interval coverage = bound_box(local, shape->box.width, shape->box.height);
    ShapeBounds bounds = {.coverage = interval_transform(coverage, 1 - shape->transparency, 0),
                          .ink = make_point(1)};
    if (shape->kind == SHAPE_PATTERN)
        bound_pattern(&bounds, query, local);
    else if (shape->kind == SHAPE_IMAGE)
        bound_image(&bounds, query, local);
    else
        bound_figure(&bounds, query, local);
    bounds.ink = interval_multiply(bounds.ink, bound_aperture(&shape->aperture, local));
    for (int gun = 0; gun < GUN_COUNT && shape->attenuation != 0; gun++)
        bounds.color[gun] =
            interval_transform(bounds.color[gun], 1 - shape->attenuation,
                               shape->attenuation * rgb_get_gun(query->scene->background, gun));
    return bounds;
}
