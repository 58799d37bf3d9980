"""The peers that train or optimize with PyTorch. Times omit the compilation."""

import sqlite3
import time
from contextlib import closing
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import observer_torch
import seamless_torch
import synthesis_torch
import torch

from peer_forms import (
    Compiler,
    PeerTime,
    select_fastest,
    time_best_call,
    time_call,
    time_torch_forms,
)
from support import networks


def time_gan(bf16: bool) -> PeerTime:
    """For a cycle."""
    images = torch.rand(1000, 1, 32, 32) * 2 - 1

    def measure(compiler: Compiler) -> tuple[float, None]:
        networks = [
            network.to(memory_format=torch.channels_last)
            for network in (synthesis_torch.Generator(), synthesis_torch.Critic())
        ]
        adams = [torch.optim.Adam(n.parameters(), 1e-4, (0.0, 0.9), fused=True) for n in networks]
        loss = compiler(synthesis_torch.compute_critic_loss)
        generator, critic = networks
        cycle = partial(
            synthesis_torch.run_gan_cycle, compiler(generator), critic, *adams, images, bf16
        )
        with mock.patch.object(synthesis_torch, "compute_critic_loss", loss):
            return time_best_call(cycle, 3), None

    return mark_bfloat16(select_fastest(time_torch_forms(measure)), bf16)


def mark_bfloat16(time: PeerTime, bf16: bool) -> PeerTime:
    return time._replace(name=f"{time.name}, bfloat16") if bf16 else time


def time_embed() -> PeerTime:
    """For a step of one latent."""
    generator = seamless_torch.Generator().eval().requires_grad_(False)
    latents, contour = torch.randn(64, 128), synthesis_torch.draw_arc("right", 2)
    step_count = 10

    def measure(compiler: Compiler) -> tuple[float, None]:
        loss = compiler(synthesis_torch.compute_hog_loss)
        job = partial(synthesis_torch.embed_contour, generator, latents, contour, step_count)
        with mock.patch.object(synthesis_torch, "compute_hog_loss", loss):
            return time_best_call(job, 2) / (len(latents) * step_count), None

    return select_fastest(time_torch_forms(measure))


def read_fitted_trials(study: Path) -> tuple[Any, Any]:
    with closing(sqlite3.connect(study)) as database:
        rows = database.execute(
            "SELECT pgm, response FROM fit_trials JOIN images ON hash = stimulus "
            "WHERE data_id = (SELECT min(id) FROM fit_data WHERE subject = 's1') ORDER BY position"
        ).fetchall()
    levels = np.array([np.frombuffer(pgm[-1024:], "u1") for pgm, _ in rows])
    responses = [observer_torch.LOCATIONS.index(response) for _, response in rows]
    return torch.tensor(levels).view(-1, 1, 32, 32) / 127.5 - 1, torch.tensor(responses)


def time_fit(name: str, images: Any, y: Any, epochs: int) -> PeerTime:
    """Its result is the test accuracy."""
    a, b = len(y) * 8 // 10, len(y) * 9 // 10
    deep = name == "cnn"
    x = (
        images
        if deep
        else observer_torch.compute_filter_features(
            name, images, observer_torch.make_filter_bank()
        ).flatten(1)
    )
    initial = observer_torch.make_cnn() if deep else torch.nn.Linear(4096, 4)

    def measure(compiler: Compiler) -> tuple[float, float]:
        net = deepcopy(initial)
        fit = partial(observer_torch.fit_sgd, compiler(net), x[:a], y[:a], x[a:b], y[a:b])
        fit(epochs=1)
        net.load_state_dict(initial.state_dict())
        seconds = time_call(partial(fit, epochs=epochs, patience=epochs))[0]
        return seconds, (net.eval()(x[b:]).argmax(1) == y[b:]).float().mean().item()

    return select_fastest(time_torch_forms(measure))


def time_optimize(weights: Path) -> PeerTime:
    """Adam on the paper's error, which drops each of 640 images as soon as it is within 0.01.

    Its result is the number of those.
    """
    tensors, notes = networks.read_tensors(weights)
    state = {key: torch.tensor(values) for key, values in tensors.items()}
    layers, bank = (
        observer_torch.make_cnn()[:-1].eval().requires_grad_(False),
        observer_torch.make_filter_bank(),
    )
    layers.load_state_dict(state, strict=False)

    def predict(x: Any) -> Any:
        name = notes["model"]
        features = (
            layers(x)
            if name == "cnn"
            else observer_torch.compute_filter_features(name, x, bank).flatten(1)
        )
        return (features @ state["readout.weight"].T + state["readout.bias"]).softmax(1)

    def descend(model: Any, targets: Any, max_steps: int) -> int:
        x = (0.02 * torch.randn(len(targets), 1, 32, 32)).requires_grad_()
        adam = torch.optim.Adam([x], 0.001 if notes["model"] == "cnn" else 0.01)
        is_active = torch.ones(len(targets), dtype=torch.bool)
        for _ in range(max_steps):
            rows = is_active.nonzero()[:, 0]
            shown = x[rows].clamp(-1, 1)
            rounded = shown + (((shown + 1) * 127.5).round() / 127.5 - 1 - shown).detach()
            residuals = model(rounded) - targets[rows]
            is_active[rows] = residuals.abs().amax(1) > 0.01
            if not is_active.any():
                break
            adam.zero_grad()
            (residuals**2).sum().backward()
            adam.step()
        return int((~is_active).sum())

    target_sets = [
        (torch.eye(4) * (q - (1 - q) / 3) + (1 - q) / 3).repeat(40, 1)
        for q in (0.25, 0.5, 0.75, 0.95)
    ]

    def measure(compiler: Compiler) -> tuple[float, int]:
        model = compiler(predict)
        # The batch shrinks, and a size of 1 is compiled separately from all larger ones.
        for count in (160, 159, 1):
            descend(model, target_sets[-1][:count], 1)
        return time_call(lambda: sum(descend(model, targets, 1000) for targets in target_sets))

    return select_fastest(time_torch_forms(measure))


def time_textures(originals: Any, actual: Any, timeout_s: float) -> tuple[float, float, float]:
    """L-BFGS on plenoptic's loss, for all the images at once, until its error is ours.

    Returns its seconds, its error and ours: the mean length of the weighted differences. It is
    eager, since torch.compile generates no code for the pyramid's complex operators.
    """
    model = synthesis_torch.TextureModel(originals.shape[-1])
    targets = model(torch.tensor(originals).float()[:, None])
    weights = torch.ones(targets.shape[-1])
    weights[4:6], weights[-1] = 0, 100  # the range; and the high-pass variance

    def compute_errors(images: Any) -> Any:
        return (weights * (model(images) - targets)).norm(dim=-1)

    target_error = compute_errors(torch.tensor(actual).float()[:, None]).mean().item()
    x = targets[..., :1, None] + targets[..., 1:2, None].sqrt() / 2 * torch.randn(
        len(actual), 1, *actual.shape[1:]
    )
    search = torch.optim.LBFGS(
        [x.requires_grad_()], max_iter=10, history_size=20, line_search_fn="strong_wolfe"
    )
    reached = [float("inf")]

    def closure() -> Any:
        search.zero_grad()
        found = compute_errors(x)
        reached.append(found.mean().item())
        loss = (found**2).sum() + 10 * ((x - x.clamp(0, 1)) ** 2).sum()
        loss.backward()
        return loss

    start = time.perf_counter()
    while min(reached) > target_error and time.perf_counter() - start < timeout_s:
        search.step(closure)
    return time.perf_counter() - start, min(reached), target_error


def time_classifier(bf16: bool) -> PeerTime:
    """For a patch."""
    patches, labels = torch.randn(128, 1, 16, 16), torch.arange(128) % 5

    def measure(compiler: Compiler) -> tuple[float, None]:
        network = synthesis_torch.make_patch_classifier().to(memory_format=torch.channels_last)
        adam = torch.optim.Adam(network.parameters(), fused=True)
        compute_logits = compiler(network)

        def run_step() -> None:
            adam.zero_grad()
            with torch.autocast("cpu", enabled=bf16):
                loss = torch.nn.functional.cross_entropy(compute_logits(patches), labels)
            loss.backward()
            adam.step()

        return time_best_call(run_step, 12) / len(patches), None

    return mark_bfloat16(select_fastest(time_torch_forms(measure)), bf16)
