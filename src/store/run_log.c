#include "store/run_log.h"

#include "base/clock.h"
#include "config.h"
#include "store/query.h"
#include "store/response_log.h"
#include "store/trial_columns.h"

int64_t run_log_add_run(Study *study, const RunMetadata *run)
{
    g_autofree char *now = clock_format_current_date();
    g_autofree char *display = json_serialize(run->display);
    g_autofree char *schedule = json_serialize(run->schedule);
    int64_t sequence = query_next_sequence(study, "runs");
    return query_run(study,
                     "INSERT INTO runs (session_id, started, started_ns, version, calibration_id, "
                     "check_id, overrides, display, schedule, rig_text, format, sequence, "
                     "right_calibration_id) "
                     "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     WITH(INTEGER(run->session), TEXT(now), INTEGER(run->started_ns),
                          TEXT(TACHISTO_VERSION), INTEGER_IF(run->calibration, run->calibration),
                          INTEGER_IF(run->check, run->check), TEXT(run->overrides), TEXT(display),
                          TEXT(schedule), TEXT(run->rig_text), INTEGER(STUDY_FORMAT),
                          INTEGER(sequence),
                          INTEGER_IF(run->right_calibration, run->right_calibration)));
}

void run_log_add_event(Study *study, int64_t run, int64_t time_ns, const char *event,
                       const char *cause)
{
    query_run(study, "INSERT INTO events VALUES (NULL, ?, ?, ?, ?)",
              WITH(INTEGER(run), INTEGER(time_ns), TEXT(event), TEXT(cause)));
}

int64_t run_log_add_check(Study *study, const char *form, bool passed, const json_t *findings)
{
    g_autofree char *now = clock_format_current_date();
    g_autofree char *text = json_serialize(findings);
    return query_run(study, "INSERT INTO checks VALUES (NULL, ?, ?, ?, ?)",
                     WITH(TEXT(now), TEXT(form), INTEGER(passed), TEXT(text)));
}

#define TRIAL_KEY(metadata) INTEGER((metadata)->session), INTEGER((metadata)->number)

static void add_images(Study *study, const TrialMetadata *metadata)
{
    for (int i = 0; i < metadata->image_count; i++)
        query_run(study, "INSERT INTO trial_images VALUES (?, ?, ?, ?)",
                  WITH(TRIAL_KEY(metadata), TEXT(metadata->images[i].item),
                       INTEGER(metadata->images[i].stimulus)));
    query_run(study,
              "UPDATE trials SET random_images = (SELECT group_concat(hash, ' ') "
              "FROM trial_images CROSS JOIN stimuli AS m ON m.id = stimulus_id "
              "CROSS JOIN images AS i ON i.id = image_id "
              "WHERE session_id = ?1 AND trial = ?2) WHERE session_id = ?1 AND trial = ?2",
              WITH(TRIAL_KEY(metadata)));
}

void run_log_begin_trial(Study *study, const TrialMetadata *metadata)
{
    g_autofree char *variables =
        json_object_size(metadata->variables) ? json_serialize(metadata->variables) : NULL;
    query_run(study,
              "INSERT OR IGNORE INTO trials (session_id, trial, run_id, slot, stimulus_id, seed, "
              "stimulus_seed, void_reason, track, level, jittered_frames, variables) "
              "VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, nullif(?, ''), nullif(?, ''), ?)",
              WITH(TRIAL_KEY(metadata), INTEGER(metadata->run), INTEGER(metadata->slot),
                   INTEGER(metadata->stimulus), INTEGER(metadata->seed),
                   INTEGER(metadata->stimulus_seed), TEXT(fault_get_name(FAULT_INTERRUPTED)),
                   TEXT(metadata->track), TEXT(metadata->level), TEXT(metadata->jittered_frames),
                   TEXT(variables)));
    bool was_stored_already = sqlite3_changes(study->database) == 0;
    if (was_stored_already)
        return;
    if (metadata->image_count)
        add_images(study, metadata);
    if (variables)
        query_run(study, "INSERT OR IGNORE INTO variable_names SELECT ?, key FROM json_each(?)",
                  WITH(INTEGER(metadata->session), TEXT(variables)));
}

/* Rows are replaced, because a commit that reported failure may have reached the disk. */
static void add_phases_flips_and_keys(Study *study, const TrialMetadata *metadata,
                                      const TrialRecord *record)
{
    for (int i = 0; i < record->phase_count; i++) {
        const LoggedPhase *shown = &record->phases[i];
        query_run(study, "REPLACE INTO phases VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  WITH(TRIAL_KEY(metadata), INTEGER(i), TEXT(shown->phase->name),
                       INTEGER(shown->first_flip), INTEGER(shown->phase->frames),
                       INTEGER_IF(shown->frames >= 0, shown->frames),
                       INTEGER(trial_spec_get_phase_index(record->spec, shown->phase)),
                       INTEGER(shown->is_exact)));
    }
    for (int i = 0; i < record->flip_count; i++) {
        const Flip *flip = &record->flips[i];
        query_run(study, "REPLACE INTO flips VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  WITH(TRIAL_KEY(metadata), INTEGER(i), INTEGER(flip->refresh),
                       INTEGER(flip->time_ns), TEXT(time_source_get_name(flip->source)),
                       INTEGER(flip->trusted), INTEGER_IF(flip->trigger_ns, flip->trigger_ns)));
    }
    for (int i = 0; i < record->key_count; i++) {
        const LoggedKey *key = &record->keys[i];
        char name[KEY_NAME_SIZE];
        key_format_name(key->input.key, name);
        query_run(study, "REPLACE INTO keys VALUES (?, ?, ?, ?, ?, ?, ?)",
                  WITH(TRIAL_KEY(metadata), INTEGER(i), TEXT(name),
                       TEXT(key_role_get_name(key->role)), INTEGER(key->input.time_ns),
                       TEXT(time_source_get_name(key->input.source))));
    }
}

void run_log_end_trial(Study *study, const TrialMetadata *metadata, const TrialRecord *record)
{
    char buffer[RESPONSE_NUMBER_SIZE];
    const char *value = trial_record_format_value(record, buffer);
    const Response *answer = trial_record_get_main_response(record);
    bool is_answered = answer && answer->is_answered;
    run_log_begin_trial(study, metadata);
    const LoggedPhase *first =
        record->phase_count > 1 && record->phases[0].is_exact ? record->phases : NULL;
    bool ended = record->stimulus_frames >= 0;
    query_run(study,
              "UPDATE trials SET (void_reason, response, timed_out, onset_ns, response_ns, "
              "key_clock, stimulus_frames, stimulus_ns, overrun_frames) = (?3, ?4, ?5, ?6, ?7, ?8, "
              "?9, ?10, ?11) "
              "WHERE session_id = ?1 AND trial = ?2",
              WITH(TRIAL_KEY(metadata), TEXT(fault_get_name(record->fault)), TEXT(value),
                   INTEGER(record->timed_out), INTEGER_IF(record->onset_ns, record->onset_ns),
                   INTEGER_IF(is_answered, is_answered ? answer->time_ns : 0),
                   TEXT(is_answered ? time_source_get_name(answer->source) : NULL),
                   INTEGER_IF(ended, record->stimulus_frames),
                   INTEGER_IF(ended, record->stimulus_ns),
                   INTEGER_IF(first, first ? first->frames - first->phase->frames : 0)));
    add_phases_flips_and_keys(study, metadata, record);
    response_log_add(study, metadata, record);
    if (metadata->ends_session)
        sessions_end_early(study, metadata->session);
}

Score run_log_get_score(Study *study, int64_t session)
{
    g_autoptr(Rows) row =
        query(study, "SELECT valid, correct FROM session_log WHERE id = ?", WITH(INTEGER(session)));
    if (!query_next(study, row))
        return (Score){};
    return (Score){.trial_count = sqlite3_column_int(row, 0),
                   .correct_count = sqlite3_column_int(row, 1)};
}

void run_log_scan_valid_trials(Study *study, int64_t session,
                               void (*visit)(void *context, const TrialResult *result),
                               void *context)
{
    g_autoptr(Rows) rows = query(study,
                                 "SELECT track, level, ifnull(" TRIAL_CORRECT_SQL
                                 ", -1), t.response, slot FROM trials AS t "
                                 "JOIN stimuli AS m ON m.id = stimulus_id "
                                 "WHERE session_id = ? AND void_reason IS NULL ORDER BY trial",
                                 WITH(INTEGER(session)));
    while (query_next(study, rows))
        visit(context, &(TrialResult){.track = query_text(rows, 0),
                                      .level = sqlite3_column_double(rows, 1),
                                      .correct = sqlite3_column_int(rows, 2),
                                      .response = query_text(rows, 3),
                                      .slot = sqlite3_column_int(rows, 4)});
}

static void read_images(Study *study, TrialMetadata *metadata)
{
    g_autoptr(Rows) rows = query(
        study, "SELECT item, stimulus_id FROM trial_images WHERE session_id = ? AND trial = ?",
        WITH(TRIAL_KEY(metadata)));
    while (metadata->image_count < (int)G_N_ELEMENTS(metadata->images) && query_next(study, rows))
        metadata->images[metadata->image_count++] =
            (TrialImage){.item = g_intern_string(query_text(rows, 0)),
                         .stimulus = sqlite3_column_int64(rows, 1)};
}

static void read_flips(Study *study, StoredTrial *trial)
{
    GArray *flips = g_array_new(false, false, sizeof(StoredFlip));
    g_autoptr(Rows) rows =
        query(study,
              "SELECT refresh, time_ns, max(position), name, ifnull(spec_index, -1) FROM flips "
              "JOIN phases USING (session_id, trial) "
              "WHERE session_id = ? AND trial = ? AND first_flip <= flip "
              "GROUP BY flip ORDER BY flip",
              WITH(TRIAL_KEY(&trial->metadata)));
    while (query_next(study, rows)) {
        StoredFlip flip = {.refresh = sqlite3_column_int64(rows, 0),
                           .time_ns = sqlite3_column_int64(rows, 1),
                           .phase_index = sqlite3_column_int(rows, 2),
                           .phase_name = g_intern_string(query_text(rows, 3)),
                           .spec_index = sqlite3_column_int(rows, 4)};
        g_array_append_val(flips, flip);
    }
    trial->flip_count = (int)flips->len;
    trial->flips = (StoredFlip *)g_array_free(flips, false);
}

StoredTrial *run_log_read_trial(Study *study, int64_t session, int number)
{
    g_autoptr(Rows) row = query(
        study,
        "SELECT run_id, slot, stimulus_id, seed, ifnull(stimulus_seed, seed), track, variables, "
        "void_reason IS NULL, format, calibration_id, display, ifnull(level, ''), "
        "ifnull(jittered_frames, ''), right_calibration_id "
        "FROM trials AS t JOIN runs AS r ON r.id = run_id WHERE t.session_id = ? AND trial = ?",
        WITH(INTEGER(session), INTEGER(number)));
    if (!query_next(study, row))
        return NULL;
    StoredTrial *trial = g_new(StoredTrial, 1);
    *trial = (StoredTrial){
        .metadata = {.session = session,
                     .number = number,
                     .run = sqlite3_column_int64(row, 0),
                     .slot = sqlite3_column_int(row, 1),
                     .stimulus = sqlite3_column_int64(row, 2),
                     .seed = (uint64_t)sqlite3_column_int64(row, 3),
                     .stimulus_seed = (uint64_t)sqlite3_column_int64(row, 4),
                     .track = g_intern_string(query_text(row, 5)),
                     .variables = query_parse_json(row, 6)},
        .valid = sqlite3_column_int(row, 7),
        .format = sqlite3_column_int(row, 8),
        .calibration = sqlite3_column_int64(row, 9),
        .right_calibration = sqlite3_column_int64(row, 13),
        .display = run_display_parse(query_text(row, 10)),
    };
    TrialMetadata *metadata = &trial->metadata;
    g_strlcpy(metadata->level, query_text(row, 11), sizeof metadata->level);
    g_strlcpy(metadata->jittered_frames, query_text(row, 12), sizeof metadata->jittered_frames);
    read_images(study, metadata);
    read_flips(study, trial);
    response_log_read_frames(study, trial);
    return trial;
}

void stored_trial_free(StoredTrial *trial)
{
    if (!trial)
        return;
    json_decref((json_t *)trial->metadata.variables);
    g_free(trial->flips);
    g_free(trial);
}
