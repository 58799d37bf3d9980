"""`stimuli embed` and `stimuli masks`, and the generators that they read."""

import signal
from hashlib import sha256

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import correlate

from support.cli import ROOT
from support.networks import (
    FIXTURES,
    GAN_SHAPES,
    compute_relative_error,
    make_embedding_inputs,
    make_generator_weights,
    read_tensors,
    write_tensors,
)
from support.screen import wait_until
from support.seamless_gan import make_seamless_weights
from support.synthesis import read_stimuli, run_tensor_program, write_image

EMBED = ["stimuli", "embed", "--name", "set", "--generator", "g", "--steps", 2]
ARC_COUNT = 32


@pytest.fixture
def generator(cli):
    return write_tensors(cli.directory / "g", make_generator_weights(2, 1))


def compute_mean_std(stimuli):
    """Of pixels from 0 to 1."""
    return np.mean([stimulus.levels.std() / 255 for stimulus in stimuli.values()])


def compute_hog_loss(image, contour):
    def apply_kernel(values, kernel):
        return correlate(values, np.array(kernel, float), mode="constant")

    def compute_histograms(values):
        sobel = np.outer([1, 2, 1], [-1, 0, 1]) / 4
        x, y = apply_kernel(values, sobel), apply_kernel(values, sobel.T)
        angles = np.arange(8) * np.pi / 8
        projections = [np.abs(x * np.cos(angle) + y * np.sin(angle)) for angle in angles]
        threshold = np.cos(np.pi / 8)
        votes = np.maximum(projections - threshold * np.sqrt(x**2 + y**2 + 1e-3), 0)
        return apply_kernel(votes / (1 - threshold), [np.outer([1, 2, 1], [1, 2, 1]) / 16])

    weights = apply_kernel(contour, [[1, 1, 1], [1, 2, 1], [1, 1, 1]]) / 10
    return (weights * (compute_histograms(image) - compute_histograms(contour)) ** 2).sum()


# Quantization flips a few ReLUs, and Adam's first steps depend on the gradient's sign, so the int16
# trajectory drifts from the reference.
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("int16", 0.2)])
@pytest.mark.parametrize("name", GAN_SHAPES)
@pytest.mark.parametrize("suffix", ["", "_seamless"])
def test_ten_steps_of_plain_descent_match_pytorch(tmp_path, name, suffix, precision, tolerance):
    expected = np.load(FIXTURES / f"embed_{name}{suffix}.npz")
    inputs = make_embedding_inputs(*GAN_SHAPES[name]) | {"contour": expected["contour"]}
    if suffix:
        inputs |= make_seamless_weights(*GAN_SHAPES[name])
    actual, _ = run_tensor_program("embed_steps", tmp_path, inputs, precision)
    initial = inputs["latents"]
    assert (
        compute_relative_error(actual["latents"] - initial, expected["latents"] - initial)
        < tolerance
    )
    assert np.abs(actual["images"] - expected["pictures"]).mean() < 20 * tolerance
    assert actual["losses"] == pytest.approx(expected["errors"], rel=max(tolerance, 0.02))


def test_pixels_depend_only_on_seed_and_index(cli, generator):
    cli.run(*EMBED, "--exemplars", 26)
    expected = read_stimuli(cli)
    assert len({stimulus.pgm for stimulus in expected.values()}) == ARC_COUNT * 26

    cli.run(*EMBED, "--exemplars", 3, "--study", "extended", "--threads", 1)
    assert cli.json(*EMBED, "--exemplars", 26, "--study", "extended")["added"] == ARC_COUNT * 23
    assert read_stimuli(cli, study="extended") == expected

    for shard in "123":
        cli.run(*EMBED, "--exemplars", 26, "--study", shard, "--shard", f"{shard}/3")
    shards = [read_stimuli(cli, study=shard) for shard in "123"]
    assert sum(map(len, shards)) == len(expected)
    assert shards[0] | shards[1] | shards[2] == expected


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_job_resumes(cli, generator, signal_number):
    masks = ["stimuli", "masks", "--name", "set", "--generator", "g", "--threads", 1, "--count"]
    cli.run(*masks, 1)
    process = cli.start(*masks, 1000000)
    wait_until(lambda: cli.count("stimuli") > 1, "the first commit")
    process.process.send_signal(signal_number)
    process.finish(1 if signal_number == signal.SIGINT else -signal_number)
    count = len(read_stimuli(cli)) + 30
    assert cli.json(*masks, count)["added"] == 30
    cli.run(*masks, count, "--study", "uninterrupted")
    assert read_stimuli(cli) == read_stimuli(cli, study="uninterrupted")


def test_set_keeps_its_generation_parameters(cli, generator):
    cli.run(*EMBED, "--exemplars", 1, "--seed", 7)
    fields = read_stimuli(cli)["top_-3_0001.png"].fields
    assert fields["generator"] == sha256(generator.read_bytes()).hexdigest()
    assert (fields["seed"], fields["curvature"], fields["exemplar"]) == ("7", "-0.231", "1")
    assert cli.json(*EMBED, "--exemplars", 2)["seed"] == 7
    cli.add_stimulus_set("imported")
    for options, parameter in [
        (["--seed", 8], "seed"),
        (["--plain"], "method"),
        (["--steps", 3], "steps"),
        (["--name", "imported"], "generator"),
    ]:
        error = cli.fail(*EMBED, "--exemplars", 3, *options)
        assert error["code"] == "conflict"
        assert parameter in error["message"]
    assert len(read_stimuli(cli)) == ARC_COUNT * 2


def test_set_of_another_generator_extends_only_with_that_file(cli, generator):
    masks = ["stimuli", "masks", "--name", "set", "--count"]
    cli.run(*masks, 1, "--generator", "g")
    error = cli.fail(*masks, 2)
    assert error["code"] == "conflict"
    assert "--generator" in error["message"]
    assert sha256(generator.read_bytes()).hexdigest() in error["message"]
    assert cli.json(*masks, 2, "--generator", "g")["added"] == 1


def test_drawing_is_embedded_and_its_stored_loss_is_correct(cli):
    corner = np.zeros((32, 32))
    corner[0, 3:12] = corner[:9, 3] = 1  # at the edge, to exercise the zero padding
    write_image(cli, "light/Corner.png", np.dstack([corner * 255] * 3))
    write_image(cli, "dark/Corner.png", np.dstack([240 - corner * 200] * 3))
    embed = ["stimuli", "embed", "--exemplars", 4, "--seed", 1, "--contours"]
    cli.run(*embed, "light", "--name", "set")
    cli.run(*embed, "dark/Corner.png", "--name", "dark")
    cli.run(*embed, "light", "--name", "initial", "--steps", 0)
    assert read_stimuli(cli) == read_stimuli(cli, "dark")
    initial_stimuli = read_stimuli(cli, "initial")
    for file, stimulus in read_stimuli(cli).items():
        loss = compute_hog_loss(stimulus.levels / 255, corner)
        assert stimulus.target == "corner"
        assert float(stimulus.fields["error"]) == pytest.approx(loss, rel=1e-3)
        assert loss < 0.9 * compute_hog_loss(initial_stimuli[file].levels / 255, corner)

    write_image(cli, "light/Corner.png", corner.T * 255)
    error = cli.fail(*embed, "light", "--name", "set")
    assert error["code"] == "conflict"
    assert "contour" in error["message"]


def test_contours_are_read_in_every_format_and_omitted_ones_are_named(cli, generator):
    for name in ["a.png", "b.tif", "c.bmp", ".d.png"]:
        write_image(cli, f"contours/{name}", np.eye(32) * 255)
    assert ".d.png" in cli.run(*EMBED, "--contours", "contours", "--exemplars", 1)
    assert sorted(stimulus.target for stimulus in read_stimuli(cli).values()) == ["a", "b", "c"]


def test_manifest_gives_contours_their_targets_and_columns(cli, generator):
    write_image(cli, "contours/a.png", np.eye(32) * 255)
    cli.write("contours/manifest.csv", "file,target,kind\na.png,Left,line\n")
    cli.run(*EMBED, "--contours", "contours", "--exemplars", 1)
    stimulus = read_stimuli(cli)["a_0001.png"]
    assert stimulus.target == "left"
    assert (stimulus.fields["target"], stimulus.fields["kind"]) == ("Left", "line")
    cli.run("stimuli", "export", "set", "--out", "exported")
    header = (cli.directory / "exported/manifest.csv").read_text().splitlines()[0]
    assert header.split(",").count("target") == 1

    cli.write("contours/manifest.csv", "file,target,kind\na.png,LEFT,line\n")
    assert cli.json(*EMBED, "--contours", "contours", "--exemplars", 2)["added"] == 1


def test_file_name_with_decomposed_accent_gives_a_composed_target(cli, generator):
    write_image(cli, "Carre\u0301.png", np.eye(32) * 255)
    cli.run(*EMBED, "--contours", "Carre\u0301.png", "--exemplars", 1)
    assert [stimulus.target for stimulus in read_stimuli(cli).values()] == ["carr\u00e9"]


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ({"a.png": np.zeros((32, 32))}, "blank"),
        ({"a.png": np.eye(48, 64) * 255}, "64 x 48"),
        ({"a.png": np.eye(32) * 255, "a.bmp": np.eye(32) * 255}, "'a'"),
    ],
    ids=["blank", "size", "duplicate-name"],
)
def test_invalid_contours_are_refused(cli, generator, images, cause):
    for name, levels in images.items():
        write_image(cli, f"contours/{name}", levels)
    message = cli.fail(*EMBED, "--contours", "contours", "--exemplars", 1)["message"]
    assert "a.png" in message
    assert cause in message


def test_default_method_preserves_contrast_and_plain_descent_raises_it(cli):
    def embed_arcs(name, *options):
        summary = cli.json(
            "stimuli", "embed", "--name", name, "--exemplars", 1, "--seed", 1, *options
        )
        return compute_mean_std(read_stimuli(cli, name)), summary["mean_error"]

    initial_contrast, initial_loss = embed_arcs("initial", "--steps", 0)
    contrast, loss = embed_arcs("natural", "--steps", 60)
    plain_contrast, _ = embed_arcs("plain", "--plain", "--steps", 60)
    assert contrast == pytest.approx(initial_contrast, rel=0.1)
    assert loss < initial_loss / 2
    assert plain_contrast > 1.1 * initial_contrast


@pytest.mark.parametrize("dtype", ["F64", "F16", "BF16"])
def test_weights_of_other_dtypes_give_the_same_pixels(cli, dtype):
    # Multiples of 1/32 are exact in every dtype.
    weights = {
        name: np.round(values * 32) / 32 for name, values in make_generator_weights(2, 3).items()
    }
    pixels = {}
    for name in ("F32", dtype):
        write_tensors(cli.directory / name, weights, name)
        cli.run("stimuli", "masks", "--name", name, "--generator", name, "--seed", 1, "--count", 2)
        pixels[name] = [stimulus.pgm for stimulus in read_stimuli(cli, name).values()]
    assert pixels[dtype] == pixels["F32"]


def test_generator_trained_in_pytorch_loads(cli, shared):
    weights = shared / "starter/generator-n64.safetensors"
    cli.run("stimuli", "masks", "--name", "set", "--generator", weights, "--count", 100)
    # The RMS contrast of PyTorch's own samples, from -1 to 1.
    assert 2 * compute_mean_std(read_stimuli(cli)) == pytest.approx(0.40, abs=0.04)


@pytest.mark.parametrize(
    ("changed_tensors", "cause"),
    [
        ({"bn1.bias": None}, "bn1.bias"),
        ({"up1.weight": np.zeros((8, 4, 3, 3))}, "up1.weight"),
        ({"up3.weight": np.zeros((2, 2, 2, 2))}, "up3.weight"),
        ({"up4.weight": np.zeros((1, 1, 2, 2))}, "up4.weight"),
        ({"fc.bias": np.full(128, np.nan)}, "NaN"),
        ({"bn2.running_var": -np.ones(2)}, "bn2.running_var"),
        ({"generator.up3.weight": np.zeros((2, 1, 2, 2))}, "checkpoint"),
    ],
)
def test_invalid_weights_are_refused(cli, changed_tensors, cause):
    tensors = make_generator_weights(2, 1) | changed_tensors
    present = {name: values for name, values in tensors.items() if values is not None}
    write_tensors(cli.directory / "g", present)
    assert cause in cli.fail(*EMBED, "--exemplars", 1)["message"]


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:100], "truncated"),
        (lambda data: b"PK\x03\x04" + data, "safetensors"),
        (lambda data: data.replace(b"[128, 128]", b"[128, 999]"), "fc.weight"),
    ],
    ids=["data", "header", "zip", "shape"],
)
def test_corrupt_weights_file_is_refused(cli, generator, corrupt, cause):
    generator.write_bytes(corrupt(generator.read_bytes()))
    assert cause in cli.fail(*EMBED, "--exemplars", 1)["message"]


def test_contact_sheet_has_rows_by_target_and_columns_by_curvature(cli, generator):
    cli.run(*EMBED, "--exemplars", 1)
    assert cli.json("stimuli", "sheet", "set", "--out", "s.png")["shown"] == ARC_COUNT
    sheet = np.asarray(Image.open(cli.directory / "s.png").convert("L"))
    last_cell = sheet[-98:-2:3, -98:-2:3]
    np.testing.assert_equal(last_cell, read_stimuli(cli)["top_4_0001.png"].levels)
    assert cli.fail("stimuli", "sheet", "set", "--out", "s.png")["code"] == "exists"
    cli.add_stimulus_set("wide", 3, shape=(100, 300))
    assert cli.json("stimuli", "sheet", "wide", "--out", "wide.png")["shown"] == 3


def test_contact_sheet_does_not_group_by_contour_hash(cli, generator):
    write_image(cli, "lines/falling.png", np.eye(32) * 255)
    write_image(cli, "lines/rising.png", np.eye(32)[::-1] * 255)
    cli.run(*EMBED, "--contours", "lines", "--exemplars", 12)
    assert cli.json("stimuli", "sheet", "set", "--out", "s.png")["shown"] == 24


def test_model_card_matches_the_shipped_generator():
    weights = ROOT / "stimuli/generator.safetensors"
    model_card = (ROOT / "stimuli/README.md").read_text()
    assert sha256(weights.read_bytes()).hexdigest() in model_card
    assert f"{int(read_tensors(weights)[1]['cycles']):,}" in model_card
