/* A color as one piece of text, from a protocol or from a table's cell. */
#pragma once

#include "color/color_space.h"

/* Accepts a CSS name, "#rgb" or "#rrggbb"; a luminance; three numbers of linear RGB; or a space's
 * name and its coordinates, with any brackets: "{dkl: [0, 0.1, 0]}", "hue 120". As in CSS,
 * "rgb(255, 128, 0)" has sRGB codes. */
bool color_text_parse(const char *text, ColorValue *color, GError **error);

/* The space of that name in any letter case, or -1. */
int color_text_find_space(const char *name);

int color_space_count_coordinates(ColorSpace space);
