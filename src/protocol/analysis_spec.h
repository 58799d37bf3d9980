/* A protocol's `analyses` (docs/analyses.md), as typed settings. Names of fields and responses are
 * case-folded. An absent text is NULL. */
#pragma once

#include <glib.h>

enum {
    ANALYSIS_MAX_COUNT = 64,
    ANALYSIS_MAX_FIELDS = 4, /* in `by` */
    ANALYSIS_MAX_FILTERS = 16,
    ANALYSIS_MAX_BINS = 50,
};

typedef enum {
    ANALYSIS_ACCURACY,
    ANALYSIS_RT,
    ANALYSIS_PROPORTION,
    ANALYSIS_DPRIME,
    ANALYSIS_THRESHOLD,
    ANALYSIS_PSE,
    ANALYSIS_SETTING,
    ANALYSIS_DURATION,
    ANALYSIS_TIMING,
    ANALYSIS_CLASSIFICATION_IMAGE,
    ANALYSIS_MEASURE_COUNT,
} AnalysisMeasure;

extern const char *const ANALYSIS_MEASURE_NAMES[]; /* by value; ends with NULL */

/* An entry of `where`. */
typedef struct {
    const char *field;
    char **values;   /* NULL-terminated: any of these passes. NULL for a range */
    bool is_negated; /* then all but these pass */
    double min, max; /* inclusive */
} AnalysisFilter;

typedef enum { SLOPE_AUTOMATIC, SLOPE_ON, SLOPE_OFF } SlopeSetting;

typedef struct {
    AnalysisMeasure measure;
    const char *name;
    bool has_by;                             /* otherwise the measure chooses */
    const char *by[ANALYSIS_MAX_FIELDS + 1]; /* NULL-terminated */
    AnalysisFilter filters[ANALYSIS_MAX_FILTERS];
    int filter_count;
    int bin_count; /* for numeric fields with more values; 0 for the default */
    SlopeSetting slope;
    GHashTable *labels; /* texts by field or quantity; may be NULL */

    const char *response; /* the name of a phase's response; NULL for the trial's main one */
    const char *answer;   /* the value of it that is counted */
    const char *level;    /* the field that holds the level */
    const char *signal;   /* the target of signal trials */
    AnalysisFilter signal_filter; /* or else what marks them; its field may be NULL */
    const char *rating;           /* the response that holds ratings */
    const char *reference;        /* the field that holds the right setting */
    double period;                /* of a circular setting; 0 for a linear one */
    double smoothing;             /* the SD of a Gaussian, in cells of a classification image */
    bool uses_median;
    bool is_reciprocal; /* plots sensitivity instead of threshold */
} AnalysisSpec;

typedef struct {
    GArray *specs; /* AnalysisSpec */
    GStringChunk *strings;
} AnalysisList;

AnalysisList *analysis_list_new(void);
void analysis_list_free(AnalysisList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AnalysisList, analysis_list_free)

/* As `measure` spells it. */
const char *analysis_measure_get_name(AnalysisMeasure measure);
