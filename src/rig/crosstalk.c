#include "rig/crosstalk.h"

#include <math.h>

enum { BOTH_BLACK, OWN_WHITE, OTHER_WHITE, PATCH_COUNT };

/* Of the other view's light over the eye's own: beyond it, the photometer is at the wrong eye. */
static constexpr double MAX_FRACTION = 0.5;

static bool read_luminances(LuminanceSampler *sampler, const TestPatch *patches, int repeat_count,
                            double *mean_cd_m2, GError **error)
{
    int step_count = PATCH_COUNT * repeat_count;
    g_autofree double *cd_m2 = g_new0(double, step_count);
    for (int step = 0; step < step_count;) {
        g_autofree char *label = g_strdup_printf("Patch %d of %d", step + 1, step_count);
        Measurement measurement = {};
        SampleStatus status = luminance_sampler_read(sampler, &patches[step % PATCH_COUNT], label,
                                                     &measurement, error);
        if (status == SAMPLE_FAILED)
            return false;
        cd_m2[step] = light_get_cd_m2(measurement.light);
        step = status == SAMPLE_UNDO ? MAX(step - 1, 0) : step + 1;
    }
    for (int step = 0; step < step_count; step++)
        mean_cd_m2[step % PATCH_COUNT] += cd_m2[step] / repeat_count;
    return true;
}

bool crosstalk_measure(LuminanceSampler *sampler, Eye eye, int repeat_count, Crosstalk *crosstalk,
                       GError **error)
{
    Vector3 white = vector3_from_scalar(1);
    TestPatch patches[PATCH_COUNT] = {
        [BOTH_BLACK] = {.kind = PATCH_LUMINANCE},
        [OWN_WHITE] = {.kind = PATCH_LUMINANCE, .levels = white, .eye = eye},
        [OTHER_WHITE] = {.kind = PATCH_LUMINANCE,
                         .levels = white,
                         .eye = eye == EYE_LEFT ? EYE_RIGHT : EYE_LEFT},
    };
    double cd_m2[PATCH_COUNT] = {};
    if (!read_luminances(sampler, patches, repeat_count, cd_m2, error))
        return false;
    if (isnan(cd_m2[BOTH_BLACK] + cd_m2[OWN_WHITE] + cd_m2[OTHER_WHITE]))
        return fail_with_code(error, ERROR_CHECK_FAILED,
                              "a patch is below the photometer's range; raise the monitor's "
                              "brightness");
    double own = cd_m2[OWN_WHITE] - cd_m2[BOTH_BLACK];
    double other = fmax(cd_m2[OTHER_WHITE] - cd_m2[BOTH_BLACK], 0);
    if (own <= cd_m2[BOTH_BLACK] || other > MAX_FRACTION * own)
        return fail_with_code(
            error, ERROR_CHECK_FAILED,
            "the %s eye's white reads %.4g cd/m², the other eye's %.4g, and black "
            "%.4g. Check that the photometer looks through the %s eye's side or, "
            "if it does, set stereo.swap in the rig file",
            eye_get_name(eye), cd_m2[OWN_WHITE], cd_m2[OTHER_WHITE], cd_m2[BOTH_BLACK],
            eye_get_name(eye));
    *crosstalk = (Crosstalk){.black_cd_m2 = cd_m2[BOTH_BLACK],
                             .own_cd_m2 = cd_m2[OWN_WHITE],
                             .other_cd_m2 = cd_m2[OTHER_WHITE],
                             .fraction = other / own};
    return true;
}
