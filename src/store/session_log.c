#include "store/session_log.h"

#include "store/names.h"
#include "store/query.h"

static const char SESSION_LOG_SQL[] = {
#embed "session-log.sql" suffix(, 0)
};

void session_info_free(SessionInfo *session)
{
    if (!session)
        return;
    g_free(session->observer);
    g_free(session->protocol);
    g_free(session->name);
    g_free(session->started);
    g_free(session->abandoned);
    g_free(session->protocol_text);
    json_decref(session->schedule);
    g_free(session);
}

static SessionInfo *read_session(Rows *row)
{
    SessionInfo session = {
        .id = sqlite3_column_int64(row, 0),
        .observer = query_copy_text(row, 1),
        .kind = observer_kind_parse(query_text(row, 2)),
        .protocol = query_copy_text(row, 3),
        .number = sqlite3_column_int(row, 4),
        .name = query_copy_text(row, 5),
        .practice = sqlite3_column_int(row, 6),
        .started = query_copy_text(row, 7),
        .planned_count = sqlite3_column_int(row, 8),
        .trial_count = sqlite3_column_int(row, 9),
        .valid_count = sqlite3_column_int(row, 10),
        .answered_count = sqlite3_column_int(row, 11),
        .correct_count = sqlite3_column_int(row, 12),
        .ended_early = sqlite3_column_int(row, 13),
        .complete = sqlite3_column_int(row, 14),
        .abandoned = query_copy_text(row, 15),
        .protocol_text = query_copy_text(row, 16),
        .protocol_version = sqlite3_column_int(row, 17),
        .sequence = sqlite3_column_int64(row, 18),
        .format = sqlite3_column_int(row, 19),
        .display = run_display_parse(query_text(row, 20)),
        .schedule = query_parse_json(row, 21),
        .calibration = sqlite3_column_int64(row, 22),
        .observer_number = sqlite3_column_int(row, 23),
        .judged_count = sqlite3_column_int(row, 24),
    };
    return g_memdup2(&session, sizeof session);
}

GPtrArray *session_log_load(Study *study, const char *observer)
{
    GPtrArray *sessions = g_ptr_array_new_with_free_func((GDestroyNotify)session_info_free);
    g_autoptr(Rows) rows =
        query(study, SESSION_LOG_SQL, WITH(TEXT(names_resolve(study, NAME_OF_OBSERVER, observer))));
    while (query_next(study, rows))
        g_ptr_array_add(sessions, read_session(rows));
    return sessions;
}

static bool session_matches(const SessionInfo *session, const char *protocol,
                            const char *number_or_name)
{
    g_autofree char *number = g_strdup_printf("%d", session->number);
    if (protocol && !name_matches(session->protocol, protocol))
        return false;
    return g_str_equal(number, number_or_name) || name_matches(session->name, number_or_name);
}

SessionInfo *session_log_find(Study *study, const char *observer, const char *protocol,
                              const char *number_or_name, GError **error)
{
    const char *code = names_resolve(study, NAME_OF_OBSERVER, observer);
    const char *protocol_name = names_resolve(study, NAME_OF_PROTOCOL, protocol);
    g_autoptr(GPtrArray) sessions = session_log_load(study, observer);
    if (!study_check_error(study, error))
        return NULL;
    const SessionInfo *found = NULL;
    unsigned found_index = 0;
    for (unsigned i = 0; i < sessions->len; i++) {
        const SessionInfo *session = sessions->pdata[i];
        if (!g_str_equal(session->observer, code) ||
            !session_matches(session, protocol, number_or_name))
            continue;
        if (found && !protocol) {
            fail_usage(error, "observer '%s' has a session %s in several protocols; add --protocol",
                       observer, number_or_name);
            return NULL;
        }
        if (!found || g_str_equal(session->protocol, protocol_name)) {
            found = session;
            found_index = i;
        }
    }
    if (found)
        return g_ptr_array_steal_index(sessions, found_index);
    fail_with_code(error, ERROR_NOT_FOUND,
                   "observer '%s' has no session %s; 'tachisto status --observer %s' lists them",
                   observer, number_or_name, observer);
    return NULL;
}

GArray *session_log_count_voids(Study *study, int64_t session)
{
    GArray *counts = g_array_new(false, false, sizeof(VoidCount));
    g_autoptr(Rows) rows = query(study,
                                 "SELECT void_reason, count(*) FROM trials WHERE session_id = ? "
                                 "AND void_reason IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1",
                                 WITH(INTEGER(session)));
    while (query_next(study, rows)) {
        VoidCount count = {.reason = g_intern_string(query_text(rows, 0)),
                           .count = sqlite3_column_int(rows, 1)};
        g_array_append_val(counts, count);
    }
    return counts;
}
