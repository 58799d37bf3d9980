"""Measures the error of cone contrasts after a color calibration with noisy readings.

Usage: PYTHONPATH=tests python3 bench/color.py [CALIBRATIONS_PER_CONDITION]     (default: 40)

Each calibration has the readings of `calibrate measure --color`, of a simulated display with real
primaries. The drive levels follow from the fit as in the output pass, without quantization.
"""

import itertools
import json
import subprocess
import sys
import tempfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from support.cli import BUILD
from support.color_monitors import CONE_CONTRASTS, ColorMonitor, format_spectra, list_drives

GUNS = ("red", "green", "blue")
NOISE = 0.001


def fit_readings(monitor: ColorMonitor, has_spectra: bool) -> Any:
    drives = list_drives(level_step=8)
    text = "r,g,b,X,Y,Z\n" + "".join(
        ",".join(map(str, [*drive, *monitor.measure(drive / 255).xyz])) + "\n" for drive in drives
    )
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(format_spectra(monitor, drives, step_nm=4) if has_spectra else text)
        file.flush()
        command = [str(BUILD / "tachisto"), "calibrate", "fit", file.name, "--dry-run", "--json"]
        return json.loads(subprocess.run(command, capture_output=True).stdout).get("color")


def compute_max_error(monitor: ColorMonitor, fit: Any) -> float:
    matrix = np.transpose([fit[gun]["lms"] for gun in GUNS])
    background = fit["black"]["lms"] + matrix @ np.full(3, 0.5)

    def emit_cones(contrast: Any) -> NDArray[np.float64]:
        fractions = 0.5 + np.linalg.solve(matrix, background * contrast)
        entries = np.linspace(0, 1, 1024)
        drive = [np.interp(fractions[i], entries, fit[gun]["table"]) for i, gun in enumerate(GUNS)]
        return np.array(monitor.emit(drive).lms)

    shown = np.array([emit_cones(contrast) for contrast in CONE_CONTRASTS]) / emit_cones(0) - 1
    errors = np.linalg.norm(shown - CONE_CONTRASTS, axis=1)
    return float(np.max(errors / np.linalg.norm(CONE_CONTRASTS, axis=1)))


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 40
    print("display, readings: the worst patch's error (median, maximum), and refused calibrations")
    for kind, has_spectra in itertools.product(("crt", "lcd"), (True, False)):
        monitor = ColorMonitor(kind, noise=NOISE)
        fits = [fit_readings(monitor, has_spectra) for _ in range(count)]
        errors = [compute_max_error(monitor, fit) for fit in fits if fit]
        source = "spectra" if has_spectra else "XYZ"
        print(f"{kind} {source:8} {np.median(errors):.2%} {max(errors):.2%} {count - len(errors)}")
