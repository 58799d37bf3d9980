#include "ica/criteria.h"

#include <math.h>

/* The paper calls a component monocular if one eye has over 95% of its energy, but applies the
 * ratio of 1/19 to amplitudes. The ratio of norms for that energy is its square root. */
const Criteria STANDARD_CRITERIA = {
    .name = "standard",
    .max_monocular_ratio = 0.22941573387056177,
    .min_r2 = 0.5,
    .tie_threshold = 0.005,
};

/* From plotJOVDouble_EPS.m, gaborDistance.m, physicalDisparity.m and analyseEnvelope.m. The last
 * has a tie threshold of 0.01, where the paper's text has 0.005. */
const Criteria PAPER_CRITERIA = {
    .name = "paper",
    .uses_amplitude_ratio = true,
    .max_monocular_ratio = 1 / 19.0,
    .min_r2 = -INFINITY,
    .excludes_eyes_in_pairs = true,
    .compares_all_carriers = true,
    .uses_nyquist_units = true,
    .uses_unwrapped_phases = true,
    .uses_paper_errors = true,
    .tie_threshold = 0.01,
};
