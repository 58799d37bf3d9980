#include "session/replay_sounds.h"

#include "base/file.h"
#include "sound/wav.h"

enum { RATE_HZ = 48000 };

static bool was_phase_shown(const StoredTrial *trial, const Phase *phase)
{
    for (int i = 0; i < trial->flip_count; i++)
        if (g_str_equal(trial->flips[i].phase_name, phase->name))
            return true;
    return false;
}

bool replay_write_sounds(const StoredTrial *trial, const TrialSpec *spec, const char *directory,
                         bool force, GError **error)
{
    for (int i = 0; i < spec->sound_count; i++) {
        if (!was_phase_shown(trial, trial_spec_get_phase(spec, spec->sounds[i].phase_index)))
            continue;
        g_autofree char *path = g_strdup_printf("%s/sound-%d.wav", directory, i);
        g_autoptr(Waveform) waveform = sound_render(&spec->sounds[i].sound, RATE_HZ);
        if (!file_check_output_path(path, force, error) || !wav_write(path, waveform, error))
            return false;
    }
    return true;
}
