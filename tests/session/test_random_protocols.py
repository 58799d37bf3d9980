"""In every valid trial of random protocols, the replayed frames are what the export says.

The expected frames are drawn in NumPy from the exported values, which it never rounds.
"""

import itertools
import json
import os

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import pdist

from reference import render_numpy
from reference.color_numpy import Display, decode_srgb
from reference.items_numpy import ItemCanvas, is_image, is_pattern, rotate_clockwise
from support.color_monitors import GAMMAS, ColorMonitor, Light, format_spectra
from support.random_protocols import (
    COURSES,
    DOT_ALGORITHMS,
    FONTS,
    FRAME_MS,
    IMAGE_FILES,
    INPUTS,
    MOVIE_LENGTH,
    TRIAL_COUNT,
    create_protocol,
    list_settings,
    map_settings,
)
from support.replay import STRIP_RIG, read_flips, run_replay, use_strip_display

# Twelve groups have each kind of item twice. tools/stress runs more.
GROUP_SIZE = 5
GROUP_COUNT = 48 if "TACHISTO_TEST_EVERY_PROTOCOL" in os.environ else 12
STEREO_GROUP_PERIOD = 4
CALIBRATED_GROUP_PERIOD = 3


def parse_length(text):
    return float(text.split()[0])


def compute_eye_shift(disparity_px, eye):
    """In pixels to the right."""
    return disparity_px / (2 if eye == "left" else -2)


def find_array_offset(array, name, row, index):
    """As right + 1j * up."""
    count = array["count"]
    if array["layout"] == "ring":
        offset = array["radius"] * np.exp(2j * np.pi * index / count)
    elif array["layout"] == "grid":
        spacing_x, spacing_y = array["spacing"]
        offset = (index % 2 - 0.5) * spacing_x + 1j * (
            (count - 1) // 2 / 2 - index // 2
        ) * spacing_y
    else:
        points = np.array([json.loads(row[f"{name}_{axis}_px"]) for axis in "xy"]).T
        assert len(points) == count
        assert abs(points).max() <= parse_length(array["size"]) / 2
        assert pdist(points).min() >= parse_length(array["min_distance"]) - 1e-3
        offset = points[index] @ [1, 1j]
    return rotate_clockwise(offset, array["rotation"])


def list_texts(sequence):
    return sequence["texts"].split() if isinstance(sequence["texts"], str) else sequence["texts"]


def count_steps(item):
    sequence = item.get("sequence", {"count": 1})
    return len(list_texts(sequence)) if "texts" in sequence else sequence.get("count", MOVIE_LENGTH)


def find_step(item, frame):
    """None in a gap."""
    if "sequence" not in item:
        return 0
    duration, gap = (int(parse_length(item["sequence"][key])) for key in ("duration", "gap"))
    step, elapsed = divmod(frame, duration + gap)
    return step % count_steps(item) if elapsed < duration else None


def is_moving(item):
    settings = list_settings([item.get(key) for key in ("at", "rotation", "array")])
    return any(setting.source in (COURSES | INPUTS).keys() - {"index"} for setting in settings)


def uses_inputs(protocol):
    return any(setting.source in INPUTS for setting in list_settings(protocol))


class ExpectedFrame:
    """One eye's view on one refresh of the phase `test`."""

    def __init__(self, protocol, row, frame, images, view, display):
        self.row, self.frame, self.images = row, frame, images
        self.eye, self.center = view
        self.phase = map_settings(protocol["trials"]["plain"][1], lambda setting: setting.read(row))
        self.seed = int(row["stimulus_seed"])
        self.frame_seed, right, down = render_numpy.derive_frame_draws(
            self.seed, 1 + frame, round(self.phase.get("jiggle", 0))
        )
        self.shift = np.dot(self.phase["shift"], [1, 1j]) + right - 1j * down
        self.pattern_indices = itertools.count()
        self.random_hashes = iter(row["random_images"].split())
        columns = int(self.center[0]) - 128, int(self.center[0]) + 128
        self.canvas = ItemCanvas(columns, (0, 256), protocol["background"], display)
        for name, item in protocol["items"].items():
            self.draw_item(name, item)

    def list_images(self, item):
        """One for each step."""
        if "encoding" in item:
            return [self.images[item["image"], item["encoding"]]]
        if "image" in item:
            return [self.images[self.row["stimulus"]]]
        if "random_image" in item:
            return [self.images[next(self.random_hashes)]]
        movie = [self.images[f"masks/{step}.png"] for step in range(MOVIE_LENGTH)]
        assert all(self.images[next(self.random_hashes)] is image for image in movie)
        return movie

    def draw_item(self, name, item):
        images = self.list_images(item) if is_image(item) else [None] * count_steps(item)
        step = find_step(item, self.frame)
        for index in range(item.get("array", {"count": 1})["count"]):
            pattern_indices = [next(self.pattern_indices) for _ in images if is_pattern(item)]
            values = map_settings(item, lambda s, index=index: s.read(self.row, self.frame, index))
            if step is None or values.get("eye", "both") not in ("both", self.eye):
                continue
            if "texts" in values.get("sequence", {}):
                values["text"] = list_texts(values["sequence"])[step]
            offset = np.dot(values["at"], [1, 1j]) + self.shift
            if "array" in values:
                offset += find_array_offset(values["array"], name, self.row, index)
            options = {"image": images[step], "is_moving": is_moving(item)}
            if "noise" in values:
                pattern_seed = render_numpy.derive_pattern_seed(self.seed, 1, pattern_indices[step])
                options["noise_seeds"] = pattern_seed, self.frame_seed
            self.draw_element(values, offset, options)

    def draw_element(self, values, offset, options):
        size = np.ones(2) * values.get("size", 8 * values.get("gabor", {}).get("sigma", 0))
        size += 2 * values["outline"] if "dots" in values else 0
        for dot in values.get("dots", [["0", "0"]]):
            dot_offset = np.dot([parse_length(length) for length in dot], [1, 1j])
            position = offset + rotate_clockwise(dot_offset, values.get("rotation", 0))
            center = self.center + [position.real, -position.imag]
            if values["placement"] == "pixel" and "text" not in values:
                size = np.round(size)
                center = np.floor(center - size / 2 + 0.5) + size / 2
            center[0] += compute_eye_shift(values.get("disparity", 0), self.eye)
            self.canvas.draw_element(values, center, size, **options)


def list_views(is_stereo):
    """Each eye, and the center of its view."""
    columns = {"left": 480.0, "right": 1440.0} if is_stereo else {"both": 960.0}
    return [(eye, np.array([column, 128.0])) for eye, column in columns.items()]


def check_frame(protocol, row, index, frame, images, views, display):
    frame = np.atleast_3d(frame)
    expected = np.full((*frame.shape[:2], 3), protocol["background"])
    tolerance = np.zeros((*frame.shape[:2], 1))
    for view in views:
        canvas = ExpectedFrame(protocol, row, index, images, view, display).canvas
        columns = slice(canvas.x_edges[0], canvas.x_edges[-1])
        expected[:, columns], tolerance[:, columns, 0] = canvas.pixels, canvas.tolerance
    # Most pixels are the background, and converting them would take most of the time.
    is_drawn = (expected != protocol["background"]).any(2) | (tolerance[..., 0] > 0)
    errors = np.abs(frame - display.convert_to_codes(np.ones(3) * protocol["background"])).max(2)
    low, high = (
        display.convert_to_codes(expected[is_drawn] + sign * tolerance[is_drawn])
        for sign in (-1, 1)
    )
    errors[is_drawn] = np.maximum(low - frame[is_drawn], frame[is_drawn] - high).max(1)
    worst = np.unravel_index(errors.argmax(), errors.shape)
    # Dither moves a pixel by under one code.
    assert errors[worst] <= 1.02, (protocol["name"], index, worst)


def find_dots(light, background):
    """The centers of the dots, as right + 1j * up, and the light that each adds."""
    ink = light - background
    ink *= abs(ink) > 0.02
    labels, count = ndimage.label(ink, np.ones((3, 3)))
    indices = range(1, count + 1)
    centers = np.reshape(ndimage.center_of_mass(abs(ink), labels, indices), (-1, 2))
    return centers @ [-1j, 1], ndimage.sum_labels(ink, labels, indices)


def check_dot_polarity(item, background, inks):
    field = item["dot_field"]
    if len(inks) < field["count"]:
        return  # Two dots touch.
    area = field["dot_size"] ** 2 * (np.pi / 4 if field["dot_shape"] == "circle" else 1)
    assert abs(inks) == pytest.approx(area * (item["luminance"] - background), rel=0.1)
    assert np.sum(inks < 0) == (field["count"] // 2 if field["polarity"] == "mixed" else 0)


def remove_center_disparity(field, dots, eye):
    """Drops the dots near the central disc's edge, where a small error changes the result."""
    if "center_size" not in field:
        return dots
    radius = field["center_size"] / 2
    inner = dots[abs(dots) < radius - 0.5]
    x = inner.real - compute_eye_shift(field["center_disparity"], eye)
    half_chord = np.sqrt(radius**2 - inner.imag**2)
    has_wrapped = abs(x) > half_chord - 0.5
    x = (x + half_chord) % (2 * half_chord) - half_chord
    is_certain = ~has_wrapped | ((abs(x) < half_chord - 0.5) & (abs(inner.imag) < 0.7 * radius))
    return np.r_[(x + 1j * inner.imag)[is_certain], dots[abs(dots) > radius + 0.5]]


def count_matches(positions, dots):
    return np.sum(abs(positions[:, None] - dots).min(1, initial=np.inf) < 0.15)


def check_dot_motion(field, radius, before, after):
    """`coherence` of the dots take the signal step, unless they wrap, touch or expire."""
    frame_count = DOT_ALGORITHMS[field["algorithm"]]
    step = np.copysign(frame_count * field["speed"] * FRAME_MS / 1000, field["coherence"])
    moved = before + step * np.exp(1j * np.radians(field["direction"]))
    signal_count = round(abs(field["coherence"]) * field["count"])
    touching_count = 2 * (2 * field["count"] - len(before) - len(after))
    matched_count = count_matches(moved, after)
    moves_noise = field["algorithm"] in ("brownian", "random-direction")
    # A noise dot that moves takes the signal's step by chance, in up to 5% of its updates.
    assert matched_count <= signal_count + 2 * moves_noise
    if "lifetime" in field:
        return
    assert matched_count >= signal_count - touching_count - np.sum(abs(moved) > radius - 0.2)
    if moves_noise:
        inner = before[abs(before) < radius - abs(step) - 0.2]
        has_moved = abs(abs(inner[:, None] - after) - abs(step)).min(1) < 0.15
        assert np.sum(~has_moved) <= touching_count


def check_dot_field(protocol, row, frames, views):
    shift = [setting.value for setting in protocol["trials"]["plain"][1]["shift"]]
    histories = []
    for eye, center in views:
        history = []
        histories.append(history)
        for index, frame in enumerate(frames):
            item = map_settings(protocol["items"]["i0"], lambda s, i=index: s.read(row, i))
            column = int(center[0])
            dots, inks = find_dots(frame[:, column - 128 : column + 128], protocol["background"])
            if item.get("eye", "both") not in ("both", eye):
                assert len(dots) == 0
                continue
            dots -= np.dot(np.add(item["at"], shift), [1, 1j]) + 127.5 * (1 - 1j)
            dots -= compute_eye_shift(item.get("disparity", 0), eye)
            field, radius = item["dot_field"], parse_length(item["size"]) / 2
            assert 0 < len(dots) <= field["count"]
            assert abs(dots).max() <= radius + 0.2
            check_dot_polarity(item, protocol["background"], inks)
            dots = remove_center_disparity(field, dots, eye)
            history.append(dots)
            if index >= (lag := DOT_ALGORITHMS[field["algorithm"]]):
                check_dot_motion(field, radius, history[index - lag], dots)
    if len(histories) == 2 and all(histories):
        for left, right in zip(*histories, strict=True):
            # Each merged pair loses two matches.
            lost_count = 2 * (2 * field["count"] - len(left) - len(right))
            assert count_matches(left, right) >= field["count"] - lost_count


def write_image_files(cli):
    """Returns their light by name and encoding."""
    rng = np.random.default_rng(1)
    images = {}
    for name, mode in IMAGE_FILES.items():
        pixels = rng.integers(120, 190, (*rng.integers(9, 120, 2), len(mode)), np.uint8)
        pixels[..., 3:] = rng.integers(0, 256, pixels[..., 3:].shape)
        Image.fromarray(pixels.squeeze()).save(cli.directory / name)
        images[name, "linear"] = pixels / 255
        images[name, "srgb"] = np.dstack([decode_srgb(pixels[..., :3]), pixels[..., 3:] / 255])
    return images


def calibrate_in_color(cli):
    monitor = ColorMonitor()
    cli.run("calibrate", "fit", cli.write("readings.csv", format_spectra(monitor)))
    lights = [
        Light(spectrum, monitor.observers) for spectrum in [*monitor.primaries.T, monitor.black]
    ]
    xyz, lms = np.transpose([(light.xyz, light.lms) for light in lights], (1, 2, 0))
    return Display(xyz, lms, GAMMAS)


def import_images(cli):
    """Returns their light by hash, and by path."""
    rng = np.random.default_rng(0)
    for name in ("pictures", "masks"):
        for index in range(MOVIE_LENGTH):
            pixels = rng.integers(85, 170, rng.integers(9, 120, 2), np.uint8)
            Image.fromarray(pixels).save(cli.write(f"{name}/{index}.png", b""))
        rows = [f"{index}.png,{target}\n" for index, target in enumerate(["left", "right"] * 2)]
        cli.write(f"{name}/manifest.csv", "file,target\n" + "".join(rows))
        cli.run("stimuli", "import", name, "--name", name)
    images = {}
    for digest, name, file in cli.sql(
        "SELECT hash, name, file FROM stimuli JOIN images ON images.id = image_id "
        "JOIN stimulus_sets ON stimulus_sets.id = set_id"
    ):
        path = f"{name}/{file}"
        images[digest] = images[path] = np.asarray(Image.open(cli.directory / path)) / 255
    return images


def check_trial(protocol, row, flips, images, views, display):
    frames = [frame for phase, frame in flips if phase == "test"]
    duration_ms = protocol["trials"]["plain"][1]["duration"].read(row)
    assert len(frames) == round(duration_ms / FRAME_MS) == int(row["stimulus_frames"])
    if "dot_field" in protocol["items"]["i0"]:
        lights = [(np.atleast_3d(frame) / 255) ** display.gammas for frame in frames]
        check_dot_field(protocol, row, [light.mean(2) for light in lights], views)
        return
    for index, frame in enumerate(frames):
        check_frame(protocol, row, index, frame, images, views, display)


@pytest.mark.parametrize("group", range(GROUP_COUNT))
def test_replayed_frames_are_the_exported_values(cli, group):
    use_strip_display(cli)
    is_stereo = group % STEREO_GROUP_PERIOD == 1
    cli.write("study/rig.yaml", STRIP_RIG + "stereo: side-by-side\n" * is_stereo)
    cli.write(FONTS[1], (render_numpy.FONT_DIRECTORY / FONTS[1]).read_bytes())
    images = import_images(cli) | write_image_files(cli)
    is_calibrated = group % CALIBRATED_GROUP_PERIOD == 2
    display = calibrate_in_color(cli) if is_calibrated else Display()
    refused_count = 0
    seeds = range(group * GROUP_SIZE, (group + 1) * GROUP_SIZE)
    for seed in seeds:
        protocol, text = create_protocol(seed, is_stereo, is_calibrated)
        path = cli.write(f"{protocol['name']}.yaml", text)
        outcome = cli.json("simulate", path, "--observer", "s", "--accuracy", 0.6, status=None)
        if "error" in outcome:
            assert "clipped" in outcome["error"]["message"], text
            refused_count += 1
            continue
        selection = "--observer", "s", "--protocol", protocol["name"]
        rows = cli.export(*selection)
        inputs = cli.export(*selection, "--format", "frames") if uses_inputs(protocol) else []
        assert len(rows) == TRIAL_COUNT
        directory = run_replay(cli, f"1-{rows[-1]['trial']}", protocol=protocol["name"])
        for row in rows:
            flips = read_flips(directory / f"trial-{int(row['trial']):04}")
            row["inputs"] = [entry for entry in inputs if entry["trial"] == row["trial"]]
            check_trial(protocol, row, flips, images, list_views(is_stereo), display)
    assert refused_count <= len(seeds) // 2
