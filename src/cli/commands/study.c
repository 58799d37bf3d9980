/* The commands that inspect and maintain a study. */
#include "base/log.h"
#include "base/plural.h"
#include "cli/commands/commands.h"
#include "cli/commands/study_output.h"
#include "cli/prompt.h"
#include "session/stimulus_audit.h"
#include "study/annotate.h"
#include "study/backup.h"
#include "study/erase.h"
#include "study/merge.h"

static struct {
    const char *observer, *protocol, *session, *trials;
    const char *reason, *output_directory;
    bool undo, assume_yes;
} options;

static const Option STATUS_OPTIONS[] = {
    {"observer", "ID", "Show only this observer, and list their sessions",
     .label = &options.observer},
    {},
};

static json_t *run_status(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    g_autoptr(StudyStatus) status =
        study ? study_status_load(study, options.observer, error) : NULL;
    if (!status)
        return NULL;
    if (!invocation->json)
        print_study_status(status, options.observer != NULL);
    return study_status_to_json(status);
}

static json_t *add_annotation(const Invocation *invocation, NoteKind kind, const char *text,
                              GError **error)
{
    Annotation annotation = {.kind = kind,
                             .observer = options.observer,
                             .protocol = options.protocol,
                             .session = options.session,
                             .trials = options.trials,
                             .text = text};
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_EXTEND, error);
    g_autoptr(GPtrArray) notes = study ? study_annotate(study, &annotation, error) : NULL;
    if (!notes)
        return NULL;
    json_t *all = json_array();
    for (unsigned i = 0; i < notes->len; i++) {
        g_autofree char *line = stored_note_format(notes->pdata[i]);
        log_info("%s", line);
        json_array_append_new(all, stored_note_to_json(notes->pdata[i]));
    }
    json_t *summary = stored_note_to_json(notes->pdata[0]);
    if (notes->len > 1)
        json_object_set(summary, "notes", all);
    json_decref(all);
    return summary;
}

static const Option NOTE_OPTIONS[] = {
    {"observer", "ID", "Attach the note to this observer", .label = &options.observer},
    {"protocol", "NAME", "Protocol of --session, if the observer has several",
     .text = &options.protocol},
    {"session", "N|NAME", "Attach the note to this session", .text = &options.session},
    {"trial", "N[-M],...", "Attach the note to these trials of --session", .text = &options.trials},
    {},
};

static json_t *run_note(const Invocation *invocation, GError **error)
{
    return add_annotation(invocation, NOTE_REMARK, invocation->arguments[0], error);
}

static const Option EXCLUDE_OPTIONS[] = {
    {"observer", "ID", "Observer whose trials are excluded", .label = &options.observer,
     .required = true},
    {"protocol", "NAME", "Protocol of --session, if the observer has several",
     .text = &options.protocol},
    {"session", "N|NAME", "Exclude only this session", .text = &options.session},
    {"trial", "N[-M],...", "Exclude only these trials of --session", .text = &options.trials},
    {"reason", "TEXT", "Reason, which is stored with the exclusion", .text = &options.reason,
     .required = true},
    {"undo", NULL, "Include the trials again", .flag = &options.undo},
    {},
};

static json_t *run_exclude(const Invocation *invocation, GError **error)
{
    return add_annotation(invocation, options.undo ? NOTE_INCLUDE : NOTE_EXCLUDE, options.reason,
                          error);
}

static const Option ABANDON_OPTIONS[] = {
    {"observer", "ID", "Observer whose unfinished session is closed", .label = &options.observer,
     .required = true},
    {"protocol", "NAME", "Protocol of that session, if several have an unfinished one",
     .text = &options.protocol},
    {"reason", "TEXT", "Reason, which is stored with the session", .text = &options.reason,
     .required = true},
    {},
};

static json_t *run_abandon(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_EXTEND, error);
    if (!study)
        return NULL;
    g_autoptr(SessionInfo) session =
        study_abandon_session(study, options.observer, options.protocol, options.reason, error);
    if (!session)
        return NULL;
    log_info("%s, %s, session %d (%s) is closed at %d of %d trials, which are kept. 'tachisto run' "
             "will start the next session.",
             session->observer, session->protocol, session->number, session->name,
             session->valid_count, session->planned_count);
    json_t *summary = session_info_to_json(session);
    json_object_set_new(summary, "observer", json_string(session->observer));
    json_object_set_new(summary, "protocol", json_string(session->protocol));
    return summary;
}

static bool confirm_deletion(const char *question, GError **error)
{
    if (options.assume_yes || (prompt_is_available() && prompt_confirm(question, false)))
        return true;
    return fail_with_code(
        error, ERROR_CANCELED,
        "nothing was deleted: this is irreversible, so confirm it at the prompt or pass --yes");
}

static const Option WITHDRAW_OPTIONS[] = {
    {"observer", "ID", "Observer whose data are deleted", .label = &options.observer,
     .required = true},
    {"yes", NULL, "Delete without prompting", .flag = &options.assume_yes},
    {},
};

static json_t *run_withdraw(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_EXTEND, error);
    if (!study)
        return NULL;
    g_autofree char *question = g_strdup_printf("Permanently delete all data of '%s' from %s?",
                                                options.observer, invocation->study_directory);
    WithdrawalCounts removed = {};
    if (!confirm_deletion(question, error) ||
        !study_withdraw(study, options.observer, &removed, error))
        return NULL;
    log_info(
        "Deleted %ld session%s, %ld trial%s, %ld fit%s, and %ld observer%s simulated from "
        "those fits.\n"
        "Backups, exports, reports and other rigs' copies still hold them, and so may notes on "
        "the whole study and unfinished fits in its directory 'shards'.",
        removed.sessions, plural_suffix(removed.sessions), removed.trials,
        plural_suffix(removed.trials), removed.fits, plural_suffix(removed.fits),
        removed.simulated_observers, plural_suffix(removed.simulated_observers));
    return json_pack("{sI sI sI sI}", "sessions", (json_int_t)removed.sessions, "trials",
                     (json_int_t)removed.trials, "fits", (json_int_t)removed.fits,
                     "simulated_observers", (json_int_t)removed.simulated_observers);
}

static const Option ERASE_KEYS_OPTIONS[] = {
    {"yes", NULL, "Delete without prompting", .flag = &options.assume_yes},
    {},
};

static json_t *run_erase_keys(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_EXTEND, error);
    g_autofree char *question = g_strdup_printf(
        "Permanently delete the keys that 'tachisto verify' lists as stray from %s?",
        invocation->study_directory);
    if (!study || !confirm_deletion(question, error))
        return NULL;
    int64_t count = study_erase_stray_keys(study, error);
    if (count < 0)
        return NULL;
    log_info("Deleted %ld key event%s. Backups, exports of keys and other rigs' copies are "
             "unchanged.",
             count, plural_suffix(count));
    return json_pack("{sI}", "erased", (json_int_t)count);
}

/* Takes ownership of `result`, which may be NULL. */
static json_t *report_verification(StudyVerification *result, const char *study_directory)
{
    g_autoptr(StudyVerification) verification = result;
    if (!verification)
        return NULL;
    print_verification(verification, study_directory);
    return study_verification_to_json(verification);
}

static const Option BACKUP_OPTIONS[] = {
    {"out", "DIR", "Output directory, as an alternative to the argument",
     .text = &options.output_directory},
    {},
};

static json_t *run_backup(const Invocation *invocation, GError **error)
{
    if (invocation->arguments[0] && options.output_directory) {
        fail_usage(error, "the argument DIR conflicts with --out; pass only one of them");
        return NULL;
    }
    const char *directory =
        options.output_directory ? options.output_directory : invocation->arguments[0];
    if (!directory) {
        fail_usage(error, "missing argument: DIR, the output directory");
        return NULL;
    }
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    return study ? report_verification(study_backup(study, directory, error), directory) : NULL;
}

/* Prints what one source added, and adds that to `totals`. */
static void report_merge(const char *source, const MergeCounts *added, json_t *totals)
{
    const struct {
        const char *name;
        int64_t count;
    } kinds[] = {{"stimuli", added->stimuli},   {"observers", added->observers},
                 {"sessions", added->sessions}, {"trials", added->trials},
                 {"notes", added->notes},       {"fits", added->fits}};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        json_int_t previous = json_integer_value(json_object_get(totals, kinds[i].name));
        json_object_set_new(totals, kinds[i].name, json_integer(previous + kinds[i].count));
        if (kinds[i].count)
            g_string_append_printf(text, "%s%s: %ld", text->len ? ", " : "new ", kinds[i].name,
                                   kinds[i].count);
    }
    log_info("%s: %s.", source, text->len ? text->str : "nothing new");
}

static json_t *run_merge(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_WRITE, error);
    if (!study)
        return NULL;
    g_autoptr(json_t) totals = json_object();
    for (char **source = invocation->arguments; *source; source++) {
        MergeCounts added = {};
        if (!study_merge(study, *source, &added, error))
            return NULL;
        report_merge(*source, &added, totals);
    }
    return json_pack("{sO}", "added", totals);
}

static json_t *run_verify(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    VerifyOptions verify_options = {.auditor = stimulus_audit_session};
    return report_verification(study_verify(study, &verify_options, error),
                               invocation->study_directory);
}

const Command STUDY_COMMANDS[] = {
    {
        .name = "status",
        .summary = "Show each observer's progress and next session",
        .options = STATUS_OPTIONS,
        .run = run_status,
    },
    {
        .name = "note",
        .arguments = "TEXT",
        .summary = "Add a note to the study",
        .options = NOTE_OPTIONS,
        .run = run_note,
    },
    {
        .name = "exclude",
        .summary = "Exclude trials from exports and analyses",
        .options = EXCLUDE_OPTIONS,
        .run = run_exclude,
    },
    {
        .name = "abandon",
        .summary = "Close an unfinished session, and keep its trials",
        .options = ABANDON_OPTIONS,
        .run = run_abandon,
    },
    {
        .name = "withdraw",
        .summary = "Permanently delete an observer's data",
        .options = WITHDRAW_OPTIONS,
        .run = run_withdraw,
    },
    {
        .name = "erase-keys",
        .summary = "Permanently delete keys that version 0.1 stored from outside trials",
        .options = ERASE_KEYS_OPTIONS,
        .run = run_erase_keys,
    },
    {
        .name = "backup",
        .arguments = "[DIR]",
        .summary = "Write a verified copy of the study, even during a run",
        .options = BACKUP_OPTIONS,
        .run = run_backup,
    },
    {
        .name = "merge",
        .arguments = "SOURCE...",
        .summary = "Merge other studies, or the shards of a set, into this one",
        .run = run_merge,
    },
    {
        .name = "verify",
        .summary = "Verify the database, stimuli and timing, and list faulty trials",
        .run = run_verify,
    },
    {},
};
