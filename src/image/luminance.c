#include "image/luminance.h"

Image *image_compute_luminance(const Image *image)
{
    if (image->channel_count == 1)
        return image_copy(image);
    Image *gray = image_new(image->width, image->height);
    const uint16_t *pixel = image->pixels;
    for (size_t i = 0; i < image_count_pixels(image); i++, pixel += image->channel_count) {
        double luminance = 0;
        for (size_t c = 0; c < G_N_ELEMENTS(IMAGE_LUMINANCE_WEIGHTS); c++)
            luminance += IMAGE_LUMINANCE_WEIGHTS[c] * pixel[c];
        double alpha = image->channel_count == 4 ? (double)pixel[3] / IMAGE_WHITE : 1;
        gray->pixels[i] = (uint16_t)(alpha * luminance + (1 - alpha) * IMAGE_WHITE / 2 + 0.5);
    }
    return gray;
}
