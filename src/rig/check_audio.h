/* The checks of the sound card. */
#pragma once

#include "devices/audio/player.h"
#include "rig/check_results.h"

/* Describes an open device, and warns if its times are in doubt. */
void check_audio_device(CheckResults *results, const AudioConfig *config, const AudioInfo *info);

/* Opens the device and does that. With a `capture` device, it also measures the lag through the
 * loopback cable, which takes about 3 s. */
void check_audio(CheckResults *results, const AudioConfig *config);
