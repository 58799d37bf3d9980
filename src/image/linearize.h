/* From a decoded file's values to linear light. Private to this directory. */
#pragma once

#include "image/encoding.h"
#include "image/image.h"
#include "image/raster.h"

/* A new image, as image_read_color describes it or, with `as_gray`, as image_read does. */
Image *raster_linearize(const Raster *raster, ImageEncoding encoding, bool as_gray,
                        const char **conversion, GError **error);
