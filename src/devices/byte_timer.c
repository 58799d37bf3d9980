#include "devices/byte_timer.h"

#include "base/clock.h"
#include "base/realtime.h"
#include "base/spsc_queue.h"
#include "devices/serial.h"

#include <stdatomic.h>
#include <unistd.h>

static constexpr int64_t READ_TIMEOUT_NS = 50 * NS_PER_MS;

struct ByteTimer {
    int fd;
    GThread *thread;
    SpscQueue *bytes;
    atomic_bool is_stopped;
};

static void *run_timer_thread(void *context)
{
    ByteTimer *timer = context;
    realtime_set_priority(PRIORITY_INPUT);
    while (!timer->is_stopped) {
        int value = serial_read_byte(timer->fd, clock_now_ns() + READ_TIMEOUT_NS);
        if (value == SERIAL_CLOSED)
            timer->is_stopped = true;
        if (value >= 0)
            spsc_queue_push(timer->bytes,
                            &(TimedByte){.value = (uint8_t)value, .time_ns = clock_now_ns()});
    }
    return NULL;
}

ByteTimer *byte_timer_open(const char *port, int baud, GError **error)
{
    int fd = serial_open(port, baud, SERIAL_8N1, error);
    if (fd < 0)
        return NULL;
    serial_discard_input(fd);
    ByteTimer *timer = g_new(ByteTimer, 1);
    *timer = (ByteTimer){.fd = fd, .bytes = spsc_queue_new(BYTE_TIMER_CAPACITY, sizeof(TimedByte))};
    timer->thread = g_thread_new("serial", run_timer_thread, timer);
    return timer;
}

void byte_timer_close(ByteTimer *timer)
{
    if (!timer)
        return;
    timer->is_stopped = true;
    g_thread_join(timer->thread);
    close(timer->fd);
    spsc_queue_free(timer->bytes);
    g_free(timer);
}

bool byte_timer_pop(ByteTimer *timer, TimedByte *byte)
{
    return spsc_queue_pop(timer->bytes, byte);
}

bool byte_timer_is_connected(const ByteTimer *timer)
{
    return !timer->is_stopped;
}
