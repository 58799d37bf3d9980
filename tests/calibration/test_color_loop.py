"""The closed loop in color: an emulated instrument reads the framebuffer through a simulated
monitor, and then a session's pixels are judged by that monitor's true light."""

import numpy as np
import pytest

from support.color_monitors import CONE_CONTRASTS, ColorMonitor, format_spectra
from support.photometers import ColorCal, Ls100, Pr650
from support.screen import wait_until

PATCH_CENTERS = [(-240 + 160 * (i % 4), -80 + 160 * (i // 4)) for i in range(len(CONE_CONTRASTS))]


def get_options(photometer):
    name = type(photometer).__name__
    return ("--photometer", name, "--port", photometer.path, "--settle", 0, "--skip-intro")


def format_patches():
    items = "".join(
        f"  p{i}: {{dots: [[{x} px, {-y} px]], size: 140 px, color: {{cone_contrast: {[*c]}}}}}\n"
        for i, ((x, y), c) in enumerate(zip(PATCH_CENTERS, CONE_CONTRASTS, strict=True))
    )
    names = ", ".join(f"p{i}" for i in range(len(CONE_CONTRASTS)))
    return f"""\
name: patches
keys: {{left: left}}
items:
{items}trials:
  plain:
    - {{name: wait, duration: 50 ms}}
    - {{name: show, duration: 60 s, until: response, stimulus: true, show: [{names}]}}
sessions: [{{name: one, conditions: [{{target: left}}], trials: 1}}]
"""


def measure_contrast_errors(cli, monitor):
    """Of each patch in a session, as a fraction of the length of the requested contrast."""
    cli.write("quick.yaml", format_patches())
    # On one core, the software renderer needs most of a refresh for these patches.
    cli.start_session("--override", "load")
    wait_until(cli.screen.is_patch_white, "the stimulus")
    lights = [
        monitor.emit(monitor.read_drive(320 + x, 240 + y, 68)).lms
        for x, y in [*PATCH_CENTERS, (240, 80)]
    ]
    differences = np.array(lights[:-1]) / lights[-1] - 1 - CONE_CONTRASTS
    return np.linalg.norm(differences, axis=1) / np.linalg.norm(CONE_CONTRASTS, axis=1)


@pytest.mark.parametrize(
    ("kind", "photometer", "level_count", "limit"),
    [("crt", Pr650, 9, 0.01), ("lcd", Pr650, 33, 0.01), ("gaussian", ColorCal, 5, 0.02)],
)
def test_cone_contrasts(cli, screen, kind, photometer, level_count, limit):
    """A colorimeter's cones are an estimate, so its limit is wider."""
    monitor = ColorMonitor(kind, screen, noise=0.001)
    with photometer(monitor) as emulator:
        plan = ("--level-count", level_count, "--repeats", 1)
        result = cli.json("calibrate", "all", "--color", *plan, *get_options(emulator))
    assert len(result["colors"]) == 14
    assert result["worst_chromaticity_error"] < 0.001
    assert abs(result["fit"]["color"]["additivity_error"]) < 0.005
    errors = measure_contrast_errors(cli, monitor)
    print(kind, photometer.__name__, " ".join(f"{error:.2%}" for error in errors))
    assert errors.max() < limit


def test_change_of_color_fails_verification(cli, screen):
    monitor = ColorMonitor(screen=screen)
    cli.run("calibrate", "fit", cli.write("r.csv", format_spectra(monitor)))
    with Pr650(monitor) as emulator:
        arguments = ("calibrate", "verify", "--quick", "--repeats", 1, *get_options(emulator))
        assert cli.json(*arguments)["passed"]
        monitor.gains[2] = 0.85
        result = cli.json(*arguments, status=1)
    assert result["worst_error"] < result["tolerance"]
    true_xyz = monitor.emit_fractions(np.full(3, 0.5)).xyz
    assert result["colors"][0]["xyY"][:2] == pytest.approx(true_xyz[:2] / true_xyz.sum(), abs=5e-4)


def test_interrupted_color_measurement_resumes(cli, screen):
    monitor = ColorMonitor(screen=screen)
    arguments = ("calibrate", "measure", "--level-count", 5, "--repeats", 1)

    def read_until_battery_is_low():
        if emulator.measured == 4:
            emulator.quirks["quality"] = 17
        return monitor()

    with Pr650(read_until_battery_is_low) as emulator:
        cli.run(*arguments, "--color", *get_options(emulator), status=1)
    with Pr650(monitor) as emulator:
        assert cli.fail(*arguments, *get_options(emulator))["code"] == "conflict"
        emulator.measured = 0
        path = cli.json(*arguments, "--colour", *get_options(emulator))["readings"]
    rows = np.loadtxt(cli.directory / path, delimiter=",", skiprows=5)
    assert emulator.measured == 1 + len(rows) - 2
    expected = np.array([monitor.emit(drive).xyz for drive in rows[:, :3]])
    assert rows[:, 3:6] == pytest.approx(expected, rel=2e-3)
    assert cli.json("calibrate", "fit", path)["color"]["source"] == "spectra"


def test_luminance_meter_needs_primaries(cli, screen):
    monitor = ColorMonitor(screen=screen)
    arguments = ("calibrate", "all", "--color", "--level-count", 5, "--repeats", 1)
    guns = [monitor.emit(drive).xyz for drive in np.eye(3)]
    rows = [f"{name} {x} {y} {z}\n" for name, (x, y, z) in zip("RGB", guns, strict=True)]
    primaries = cli.write("primaries.txt", "gun X Y Z\n" + "".join(rows))
    with Ls100(monitor) as emulator:
        assert "--primaries" in cli.fail(*arguments, *get_options(emulator), status=2)["message"]
        result = cli.json(*arguments, "--primaries", primaries, *get_options(emulator))
    assert result["passed"]
    assert result["worst_chromaticity_error"] is None


def test_crosstalk(cli, screen):
    """Through a red filter, which passes some of green and blue."""
    cli.write("study/rig.yaml", "stereo: {mode: anaglyph, crosstalk: 0.2}")
    monitor = ColorMonitor(screen=screen)
    monitor.gains = np.array([0.9, 0.02, 0.01])
    black, red, cyan = (monitor.emit(drive) for drive in ([0, 0, 0], [1, 0, 0], [0, 1, 1]))
    with Ls100(monitor) as emulator:
        arguments = ("calibrate", "crosstalk", *get_options(emulator), "--eye")
        result = cli.json(*arguments, "left")
        assert "stereo.swap" in cli.fail(*arguments, "right")["message"]
    assert result["crosstalk"] == pytest.approx((cyan - black) / (red - black), rel=0.002)
