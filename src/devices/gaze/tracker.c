#include "devices/gaze/tracker.h"

#include "base/clock.h"
#include "base/realtime.h"
#include "base/spsc_queue.h"
#include "devices/lsl/inlet.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { QUEUE_CAPACITY = 16384, SEARCH_ATTEMPTS = 3 };

static constexpr int64_t MOUSE_INTERVAL_NS = 2 * NS_PER_MS;
static constexpr int64_t PULL_TIMEOUT_NS = 50 * NS_PER_MS;
static constexpr int64_t FIRST_SAMPLE_TIMEOUT_NS = 3 * NS_PER_S;

/* A connection whose cable was pulled gives no error. */
static constexpr int64_t RECONNECT_TIMEOUT_NS = 10 * NS_PER_S;

/* By how much a stamp may precede the sample's arrival. */
static constexpr int64_t MIN_LATENCY_NS = -20 * NS_PER_MS;

/* EyeLink reports a missing eye as -32768, or as 1e8. */
static constexpr double MAX_COORDINATE = 32767;
static constexpr double MIN_CONFIDENCE = 0.6;

struct GazeTracker {
    const GazeConfig *config;
    GThread *thread;
    sem_t started;
    GError *start_error;
    atomic_bool is_closing;
    SpscQueue *queue;
    _Atomic int64_t newest_ns;
    _Atomic float mouse_x, mouse_y;

    pthread_mutex_t recording_lock;
    GArray *recording; /* GazeSample; NULL while it is off */
};

static void publish_sample(GazeTracker *self, const GazeSample *sample)
{
    pthread_mutex_lock(&self->recording_lock);
    if (self->recording)
        g_array_append_vals(self->recording, sample, 1);
    pthread_mutex_unlock(&self->recording_lock);
    spsc_queue_push(self->queue, sample);
    self->newest_ns = sample->time_ns;
}

static void *run_mouse_thread(void *context)
{
    GazeTracker *self = context;
    realtime_set_priority(PRIORITY_GAZE);
    self->newest_ns = clock_now_ns();
    sem_post(&self->started);
    while (!self->is_closing) {
        int64_t now_ns = clock_now_ns();
        GazePoint raw = {.x = self->mouse_x, .y = self->mouse_y};
        publish_sample(self, &(GazeSample){.time_ns = now_ns, .raw = raw, .pupil = NAN});
        clock_sleep_until((now_ns / MOUSE_INTERVAL_NS + 1) * MOUSE_INTERVAL_NS);
    }
    return NULL;
}

static bool is_eye_tracked(const EyeChannels *eye, const double *values)
{
    return fabs(values[eye->x]) <= MAX_COORDINATE && fabs(values[eye->y]) <= MAX_COORDINATE &&
           (eye->confidence == GAZE_NO_CHANNEL || values[eye->confidence] >= MIN_CONFIDENCE);
}

/* The mean of the eyes that are tracked. */
static GazeSample convert_sample(const GazeConfig *config, const LslSample *received)
{
    GazeSample sample = {.clock_offset_ns = received->clock_offset_ns};
    if (config->uses_arrival_times)
        sample.clock_offset_ns = clock_now_ns() - received->source_time_ns;
    sample.time_ns = received->source_time_ns + sample.clock_offset_ns;
    int tracked_count = 0;
    for (const EyeChannels *eye = config->eyes; eye < config->eyes + config->eye_count; eye++) {
        if (!is_eye_tracked(eye, received->values))
            continue;
        sample.raw.x += received->values[eye->x];
        sample.raw.y += received->values[eye->y];
        sample.pupil += eye->pupil == GAZE_NO_CHANNEL ? NAN : received->values[eye->pupil];
        tracked_count++;
    }
    double weight = tracked_count ? 1.0 / tracked_count : NAN;
    sample.raw.x *= weight;
    sample.raw.y *= weight;
    sample.pupil *= weight;
    return sample;
}

static bool check_channels(const GazeConfig *config, int channel_count, GError **error)
{
    for (const EyeChannels *eye = config->eyes; eye < config->eyes + config->eye_count; eye++) {
        int max_position = MAX(eye->x, eye->y);
        int max_other = MAX(eye->pupil, eye->confidence);
        if (max_position >= channel_count || max_other >= channel_count)
            return fail(error, "gaze.channels has the index %d, but the stream has only 0 to %d",
                        MAX(max_position, max_other), channel_count - 1);
    }
    return true;
}

static bool receive_first_sample(GazeTracker *self, LslInlet *inlet, GError **error)
{
    LslSample received;
    if (lsl_inlet_pull(inlet, FIRST_SAMPLE_TIMEOUT_NS, &received) != LSL_PULL_SAMPLE)
        return fail_with_code(error, ERROR_DEVICE,
                              "the gaze stream sent no sample in %ld s; start the tracker's "
                              "recording",
                              FIRST_SAMPLE_TIMEOUT_NS / NS_PER_S);
    GazeSample sample = convert_sample(self->config, &received);
    int64_t latency_ns = clock_now_ns() - sample.time_ns;
    if (latency_ns < MIN_LATENCY_NS || latency_ns > self->config->timeout_ns)
        return fail_with_code(error, ERROR_DEVICE,
                              "a gaze sample arrived %.3f s after its stamp, so the stamps are not "
                              "on the sender's LSL clock; set 'gaze.timestamps: arrival'",
                              ns_to_ms(latency_ns) / 1e3);
    publish_sample(self, &sample);
    return true;
}

static LslInlet *connect_inlet(GazeTracker *self, GError **error)
{
    const GazeConfig *config = self->config;
    LslQuery query = {.name = config->stream, .type = "Gaze", .host = config->host};
    g_autoptr(LslInlet) inlet = lsl_inlet_open(&query, error);
    if (!inlet || !check_channels(config, lsl_inlet_get_channel_count(inlet), error) ||
        !receive_first_sample(self, inlet, error))
        return NULL;
    return g_steal_pointer(&inlet);
}

static void receive_until_lost(GazeTracker *self, LslInlet *inlet)
{
    while (!self->is_closing && clock_now_ns() - self->newest_ns < RECONNECT_TIMEOUT_NS) {
        LslSample received;
        LslPullStatus status = lsl_inlet_pull(inlet, PULL_TIMEOUT_NS, &received);
        if (status == LSL_PULL_LOST)
            return;
        if (status == LSL_PULL_TIMED_OUT)
            continue;
        GazeSample sample = convert_sample(self->config, &received);
        /* The sender's clock has jumped, and a new connection measures it again. */
        if (clock_now_ns() - sample.time_ns < MIN_LATENCY_NS)
            return;
        publish_sample(self, &sample);
    }
}

static LslInlet *connect_first_inlet(GazeTracker *self)
{
    for (int attempt = 1;; attempt++) {
        LslInlet *inlet = connect_inlet(self, &self->start_error);
        if (error_get_code(self->start_error) != ERROR_NOT_FOUND || attempt == SEARCH_ATTEMPTS)
            return inlet;
        g_clear_error(&self->start_error);
    }
}

static void *run_lsl_thread(void *context)
{
    GazeTracker *self = context;
    realtime_set_priority(PRIORITY_GAZE);
    LslInlet *inlet = connect_first_inlet(self);
    self->is_closing = !inlet;
    sem_post(&self->started);
    while (!self->is_closing) {
        if (inlet)
            receive_until_lost(self, inlet);
        lsl_inlet_close(inlet);
        inlet = self->is_closing ? NULL : connect_inlet(self, NULL);
    }
    lsl_inlet_close(inlet);
    return NULL;
}

GazeTracker *gaze_tracker_open(const GazeConfig *config, GError **error)
{
    g_autoptr(GazeTracker) self = g_new(GazeTracker, 1);
    *self = (GazeTracker){.config = config,
                          .queue = spsc_queue_new(QUEUE_CAPACITY, sizeof(GazeSample)),
                          .recording_lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&self->started, false, 0);
    bool is_mouse = config->source == GAZE_SOURCE_MOUSE;
    self->thread = g_thread_new("gaze", is_mouse ? run_mouse_thread : run_lsl_thread, self);
    while (sem_wait(&self->started) != 0)
        continue;
    return error_propagate(error, self->start_error) ? g_steal_pointer(&self) : NULL;
}

void gaze_tracker_close(GazeTracker *tracker)
{
    if (!tracker)
        return;
    tracker->is_closing = true;
    g_thread_join(tracker->thread);
    gaze_tracker_set_recording(tracker, false);
    sem_destroy(&tracker->started);
    spsc_queue_free(tracker->queue);
    g_free(tracker);
}

bool gaze_tracker_pop_sample(GazeTracker *tracker, GazeSample *sample)
{
    return spsc_queue_pop(tracker->queue, sample);
}

bool gaze_tracker_is_lost(const GazeTracker *tracker)
{
    return clock_now_ns() - tracker->newest_ns > tracker->config->timeout_ns;
}

void gaze_tracker_set_mouse_position(GazeTracker *tracker, GazePoint position)
{
    tracker->mouse_x = (float)position.x;
    tracker->mouse_y = (float)position.y;
}

static GArray *swap_recording(GazeTracker *self, bool is_recording)
{
    GArray *next = is_recording ? g_array_new(false, false, sizeof(GazeSample)) : NULL;
    pthread_mutex_lock(&self->recording_lock);
    GArray *previous = self->recording;
    self->recording = next;
    pthread_mutex_unlock(&self->recording_lock);
    return previous;
}

void gaze_tracker_set_recording(GazeTracker *tracker, bool is_recording)
{
    if (is_recording == (tracker->recording != NULL))
        return;
    GArray *discarded = swap_recording(tracker, is_recording);
    if (discarded)
        g_array_unref(discarded);
}

GArray *gaze_tracker_take_recording(GazeTracker *tracker)
{
    gaze_tracker_set_recording(tracker, true);
    return swap_recording(tracker, true);
}
