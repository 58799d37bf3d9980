#include "rig/check_peripherals.h"

#include "base/clock.h"
#include "devices/gaze/tracker.h"
#include "devices/lsl/outlet.h"
#include "math/statistics.h"

static constexpr int64_t DURATION_NS = NS_PER_S;
static constexpr int64_t POLL_INTERVAL_NS = 250 * NS_PER_US;

/* Slower samples count as blinks, and later ones make a gaze-contingent display lag visibly. */
static constexpr double MIN_RATE_HZ = 25;
static constexpr double MAX_LATENCY_MS = 50;

typedef struct {
    double rate_hz;
    double latency_ms; /* the median from a sample's stamp until it is available */
    double missing_fraction;
} GazeFigures;

static GazeFigures measure_tracker(GazeTracker *tracker)
{
    g_autoptr(GArray) latencies_ms = g_array_new(false, false, sizeof(double));
    int missing_count = 0;
    int64_t first_ns = 0;
    GazeSample sample = {};
    for (int64_t end_ns = clock_now_ns() + DURATION_NS; clock_now_ns() < end_ns;) {
        if (!gaze_tracker_pop_sample(tracker, &sample)) {
            clock_sleep_until(clock_now_ns() + POLL_INTERVAL_NS);
            continue;
        }
        first_ns = first_ns ? first_ns : sample.time_ns;
        missing_count += isnan(sample.raw.x) != 0;
        g_array_append_vals(latencies_ms, &(double){ns_to_ms(clock_now_ns() - sample.time_ns)}, 1);
    }
    int count = (int)latencies_ms->len;
    return (GazeFigures){
        .rate_hz = (count - 1.0) * NS_PER_S / (double)MAX(sample.time_ns - first_ns, 1),
        .latency_ms = statistics_compute_median((const double *)latencies_ms->data, count),
        .missing_fraction = (double)missing_count / count};
}

static void check_gaze(CheckResults *results, const GazeConfig *config)
{
    if (config->source == GAZE_SOURCE_MOUSE) {
        check_results_add(results, "gaze", CHECK_WARN,
                          "Name the tracker's LSL stream in the rig file's 'gaze'.",
                          "gaze is the mouse, not an eye tracker");
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GazeTracker) tracker = gaze_tracker_open(config, &error);
    if (!tracker) {
        check_results_add(results, "gaze", CHECK_FAIL, error->message, "no gaze samples");
        return;
    }
    GazeFigures figures = measure_tracker(tracker);
    CheckStatus status = check_pass_or(CHECK_WARN, figures.latency_ms <= MAX_LATENCY_MS);
    if (figures.rate_hz < MIN_RATE_HZ || gaze_tracker_is_lost(tracker))
        status = CHECK_FAIL;
    CheckResult *result = check_results_add(
        results, "gaze", status,
        "Raise the tracker's rate, make its connector push each sample at once, and use a cable.",
        "%.1f samples a second, %.1f ms after their stamps; no eye in %.0f%%", figures.rate_hz,
        figures.latency_ms, 100 * figures.missing_fraction);
    check_result_add_figure(result, "rate_hz", figures.rate_hz);
    check_result_add_figure(result, "latency_ms", figures.latency_ms);
    check_result_add_figure(result, "missing_fraction", figures.missing_fraction);
}

static void check_outlet(CheckResults *results, const char *name)
{
    g_autoptr(GError) error = NULL;
    LslOutlet *outlet = lsl_outlet_open(name, &error);
    check_results_add(results, "markers", check_pass_or(CHECK_FAIL, outlet),
                      outlet ? NULL : error->message, "the LSL outlet '%s' %s be opened", name,
                      outlet ? "can" : "cannot");
    lsl_outlet_close(outlet);
}

static void check_scanner_port(CheckResults *results, const ScannerConfig *config)
{
    g_autoptr(GError) error = NULL;
    Scanner *scanner = scanner_open(config, &error);
    check_results_add(results, "scanner", check_pass_or(CHECK_FAIL, scanner),
                      scanner ? NULL : error->message, "%s %s be opened", config->port,
                      scanner ? "can" : "cannot");
    scanner_close(scanner);
}

void check_peripherals(CheckResults *results, const Rig *rig)
{
    if (rig->gaze.source != GAZE_SOURCE_NONE)
        check_gaze(results, &rig->gaze);
    if (rig->markers.outlet_name)
        check_outlet(results, rig->markers.outlet_name);
    if (rig->scanner.port)
        check_scanner_port(results, &rig->scanner);
}
