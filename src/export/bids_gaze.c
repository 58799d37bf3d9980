#include "export/bids_gaze.h"

#include "base/clock.h"

#include <zlib.h>

/* A longer interval between samples is a pause, and does not count for the sampling frequency. */
static constexpr int64_t MAX_SAMPLE_INTERVAL_NS = 100 * NS_PER_MS;

typedef struct {
    gzFile file;
    GString *row;
    int64_t origin_ns;
    int64_t first_ns, last_ns; /* 0 before the first sample */
    int64_t interval_sum_ns, interval_count;
} GazeTable;

static void append_number(GString *row, double value)
{
    if (isfinite(value))
        g_string_append_printf(row, "\t%.3f", value);
    else
        g_string_append(row, "\tn/a");
}

static void write_sample(void *context, const GazeSample *sample)
{
    GazeTable *table = context;
    int64_t interval_ns = sample->time_ns - table->last_ns;
    if (!table->first_ns) {
        table->first_ns = sample->time_ns;
    } else if (interval_ns <= MAX_SAMPLE_INTERVAL_NS) {
        table->interval_sum_ns += interval_ns;
        table->interval_count++;
    }
    table->last_ns = sample->time_ns;
    g_string_printf(table->row, "%.6f", (double)(sample->time_ns - table->origin_ns) / NS_PER_S);
    append_number(table->row, sample->position.x);
    append_number(table->row, sample->position.y);
    append_number(table->row, sample->pupil);
    g_string_append_c(table->row, '\n');
    gzputs(table->file, table->row->str);
}

static bool has_geometry(const RunDisplay *display)
{
    return display->width_mm > 0 && display->distance_mm > 0;
}

static void add_column(json_t *sidecar, const char *name, const char *unit, const char *meaning)
{
    json_array_append_new(json_object_get(sidecar, "Columns"), json_string(name));
    json_object_set_new(sidecar, name, json_pack("{ss ss}", "Description", meaning, "Units", unit));
}

static json_t *describe_table(const GazeTable *table, const SittingPeripherals *sitting)
{
    double rate_hz =
        (double)table->interval_count * NS_PER_S / (double)MAX(table->interval_sum_ns, 1);
    /* BIDS allows "gaze-on-screen" only with the screen's size and distance. */
    json_t *sidecar = json_pack("{ss ss ss sf sf s[]}", "PhysioType", "eyetrack", "RecordedEye",
                                sitting->eye, "SampleCoordinateSystem",
                                has_geometry(&sitting->display) ? "gaze-on-screen" : "custom",
                                "SamplingFrequency", round(rate_hz * 100) / 100, "StartTime",
                                (double)(table->first_ns - table->origin_ns) / NS_PER_S, "Columns");
    add_column(sidecar, "timestamp", "s",
               "On the time axis of the events' onsets. Pauses and breaks have no samples");
    add_column(sidecar, "x_coordinate", "pixel", "Right of the screen's center");
    add_column(sidecar, "y_coordinate", "pixel", "Above the screen's center");
    add_column(sidecar, "pupil_size", "arbitrary", "The area or diameter that the tracker reports");
    if (isfinite(sitting->max_error_deg))
        json_object_update_new(
            sidecar, json_pack("{sf sf}", "AverageCalibrationError", sitting->mean_error_deg,
                               "MaximalCalibrationError", sitting->max_error_deg));
    return sidecar;
}

json_t *bids_gaze_write_table(Study *study, const SittingPeripherals *sitting, int64_t origin_ns,
                              const char *path, GError **error)
{
    g_autoptr(GString) row = g_string_new(NULL);
    GazeTable table = {.file = gzopen(path, "wbe"), .row = row, .origin_ns = origin_ns};
    int status = Z_ERRNO;
    if (table.file) {
        peripheral_log_scan_gaze(study, sitting, write_sample, &table);
        gzerror(table.file, &status);
        if (gzclose(table.file) != Z_OK)
            status = Z_ERRNO;
    }
    if (status == Z_OK)
        return describe_table(&table, sitting);
    fail_errno(error, "%s", path);
    return NULL;
}

json_t *bids_gaze_describe_screen(const RunDisplay *display)
{
    json_t *screen = json_pack("{s[ss] s[ii] sf}", "ScreenOrigin", "center", "center",
                               "ScreenResolution", display->width_px, display->height_px,
                               "ScreenRefreshRate", (double)NS_PER_S / (double)display->period_ns);
    if (has_geometry(display))
        json_object_update_new(screen, json_pack("{s[ff] sf}", "ScreenSize",
                                                 display->width_mm / 1e3, display->height_mm / 1e3,
                                                 "ScreenDistance", display->distance_mm / 1e3));
    return screen;
}
