"""How items are drawn and combined, as `replay` shows it; and what is refused as unshowable."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from reference.render_numpy import Canvas, convert_to_codes, convert_to_luminance
from support.cli import replace_all
from support.replay import (
    STRIP_CENTER,
    format_flash,
    format_protocol,
    get_refusal,
    replay_phases,
    simulate_text,
)

GRAY = round(convert_to_codes(0.5))
UNDITHERED = "dither: false"
GABOR = "g: {gabor: {contrast: 0.3, wavelength: 16 px, sigma: 16 px}}"


def compute_gabor(contrast, up_px=0, orientation=0):
    right, up = np.arange(1920) - 959.5, 127.5 - np.arange(256)[:, None] - up_px
    across = right * np.cos(np.radians(orientation)) - up * np.sin(np.radians(orientation))
    return contrast * np.exp(-(right**2 + up**2) / (2 * 16**2)) * np.cos(2 * np.pi * across / 16)


def draw_once(cli, items, show, top=UNDITHERED):
    simulate_text(cli, format_protocol(items, [format_flash(show)], top=top))
    return replay_phases(cli)["test"][0]


def test_patterns_add(cli):
    gabors = {
        "up": (0.8, 48, 0),
        "down": (0.8, -48, 0),
        "faint": (0.05, 0, 0),
        "left": (0.4, 0, 45),
        "right": (0.4, 0, -45),
        "pedestal": (0.4, 0, 0),
    }
    items = [
        f"{name}: {{gabor: {{contrast: {contrast}, wavelength: 16 px, sigma: 16 px, "
        f"orientation: {orientation}}}, at: [0, {up} px]}}"
        for name, (contrast, up, orientation) in gabors.items()
    ]
    shows = ["up, down, faint", "faint, up, down", "left, right", "pedestal, faint"]
    simulate_text(
        cli, format_protocol(items, [format_flash(s, f"p{i}") for i, s in enumerate(shows)])
    )
    phases = replay_phases(cli)
    for index, show in enumerate(shows):
        contrast = sum(compute_gabor(*gabors[name]) for name in show.split(", "))
        assert np.abs(phases[f"p{index}"][0] - convert_to_codes(0.5 + 0.5 * contrast)).max() < 1.05


def test_text_covers_by_its_ink_alone(cli):
    letters = [("E", 0), ("O", 32), ("O", -32)]
    items = [
        f"t{index}: {{text: {letter}, size: 40 px, at: [0, {up} px], luminance: 0.2}}"
        for index, (letter, up) in enumerate(letters)
    ]
    frame = draw_once(cli, [GABOR, *items], "g, t0, t1, t2")
    canvas = Canvas((0, 1920), (0, 256), 0.5)
    canvas.pixels += 0.5 * compute_gabor(0.3)
    for letter, up in letters:
        canvas.draw_character("over", STRIP_CENTER - [0, up], 40, letter, 0.2)
    assert np.abs(frame - convert_to_codes(canvas.pixels)).max() < 1


@pytest.mark.parametrize("word", ["Ễ", "قَلَمٍ", "j̣̣̣"])
def test_accents_are_not_cut_off(cli, word):
    items = [
        f'bare: {{text: "{word}", size: 60 px}}',
        f'padded: {{text: " \\n{word}\\n ", size: 60 px}}',
    ]
    phases = [format_flash("bare", "bare"), format_flash("padded", "padded")]
    simulate_text(cli, format_protocol(items, phases))
    frames = replay_phases(cli)
    assert np.count_nonzero(frames["bare"][0] == 0) > 50
    assert np.array_equal(frames["bare"][0], frames["padded"][0])


def test_the_target_is_drawn_as_typed(cli):
    protocol = format_protocol(
        ["t: {text: $target, size: 40 px, luminance: 0.2}"], [format_flash("t")]
    )
    changes = ("left: left, right: right", "c: c, h: h", "[left, right]", "[H]")
    rows = simulate_text(cli, replace_all(protocol, *changes))
    canvas = Canvas((0, 1920), (0, 256), 0.5)
    canvas.draw_character("over", STRIP_CENTER, 40, "H", 0.2)
    assert np.abs(replay_phases(cli)["test"][0] - convert_to_codes(canvas.pixels)).max() < 1
    assert {(row["target"], row["target_text"]) for row in rows} == {("h", "H")}


def test_long_text_breaks_between_words_only(cli):
    word = "H" * 40
    frame = draw_once(cli, [f"t: {{text: {word} {word}, size: 50 px}}"], "t")
    rows = np.flatnonzero((frame != GRAY).any(axis=1))
    first, second = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    ink = [(0.5 - convert_to_luminance(frame[line])).clip(0.01).sum() for line in (first, second)]
    assert ink[0] == pytest.approx(ink[1], rel=0.02)


@pytest.mark.parametrize(("column_count", "row_count"), [(100, 1), (1, 18)])
def test_every_letter_of_a_long_text_is_drawn(cli, column_count, row_count):
    text = "\\n".join(["H" * column_count] * row_count)
    frame = draw_once(cli, [f't: {{text: "{text}", size: 12 px}}'], "t")
    assert ndimage.label(frame != GRAY, np.ones((3, 3)))[1] == column_count * row_count


def test_an_empty_cell_shows_nothing_or_is_named(cli):
    cli.write("c.csv", "target,prime,cue,x\nleft,table,dot,1\nright,,,\n")
    items = ["t: {text: $prime}", "dot: {dots: [[0, 50 px]]}"]
    protocol = format_protocol(
        items, [format_flash("t, $cue")], "conditions: c.csv, repetitions: 1"
    )
    message = get_refusal(cli, protocol.replace("$prime}", "$prime, at: [$x px, 0]}"))
    assert ("c.csv:3" in message, "'x'" in message) == (True, True)
    rows = simulate_text(cli, protocol)
    is_blank = {
        row["target"]: np.ptp(replay_phases(cli, row["trial"])["test"][0]) == 0 for row in rows
    }
    assert is_blank == {"left": False, "right": True}


@pytest.mark.parametrize(("period", "width"), [(2, 500), (3, 500), (6, 1000), (2, 128)])
def test_a_shrunk_image_does_not_alias(cli, period, width):
    stripes = np.tile(np.arange(width) % period < period // 2, (width, 1))
    Image.fromarray(255 * stripes.astype("u1")).save(cli.write("images/a.png", b""))
    cli.write("images/manifest.csv", "file,target\na.png,left\n")
    cli.run("stimuli", "import", "images", "--name", "set")
    session = "stimuli: set, trials: 1, balance: []"
    simulate_text(
        cli, format_protocol(["s: {image: stimulus, size: 64 px}"], [format_flash("s")], session)
    )
    shown = convert_to_luminance(replay_phases(cli)["test"][0][96:160, 928:992])
    assert shown.mean() == pytest.approx(stripes.mean(), abs=0.004)
    assert np.ptp(shown[:, 2:-2]) < 0.02


def test_a_contrast_under_one_code_is_dithered(cli):
    item = "g: {gabor: {contrast: 0.004, wavelength: 16 px}, size: 256 px}"
    protocol = format_protocol([item], [format_flash("g", duration="4 frames")])
    assert "dither" in get_refusal(cli, protocol + UNDITHERED)
    simulate_text(cli, protocol)
    mean = convert_to_luminance(replay_phases(cli)["test"]).mean(axis=(0, 1))
    carrier = np.cos(2 * np.pi * (np.arange(256) - 127.5) / 16)
    assert 2 * (mean[832:1088] / 0.5 - 1) @ carrier / 256 == pytest.approx(0.004, rel=0.03)
    # The box shows no pedestal against its surround.
    assert (mean[832:1088].mean(), mean[:800].mean()) == pytest.approx((0.5, 0.5), abs=5e-5)


def test_a_dot_moves_by_fractions_of_a_pixel(cli):
    frame = draw_once(cli, ["d: {dots: [[0.3 px, -0.15 px]], size: 2.5 px, luminance: 1}"], "d")
    light = (convert_to_luminance(frame) - convert_to_luminance(GRAY))[120:136, 952:968]
    offsets = np.arange(16) - 7.5
    assert light.sum() == pytest.approx(0.5 * 2.5**2, rel=0.01)
    centroid = (light.sum(0) @ offsets / light.sum(), light.sum(1) @ offsets / light.sum())
    assert centroid == pytest.approx((0.3, 0.15), abs=0.05)


@pytest.mark.parametrize("dynamic", [False, True])
def test_noise_is_white_and_gaussian(cli, dynamic):
    item = (
        f"n: {{noise: {{contrast: 0.2, grain: 2 px, dynamic: {dynamic}}}, size: [800 px, 200 px]}}"
    )
    simulate_text(
        cli, format_protocol([item], [format_flash("n", duration="3 frames")], top=UNDITHERED)
    )
    frames = [*replay_phases(cli)["test"], replay_phases(cli, trial=2)["test"][0]]
    boxes = [convert_to_luminance(frame[28:228, 560:1360]) / 0.5 - 1 for frame in frames]
    assert np.array_equal(boxes[0], boxes[1]) != dynamic
    grains = boxes[0][::2, ::2]
    assert np.array_equal(boxes[0], np.kron(grains, np.ones((2, 2))))
    assert (grains.mean(), grains.std()) == pytest.approx((0, 0.2), abs=0.004)
    assert np.mean((grains / grains.std()) ** 4) == pytest.approx(3, abs=0.1)
    later = [box[::2, ::2] for box in boxes[1 if dynamic else 3 :]]
    for other in (np.roll(grains, 1, 0), np.roll(grains, 1, 1), *later):
        assert abs(np.corrcoef(grains.ravel(), other.ravel())[0, 1]) < 0.02


def test_a_simulated_gabor_is_round_on_a_wide_screen(cli):
    cli.write("wide.yaml", "width: 530 mm\nheight: 298 mm\ndistance: 57 cm\n")
    item = "g: {gabor: {contrast: 0.9, frequency: 0.02, sigma: 1 deg}}"
    simulate_text(
        cli, format_protocol([item], [format_flash("g")], top=UNDITHERED), "--rig", "wide.yaml"
    )
    frame = replay_phases(cli)["test"][0]
    rows, columns = np.nonzero(frame > 225)
    assert (frame.shape, abs(np.ptp(rows) - np.ptp(columns)) <= 1) == ((1080, 1920), True)


@pytest.mark.parametrize(
    ("items", "top", "cause"),
    [
        ([GABOR], "background: 0.8", "clipped"),
        ([GABOR], "background: 0", "background"),
        (
            [GABOR.replace("0.3", "0.6"), GABOR.replace("0.3", "0.6").replace("g:", "h:", 1)],
            "",
            "clipped",
        ),
        (["d: {dots: [[0, 0]], size: 40 px, luminance: 1}", GABOR], "", "clipped"),
        ([GABOR.replace("wavelength: 16", "wavelength: 2")], "", "wavelength"),
        ([GABOR.replace("wavelength: 16", "wavelength: 2.01")], "", "wavelength"),
        ([GABOR.replace("sigma: 16", "sigma: 0.2")], "", "sigma"),
        ([GABOR.replace("}}", "}, at: [0, 100 px]}")], "", "does not fit"),
        (["t: {text: aりんご}"], "", "U+308A"),
        (["t: {text: a}"], "instructions: पानी", "U+092A"),
        ([f"t: {{text: {'W' * 40}, size: 60 px}}"], "", "does not fit"),
        (["d: {dots: [[0, 0]], luminance: 0.501}"], "", "dither"),
    ],
)
def test_what_cannot_be_shown_is_refused(cli, items, top, cause):
    names = ", ".join(item.split(":")[0] for item in items)
    assert cause in get_refusal(cli, format_protocol(items, [format_flash(names)], top=top))


def test_a_wavelength_of_two_pixels_is_shown_where_it_samples_its_peaks(cli):
    frame = draw_once(
        cli, ["g: {gabor: {contrast: 0.5, wavelength: 2 px, phase: 90}, size: 20 px}"], "g"
    )
    assert convert_to_luminance(frame[128, 958:962]) == pytest.approx([0.25, 0.75] * 2, abs=0.004)


def test_an_error_in_a_later_session_is_refused_before_the_first(cli):
    protocol = format_protocol(
        [GABOR.replace("0.3", "$c")],
        [format_flash("g")],
        "conditions: {target: left, c: 0.5}, trials: 1",
    )
    later = "  - {name: later, conditions: {target: left, c: [0.5, 1.5]}, trials: 1}\n"
    assert "gabor.contrast is 1.5" in get_refusal(cli, protocol + later)


def test_fixation_stays_up_without_feedback(cli):
    protocol = format_protocol(["f: {dots: [[0, 0]], size: 4 px}", GABOR], [format_flash("g, f")])
    changes = (
        "1 frame}",
        "1 frame, show: [f]}",
        "response}",
        "response, show: [f]}",
        "trials: 2",
        "trials: 600",
    )
    rows = simulate_text(cli, replace_all(protocol, *changes))
    for timed_out in "01":
        trial = next(row["trial"] for row in rows if row["timed_out"] == timed_out)
        phases = replay_phases(cli, trial)
        assert ("end" in phases) == (timed_out == "1")
        assert {frame[128, 960] for frames in phases.values() for frame in frames} == {0}
