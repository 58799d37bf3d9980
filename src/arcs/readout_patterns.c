#include "arcs/readout_patterns.h"

#include "math/minimize.h"

#include <string.h>

/* Indices of a pattern's parameters. Rows and columns count from 1, as in the paper. */
enum { GAIN, ROW, COLUMN, SIGMA };
enum { SIGMA_COLUMNS = SIGMA + 1 };             /* PATTERN_ORTHOGONAL */
enum { ROW_OFFSET = SIGMA + 1, COLUMN_OFFSET }; /* PATTERN_OBLIQUE */

/* The filter bank's orientations. */
enum { VERTICAL_EDGES = 0, HORIZONTAL_EDGES = 2, ORIENTATIONS = FILTER_BANK_ORIENTATION_COUNT };

static_assert(PATTERN_KIND_COUNT - READOUT_MAX_PATTERNS <= 0);

/* The paper gives no initial values for the third pattern. Its blobs start where the curved arcs
 * leave the marker. */
static const ReadoutPattern INITIAL_PATTERNS[PATTERN_KIND_COUNT] = {
    [PATTERN_PARALLEL] = {.parameter_count = 4,
                          .names = {"gain", "row", "column", "sigma"},
                          .values = {1, 16.5, 12, 3}},
    [PATTERN_ORTHOGONAL] = {.parameter_count = 5,
                            .names = {"gain", "row", "column", "sigma_rows", "sigma_columns"},
                            .values = {-1, 16.5, 13, 3, 5}},
    [PATTERN_OBLIQUE] = {.parameter_count = 6,
                         .names = {"gain", "row", "column", "sigma", "rows_apart", "columns_apart"},
                         .values = {1, 16.5, 13, 2, 3, 2}},
};

/* The weights of the response "left". */
typedef double Template[ORIENTATIONS][ARC_IMAGE_AREA];

typedef struct {
    double gain, row, column, sigma_rows, sigma_columns;
} Blob;

/* The index in the weights to which a feature of the template moves for that response. */
static int rotate_feature(int response, int feature)
{
    static const int CLOCKWISE_QUARTER_TURNS[ARC_LOCATION_COUNT] = {
        [ARC_LEFT] = 0, [ARC_TOP] = 1, [ARC_RIGHT] = 2, [ARC_BOTTOM] = 3};
    int orientation = feature / ARC_IMAGE_AREA;
    int y = feature / ARC_IMAGE_SIZE % ARC_IMAGE_SIZE;
    int x = feature % ARC_IMAGE_SIZE;
    for (int i = 0; i < CLOCKWISE_QUARTER_TURNS[response]; i++) {
        int previous_y = y;
        y = x;
        x = ARC_IMAGE_SIZE - 1 - previous_y;
        orientation = (orientation + ORIENTATIONS / 2) % ORIENTATIONS;
    }
    return response * ARC_FEATURE_COUNT + orientation * ARC_IMAGE_AREA + y * ARC_IMAGE_SIZE + x;
}

static void add_blob(double *plane, Blob blob)
{
    double column_factors[ARC_IMAGE_SIZE];
    for (int x = 0; x < ARC_IMAGE_SIZE; x++)
        column_factors[x] = exp(-pow((x + 1 - blob.column) / blob.sigma_columns, 2));
    for (int y = 0; y < ARC_IMAGE_SIZE; y++) {
        double row_factor = blob.gain * exp(-pow((y + 1 - blob.row) / blob.sigma_rows, 2));
        for (int x = 0; x < ARC_IMAGE_SIZE; x++)
            plane[y * ARC_IMAGE_SIZE + x] += row_factor * column_factors[x];
    }
}

/* `template` must be zeroed. */
static void draw_template(Template template, PatternKind kind, const double *values)
{
    Blob blob = {.gain = values[GAIN],
                 .row = values[ROW],
                 .column = values[COLUMN],
                 .sigma_rows = values[SIGMA],
                 .sigma_columns = values[SIGMA]};
    if (kind == PATTERN_PARALLEL) {
        add_blob(template[VERTICAL_EDGES], blob);
        return;
    }
    if (kind == PATTERN_ORTHOGONAL) {
        blob.sigma_columns = values[SIGMA_COLUMNS];
        add_blob(template[HORIZONTAL_EDGES], blob);
        return;
    }
    /* Orientation 1 responds to edges like \, which arcs have to the upper right and the lower left
     * of the chord's midpoint. Orientation 3 is its mirror image. */
    for (int row_sign = -1; row_sign <= 1; row_sign += 2)
        for (int slant = -1; slant <= 1; slant += 2) {
            blob.row = values[ROW] + row_sign * values[ROW_OFFSET];
            blob.column = values[COLUMN] + row_sign * slant * values[COLUMN_OFFSET];
            add_blob(template[HORIZONTAL_EDGES + slant], blob);
        }
}

void readout_patterns_add(float *weights, PatternKind kind, const double *values)
{
    Template template = {};
    draw_template(template, kind, values);
    for (int response = 0; response < ARC_LOCATION_COUNT; response++)
        for (int i = 0; i < ARC_FEATURE_COUNT; i++)
            weights[rotate_feature(response, i)] +=
                (float)template[i / ARC_IMAGE_AREA][i % ARC_IMAGE_AREA];
}

/* The squared error over all responses differs from that to their mean by a constant. */
typedef struct {
    PatternKind kind;
    Template mean_weights;
} PatternObjective;

static double compute_squared_error(void *context, const double *values,
                                    [[maybe_unused]] double *gradient)
{
    const PatternObjective *objective = context;
    Template template = {};
    draw_template(template, objective->kind, values);
    double squared_error = 0;
    for (int orientation = 0; orientation < ORIENTATIONS; orientation++)
        for (int i = 0; i < ARC_IMAGE_AREA; i++)
            squared_error +=
                pow(template[orientation][i] - objective->mean_weights[orientation][i], 2);
    return squared_error;
}

static ReadoutPattern fit_pattern(PatternKind kind, const float *weights)
{
    PatternObjective objective = {.kind = kind};
    ReadoutPattern pattern = INITIAL_PATTERNS[kind];
    double peak = 1e-12; /* of the weights that have the sign of the gain */
    for (int response = 0; response < ARC_LOCATION_COUNT; response++)
        for (int i = 0; i < ARC_FEATURE_COUNT; i++) {
            float weight = weights[rotate_feature(response, i)];
            objective.mean_weights[i / ARC_IMAGE_AREA][i % ARC_IMAGE_AREA] +=
                weight / ARC_LOCATION_COUNT;
            peak = fmax(peak, pattern.values[GAIN] * weight);
        }
    pattern.values[GAIN] *= peak;
    double simplex_steps[] = {-pattern.values[GAIN] / 2, 0.5, 0.5, 0.5, 0.5, 0.5};
    minimize_nelder_mead(compute_squared_error, &objective, pattern.values, simplex_steps,
                         pattern.parameter_count, 1e-10);
    pattern.values[SIGMA] = fabs(pattern.values[SIGMA]);
    if (kind == PATTERN_ORTHOGONAL)
        pattern.values[SIGMA_COLUMNS] = fabs(pattern.values[SIGMA_COLUMNS]);
    return pattern;
}

SimplifiedReadout readout_patterns_fit(const Model *model, SampleInputs features, SampleSpan test)
{
    static const char *const COMBINATIONS[] = {"1", "2", "3", "1+2", "1+3", "2+3", "1+2+3"};
    if (model->kind != MODEL_FEATURE_NORM)
        return (SimplifiedReadout){};
    SimplifiedReadout simplified = {.pattern_count = PATTERN_KIND_COUNT,
                                    .combination_count = G_N_ELEMENTS(COMBINATIONS)};
    for (PatternKind kind = 0; kind < PATTERN_KIND_COUNT; kind++)
        simplified.patterns[kind] = fit_pattern(kind, model->readout.weights);

    for (int i = 0; i < simplified.combination_count; i++) {
        g_autoptr(Model) sum = model_new(model->kind, &model->task, 0);
        for (PatternKind kind = 0; kind < PATTERN_KIND_COUNT; kind++)
            if (strchr(COMBINATIONS[i], '1' + (int)kind))
                readout_patterns_add(sum->readout.weights, kind, simplified.patterns[kind].values);
        PatternCombination *combination = &simplified.combinations[i];
        g_strlcpy(combination->name, COMBINATIONS[i], sizeof combination->name);
        combination->test_accuracy =
            proportion_get_value(samples_evaluate(test, features, sum, NULL).accuracy);
    }
    return simplified;
}
