/* A least-squares polynomial whose degree is chosen by cross-validation. */
#pragma once

enum { POLYNOMIAL_MAX_DEGREE = 11 };

/* The sum of coefficients[k] p_k(x), where p_0 = 1 and
 * p_(k+1) = (x - shifts[k]) p_k - scales[k] p_(k-1) are orthogonal over the data (Forsythe 1957).
 */
typedef struct {
    int degree;
    double coefficients[POLYNOMIAL_MAX_DEGREE + 1];
    double shifts[POLYNOMIAL_MAX_DEGREE + 1], scales[POLYNOMIAL_MAX_DEGREE + 1];
} Polynomial;

/* To count >= 3 points with distinct, ascending x. `weights` are inverse variances. */
Polynomial polynomial_fit(const double *x, const double *y, const double *weights, int count);

double polynomial_evaluate(const Polynomial *polynomial, double x);
