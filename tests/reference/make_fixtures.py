"""Writes tests/fixtures with PyTorch, in double precision. The tests do not need PyTorch.

Usage: PYTHONPATH=tests .venv-peers/bin/python tests/reference/make_fixtures.py
"""

import json

import numpy as np
import observer_torch
import seamless_torch
import synthesis_torch
import timm
import torch

from support import networks, seamless_gan

torch.set_default_dtype(torch.float64)


def load_weights(network, tensors, prefix=""):
    names = [name for name in network.state_dict() if "num_batches" not in name]
    network.load_state_dict({name: torch.tensor(tensors[prefix + name]) for name in names}, False)
    return network


def compute_gan_fixture(width, channels, is_seamless=False):
    reference = seamless_torch if is_seamless else synthesis_torch
    make_inputs = (
        seamless_gan.make_seamless_training_inputs if is_seamless else networks.make_training_inputs
    )
    inputs = make_inputs(width, channels)
    gan = {
        "generator": load_weights(reference.Generator(width, channels), inputs, "generator."),
        "critic": load_weights(reference.Critic(width, channels), inputs, "critic."),
    }
    generator, critic = gan.values()
    parameters = {
        f"{n}.{key}": p for n, network in gan.items() for key, p in network.named_parameters()
    }
    adam = torch.optim.Adam(parameters.values(), 1e-4, (0.0, 0.99 if is_seamless else 0.9))
    real_batches = (
        torch.tensor(inputs["real"]).double().permute(0, 3, 1, 2).chunk(len(inputs["mix"]))
    )
    compute_seamless_loss = seamless_torch.GeneratorLoss(torch.cat(real_batches))
    outputs = {}
    for real, latents, mix in zip(real_batches, inputs["latents"], inputs["mix"], strict=True):
        fake = generator(torch.tensor(latents).double())
        if is_seamless:
            loss = reference.compute_critic_loss(critic, real, fake.detach())
            generator_loss = compute_seamless_loss(critic, fake)
        else:
            weights = torch.tensor(mix).view(-1, 1, 1, 1)
            loss = reference.compute_critic_loss(critic, real, fake.detach(), weights)
            generator_loss = -critic(fake).mean()
        adam.zero_grad()
        loss.backward(inputs=list(critic.parameters()))
        generator_loss.backward(inputs=list(generator.parameters()))
        if not outputs:
            outputs = {f"gradient.{name}": p.grad.clone() for name, p in parameters.items()}
            outputs |= {"loss": loss, "fake": fake.permute(0, 2, 3, 1)}
        adam.step()
    return {
        name: networks.sample_elements(v.detach()) for name, v in (outputs | parameters).items()
    }


def compute_embedding_fixture(width, channels, is_seamless=False):
    reference = seamless_torch if is_seamless else synthesis_torch
    inputs = networks.make_embedding_inputs(width, channels)
    if is_seamless:
        inputs |= seamless_gan.make_seamless_weights(width, channels)
    generator = load_weights(reference.Generator(width, channels), inputs)
    generator.eval().requires_grad_(False)
    contour = synthesis_torch.draw_arc("left", 3).double()
    latents = synthesis_torch.embed_contour(
        generator, torch.tensor(inputs["latents"]).double(), contour, 10
    )
    images = torch.round((generator(latents).mean(1) + 1) * 127.5)
    errors = synthesis_torch.compute_hog_loss(generator, latents, contour)
    return {"contour": contour, "latents": latents, "pictures": images.byte(), "errors": errors}


def make_feature_extractor(name, inputs, scale_count):
    """A model's features as a function, and its trainable layers."""
    if name == "cnn":
        layers = load_weights(observer_torch.make_cnn()[:-1], inputs)
        return layers, layers
    if name in networks.FILTER_BANK_MODELS:
        bank = observer_torch.make_filter_bank().double()
        return (
            lambda x: observer_torch.compute_scale_features(name, x, bank, scale_count),
            torch.nn.Sequential(),
        )
    network = timm.create_model(name).eval()
    shapes = {
        key: list(values.shape)
        for key, values in network.state_dict().items()
        if not key.startswith(("fc", "head", "pre_logits")) and "num_batches" not in key
    }
    weights = networks.make_random_weights(shapes)
    network.load_state_dict({key: torch.tensor(v) for key, v in weights.items()}, strict=False)
    return lambda x: observer_torch.compute_pretrained_features(network, x), shapes


def compute_model_fixture(name, task=None):
    inputs = networks.make_model_inputs(name, task)
    extract_features, layers = make_feature_extractor(name, inputs, task["scales"] if task else 1)
    readout = load_weights(
        torch.nn.Linear(*inputs["readout.weight"].shape[::-1]), inputs, "readout."
    )
    images = torch.tensor(inputs["pictures"]).double().requires_grad_()
    if name == "cnn":
        layers.eval()
    outputs = {"features": extract_features(images)}
    outputs["logits"] = readout(outputs["features"])
    logit_gradients = torch.tensor(inputs["logit_gradients"]).double()
    (outputs["gradients"],) = torch.autograd.grad(outputs["logits"], images, logit_gradients)
    if name not in networks.PRETRAINED_FEATURE_COUNTS:
        sgd = torch.optim.SGD([*readout.parameters(), *layers.train().parameters()], 1e-3)
        for step in range(10):
            responses = torch.tensor(inputs["responses"][step % 2 :]).long()
            sgd.zero_grad()
            logits = readout(extract_features(images[step % 2 :]))
            torch.nn.functional.cross_entropy(logits, responses).backward()
            sgd.step()
        outputs |= readout.state_dict(prefix="trained.readout.") | layers.state_dict(
            prefix="trained."
        )
    outputs = {f"{name}/{key}": networks.sample_elements(v.detach()) for key, v in outputs.items()}
    return outputs | (
        {f"{name}/shapes": json.dumps(layers)} if name in networks.PRETRAINED_FEATURE_COUNTS else {}
    )


def compute_naturalness_fixture():
    inputs = networks.make_classifier_inputs()
    network = load_weights(synthesis_torch.make_patch_classifier(), inputs)
    logits = network(torch.tensor(inputs["patches"]).double() / 127.5 - 1)
    loss = torch.nn.functional.cross_entropy(logits, torch.arange(len(logits)) % 5)
    loss.backward()
    outputs = {
        name: networks.sample_elements(values.grad) for name, values in network.named_parameters()
    }
    outputs["loss"] = [loss.item()]
    torch.set_default_dtype(torch.float32)
    for size in (32, 64):
        model = synthesis_torch.TextureModel(size)
        statistics = model(torch.tensor(networks.make_dead_leaves(size, 0)).float()[None, None])
        outputs |= {
            f"{size}/{key}": v[0, 0].numpy() for key, v in model.convert_to_dict(statistics).items()
        }
    torch.set_default_dtype(torch.float64)
    return outputs


def write_gan_fixtures():
    for name, shape in networks.GAN_SHAPES.items():
        for job, compute in [("gan", compute_gan_fixture), ("embed", compute_embedding_fixture)]:
            for suffix, is_seamless in [("", False), ("_seamless", True)]:
                path = networks.FIXTURES / f"{job}_{name}{suffix}.npz"
                np.savez_compressed(path, **compute(*shape, is_seamless))


if __name__ == "__main__":
    np.savez_compressed(networks.FIXTURES / "natural.npz", **compute_naturalness_fixture())
    write_gan_fixtures()
    models = {"bank": observer_torch.make_filter_bank()[:, 0]}
    for name in [*networks.FILTER_BANK_MODELS, "cnn", *networks.PRETRAINED_FEATURE_COUNTS]:
        models |= compute_model_fixture(name)
    np.savez_compressed(networks.FIXTURES / "models.npz", **models)
    odd_models = {}
    for name in networks.ODD_FEATURE_COUNTS:
        odd_models |= compute_model_fixture(name, networks.ODD_TASK)
    np.savez_compressed(networks.FIXTURES / "odd_models.npz", **odd_models)
