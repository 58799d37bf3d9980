/* Distribution functions. Each is NAN if an argument is. */
#pragma once

/* The logarithm of the gamma function. Unlike lgamma, it is thread-safe. */
double distribution_compute_log_gamma(double x);

/* P(X <= x) for a standard normal X, and its inverse. */
double distribution_compute_normal_cdf(double x);
double distribution_find_normal_quantile(double probability);

/* The inverse distribution functions of Student's t and of chi-squared. */
double distribution_find_t_quantile(double probability, double degrees_of_freedom);
double distribution_find_chi_squared_quantile(double probability, double degrees_of_freedom);

/* P(X <= x) for X ~ Beta(a, b), and its inverse. */
double distribution_compute_beta_cdf(double x, double a, double b);
double distribution_find_beta_quantile(double probability, double a, double b);

/* P(X >= x) for a chi-squared X. `degrees_of_freedom` is positive, and need not be an integer. */
double distribution_compute_chi_squared_tail(double x, double degrees_of_freedom);

/* P(X = successes) for X ~ Binomial(count, probability). */
double distribution_compute_binomial_pmf(int successes, int count, double probability);
