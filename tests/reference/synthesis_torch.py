"""The GAN, embedding and naturalness test of Fruend (2020), in PyTorch and plenoptic.

They are the benchmarks' peers, and the source of the tests' expected values.
"""

import math
from collections import OrderedDict

import numpy as np
import plenoptic
import torch
import torch.nn.functional as F
from torch import nn


class Generator(nn.Module):
    def __init__(self, width=90, channels=1):
        super().__init__()
        self.width = width
        self.fc = nn.Linear(128, 64 * width)
        self.bn0 = nn.BatchNorm1d(64 * width)
        self.up1 = nn.ConvTranspose2d(4 * width, 2 * width, 2, 2)
        self.bn1 = nn.BatchNorm2d(2 * width)
        self.up2 = nn.ConvTranspose2d(2 * width, width, 2, 2)
        self.bn2 = nn.BatchNorm2d(width)
        self.up3 = nn.ConvTranspose2d(width, channels, 2, 2)

    def forward(self, latents):
        x = F.relu(self.bn0(self.fc(latents))).view(-1, 4 * self.width, 4, 4)
        x = F.relu(self.bn1(self.up1(x)))
        x = F.relu(self.bn2(self.up2(x)))
        return torch.tanh(self.up3(x))


class Critic(nn.Module):
    def __init__(self, width=90, channels=1):
        super().__init__()
        self.c1 = nn.Conv2d(channels, width, 3, 2, 1)
        self.c2 = nn.Conv2d(width, 2 * width, 3, 2, 1)
        self.c3 = nn.Conv2d(2 * width, 4 * width, 3, 2, 1)
        self.fc = nn.Linear(64 * width, 1)

    def forward(self, x):
        for conv in (self.c1, self.c2, self.c3):
            x = F.leaky_relu(conv(x), 0.01)
        return self.fc(x.flatten(1))


def compute_critic_loss(critic, real, fake, interpolation_weights):
    interpolated = interpolation_weights * real + (1 - interpolation_weights) * fake
    # Unlike autograd.grad with create_graph, this can be compiled.
    gradient = torch.func.grad(lambda images: critic(images).sum())(interpolated)
    penalty = ((gradient.flatten(1).norm(dim=1) - 1) ** 2).mean()
    scores = critic(torch.cat([fake, real]))
    return scores[: len(fake)].mean() - scores[len(fake) :].mean() + 10 * penalty


def run_gan_cycle(generator, critic, generator_optimizer, critic_optimizer, images, bf16=False):
    batch_size, critic_step_count = 64, 5
    for _ in range(critic_step_count):
        real = images[torch.randint(len(images), (batch_size,))]
        with torch.autocast("cpu", enabled=bf16):
            with torch.no_grad():
                fake = generator(torch.randn(batch_size, 128)).float()
            critic_loss = compute_critic_loss(critic, real, fake, torch.rand(batch_size, 1, 1, 1))
        critic_optimizer.zero_grad()
        critic_loss.backward()
        critic_optimizer.step()
    critic.requires_grad_(False)
    with torch.autocast("cpu", enabled=bf16):
        generator_loss = -critic(generator(torch.randn(batch_size, 128))).float().mean()
    generator_optimizer.zero_grad()
    generator_loss.backward()
    generator_optimizer.step()
    critic.requires_grad_(True)
    return critic_loss.item()


# As the paper gives them: (x, y), from 1, with y upwards.
ARC_ENDPOINTS = {
    "top": ((13, 20), (20, 20)),
    "bottom": ((13, 13), (20, 13)),
    "left": ((13, 13), (13, 20)),
    "right": ((20, 13), (20, 20)),
}


def draw_arc(location, bend):
    """Row 0 is on top. The tangent meets the chord at bend * pi / 8; bend > 0 bulges outwards."""
    start, end = (np.array(point, float) - 1 for point in ARC_ENDPOINTS[location])
    midpoint, chord_direction = (start + end) / 2, (end - start) / 7
    outward = (midpoint - 15.5) / np.linalg.norm(midpoint - 15.5)
    t, angle = np.linspace(-1, 1, 2001), abs(bend) * math.pi / 8
    if bend == 0:
        u, v = 3.5 * t, 0 * t
    else:
        radius = 3.5 / math.sin(angle)
        u = radius * np.sin(t * angle)
        v = np.sign(bend) * radius * (np.cos(t * angle) - math.cos(angle))
    points = midpoint + u[:, None] * chord_direction + v[:, None] * outward
    y, x = np.mgrid[31:-1:-1, 0:32]
    distances = np.hypot(x[..., None] - points[:, 0], y[..., None] - points[:, 1]).min(-1)
    return torch.tensor(distances < 0.55).float()


SOBEL_KERNEL = torch.tensor([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]]) / 4
POOLING_KERNEL = torch.tensor([[1.0, 2, 1], [2, 4, 2], [1, 2, 1]]) / 16
PROXIMITY_KERNEL = torch.tensor([[1.0, 1, 1], [1, 2, 1], [1, 1, 1]]) / 10


def compute_hog(images):
    """From [batch, 1, 32, 32], with pixels from 0 to 1, to [batch, 8, 32, 32]."""
    sobel = torch.stack([SOBEL_KERNEL, SOBEL_KERNEL.T])[:, None].to(images)
    x, y = F.conv2d(images, sobel, padding=1).split(1, dim=1)
    angles = (torch.arange(8) * math.pi / 8).view(1, 8, 1, 1).to(images)
    threshold = math.cos(math.pi / 8)
    projections = (x * angles.cos() + y * angles.sin()).abs()
    votes = F.relu(projections - threshold * torch.sqrt(x**2 + y**2 + 1e-3)) / (1 - threshold)
    return F.conv2d(votes, POOLING_KERNEL.expand(8, 1, 3, 3).to(images), padding=1, groups=8)


def compute_hog_loss(generator, latents, contour):
    contour = contour[None, None].to(latents)
    weights = F.conv2d(contour, PROXIMITY_KERNEL[None, None].to(latents), padding=1)
    images = (generator(latents).mean(1, keepdim=True) + 1) / 2
    return (weights * (compute_hog(images) - compute_hog(contour)) ** 2).sum((1, 2, 3))


def embed_contour(generator, latents, contour, step_count):
    latents = latents.clone().requires_grad_()
    optimizer = torch.optim.Adam([latents], 0.05)
    for _ in range(step_count):
        optimizer.zero_grad()
        compute_hog_loss(generator, latents, contour).sum().backward()
        optimizer.step()
    return latents.detach()


def make_patch_classifier():
    """The modules with parameters are named layer1 to layer6."""
    blocks = [
        [nn.Conv2d(1, 64, 3, padding=1), nn.ReLU()],
        [nn.Conv2d(64, 64, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)],
        [nn.Conv2d(64, 128, 3, padding=1), nn.ReLU()],
        [nn.Conv2d(128, 128, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()],
        [nn.Linear(2048, 64), nn.ReLU()],
        [nn.Linear(64, 5)],
    ]
    return nn.Sequential(
        OrderedDict(
            (f"layer{number}" + "+" * index, module)
            for number, block in enumerate(blocks, 1)
            for index, module in enumerate(block)
        )
    )


class TextureModel(plenoptic.models.PortillaSimoncelli):
    """plenoptic cannot take 7x7 shifts from a 4x4 residual. Tiling it changes no value."""

    def __init__(self, size):
        super().__init__((size, size), n_scales=4 if size > 32 else 3)

    def _compute_autocorr(self, maps):
        return super()._compute_autocorr([m.tile(2, 2) if m.shape[-1] < 8 else m for m in maps])
