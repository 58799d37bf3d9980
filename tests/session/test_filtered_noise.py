"""The spectrum and the RMS contrast of filtered noise, from the replayed pixels."""

import numpy as np
import pytest

from support.cli import Cli
from support.replay import format_flash, format_protocol, get_refusal, replay_phases, simulate_text

SIZE = 240
PX_PER_DEGREE = 4 * 2 * 570 * np.tan(np.radians(0.5))
NOISES = {
    "wavelengths": "band: [24 px, 8 px]",
    "cycles": "band: [2, 4]",
    "center": "band: $frequency, octaves: 2",
    "grain": "band: [8 px, 16 px], grain: 2 px",
    "pink": "band: 1/f",
    "brown": "band: 1/f^2",
    "dynamic": "band: [8 px, 24 px], dynamic: true",
}
SESSION = "conditions: {target: [left, right], frequency: [3]}, trials: 2"
AXIS = np.fft.fftfreq(SIZE)
frequencies = np.hypot(AXIS, AXIS[:, None])


@pytest.fixture(scope="module")
def contrasts(tmp_path_factory):
    """By the noise's name, an array of [trial, frame, row, column]."""
    cli = Cli(tmp_path_factory.mktemp("noise"))
    items = [
        f"{name}: {{noise: {{contrast: 0.15, {settings}}}, size: {SIZE} px, "
        f"at: [{256 * (i - 3)} px, 0]}}"
        for i, (name, settings) in enumerate(NOISES.items())
    ]
    phase = format_flash(", ".join(NOISES), duration="2 frames")
    simulate_text(cli, format_protocol(items, [phase], SESSION, "dither: false"))
    frames = np.array([replay_phases(cli, trial)["test"] for trial in (1, 2)])
    return {
        name: 2 * (frames[..., 8:248, 72 + 256 * i : 312 + 256 * i] / 255) ** 2.2 - 1
        for i, name in enumerate(NOISES)
    }


def compute_power(contrast):
    return np.abs(np.fft.fft2(contrast)) ** 2


@pytest.mark.parametrize("name", NOISES)
def test_noise_has_its_rms_contrast_and_is_new_in_each_trial(contrasts, name):
    noise = contrasts[name]
    tolerance = 0.01 if name == "dynamic" else 0.001
    assert noise.std(axis=(2, 3)) == pytest.approx(0.15, abs=tolerance)
    assert noise.mean(axis=(2, 3)) == pytest.approx(0, abs=tolerance)
    assert not np.array_equal(noise[0], noise[1])
    assert np.array_equal(noise[:, 0], noise[:, 1]) == (name != "dynamic")


@pytest.mark.parametrize(
    ("name", "low", "high", "min_fraction"),
    [
        ("wavelengths", 1 / 24, 1 / 8, 0.998),
        ("cycles", 2 / PX_PER_DEGREE, 4 / PX_PER_DEGREE, 0.998),
        ("center", 1.5 / PX_PER_DEGREE, 6 / PX_PER_DEGREE, 0.998),
        ("grain", 1 / 16, 1 / 8, 0.85),
        ("dynamic", 1 / 24, 1 / 8, 0.95),
    ],
)
def test_power_fills_the_band(contrasts, name, low, high, min_fraction):
    power = compute_power(contrasts[name][:, 0]).mean(axis=0)
    is_inside = (frequencies >= low - 1e-9) & (frequencies <= high + 1e-9)
    assert power[is_inside].sum() / power.sum() > min_fraction
    is_lower = frequencies < (low + high) / 2
    ratio = power[is_inside & is_lower].mean() / power[is_inside & ~is_lower].mean()
    assert ratio == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("name", "exponent"), [("pink", 1), ("brown", 2)])
def test_amplitude_falls_as_a_power_of_frequency(contrasts, name, exponent):
    amplitude = np.sqrt(compute_power(contrasts[name][0, 0]))
    is_fitted = (frequencies > 0) & (frequencies < 0.1)
    slope = np.polyfit(np.log(frequencies[is_fitted]), np.log(amplitude[is_fitted]), 1)[0]
    assert slope == pytest.approx(-exponent, abs=0.12)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("band: [1 px, 8 px]", "Nyquist"),
        ("band: [100 px, 200 px]", "noise.band"),
        ("band: [1, 2, 3]", "3 frequencies"),
        ("band: [2, 4], octaves: 1", "noise.octaves"),
        ("band: pink, exponent: 2", "noise.exponent"),
    ],
)
def test_a_band_that_cannot_be_shown_is_refused(cli, settings, cause):
    item = f"n: {{noise: {{contrast: 0.1, {settings}}}, size: 64 px}}"
    assert cause in get_refusal(cli, format_protocol([item], [format_flash("n")]))
