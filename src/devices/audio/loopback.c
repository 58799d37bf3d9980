#include "devices/audio/loopback.h"

#include "base/clock.h"
#include "devices/audio/pcm.h"
#include "devices/audio/sample_clock.h"
#include "sound/sound.h"

#include <math.h>
#include <string.h>

/* Not a multiple of a usual period, so that bursts fall on all parts of one. */
static constexpr int64_t INTERVAL_NS = 250'700 * NS_PER_US;
static constexpr int64_t MAX_EARLY_NS = 50 * NS_PER_MS;
static constexpr double MIN_CORRELATION = 0.4;

static Waveform *render_burst(int index, int rate_hz)
{
    Sound sound = {.kind = SOUND_NOISE,
                   .amplitude = 0.2,
                   .duration_ns = 10 * NS_PER_MS,
                   .seed = (uint64_t)index};
    return sound_render(&sound, rate_hz);
}

/* Fills `recording`. Returns a negative errno on failure. */
static int record(Pcm *pcm, Waveform *recording, SampleClock *clock)
{
    g_autoptr(Waveform) block =
        waveform_new(recording->rate_hz, pcm_get_info(pcm)->buffer_frame_count);
    int result = pcm_start(pcm);
    for (int64_t count = 0; result == 0 && count < recording->frame_count;
         count += block->frame_count) {
        PcmStatus status;
        result = pcm_wait(pcm, &status);
        if (result < 0)
            break;
        sample_clock_observe(clock, status.position, status.time_ns);
        block->frame_count = MIN(status.available_count, recording->frame_count - count);
        result = pcm_read(pcm, block);
        memcpy(recording->samples + count, block->samples,
               (size_t)block->frame_count * sizeof *block->samples);
    }
    return result;
}

/* The position from `first` to `end` at which either channel correlates best with the burst; -1 if
 * none does. An amplifier may invert it. */
static int64_t find_burst(const Waveform *recording, const Waveform *burst, int64_t first,
                          int64_t end)
{
    double best_correlation = MIN_CORRELATION;
    int64_t best_position = -1;
    end = MIN(end, recording->frame_count - burst->frame_count);
    for (int64_t position = MAX(first, 0); position < end; position++) {
        for (int channel = 0; channel < WAVEFORM_CHANNEL_COUNT; channel++) {
            float product = 0;
            float energy = 0;
            float burst_energy = 0;
            for (int64_t i = 0; i < burst->frame_count; i++) {
                float sample = recording->samples[position + i][channel];
                product += sample * burst->samples[i][0];
                energy += sample * sample;
                burst_energy += burst->samples[i][0] * burst->samples[i][0];
            }
            double correlation = fabsf(product) / sqrtf(energy * burst_energy);
            if (correlation > best_correlation) {
                best_correlation = correlation;
                best_position = position;
            }
        }
    }
    return best_position;
}

bool loopback_measure(AudioPlayer *player, const char *capture, LoopbackResult *result,
                      GError **error)
{
    g_autoptr(Pcm) pcm = pcm_open(capture, PCM_CAPTURE, error);
    if (!pcm)
        return false;
    const AudioInfo *info = audio_player_get_info(player);
    int rate_hz = pcm_get_info(pcm)->rate_hz;
    int64_t first_onset_ns = clock_now_ns() + info->lead_ns + INTERVAL_NS;
    for (int i = 0; i < LOOPBACK_BURST_COUNT; i++) {
        Voice *voice = audio_player_load(player, render_burst(i, info->rate_hz));
        voice_start(voice, first_onset_ns + i * INTERVAL_NS);
        voice_release(voice);
    }
    int64_t duration_ns = info->lead_ns + (LOOPBACK_BURST_COUNT + 1) * INTERVAL_NS;
    g_autoptr(Waveform) recording =
        waveform_new(rate_hz, waveform_count_frames(rate_hz, duration_ns));
    SampleClock clock = {.rate_hz = rate_hz};
    int status = record(pcm, recording, &clock);
    if (status < 0)
        return fail_with_code(error, ERROR_DEVICE, "recording from audio device '%s' failed: %s",
                              capture, g_strerror(-status));
    *result = (LoopbackResult){};
    for (int i = 0; i < LOOPBACK_BURST_COUNT; i++) {
        g_autoptr(Waveform) played = render_burst(i, info->rate_hz);
        g_autoptr(Waveform) burst = waveform_resample(played, rate_hz);
        int64_t onset_ns = first_onset_ns + i * INTERVAL_NS;
        int64_t first = sample_clock_get_position(&clock, onset_ns - MAX_EARLY_NS);
        int64_t position = find_burst(recording, burst, first,
                                      first + waveform_count_frames(rate_hz, INTERVAL_NS));
        if (position >= 0)
            result->lags_ms[result->count++] =
                ns_to_ms(sample_clock_get_time_ns(&clock, position) - onset_ns);
    }
    return true;
}
