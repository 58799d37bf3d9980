/* The `ica` commands. */
#include "cli/commands/commands.h"
#include "ica/gabor_recovery.h"
#include "ica/learn.h"
#include "ica/patch_file.h"
#include "ica/report/report.h"

#include <stdio.h>

static constexpr float SOLVER_TOLERANCE = 1e-4F;

static struct {
    IcaOptions learn;
    const char *solver, *precision, *criteria, *output_path;
    int synthetic_count;
    bool force;
    IcaReportOptions report;
} options;

static const Option LEARN_OPTIONS[] = {
    {"out", "DIR", "Output directory of the analysis", .text = &options.learn.output_directory,
     .required = true},
    {"runs", "N", "Number of runs, each on new patches", .integer = &options.learn.run_count,
     .max = 99999, .default_value = "1"},
    {"control", "N", "Number of control runs, on unrelated left and right patches",
     .integer = &options.learn.control_run_count, .max = 99999, .default_value = "0"},
    {"sweep", "N", "Number of runs at each scale from 1 to 10",
     .integer = &options.learn.sweep_run_count, .max = 99999, .default_value = "0"},
    {"scale", "F", "Downsampling factor of the images", .real = &options.learn.scale, .min = 1,
     .max = 1000, .default_value = "4"},
    {"patches", "N", "Patches for each run", .integer = &options.learn.sample_count, .min = 1,
     .max = 1e7, .default_value = "100000"},
    {"side", "N", "Patch size in pixels", .integer = &options.learn.patch_size,
     .min = GABOR_MIN_PATCH_SIZE, .max = GABOR_MAX_PATCH_SIZE, .default_value = "25"},
    {"dimensions", "N", "Principal components retained by whitening",
     .integer = &options.learn.dimensions, .min = 2, .max = 2048, .default_value = "200"},
    {"solver", "picard|fastica", "ICA algorithm; the paper used fastica", .text = &options.solver,
     .choices = "picard fastica", .default_value = "picard"},
    {"passes", "N", "Maximum number of passes over the patches",
     .integer = &options.learn.solver.max_passes, .min = 1, .max = 1e6, .default_value = "1000"},
    PRECISION_OPTION(options.precision),
    {},
};

static json_t *run_learn(const Invocation *invocation, GError **error)
{
    IcaOptions learn = options.learn;
    learn.pairs_path = invocation->arguments[0];
    learn.solver.algorithm = g_str_equal(options.solver, "fastica") ? ICA_FASTICA : ICA_PICARD;
    learn.solver.tolerance = SOLVER_TOLERANCE;
    learn.solver.seed = invocation_get_seed(invocation);
    learn.shard = invocation->shard;
    learn.precision = precision_get_fastest();
    if (options.precision && !precision_parse(&learn.precision, options.precision, error))
        return NULL;
    g_autoptr(IcaSummary) summary = ica_learn(&learn, error);
    return summary ? ica_summary_to_json(summary) : NULL;
}

static const Option GABORS_OPTIONS[] = {
    {"out", "FILE", "Output CSV file of the fits", .text = &options.output_path},
    {"force", NULL, "Overwrite an existing output file", .flag = &options.force},
    {"synthetic", "N", "Instead, measure the fit's error on N synthetic Gabors",
     .integer = &options.synthetic_count, .min = 1, .max = 1e6},
    {},
};

static void print_recovery(const GaborRecovery *recovery)
{
    printf("%-10s %16s %13s %19s\n", "parameter", "drawn from", "median error",
           "mean squared error");
    for (int i = 0; i < GABOR_PARAMETER_COUNT; i++) {
        const ParameterRecovery *parameter = &recovery->parameters[i];
        printf("%-10s %6.2f to %6.2f %13.2g %19.2g\n", GABOR_PARAMETER_NAMES[i], parameter->low,
               parameter->high, parameter->median_absolute_error, parameter->mean_squared_error);
    }
    printf("The fit reached the noise floor in %.2f%% of %d.\n",
           100 * recovery->noise_floor_fraction, recovery->patch_count);
}

static json_t *run_gabors(const Invocation *invocation, GError **error)
{
    const char *patches_path = invocation->arguments[0];
    if (options.synthetic_count > 0 && !patches_path && !options.output_path) {
        GaborRecovery recovery =
            gabor_recovery_measure(options.synthetic_count, invocation_get_seed(invocation));
        if (!invocation->json)
            print_recovery(&recovery);
        return gabor_recovery_to_json(&recovery);
    }
    if (options.synthetic_count > 0 || !patches_path || !options.output_path) {
        fail_usage(error, "expected either PATCHES.npy with --out FILE, or only --synthetic N");
        return NULL;
    }
    PatchFileSummary summary;
    if (!patch_file_fit(&summary, patches_path, options.output_path, options.force, error))
        return NULL;
    return patch_file_summary_to_json(&summary);
}

static const Option REPORT_OPTIONS[] = {
    {"out", "FILE", "Output HTML file (default: report.html in the analysis directory)",
     .text = &options.report.output_path},
    {"figures", "DIR", "Also write each figure as SVG, PDF and CSV to this directory",
     .text = &options.report.figure_directory},
    {"basis", NULL, "Analyse the basis functions instead of the filters",
     .flag = &options.report.analysis.use_basis},
    {"criteria", "standard|paper",
     "Exclusions and measures; paper has those of the authors' scripts", .text = &options.criteria,
     .choices = "standard paper", .default_value = "standard"},
    {"arcmin", "A", "Visual angle of one image pixel, in arcminutes",
     .real = &options.report.analysis.arcmin_per_image_pixel, .min = 1e-3, .max = 1e3,
     .default_value = "1"},
    {"force", NULL, "Overwrite existing output files", .flag = &options.report.overwrite},
    {},
};

static json_t *run_report(const Invocation *invocation, GError **error)
{
    options.report.directory = invocation->arguments[0];
    options.report.analysis.criteria =
        g_str_equal(options.criteria, PAPER_CRITERIA.name) ? &PAPER_CRITERIA : &STANDARD_CRITERIA;
    options.report.analysis.seed = invocation_get_seed(invocation);
    g_autoptr(IcaReport) report = ica_report_write(&options.report, error);
    return report ? ica_report_to_json(report) : NULL;
}

const Command ICA_COMMANDS[] = {
    {
        .name = "ica learn",
        .arguments = "STEREO",
        .summary =
            "Compute the independent components of the stereo pairs in a directory or a list",
        .options = LEARN_OPTIONS,
        .seed_help = "Seed of the patch positions and the initial matrix (default: 0)",
        .ignores_study = true,
        .shard_output = SHARD_OUTPUT_DIRECTORY,
        .run = run_learn,
    },
    {
        .name = "ica gabors",
        .arguments = "[PATCHES.npy]",
        .summary = "Fit a Gabor and a log-Gabor to each patch",
        .options = GABORS_OPTIONS,
        .seed_help = "Seed of the synthetic Gabors (default: 0)",
        .ignores_study = true,
        .run = run_gabors,
    },
    {
        .name = "ica report",
        .arguments = "DIR",
        .summary = "Write the components' statistics as one HTML file",
        .options = REPORT_OPTIONS,
        .seed_help = "Seed of the bootstraps (default: 0)",
        .ignores_study = true,
        .run = run_report,
    },
    {},
};
