/* `protocol check` and `replay`. */
#include "analysis/field_check.h"
#include "base/log.h"
#include "base/plural.h"
#include "cli/commands/commands.h"
#include "session/display_model.h"
#include "session/protocol_check.h"
#include "session/replay.h"
#include "session/virtual_calibration.h"
#include "stimuli/built_in.h"
#include "study/stored_protocol.h"

#include <stdio.h>

static struct {
    const char *rig_path, *output_directory;
    double refresh_hz;
    const char *observer, *protocol, *session;
    IntegerRange trials;
    bool force;
} options;

static const Option CHECK_OPTIONS[] = {
    {"refresh", "HZ", "Refresh rate to assume (default: the rig file's, or 60)",
     .real = &options.refresh_hz, .min = 20, .max = 1000},
    RIG_OPTION(options.rig_path),
    {},
};

/* NAN if that of any session is unknown. */
static double sum_minutes(const ProtocolReport *report)
{
    double minutes = 0;
    for (unsigned i = 0; i < report->sessions->len; i++)
        minutes += g_array_index(report->sessions, SessionEstimate, i).minutes;
    return minutes;
}

static void print_report(const ProtocolReport *report, double refresh_hz)
{
    printf("%-24s %7s %8s %8s\n", "session", "trials", "minutes", "at most");
    for (unsigned i = 0; i < report->sessions->len; i++) {
        const SessionEstimate *session = &g_array_index(report->sessions, SessionEstimate, i);
        if (isnan(session->minutes))
            printf("%-24s depends on its stimuli\n", session->name);
        else
            printf("%-24s %7d %8.1f %8.1f%s\n", session->name, session->trial_count,
                   session->minutes, session->max_minutes,
                   session->may_end_early ? "  may end early" : "");
    }
    if (!isnan(sum_minutes(report))) {
        long minutes = lround(ceil(sum_minutes(report)));
        printf("About %ld minute%s in all, at %g Hz, with answers %g ms after the last stimulus "
               "begins and no breaks.\n",
               minutes, plural_suffix(minutes), refresh_hz, TYPICAL_RT_MS);
    }
    for (unsigned i = 0; i < report->sets->len; i++) {
        const SetRequirement *set = &g_array_index(report->sets, SetRequirement, i);
        printf("The set '%s' needs a size of at least %ld; %sthe study has %ld.\n", set->name,
               set->needed_count,
               stimuli_are_built_in(set->name) ? "it comes with Tachisto, and " : "",
               set->present_count);
    }
}

static json_t *describe_report(const ProtocolReport *report, const char *name, double refresh_hz)
{
    json_t *sessions = json_array();
    for (unsigned i = 0; i < report->sessions->len; i++) {
        const SessionEstimate *session = &g_array_index(report->sessions, SessionEstimate, i);
        json_array_append_new(
            sessions,
            json_pack("{ss so so so sb}", "name", session->name, "trials",
                      session->trial_count ? json_integer(session->trial_count) : json_null(),
                      "minutes", json_real_or_null(session->minutes), "most_minutes",
                      json_real_or_null(session->max_minutes), "may_end_early",
                      session->may_end_early));
    }
    json_t *sets = json_object();
    for (unsigned i = 0; i < report->sets->len; i++) {
        const SetRequirement *set = &g_array_index(report->sets, SetRequirement, i);
        json_object_set_new(sets, set->name,
                            json_pack("{sI sI}", "needed", (json_int_t)set->needed_count, "present",
                                      (json_int_t)set->present_count));
    }
    return json_pack("{ss sf so so so}", "name", name, "refresh_hz", refresh_hz, "minutes",
                     json_real_or_null(sum_minutes(report)), "sessions", sessions, "sets", sets);
}

static json_t *run_protocol_check(const Invocation *invocation, GError **error)
{
    g_autoptr(Protocol) protocol = protocol_load(invocation->arguments[0], error);
    if (!protocol)
        return NULL;
    g_autoptr(Rig) rig = rig_load(options.rig_path, invocation->study_directory, error);
    if (!rig)
        return NULL;
    display_assume_example_rig(rig, protocol);
    g_autofree char *database = g_build_filename(invocation->study_directory, STUDY_FILE, NULL);
    g_autoptr(Study) study = NULL;
    if (g_file_test(database, G_FILE_TEST_EXISTS)) {
        study = study_open(invocation->study_directory, STUDY_READ, error);
        if (!study)
            return NULL;
    }
    double refresh_hz = display_choose_virtual_rate(rig, options.refresh_hz);
    DisplayModel display = display_model_create_virtual(rig, refresh_hz);
    if (!virtual_calibration_select(study, protocol, &display, NULL, error))
        return NULL;
    g_autoptr(ProtocolReport) report = protocol_check(protocol, study, &display, error);
    if (!report || !analyses_check_fields(protocol, study, error))
        return NULL;
    if (!invocation->json)
        print_report(report, refresh_hz);
    return describe_report(report, protocol->name, refresh_hz);
}

static const Option REPLAY_OPTIONS[] = {
    {"observer", "ID", "Observer of the session", .label = &options.observer, .required = true},
    {"protocol", "NAME", "Protocol of the session, if the observer has several",
     .text = &options.protocol},
    {"session", "N|NAME", "Number or name of the session", .text = &options.session,
     .required = true},
    {"trial", "N[-M]", "Number of the trial; each of a range gets a subdirectory",
     .range = &options.trials, .min = 1, .max = G_MAXINT, .required = true},
    {"out", "DIR", "Output directory for the frames", .text = &options.output_directory,
     .required = true},
    {"force", NULL, "Overwrite existing frames", .flag = &options.force},
    {},
};

static json_t *run_replay(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    g_autoptr(SessionInfo) session =
        session_log_find(study, options.observer, options.protocol, options.session, error);
    if (!session)
        return NULL;
    const SessionSpec *spec = NULL;
    g_autoptr(Protocol) protocol = stored_protocol_parse(session, &spec, error);
    if (!protocol)
        return NULL;
    g_autoptr(StoredSession) stored = stored_session_new(study, session, protocol, spec);
    ReplayRequest request = {.first_trial = options.trials.first,
                             .last_trial = options.trials.last,
                             .output_directory = options.output_directory,
                             .force = options.force};
    ReplaySummary summary;
    if (!replay_trials(stored, &request, &summary, error))
        return NULL;
    log_info("Wrote %ld image%s to %s, for %ld flip%s of %d trial%s.", summary.image_count,
             plural_suffix(summary.image_count), options.output_directory, summary.flip_count,
             plural_suffix(summary.flip_count), summary.trial_count,
             plural_suffix(summary.trial_count));
    return json_pack("{si sI sI}", "trials", summary.trial_count, "flips",
                     (json_int_t)summary.flip_count, "images", (json_int_t)summary.image_count);
}

const Command PROTOCOL_COMMANDS[] = {
    {
        .name = "protocol check",
        .arguments = "PROTOCOL",
        .summary = "Validate a protocol, and print its duration and requirements",
        .options = CHECK_OPTIONS,
        .run = run_protocol_check,
    },
    {
        .name = "replay",
        .summary = "Render the frames of stored trials as PNG files",
        .options = REPLAY_OPTIONS,
        .run = run_replay,
    },
    {},
};
