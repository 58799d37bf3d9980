#include "math/distributions.h"

#include <math.h>

enum { MAX_TERMS = 1000000 };
static constexpr double TOLERANCE = 1e-14;

double distribution_compute_log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign);
}

/* The continued fraction of DLMF 8.17.22, by Lentz's method. It converges quickly for an x below
 * the distribution's mean. */
static double compute_beta_lower_tail(double x, double a, double b)
{
    double fraction = 1, numerator_ratio = 1, denominator_ratio = 0, change = 0;
    for (int n = 1; n < MAX_TERMS && fabs(change - 1) > TOLERANCE; n++) {
        int m = n / 2;
        double factor = n % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        double term = factor * x / ((a + n - 1) * (a + n));
        denominator_ratio = 1 / (1 + term * denominator_ratio);
        numerator_ratio = 1 + term / numerator_ratio;
        change = numerator_ratio * denominator_ratio;
        fraction *= change;
    }
    double log_beta = distribution_compute_log_gamma(a) + distribution_compute_log_gamma(b) -
                      distribution_compute_log_gamma(a + b);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

double distribution_compute_beta_cdf(double x, double a, double b)
{
    if (isnan(x + a + b))
        return NAN;
    if (x <= 0 || x >= 1)
        return x >= 1;
    if (x > (a + 1) / (a + b + 2))
        return 1 - compute_beta_lower_tail(1 - x, b, a);
    return compute_beta_lower_tail(x, a, b);
}

typedef struct {
    double (*compute_cdf)(double x, double a, double b);
    double a, b;
    double low, high; /* bounds of the quantile */
} QuantileSearch;

/* By bisection. */
static double find_quantile(QuantileSearch search, double probability)
{
    if (isnan(probability + search.a + search.b))
        return NAN;
    double tolerance = 1e-15 * (search.high - search.low);
    while (search.high - search.low > tolerance) {
        double middle = (search.low + search.high) / 2;
        if (search.compute_cdf(middle, search.a, search.b) < probability)
            search.low = middle;
        else
            search.high = middle;
    }
    return (search.low + search.high) / 2;
}

double distribution_find_beta_quantile(double probability, double a, double b)
{
    QuantileSearch search = {
        .compute_cdf = distribution_compute_beta_cdf, .a = a, .b = b, .high = 1};
    return find_quantile(search, probability);
}

static double compute_normal_cdf(double x, double mean, double sd)
{
    return erfc((mean - x) / (sd * M_SQRT2)) / 2;
}

double distribution_compute_normal_cdf(double x)
{
    return compute_normal_cdf(x, 0, 1);
}

double distribution_find_normal_quantile(double probability)
{
    QuantileSearch search = {.compute_cdf = compute_normal_cdf, .b = 1, .low = -40, .high = 40};
    return find_quantile(search, probability);
}

/* t² / (t² + degrees of freedom) has a beta distribution. */
double distribution_find_t_quantile(double probability, double degrees_of_freedom)
{
    if (!(degrees_of_freedom > 0))
        return NAN;
    double x =
        distribution_find_beta_quantile(fabs(2 * probability - 1), 0.5, degrees_of_freedom / 2);
    return copysign(sqrt(degrees_of_freedom * x / (1 - x)), probability - 0.5);
}

static double compute_chi_squared_cdf(double x, double degrees_of_freedom,
                                      [[maybe_unused]] double unused)
{
    return 1 - distribution_compute_chi_squared_tail(x, degrees_of_freedom);
}

double distribution_find_chi_squared_quantile(double probability, double degrees_of_freedom)
{
    if (!(degrees_of_freedom > 0))
        return NAN;
    QuantileSearch search = {.compute_cdf = compute_chi_squared_cdf,
                             .a = degrees_of_freedom,
                             .high = 2 * degrees_of_freedom + 100};
    return find_quantile(search, probability);
}

/* The regularized upper incomplete gamma function Q(a, z): below the mean by the series of DLMF
 * 8.7.1, and above it by Legendre's continued fraction, with Lentz's method. */
double distribution_compute_chi_squared_tail(double x, double degrees_of_freedom)
{
    double a = degrees_of_freedom / 2, z = x / 2;
    if (isnan(z) || !(a > 0))
        return NAN;
    if (z <= 0 || isinf(z))
        return z <= 0;
    double scale = exp(a * log(z) - z - distribution_compute_log_gamma(a));
    if (z < a + 1) {
        double term = 1 / a, sum = term;
        for (int n = 1; n < MAX_TERMS && term > TOLERANCE * sum; n++) {
            term *= z / (a + n);
            sum += term;
        }
        return 1 - scale * sum;
    }
    double fraction = z + 1 - a, numerator_ratio = fraction, denominator_ratio = 0, change = 0;
    for (int n = 1; n < MAX_TERMS && fabs(change - 1) > TOLERANCE; n++) {
        double numerator = n * (a - n), denominator = z + 2 * n + 1 - a;
        denominator_ratio = 1 / (denominator + numerator * denominator_ratio);
        numerator_ratio = denominator + numerator / numerator_ratio;
        change = numerator_ratio * denominator_ratio;
        fraction *= change;
    }
    return scale / fraction;
}

double distribution_compute_binomial_pmf(int successes, int count, double probability)
{
    int failures = count - successes;
    double log_mass = distribution_compute_log_gamma(count + 1) -
                      distribution_compute_log_gamma(successes + 1) -
                      distribution_compute_log_gamma(failures + 1);
    if (successes > 0)
        log_mass += successes * log(probability);
    if (failures > 0)
        log_mass += failures * log1p(-probability);
    return exp(log_mass);
}
