#include "calibration/polynomial.h"

#include <glib.h>
#include <math.h>

/* The state of the recurrence and of the fit, at one point. */
typedef struct {
    double basis, previous_basis;
    double residual, leverage;
} PointState;

/* Of the inner points: leaving out an end would test extrapolation. */
static double sum_cross_validation_squares(const PointState *points, int count)
{
    double sum = 0;
    for (int i = 1; i < count - 1; i++)
        sum += pow(points[i].residual / (1 - points[i].leverage), 2);
    return sum;
}

Polynomial polynomial_fit(const double *x, const double *y, const double *weights, int count)
{
    g_autofree PointState *points = g_new0(PointState, count);
    for (int i = 0; i < count; i++)
        points[i] = (PointState){.basis = 1, .residual = y[i]};
    Polynomial polynomial = {};
    double min_error = INFINITY;
    double previous_norm = 1;
    for (int degree = 0; degree <= MIN(count * 2 / 3, POLYNOMIAL_MAX_DEGREE); degree++) {
        double norm = 0;
        double moment = 0;
        double projection = 0;
        for (int i = 0; i < count; i++) {
            double weighted = weights[i] * points[i].basis;
            norm += weighted * points[i].basis;
            moment += weighted * points[i].basis * x[i];
            projection += weighted * points[i].residual;
        }
        polynomial.coefficients[degree] = projection / norm;
        polynomial.shifts[degree] = moment / norm;
        polynomial.scales[degree] = norm / previous_norm;
        previous_norm = norm;
        for (int i = 0; i < count; i++) {
            PointState *point = &points[i];
            point->residual -= polynomial.coefficients[degree] * point->basis;
            point->leverage += weights[i] * point->basis * point->basis / norm;
            double next = (x[i] - polynomial.shifts[degree]) * point->basis -
                          polynomial.scales[degree] * point->previous_basis;
            point->previous_basis = point->basis;
            point->basis = next;
        }
        double error = sum_cross_validation_squares(points, count);
        if (error < min_error) {
            min_error = error;
            polynomial.degree = degree;
        }
    }
    return polynomial;
}

double polynomial_evaluate(const Polynomial *polynomial, double x)
{
    double sum = 0;
    double basis = 1;
    double previous_basis = 0;
    for (int k = 0; k <= polynomial->degree; k++) {
        sum += polynomial->coefficients[k] * basis;
        double next = (x - polynomial->shifts[k]) * basis - polynomial->scales[k] * previous_basis;
        previous_basis = basis;
        basis = next;
    }
    return sum;
}
