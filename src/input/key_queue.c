#include "input/key_queue.h"

#include "base/clock.h"
#include "trial/input_state.h"

#include <string.h>

/* An unverified server clock is used for this many late keys after one that agreed with ours, so
 * that a clock that only started near ours, and drifts, is soon ignored. */
enum { SERVER_CLOCK_CREDIT = 8 };

/* A server's timestamp is truncated to 1 ms, and Xorg may read a coarse clock that lags by 1 ms. */
static constexpr int64_t MAX_SERVER_LEAD_NS = 2 * NS_PER_MS;
static constexpr int64_t MAX_SERVER_DELAY_NS = NS_PER_S;

/* Presses that are closer are one press, which two devices reported. */
static constexpr int64_t MIN_PRESS_INTERVAL_NS = 20 * NS_PER_MS;

static void push_event(KeyQueue *queue, InputEvent event)
{
    if (queue->push_count - queue->pop_count == KEY_QUEUE_CAPACITY) {
        queue->has_overflowed = true;
        return;
    }
    queue->events[queue->push_count % KEY_QUEUE_CAPACITY] = event;
    queue->push_count++;
}

static void push_move(KeyQueue *queue)
{
    if (queue->unsent_move_ns)
        push_event(queue, (InputEvent){.kind = INPUT_MOVE,
                                       .x = queue->pointer.x,
                                       .y = queue->pointer.y,
                                       .time_ns = queue->unsent_move_ns,
                                       .source = SOURCE_ARRIVAL});
    queue->unsent_move_ns = 0;
}

void key_queue_move_pointer(KeyQueue *queue, PointerPosition position, int64_t time_ns)
{
    queue->pointer = position;
    queue->unsent_move_ns = time_ns;
}

void key_queue_flush_move(KeyQueue *queue)
{
    if (queue->push_count - queue->pop_count < KEY_QUEUE_CAPACITY / 4)
        push_move(queue);
}

static void push_key(KeyQueue *queue, KernelKey key, TimeSource source)
{
    if (queue->is_held[key.key] == key.is_pressed)
        return;
    queue->is_held[key.key] = key.is_pressed;
    if (key.is_pressed && key_is_on_keyboard(key.key)) {
        queue->has_used_keyboard = true;
        queue->awaits_keyboard = false;
    }
    push_move(queue);
    InputEvent event = {.kind = key.is_pressed ? INPUT_PRESS : INPUT_RELEASE,
                        .key = key.key,
                        .x = key.pointer.x,
                        .y = key.pointer.y,
                        .time_ns = key.time_ns,
                        .source = source};
    if (queue->translate_key)
        event.character = queue->translate_key(queue->context, key.key, key.is_pressed);
    push_event(queue, event);
}

/* Index 0 is the oldest entry. */
static KernelKey *get_kernel_key(KeyQueue *queue, unsigned index)
{
    return &queue->kernel_keys[(queue->kernel_key_count + index) % KEY_QUEUE_KERNEL_CAPACITY];
}

void key_queue_record_kernel_key(KeyQueue *queue, KernelKey key)
{
    if (key.key < 0 || key.key >= KEY_CNT)
        return;
    KernelKey *oldest = get_kernel_key(queue, 0);
    if (oldest->state == KERNEL_KEY_DIRECT)
        queue->has_overflowed = true;
    *oldest = key;
    oldest->pointer = queue->pointer;
    queue->kernel_key_count++;
    if (key.state == KERNEL_KEY_UNCONFIRMED && key.is_pressed)
        queue->undelivered_ns[key.key] = key.time_ns;
}

static KernelKey *find_earliest_direct_key(KeyQueue *queue)
{
    KernelKey *earliest = NULL;
    for (unsigned i = 0; i < KEY_QUEUE_KERNEL_CAPACITY; i++) {
        KernelKey *entry = get_kernel_key(queue, i);
        if (entry->state == KERNEL_KEY_DIRECT && (!earliest || entry->time_ns < earliest->time_ns))
            earliest = entry;
    }
    return earliest;
}

void key_queue_flush_direct_keys(KeyQueue *queue, bool has_focus)
{
    KernelKey *entry = NULL;
    while ((entry = find_earliest_direct_key(queue))) {
        entry->state = has_focus ? KERNEL_KEY_DELIVERED : KERNEL_KEY_UNUSED;
        if (has_focus)
            push_key(queue, *entry, SOURCE_EVDEV);
    }
}

/* A button box that is also a keyboard is reported twice. True if this is the second report. */
static bool consume_duplicate(KeyQueue *queue, int key, bool is_pressed, int64_t arrival_ns)
{
    for (unsigned i = 0; i < KEY_QUEUE_KERNEL_CAPACITY; i++) {
        KernelKey *entry = get_kernel_key(queue, i);
        if (entry->state == KERNEL_KEY_DELIVERED && entry->key == key &&
            entry->is_pressed == is_pressed && arrival_ns - entry->time_ns <= MAX_SERVER_DELAY_NS) {
            entry->state = KERNEL_KEY_UNUSED;
            return true;
        }
    }
    return false;
}

/* Removes the kernel events that could have caused a server event stamped `server_ns`. Returns
 * their count, and the time of the last. */
static int consume_candidates(KeyQueue *queue, int key, bool is_pressed, int64_t server_ns,
                              int64_t *kernel_ns)
{
    int count = 0;
    for (unsigned i = 0; i < KEY_QUEUE_KERNEL_CAPACITY; i++) {
        KernelKey *entry = get_kernel_key(queue, i);
        bool is_pending =
            entry->state == KERNEL_KEY_UNCONFIRMED || entry->state == KERNEL_KEY_DIRECT;
        int64_t delay_ns = server_ns - entry->time_ns;
        if (is_pending && entry->key == key && entry->is_pressed == is_pressed &&
            delay_ns >= -MAX_SERVER_LEAD_NS && delay_ns <= MAX_SERVER_DELAY_NS) {
            entry->state = KERNEL_KEY_UNUSED;
            *kernel_ns = entry->time_ns;
            count++;
        }
    }
    return count;
}

/* The time of the key's second-to-last unconfirmed press up to `server_ns`, or 0. */
static int64_t find_earlier_press(KeyQueue *queue, int key, int64_t server_ns)
{
    int64_t earlier_ns = 0, last_ns = 0;
    for (unsigned i = 0; i < KEY_QUEUE_KERNEL_CAPACITY; i++) {
        const KernelKey *entry = get_kernel_key(queue, i);
        if (entry->state == KERNEL_KEY_UNCONFIRMED && entry->key == key && entry->is_pressed &&
            entry->time_ns <= server_ns + MAX_SERVER_LEAD_NS &&
            (!last_ns || entry->time_ns - last_ns > MIN_PRESS_INTERVAL_NS)) {
            earlier_ns = last_ns;
            last_ns = entry->time_ns;
        }
    }
    return earlier_ns;
}

void key_queue_push_server_key(KeyQueue *queue, int key, bool is_pressed, uint32_t server_ms,
                               int64_t arrival_ns)
{
    if (key < 0 || key >= KEY_CNT || consume_duplicate(queue, key, is_pressed, arrival_ns))
        return;
    /* Unwrap the timestamp, and take the middle of its millisecond. */
    int64_t arrival_ms = arrival_ns / NS_PER_MS;
    int32_t age_ms = (int32_t)((uint32_t)arrival_ms - server_ms);
    int64_t server_ns = (arrival_ms - age_ms) * NS_PER_MS + NS_PER_MS / 2;
    bool is_prompt = age_ms >= 0 && arrival_ns - server_ns <= NS_PER_MS;
    if (is_prompt || queue->server_clock_is_monotonic)
        queue->server_clock_credit = SERVER_CLOCK_CREDIT;

    int64_t kernel_ns = 0;
    int64_t earlier_ns = is_pressed ? find_earlier_press(queue, key, server_ns) : 0;
    int candidate_count = consume_candidates(queue, key, is_pressed, server_ns, &kernel_ns);
    /* Without a candidate the server may have another clock, so no press is known to be lost. */
    if (is_pressed)
        queue->undelivered_ns[key] = candidate_count ? earlier_ns : 0;
    KernelKey event = {.key = key, .is_pressed = is_pressed, .pointer = queue->pointer};
    if (candidate_count == 1) {
        event.time_ns = kernel_ns;
        push_key(queue, event, SOURCE_EVDEV);
    } else if (candidate_count == 0 && !is_prompt && age_ms > 0 && queue->server_clock_credit > 0) {
        queue->server_clock_credit--;
        event.time_ns = server_ns;
        push_key(queue, event, SOURCE_SERVER);
    } else {
        /* With several candidates, either the earlier ones went to another window, and the arrival
         * is accurate, or the server stalled, and an answer timed by arrival voids its trial. */
        event.time_ns = arrival_ns;
        push_key(queue, event, SOURCE_ARRIVAL);
    }
}

void key_queue_push_fault(KeyQueue *queue, Fault fault, int64_t time_ns)
{
    memset(queue->is_held, 0, sizeof queue->is_held);
    if (fault == FAULT_DEVICE_LOST)
        queue->awaits_keyboard = queue->has_used_keyboard;
    push_event(queue, (InputEvent){.kind = INPUT_FAULT, .fault = fault, .time_ns = time_ns});
}

bool key_queue_pop(KeyQueue *queue, InputEvent *event)
{
    if (queue->pop_count == queue->push_count) {
        *event =
            (InputEvent){.kind = INPUT_FAULT, .fault = FAULT_KEYS_LOST, .time_ns = clock_now_ns()};
        return atomic_exchange(&queue->has_overflowed, false);
    }
    *event = queue->events[queue->pop_count % KEY_QUEUE_CAPACITY];
    queue->pop_count++;
    return true;
}
