#include "sound/waveform.h"

#include "base/clock.h"

#include <math.h>
#include <samplerate.h>
#include <string.h>

Waveform *waveform_new(int rate_hz, int64_t frame_count)
{
    Waveform *waveform =
        g_malloc0(sizeof *waveform + (size_t)frame_count * sizeof *waveform->samples);
    waveform->rate_hz = rate_hz;
    waveform->frame_count = frame_count;
    return waveform;
}

Waveform *waveform_resample(const Waveform *waveform, int rate_hz)
{
    double ratio = (double)rate_hz / waveform->rate_hz;
    Waveform *result = waveform_new(rate_hz, llround((double)waveform->frame_count * ratio));
    if (rate_hz == waveform->rate_hz) {
        memcpy(result->samples, waveform->samples,
               (size_t)result->frame_count * sizeof *result->samples);
        return result;
    }
    SRC_DATA data = {.data_in = waveform->samples[0],
                     .data_out = result->samples[0],
                     .input_frames = waveform->frame_count,
                     .output_frames = result->frame_count,
                     .src_ratio = ratio};
    /* With a ratio in range, only an allocation can fail. */
    int status = src_simple(&data, SRC_SINC_MEDIUM_QUALITY, WAVEFORM_CHANNEL_COUNT);
    if (status != 0)
        g_error("libsamplerate: %s", src_strerror(status));
    return result;
}

int64_t waveform_get_duration_ns(const Waveform *waveform)
{
    return waveform->frame_count * NS_PER_S / waveform->rate_hz;
}

int64_t waveform_count_frames(int rate_hz, int64_t duration_ns)
{
    return llround((double)duration_ns * rate_hz / (double)NS_PER_S);
}
