"""Stereo modes and encodings, byte for byte against NumPy, as `replay` shows them."""

import numpy as np
import pytest
from PIL import Image

from support.replay import (
    STRIP_RIG,
    format_flash,
    format_protocol,
    read_flips,
    run_replay,
    use_strip_display,
)

WIDTH, HEIGHT = 1920, 256
UNDITHERED = "dither: false"
REC_709 = np.array([0.2126, 0.7152, 0.0722])
BACKGROUND = 32768 / 65535
RAMP = "ramp: {image: stimulus}"
RAMP_SESSION = "stimuli: ramp, trials: 1, balance: []"
RAMP_LEVELS = np.rint(np.linspace(0.45, 0.55, 512) * 65535).astype(np.uint16)

# Boxes of whole pixels: (eye, right, up, width, height, luminance).
BOXES = [("left", -40, 10, 20, 12, 0.9), ("right", 30, -20, 16, 8, 0.2), ("both", 0, 40, 6, 6, 0.1)]


def compute_drive(luminance):
    """By the table of an uncalibrated display."""
    entries = np.linspace(0, 1, 1024)
    return np.interp(luminance, entries, entries ** (1 / 2.2))


def compute_codes(luminance, max_code=255):
    return np.floor(compute_drive(luminance) * max_code + 0.5)


def prepare(cli, rig, items, show, duration="2 frames", **options):
    use_strip_display(cli)
    cli.write("study/rig.yaml", f"{STRIP_RIG}{rig}\n")
    cli.write("p.yaml", format_protocol(items, [format_flash(show, duration=duration)], **options))


def replay(cli, *arguments, **options):
    """The frames of the phase "test", from the stored mode alone."""
    prepare(cli, *arguments, **options)
    cli.run("simulate", "p.yaml", "--observer", "s", "--model", "blind")
    (cli.directory / "study" / "rig.yaml").unlink()
    cli.replay_directory = run_replay(cli)
    flips = read_flips(cli.replay_directory)
    return [frame.astype(int) for phase, frame in flips if phase == "test"]


def replay_boxes(cli, stereo, **options):
    items = [
        f"b{i}: {{dots: [[{x} px, {y} px]], size: [{width} px, {height} px], eye: {eye}, "
        f"luminance: {luminance}}}"
        for i, (eye, x, y, width, height, luminance) in enumerate(BOXES)
    ]
    return replay(cli, stereo, items, "b0, b1, b2", top=UNDITHERED, **options)


def render_views(width=WIDTH, height=HEIGHT):
    """The left and the right eye's luminances."""
    views = np.full((2, height, width), BACKGROUND)
    for eye, x, y, box_width, box_height, luminance in BOXES:
        left, top = (width - box_width) // 2 + x, (height - box_height) // 2 - y
        eyes = {"left": 0, "right": 1, "both": slice(2)}[eye]
        views[eyes, top : top + box_height, left : left + box_width] = luminance
    return views


def interleave_rows(even, odd):
    return np.where(np.arange(HEIGHT)[:, None] % 2 == 0, even, odd)


HALVES, STACKED, FULL = render_views(width=WIDTH // 2), render_views(height=128), render_views()
LAYOUTS = {
    "side-by-side": np.hstack(HALVES),
    "{mode: side-by-side, swap: true}": np.hstack(HALVES[::-1]),
    "{mode: side-by-side, mirror: both, offset: 30 px}": np.hstack(
        [np.roll(HALVES[0, :, ::-1], -30, 1), np.roll(HALVES[1, :, ::-1], 30, 1)]
    ),
    "{mode: side-by-side, mirror: right, offset: {left: [5 px, 7 px]}}": np.hstack(
        [np.roll(HALVES[0], (-7, 5), (0, 1)), HALVES[1, :, ::-1]]
    ),
    "top-bottom": np.vstack(STACKED),
    "rows": interleave_rows(*FULL),
    "{mode: rows, swap: true}": interleave_rows(*FULL[::-1]),
    "anaglyph": np.dstack([FULL[0], FULL[1], FULL[1]]),
    "{mode: anaglyph, colours: red-green, swap: yes}": np.dstack([FULL[1], FULL[0], 0 * FULL[0]]),
    "{mode: anaglyph, colors: {left: [0.4, 0, 0], right: [0, 0.2, 0.7]}}": np.dstack(
        [0.4 * FULL[0], 0.2 * FULL[1], 0.7 * FULL[1]]
    ),
}


@pytest.mark.parametrize("stereo", LAYOUTS)
def test_each_eye_gets_its_pixels(cli, stereo):
    frame = replay_boxes(cli, f"stereo: {stereo}")[0]
    assert np.array_equal(frame, compute_codes(LAYOUTS[stereo]))


@pytest.mark.parametrize("swap", [False, True])
def test_frame_sequential_eyes_follow_the_parity_of_the_refresh(cli, swap):
    stereo = f"stereo: {{mode: frame-sequential, swap: {swap}, blue_line: true}}"
    frames = replay_boxes(cli, stereo, duration="4 frames")
    rows = [row.split(",") for row in (cli.replay_directory / "frames.csv").read_text().split()]
    refreshes = [int(row[1]) for row in rows if row[4] == "test"]
    assert len(frames) == 4
    for refresh, frame in zip(refreshes, frames, strict=True):
        expected = compute_codes(FULL[refresh % 2 ^ swap])
        expected[-3:] = 255 * (np.arange(WIDTH) < WIDTH * (0.75 if refresh % 2 else 0.25))
        assert np.array_equal(frame, expected)


def decode_mono(frame):
    assert not frame[..., 2].any()
    return 256 * frame[..., 0] + frame[..., 1]


def test_crosstalk_is_canceled(cli):
    item = "b: {dots: [[0, 0]], size: 20 px, luminance: 0.75, eye: left}"
    rig = "stereo: {mode: side-by-side, crosstalk: 0.1}\nencoding: mono++"
    codes = decode_mono(replay(cli, rig, [item], "b", top=UNDITHERED)[0])[128, [480, 1440]]
    contrasts = (codes / 65535) ** 2.2 / 0.5 - 1
    assert contrasts == pytest.approx([0.50505, -0.05051], abs=1e-4)


def replay_ramp(cli, rig, top=UNDITHERED):
    """Returns the frame, and the luminances that it should show."""
    path = cli.write("ramp/manifest.csv", "file,target\nramp.png,left\n").with_name("ramp.png")
    Image.fromarray(np.tile(RAMP_LEVELS, (64, 1))).save(path)
    cli.run("stimuli", "import", "ramp", "--name", "ramp")
    frame = replay(cli, rig, [RAMP], "ramp", session=RAMP_SESSION, top=top)[0]
    luminance = np.full((HEIGHT, WIDTH), BACKGROUND)
    luminance[96:160, 704:1216] = RAMP_LEVELS / 65535
    return frame, luminance


def assert_nearest_codes(codes, luminance):
    """Allows for a tie in single precision."""
    assert np.abs(codes - compute_drive(luminance) * 65535).max() < 0.51


def test_mono_plus_has_the_high_byte_in_red_and_encodes_the_patch(cli):
    frame, luminance = replay_ramp(cli, "encoding: mono++\nphotodiode: {size: 8 px}")
    luminance[:8, :8] = 1
    assert_nearest_codes(decode_mono(frame), luminance)


def test_color_plus_has_high_bytes_in_even_columns(cli):
    item = "b: {dots: [[1 px, 0]], size: 20 px, color: [0.1, 0.6, 0.9]}"
    top = f"{UNDITHERED}\nbackground: 0.25"
    frame = replay(cli, "encoding: color++\nphotodiode: {size: 7 px}", [item], "b", top=top)[0]
    light = np.full((HEIGHT, WIDTH, 3), 16384 / 65535)
    light[118:138, 951:971] = [0.1, 0.6, 0.9]
    light[:7, :7] = 1
    assert_nearest_codes(256 * frame[:, ::2] + frame[:, 1::2], light[:, ::2])


def test_pseudo_gray_takes_the_triple_of_the_nearest_luminance(cli):
    frame, luminance = replay_ramp(cli, "encoding: pseudo-gray")
    raised = np.array([[0, 0, 0], [0, 0, 1], [1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, 0]])
    triples = (np.arange(256)[:, None, None] + raised).reshape(-1, 3)
    errors = np.abs(compute_drive(luminance[128, :, None]) * 255 - triples @ REC_709)
    is_tie = np.diff(np.sort(errors)[:, :2])[:, 0] < 1e-3
    assert np.array_equal(frame[128, ~is_tie], triples[errors.argmin(1)][~is_tie])
    assert len(np.unique(frame[128], axis=0)) > 6 * np.ptp(frame[128, :, 1])


def test_dithered_pseudo_gray_is_unbiased(cli):
    frame, luminance = replay_ramp(cli, "encoding: pseudo-gray", top="dither: true")
    errors = (frame @ REC_709 - compute_drive(luminance) * 255)[96:160, 704:1216]
    assert abs(errors.mean()) < 0.005
    assert np.abs(errors).max() < 0.44


@pytest.mark.parametrize(
    ("rig", "cause"),
    [
        ("stereo: sideways", "frame-sequential"),
        ("stereo: {swap: true}", "mode"),
        ("stereo: {mode: rows, blue_line: true}", "blue_line"),
        ("stereo: {mode: side-by-side, offset: 1 deg}", "offset"),
        ("stereo: {mode: side-by-side, mirror: left, crosstalk: 0.1}", "crosstalk"),
        ("stereo: {mode: anaglyph, colors: {left: [1, 1, 0], right: [0, 1, 1]}}", "colors"),
        ("stereo: anaglyph\nencoding: mono++", "anaglyph"),
        ("encoding: color++\nbits: 10", "bits"),
    ],
)
def test_contradictory_rig_files_are_refused(cli, rig, cause):
    prepare(cli, rig, ["b: {dots: [[0, 0]]}"], "b")
    message = cli.fail("protocol", "check", "p.yaml")["message"]
    assert "rig.yaml:" in message
    assert cause in message


GRATING = "gabor: {contrast: 0.3, wavelength: 3 px, orientation: 90}, size: 30 px"
CROSSTALK = "stereo: {mode: rows, crosstalk: 0.2}"


@pytest.mark.parametrize(
    ("rig", "settings", "cause"),
    [
        ("", "dots: [[0, 0]], eye: left", "set 'stereo'"),
        ("", 'dots: [[0, 0]], disparity: "${10 * t} px"', "set 'stereo'"),
        ("stereo: anaglyph", "text: A, color: red", "anaglyph"),
        ("encoding: mono++", 'dots: [[0, 0]], color: [0, "${t}", 0]', "mono++"),
        ("stereo: rows", GRATING, "Nyquist"),
        ("stereo: rows", "noise: {contrast: 0.1}, size: 30 px", "grain"),
        ("encoding: color++", "dots: [[0, 0]], size: [1 px, 9 px]", "color++"),
        (CROSSTALK, "dots: [[0, 0]], size: 9 px, luminance: 1, eye: right", "crosstalk"),
        (CROSSTALK, "dot_field: {count: 9}, size: 99 px, disparity: 2 px", "crosstalk"),
    ],
)
def test_what_a_mode_cannot_show_is_refused(cli, rig, settings, cause):
    prepare(cli, rig, [f"b: {{{settings}}}"], "b")
    assert cause in cli.fail("protocol", "check", "p.yaml")["message"]


def test_crosstalk_allows_what_stays_in_range(cli):
    grating = "gabor: {contrast: 0.78, wavelength: 16 px, orientation: %d}, size: 64 px, eye: %s"
    items = [f"a: {{{grating % (45, 'left')}}}", f"b: {{{grating % (-45, 'right')}}}"]
    prepare(cli, CROSSTALK, [*items, "c: {dots: [[0, 0]], size: 8 px}"], "a, b, c")
    cli.run("protocol", "check", "p.yaml")
    prepare(cli, CROSSTALK, [item.replace("0.78", "0.82") for item in items], "a, b")
    assert "crosstalk" in cli.fail("protocol", "check", "p.yaml")["message"]


def test_a_frame_sequential_stimulus_needs_a_refresh_for_each_eye(cli):
    prepare(cli, "stereo: frame-sequential", [f"b: {{{GRATING}}}"], "b", duration="1 frame")
    assert "frame-sequential" in cli.fail("protocol", "check", "p.yaml")["message"]


def test_both_eyes_see_each_sample_of_frame_sequential_noise(cli):
    item = "b: {noise: {contrast: 0.1, dynamic: true}, size: 32 px}"
    frames = replay(cli, "stereo: frame-sequential", [item], "b", "4 frames", top=UNDITHERED)
    assert [np.array_equal(frames[i], frames[i + 1]) for i in range(3)] == [True, False, True]
