#include "store/sessions.h"

#include "store/names.h"
#include "store/query.h"
#include "store/withdrawals.h"

const char *observer_kind_get_name(ObserverKind kind)
{
    static const char *const names[] = {"real", "simulated", "demo"};
    return names[kind];
}

ObserverKind observer_kind_parse(const char *name)
{
    if (g_strcmp0(name, observer_kind_get_name(OBSERVER_SIMULATED)) == 0)
        return OBSERVER_SIMULATED;
    return g_strcmp0(name, observer_kind_get_name(OBSERVER_DEMO)) == 0 ? OBSERVER_DEMO
                                                                       : OBSERVER_REAL;
}

int64_t observers_find(Study *study, const char *code, ObserverKind *kind, json_t **simulation)
{
    g_autoptr(Rows) rows = query(study, "SELECT id, kind, simulation FROM observers WHERE code = ?",
                                 WITH(TEXT(names_resolve(study, NAME_OF_OBSERVER, code))));
    if (!query_next(study, rows))
        return 0;
    if (kind)
        *kind = observer_kind_parse(query_text(rows, 1));
    if (simulation)
        *simulation = query_parse_json(rows, 2);
    return sqlite3_column_int64(rows, 0);
}

int64_t observers_add(Study *study, const char *code, ObserverKind kind, const json_t *simulation)
{
    /* Withdrawing the demo's observer only clears its trials. */
    if (kind != OBSERVER_DEMO)
        withdrawals_refuse_code(study, code);
    g_autofree char *settings = json_serialize(simulation);
    return query_run(study, "INSERT INTO observers (code, kind, simulation) VALUES (?, ?, ?)",
                     WITH(TEXT(names_resolve(study, NAME_OF_OBSERVER, code)),
                          TEXT(observer_kind_get_name(kind)), TEXT(settings)));
}

json_t *observers_list(Study *study, ObserverKind kind)
{
    return query_json(study,
                      "SELECT json_group_array(code) FROM (SELECT code FROM observers WHERE kind = "
                      "? ORDER BY code)",
                      WITH(TEXT(observer_kind_get_name(kind))));
}

GArray *observers_list_assigned_images(Study *study, int64_t observer)
{
    return query_integers(
        study,
        "WITH own AS (SELECT id FROM sessions WHERE observer_id = ?) "
        "SELECT image_id FROM ("
        " SELECT session_id, slot, stimulus_id FROM slots WHERE session_id IN own UNION"
        " SELECT session_id, slot, stimulus_id FROM trials WHERE session_id IN own) "
        "JOIN stimuli ON stimuli.id = stimulus_id",
        WITH(INTEGER(observer)));
}

GArray *observers_list_shown_images(Study *study, int64_t observer, const char *protocol)
{
    return query_integers(
        study,
        "WITH own AS (SELECT id, protocol FROM sessions WHERE observer_id = ?1) "
        "SELECT image_id FROM ("
        " SELECT stimulus_id FROM trials WHERE session_id IN (SELECT id FROM own) UNION ALL"
        " SELECT stimulus_id FROM slots"
        "  WHERE session_id IN (SELECT id FROM own WHERE NOT is_same_name(protocol, ?2))"
        "  AND session_id || ' ' || slot NOT IN (SELECT session_id || ' ' || slot FROM trials"
        "   WHERE session_id IN (SELECT id FROM own))) "
        "JOIN stimuli ON stimuli.id = stimulus_id",
        WITH(INTEGER(observer), TEXT(names_resolve(study, NAME_OF_PROTOCOL, protocol))));
}

static void load_plan(Study *study, Session *session)
{
    GArray *slots = g_array_new(false, true, sizeof(Slot));
    g_autoptr(Rows) rows =
        query(study, "SELECT stimulus_id, seed FROM slots WHERE session_id = ? ORDER BY slot",
              WITH(INTEGER(session->id)));
    while (query_next(study, rows)) {
        Slot slot = {.stimulus = sqlite3_column_int64(rows, 0),
                     .seed = (uint64_t)sqlite3_column_int64(rows, 1)};
        g_array_append_val(slots, slot);
    }
    session->slot_count = (int)slots->len;
    session->slots = (Slot *)g_array_free(slots, false);
}

static void load_trials(Study *study, Session *session)
{
    session->slot_variables = json_array();
    g_autoptr(Rows) rows =
        query(study,
              "SELECT trial, slot, void_reason IS NULL, stimulus_id, ifnull(stimulus_seed, seed), "
              "variables FROM trials WHERE session_id = ? AND slot BETWEEN 1 AND ? ORDER BY trial",
              WITH(INTEGER(session->id), INTEGER(session->slot_count)));
    while (query_next(study, rows)) {
        session->trial_count = sqlite3_column_int(rows, 0);
        session->last_slot = sqlite3_column_int(rows, 1);
        Slot *slot = &session->slots[session->last_slot - 1];
        slot->attempts++;
        Attempt attempt = {.slot = session->last_slot - 1, .is_valid = sqlite3_column_int(rows, 2)};
        g_array_append_val(session->history, attempt);
        json_t *variables = query_parse_json(rows, 5);
        slot->variables = variables;
        json_array_append_new(session->slot_variables, variables);
        if (!attempt.is_valid)
            continue;
        slot->filled = true;
        slot->stimulus = sqlite3_column_int64(rows, 3);
        slot->stimulus_seed = (uint64_t)sqlite3_column_int64(rows, 4);
    }
    session->last_refresh = query_integer(
        study, "SELECT refresh FROM flips WHERE session_id = ? ORDER BY trial DESC, flip DESC",
        WITH(INTEGER(session->id)));
}

static void load_trial_images(Study *study, Session *session)
{
    GArray *images = g_array_new(false, false, sizeof(TrialImage));
    g_autoptr(Rows) rows =
        query(study,
              "SELECT slot, item, x.stimulus_id FROM trial_images AS x "
              "JOIN trials USING (session_id, trial) WHERE session_id = ? AND void_reason IS NULL "
              "AND slot BETWEEN 1 AND ? ORDER BY slot, item",
              WITH(INTEGER(session->id), INTEGER(session->slot_count)));
    while (query_next(study, rows)) {
        session->slots[sqlite3_column_int(rows, 0) - 1].image_count++;
        TrialImage image = {.item = g_intern_string(query_text(rows, 1)),
                            .stimulus = sqlite3_column_int64(rows, 2)};
        g_array_append_val(images, image);
    }
    session->slot_images = (TrialImage *)g_array_free(images, false);
    for (int i = 0, first_image = 0; i < session->slot_count; i++) {
        Slot *slot = &session->slots[i];
        if (slot->image_count)
            slot->images = &session->slot_images[first_image];
        first_image += slot->image_count;
    }
}

Session *sessions_load(Study *study, int64_t observer, const char *protocol, const char *name)
{
    g_autoptr(Rows) rows =
        query(study,
              "SELECT id, number, name, practice, make_up, seed, protocol_text, ended_early, "
              "abandoned IS NOT NULL, observer_number FROM sessions WHERE observer_id = ?1 "
              "AND is_same_name(protocol, ?2) AND (?3 IS NULL OR fold(name) = fold(?3)) "
              "ORDER BY protocol = ?2 DESC, number DESC",
              WITH(INTEGER(observer), TEXT(names_resolve(study, NAME_OF_PROTOCOL, protocol)),
                   TEXT(name)));
    if (!query_next(study, rows))
        return NULL;
    Session *session = g_new(Session, 1);
    *session = (Session){
        .id = sqlite3_column_int64(rows, 0),
        .number = sqlite3_column_int(rows, 1),
        .name = g_strdup(query_text(rows, 2)),
        .practice = sqlite3_column_int(rows, 3),
        .make_up = sqlite3_column_int(rows, 4),
        .seed = (uint64_t)sqlite3_column_int64(rows, 5),
        .protocol_text = g_strdup(query_text(rows, 6)),
        .ended_early = sqlite3_column_int(rows, 7),
        .abandoned = sqlite3_column_int(rows, 8),
        .observer_number = sqlite3_column_int(rows, 9),
        .history = g_array_new(false, false, sizeof(Attempt)),
    };
    load_plan(study, session);
    load_trials(study, session);
    load_trial_images(study, session);
    return session;
}

char *sessions_get_latest_protocol_text(Study *study, const char *protocol)
{
    g_autoptr(Rows) rows =
        query(study,
              "SELECT protocol_text FROM sessions AS s JOIN observers AS o ON o.id = observer_id "
              "WHERE is_same_name(protocol, ?) AND kind = 'real' "
              "ORDER BY (SELECT min(sequence) FROM runs WHERE session_id = s.id) DESC, s.id DESC",
              WITH(TEXT(names_resolve(study, NAME_OF_PROTOCOL, protocol))));
    return query_next(study, rows) ? g_strdup(query_text(rows, 0)) : NULL;
}

uint64_t sessions_derive_seed(Study *study, const char *observer, const char *protocol,
                              const Session *session)
{
    return (uint64_t)query_integer(
        study,
        "SELECT ifnull((SELECT derived_seed FROM sessions WHERE id = ?), "
        "derive_session_seed(?, ?, ?, ?))",
        WITH(INTEGER(session->id), INTEGER(session->seed),
             TEXT(names_resolve(study, NAME_OF_OBSERVER, observer)),
             TEXT(names_resolve(study, NAME_OF_PROTOCOL, protocol)), INTEGER(session->number)));
}

void sessions_add(Study *study, int64_t observer, const char *protocol, Session *session)
{
    g_autofree char *name = name_normalize(session->name);
    session->id = query_run(
        study,
        "INSERT INTO sessions (observer_id, protocol, number, name, practice, make_up, seed, "
        "protocol_text, observer_number, derived_seed) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, "
        "nullif(?9, 0), "
        "derive_session_seed(?7, (SELECT code FROM observers WHERE id = ?1), ?2, ?3))",
        WITH(INTEGER(observer), TEXT(names_resolve(study, NAME_OF_PROTOCOL, protocol)),
             INTEGER(session->number), TEXT(name), INTEGER(session->practice),
             INTEGER(session->make_up), INTEGER(session->seed), TEXT(session->protocol_text),
             INTEGER(session->observer_number)));
    for (int i = 0; i < session->slot_count; i++)
        query_run(study, "INSERT INTO slots VALUES (?, ?, ?, ?)",
                  WITH(INTEGER(session->id), INTEGER(i + 1), INTEGER(session->slots[i].stimulus),
                       INTEGER(session->slots[i].seed)));
}

GArray *sessions_list_observer_numbers(Study *study, const char *protocol, ObserverKind kind)
{
    return query_integers(
        study,
        "SELECT max(observer_number) FROM sessions JOIN observers AS o ON o.id = observer_id "
        "WHERE is_same_name(protocol, ?) AND kind = ? AND observer_number IS NOT NULL GROUP BY "
        "observer_id",
        WITH(TEXT(names_resolve(study, NAME_OF_PROTOCOL, protocol)),
             TEXT(observer_kind_get_name(kind))));
}

void sessions_end_early(Study *study, int64_t session)
{
    query_run(study, "UPDATE sessions SET ended_early = 1 WHERE id = ?", WITH(INTEGER(session)));
}

void sessions_abandon(Study *study, int64_t session, const char *reason)
{
    query_run(study, "UPDATE sessions SET abandoned = ? WHERE id = ?",
              WITH(TEXT(reason), INTEGER(session)));
}

void session_free(Session *session)
{
    if (!session)
        return;
    g_free(session->name);
    g_free(session->protocol_text);
    g_free(session->slots);
    g_array_unref(session->history);
    json_decref(session->slot_variables);
    g_free(session->slot_images);
    g_free(session);
}

int session_count_open_slots(const Session *session)
{
    if (session->ended_early || session->abandoned)
        return 0;
    int open_count = 0;
    for (int i = 0; i < session->slot_count; i++)
        open_count += slot_is_open(session, &session->slots[i]);
    return open_count;
}
