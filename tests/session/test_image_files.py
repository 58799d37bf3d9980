"""Images in colour, from a set or from files beside the protocol, as `replay` shows them."""

import numpy as np
import pytest
from PIL import Image

from image.test_color_images import decode_srgb
from support.replay import format_flash, format_protocol, get_refusal, replay_phases, simulate_text

RGBA = np.random.default_rng(0).integers(0, 256, (20, 30, 4), np.uint8)
BOX = np.s_[118:138, 945:975]
UNDITHERED = "dither: false"


def save_image(cli, name, pixels):
    Image.fromarray(pixels).save(cli.write(name, b""))


def assert_shows(frame, light):
    assert np.abs(frame - 255 * light ** (1 / 2.2)).max() < 1.05


def test_a_transparent_stimulus_is_composited_in_linear_light(cli):
    pixels = np.maximum(RGBA, 30)
    save_image(cli, "set/a.png", pixels)
    cli.write("set/manifest.csv", "file,target\na.png,left\n")
    cli.run("stimuli", "import", "set", "--name", "set", "--encoding", "srgb")
    items = ["under: {dots: [[0, 0]], size: 60 px, luminance: 0.8}", "a: {image: stimulus}"]
    session = "stimuli: set, trials: 1, balance: []"
    protocol = format_protocol(items, [format_flash("under, a")], session, UNDITHERED)
    simulate_text(cli, protocol, "--model", "blind")
    alpha = pixels[..., 3:] / 255
    expected = alpha * decode_srgb(pixels[..., :3]) + (1 - alpha) * 0.8
    assert_shows(replay_phases(cli)["test"][0][BOX], expected)


def test_shrinking_does_not_bleed_the_color_of_transparent_pixels(cli):
    pixels = np.zeros((40, 60, 4), np.uint8)
    pixels[:, ::2], pixels[:, 1::2] = (255, 0, 0, 255), (0, 255, 0, 0)
    save_image(cli, "a.png", pixels)
    item = "a: {image: a.png, size: 30 px}"
    simulate_text(cli, format_protocol([item], [format_flash("a")], top=UNDITHERED))
    assert_shows(replay_phases(cli)["test"][0][BOX][:, 1:-1], np.array([0.75, 0.25, 0.25]))


def test_files_that_a_column_names_are_stored_with_the_study(cli):
    pixels = {"left": np.maximum(RGBA[..., :3], 30), "right": np.maximum(RGBA[..., 1:], 30)}
    for name, values in pixels.items():
        save_image(cli, f"faces/{name}.png", values)
    phase = "name: test, duration: 1 frame, show: [a]"
    protocol = format_protocol(['a: {image: "faces/${target}.png"}'], [phase], top=UNDITHERED)
    rows = simulate_text(cli, protocol)
    (cli.directory / "faces").rename(cli.directory / "moved")
    for trial, row in enumerate(rows, 1):
        frame = replay_phases(cli, trial)["test"][0]
        assert_shows(frame[BOX], decode_srgb(pixels[row["target"]]))


def test_an_untagged_gray_file_is_linear_unless_it_is_said_to_be_srgb(cli):
    save_image(cli, "a.png", np.full((20, 30), 64, np.uint8))
    items = ["a: {image: a.png}", "b: {image: a.png, encoding: srgb, at: [0, 50 px]}"]
    simulate_text(cli, format_protocol(items, [format_flash("a, b")], top=UNDITHERED))
    frame = replay_phases(cli)["test"][0]
    assert_shows(frame[[128, 78], 960], np.array([64 / 255, decode_srgb(np.array(64))]))


@pytest.mark.parametrize("name", ["missing.png", "corrupt.png"])
def test_an_unreadable_file_is_refused_by_name(cli, name):
    cli.write("corrupt.png", b"\x89PNG and no more")
    assert name in get_refusal(cli, format_protocol([f"a: {{image: {name}}}"], [format_flash("a")]))
