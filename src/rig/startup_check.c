#include "rig/startup_check.h"

#include "rig/check_audio.h"
#include "rig/check_calibration.h"
#include "rig/check_display.h"
#include "store/calibrations.h"
#include "store/run_log.h"

StartupCheck *startup_check_run(Study *study, DisplayDevice *display, const AudioInfo *audio,
                                const Rig *rig, ExtraCheck extra, GError **error)
{
    const DisplayInfo *info = &display->info;
    g_autoptr(StartupCheck) check = g_new0(StartupCheck, 1);
    check->results = check_results_new();
    check_display(check->results, info, rig, study, false);
    if (audio)
        check_audio_device(check->results, &rig->audio, audio);
    if (!check_calibration(check->results, info, rig, study, &check->calibrations, error))
        return NULL;
    extra.run(extra.context, check->results, display, &check->calibrations);
    check_results_log(check->results, CHECK_WARN);
    g_autoptr(json_t) stored = check_results_to_json(check->results);
    check->check_id =
        run_log_add_check(study, "short", check_results_passed(check->results), stored);
    return study_check_error(study, error) ? g_steal_pointer(&check) : NULL;
}

void startup_check_free(StartupCheck *check)
{
    if (!check)
        return;
    calibration_pair_clear(&check->calibrations);
    check_results_free(check->results);
    g_free(check);
}

void startup_check_bind_calibration(const StartupCheck *check, Study *study,
                                    const DisplayInfo *info)
{
    const Calibration *calibrations[] = {check->calibrations.first, check->calibrations.right};
    for (size_t i = 0; i < G_N_ELEMENTS(calibrations); i++)
        if (calibrations[i])
            calibrations_bind(study, calibrations[i]->id, info->monitor, info->mode_name);
}
