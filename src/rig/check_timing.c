#include "rig/check_timing.h"

#include "base/clock.h"
#include "base/plural.h"
#include "base/random.h"
#include "base/random_streams.h"
#include "devices/photodiode.h"
#include "math/statistics.h"
#include "rig/message_screen.h"

#include <linux/input-event-codes.h>

static constexpr double MAX_MISSED_FRACTION = 0.01;
static constexpr double MAX_JITTER_MS = 0.5;

enum { LOAD_IMAGE_SIZE = 256, LOAD_BOX_COUNT = 62, WARM_UP_FRAME_COUNT = 6, FLASH_COUNT = 20 };

/* Returns false if the user cancels. */
static bool present_frame(DisplayDevice *display, Scene *scene, Flip *flip)
{
    scene->noise_seed++;
    display->present(display, scene, flip);
    InputEvent event;
    while (display_read_input(display, &event))
        if (event.fault == FAULT_STOPPED || (event.kind == INPUT_PRESS && event.key == KEY_ESC))
            return false;
    return true;
}

static void add_drawing_load(DisplayDevice *display, Scene *scene)
{
    Random random = random_stream(0, STREAM_TIMING_LOAD, 0);
    g_autoptr(Image) noise = image_new(LOAD_IMAGE_SIZE, LOAD_IMAGE_SIZE);
    for (size_t i = 0; i < image_count_pixels(noise); i++)
        noise->pixels[i] = (uint16_t)random_bits(&random);
    display->load_image(display, SCREEN_IMAGE_SLOT, noise);
    message_screen_add_text(display, scene, "Counting flips…", 0, 0.2);
    ViewSize view = display_get_view_size(&display->info);
    int size = view.height_px / 2;
    int left = (view.width_px - size) / 2;
    scene_add_shape(scene, (Shape){.kind = SHAPE_IMAGE,
                                   .box = rect_from_pixels(left, size / 2, size, size),
                                   .slot = SCREEN_IMAGE_SLOT});
    for (int i = 0; i < LOAD_BOX_COUNT; i++) {
        Rect box = rect_from_pixels(left + i * size / LOAD_BOX_COUNT, size * 8 / 5, 4, 4);
        scene_add_shape(scene, (Shape){.kind = SHAPE_BOX, .box = box});
    }
}

typedef struct {
    int flip_count;             /* made, which is fewer than planned if they are slow */
    int missed_count;           /* of those: later than the next refresh */
    int untimed_count;          /* of those: without a trusted time, so possibly missed */
    GArray *interval_errors_ms; /* double: of each interval of one refresh */
} FlipCounts;

static void count_flip(FlipCounts *counts, const Flip *flip, const Flip *previous,
                       int64_t period_ns)
{
    counts->flip_count++;
    if (!flip->trusted) {
        counts->untimed_count++;
    } else if (flip->refresh != previous->refresh + 1) {
        counts->missed_count++;
    } else if (previous->trusted) {
        double error_ms = ns_to_ms(flip->time_ns - previous->time_ns - period_ns);
        g_array_append_val(counts->interval_errors_ms, error_ms);
    }
}

static void report_flips(CheckResults *results, const FlipCounts *counts)
{
    const GArray *errors_ms = counts->interval_errors_ms;
    double jitter_ms = statistics_compute_sd((const double *)errors_ms->data, (int)errors_ms->len);
    g_autoptr(GString) summary = g_string_new(NULL);
    g_string_printf(summary, "%d of %d flip%s missed under drawing load", counts->missed_count,
                    counts->flip_count, plural_suffix(counts->flip_count));
    if (counts->untimed_count)
        g_string_append_printf(summary, ", and %d without a reliable time", counts->untimed_count);
    g_string_append_printf(summary, " (limit %g%%); ", 100 * MAX_MISSED_FRACTION);
    if (isnan(jitter_ms))
        g_string_append(summary, "too few were on time to measure jitter");
    else
        g_string_append_printf(summary, "intervals have an SD of %.3f ms (limit %g)", jitter_ms,
                               MAX_JITTER_MS);

    int failed_count = counts->missed_count + counts->untimed_count;
    bool passed =
        failed_count <= MAX_MISSED_FRACTION * counts->flip_count && jitter_ms <= MAX_JITTER_MS;
    CheckResult *result =
        check_results_add(results, "flips", check_pass_or(CHECK_FAIL, passed),
                          "close other programs, and allow real-time priority", "%s", summary->str);
    check_result_add_count(result, "flips", counts->flip_count);
    check_result_add_count(result, "missed", counts->missed_count);
    check_result_add_count(result, "untimed", counts->untimed_count);
    check_result_add_figure(result, "jitter_ms", jitter_ms);
}

bool check_flips(CheckResults *results, DisplayDevice *display, double duration_s, bool dither)
{
    g_auto(Scene) scene = {.background = rgb_from_gray(0.5), .dither = dither};
    add_drawing_load(display, &scene);
    Flip previous = {};
    for (int i = 0; i < WARM_UP_FRAME_COUNT; i++)
        if (!present_frame(display, &scene, &previous))
            return false;

    int64_t period_ns = display->info.vsync.period_ns;
    int planned_count = MAX((int)(duration_s * 1e9 / (double)period_ns), 2);
    int64_t deadline_ns = clock_now_ns() + (int64_t)((duration_s + 1) * 1e9);
    g_autoptr(GArray) errors_ms =
        g_array_sized_new(false, false, sizeof(double), (unsigned)planned_count);
    FlipCounts counts = {.interval_errors_ms = errors_ms};
    while (counts.flip_count < planned_count && clock_now_ns() < deadline_ns) {
        Flip flip;
        if (!present_frame(display, &scene, &flip))
            return false;
        count_flip(&counts, &flip, &previous, period_ns);
        previous = flip;
    }
    report_flips(results, &counts);
    return true;
}

typedef struct {
    Flip onset, offset;
} Flash;

/* Shows the patch white or black for `frame_count` frames, and returns the first flip. */
static bool hold_patch(DisplayDevice *display, Scene *scene, bool is_white, int frame_count,
                       Flip *first_flip)
{
    scene->has_stimulus = is_white;
    Flip later_flip;
    for (int i = 0; i < frame_count; i++)
        if (!present_frame(display, scene, i == 0 ? first_flip : &later_flip))
            return false;
    return true;
}

/* edges_ns[2 * FLASH_COUNT] are the photodiode's times of each onset and offset. */
static void report_flashes(CheckResults *results, const DisplayInfo *info, const Rig *rig,
                           const Flash *flashes, const int64_t *edges_ns)
{
    double lags_ms[FLASH_COUNT];
    double duration_errors_ms[FLASH_COUNT];
    int count = 0;
    int64_t scan_ns = info->scan_ns * (rig->patch_y + rig->patch_size / 2) / info->height_px;
    for (const Flash *flash = flashes; flash < flashes + FLASH_COUNT; flash++, edges_ns += 2) {
        if (!flash->onset.trusted || !flash->offset.trusted)
            continue;
        int64_t logged_duration_ns = flash->offset.time_ns - flash->onset.time_ns;
        lags_ms[count] = ns_to_ms(edges_ns[0] - flash->onset.time_ns - scan_ns);
        duration_errors_ms[count] = ns_to_ms(edges_ns[1] - edges_ns[0] - logged_duration_ns);
        count++;
    }
    if (count < FLASH_COUNT / 2) {
        check_results_add(results, "photodiode", CHECK_FAIL, "fix the 'flips' check first",
                          "only %d of %d flashes had reliable flip times", count, FLASH_COUNT);
        return;
    }
    double lag_ms = statistics_compute_median(lags_ms, count);
    double duration_error_ms = statistics_compute_median(duration_errors_ms, count);
    double half_frame_ms = ns_to_ms(info->vsync.period_ns) / 2;
    int outlier_count = 0;
    for (int i = 0; i < count; i++)
        outlier_count += fabs(lags_ms[i] - lag_ms) > half_frame_ms ||
                         fabs(duration_errors_ms[i] - duration_error_ms) > half_frame_ms;

    CheckStatus status = check_pass_or(CHECK_WARN, fabs(lag_ms) < half_frame_ms);
    const char *remedy = "response times are too long by this lag; turn off triple buffering and "
                         "the monitor's picture processing";
    if (outlier_count > 0 || fabs(duration_error_ms) >= 2 * half_frame_ms) {
        status = CHECK_FAIL;
        remedy = "frames are dropped or repeated between the flip and the screen; turn off the "
                 "compositor and the monitor's picture processing";
    }
    CheckResult *result = check_results_add(
        results, "photodiode", status, remedy,
        "light follows the logged onset by %.2f ms (SD %.2f), and lasts %+.2f ms (SD %.2f) against "
        "the log; %d of %d flashes were off by a frame",
        lag_ms, statistics_compute_sd(lags_ms, count), duration_error_ms,
        statistics_compute_sd(duration_errors_ms, count), outlier_count, count);
    check_result_add_figure(result, "lag_ms", lag_ms);
    check_result_add_figure(result, "duration_error_ms", duration_error_ms);
}

bool check_photodiode(CheckResults *results, DisplayDevice *display, const Rig *rig)
{
    static const int flash_frame_counts[] = {1, 2, 3, 6};
    const char *remedy = "put the sensor on the patch, and check its port and threshold";
    g_autoptr(GError) error = NULL;
    g_autoptr(Photodiode) photodiode =
        photodiode_open(rig->photodiode.port, rig->photodiode.baud, &error);
    if (!photodiode) {
        check_results_add(results, "photodiode", CHECK_FAIL, remedy, "%s", error->message);
        return true;
    }
    g_auto(Scene) scene = {.background = rgb_from_gray(0.5)};
    message_screen_add_text(display, &scene, "Measuring with the photodiode…", 0, 1);
    int gap_frame_count = (int)(120 * NS_PER_MS / display->info.vsync.period_ns);
    /* Opening its port resets an Arduino, which then takes up to two seconds to boot. */
    if (!hold_patch(display, &scene, false, 18 * gap_frame_count, &(Flip){}))
        return false;
    const int64_t *edges_ns = NULL;
    int first_edge = photodiode_get_edges(photodiode, &edges_ns);
    Flash flashes[FLASH_COUNT] = {};
    for (size_t i = 0; i < FLASH_COUNT; i++) {
        int frame_count = flash_frame_counts[i % G_N_ELEMENTS(flash_frame_counts)];
        if (!hold_patch(display, &scene, true, frame_count, &flashes[i].onset) ||
            !hold_patch(display, &scene, false, gap_frame_count, &flashes[i].offset))
            return false;
    }
    /* Wait for the last edge from a monitor that lags. */
    if (!hold_patch(display, &scene, false, 2 * gap_frame_count, &(Flip){}))
        return false;
    int edge_count = photodiode_get_edges(photodiode, &edges_ns) - first_edge;
    if (edge_count == 2 * FLASH_COUNT)
        report_flashes(results, &display->info, rig, flashes, edges_ns + first_edge);
    else
        check_results_add(results, "photodiode", CHECK_FAIL, remedy,
                          "it sent %d edge%s for %d flashes; expected %d", edge_count,
                          plural_suffix(edge_count), FLASH_COUNT, 2 * FLASH_COUNT);
    return true;
}
