/* What each value of `measure` implements. Private to src/analysis. */
#pragma once

#include "analysis/analysis.h"

typedef double (*TrialValueFunc)(const Analysis *analysis, const TrialRow *trial);

typedef struct {
    const char *title;

    /* May replace analysis->rows, before `where` is applied. May be NULL. */
    bool (*expand_trials)(Analysis *analysis, GError **error);

    /* Narrows analysis->trials to those that it can use, fills in the spec's defaults, adds the
     * table's quantities and writes the method. */
    bool (*prepare)(Analysis *analysis, GError **error);

    /* Sets an observer's row. Exactly one of this and estimate_table is given. */
    void (*estimate_row)(const Analysis *analysis, ResultRow *row);
    /* Sets all the observers' rows. */
    bool (*estimate_table)(Analysis *analysis, GError **error);

    /* Completes a row of the group, whose estimates are already the observers' means. May be NULL.
     */
    void (*complete_group_row)(const Analysis *analysis, ResultRow *row);

    /* A trial's value of the first quantity, for slopes. May be NULL. */
    TrialValueFunc get_value;
} MeasureMethods;

extern const MeasureMethods ACCURACY_MEASURE, PROPORTION_MEASURE, RT_MEASURE, DURATION_MEASURE,
    TIMING_MEASURE, SETTING_MEASURE, DPRIME_MEASURE, THRESHOLD_MEASURE, PSE_MEASURE,
    CLASSIFICATION_IMAGE_MEASURE;

/* Narrows analysis->trials, and fails if none is left. `requirement` completes "no trial has". */
bool measure_keep_trials(Analysis *analysis, TrialPredicate predicate, const char *requirement,
                         GError **error);

/* Fails unless the spec's `answer` is a choice of the response, or was given in some trial. */
bool measure_check_answer(const Analysis *analysis, GError **error);

/* The response's first choice. The analysis's trials are answered. */
const char *measure_get_first_choice(const Analysis *analysis);

/* A new array of each trial's value. */
double *measure_list_values(const Analysis *analysis, const TrialList *trials,
                            TrialValueFunc get_value);

/* Adds the quantities of a mean and a median, in the order that `statistic` says, and of an SD.
 * `noun` completes their labels, and `suffix` their keys. */
void measure_add_summary_quantities(Analysis *analysis, const char *noun, const char *suffix,
                                    const char *unit);

/* Sets those three estimates. */
void measure_estimate_summary(const Analysis *analysis, ResultRow *row, const double *values,
                              int count);
