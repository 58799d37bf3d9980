#include "protocol/parse_items.h"

#include "image/font.h"
#include "protocol/assets.h"
#include "protocol/parse_common.h"
#include "protocol/parse_patterns.h"
#include "protocol/parse_repetitions.h"
#include "protocol/parse_sound.h"
#include "protocol/schema/items.h"

#include <string.h>

static const QuantityRule WIDTH = POSITIVE_LENGTH_RULE("size");
static const QuantityRule HEIGHT = LENGTH_RULE("size");
static const QuantityRule OUTLINE = LENGTH_RULE("outline");
static const QuantityRule LUMINANCE = {.name = "luminance", .max = 1};
static const QuantityRule OUTLINE_LUMINANCE = {.name = "outline_luminance", .max = 1};
static const QuantityRule ROTATION = ANGLE_RULE("rotation");
static const QuantityRule OPACITY = {.name = "opacity", .max = 1};
static const QuantityRule CONTRAST = {.name = "contrast", .min = -100, .max = 100};
static const QuantityRule DISPARITY = OFFSET_RULE("disparity");
static const QuantityRule APERTURE_SIZE = POSITIVE_LENGTH_RULE("aperture.size");
static const QuantityRule APERTURE_SIGMA = POSITIVE_LENGTH_RULE("aperture.sigma");
static const QuantityRule APERTURE_RAMP = {.name = "aperture.ramp", .max = 1, .excludes_min = true};
static const QuantityRule LINE_WIDTH = POSITIVE_LENGTH_RULE("line_width");
static const QuantityRule HEAD_LENGTH = POSITIVE_LENGTH_RULE("head_length");
static const QuantityRule SIDE_COUNT = {.name = "sides", .min = 3, .max = SHAPE_MAX_VERTICES};

static PositionSetting *parse_positions(Protocol *protocol, ConfigNode list, int max_count,
                                        int *count)
{
    *count = config_count_limited(list, max_count, "positions");
    if (list.node && *count == 0)
        config_reject(list, "expected at least one position");
    PositionSetting *positions = parse_allocate(protocol, *count, sizeof *positions);
    for (int i = 0; i < *count; i++)
        positions[i] = parse_position(protocol, config_get_item(list, i));
    return positions;
}

static void parse_dots(Protocol *protocol, Item *item, ConfigNode settings)
{
    item->dots = parse_positions(protocol, config_get_member(settings, "dots"), PHASE_MAX_ELEMENTS,
                                 &item->dot_count);
}

static void parse_shape(Protocol *protocol, Item *item, ConfigNode settings)
{
    ShapeSettings *shape = &item->shape;
    shape->figure = parse_choice_member(protocol, settings, "shape", FIGURE_NAMES, -1);
    shape->is_filled = parse_choice_member(protocol, settings, "fill", NULL, true);
    shape->line_width = parse_number_member(protocol, settings, "line_width", &LINE_WIDTH, 2);
    shape->head_length = parse_number_member(protocol, settings, "head_length", &HEAD_LENGTH, 0);
    shape->side_count = parse_number_member(protocol, settings, "sides", &SIDE_COUNT, 3);
    ConfigNode vertices = config_get_member(settings, "vertices");
    shape->vertices = parse_positions(protocol, vertices, SHAPE_MAX_VERTICES, &shape->vertex_count);
    if (vertices.node && (config_has_member(settings, "size") || shape->side_count.source.location))
        config_reject(vertices, "'vertices' cannot be given with 'size' or 'sides'");
}

static void parse_text(Protocol *protocol, Item *item, ConfigNode settings)
{
    item->text = text_setting_compile(&protocol->compiler, config_get_member(settings, "text"));
    ConfigNode font = config_get_member(settings, "font");
    item->font = text_setting_compile(&protocol->compiler, font);
    assets_register(protocol, font, &item->font, font_is_file_name);
}

static void parse_image_query(Protocol *protocol, Item *item, ConfigNode mapping, const char *key)
{
    item->set = text_setting_compile(&protocol->compiler, config_get_member(mapping, key));
    ConfigNode where = config_get_member(mapping, "where");
    int count = config_check_mapping(where);
    if (count > PROTOCOL_MAX_LISTED_FIELDS)
        config_reject(where, "'where' can name at most %d columns", PROTOCOL_MAX_LISTED_FIELDS);
    for (int i = 0; i < MIN(count, PROTOCOL_MAX_LISTED_FIELDS); i++) {
        item->where_columns[i] = parse_folded_text(protocol, config_get_key_at(where, i));
        item->where_values[i] =
            text_setting_compile(&protocol->compiler, config_get_value_at(where, i));
    }
}

static void parse_random_image(Protocol *protocol, Item *item, ConfigNode settings)
{
    parse_image_query(protocol, item, settings, "random_image");
}

static void parse_movie(Protocol *protocol, Item *item, ConfigNode settings)
{
    parse_image_query(protocol, item, config_get_member(settings, "sequence"), "images");
}

static void parse_image(Protocol *protocol, Item *item, ConfigNode settings)
{
    ConfigNode image = config_get_member(settings, "image");
    const char *name = config_get_text(image, "");
    item->encoding = parse_choice_member(protocol, settings, "encoding", FILE_ENCODING_NAMES, -1);
    if (g_ascii_strcasecmp(name, "stimulus") == 0) {
        if (item->encoding.source.location)
            config_reject(settings, "'encoding' is for a file; a stimulus gets its own on import");
        return;
    }
    if (!strpbrk(name, ".$"))
        config_reject(image, "expected 'stimulus', or the name of an image file, not '%s'", name);
    item->kind = ITEM_IMAGE_FILE;
    item->file = text_setting_compile(&protocol->compiler, image);
    assets_register(protocol, image, &item->file, NULL);
}

typedef struct {
    const char *key; /* whose presence selects the kind */
    bool is_in_sequence;
    ItemKind kind;
    double default_size_px; /* 0 if it follows from the content */
    void (*parse)(Protocol *protocol, Item *item, ConfigNode settings);
} ItemSyntax;

static const ItemSyntax SYNTAXES[] = {
    {.key = "texts",
     .is_in_sequence = true,
     .kind = ITEM_TEXT,
     .default_size_px = 24,
     .parse = parse_text},
    {.key = "images", .is_in_sequence = true, .kind = ITEM_MOVIE, .parse = parse_movie},
    {.key = "sound", .kind = ITEM_SOUND, .parse = parse_sound},
    {.key = "dots", .kind = ITEM_DOTS, .default_size_px = 2, .parse = parse_dots},
    {.key = "text", .kind = ITEM_TEXT, .default_size_px = 24, .parse = parse_text},
    {.key = "shape", .kind = ITEM_SHAPE, .default_size_px = 24, .parse = parse_shape},
    {.key = "dot_field", .kind = ITEM_DOT_FIELD, .parse = parse_dot_field},
    {.key = "random_image", .kind = ITEM_RANDOM_IMAGE, .parse = parse_random_image},
    {.key = "gabor", .kind = ITEM_PATTERN, .parse = parse_pattern},
    {.key = "noise", .kind = ITEM_PATTERN, .parse = parse_pattern},
    {.key = "image", .kind = ITEM_STIMULUS, .parse = parse_image},
};

static const ItemSyntax *find_syntax(ConfigNode settings)
{
    ConfigNode sequence = config_get_member(settings, "sequence");
    for (const ItemSyntax *syntax = SYNTAXES; syntax < SYNTAXES + G_N_ELEMENTS(SYNTAXES); syntax++)
        if (config_has_member(syntax->is_in_sequence ? sequence : settings, syntax->key))
            return syntax;
    if (config_is_mapping(settings))
        config_check_settings(settings, &ITEM_SCHEMA, NULL);
    config_check_settings(sequence, &SEQUENCE_SCHEMA, NULL);
    config_reject(settings,
                  "an item needs one of image, random_image, gabor, noise, dots, "
                  "dot_field, shape, text, sound, or a sequence with 'texts' or 'images'");
    return NULL;
}

static ApertureSettings parse_aperture(Protocol *protocol, ConfigNode node)
{
    bool is_mapping = config_is_mapping(node);
    ConfigNode details = is_mapping ? node : (ConfigNode){.document = node.document};
    config_check_settings(details, &APERTURE_SCHEMA, NULL);
    ApertureSettings aperture = {
        .kind = choice_setting_compile(&protocol->compiler,
                                       is_mapping ? config_get_member(node, "shape") : node,
                                       APERTURE_NAMES, APERTURE_NONE)};
    config_check_settings(details, &APERTURE_SCHEMA, APERTURE_NAMES[aperture.kind.value]);
    aperture.size = config_has_member(details, "sigma")
                        ? parse_number_member(protocol, details, "sigma", &APERTURE_SIGMA, 0)
                        : parse_number_member(protocol, details, "size", &APERTURE_SIZE, 0);
    aperture.ramp = parse_number_member(protocol, details, "ramp", &APERTURE_RAMP, 0.2);
    return aperture;
}

static void parse_geometry(Protocol *protocol, Item *item, ConfigNode settings,
                           double default_size_px)
{
    SettingCompiler *compiler = &protocol->compiler;
    item->at = parse_position(protocol, config_get_member(settings, "at"));
    ConfigNode size = config_get_member(settings, "size");
    if (config_count_items(size) > (item->kind == ITEM_TEXT ? 1 : 2))
        config_reject(size, "expected one length or, except for text, [width, height]");
    item->width =
        number_setting_compile(compiler, config_get_item(size, 0), &WIDTH, default_size_px);
    item->height = number_setting_compile(compiler, config_get_item(size, 1), &HEIGHT, 0);
    item->rotation = parse_number_member(protocol, settings, "rotation", &ROTATION, 0);
    item->outline = parse_number_member(protocol, settings, "outline", &OUTLINE, 0);
    item->aperture = parse_aperture(protocol, config_get_member(settings, "aperture"));
    item->placement = parse_choice_member(protocol, settings, "placement", PLACEMENT_NAMES, -1);
    item->eye = parse_choice_member(protocol, settings, "eye", EYE_NAMES, EYE_BOTH);
    item->disparity = parse_number_member(protocol, settings, "disparity", &DISPARITY, 0);
}

static void parse_appearance(Protocol *protocol, Item *item, ConfigNode settings)
{
    item->blend = parse_choice_member(protocol, settings, "blend", BLEND_MODE_NAMES,
                                      item->kind == ITEM_PATTERN ? BLEND_ADD : BLEND_OVER);
    item->opacity = parse_number_member(protocol, settings, "opacity", &OPACITY, 1);
    item->contrast = parse_number_member(protocol, settings, "contrast", &CONTRAST, 1);
    item->luminance = parse_number_member(protocol, settings, "luminance", &LUMINANCE, 0);
    item->color = color_setting_compile(&protocol->compiler, settings, "color");
    item->outline_luminance =
        parse_number_member(protocol, settings, "outline_luminance", &OUTLINE_LUMINANCE, 0);
    item->outline_color = color_setting_compile(&protocol->compiler, settings, "outline_color");
    if ((item->luminance.source.location && item->color.location) ||
        (item->outline_luminance.source.location && item->outline_color.location))
        config_reject(settings, "expected either a luminance or a color, but both are given");
}

static void parse_item(Protocol *protocol, Item *item, ConfigNode settings)
{
    const ItemSyntax *syntax = find_syntax(settings);
    if (!syntax)
        return;
    item->kind = syntax->kind;
    config_check_settings(settings, &ITEM_SCHEMA, syntax->key);
    item->array = parse_array(protocol, item, config_get_member(settings, "array"));
    item->sequence = parse_sequence(protocol, config_get_member(settings, "sequence"));
    parse_geometry(protocol, item, settings, syntax->default_size_px);
    parse_appearance(protocol, item, settings);
    syntax->parse(protocol, item, settings);
}

void parse_items(Protocol *protocol, ConfigNode items)
{
    int count = config_check_mapping(items);
    if (count > PROTOCOL_MAX_ITEMS)
        config_reject(items, "there can be at most %d items", PROTOCOL_MAX_ITEMS);
    protocol->item_count = MIN(count, PROTOCOL_MAX_ITEMS);
    protocol->items = parse_allocate(protocol, protocol->item_count, sizeof(Item));
    for (int i = 0; i < protocol->item_count; i++) {
        Item *item = &protocol->items[i];
        item->name = config_get_text(config_get_key_at(items, i), "");
        item->location = config_get_location(config_get_key_at(items, i));
        int level_use_count = protocol->compiler.level_use_count;
        parse_item(protocol, item, config_get_value_at(items, i));
        item->depends_on_level = protocol->compiler.level_use_count > level_use_count;
    }
}
