#include "plot/axis.h"

#include <math.h>

enum { MAX_INTERVALS = 6 };
static constexpr double MARGIN = 0.04; /* keeps marks off the frame */

double axis_round_up(double value)
{
    static const double multiples[] = {1, 2, 5};
    double power = pow(10, floor(log10(value)));
    for (int i = 0; i < 3; i++)
        if (value / power <= multiples[i])
            return power * multiples[i];
    return power * 10;
}

Axis axis_fit_with_margin(double min, double max)
{
    if (!(min <= max))
        min = max = 0;
    if (max - min <= 1e-9 * fabs(max)) {
        double padding = max == 0 ? 1 : fabs(max) / 10;
        min -= padding;
        max += padding;
    }
    double step = axis_round_up((max - min) / MAX_INTERVALS);
    double margin = MARGIN * (max - min);
    return (Axis){.low = min - margin,
                  .high = max + margin,
                  .step = step,
                  .decimals = (int)fmax(0, -floor(log10(step) + 1e-9))};
}

Axis axis_fit_exact(double min, double max)
{
    Axis axis = axis_fit_with_margin(min, max);
    axis.low = min;
    axis.high = max;
    return axis;
}
