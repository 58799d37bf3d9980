"""The observer models' passes, against PyTorch and timm."""

import json
import subprocess

import numpy as np
import pytest

from support.cli import BUILD
from support.networks import (
    FILTER_BANK_MODELS,
    FIXTURES,
    ODD_TASK,
    PRETRAINED_FEATURE_COUNTS,
    compute_relative_error,
    make_model_inputs,
    make_random_weights,
    read_tensors,
    sample_elements,
    write_tensors,
)

TASKS = {"models": None, "odd_models": ODD_TASK}  # by the name of their fixture


def run_passes(directory, name, task, *network, noise_seed=0):
    """A seed other than 0 perturbs the images by a few units in the last place."""
    metadata = {"model": name} | ({"task": json.dumps(task)} if task else {})
    tensors = make_model_inputs(name, task)
    if noise_seed:
        noise = np.random.default_rng(noise_seed).normal(1, 3e-7, tensors["pictures"].shape)
        tensors["pictures"] *= noise.astype("f4")
    inputs = write_tensors(directory / "in", tensors, metadata=metadata)
    files = [inputs, directory / "out"]
    subprocess.run([BUILD / "tests/observer/model_passes", *files, *network], check=True)
    return {
        key: sample_elements(values) for key, values in read_tensors(directory / "out")[0].items()
    }


@pytest.mark.parametrize("name", [*FILTER_BANK_MODELS, "cnn"])
@pytest.mark.parametrize("fixture", TASKS)
def test_features_gradients_and_ten_steps_match_pytorch(tmp_path, name, fixture):
    expected = np.load(FIXTURES / f"{fixture}.npz")
    initial = make_model_inputs(name, TASKS[fixture])
    actual = run_passes(tmp_path, name, TASKS[fixture])
    assert len(actual) == (35 if name == "cnn" else 5)
    for key, values in actual.items():
        start = sample_elements(initial[key[8:]]) if key.startswith("trained.") else 0
        tolerance = 0.02 if key.startswith("trained.") and name == "cnn" else 1e-3
        assert (
            compute_relative_error(values - start, expected[f"{name}/{key}"] - start) < tolerance
        ), key


@pytest.mark.parametrize(
    ("name", "fixture", "precision", "tolerance"),
    [
        *(("resnet18", fixture, "float32", 1e-5) for fixture in TASKS),
        *((name, "models", "int16", 0.01) for name in PRETRAINED_FEATURE_COUNTS),
        ("vgg11", "odd_models", "int16", 0.01),
    ],
)
def test_pretrained_features_and_gradients_match_timm(
    tmp_path, name, fixture, precision, tolerance
):
    expected = np.load(FIXTURES / f"{fixture}.npz")
    shapes = json.loads(str(expected[f"{name}/shapes"]))
    network = write_tensors(tmp_path / "network", make_random_weights(shapes))
    # Where a ReLU's or a pool's inputs tie within rounding, the gradient has two right values. For
    # ResNet-18 and the odd task they differ by 1%, and the CPU's rounding selects one.
    for noise_seed in range(16):
        actual = run_passes(
            tmp_path, name, TASKS[fixture], network, precision, noise_seed=noise_seed
        )
        assert compute_relative_error(actual["features"], expected[f"{name}/features"]) < tolerance
        gradient_error = compute_relative_error(actual["gradients"], expected[f"{name}/gradients"])
        if gradient_error < 30 * tolerance:
            break
    network.unlink()
    assert gradient_error < 30 * tolerance
