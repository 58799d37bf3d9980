/* A display server, as a source of the keys, mouse buttons and motion that it sends to our window.
 */
#pragma once

#include "input/key_queue.h"
#include "input/key_set.h"

/* Called on the input thread. `server_ms` is the event's timestamp on the server's clock. */
typedef struct {
    void (*on_key)(void *context, int key, bool is_pressed, uint32_t server_ms);
    void (*on_motion)(void *context, PointerPosition position);
    void (*on_focus)(void *context, bool has_focus);
    void (*on_visibility)(void *context, bool is_covered);
    void (*on_device_removed)(void *context);
    void *context;
} InputListener;

typedef struct InputSource InputSource;

/* After construction, only the input thread calls it. */
struct InputSource {
    int fd;
    bool clock_is_monotonic; /* its timestamps are verified to be CLOCK_MONOTONIC's */
    bool has_initial_focus;
    PointerPosition initial_pointer;
    KeySet supported_keys;  /* the codes that its protocol can carry */
    InputListener listener; /* set by input_thread_start() */

    /* Before each wait on `fd`. Optional. */
    void (*prepare_read)(InputSource *source);

    /* After each wait. False if the connection is broken. */
    bool (*read_events)(InputSource *source, bool is_readable);

    /* During on_key: the key's keysym, with the present layout and modifiers. */
    uint32_t (*get_keysym)(InputSource *source, int key);

    /* NULL if the server does not allow it. */
    void (*warp_pointer)(InputSource *source, PointerPosition position);
    void (*destroy)(InputSource *source);
};
