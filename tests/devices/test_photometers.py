"""Each driver against an emulator of its photometer."""

import subprocess
import sys

import numpy as np
import pytest

from support.cli import BUILD, ROOT
from support.color_monitors import ColorMonitor
from support.photometers import ColorCal, Ls100, Pr650, Pr655
from support.screen import wait_until

GARBLED = ["OK00,1 095.00,100.00,110.00", "OK00, 95.00,10", "OK00,1, 95.00,100.00,110.00"]


def take_readings(model, port, count, env=None):
    """Returns the readings (numbers, "dark" or "ask"), and the error."""
    argv = [BUILD / "tests/devices/read_photometer", model, port, str(count)]
    result = subprocess.run(argv, capture_output=True, text=True, env=env, timeout=60)
    assert result.returncode in (0, 1), result.stderr
    lines = [line.split(":")[0] for line in result.stdout.splitlines()]
    return [
        line if line.isalpha() else float(line) for line in lines
    ], result.stderr * result.returncode


@pytest.mark.parametrize(
    ("model", "photometer", "quirks", "luminances", "expected", "error"),
    [
        ("LS-100", Ls100, {}, [106.9, 1.39, 123400], [106.9, 1.39, 123400], ""),
        ("ls110", Ls100, {"fl": True, "parity_bit": True}, [106.9], [106.9], ""),
        ("ls100", Ls100, {"number_width": 7}, [106.9], [106.9], ""),
        ("ls100", Ls100, {"number_width": 1}, [50], [50], ""),
        ("ls100", Ls100, {"flat_after": 1}, [50, 50], [50], "battery is flat"),
        ("ls100", Ls100, {"one_way": True}, [50], [], "hold F"),
        ("ls100", Ls100, {"cs100": True}, [50], [], "unexpected reply"),
        ("pr650", Pr650, {}, [106.9, 54.1, 0.2, 0.01], [106.9, 54.1, 0.2, "dark"], ""),
        ("pr650", Pr650, {"off_for": 2}, [50], ["ask", 50], ""),
        ("pr650", Pr650, {"steady": True}, [99, 50], [50], ""),
        ("pr650", Pr650, {"quality": 17}, [50], [], "battery is low"),
        ("pr655", Pr655, {"loses_bursts": True}, [106.9, 0.01, 1.39], [106.9, "dark", 1.39], ""),
        (
            "pr670",
            Pr655,
            {"remote": True, "greeting_end": "\r\n"},
            [50, 1e5],
            [50],
            "too much light",
        ),
        ("pr670", Pr655, {"sync_status": -1}, [50, 20], [50, 20], ""),
        ("pr670", Pr655, {"sync_status": -10}, [50], [50], ""),
        ("colorcal", ColorCal, {"garbled_replies": [*GARBLED[:2], None]}, [1, 2, 50], [50], ""),
        ("colorcal", ColorCal, {"garbled_replies": GARBLED}, [1, 2, 3], [], "unexpected reply"),
        ("colorcal", ColorCal, {}, [102.2, 1200], [102.2, 1200], ""),
        ("colorcal", ColorCal, {"build": 876}, [102.2], ["ask", "ask", 102.2], ""),
        (
            "colorcal",
            ColorCal,
            {"build": 876, "uncovered": True},
            [50],
            ["ask"],
            "cover the sensor",
        ),
    ],
)
def test_serial_photometer(model, photometer, quirks, luminances, expected, error):
    count = sum(value != "ask" for value in expected) + bool(error)
    with photometer(iter(luminances).__next__, **quirks) as emulator:
        readings, stderr = take_readings(model, emulator.path, count)
        wait_until(lambda: not emulator.quirks.get("remote"), "the end of remote mode")
    assert readings == [pytest.approx(value, rel=5e-4) for value in expected]
    assert error in stderr if error else not stderr
    assert not {"CLE", "CMS", "CMW", "LMW", "CCW"} & {command[:3] for command in emulator.commands}


def read_color(model, port, env=None):
    argv = [BUILD / "tests/devices/read_photometer", model, port, "1", "color"]
    return subprocess.run(argv, capture_output=True, text=True, env=env, timeout=60)


@pytest.mark.parametrize(
    ("model", "photometer", "quirks"),
    [
        ("pr650", Pr650, {}),
        ("pr655", Pr655, {}),
        ("pr670", Pr655, {"step_nm": 2}),
        ("colorcal", ColorCal, {}),
    ],
)
def test_color_reading(model, photometer, quirks):
    light = ColorMonitor().emit([1, 0.6, 0.8])
    with photometer(lambda: light, **quirks) as emulator:
        values = np.array(read_color(model, emulator.path).stdout.split(), float)
    assert values[:3] == pytest.approx(light.xyz, rel=1e-3)
    expected_lms = [np.nan] * 3 if model == "colorcal" else light.lms
    assert values[3:] == pytest.approx(expected_lms, rel=1e-3, nan_ok=True)


@pytest.mark.parametrize("line", ["0580.,1.2#4E-03", "0380.,1.234E-03"])
def test_garbled_spectrum_is_an_error(line):
    with Pr650(lambda: ColorMonitor().emit([1, 1, 1]), garbled_line=line) as emulator:
        result = read_color("pr650", emulator.path)
    assert (result.returncode, result.stdout) == (1, "")


def test_minolta_can_be_opened_again():
    with Ls100(lambda: 50) as emulator:
        assert [take_readings("ls100", emulator.path, 1) for _ in range(2)] == [([50], "")] * 2


def install_spotread_emulator(cli, quirks):
    """Returns an environment whose PATH has nothing else."""
    script = f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/tests/support/spotread.py" "$@"\n'
    cli.write("bin/spotread", script).chmod(0o755)
    return cli.env | {
        "PATH": f"{cli.directory}/bin",
        "SPOTREAD": quirks,
        "SPOTREAD_QUIT": f"{cli.directory}/quit",
    }


def test_spotread_color(cli):
    result = read_color("spotread", "-y c", install_spotread_emulator(cli, ""))
    assert result.stdout.split()[:3] == ["9.5", "10", "11"]
    assert read_color("spotread", "-y c", install_spotread_emulator(cli, "y_only")).returncode == 1


@pytest.mark.parametrize(
    ("quirks", "expected", "error"),
    [
        ("", [10, 20], ""),
        ("y_only calibrate", ["ask", "ask", 10, 20], ""),
        ("calibrate optional", ["ask", "ask", 10, 20], ""),
        ("calibrate calibration_fails", ["ask", "ask", "ask", 10, 20], ""),
        ("calibration_expires", [10, "ask", "ask", 20], ""),
        ("switch_pressed", [10, 20], ""),
        ("misread", [10, 30], ""),
        ("fatal", [10], "Communications failure"),
        ("absent", [], "No instrument"),
    ],
)
def test_spotread(cli, quirks, expected, error):
    env = install_spotread_emulator(cli, quirks)
    readings, stderr = take_readings("spotread", "-y c", 2, env)
    assert readings == expected
    assert error in stderr if error else not stderr
    assert (cli.directory / "quit").exists() == (not error)
