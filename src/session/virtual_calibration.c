#include "session/virtual_calibration.h"

#include "base/file.h"
#include "base/log.h"
#include "calibration/fit.h"
#include "calibration/readings_file.h"
#include "protocol/color_usage.h"
#include "session/display_model.h"
#include "store/calibrations.h"

#define EXAMPLE_PATH "calibration/synthetic-color.csv"

/* The newest of this rig, or NULL. A synthetic one counts only for a protocol with colors. */
static Calibration *find_newest(const GPtrArray *calibrations, ColorUsage usage)
{
    for (unsigned i = calibrations ? calibrations->len : 0; i > 0; i--) {
        Calibration *calibration = calibrations->pdata[i - 1];
        bool is_color_used = calibration->color && usage != COLOR_USAGE_GRAY;
        if (!calibration->merged && (is_color_used || !calibration->provenance.synthetic))
            return calibration;
    }
    return NULL;
}

/* Stores it, unless `study` is NULL. */
static Calibration *fit_example(Study *study, GError **error)
{
    g_autofree char *path = file_get_data_path(EXAMPLE_PATH);
    g_autofree char *text = NULL;
    g_autoptr(Readings) readings = readings_load(path, &(ReadingOptions){}, &text, error);
    g_autoptr(Calibration) example = readings ? calibration_fit(readings, error) : NULL;
    if (!example || (study && !calibrations_add(study, example, text, error)))
        return NULL;
    return g_steal_pointer(&example);
}

bool virtual_calibration_select(Study *study, const Protocol *protocol, DisplayModel *model,
                                int64_t *calibration_id, GError **error)
{
    g_autoptr(GPtrArray) calibrations = study ? calibrations_load_all(study, error) : NULL;
    if (study && !calibrations)
        return false;
    ColorUsage usage = protocol_get_color_usage(protocol);
    Calibration *selected = find_newest(calibrations, usage);
    bool needs_color = usage == COLOR_USAGE_CALIBRATED;
    g_autoptr(Calibration) example = NULL;
    if (!selected && needs_color) {
        selected = example = fit_example(calibration_id ? study : NULL, error);
        if (!example)
            return false;
    }
    if (selected && !selected->color) {
        if (needs_color)
            log_info("To try the protocol without measuring the guns, use another study, or run "
                     "'tachisto calibrate fit " EXAMPLE_PATH "'.");
        selected = NULL;
    }
    if (selected && selected->provenance.synthetic && needs_color)
        log_info("Colors are those of a synthetic display. 'tachisto run' will need 'tachisto "
                 "calibrate all --color', and the real gamut will differ.");
    display_model_set_calibrations(model, &(CalibrationPair){.first = selected});
    if (calibration_id)
        *calibration_id = selected ? selected->id : 0;
    return true;
}
