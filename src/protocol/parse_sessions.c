#include "protocol/parse_sessions.h"

#include "base/suggestion.h"
#include "protocol/pages.h"
#include "protocol/parse_common.h"
#include "protocol/parse_design.h"
#include "protocol/parse_peripherals.h"
#include "protocol/parse_procedures.h"
#include "protocol/schema/sessions.h"

#include <math.h>

/* A session's own setting, or else the protocol's. */
static ConfigNode get_inherited(ConfigNode session, ConfigNode root, const char *key)
{
    ConfigNode own = config_get_member(session, key);
    return own.node ? own : config_get_member(root, key);
}

static const TrialKind *find_trial_kind(const Protocol *protocol, ConfigNode session)
{
    if (protocol->trial_kind_count == 1 && !config_get_member(session, "trial").node)
        return protocol->trial_kinds;
    ConfigNode kind = config_require_member(session, "trial");
    const char *name = config_get_text(kind, "");
    g_autofree const char **names = g_new0(const char *, protocol->trial_kind_count + 1);
    for (int i = 0; i < protocol->trial_kind_count; i++) {
        names[i] = protocol->trial_kinds[i].name;
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return &protocol->trial_kinds[i];
    }
    config_reject(kind, "'trials' has no entry named '%s'%s", name, suggestion_format(name, names));
    return NULL;
}

static void parse_stimulus_source(Protocol *protocol, SessionSpec *session, ConfigNode settings,
                                  ConfigNode root)
{
    ConfigNode conditions = config_get_member(settings, "conditions");
    ConfigNode stimuli = config_get_member(settings, "stimuli");
    ConfigNode target_column = get_inherited(settings, root, "target_column");
    session->target_column = target_column.node ? parse_folded_text(protocol, target_column) : NULL;
    if (stimuli.node && conditions.node)
        config_reject(conditions, "a session has either 'stimuli' or 'conditions', not both");
    if (stimuli.node) {
        session->set = config_get_text(stimuli, "");
        session->reuse = config_get_boolean(config_get_member(settings, "reuse"), false);
        ConfigNode balance = get_inherited(settings, root, "balance");
        session->balance[0] = balance.node ? NULL : "target";
        parse_field_list(protocol, session->balance, balance);
        return;
    }
    if (target_column.node && !conditions.node)
        config_reject(settings, "'target_column' needs 'conditions' or 'stimuli'");
    if (!config_has_error(protocol->document))
        session->conditions = conditions_reader_parse(protocol->conditions_reader, conditions,
                                                      session->target_column);
    session->set = session->conditions ? conditions_get_set_name(session->conditions) : "";
    /* The least used is drawn first, so with nothing balanced each comes equally often. */
    session->reuse = true;
    parse_field_list(protocol, session->balance, config_get_member(settings, "balance"));
}

static double count_repeated_trials(const SessionSpec *session, ConfigNode repetitions)
{
    const double *weights = session->order.weights;
    double total = 0;
    for (int row = 0; row < conditions_get_row_count(session->conditions); row++) {
        double count = session->repetitions * (weights ? weights[row] : 1);
        if (fabs(count - round(count)) > 1e-6)
            config_reject(repetitions,
                          "%s: 'repetitions' times the weight is %g, which is not a whole number "
                          "of trials. Change either, or give 'trials'",
                          conditions_get_location(session->conditions, row), count);
        total += round(count);
    }
    return total;
}

static void parse_trial_count(SessionSpec *session, ConfigNode settings)
{
    ConfigNode repetitions = config_get_member(settings, "repetitions");
    if (!repetitions.node) {
        session->trials = config_get_integer(config_require_member(settings, "trials"), 1,
                                             PROTOCOL_MAX_TRIALS, 0);
        return;
    }
    if (config_get_member(settings, "trials").node)
        config_reject(repetitions, "a session has either 'trials' or 'repetitions', not both");
    session->repetitions = config_get_integer(repetitions, 1, PROTOCOL_MAX_TRIALS, 0);
    if (!session->conditions || session->balance[0])
        return;
    double count = count_repeated_trials(session, repetitions);
    if (count > PROTOCOL_MAX_TRIALS)
        config_reject(repetitions, "that makes %.0f trials, and a session can have at most %d",
                      count, PROTOCOL_MAX_TRIALS);
    session->trials = (int)fmin(count, PROTOCOL_MAX_TRIALS);
}

static Criterion parse_criterion(ConfigNode mapping)
{
    if (!mapping.node)
        return (Criterion){};
    config_check_settings(mapping, &CRITERION_SCHEMA, NULL);
    int trial_count =
        config_get_integer(config_require_member(mapping, "of"), 1, PROTOCOL_MAX_TRIALS, 1);
    return (Criterion){.trial_count = trial_count,
                       .correct_count = config_get_integer(
                           config_require_member(mapping, "correct"), 1, trial_count, 1)};
}

static SessionSpec parse_first_pass(Protocol *protocol, ConfigNode settings, ConfigNode root)
{
    config_check_settings(settings, &SESSION_SCHEMA, "first-pass");
    SessionSpec session = {.trial = find_trial_kind(protocol, settings)};
    parse_stimulus_source(protocol, &session, settings, root);
    parse_order(protocol, &session, settings);
    parse_trial_count(&session, settings);
    session.make_up = config_get_boolean(config_get_member(settings, "make_up"), true);
    parse_procedures(protocol, &session, settings);
    session.criterion = parse_criterion(config_get_member(settings, "criterion"));
    return session;
}

static SessionSpec parse_second_pass(const Protocol *protocol, ConfigNode settings)
{
    config_check_settings(settings, &SESSION_SCHEMA, "repeats");
    ConfigNode repeats = config_get_member(settings, "repeats");
    const char *name = config_get_text(repeats, "");
    const SessionSpec *first_pass = protocol_find_session(protocol, name);
    if (!first_pass) {
        config_reject(repeats,
                      "no earlier session is called '%s' (those with a count are numbered, as in "
                      "main-1)",
                      name);
        return (SessionSpec){};
    }
    if (first_pass->procedure_count || first_pass->external.argv)
        config_reject(
            repeats,
            "a session with a procedure cannot be repeated, since its levels would differ");
    SessionSpec session = *first_pass;
    session.criterion = (Criterion){};
    session.order.is_sequential = false;
    session.repeats = first_pass->name;
    session.same_order =
        config_get_choice(config_get_member(settings, "order"), SECOND_PASS_ORDER_NAMES);
    return session;
}

static void parse_session(Protocol *protocol, ConfigNode settings, ConfigNode root)
{
    SessionSpec session = config_get_member(settings, "repeats").node
                              ? parse_second_pass(protocol, settings)
                              : parse_first_pass(protocol, settings, root);
    session.location = config_get_location(settings);
    session.scanner_pulse_count =
        parse_scanner_pulse_count(config_get_member(settings, "wait_for_scanner"));
    session.practice =
        config_get_boolean(config_get_member(settings, "practice"), session.practice);
    session.instructions = parse_pages(protocol, get_inherited(settings, root, "instructions"));
    session.break_every =
        config_get_integer(get_inherited(settings, root, "break_every"), 0, PROTOCOL_MAX_TRIALS, 0);

    const char *name = config_get_text(config_require_member(settings, "name"), "");
    ConfigNode count_node = config_get_member(settings, "count");
    int count = config_get_integer(count_node, 1, PROTOCOL_MAX_SESSIONS, 1);
    if (protocol->session_count + count > PROTOCOL_MAX_SESSIONS)
        config_reject(settings, "there can be at most %d sessions", PROTOCOL_MAX_SESSIONS);
    for (int i = 1; i <= count && !config_has_error(protocol->document); i++) {
        g_autofree char *numbered = g_strdup_printf("%s-%d", name, i);
        session.name =
            count_node.node ? g_string_chunk_insert(protocol->compiler.strings, numbered) : name;
        if (protocol_find_session(protocol, session.name))
            config_reject(settings, "two sessions are called '%s'", session.name);
        protocol->sessions[protocol->session_count++] = session;
    }
}

void parse_sessions(Protocol *protocol, ConfigNode root)
{
    ConfigNode sessions = config_require_member(root, "sessions");
    if (config_count_items(sessions) == 0)
        config_reject(sessions, "there are no sessions");
    protocol->sessions = parse_allocate(protocol, PROTOCOL_MAX_SESSIONS, sizeof(SessionSpec));
    int entry_count = config_count_items(sessions);
    g_autofree int *first_sessions = g_new0(int, entry_count + 1);
    for (int i = 0; i < entry_count && !config_has_error(protocol->document); i++) {
        parse_session(protocol, config_get_item(sessions, i), root);
        first_sessions[i + 1] = protocol->session_count;
    }
    if (!config_has_error(protocol->document))
        parse_counterbalance(protocol, root, first_sessions);
}
