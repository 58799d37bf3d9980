"""The GAN's forward and backward passes, against PyTorch and against finite differences."""

import numpy as np
import pytest

from support.networks import (
    FIXTURES,
    GAN_SHAPES,
    compute_relative_error,
    make_training_inputs,
    sample_elements,
)
from support.seamless_gan import make_seamless_training_inputs
from support.synthesis import run_tensor_program

PARAMETER_COUNT = 22


# Quantization flips a few ReLUs, and that, not the rounding error itself, sets int16's tolerance.
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("int16", 0.03)])
@pytest.mark.parametrize("name", GAN_SHAPES)
def test_outputs_gradients_and_ten_steps_match_pytorch(tmp_path, name, precision, tolerance):
    inputs = make_training_inputs(*GAN_SHAPES[name])
    actual, _ = run_tensor_program("gan_steps", tmp_path, inputs, precision)
    expected = np.load(FIXTURES / f"gan_{name}.npz")
    real, fake, penalty = actual["loss"]
    assert fake - real + 10 * penalty == pytest.approx(expected["loss"][0], rel=tolerance / 10)
    assert (
        compute_relative_error(sample_elements(actual["fake"]), expected["fake"]) < tolerance / 30
    )
    assert_steps_match(actual, expected, inputs, tolerance, PARAMETER_COUNT)


@pytest.mark.parametrize("name", GAN_SHAPES)
def test_seamless_gradients_and_three_steps_match_pytorch(tmp_path, name):
    inputs = make_seamless_training_inputs(*GAN_SHAPES[name])
    actual, _ = run_tensor_program("gan_steps", tmp_path, inputs, "float32")
    expected = np.load(FIXTURES / f"gan_{name}_seamless.npz")
    assert compute_relative_error(sample_elements(actual["fake"]), expected["fake"]) < 1e-5
    assert_steps_match(actual, expected, inputs, 1e-3, PARAMETER_COUNT + 4)


def assert_steps_match(actual, expected, inputs, tolerance, parameter_count):
    parameter_names = [key for key in actual if key.startswith(("critic.", "generator."))]
    assert len(parameter_names) == parameter_count
    for key in parameter_names:
        gradient, expected_gradient = actual[f"gradient.{key}"], expected[f"gradient.{key}"]
        if np.abs(expected_gradient).max() < 1e-12:  # a bias that a batch norm or the loss cancels
            assert not gradient.any()
            continue
        # The output bias's gradient is a small difference of large sums.
        gradient_tolerance = tolerance * (4 if key == "generator.up3.bias" else 1)
        assert (
            compute_relative_error(sample_elements(gradient), expected_gradient)
            < gradient_tolerance
        ), key
        initial = sample_elements(inputs[key])
        update_error = compute_relative_error(
            sample_elements(actual[key]) - initial, expected[key] - initial
        )
        assert update_error < max(5 * tolerance, 0.01), key


def extract_patches(activations):
    """From [batch, size, size, channels]: the 3x3 patches at stride 2."""
    padded = np.pad(activations, [(0, 0), (1, 1), (1, 1), (0, 0)])
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))[:, ::2, ::2]


def run_critic(tensors, x):
    """Returns the scores, and their gradients with respect to the images."""
    relu_slopes = []
    for layer in "123":
        weight = tensors[f"critic.c{layer}.weight"]
        x = np.tensordot(extract_patches(x), weight, ([3, 4, 5], [1, 2, 3]))
        x = x + tensors[f"critic.c{layer}.bias"]
        relu_slopes.append(np.where(x > 0, 1, 0.01))
        x = x * relu_slopes[-1]
    gradient = tensors["critic.fc.weight"].reshape(-1, 4, 4).transpose(1, 2, 0)
    scores = (x * gradient).sum((1, 2, 3)) + tensors["critic.fc.bias"]
    for layer in "321":
        taps = np.tensordot(gradient * relu_slopes.pop(), tensors[f"critic.c{layer}.weight"], 1)
        size = 2 * taps.shape[1]
        gradient = np.zeros((len(x), size + 1, size + 1, taps.shape[3]))
        for row, column in np.ndindex(3, 3):
            gradient[:, row : row + size : 2, column : column + size : 2] += taps[..., row, column]
        gradient = gradient[:, 1:, 1:]
    return scores, gradient


def run_generator(tensors, latents):
    def apply_batch_norm_relu(x, layer):
        x = (x - x.mean(0)) / np.sqrt(x.var(0) + 1e-5)
        weight, bias = (tensors[f"generator.bn{layer}.{kind}"] for kind in ("weight", "bias"))
        return np.maximum(x * weight + bias, 0)

    x = apply_batch_norm_relu(latents @ tensors["generator.fc.weight"].T, 0)
    x = x.reshape(len(latents), -1, 4, 4).transpose(0, 2, 3, 1)
    for layer in (1, 2, 3):
        x = np.einsum("byxi,iouv->byuxvo", x, tensors[f"generator.up{layer}.weight"], optimize=True)
        x = x.reshape(len(x), 4 << layer, 4 << layer, -1) + tensors[f"generator.up{layer}.bias"]
        if layer < 3:
            x = apply_batch_norm_relu(x.reshape(-1, x.shape[3]), layer).reshape(x.shape)
    return np.tanh(x)


def compute_loss(tensors, network):
    real, fake = tensors["real"], run_generator(tensors, tensors["latents"][0])
    fake_scores, _ = run_critic(tensors, fake)
    if network == "generator":
        return -fake_scores.mean()
    real_scores, _ = run_critic(tensors, real)
    weights = tensors["mix"][0].reshape(-1, 1, 1, 1)
    _, gradients = run_critic(tensors, weights * real + (1 - weights) * fake)
    norms = np.sqrt((gradients**2).sum((1, 2, 3)))
    return (fake_scores - real_scores + 10 * (norms - 1) ** 2).mean()


@pytest.mark.parametrize("name", GAN_SHAPES)
def test_every_gradient_matches_finite_differences(tmp_path, name):
    inputs = make_training_inputs(*GAN_SHAPES[name], step_count=1, batch_size=4)
    actual, _ = run_tensor_program("gan_steps", tmp_path, inputs, "float32")
    doubles = {key: values.astype(float) for key, values in inputs.items()}
    parameter_names = [key for key in inputs if f"gradient.{key}" in actual]
    assert len(parameter_names) == PARAMETER_COUNT
    random = np.random.RandomState(1)
    for key in parameter_names:
        network = key.split(".")[0]
        step = 1e-8 * random.randn(*inputs[key].shape)
        upper = compute_loss(doubles | {key: doubles[key] + step}, network)
        lower = compute_loss(doubles | {key: doubles[key] - step}, network)
        gradient = actual[f"gradient.{key}"]
        tolerance = 1e-12 * np.linalg.norm(gradient) + 1e-13
        assert (gradient * step).sum() == pytest.approx((upper - lower) / 2, abs=tolerance), key
