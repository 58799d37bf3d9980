#include "protocol/resolve_textures.h"

#include "protocol/assets.h"
#include "protocol/element_geometry.h"
#include "protocol/element_update.h"

#include <math.h>

static constexpr double MAX_LINE_FRACTION = 0.9; /* of the screen's width */

/* The ink's extents come from the font's metrics, and may be a little tight. */
static constexpr double INK_MARGIN_EM = 1.0 / 128;

/* Between the textures of an element whose size changes. The display shrinks by less than this,
 * which it can do without aliasing. */
static constexpr double LEVEL_RATIO = 1.25;

/* The elements of a larger array share their textures. */
enum { MAX_SEPARATE_TEXTS = 256 };

int resolver_add_texture(Resolver *resolver, const Texture *texture)
{
    GArray *textures = resolver->textures;
    for (unsigned i = 0; i < textures->len; i++)
        if (texture_equals(texture, &g_array_index(textures, Texture, i)))
            return resolver->first_slot + (int)i;
    int channel_count = texture->image ? texture->image->channel_count : 1;
    resolver->texture_bytes += (int64_t)texture->placement.width * texture->placement.height *
                               channel_count * (int64_t)sizeof(uint16_t);
    if (textures->len == TRIAL_MAX_TEXTURES ||
        resolver->texture_bytes > (int64_t)TRIAL_MAX_TEXTURE_MEBIBYTES << 20) {
        resolver_reject(
            resolver, "%s: the trial's images and texts exceed the limit of %d textures or %d MiB",
            resolver->config.kind->location, TRIAL_MAX_TEXTURES, TRIAL_MAX_TEXTURE_MEBIBYTES);
        return resolver->first_slot;
    }
    g_array_append_vals(textures, texture, 1);
    return resolver->first_slot + (int)textures->len - 1;
}

/* Under which the trial's log has the image: "mask", "mask[3]" or "mask[3][0]". */
static char *format_image_name(const ItemScope *scope, bool has_step)
{
    GString *name = g_string_new(scope->item->name);
    if (scope->item->array)
        g_string_append_printf(name, "[%d]", scope->array_index);
    if (has_step)
        g_string_append_printf(name, "[%d]", scope->step_index);
    return g_string_free(name, false);
}

/* Loads the scope's image into `texture` or, if that is NULL, counts a movie's images. */
static int query_images(const ItemScope *scope, Texture *texture)
{
    Resolver *resolver = scope->resolver;
    const ResolverConfig *config = &resolver->config;
    const Item *item = scope->item;
    g_auto(GStrv) values = item_evaluate_where(item, &resolver->error);
    g_autofree char *name = format_image_name(scope, texture && item->sequence);
    ImageQuery query = {.item = item,
                        .name = name,
                        .where_values = (const char *const *)values,
                        .step_index = scope->step_index};
    if (item->kind != ITEM_STIMULUS) {
        query.set = text_setting_evaluate(&item->set, false, resolver->buffer, &resolver->error);
        g_hash_table_add(resolver->image_sets, g_strdup(query.set));
    }
    int count = -1;
    if (!resolver->error &&
        !(texture ? config->load_image(config->context, &query, texture, &resolver->error)
                  : config->count_images(config->context, &query, &count, &resolver->error)))
        g_prefix_error(&resolver->error, "%s: item '%s': ", item->location, item->name);
    return count;
}

int resolve_movie_length(const ItemScope *scope)
{
    return scope->resolver->mode == RESOLVE_QUANTIZATION ? -1 : query_images(scope, NULL);
}

/* An empty name leaves the texture without an image. */
static void load_image_file(const ItemScope *scope, Texture *texture)
{
    static const ImageEncoding encodings[] = {ENCODING_CONVENTIONAL, ENCODING_LINEAR,
                                              ENCODING_SRGB};
    Resolver *resolver = scope->resolver;
    const Item *item = scope->item;
    ImageEncoding encoding =
        encodings[1 + choice_setting_evaluate(&item->encoding, &resolver->error)];
    const char *name =
        text_setting_evaluate(&item->file, !item->sequence, resolver->buffer, &resolver->error);
    if (resolver->error || !*name)
        return;
    g_autoptr(GError) cause = NULL;
    GBytes *contents = assets_get(resolver->config.protocol, name, &cause);
    if (!contents ||
        !text_cache_get_image_file(resolver->texts, name, contents, encoding, texture, &cause))
        reject_item(scope, "%s", cause->message);
}

static bool load_image(const ItemScope *scope, Element *element, Texture *texture)
{
    if (scope->item->kind == ITEM_IMAGE_FILE)
        load_image_file(scope, texture);
    else
        query_images(scope, texture);
    if (scope->resolver->error || !texture->image)
        return false;
    element->shape.kind = SHAPE_IMAGE;
    element->image_width = texture->image->width;
    element->image_height = texture->image->height;
    return true;
}

/* The smallest and the largest size that the element has at any probe. It is left at its first
 * refresh. */
static void find_size_range(const ItemScope *scope, Element *element, Box *min, Box *max)
{
    unsigned mask = element->geometry_variable_mask;
    if (!number_setting_get_frame_variables(&scope->item->width) &&
        !number_setting_get_frame_variables(&scope->item->height))
        mask = 0;
    *min = (Box){.width = INFINITY, .height = INFINITY};
    *max = (Box){};
    int count = mask ? probe_space_count(&scope->probes, mask) : 0;
    for (int i = 0; i <= count; i++) {
        Probe probe = i < count
                          ? probe_space_get(&scope->probes, mask, i)
                          : probe_space_get_at_rest(&scope->probes, scope->timing.first_frame);
        element_advance(element, &probe.variables, NULL);
        element_update_geometry(element);
        Box box = element->box;
        *min = (Box){.width = fmin(min->width, box.width), .height = fmin(min->height, box.height)};
        *max = (Box){.width = fmax(max->width, box.width), .height = fmax(max->height, box.height)};
    }
}

const Font *resolve_font(const ItemScope *scope, GError **error)
{
    Resolver *resolver = scope->resolver;
    g_autoptr(GString) buffer = g_string_new(NULL);
    const char *name = text_setting_evaluate(&scope->item->font, true, buffer, &resolver->error);
    if (!*name)
        return NULL;
    if (!font_is_file_name(name))
        return font_find_family(name, error);
    GBytes *bytes = assets_get(resolver->config.protocol, name, error);
    return bytes ? font_load_bytes(name, bytes, error) : NULL;
}

static void lay_out_hinted_text(const ItemScope *scope, Element *element, const char *text,
                                Texture *texture)
{
    Resolver *resolver = scope->resolver;
    TextStyle style = {.size_px = (int)lround(element->box.height),
                       .max_width_px = resolver->config.display->geometry.width_px * 9 / 10,
                       .max_height_px = G_MAXINT,
                       .ink = element->values[PARAMETER_LUMINANCE].amount,
                       .background = scope->phase->scene.background.g,
                       .clips_to_lines = true};
    *texture = text_cache_get_hinted(resolver->texts, text, &style);
    element->image_width = texture->placement.width;
    element->image_height = texture->placement.height;
    element->shape.kind = SHAPE_IMAGE;
}

static bool lay_out_text(const ItemScope *scope, Element *element, Texture *texture)
{
    Resolver *resolver = scope->resolver;
    const DisplayGeometry *geometry = &resolver->config.display->geometry;
    element->shape.kind = SHAPE_TEXT;
    Box min;
    Box max;
    find_size_range(scope, element, &min, &max);
    if (max.height < 1 || max.height > geometry->height_px)
        reject_item(scope, "size is %.3g px, outside the range of 1 to %d px", max.height,
                    geometry->height_px);
    const char *text = scope->step_text;
    if (!text)
        text = text_setting_evaluate(&scope->item->text, true, resolver->buffer, &resolver->error);
    /* A step without text must still replace the one before it. */
    if (resolver->error || (!*text && !scope->item->sequence))
        return false;
    if (resolver->config.is_format_2) {
        lay_out_hinted_text(scope, element, text, texture);
        return true;
    }
    g_autoptr(GError) cause = NULL;
    const Font *font = resolve_font(scope, &cause);
    double max_width_em = MAX_LINE_FRACTION * geometry->width_px / max.width;
    if (cause ||
        !text_cache_get_outline(resolver->texts, text, font, max_width_em, texture, &cause))
        return reject_item(scope, "%s", cause->message);
    element->ink = text_outline_get_ink(texture->outline);
    return !resolver->error;
}

bool resolve_texture_source(const ItemScope *scope, Element *element, Texture *texture)
{
    return scope->item->kind == ITEM_TEXT ? lay_out_text(scope, element, texture)
                                          : load_image(scope, element, texture);
}

/* Rasterized where and as it appears, with one texel to a pixel. */
static void add_exact_text(const ItemScope *scope, Element *element, Texture texture)
{
    const Box *em = &element->box;
    Shape *shape = &element->shape;
    PixelRect pixels =
        rect_get_pixels(element_scale_extents(element, element->ink, em->height * INK_MARGIN_EM));
    if (shape->blend == BLEND_REPLACE) {
        TextExtents lines = text_outline_get_layout_box(texture.outline);
        pixels =
            pixel_rect_unite(pixels, rect_get_pixels(element_scale_extents(element, lines, 0)));
    }
    texture.placement =
        (TextPlacement){.width = CLAMP(pixels.right - pixels.left, 1, IMAGE_MAX_SIZE),
                        .height = CLAMP(pixels.bottom - pixels.top, 1, IMAGE_MAX_SIZE),
                        .center_x = em->center_x - pixels.left,
                        .center_y = em->center_y - pixels.top,
                        .em_width_px = em->width,
                        .em_height_px = em->height,
                        .rotation = element_get_angle(element, PARAMETER_ROTATION)};
    shape->box = rect_from_pixels(pixels.left, pixels.top, texture.placement.width,
                                  texture.placement.height);
    shape->rotation = 0;
    shape->slot = resolver_add_texture(scope->resolver, &texture);
}

/* Even, with a blank border for the display to interpolate into. */
static int count_text_texels(double start_em, double end_em, double em_px)
{
    double half_px = (fmax(fabs(start_em), fabs(end_em)) + INK_MARGIN_EM) * em_px;
    return (int)fmin(2 * ceil(half_px) + 2, IMAGE_MAX_SIZE);
}

/* Centered in its texture, for the display to move, rotate and scale. */
static TextPlacement place_movable_text(const Element *element, const Texture *texture, Box em)
{
    TextExtents ink = element->ink;
    TextExtents lines =
        element->shape.blend == BLEND_REPLACE ? text_outline_get_layout_box(texture->outline) : ink;
    int width =
        count_text_texels(fmin(ink.left, lines.left), fmax(ink.right, lines.right), em.width);
    int height =
        count_text_texels(fmin(ink.top, lines.top), fmax(ink.bottom, lines.bottom), em.height);
    return (TextPlacement){.width = width,
                           .height = height,
                           .center_x = width / 2.0,
                           .center_y = height / 2.0,
                           .em_width_px = em.width,
                           .em_height_px = em.height};
}

static TextPlacement place_image(const Element *element, Box box)
{
    int width = element->image_width;
    int height = element->image_height;
    if (element->context->is_format_2)
        return (TextPlacement){.width = width, .height = height};
    if (element->is_on_whole_pixels)
        box = (Box){.width = round(box.width), .height = round(box.height)};
    return (TextPlacement){.width = (int)CLAMP(ceilf((float)box.width), 1, (float)width),
                           .height = (int)CLAMP(ceilf((float)box.height), 1, (float)height)};
}

bool resolve_texture_levels(const ItemScope *scope, Element *element, const Texture *source,
                            GError **error)
{
    Texture texture = *source;
    if (texture.outline && !element->geometry_variable_mask &&
        element->shape.aperture.kind == APERTURE_NONE && scope->array_count <= MAX_SEPARATE_TEXTS) {
        add_exact_text(scope, element, texture);
        return !*error;
    }
    Box min;
    Box max;
    find_size_range(scope, element, &min, &max);
    double range = fmax(max.width / fmax(min.width, 1), max.height / fmax(min.height, 1));
    int count = 1 + (int)(log(fmax(range, 1)) / log(LEVEL_RATIO));
    element->levels = g_new(TextureLevel, count);
    element->level_count = count;
    for (int i = 0; i < count; i++) {
        double scale = pow(LEVEL_RATIO, i + 1 - count);
        Box box = {.width = fmax(max.width * scale, min.width),
                   .height = fmax(max.height * scale, min.height)};
        texture.placement = texture.outline ? place_movable_text(element, &texture, box)
                                            : place_image(element, box);
        element->levels[i] = (TextureLevel){.slot = resolver_add_texture(scope->resolver, &texture),
                                            .max_width_px = box.width,
                                            .max_height_px = box.height,
                                            .columns = texture.placement.width,
                                            .rows = texture.placement.height};
    }
    element_update_geometry(element);
    return !*error;
}
