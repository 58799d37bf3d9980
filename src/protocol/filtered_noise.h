/* Gaussian noise with an isotropic spectrum: band-pass, a power law, or both. */
#pragma once

#include "image/image.h"

/* Frequencies are in cycles per texel's width. */
typedef struct {
    double low_frequency, high_frequency; /* of the band, inclusive; 0 and INFINITY for all */
    double exponent;                      /* amplitude falls as the frequency to this power */
    double aspect_ratio;                  /* a texel's width over its height */
    uint64_t seed;
} NoiseSpectrum;

/* The side of the periodic square from which a texture of that size is cut. */
int filtered_noise_get_period(int width, int height);

/* Whether the band has a frequency on the horizontal axis of such a square. */
bool filtered_noise_has_band(const NoiseSpectrum *spectrum, int period);

/* A new contrast texture (scene/shape.h) whose mean is 0 and whose SD is 1. Thread-safe. */
Image *filtered_noise_generate(const NoiseSpectrum *spectrum, int width, int height);
