"""The pixels and the times of a window on Xvfb, measured from outside the program."""

import csv
import io
import itertools
import subprocess

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates

from support.cli import BUILD, ROOT, replace_all
from support.monitors import crt
from support.screen import wait_until

PATCH = np.s_[:64, :64]


def upsample_image(pixels, height, width):
    rows = (np.arange(height) + 0.5) * pixels.shape[0] / height - 0.5
    columns = (np.arange(width) + 0.5) * pixels.shape[1] / width - 0.5
    return map_coordinates(
        pixels / 255, np.meshgrid(rows, columns, indexing="ij"), order=1, mode="nearest"
    )


def convert_to_codes(table, luminance, bits):
    return np.interp(luminance, np.linspace(0, 1, len(table)), table) * (2**bits - 1)


def render_arc_screen(image=None, right=0, down=0):
    """Luminances of the arc experiment's screen, from the paper's description."""
    luminance = np.full((480, 640), 0.5)
    if image is not None:
        luminance[208:272, 288:352] = upsample_image(image, 64, 64)
    for row, column in itertools.product((11, 20), repeat=2):
        y, x = 208 + 2 * row + down, 288 + 2 * column + right
        luminance[y - 1 : y + 3, x - 1 : x + 3] = 0
        luminance[y : y + 2, x : x + 2] = 1
    return luminance


@pytest.mark.parametrize("screen", [{"bits": 8}, {"bits": 10}], indirect=True, ids=str)
def test_framebuffer_equals_a_cpu_rendering(cli, screen):
    (stimulus,), (mask,) = (
        cli.add_stimulus_set(name, 1).values() for name in ("embedded", "masks")
    )
    table = cli.calibrate()
    text = (ROOT / "protocols" / "arcs.yaml").read_text().split("sessions:")[0]
    text = replace_all(
        text, "800 ms", "200 ms", "100 ms", "200 ms", "1 s", "5 s", "[target] ", "[] "
    )
    cli.write(
        "quick.yaml",
        text + "sessions: [{name: a, trial: masked, stimuli: embedded, trials: 99, reuse: yes}]",
    )
    screens = {
        "fixation": render_arc_screen(),
        "stimulus": render_arc_screen(stimulus),
        "mask": render_arc_screen(mask),
    }
    screens["jump"] = render_arc_screen(down=-4)
    for right, down in itertools.product(range(-2, 3), repeat=2):
        screens[f"jiggle {right} {down}"] = render_arc_screen(None, right, down)
    expected = {
        name: convert_to_codes(table, luminance, screen.bits) for name, luminance in screens.items()
    }
    for name, codes in expected.items():
        codes[PATCH] = (2**screen.bits - 1) * (name == "stimulus")

    cli.start_session()
    screen.wait_for_stimulus()
    seen, responses = set(), itertools.cycle(["left", "up"])

    def has_seen_all_phases():
        frame = screen.frame()
        errors = {
            name: np.abs(frame - codes)[200:280, 280:360].max() for name, codes in expected.items()
        }
        name = min(errors, key=errors.get)
        # Half a code is the rounding. Frames that match nothing are torn by this reading of them.
        if np.abs(frame - expected[name]).max() < 0.55:
            seen.add(name.split()[0])
            if name == "mask":
                screen.press(next(responses))
                wait_until(
                    lambda: screen.words[215, 295] == screen.words[400, 400], "the mask's offset"
                )
        return len(seen) == 5

    wait_until(has_seen_all_phases, "every phase")


def test_size_in_degrees_with_non_square_pixels(cli, screen):
    cli.write("study/rig.yaml", "width: 32 cm\nheight: 200 mm\ndistance: 57 cm\n")
    cli.prepare(
        "pictures",
        "tall",
        "size: 64 px",
        "size: 4 deg, at: [5 deg, 1 cm]",
        "50 ms",
        "5 s",
        "trials: 4",
        "trials: 1, balance: []",
    )
    (image,) = cli.add_stimulus_set("tall", 1, shape=(7, 5)).values()
    cli.start_session()
    screen.wait_for_stimulus()
    width = round(2 * 570 * np.tan(np.radians(2)) * 640 / 320)
    height = round(2 * 570 * np.tan(np.radians(2 * 7 / 5)) * 480 / 200)
    left, top = (
        round(320 + 570 * np.tan(np.radians(5)) * 2 - width / 2),
        round(240 - 24 - height / 2),
    )
    luminance = np.full((480, 640), 0.5)
    luminance[top : top + height, left : left + width] = upsample_image(image, height, width)
    luminance[PATCH] = 1
    wait_until(
        lambda: np.abs(screen.frame() - convert_to_codes(cli.table, luminance, 8)).max() < 0.55,
        "the image",
    )


def test_dither_resolves_a_sixteenth_of_a_step(cli, screen):
    # 17 bands of a 16-bit image, whose luminances span one 8-bit step of the CRT.
    steps = (np.linspace(186, 187, 17) / 255) ** 2.2
    cli.prepare(
        "pictures",
        "bands",
        "size: 64 px",
        "",
        "50 ms",
        "20 s",
        "trials: 4",
        "trials: 1, balance: []",
        "items:",
        "dither: yes\nitems:",
    )
    cli.write("bands/manifest.csv", "file,target\nbands.png,left")
    bands = np.tile(np.repeat(np.round(steps * 65535), 30), (300, 1)).astype(np.uint16)
    Image.fromarray(bands).save(cli.directory / "bands" / "bands.png")
    cli.run("stimuli", "import", "bands", "--name", "bands")
    cli.env["FAKEVSYNC_HZ"] = "30"
    cli.start_session()
    screen.wait_for_stimulus()
    frames = {}
    wait_until(
        lambda: frames.setdefault((f := screen.frame()).tobytes(), f) is f and len(frames) == 4,
        "new noise",
    )
    luminance = crt(np.array(list(frames.values())) / 255)
    means = luminance[:, 90:390, 65:575].reshape(4, 300, 17, 30).mean((0, 1, 3))
    sixteenth = (crt(187 / 255) - crt(186 / 255)) / 16
    assert np.abs(means - (1.39 + 105.51 * steps)).max() < sixteenth / 3
    assert np.all(np.diff(means) > sixteenth / 2)
    assert abs(luminance[:, 400:].mean() - (1.39 + 105.51 / 2)) < sixteenth / 3
    noise = luminance[0, 90:390, 305:335] - means[8]
    assert abs(np.corrcoef(noise[:, 1:].ravel(), noise[:, :-1].ravel())[0, 1]) < 0.05


def run_under_blackbox(cli, screen, trials, *arguments):
    """Runs a command beside the software photodiode and key presser, and returns their rows."""
    command = [BUILD / "tests/support/blackbox", screen.file, str(trials), "1", "10", "150"]
    with subprocess.Popen(command, env=cli.env, stdout=subprocess.PIPE, text=True) as blackbox:
        try:
            cli.run(*arguments, "--photodiode", "--skip-intro")
            return list(csv.DictReader(io.StringIO(blackbox.communicate(timeout=5)[0])))
        finally:
            blackbox.kill()


@pytest.mark.parametrize("hz", [60, 0])
def test_demo_log_matches_the_blackbox(cli, screen, hz):
    cli.env["FAKEVSYNC_HZ"] = str(hz)
    observations = run_under_blackbox(cli, screen, 4, "demo", "--trials", 4)
    rows = cli.export("--all")
    assert len(rows) == 4
    assert [row["response"] for row in rows] == [entry["key"] for entry in observations]
    assert {(row["demo"], row["flip_clock"]) for row in rows} == {
        ("1", "swap-estimate" if hz else "timer")
    }
    assert all(row["random_images"] and "calibration" in row["overrides"] for row in rows)
    response_times = cli.sql("SELECT response_ns FROM trials ORDER BY trial")
    valid_trials = [
        (row, {name: int(value) for name, value in entry.items() if name != "key"}, response_ns)
        for row, entry, (response_ns,) in zip(rows, observations, response_times, strict=True)
        if row["valid"] == "1"
    ]
    assert valid_trials
    # Each logged time belongs to the same refresh as the observed one.
    period_ns = 1e9 / 60
    for row, observed, response_ns in valid_trials:
        assert row["stimulus_frames"] == "6"
        assert round((observed["offset_ns"] - observed["onset_ns"]) / period_ns) == 6
        assert round((int(row["onset_ns"]) - observed["onset_ns"]) / period_ns) == 0
        assert round((response_ns - observed["key_ns"]) / period_ns) == 0
    assert cli.export() == []
