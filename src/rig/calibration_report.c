#include "rig/calibration_report.h"

#include "base/clock.h"
#include "base/file.h"
#include "plot/html.h"
#include "rig/color_report.h"
#include "store/calibrations.h"

#include <inttypes.h>

#define LUMINANCE_LABEL "Luminance (cd/m²)"
#define ERROR_LABEL "Error (% of range)"

static void add_points(Figure *figure, const double *x, const double *y, int count, Series series)
{
    series.x = x;
    series.y = y;
    series.count = count;
    figure_add_series(figure, &series);
}

static const char *get_text_or_placeholder(const char *text)
{
    return text ? text : "not stated";
}

/* "2027-01-02 14:16 UTC", which the caller frees. */
static char *format_date(const char *iso_date)
{
    g_autoptr(GDateTime) date = clock_parse_date(get_text_or_placeholder(iso_date));
    return date ? g_date_time_format(date, "%F %R %Z") : g_strdup("an unknown date");
}

static void start_row(HtmlDocument *document, const char *name)
{
    html_add_row(document);
    html_add_cell(document, HTML_HEADER_CELL, "%s", name);
}

static void add_text_row(HtmlDocument *document, const char *name, const char *text)
{
    start_row(document, name);
    html_add_cell(document, HTML_DATA_CELL, "%s", get_text_or_placeholder(text));
}

/* Of a ramp of 256 luminances. */
static int count_ramp_codes(const Calibration *calibration, int bits)
{
    GammaTable table;
    calibration_get_table(calibration, &table);
    uint16_t ramp[256];
    for (size_t i = 0; i < G_N_ELEMENTS(ramp); i++)
        ramp[i] = (uint16_t)(257 * i);
    int luminance_count = 0;
    return gamma_table_count_codes(&table, bits, ramp, G_N_ELEMENTS(ramp), &luminance_count);
}

static void add_summary(HtmlDocument *document, const Calibration *calibration)
{
    const Provenance *provenance = &calibration->provenance;
    g_autofree char *date = format_date(provenance->date);
    add_text_row(document, "Monitor", provenance->monitor);
    add_text_row(document, "Mode", provenance->mode);
    if (provenance->eye)
        add_text_row(document, "Eye", provenance->eye);
    add_text_row(document, "Instrument", provenance->instrument);
    add_text_row(document, "Model", curve_model_get_name(calibration->model));
    add_text_row(document, "Measured", date);
    start_row(document, "Luminance");
    html_add_cell(document, HTML_DATA_CELL, "%.4g to %.4g cd/m², mean grey %.4g",
                  calibration->min_cd_m2, calibration->max_cd_m2,
                  (calibration->min_cd_m2 + calibration->max_cd_m2) / 2);
    start_row(document, "Drift while measuring");
    if (isfinite(calibration->drift_bound))
        html_add_cell(document, HTML_DATA_CELL, "under %.2f%% (95%% confidence)",
                      100 * calibration->drift_bound);
    else
        html_add_cell(document, HTML_DATA_CELL,
                      "unknown: this order of readings cannot reveal drift");
    start_row(document, "Usable drive levels");
    html_add_cell(document, HTML_DATA_CELL, "%.3f to %.3f", calibration->min_level,
                  calibration->max_level);
    start_row(document, "Luminances for 256 values");
    html_add_cell(document, HTML_DATA_CELL, "%d at 8 bits, %d at 10 bits (without dithering)",
                  count_ramp_codes(calibration, 8), count_ramp_codes(calibration, 10));
}

static void add_readings_figure(HtmlDocument *document, const Calibration *calibration)
{
    double range = calibration->max_cd_m2 - calibration->min_cd_m2;
    double fitted_cd_m2[GAMMA_TABLE_SIZE];
    for (int i = 0; i < GAMMA_TABLE_SIZE; i++)
        fitted_cd_m2[i] = calibration->min_cd_m2 + range * i / (GAMMA_TABLE_SIZE - 1);
    int count = calibration->level_count;
    g_autofree double *levels = g_new(double, count);
    g_autofree double *cd_m2 = g_new(double, count);
    g_autofree double *sd = g_new(double, count);
    for (int i = 0; i < count; i++) {
        levels[i] = calibration->levels[i].level;
        cd_m2[i] = calibration->levels[i].cd_m2;
        sd[i] = calibration->levels[i].sd;
    }
    g_autoptr(Figure) figure = figure_new("Drive level", LUMINANCE_LABEL);
    add_points(figure, calibration->drive, fitted_cd_m2, GAMMA_TABLE_SIZE,
               (Series){.label = "Fit", .style = SERIES_LINE, .color = PLOT_BLUE});
    add_points(figure, levels, cd_m2, count,
               (Series){.label = "Readings", .style = SERIES_CIRCLES, .error = sd});
    html_add_figure(document, figure, "readings",
                    "Mean reading at each level (bars: SD of repeats), and the curve that the "
                    "table inverts.");
}

static void add_residuals_figure(HtmlDocument *document, const Calibration *calibration)
{
    static const Series styles[GRAY_MODEL_COUNT] = {
        [CURVE_POWER] = {.label = "Power law",
                         .style = SERIES_OPEN_SQUARES,
                         .color = PLOT_VERMILION},
        [CURVE_MONOTONE] = {.label = "Monotone curve", .style = SERIES_CIRCLES, .color = PLOT_BLUE},
    };
    int count = calibration->level_count;
    g_autofree double *levels = g_new(double, count);
    g_autofree double *errors_percent = g_new(double, count);
    g_autoptr(Figure) figure = figure_new("Drive level", ERROR_LABEL);
    figure_set_reference_line(figure, 0);
    for (CurveModel model = 0; (int)model < GRAY_MODEL_COUNT; model++) {
        for (int i = 0; i < count; i++) {
            levels[i] = calibration->levels[i].level;
            errors_percent[i] = 100 * calibration->levels[i].errors[model];
        }
        add_points(figure, levels, errors_percent, count, styles[model]);
    }
    html_add_figure(document, figure, "residuals",
                    "Each level's reading minus what a fit to the other levels predicts.");
}

static void add_model_table(HtmlDocument *document, const Calibration *calibration)
{
    html_add_header_row(document, "Model|RMS error|Worst error");
    for (CurveModel model = 0; (int)model < GRAY_MODEL_COUNT; model++) {
        const char *name = curve_model_get_name(model);
        html_add_row(document);
        if (model == CURVE_POWER)
            html_add_cell(document, HTML_DATA_CELL, "%s, gamma %.3f", name,
                          calibration->power_law.gamma);
        else
            html_add_cell(document, HTML_DATA_CELL, "%s", name);
        html_add_cell(document, HTML_DATA_CELL, "%.2f%%", 100 * calibration->errors[model].rms);
        html_add_cell(document, HTML_DATA_CELL, "%.2f%%", 100 * calibration->errors[model].max);
    }
}

static void add_verification_figures(HtmlDocument *document, const Verification *verification)
{
    int count = verification->level_count;
    double levels[VERIFICATION_MAX_LEVELS] = {};
    double expected_cd_m2[VERIFICATION_MAX_LEVELS] = {};
    double cd_m2[VERIFICATION_MAX_LEVELS] = {};
    double errors_percent[VERIFICATION_MAX_LEVELS] = {};
    for (int i = 0; i < count; i++) {
        levels[i] = verification->levels[i].level;
        expected_cd_m2[i] = verification->levels[i].expected_cd_m2;
        cd_m2[i] = verification->levels[i].cd_m2;
        errors_percent[i] = 100 * verification->levels[i].error;
    }
    g_autoptr(Figure) luminances = figure_new("Stimulus value", LUMINANCE_LABEL);
    add_points(luminances, levels, expected_cd_m2, count,
               (Series){.label = "Expected", .color = PLOT_BLUE});
    add_points(luminances, levels, cd_m2, count,
               (Series){.label = "Measured", .style = SERIES_CIRCLES});
    html_add_figure(document, luminances, "corrected", "Luminance through the gamma table.");

    g_autoptr(Figure) errors = figure_new("Stimulus value", ERROR_LABEL);
    figure_set_band(errors, -100 * verification->tolerance, 100 * verification->tolerance);
    figure_set_reference_line(errors, 0);
    add_points(errors, levels, errors_percent, count, (Series){.style = SERIES_CIRCLES});
    html_add_figure(document, errors, "corrected-errors",
                    "Measured minus expected; the band is the tolerance.");
}

static void add_verification(HtmlDocument *document, const Verification *verification)
{
    g_autofree char *date = format_date(verification->date);
    html_add_text(document, verification->passed ? HTML_PARAGRAPH : HTML_ALERT,
                  "%s on %s, at %d bits %s dithering: the worst error was %.2f%% of the range, "
                  "against a tolerance of %g%%.",
                  verification->passed ? "Passed" : "Failed", date, verification->bits,
                  verification->dither ? "with" : "without", 100 * verification->max_error,
                  100 * verification->tolerance);
    add_verification_figures(document, verification);
    if (!verification->quick)
        html_add_text(
            document, HTML_PARAGRAPH,
            "One-pixel gratings of full contrast differ from plain grey by %+.2f%% of the "
            "range (horizontal) and %+.2f%% (vertical). On a CRT, a darker vertical grating "
            "means that neighbouring pixels interact, which biases fine detail and dithering.",
            100 * verification->horizontal_grating_error,
            100 * verification->vertical_grating_error);
    if (verification->color.count > 0)
        color_report_add_verification(document, verification);
    if (!verification->has_uniformity)
        return;
    html_add_text(document, HTML_PARAGRAPH, "Luminance across the screen, against the centre's:");
    for (int i = 0; i < UNIFORMITY_POSITION_COUNT; i++) {
        if (i % UNIFORMITY_GRID_SIZE == 0)
            html_add_row(document);
        html_add_cell(document, HTML_DATA_CELL, "%.1f%%", 100 * verification->uniformity[i]);
    }
}

/* A measurement or, if `verification` is not NULL, a verification. */
typedef struct {
    const Calibration *calibration;
    const Verification *verification;
    const char *date;
    double white_cd_m2;
} HistoryEvent;

static GArray *list_events(const GPtrArray *calibrations)
{
    GArray *events = g_array_new(false, false, sizeof(HistoryEvent));
    for (unsigned i = 0; i < calibrations->len; i++) {
        const Calibration *calibration = calibrations->pdata[i];
        HistoryEvent event = {
            .calibration = calibration,
            .date = calibration->provenance.date,
            .white_cd_m2 = calibration->max_cd_m2,
        };
        g_array_append_val(events, event);
        for (unsigned j = 0; j < calibration->verifications->len; j++) {
            const Verification *verification = calibration->verifications->pdata[j];
            event.verification = verification;
            event.date = verification->date;
            event.white_cd_m2 = verification->levels[MAX(verification->level_count, 1) - 1].cd_m2;
            g_array_append_val(events, event);
        }
    }
    return events;
}

static void add_event_row(HtmlDocument *document, const HistoryEvent *event)
{
    const Provenance *provenance = &event->calibration->provenance;
    const Verification *verification = event->verification;
    g_autofree char *date = format_date(event->date);
    html_add_row(document);
    html_add_cell(document, HTML_DATA_CELL, "%s", date);
    html_add_cell(document, HTML_DATA_CELL, "%" PRId64, event->calibration->id);
    html_add_cell(document, HTML_DATA_CELL, "%s", get_text_or_placeholder(provenance->monitor));
    html_add_cell(document, HTML_DATA_CELL, "%s", get_text_or_placeholder(provenance->mode));
    html_add_cell(document, HTML_DATA_CELL, "%.4g", event->white_cd_m2);
    if (verification)
        html_add_cell(document, HTML_DATA_CELL, "%s %s: worst error %.2f%%",
                      verification->quick ? "quick check" : "verification",
                      verification->passed ? "passed" : "FAILED", 100 * verification->max_error);
    else
        html_add_cell(document, HTML_DATA_CELL, "%s%sfit, gamma %.2f",
                      provenance->synthetic ? "synthetic " : "",
                      event->calibration->color ? "colour " : "",
                      event->calibration->power_law.gamma);
}

static void add_history_figure(HtmlDocument *document, const GArray *events, const char *monitor)
{
    g_autofree double *days = g_new(double, events->len);
    g_autofree double *fitted_cd_m2 = g_new(double, events->len);
    g_autofree double *verified_cd_m2 = g_new(double, events->len);
    int count = 0;
    double earliest_day = 0;
    for (unsigned i = 0; i < events->len; i++) {
        const HistoryEvent *event = &g_array_index(events, HistoryEvent, i);
        if (g_strcmp0(event->calibration->provenance.monitor, monitor) != 0)
            continue;
        days[count] = -clock_get_days_since(event->date);
        fitted_cd_m2[count] = event->verification ? NAN : event->white_cd_m2;
        verified_cd_m2[count] = event->verification ? event->white_cd_m2 : NAN;
        earliest_day = fmin(earliest_day, days[count]);
        count++;
    }
    /* A single day shows no trend. */
    if (count < 2 || earliest_day > -1)
        return;
    g_autoptr(Figure) figure = figure_new("Days from this report", "White (cd/m²)");
    add_points(
        figure, days, fitted_cd_m2, count,
        (Series){.label = "Calibration", .style = SERIES_OPEN_SQUARES, .color = PLOT_VERMILION});
    add_points(figure, days, verified_cd_m2, count,
               (Series){.label = "Verification", .style = SERIES_CIRCLES});
    html_add_figure(document, figure, "history",
                    "This monitor's brightest usable luminance over time.");
}

static void add_history(HtmlDocument *document, const GPtrArray *calibrations, const char *monitor)
{
    g_autoptr(GArray) events = list_events(calibrations);
    html_add_header_row(document, "Date|Number|Monitor|Mode|White (cd/m²)|Event");
    for (unsigned i = 0; i < events->len; i++)
        add_event_row(document, &g_array_index(events, HistoryEvent, i));
    add_history_figure(document, events, monitor);
}

static HtmlDocument *build_document(const Calibration *calibration, const GPtrArray *calibrations)
{
    g_autofree char *title = g_strdup_printf("Calibration %" PRId64, calibration->id);
    HtmlDocument *document = html_new(title);
    if (calibration->provenance.synthetic)
        html_add_text(document, HTML_ALERT,
                      "Synthetic: no monitor was measured, so 'tachisto run' will not use it.");
    const Verification *last = calibration_get_last_verification(calibration, false);
    const Verification *last_full = calibration_get_last_verification(calibration, true);
    CalibrationStatus status = calibration_get_status(calibration);
    if (status == CALIBRATION_FAILED)
        html_add_text(document, HTML_ALERT, "A verification failed, so sessions refuse it.");
    if (status == CALIBRATION_UNVERIFIED && !calibration->provenance.synthetic)
        html_add_text(document, HTML_ALERT,
                      "Its readings cannot rule out drift, so sessions refuse it until a "
                      "verification passes.");
    add_summary(document, calibration);
    if (calibration->level_count > 0) {
        html_add_text(document, HTML_HEADING, "Readings and fit");
        add_readings_figure(document, calibration);
        add_residuals_figure(document, calibration);
        add_model_table(document, calibration);
    }
    if (calibration->color)
        color_report_add_guns(document, calibration->color);
    html_add_text(document, HTML_HEADING, "After correction");
    if (last)
        add_verification(document, last_full ? last_full : last);
    else
        html_add_text(document, HTML_ALERT, "Not verified yet. Run: tachisto calibrate verify");
    html_add_text(document, HTML_HEADING, "History");
    add_history(document, calibrations, calibration->provenance.monitor);
    return document;
}

char *calibration_report_write(Study *study, int64_t id, const char *output_path, bool force,
                               GError **error)
{
    g_autoptr(Calibration) calibration = calibrations_load(study, id, error);
    if (!calibration)
        return NULL;
    g_autoptr(GPtrArray) calibrations = calibrations_load_all(study, error);
    if (!calibrations)
        return NULL;
    g_autofree char *path = g_strdup(output_path);
    if (path) {
        if (!file_check_output_path(path, force, error))
            return NULL;
    } else {
        /* The study's copy derives from the database alone, so it may be replaced. */
        g_autofree char *directory =
            g_build_filename(study_get_directory(study), "calibration", NULL);
        if (!file_make_directory(directory, error))
            return NULL;
        path = g_strdup_printf("%s/report-%" PRId64 ".html", directory, calibration->id);
    }
    g_autoptr(HtmlDocument) document = build_document(calibration, calibrations);
    return html_write(document, path, error) ? g_steal_pointer(&path) : NULL;
}
