#include "devices/gaze/mapping.h"

#include "math/statistics.h"

/* Of a standardized term, after the earlier ones have been projected out. */
static constexpr double MIN_TERM_NORM = 1e-3;

GazeMapping gaze_mapping_create_nominal(GazeCoordinates coordinates, int width_px, int height_px)
{
    GazeMapping mapping = {.scale = {.x = 1, .y = 1}, .x = {0, 1, 0}, .y = {0, 0, 1}};
    if (coordinates == GAZE_PIXELS) {
        mapping.origin = (GazePoint){.x = width_px / 2.0, .y = height_px / 2.0};
        mapping.y[2] = -1;
    } else if (coordinates != GAZE_CENTERED) {
        mapping.origin = (GazePoint){.x = 0.5, .y = 0.5};
        mapping.x[1] = width_px;
        mapping.y[2] = coordinates == GAZE_NORMALIZED ? -height_px : height_px;
    }
    return mapping;
}

static void compute_terms(const GazeMapping *mapping, GazePoint raw,
                          double terms[GAZE_QUADRATIC_TERMS])
{
    double u = (raw.x - mapping->origin.x) / mapping->scale.x;
    double v = (raw.y - mapping->origin.y) / mapping->scale.y;
    terms[0] = 1;
    terms[1] = u;
    terms[2] = v;
    terms[3] = u * v;
    terms[4] = u * u;
    terms[5] = v * v;
}

static double compute_dot_product(const double *first, const double *second, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += first[i] * second[i];
    return sum;
}

GazePoint gaze_mapping_apply(const GazeMapping *mapping, GazePoint raw)
{
    double terms[GAZE_QUADRATIC_TERMS];
    compute_terms(mapping, raw, terms);
    return (GazePoint){.x = compute_dot_product(mapping->x, terms, GAZE_QUADRATIC_TERMS),
                       .y = compute_dot_product(mapping->y, terms, GAZE_QUADRATIC_TERMS)};
}

static GazeMapping standardize_points(const GazePoint *raw, int point_count)
{
    double x[GAZE_MAX_TARGETS] = {};
    double y[GAZE_MAX_TARGETS] = {};
    for (int i = 0; i < point_count; i++) {
        x[i] = raw[i].x;
        y[i] = raw[i].y;
    }
    return (GazeMapping){.origin = {.x = statistics_compute_mean(x, point_count),
                                    .y = statistics_compute_mean(y, point_count)},
                         .scale = {.x = statistics_compute_sd(x, point_count),
                                   .y = statistics_compute_sd(y, point_count)}};
}

/* The design matrix's columns, and then the targets' x and y. */
enum { COLUMN_COUNT = GAZE_QUADRATIC_TERMS + 2 };

typedef struct {
    double columns[COLUMN_COUNT][GAZE_MAX_TARGETS];
    double upper[GAZE_QUADRATIC_TERMS][COLUMN_COUNT]; /* R of the QR decomposition */
} LinearSystem;

/* Modified Gram-Schmidt. */
static bool decompose_system(LinearSystem *system, int term_count, int point_count)
{
    for (int term = 0; term < term_count; term++) {
        double *basis = system->columns[term];
        double norm = sqrt(compute_dot_product(basis, basis, point_count));
        if (!(norm > MIN_TERM_NORM))
            return false;
        system->upper[term][term] = norm;
        for (int i = 0; i < point_count; i++)
            basis[i] /= norm;
        for (int later = term + 1; later < COLUMN_COUNT; later++) {
            double projection = compute_dot_product(basis, system->columns[later], point_count);
            system->upper[term][later] = projection;
            for (int i = 0; i < point_count; i++)
                system->columns[later][i] -= projection * basis[i];
        }
    }
    return true;
}

static void back_substitute(const LinearSystem *system, int term_count, int column,
                            double *coefficients)
{
    for (int term = term_count - 1; term >= 0; term--) {
        const double *row = system->upper[term];
        double known =
            compute_dot_product(row + term + 1, coefficients + term + 1, term_count - term - 1);
        coefficients[term] = (row[column] - known) / row[term];
    }
}

bool gaze_mapping_fit(GazeMapping *mapping, int term_count, const GazePoint *raw,
                      const GazePoint *targets, int point_count)
{
    GazeMapping fitted = standardize_points(raw, point_count);
    LinearSystem system = {};
    for (int i = 0; i < point_count; i++) {
        double row[COLUMN_COUNT] = {[GAZE_QUADRATIC_TERMS] = targets[i].x, targets[i].y};
        compute_terms(&fitted, raw[i], row);
        for (int column = 0; column < COLUMN_COUNT; column++)
            system.columns[column][i] = row[column];
    }
    if (!decompose_system(&system, term_count, point_count))
        return false;
    back_substitute(&system, term_count, GAZE_QUADRATIC_TERMS, fitted.x);
    back_substitute(&system, term_count, GAZE_QUADRATIC_TERMS + 1, fitted.y);
    *mapping = fitted;
    return true;
}
