#include "calibration/readings_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "calibration/cgats.h"
#include "calibration/color_table.h"
#include "calibration/column_roles.h"
#include "calibration/column_units.h"
#include "calibration/primaries.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* What follows this line is a table of primaries. */
#define PRIMARIES_MARK "\n# primaries:\n"

static void format_grays(const Readings *readings, GString *text)
{
    g_string_append(text, "level,cd_m2\n");
    for (unsigned i = 0; i < readings->values->len; i++) {
        const Reading *reading = readings_get(readings, i);
        g_string_append_printf(text, "%.10f,%.9g\n", reading->level, reading->cd_m2);
    }
}

static void format_colors(const Readings *readings, GString *text)
{
    const Spectrum *wavelengths = NULL;
    for (unsigned i = 0; i < readings_count_colors(readings) && !wavelengths; i++)
        wavelengths = readings_get_color(readings, i)->spectrum;
    unsigned wavelength_count = wavelengths ? wavelengths->len : 0;
    g_string_append(text, "r,g,b,X,Y (cd/m2),Z");
    for (unsigned i = 0; i < wavelength_count; i++)
        g_string_append_printf(text, ",nm%g", spectrum_get(wavelengths, i)->nm);
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        const ColorReading *reading = readings_get_color(readings, i);
        const double *drive = reading->drive.v;
        const double *xyz = reading->light.xyz.v;
        g_string_append_printf(text, "\n%.10f,%.10f,%.10f,%.9g,%.9g,%.9g", drive[0], drive[1],
                               drive[2], xyz[0], xyz[1], xyz[2]);
        bool has_spectrum = reading->spectrum && reading->spectrum->len == wavelength_count;
        for (unsigned j = 0; j < wavelength_count; j++)
            g_string_append_printf(
                text, ",%.6g", has_spectrum ? spectrum_get(reading->spectrum, j)->radiance : NAN);
    }
    g_string_replace(g_string_append_c(text, '\n'), ",-nan", ",nan", 0);
}

char *readings_format_text(const Readings *readings)
{
    GString *text = g_string_new(NULL);
    provenance_format(&readings->provenance, text);
    if (readings_count_colors(readings) > 0)
        format_colors(readings, text);
    else
        format_grays(readings, text);
    return g_string_free(text, false);
}

/* The luminance columns, with the factors that convert each to cd/m². */
typedef struct {
    const GPtrArray *columns;
    const double *factors;
} LuminanceSource;

static double get_cd_m2(const LuminanceSource *source, unsigned index, int row)
{
    const NumericColumn *column = source->columns->pdata[index];
    return column->values[row] * source->factors[index];
}

static double sum_row(const LuminanceSource *source, int row)
{
    double sum = 0;
    for (unsigned i = 0; i < source->columns->len; i++)
        sum += get_cd_m2(source, i, row);
    return sum;
}

/* Each gun's reading includes the screen's black, which gray includes only once. */
static void append_gun_sums(Readings *readings, const NumericTable *table, const double *levels,
                            const LuminanceSource *guns)
{
    double min_level = INFINITY;
    double black_cd_m2 = 0;
    for (int row = 0; row < table->row_count; row++) {
        if (levels[row] < min_level && !isnan(sum_row(guns, row))) {
            min_level = levels[row];
            black_cd_m2 = sum_row(guns, row) / 3;
        }
    }
    for (int row = 0; row < table->row_count; row++) {
        Reading reading = {
            .level = levels[row],
            .cd_m2 = sum_row(guns, row) - 2 * black_cd_m2,
            .line = table->lines[row],
        };
        g_array_append_val(readings->values, reading);
    }
}

/* The three columns are the guns that they name or else, in order, red, green and blue. */
static void append_gun_ramps(Readings *readings, const NumericTable *table, const double *levels,
                             const LuminanceSource *source)
{
    for (unsigned i = 0; i < source->columns->len; i++) {
        const NumericColumn *column = source->columns->pdata[i];
        Vector3 guns = {};
        if (!color_table_parse_column_name(column->name, &guns))
            guns.v[i % GUN_COUNT] = 1;
        for (int row = 0; row < table->row_count; row++)
            readings_add_color(
                readings, (ColorReading){.drive = vector3_scale(guns, levels[row]),
                                         .light = light_from_luminance(get_cd_m2(source, i, row)),
                                         .line = table->lines[row]});
    }
}

static void append_repeats(Readings *readings, const NumericTable *table, const double *levels,
                           const LuminanceSource *repeats)
{
    unsigned repeat_count = repeats->columns->len;
    for (int row = 0; row < table->row_count; row++) {
        for (unsigned i = 0; i < repeat_count; i++) {
            const NumericColumn *column = repeats->columns->pdata[i];
            Reading reading = {
                .level = levels[row],
                .cd_m2 = get_cd_m2(repeats, i, row),
                .line = table->lines[row],
                .column = repeat_count > 1 ? column->number : 0,
            };
            g_array_append_val(readings->values, reading);
        }
    }
}

static char *summarize_columns(const NumericTable *table, const NumericColumn *level_column,
                               const LuminanceSource *source)
{
    GString *summary = g_string_new(NULL);
    g_autofree char *used_list = column_roles_format_list(source->columns);
    g_string_printf(summary, "Luminance is from %s, in %s", used_list,
                    source->factors[0] == 1 ? "cd/m²" : "foot-lamberts");
    if (level_column)
        g_string_append_printf(summary, "; levels are from column %d", level_column->number);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < source->columns->len; i++)
        g_hash_table_add(used, source->columns->pdata[i]);
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    for (int i = 0; i < table->column_count; i++) {
        NumericColumn *column = &table->columns[i];
        if (column != level_column && !g_hash_table_contains(used, column))
            g_ptr_array_add(unused, column);
    }
    g_autofree char *unused_list = column_roles_format_list(unused);
    if (unused->len > 0)
        g_string_append_printf(summary, "; not used: %s", unused_list);
    return g_string_free(g_string_append_c(summary, '.'), false);
}

/* From a table with a row for each level. */
static bool extract_ramps(Readings *readings, const NumericTable *table, ReadingOptions options,
                          bool has_primaries, GError **error)
{
    if (!column_roles_check_luminance(table, &options, error))
        return false;
    const NumericColumn *level_column = NULL;
    g_autofree double *levels = column_units_read_levels(table, &options, &level_column, error);
    if (!levels)
        return false;
    options.sum_guns |= has_primaries;
    g_autoptr(GPtrArray) columns =
        column_roles_find_luminances(table, level_column, levels, &options, error);
    if (!columns)
        return false;
    if (has_primaries)
        column_roles_add_gray(table, level_column, columns);
    g_autofree double *factors = g_new0(double, columns->len);
    for (unsigned i = 0; i < columns->len; i++) {
        factors[i] = column_units_find_factor(table, columns->pdata[i], options.units, error);
        if (factors[i] == 0)
            return false;
    }
    LuminanceSource source = {.columns = columns, .factors = factors};
    if (has_primaries)
        append_gun_ramps(readings, table, levels, &source);
    else if (options.sum_guns)
        append_gun_sums(readings, table, levels, &source);
    else
        append_repeats(readings, table, levels, &source);
    readings->column_summary = summarize_columns(table, level_column, &source);
    return true;
}

static bool extract_readings(Readings *readings, const NumericTable *table,
                             const ReadingOptions *options, bool has_primaries, GError **error)
{
    if (!options->luminance_columns && color_table_has_guns(table))
        return color_table_extract(table, options, readings, error);
    if (!options->levels && !options->level_column && primaries_table_has_spectra(table))
        return fail(error, "it has a row for each wavelength. Fit the guns' luminances at each "
                           "level, and pass this file with --primaries");
    return extract_ramps(readings, table, *options, has_primaries, error);
}

static bool parse_table(Readings *readings, const char *text, const ReadingOptions *options,
                        bool has_primaries, GError **error)
{
    g_autoptr(NumericTable) table =
        numeric_table_parse(readings->name, text, options->ignore_lines, error);
    if (!table)
        return false;
    if (provenance_parse(text, &readings->provenance, error) &&
        extract_readings(readings, table, options, has_primaries, error))
        return true;
    g_prefix_error(error, "%s: ", readings->name);
    return false;
}

static bool parse_ti3(Readings *readings, const char *text, const ReadingOptions *options,
                      GError **error)
{
    double unit_factor = 1;
    g_autofree char *table_text = cgats_extract_table(text, &unit_factor, error);
    if (!table_text) {
        g_prefix_error(error, "%s: ", readings->name);
        return false;
    }
    ReadingOptions layout = {
        .level_max = 100, .units = "cd", .ignore_lines = options->ignore_lines};
    if (!parse_table(readings, table_text, &layout, false, error))
        return false;
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        Light *light = &readings_get_color(readings, i)->light;
        *light = light_scale_to_luminance(*light, unit_factor * light_get_cd_m2(*light));
    }
    for (unsigned i = 0; i < readings->values->len; i++)
        readings_get(readings, i)->cd_m2 *= unit_factor;
    return true;
}

Readings *readings_parse(const char *name, const char *text, const ReadingOptions *options,
                         GError **error)
{
    const char *mark = strstr(text, PRIMARIES_MARK);
    g_autofree char *table_text = mark ? g_strndup(text, (size_t)(mark - text)) : g_strdup(text);
    g_autoptr(Readings) readings = readings_new(name);
    if (cgats_is_ti3(text) ? !parse_ti3(readings, table_text, options, error)
                           : !parse_table(readings, table_text, options, mark != NULL, error))
        return NULL;
    const char *primaries_name = options->primaries ? options->primaries : "its table of primaries";
    if (mark && !primaries_apply(primaries_name, mark + strlen(PRIMARIES_MARK), readings, error))
        return NULL;
    return g_steal_pointer(&readings);
}

Readings *readings_parse_saved(const char *name, const char *text, GError **error)
{
    g_autoptr(NumericTable) table = numeric_table_parse(name, text, NULL, error);
    if (!table)
        return NULL;
    g_autoptr(Readings) readings = readings_new(name);
    if (provenance_parse(text, &readings->provenance, error) &&
        color_table_extract_saved(table, readings, error))
        return g_steal_pointer(&readings);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

/* An ISO 8601 date and time, which the caller frees. */
static char *resolve_date(const char *stated_date, const char *path)
{
    if (stated_date) {
        if (!isnan(clock_get_days_since(stated_date)))
            return g_strdup(stated_date);
        static const char *const completions[] = {"T00:00:00Z", ":00"};
        for (size_t i = 0; i < G_N_ELEMENTS(completions); i++) {
            g_autofree char *date = g_strconcat(stated_date, completions[i], NULL);
            if (!isnan(clock_get_days_since(date)))
                return g_steal_pointer(&date);
        }
        log_warning("%s: the date '%s' is not of the form 2027-01-31, so the file's modification "
                    "time is used",
                    path, stated_date);
    }
    struct stat status;
    return stat(path, &status) == 0 ? clock_format_date(status.st_mtime)
                                    : clock_format_current_date();
}

/* One text, so that what a study stores can be fitted again. The caller frees it. */
static char *read_with_primaries(const char *path, const char *primaries_path, GError **error)
{
    g_autofree char *text = file_read_text(path, 64 * MEBIBYTE, error);
    if (!text || !primaries_path)
        return g_steal_pointer(&text);
    g_autofree char *primaries = file_read_text(primaries_path, 64 * MEBIBYTE, error);
    char *earlier_mark = strstr(text, PRIMARIES_MARK);
    if (earlier_mark)
        *earlier_mark = '\0';
    return primaries ? g_strconcat(text, PRIMARIES_MARK, primaries, NULL) : NULL;
}

Readings *readings_load(const char *path, const ReadingOptions *options, char **text,
                        GError **error)
{
    *text = read_with_primaries(path, options->primaries, error);
    if (!*text)
        return NULL;
    Readings *readings = readings_parse(path, *text, options, error);
    if (!readings)
        return NULL;
    g_autofree char *stated_date = readings->provenance.date;
    readings->provenance.date = resolve_date(stated_date, path);
    return readings;
}
