/* A color as linear fractions of each gun's range, or another quantity for each gun. */
#pragma once

typedef struct {
    float r, g, b;
} Rgb;

static inline Rgb rgb_from_gray(double level)
{
    return (Rgb){.r = (float)level, .g = (float)level, .b = (float)level};
}

static inline bool rgb_is_gray(Rgb color)
{
    return color.r == color.g && color.g == color.b;
}
