#include "session/external_procedure.h"

#include "base/clock.h"
#include "session/external_messages.h"
#include "session/line_process.h"

/* For the program to save what it has, once its input has ended. */
enum { EXIT_TIMEOUT_MS = 2000, SLEEP_MS = 50 };

struct ExternalProcedure {
    ExternalConfig config;
    const ExternalCommand *command; /* NULL if the given protocol has none for this session */
    GHashTable *answers;            /* by slot */
    LineProcess *process;
    int first_untold_trial;
};

static void store_answer(ExternalProcedure *self, int slot, json_t *answer)
{
    g_hash_table_insert(self->answers, GINT_TO_POINTER(slot), answer);
}

ExternalProcedure *external_procedure_new(const ExternalConfig *config)
{
    const SessionSpec *given =
        protocol_find_session(config->given_protocol, config->source->spec->name);
    ExternalProcedure *self = g_new(ExternalProcedure, 1);
    *self = (ExternalProcedure){
        .config = *config,
        .command = given && given->external.argv ? &given->external : NULL,
        .answers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref)};
    const Session *session = config->session;
    for (int i = 0; i < session->slot_count; i++)
        if (session->slots[i].attempts > 0 && !session->slots[i].filled)
            store_answer(
                self, i + 1,
                stimulus_source_restore_fields(config->source, session->slots[i].variables));
    return self;
}

void external_procedure_free(ExternalProcedure *procedure)
{
    if (!procedure)
        return;
    line_process_stop(procedure->process, EXIT_TIMEOUT_MS);
    g_hash_table_unref(procedure->answers);
    g_free(procedure);
}

const json_t *external_procedure_get_answer(const ExternalProcedure *procedure, int slot)
{
    return g_hash_table_lookup(procedure->answers, GINT_TO_POINTER(slot));
}

static char *build_request(const ExternalProcedure *self, const TrialMetadata *trial,
                           GError **error)
{
    const StimulusSource *source = self->config.source;
    const Session *session = self->config.session;
    g_autoptr(Stimulus) stimulus = stimuli_load(source->study, trial->stimulus, error);
    if (!stimulus)
        return NULL;
    g_autofree char *session_number = g_strdup_printf("%d", session->number);
    TrialFilter filter = {.observer = self->config.observer,
                          .all = true,
                          .protocol = source->protocol->name,
                          .session = session_number,
                          .first_trial = self->first_untold_trial};
    /* R's seeds have 31 bits. */
    g_autoptr(json_t) request =
        json_pack("{ss ss si ss si si si so so}", "observer", self->config.observer, "protocol",
                  source->protocol->name, "session", session->number, "session_name", session->name,
                  "trial", trial->number, "slot", trial->slot, "seed",
                  (int)(session->slots[trial->slot - 1].seed & G_MAXINT), "condition",
                  external_messages_describe_condition(source, stimulus), "results",
                  external_messages_load_results(source->study, &filter));
    return study_check_error(source->study, error)
               ? json_dumps(request, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))
               : NULL;
}

static char *receive_line(ExternalProcedure *self, const ExternalQuestion *question, GError **error)
{
    int64_t deadline_ns = clock_now_ns() + (int64_t)(self->command->timeout_ms * NS_PER_MS);
    char *line = NULL;
    while (line_process_poll(self->process, question->wait ? 0 : SLEEP_MS, &line, error) && !line) {
        if (clock_now_ns() > deadline_ns) {
            fail_with_code(error, ERROR_IO,
                           "gave no answer within its 'timeout' of %g s. It must end each answer "
                           "with a newline, and flush its output",
                           self->command->timeout_ms / 1000);
            break;
        }
        if (question->wait && !question->wait(question->context)) {
            fail_with_code(error, ERROR_CANCELED, "was interrupted");
            break;
        }
    }
    return line;
}

static json_t *exchange_lines(ExternalProcedure *self, const ExternalQuestion *question,
                              bool *ends_session, GError **error)
{
    if (!self->process) {
        g_autofree char *directory = g_path_get_dirname(self->config.given_protocol->file_path);
        self->first_untold_trial = 1;
        self->process = line_process_start(self->command->argv, directory, error);
    }
    g_autofree char *request = self->process ? build_request(self, question->trial, error) : NULL;
    if (!request || !line_process_send(self->process, request, error))
        return NULL;
    self->first_untold_trial = question->trial->number;
    g_autofree char *line = receive_line(self, question, error);
    return line ? external_messages_parse_answer(line, self->config.source->protocol, ends_session,
                                                 error)
                : NULL;
}

static void stop_after_failure(ExternalProcedure *self, GError **error)
{
    line_process_stop(g_steal_pointer(&self->process), 0);
    g_autofree char *command = self->command ? g_strjoinv(" ", (char **)self->command->argv) : NULL;
    g_prefix_error(error, "the external program '%s' ", command ? command : "");
}

bool external_procedure_ask(ExternalProcedure *procedure, const ExternalQuestion *question,
                            bool *ends_session, GError **error)
{
    if (!procedure->command)
        return fail_with_code(error, ERROR_CONFLICT,
                              "the session '%s' began with 'method: external', but the given "
                              "protocol has no command for it, and a stored one is never started. "
                              "Restore it, or run 'tachisto abandon'",
                              procedure->config.source->spec->name);
    json_t *answer = exchange_lines(procedure, question, ends_session, error);
    if (answer)
        store_answer(procedure, question->trial->slot, answer);
    else
        stop_after_failure(procedure, error);
    return answer != NULL;
}

void external_procedure_reject_answer(ExternalProcedure *procedure, int slot, GError **error)
{
    g_autofree char *answer = json_serialize(external_procedure_get_answer(procedure, slot));
    g_prefix_error(error, "answered %s, which cannot be shown: ", answer);
    g_hash_table_remove(procedure->answers, GINT_TO_POINTER(slot));
    stop_after_failure(procedure, error);
}
