#include "calibration/light_columns.h"

#include "calibration/column_units.h"
#include "calibration/luminance_column.h"
#include "color/colorimetry.h"

#include <math.h>

/* "X", "XYZ_X", "CIE x", "Y (cd/m2)", and pandas' "y.1". */
#define AXIS_PATTERN(letter) "^((xy[yz]|yxy|cie ?(1931)?)[_. ]?)?" letter "([^a-z']|$)"
#define LUMINANCE_PATTERN "(?<!il)lum|^lv?([^a-z]|$)|cd.?/?m|nits?$|lambert|^fl$"
/* "380", "380 nm", "SPEC_380", and R's "X380". */
#define WAVELENGTH_PATTERN "^[a-zλ_ ]*(\\d{3,4}(\\.\\d+)?)[ _.]?(nm)?$"

static double find_max(const NumericColumn *column, int row_count)
{
    double max = -INFINITY;
    for (int row = 0; row < row_count; row++)
        max = fmax(max, column->values[row]);
    return max;
}

static void find_wavelengths(const NumericTable *table, LightColumns *columns)
{
    g_autoptr(GRegex) regex = g_regex_new(WAVELENGTH_PATTERN, G_REGEX_CASELESS, 0, NULL);
    columns->radiances = g_ptr_array_new();
    columns->wavelengths = spectrum_new();
    for (int i = 0; i < table->column_count; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, table->columns[i].name, 0, &match))
            continue;
        g_autofree char *number = g_match_info_fetch(match, 1);
        SpectrumSample sample = {.nm = g_ascii_strtod(number, NULL)};
        g_array_append_val(columns->wavelengths, sample);
        g_ptr_array_add(columns->radiances, &table->columns[i]);
    }
}

/* By their values, since a spreadsheet or a script may have changed the case of x, y and Y. */
static void find_axes(const NumericTable *table, LightColumns *columns)
{
    const NumericColumn *named = numeric_table_find_column(table, LUMINANCE_PATTERN);
    const NumericColumn *lowest_y = NULL;
    const NumericColumn *highest_y = NULL;
    for (int i = 0; i < table->column_count; i++) {
        const NumericColumn *column = &table->columns[i];
        double max = find_max(column, table->row_count);
        if (numeric_column_matches(column, AXIS_PATTERN("x")))
            *(max <= 1 ? &columns->small_x : &columns->big_x) = column;
        if (!numeric_column_matches(column, AXIS_PATTERN("y")))
            continue;
        if (!lowest_y || max < find_max(lowest_y, table->row_count))
            lowest_y = column;
        if (!highest_y || max >= find_max(highest_y, table->row_count))
            highest_y = column;
    }
    columns->big_z = numeric_table_find_column(table, AXIS_PATTERN("z"));
    bool has_one_y = lowest_y == highest_y;
    if (!columns->big_x && columns->big_z && has_one_y && !named)
        columns->big_x = columns->small_x;
    if (columns->big_x && columns->big_z) {
        columns->small_x = NULL;
        columns->luminance = highest_y;
        return;
    }
    columns->big_x = NULL;
    columns->small_y = columns->small_x ? lowest_y : NULL;
    columns->luminance = highest_y && highest_y != columns->small_y ? highest_y : named;
}

bool light_columns_check_wavelengths(const Spectrum *spectrum, GError **error)
{
    return spectrum_is_complete(spectrum) ||
           fail(error, "a spectrum must run from 400 nm or less to 700 nm or more, in order, in "
                       "steps of at most 10 nm, without empty cells");
}

static bool check_luminance(const NumericTable *table, const ReadingOptions *options,
                            LightColumns *columns, GError **error)
{
    const NumericColumn *column = columns->luminance;
    if (!column)
        return columns->radiances->len > 0 ||
               fail(error, "no column is a luminance. Name the columns X,Y,Z or x,y,Y, with Y in "
                           "cd/m², or by their wavelengths in nm");
    const char *objection = luminance_column_find_objection(column, NULL, table->row_count);
    if (objection && !options->units)
        return fail(error,
                    "column %d (%s) is not a luminance: %s. If it is, state its unit with --units",
                    column->number, column->name, objection);
    columns->unit_factor = column_units_find_factor(table, column, options->units, error);
    return columns->unit_factor != 0;
}

bool light_columns_find(const NumericTable *table, const ReadingOptions *options, bool is_relative,
                        LightColumns *columns, GError **error)
{
    columns->unit_factor = 1;
    find_wavelengths(table, columns);
    find_axes(table, columns);
    if (columns->radiances->len > 0 &&
        !light_columns_check_wavelengths(columns->wavelengths, error))
        return false;
    return is_relative || check_luminance(table, options, columns, error);
}

void light_columns_clear(LightColumns *columns)
{
    g_clear_pointer(&columns->radiances, g_ptr_array_unref);
    g_clear_pointer(&columns->wavelengths, g_array_unref);
}

/* NULL if a cell is missing. */
static Spectrum *read_spectrum(const LightColumns *columns, int row)
{
    g_autoptr(GArray) spectrum = g_array_copy(columns->wavelengths);
    for (unsigned i = 0; i < spectrum->len; i++) {
        const NumericColumn *column = columns->radiances->pdata[i];
        spectrum_get(spectrum, i)->radiance = column->values[row];
        if (isnan(column->values[row]))
            return NULL;
    }
    return spectrum->len > 0 ? g_steal_pointer(&spectrum) : NULL;
}

static Light read_tristimulus(const LightColumns *columns, int row)
{
    double y = columns->luminance ? columns->luminance->values[row] : 1;
    Vector3 xyz = {{NAN, y, NAN}};
    if (columns->big_x) {
        xyz = (Vector3){{columns->big_x->values[row], y, columns->big_z->values[row]}};
    } else if (columns->small_y && columns->small_y->values[row] > 0) {
        xyz = xyz_from_xyy(
            (Vector3){{columns->small_x->values[row], columns->small_y->values[row], y}});
    } else if (!columns->luminance) {
        xyz.v[1] = NAN;
    }
    return light_from_xyz(vector3_scale(xyz, columns->unit_factor));
}

void light_columns_read(const LightColumns *columns, int row, ColorReading *reading)
{
    reading->light = read_tristimulus(columns, row);
    reading->spectrum = read_spectrum(columns, row);
    if (!reading->spectrum)
        return;
    double cd_m2 = columns->luminance ? light_get_cd_m2(reading->light) : NAN;
    reading->light = spectrum_integrate(reading->spectrum);
    if (!isnan(cd_m2))
        reading->light = light_scale_to_luminance(reading->light, cd_m2);
}

char *light_columns_summarize(const LightColumns *columns)
{
    GString *summary = g_string_new("Luminance is from ");
    if (columns->luminance)
        g_string_append_printf(summary, "column %d (%s), in %s", columns->luminance->number,
                               columns->luminance->name,
                               columns->unit_factor == 1 ? "cd/m²" : "foot-lamberts");
    else
        g_string_append(summary, "the spectra, in W/(sr m² nm)");
    if (columns->radiances->len > 0)
        g_string_append_printf(summary, "; color is from %u wavelengths", columns->radiances->len);
    else if (columns->big_x)
        g_string_append_printf(summary, "; X and Z are from columns %d and %d",
                               columns->big_x->number, columns->big_z->number);
    else if (columns->small_y)
        g_string_append_printf(summary, "; x and y are from columns %d and %d",
                               columns->small_x->number, columns->small_y->number);
    return g_string_free(g_string_append_c(summary, '.'), false);
}
