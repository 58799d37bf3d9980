#include "rig/full_check.h"

#include "display/physical_display.h"
#include "rig/check_audio.h"
#include "rig/check_calibration.h"
#include "rig/check_display.h"
#include "rig/check_interactive.h"
#include "rig/check_peripherals.h"
#include "rig/check_timing.h"
#include "store/run_log.h"

/* Returns false if the user cancels. */
static bool run_screens(CheckResults *results, DisplayDevice *display, const Rig *rig,
                        const FullCheckOptions *options)
{
    if (!check_flips(results, display, options->duration_s, options->dither))
        return false;
    if (rig->photodiode.port && !check_photodiode(results, display, rig))
        return false;
    if (rig->has_audio)
        check_audio(results, &rig->audio);
    if (options->unattended)
        return true;
    return check_keys(results, display, options->response_keys, options->response_key_count) &&
           check_ruler(results, display, rig);
}

static bool run_checks(CheckResults *results, Study *study, const Rig *rig,
                       const FullCheckOptions *options, GError **error)
{
    check_peripherals(results, rig);
    g_autoptr(DisplayDevice) display = rig_open_display(rig, error);
    if (!display)
        return false;
    check_display(results, &display->info, rig, study, true);
    g_auto(CalibrationPair) calibrations = {};
    if (!check_calibration(results, &display->info, rig, study, &calibrations, error))
        return false;
    if (options->extra.run)
        options->extra.run(options->extra.context, results, display, &calibrations);
    if (!run_screens(results, display, rig, options))
        return fail_with_code(error, ERROR_CANCELED, "the check was canceled");
    Fault fault = display->inspect(display);
    check_results_add(results, "guards", check_pass_or(CHECK_FAIL, !fault),
                      fault_get_explanation(fault), "%s",
                      fault ? fault_get_name(fault) : "mode, gamma table and focus did not change");
    return true;
}

CheckResults *full_check_run(Study *study, const Rig *rig, const FullCheckOptions *options,
                             GError **error)
{
    g_autoptr(CheckResults) results = check_results_new();
    if (!run_checks(results, study, rig, options, error))
        return NULL;
    g_autoptr(json_t) stored = check_results_to_json(results);
    run_log_add_check(study, "full", check_results_passed(results), stored);
    return study_check_error(study, error) ? g_steal_pointer(&results) : NULL;
}
