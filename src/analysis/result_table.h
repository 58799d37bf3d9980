/* The numbers of an analysis: for each observer and condition, estimates of a few quantities. */
#pragma once

#include "analysis/trial_list.h"
#include "math/estimate.h"
#include "protocol/analysis_spec.h"

enum { RESULT_MAX_QUANTITIES = 6, CONDITION_ANY_VALUE = -1 };

/* How values are averaged over observers, compared and plotted. */
typedef enum {
    SCALE_LINEAR,
    SCALE_PROPORTION, /* 0 to 1 */
    SCALE_LOGARITHMIC,
    SCALE_CIRCULAR,
} QuantityScale;

/* Its texts belong to the analysis. */
typedef struct {
    const char *key;      /* in JSON and CSV */
    const char *label;    /* for an axis or a column, without the unit */
    const char *unit;     /* or NULL */
    const char *interval; /* how an observer's 95% interval is found: "Jeffreys interval" */
    double period;        /* SCALE_CIRCULAR */
    double min;           /* SCALE_CIRCULAR: values run from this to one period above */
    QuantityScale scale;
    bool is_plotted;
    bool has_zero_line; /* 0 is what a reader compares it with */
} ResultQuantity;

/* For each field of `by`, an index into its values; or CONDITION_ANY_VALUE. */
typedef struct {
    int values[ANALYSIS_MAX_FIELDS];
} Condition;

int condition_compare(const Condition *first, const Condition *second);

/* Sorts an array of Condition, and removes duplicates. */
void conditions_sort_distinct(GArray *conditions);

typedef struct {
    const char *observer; /* NULL for the group */
    Condition condition;
    TrialList *trials;  /* the group has all of its observers' */
    int observer_count; /* of the group: those with estimates */
    Estimate estimates[RESULT_MAX_QUANTITIES];
    const char *status, *reason; /* why there is no estimate; or NULL. Static texts */
    void *detail;                /* particular to the measure; or NULL */
} ResultRow;

typedef struct {
    ResultQuantity quantities[RESULT_MAX_QUANTITIES]; /* the first is the main one */
    int quantity_count;
    GPtrArray *rows; /* ResultRow, by observer and condition; the group's come last */
    GDestroyNotify free_detail;
} ResultTable;

ResultTable *result_table_new(void);
void result_table_free(ResultTable *table);

void result_table_add_quantity(ResultTable *table, ResultQuantity quantity);

/* Takes a reference to `trials`. The row has no estimates yet. */
ResultRow *result_table_add_row(ResultTable *table, const char *observer, Condition condition,
                                TrialList *trials);

static inline ResultRow *result_table_get_row(const ResultTable *table, unsigned index)
{
    return table->rows->pdata[index];
}

/* A new array of the rows of that observer, or (NULL) of the group. */
GPtrArray *result_table_select_observer(const ResultTable *table, const char *observer);

/* A new array of the observers' rows in that condition. */
GPtrArray *result_table_select_condition(const ResultTable *table, const Condition *condition);

/* For each condition, adds the mean of the observers' estimates, with Student's interval. */
void result_table_add_group(ResultTable *table);

/* The same mean of any values of a quantity. Those that are not finite are left out. */
Estimate quantity_estimate_mean(const ResultQuantity *quantity, const double *values, int count);

/* Moves a circular estimate by whole periods into the quantity's range. */
Estimate quantity_wrap(const ResultQuantity *quantity, Estimate estimate);
