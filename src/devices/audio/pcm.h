/* One ALSA stream, with timestamps on CLOCK_MONOTONIC. One thread at a time may use it. Only
 * pcm_open allocates. Functions that return an integer return a negative errno on failure. */
#pragma once

#include "base/error.h"
#include "sound/waveform.h"

typedef enum { PCM_PLAYBACK, PCM_CAPTURE } PcmDirection;

typedef struct {
    int rate_hz;
    int buffer_frame_count;
    bool is_hardware; /* a sound card, rather than a sound server or another plugin */
} PcmInfo;

typedef struct {
    int64_t position;    /* the frame at the converter, counted from the stream's start */
    int64_t time_ns;     /* at which the driver reported that */
    int available_count; /* frames that can be written or read without blocking */
} PcmStatus;

typedef struct Pcm Pcm;

/* `device` is an ALSA name, such as "hw:0,0". Takes the rate nearest to 48 kHz. */
Pcm *pcm_open(const char *device, PcmDirection direction, GError **error);
void pcm_close(Pcm *pcm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pcm, pcm_close)

const PcmInfo *pcm_get_info(const Pcm *pcm);

/* Starts again from position 0. Playback begins with one buffer of silence. */
int pcm_start(Pcm *pcm);

/* Frames written or read since the start. */
int64_t pcm_get_transferred_count(const Pcm *pcm);

/* Blocks for the next period. -EPIPE means an underrun or an overrun. */
int pcm_wait(Pcm *pcm, PcmStatus *status);

/* Each transfers all of `frames`, which must be available and fit the buffer. Samples beyond full
 * scale are clipped. */
int pcm_write(Pcm *pcm, const Waveform *frames);
int pcm_read(Pcm *pcm, Waveform *frames);
