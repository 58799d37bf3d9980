#include "calibration/column_units.h"

#include "base/text.h"
#include "calibration/column_roles.h"
#include "calibration/provenance.h"
#include "calibration/quantity.h"
#include "color/luminance.h"

#include <math.h>

/* From "FIRST:STEP:LAST": a new array of row_count. */
static double *expand_level_range(const char *range, int row_count, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(range, ":", -1);
    double first = 0;
    double step = 0;
    double last = 0;
    if (g_strv_length(parts) != 3 || !text_parse_number(parts[0], &first) ||
        !text_parse_number(parts[1], &step) || !text_parse_number(parts[2], &last) || step == 0) {
        fail_usage(error, "--levels is '%s'; expected FIRST:STEP:LAST, such as 0:5:255", range);
        return NULL;
    }
    /* Steps of 8 or 16 end at 255 with a shorter one. */
    double count = ceil((last - first) / step - 1e-6) + 1;
    if (count != row_count) {
        fail(error,
             "--levels %s gives %.0f levels, but the number of rows is %d. Write NA for a level "
             "without a reading",
             range, count, row_count);
        return NULL;
    }
    double *levels = g_new0(double, row_count);
    for (int i = 0; i < row_count; i++)
        levels[i] = i == row_count - 1 ? last : first + i * step;
    return levels;
}

double column_units_find_full_scale(const NumericTable *table, const double *levels,
                                    const NumericColumn *column, const ReadingOptions *options,
                                    GError **error)
{
    if (options->level_max > 0)
        return options->level_max;
    if (column && g_regex_match_simple("%|percent", column->name, G_REGEX_CASELESS, 0))
        return 100;
    int highest = 0;
    for (int i = 0; i < table->row_count; i++)
        if (levels[i] > levels[highest] || isnan(levels[highest]))
            highest = i;
    static const double scales[] = {1, 255, 1023, 4095, 65535};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++)
        if (levels[highest] <= scales[i] && (i == 0 || levels[highest] > 0.9 * scales[i]))
            return scales[i];
    fail(error,
         "the highest level, %g on line %d, is not near 1, 255 or 1023: either it is mistyped, or "
         "the readings do not cover the range, or --level-max must state the level of full drive",
         levels[highest], table->lines[highest]);
    return 0;
}

double *column_units_read_levels(const NumericTable *table, const ReadingOptions *options,
                                 const NumericColumn **column, GError **error)
{
    *column = options->levels ? NULL : column_roles_find_level(table, options, error);
    if (!options->levels && !*column)
        return NULL;
    g_autofree double *levels =
        *column ? g_memdup2((*column)->values, sizeof(double) * (size_t)table->row_count)
                : expand_level_range(options->levels, table->row_count, error);
    if (!levels)
        return NULL;
    double scale = column_units_find_full_scale(table, levels, *column, options, error);
    if (scale == 0)
        return NULL;
    for (int row = 0; row < table->row_count; row++)
        levels[row] /= scale;
    return g_steal_pointer(&levels);
}

double column_units_find_factor(const NumericTable *table, const NumericColumn *column,
                                const char *stated_unit, GError **error)
{
    const char *source = stated_unit ? stated_unit : column->name;
    g_autofree char *free_text = NULL;
    if (!quantity_mentions_candelas(source) && !quantity_mentions_foot_lamberts(source)) {
        /* The name of a monitor or an instrument may resemble a unit. */
        free_text = provenance_remove_names(table->free_text);
        source = free_text;
    }
    if (!quantity_mentions_foot_lamberts(source))
        return 1;
    if (!quantity_mentions_candelas(source))
        return CD_M2_PER_FOOT_LAMBERT;
    fail(error, "both cd/m² and foot-lamberts are mentioned; select one with --units");
    return 0;
}
