/* The rules by which components are judged, excluded and measured. */
#pragma once

typedef struct {
    const char *name; /* the value of --criteria */

    /* Binocularity is the ratio of the fitted amplitudes, instead of the eyes' norms. */
    bool uses_amplitude_ratio;
    double max_monocular_ratio; /* in the sweep over scales */

    /* A fit is poor if its r2 is at most this. */
    double min_r2;

    /* Single eyes are described only if their component is kept. Otherwise each eye is judged. */
    bool excludes_eyes_in_pairs;

    /* Orientation and phase disparities and frequency ratios include the excluded components. */
    bool compares_all_carriers;

    /* Shifts are multiplied by the right eye's frequency, in units of the Nyquist frequency, and
     * are resolved along the eyes' mean orientation; so a "cycle" is half a wavelength. Otherwise
     * they are in true cycles of the left eye's carrier. */
    bool uses_nyquist_units;

    /* The combined disparity subtracts phases from 0 to 2 pi, and does not wrap the result. */
    bool uses_unwrapped_phases;

    /* Gabors and log-Gabors are compared by paper_errors.h, in all eyes. */
    bool uses_paper_errors;
    double tie_threshold; /* of the difference of those errors, relative to their mean */
} Criteria;

extern const Criteria STANDARD_CRITERIA;

/* Those of the scripts that Hunter and Hibbard (2015) published with their paper. */
extern const Criteria PAPER_CRITERIA;
