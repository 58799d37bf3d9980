#include "cli/commands/calibrate_output.h"

#include "base/log.h"
#include "calibration/drift.h"

#include <inttypes.h>
#include <stdio.h>

/* Thresholds of warnings. */
static constexpr double MAX_FIT_ERROR = 0.02;     /* of the luminance range */
static constexpr double MAX_NONADDITIVITY = 0.02; /* of white */
static constexpr double MAX_NONUNIFORMITY = 0.1;  /* of the center's luminance */

static void print_curve(const Calibration *calibration)
{
    log_info("%d levels, from %.4g to %.4g cd/m².", calibration->level_count,
             calibration->min_cd_m2, calibration->max_cd_m2);
    log_info("Worst leave-one-out error, in percent of that range: power law (gamma %.2f) %.2f%%, "
             "monotone curve %.2f%%. The %s model has the lower RMS error, and is used.",
             calibration->power_law.gamma, 100 * calibration->errors[CURVE_POWER].max,
             100 * calibration->errors[CURVE_MONOTONE].max,
             curve_model_get_name(calibration->model));
    if (calibration->errors[calibration->model].max > MAX_FIT_ERROR)
        log_warning("that error exceeds %g%%; measure more levels, or with more repeats",
                    100 * MAX_FIT_ERROR);
    if (calibration->min_level > 0.005 || calibration->max_level < 0.995)
        log_info("The usable range ends at a plateau or at the last reading: levels %.0f to %.0f "
                 "of 255.",
                 255 * calibration->min_level, 255 * calibration->max_level);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (unsigned i = 0; i < calibration->empty_lines->len; i++)
        g_string_append_printf(lines, "%s%d", i ? ", " : "",
                               g_array_index(calibration->empty_lines, int, i));
    if (lines->len)
        log_warning("lines without a reading were skipped: %.200s", lines->str);
}

static void print_drift_bound(const Calibration *calibration)
{
    double bound_percent = ceil(1e4 * calibration->drift_bound) / 100;
    const char *consequence = "'tachisto run' will use this calibration only after 'tachisto "
                              "calibrate verify' has passed";
    if (calibration->provenance.synthetic)
        return;
    if (calibration_get_status(calibration) == CALIBRATION_USABLE)
        log_info("The display drifted by less than %.2f%% (95%% confidence).", bound_percent);
    else if (isfinite(bound_percent))
        log_warning("these readings cannot rule out a drift of %.1f%% (the limit is %g%%), so %s",
                    bound_percent, 100 * MAX_DRIFT_BOUND, consequence);
    else
        log_warning("these readings cannot show drift, because too few similar levels were read on "
                    "both early and late lines, so %s",
                    consequence);
}

static void print_guns(const ColorCalibration *color)
{
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        const Calibration *curve = color->guns[gun];
        Vector3 xyy = xyy_from_xyz(color->colorimetry.xyz.guns.columns[gun]);
        double max_error = curve->errors[curve->model].max;
        log_message(max_error > MAX_FIT_ERROR ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO,
                    "The %s gun: x %.4f, y %.4f, %.4g cd/m², gamma %.2f; the %s model errs by at "
                    "most %.2f%%.",
                    gun_get_name(gun), xyy.v[0], xyy.v[1], xyy.v[2], curve->power_law.gamma,
                    curve_model_get_name(curve->model), 100 * max_error);
    }
    log_info("Cone excitations are %s.", color->colorimetry.source == COLORIMETRY_SPECTRAL
                                             ? "from the guns' spectra"
                                             : "estimated from XYZ, so they are approximate");
    if (isnan(color->additivity_error))
        log_warning("the readings have no mixture of guns, so additivity is untested until "
                    "'tachisto calibrate verify'");
    else
        log_message(fabs(color->additivity_error) > MAX_NONADDITIVITY ? LOG_LEVEL_WARNING
                                                                      : LOG_LEVEL_INFO,
                    "Additivity: mixtures differ from the sum of their guns by at most %.2f%% of "
                    "white.",
                    100 * fabs(color->additivity_error));
}

void calibrate_output_print_fit(const Calibration *calibration)
{
    if (calibration->level_count > 0)
        print_curve(calibration);
    else
        log_info("The sum of the guns runs from %.4g to %.4g cd/m².", calibration->min_cd_m2,
                 calibration->max_cd_m2);
    if (calibration->color)
        print_guns(calibration->color);
    print_drift_bound(calibration);
}

static void print_colors(const Verification *verification)
{
    ColorErrors max = color_verification_find_max_errors(&verification->color);
    if (isnan(max.chromaticity)) {
        log_warning("this instrument measures no chromaticity, so only the luminances of the "
                    "colors were verified");
        return;
    }
    log_info("Chromaticities are within %.4f in xy; the tolerance is %g.", max.chromaticity,
             CHROMATICITY_TOLERANCE_RATIO * verification->tolerance);
    if (!isnan(max.cone_contrast))
        log_info("Cone contrasts are within %.2f%% of those requested.", 100 * max.cone_contrast);
}

static void print_gratings(const Verification *verification)
{
    double horizontal = verification->horizontal_grating_error;
    double vertical = verification->vertical_grating_error;
    log_info("One-pixel gratings differ from plain grey by %+.2f%% (horizontal) and %+.2f%% "
             "(vertical).",
             100 * horizontal, 100 * vertical);
    if (fmax(fabs(horizontal), fabs(vertical)) > verification->tolerance)
        log_warning("neighbouring pixels interact, so fine high-contrast detail is not linear and "
                    "dithering is biased. Lower the resolution, refresh rate or contrast setting.");
}

void calibrate_output_print_verification(const Verification *verification)
{
    bool is_incomplete = false;
    for (int i = 1; i < verification->level_count; i++)
        is_incomplete |= isnan(verification->levels[i].cd_m2) != 0;
    log_info("%s: the worst error is %.2f%% of the luminance range; the tolerance is %g%%.%s",
             verification->passed ? "PASS" : "FAIL", 100 * verification->max_error,
             100 * verification->tolerance,
             is_incomplete ? " Some patches were below the photometer's range." : "");
    if (verification->color.count > 0)
        print_colors(verification);
    if (!verification->quick)
        print_gratings(verification);
    if (!verification->has_uniformity)
        return;
    double max_deviation = 0;
    for (int i = 0; i < UNIFORMITY_POSITION_COUNT; i++)
        max_deviation = fmax(max_deviation, fabs(verification->uniformity[i] - 1));
    log_message(max_deviation > MAX_NONUNIFORMITY ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO,
                "Across the screen, luminance differs from the centre's by up to %.1f%%.",
                100 * max_deviation);
}

static const char *describe_status(const Calibration *calibration)
{
    static const char *const names[] = {[CALIBRATION_USABLE] = "usable",
                                        [CALIBRATION_UNVERIFIED] = "unverified",
                                        [CALIBRATION_FAILED] = "failed"};
    if (calibration->provenance.synthetic)
        return "synthetic";
    return calibration->merged ? "merged" : names[calibration_get_status(calibration)];
}

json_t *calibrate_output_describe_entry(const Calibration *calibration)
{
    const Provenance *provenance = &calibration->provenance;
    return json_pack("{sI ss? sb ss ss sf sf ss? ss?}", "id", (json_int_t)calibration->id, "date",
                     provenance->date, "color", calibration->color != NULL, "eye",
                     provenance->eye ? provenance->eye : "both", "status",
                     describe_status(calibration), "min_cd_m2", calibration->min_cd_m2, "max_cd_m2",
                     calibration->max_cd_m2, "monitor", provenance->monitor, "mode",
                     provenance->mode);
}

void calibrate_output_print_list(const GPtrArray *calibrations)
{
    printf("%4s  %-10s  %-6s %-5s  %-10s  %7s  %s\n", "id", "date", "kind", "eye", "status",
           "cd/m2", "monitor, mode");
    for (unsigned i = 0; i < calibrations->len; i++) {
        const Calibration *calibration = calibrations->pdata[i];
        const Provenance *provenance = &calibration->provenance;
        printf("%4" PRId64 "  %-10.10s  %-6s %-5s  %-10s  %7.4g  %s, %s\n", calibration->id,
               provenance->date, calibration->color ? "color" : "gray",
               provenance->eye ? provenance->eye : "both", describe_status(calibration),
               calibration->max_cd_m2, provenance->monitor ? provenance->monitor : "any",
               provenance->mode ? provenance->mode : "any");
    }
}
