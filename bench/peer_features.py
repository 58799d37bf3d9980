"""The peers of the pretrained networks' features: timm, eager and compiled, and ONNX Runtime."""

import os
import subprocess
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import observer_torch
import onnxruntime
import timm
import torch

import peer_forms
from peer_forms import Compiler, PeerTime
from support import networks

BATCH_SIZE = 64
REPETITION_COUNT = 3


def load_network(name: str, directory: Path | None, path: Path) -> tuple[Any, str]:
    """A timm network, whose weights it also writes to `path`, and where they came from."""
    network = timm.create_model(name, num_classes=0).eval().requires_grad_(False)
    if hasattr(network, "pre_logits"):
        network.pre_logits = torch.nn.Identity()
    files = directory.rglob("*.safetensors") if directory else []
    found = sorted(file for file in files if name in str(file))
    shapes = {key: v.shape for key, v in network.state_dict().items() if v.ndim}
    weights = networks.read_tensors(found[0])[0] if found else networks.make_random_weights(shapes)
    network.load_state_dict({key: torch.tensor(v) for key, v in weights.items()}, strict=False)
    path.parent.mkdir(exist_ok=True)
    networks.write_tensors(path, weights)
    return network.to(memory_format=torch.channels_last), f"{'real' if found else 'random'} weights"


def create_extractor(network: Any) -> Any:
    extractor = torch.nn.Module()
    extractor.network = network
    extractor.forward = partial(observer_torch.compute_pretrained_features, network)
    return extractor.eval()


def time_torch(extractor: Any, batch: Any, use_bfloat16: bool, compiler: Compiler) -> Any:
    # Freezing folds the batch normalizations, and packs the weights once.
    with (
        torch.no_grad(),
        torch.autocast("cpu", enabled=use_bfloat16),
        torch._inductor.config.patch(freezing=True),
    ):
        job = partial(compiler(extractor), batch)
        return peer_forms.time_best_call(job, REPETITION_COUNT) / len(batch), None


def time_onnx(extractor: Any, batch: Any, path: Path) -> PeerTime:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(extractor, (batch,), path, input_names=["images"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    job = partial(session.run, None, {"images": batch.numpy()})
    seconds = peer_forms.time_best_call(job, REPETITION_COUNT)
    return PeerTime(seconds / len(batch), peer_forms.FORM_NAMES["onnx"])


def time_features(network: Any, images: Any, directory: Path) -> PeerTime:
    """For one of `images`, which is [count, 1, 32, 32]."""
    extractor, batch = create_extractor(network), torch.tensor(images[:BATCH_SIZE])
    times = peer_forms.time_torch_forms(partial(time_torch, extractor, batch, False))
    if peer_forms.HAS_BFLOAT16:
        times += [
            time._replace(name=f"{time.name}, bfloat16")
            for time in peer_forms.time_torch_forms(partial(time_torch, extractor, batch, True))
        ]
    if "onnx" in peer_forms.selected_forms:
        times.append(time_onnx(extractor, batch, directory / "network.onnx"))
    return peer_forms.select_fastest(times)


def compute_feature_error(name: str, network: Any, path: Path, images: Any, program: Path) -> float:
    inputs = networks.make_model_inputs(name) | {
        "pictures": images,
        "logit_gradients": np.zeros((len(images), 4)),
    }
    files = [
        networks.write_tensors(path.with_name("in"), inputs, metadata={"model": name}),
        path.with_name("out"),
    ]
    subprocess.run([program, *files, path, "int16"], check=True)
    actual = networks.read_tensors(files[1])[0]["features"]
    expected = observer_torch.compute_pretrained_features(network, torch.tensor(images))
    return float(networks.compute_relative_error(actual, expected.numpy()))
