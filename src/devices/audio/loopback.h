/* Measures when sounds really leave the computer, through a cable from its output to an input. */
#pragma once

#include "devices/audio/player.h"

enum { LOOPBACK_BURST_COUNT = 10 };

typedef struct {
    int count;                            /* of the bursts that came back */
    double lags_ms[LOOPBACK_BURST_COUNT]; /* recorded onset, less the one that was requested */
} LoopbackResult;

/* Plays short bursts of noise, and finds each in the recording of the ALSA device `capture` by
 * cross-correlation. Blocks for about 3 s. */
bool loopback_measure(AudioPlayer *player, const char *capture, LoopbackResult *result,
                      GError **error);
