/* Sends markers to an LSL outlet and a trigger port, on a thread of its own. Call it from one
 * thread.
 *
 * On the port, a code is a pulse of the set width, followed by 0 for at least as long. A code that
 * comes sooner waits its turn. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Of the markers between two calls of marker_sender_flush. */
enum { MARKER_SENDER_CAPACITY = 4096 };

/* The rig file's `trigger` and `markers`. Text is NULL where there is no such output. */
typedef struct {
    const char *outlet_name;
    const char *port;
    int baud;
    int64_t pulse_width_ns;
} MarkerConfig;

/* The whole refreshes that a pulse covers. */
int marker_count_pixel_frames(int64_t pulse_width_ns, int64_t period_ns);

typedef struct MarkerSender MarkerSender;

/* Call it at normal priority. The text of `config` must outlive the sender. Closing ends any pulse
 * after its full width. */
MarkerSender *marker_sender_open(const MarkerConfig *config, GError **error);
void marker_sender_close(MarkerSender *sender);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MarkerSender, marker_sender_close)

/* `time_ns` is the LSL stamp. Takes no lock, and never blocks. */
void marker_sender_send(MarkerSender *sender, uint8_t code, int64_t time_ns);

/* Waits until each pulse has begun. */
void marker_sender_flush(MarkerSender *sender);

/* After a flush, for each marker in turn: when its pulse began; 0 if it had none. */
int64_t marker_sender_pop_pulse_time(MarkerSender *sender);

/* Whether an output has failed since the last successful marker_sender_recover. */
bool marker_sender_has_failed(const MarkerSender *sender);
bool marker_sender_recover(MarkerSender *sender);

/* Whether there is an outlet that no program receives. */
bool marker_sender_lacks_consumer(const MarkerSender *sender);
