"""The emulated sound card of sound_card.c."""

import io
import time

import numpy as np
from scipy.io import wavfile

from support.cli import BUILD

RATE_HZ = 48000
CONFIGURATION = f"""\
pcm_type.sound_card.lib "{BUILD}/tests/support/sound_card.so"
pcm.default.type sound_card
pcm.null.type null
"""


def encode_wav(rate_hz, samples):
    buffer = io.BytesIO()
    wavfile.write(buffer, rate_hz, samples)
    return buffer.getvalue()


class SoundCard:
    """Replaces all of the computer's ALSA devices."""

    def __init__(self, cli, drift_ppm=0, lag_ms=0):
        self.path = cli.directory / "audio.raw"
        self.origin_s = time.monotonic()
        self.rate_hz = RATE_HZ * (1 + drift_ppm / 1e6)
        cli.env |= {
            "ALSA_CONFIG_PATH": str(cli.write("alsa.conf", CONFIGURATION)),
            "SOUND_CARD_ORIGIN_S": repr(self.origin_s),
            "SOUND_CARD_HZ": repr(self.rate_hz),
            "SOUND_CARD_LAG": str(round(lag_ms * RATE_HZ / 1000)),
        }

    def list_sounds(self):
        """(onset_ns, samples) of each sound between silences, as [frames, 2] from -1 to 1."""
        samples = np.fromfile(self.path, "<i2").reshape(-1, 2)
        audible = np.flatnonzero(samples.any(axis=1))
        runs = np.split(audible, np.flatnonzero(np.diff(audible) > RATE_HZ // 200) + 1)
        return [
            ((self.origin_s + run[0] / self.rate_hz) * 1e9, samples[run[0] : run[-1] + 1] / 32767)
            for run in runs
            if len(run)
        ]
