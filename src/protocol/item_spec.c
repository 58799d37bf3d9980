#include "protocol/item_spec.h"

bool item_is_stimulus(const Item *item)
{
    return item->kind == ITEM_STIMULUS || item->kind == ITEM_DOT_FIELD || item->sequence ||
           item->pattern.has_gabor || item->file.source.template;
}

bool item_is_image(const Item *item)
{
    return item->kind == ITEM_STIMULUS || item->kind == ITEM_RANDOM_IMAGE ||
           item->kind == ITEM_MOVIE || item->kind == ITEM_IMAGE_FILE;
}

bool item_needs_dither(const Item *item)
{
    return item->kind == ITEM_PATTERN || item->luminance.source.template ||
           item->outline_luminance.source.template || item->opacity.source.template ||
           item->contrast.source.location || color_setting_needs_dither(&item->color) ||
           color_setting_needs_dither(&item->outline_color);
}

bool item_has_random_elements(const Item *item)
{
    const ArraySettings *array = item->array;
    if (item->sequence && item->sequence->variables.count > 0)
        return true;
    return array && (array->variables.count > 0 || array->is_shuffled.source.location ||
                     array->layout.source.template || array->layout.value == LAYOUT_RANDOM);
}

char **item_evaluate_where(const Item *item, GError **error)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (int i = 0; item->where_columns[i]; i++)
        g_strv_builder_add(values,
                           text_setting_evaluate(&item->where_values[i], true, buffer, error));
    return g_strv_builder_end(values);
}

void item_clear(Item *item)
{
    if (item->array)
        variables_clear(&item->array->variables);
    if (item->sequence)
        variables_clear(&item->sequence->variables);
}
