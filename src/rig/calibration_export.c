#include "rig/calibration_export.h"

#include "base/file.h"
#include "calibration/calibration_json.h"
#include "store/calibrations.h"

#include <string.h>

static char *format_tables(const Calibration *calibration)
{
    GString *csv =
        g_string_new(calibration->color ? "fraction,gray,red,green,blue\n" : "fraction,gray\n");
    for (int i = 0; i < GAMMA_TABLE_SIZE; i++) {
        g_string_append_printf(csv, "%.9g,%.9g", i / (GAMMA_TABLE_SIZE - 1.0),
                               calibration->drive[i]);
        for (int gun = 0; gun < GUN_COUNT && calibration->color; gun++)
            g_string_append_printf(csv, ",%.9g", calibration->color->guns[gun]->drive[i]);
        g_string_append_c(csv, '\n');
    }
    return g_string_free(csv, false);
}

static void append_light(GString *csv, const char *name, Vector3 xyz, Vector3 lms)
{
    g_string_append_printf(csv, "%s,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g\n", name, xyz.v[0], xyz.v[1],
                           xyz.v[2], lms.v[0], lms.v[1], lms.v[2]);
}

static char *format_primaries(const Colorimetry *colorimetry)
{
    GString *csv = g_string_new("gun,X,Y,Z,L,M,S\n");
    for (int gun = 0; gun < GUN_COUNT; gun++)
        append_light(csv, gun_get_name(gun), colorimetry->xyz.guns.columns[gun],
                     colorimetry->lms.guns.columns[gun]);
    append_light(csv, "black", colorimetry->xyz.black, colorimetry->lms.black);
    return g_string_free(csv, false);
}

GPtrArray *calibration_export_files(Study *study, int64_t id, const char *output_directory,
                                    bool force, GError **error)
{
    g_autoptr(Calibration) calibration = calibrations_load(study, id, error);
    if (!calibration)
        return NULL;
    g_autoptr(json_t) fit = calibration_to_json(calibration);
    g_autofree char *fit_text = json_serialize(fit);
    g_autofree char *readings = calibrations_load_readings(study, calibration->id);
    g_autofree char *tables = format_tables(calibration);
    g_autofree char *primaries =
        calibration->color ? format_primaries(&calibration->color->colorimetry) : NULL;
    const struct {
        const char *name, *text;
    } files[] = {{"readings.csv", readings},
                 {"fit.json", fit_text},
                 {"tables.csv", tables},
                 {"primaries.csv", primaries}};
    if (!study_check_error(study, error))
        return NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(files) && files[i].text; i++) {
        g_ptr_array_add(paths, g_build_filename(output_directory, files[i].name, NULL));
        if (!file_check_output_path(paths->pdata[i], force, error))
            return NULL;
    }
    if (!file_make_directory(output_directory, error))
        return NULL;
    for (unsigned i = 0; i < paths->len && files[i].text; i++)
        if (!file_write_durably(paths->pdata[i], files[i].text, strlen(files[i].text), error))
            return NULL;
    return g_steal_pointer(&paths);
}
