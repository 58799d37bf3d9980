#include "rig/check_calibration.h"

#include "base/clock.h"
#include "base/plural.h"
#include "rig/display_identity.h"
#include "store/calibrations.h"

#include <inttypes.h>

#define CHECK_NAME "calibration"
#define VERIFY_REMEDY "run 'tachisto calibrate verify'"
#define CALIBRATE_REMEDY                                                                           \
    "run 'tachisto calibrate all', or fit readings with 'tachisto calibrate fit FILE'"

/* Since the measurement, or since the last full verification if that passed. */
static double get_age_days(const Calibration *calibration)
{
    const Verification *full = calibration_get_last_verification(calibration, true);
    return clock_get_days_since(full && full->passed ? full->date : calibration->provenance.date);
}

static void report_failed(CheckResults *results, const Calibration *calibration)
{
    const Verification *failed = calibration_get_last_verification(calibration, true);
    if (!failed || failed->passed)
        failed = calibration_get_last_verification(calibration, false);
    check_results_add(results, CHECK_NAME, CHECK_FAIL,
                      "let the monitor warm up and repeat that verification, or " CALIBRATE_REMEDY,
                      "number %" PRId64 " failed its last verification %s --quick, on %s",
                      calibration->id, failed->quick ? "with" : "without", failed->date);
}

static void report_usable(CheckResults *results, const Calibration *calibration, const Rig *rig)
{
    double age_days = get_age_days(calibration);
    g_autoptr(GString) summary = g_string_new(NULL);
    g_string_printf(summary, "number %" PRId64 ", %.4g to %.4g cd/m², ", calibration->id,
                    calibration->min_cd_m2, calibration->max_cd_m2);
    const char *remedy = NULL;
    /* A date without a time zone may be up to a day ahead. */
    if (age_days > -1) {
        int day_count = (int)age_days;
        g_string_append_printf(summary, "was measured or verified %d day%s ago", day_count,
                               plural_suffix(day_count));
        if (age_days > rig->calibration_life_days)
            remedy = "it is older than calibration_life; " VERIFY_REMEDY;
    } else {
        g_string_append(summary, "is dated in the future, so its age is unknown");
        remedy = "check the computer's clock, and " VERIFY_REMEDY;
    }
    if (!calibration->provenance.monitor || !calibration->provenance.mode) {
        g_string_append(summary, ", and is assumed to be of this monitor and mode");
        remedy = "to confirm that, " VERIFY_REMEDY;
    }
    check_results_add(results, CHECK_NAME, check_pass_or(CHECK_WARN, !remedy), remedy, "%s",
                      summary->str);
}

static void check_selected(CheckResults *results, const Calibration *calibration, const Rig *rig)
{
    switch (calibration_get_status(calibration)) {
    case CALIBRATION_USABLE:
        report_usable(results, calibration, rig);
        break;
    case CALIBRATION_UNVERIFIED:
        check_results_add(results, CHECK_NAME, CHECK_FAIL, VERIFY_REMEDY " (without --quick)",
                          "number %" PRId64 " is unverified, and its readings cannot rule out that "
                          "the display drifted while they were taken",
                          calibration->id);
        break;
    case CALIBRATION_FAILED:
        report_failed(results, calibration);
        break;
    }
}

static void report_mismatch(CheckResults *results, const Provenance *newest,
                            const DisplayInfo *info)
{
    bool is_monitor = display_identity_compare(newest, info) == DISPLAY_MONITOR_DIFFERS;
    check_results_add(results, CHECK_NAME, CHECK_FAIL, "change back, or " CALIBRATE_REMEDY,
                      "the newest was made for another %s (%s), and this is %s, %s; without one, "
                      "a gamma of 2.2 is assumed",
                      is_monitor ? "monitor" : "mode", is_monitor ? newest->monitor : newest->mode,
                      info->monitor, info->mode_name);
}

static bool is_candidate(const Calibration *calibration, const OutputFormat *format)
{
    const Provenance *provenance = &calibration->provenance;
    if (provenance->synthetic || calibration->merged)
        return false;
    if (format->calibrated_eye != EYE_BOTH)
        return g_strcmp0(provenance->eye, eye_get_name(format->calibrated_eye)) == 0;
    return !provenance->eye || format->stereo != STEREO_NONE;
}

/* `eye` is NULL for any. Returns NULL if there is none. */
static const Calibration *find_newest(const GPtrArray *calibrations, const DisplayInfo *info,
                                      const char *eye, bool must_match)
{
    for (unsigned i = calibrations->len; i > 0; i--) {
        const Calibration *calibration = calibrations->pdata[i - 1];
        const Provenance *provenance = &calibration->provenance;
        if (is_candidate(calibration, &info->output_format) &&
            (!eye || g_strcmp0(provenance->eye, eye) == 0) &&
            (!must_match || display_identity_compare(provenance, info) == DISPLAY_MATCHES))
            return calibration;
    }
    return NULL;
}

/* Sets ids[VIEW_COUNT], which stay 0 if the eyes' calibrations cannot be used together. */
static void select_for_each_eye(CheckResults *results, const GPtrArray *calibrations,
                                const DisplayInfo *info, int64_t *ids)
{
    const Calibration *left = find_newest(calibrations, info, "left", true);
    const Calibration *right = find_newest(calibrations, info, "right", true);
    if (!left || !right) {
        check_results_add(results, CHECK_NAME, CHECK_FAIL,
                          "run 'tachisto calibrate all' with --eye for that eye, or without --eye "
                          "for both",
                          "the newest is of one eye, and the %s eye has none",
                          left ? "right" : "left");
        return;
    }
    LuminanceRange range = calibration_pair_get_common_range(
        &(CalibrationPair){.first = (Calibration *)left, .right = (Calibration *)right});
    if (range.max_cd_m2 <= range.min_cd_m2) {
        check_results_add(results, CHECK_NAME, CHECK_FAIL,
                          "adjust the displays' brightness, and calibrate each eye again",
                          "numbers %" PRId64 " and %" PRId64 ", of the two eyes, have no luminance "
                          "in common",
                          left->id, right->id);
        return;
    }
    ids[VIEW_LEFT] = left->id;
    ids[VIEW_RIGHT] = right->id;
}

/* Of two, one that is unusable, or else the older. */
static const Calibration *choose_reported(const CalibrationPair *pair)
{
    if (!pair->right || calibration_get_status(pair->first) != CALIBRATION_USABLE)
        return pair->first;
    bool is_right_worse = calibration_get_status(pair->right) != CALIBRATION_USABLE ||
                          get_age_days(pair->right) > get_age_days(pair->first);
    return is_right_worse ? pair->right : pair->first;
}

bool check_calibration(CheckResults *results, const DisplayInfo *info, const Rig *rig, Study *study,
                       CalibrationPair *selected, GError **error)
{
    g_autoptr(GPtrArray) calibrations = calibrations_load_all(study, error);
    if (!calibrations)
        return false;
    const Calibration *newest = find_newest(calibrations, info, NULL, true);
    const Calibration *mismatch = find_newest(calibrations, info, NULL, false);
    int64_t ids[VIEW_COUNT] = {};
    if (newest && newest->provenance.eye && info->output_format.calibrated_eye == EYE_BOTH)
        select_for_each_eye(results, calibrations, info, ids);
    else if (newest)
        ids[VIEW_LEFT] = newest->id;
    else if (mismatch)
        report_mismatch(results, &mismatch->provenance, info);
    else
        check_results_add(results, CHECK_NAME, CHECK_FAIL, CALIBRATE_REMEDY,
                          "the study has %s, so a gamma of 2.2 is assumed",
                          calibrations->len ? "only a synthetic calibration, or merged ones"
                                            : "none");
    if (!calibrations_load_pair(study, ids[VIEW_LEFT], ids[VIEW_RIGHT], selected, error))
        return false;
    if (selected->first)
        check_selected(results, choose_reported(selected), rig);
    return true;
}
