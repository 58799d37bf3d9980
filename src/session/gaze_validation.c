#include "session/gaze_validation.h"

/* Of the worst point's error, in units of the limit of the mean. */
static constexpr double MAX_POINT_ERROR = 1.5;

/* The angle between the lines from the eye to the two points. */
static double compute_angle_deg(const DisplayGeometry *geometry, GazePoint first, GazePoint second)
{
    /* In units of the viewing distance. */
    double scale_x = geometry->width_mm / geometry->width_px / geometry->distance_mm;
    double scale_y = geometry->height_mm / geometry->height_px / geometry->distance_mm;
    double x1 = first.x * scale_x;
    double y1 = first.y * scale_y;
    double x2 = second.x * scale_x;
    double y2 = second.y * scale_y;
    double cross_norm = hypot(hypot(y1 - y2, x2 - x1), x1 * y2 - y1 * x2);
    return atan2(cross_norm, x1 * x2 + y1 * y2 + 1) * 180 / M_PI;
}

void gaze_validation_score(GazeValidation *validation, const DisplayGeometry *geometry,
                           double limit_deg)
{
    double sum_deg = 0;
    int measured_count = 0;
    validation->max_error_deg = NAN;
    for (int i = 0; i < GAZE_VALIDATION_TARGETS; i++) {
        ValidationPoint *point = &validation->points[i];
        point->error_deg = compute_angle_deg(geometry, point->target, point->gaze);
        if (isnan(point->error_deg))
            continue;
        measured_count++;
        sum_deg += point->error_deg;
        validation->max_error_deg = fmax(validation->max_error_deg, point->error_deg);
    }
    validation->missing_count = GAZE_VALIDATION_TARGETS - measured_count;
    validation->mean_error_deg = measured_count ? sum_deg / measured_count : NAN;
    validation->limit_deg = limit_deg;
    validation->passed = validation->missing_count == 0 &&
                         validation->mean_error_deg <= limit_deg &&
                         validation->max_error_deg <= MAX_POINT_ERROR * limit_deg;
}

char *gaze_validation_describe(const GazeValidation *validation)
{
    if (validation->missing_count)
        return g_strdup_printf("Gaze validation failed: no eye was tracked at %d of %d targets.",
                               validation->missing_count, GAZE_VALIDATION_TARGETS);
    return g_strdup_printf("Gaze validation %s.\nMean error %.2f° (limit %g°), largest %.2f° "
                           "(limit %g°).",
                           validation->passed ? "passed" : "failed", validation->mean_error_deg,
                           validation->limit_deg, validation->max_error_deg,
                           MAX_POINT_ERROR * validation->limit_deg);
}

static json_t *point_to_json(GazePoint point)
{
    return json_pack("[oo]", json_real_or_null(point.x), json_real_or_null(point.y));
}

static json_t *coefficients_to_json(const double coefficients[GAZE_QUADRATIC_TERMS])
{
    json_t *array = json_array();
    for (int i = 0; i < GAZE_QUADRATIC_TERMS; i++)
        json_array_append_new(array, json_real_or_null(coefficients[i]));
    return array;
}

json_t *gaze_validation_to_json(const GazeValidation *validation, const GazeMapping *mapping)
{
    json_t *points = json_array();
    for (int i = 0; validation && i < GAZE_VALIDATION_TARGETS; i++) {
        const ValidationPoint *point = &validation->points[i];
        json_array_append_new(points,
                              json_pack("{so so so}", "target", point_to_json(point->target),
                                        "gaze", point_to_json(point->gaze), "error_deg",
                                        json_real_or_null(point->error_deg)));
    }
    return json_pack("{s{so so so so} so}", "mapping", "origin", point_to_json(mapping->origin),
                     "scale", point_to_json(mapping->scale), "x", coefficients_to_json(mapping->x),
                     "y", coefficients_to_json(mapping->y), "points", points);
}
