"""Weight files, and the seeded networks and batches that the PyTorch fixtures were made from."""

import json
import struct
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).parents[1] / "fixtures"
NUMPY_DTYPES = {"F32": "<f4", "F64": "<f8", "F16": "<f2", "I64": "<i8"}

# Width and channels. The first uses Winograd convolution with padded channels, the second im2col.
GAN_SHAPES = {"gray": (9, 1), "color": (3, 3)}


def read_tensors(path):
    data = Path(path).read_bytes()
    (length,) = struct.unpack("<Q", data[:8])
    header, body = json.loads(data[8 : 8 + length]), data[8 + length :]
    metadata = header.pop("__metadata__", {})
    return {
        name: np.frombuffer(body[slice(*e["data_offsets"])], NUMPY_DTYPES[e["dtype"]]).reshape(
            e["shape"]
        )
        for name, e in header.items()
    }, metadata


def write_tensors(path, tensors, dtype="F32", metadata=None):
    header, body = {"__metadata__": metadata or {}}, bytearray()
    for name, values in tensors.items():
        if dtype == "BF16":
            raw = (np.asarray(values, "<f4").view("<u4") >> 16).astype("<u2").tobytes()
        else:
            raw = np.asarray(values, NUMPY_DTYPES[dtype]).tobytes()
        offsets = [len(body), len(body) + len(raw)]
        header[name] = {"dtype": dtype, "shape": list(np.shape(values)), "data_offsets": offsets}
        body += raw
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + body)
    return path


def sample_elements(values):
    """The fixed random sample of up to 400 elements that a fixture stores."""
    flat = np.asarray(values, float).ravel()
    return flat[np.random.RandomState(0).permutation(flat.size)[:400]]


def compute_relative_error(values, expected):
    return np.linalg.norm(np.ravel(values) - np.ravel(expected)) / np.linalg.norm(expected)


def make_generator_weights(width, channels):
    random = np.random.RandomState(width)
    sizes = [64 * width, 2 * width, width, channels]
    tensors = {"fc.weight": random.randn(sizes[0], 128) / 11, "fc.bias": random.randn(sizes[0]) / 9}
    for layer in range(3):
        inputs, outputs = 4 * width >> layer, sizes[layer + 1]
        tensors |= {
            f"bn{layer}.weight": random.uniform(0.5, 1.5, sizes[layer]),
            f"bn{layer}.bias": random.randn(sizes[layer]) / 4,
            f"bn{layer}.running_mean": random.randn(sizes[layer]) / 4,
            f"bn{layer}.running_var": random.uniform(0.5, 1.5, sizes[layer]),
            f"up{layer + 1}.weight": random.randn(inputs, outputs, 2, 2) / inputs**0.5,
            f"up{layer + 1}.bias": random.randn(outputs) / 9,
        }
    return {name: values.astype("f4") for name, values in tensors.items()}


def make_embedding_inputs(width, channels):
    latents = np.random.RandomState(0).randn(5, 128).astype("f4")
    return make_generator_weights(width, channels) | {"latents": latents}


def make_training_inputs(width, channels, step_count=10, batch_size=8):
    random = np.random.RandomState(channels)
    tensors = {
        f"generator.{name}": v for name, v in make_generator_weights(width, channels).items()
    }
    for layer, inputs in enumerate([channels, width, 2 * width]):
        outputs = width << layer
        tensors[f"critic.c{layer + 1}.weight"] = random.randn(outputs, inputs, 3, 3) / (
            2 * inputs**0.5
        )
        tensors[f"critic.c{layer + 1}.bias"] = random.randn(outputs) / 9
    tensors |= {
        "critic.fc.weight": random.randn(1, 64 * width) / (3 * width**0.5),
        "critic.fc.bias": random.randn(1),
        "real": random.uniform(-1, 1, (step_count * batch_size, 32, 32, channels)),
        "latents": random.randn(step_count, batch_size, 128),
        "mix": random.rand(step_count, batch_size),
    }
    return {name: values.astype("f4") for name, values in tensors.items()}


FILTER_BANK_MODELS = [
    "linear",
    "energy",
    "linear-by-linear",
    "linear-by-energy",
    "spatial-norm",
    "feature-norm",
]
PRETRAINED_FEATURE_COUNTS = {"resnet18": 512, "resnet50": 2048, "vgg11": 2048, "vgg19": 2048}


def make_random_weights(shapes):
    """Weights that keep a deep network's activations near 1."""
    random, tensors = np.random.RandomState(0), {}
    for name, shape in shapes.items():
        size = int(np.prod(shape))
        values = np.resize(random.uniform(-1, 1, min(size, 100003)).astype("f4"), shape)
        if len(shape) > 1:
            values *= np.float32((4.5 * shape[0] / size) ** 0.5)
        elif name.endswith(("weight", "running_var")):
            values = 0.8 + values / 4
        else:
            values /= 8
        tensors[name] = values
    return tensors


# Odd and unequal sides, which are pooled twice. Seven responses fill each size of readout block.
ODD_TASK = {"width": 75, "height": 57, "scales": 3, "responses": list("abcdefg")}
ODD_FEATURE_COUNTS = {
    **{name: 4 * (75 * 57 + 38 * 29 + 19 * 15) for name in FILTER_BANK_MODELS if "linear" in name},
    **{name: 4 * 3 * 19 * 15 for name in FILTER_BANK_MODELS if "linear" not in name},
    "cnn": 4 * 19 * 15,
    "resnet18": 512,
    "vgg11": 512 * 5 * 5,
}


def make_model_inputs(name, task=None):
    """`task` is ODD_TASK, or None for the arc task."""
    response_count = len(task["responses"]) if task else 4
    size = (task["height"], task["width"]) if task else (32, 32)
    feature_count = ODD_FEATURE_COUNTS[name] if task else PRETRAINED_FEATURE_COUNTS.get(name, 4096)
    shapes = {"readout.weight": (response_count, feature_count), "readout.bias": (response_count,)}
    for layer in range(5 if name == "cnn" else 0):
        shapes[f"{3 * layer}.weight"] = (4, 4 if layer else 1, 3, 3)
        shapes[f"{3 * layer}.bias"] = (4,)
        for kind in ("weight", "bias", "running_mean", "running_var"):
            shapes[f"{3 * layer + 2}.{kind}"] = (4,)
    random, count = np.random.RandomState(1), 2 if name in PRETRAINED_FEATURE_COUNTS else 16
    return make_random_weights(shapes) | {
        "pictures": random.uniform(-1, 1, (count, 1, *size)).astype("f4"),
        "logit_gradients": random.randn(count, response_count).astype("f4"),
        "responses": random.randint(0, response_count, count).astype("f4"),
    }


def make_classifier_inputs():
    shapes = [(64, 1, 3, 3), (64, 64, 3, 3), (128, 64, 3, 3), (128, 128, 3, 3), (64, 2048), (5, 64)]
    named = {f"layer{n}.weight": shape for n, shape in enumerate(shapes, 1)}
    named |= {f"layer{n}.bias": shape[:1] for n, shape in enumerate(shapes, 1)}
    patches = np.random.RandomState(0).randint(0, 256, (11, 1, 16, 16)).astype("f4")
    return make_random_weights(named) | {"patches": patches}


def make_dead_leaves(size, seed):
    """The dead leaves model: occluding discs, whose edges and spectrum resemble a photograph's."""
    random, (y, x) = np.random.RandomState(seed), np.mgrid[:size, :size]
    image = np.full((size, size), 0.5)
    for radius in np.sort(size / random.uniform(2, 20, 40))[::-1]:
        inside = radius - np.hypot(y - random.uniform(0, size), x - random.uniform(0, size))
        image += np.clip(inside / 1.5, 0, 1) * (random.uniform(0.1, 0.9) - image)
    return image
