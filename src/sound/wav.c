#include "sound/wav.h"

#include "base/file.h"

#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>

enum { MIN_RATE_HZ = 4000, MAX_RATE_HZ = 384000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SNDFILE, sf_close)

typedef struct {
    const char *data;
    sf_count_t size, offset;
} MemoryFile;

static sf_count_t get_size(void *context)
{
    return ((MemoryFile *)context)->size;
}

static sf_count_t get_offset(void *context)
{
    return ((MemoryFile *)context)->offset;
}

static sf_count_t set_offset(sf_count_t offset, int origin, void *context)
{
    MemoryFile *file = context;
    const sf_count_t origins[] = {
        [SEEK_SET] = 0, [SEEK_CUR] = file->offset, [SEEK_END] = file->size};
    file->offset = CLAMP(origins[origin] + offset, 0, file->size);
    return file->offset;
}

static sf_count_t read_bytes(void *destination, sf_count_t count, void *context)
{
    MemoryFile *file = context;
    count = MIN(count, file->size - file->offset);
    if (count > 0)
        memcpy(destination, file->data + file->offset, (size_t)count);
    file->offset += count;
    return count;
}

static bool check_format(const SF_INFO *info, const char *name, GError **error)
{
    if (info->channels > WAVEFORM_CHANNEL_COUNT)
        return fail(error, "%s: has %d channels; expected mono or stereo", name, info->channels);
    if (info->samplerate < MIN_RATE_HZ || info->samplerate > MAX_RATE_HZ)
        return fail(error, "%s: has a sample rate of %d Hz; expected %d to %d", name,
                    info->samplerate, MIN_RATE_HZ, MAX_RATE_HZ);
    if (info->frames <= 0)
        return fail(error, "%s: has no samples", name);
    if (info->frames > (sf_count_t)info->samplerate * WAV_MAX_DURATION_S)
        return fail_with_code(error, ERROR_LIMIT, "%s: is longer than the limit of %d s", name,
                              WAV_MAX_DURATION_S);
    return true;
}

Waveform *wav_decode(GBytes *bytes, const char *name, GError **error)
{
    MemoryFile memory = {.data = g_bytes_get_data(bytes, NULL),
                         .size = (sf_count_t)g_bytes_get_size(bytes)};
    SF_VIRTUAL_IO callbacks = {
        .get_filelen = get_size, .seek = set_offset, .read = read_bytes, .tell = get_offset};
    SF_INFO info = {};
    g_autoptr(SNDFILE) file = sf_open_virtual(&callbacks, SFM_READ, &info, &memory);
    if (!file) {
        fail(error, "%s: is not a readable WAV file: %s", name, sf_strerror(NULL));
        return NULL;
    }
    if (!check_format(&info, name, error))
        return NULL;
    g_autoptr(Waveform) waveform = waveform_new(info.samplerate, info.frames);
    g_autofree float *samples = g_new(float, (size_t)(info.frames * info.channels));
    waveform->frame_count = sf_readf_float(file, samples, info.frames);
    for (int64_t i = 0; i < waveform->frame_count * WAVEFORM_CHANNEL_COUNT; i++) {
        float sample = samples[i * info.channels / WAVEFORM_CHANNEL_COUNT];
        if (!isfinite(sample)) {
            fail(error, "%s: has a sample that is not a finite number", name);
            return NULL;
        }
        int64_t channel = i % WAVEFORM_CHANNEL_COUNT;
        waveform->samples[i / WAVEFORM_CHANNEL_COUNT][channel] = sample;
        waveform->peaks[channel] = fmaxf(waveform->peaks[channel], fabsf(sample));
    }
    return g_steal_pointer(&waveform);
}

bool wav_write(const char *path, const Waveform *waveform, GError **error)
{
    SF_INFO info = {.samplerate = waveform->rate_hz,
                    .channels = WAVEFORM_CHANNEL_COUNT,
                    .format = SF_FORMAT_WAV | SF_FORMAT_PCM_32};
    g_autoptr(SNDFILE) file = sf_open(path, SFM_WRITE, &info);
    if (file)
        sf_command(file, SFC_SET_CLIPPING, NULL, SF_TRUE);
    if (!file ||
        sf_writef_float(file, waveform->samples[0], waveform->frame_count) != waveform->frame_count)
        return fail_with_code(error, ERROR_IO, "%s: %s", path, sf_strerror(file));
    sf_close(g_steal_pointer(&file));
    return file_sync(path, error);
}
