/* Statistics of angles, in radians. Entries with a NAN are ignored. */
#pragma once

#include "math/estimate.h"

typedef struct {
    Estimate mean; /* from -pi to pi; without an interval if the angles are too scattered */
    Estimate sd;   /* sqrt(-2 log R), for the mean resultant length R */
} CircularSummary;

/* Both intervals are by the delta method, with Student's quantile. For the mean that is the
 * circular standard error of Fisher (1993, 4.21). The angles have no NAN. */
CircularSummary circular_summarize(const double *angles, int count);

/* Hodges and Ajne's test that the angles are uniform: the exact probability (Zar 1999, 27.3). */
double circular_test_uniformity(const double *angles, int count);

typedef struct {
    double correlation, p_value;
} CircularCorrelation;

/* Jammalamadaka and SenGupta's (2001, 8.2), with its test for large samples. */
CircularCorrelation circular_correlate(const double *first, const double *second, int count);
