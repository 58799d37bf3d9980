/* WAV files, and the other formats that libsndfile reads. */
#pragma once

#include "base/error.h"
#include "sound/waveform.h"

enum { WAV_MAX_DURATION_S = 600 };

/* A mono file is copied to both channels. `name` is for messages. The caller frees the result. */
Waveform *wav_decode(GBytes *bytes, const char *name, GError **error);

/* Writes 32-bit integer samples, clipped at full scale. */
bool wav_write(const char *path, const Waveform *waveform, GError **error);
