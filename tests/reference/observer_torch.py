"""The observer models of Fruend (2020) in PyTorch.

They are the benchmarks' peers, and the source of the tests' expected values.
"""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

LOCATIONS = ("left", "right", "top", "bottom")


def make_filter_bank():
    """[8, 1, 7, 7]: four even filters, then four odd ones."""
    peak_frequency, orientation_sd = 0.25, math.radians(25) * 0.5446
    fy, fx = np.meshgrid(-np.fft.fftfreq(32), np.fft.fftfreq(32), indexing="ij")
    radial = np.exp(-((np.hypot(fx, fy) / peak_frequency - 1) ** 2) / (2 * 0.428**2))
    kernels = []
    for orientation in range(4):
        angle = np.angle(np.exp(1j * (np.arctan2(fy, fx) - orientation * math.pi / 4)))
        response = radial * np.exp(-(angle**2) / (2 * orientation_sd**2))
        response[0, 0] = 0
        kernel = np.fft.fftshift(np.fft.ifft2(response))[13:20, 13:20]
        kernel = kernel - kernel.mean()
        kernels.append(kernel / np.linalg.norm(kernel) * math.sqrt(2))
    return torch.tensor(np.concatenate([np.real(kernels), np.imag(kernels)]))[:, None].float()


def compute_normal_pdf(values):
    return torch.exp(-0.5 * values**2) / math.sqrt(2 * math.pi)


def compute_filter_features(model, images, bank):
    """From [batch, 1, height, width], with contrasts from -1 to 1, to four channels."""
    even, odd = F.conv2d(images, bank, padding=3).split(4, dim=1)
    energy = even**2 + odd**2
    if model == "feature-norm":
        spatial, orientations = compute_normal_pdf(torch.arange(-3.0, 4)), torch.arange(4)
        differences = orientations[:, None] - orientations
        steps = torch.minimum(differences % 4, -differences % 4)
        tuning = compute_normal_pdf(steps * (math.pi / 4) / (math.pi / 2))
        kernels = tuning[:, :, None, None] * (spatial[:, None] * spatial)
        return energy / (1 + F.conv2d(energy, kernels.to(images), padding=3))

    orthogonal = bank[:4].roll(-2, 0).abs()
    orthogonal = orthogonal / orthogonal.sum((1, 2, 3), keepdim=True)

    def pool_signal(signal):
        return F.conv2d(signal, orthogonal, padding=3, groups=4)

    return {
        "linear": lambda: even,
        "energy": lambda: energy,
        "linear-by-linear": lambda: even / (1 + pool_signal(even.abs())),
        "linear-by-energy": lambda: even / (1 + pool_signal(energy)),
        "spatial-norm": lambda: energy / (1 + pool_signal(energy)),
    }[model]()


def resize(maps, size):
    return F.interpolate(maps, size, mode="bilinear", antialias=True)


def halve(size):
    return tuple((side + 1) // 2 for side in size)


def compute_scale_features(model, images, bank, scale_count):
    """The flattened features of each scale in turn. Energies are pooled to 1,024 pixels."""
    scales = []
    for _ in range(scale_count):
        size = tuple(images.shape[2:])
        while not model.startswith("linear") and math.prod(size) > 1024:
            size = halve(size)
        scales.append(resize(compute_filter_features(model, images, bank), size).flatten(1))
        images = resize(images, halve(images.shape[2:]))
    return torch.cat([maps * math.sqrt(scales[0].shape[1] / maps.shape[1]) for maps in scales], 1)


class PooledBatchNorm(nn.BatchNorm2d):
    """Halves maps of over 1,024 pixels after their normalization."""

    def forward(self, maps):
        maps = super().forward(maps)
        return resize(maps, halve(maps.shape[2:])) if math.prod(maps.shape[2:]) > 1024 else maps


def make_cnn():
    layers = [
        module
        for in_channels in (1, 4, 4, 4, 4)
        for module in (nn.Conv2d(in_channels, 4, 3, padding=1), nn.ReLU(), PooledBatchNorm(4))
    ]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(4096, 4))


def fit_to_square(images):
    """Scales images to a pretrained network's square input, and pads them with gray."""
    long_side = max(images.shape[2:])
    side = min(max(32 * math.ceil(long_side / 16), 64), 256)
    if tuple(images.shape[2:]) == (32, 32):  # The same values, faster.
        return F.interpolate(images, scale_factor=2, mode="bilinear")
    height, width = (math.ceil(size * side / long_side) for size in images.shape[2:])
    top, left = (side - height) // 2, (side - width) // 2
    padding = (left, side - width - left, top, side - height - top)
    return F.pad(resize(images, (height, width)), padding)


def compute_pretrained_features(network, images):
    """Of a timm network: ResNet's pooled channels, or VGG's last pool with the channels last."""
    mean, std = (torch.tensor(network.pretrained_cfg[key]).view(3, 1, 1) for key in ("mean", "std"))
    upsampled = (fit_to_square(images) + 1) / 2
    maps = network.forward_features(
        ((upsampled - mean) / std).contiguous(memory_format=torch.channels_last)
    )
    return maps.mean((2, 3)) if hasattr(network, "layer1") else maps.permute(0, 2, 3, 1).flatten(1)


def fit_sgd(network, x, y, x_validation, y_validation, epochs=200, patience=10):
    """Returns the number of epochs run, and leaves the best epoch's weights in `network`."""
    optimizer = torch.optim.SGD(network.parameters(), 1e-3)
    best_loss, best_state, best_epoch = math.inf, None, 0
    epoch = 0
    while epoch < epochs and epoch - best_epoch < patience:
        epoch += 1
        network.train()
        for batch in torch.randperm(len(x)).split(16):
            optimizer.zero_grad()
            F.cross_entropy(network(x[batch]), y[batch]).backward()
            optimizer.step()
        network.eval()
        with torch.no_grad():
            loss = F.cross_entropy(network(x_validation), y_validation).item()
        if loss < best_loss:
            best_loss, best_epoch = loss, epoch
            best_state = {key: values.clone() for key, values in network.state_dict().items()}
    network.load_state_dict(best_state)
    return epoch
