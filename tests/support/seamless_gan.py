"""The seeded weights and batches of the seamless GAN's PyTorch fixtures."""

import numpy as np

from support.networks import make_dead_leaves, make_generator_weights, make_training_inputs

DETAIL_FILTER_COUNT = 3


def make_seamless_weights(width, channels):
    """Three 4x4 kernels of stride 2, and a 3x3 kernel of stride 1."""
    random, tensors = np.random.RandomState(channels), make_generator_weights(width, channels)
    sizes = [4 * width, 2 * width, width, width // 2, channels]
    for layer, kernel_size in enumerate([4, 4, 4, 3], 1):
        shape = (sizes[layer - 1], sizes[layer], kernel_size, kernel_size)
        tensors[f"up{layer}.weight"] = random.randn(*shape) / (2 * shape[0]) ** 0.5
        tensors[f"up{layer}.bias"] = random.randn(shape[1]) / 9
    for name in ("weight", "running_var"):
        tensors[f"bn3.{name}"] = random.uniform(0.5, 1.5, sizes[3])
    for name in ("bias", "running_mean"):
        tensors[f"bn3.{name}"] = random.randn(sizes[3]) / 4
    return {name: values.astype("f4") for name, values in tensors.items()}


def make_seamless_training_inputs(width, channels):
    random, tensors = np.random.RandomState(0), make_training_inputs(width, channels, step_count=3)
    tensors |= {f"generator.{k}": v for k, v in make_seamless_weights(width, channels).items()}
    tensors["critic.c1.weight"] = random.randn(width, channels + DETAIL_FILTER_COUNT, 3, 3) / 4
    leaves = np.stack([make_dead_leaves(32, seed) for seed in range(len(tensors["real"]))])
    levels = np.round(200 * leaves[..., None] + random.uniform(0, 20, tensors["real"].shape))
    tensors["real"] = levels / 127.5 - 1
    return {name: values.astype("f4") for name, values in tensors.items()}
