/* Sounds, gaze samples and calibrations, markers, and a scanner's pulses. The caller makes the
 * transactions. */
#pragma once

#include "base/json.h"
#include "store/run_display.h"
#include "store/study.h"
#include "trial/events.h"
#include "trial/gaze.h"

typedef struct {
    int position;             /* among the trial's sounds, played or not */
    const char *name, *phase; /* borrowed */
    int64_t due_ns;           /* the phase's first flip, plus the sound's delay */
    int64_t onset_ns;         /* 0 if it did not play */
    int64_t duration_ns;
    TimeSource source;
    Fault fault;
} LoggedSound;

typedef enum { MARKER_ONSET, MARKER_RESPONSE } MarkerKind;

typedef struct {
    MarkerKind kind;
    const char *name; /* of the phase or the response; borrowed */
    uint8_t code;
    int64_t time_ns;  /* of the flip or the response, and the LSL stamp */
    int64_t pulse_ns; /* when the trigger port was set to it, or 0 */
} LoggedMarker;

typedef struct {
    int number; /* from 1 within the sitting */
    int64_t time_ns;
} ScannerPulse;

/* What came since the end of the previous trial. Each array may be NULL. */
typedef struct {
    GArray *sounds;         /* LoggedSound */
    GArray *gaze_samples;   /* GazeSample */
    GArray *markers;        /* LoggedMarker */
    GArray *scanner_pulses; /* ScannerPulse */
} PeripheralRecord;

void peripheral_record_clear(PeripheralRecord *record);

/* Adding it again changes nothing. */
void peripheral_log_add_record(Study *study, int64_t run, int64_t session, int trial,
                               const PeripheralRecord *record);

typedef struct {
    int64_t time_ns;
    const char *source; /* "lsl", "mouse" or "simulated" */
    const char *eye;
    const char *method;                   /* "full", "validate" or "none" */
    double mean_error_deg, max_error_deg; /* NAN without a validation */
    bool passed;
    const json_t *details; /* the mapping, and each target's result */
} GazeCalibrationRow;

void peripheral_log_add_calibration(Study *study, int64_t run, const GazeCalibrationRow *row);

/* As the export's columns name a sitting. */
typedef struct {
    const char *observer, *protocol;
    int session, sitting;
} SittingKey;

typedef struct {
    int64_t session; /* its id */
    int sitting;
    RunDisplay display;
    int64_t first_scanner_pulse_ns; /* 0 if there was none */
    bool has_gaze;

    /* Of its last calibration. */
    const char *eye; /* interned */
    double mean_error_deg, max_error_deg;
} SittingPeripherals;

SittingPeripherals peripheral_log_find_sitting(Study *study, const SittingKey *key);

/* Visits the samples of all of the sitting's trials, void ones too, in order. */
void peripheral_log_scan_gaze(Study *study, const SittingPeripherals *sitting,
                              void (*visit)(void *context, const GazeSample *sample),
                              void *context);
