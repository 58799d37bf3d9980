#include "devices/marker_sender.h"

#include "base/clock.h"
#include "base/realtime.h"
#include "base/spsc_queue.h"
#include "devices/lsl/outlet.h"
#include "devices/trigger_port.h"

#include <math.h>
#include <semaphore.h>
#include <stdatomic.h>

static constexpr int64_t POLL_INTERVAL_NS = 200 * NS_PER_US;

typedef struct {
    uint8_t code;
    int64_t time_ns;
} QueuedMarker;

typedef enum { LINE_IDLE, LINE_PULSE, LINE_GAP } LineState;

struct MarkerSender {
    LslOutlet *outlet;
    TriggerPort *port;
    int64_t pulse_width_ns;
    SpscQueue *outlet_queue, *port_queue; /* QueuedMarker */
    SpscQueue *pulse_times;               /* int64_t */
    GThread *thread;
    sem_t wakeup;
    atomic_int pending_count; /* of the entries of the first two queues, until they are sent */
    atomic_bool has_failed, is_closing;
    _Atomic LineState line_state;
    int64_t line_deadline_ns; /* of a pulse or a gap */
};

int marker_count_pixel_frames(int64_t pulse_width_ns, int64_t period_ns)
{
    /* The bias keeps an exact multiple from following the noise in the measured period. */
    return MAX((int)ceil((double)pulse_width_ns / (double)period_ns - 0.01), 1);
}

/* Returns the time of writing, or 0. */
static int64_t set_line(MarkerSender *self, uint8_t code)
{
    int64_t now_ns = clock_now_ns();
    bool is_written = trigger_port_write(self->port, code);
    self->line_deadline_ns = clock_now_ns() + self->pulse_width_ns;
    if (!is_written)
        self->has_failed = true;
    self->line_state = code ? LINE_PULSE : LINE_GAP;
    return is_written ? now_ns : 0;
}

static void update_line(MarkerSender *self)
{
    if (self->line_state != LINE_IDLE && clock_now_ns() < self->line_deadline_ns)
        return;
    QueuedMarker marker;
    if (self->line_state == LINE_PULSE) {
        set_line(self, 0);
    } else if (spsc_queue_pop(self->port_queue, &marker)) {
        int64_t pulse_ns = set_line(self, marker.code);
        spsc_queue_push(self->pulse_times, &pulse_ns);
        self->pending_count--;
    } else {
        self->line_state = LINE_IDLE;
    }
}

static void *run_sender_thread(void *context)
{
    MarkerSender *self = context;
    realtime_set_priority(PRIORITY_MARKERS);
    while (!self->is_closing) {
        int64_t deadline_ns = self->line_deadline_ns;
        struct timespec deadline = {.tv_sec = deadline_ns / NS_PER_S,
                                    .tv_nsec = deadline_ns % NS_PER_S};
        if (self->line_state == LINE_IDLE)
            sem_wait(&self->wakeup);
        else
            sem_clockwait(&self->wakeup, CLOCK_MONOTONIC, &deadline);
        update_line(self);
        QueuedMarker marker;
        while (spsc_queue_pop(self->outlet_queue, &marker)) {
            if (!lsl_outlet_push(self->outlet, marker.code, marker.time_ns))
                self->has_failed = true;
            self->pending_count--;
        }
    }
    return NULL;
}

MarkerSender *marker_sender_open(const MarkerConfig *config, GError **error)
{
    g_autoptr(MarkerSender) self = g_new(MarkerSender, 1);
    *self = (MarkerSender){
        .pulse_width_ns = config->pulse_width_ns,
        .outlet_queue = spsc_queue_new(MARKER_SENDER_CAPACITY, sizeof(QueuedMarker)),
        .port_queue = spsc_queue_new(MARKER_SENDER_CAPACITY, sizeof(QueuedMarker)),
        .pulse_times = spsc_queue_new(MARKER_SENDER_CAPACITY, sizeof(int64_t)),
    };
    sem_init(&self->wakeup, false, 0);
    if (config->port && !(self->port = trigger_port_open(config->port, config->baud, error)))
        return NULL;
    if (config->outlet_name && !(self->outlet = lsl_outlet_open(config->outlet_name, error)))
        return NULL;
    self->thread = g_thread_new("markers", run_sender_thread, self);
    return g_steal_pointer(&self);
}

static void wait_until_idle(MarkerSender *self)
{
    while (self->pending_count > 0 || self->line_state != LINE_IDLE)
        clock_sleep_until(clock_now_ns() + POLL_INTERVAL_NS);
}

void marker_sender_close(MarkerSender *sender)
{
    if (!sender)
        return;
    if (sender->thread) {
        wait_until_idle(sender);
        sender->is_closing = true;
        sem_post(&sender->wakeup);
        g_thread_join(sender->thread);
    }
    lsl_outlet_close(sender->outlet);
    trigger_port_close(sender->port);
    sem_destroy(&sender->wakeup);
    spsc_queue_free(sender->pulse_times);
    spsc_queue_free(sender->port_queue);
    spsc_queue_free(sender->outlet_queue);
    g_free(sender);
}

static void enqueue_marker(MarkerSender *self, SpscQueue *queue, const QueuedMarker *marker)
{
    if (spsc_queue_push(queue, marker))
        self->pending_count++;
    else
        self->has_failed = true;
}

void marker_sender_send(MarkerSender *sender, uint8_t code, int64_t time_ns)
{
    QueuedMarker marker = {.code = code, .time_ns = time_ns};
    if (sender->port)
        enqueue_marker(sender, sender->port_queue, &marker);
    if (sender->outlet)
        enqueue_marker(sender, sender->outlet_queue, &marker);
    sem_post(&sender->wakeup);
}

void marker_sender_flush(MarkerSender *sender)
{
    while (sender->pending_count > 0)
        clock_sleep_until(clock_now_ns() + POLL_INTERVAL_NS);
}

int64_t marker_sender_pop_pulse_time(MarkerSender *sender)
{
    int64_t pulse_ns = 0;
    spsc_queue_pop(sender->pulse_times, &pulse_ns);
    return pulse_ns;
}

bool marker_sender_has_failed(const MarkerSender *sender)
{
    return sender->has_failed;
}

bool marker_sender_recover(MarkerSender *sender)
{
    /* The thread does not touch the port while the line is idle. */
    wait_until_idle(sender);
    sender->has_failed = sender->port && !trigger_port_recover(sender->port);
    return !sender->has_failed;
}

bool marker_sender_lacks_consumer(const MarkerSender *sender)
{
    return sender->outlet && !lsl_outlet_has_consumer(sender->outlet);
}
