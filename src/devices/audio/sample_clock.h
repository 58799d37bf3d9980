/* Maps a sound card's frame positions to CLOCK_MONOTONIC, and follows the drift between the two.
 *
 * A driver reports a position only some time after reaching it, so an observation is late or right,
 * never early. The clock is a least-squares line through the earliest observation of each block.
 * Nothing here allocates. */
#pragma once

#include <stdint.h>

enum { SAMPLE_CLOCK_BLOCK_COUNT = 128 };

typedef struct {
    double position_s; /* frames over the nominal rate */
    double offset_s;   /* the time of the observation, less position_s */
} ClockPoint;

/* Initialize with only rate_hz set. */
typedef struct {
    int rate_hz;                                  /* nominal */
    double positions_s[SAMPLE_CLOCK_BLOCK_COUNT]; /* rings of the latest blocks' points */
    double offsets_s[SAMPLE_CLOCK_BLOCK_COUNT];
    int64_t block_count;
    ClockPoint earliest; /* of the current block */
    int64_t block_end_ns;
    ClockPoint mean; /* the line goes through this */
    double drift;    /* its slope; positive if the card is slow */
    double jitter_s; /* the points' RMS distance from it */
} SampleClock;

/* Returns false if the stream jumped against the line, which then starts again. */
bool sample_clock_observe(SampleClock *clock, int64_t position, int64_t time_ns);

/* Both need one observation. */
int64_t sample_clock_get_time_ns(const SampleClock *clock, int64_t position);
int64_t sample_clock_get_position(const SampleClock *clock, int64_t time_ns);
