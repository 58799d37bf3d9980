/* One entry of `analyses`, run on the trials of one version of a protocol. docs/analyses.md gives
 * the methods. */
#pragma once

#include "analysis/protocol_outline.h"
#include "analysis/result_table.h"
#include "stimuli/trial_noise.h"

enum { ANALYSIS_MAX_CONDITIONS = 200 };

/* Fills `field`, whose values the caller frees. They stay NULL if the trial had no noise. */
typedef bool (*NoiseFunc)(void *context, const TrialRow *trial, TrialNoise *field, GError **error);

typedef struct {
    Study *study;
    const TrialList *trials; /* void ones too, but neither practice nor excluded ones */
    const ProtocolOutline *outline;
    NoiseFunc regenerate_noise;
    void *noise_context;
} AnalysisInput;

typedef struct {
    const char *text; /* the field's value, or a bin's range */
    double number;    /* that as a number, or a bin's mean; NAN for a word */
    Interval range;   /* of the numbers that it stands for */
} FactorValue;

/* A field of `by`. */
typedef struct {
    const char *field, *column;
    const char *label, *unit; /* the unit may be NULL */
    bool is_numeric, is_binned;
    GArray *values; /* FactorValue, ascending */
} Factor;

typedef enum { EFFECT_SLOPE, EFFECT_DIFFERENCE } EffectKind;

/* How the first quantity changes with one factor, at each combination of the others. */
typedef struct {
    EffectKind kind;
    int factor;
    ResultTable *table;
} Effect;

typedef struct {
    AnalysisInput input;
    AnalysisSpec spec;               /* a shallow copy, with the defaults that the measure chose */
    const ResponseOutline *response; /* NULL if the protocol does not describe it */

    /* Copies of the input's trials that are analyzed. Their `response`, `target`, `correct`,
     * `rt_ms` and `level` are those that the spec names. */
    TrialList *trials;
    GPtrArray *observers; /* codes */
    Factor factors[ANALYSIS_MAX_FIELDS];
    int factor_count;

    const char *title;
    const char *level_label; /* with its unit: of the level, setting or duration of one trial */
    GString *method;         /* a few sentences on what was computed */
    ResultTable *table;
    GArray *effects; /* Effect */

    /* Private to this directory. */
    GArray *rows; /* TrialRow: the copies */
    GStringChunk *strings;
    void *state; /* the measure's, or NULL */
    GDestroyNotify free_state;
} Analysis;

void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

static inline const FactorValue *factor_get_value(const Factor *factor, int index)
{
    return &g_array_index(factor->values, FactorValue, index);
}

/* A text that lives as long as the analysis. */
const char *analysis_format(const Analysis *analysis, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "Label (unit)", or the label if the unit is NULL. */
const char *analysis_format_label(const Analysis *analysis, const char *label, const char *unit);

/* "Cue: valid, SOA: 100 ms": the values that the condition has, or "". */
const char *analysis_format_condition(const Analysis *analysis, const Condition *condition);
