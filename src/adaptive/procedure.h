/* The settings of a procedure, which sets each trial's level. A higher level is easier or, in
 * a search for a point of subjective equality (PSE), makes one response more likely.
 *
 * `showable` is an ascending array of the doubles that the trial can show as its level, or NULL if
 * it can show any. */
#pragma once

#include "base/error.h"

enum { PROCEDURE_MAX_VALUES = 200, PROCEDURE_MAX_SHAPES = 16 };

/* The fraction by which a level of constant stimuli may move, to one that can be shown. */
static constexpr double PROCEDURE_MAX_ROUNDING = 0.10;

typedef enum { METHOD_STAIRCASE, METHOD_QUEST, METHOD_CONSTANT } Method;

/* Levels are spaced by factors on AXIS_LOG, and evenly on the others. */
typedef enum { AXIS_LOG, AXIS_LINEAR, AXIS_DB, AXIS_SIGNED } ProcedureAxis;

/* A staircase's step after each reversal, of which the last holds. Factors on AXIS_LOG. */
typedef struct {
    double sizes[PROCEDURE_MAX_VALUES];
    int count;
} StepList;

typedef struct {
    const char *name, *location;
    Method method;
    ProcedureAxis axis;
    double min_level, max_level;

    /* For a PSE, the folded name of the response that a higher level makes more likely. It takes
     * the role of the correct answer. Otherwise NULL. */
    const char *pse_response;

    /* The levels of QUEST+ or of constant stimuli. */
    double values[PROCEDURE_MAX_VALUES];
    int count;

    StepList down_steps, up_steps;
    double start;
    int down, up;  /* consecutive correct, or wrong, answers that make a step */
    int reversals; /* at which a staircase is finished; 0 for never */

    /* QUEST+ weighs functions with these, and with each level as the threshold. The slopes of
     * cumulative normal functions are given as SDs. */
    double slopes[PROCEDURE_MAX_SHAPES], lapses[PROCEDURE_MAX_SHAPES];
    int slope_count, lapse_count;
    double chance; /* NAN if it follows from the trial's alternatives */
} Procedure;

/* Whether its psychometric function is a cumulative normal, and not a Weibull function. */
static inline bool procedure_has_normal_function(const Procedure *procedure)
{
    return procedure->pse_response || procedure->axis == AXIS_SIGNED;
}

/* The index of the showable level nearest to `level`. The array is not empty. */
unsigned procedure_find_nearest(const Procedure *procedure, const GArray *showable, double level);

/* That level, or `level` itself if `showable` is NULL. */
double procedure_round_level(const Procedure *procedure, const GArray *showable, double level);

/* A new array of the distinct ones among ascending `levels` that are in the procedure's range. For
 * constant stimuli that is all of them. */
GArray *procedure_filter_levels(const Procedure *procedure, const GArray *levels);

/* Fails unless the procedure can work with those levels: constant stimuli need a different one near
 * each of theirs, and the others need two. */
bool procedure_check_levels(const Procedure *procedure, const GArray *showable, GError **error);

/* A new array of the levels that the procedure may choose, or for a staircase a spread of them. The
 * lowest comes first, and the highest second. */
GArray *procedure_list_levels(const Procedure *procedure, const GArray *showable);
