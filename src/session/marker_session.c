#include "session/marker_session.h"

#include "base/clock.h"
#include "base/log.h"
#include "rig/message_screen.h"
#include "store/peripheral_log.h"

#include <linux/input-event-codes.h>

/* With --skip-intro, where no one may be there to press a key. */
static constexpr int64_t CONSUMER_TIMEOUT_NS = 5 * NS_PER_S;

typedef struct {
    uint8_t code;
    int remaining_frames;
} PixelPulse;

struct MarkerSession {
    MarkerConfig config;
    MarkerSender *sender;
    bool needs_consumer;

    /* Of the present trial. */
    LoggedMarker markers[MARKER_SENDER_CAPACITY];
    int marker_count;
    int seen_phase_count, seen_key_count;
    bool is_response_sent[TRIAL_MAX_RESPONSES];
    PixelPulse onset_pixel, response_pixel;
};

MarkerSession *marker_session_open(const MarkerConfig *config, GError **error)
{
    MarkerSender *sender = marker_sender_open(config, error);
    if (!sender)
        return NULL;
    MarkerSession *session = g_new0(MarkerSession, 1);
    session->config = *config;
    session->sender = sender;
    return session;
}

void marker_session_close(MarkerSession *session)
{
    if (session)
        marker_sender_close(session->sender);
    g_free(session);
}

static bool wait_for_consumer(MarkerSession *self, const SittingContext *context)
{
    const char *name = self->config.outlet_name;
    log_info("Waiting for a recorder to open the LSL stream '%s'.", name);
    g_autofree char *text = g_strdup_printf("Waiting for a recorder to open the LSL stream '%s'."
                                            "\n\nEnter: continue without        Escape: quit",
                                            name);
    g_auto(Scene) scene = {.background = context->background};
    message_screen_add_text(context->display, &scene, text, 0.05, 0.95);
    int64_t deadline_ns = context->skip_intro ? clock_now_ns() + CONSUMER_TIMEOUT_NS : INT64_MAX;
    while (marker_sender_lacks_consumer(self->sender)) {
        int key = message_screen_show_frame(context->display, &scene);
        if (key == KEY_ESC || key == SCREEN_STOPPED)
            return false;
        if (key == KEY_ENTER || clock_now_ns() > deadline_ns) {
            log_warning("no program receives the LSL stream '%s'", name);
            break;
        }
    }
    return true;
}

bool marker_session_resume(MarkerSession *session, const SittingContext *context)
{
    if (marker_sender_lacks_consumer(session->sender) && !wait_for_consumer(session, context))
        return false;
    session->needs_consumer = !marker_sender_lacks_consumer(session->sender);
    return true;
}

bool marker_session_recover(MarkerSession *session)
{
    return marker_sender_recover(session->sender);
}

void marker_session_begin_trial(MarkerSession *session)
{
    session->marker_count = 0;
    session->seen_phase_count = 0;
    session->seen_key_count = 0;
    memset(session->is_response_sent, 0, sizeof session->is_response_sent);
    session->onset_pixel = (PixelPulse){};
    session->response_pixel = (PixelPulse){};
}

static PixelPulse create_pixel_pulse(const MarkerSession *self, const Trial *trial, uint8_t code)
{
    int64_t period_ns = trial_get_record(trial)->spec->period_ns;
    return (PixelPulse){.code = code,
                        .remaining_frames =
                            marker_count_pixel_frames(self->config.pulse_width_ns, period_ns)};
}

static void send_marker(MarkerSession *self, Trial *trial, LoggedMarker marker)
{
    if (!marker.code)
        return;
    if (self->marker_count == MARKER_SENDER_CAPACITY) {
        trial_report_fault(trial, FAULT_TRIGGER_FAILED);
        return;
    }
    marker_sender_send(self->sender, marker.code, marker.time_ns);
    self->markers[self->marker_count++] = marker;
    if (marker.kind == MARKER_RESPONSE)
        self->response_pixel = create_pixel_pulse(self, trial, marker.code);
}

static void send_response_marker(MarkerSession *self, Trial *trial, const ResponseSpec *spec,
                                 int choice, int64_t time_ns)
{
    uint8_t choice_code = choice == RESPONSE_NO_CHOICE ? 0 : spec->choices[choice].marker;
    send_marker(self, trial,
                (LoggedMarker){.kind = MARKER_RESPONSE,
                               .name = spec->name,
                               .code = choice_code ? choice_code : spec->marker,
                               .time_ns = time_ns});
}

/* A hold is answered only when its window closes, so each press has a marker. */
static void send_hold_marker(MarkerSession *self, Trial *trial, const LoggedKey *key)
{
    int index = trial_get_open_response(trial);
    if (index < 0 || key->input.kind != INPUT_PRESS || key->role == KEY_ROLE_EARLY)
        return;
    const ResponseSpec *spec = &trial_get_record(trial)->spec->responses[index];
    for (int choice = 0; choice < spec->choice_count && spec->type == RESPONSE_HOLD; choice++)
        if (spec->choices[choice].key == key->input.key)
            send_response_marker(self, trial, spec, choice, key->input.time_ns);
}

void marker_session_poll(MarkerSession *session, Trial *trial)
{
    const TrialRecord *record = trial_get_record(trial);
    while (session->seen_phase_count < record->phase_count) {
        const LoggedPhase *shown = &record->phases[session->seen_phase_count++];
        send_marker(session, trial,
                    (LoggedMarker){.kind = MARKER_ONSET,
                                   .name = shown->phase->name,
                                   .code = shown->phase->marker,
                                   .time_ns = record->flips[shown->first_flip].time_ns});
    }
    while (session->seen_key_count < record->key_count)
        send_hold_marker(session, trial, &record->keys[session->seen_key_count++]);
    for (int i = 0; i < record->spec->response_count; i++) {
        const ResponseSpec *spec = &record->spec->responses[i];
        const Response *response = &record->responses[i];
        if (!response->is_answered || session->is_response_sent[i] || spec->type == RESPONSE_HOLD)
            continue;
        session->is_response_sent[i] = true;
        send_response_marker(session, trial, spec, response->choice, response->time_ns);
    }
    if (marker_sender_has_failed(session->sender))
        trial_report_fault(trial, FAULT_TRIGGER_FAILED);
}

static uint32_t advance_pixel_pulse(PixelPulse *pulse)
{
    if (pulse->remaining_frames == 0)
        return 0;
    pulse->remaining_frames--;
    return pulse->code;
}

uint32_t marker_session_compute_pixel_code(MarkerSession *session, const Trial *trial)
{
    const TrialRecord *record = trial_get_record(trial);
    const Phase *drawn = trial_get_drawn_phase(trial);
    bool is_onset = !record->phase_count || record->phases[record->phase_count - 1].phase != drawn;
    if (is_onset && drawn->marker)
        session->onset_pixel = create_pixel_pulse(session, trial, drawn->marker);
    return advance_pixel_pulse(&session->onset_pixel) |
           advance_pixel_pulse(&session->response_pixel) << 8;
}

GArray *marker_session_end_trial(MarkerSession *session, Trial *trial)
{
    marker_session_poll(session, trial);
    marker_sender_flush(session->sender);
    if (marker_sender_has_failed(session->sender))
        trial_report_fault(trial, FAULT_TRIGGER_FAILED);
    if (session->needs_consumer && marker_sender_lacks_consumer(session->sender))
        trial_report_fault(trial, FAULT_RECORDER_LOST);
    for (int i = 0; i < session->marker_count; i++)
        session->markers[i].pulse_ns = marker_sender_pop_pulse_time(session->sender);
    GArray *markers = g_array_new(false, false, sizeof(LoggedMarker));
    return g_array_append_vals(markers, session->markers, (unsigned)session->marker_count);
}
