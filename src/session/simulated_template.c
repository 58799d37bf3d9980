#include "session/simulated_template.h"

#include "session/stimulus_canvas.h"
#include "stimuli/trial_noise.h"

#include <math.h>

enum { MAX_NOISE_SIZE = 128 };

static double get_radians(const double *parameters, SimulatedParameter parameter)
{
    return isnan(parameters[parameter]) ? 0 : parameters[parameter] * G_PI / 180;
}

/* As a `gabor` item, at pixels right of and above its center. */
static double evaluate_gabor(const double *parameters, double x, double y)
{
    double sigma = parameters[SIMULATED_SIGMA];
    double window = exp(-(x * x + y * y) / (2 * sigma * sigma));
    if (isnan(parameters[SIMULATED_WAVELENGTH]))
        return window;
    double orientation = get_radians(parameters, SIMULATED_ORIENTATION);
    double cycles =
        (x * cos(orientation) - y * sin(orientation)) / parameters[SIMULATED_WAVELENGTH];
    return window * cos(2 * G_PI * cycles + get_radians(parameters, SIMULATED_PHASE));
}

static double project_noise(const TrialNoise *noise, const double *parameters)
{
    int stride = (noise->width + 1) / noise->panel_count;
    int panel_width = stride - 1;
    double response = 0;
    double weight_energy = 0;
    double noise_energy = 0;
    for (int panel = 0; panel < noise->panel_count; panel++) {
        double sign = noise->panel_count == 2 && panel == 0 ? -1 : 1;
        for (int i = 0; i < noise->height * panel_width; i++) {
            int row = i / panel_width;
            int column = i % panel_width;
            double value = noise->values[row * noise->width + panel * stride + column];
            double weight =
                evaluate_gabor(parameters, (column + 0.5 - panel_width / 2.0) * noise->cell_px,
                               (noise->height / 2.0 - row - 0.5) * noise->cell_px);
            response += sign * weight * value;
            weight_energy += weight * weight;
            noise_energy += value * value;
        }
    }
    double noise_variance = noise_energy / (noise->panel_count * noise->height * panel_width);
    return response / sqrt(weight_energy * noise_variance);
}

double simulated_template_apply(const Resolver *resolver, const double *parameters)
{
    if (isnan(parameters[SIMULATED_SIGMA]))
        return NAN;
    ResolvedTrial trial = resolved_trial_plan(resolver, NULL);
    TrialNoise noise =
        trial_noise_compute(resolver, trial.seed, trial.first_refreshes, MAX_NOISE_SIZE);
    g_autofree float *values = noise.values;
    return values ? project_noise(&noise, parameters) : NAN;
}
