#include "session/gaze_screen.h"

#include "base/clock.h"
#include "math/statistics.h"
#include "rig/message_screen.h"

#include <linux/input-event-codes.h>

/* In units of the calibrated area's half-width and half-height. A calibration takes the first 5, 9
 * or 13. The validation's lie between them, so that it also tests the interpolation. */
static const GazePoint CALIBRATION_TARGETS[GAZE_MAX_TARGETS] = {
    {0, 0},  {-1, 1}, {1, -1},      {1, 1},     {-1, -1},    {0, 1},      {-1, 0},
    {0, -1}, {1, 0},  {-0.5, -0.5}, {0.5, 0.5}, {0.5, -0.5}, {-0.5, 0.5},
};
static const GazePoint VALIDATION_TARGETS[GAZE_VALIDATION_TARGETS] = {
    {0.7, 0.7}, {-0.7, -0.7}, {-0.7, 0.7}, {0.7, -0.7}, {0, 0},
};

/* Video trackers lose the corneal reflection further out. */
static constexpr double MAX_ECCENTRICITY_DEG = 15;
static constexpr double MAX_SCREEN_FRACTION = 0.8;
static constexpr double TARGET_DIAMETER_DEG = 0.6;
static constexpr double MIN_TARGET_DIAMETER_PX = 10;
static constexpr double POINTER_DIAMETER_PX = 20;

/* Six terms need some points to spare. */
enum { MIN_QUADRATIC_POINTS = 8, MIN_AFFINE_POINTS = 4 };

static double get_half_extent_px(const DisplayGeometry *geometry, ScreenAxis axis)
{
    Length limit = {.amount = MAX_ECCENTRICITY_DEG, .unit = LENGTH_DEGREES};
    int screen_px = axis == AXIS_X ? geometry->width_px : geometry->height_px;
    return fmin(MAX_SCREEN_FRACTION * screen_px / 2,
                geometry_convert_offset(geometry, limit, axis));
}

static GazePoint scale_target(const DisplayGeometry *geometry, GazePoint target)
{
    return (GazePoint){.x = round(target.x * get_half_extent_px(geometry, AXIS_X)),
                       .y = round(target.y * get_half_extent_px(geometry, AXIS_Y))};
}

static Shape create_shape(const SittingContext *context, ShapeKind kind, GazePoint center,
                          double width, double height)
{
    const DisplayGeometry *geometry = context->geometry;
    return (Shape){.kind = kind,
                   .box = {.x = (float)((geometry->width_px - width) / 2 + center.x),
                           .y = (float)((geometry->height_px - height) / 2 - center.y),
                           .width = (float)width,
                           .height = (float)height},
                   .color = rgb_from_gray(context->background.g > 0.2 ? 0 : 0.5)};
}

GazePoint gaze_screen_get_pointer(const DisplayDevice *display)
{
    return (GazePoint){.x = display->input_state.pointer_x, .y = display->input_state.pointer_y};
}

void gaze_screen_add_pointer(Scene *scene, const SittingContext *context)
{
    Shape ring = create_shape(context, SHAPE_ELLIPSE, gaze_screen_get_pointer(context->display),
                              POINTER_DIAMETER_PX, POINTER_DIAMETER_PX);
    ring.is_hollow = true;
    ring.outline_px = 2;
    ring.outline_color = ring.color;
    scene_add_shape(scene, ring);
}

static double get_target_diameter_px(const GazeScreen *screen)
{
    Length diameter = {.amount = TARGET_DIAMETER_DEG, .unit = LENGTH_DEGREES};
    return fmax(geometry_convert_size(screen->context->geometry, diameter, AXIS_X),
                MIN_TARGET_DIAMETER_PX);
}

/* A disc with a hole, which gives the eye a small point to look at. */
static void add_target(const GazeScreen *screen, Scene *scene, GazePoint center)
{
    double diameter = get_target_diameter_px(screen);
    scene_add_shape(scene,
                    create_shape(screen->context, SHAPE_ELLIPSE, center, diameter, diameter));
    Shape hole = create_shape(screen->context, SHAPE_ELLIPSE, center, diameter / 4, diameter / 4);
    hole.color = screen->context->background;
    scene_add_shape(scene, hole);
}

/* As message_screen_show_frame. */
static int show_target(const GazeScreen *screen, GazePoint target)
{
    const SittingContext *context = screen->context;
    g_auto(Scene) scene = {.background = context->background};
    add_target(screen, &scene, target);
    if (screen->config->source == GAZE_SOURCE_MOUSE) {
        gaze_tracker_set_mouse_position(screen->tracker, gaze_screen_get_pointer(context->display));
        gaze_screen_add_pointer(&scene, context);
    }
    return message_screen_show_frame(context->display, &scene);
}

/* Sets `raw` to the median over the second half of the target's duration, or to NAN if the eye was
 * missing for most of that. Returns 0, KEY_ESC or SCREEN_STOPPED. */
static int measure_target(const GazeScreen *screen, GazePoint target, GazePoint *raw)
{
    g_autoptr(GArray) x = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) y = g_array_new(false, false, sizeof(double));
    unsigned missing_count = 0;
    int64_t end_ns = clock_now_ns() + screen->config->point_duration_ns;
    int64_t start_ns = end_ns - screen->config->point_duration_ns / 2;
    *raw = (GazePoint){.x = NAN, .y = NAN};
    while (clock_now_ns() < end_ns) {
        int key = show_target(screen, target);
        if (key == KEY_ESC || key == SCREEN_STOPPED)
            return key;
        GazeSample sample;
        while (gaze_tracker_pop_sample(screen->tracker, &sample)) {
            bool is_missing = isnan(sample.raw.x);
            missing_count += sample.time_ns >= start_ns && is_missing;
            if (sample.time_ns >= start_ns && !is_missing) {
                g_array_append_val(x, sample.raw.x);
                g_array_append_val(y, sample.raw.y);
            }
        }
    }
    if (x->len > missing_count)
        *raw = (GazePoint){.x = statistics_compute_median((const double *)x->data, (int)x->len),
                           .y = statistics_compute_median((const double *)y->data, (int)y->len)};
    return 0;
}

/* A blink gets the target a second attempt. */
static int measure_target_or_retry(const GazeScreen *screen, GazePoint target, GazePoint *raw)
{
    int key = measure_target(screen, target, raw);
    return !key && isnan(raw->x) ? measure_target(screen, target, raw) : key;
}

bool gaze_screen_calibrate(const GazeScreen *screen, GazeMapping *mapping)
{
    GazePoint targets[GAZE_MAX_TARGETS];
    GazePoint raw[GAZE_MAX_TARGETS];
    int count = 0;
    for (int i = 0; i < screen->config->point_count; i++) {
        targets[count] = scale_target(screen->context->geometry, CALIBRATION_TARGETS[i]);
        int key = measure_target_or_retry(screen, targets[count], &raw[count]);
        if (key)
            return key != SCREEN_STOPPED;
        count += !isnan(raw[count].x);
    }
    int term_count = count >= MIN_QUADRATIC_POINTS ? GAZE_QUADRATIC_TERMS : GAZE_AFFINE_TERMS;
    if (count >= MIN_AFFINE_POINTS)
        gaze_mapping_fit(mapping, term_count, raw, targets, count);
    return true;
}

bool gaze_screen_validate(const GazeScreen *screen, const GazeMapping *mapping,
                          GazeValidation *validation)
{
    int key = 0;
    for (int i = 0; i < GAZE_VALIDATION_TARGETS; i++) {
        GazePoint target = scale_target(screen->context->geometry, VALIDATION_TARGETS[i]);
        GazePoint raw = {.x = NAN, .y = NAN};
        if (!key)
            key = measure_target_or_retry(screen, target, &raw);
        validation->points[i] =
            (ValidationPoint){.target = target, .gaze = gaze_mapping_apply(mapping, raw)};
    }
    gaze_validation_score(validation, screen->context->geometry, screen->config->max_error_deg);
    return key != SCREEN_STOPPED;
}

/* A line from the target to a cross where gaze was. */
static void add_error(const GazeScreen *screen, Scene *scene, const ValidationPoint *point)
{
    double right = point->gaze.x - point->target.x;
    double up = point->gaze.y - point->target.y;
    if (!(hypot(right, up) < screen->context->geometry->width_px))
        return;
    GazePoint middle = {.x = point->target.x + right / 2, .y = point->target.y + up / 2};
    Shape line = create_shape(screen->context, SHAPE_BOX, middle, fmax(hypot(right, up), 1), 1);
    line.rotation = (float)-atan2(up, right);
    scene_add_shape(scene, line);
    double size = 2 * get_target_diameter_px(screen);
    Shape cross = create_shape(screen->context, SHAPE_CROSS, point->gaze, size, size);
    cross.stroke_px = 2;
    scene_add_shape(scene, cross);
}

GazeDecision gaze_screen_show_result(const GazeScreen *screen, const GazeValidation *validation)
{
    g_auto(Scene) scene = {.background = screen->context->background};
    g_autofree char *summary = gaze_validation_describe(validation);
    g_autofree char *text =
        g_strdup_printf("%s\n\n%s        Escape: quit", summary,
                        validation->passed ? "Space: continue        Enter: repeat"
                                           : "Space: repeat        Enter: continue anyway");
    message_screen_add_text(screen->context->display, &scene, text, 0.53, 0.77);
    for (int i = 0; i < GAZE_VALIDATION_TARGETS; i++) {
        add_target(screen, &scene, validation->points[i].target);
        add_error(screen, &scene, &validation->points[i]);
    }
    for (;;) {
        int key = message_screen_wait_for_press(screen->context->display, &scene, 0);
        if (key == KEY_ESC || key == SCREEN_STOPPED)
            return GAZE_DECISION_QUIT;
        bool is_space = message_screen_is_continue_key(key);
        if (is_space || key == KEY_ENTER)
            return is_space == validation->passed ? GAZE_DECISION_ACCEPT : GAZE_DECISION_REPEAT;
    }
}
