/* The `calibrate` commands. */
#include "base/file.h"
#include "base/log.h"
#include "calibration/calibration_json.h"
#include "calibration/fit.h"
#include "calibration/readings_file.h"
#include "cli/commands/calibrate_output.h"
#include "cli/commands/commands.h"
#include "rig/calibration_export.h"
#include "rig/calibration_report.h"
#include "rig/crosstalk.h"
#include "rig/measure.h"
#include "rig/verify.h"
#include "store/calibrations.h"

#include <inttypes.h>

static struct {
    const char *photometer, *port, *units, *rig_path, *output_path, *eye;
    double settle_s, tolerance_percent;
    int level_count, repeat_count, calibration_id;
    bool skip_intro, restart, quick, dither, uniformity, dry_run, force;
    bool color, colour;
    ReadingOptions readings;
} options;

#define EYE_OPTION                                                                                 \
    {"eye", "left|right", "Calibrate that eye's view alone, on a rig with stereo",                 \
     .text = &options.eye, .choices = "left right"}

static const Option PHOTOMETER_OPTIONS[] = {
    {"photometer", "MODEL", "Photometer (default: the rig file's): " PHOTOMETER_MODELS " or typed",
     .text = &options.photometer},
    {"port", "PATH", "Serial port of the photometer; for spotread, extra arguments",
     .text = &options.port},
    {"units", "cd|fl", "Unit of typed readings: cd/m2 or foot-lamberts", .text = &options.units,
     .choices = "cd fl", .default_value = "cd"},
    {"settle", "S", "Delay between a patch's onset and its reading", .real = &options.settle_s,
     .max = 600, .default_value = "0.5"},
    {"skip-intro", NULL, "Skip the screen for aiming the photometer", .flag = &options.skip_intro},
    EYE_OPTION,
    RIG_OPTION(options.rig_path),
    {},
};

static const Option MEASUREMENT_OPTIONS[] = {
    {"level-count", "N", "Number of drive levels to measure", .integer = &options.level_count,
     .min = 5, .max = 1024, .default_value = "33"},
    {"color", NULL, "Measure each gun and their mixtures, besides grey", .flag = &options.color},
    {"colour", NULL, NULL, .flag = &options.colour},
    {"restart", NULL, "Start again instead of resuming an unfinished measurement",
     .flag = &options.restart},
    {},
};

static const Option VERIFICATION_OPTIONS[] = {
    {"dither", NULL, "Verify with noisy-bit dithering", .flag = &options.dither},
    {"uniformity", NULL, "Also measure a 3x3 grid of screen positions",
     .flag = &options.uniformity},
    {},
};

#define REPEATS_OPTION(defaults)                                                                   \
    {"repeats",                                                                                    \
     "N",                                                                                          \
     "Readings of each patch (default: " defaults ")",                                             \
     .integer = &options.repeat_count,                                                             \
     .min = 1,                                                                                     \
     .max = VERIFY_MAX_REPEATS}
#define PRIMARIES_OPTION                                                                           \
    {"primaries", "FILE",                                                                          \
     "Spectra or chromaticities of the guns, for readings of their luminance",                     \
     .text = &options.readings.primaries}
#define ID_OPTION                                                                                  \
    {"id",                                                                                         \
     "N",                                                                                          \
     "ID of the calibration (default: the newest)",                                                \
     .integer = &options.calibration_id,                                                           \
     .min = 1,                                                                                     \
     .max = G_MAXINT}
#define TOLERANCE_OPTION(defaults)                                                                 \
    {"tolerance",                                                                                  \
     "PERCENT",                                                                                    \
     "Maximum error, in percent of the luminance range (default: " defaults ")",                   \
     .real = &options.tolerance_percent,                                                           \
     .min = 0.001,                                                                                 \
     .max = 100}

/* What the commands that use a photometer have open. Initialize with {}. */
typedef struct {
    Rig *rig;
    Study *study;
    LuminanceSampler *sampler;
} CalibrationContext;

static void calibration_context_clear(CalibrationContext *context)
{
    luminance_sampler_close(context->sampler);
    study_close(context->study);
    rig_free(context->rig);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalibrationContext, calibration_context_clear)

static bool is_color_requested(void)
{
    return options.color || options.colour || options.readings.primaries;
}

static Eye get_requested_eye(void)
{
    return g_str_equal(options.eye, "left") ? EYE_LEFT : EYE_RIGHT;
}

static bool configure_output(OutputFormat *format, GError **error)
{
    if (is_color_requested() && format->encoding == OUTPUT_MONO_PLUS)
        return fail_usage(error, "--color: the rig file's 'encoding: mono++' shows only grey");
    if (!options.eye)
        return true;
    format->calibrated_eye = get_requested_eye();
    return format->stereo != STEREO_NONE ||
           fail_usage(error, "--eye needs a rig file with a 'stereo' setting");
}

typedef bool (*OutputConfigureFunc)(OutputFormat *format, GError **error);

static bool calibration_context_open(CalibrationContext *context, const Invocation *invocation,
                                     OutputConfigureFunc configure, GError **error)
{
    context->rig = rig_load(options.rig_path, invocation->study_directory, error);
    if (!context->rig || !configure(&context->rig->output_format, error))
        return false;
    /* The rig file's port applies only to the rig file's photometer. */
    const char *default_port = options.photometer ? NULL : context->rig->photometer_port;
    LuminanceSamplerConfig config = {
        .model = options.photometer ? options.photometer : context->rig->photometer,
        .port = options.port ? options.port : default_port,
        .foot_lamberts = g_str_equal(options.units, "fl"),
        .settle_s = options.settle_s,
        .skip_intro = options.skip_intro,
    };
    if (!config.model)
        return fail_usage(error,
                          "missing option: --photometer, one of " PHOTOMETER_MODELS " or typed");
    context->study = study_open(invocation->study_directory, STUDY_WRITE, error);
    if (!context->study)
        return false;
    context->sampler = luminance_sampler_open(&config, context->rig, error);
    return context->sampler != NULL;
}

/* Returns the path of the readings, which the caller frees. */
static char *measure_levels(const CalibrationContext *context, const Invocation *invocation,
                            GError **error)
{
    int pass_count = is_color_requested() ? 2 : 3;
    MeasureOptions measure_options = {
        .level_count = options.level_count,
        .with_color = is_color_requested(),
        .repeat_count =
            integer_or_default(options.repeat_count, context->sampler->photometer ? pass_count : 1),
        .seed = invocation_get_seed(invocation),
        .restart = options.restart,
    };
    char *path =
        measure_display(context->sampler, invocation->study_directory, &measure_options, error);
    if (path)
        log_info("The readings are in %s.", path);
    return path;
}

/* Sets *text to the file's content, which the caller frees. */
static Calibration *fit_file(const char *path, const ReadingOptions *reading_options, char **text,
                             GError **error)
{
    g_autoptr(Readings) readings = readings_load(path, reading_options, text, error);
    if (!readings)
        return NULL;
    Calibration *calibration = calibration_fit(readings, error);
    if (!calibration)
        return NULL;
    log_info("%s", readings->column_summary);
    calibrate_output_print_fit(calibration);
    return calibration;
}

static bool store_calibration(Study *study, Calibration *calibration, const char *text,
                              GError **error)
{
    if (!calibrations_add(study, calibration, text, error))
        return false;
    const char *monitor = calibration->provenance.monitor;
    if (calibration->provenance.synthetic)
        log_info("Stored as calibration %" PRId64
                 ". It is synthetic, so 'tachisto run' will not use it.",
                 calibration->id);
    else
        log_info("Stored as calibration %" PRId64 " in %s, for %s.", calibration->id,
                 study_get_directory(study),
                 monitor ? monitor : "the first monitor and mode that use it");
    return true;
}

/* Returns {"report": PATH}. */
static json_t *write_report(Study *study, int64_t id, const char *output_path, GError **error)
{
    g_autofree char *path = calibration_report_write(study, id, output_path, options.force, error);
    if (!path)
        return NULL;
    log_info("The report is in %s.", path);
    g_autofree char *valid_path = g_utf8_make_valid(path, -1);
    return json_pack("{ss}", "report", valid_path);
}

static json_t *verify_and_report(const CalibrationContext *context, GError **error)
{
    double default_tolerance = options.quick ? QUICK_TOLERANCE : FULL_TOLERANCE;
    VerifyOptions verify_options = {
        .quick = options.quick,
        .dither = options.dither,
        .uniformity = options.uniformity,
        .repeat_count =
            integer_or_default(options.repeat_count, context->sampler->photometer ? 2 : 1),
        .tolerance = number_or_default(options.tolerance_percent / 100, default_tolerance),
    };
    g_autoptr(Verification) verification =
        verify_display(context->sampler, context->study, context->rig, &verify_options, error);
    if (!verification)
        return NULL;
    calibrate_output_print_verification(verification);
    json_t *report = write_report(context->study, verification->calibration_id, NULL, error);
    if (!report)
        return NULL;
    json_t *summary = verification_to_json(verification);
    json_object_update_new(summary, report);
    return summary;
}

static const Option ALL_OPTIONS[] = {
    {.group = PHOTOMETER_OPTIONS},
    {.group = MEASUREMENT_OPTIONS},
    PRIMARIES_OPTION,
    REPEATS_OPTION("3 to measure grey, otherwise 2; 1 if typed"),
    {.group = VERIFICATION_OPTIONS},
    TOLERANCE_OPTION("1"),
    {},
};

/* Before the measurement, which is long. */
static bool check_color_source(const LuminanceSampler *sampler, GError **error)
{
    if (options.readings.primaries) {
        g_autofree char *text = file_read_text(options.readings.primaries, 64 * MEBIBYTE, error);
        return text != NULL;
    }
    if (!is_color_requested() || luminance_sampler_measures_color(sampler))
        return true;
    return fail_usage(error,
                      "--color: %s gives only luminance. Use a colorimeter or a spectroradiometer, "
                      "or pass the guns' spectra or chromaticities with --primaries FILE",
                      luminance_sampler_get_instrument(sampler));
}

static json_t *run_all(const Invocation *invocation, GError **error)
{
    g_auto(CalibrationContext) context = {};
    if (!calibration_context_open(&context, invocation, configure_output, error))
        return NULL;
    if (!check_color_source(context.sampler, error))
        return NULL;
    g_autofree char *path = measure_levels(&context, invocation, error);
    if (!path)
        return NULL;
    g_autofree char *text = NULL;
    g_autoptr(Calibration) calibration = fit_file(path, &options.readings, &text, error);
    if (!calibration || !store_calibration(context.study, calibration, text, error))
        return NULL;
    json_t *result = verify_and_report(&context, error);
    if (result)
        json_object_set_new(result, "fit", calibration_to_json(calibration));
    return result;
}

static const Option MEASURE_OPTIONS[] = {
    {.group = PHOTOMETER_OPTIONS},
    {.group = MEASUREMENT_OPTIONS},
    REPEATS_OPTION("3; 2 with --color; 1 if typed"),
    {},
};

static json_t *run_measure(const Invocation *invocation, GError **error)
{
    g_auto(CalibrationContext) context = {};
    if (!calibration_context_open(&context, invocation, configure_output, error))
        return NULL;
    g_autofree char *path = measure_levels(&context, invocation, error);
    if (!path)
        return NULL;
    log_info("Next, pass that file to 'tachisto calibrate fit'.");
    g_autofree char *valid_path = g_utf8_make_valid(path, -1);
    return json_pack("{ss}", "readings", valid_path);
}

static const Option FIT_OPTIONS[] = {
    {"levels", "FIRST:STEP:LAST", "Drive levels, for a file without a level column",
     .text = &options.readings.levels},
    {"level-column", "COLUMN", "Name or number of the drive level column",
     .text = &options.readings.level_column},
    {"level-max", "N", "Level that corresponds to full drive", .real = &options.readings.level_max,
     .min = 1e-3, .max = 1e9},
    {"luminance-column", "COLUMN,...", "Names or numbers of the luminance columns",
     .text = &options.readings.luminance_columns},
    {"sum-guns", NULL, "Sum the red, green and blue columns", .flag = &options.readings.sum_guns},
    {"units", "cd|fl", "Unit of the readings: cd/m2 or foot-lamberts",
     .text = &options.readings.units, .choices = "cd fl"},
    PRIMARIES_OPTION,
    {"ignore-lines", "2-9,14", "Line numbers to skip", .text = &options.readings.ignore_lines},
    EYE_OPTION,
    {"dry-run", NULL, "Fit without storing the calibration", .flag = &options.dry_run},
    {},
};

static json_t *run_fit(const Invocation *invocation, GError **error)
{
    options.readings.level_max = number_or_default(options.readings.level_max, 0);
    g_autofree char *text = NULL;
    g_autoptr(Calibration) calibration =
        fit_file(invocation->arguments[0], &options.readings, &text, error);
    if (!calibration)
        return NULL;
    if (options.eye) {
        g_free(calibration->provenance.eye);
        calibration->provenance.eye = g_strdup(options.eye);
    }
    if (!options.dry_run) {
        g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_WRITE, error);
        if (!study || !store_calibration(study, calibration, text, error))
            return NULL;
    }
    return calibration_to_json(calibration);
}

static const Option VERIFY_OPTIONS[] = {
    {.group = PHOTOMETER_OPTIONS},
    {"quick", NULL, "Measure only black, mean grey and white", .flag = &options.quick},
    REPEATS_OPTION("2; 1 if typed"),
    {.group = VERIFICATION_OPTIONS},
    TOLERANCE_OPTION("1; 2 with --quick"),
    {},
};

static json_t *run_verify(const Invocation *invocation, GError **error)
{
    g_auto(CalibrationContext) context = {};
    if (!calibration_context_open(&context, invocation, configure_output, error))
        return NULL;
    return verify_and_report(&context, error);
}

static const Option CROSSTALK_OPTIONS[] = {
    {.group = PHOTOMETER_OPTIONS},
    REPEATS_OPTION("3; 1 if typed"),
    {},
};

/* Both views are drawn, without correction. */
static bool configure_crosstalk_output(OutputFormat *format, GError **error)
{
    for (int view = 0; view < VIEW_COUNT; view++)
        format->views[view].crosstalk = 0;
    if (format->stereo == STEREO_NONE)
        return fail_usage(error, "crosstalk needs a rig file with a 'stereo' setting");
    return options.eye || fail_usage(error, "missing option: --eye, the side of the glasses that "
                                            "the photometer looks through");
}

static json_t *run_crosstalk(const Invocation *invocation, GError **error)
{
    g_auto(CalibrationContext) context = {};
    if (!calibration_context_open(&context, invocation, configure_crosstalk_output, error))
        return NULL;
    int repeat_count =
        integer_or_default(options.repeat_count, context.sampler->photometer ? 3 : 1);
    Crosstalk crosstalk = {};
    if (!crosstalk_measure(context.sampler, get_requested_eye(), repeat_count, &crosstalk, error))
        return NULL;
    log_info("The %s eye gets %.4g cd/m² from its own white, %.4g from the other eye's, and %.4g "
             "from black. To correct that, add to the rig file's 'stereo': crosstalk: {%s: %.4f}",
             options.eye, crosstalk.own_cd_m2, crosstalk.other_cd_m2, crosstalk.black_cd_m2,
             options.eye, crosstalk.fraction);
    return json_pack("{ss sf sf sf sf}", "eye", options.eye, "crosstalk", crosstalk.fraction,
                     "own_cd_m2", crosstalk.own_cd_m2, "other_cd_m2", crosstalk.other_cd_m2,
                     "black_cd_m2", crosstalk.black_cd_m2);
}

static const Option REPORT_OPTIONS[] = {
    ID_OPTION,
    {"out", "FILE", "Output HTML file (default: in the study's calibration directory)",
     .text = &options.output_path},
    {"force", NULL, "Overwrite an existing output file", .flag = &options.force},
    {},
};

static json_t *run_report(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    return write_report(study, integer_or_default(options.calibration_id, 0), options.output_path,
                        error);
}

static json_t *run_list(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    g_autoptr(GPtrArray) calibrations = study ? calibrations_load_all(study, error) : NULL;
    if (!calibrations)
        return NULL;
    if (!invocation->json)
        calibrate_output_print_list(calibrations);
    json_t *entries = json_array();
    for (unsigned i = 0; i < calibrations->len; i++)
        json_array_append_new(entries, calibrate_output_describe_entry(calibrations->pdata[i]));
    return json_pack("{so}", "calibrations", entries);
}

static const Option EXPORT_OPTIONS[] = {
    ID_OPTION,
    {"out", "DIR", "Output directory", .text = &options.output_path, .required = true},
    {"force", NULL, "Overwrite existing files", .flag = &options.force},
    {},
};

static json_t *run_export(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    g_autoptr(GPtrArray) paths =
        calibration_export_files(study, integer_or_default(options.calibration_id, 0),
                                 options.output_path, options.force, error);
    if (!paths)
        return NULL;
    json_t *files = json_array();
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *valid_path = g_utf8_make_valid(paths->pdata[i], -1);
        log_info("Wrote %s.", valid_path);
        json_array_append_new(files, json_string(valid_path));
    }
    return json_pack("{so}", "files", files);
}

#define SEED_HELP "Seed of the order of measured levels (default: 0)"

const Command CALIBRATE_COMMANDS[] = {
    {
        .name = "calibrate all",
        .summary = "Measure, fit, verify and report",
        .options = ALL_OPTIONS,
        .seed_help = SEED_HELP,
        .run = run_all,
    },
    {
        .name = "calibrate measure",
        .summary = "Measure the display's luminance at each drive level",
        .options = MEASURE_OPTIONS,
        .seed_help = SEED_HELP,
        .run = run_measure,
    },
    {
        .name = "calibrate fit",
        .arguments = "READINGS",
        .summary = "Fit the gamma table that linearises the display",
        .options = FIT_OPTIONS,
        .run = run_fit,
    },
    {
        .name = "calibrate verify",
        .summary = "Measure the luminance error through the gamma table",
        .options = VERIFY_OPTIONS,
        .run = run_verify,
    },
    {
        .name = "calibrate crosstalk",
        .summary = "Measure how much of one eye's view reaches the other",
        .options = CROSSTALK_OPTIONS,
        .run = run_crosstalk,
    },
    {
        .name = "calibrate report",
        .summary = "Write a calibration's HTML report",
        .options = REPORT_OPTIONS,
        .run = run_report,
    },
    {
        .name = "calibrate list",
        .summary = "List the study's calibrations",
        .run = run_list,
    },
    {
        .name = "calibrate export",
        .summary = "Write a calibration's readings, tables and primaries",
        .options = EXPORT_OPTIONS,
        .run = run_export,
    },
    {},
};
