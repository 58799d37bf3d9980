/* Sampled stereo sound. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { WAVEFORM_CHANNEL_COUNT = 2 };

typedef struct {
    int rate_hz;
    int64_t frame_count;
    float peaks[WAVEFORM_CHANNEL_COUNT];     /* the largest magnitudes; only wav_decode sets them */
    float samples[][WAVEFORM_CHANNEL_COUNT]; /* left, right; full scale is -1 to 1 */
} Waveform;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waveform, g_free)

/* Silence. The caller frees it with g_free. */
Waveform *waveform_new(int rate_hz, int64_t frame_count);

/* A new waveform of the same duration, by band-limited interpolation and without delay. The rates
 * may differ by a factor of up to 256. */
Waveform *waveform_resample(const Waveform *waveform, int rate_hz);

int64_t waveform_get_duration_ns(const Waveform *waveform);

/* The nearest whole number of frames. */
int64_t waveform_count_frames(int rate_hz, int64_t duration_ns);
