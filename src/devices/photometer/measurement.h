/* The result of asking a photometer for one reading. */
#pragma once

#include "color/spectrum.h"

typedef enum {
    MEASURED,
    MEASURED_TOO_DARK,  /* below the photometer's range, which is not the same as zero */
    MEASURE_NEEDS_USER, /* show `request`, wait for the user, then measure again */
} MeasurementOutcome;

typedef struct {
    MeasurementOutcome outcome;
    Light light; /* NAN unless MEASURED; only the luminance, unless color was requested */
    const Spectrum *spectrum; /* at any scale, until the next reading; or NULL */
    const char *request;      /* static */
} Measurement;
