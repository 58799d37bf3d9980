"""The networks and losses of `gan train --method seamless`, in PyTorch."""

import torch
import torch.nn.functional as F
from torch import nn

R1_WEIGHT = 1.5
MOMENT_WEIGHT = 0.02


class Generator(nn.Module):
    def __init__(self, width=32, channels=1):
        super().__init__()
        self.width = width
        self.fc = nn.Linear(128, 64 * width)
        self.bn0 = nn.BatchNorm1d(64 * width)
        self.up1 = nn.ConvTranspose2d(4 * width, 2 * width, 4, 2, 1)
        self.bn1 = nn.BatchNorm2d(2 * width)
        self.up2 = nn.ConvTranspose2d(2 * width, width, 4, 2, 1)
        self.bn2 = nn.BatchNorm2d(width)
        self.up3 = nn.ConvTranspose2d(width, width // 2, 4, 2, 1)
        self.bn3 = nn.BatchNorm2d(width // 2)
        self.up4 = nn.ConvTranspose2d(width // 2, channels, 3, 1, 1)

    def forward(self, latents):
        x = F.relu(self.bn0(self.fc(latents))).view(-1, 4 * self.width, 4, 4)
        for up, norm in [(self.up1, self.bn1), (self.up2, self.bn2), (self.up3, self.bn3)]:
            x = F.relu(norm(up(x)))
        return torch.tanh(self.up4(x))


class Critic(nn.Module):
    """Of detail features."""

    def __init__(self, width=32, channels=1):
        super().__init__()
        self.c1 = nn.Conv2d(channels + 3, width, 3, 2, 1)
        self.c2 = nn.Conv2d(width, 2 * width, 3, 2, 1)
        self.c3 = nn.Conv2d(2 * width, 4 * width, 3, 2, 1)
        self.fc = nn.Linear(64 * width, 1)

    def forward(self, x):
        for conv in (self.c1, self.c2, self.c3):
            x = F.leaky_relu(conv(x), 0.2)
        return self.fc(x.flatten(1))


def compute_rounded_gray(images):
    gray = images.mean(1, keepdim=True)
    return gray + (torch.round((gray + 1) * 127.5) / 127.5 - 1 - gray).detach()


def compute_detail_features(images):
    gray = compute_rounded_gray(images)
    differences = torch.cat(
        [
            F.pad(-gray.diff(n=3, dim=3), (1, 2, 0, 0)),
            F.pad(-gray.diff(n=3, dim=2), (0, 0, 1, 2)),
            F.pad(gray.diff(n=2, dim=2).diff(n=2, dim=3), (1, 1, 1, 1)),
        ],
        dim=1,
    )
    return torch.cat([images, differences / (differences.abs() + 0.02).sqrt()], dim=1)


def compute_critic_loss(critic, real, fake):
    real, fake = compute_detail_features(real), compute_detail_features(fake)
    penalized = torch.cat([half[: len(half) // 4] for half in real.chunk(2)]).requires_grad_()
    (gradient,) = torch.autograd.grad(critic(penalized).sum(), penalized, create_graph=True)
    penalty = gradient.flatten(1).square().sum(1).mean()
    return F.softplus(critic(fake)).mean() + F.softplus(-critic(real)).mean() + R1_WEIGHT * penalty


class GeneratorLoss:
    """Holds the moving average of the patch moments' difference from those of `training`."""

    def __init__(self, training):
        patches = self.extract_patches(training)
        variances, vectors = torch.linalg.eigh(patches.T @ patches / len(patches))
        self.whitening = vectors[:, 1:] / variances[1:].sqrt() @ vectors[:, 1:].T
        self.target = self.compute_moments(training)
        self.difference = torch.zeros(64, 64)

    @staticmethod
    def extract_patches(images):
        patches = compute_rounded_gray(images).unfold(2, 8, 4).unfold(3, 8, 4).reshape(-1, 64)
        return patches - patches.mean(1, keepdim=True)

    def compute_moments(self, images):
        whitened = self.extract_patches(images) @ self.whitening
        normalized = whitened / (whitened.square().mean(1, keepdim=True) + 0.003).sqrt() + 0.375
        return normalized.T @ normalized / len(normalized)

    def __call__(self, critic, fake):
        difference = self.compute_moments(fake) - self.target
        self.difference = self.difference.lerp(difference.detach(), 0.1)
        adversarial_loss = F.softplus(-critic(compute_detail_features(fake))).mean()
        return adversarial_loss + MOMENT_WEIGHT * (self.difference * difference).sum()
