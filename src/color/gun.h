/* A display's guns by index: 0 is red, 1 green and 2 blue. */
#pragma once

#include "color/rgb.h"

enum { GUN_COUNT = 3 };

static inline float rgb_get_gun(Rgb rgb, int gun)
{
    return (float[]){rgb.r, rgb.g, rgb.b}[gun];
}

static inline const char *gun_get_name(int gun)
{
    return (const char *[]){"red", "green", "blue"}[gun];
}
