#include "devices/audio/player.h"

#include "base/clock.h"
#include "base/realtime.h"
#include "devices/audio/pcm.h"
#include "devices/audio/sample_clock.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

static constexpr int64_t CLOCK_LOCK_POLL_NS = 300 * NS_PER_MS;
static constexpr int64_t FADE_NS = 5 * NS_PER_MS;
static constexpr int64_t LEAD_MARGIN_NS = 4 * NS_PER_MS;

/* A device that never blocks must not make a real-time thread spin. */
static constexpr int64_t MIN_CYCLE_NS = 200 * NS_PER_US;

enum { MAX_FAILED_STARTS = 3 };

/* The audio thread owns a voice while it is QUEUED or PLAYING. */
typedef enum { VOICE_IDLE, VOICE_QUEUED, VOICE_PLAYING, VOICE_DONE } VoiceState;

struct Voice {
    AudioPlayer *player;
    Waveform *waveform;
    bool is_held; /* by the caller */
    int64_t requested_ns;
    _Atomic int64_t first_position, end_position; /* in the stream */
    bool is_fading;
    _Atomic VoiceState state;
    _Atomic int64_t onset_ns;
    _Atomic bool is_interrupted, is_stopping;
};

struct AudioPlayer {
    AudioInfo info;
    int64_t lag_ns;
    Pcm *pcm;
    GThread *thread;
    SampleClock clock;
    Waveform *block;
    Voice voices[PLAYER_MAX_VOICES];
    _Atomic int voice_count;          /* that have ever been used */
    _Atomic int64_t written_until_ns; /* when the last written frame will sound */
    _Atomic int64_t max_delay_count;  /* frames between the last written and the converter */
    _Atomic int64_t jitter_ns, clock_block_count;
    _Atomic bool is_lost, is_closing;
};

static int64_t get_time_ns(const AudioPlayer *self, int64_t position)
{
    return sample_clock_get_time_ns(&self->clock, position) + self->lag_ns;
}

/* Not before its first frame is due to be written, so that the clock is as recent as possible. */
static void begin_voice_if_due(AudioPlayer *self, Voice *voice, int64_t block_position)
{
    int64_t position = sample_clock_get_position(&self->clock, voice->requested_ns - self->lag_ns);
    if (voice->is_stopping)
        voice->state = VOICE_DONE;
    if (voice->is_stopping || position >= block_position + self->block->frame_count)
        return;
    voice->first_position = MAX(position, block_position);
    voice->end_position = voice->first_position + voice->waveform->frame_count;
    voice->onset_ns = get_time_ns(self, voice->first_position);
    voice->state = VOICE_PLAYING;
}

static void mix_voice(AudioPlayer *self, Voice *voice, int64_t block_position)
{
    int64_t fade_count = waveform_count_frames(self->info.rate_hz, FADE_NS);
    if (voice->is_stopping && !voice->is_fading) {
        int64_t end_position = MAX(voice->first_position, block_position) + fade_count;
        voice->is_fading = end_position < voice->end_position;
        voice->end_position = MIN(voice->end_position, end_position);
    }
    int64_t first = voice->first_position;
    int64_t end = voice->end_position;
    for (int64_t i = MAX(first, block_position);
         i < MIN(end, block_position + self->block->frame_count); i++) {
        float gain = voice->is_fading ? (float)(end - i) / (float)fade_count : 1;
        for (int channel = 0; channel < WAVEFORM_CHANNEL_COUNT; channel++)
            self->block->samples[i - block_position][channel] +=
                gain * voice->waveform->samples[i - first][channel];
    }
}

static int write_block(AudioPlayer *self, const PcmStatus *status)
{
    int64_t block_position = pcm_get_transferred_count(self->pcm);
    self->block->frame_count = status->available_count;
    memset(self->block->samples, 0, (size_t)status->available_count * sizeof *self->block->samples);
    for (Voice *voice = self->voices; voice < self->voices + self->voice_count; voice++) {
        if (voice->state == VOICE_QUEUED)
            begin_voice_if_due(self, voice, block_position);
        if (voice->state != VOICE_PLAYING)
            continue;
        /* The estimate is best while the clock's newest points lie around the onset. */
        if (status->position < voice->first_position + self->info.rate_hz / 4)
            voice->onset_ns = get_time_ns(self, voice->first_position);
        mix_voice(self, voice, block_position);
        if (status->position >= voice->end_position)
            voice->state = VOICE_DONE;
    }
    return pcm_write(self->pcm, self->block);
}

/* Positions mean nothing after a restart or a jump. */
static void interrupt_voices(AudioPlayer *self)
{
    for (Voice *voice = self->voices; voice < self->voices + self->voice_count; voice++) {
        if (voice->state != VOICE_PLAYING)
            continue;
        voice->is_interrupted = true;
        voice->state = VOICE_DONE;
    }
}

/* Returns at the first failure; false if that came before the first period. */
static bool run_stream(AudioPlayer *self)
{
    self->clock = (SampleClock){.rate_hz = self->info.rate_hz, .drift = self->clock.drift};
    if (pcm_start(self->pcm) < 0)
        return false;
    bool has_run = false;
    PcmStatus status;
    while (!self->is_closing && pcm_wait(self->pcm, &status) == 0) {
        int64_t wake_ns = clock_now_ns();
        if (!sample_clock_observe(&self->clock, status.position, status.time_ns))
            interrupt_voices(self);
        if (write_block(self, &status) < 0)
            break;
        has_run = true;
        int64_t written_count = pcm_get_transferred_count(self->pcm);
        self->written_until_ns = get_time_ns(self, written_count);
        self->max_delay_count = MAX(self->max_delay_count, written_count - status.position);
        self->jitter_ns = llround(self->clock.jitter_s * NS_PER_S);
        self->clock_block_count = self->clock.block_count;
        clock_sleep_until(wake_ns + MIN_CYCLE_NS);
    }
    return has_run;
}

static void *run_audio_thread(void *context)
{
    AudioPlayer *self = context;
    realtime_set_priority(PRIORITY_AUDIO);
    for (int failure_count = 0; !self->is_closing && failure_count < MAX_FAILED_STARTS;) {
        failure_count = run_stream(self) ? 0 : failure_count + 1;
        interrupt_voices(self);
    }
    self->is_lost = true;
    return NULL;
}

/* Waits until the clock has had no jump for some blocks. */
static bool wait_for_clock_lock(AudioPlayer *self)
{
    enum { MIN_BLOCK_COUNT = 4, MAX_ATTEMPTS = 8 };
    for (int attempt = 0; attempt < MAX_ATTEMPTS && !self->is_lost; attempt++) {
        clock_sleep_until(clock_now_ns() + CLOCK_LOCK_POLL_NS);
        int64_t ahead_ns = self->written_until_ns - self->lag_ns - clock_now_ns();
        if (self->clock_block_count >= MIN_BLOCK_COUNT && ahead_ns > 0 && ahead_ns < NS_PER_S)
            return true;
    }
    return false;
}

AudioPlayer *audio_player_open(const AudioConfig *config, GError **error)
{
    Pcm *pcm = pcm_open(config->device, PCM_PLAYBACK, error);
    if (!pcm)
        return NULL;
    const PcmInfo *info = pcm_get_info(pcm);
    g_autoptr(AudioPlayer) self = g_new0(AudioPlayer, 1);
    self->pcm = pcm;
    self->lag_ns = config->lag_ns;
    self->info = (AudioInfo){.rate_hz = info->rate_hz, .is_hardware = info->is_hardware};
    self->block = waveform_new(info->rate_hz, info->buffer_frame_count);
    self->thread = g_thread_new("audio", run_audio_thread, self);
    if (!wait_for_clock_lock(self)) {
        fail_with_code(error, ERROR_DEVICE,
                       "audio device '%s' does not play steadily at %d Hz; name a sound card, such "
                       "as hw:0, in the rig file's 'audio'",
                       config->device, info->rate_hz);
        return NULL;
    }
    self->info.lead_ns =
        self->max_delay_count * NS_PER_S / info->rate_hz + MAX(self->lag_ns, 0) + LEAD_MARGIN_NS;
    self->info.jitter_ns = self->jitter_ns;
    return g_steal_pointer(&self);
}

static bool is_in_use(const Voice *voice)
{
    VoiceState state = voice->state;
    return (state == VOICE_QUEUED || state == VOICE_PLAYING) && !voice->player->is_lost;
}

void audio_player_close(AudioPlayer *player)
{
    if (!player)
        return;
    for (int i = 0; i < player->voice_count; i++)
        while (is_in_use(&player->voices[i]))
            clock_sleep_until(clock_now_ns() + FADE_NS);
    player->is_closing = true;
    g_thread_join(player->thread);
    for (int i = 0; i < player->voice_count; i++)
        g_free(player->voices[i].waveform);
    pcm_close(player->pcm);
    g_free(player->block);
    g_free(player);
}

const AudioInfo *audio_player_get_info(const AudioPlayer *player)
{
    return &player->info;
}

bool audio_player_is_lost(const AudioPlayer *player)
{
    return player->is_lost;
}

static Voice *find_free_voice(AudioPlayer *self)
{
    for (Voice *voice = self->voices; voice < self->voices + PLAYER_MAX_VOICES; voice++)
        if (!voice->is_held && !is_in_use(voice))
            return voice;
    return NULL;
}

Voice *audio_player_load(AudioPlayer *player, Waveform *waveform)
{
    Voice *voice = NULL;
    while (!(voice = find_free_voice(player)))
        clock_sleep_until(clock_now_ns() + FADE_NS);
    g_free(voice->waveform);
    voice->player = player;
    voice->waveform = waveform;
    voice->is_held = true;
    voice->is_fading = false;
    voice->is_interrupted = false;
    voice->is_stopping = false;
    voice->onset_ns = 0;
    voice->state = VOICE_IDLE;
    player->voice_count = MAX(player->voice_count, (int)(voice - player->voices) + 1);
    return voice;
}

void voice_start(Voice *voice, int64_t onset_ns)
{
    voice->requested_ns = onset_ns;
    voice->state = VOICE_QUEUED;
}

VoiceStatus voice_get_status(const Voice *voice)
{
    /* In this order, because the audio thread marks a voice interrupted before it writes again. */
    int64_t written_until_ns = voice->player->written_until_ns;
    VoiceState state = voice->state;
    VoiceStatus status = {.onset_ns = voice->onset_ns};
    if (status.onset_ns)
        status.duration_ns =
            (voice->end_position - voice->first_position) * NS_PER_S / voice->waveform->rate_hz;
    status.is_intact = status.onset_ns && !voice->is_interrupted &&
                       (state == VOICE_DONE || written_until_ns >= clock_now_ns());
    return status;
}

void voice_stop(Voice *voice)
{
    voice->is_stopping = true;
}

void voice_release(Voice *voice)
{
    voice->is_held = false;
}
