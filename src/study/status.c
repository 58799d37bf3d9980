#include "study/status.h"

#include "store/notes.h"
#include "study/stored_protocol.h"

static void clear_session_status(void *data)
{
    SessionStatus *status = data;
    g_array_unref(status->voids);
}

static void clear_protocol_status(void *data)
{
    ProtocolStatus *status = data;
    g_array_unref(status->sessions);
    g_array_unref(status->voids);
    g_free(status->next);
}

void study_status_free(StudyStatus *status)
{
    if (!status)
        return;
    g_array_unref(status->protocols);
    g_ptr_array_unref(status->notes);
    g_ptr_array_unref(status->sessions);
    g_free(status);
}

/* `protocol` is NULL if it cannot be parsed. */
static char *describe_next_session(const SessionInfo *latest, const Protocol *protocol)
{
    if (!latest->complete && !latest->abandoned)
        return g_strdup_printf("resume %s, at %d of %d trials", latest->name, latest->valid_count,
                               latest->planned_count);
    if (!protocol)
        return g_strdup_printf("session %d, if the protocol has one", latest->number + 1);
    if (latest->number < protocol->session_count)
        return g_strdup(
            protocol_get_session(protocol, latest->number + 1, latest->observer_number)->name);
    return NULL;
}

static bool has_missed_criterion(const SessionInfo *session, const Protocol *protocol)
{
    if (!protocol || !session->complete || session->ended_early)
        return false;
    int number = MIN(session->number, protocol->session_count);
    return protocol_get_session(protocol, number, session->observer_number)->criterion.trial_count >
           0;
}

static void add_void_counts(GArray *totals, const GArray *counts)
{
    for (unsigned i = 0; i < counts->len; i++) {
        VoidCount added = g_array_index(counts, VoidCount, i);
        unsigned index = 0;
        while (index < totals->len &&
               g_array_index(totals, VoidCount, index).reason != added.reason)
            index++;
        if (index == totals->len)
            g_array_append_val(totals, added);
        else
            g_array_index(totals, VoidCount, index).count += added.count;
    }
}

static int compare_void_counts(const void *first, const void *second)
{
    return ((const VoidCount *)second)->count - ((const VoidCount *)first)->count;
}

static ProtocolStatus summarize_sessions(Study *study, SessionInfo *const *sessions, unsigned count)
{
    ProtocolStatus status = {.latest = sessions[count - 1],
                             .sessions = g_array_new(false, false, sizeof(SessionStatus)),
                             .voids = g_array_new(false, false, sizeof(VoidCount))};
    g_array_set_clear_func(status.sessions, clear_session_status);
    const SessionSpec *spec = NULL;
    g_autoptr(Protocol) protocol = stored_protocol_parse(status.latest, &spec, NULL);
    int judged_count = 0;
    int correct_count = 0;
    for (unsigned i = 0; i < count; i++) {
        const SessionInfo *info = sessions[i];
        SessionStatus session = {.info = info,
                                 .missed_criterion = has_missed_criterion(info, protocol),
                                 .voids = session_log_count_voids(study, info->id)};
        g_array_append_val(status.sessions, session);
        add_void_counts(status.voids, session.voids);
        status.complete_count += info->complete;
        status.valid_count += info->valid_count;
        status.void_count += info->trial_count - info->valid_count;
        if (!info->practice) {
            judged_count += info->judged_count;
            correct_count += info->correct_count;
        }
    }
    g_array_sort(status.voids, compare_void_counts);
    status.planned_count = protocol ? protocol->session_count : 0;
    status.accuracy = judged_count ? (double)correct_count / judged_count : NAN;
    status.next = describe_next_session(status.latest, protocol);
    return status;
}

static bool is_same_series(const SessionInfo *first, const SessionInfo *second)
{
    return g_str_equal(first->observer, second->observer) &&
           g_ascii_strcasecmp(first->protocol, second->protocol) == 0;
}

StudyStatus *study_status_load(Study *study, const char *observer, GError **error)
{
    g_autoptr(StudySnapshot) snapshot = study_snapshot_begin(study);
    g_autoptr(StudyStatus) status = g_new(StudyStatus, 1);
    *status = (StudyStatus){.protocols = g_array_new(false, false, sizeof(ProtocolStatus)),
                            .notes = notes_load(study, observer),
                            .sessions = session_log_load(study, observer)};
    g_array_set_clear_func(status->protocols, clear_protocol_status);
    SessionInfo *const *sessions = (SessionInfo *const *)status->sessions->pdata;
    unsigned count = status->sessions->len;
    for (unsigned first = 0, end = 0; first < count; first = end) {
        while (end < count && is_same_series(sessions[first], sessions[end]))
            end++;
        if (sessions[first]->kind == OBSERVER_DEMO)
            continue;
        ProtocolStatus protocol = summarize_sessions(study, sessions + first, end - first);
        g_array_append_val(status->protocols, protocol);
    }
    if (!study_check_error(study, error))
        return NULL;
    if (observer && count == 0) {
        fail_with_code(error, ERROR_NOT_FOUND, "the study has no observer '%s'", observer);
        return NULL;
    }
    return g_steal_pointer(&status);
}
