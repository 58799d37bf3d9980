#include "rig/verify.h"

#include "base/log.h"
#include "base/random.h"
#include "base/random_streams.h"
#include "rig/check_calibration.h"
#include "store/calibrations.h"

enum { QUICK_LEVEL_COUNT = 3, GRATING_COUNT = 2 };

typedef struct {
    TestPatch patch;
    Light lights[VERIFY_MAX_REPEATS];
} PatchReadings;

static Light average_lights(const PatchReadings *readings, int repeat_count)
{
    Light mean = {};
    for (int i = 0; i < repeat_count; i++) {
        mean.xyz = vector3_add_scaled(mean.xyz, 1.0 / repeat_count, readings->lights[i].xyz);
        mean.lms = vector3_add_scaled(mean.lms, 1.0 / repeat_count, readings->lights[i].lms);
    }
    return mean;
}

static double average_luminances(const PatchReadings *readings, int repeat_count)
{
    return light_get_cd_m2(average_lights(readings, repeat_count));
}

/* Reads each patch `repeat_count` times: in a shuffled order or, with `prompt_to_aim`, in turn. */
static bool read_patches(LuminanceSampler *sampler, PatchReadings *patches, int patch_count,
                         int repeat_count, bool prompt_to_aim, GError **error)
{
    int step_count = patch_count * repeat_count;
    g_autofree int *order = g_new0(int, step_count);
    for (int i = 0; i < step_count; i++)
        order[i] = i;
    Random random = random_stream(0, STREAM_VERIFICATION_ORDER, 0);
    if (!prompt_to_aim)
        random_shuffle(&random, order, (size_t)step_count, sizeof(int));
    for (int step = 0; step < step_count;) {
        PatchReadings *readings = &patches[order[step] % patch_count];
        const char *instruction = "Aim the photometer at the square.";
        if (prompt_to_aim &&
            !luminance_sampler_prompt(sampler, &readings->patch, instruction, error))
            return false;
        g_autofree char *label = g_strdup_printf("Patch %d of %d", step + 1, step_count);
        Measurement measurement = {};
        SampleStatus status =
            luminance_sampler_read(sampler, &readings->patch, label, &measurement, error);
        if (status == SAMPLE_FAILED)
            return false;
        readings->lights[order[step] / patch_count] = measurement.light;
        step = status == SAMPLE_UNDO ? MAX(step - 1, 0) : step + 1;
    }
    return true;
}

/* `patches` holds the levels and then, unless the verification is quick, the two gratings. */
static void compute_errors(Verification *verification, const PatchReadings *patches,
                           int repeat_count, const Calibration *calibration)
{
    double range =
        calibration_predict_cd_m2(calibration, 1) - calibration_predict_cd_m2(calibration, 0);
    bool is_complete = true;
    for (int i = 0; i < verification->level_count; i++) {
        VerificationLevel *level = &verification->levels[i];
        level->level = patches[i].patch.levels.v[0];
        level->expected_cd_m2 = calibration_predict_cd_m2(calibration, level->level);
        level->cd_m2 = average_luminances(&patches[i], repeat_count);
        level->error = (level->cd_m2 - level->expected_cd_m2) / range;
        verification->max_error = fmax(verification->max_error, fabs(level->error));
        /* Only black may be below the photometer's range. */
        is_complete &= i == 0 || !isnan(level->cd_m2);
    }
    verification->passed = is_complete && verification->max_error <= verification->tolerance;
    if (verification->quick)
        return;

    double gray_cd_m2 = verification->levels[verification->level_count / 2].cd_m2;
    const PatchReadings *gratings = &patches[verification->level_count];
    verification->horizontal_grating_error =
        (average_luminances(&gratings[0], repeat_count) - gray_cd_m2) / range;
    verification->vertical_grating_error =
        (average_luminances(&gratings[1], repeat_count) - gray_cd_m2) / range;
}

static bool measure_levels(Verification *verification, LuminanceSampler *sampler,
                           const Calibration *calibration, int repeat_count, GError **error)
{
    PatchReadings patches[VERIFICATION_MAX_LEVELS + GRATING_COUNT] = {};
    int patch_count = verification->level_count;
    for (int i = 0; i < patch_count; i++)
        patches[i].patch = (TestPatch){
            .kind = PATCH_LUMINANCE, .levels = vector3_from_scalar((double)i / (patch_count - 1))};
    if (!verification->quick) {
        patches[patch_count++].patch.kind = PATCH_HORIZONTAL_GRATING;
        patches[patch_count++].patch.kind = PATCH_VERTICAL_GRATING;
    }
    for (int i = 0; i < patch_count; i++)
        patches[i].patch.dither = verification->dither;
    if (!read_patches(sampler, patches, patch_count, repeat_count, false, error))
        return false;
    compute_errors(verification, patches, repeat_count, calibration);
    return true;
}

/* Always with dither, as protocols show such colors: at 8 bits, rounding alone would change an L-M
 * contrast by several percent. */
static bool measure_colors(Verification *verification, LuminanceSampler *sampler,
                           const Colorimetry *colorimetry, int repeat_count, GError **error)
{
    ColorVerification *colors = &verification->color;
    color_verification_plan(colors, colorimetry, verification->quick);
    PatchReadings patches[VERIFICATION_MAX_COLORS] = {};
    for (int i = 0; i < colors->count; i++)
        patches[i].patch = (TestPatch){.kind = PATCH_LUMINANCE,
                                       .levels = colors->colors[i].rgb,
                                       .dither = true,
                                       .with_color = true};
    if (!read_patches(sampler, patches, colors->count, repeat_count, false, error))
        return false;
    Light lights[VERIFICATION_MAX_COLORS] = {};
    for (int i = 0; i < colors->count; i++)
        lights[i] = average_lights(&patches[i], repeat_count);
    color_verification_compute_errors(colors, colorimetry, lights);
    verification->max_error =
        fmax(verification->max_error, color_verification_find_max_errors(colors).luminance);
    verification->passed &= color_verification_passes(colors, verification->tolerance);
    return true;
}

static bool measure_uniformity(Verification *verification, LuminanceSampler *sampler,
                               GError **error)
{
    PatchReadings patches[UNIFORMITY_POSITION_COUNT] = {};
    for (int i = 0; i < UNIFORMITY_POSITION_COUNT; i++)
        patches[i].patch = (TestPatch){
            .kind = PATCH_LUMINANCE,
            .levels = vector3_from_scalar(0.75), /* visible against the background */
            .column = i % UNIFORMITY_GRID_SIZE - 1,
            .row = i / UNIFORMITY_GRID_SIZE - 1,
            .dither = verification->dither,
        };
    if (!read_patches(sampler, patches, UNIFORMITY_POSITION_COUNT, 1, true, error))
        return false;
    double center_cd_m2 = average_luminances(&patches[UNIFORMITY_POSITION_COUNT / 2], 1);
    for (int i = 0; i < UNIFORMITY_POSITION_COUNT; i++)
        verification->uniformity[i] = average_luminances(&patches[i], 1) / center_cd_m2;
    verification->has_uniformity = true;
    return true;
}

static Calibration *select_calibration(const DisplayInfo *info, Study *study, const Rig *rig,
                                       GError **error)
{
    g_autoptr(CheckResults) results = check_results_new();
    g_auto(CalibrationPair) selected = {};
    if (!check_calibration(results, info, rig, study, &selected, error))
        return NULL;
    if (selected.right) {
        fail_usage(error, "each eye has a calibration of its own; pass --eye left or --eye right");
        return NULL;
    }
    if (!selected.first) {
        check_results_log(results, CHECK_WARN);
        fail_with_code(error, ERROR_NOT_FOUND, "there is no calibration of this display to verify");
    }
    return g_steal_pointer(&selected.first);
}

Verification *verify_display(LuminanceSampler *sampler, Study *study, const Rig *rig,
                             const VerifyOptions *options, GError **error)
{
    DisplayDevice *display = sampler->display;
    g_autoptr(Calibration) calibration = select_calibration(&display->info, study, rig, error);
    if (!calibration)
        return NULL;
    DisplayProfile profile;
    calibration_get_profile(calibration, &profile);
    display->set_profiles(display, &profile, &profile);

    g_autoptr(Verification) verification = g_new(Verification, 1);
    *verification = (Verification){
        .calibration_id = calibration->id,
        .instrument = g_strdup(luminance_sampler_get_instrument(sampler)),
        .quick = options->quick,
        .dither = options->dither,
        .bits = display->info.bits,
        .tolerance = options->tolerance,
        .level_count = options->quick ? QUICK_LEVEL_COUNT : VERIFICATION_MAX_LEVELS,
    };
    if (!measure_levels(verification, sampler, calibration, options->repeat_count, error))
        return NULL;
    if (calibration->color &&
        !measure_colors(verification, sampler, &calibration->color->colorimetry,
                        options->repeat_count, error))
        return NULL;
    /* The result is stored even if the uniformity measurement is canceled. */
    g_autoptr(GError) uniformity_error = NULL;
    if (options->uniformity && !measure_uniformity(verification, sampler, &uniformity_error))
        log_warning("uniformity was not measured: %s", uniformity_error->message);

    study_begin(study);
    calibrations_bind(study, calibration->id, display->info.monitor, display->info.mode_name);
    calibrations_add_verification(study, verification);
    return study_commit(study, error) ? g_steal_pointer(&verification) : NULL;
}
