#include "image/icc_transform.h"

#include <lcms2.h>

struct IccTransform {
    cmsHTRANSFORM handle;
};

/* Gray, in the first of three 16-bit samples. */
#define TYPE_GRAY_IN_RGB_16 (TYPE_GRAY_16 | EXTRA_SH(2))

static cmsHPROFILE create_linear_srgb_profile(void)
{
    static const cmsCIExyY white = {.x = 0.3127, .y = 0.3290, .Y = 1};
    static const cmsCIExyYTRIPLE primaries = {.Red = {.x = 0.64, .y = 0.33, .Y = 1},
                                              .Green = {.x = 0.30, .y = 0.60, .Y = 1},
                                              .Blue = {.x = 0.15, .y = 0.06, .Y = 1}};
    cmsToneCurve *identity = cmsBuildGamma(NULL, 1);
    cmsHPROFILE profile =
        cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){identity, identity, identity});
    cmsFreeToneCurve(identity);
    return profile;
}

IccTransform *icc_transform_new(GBytes *profile, bool has_color, GError **error)
{
    cmsHPROFILE source = cmsOpenProfileFromMem(g_bytes_get_data(profile, NULL),
                                               (cmsUInt32Number)g_bytes_get_size(profile));
    cmsHTRANSFORM handle = NULL;
    if (source) {
        bool is_gray = !has_color && cmsGetColorSpace(source) == cmsSigGrayData;
        cmsHPROFILE destination = create_linear_srgb_profile();
        handle = cmsCreateTransform(source, is_gray ? TYPE_GRAY_IN_RGB_16 : TYPE_RGB_16,
                                    destination, TYPE_RGB_FLT, INTENT_RELATIVE_COLORIMETRIC, 0);
        cmsCloseProfile(destination);
        cmsCloseProfile(source);
    }
    if (handle)
        return g_memdup2(&(IccTransform){.handle = handle}, sizeof(IccTransform));
    fail(error, "its ICC profile is corrupt, or is not for these channels; remove the profile, or "
                "save the image as sRGB");
    return NULL;
}

void icc_transform_free(IccTransform *transform)
{
    if (transform)
        cmsDeleteTransform(transform->handle);
    g_free(transform);
}

void icc_transform_apply(const IccTransform *transform, const uint16_t *encoded, float *linear,
                         int pixel_count)
{
    cmsDoTransform(transform->handle, encoded, linear, (cmsUInt32Number)pixel_count);
}
