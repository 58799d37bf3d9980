#include "sound/sound.h"

#include "base/random.h"

#include <math.h>

static double get_gain(const Sound *sound, int channel)
{
    SoundChannel opposite = channel == 0 ? SOUND_CHANNEL_RIGHT : SOUND_CHANNEL_LEFT;
    return sound->channel == opposite ? 0 : sound->amplitude;
}

double sound_get_peak(const Sound *sound, int channel)
{
    double peak = sound->kind == SOUND_NOISE ? 4 / G_SQRT2 : 1;
    return get_gain(sound, channel) * (sound->recording ? sound->recording->peaks[channel] : peak);
}

static Waveform *synthesize(const Sound *sound, int rate_hz)
{
    Waveform *waveform = waveform_new(rate_hz, waveform_count_frames(rate_hz, sound->duration_ns));
    Random random = {.key = sound->seed};
    double radians_per_frame = 2 * G_PI * sound->frequency_hz / rate_hz;
    for (int64_t i = 0; i < waveform->frame_count; i++) {
        double value = sound->kind == SOUND_TONE ? sin(radians_per_frame * (double)i)
                                                 : random_normal(&random) / G_SQRT2;
        waveform->samples[i][0] = waveform->samples[i][1] = (float)value;
    }
    return waveform;
}

Waveform *sound_render(const Sound *sound, int rate_hz)
{
    Waveform *waveform = sound->kind == SOUND_RECORDING
                             ? waveform_resample(sound->recording, rate_hz)
                             : synthesize(sound, rate_hz);
    waveform->frame_count =
        MIN(waveform->frame_count, waveform_count_frames(rate_hz, sound->duration_ns));
    int64_t ramp_count = waveform_count_frames(rate_hz, sound->ramp_ns);
    for (int64_t i = 0; i < waveform->frame_count; i++) {
        int64_t from_edge = MIN(i, waveform->frame_count - i);
        double envelope = 1;
        if (from_edge < ramp_count)
            envelope = (1 - cos(G_PI * (double)from_edge / (double)ramp_count)) / 2;
        for (int channel = 0; channel < WAVEFORM_CHANNEL_COUNT; channel++)
            waveform->samples[i][channel] *= (float)(envelope * get_gain(sound, channel));
    }
    return waveform;
}
