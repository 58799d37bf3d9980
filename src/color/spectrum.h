/* Spectra, and the tristimulus values and cone excitations that they give. */
#pragma once

#include "color/matrix3.h"

#include <glib.h>

typedef struct {
    double nm;
    double radiance; /* W/(sr m² nm) */
} SpectrumSample;

/* Of SpectrumSample, by increasing wavelength, at any spacing. */
typedef GArray Spectrum;

/* Scaled as in color/colorimetry.h. What the instrument does not measure is NAN: `lms` without a
 * spectrum, and X and Z too for a luminance meter. */
typedef struct {
    Vector3 xyz, lms;
} Light;

Spectrum *spectrum_new(void);

static inline SpectrumSample *spectrum_get(const Spectrum *spectrum, unsigned index)
{
    return &g_array_index(spectrum, SpectrumSample, index);
}

/* Whether it covers 400 to 700 nm in steps of at most 10 nm, as spectrum_integrate needs. */
bool spectrum_is_complete(const Spectrum *spectrum);

Light spectrum_integrate(const Spectrum *spectrum);

Light light_from_luminance(double cd_m2);
Light light_from_xyz(Vector3 xyz);

/* Light of the same color with that luminance. */
Light light_scale_to_luminance(Light light, double cd_m2);

static inline double light_get_cd_m2(Light light)
{
    return light.xyz.v[1];
}

bool light_has_chromaticity(Light light);
bool light_has_cones(Light light);
