/* `report`. */
#include "report/report.h"
#include "cli/commands/commands.h"
#include "report/watch.h"

static ReportOptions options;
static const char *const *pooled;
static bool is_watching;

static const Option REPORT_OPTIONS[] = {
    {"observer", "ID", "Analyse only this observer", .label = &options.observer},
    {"simulated", NULL, "Analyse the simulated observers instead of the real ones",
     .flag = &options.simulated},
    {"pool", "WHAT", "Analyse these together: versions, sessions, procedures", .list = &pooled,
     .choices = "versions sessions procedures"},
    {"analyses", "FILE", "Use this file's analyses instead of the protocol's",
     .text = &options.analyses_path},
    {"watch", NULL, "Keep the report current during a session, until Ctrl+C", .flag = &is_watching},
    {"out", "FILE", "Output HTML file (default: report.html in the study)",
     .text = &options.output_path},
    {"figures", "DIR", "Also write each figure as SVG, PDF and CSV to this directory",
     .text = &options.figure_directory},
    {"force", NULL, "Overwrite existing output files", .flag = &options.force},
    {},
};

static json_t *run_report(const Invocation *invocation, GError **error)
{
    options.seed = invocation_get_seed(invocation);
    options.pooling = (Pooling){
        .versions = g_strv_contains(pooled, "versions"),
        .sessions = g_strv_contains(pooled, "sessions"),
        .procedures = g_strv_contains(pooled, "procedures"),
    };
    if (is_watching)
        return report_watch(invocation->study_directory, &options, error);
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    return study ? report_write(study, &options, error) : NULL;
}

const Command REPORT_COMMANDS[] = {
    {
        .name = "report",
        .summary = "Write the study's analyses as one HTML file",
        .options = REPORT_OPTIONS,
        .seed_help = "Seed of the permutation tests (default: 0)",
        .run = run_report,
    },
    {},
};
