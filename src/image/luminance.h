/* Conversion of any image to gray. */
#pragma once

#include "image/image.h"

/* A new gray image of the luminance, by IMAGE_LUMINANCE_WEIGHTS. Mid-gray shows through wherever
 * the image is transparent. */
Image *image_compute_luminance(const Image *image);
