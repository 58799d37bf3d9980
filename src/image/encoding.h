/* How a file's values relate to light. */
#pragma once

typedef enum {
    /* By its ICC profile or its tags. Without them, gray is linear unless it is JPEG data, and any
     * other file is an error. */
    ENCODING_UNSPECIFIED,
    ENCODING_CONVENTIONAL, /* likewise, but any other file is sRGB */
    ENCODING_LINEAR,
    ENCODING_SRGB, /* unless the result is in color and the file has an ICC profile */
} ImageEncoding;

/* The conversion of a file whose profile has colors outside the gamut of sRGB. */
static constexpr char IMAGE_CONVERSION_CLIPPED[] = "ICC colour, clipped";
