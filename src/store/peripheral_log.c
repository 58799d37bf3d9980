#include "store/peripheral_log.h"

#include "store/query.h"

void peripheral_record_clear(PeripheralRecord *record)
{
    g_clear_pointer(&record->sounds, g_array_unref);
    g_clear_pointer(&record->gaze_samples, g_array_unref);
    g_clear_pointer(&record->markers, g_array_unref);
    g_clear_pointer(&record->scanner_pulses, g_array_unref);
}

static void add_gaze_samples(Study *study, int64_t session, int trial, const GArray *samples)
{
    for (unsigned i = 0; samples && i < samples->len; i++) {
        const GazeSample *sample = &g_array_index(samples, GazeSample, i);
        query_run(study, "REPLACE INTO gaze_samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  WITH(INTEGER(session), INTEGER(trial), INTEGER(i), INTEGER(sample->time_ns),
                       INTEGER(sample->clock_offset_ns), REAL(sample->position.x),
                       REAL(sample->position.y), REAL(sample->pupil), REAL(sample->raw.x),
                       REAL(sample->raw.y)));
    }
}

static void add_sounds(Study *study, int64_t session, int trial, const GArray *sounds)
{
    for (unsigned i = 0; sounds && i < sounds->len; i++) {
        const LoggedSound *sound = &g_array_index(sounds, LoggedSound, i);
        query_run(study, "REPLACE INTO sounds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  WITH(INTEGER(session), INTEGER(trial), INTEGER(sound->position),
                       TEXT(sound->name), TEXT(sound->phase), INTEGER(sound->due_ns),
                       INTEGER_IF(sound->onset_ns, sound->onset_ns), INTEGER(sound->duration_ns),
                       TEXT(time_source_get_name(sound->source)),
                       TEXT(fault_get_name(sound->fault))));
    }
}

static void add_markers(Study *study, int64_t session, int trial, const GArray *markers)
{
    for (unsigned i = 0; markers && i < markers->len; i++) {
        const LoggedMarker *marker = &g_array_index(markers, LoggedMarker, i);
        query_run(study, "REPLACE INTO markers VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  WITH(INTEGER(session), INTEGER(trial), INTEGER(i), INTEGER(marker->code),
                       TEXT(marker->kind == MARKER_ONSET ? "onset" : "response"),
                       TEXT(marker->name), INTEGER(marker->time_ns),
                       INTEGER_IF(marker->pulse_ns, marker->pulse_ns)));
    }
}

void peripheral_log_add_record(Study *study, int64_t run, int64_t session, int trial,
                               const PeripheralRecord *record)
{
    add_sounds(study, session, trial, record->sounds);
    add_gaze_samples(study, session, trial, record->gaze_samples);
    add_markers(study, session, trial, record->markers);
    for (unsigned i = 0; record->scanner_pulses && i < record->scanner_pulses->len; i++) {
        const ScannerPulse *pulse = &g_array_index(record->scanner_pulses, ScannerPulse, i);
        query_run(study, "REPLACE INTO scanner_pulses VALUES (?, ?, ?)",
                  WITH(INTEGER(run), INTEGER(pulse->number), INTEGER(pulse->time_ns)));
    }
}

void peripheral_log_add_calibration(Study *study, int64_t run, const GazeCalibrationRow *row)
{
    g_autofree char *details = json_serialize(row->details);
    query_run(study,
              "INSERT INTO gaze_calibrations SELECT ?1, count(*), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9 "
              "FROM gaze_calibrations WHERE run_id = ?1",
              WITH(INTEGER(run), INTEGER(row->time_ns), TEXT(row->source), TEXT(row->eye),
                   TEXT(row->method), REAL(row->mean_error_deg), REAL(row->max_error_deg),
                   INTEGER(row->passed), TEXT(details)));
}

SittingPeripherals peripheral_log_find_sitting(Study *study, const SittingKey *key)
{
    g_autoptr(Rows) row =
        query(study,
              "SELECT sitting, s.session_id, display, "
              "(SELECT min(time_ns) FROM scanner_pulses WHERE run_id = s.run_id), "
              "EXISTS (SELECT 1 FROM trials AS t CROSS JOIN gaze_samples USING (session_id, trial) "
              "WHERE t.session_id = s.session_id AND t.run_id = s.run_id), "
              "ifnull(eye, 'cyclopean'), mean_error_deg, max_error_deg "
              "FROM part_sittings AS s JOIN runs AS r ON r.id = s.run_id "
              "LEFT JOIN gaze_calibrations AS c ON c.run_id = s.run_id "
              "WHERE (observer, protocol, session, sitting) = (?, ?, ?, ?) ORDER BY position DESC",
              WITH(TEXT(key->observer), TEXT(key->protocol), INTEGER(key->session),
                   INTEGER(key->sitting)));
    if (!query_next(study, row))
        return (SittingPeripherals){};
    return (SittingPeripherals){.sitting = sqlite3_column_int(row, 0),
                                .session = sqlite3_column_int64(row, 1),
                                .display = run_display_parse(query_text(row, 2)),
                                .first_scanner_pulse_ns = sqlite3_column_int64(row, 3),
                                .has_gaze = sqlite3_column_int(row, 4),
                                .eye = g_intern_string(query_text(row, 5)),
                                .mean_error_deg = query_real(row, 6),
                                .max_error_deg = query_real(row, 7)};
}

void peripheral_log_scan_gaze(Study *study, const SittingPeripherals *sitting,
                              void (*visit)(void *context, const GazeSample *sample), void *context)
{
    g_autoptr(Rows) rows =
        query(study,
              "SELECT time_ns, x, y, pupil FROM trials AS t "
              "CROSS JOIN gaze_samples USING (session_id, trial) "
              "WHERE t.session_id = ? AND run_id IN (SELECT run_id FROM part_sittings "
              "WHERE session_id = ?1 AND sitting = ?2) ORDER BY t.trial, sample",
              WITH(INTEGER(sitting->session), INTEGER(sitting->sitting)));
    while (query_next(study, rows))
        visit(context,
              &(GazeSample){.time_ns = sqlite3_column_int64(rows, 0),
                            .position = {.x = query_real(rows, 1), .y = query_real(rows, 2)},
                            .pupil = query_real(rows, 3)});
}
