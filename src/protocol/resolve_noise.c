#include "protocol/resolve_noise.h"

#include "protocol/noise_band.h"
#include "protocol/resolve_textures.h"

#include <math.h>

/* Cells on a side. The first is the size to which a periodic tile is enlarged, at most. */
enum { MAX_TILE_SIZE = 1024, MAX_TEXTURE_SIZE = 4096 };

static bool has_changing_size(const Item *item)
{
    return number_setting_get_frame_variables(&item->width) ||
           number_setting_get_frame_variables(&item->height) ||
           number_setting_get_frame_variables(&item->pattern.sigma);
}

/* In cells. Still noise fills the box exactly, so that its RMS contrast is exact. Otherwise the
 * texture is a larger periodic tile, of which each refresh shows a part. */
static TextPlacement choose_size(const Element *element)
{
    const Shape *shape = &element->shape;
    PixelRect pixels = rect_get_pixels(shape->box);
    double grain_px = shape->pattern.grain_px;
    int width = (int)fmax(ceil((pixels.right - pixels.left) / grain_px), 1);
    int height = (int)fmax(ceil((pixels.bottom - pixels.top) / grain_px), 1);
    if (!shape->pattern.is_dynamic && !has_changing_size(element->item))
        return (TextPlacement){.width = width, .height = height};
    int size = MAX(width, height);
    int tile_size = has_changing_size(element->item) ? MAX_TILE_SIZE : MIN(4 * size, MAX_TILE_SIZE);
    int period = filtered_noise_get_period(size, tile_size);
    return (TextPlacement){.width = period, .height = period};
}

bool resolve_noise_texture(const ItemScope *scope, Element *element, GError **error)
{
    const NoiseBandSettings *settings = &scope->item->pattern.band;
    ShapePattern *pattern = &element->shape.pattern;
    if (!settings->is_given)
        return true;
    Texture texture = {
        .is_noise = true,
        .noise = {.aspect_ratio = element->context->pixel_aspect_ratio, .seed = pattern->seed},
        .placement = choose_size(element)};
    if (!noise_band_evaluate(settings, &element->context->display->geometry, pattern->grain_px,
                             &texture.noise, error))
        return false;
    int period = filtered_noise_get_period(texture.placement.width, texture.placement.height);
    if (period > MAX_TEXTURE_SIZE)
        return fail_with_code(error, ERROR_LIMIT,
                              "filtered noise can be at most %d cells wide; increase noise.grain",
                              MAX_TEXTURE_SIZE);
    if (!filtered_noise_has_band(&texture.noise, period))
        return fail(error,
                    "noise.band holds no whole number of cycles across %d px. Widen the band, or "
                    "increase the size",
                    period * pattern->grain_px);
    pattern->has_noise_texture = true;
    element->shape.slot = resolver_add_texture(scope->resolver, &texture);
    return !*error;
}
