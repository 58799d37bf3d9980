#include "math/signal_detection.h"

#include "math/distributions.h"

#include <glib.h>

typedef struct {
    double z, variance;
} ZScore;

static ZScore compute_z_score(Proportion proportion)
{
    if (proportion.count == 0)
        return (ZScore){.z = NAN, .variance = NAN};
    double rate = CLAMP(proportion.successes, 0.5, proportion.count - 0.5) / proportion.count;
    double z = distribution_find_normal_quantile(rate);
    double squared_density = exp(-z * z) / (2 * M_PI);
    return (ZScore){.z = z, .variance = rate * (1 - rate) / (proportion.count * squared_density)};
}

Sensitivity signal_detection_estimate(Proportion hits, Proportion false_alarms)
{
    ZScore hit = compute_z_score(hits), false_alarm = compute_z_score(false_alarms);
    double margin = Z_95 * sqrt(hit.variance + false_alarm.variance);
    return (Sensitivity){
        .dprime = estimate_from_margin(hit.z - false_alarm.z, margin),
        .criterion = estimate_from_margin(-(hit.z + false_alarm.z) / 2, margin / 2),
    };
}

Estimate signal_detection_estimate_area(const RatingCount *ratings, int rating_count)
{
    double signal_total = 0, noise_total = 0;
    for (int i = 0; i < rating_count; i++) {
        signal_total += ratings[i].signal_count;
        noise_total += ratings[i].noise_count;
    }
    /* A trial's placement is the fraction of the other class that it is rightly ordered against.
     * The area is the mean placement of either class. */
    double area = 0, signal_squares = 0, noise_squares = 0, signal_below = 0, noise_below = 0;
    for (const RatingCount *rating = ratings; rating < ratings + rating_count; rating++) {
        double signal_placement = (noise_below + rating->noise_count / 2.0) / noise_total;
        double noise_placement = 1 - (signal_below + rating->signal_count / 2.0) / signal_total;
        area += rating->signal_count * signal_placement / signal_total;
        signal_squares += rating->signal_count * pow(signal_placement, 2) / signal_total;
        noise_squares += rating->noise_count * pow(noise_placement, 2) / noise_total;
        signal_below += rating->signal_count;
        noise_below += rating->noise_count;
    }
    if (signal_total < 2 || noise_total < 2)
        return NO_ESTIMATE;
    double variance = (signal_squares - area * area) / (signal_total - 1) +
                      (noise_squares - area * area) / (noise_total - 1);
    double margin = Z_95 * sqrt(fmax(variance, 0));
    return (Estimate){.value = area, .low = fmax(area - margin, 0), .high = fmin(area + margin, 1)};
}
