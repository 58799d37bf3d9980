/* A display's fitted luminance curve, and the gamma table that inverts it. Errors are fractions of
 * the luminance range; drive levels run from 0 to 1. */
#pragma once

#include "calibration/curve.h"
#include "calibration/readings.h"
#include "calibration/verification.h"
#include "color/display_profile.h"

typedef struct {
    double level;
    double cd_m2; /* the mean of the readings */
    double sd;    /* NAN without repeats */
    int reading_count;
    double errors[CURVE_MODEL_COUNT]; /* leave-one-out; NAN where not computed */
} CalibrationLevel;

typedef struct {
    double rms, max;
} CrossValidationError;

/* A mixture that differs more from the sum of its guns, as a fraction of white, is refused. */
static constexpr double MAX_ADDITIVITY_ERROR = 0.05;

typedef struct Calibration Calibration;

typedef struct {
    Calibration *guns[GUN_COUNT]; /* each gun's own curve; its luminances include black */
    Colorimetry colorimetry;
    Spectrum *spectra[GUN_COUNT]; /* at the highest level; NULL unless COLORIMETRY_SPECTRAL */
    /* The mixture that differs most in X, Y or Z from the sum of its guns: measured minus summed,
     * as a fraction of white. NAN if none was measured. */
    double additivity_error;
} ColorCalibration;

/* The curve is that of gray. */
struct Calibration {
    ColorCalibration *color; /* NULL for a gray calibration */
    Provenance provenance;
    CurveModel model; /* chosen by RMS error; `drive` inverts it */
    PowerLaw power_law;
    CrossValidationError errors[CURVE_MODEL_COUNT];
    double min_level, max_level; /* the usable range, without plateaus */
    double min_cd_m2, max_cd_m2; /* at those levels */
    /* See drift_compute_bound. NAN if it was stored without one, until calibration_recover_bound.
     */
    double drift_bound;
    int level_count;          /* 0 if the curve is the sum of the guns' curves */
    CalibrationLevel *levels; /* [level_count], ascending */
    GArray *empty_lines;      /* int: lines of the file with a level but no reading */
    double drive[GAMMA_TABLE_SIZE];

    /* Set by the store. */
    int64_t id;               /* 0 if not stored */
    bool merged;              /* copied from another study, so no session may use it */
    GPtrArray *verifications; /* Verification, in the order in which they were stored */
};

void color_calibration_free(ColorCalibration *color);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColorCalibration, color_calibration_free)

/* Zeroed, with `level_count` levels and empty arrays. */
Calibration *calibration_new(int level_count);
void calibration_free(Calibration *calibration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Calibration, calibration_free)

void calibration_get_table(const Calibration *calibration, GammaTable *table);

/* With NULL, that of an uncalibrated display. */
void calibration_get_profile(const Calibration *calibration, DisplayProfile *profile);

/* The luminance that a display with this calibration's profile is expected to give. */
double calibration_predict_cd_m2(const Calibration *calibration, double gray);

/* The last one that was made in this study, or NULL. With `full_only`, quick ones are skipped. */
const Verification *calibration_get_last_verification(const Calibration *calibration,
                                                      bool full_only);

typedef enum {
    CALIBRATION_USABLE,
    CALIBRATION_UNVERIFIED, /* its readings do not rule out drift, and no verification does
                             */
    CALIBRATION_FAILED,     /* its last verification failed, or its last full one did */
} CalibrationStatus;

CalibrationStatus calibration_get_status(const Calibration *calibration);
