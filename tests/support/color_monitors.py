"""Simulated color monitors, whose light is a spectrum, and the colorimetry to judge them by."""

import numpy as np
from scipy.interpolate import CubicSpline

from support.monitors import s_shaped_lcd
from support.spectra import load_spectra, load_spectrum_table

NM = np.arange(380, 781)
LUMENS_PER_WATT = 683
GAMMAS = np.array([2.1, 2.3, 2.5])
# By which a calibration is judged.
CONE_CONTRASTS = [
    (0.05, -0.05, 0),
    (-0.1, 0, 0),
    (0, 0.1, 0),
    (0, 0, 0.5),
    (0, 0, -0.1),
    (0.3, 0.3, 0.3),
    (0.02, -0.02, 0),
]


def load_observers():
    """[NM, 6]: L, M, S, X, Y, Z. The cone fundamentals start at 390 nm."""
    cones, xyz = load_spectra("cones"), load_spectra("xyz")
    return np.array([cones.get(nm, (0, 0, 0)) + xyz[nm] for nm in NM])


def load_primaries(kind):
    """[NM, 3]. "crt" and "lcd" are of real displays."""
    if kind == "gaussian":
        return np.exp(-0.5 * ((NM[:, None] - [615, 535, 455]) / [16, 28, 18]) ** 2)
    table = load_spectrum_table(kind)
    return CubicSpline(table[:, 0], table[:, 1:])(NM)


class Light(float):
    """A luminance in cd/m², which also has a spectrum over NM, and its XYZ and LMS."""

    def __new__(cls, spectrum, observers):
        lms, xyz = np.split(LUMENS_PER_WATT * spectrum @ observers, 2)
        light = super().__new__(cls, xyz[1])
        light.spectrum, light.lms, light.xyz = spectrum, lms, xyz
        return light


class ColorMonitor:
    """White is 100 cd/m² above a greenish black. Each gun has its own curve. `loss` is the fraction
    of white's light that a weak power supply loses."""

    def __init__(self, kind="gaussian", screen=None, noise=0.0, loss=0.0):
        self.kind, self.screen, self.noise, self.loss = kind, screen, noise, loss
        self.observers = load_observers()
        primaries = load_primaries(kind)
        self.primaries = 100 * primaries / Light(primaries.sum(1), self.observers)
        self.black = self.primaries @ [0.004, 0.007, 0.005]
        self.gains = np.ones(3)
        self.random = np.random.default_rng(1)

    def linearize(self, drive):
        drive = np.asarray(drive, float)
        if self.kind == "lcd":
            return (s_shaped_lcd(drive ** np.array([1, 1.08, 0.9])) - 0.4) / 180
        return drive**GAMMAS

    def emit_fractions(self, fractions):
        interaction = (fractions * np.roll(fractions, 1)).mean()
        guns = self.primaries @ (self.gains * fractions) * (1 - self.loss * interaction)
        return Light(self.black + guns, self.observers)

    def emit(self, drive):
        """The mean light of pixels with these drive levels, [..., 3], without noise."""
        return self.emit_fractions(self.linearize(drive).reshape(-1, 3).mean(0))

    def measure(self, drive):
        """With noise in the gain, and at each wavelength."""
        gain = 1 + self.random.normal(0, self.noise) + self.random.normal(0, self.noise, NM.size)
        return Light(self.emit(drive).spectrum * gain, self.observers)

    def read_drive(self, x, y, radius=40):
        screen = self.screen
        words = np.array(screen.words[y - radius : y + radius, x - radius : x + radius])
        codes = [(words >> i * screen.bits) % 2**screen.bits for i in (2, 1, 0)]
        return np.stack(codes, -1) / (2**screen.bits - 1)

    def __call__(self):
        return self.measure(self.read_drive(self.screen.width // 2, self.screen.height // 2))


def list_drives(pass_count=2, level_step=16):
    """Codes to 255: each gun and gray at each level, and the secondaries."""
    levels = [*range(level_step, 255, level_step), 255]
    ramps = [
        level * np.array(guns) for guns in [*np.eye(3, dtype=int), (1, 1, 1)] for level in levels
    ]
    return [np.zeros(3, int), *ramps, *(255 - 255 * np.eye(3, dtype=int))] * pass_count


def format_spectra(monitor, drives=None, step_nm=5):
    """A file of readings with a column for each wavelength."""
    lines = [",".join(["r", "g", "b", *map(str, NM[::step_nm])])]
    for drive in drives or list_drives():
        spectrum = monitor.measure(drive / 255).spectrum[::step_nm]
        lines.append(",".join([*map(str, drive), *(f"{value:.7g}" for value in spectrum)]))
    return "\n".join([*lines, ""])
