/* An element's position, size and spatial structure, from its values; private to this directory.
 * Nothing here allocates. */
#pragma once

#include "protocol/element.h"

/* Sets element->box, element->points and PART_GEOMETRY of its shape. */
void element_update_geometry(Element *element);

/* Rotates an offset clockwise as it is seen, whatever the pixels' width over their height. */
Offset offset_rotate(Offset offset, double radians, double pixel_aspect_ratio);

/* The bounds of its ink in both eyes' views, after rotation. */
Rect element_get_extent(const Element *element);

/* The bounds of extents about the center of a text element, after rotation. */
Rect element_scale_extents(const Element *element, TextExtents extents, double margin_px);

/* In pixels on the axis on which it is shorter; INFINITY if the carrier has none. */
double element_get_min_wavelength(const Element *element);

DotFieldParameters element_get_dot_parameters(const Element *element);
