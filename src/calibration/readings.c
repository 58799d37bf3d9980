#include "calibration/readings.h"

#include <math.h>

static void clear_color_reading(void *reading)
{
    g_clear_pointer(&((ColorReading *)reading)->spectrum, g_array_unref);
}

Readings *readings_new(const char *name)
{
    Readings *readings = g_new0(Readings, 1);
    readings->name = g_strdup(name);
    readings->values = g_array_new(false, false, sizeof(Reading));
    readings->colors = g_array_new(false, false, sizeof(ColorReading));
    g_array_set_clear_func(readings->colors, clear_color_reading);
    return readings;
}

void readings_free(Readings *readings)
{
    if (!readings)
        return;
    provenance_clear(&readings->provenance);
    g_array_unref(readings->values);
    g_array_unref(readings->colors);
    g_free(readings->column_summary);
    g_free(readings->name);
    g_free(readings);
}

void readings_add_color(Readings *readings, ColorReading reading)
{
    g_array_append_val(readings->colors, reading);
}

const ColorReading *readings_find_brightest(const Readings *readings, int gun,
                                            bool needs_chromaticity)
{
    const ColorReading *brightest = NULL;
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        const ColorReading *reading = readings_get_color(readings, i);
        bool is_measured = needs_chromaticity ? light_has_chromaticity(reading->light)
                                              : !isnan(light_get_cd_m2(reading->light));
        if (is_measured && drive_find_gun(reading->drive) == gun &&
            (!brightest || reading->drive.v[gun] > brightest->drive.v[gun]))
            brightest = reading;
    }
    return brightest;
}

int drive_find_gun(Vector3 drive)
{
    for (int gun = 0; gun < GUN_COUNT; gun++)
        if (drive.v[gun] > 0 && drive.v[(gun + 1) % GUN_COUNT] == 0 &&
            drive.v[(gun + 2) % GUN_COUNT] == 0)
            return gun;
    return -1;
}

bool drive_is_gray(Vector3 drive)
{
    return drive.v[0] == drive.v[1] && drive.v[1] == drive.v[2];
}

bool drive_is_black(Vector3 drive)
{
    return vector3_equals(drive, (Vector3){});
}
