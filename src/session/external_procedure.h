/* `method: external`: asks another program for the fields of each slot, once. The program starts
 * with the first question, and is told of all earlier trials then. */
#pragma once

#include "session/stimulus_source.h"
#include "store/run_log.h"

typedef struct ExternalProcedure ExternalProcedure;

typedef struct {
    const StimulusSource *source;
    const Session *session; /* its void trials keep their logged fields */
    const char *observer;
    /* The file on the command line. Only its command is started, never a stored protocol's. */
    const Protocol *given_protocol;
} ExternalConfig;

/* What the configuration points to must outlive the procedure. */
ExternalProcedure *external_procedure_new(const ExternalConfig *config);
void external_procedure_free(ExternalProcedure *procedure);

/* An object of texts; NULL if the slot (from 1) has none yet. */
const json_t *external_procedure_get_answer(const ExternalProcedure *procedure, int slot);

/* Called about once a refresh while the program works. Returns false to stop waiting. */
typedef bool (*ExternalWaitFunc)(void *context);

typedef struct {
    const TrialMetadata *trial; /* all before it are stored */
    ExternalWaitFunc wait;      /* or NULL, to sleep */
    void *context;
} ExternalQuestion;

/* Gets the slot's answer, or sets *ends_session. After a failure the program has been stopped; the
 * code is ERROR_CANCELED if `wait` returned false. */
bool external_procedure_ask(ExternalProcedure *procedure, const ExternalQuestion *question,
                            bool *ends_session, GError **error);

/* For an answer that cannot be shown: forgets it, stops the program, and adds both to *error. */
void external_procedure_reject_answer(ExternalProcedure *procedure, int slot, GError **error);
