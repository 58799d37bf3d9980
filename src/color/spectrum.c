#include "color/spectrum.h"

#include "color/observer_tables.h"

#include <math.h>

static constexpr double LUMENS_PER_WATT = 683;

enum { MAX_FIRST_NM = 400, MIN_LAST_NM = 700, MAX_STEP_NM = 10 };

Spectrum *spectrum_new(void)
{
    return g_array_new(false, false, sizeof(SpectrumSample));
}

bool spectrum_is_complete(const Spectrum *spectrum)
{
    for (unsigned i = 1; i < spectrum->len; i++) {
        double step_nm = spectrum_get(spectrum, i)->nm - spectrum_get(spectrum, i - 1)->nm;
        if (!(step_nm > 0 && step_nm <= MAX_STEP_NM))
            return false;
    }
    return spectrum->len > 0 && spectrum_get(spectrum, 0)->nm <= MAX_FIRST_NM &&
           spectrum_get(spectrum, spectrum->len - 1)->nm >= MIN_LAST_NM;
}

/* Catmull-Rom interpolation; zero beyond the table. */
static Vector3 interpolate_observer(const ObserverTable table, double nm)
{
    double position = (nm - OBSERVER_FIRST_NM) / OBSERVER_STEP_NM;
    Vector3 value = {};
    if (position < 0 || position > OBSERVER_ROW_COUNT - 1)
        return value;
    double t = position - floor(position);
    double weights[4] = {t * ((2 - t) * t - 1) / 2, (t * t * (3 * t - 5) + 2) / 2,
                         t * ((4 - 3 * t) * t + 1) / 2, t * t * (t - 1) / 2};
    for (int i = 0; i < 4; i++) {
        const double *row = table[CLAMP((int)position - 1 + i, 0, OBSERVER_ROW_COUNT - 1)];
        value = vector3_add_scaled(value, weights[i], (Vector3){{row[0], row[1], row[2]}});
    }
    return value;
}

Light spectrum_integrate(const Spectrum *spectrum)
{
    Light light = {};
    for (unsigned i = 0; i < spectrum->len; i++) {
        unsigned before = i > 0 ? i - 1 : i;
        unsigned after = MIN(i + 1, spectrum->len - 1);
        double width_nm = (spectrum_get(spectrum, after)->nm - spectrum_get(spectrum, before)->nm) /
                          (after - before);
        const SpectrumSample *sample = spectrum_get(spectrum, i);
        double weight = LUMENS_PER_WATT * sample->radiance * width_nm;
        light.xyz = vector3_add_scaled(light.xyz, weight,
                                       interpolate_observer(CIE_1931_OBSERVER, sample->nm));
        light.lms = vector3_add_scaled(light.lms, weight,
                                       interpolate_observer(CONE_FUNDAMENTALS, sample->nm));
    }
    return light;
}

Light light_from_xyz(Vector3 xyz)
{
    return (Light){.xyz = xyz, .lms = {{NAN, NAN, NAN}}};
}

Light light_from_luminance(double cd_m2)
{
    return light_from_xyz((Vector3){{NAN, cd_m2, NAN}});
}

Light light_scale_to_luminance(Light light, double cd_m2)
{
    double factor = light_get_cd_m2(light) > 0 ? cd_m2 / light_get_cd_m2(light) : 0;
    Light scaled = {.xyz = vector3_scale(light.xyz, factor),
                    .lms = vector3_scale(light.lms, factor)};
    scaled.xyz.v[1] = cd_m2;
    return scaled;
}

bool light_has_chromaticity(Light light)
{
    return isfinite(light.xyz.v[0] + light.xyz.v[1] + light.xyz.v[2]);
}

bool light_has_cones(Light light)
{
    return light_has_chromaticity(light) && isfinite(light.lms.v[0]);
}
