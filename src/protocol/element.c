#include "protocol/element.h"

#include "protocol/quantize.h"

#include <math.h>

unsigned parameter_get_part(Parameter parameter)
{
    if (parameter < PARAMETER_PHASE || parameter >= PARAMETER_VERTICES)
        return PART_GEOMETRY;
    if (parameter < PARAMETER_OPACITY)
        return PART_PHASE;
    return parameter < PARAMETER_LUMINANCE ? PART_STRENGTH : PART_COLOR;
}

Element *element_new(const Item *item, const ElementContext *context)
{
    size_t value_count = PARAMETER_VERTICES + 2 * (size_t)item->shape.vertex_count;
    Element *self = g_malloc0(sizeof *self + value_count * sizeof(Quantity));
    self->item = item;
    self->context = context;
    return self;
}

void element_free(Element *element)
{
    if (!element)
        return;
    g_clear_pointer(&element->dynamic_values, g_ptr_array_unref);
    g_clear_pointer(&element->dot_field, dot_field_free);
    g_free(element->points);
    g_free(element->levels);
    g_free(element);
}

double element_measure(const Element *element, Parameter parameter, Measure measure, double factor)
{
    Quantity quantity = element->values[parameter];
    quantity.amount *= factor;
    if (quantity.length_unit == LENGTH_PIXELS)
        return quantity.amount;
    return quantity_measure(quantity, measure, element->context->display);
}

double element_get_angle(const Element *element, Parameter parameter)
{
    /* A float loses precision after many turns. Stored trials have up to ten, unreduced. */
    enum { MAX_UNREDUCED_DEGREES = 3600 };
    double degrees = element->values[parameter].amount;
    if (fabs(degrees) > MAX_UNREDUCED_DEGREES)
        degrees -= 360 * floor(degrees / 360);
    return degrees * M_PI / 180;
}
