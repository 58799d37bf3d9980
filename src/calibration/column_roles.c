#include "calibration/column_roles.h"

#include "base/plural.h"
#include "calibration/luminance_column.h"
#include "calibration/quantity.h"
#include "color/gun.h"
#include "math/statistics.h"

#include <math.h>
#include <string.h>

enum { MIN_ROW_COUNT = 5, MAX_LISTED_COLUMNS = 8 };

/* A column further from the median of all is not a repeat. Nearer ones are left to the drift test.
 */
static constexpr double MAX_REPEAT_DEVIATION = 0.2;

#define WORD(alternatives) "(?<![a-z])(" alternatives ")(?![a-z])"

typedef bool (*ColumnPredicate)(const NumericColumn *column);

/* Neither a statistic, nor a model's value, nor bookkeeping. */
static bool may_be_measured(const NumericColumn *column)
{
    return !numeric_column_matches(
        column, WORD("sd|std|stdev|sem|err|error|var|fit|fitted|predicted|target|"
                     "expected|desired|ideal|time|timestamp|index|count"));
}

static bool is_not_average(const NumericColumn *column)
{
    return !numeric_column_matches(column, WORD("mean|average|avg|median"));
}

static bool is_named_candelas(const NumericColumn *column)
{
    return quantity_mentions_candelas(column->name);
}

static bool is_named_luminance(const NumericColumn *column)
{
    if (!may_be_measured(column))
        return false;
    return numeric_column_matches(column, "(?<!il|co|vo)lum|measure|reading|repeat|bright") ||
           strcmp(column->name, "Y") == 0 || is_named_candelas(column) ||
           quantity_mentions_foot_lamberts(column->name);
}

static bool is_named_gun(const NumericColumn *column)
{
    return numeric_column_matches(column, WORD("r|g|b|red|green|blue"));
}

static bool is_named_gray(const NumericColumn *column)
{
    return numeric_column_matches(column, WORD("w|white|gr[ae]y|rgb"));
}

static bool is_named_level(const NumericColumn *column)
{
    return numeric_column_matches(column, "level|drive|intensity|input|dac|code|pixel") &&
           !is_named_luminance(column);
}

/* The lookup tables of the HRL library list the requested intensity before the drive level. */
static bool is_named_hrl_drive(const NumericColumn *column)
{
    return numeric_column_matches(column, "^intensity[_ ]?out$");
}

static bool is_row_counter(const NumericColumn *column, int row_count)
{
    for (int i = 0; i < row_count; i++)
        if (column->values[i] != column->values[0] + i)
            return false;
    return row_count > 2;
}

/* Levels have equal steps, or are integers up to a full scale. */
static bool has_level_values(const NumericColumn *column, int row_count)
{
    g_autofree double *sorted = g_new(double, row_count + 1);
    int count = 0;
    bool is_integral = true;
    for (int i = 0; i < row_count; i++) {
        double value = column->values[i];
        if (!isnan(value)) {
            sorted[count++] = value;
            is_integral &= value == floor(value);
        }
    }
    if (count < 2)
        return false;
    statistics_sort(sorted, count);
    double max = sorted[count - 1];
    if (max == 255 || max == 1023 || max == 65535)
        return is_integral;
    if (is_row_counter(column, row_count) || sorted[0] < 0 ||
        (!is_integral && max > 1 && max != 100))
        return false;
    double *steps = sorted;
    int step_count = 0;
    for (int i = 1; i < count; i++)
        if (sorted[i] > sorted[i - 1])
            steps[step_count++] = sorted[i] - sorted[i - 1];
    return (max == 1 && step_count > 0) || statistics_compute_robust_sd(steps, step_count) <
                                               0.05 * statistics_compute_median(steps, step_count);
}

static bool have_equal_values(const NumericColumn *first, const NumericColumn *second,
                              int row_count)
{
    return memcmp(first->values, second->values, sizeof(double) * (size_t)row_count) == 0;
}

static GPtrArray *list_all_columns(const NumericTable *table)
{
    GPtrArray *columns = g_ptr_array_new();
    for (int i = 0; i < table->column_count; i++)
        g_ptr_array_add(columns, &table->columns[i]);
    return columns;
}

/* Keeps only the columns that satisfy the predicate, unless none does. Returns how many do. */
static unsigned prefer_columns(GPtrArray *columns, ColumnPredicate predicate)
{
    unsigned kept_count = 0;
    for (unsigned i = 0; i < columns->len; i++)
        if (predicate(columns->pdata[i]))
            columns->pdata[kept_count++] = columns->pdata[i];
    if (kept_count)
        g_ptr_array_set_size(columns, (int)kept_count);
    return kept_count;
}

char *column_roles_format_list(const GPtrArray *columns)
{
    GString *list = g_string_new(plural_select(columns->len, "column ", "columns "));
    for (unsigned i = 0; i < MIN(columns->len, MAX_LISTED_COLUMNS); i++) {
        const NumericColumn *column = columns->pdata[i];
        g_string_append_printf(list, "%s%d", i ? ", " : "", column->number);
        if (*column->name)
            g_string_append_printf(list, " (%s)", column->name);
    }
    if (columns->len > MAX_LISTED_COLUMNS)
        g_string_append_printf(list, " and %u more", columns->len - MAX_LISTED_COLUMNS);
    return g_string_free(list, false);
}

/* `key` is a name or a number. */
static NumericColumn *find_column(const NumericTable *table, const char *key, GError **error)
{
    gint64 number = 0;
    g_ascii_string_to_signed(key, 10, 1, G_MAXINT, &number, NULL);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    for (int i = 0; i < table->column_count; i++) {
        NumericColumn *column = &table->columns[i];
        if (number ? column->number == number : g_ascii_strcasecmp(column->name, key) == 0)
            g_ptr_array_add(matches, column);
    }
    /* Y is the luminance and y the chromaticity. */
    for (unsigned i = 0; matches->len > 1 && i < matches->len;) {
        if (strcmp(((const NumericColumn *)matches->pdata[i])->name, key) != 0)
            g_ptr_array_remove_index(matches, i);
        else
            i++;
    }
    if (matches->len == 1)
        return matches->pdata[0];
    g_autoptr(GPtrArray) all = list_all_columns(table);
    g_autofree char *list = column_roles_format_list(all);
    fail(error, "'%s' matches %s column of numbers; the file has %s", key,
         matches->len ? "more than one" : "no", list);
    return NULL;
}

const NumericColumn *column_roles_find_level(const NumericTable *table,
                                             const ReadingOptions *options, GError **error)
{
    if (options->level_column)
        return find_column(table, options->level_column, error);
    if (table->row_count < MIN_ROW_COUNT) {
        fail(error, "has only %d row%s of numbers; each level needs a row of its own",
             table->row_count, plural_suffix(table->row_count));
        return NULL;
    }
    g_autoptr(GPtrArray) candidates = list_all_columns(table);
    if (!prefer_columns(candidates, is_named_hrl_drive) &&
        !prefer_columns(candidates, is_named_level)) {
        g_ptr_array_set_size(candidates, 0);
        for (int i = 0; i < table->column_count; i++) {
            NumericColumn *column = &table->columns[i];
            if (!is_named_luminance(column) && has_level_values(column, table->row_count))
                g_ptr_array_add(candidates, column);
        }
    }
    if (candidates->len == 0 || table->column_count == 1) {
        fail(error, "no column looks like drive levels. If the file has none, pass them as "
                    "--levels FIRST:STEP:LAST, such as --levels 0:5:255; otherwise name the "
                    "column with --level-column");
        return NULL;
    }
    for (unsigned i = 1; i < candidates->len; i++) {
        if (!have_equal_values(candidates->pdata[0], candidates->pdata[i], table->row_count)) {
            g_autofree char *list = column_roles_format_list(candidates);
            fail(error, "any of %s could hold the drive levels; select one with --level-column",
                 list);
            return NULL;
        }
    }
    return candidates->pdata[0];
}

/* Removes the columns that cannot hold luminances, and fails if that is all of them. */
static bool keep_luminances(GPtrArray *columns, const double *levels, int row_count,
                            const ReadingOptions *options, GError **error)
{
    if (options->units)
        return true;
    const char *last_objection = NULL;
    const NumericColumn *last = columns->pdata[columns->len - 1];
    for (unsigned i = columns->len; i > 0; i--) {
        const char *objection =
            luminance_column_find_objection(columns->pdata[i - 1], levels, row_count);
        if (objection)
            g_ptr_array_remove_index(columns, i - 1);
        if (!last_objection)
            last_objection = objection;
    }
    if (columns->len > 0)
        return true;
    return fail(error,
                "no column is a luminance. In column %d%s%s%s, %s. Fit the photometer's "
                "readings instead or, if these are readings, state their unit with --units cd",
                last->number, *last->name ? " (" : "", last->name, *last->name ? ")" : "",
                last_objection);
}

bool column_roles_check_luminance(const NumericTable *table, const ReadingOptions *options,
                                  GError **error)
{
    g_autoptr(GPtrArray) columns = list_all_columns(table);
    return keep_luminances(columns, NULL, table->row_count, options, error);
}

/* The largest relative difference of a column from the median of all, over the brighter rows. */
static double compute_max_deviation(const GPtrArray *columns, int row_count)
{
    g_autofree double *cells = g_new(double, columns->len);
    g_autofree double *medians = g_new(double, row_count);
    double max_median = 0;
    for (int row = 0; row < row_count; row++) {
        int count = 0;
        for (unsigned i = 0; i < columns->len; i++) {
            double value = ((const NumericColumn *)columns->pdata[i])->values[row];
            if (!isnan(value))
                cells[count++] = value;
        }
        medians[row] = statistics_compute_median(cells, count);
        max_median = fmax(max_median, medians[row]);
    }
    g_autofree double *deviations = g_new(double, row_count);
    double max_deviation = 0;
    for (unsigned i = 0; i < columns->len; i++) {
        const NumericColumn *column = columns->pdata[i];
        int count = 0;
        for (int row = 0; row < row_count; row++)
            if (medians[row] > 0.05 * max_median && !isnan(column->values[row]))
                deviations[count++] = column->values[row] / medians[row] - 1;
        max_deviation = fmax(max_deviation, fabs(statistics_compute_median(deviations, count)));
    }
    return max_deviation;
}

static bool check_repeats(const GPtrArray *columns, int row_count, GError **error)
{
    if (compute_max_deviation(columns, row_count) <= MAX_REPEAT_DEVIATION)
        return true;
    g_autofree char *list = column_roles_format_list(columns);
    if (columns->len == GUN_COUNT)
        return fail(error,
                    "there is no grey column: %s look like the red, green and blue guns. Add them "
                    "with --sum-guns, select one with --luminance-column or, for a color "
                    "calibration, give their colors with --primaries",
                    list);
    return fail(error,
                "%s are not repeats of one measurement; select the luminance with "
                "--luminance-column",
                list);
}

static int compare_column_numbers(const void *first, const void *second)
{
    return (*(const NumericColumn *const *)first)->number -
           (*(const NumericColumn *const *)second)->number;
}

static GPtrArray *parse_column_list(const NumericTable *table, const char *list, GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_auto(GStrv) keys = g_strsplit(list, ",", -1);
    for (char **key = keys; *key; key++) {
        NumericColumn *column = find_column(table, g_strstrip(*key), error);
        if (!column)
            return NULL;
        if (!g_ptr_array_find(columns, column, NULL))
            g_ptr_array_add(columns, column);
    }
    g_ptr_array_sort(columns, compare_column_numbers);
    return g_steal_pointer(&columns);
}

/* With a comma as both separator and decimal mark, "8,1,44" has a second number that is no repeat
 * of the first, and no name of its own. */
static bool check_split_decimals(const NumericTable *table, const GPtrArray *columns,
                                 GError **error)
{
    const NumericColumn *last = &table->columns[table->column_count - 1];
    if (!table->may_split_decimals || columns->len < 2 || *last->name ||
        compute_max_deviation(columns, table->row_count) <= MAX_REPEAT_DEVIATION)
        return true;
    return fail(error, "the comma seems to be both the separator and the decimal mark. Use decimal "
                       "points or, if the values are integers, name every column in a header");
}

static GPtrArray *infer_luminance_columns(const NumericTable *table,
                                          const NumericColumn *level_column, bool sum_guns,
                                          GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (int i = 0; i < table->column_count; i++) {
        NumericColumn *column = &table->columns[i];
        /* Equal red, green and blue levels are the level three times. */
        bool is_level = level_column && have_equal_values(column, level_column, table->row_count);
        if (!is_level && !is_row_counter(column, table->row_count))
            g_ptr_array_add(columns, column);
    }
    if (sum_guns) {
        prefer_columns(columns, is_named_gun);
        return g_steal_pointer(&columns);
    }
    if (!check_split_decimals(table, columns, error))
        return NULL;
    prefer_columns(columns, may_be_measured);
    prefer_columns(columns, is_named_luminance);
    prefer_columns(columns, is_named_gray);
    prefer_columns(columns, is_named_candelas);
    /* The mean of the other columns would count their readings twice. */
    if (columns->len > 2)
        prefer_columns(columns, is_not_average);
    return g_steal_pointer(&columns);
}

static bool check_guns(const GPtrArray *columns, const double *levels, int row_count,
                       const ReadingOptions *options, GError **error)
{
    if (columns->len != GUN_COUNT)
        return fail(error,
                    "--sum-guns and --primaries need three columns of guns, not %u; name them with "
                    "--luminance-column",
                    columns->len);
    /* One plausible gun suffices: blue may stay below 1 cd/m². */
    g_autoptr(GPtrArray) plausible = g_ptr_array_copy((GPtrArray *)columns, NULL, NULL);
    return keep_luminances(plausible, levels, row_count, options, error);
}

GPtrArray *column_roles_find_luminances(const NumericTable *table,
                                        const NumericColumn *level_column, const double *levels,
                                        const ReadingOptions *options, GError **error)
{
    g_autoptr(GPtrArray) columns =
        options->luminance_columns
            ? parse_column_list(table, options->luminance_columns, error)
            : infer_luminance_columns(table, level_column, options->sum_guns, error);
    if (!columns)
        return NULL;
    if (columns->len == 0) {
        fail(error, "no column is a luminance: all hold drive levels or row numbers");
        return NULL;
    }
    int row_count = table->row_count;
    bool ok = options->sum_guns ? check_guns(columns, levels, row_count, options, error)
                                : keep_luminances(columns, levels, row_count, options, error) &&
                                      check_repeats(columns, row_count, error);
    return ok ? g_steal_pointer(&columns) : NULL;
}

void column_roles_add_gray(const NumericTable *table, const NumericColumn *level_column,
                           GPtrArray *columns)
{
    for (int i = 0; i < table->column_count; i++) {
        NumericColumn *column = &table->columns[i];
        if (column != level_column && is_named_gray(column) && may_be_measured(column) &&
            !g_ptr_array_find(columns, column, NULL))
            g_ptr_array_add(columns, column);
    }
}
