/* From an ICC profile's color space to linear light with the primaries of sRGB, by Little CMS. The
 * intent is relative colorimetric, so white stays white. Private to this directory. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct IccTransform IccTransform;

/* Fails unless the profile is of RGB or, for an image without color, of gray. */
IccTransform *icc_transform_new(GBytes *profile, bool has_color, GError **error);
void icc_transform_free(IccTransform *transform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IccTransform, icc_transform_free)

/* Both are [pixel_count][3]. A color outside the gamut has values outside 0 to 1. */
void icc_transform_apply(const IccTransform *transform, const uint16_t *encoded, float *linear,
                         int pixel_count);
