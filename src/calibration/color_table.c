#include "calibration/color_table.h"

#include "calibration/column_units.h"
#include "calibration/light_columns.h"

#include <math.h>

/* Sets *guns to 1 for each gun that a word such as "red", "Y" or "black" names, and else to 0. */
static bool parse_label(const char *label, Vector3 *guns)
{
    static const struct {
        const char *words;
        Vector3 guns;
    } labels[] = {
        {"r red", {{1, 0, 0}}},       {"g green", {{0, 1, 0}}},
        {"b blue", {{0, 0, 1}}},      {"w white gray grey rgb all", {{1, 1, 1}}},
        {"k black dark ambient", {}}, {"y yellow", {{1, 1, 0}}},
        {"c cyan", {{0, 1, 1}}},      {"m magenta", {{1, 0, 1}}},
    };
    g_autofree char *lower = g_ascii_strdown(label, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_auto(GStrv) words = g_strsplit(labels[i].words, " ", -1);
        if (g_strv_contains((const char *const *)words, lower)) {
            *guns = labels[i].guns;
            return true;
        }
    }
    return false;
}

static bool parse_first_label(char *const *words, Vector3 *guns)
{
    for (; *words; words++)
        if (parse_label(*words, guns))
            return true;
    return false;
}

bool color_table_parse_column_name(const char *name, Vector3 *guns)
{
    /* Y is luminance, and units have letters such as W and m. */
    g_auto(GStrv) words = g_regex_split_simple("[([].*|cd ?/.*|(?<![a-z])y(?![a-z])|[^a-z]", name,
                                               G_REGEX_CASELESS, 0);
    return parse_first_label(words, guns);
}

static bool parse_row_label(const NumericTable *table, int row, Vector3 *guns)
{
    g_auto(GStrv) words = g_strsplit_set(table->texts->pdata[row], "\t :", -1);
    return parse_first_label(words, guns);
}

/* Whether each gun is alone in some row's label. */
static bool has_gun_labels(const NumericTable *table)
{
    unsigned found_mask = 0;
    for (int row = 0; row < table->row_count; row++) {
        Vector3 guns = {};
        if (parse_row_label(table, row, &guns) && drive_find_gun(guns) >= 0)
            found_mask |= 1U << drive_find_gun(guns);
    }
    return found_mask == (1U << GUN_COUNT) - 1;
}

static Vector3 get_row_levels(const NumericColumn *const *columns, int row)
{
    return (Vector3){{columns[0]->values[row], columns[1]->values[row], columns[2]->values[row]}};
}

/* Whether two of the columns are each, in some row, the only one above 0. Columns of luminances are
 * not, even if the darkest are 0. */
static bool are_drive_columns(const NumericColumn *const *columns, int row_count)
{
    int first_gun = -1;
    for (int row = 0; row < row_count; row++) {
        int gun = drive_find_gun(get_row_levels(columns, row));
        if (gun >= 0 && first_gun >= 0 && gun != first_gun)
            return true;
        if (gun >= 0)
            first_gun = gun;
    }
    return false;
}

static bool find_drive_columns(const NumericTable *table, const NumericColumn **columns)
{
    static const char *const names[GUN_COUNT] = {"r|red", "g|green", "b|blue"};
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        g_autofree char *pattern = g_strdup_printf("(?<![a-z])(%s)(?![a-z])", names[gun]);
        columns[gun] = numeric_table_find_column(table, pattern);
        if (!columns[gun])
            return false;
    }
    return are_drive_columns(columns, table->row_count);
}

static bool has_unnamed_drive_columns(const NumericTable *table)
{
    if (table->column_count < 2 * GUN_COUNT || *table->columns[0].name)
        return false;
    const NumericColumn *columns[] = {&table->columns[0], &table->columns[1], &table->columns[2]};
    return are_drive_columns(columns, table->row_count);
}

bool color_table_has_guns(const NumericTable *table)
{
    const NumericColumn *columns[GUN_COUNT];
    return has_gun_labels(table) || find_drive_columns(table, columns) ||
           has_unnamed_drive_columns(table);
}

/* From three columns: a new array of row_count. */
static Vector3 *read_drive_columns(const NumericTable *table, const NumericColumn *const *columns,
                                   const ReadingOptions *options, GError **error)
{
    g_autofree double *highest = g_new(double, table->row_count);
    for (int row = 0; row < table->row_count; row++) {
        Vector3 levels = get_row_levels(columns, row);
        highest[row] = fmax(levels.v[0], fmax(levels.v[1], levels.v[2]));
    }
    double scale = column_units_find_full_scale(table, highest, columns[0], options, error);
    if (scale == 0)
        return NULL;
    Vector3 *drives = g_new(Vector3, table->row_count);
    for (int row = 0; row < table->row_count; row++)
        for (int gun = 0; gun < GUN_COUNT; gun++)
            drives[row].v[gun] = columns[gun]->values[row] / scale;
    return drives;
}

/* From the rows' labels: a new array of row_count. Without `levels`, each is at full drive. */
static Vector3 *read_labeled_drives(const NumericTable *table, const double *levels, GError **error)
{
    g_autofree Vector3 *drives = g_new(Vector3, table->row_count);
    for (int row = 0; row < table->row_count; row++) {
        if (!parse_row_label(table, row, &drives[row])) {
            fail(error, "line %d names no gun; expected red, green, blue, gray or black",
                 table->lines[row]);
            return NULL;
        }
        drives[row] = vector3_scale(drives[row], levels ? levels[row] : 1);
    }
    return g_steal_pointer(&drives);
}

static Vector3 *read_drives(const NumericTable *table, const ReadingOptions *options,
                            bool is_level_optional, GError **error)
{
    const NumericColumn *columns[GUN_COUNT];
    if (find_drive_columns(table, columns))
        return read_drive_columns(table, columns, options, error);
    if (!has_gun_labels(table)) {
        fail(error, "no column identifies each line's gun. Name the columns in a header, such "
                    "as r,g,b,X,Y,Z or gun,level,x,y,Y");
        return NULL;
    }
    if (is_level_optional)
        return read_labeled_drives(table, NULL, error);
    const NumericColumn *level_column = NULL;
    g_autofree double *levels = column_units_read_levels(table, options, &level_column, error);
    return levels ? read_labeled_drives(table, levels, error) : NULL;
}

/* Fails if `drives` is NULL. */
static bool extract_rows(const NumericTable *table, const ReadingOptions *options,
                         const Vector3 *drives, bool is_relative, Readings *readings,
                         GError **error)
{
    g_auto(LightColumns) columns = {};
    if (!drives || !light_columns_find(table, options, is_relative, &columns, error))
        return false;
    for (int row = 0; row < table->row_count; row++) {
        ColorReading reading = {.drive = drives[row], .line = table->lines[row]};
        light_columns_read(&columns, row, &reading);
        readings_add_color(readings, reading);
    }
    readings->column_summary = light_columns_summarize(&columns);
    return true;
}

bool color_table_extract(const NumericTable *table, const ReadingOptions *options,
                         Readings *readings, GError **error)
{
    g_autofree Vector3 *drives = read_drives(table, options, false, error);
    return extract_rows(table, options, drives, false, readings, error);
}

bool color_table_extract_primaries(const NumericTable *table, Readings *readings, GError **error)
{
    static const ReadingOptions options = {.level_max = 1};
    g_autofree Vector3 *drives = read_drives(table, &options, true, error);
    return extract_rows(table, &options, drives, true, readings, error);
}

bool color_table_extract_saved(const NumericTable *table, Readings *readings, GError **error)
{
    static const ReadingOptions options = {.level_max = 1, .units = "cd"};
    const NumericColumn *columns[GUN_COUNT];
    for (int gun = 0; gun < GUN_COUNT; gun++)
        columns[gun] = &table->columns[table->column_count > GUN_COUNT ? gun : 0];
    g_autofree Vector3 *drives = read_drive_columns(table, columns, &options, error);
    return extract_rows(table, &options, drives, false, readings, error);
}
