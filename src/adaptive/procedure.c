#include "adaptive/procedure.h"

#include <math.h>

enum { STAIRCASE_SAMPLE_COUNT = 48 };

unsigned procedure_find_nearest(const Procedure *procedure, const GArray *showable, double level)
{
    const double *levels = (const double *)showable->data;
    unsigned upper = 0;
    while (upper < showable->len - 1 && levels[upper] < level)
        upper++;
    if (upper == 0 || levels[upper] < level)
        return upper;
    double below = levels[upper - 1];
    double fraction = procedure->axis == AXIS_LOG && below > 0
                          ? log(level / below) / log(levels[upper] / below)
                          : (level - below) / (levels[upper] - below);
    /* A half goes upward, as durations do, whatever the noise in a measured refresh period. */
    return fraction >= 0.45 ? upper : upper - 1;
}

double procedure_round_level(const Procedure *procedure, const GArray *showable, double level)
{
    if (!showable)
        return level;
    return g_array_index(showable, double, procedure_find_nearest(procedure, showable, level));
}

GArray *procedure_filter_levels(const Procedure *procedure, const GArray *levels)
{
    GArray *usable = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < levels->len; i++) {
        double level = g_array_index(levels, double, i);
        bool is_in_range = level >= procedure->min_level && level <= procedure->max_level;
        bool is_new = i == 0 || level != g_array_index(levels, double, i - 1);
        if (is_new && (is_in_range || procedure->method == METHOD_CONSTANT))
            g_array_append_val(usable, level);
    }
    return usable;
}

static bool check_constant_levels(const Procedure *procedure, const GArray *showable,
                                  GError **error)
{
    for (int i = 0; i < procedure->count; i++) {
        double level = procedure->values[i];
        double shown = showable->len ? procedure_round_level(procedure, showable, level) : NAN;
        if (!(fabs(shown - level) <= PROCEDURE_MAX_ROUNDING * fabs(level)))
            return fail(error,
                        "%s: the level %g cannot be shown, nor can any within 10%% of it. Use "
                        "levels that give whole frames, pixels or codes, or that the images have",
                        procedure->location, level);
        for (int j = 0; j < i; j++)
            if (procedure->values[j] != level &&
                procedure_round_level(procedure, showable, procedure->values[j]) == shown)
                return fail(error, "%s: the levels %g and %g would both be shown as %g",
                            procedure->location, procedure->values[j], level, shown);
    }
    return true;
}

bool procedure_check_levels(const Procedure *procedure, const GArray *showable, GError **error)
{
    if (!showable)
        return true;
    if (procedure->method == METHOD_CONSTANT)
        return check_constant_levels(procedure, showable, error);
    return showable->len >= 2 ||
           fail(error,
                "%s: fewer than two levels from %g to %g can be shown in whole frames, pixels or "
                "codes, or by the images. Widen 'range'",
                procedure->location, procedure->min_level, procedure->max_level);
}

static double sample_range(const Procedure *procedure, double fraction)
{
    if (procedure->axis == AXIS_LOG)
        return procedure->min_level * pow(procedure->max_level / procedure->min_level, fraction);
    return procedure->min_level + (procedure->max_level - procedure->min_level) * fraction;
}

static void append_distinct(GArray *levels, double level)
{
    for (unsigned i = 0; i < levels->len; i++)
        if (g_array_index(levels, double, i) == level)
            return;
    g_array_append_val(levels, level);
}

GArray *procedure_list_levels(const Procedure *procedure, const GArray *showable)
{
    GArray *levels = g_array_new(false, false, sizeof(double));
    append_distinct(levels, procedure_round_level(procedure, showable, procedure->min_level));
    append_distinct(levels, procedure_round_level(procedure, showable, procedure->max_level));
    bool is_staircase = procedure->method == METHOD_STAIRCASE;
    for (int i = 0; i < (is_staircase ? STAIRCASE_SAMPLE_COUNT : procedure->count); i++) {
        double level = is_staircase ? sample_range(procedure, (double)i / STAIRCASE_SAMPLE_COUNT)
                                    : procedure->values[i];
        append_distinct(levels, procedure_round_level(procedure, showable, level));
    }
    return levels;
}
