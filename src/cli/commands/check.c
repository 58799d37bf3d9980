/* `check`. */
#include "base/log.h"
#include "cli/commands/commands.h"
#include "protocol/parse_responses.h"
#include "protocol/protocol.h"
#include "rig/full_check.h"
#include "session/load_check.h"

static struct {
    const char *rig_path;
    double duration_s;
    bool unattended;
} options;

static const Option CHECK_OPTIONS[] = {
    {"seconds", "S", "Duration of the flip timing test", .real = &options.duration_s, .min = 0.1,
     .max = 3600, .default_value = "10"},
    {"unattended", NULL, "Skip the interactive checks of the keys and the ruler",
     .flag = &options.unattended},
    RIG_OPTION(options.rig_path),
    {},
};

static json_t *run_check(const Invocation *invocation, GError **error)
{
    const char *protocol_name = invocation->arguments[0] ? invocation->arguments[0] : "arcs";
    g_autoptr(Protocol) protocol = protocol_load(protocol_name, error);
    if (!protocol)
        return NULL;
    g_autoptr(Rig) rig = rig_load(options.rig_path, invocation->study_directory, error);
    if (!rig)
        return NULL;
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_WRITE, error);
    if (!study)
        return NULL;
    g_autoptr(GArray) keys = protocol_list_keys(protocol);
    FullCheckOptions check_options = {
        .response_keys = (const int *)keys->data,
        .response_key_count = (int)keys->len,
        .dither = protocol->dither,
        .duration_s = options.duration_s,
        .unattended = options.unattended,
    };
    LoadCheck load = {
        .study = study, .protocol = protocol, .rig = rig, .reports_invalid_trials = true};
    if (invocation->arguments[0])
        check_options.extra = load_check_create(&load);
    g_autoptr(CheckResults) results = full_check_run(study, rig, &check_options, error);
    if (!results)
        return NULL;
    bool passed = check_results_passed(results);
    check_results_log(results, CHECK_PASS);
    log_info("%s", passed ? "PASS: the rig is ready."
                          : "FAIL: fix the failed checks before running an observer.");
    return json_pack("{sb so}", "passed", passed, "findings", check_results_to_json(results));
}

const Command CHECK_COMMANDS[] = {
    {
        .name = "check",
        .arguments = "[PROTOCOL]",
        .summary = "Check the rig before the day's sessions",
        .options = CHECK_OPTIONS,
        .run = run_check,
    },
    {},
};
