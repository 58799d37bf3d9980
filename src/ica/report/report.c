#include "ica/report/report.h"

#include "base/file.h"
#include "base/log.h"
#include "base/plural.h"
#include "config.h"
#include "ica/report/figures.h"
#include "ica/report/paper_comparison.h"
#include "ica/report/scale_figures.h"

enum { RECOVERY_PATCH_COUNT = 400 };

static const struct {
    const char *key, *description;
} EXCLUSIONS[EXCLUSION_REASON_COUNT] = {
    [EXCLUSION_NONE] = {.key = "kept", .description = "Kept"},
    [EXCLUSION_MONOCULAR] = {.key = "monocular",
                             .description = "Monocular: a ratio of 0.5 or less"},
    [EXCLUSION_POOR_FIT] = {.key = "poor_fit",
                            .description = "Poor fit: r² is 0.5 or less in an eye"},
    [EXCLUSION_OUTSIDE_PATCH] = {.key = "outside",
                                 .description = "A Gabor has no centre inside the patch"},
    [EXCLUSION_UNEQUAL_AMPLITUDES] = {.key = "unequal",
                                      .description =
                                          "One Gabor has at most half the other's amplitude"},
};

static bool load_subdirectory(IcaAnalysis *analysis, const char *name,
                              const IcaReportOptions *options, GError **error)
{
    g_autofree char *directory = g_build_filename(options->directory, name, NULL);
    return ica_analysis_load(analysis, directory, options->analysis, error);
}

static bool load_analyses(IcaReport *report, const IcaReportOptions *options, GError **error)
{
    if (!ica_analysis_load(&report->main, options->directory, options->analysis, error))
        return false;
    if (ica_analysis_is_empty(&report->main))
        return fail_with_code(
            error, ERROR_NOT_FOUND,
            "%s has no runs; compute them with 'tachisto ica learn STEREO --out DIR'",
            options->directory);
    for (int i = 0; i < ICA_SCALE_COUNT; i++) {
        g_autofree char *name = run_files_build_scale_name(i + 1);
        if (!load_subdirectory(&report->scales[i], name, options, error))
            return false;
    }
    return load_subdirectory(&report->control, ICA_CONTROL_DIRECTORY, options, error);
}

static void add_methods(HtmlDocument *document, const IcaAnalysis *analysis, bool use_basis)
{
    const RunSettings *settings = &analysis->runs.infos[0].settings;
    RunSetSummary runs = run_set_summarize(&analysis->runs);
    html_add_text(
        document, HTML_PARAGRAPH,
        "After Hunter and Hibbard (2015), whose figure numbers are used here. Tachisto %s made %d "
        "run%s of %s, each on %d new patches of %d × %d pixels from %d stereo pair%s, at %g arcmin "
        "a "
        "pixel. The %d components are %s. Intervals are the central 95%% of %d bootstrap samples "
        "of components. All runs draw on the same images, so intervals and p values speak of "
        "those images only.",
        TACHISTO_VERSION, runs.run_count, plural_suffix(runs.run_count),
        ica_algorithm_get_name(settings->solver.algorithm), settings->sample_count,
        settings->patch_size, settings->patch_size, settings->pair_count,
        plural_suffix(settings->pair_count), analysis->arcmin_per_pixel,
        analysis->measures.component_count, use_basis ? "basis functions" : "filters",
        BOOTSTRAP_RESAMPLE_COUNT);
    if (runs.converged_count < runs.run_count)
        html_add_text(document, HTML_ALERT,
                      "%d of %d run%s did not converge. The components of all runs are included.",
                      runs.run_count - runs.converged_count, runs.run_count,
                      plural_suffix(runs.run_count));
}

static void add_exclusion_table(HtmlDocument *document, const Measures *measures)
{
    html_add_header_row(document, "In the analyses of disparity|Components|Share");
    for (ExclusionReason reason = 0; reason < EXCLUSION_REASON_COUNT; reason++) {
        int count = measures->exclusion_counts[reason];
        html_add_row(document);
        html_add_cell(document, HTML_DATA_CELL, "%s", EXCLUSIONS[reason].description);
        html_add_cell(document, HTML_DATA_CELL, "%d", count);
        html_add_cell(document, HTML_DATA_CELL, "%.1f%%",
                      100.0 * count / measures->component_count);
    }
    html_add_text(
        document, HTML_PARAGRAPH,
        "A component counts under the first reason that holds. A Gabor has no centre "
        "inside the patch if its fit stops at the edge, or has an SD over the patch's size.");
}

static void add_criteria(HtmlDocument *document, const Criteria *criteria)
{
    if (criteria == &STANDARD_CRITERIA) {
        html_add_text(document, HTML_PARAGRAPH,
                      "Binocularity is the ratio of the eyes' norms. In the sweep, a component is "
                      "monocular if one eye has over 95%% of its energy. Figure 3 takes each eye "
                      "that is well fitted, within the patch, and has over half the other's norm. "
                      "'ica report --criteria paper' applies the paper's own criteria instead.");
        return;
    }
    html_add_text(document, HTML_PARAGRAPH,
                  "These are the criteria of the authors' published scripts. Binocularity is the "
                  "ratio of the fitted amplitudes; in the sweep, a ratio under 1/19 is monocular. "
                  "No fit is excluded as poor. Figures 4, 5B and 6 include all components.");
    html_add_text(
        document, HTML_ALERT,
        "Two of those criteria serve only to compare with the paper. Shifts in cycles are "
        "twice their true size, except in the combined disparity. And Gabors are compared "
        "with log-Gabors by errors that do not measure their fit to the spectrum.");
}

static void add_recovery_table(HtmlDocument *document, const GaborRecovery *recovery)
{
    html_add_text(document, HTML_HEADING, "Table 1: accuracy of the fits");
    html_add_text(
        document, HTML_PARAGRAPH,
        "Of %d synthetic Gabors with noise of 4%% of their peak, %.1f%% were fitted down to the "
        "noise. Lengths are pixels, angles radians, and frequencies cycles a pixel.",
        recovery->patch_count, 100 * recovery->noise_floor_fraction);
    html_add_header_row(document, "Parameter|Drawn from|Median absolute error|Mean squared error");
    for (int i = 0; i < GABOR_PARAMETER_COUNT; i++) {
        const ParameterRecovery *parameter = &recovery->parameters[i];
        html_add_row(document);
        html_add_cell(document, HTML_HEADER_CELL, "%s", GABOR_PARAMETER_NAMES[i]);
        html_add_cell(document, HTML_DATA_CELL, "%.3g to %.3g", parameter->low, parameter->high);
        html_add_cell(document, HTML_DATA_CELL, "%.2g", parameter->median_absolute_error);
        html_add_cell(document, HTML_DATA_CELL, "%.2g", parameter->mean_squared_error);
    }
}

static HtmlDocument *create_document(const IcaReport *report, bool use_basis)
{
    HtmlDocument *document = html_new("Binocular independent components");
    add_methods(document, &report->main, use_basis);
    add_criteria(document, report->main.measures.criteria);
    add_exclusion_table(document, &report->main.measures);
    html_add_text(document, HTML_HEADING, "Beside the paper");
    paper_comparison_add_table(document, report->paper_comparison);
    if (!ica_analysis_has_disparities(&report->main))
        html_add_text(document, HTML_ALERT,
                      "Too few binocular components were kept to say anything of disparity.");
    add_recovery_table(document, &report->gabor_recovery);
    ica_figures_add(document, &report->main, &report->control);
    scale_figures_add(document, report->scales);
    return document;
}

IcaReport *ica_report_write(const IcaReportOptions *options, GError **error)
{
    /* The report under the default name is always replaced. */
    g_autofree char *default_name = g_strconcat(
        options->analysis.use_basis ? "basis-" : "",
        options->analysis.criteria == &PAPER_CRITERIA ? "paper-" : "", "report.html", NULL);
    g_autofree char *default_path = g_build_filename(options->directory, default_name, NULL);
    const char *path = options->output_path ? options->output_path : default_path;
    if (!file_check_output_path(path, options->overwrite || !options->output_path, error))
        return NULL;

    g_autoptr(IcaReport) report = g_new0(IcaReport, 1);
    if (!load_analyses(report, options, error))
        return NULL;
    report->paper_comparison = paper_comparison_compute(&report->main, &report->control);
    report->gabor_recovery = gabor_recovery_measure(RECOVERY_PATCH_COUNT, options->analysis.seed);

    g_autoptr(HtmlDocument) document = create_document(report, options->analysis.use_basis);
    if (options->figure_directory &&
        !html_write_figures(document, options->figure_directory, options->overwrite, error))
        return NULL;
    if (!html_write(document, path, error))
        return NULL;
    log_info("The report is in %s.", path);
    return g_steal_pointer(&report);
}

static json_t *convert_comparison_to_json(const GArray *rows)
{
    json_t *object = json_object();
    for (unsigned i = 0; i < rows->len; i++) {
        const ComparisonRow *row = &g_array_index(rows, ComparisonRow, i);
        json_t *entry = json_pack("{ss ss}", "label", row->label, "paper", row->paper_value);
        json_object_set_new(entry, "value", json_real_or_null(row->estimate.value));
        json_object_set_new(entry, "low", json_real_or_null(row->estimate.low));
        json_object_set_new(entry, "high", json_real_or_null(row->estimate.high));
        json_object_set_new(object, row->key, entry);
    }
    return object;
}

static json_t *convert_scales_to_json(const IcaAnalysis *scales)
{
    json_t *array = json_array();
    for (const IcaAnalysis *analysis = scales; analysis < scales + ICA_SCALE_COUNT; analysis++) {
        if (ica_analysis_is_empty(analysis))
            continue;
        double monocular_fraction = scale_figures_estimate_monocular_fraction(analysis).value;
        json_t *entry = json_object();
        json_object_set_new(entry, "arcmin", json_real_or_null(analysis->arcmin_per_pixel));
        json_object_set_new(entry, "components", json_integer(analysis->measures.component_count));
        json_object_set_new(entry, "monocular", json_real_or_null(monocular_fraction));
        json_object_set_new(entry, "kept",
                            json_integer(analysis->measures.exclusion_counts[EXCLUSION_NONE]));
        json_array_append_new(array, entry);
    }
    return array;
}

json_t *ica_report_to_json(const IcaReport *report)
{
    RunSetSummary runs = run_set_summarize(&report->main.runs);
    json_t *object = json_object();
    json_object_set_new(object, "runs", json_integer(runs.run_count));
    json_object_set_new(object, "converged_runs", json_integer(runs.converged_count));
    json_object_set_new(object, "components", json_integer(runs.component_count));
    json_object_set_new(object, "criteria", json_string(report->main.measures.criteria->name));
    json_t *exclusions = json_ensure_object(object, "fates");
    for (ExclusionReason reason = 0; reason < EXCLUSION_REASON_COUNT; reason++)
        json_object_set_new(exclusions, EXCLUSIONS[reason].key,
                            json_integer(report->main.measures.exclusion_counts[reason]));
    json_object_set_new(object, "figures", convert_comparison_to_json(report->paper_comparison));
    json_object_set_new(object, "synthetic", gabor_recovery_to_json(&report->gabor_recovery));
    json_object_set_new(object, "scales", convert_scales_to_json(report->scales));
    return object;
}

void ica_report_free(IcaReport *report)
{
    if (!report)
        return;
    ica_analysis_clear(&report->main);
    ica_analysis_clear(&report->control);
    for (int i = 0; i < ICA_SCALE_COUNT; i++)
        ica_analysis_clear(&report->scales[i]);
    g_clear_pointer(&report->paper_comparison, g_array_unref);
    g_free(report);
}
