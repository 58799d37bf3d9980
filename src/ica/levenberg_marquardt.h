/* Nonlinear least squares for a few parameters, within bounds. It solves the normal equations,
 * which for a few hundred residuals is many times faster than a QR factorization. */
#pragma once

enum { LEAST_SQUARES_MAX_PARAMETERS = 9 };

/* The lower triangle of [J r]' [J r], for the Jacobian J and the residuals r: a row of J'J for each
 * parameter, and then a row of J'r and r'r. */
typedef double GramMatrix[LEAST_SQUARES_MAX_PARAMETERS + 1][LEAST_SQUARES_MAX_PARAMETERS + 1];

typedef void (*GramMatrixFunc)(GramMatrix gram, const double *parameters, const void *context);

/* Inclusive. Either end may be infinite. */
typedef struct {
    double min, max;
} ParameterBounds;

typedef struct {
    GramMatrixFunc compute_gram_matrix;
    const void *context;
    int parameter_count;
    const ParameterBounds *bounds; /* one for each parameter */
} LeastSquaresProblem;

/* Clamps `parameters` to their bounds, and updates them until a step lowers the sum of squares by
 * less than the fraction `tolerance`. Returns that sum. */
double levenberg_marquardt_minimize(double *parameters, const LeastSquaresProblem *problem,
                                    int max_steps, double tolerance);
