/* Plays waveforms at given times. A real-time thread keeps the stream running, with silence between
 * sounds. Call everything from one other thread; the voice_ functions never block or allocate. */
#pragma once

#include "base/error.h"
#include "sound/waveform.h"

enum { PLAYER_MAX_VOICES = 1024 };

typedef struct {
    const char *device;  /* an ALSA name */
    const char *capture; /* where a loopback cable comes back, or NULL */
    int64_t lag_ns;      /* from the driver's time of a frame until it sounds */
    bool has_lag;        /* otherwise lag_ns is 0 because nobody measured it */
} AudioConfig;

typedef struct {
    int rate_hz;
    bool is_hardware;  /* see PcmInfo */
    int64_t lead_ns;   /* by which voice_start must precede the onset */
    int64_t jitter_ns; /* RMS, of the driver's timestamps */
} AudioInfo;

typedef struct AudioPlayer AudioPlayer;
typedef struct Voice Voice;

/* Blocks for about 0.3 s, and fails if the device does not keep time. */
AudioPlayer *audio_player_open(const AudioConfig *config, GError **error);

/* Waits for the voices that are playing, and frees all. */
void audio_player_close(AudioPlayer *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AudioPlayer, audio_player_close)

const AudioInfo *audio_player_get_info(const AudioPlayer *player);

/* The stream has stopped, and could not be restarted. */
bool audio_player_is_lost(const AudioPlayer *player);

/* Takes over `waveform`, which must have the player's rate. The voice is valid until voice_release.
 * Blocks while PLAYER_MAX_VOICES are in use. */
Voice *audio_player_load(AudioPlayer *player, Waveform *waveform);

/* At the frame nearest to `onset_ns` or, if that has been written already, as soon as possible. */
void voice_start(Voice *voice, int64_t onset_ns);

typedef struct {
    int64_t onset_ns;    /* estimated from the device's timestamps; 0 until it is written */
    int64_t duration_ns; /* less than the waveform's if it was stopped */
    bool is_intact;      /* all that was due until now reached the device, with no underrun */
} VoiceStatus;

VoiceStatus voice_get_status(const Voice *voice);

/* Fades out what has not been written yet. */
void voice_stop(Voice *voice);

/* A voice that has started plays on to its end. */
void voice_release(Voice *voice);
