"""`gan train`, `gan evaluate` and `gan sweep`, on narrow networks."""

import json
import signal

import numpy as np
import pytest
from PIL import Image

from support.networks import make_generator_weights, read_tensors, write_tensors
from support.synthesis import make_cifar_records

TRAIN = ["gan", "train", "cifar", "--width", 2, "--out"]


@pytest.fixture
def held_out_images(cli):
    """Fills the directory "cifar", and returns its test images as [count, 3, 32, 32]."""
    held_out = make_cifar_records(40, 1)
    cli.write("cifar/data_batch_1.bin", make_cifar_records(100, 0).tobytes())
    cli.write("cifar/test_batch.bin", held_out.tobytes())
    return held_out[:, 1:].reshape(-1, 3, 32, 32)


pytestmark = pytest.mark.usefixtures("held_out_images")


def read_weights(cli, name):
    tensors, _ = read_tensors(cli.directory / name)
    return {key: values.tobytes() for key, values in tensors.items()}


def read_cycle_count(cli, name):
    return int(read_tensors(cli.directory / name)[1]["cycles"])


@pytest.mark.parametrize("method", ["paper", "seamless"])
def test_resumed_run_equals_uninterrupted_run_at_any_thread_count(cli, method):
    cli.run(*TRAIN, "whole", "--method", method, "--cycles", 4, "--seed", 3)
    cli.run(*TRAIN, "parts", "--method", method, "--cycles", 2, "--seed", 3, "--threads", 1)
    assert read_weights(cli, "parts") != read_weights(cli, "whole")
    summary = cli.json("gan", "train", "cifar", "--out", "parts", "--cycles", 4, "--threads", 3)
    assert [cycle for cycle, _, _ in summary["history"]] == [2, 4]
    assert summary["method"] == method
    assert read_weights(cli, "parts") == read_weights(cli, "whole")
    assert read_weights(cli, "parts.checkpoint") == read_weights(cli, "whole.checkpoint")


def test_checkpoint_without_a_method_resumes_as_the_papers(cli):
    cli.run(*TRAIN, "whole", "--cycles", 2)
    cli.run(*TRAIN, "parts", "--cycles", 1)
    tensors, metadata = read_tensors(cli.directory / "parts.checkpoint")
    del metadata["method"]
    write_tensors(cli.directory / "parts.checkpoint", tensors, metadata=metadata)
    cli.run(*TRAIN, "parts", "--cycles", 2)
    assert read_weights(cli, "parts") == read_weights(cli, "whole")


def test_seamless_training_accepts_blank_images_and_a_width_of_one(cli):
    cli.write("blank/data_batch_1.bin", bytes(100 * 3073))
    cli.run(
        "gan", "train", "blank", "--method", "seamless", "--width", 1, "--cycles", 2, "--out", "g"
    )
    assert (
        cli.json("stimuli", "masks", "--name", "set", "--generator", "g", "--count", 2)["added"]
        == 2
    )


def test_interrupt_saves_the_current_cycle(cli):
    process = cli.start(*TRAIN, "g", "--every", 2, "--json")
    process.wait_for("checkpoint")
    process.process.send_signal(signal.SIGINT)
    process.finish(1)
    error = json.loads(process.output)["error"]
    assert error["code"] == "canceled"
    assert f"cycle {read_cycle_count(cli, 'g.checkpoint')};" in error["message"]


def test_color_run_writes_pytorch_shapes_and_color_samples(cli):
    summary = cli.json(*TRAIN, "out/g.safetensors", "--cycles", 1, "--colour")
    assert (summary["channels"], summary["cycles"]) == (3, 1)
    tensors, _ = read_tensors(cli.directory / "out/g.safetensors")
    expected_shapes = {name: values.shape for name, values in make_generator_weights(2, 3).items()}
    assert {name: values.shape for name, values in tensors.items()} == expected_shapes
    samples = np.asarray(Image.open(cli.directory / "out/g.png"))
    assert (samples[..., 0] != samples[..., 1]).mean() > 0.5


def test_divergence_keeps_the_last_checkpoint(cli):
    cli.run(*TRAIN, "g", "--cycles", 1)
    before = [read_weights(cli, name) for name in ("g", "g.checkpoint")]
    error = cli.fail(*TRAIN, "g", "--cycles", 9, "--every", 1, "--rate", 100)
    assert "diverged" in error["message"]
    assert "--rate" in error["message"]
    assert [read_weights(cli, name) for name in ("g", "g.checkpoint")] == before


def test_files_of_another_run_are_not_overwritten(cli):
    cli.run(*TRAIN, "g", "--cycles", 1)
    before = read_weights(cli, "g")
    for option in [["--seed", 5], ["--width", 3], ["--colour"], ["--method", "seamless"]]:
        error = cli.fail("gan", "train", "cifar", "--out", "g", *option)
        assert error["code"] == "conflict"
        assert option[0] in error["message"]
    cli.write("cifar/data_batch_2.bin", make_cifar_records(5, 2).tobytes())
    error = cli.fail(*TRAIN, "g")
    assert error["code"] == "conflict"
    assert "images" in error["message"]
    (cli.directory / "g.checkpoint").unlink()
    assert cli.fail(*TRAIN, "g")["code"] == "exists"
    assert read_weights(cli, "g") == before


@pytest.mark.parametrize("widths", ["4,2", "2,2", "0", "2,x", "1025"])
def test_invalid_widths_are_refused(cli, widths):
    error = cli.fail("gan", "sweep", "cifar", "--out", "out", "--widths", widths, status=2)
    assert "--widths" in error["message"]


def compute_neighbor_differences(images):
    """By the size of the cells whose border lies between the two pixels."""
    vertical = np.abs(np.diff(images, axis=1)).mean((0, 2))
    horizontal = np.abs(np.diff(images, axis=2)).mean((0, 1))
    means = (vertical + horizontal) / 2
    borders = {"8": means[7::8], "4": means[3::8], "2": means[1::4], "within": means[::2]}
    return {name: values.mean() for name, values in borders.items()}


def compute_third_differences(levels):
    """By the size of the cells whose border lies between the middle two of four pixels."""
    vertical = np.abs(np.diff(levels, 3, axis=1)).mean((0, 2))
    horizontal = np.abs(np.diff(levels, 3, axis=2)).mean((0, 1))
    means = (vertical + horizontal) / 2
    borders = {"8": means[6::8], "4": means[2::8], "2": means[::4], "within": means[1::2]}
    return {name: values.mean() for name, values in borders.items()}


def test_evaluate_measures_seams_and_smooth_regions(cli):
    """The images are ramps, with a step at each 8-pixel border and noise in the lower half."""
    random = np.random.RandomState(0)
    columns = np.arange(32)
    levels = np.tile(columns + 20 * (columns // 8), (40, 32, 1))
    levels[:, 16:] += random.randint(0, 8, (40, 16, 32))
    records = np.hstack([np.zeros((40, 1)), *[levels.reshape(40, -1)] * 3])
    cli.write("cifar/test_batch.bin", records.astype("u1").tobytes())
    write_tensors(cli.directory / "g", make_generator_weights(2, 1))
    actual = cli.json("gan", "evaluate", "cifar", "g", "--critic-steps", 1)["held_out"]
    assert actual["third_differences"] == pytest.approx(compute_third_differences(levels), rel=1e-3)
    windows = np.lib.stride_tricks.sliding_window_view(levels, (4, 4), (1, 2))
    is_smooth = windows.var((3, 4), ddof=1) < 4 - 1e-9
    assert actual["smooth_fraction"] == pytest.approx(is_smooth.mean())


def fit_spectral_slope(images):
    window = np.sin(np.pi * (np.arange(32) + 0.5) / 32) ** 2
    centered = images - images.mean((1, 2), keepdims=True)
    power = (np.abs(np.fft.fft2(centered * np.outer(window, window))) ** 2).mean(0)
    radii = np.hypot(*np.meshgrid(*[np.fft.fftfreq(32, 1 / 32)] * 2)).round()
    frequencies = range(2, 15)
    radial_means = [power[radii == frequency].mean() for frequency in frequencies]
    return np.polyfit(np.log(frequencies), np.log(radial_means), 1)[0]


def test_evaluate_measures_the_images_and_selects_the_closer_generator(cli, held_out_images):
    near, far = make_generator_weights(2, 1), make_generator_weights(3, 1)
    near["up3.weight"] *= 0.1
    far["up3.bias"] += 2
    for name, tensors in {"near": near, "far": far}.items():
        write_tensors(cli.directory / name, tensors)
    summary = cli.json("gan", "evaluate", "cifar", "far", "near", "--critic-steps", 6)
    assert summary["best"] == "near"
    assert [row["width"] for row in summary["generators"]] == [3, 2]

    gray = held_out_images.mean(1) / 127.5 - 1
    actual = summary["held_out"]
    assert actual["rms_contrast"] == pytest.approx(gray.std((1, 2), ddof=1).mean(), rel=1e-3)
    assert actual["steps"] == pytest.approx(compute_neighbor_differences(gray), rel=1e-3)
    assert actual["spectral_slope"] == pytest.approx(fit_spectral_slope(gray), rel=1e-3)
