"""`tachisto preview`: the storyboard, the animation and the live window."""

import os
import signal
import time

import numpy as np
import pytest
from PIL import Image, ImageSequence

from support.cli import GABOR, PROTOCOL, replace_all
from support.screen import wait_until

BOXES = """\
name: boxes
keys: {left: left, right: right}
background: 0.2
items:
  box: {shape: rectangle, size: 20 px, luminance: $gray, at: [$x px, 0]}
  mover: {shape: rectangle, size: 10 px, color: [1, 0, 0], at: ["${2 * frame} px", 0]}
  sorry: {text: Wrong}
trials:
  still:
    - {name: blank, duration: 100 ms}
    - {name: box, duration: 6 frames, show: [box], stimulus: true, marker: 7}
    - {name: answer, until: response}
  moving:
    - {name: blank, duration: [100 ms, 200 ms]}
    - {name: motion, duration: 20 frames, show: [mover], stimulus: true}
feedback:
  wrong: {duration: 100 ms, show: [sorry]}
instructions: [First page, Second page]
sessions:
  - name: one
    trial: still
    trials: 4
    conditions: [{target: left, x: -40, gray: 0}, {target: right, x: 40, gray: 0.5}]
  - {name: two, trial: moving, trials: 4}
"""


def encode_srgb(linear):
    """IEC 61966-2-1."""
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def read_panels(cli, *arguments):
    """Each panel's description, with its RGB "pixels"."""
    summary = cli.json("preview", *arguments)
    image = Image.open(cli.directory / summary["file"]).convert("RGB")
    return [panel | {"pixels": np.array(image.crop(panel["box"]))} for panel in summary["panels"]]


def find_center_x(mask):
    """In pixels right of the center."""
    return np.nonzero(mask)[1].mean() + 0.5 - mask.shape[1] / 2


def test_the_storyboard_has_every_page_phase_and_kind_of_trial(cli):
    cli.write("boxes.yaml", BOXES)
    panels = read_panels(cli, "boxes.yaml")
    assert [panel["title"] for panel in panels] == [
        *["instructions"] * 2,
        *["blank", "box", "answer"] * 2,
        *["blank", "motion, at 67 ms", "motion, at 167 ms", "motion, at 233 ms", "wrong"],
    ]
    assert {path.name for path in cli.directory.iterdir()} == {
        "boxes.yaml",
        "boxes-preview.png",
        "log0",
    }
    for panel, x, gray in ((panels[3], -40, 0.0), (panels[6], 40, 0.5)):
        assert f"x = {x}" in panel["heading"]
        assert all(text in panel["caption"] for text in ("100 ms", "6 frames", "box", "7"))
        green = panel["pixels"][..., 1]
        is_box = green != np.round(encode_srgb(0.2))
        assert is_box.sum() == 20 * 20
        assert find_center_x(is_box) == x
        assert np.abs(green[is_box] - encode_srgb(gray)).max() <= 1
    for panel, frame in zip(panels[9:12], (4, 10, 14), strict=True):
        assert find_center_x((panel["pixels"] == (255, 0, 0)).all(axis=2)) == 2 * frame


def test_a_gabor_has_its_formula_at_the_assigned_level(cli):
    cli.write("quick.yaml", replace_all(GABOR, "x: -100", "x: -30", "x: 100", "x: 30"))
    panels = read_panels(cli, "quick.yaml", "--set", "level=0.6,Target=RIGHT")
    assert len(panels) == 3
    actual = panels[1]["pixels"][..., 0]
    y, x = np.indices(actual.shape) + 0.5 - np.array(actual.shape)[:, None, None] / 2
    gabor = np.cos(2 * np.pi * (x - 30) / 16) * np.exp(-((x - 30) ** 2 + y**2) / (2 * 12**2))
    assert np.abs(actual - encode_srgb(0.5 * (1 + 0.6 * gabor))).max() <= 1


def test_a_computed_variable_selects_the_conditions(cli):
    cli.write("boxes.yaml", BOXES + 'variables: {side: {select: "${x > 0}", from: [west, east]}}')
    arguments = ("boxes.yaml", "--session", "one", "--brief", "--set")
    assert all("x = 40" in panel["heading"] for panel in read_panels(cli, *arguments, "side=east"))
    assert "north" in cli.fail("preview", *arguments, "side=north")["message"]


def test_a_reduced_frame_keeps_its_mean_luminance(cli):
    grating = "{gabor: {contrast: 1, wavelength: 4 px, phase: 45}, size: 600 px}"
    gabor = "{gabor: {contrast: $level, wavelength: 16 px, sigma: 12 px}, at: [$x px, 0]}"
    procedure = "procedure: {method: constant, levels: [0.25]}, "
    cli.write("quick.yaml", replace_all(GABOR, gabor, grating, procedure, ""))
    pixels = read_panels(cli, "quick.yaml", "--width", 100, "--trials", 1)[1]["pixels"]
    assert pixels.shape[1] == 100
    assert np.abs(pixels[10:-10, 10:-10] - encode_srgb(0.5)).max() < 6


def test_each_eye_has_its_own_view(cli):
    cli.write("boxes.yaml", replace_all(BOXES, "luminance: $gray", "luminance: $gray, eye: right"))
    cli.write("rig.yaml", "stereo: anaglyph\n")
    arguments = ("--rig", "rig.yaml", "--session", "one", "--trials", 1, "--brief")
    is_box = read_panels(cli, "boxes.yaml", *arguments)[1]["pixels"][..., 0] == 0
    view_width = (is_box.shape[1] - 4) // 2
    assert not is_box[:, :view_width].any()
    assert find_center_x(is_box[:, -view_width:]) == -40


def test_images_come_from_the_study_which_stays_unchanged(cli):
    cli.write("quick.yaml", replace_all(PROTOCOL, "64 px", "32 px"))
    assert read_panels(cli, "quick.yaml")[1]["pixels"].min() < 100
    assert not (cli.directory / "study").exists()
    images = cli.add_stimulus_set(count=6)
    database = (cli.directory / "study/study.sqlite").read_bytes()
    pixels = read_panels(cli, "quick.yaml", "--set", "file=0003.png")[1]["pixels"][..., 0]
    top, left = (size // 2 - 16 for size in pixels.shape)
    actual = pixels[top : top + 32, left : left + 32]
    assert np.abs(actual - encode_srgb(images["0003.png"] / 255)).max() <= 1
    assert (cli.directory / "study/study.sqlite").read_bytes() == database


@pytest.mark.parametrize("name", ["arcs", "demo", "external", "naming"])
def test_a_protocol_needs_neither_its_sets_nor_its_program(cli, name):
    cli.env["PATH"] = ""
    assert any(np.ptp(panel["pixels"]) > 100 for panel in read_panels(cli, name, "--brief"))


def test_the_animation_has_each_refresh_of_a_moving_item(cli):
    cli.write("boxes.yaml", replace_all(BOXES, "[100 ms, 200 ms]", "100 ms"))
    summary = cli.json("preview", "boxes.yaml", "--session", "two", "--animate", "--refresh", 50)
    time_ms, positions = 0, {}
    for frame in ImageSequence.Iterator(Image.open(cli.directory / "boxes-preview.webp")):
        is_red = (np.array(frame.convert("RGB")) == (255, 0, 0)).all(axis=2)
        if is_red.any():
            positions[time_ms] = find_center_x(is_red)
        time_ms += frame.info["duration"]
    assert positions == {100 + 20 * frame: 2 * frame for frame in range(20)}
    assert time_ms == summary["duration_ms"]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--session", "tow"], "not_found", "'two'"),
        (["--set", "grey=1"], "not_found", "'gray'"),
        (["--set", "gray"], "usage", "--set"),
        (["--set", "gray=2"], "invalid_input", "luminance"),
        (["--out", "a.gif"], "usage", ".webp"),
        (["--out", "mine.png"], "exists", "--force"),
        (["--trials", 100], "limit", "--trials"),
        (["--live"], "device", "--live"),
    ],
)
def test_a_refusal_names_its_cause(cli, arguments, code, cause):
    cli.write("boxes.yaml", BOXES)
    cli.write("mine.png", "")
    error = cli.fail("preview", "boxes.yaml", *arguments, status=2 if code == "usage" else 1)
    assert error["code"] == code
    assert cause in error["message"]


def test_the_window_reloads_saved_files_and_survives_broken_ones(cli, screen):
    def wait_for_gray(luminance):
        expected = 255 * luminance ** (1 / 2.2)
        wait_until(lambda: abs(screen.words[200, 320] % 256 - expected) < 1, f"gray {luminance}")

    def has_error_banner():
        return screen.words[-2, -2] >> 16 & 255 > 2 * (screen.words[-2, -2] & 255)

    text = """\
name: live
trials:
  plain:
    - {name: first, duration: 600 s, background: $gray}
    - {name: second, duration: 1 frames, background: 1}
sessions: [{name: main, trials: 2, conditions: grays.csv}]
"""
    cli.write("live.yaml", text)
    process = cli.start("preview", "live.yaml", "--live")
    wait_until(has_error_banner, "the error of the missing table")
    cli.write("grays.csv", "gray\n0.1\n0.7\n")
    wait_for_gray(0.1)
    assert not has_error_banner()
    cli.write("grays.csv", "gray\n0.3\n0.7\n")
    wait_for_gray(0.3)

    cli.write("live.yaml", replace_all(text, "duration: 600", "duraton: 600"))
    wait_until(has_error_banner, "the error of the misspelled setting")
    process.wait_for("live.yaml:4:")
    screen.move_pointer(0, 0)
    screen.press("pagedown")
    wait_for_gray(0.7)
    screen.press("tab")
    time.sleep(0.05)  # SDL takes a press within 2 ms of a release for a repeat.
    screen.press("tab")
    wait_for_gray(1)

    replacement = cli.write("saved.yaml", replace_all(text, "background: 1", "background: 0.05"))
    os.replace(replacement, cli.directory / "live.yaml")
    wait_for_gray(0.05)
    process.process.send_signal(signal.SIGINT)
    process.finish()
    assert not (cli.directory / "study").exists()
