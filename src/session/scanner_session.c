#include "session/scanner_session.h"

#include "base/log.h"
#include "rig/message_screen.h"
#include "store/peripheral_log.h"

#include <linux/input-event-codes.h>

struct ScannerSession {
    Scanner *scanner;
    int awaited_count;
    int pulse_count;
    GArray *pulses; /* ScannerPulse, not yet stored */
};

static bool check_key(int key, const TrialKind *kind, GError **error)
{
    for (int i = 0; i < kind->response_count && key; i++) {
        const ResponseSpec *response = &kind->responses[i].spec;
        for (int choice = 0; choice < response->choice_count; choice++)
            if (response->choices[choice].key == key)
                return fail_with_code(error, ERROR_CONFLICT,
                                      "the rig file's scanner.key is also the key of the response "
                                      "'%s'",
                                      response->choices[choice].name);
    }
    return true;
}

ScannerSession *scanner_session_open(const ScannerConfig *config, const SessionSpec *spec,
                                     GError **error)
{
    if (!config->key && !config->port) {
        fail_with_code(error, ERROR_CONFLICT,
                       "the session has 'wait_for_scanner', but the rig file has no 'scanner'; "
                       "add 'scanner: {key: 5}' or 'scanner: {port: PATH}'");
        return NULL;
    }
    Scanner *scanner =
        check_key(config->key, spec->trial, error) ? scanner_open(config, error) : NULL;
    if (!scanner)
        return NULL;
    ScannerSession *session = g_new(ScannerSession, 1);
    *session = (ScannerSession){.scanner = scanner,
                                .awaited_count = spec->scanner_pulse_count,
                                .pulses = g_array_new(false, false, sizeof(ScannerPulse))};
    return session;
}

void scanner_session_close(ScannerSession *session)
{
    if (!session)
        return;
    scanner_close(session->scanner);
    g_array_unref(session->pulses);
    g_free(session);
}

static bool consume_input(void *scanner, const InputEvent *input)
{
    return scanner_handle_input(scanner, input);
}

void scanner_session_attach(ScannerSession *session, DisplayDevice *display)
{
    display->input_filter = (InputFilter){.consume = consume_input, .context = session->scanner};
}

static void collect_pulses(ScannerSession *self)
{
    ScannerPulse pulse;
    while (scanner_pop_pulse(self->scanner, &pulse.time_ns)) {
        pulse.number = ++self->pulse_count;
        g_array_append_val(self->pulses, pulse);
    }
}

bool scanner_session_resume(ScannerSession *session, const SittingContext *context)
{
    g_auto(Scene) scene = {.background = context->background};
    message_screen_add_text(context->display, &scene, "Waiting for the scanner.", 0.05, 0.95);
    bool is_first = session->pulse_count == 0;
    collect_pulses(session);
    /* Those of a scan that ran during the instructions would shift the sitting's time origin. */
    if (is_first) {
        session->pulse_count = 0;
        g_array_set_size(session->pulses, 0);
    }
    log_info("Waiting for the scanner. Escape quits.");
    int final_count = session->pulse_count + session->awaited_count;
    while (session->pulse_count < final_count) {
        scanner_recover(session->scanner);
        int key = message_screen_show_frame(context->display, &scene);
        if (key == KEY_ESC || key == SCREEN_STOPPED)
            return false;
        collect_pulses(session);
    }
    return true;
}

bool scanner_session_recover(ScannerSession *session)
{
    return scanner_recover(session->scanner);
}

GArray *scanner_session_end_trial(ScannerSession *session, Trial *trial)
{
    if (!scanner_is_connected(session->scanner))
        trial_report_fault(trial, FAULT_SCANNER_LOST);
    collect_pulses(session);
    GArray *pulses = session->pulses;
    session->pulses = g_array_new(false, false, sizeof(ScannerPulse));
    return pulses;
}
