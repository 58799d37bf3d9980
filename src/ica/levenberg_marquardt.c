/* Bounds are handled by an active set: a parameter that is at a bound, and whose gradient points
 * outward, is fixed for that step. The others are clamped after it. */
#include "ica/levenberg_marquardt.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { MAX_PARAMETERS = LEAST_SQUARES_MAX_PARAMETERS };

static constexpr double MIN_DAMPING = 1e-7;
static constexpr double MAX_DAMPING = 1e8;

/* Added to the diagonal of the normal equations, this makes a parameter's step negligible. */
static constexpr double FIXING_DAMPING = 1e60;

/* Solves (J'J + diag(dampings)) step = -J'r by Cholesky factorization. The step is NAN if rounding
 * makes the matrix indefinite. */
static void solve_step(double *step, GramMatrix gram, const double *dampings, int count)
{
    double factor[MAX_PARAMETERS + 1][MAX_PARAMETERS], inverse_diagonal[MAX_PARAMETERS];
    for (int j = 0; j < count; j++) {
        double pivot = gram[j][j] + dampings[j];
        for (int k = 0; k < j; k++)
            pivot -= factor[j][k] * factor[j][k];
        inverse_diagonal[j] = 1 / sqrt(pivot);
        for (int i = j + 1; i <= count; i++) {
            double sum = gram[i][j];
            for (int k = 0; k < j; k++)
                sum -= factor[i][k] * factor[j][k];
            factor[i][j] = sum * inverse_diagonal[j];
        }
    }
    for (int j = count - 1; j >= 0; j--) {
        double sum = -factor[count][j];
        for (int k = j + 1; k < count; k++)
            sum -= factor[k][j] * step[k];
        step[j] = sum * inverse_diagonal[j];
    }
}

static bool is_bound_active(ParameterBounds bounds, double value, double gradient)
{
    return gradient > 0 ? value <= bounds.min : value >= bounds.max;
}

/* The decrease of the sum of squares if the residuals were linear in the parameters. */
static double predict_reduction(GramMatrix gram, const double *step, int count)
{
    double reduction = 0;
    for (int i = 0; i < count; i++) {
        double sum = gram[count][i] + gram[i][i] * step[i] / 2;
        for (int j = 0; j < i; j++)
            sum += gram[i][j] * step[j];
        reduction -= 2 * step[i] * sum;
    }
    return reduction;
}

/* Writes the parameters after a damped step, and returns the predicted reduction. */
static double propose_step(double *trial_parameters, const double *parameters, GramMatrix gram,
                           const double *scales, double damping, const LeastSquaresProblem *problem)
{
    int count = problem->parameter_count;
    double dampings[MAX_PARAMETERS] = {}, step[MAX_PARAMETERS] = {};
    for (int i = 0; i < count; i++) {
        bool is_fixed = is_bound_active(problem->bounds[i], parameters[i], gram[count][i]);
        dampings[i] = is_fixed ? FIXING_DAMPING : damping * scales[i];
    }
    solve_step(step, gram, dampings, count);
    for (int i = 0; i < count; i++) {
        ParameterBounds bounds = problem->bounds[i];
        trial_parameters[i] = CLAMP(parameters[i] + step[i], bounds.min, bounds.max);
        step[i] = trial_parameters[i] - parameters[i];
    }
    return predict_reduction(gram, step, count);
}

double levenberg_marquardt_minimize(double *parameters, const LeastSquaresProblem *problem,
                                    int max_steps, double tolerance)
{
    int count = problem->parameter_count;
    g_assert(count > 0 && count <= MAX_PARAMETERS);
    for (int i = 0; i < count; i++)
        parameters[i] = CLAMP(parameters[i], problem->bounds[i].min, problem->bounds[i].max);
    GramMatrix gram = {}, trial_gram = {};
    double scales[MAX_PARAMETERS] = {};
    double damping = 0.01, damping_growth = 2;
    problem->compute_gram_matrix(gram, parameters, problem->context);
    for (int n = 0; n < max_steps && damping < MAX_DAMPING; n++) {
        double sum_of_squares = gram[count][count];
        for (int i = 0; i < count; i++)
            scales[i] = MAX(0.7 * scales[i], gram[i][i] + 1e-20);
        double trial_parameters[MAX_PARAMETERS];
        double predicted_reduction =
            propose_step(trial_parameters, parameters, gram, scales, damping, problem);
        /* A clamped step may lead uphill. More damping then shortens it. */
        double reduction = NAN;
        if (predicted_reduction >= 0) {
            problem->compute_gram_matrix(trial_gram, trial_parameters, problem->context);
            reduction = sum_of_squares - trial_gram[count][count];
        }

        /* The damping follows Nielsen's (1999) rule. */
        if (reduction > 0) {
            memcpy(parameters, trial_parameters, (size_t)count * sizeof *parameters);
            memcpy(gram, trial_gram, sizeof gram);
            double quality = 2 * reduction / predicted_reduction - 1;
            damping = fmax(MIN_DAMPING, damping * fmax(1 / 3.0, 1 - quality * quality * quality));
            damping_growth = 2;
        } else {
            damping *= damping_growth;
            damping_growth *= 2;
        }
        double min_reduction = tolerance * sum_of_squares;
        if (predicted_reduction <= min_reduction && reduction <= min_reduction)
            break;
    }
    return gram[count][count];
}
