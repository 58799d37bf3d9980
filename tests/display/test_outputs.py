"""Choosing an output and a flip clock, and refusing an unfit one, on Xvfb."""

import itertools
import json
import subprocess
from pathlib import Path

import pytest

from support.cli import BUILD, HZ

# A color matrix in RandR's form: nine S31.32 values, each with its low word first.
IDENTITY_MATRIX = [0, 1, 0, 0, 0, 0, 0, 0] * 2 + [0, 1]
DIMMED_MATRIX = IDENTITY_MATRIX[:-2] + [2**31, 0]


def list_failed_checks(cli):
    """Starts a session that must be refused."""
    stderr = cli.start_session().finish(1)
    assert cli.count("observers") == 0
    lines = [line.split() for line in stderr.splitlines()]
    return [words[1] for words in lines if words and words[0] == "FAIL"]


def read_display(cli):
    ((text,),) = cli.sql("SELECT display FROM runs")
    return json.loads(text)


@pytest.mark.parametrize(
    ("environment", "rig", "check_name"),
    [
        ({"FAKEVSYNC_HZ": "0"}, "", "refresh"),
        ({"FAKEVSYNC_VARIABLE": "1"}, "", "refresh"),
        ({"FAKEVSYNC_HZ": "50"}, "", "rate"),
        ({}, "refresh_hz: 85", "rate"),
        ({}, "", "compositor"),
    ],
)
def test_unfit_display_is_refused_unless_overridden(cli, screen, environment, rig, check_name):
    screen.set_mode(HZ)
    cli.prepare("trials: 4", "trials: 1, make_up: no", "50 ms", "100 ms")
    cli.write("study/rig.yaml", rig)
    cli.env |= environment
    if check_name == "compositor":
        screen.start_compositor()
    assert list_failed_checks(cli) == [check_name]
    cli.start_session("--override", check_name).press_until_exit("left")
    assert [row["overrides"] for row in cli.export("--all")] == [check_name]


@pytest.mark.parametrize(
    ("fault", "has_oml", "check_name"),
    [
        ("mirrored", True, "mirroring"),
        ("extended", False, "mirroring"),
        ("xwayland", True, "compositor"),
    ],
)
def test_flips_that_may_follow_another_screen_are_refused(cli, screen, fault, has_oml, check_name):
    cli.prepare("trials: 4", "trials: 1")
    cli.preloads.append("faults")
    cli.write(fault, "")
    cli.env["FAKEVSYNC_OML"] = str(int(has_oml))
    assert list_failed_checks(cli) == [check_name]
    cli.start_session("--override", f"{check_name},properties").press_until_exit("left")


@pytest.mark.parametrize(
    ("name", "neutral_value", "harmful_value", "stored_value"),
    [
        ("Broadcast RGB", "Full", "Limited 16:235", "Full"),
        ("max bpc", [12], [6], "12"),
        ("CTM", IDENTITY_MATRIX, DIMMED_MATRIX, "identity"),
    ],
)
def test_output_property_is_judged_and_stored(
    cli, screen, name, neutral_value, harmful_value, stored_value
):
    cli.prepare("trials: 4", "trials: 1")
    screen.set_output_property(name, harmful_value)
    assert list_failed_checks(cli) == ["properties"]
    screen.set_output_property(name, neutral_value)
    cli.start_session().press_until_exit("left")
    assert read_display(cli)["output_properties"] == {name: stored_value}


@pytest.mark.parametrize(
    "screen", [{"other_screen": size} for size in ("640x480", "800x600")], indirect=True, ids=str
)
def test_window_opens_on_the_second_x_screen(cli, screen):
    cli.prepare("trials: 4", "trials: 1")
    process = cli.start_session()
    screen.wait_for_stimulus()
    process.press_until_exit("left")
    assert [row["response"] for row in cli.export()] == ["left"]
    assert screen.root.xrandr_get_output_primary().output == 0


@pytest.mark.parametrize(("oml_kind", "flip_clock"), [("1", "glx-oml"), ("2", "swap-estimate")])
def test_oml_is_used_only_if_it_agrees_with_the_swaps(cli, screen, oml_kind, flip_clock):
    cli.prepare()
    cli.env["FAKEVSYNC_OML"] = oml_kind
    cli.start_session().press_until_exit("left")
    assert cli.sql("SELECT DISTINCT source FROM flips") == [(flip_clock,)]
    if flip_clock == "glx-oml":
        timings = [(int(row["onset_ns"]) % 10**7, row["stimulus_ms"]) for row in cli.export()]
        assert timings == [(0, "50.0")] * 4


def test_present_clock_never_reports_another_frame(cli, screen):
    output = subprocess.check_output([BUILD / "tests/display/present_frames"], env=cli.env)
    rows = [line.split() for line in output.decode().splitlines()]
    assert [row[-1] for row in rows] == ["copy"] * 3 + ["unknown"] + ["copy"] * 6
    frames = [[int(word) for word in row[:-1]] for row in rows if row[-1] == "copy"]
    for target_msc, swap_ns, time_ns, received_ns, counter in frames:
        assert counter >= target_msc
        assert swap_ns <= time_ns <= received_ns
    assert all(a[-1] < b[-1] for a, b in itertools.pairwise(frames))


@pytest.mark.parametrize(
    ("text", "code", "subject"),
    [
        ("output: DP-9", "not_found", "DP-9"),
        ("width: 40 cm", "invalid_input", "height"),
        ("distance: 56", "invalid_input", "rig.yaml:1:11"),
        ("mode: 1024 by 768", "invalid_input", "rig.yaml:1:7"),
        ("mode: 1024x768", "conflict", "640x480"),
        ("backend: kms", "unsupported", "lease"),
        ("photodiode: {left: 600 px}", "invalid_input", "photodiode"),
        ("trigger: {port: no-such-port}", None, "no-such-port"),
        ("button_boxes: [no-such-box]", "device", "no-such-box"),
        ("bits: 10", "unsupported", "10-bit"),
    ],
)
def test_invalid_rig_setting_is_named(cli, screen, text, code, subject):
    cli.write("tachisto/rig.yaml", text)
    error = cli.fail("demo")
    assert subject in error["message"]
    assert code in (None, error["code"])


def test_missing_display_is_reported(cli):
    # With a graphics device, the default back end would take over the real screen.
    if not Path("/dev/dri").exists():
        assert cli.fail("demo")["code"] == "not_found"
    cli.write("tachisto/rig.yaml", "backend: x11")
    assert cli.fail("demo")["code"] == "device"


def test_displays_lists_outputs_and_modes(cli, screen):
    screen.set_mode(85)
    (output,) = (entry for entry in cli.json("displays")["outputs"] if entry["backend"] == "x11")
    assert (output["output"], output["connected"]) == ("screen", True)
    assert [
        (mode["width_px"], mode["height_px"], mode["refresh_hz"], mode["current"])
        for mode in output["modes"]
    ] == [(640, 480, None, False), (640, 480, 85, True)]
    assert "640x480 at 85.00 Hz" in cli.output("displays")
