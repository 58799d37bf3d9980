/* A scanner's pulses during one sitting: waits for the first, and logs all. For the display
 * thread. */
#pragma once

#include "devices/scanner.h"
#include "protocol/spec.h"
#include "session/sitting_context.h"

typedef struct ScannerSession ScannerSession;

/* Fails if there is no scanner, or its key is one of the session's responses. `config` must
 * outlive the session. */
ScannerSession *scanner_session_open(const ScannerConfig *config, const SessionSpec *spec,
                                     GError **error);
void scanner_session_close(ScannerSession *session);

/* From now on the display withholds the scanner's key. It must be closed before the session. */
void scanner_session_attach(ScannerSession *session, DisplayDevice *display);

/* Waits for the session's number of new pulses. False if the user quits. */
bool scanner_session_resume(ScannerSession *session, const SittingContext *context);

/* False while its port is missing. */
bool scanner_session_recover(ScannerSession *session);

/* Voids the trial if the port was unplugged. Returns the pulses since the previous trial: a new
 * array of ScannerPulse. */
GArray *scanner_session_end_trial(ScannerSession *session, Trial *trial);
