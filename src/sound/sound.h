/* A sound as plain data, and its synthesis. */
#pragma once

#include "sound/waveform.h"

typedef enum { SOUND_TONE, SOUND_NOISE, SOUND_RECORDING } SoundKind;

typedef enum { SOUND_CHANNEL_BOTH, SOUND_CHANNEL_LEFT, SOUND_CHANNEL_RIGHT } SoundChannel;

typedef struct {
    SoundKind kind;
    SoundChannel channel;

    /* A tone's peak, as a fraction of full scale. White Gaussian noise has that tone's RMS. For a
     * recording it is a gain. */
    double amplitude;

    int64_t duration_ns;
    int64_t ramp_ns;           /* a raised cosine at each end, within the duration */
    double frequency_hz;       /* SOUND_TONE: a sine that starts at phase 0 */
    uint64_t seed;             /* SOUND_NOISE */
    const Waveform *recording; /* SOUND_RECORDING; borrowed */
} Sound;

/* The largest magnitude on channel 0 (left) or 1; for noise, 4 SDs. */
double sound_get_peak(const Sound *sound, int channel);

/* The caller frees the result. */
Waveform *sound_render(const Sound *sound, int rate_hz);
