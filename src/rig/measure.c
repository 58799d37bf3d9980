#include "rig/measure.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/plural.h"
#include "base/random.h"
#include "base/random_streams.h"
#include "calibration/drift.h"
#include "calibration/readings_file.h"
#include "rig/display_identity.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static constexpr double MAX_REFERENCE_CHANGE = 0.02;
static constexpr double EARLY_STOP_FALSE_ALARM_RATE = 0.002; /* for a whole measurement */
static constexpr double LEVEL_EPSILON = 1e-9;                /* the file has ten decimals */

enum { REFERENCE_INTERVAL = 10 };

/* The framebuffer represents each level exactly. */
static double get_level(int index, const MeasureOptions *options, int bits)
{
    double max_code = (1 << bits) - 1;
    return round(max_code * index / (options->level_count - 1)) / max_code;
}

/* Vector3: the drive levels of one pass. */
static GArray *list_drives(const MeasureOptions *options, int bits)
{
    GArray *drives = g_array_new(false, false, sizeof(Vector3));
    for (int i = 0; i < options->level_count; i++) {
        double level = get_level(i, options, bits);
        Vector3 gray = vector3_from_scalar(level);
        g_array_append_val(drives, gray);
        bool has_mixtures = i == options->level_count - 1 || i == options->level_count * 3 / 4;
        for (int gun = 0; gun < GUN_COUNT && options->with_color && i > 0; gun++) {
            Vector3 alone = {};
            alone.v[gun] = level;
            g_array_append_val(drives, alone);
            Vector3 other_two = vector3_add_scaled(gray, -1, alone);
            if (has_mixtures)
                g_array_append_val(drives, other_two);
        }
    }
    return drives;
}

/* Vector3: drive levels in the order of reading. They are shuffled passes, with a reference gray at
 * both ends and at regular intervals. */
static GArray *plan_drives(const MeasureOptions *options, int bits)
{
    g_autoptr(GArray) drives = list_drives(options, bits);
    Vector3 reference = vector3_from_scalar(get_level(options->level_count * 3 / 4, options, bits));
    Random random = random_stream(options->seed, STREAM_LEVEL_ORDER, 0);
    GArray *plan = g_array_new(false, false, sizeof(Vector3));
    for (int pass = 0; pass < options->repeat_count; pass++) {
        random_shuffle(&random, drives->data, drives->len, sizeof(Vector3));
        for (unsigned i = 0; i < drives->len; i++) {
            if (plan->len % REFERENCE_INTERVAL == 0)
                g_array_append_val(plan, reference);
            g_array_append_val(plan, g_array_index(drives, Vector3, i));
        }
    }
    return g_array_append_val(plan, reference);
}

/* A measurement in progress. */
typedef struct {
    LuminanceSampler *sampler;
    const GArray *plan;
    bool with_color;
    Readings *readings; /* in `colors`, even those of a gray measurement */
} MeasurementRun;

/* The gray readings so far, as a gray ramp. */
static Readings *extract_grays(const Readings *readings)
{
    Readings *grays = readings_new(readings->name);
    grays->provenance = provenance_copy(&readings->provenance);
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        const ColorReading *color = readings_get_color(readings, i);
        Reading gray = {
            .level = color->drive.v[0], .cd_m2 = light_get_cd_m2(color->light), .line = (int)i + 1};
        if (drive_is_gray(color->drive))
            g_array_append_val(grays->values, gray);
    }
    return grays;
}

/* Renames the file to "PREFIX-DATE.csv" in its directory, and returns the new path. */
static char *archive_file(const char *path, const char *prefix, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    for (int64_t time_s = g_get_real_time() / G_USEC_PER_SEC;; time_s++) {
        g_autofree char *date = g_strdelimit(clock_format_date(time_s), ":", '-');
        g_autofree char *target = g_strdup_printf("%s/%s-%s.csv", directory, prefix, date);
        if (!g_file_test(target, G_FILE_TEST_EXISTS))
            return file_commit(path, target, error) ? g_steal_pointer(&target) : NULL;
    }
}

static bool follows_plan(const Readings *readings, const GArray *plan)
{
    if (readings_count_colors(readings) > plan->len)
        return false;
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        Vector3 difference = vector3_add_scaled(readings_get_color(readings, i)->drive, -1,
                                                g_array_index(plan, Vector3, i));
        if (!(sqrt(vector3_dot(difference, difference)) < LEVEL_EPSILON))
            return false;
    }
    return true;
}

/* What differs from the saved measurement; NULL if nothing does. */
static const char *find_mismatch(const MeasurementRun *run, const Readings *saved)
{
    const Provenance *provenance = &run->readings->provenance;
    DisplayMatch match = display_identity_compare(&saved->provenance, &run->sampler->display->info);
    if (match != DISPLAY_MATCHES)
        return match == DISPLAY_MONITOR_DIFFERS ? "monitor" : "display mode";
    if (g_strcmp0(saved->provenance.instrument, provenance->instrument) != 0)
        return "photometer";
    if (g_strcmp0(saved->provenance.eye, provenance->eye) != 0)
        return "--eye";
    if (follows_plan(saved, run->plan))
        return NULL;
    return "--color, --level-count, --repeats, --seed or bit depth";
}

static bool load_saved_readings(const MeasurementRun *run, GError **error)
{
    const char *path = run->readings->name;
    g_autofree char *text = file_read_text(path, 64 * MEBIBYTE, error);
    g_autoptr(Readings) saved = text ? readings_parse_saved(path, text, error) : NULL;
    if (!saved)
        return false;
    const char *mismatch = find_mismatch(run, saved);
    if (mismatch)
        return fail_with_code(error, ERROR_CONFLICT,
                              "%s: this unfinished measurement used a different %s. Use the same "
                              "again, or pass --restart",
                              path, mismatch);
    g_array_unref(run->readings->colors);
    run->readings->colors = g_array_ref(saved->colors);
    log_info("Resuming after %u of %u readings.", readings_count_colors(saved), run->plan->len);
    return true;
}

static bool save_readings(const MeasurementRun *run, GError **error)
{
    if (readings_count_colors(run->readings) == 0) {
        remove(run->readings->name);
        return true;
    }
    g_autoptr(Readings) grays = extract_grays(run->readings);
    g_autofree char *text = readings_format_text(run->with_color ? run->readings : grays);
    return file_write_durably(run->readings->name, text, strlen(text), error);
}

/* Call it after each gray reading. An automatic measurement stops as soon as drift is certain. A
 * typed reading may be a typo, which can still be undone, so it only warns. */
static bool check_reference(const MeasurementRun *run, GError **error)
{
    g_autoptr(Readings) grays = extract_grays(run->readings);
    const Reading *first = readings_get(grays, 0);
    const Reading *last = readings_get(grays, grays->values->len - 1);
    if (fabs(last->level - first->level) > LEVEL_EPSILON ||
        !(fabs(last->cd_m2 / first->cd_m2 - 1) > MAX_REFERENCE_CHANGE))
        return true;
    if (!run->sampler->photometer) {
        log_warning("this level read %.4g cd/m² at first; undo if %.4g is a typo", first->cd_m2,
                    last->cd_m2);
        return true;
    }
    double test_count = (double)run->plan->len / REFERENCE_INTERVAL;
    if (drift_check(grays, EARLY_STOP_FALSE_ALARM_RATE / test_count, NULL))
        return true;
    return fail_with_code(error, ERROR_CHECK_FAILED,
                          "the display drifted: the reference level read %.4g cd/m² at first and "
                          "%.4g now. Let it warm up, then start again with --restart",
                          first->cd_m2, last->cd_m2);
}

static void log_reading(const char *label, const ColorReading *reading)
{
    const double *drive = reading->drive.v;
    g_autofree char *level =
        drive_is_gray(reading->drive)
            ? g_strdup_printf("%.3f", drive[0])
            : g_strdup_printf("[%.3f, %.3f, %.3f]", drive[0], drive[1], drive[2]);
    double cd_m2 = light_get_cd_m2(reading->light);
    if (isnan(cd_m2))
        log_info("%s: level %s is below the photometer's range", label, level);
    else
        log_info("%s: level %s gives %.4g cd/m²", label, level, cd_m2);
}

/* Appends the next reading of the plan or, on undo, removes the last. */
static bool take_reading(const MeasurementRun *run, GError **error)
{
    unsigned count = readings_count_colors(run->readings);
    TestPatch patch = {.kind = PATCH_DRIVE_LEVEL,
                       .levels = g_array_index(run->plan, Vector3, count),
                       .with_color = run->with_color};
    g_autofree char *label = g_strdup_printf("Patch %u of %u", count + 1, run->plan->len);
    Measurement measurement = {};
    SampleStatus status = luminance_sampler_read(run->sampler, &patch, label, &measurement, error);
    if (status == SAMPLE_UNDO) {
        g_array_set_size(run->readings->colors, MAX(count, 1) - 1);
        return true;
    }
    if (status == SAMPLE_FAILED)
        return false;
    ColorReading reading = {
        .drive = patch.levels,
        .light = measurement.light,
        .spectrum = measurement.spectrum ? g_array_copy((Spectrum *)measurement.spectrum) : NULL};
    readings_add_color(run->readings, reading);
    log_reading(label, &reading);
    return !drive_is_gray(reading.drive) || check_reference(run, error);
}

static bool take_readings(const MeasurementRun *run, GError **error)
{
    while (readings_count_colors(run->readings) < run->plan->len) {
        unsigned saved_count = readings_count_colors(run->readings);
        if (!take_reading(run, error)) {
            log_info("%u reading%s saved in %s; the same command resumes.", saved_count,
                     plural_select(saved_count, " is", "s are"), run->readings->name);
            return false;
        }
        if (!save_readings(run, error))
            return false;
    }
    return true;
}

char *measure_display(LuminanceSampler *sampler, const char *study_directory,
                      const MeasureOptions *options, GError **error)
{
    const DisplayInfo *info = &sampler->display->info;
    g_autofree char *directory = g_build_filename(study_directory, "calibration", NULL);
    g_autofree char *path = g_build_filename(directory, "unfinished.csv", NULL);
    g_autoptr(GArray) plan = plan_drives(options, info->bits);
    g_autoptr(Readings) readings = readings_new(path);
    readings->provenance = (Provenance){
        .monitor = g_strdup(info->monitor),
        .mode = g_strdup(info->mode_name),
        .instrument = g_strdup(luminance_sampler_get_instrument(sampler)),
        .date = clock_format_current_date(),
        .eye = g_strdup(eye_get_name(info->output_format.calibrated_eye)),
    };
    MeasurementRun run = {
        .sampler = sampler, .plan = plan, .with_color = options->with_color, .readings = readings};
    if (!file_make_directory(directory, error))
        return NULL;
    bool has_unfinished = g_file_test(path, G_FILE_TEST_EXISTS);
    if (has_unfinished && options->restart) {
        g_autofree char *archived_path = archive_file(path, "abandoned", error);
        if (!archived_path)
            return NULL;
    } else if (has_unfinished && !load_saved_readings(&run, error)) {
        return NULL;
    }
    if (!take_readings(&run, error))
        return NULL;
    return archive_file(path, "readings", error);
}
