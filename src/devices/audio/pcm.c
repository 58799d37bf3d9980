#include "devices/audio/pcm.h"

#include "base/clock.h"

#include <alsa/asoundlib.h>
#include <math.h>

enum { PREFERRED_RATE_HZ = 48000, MIN_RATE_HZ = 44100, PERIOD_US = 4000, WAIT_TIMEOUT_MS = 500 };

/* The playback buffer is the longest stall that causes no underrun, but also delays a sound that
 * follows a response. */
static const unsigned BUFFER_US[] = {[PCM_PLAYBACK] = 24000, [PCM_CAPTURE] = 200000};

struct Pcm {
    PcmInfo info;
    PcmDirection direction;
    snd_pcm_t *handle;
    snd_pcm_status_t *status;
    snd_pcm_format_t format;
    unsigned channel_count;
    void *buffer; /* interleaved, in `format` */
    int64_t transferred_count;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(snd_pcm_hw_params_t, snd_pcm_hw_params_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snd_pcm_sw_params_t, snd_pcm_sw_params_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snd_pcm_info_t, snd_pcm_info_free)

#define RETURN_ON_FAILURE(call)                                                                    \
    do {                                                                                           \
        int call_status = (call);                                                                  \
        if (call_status < 0)                                                                       \
            return call_status;                                                                    \
    } while (false)

/* alsa-lib would print to standard error; each failure is also returned. */
static void ignore_message([[maybe_unused]] const char *file, [[maybe_unused]] int line,
                           [[maybe_unused]] const char *function, [[maybe_unused]] int code,
                           [[maybe_unused]] const char *format, ...)
{
}

static int set_format(Pcm *self, snd_pcm_hw_params_t *parameters)
{
    static const snd_pcm_format_t formats[] = {SND_PCM_FORMAT_S32_LE, SND_PCM_FORMAT_S24_3LE,
                                               SND_PCM_FORMAT_S16_LE};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        self->format = formats[i];
        if (snd_pcm_hw_params_test_format(self->handle, parameters, self->format) == 0)
            break;
    }
    return snd_pcm_hw_params_set_format(self->handle, parameters, self->format);
}

static int set_hardware_parameters(Pcm *self)
{
    snd_pcm_t *handle = self->handle;
    g_autoptr(snd_pcm_hw_params_t) parameters = NULL;
    unsigned rate_hz = PREFERRED_RATE_HZ;
    unsigned period_us = PERIOD_US;
    unsigned buffer_us = BUFFER_US[self->direction];
    snd_pcm_uframes_t buffer_frame_count = 0;
    self->channel_count = WAVEFORM_CHANNEL_COUNT;
    RETURN_ON_FAILURE(snd_pcm_hw_params_malloc(&parameters));
    RETURN_ON_FAILURE(snd_pcm_hw_params_any(handle, parameters));
    RETURN_ON_FAILURE(snd_pcm_hw_params_set_rate_resample(handle, parameters, false));
    RETURN_ON_FAILURE(
        snd_pcm_hw_params_set_access(handle, parameters, SND_PCM_ACCESS_RW_INTERLEAVED));
    RETURN_ON_FAILURE(set_format(self, parameters));
    RETURN_ON_FAILURE(
        snd_pcm_hw_params_set_channels_near(handle, parameters, &self->channel_count));
    RETURN_ON_FAILURE(snd_pcm_hw_params_set_rate_near(handle, parameters, &rate_hz, NULL));
    RETURN_ON_FAILURE(snd_pcm_hw_params_set_period_time_near(handle, parameters, &period_us, NULL));
    RETURN_ON_FAILURE(snd_pcm_hw_params_set_buffer_time_near(handle, parameters, &buffer_us, NULL));
    RETURN_ON_FAILURE(snd_pcm_hw_params(handle, parameters));
    RETURN_ON_FAILURE(snd_pcm_hw_params_get_buffer_size(parameters, &buffer_frame_count));
    self->info.rate_hz = (int)rate_hz;
    self->info.buffer_frame_count = (int)buffer_frame_count;
    return 0;
}

static int set_software_parameters(Pcm *self)
{
    snd_pcm_t *handle = self->handle;
    g_autoptr(snd_pcm_sw_params_t) parameters = NULL;
    RETURN_ON_FAILURE(snd_pcm_sw_params_malloc(&parameters));
    RETURN_ON_FAILURE(snd_pcm_sw_params_current(handle, parameters));
    RETURN_ON_FAILURE(snd_pcm_sw_params_set_tstamp_mode(handle, parameters, SND_PCM_TSTAMP_ENABLE));
    RETURN_ON_FAILURE(
        snd_pcm_sw_params_set_tstamp_type(handle, parameters, SND_PCM_TSTAMP_TYPE_MONOTONIC));
    return snd_pcm_sw_params(handle, parameters);
}

static bool has_card(snd_pcm_t *handle)
{
    g_autoptr(snd_pcm_info_t) info = NULL;
    return snd_pcm_info_malloc(&info) == 0 && snd_pcm_info(handle, info) == 0 &&
           snd_pcm_info_get_card(info) >= 0;
}

static int configure(Pcm *self, const char *device)
{
    snd_pcm_stream_t stream =
        self->direction == PCM_PLAYBACK ? SND_PCM_STREAM_PLAYBACK : SND_PCM_STREAM_CAPTURE;
    RETURN_ON_FAILURE(snd_pcm_open(&self->handle, device, stream, SND_PCM_NONBLOCK));
    RETURN_ON_FAILURE(set_hardware_parameters(self));
    RETURN_ON_FAILURE(set_software_parameters(self));
    return snd_pcm_status_malloc(&self->status);
}

Pcm *pcm_open(const char *device, PcmDirection direction, GError **error)
{
    snd_lib_error_set_handler(ignore_message);
    g_autoptr(Pcm) self = g_new0(Pcm, 1);
    self->direction = direction;
    int status = configure(self, device);
    if (status < 0) {
        fail_with_code(error, ERROR_DEVICE, "audio device '%s' cannot be opened: %s; %s", device,
                       snd_strerror(status),
                       status == -EBUSY ? "close the program or the sound server that uses it"
                                        : "'aplay -L' lists the names for the rig file's 'audio'");
        return NULL;
    }
    if (direction == PCM_PLAYBACK &&
        (self->info.rate_hz < MIN_RATE_HZ || self->channel_count < WAVEFORM_CHANNEL_COUNT)) {
        fail_with_code(error, ERROR_DEVICE,
                       "audio device '%s' has %u channels at %d Hz; expected 2 at %d Hz or more",
                       device, self->channel_count, self->info.rate_hz, MIN_RATE_HZ);
        return NULL;
    }
    self->info.is_hardware = has_card(self->handle);
    self->buffer =
        g_malloc0((size_t)snd_pcm_frames_to_bytes(self->handle, self->info.buffer_frame_count));
    return g_steal_pointer(&self);
}

void pcm_close(Pcm *pcm)
{
    if (!pcm)
        return;
    if (pcm->handle)
        snd_pcm_close(pcm->handle);
    snd_pcm_status_free(pcm->status);
    g_free(pcm->buffer);
    g_free(pcm);
}

const PcmInfo *pcm_get_info(const Pcm *pcm)
{
    return &pcm->info;
}

int64_t pcm_get_transferred_count(const Pcm *pcm)
{
    return pcm->transferred_count;
}

static int transfer(Pcm *self, int64_t frame_count)
{
    snd_pcm_sframes_t count =
        self->direction == PCM_PLAYBACK
            ? snd_pcm_writei(self->handle, self->buffer, (snd_pcm_uframes_t)frame_count)
            : snd_pcm_readi(self->handle, self->buffer, (snd_pcm_uframes_t)frame_count);
    if (count < 0)
        return (int)count;
    self->transferred_count += count;
    return count == frame_count ? 0 : -EPIPE;
}

int pcm_start(Pcm *pcm)
{
    snd_pcm_drop(pcm->handle);
    pcm->transferred_count = 0;
    RETURN_ON_FAILURE(snd_pcm_prepare(pcm->handle));
    if (pcm->direction == PCM_CAPTURE)
        return snd_pcm_start(pcm->handle);
    /* The first write starts the stream. */
    snd_pcm_format_set_silence(pcm->format, pcm->buffer,
                               (unsigned)pcm->info.buffer_frame_count * pcm->channel_count);
    return transfer(pcm, pcm->info.buffer_frame_count);
}

int pcm_wait(Pcm *pcm, PcmStatus *status)
{
    int result = snd_pcm_wait(pcm->handle, WAIT_TIMEOUT_MS);
    if (result <= 0)
        return result == 0 ? -ETIMEDOUT : result;
    RETURN_ON_FAILURE(snd_pcm_status(pcm->handle, pcm->status));
    if (snd_pcm_status_get_state(pcm->status) != SND_PCM_STATE_RUNNING)
        return -EPIPE;
    snd_htimestamp_t time;
    snd_pcm_status_get_htstamp(pcm->status, &time);
    int64_t delay = snd_pcm_status_get_delay(pcm->status);
    *status = (PcmStatus){
        .position = pcm->transferred_count + (pcm->direction == PCM_PLAYBACK ? -delay : delay),
        .time_ns = time.tv_sec * NS_PER_S + time.tv_nsec,
        .available_count = (int)MIN(snd_pcm_status_get_avail(pcm->status),
                                    (snd_pcm_uframes_t)pcm->info.buffer_frame_count)};
    return 0;
}

/* All three formats are little-endian signed integers, without padding. */
static int get_sample_size(const Pcm *self)
{
    return snd_pcm_format_physical_width(self->format) / 8;
}

static uint8_t *locate_sample(const Pcm *self, int64_t frame, unsigned channel, int size)
{
    return (uint8_t *)self->buffer + (frame * self->channel_count + channel) * size;
}

int pcm_write(Pcm *pcm, const Waveform *frames)
{
    int size = get_sample_size(pcm);
    double full_scale = ldexp(1, 8 * size - 1) - 1;
    for (int64_t i = 0; i < frames->frame_count; i++) {
        for (unsigned channel = 0; channel < WAVEFORM_CHANNEL_COUNT; channel++) {
            double sample = CLAMP(frames->samples[i][channel], -1, 1);
            uint32_t code = GUINT32_TO_LE((uint32_t)lrint(sample * full_scale));
            memcpy(locate_sample(pcm, i, channel, size), &code, (size_t)size);
        }
    }
    return transfer(pcm, frames->frame_count);
}

int pcm_read(Pcm *pcm, Waveform *frames)
{
    int status = transfer(pcm, frames->frame_count);
    int size = get_sample_size(pcm);
    for (int64_t i = 0; i < frames->frame_count; i++) {
        for (unsigned channel = 0; channel < WAVEFORM_CHANNEL_COUNT; channel++) {
            uint32_t code = 0;
            memcpy(&code, locate_sample(pcm, i, MIN(channel, pcm->channel_count - 1), size),
                   (size_t)size);
            frames->samples[i][channel] =
                ldexpf((float)(int32_t)(GUINT32_FROM_LE(code) << (32 - 8 * size)), -31);
        }
    }
    return status;
}
