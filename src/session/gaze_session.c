#include "session/gaze_session.h"

#include "base/clock.h"
#include "base/log.h"
#include "rig/message_screen.h"
#include "session/gaze_monitor.h"
#include "session/gaze_screen.h"
#include "session/simulated_gaze.h"
#include "store/peripheral_log.h"

static constexpr int64_t POLL_INTERVAL_NS = 250 * NS_PER_US;

struct GazeSession {
    const GazeConfig *config;
    GazeTracker *tracker; /* NULL in a simulation */
    SimulatedGaze simulated;
    const SittingContext *context; /* NULL until it is first resumed */
    GazeMapping mapping;
    GazeMonitor monitor;
    Scene pointer_scene;
};

GazeSession *gaze_session_open(const GazeConfig *config, GError **error)
{
    static const GazeConfig simulated_config = {.recorded_eye = "cyclopean",
                                                .coordinates = GAZE_CENTERED,
                                                .calibration = GAZE_CALIBRATION_NONE};
    GazeTracker *tracker = NULL;
    if (config && !(tracker = gaze_tracker_open(config, error)))
        return NULL;
    GazeSession *session = g_new(GazeSession, 1);
    *session = (GazeSession){.config = config ? config : &simulated_config, .tracker = tracker};
    return session;
}

void gaze_session_close(GazeSession *session)
{
    if (!session)
        return;
    gaze_tracker_close(session->tracker);
    simulated_gaze_clear(&session->simulated);
    scene_clear(&session->pointer_scene);
    g_free(session);
}

/* `validation` is NULL for GAZE_CALIBRATION_NONE. */
static void store_calibration(GazeSession *self, GazeCalibrationMode method,
                              const GazeValidation *validation)
{
    static const char *const sources[] = {
        [GAZE_SOURCE_NONE] = "simulated", [GAZE_SOURCE_LSL] = "lsl", [GAZE_SOURCE_MOUSE] = "mouse"};
    static const char *const methods[] = {[GAZE_CALIBRATION_FULL] = "full",
                                          [GAZE_CALIBRATION_VALIDATE] = "validate",
                                          [GAZE_CALIBRATION_NONE] = "none"};
    g_autoptr(json_t) details = gaze_validation_to_json(validation, &self->mapping);
    GazeCalibrationRow row = {.time_ns = self->tracker ? clock_now_ns() : 0,
                              .source = sources[self->config->source],
                              .eye = self->config->recorded_eye,
                              .method = methods[method],
                              .mean_error_deg = validation ? validation->mean_error_deg : NAN,
                              .max_error_deg = validation ? validation->max_error_deg : NAN,
                              .passed = !validation || validation->passed,
                              .details = details};
    peripheral_log_add_calibration(self->context->study, self->context->run, &row);
    g_autoptr(GError) error = NULL;
    if (!study_check_error(self->context->study, &error))
        log_warning("the gaze calibration was not stored: %s", error->message);
}

static GazeDecision run_calibration(GazeSession *self, GazeCalibrationMode method)
{
    const SittingContext *context = self->context;
    GazeScreen screen = {.context = context, .tracker = self->tracker, .config = self->config};
    GazeValidation validation;
    if (method == GAZE_CALIBRATION_FULL && !gaze_screen_calibrate(&screen, &self->mapping))
        return GAZE_DECISION_QUIT;
    if (!gaze_screen_validate(&screen, &self->mapping, &validation))
        return GAZE_DECISION_QUIT;
    store_calibration(self, method, &validation);
    g_autofree char *summary = gaze_validation_describe(&validation);
    log_info("%s", summary);
    if (validation.passed && context->skip_intro)
        return GAZE_DECISION_ACCEPT;
    return gaze_screen_show_result(&screen, &validation);
}

static bool calibrate_until_accepted(GazeSession *self, GazeCalibrationMode first_method)
{
    const SittingContext *context = self->context;
    if (!context->skip_intro &&
        !message_screen_prompt(context->display, context->background,
                               "Keep your head still, and look at the center of each dot until "
                               "it moves."))
        return false;
    GazeDecision decision = run_calibration(self, first_method);
    while (decision == GAZE_DECISION_REPEAT)
        decision = run_calibration(self, self->config->calibration);
    return decision == GAZE_DECISION_ACCEPT;
}

bool gaze_session_resume(GazeSession *session, const SittingContext *context)
{
    const GazeConfig *config = session->config;
    bool is_first = !session->context;
    session->context = context;
    session->monitor = (GazeMonitor){};
    if (is_first)
        session->mapping = gaze_mapping_create_nominal(
            config->coordinates, context->geometry->width_px, context->geometry->height_px);
    if (config->calibration != GAZE_CALIBRATION_NONE)
        return calibrate_until_accepted(session,
                                        is_first ? config->calibration : GAZE_CALIBRATION_VALIDATE);
    if (is_first)
        store_calibration(session, GAZE_CALIBRATION_NONE, NULL);
    return true;
}

void gaze_session_suspend(GazeSession *session)
{
    if (session->tracker)
        gaze_tracker_set_recording(session->tracker, false);
}

bool gaze_session_is_lost(const GazeSession *session)
{
    return session->tracker && gaze_tracker_is_lost(session->tracker);
}

void gaze_session_begin_trial(GazeSession *session, Trial *trial, uint64_t seed)
{
    gaze_monitor_begin_trial(&session->monitor, trial);
    if (session->tracker)
        gaze_tracker_set_recording(session->tracker, true);
    else
        simulated_gaze_begin_trial(&session->simulated, seed);
    /* Empties a queue that filled during a pause. */
    gaze_session_poll(session, trial);
}

void gaze_session_poll(GazeSession *session, Trial *trial)
{
    GazeSample sample;
    if (!session->tracker) {
        if (simulated_gaze_create_sample(&session->simulated, trial_get_record(trial), &sample))
            gaze_monitor_add_sample(&session->monitor, trial, &sample);
        return;
    }
    gaze_tracker_set_mouse_position(session->tracker,
                                    gaze_screen_get_pointer(session->context->display));
    /* First, so that the gap in the samples is not taken for a long blink. */
    if (gaze_tracker_is_lost(session->tracker))
        trial_report_fault(trial, FAULT_GAZE_LOST);
    while (gaze_tracker_pop_sample(session->tracker, &sample)) {
        sample.position = gaze_mapping_apply(&session->mapping, sample.raw);
        gaze_monitor_add_sample(&session->monitor, trial, &sample);
    }
}

const Scene *gaze_session_add_pointer(GazeSession *session, const Scene *scene)
{
    if (session->config->source != GAZE_SOURCE_MOUSE)
        return scene;
    /* A trial's scene has its full capacity before the first flip, so later frames allocate
     * nothing. */
    Scene *copy = &session->pointer_scene;
    scene_reserve(copy, scene->capacity + 1, scene->point_capacity);
    scene_copy(copy, scene);
    gaze_screen_add_pointer(copy, session->context);
    return copy;
}

GArray *gaze_session_end_trial(GazeSession *session, Trial *trial)
{
    if (!session->tracker)
        return simulated_gaze_take_samples(&session->simulated);
    gaze_session_poll(session, trial);
    while (!gaze_monitor_is_settled(&session->monitor, trial)) {
        if (gaze_tracker_is_lost(session->tracker)) {
            trial_report_fault(trial, FAULT_GAZE_LOST);
            break;
        }
        clock_sleep_until(clock_now_ns() + POLL_INTERVAL_NS);
        gaze_session_poll(session, trial);
    }
    GArray *samples = gaze_tracker_take_recording(session->tracker);
    for (unsigned i = 0; i < samples->len; i++) {
        GazeSample *sample = &g_array_index(samples, GazeSample, i);
        sample->position = gaze_mapping_apply(&session->mapping, sample->raw);
    }
    return samples;
}
