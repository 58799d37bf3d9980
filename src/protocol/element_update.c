#include "protocol/element_update.h"

#include "protocol/element_geometry.h"

#include <math.h>

static void update_phases(Element *self)
{
    ShapePattern *pattern = &self->shape.pattern;
    pattern->phase = (float)element_get_angle(self, PARAMETER_PHASE);
    double cross_phase = element_get_angle(self, PARAMETER_CROSS_PHASE);
    /* The orientation turns the spokes, and not the box. */
    if (pattern->carrier >= CARRIER_RADIAL)
        cross_phase = remainder(cross_phase + self->values[PARAMETER_ANGULAR_CYCLES].amount *
                                                  element_get_angle(self, PARAMETER_ORIENTATION),
                                2 * M_PI);
    pattern->cross_phase = (float)cross_phase;
}

static void update_strength(Element *self)
{
    Shape *shape = &self->shape;
    double contrast = self->values[PARAMETER_CONTRAST].amount;
    shape->transparency = (float)(1 - self->values[PARAMETER_OPACITY].amount);
    if (shape->kind != SHAPE_PATTERN) {
        shape->attenuation = (float)(1 - contrast);
        return;
    }
    shape->pattern.contrast = (float)(contrast * self->values[PARAMETER_CARRIER_CONTRAST].amount);
    shape->pattern.noise_contrast =
        (float)(contrast * self->values[PARAMETER_NOISE_CONTRAST].amount);
}

static ColorValue get_color(const Element *self, Parameter first, ColorSpace space)
{
    const Quantity *values = &self->values[first];
    return (ColorValue){.space = space,
                        .coordinates = {{values[0].amount, values[1].amount, values[2].amount}}};
}

static bool update_outline_color(Element *self, GError **error)
{
    const Item *item = self->item;
    Shape *shape = &self->shape;
    if (item->outline_color.location) {
        ColorValue color = get_color(self, PARAMETER_OUTLINE_COLOR, self->outline_color_space);
        return color_resolve_ink(&color, &self->context->color, &shape->outline_color, error);
    }
    shape->outline_color = shape->is_hollow && !item->outline_luminance.source.location
                               ? shape->color
                               : rgb_from_gray(self->values[PARAMETER_OUTLINE_LUMINANCE].amount);
    return true;
}

static bool update_colors(Element *self, GError **error)
{
    Shape *shape = &self->shape;
    const ColorContext *context = &self->context->color;
    bool has_color = self->item->color.location != NULL;
    ColorValue color = get_color(self, PARAMETER_COLOR, self->color_space);
    if (shape->kind == SHAPE_PATTERN) {
        shape->color = rgb_from_gray(1);
        return !has_color || color_resolve_direction(&color, context, &shape->color, error);
    }
    shape->color = rgb_from_gray(self->values[PARAMETER_LUMINANCE].amount);
    return (!has_color || color_resolve_ink(&color, context, &shape->color, error)) &&
           update_outline_color(self, error);
}

bool element_update_shape(Element *element, unsigned parts, GError **error)
{
    if (parts & (PART_PHASE | PART_GEOMETRY))
        update_phases(element);
    if (parts & PART_STRENGTH)
        update_strength(element);
    if (parts & PART_GEOMETRY)
        element_update_geometry(element);
    return !(parts & PART_COLOR) || update_colors(element, error);
}

bool element_advance(Element *element, const FrameVariables *variables, GError **error)
{
    bool ok = true;
    const GPtrArray *values = element->dynamic_values;
    for (unsigned i = 0; values && i < values->len; i++)
        ok &= dynamic_value_update(values->pdata[i], variables, ok ? error : NULL);
    return element_update_shape(element, element->dynamic_parts, ok ? error : NULL) && ok;
}
