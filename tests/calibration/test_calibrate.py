"""The closed loop: an emulated photometer reads the framebuffer through a simulated monitor."""

import base64
import csv
import json
import re
import subprocess

import numpy as np
import pytest

from support.cli import replace_all
from support.monitors import Monitor, crt, s_shaped_lcd
from support.photometers import ColorCal, Ls100, Pr650
from support.readings import format_rows
from support.screen import wait_until

NO_DELAYS = ("--settle", 0, "--skip-intro")
FEW_LEVELS = ("--level-count", 9, "--repeats", 1)


def get_options(photometer):
    return ("--photometer", type(photometer).__name__, "--port", photometer.path, *NO_DELAYS)


def load_readings(path):
    return [
        [float(cell) for cell in row] for row in list(csv.reader(path.read_text().splitlines()))[5:]
    ]


@pytest.mark.parametrize(
    ("screen", "curve", "photometer"),
    [
        ({"bits": 8}, crt, Ls100),
        ({"bits": 8}, s_shaped_lcd, ColorCal),
        ({"bits": 10}, crt, Pr650),
        ({"bits": 10}, s_shaped_lcd, Ls100),
    ],
    indirect=["screen"],
)
def test_closed_loop(cli, screen, curve, photometer):
    with photometer(Monitor(screen, curve)) as emulator:
        result = cli.json("calibrate", "all", *get_options(emulator))
        assert len(result["fit"]["levels"]) == 33
        if screen.bits == 8:
            max_step = np.diff(curve(np.arange(256) / 255)).max() / (curve(1) - curve(0))
            assert result["worst_error"] < max_step
            print(f"8 bits: {result['worst_error']:.2%}, of a step of {max_step:.2%}")
            result = cli.json("calibrate", "verify", "--dither", *get_options(emulator))
    print(f"{curve.__name__}, {screen.bits} bits, dither {result['dither']}:", end=" ")
    print(f"{result['worst_error']:.2%}")
    assert result["passed"]
    assert result["worst_error"] < 0.003
    assert max(map(abs, result["gratings"].values())) < 0.004


def test_pixel_interaction_uniformity_and_the_report(cli, screen):
    cli.write("study/rig.yaml", "monitor: <script>Sony</script> & co")
    cli.calibrate("# date: 2026-01-01\n")
    monitor = Monitor(screen, crt, smear=0.15, falloff=0.1)
    with ColorCal(monitor) as emulator:
        running = cli.start(
            "calibrate", "verify", "--uniformity", "--repeats", 1, "--json", *get_options(emulator)
        )
        for i in range(9):
            running.wait_for("Aim the photometer", i + 1)
            monitor.aim = (i % 3 - 1, i // 3 - 1)
            screen.press("space")
        assert "neighbouring pixels interact" in running.finish()
    result = json.loads(running.output)
    assert result["gratings"]["vertical"] == pytest.approx(
        (0.85**2.2 + 0.15**2.2 - 1) / 2, abs=0.005
    )
    assert result["gratings"]["horizontal"] == pytest.approx(0, abs=0.005)
    assert result["uniformity"] == pytest.approx(
        [0.859, 0.9, 0.859, 0.9, 1, 0.9, 0.859, 0.9, 0.859], abs=0.01
    )

    html = (cli.directory / result["report"]).read_text()
    assert "<script" not in html
    assert "&lt;script&gt;Sony" in html
    assert not re.search(r'(src|href)="(?!data:)', html)
    figures = [
        base64.b64decode(data)
        for data in re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', html)
    ]
    assert len(figures) == 5
    assert all(b"<svg" in figure and b"nan" not in figure for figure in figures)
    assert "--force" in cli.run("calibrate", "report", "--out", result["report"], status=1)


def test_failed_daily_check_stops_sessions(cli, screen):
    cli.prepare("trials: 4", "trials: 1")
    monitor = Monitor(screen, crt)
    with Ls100(monitor) as emulator:
        monitor.gain = 0.95
        result = cli.json("calibrate", "verify", "--quick", *get_options(emulator), status=1)
        assert len(result["levels"]) == 3
        assert result["worst_error"] == pytest.approx(0.05, abs=0.004)
        assert "failed its last verification" in cli.start_session().finish(1)
        monitor.gain = 1
        cli.run("calibrate", "verify", "--quick", *get_options(emulator))
    cli.start_session().press_until_exit("left")


def test_photometer_that_needs_the_user_asks_in_the_window(cli, screen):
    cli.calibrate()
    with ColorCal(Monitor(screen, crt), build=876) as emulator:
        running = cli.start("calibrate", "verify", "--quick", *get_options(emulator))
        for request in ("Cover its sensor", "Uncover the ColorCAL"):
            running.wait_for(request)
            assert emulator.measured == 0
            screen.press("space")
        assert "PASS" in running.finish()


def test_interrupted_measurement_resumes(cli, screen):
    unfinished = cli.directory / "study" / "calibration" / "unfinished.csv"
    with Ls100(Monitor(screen, crt), flat_after=5) as emulator:
        assert "battery is flat" in cli.run(
            "calibrate", "measure", *FEW_LEVELS, *get_options(emulator), status=1
        )
    first = load_readings(unfinished)
    assert len(first) == 4
    with Ls100(Monitor(screen, crt)) as emulator:
        assert "--restart" in cli.run("calibrate", "measure", *get_options(emulator), status=1)
        emulator.measured = 0
        done = load_readings(
            cli.directory
            / cli.json("calibrate", "measure", *FEW_LEVELS, *get_options(emulator))["readings"]
        )
    assert (done[:4], len(done), emulator.measured) == (first, 11, 1 + 7)
    levels = [level for level, _ in done]
    assert levels[0] == levels[-1]
    assert sorted(levels[1:-1]) == pytest.approx(np.linspace(0, 1, 9), abs=0.002)
    assert levels[1:-1] != sorted(levels[1:-1])
    assert [value for _, value in done] == pytest.approx(crt(np.array(levels)), rel=0.005, abs=0.04)
    assert not unfinished.exists()


def test_drift_stops_a_measurement(cli, screen):
    monitor = Monitor(screen, crt)

    def read_warming_monitor():
        monitor.gain += 0.003
        return monitor()

    with Ls100(read_warming_monitor) as emulator:
        assert "the display drifted" in cli.run(
            "calibrate", "all", *get_options(emulator), status=1
        )
    assert emulator.measured < 30
    assert cli.sql("SELECT * FROM calibrations") == []


@pytest.mark.parametrize("in_window", [True, False])
def test_typed_readings_with_undo(cli, screen, in_window):
    running = cli.start(
        "calibrate",
        "measure",
        "--photometer",
        "typed",
        "--json",
        *FEW_LEVELS,
        *NO_DELAYS,
        stdin=subprocess.PIPE,
    )
    prompts = iter(range(1, 99))

    def type_reading(text=None):
        running.wait_for("in cd/m²:", next(prompts))
        text = text or f"{crt(screen.frame()[240, 320] / 255):.2f}"
        if in_window:
            screen.press(*text, *["enter"] * (text != "u"))
        else:
            running.process.stdin.write(text.replace(".", ",").encode() + b"\n")
            running.process.stdin.flush()

    for text in (None, "999", "u", "1..2"):
        type_reading(text)
    type_reading()
    wait_until(
        lambda: "Patch 3" in running.read_stderr().split("Invalid luminance")[-1], "the next patch"
    )
    assert len(load_readings(cli.directory / "study" / "calibration" / "unfinished.csv")) == 2
    for _ in range(9):
        type_reading()
    running.finish()
    result = cli.json("calibrate", "fit", json.loads(running.output)["readings"])
    assert result["gamma"] == pytest.approx(2.2, abs=0.002)
    assert (result["instrument"], result["mode"]) == ("typed readings", "640x480 at 100 Hz")


def check_calibration(cli):
    """The result "calibration" of an unattended check, whatever the others are."""
    running = cli.start("check", "--seconds", 0.1, "--unattended", "--json")
    running.finish(None)
    results = json.loads(running.output)["findings"]
    return next(result for result in results if result["name"] == "calibration")


def verify(cli, screen, *arguments, monitor=crt, status=0):
    with ColorCal(Monitor(screen, monitor)) as emulator:
        options = ("--repeats", 1, *get_options(emulator), *arguments)
        return cli.json("calibrate", "verify", *options, status=status)


def test_single_pass_needs_a_verification(cli, screen):
    cli.prepare("trials: 4", "trials: 1")
    assert cli.json("calibrate", "fit", cli.write("r.csv", format_rows("{},{}")))["id"] == 2
    assert "unverified" in cli.start_session().finish(1)
    verify(cli, screen, "--quick", monitor=lambda drive: 0.985 * crt(drive))
    assert check_calibration(cli)["verdict"] == "fail"
    verify(cli, screen)
    cli.start_session().press_until_exit("left")
    assert cli.export()[0]["calibration"] == "2"


def test_accurate_quick_verification_suffices_for_a_single_pass(cli, screen):
    cli.run("calibrate", "fit", cli.write("r.csv", format_rows("{},{}")))
    verify(cli, screen, "--quick")
    assert check_calibration(cli)["verdict"] == "pass"


def test_quick_verification_does_not_overrule_a_full_one(cli, screen):
    cli.calibrate()
    verify(cli, screen, monitor=lambda drive: 0.985 * crt(drive), status=1)
    verify(cli, screen, "--quick", monitor=lambda drive: 0.985 * crt(drive))
    assert check_calibration(cli)["verdict"] == "fail"


@pytest.mark.parametrize(("pass_count", "verdict"), [(1, "fail"), (2, "warn")])
def test_calibration_stored_without_a_drift_bound(cli, screen, pass_count, verdict):
    cli.run("calibrate", "fit", cli.write("r.csv", format_rows("{},{}") * pass_count))
    cli.sql("UPDATE calibrations SET fit = json_remove(fit, '$.drift_bound')")
    assert check_calibration(cli)["verdict"] == verdict


def test_latest_calibration_and_verification_do_not_depend_on_dates(cli, screen):
    cli.calibrate("# date: 2099-01-01\n")
    cli.calibrate("# date: 2001-01-01\n")
    assert verify(cli, screen, "--quick")["calibration"] == 2
    verify(cli, screen, "--quick", monitor=lambda drive: 0.9 * crt(drive), status=1)
    cli.sql("UPDATE verifications SET date = '2002-01-01T00:00:00Z' WHERE NOT passed")
    assert check_calibration(cli)["verdict"] == "fail"
    cli.sql("UPDATE verifications SET merged = 1 WHERE NOT passed")
    assert check_calibration(cli)["verdict"] == "warn"


def test_noisy_photometer_does_not_stop_a_measurement(cli, screen):
    monitor, random = Monitor(screen, crt), np.random.default_rng(0)
    with ColorCal(lambda: monitor() * random.normal(1, 0.03)) as emulator:
        summary = cli.json("calibrate", "measure", "--level-count", 17, *get_options(emulator))
    readings = load_readings(cli.directory / summary["readings"])
    reference = np.array([value for level, value in readings if level == readings[0][0]])
    assert np.abs(reference / reference[0] - 1).max() > 0.02
    assert cli.json("calibrate", "fit", summary["readings"])["drift_bound"] > 0.02


@pytest.mark.parametrize(("saved_hz", "status"), [(99, 0), (97, 1)])
def test_resuming_allows_for_a_measured_refresh_rate(cli, screen, saved_hz, status):
    with Ls100(Monitor(screen, crt), flat_after=5) as emulator:
        cli.run("calibrate", "measure", *FEW_LEVELS, *get_options(emulator), status=1)
    unfinished = cli.directory / "study" / "calibration" / "unfinished.csv"
    unfinished.write_text(replace_all(unfinished.read_text(), "at 100 Hz", f"at {saved_hz} Hz"))
    with Ls100(Monitor(screen, crt)) as emulator:
        cli.run("calibrate", "measure", *FEW_LEVELS, *get_options(emulator), status=status)
    assert unfinished.exists() == bool(status)
