#include "calibration/fit.h"

#include "calibration/color_fit.h"
#include "calibration/drift.h"
#include "calibration/pooled_readings.h"
#include "calibration/ramp_fit.h"
#include "calibration/readings_file.h"

#include <math.h>

Calibration *calibration_fit(const Readings *readings, GError **error)
{
    if (readings_count_colors(readings) > 0)
        return color_fit_calibration(readings, error);
    return calibration_fit_gray(readings, error);
}

static bool has_same_levels(const Calibration *calibration, const Readings *readings)
{
    g_autoptr(PooledReadings) pooled = pooled_readings_new(readings);
    if (pooled->count != calibration->level_count)
        return false;
    for (int i = 0; i < pooled->count; i++) {
        const CalibrationLevel *level = &calibration->levels[i];
        if (pooled_readings_count_repeats(pooled, i) != level->reading_count ||
            !G_APPROX_VALUE(pooled->levels[i], level->level, 1e-9) ||
            !G_APPROX_VALUE(pooled->means[i], level->cd_m2, 1e-6))
            return false;
    }
    return true;
}

void calibration_recover_bound(Calibration *calibration, const char *readings_text)
{
    g_autoptr(Readings) readings =
        readings_parse("stored readings", readings_text, &(ReadingOptions){}, NULL);
    bool is_reproduced = readings && has_same_levels(calibration, readings);
    calibration->drift_bound = is_reproduced ? drift_compute_bound(readings) : INFINITY;
}
