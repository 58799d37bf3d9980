#include "store/affected_trials.h"

#include "store/query.h"

static const char STALE_FLIPS_SQL[] = {
#embed "stale-flips.sql" suffix(, 0)
};
static const char STRAY_KEYS_SQL[] = {
#embed "stray-keys.sql" suffix(, 0)
};

#define CANDIDATES_SQL(condition)                                                                  \
    "SELECT trial FROM trials AS t JOIN runs AS r ON r.id = run_id WHERE t.session_id = ?1 "       \
    "AND format < 3 AND void_reason IS NULL AND " condition " ORDER BY trial"

#define PHASE_START_SQL(position)                                                                  \
    "(SELECT time_ns FROM phases JOIN flips USING (session_id, trial) "                            \
    "WHERE (session_id, trial, position, flip) = (?1, t.trial, " position ", first_flip))"

#define LATEST_NOTE_SQL(order)                                                                     \
    "(SELECT kind FROM notes AS n WHERE n.observer_id = s.observer_id AND kind != 'note' "         \
    "AND ifnull(n.session_id, s.id) = s.id AND trial BETWEEN first_trial AND last_trial "          \
    "ORDER BY " order ")"

#define ALL_TRIALS_SQL(condition)                                                                  \
    "SELECT trial FROM sessions AS s JOIN trials ON session_id = s.id WHERE s.id = ? "             \
    "AND s.observer_id IN (SELECT observer_id FROM notes) AND " condition " ORDER BY trial"

GArray *affected_trials_list_candidates(Study *study, int64_t session)
{
    return query_integers(study, CANDIDATES_SQL("true"), WITH(INTEGER(session)));
}

GArray *affected_trials_list_stale_flips(Study *study, int64_t session, bool after_skip)
{
    return query_integers(study, STALE_FLIPS_SQL, WITH(INTEGER(session), INTEGER(after_skip)));
}

GArray *affected_trials_list_overruns(Study *study, int64_t session)
{
    return query_integers(study, CANDIDATES_SQL("overrun_frames > 0"), WITH(INTEGER(session)));
}

GArray *affected_trials_list_early_answers(Study *study, int64_t session, int onset_phase,
                                           int last_interval_phase)
{
    /* An answer can have skipped the last phase, which then has no row. */
    static const char sql[] = CANDIDATES_SQL("response_ns - onset_ns < ifnull(" PHASE_START_SQL(
        "?3") " - " PHASE_START_SQL("?2") ", 1e18)");
    return query_integers(
        study, sql, WITH(INTEGER(session), INTEGER(onset_phase), INTEGER(last_interval_phase)));
}

GArray *affected_trials_list_false_timeouts(Study *study, int64_t session, int phase_count)
{
    static const char sql[] = CANDIDATES_SQL(
        "response IS NOT NULL AND EXISTS (SELECT 1 FROM phases "
        "WHERE (session_id, trial, name) = (?1, t.trial, 'timeout') AND position >= ?2)");
    return query_integers(study, sql, WITH(INTEGER(session), INTEGER(phase_count)));
}

GArray *affected_trials_list_stray_keys(Study *study, int64_t session, bool with_text)
{
    g_autofree char *sql =
        g_strconcat("SELECT trial FROM (", STRAY_KEYS_SQL,
                    ") GROUP BY trial HAVING max(is_text) = ?2 ORDER BY trial", NULL);
    return query_integers(study, sql, WITH(INTEGER(session), INTEGER(with_text)));
}

int64_t affected_trials_erase_stray_keys(Study *study, GError **error)
{
    g_autofree char *sql =
        g_strconcat("DELETE FROM keys WHERE session_id = ?1 AND (trial, position) "
                    "IN (SELECT trial, position FROM (",
                    STRAY_KEYS_SQL, "))", NULL);
    query_script(study, "PRAGMA secure_delete = ON");
    study_begin(study);
    g_autoptr(GArray) sessions = query_integers(study, "SELECT id FROM sessions", NULL);
    int64_t erased_count = 0;
    for (unsigned i = 0; i < sessions->len; i++) {
        query_run(study, sql, WITH(INTEGER(g_array_index(sessions, int64_t, i))));
        erased_count += sqlite3_changes64(study->database);
    }
    if (!study_commit(study, error) || !study_wipe_deleted_rows(study, error))
        return -1;
    return erased_count;
}

GArray *affected_trials_list_misordered_notes(Study *study, int64_t session)
{
    static const char sql[] = ALL_TRIALS_SQL(
        LATEST_NOTE_SQL("sequence DESC, n.id DESC") " != " LATEST_NOTE_SQL("n.id DESC"));
    return query_integers(study, sql, WITH(INTEGER(session)));
}

GArray *affected_trials_list_excluded(Study *study, int64_t session)
{
    static const char sql[] =
        ALL_TRIALS_SQL(LATEST_NOTE_SQL("sequence DESC, n.id DESC") " = 'exclude'");
    return query_integers(study, sql, WITH(INTEGER(session)));
}
