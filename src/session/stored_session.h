/* Resolves a stored session's trials again, from the log alone. */
#pragma once

#include "session/trial_loader.h"
#include "store/session_log.h"

typedef struct {
    Study *study;
    const SessionInfo *session;

    /* Of the trial last read. */
    StoredTrial *trial;
    Stimulus *stimulus;
    DisplayModel display;

    /* Private. */
    StimulusSource *source;
    PoolCache *pools;
    TrialLoader *loaders[2];                /* by is_format_2 */
    int64_t calibration, right_calibration; /* of `display`; -1 before the first trial */
} StoredSession;

/* `spec` is the session's entry in its stored protocol. The arguments must outlive the result. */
StoredSession *stored_session_new(Study *study, const SessionInfo *session,
                                  const Protocol *protocol, const SessionSpec *spec);
void stored_session_free(StoredSession *stored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredSession, stored_session_free)

/* Fails with ERROR_NOT_FOUND if the session has no trial of that number. */
bool stored_session_read_trial(StoredSession *stored, int number, GError **error);

/* Resolves the trial last read. With `is_format_2` equal to whether its sitting had that format,
 * the result is what was shown. It is valid until the next call. */
const Resolver *stored_session_resolve(StoredSession *stored, bool is_format_2, ResolveMode mode,
                                       GError **error);

/* Puts a resolved trial's textures on any display. */
void stored_session_upload(const Resolver *resolver, DisplayDevice *display);

/* The resolver of the last such call. */
const Resolver *stored_session_get_resolver(const StoredSession *stored, bool is_format_2);

/* The refresh, from the trial's first, that the frame of that flip was drawn for. */
int64_t stored_trial_get_refresh_index(const StoredTrial *trial, int flip);
