"""Items that move or repeat: what is refused, what is stored, and the limits."""

import json
import re

import numpy as np
import pytest
from PIL import Image

from reference.render_numpy import FONT_DIRECTORY, convert_to_luminance
from support.replay import (
    format_flash,
    format_protocol,
    get_refusal,
    replay_phases,
    simulate_text,
    use_strip_display,
)

SERIF_FONT = (FONT_DIRECTORY / "DejaVuSerif.ttf").read_bytes()


def format_items(*items, duration="30 frames", **options):
    names = [f"i{index}" for index in range(len(items))]
    lines = [f"{name}: {{{item}}}" for name, item in zip(names, items, strict=True)]
    return format_protocol(lines, [format_flash(", ".join(names), duration=duration)], **options)


def format_grating(settings, contrast=0.5):
    return f"gabor: {{contrast: {contrast}, wavelength: 32 px, {settings}}}, size: 64 px"


def check_protocol(cli, protocol):
    use_strip_display(cli)
    return cli.json("protocol", "check", cli.write("p.yaml", protocol))


# Each has its items, the cause, and the first frame that is wrong.
REFUSALS = {
    "range": (["shape: circle, opacity: '${frame / 20}'"], "opacity", 21),
    "nan": (["shape: circle, rotation: '${sqrt(16.5 - frame)}'"], "rotation", 17),
    "off-screen": (["shape: circle, size: 20 px, at: [0, '${5 * frame} px']"], "fit", 24),
    "rotated-off-screen": (["shape: line, size: 300 px, rotation: '${3 * frame}'"], "fit", 20),
    "wavelength": (
        ["gabor: {contrast: 0.5, wavelength: '${frame < 9 ? 8 : 1.5} px'}, size: 64 px"],
        "Nyquist",
        9,
    ),
    "gamut": (["shape: circle, color: [0, 0, '${frame / 10}']"], "gamut", 11),
    "modulation": ([format_grating("") + ", color: [0, '${frame / 5}', 0]"], "0.45", 11),
    "contrast": (["text: A, luminance: 0.75, contrast: '${frame / 4}'"], "clipped", 9),
    # They cancel at first. The amplitude of their sum is 1.2 sin(5 degrees x frame).
    "sum": (
        [format_grating("phase: 180", 0.6), format_grating("phase: '${10 * frame}'", 0.6)],
        "clipped",
        12,
    ),
    "sum-on-one-gun": (
        [
            format_grating("") + ", color: [0, 0, 1]",
            format_grating("", "'${frame / 29}'") + ", color: [-1, 0, 1]",
        ],
        "blue",
        15,
    ),
    "mouse": (["shape: circle, luminance: '${mouse_x / 960}'"], "mouse_x", 0),
}


@pytest.mark.parametrize(("items", "cause", "frame"), REFUSALS.values(), ids=REFUSALS)
def test_the_first_frame_that_cannot_be_shown_is_named(cli, items, cause, frame):
    message = get_refusal(cli, format_items(*items))
    assert cause in message
    assert re.search(rf"frame {frame}\b", message), message


@pytest.mark.parametrize(
    ("item", "frequency_hz"),
    [
        (format_grating("phase: '${360 * 31 * t}'"), 31),
        (format_grating("phase: '${360 * mod(45 * t, 1)}'"), 45),
        (format_grating("", "'${sin(2 * pi * 32 * t)}'"), 32),
        (format_grating("", "'${sin(2 * pi * 60 * t)}'"), 60),
        ("shape: circle, luminance: '${mod(floor(80 * t), 2)}'", 40),
        (format_grating("carrier: radial, angular_cycles: 8, orientation: '${1800 * t}'"), 40),
        (
            "shape: circle, opacity: '${cos(pi * (10 + 8 * index) * t)^2}', "
            "array: {count: 4, layout: ring}",
            34,
        ),
    ],
)
def test_a_temporal_frequency_above_the_nyquist_limit_is_refused(cli, item, frequency_hz):
    message = get_refusal(cli, format_items(item))
    assert float(re.search(r"([\d.]+) Hz", message)[1]) == pytest.approx(frequency_hz, rel=0.03)


@pytest.mark.parametrize(
    "items",
    [
        [format_grating("phase: '${360 * mod(29 * t, 1)}'")],
        [format_grating("phase: '${180 * floor(16 * t)}'")],
        [format_grating("", "'${cos(2 * pi * 30 * t)}'")],
        [format_grating("", "'${0.5 * sin(2 * pi * 9 * t) + 0.2 * sin(2 * pi * 27 * t)}'")],
        ["shape: circle, luminance: '${mod(frame, 2)}'"],
        ["shape: circle, size: '${300 * t} px'"],
        ["shape: circle, opacity: '${t < 0.1}', at: [0, '${600 * t} px']"],
        # In quadrature, so that their sum has a contrast of 0.9.
        [
            format_grating("", "'${0.9 * cos(20 * t)}'"),
            format_grating("phase: 90", "'${0.9 * sin(20 * t)}'"),
        ],
    ],
)
def test_what_the_refreshes_can_show_is_accepted(cli, items):
    assert check_protocol(cli, format_items(*items))["sessions"]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (format_grating("", "'${sin(2 * pi * 30 * t)}'"), "Nyquist"),
        ("shape: circle, size: $value px", "adjust"),
        ("shape: circle, array: {count: '${2 + frame}', layout: ring}", "'frame'"),
        ("shape: circle, array: {count: 90, layout: random, min_distance: 30 px}", "min_distance"),
        (
            "shape: circle, array: {count: 7, layout: ring, radius: 50 px, min_distance: 50 px}",
            "43.39",
        ),
        ("shape: circle, array: {count: 4, layout: ring, columns: 2}", "columns"),
        (
            "shape: circle, luminance: $level_2, "
            "array: {count: 2, layout: ring, variables: {level_2: {uniform: [0, 1.0001]}}}",
            "1.0001",
        ),
        ("sequence: {texts: A B C D, duration: 8 frames}", "32 frames"),
        ("sequence: {texts: A B, duration: 25 ms}", "10%"),
        ("sequence: {texts: A B, duration: 1 frame, count: 3}", "sequence.count"),
        ("shape: line, vertices: [[0, 0]]", "vertices"),
        ("text: A, font: No Such Family", "No Such Family"),
        ("text: A, font: missing.ttf", "missing.ttf"),
        ("text: A, font: empty.ttf", "empty.ttf"),
        ("text: א, font: serif.ttf", "U+05D0"),
    ],
)
def test_the_cause_of_a_refusal_is_named(cli, item, cause):
    cli.write("serif.ttf", SERIF_FONT)
    cli.write("empty.ttf", b"")
    assert cause in get_refusal(cli, format_items(item))


def test_a_long_drift_keeps_its_phase(cli):
    item = format_grating("phase: '${-360 * 4 * (t + 500)}'")
    simulate_text(cli, format_items(item, duration="4 frames", top="dither: false"))
    x = np.arange(-32, 32) + 0.5
    for index, frame in enumerate(replay_phases(cli)["test"]):
        expected = 0.5 + 0.25 * np.cos(2 * np.pi * (x / 32 - 4 * index / 60))
        assert convert_to_luminance(frame[128, 928:992]) == pytest.approx(expected, abs=0.004)


def test_a_column_takes_precedence_over_a_frame_variable(cli):
    session = "conditions: {target: [left], t: [0.25], index: [40]}, trials: 1"
    item = "shape: rectangle, size: $index px, luminance: $t, array: {count: 1, layout: grid}"
    simulate_text(
        cli, format_items(item, duration="2 frames", session=session, top="dither: false")
    )
    for frame in replay_phases(cli)["test"]:
        assert (abs(convert_to_luminance(frame) - 0.25) < 0.003).sum() == 40 * 40


def measure_ink(frame):
    """In black pixels."""
    return (1 - convert_to_luminance(frame) / convert_to_luminance(frame[0, 0])).sum()


def test_a_looming_text_keeps_its_ink_in_proportion(cli):
    item = "text: O, size: '${12 * 1.6^frame} px'"
    simulate_text(cli, format_items(item, duration="7 frames"))
    frames = replay_phases(cli)["test"]
    ink = np.array([measure_ink(frame) for frame in frames]) / 1.6 ** (2 * np.arange(7))
    assert ink == pytest.approx(ink[-1], rel=0.03)


def test_a_shrinking_image_does_not_alias(cli):
    stripes = np.tile(np.arange(240) % 2, (240, 1))
    Image.fromarray(255 * stripes.astype("u1")).save(cli.write("images/a.png", b""))
    cli.run("stimuli", "import", "images", "--name", "set")
    item = "random_image: set, size: '${100 - 17 * frame} px'"
    simulate_text(cli, format_items(item, duration="5 frames"))
    for frame in replay_phases(cli)["test"]:
        assert convert_to_luminance(frame[118:138, 950:970]) == pytest.approx(0.5, abs=0.04)


def test_a_font_file_is_replayed_from_the_study(cli):
    font = cli.write("fonts/a.ttf", SERIF_FONT)
    session = (
        r"conditions: {target: [left], face: ['fonts\a.ttf', DejaVu Serif, DejaVu Sans]}, trials: 3"
    )
    protocol = format_items(
        "text: g, size: 90 px, font: $face", duration="1 frame", session=session
    )
    rows = simulate_text(cli, protocol)
    font.unlink()
    frames = {row["face"]: replay_phases(cli, row["trial"])["test"][0] for row in rows}
    assert np.array_equal(frames[r"fonts\a.ttf"], frames["DejaVu Serif"])
    assert not np.array_equal(frames["DejaVu Sans"], frames["DejaVu Serif"])
    assert cli.json("verify")["passed"]


def test_a_movie_is_in_numeric_order_and_outlasts_additions_to_its_set(cli):
    def import_frames(directory, numbers):
        for number in numbers:
            path = cli.write(f"{directory}/clip/frame{number}.png", b"")
            Image.new("L", (8, 8), 20 * number).save(path)
        cli.run("stimuli", "import", directory, "--name", "movies", "--append")

    import_frames("first", [2, 9, 10])
    item = "sequence: {images: movies, where: {folder: clip}, duration: 2 frames, gap: 1 frame}"
    simulate_text(cli, format_items(item, duration="10 frames"))
    import_frames("second", [1, 11])
    shown = [convert_to_luminance(frame[128, 960]) for frame in replay_phases(cli)["test"]]
    expected = np.array([40, 40, 127.5, 180, 180, 127.5, 200, 200, 127.5, 127.5]) / 255
    assert shown == pytest.approx(expected, abs=0.004)


def test_an_array_is_the_same_in_each_phase_and_in_a_second_pass(cli):
    array = (
        "array: {count: 4, layout: random, min_distance: 40 px, seed: shared, "
        "variables: {shade: {choice: [0, 0.1, 0.9, 1], replacement: false}}}"
    )
    protocol = format_protocol(
        [f"{name}: {{shape: circle, luminance: $shade, {array}}}" for name in ("sample", "probe")],
        [format_flash("sample"), format_flash("probe", "probe")],
        top="dither: false",
    )
    simulate_text(cli, protocol + "  - {name: again, repeats: main, order: same}\n")
    cli.run("simulate", "p.yaml", "--observer", "s", status=None)
    first, second, *repeated = cli.export("--all")
    assert first["sample_x_px"] == first["probe_x_px"] != second["sample_x_px"]
    assert sorted(json.loads(first["sample_shade"])) == [0, 0.1, 0.9, 1]
    assert repeated[0]["sample_shade"] == first["sample_shade"]
    phases = replay_phases(cli)
    assert np.array_equal(phases["test"], phases["probe"])
    assert np.array_equal(phases["test"], replay_phases(cli, session=2)["test"])


def test_a_procedure_logs_the_count_that_was_shown(cli):
    item = "shape: rectangle, size: 4 px, placement: pixel, array: {count: $level, layout: grid}"
    session = (
        "conditions: {target: [left]}, trials: 3, "
        "procedure: {method: staircase, range: [2, 30], factor: 1.37, down: 1}"
    )
    rows = simulate_text(
        cli, format_items(item, duration="1 frame", session=session), "--accuracy", 1
    )
    assert [row["level"] for row in rows] == ["30", "22", "16"]
    assert measure_ink(replay_phases(cli, 3)["test"][0]) == pytest.approx(16 * 16)


def test_the_limits_of_phases_items_and_dots(cli):
    items = [f"i{i}: {{shape: rectangle, size: 2 px, at: [{i - 500} px, 0]}}" for i in range(999)]
    dots = ", ".join(f"[{i % 100 * 4} px, {10 + i // 100 * 4} px]" for i in range(2000))
    phases = [f"name: p{i}, duration: [1 frame, 2 frames], show: [i{i}]" for i in range(252)]
    phases += ["name: gap, duration: 1 frame", format_flash("i998, dots")]
    protocol = format_protocol([*items, f"dots: {{dots: [{dots}]}}"], phases)
    row, _ = simulate_text(cli, protocol)
    assert len(row["jittered_frames"].split()) == 252
    assert (row["valid"], row["stimulus_frames"]) == ("1", "1")
    assert cli.json("verify")["passed"]
    cli.write("p.yaml", format_protocol(items, [*phases, format_flash("i0", "extra")]))
    assert "256" in cli.fail("protocol", "check", "p.yaml")["message"]
