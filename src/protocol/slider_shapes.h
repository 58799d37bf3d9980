/* What a slider looks like; private to this directory. */
#pragma once

#include "protocol/resolver_types.h"

typedef struct {
    Shape ink;      /* the color of all its shapes */
    Vector2 center; /* of the track, in pixels from the top left */
    float em_px;    /* of its labels; the other sizes follow from it */
} SliderStyle;

/* Adds the track, the ticks and the labels of the trial's response of that index. Errors go to
 * resolver->error. */
void slider_add_track(Resolver *resolver, int response_index, const SliderStyle *style,
                      Scene *scene);

Shape slider_get_marker(const ResponseScale *scale, const SliderStyle *style, double value);
