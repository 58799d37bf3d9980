/* The settings of items. Each list of names is in the order of its enumeration. */
#pragma once

#include "protocol/schema/values.h"

/* An item's variants are the keys that select its kind; or "texts" and "images", for a sequence of
 * those. */
extern const ValueSchema ITEM_SCHEMA;

/* An array's variant is its layout, an aperture's its shape, and a sequence's "images" or "steps".
 */
extern const ValueSchema ARRAY_SCHEMA, APERTURE_SCHEMA, SEQUENCE_SCHEMA;
extern const ValueSchema GABOR_SCHEMA, NOISE_SCHEMA, DOT_FIELD_SCHEMA, SOUND_SCHEMA;

extern const char *const APERTURE_NAMES[],
    *const BLEND_MODE_NAMES[], *const CARRIER_NAMES[],
                                   *const DOT_SHAPE_NAMES[],
                                       *const EYE_NAMES[],
                                           *const FIGURE_NAMES[],
                                               *const FILE_ENCODING_NAMES[],
                                                   *const LAYOUT_NAMES[],
                                                       *const PLACEMENT_NAMES[],
                                                           *const POLARITY_NAMES[],
                                                               *const SOUND_CHANNEL_NAMES[],
                                                                   *const SOUND_NOISE_NAMES[];
