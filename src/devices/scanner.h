/* Collects a scanner's pulses, which come as presses of a key or as bytes on a serial port. Call it
 * from one thread. */
#pragma once

#include "base/error.h"
#include "trial/events.h"

/* The rig file's `scanner`. */
typedef struct {
    int key;          /* a Linux input code, or 0 */
    const char *port; /* or NULL */
    int baud;
    int byte; /* that is a pulse; negative for any */
} ScannerConfig;

typedef struct Scanner Scanner;

/* `config` must outlive the scanner. */
Scanner *scanner_open(const ScannerConfig *config, GError **error);
void scanner_close(Scanner *scanner);

/* Returns whether the event is of the scanner's key. Never blocks or allocates. */
bool scanner_handle_input(Scanner *scanner, const InputEvent *input);

/* The time of the oldest pulse, if there is one. */
bool scanner_pop_pulse(Scanner *scanner, int64_t *time_ns);

bool scanner_is_connected(const Scanner *scanner);

/* Opens the port again if it was unplugged. False if it is still missing. */
bool scanner_recover(Scanner *scanner);
