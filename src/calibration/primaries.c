#include "calibration/primaries.h"

#include "calibration/color_table.h"
#include "calibration/light_columns.h"

#include <math.h>

enum { MIN_NM = 180, MAX_NM = 1200, MAX_STEP_NM = 40, MIN_WAVELENGTH_COUNT = 10 };

static bool has_wavelengths(const NumericColumn *column, int row_count)
{
    const double *nm = column->values;
    if (row_count < MIN_WAVELENGTH_COUNT)
        return false;
    double sign = nm[1] > nm[0] ? 1 : -1;
    for (int row = 0; row < row_count; row++) {
        double step_nm = row > 0 ? sign * (nm[row] - nm[row - 1]) : 1;
        if (!(nm[row] >= MIN_NM && nm[row] <= MAX_NM && step_nm > 0 && step_nm <= MAX_STEP_NM))
            return false;
    }
    return true;
}

/* The index of the column of wavelengths, or -1. */
static int find_wavelength_column(const NumericTable *table)
{
    for (int i = 0; i < table->column_count; i++)
        if (has_wavelengths(&table->columns[i], table->row_count))
            return i;
    return -1;
}

bool primaries_table_has_spectra(const NumericTable *table)
{
    return find_wavelength_column(table) >= 0;
}

static Spectrum *read_spectrum(const NumericTable *table, const double *nm, const double *radiances)
{
    Spectrum *spectrum = spectrum_new();
    bool is_descending = nm[0] > nm[table->row_count - 1];
    for (int i = 0; i < table->row_count; i++) {
        int row = is_descending ? table->row_count - 1 - i : i;
        SpectrumSample sample = {.nm = nm[row], .radiance = radiances[row]};
        if (!isnan(sample.radiance))
            g_array_append_val(spectrum, sample);
    }
    return spectrum;
}

static bool extract_spectra(const NumericTable *table, Readings *primaries, GError **error)
{
    int nm_index = find_wavelength_column(table);
    for (int i = 0; i < table->column_count; i++) {
        const NumericColumn *column = &table->columns[i];
        ColorReading reading = {};
        if (i == nm_index)
            continue;
        if (!color_table_parse_column_name(column->name, &reading.drive)) {
            /* Unnamed guns are the three columns after the wavelengths. */
            if (i < nm_index || table->column_count != nm_index + 1 + GUN_COUNT)
                continue;
            reading.drive.v[i - nm_index - 1] = 1;
        }
        g_autoptr(GArray) spectrum =
            read_spectrum(table, table->columns[nm_index].values, column->values);
        if (!light_columns_check_wavelengths(spectrum, error))
            return false;
        reading.light = spectrum_integrate(spectrum);
        reading.spectrum = g_steal_pointer(&spectrum);
        readings_add_color(primaries, reading);
    }
    return true;
}

static void copy_color(const ColorReading *source, Readings *readings, Vector3 drive)
{
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        ColorReading *reading = readings_get_color(readings, i);
        if (!vector3_equals(reading->drive, drive))
            continue;
        reading->light = light_scale_to_luminance(source->light, light_get_cd_m2(reading->light));
        g_clear_pointer(&reading->spectrum, g_array_unref);
        reading->spectrum = source->spectrum ? g_array_ref(source->spectrum) : NULL;
    }
}

static bool apply_colors(const Readings *primaries, Readings *readings, GError **error)
{
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        Light *light = &readings_get_color(readings, i)->light;
        *light = light_from_luminance(light_get_cd_m2(*light));
    }
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        const ColorReading *source = readings_find_brightest(primaries, gun, true);
        if (!source)
            return fail(error,
                        "it has no color for the %s gun. Expected the columns nm,red,green,blue; "
                        "or gun,x,y or gun,X,Y,Z, with a line for each gun",
                        gun_get_name(gun));
        const ColorReading *brightest = readings_find_brightest(readings, gun, false);
        if (brightest)
            copy_color(source, readings, brightest->drive);
    }
    for (unsigned i = 0; i < readings_count_colors(primaries); i++) {
        const ColorReading *source = readings_get_color(primaries, i);
        if (drive_is_black(source->drive) && light_get_cd_m2(source->light) > 0)
            copy_color(source, readings, source->drive);
    }
    return true;
}

bool primaries_apply(const char *name, const char *text, Readings *readings, GError **error)
{
    g_autoptr(NumericTable) table = numeric_table_parse(name, text, NULL, error);
    if (!table)
        return false;
    g_autoptr(Readings) primaries = readings_new(name);
    bool is_extracted = primaries_table_has_spectra(table)
                            ? extract_spectra(table, primaries, error)
                            : color_table_extract_primaries(table, primaries, error);
    if (is_extracted && apply_colors(primaries, readings, error))
        return true;
    g_prefix_error(error, "%s: ", name);
    return false;
}
