/* Compiles a protocol's settings for gaze, markers and a scanner (docs/gaze.md, docs/markers.md).
 * Errors go to the protocol's document. */
#pragma once

#include "protocol/spec.h"

/* A phase's `marker` and `fixation`. */
void parse_phase_peripherals(Protocol *protocol, PhaseSpec *phase, ConfigNode settings);

/* After a kind's phases: a phase with `until: fixation` and no window takes the next one. */
void parse_fixation_waits(TrialKind *kind, ConfigNode phases);

/* A response's `marker` and `dwell`, after its choices. */
void parse_response_peripherals(Protocol *protocol, ResponseSettings *response,
                                ConfigNode settings);

/* The top-level `record_gaze` and `response_marker`, after the trials. */
void parse_top_level_peripherals(Protocol *protocol, ConfigNode root);

/* A session's `wait_for_scanner`, as a number of pulses. */
int parse_scanner_pulse_count(ConfigNode setting);

/* Whether it has a fixation window or a gaze response. */
bool trial_kind_needs_gaze(const TrialKind *kind);
