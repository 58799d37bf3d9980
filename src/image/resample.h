/* Low-pass filtering of images that are shown smaller than they are. */
#pragma once

#include "image/image.h"

/* A new image, gray or in color, of `width` x `height`, neither of which may exceed the source's. A
 * reduced axis is filtered by a triangle whose half-width is one output pixel, with mirrored edges.
 * That keeps the mean luminance, and keeps a uniform image uniform. Colors are weighted by their
 * alpha. */
Image *image_downsample(const Image *source, int width, int height);
