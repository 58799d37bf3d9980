/* Carries keys, mouse buttons and motion from the input thread to the display thread, without
 * locks. One thread may call key_queue_pop(), and one other thread everything else.
 *
 * evdev reports a key whichever program it is typed into. A kernel event is therefore only
 * recorded, and is delivered when the display server sends the same key to our window. The
 * exception is a direct event, from a device that needs no such confirmation. */
#pragma once

#include "trial/events.h"

#include <linux/input-event-codes.h>
#include <stdatomic.h>

enum { KEY_QUEUE_CAPACITY = 4096, KEY_QUEUE_KERNEL_CAPACITY = 512 };

/* Screen pixels from the top left. The events of this queue have their positions in these. */
typedef struct {
    float x, y;
} PointerPosition;

typedef enum {
    KERNEL_KEY_UNUSED,
    KERNEL_KEY_UNCONFIRMED, /* supplies the time of the matching server event */
    KERNEL_KEY_DIRECT,      /* waits for key_queue_flush_direct_keys() */
    KERNEL_KEY_DELIVERED,   /* was direct; a matching server event is a duplicate */
} KernelKeyState;

typedef struct {
    KernelKeyState state;
    int key;
    bool is_pressed;
    int64_t time_ns;
    PointerPosition pointer; /* set by the queue */
} KernelKey;

/* Initialize with {}. */
typedef struct {
    InputEvent events[KEY_QUEUE_CAPACITY];
    atomic_uint push_count, pop_count;
    atomic_bool has_overflowed;
    bool is_held[KEY_CNT];
    bool has_used_keyboard;
    /* From FAULT_DEVICE_LOST, if a keyboard was in use, until a keyboard's next press. A click must
     * not resume a run whose keyboard is still disconnected. Any thread may read it. */
    atomic_bool awaits_keyboard;
    KernelKey kernel_keys[KEY_QUEUE_KERNEL_CAPACITY]; /* a ring buffer */
    unsigned kernel_key_count;
    /* For each key, the time of a kernel press that the server has not sent to our window; or 0.
     * Any thread may read it. */
    _Atomic int64_t undelivered_ns[KEY_CNT];
    bool server_clock_is_monotonic; /* verified beforehand */
    int server_clock_credit;        /* otherwise, how many more late keys may use that clock */

    /* Optional. Called for each key that is delivered; returns the character of a press, or 0. */
    uint32_t (*translate_key)(void *context, int key, bool is_pressed);
    void *context;

    _Atomic float screen_width, screen_height; /* any thread may set them; they bound the pointer */
    PointerPosition pointer;
    int64_t unsent_move_ns; /* the time of its last move, until that is delivered; then 0 */
} KeyQueue;

/* Consecutive moves are delivered as one: before the next key, or by key_queue_flush_move(). */
void key_queue_move_pointer(KeyQueue *queue, PointerPosition position, int64_t time_ns);

/* Holds the move back while the queue is filling up, so that motion never displaces a key. */
void key_queue_flush_move(KeyQueue *queue);

void key_queue_record_kernel_key(KeyQueue *queue, KernelKey key);

/* Delivers the direct events in order of time, or discards them if `has_focus` is false. */
void key_queue_flush_direct_keys(KeyQueue *queue, bool has_focus);

/* Delivers a key that the server sent to our window, with the best available time. `server_ms` is
 * the event's 32-bit timestamp, on the server's clock. Auto-repeat is dropped. */
void key_queue_push_server_key(KeyQueue *queue, int key, bool is_pressed, uint32_t server_ms,
                               int64_t arrival_ns);

/* Also clears the held keys, because their releases may never be reported. */
void key_queue_push_fault(KeyQueue *queue, Fault fault, int64_t time_ns);

/* Never blocks. False if the queue is empty. */
bool key_queue_pop(KeyQueue *queue, InputEvent *event);
