"""The `color` and `background` settings, judged by the light of the replayed pixels."""

import colorsys
import re

import numpy as np
import pytest
from PIL import ImageColor

from reference.color_numpy import LUMINANCE_WEIGHTS, SRGB_TO_XYZ, decode_srgb
from support.color_monitors import ColorMonitor, format_spectra
from support.replay import format_flash, format_protocol, get_refusal, replay_phases, simulate_text


def calibrate(cli, monitor):
    cli.run("calibrate", "fit", cli.write("readings.csv", format_spectra(monitor)))
    return monitor


def format_patches(colors, top="", **options):
    items = [
        f"p{i}: {{dots: [[{120 * i - 840} px, 0]], size: 112 px, {color}}}"
        for i, color in enumerate(colors)
    ]
    names = ", ".join(f"p{i}" for i in range(len(colors)))
    return format_protocol(items, [format_flash(names)], top=top, **options)


def read_patches(cli, count, trial=1):
    """The drive levels of each patch, and then of the background."""
    frame = replay_phases(cli, trial)["test"][0] / 255
    return [frame[72:184, 64 + 120 * i : 176 + 120 * i] for i in range(count + 1)]


def convert_to_lab(xyz, white):
    x, y, z = np.cbrt(xyz / white)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_device_colors_without_a_color_calibration(cli):
    cli.calibrate()
    names = ["orange", "Green", "gray", "RebeccaPurple", "#ff8000", "#0Af", "rgb(10, 200, 30)"]
    cases = {f'color: "{name}"': decode_srgb(ImageColor.getrgb(name)) for name in names} | {
        "colour: [0.2, 0.4, 0.9]": [0.2, 0.4, 0.9],
        "color: 0.25": [0.25] * 3,
        "color: {srgb: [30, 60, 250]}": decode_srgb([30, 60, 250]),
        "color: {HSV: [-80, 0.7, 0.9]}": decode_srgb(
            255 * np.array(colorsys.hsv_to_rgb(280 / 360, 0.7, 0.9))
        ),
    }
    simulate_text(cli, format_patches(cases))
    for patch, expected in zip(read_patches(cli, len(cases)), cases.values(), strict=False):
        assert np.ptp(patch, axis=(0, 1)).max() == 0
        assert patch[0, 0] == pytest.approx(np.power(expected, 1 / 2.2), abs=0.6 / 255)


def test_hue_circle_is_even_in_cielab(cli):
    simulate_text(cli, format_patches([f"color: {{hue: {30 * i}}}" for i in range(12)]))
    for i, patch in enumerate(read_patches(cli, 11)):
        lab = convert_to_lab(SRGB_TO_XYZ @ patch[0, 0] ** 2.2, SRGB_TO_XYZ.sum(1))
        angle = np.radians(30 * i)
        assert lab == pytest.approx([70, 32 * np.cos(angle), 32 * np.sin(angle)], abs=0.6)


def test_calibrated_colors_on_a_colored_background(cli):
    monitor = calibrate(cli, ColorMonitor())
    colors = [
        "{xyY: [0.4, 0.45, 30]}",
        "{lab: [60, -20, 30]}",
        "{lms: [50, 40, 10]}",
        "{cone_contrast: [0.1, 0, -0.3]}",
        "{dkl: [0, 0.1, 0]}",
        "{dkl: [0.3, 0, 0]}",
        "{dkl_polar: [0, 90, 0.4]}",
    ]
    top = "background: {xyY: [0.3, 0.31, 40]}"
    simulate_text(cli, format_patches([f"color: {color}" for color in colors], top))
    *lights, background = (monitor.emit(patch) for patch in read_patches(cli, len(colors)))
    assert background.xyz == pytest.approx(40 / 0.31 * np.array([0.3, 0.31, 0.39]), rel=1e-3)
    assert lights[0].xyz == pytest.approx(30 / 0.45 * np.array([0.4, 0.45, 0.15]), rel=1e-3)
    white = monitor.emit([1, 1, 1]).xyz
    assert convert_to_lab(lights[1].xyz, white) == pytest.approx([60, -20, 30], abs=0.05)
    assert lights[2].lms == pytest.approx([50, 40, 10], rel=1e-3)
    contrasts = [light.lms / background.lms - 1 for light in lights]
    assert contrasts[3] == pytest.approx([0.1, 0, -0.3], abs=5e-4)
    assert np.linalg.norm(contrasts[4]) == pytest.approx(0.1, rel=0.005)
    assert contrasts[4][0] > 0
    assert (lights[4].lms - background.lms) @ LUMINANCE_WEIGHTS == pytest.approx(0, abs=0.02)
    assert contrasts[5] == pytest.approx([0.3 / np.sqrt(3)] * 3, abs=5e-4)
    assert contrasts[6] == pytest.approx([0, 0, 0.4], abs=5e-4)


def test_colors_from_a_column_with_the_shipped_calibration(cli):
    cli.write(
        "inks.csv",
        'target;ink;back\nleft;{dkl: [0, 0, 0.5]};0.4\nright;#0000ff;"[0,2; 0,3; 0,4]"\n',
    )
    session = "conditions: inks.csv, order: sequential, trials: 2"
    rows = simulate_text(cli, format_patches(["color: $ink"], "background: $back", session=session))
    assert [row["calibration"] for row in rows] == ["1", "1"]
    assert cli.json("calibrate", "list")["calibrations"][0]["status"] == "synthetic"
    first, second = (
        [(p**2.2).mean((0, 1)) for p in read_patches(cli, 1, trial)] for trial in (1, 2)
    )
    assert first[1] == pytest.approx([0.4] * 3, abs=0.003)
    assert first[0][2] > 0.6
    assert np.array(second) == pytest.approx(np.array([[0, 0, 1], [0.2, 0.3, 0.4]]), abs=0.003)
    cli.run("verify")


def test_background_changes_with_time_and_by_phase(cli):
    monitor = calibrate(cli, ColorMonitor())
    item = "patch: {dots: [[0, 0]], size: 200 px, color: {cone_contrast: [0, 0, 0.5]}}"
    ramp = 'background: [0.5, "${0.2 + 6 * t}", 0.3]'
    phases = [format_flash("patch", duration="3 frames") + f", {ramp}"]
    simulate_text(cli, format_protocol([item], phases, top="background: 0.1"))
    frames = replay_phases(cli)
    assert monitor.linearize(frames["wait"][0] / 255).mean((0, 1)) == pytest.approx(
        [0.1] * 3, abs=1e-3
    )
    assert len(frames["test"]) == 3
    for i, frame in enumerate(frames["test"]):
        background, patch = frame[28:228, :200] / 255, frame[28:228, 860:1060] / 255
        expected = [0.5, 0.2 + 0.1 * i, 0.3]
        assert monitor.linearize(background).mean((0, 1)) == pytest.approx(expected, abs=1e-3)
        contrast = monitor.emit(patch).lms / monitor.emit(background).lms - 1
        assert contrast == pytest.approx([0, 0, 0.5], abs=1e-3)


def format_grating(color, contrast):
    item = (
        f"g: {{gabor: {{contrast: {contrast}, wavelength: 64 px}}, size: 256 px, color: {color}}}"
    )
    return format_protocol([item], [format_flash("g")])


def test_pattern_is_modulated_along_its_color(cli):
    monitor = calibrate(cli, ColorMonitor())
    simulate_text(cli, format_grating("{cone_contrast: [1, -0.5, 0]}", 0.06))
    frame = replay_phases(cli)["test"][0] / 255
    background = monitor.emit(frame[:, :800]).lms
    contrasts = np.array(
        [monitor.emit(frame[:, 960 + x]).lms / background - 1 for x in range(-128, 128)]
    )
    carrier = np.cos(2 * np.pi * (np.arange(-128, 128) + 0.5) / 64)
    assert carrier @ contrasts / (carrier @ carrier) == pytest.approx([0.06, -0.03, 0], abs=2e-4)


# The largest contrasts about a background of 0.5, from colour-science's spectra summed at 5 nm.
@pytest.mark.parametrize(
    ("kind", "limits"),
    [
        ("crt", [0.149503, 0.874570, 0.178657, 0.207867]),
        ("lcd", [0.172023, 0.901912, 0.201810, 0.239993]),
    ],
)
def test_refusal_gives_the_largest_contrast(cli, kind, limits):
    monitor = ColorMonitor(kind)
    monitor.black *= 0
    monitor.kind = "power law"
    calibrate(cli, monitor)
    colors = [
        "dkl: [0, 1, 0]",
        "dkl: [0, 0, 1]",
        "cone_contrast: [1, 0, 0]",
        "cone_contrast: [0, 1, 0]",
    ]
    for color, limit in zip(colors, limits, strict=True):
        cli.write("p.yaml", format_grating(f"{{{color}}}", 0.95))
        stated = float(
            re.search(
                r"background is ([\d.]+)", cli.fail("protocol", "check", "p.yaml")["message"]
            )[1]
        )
        # The message truncates to four digits.
        assert stated + 5e-5 == pytest.approx(limit, abs=7e-5)
    cli.run("protocol", "check", cli.write("p.yaml", format_grating(f"{{{color}}}", stated)))


@pytest.mark.parametrize(
    ("color", "pattern", "possible"),
    [
        ("{cone_contrast: [0.5, -0.5, 0]}", r"direction is (\[.*?\])", "{{cone_contrast: {}}}"),
        ("{xyY: [0.5, 0.4, 90]}", r"to ([\d.]+) cd", "{{xyY: [0.5, 0.4, {}]}}"),
        ("{lch: [70, 120, 200]}", r"hue is ([\d.]+)", "{{lch: [70, {}, 200]}}"),
    ],
)
def test_stated_limit_is_at_the_edge_of_the_gamut(cli, color, pattern, possible):
    monitor = calibrate(cli, ColorMonitor())
    limit = re.search(pattern, get_refusal(cli, format_patches([f"color: {color}"])))[1]
    simulate_text(cli, format_patches([f"color: {possible.format(limit)}"]))
    fractions = monitor.linearize(read_patches(cli, 0)[0]).mean((0, 1))
    assert np.minimum(fractions, 1 - fractions).min() < 2e-3


@pytest.mark.parametrize("color", ["{dkl: [0, 0.1, 0]}", "{xyY: [0.3, 0.3, 20]}"])
def test_gray_calibration_refuses_calibrated_colors(cli, color):
    cli.calibrate()
    assert "calibrate all --color" in get_refusal(cli, format_patches([f"color: {color}"]))
    assert "calibrate all --color" in get_refusal(
        cli, format_patches(["color: 0"], f"background: {color}")
    )


@pytest.mark.parametrize(
    ("top", "cause"),
    [
        ("background: #808080", "quote"),
        ("background: redd", "redd"),
        ("background: [128, 128, 128]", "srgb"),
        ("background: 128", "srgb"),
        ("background: [0.5, 0.5]", "three numbers"),
        ("background: {dkl: [0, 0, 0], hue: 3}", "one color space"),
        ("background: {cmyk: [0, 0, 0]}", "cmyk"),
        ("background: {srgb: [0, 0, 256]}", "256"),
    ],
)
def test_invalid_colors(cli, top, cause):
    assert cause in get_refusal(cli, format_patches(["color: 0"], top))
