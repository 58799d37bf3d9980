#include "calibration/validate.h"

#include "base/plural.h"
#include "calibration/drift.h"
#include "calibration/outliers.h"

#include <math.h>

enum { MIN_LEVEL_COUNT = 5, MAX_LEVEL_COUNT = 65536 };

/* Of full drive: 8 levels of 255 may be missing at either end. */
static constexpr double MAX_UNCOVERED_END = 0.035;
static constexpr double MAX_CD_M2 = 1e6;
static constexpr double MAX_NEGATIVE_FRACTION = 0.03; /* of the highest reading */
/* The part of DRIFT_FALSE_ALARM_RATE that the test of continuity may use. */
static constexpr double CONTINUITY_FALSE_ALARM_RATE = 0.002;

static bool check_values(const Readings *readings, GError **error)
{
    double max_cd_m2 = 0;
    for (unsigned i = 0; i < readings->values->len; i++)
        max_cd_m2 = fmax(max_cd_m2, readings_get(readings, i)->cd_m2);
    for (unsigned i = 0; i < readings->values->len; i++) {
        const Reading *reading = readings_get(readings, i);
        if (isnan(reading->level) && !isnan(reading->cd_m2))
            return fail(error, "%s:%d: the level is missing", readings->name, reading->line);
        if (reading->level < 0 || reading->level > 1)
            return fail(error, "%s:%d: the level is %.4g%% of full drive; expected 0 to 100%%",
                        readings->name, reading->line, 100 * reading->level);
        /* A photometer's zero may be slightly off, and its noise may reach below it. */
        if (reading->cd_m2 < -MAX_NEGATIVE_FRACTION * max_cd_m2 || reading->cd_m2 > MAX_CD_M2)
            return fail(error, "%s:%d: a luminance of %g cd/m² is impossible", readings->name,
                        reading->line, reading->cd_m2);
    }
    return true;
}

static bool check_coverage(const char *name, const PooledReadings *pooled, GError **error)
{
    if (pooled->count < MIN_LEVEL_COUNT || pooled->count > MAX_LEVEL_COUNT)
        return fail(error, "%s: has readings at %d level%s; a fit needs %d to %d levels", name,
                    pooled->count, plural_suffix(pooled->count), MIN_LEVEL_COUNT, MAX_LEVEL_COUNT);
    int last = pooled->count - 1;
    const double *levels = pooled->levels;
    if (levels[0] > MAX_UNCOVERED_END || levels[last] < 1 - MAX_UNCOVERED_END)
        return fail(error,
                    "%s: the readings do not cover the range: they run from %.3g%% (line %d) to "
                    "%.3g%% (line %d) of full drive. Measure from black to white",
                    name, 100 * levels[0], pooled->lines[0], 100 * levels[last],
                    pooled->lines[last]);
    double max_gap = CLAMP(4.0 / last, 0.126, 0.26);
    for (int i = 0; i < last; i++)
        if (levels[i + 1] - levels[i] > max_gap)
            return fail(error,
                        "%s: the readings do not cover the range: there are none between %.3g%% "
                        "(line %d) and %.3g%% (line %d) of full drive",
                        name, 100 * levels[i], pooled->lines[i], 100 * levels[i + 1],
                        pooled->lines[i + 1]);
    return true;
}

static bool check_contrast(const char *name, const PooledReadings *pooled, GError **error)
{
    int last = pooled->count - 1;
    if (pooled->means[last] > 2 * pooled->means[0])
        return true;
    return fail(error,
                "%s: white (%.4g cd/m², line %d) is less than twice as bright as black (%.4g, line "
                "%d); check that the photometer was aimed at the patch",
                name, pooled->means[last], pooled->lines[last], pooled->means[0], pooled->lines[0]);
}

bool validate_readings(const Readings *readings, GError **error)
{
    g_autoptr(PooledReadings) pooled = pooled_readings_new(readings);
    if (!check_values(readings, error) || !check_coverage(readings->name, pooled, error))
        return false;
    double ramp_count = 1 + readings->other_ramp_count;
    /* Drift comes first: it makes repeats disagree, which would pass for typos. */
    if (!drift_check(readings, (DRIFT_FALSE_ALARM_RATE - CONTINUITY_FALSE_ALARM_RATE) / ramp_count,
                     error))
        return false;
    if (!outliers_check(readings->name, pooled, error) ||
        !check_contrast(readings->name, pooled, error))
        return false;
    /* Where drift is ruled out, a discontinuity is noise or the display's own. */
    return drift_compute_bound(readings) <= MAX_DRIFT_BOUND ||
           drift_check_continuity(readings, CONTINUITY_FALSE_ALARM_RATE / ramp_count, error);
}
