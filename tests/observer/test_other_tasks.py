"""Models of other images and responses than the arc task's: stored images, and replayed trials."""

import csv
import hashlib
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy import optimize, signal, special

from support.cli import ROOT, Cli, replace_all
from support.networks import FIXTURES, read_tensors, write_tensors

FIT = ["model", "fit", "--observer", "s1"]
LABELS = ["flat", "n/a", "übel"]
HEIGHT, WIDTH = 37, 45

PHOTOGRAPHS = """\
name: photographs
keys: {flat: f, n/a: n, übel: u}
items:
  picture: {image: stimulus}
trials:
  plain:
    - {name: fixation, duration: 1 frames}
    - {name: stimulus, duration: 1 frames, show: [picture]}
    - {name: response, until: response}
sessions:
  - {name: one, stimuli: pictures, trials: 240}
simulated_observer: {rt: 30 ms, accuracy: 0.9}
"""

NOISE = """\
name: noise
keys: {"yes": j, "no": f}
items:
  patch:
    gabor: {contrast: $contrast, wavelength: 12 px, sigma: 6 px}
    noise: {contrast: 0.2, grain: 3 px}
    size: 30 px
trials:
  detect:
    - {name: fixation, duration: 1 frames}
    - {name: stimulus, duration: 2 frames, show: [patch]}
    - {name: response, until: response}
sessions:
  - name: main
    trials: 400
    conditions: [{target: "yes", contrast: 0}, {target: "no", contrast: 0}]
simulated_observer: {rt: 30 ms, dprime: 0, template: {wavelength: 12 px, sigma: 6 px}}
"""

INTERVALS = """\
name: intervals
keys: {first: f, second: s}
variables:
  x: {choice: [-20, 10]}
items:
  first: {shape: rectangle, size: 10 px, luminance: $a, at: [$x px, 0]}
  second: {shape: rectangle, size: 10 px, luminance: $b, at: [$x px, 0]}
trials:
  compare:
    - {name: fixation, duration: 1 frames}
    - {name: one, duration: 1 frames, show: [first], stimulus: true}
    - {name: gap, duration: 1 frames}
    - {name: two, duration: 1 frames, show: [second], stimulus: true}
    - {name: response, until: response}
sessions:
  - name: main
    trials: 200
    conditions: [{target: first, a: 1, b: 0}, {target: second, a: 0, b: 1}]
simulated_observer: {rt: 30 ms, accuracy: 1}
"""


def halve(plane):
    size = [(side + 1) // 2 for side in plane.shape[::-1]]
    return np.array(Image.fromarray(plane.astype("f4")).resize(size, Image.Resampling.BILINEAR))


def compute_energy(image, scale_count):
    """The energy model's features, with PyTorch's filters and Pillow's resampling."""
    bank, scales = np.load(FIXTURES / "models.npz")["bank"], []
    for _ in range(scale_count):
        outputs = np.array([signal.correlate(image, kernel, "same") for kernel in bank])
        maps = outputs[:4] ** 2 + outputs[4:] ** 2
        while maps[0].size > 1024:
            maps = np.array([halve(plane) for plane in maps])
        scales.append(maps.ravel())
        image = halve(image)
    return np.concatenate([maps * np.sqrt(scales[0].size / maps.size) for maps in scales])


def load_features(cli, hashes):
    stored = dict(cli.sql("SELECT hash, pgm FROM images"))
    levels = [np.frombuffer(stored[key][-HEIGHT * WIDTH :], "u1") for key in hashes]
    return np.array([compute_energy(row.reshape(HEIGHT, WIDTH) / 127.5 - 1, 3) for row in levels])


def load_split(cli, *parts):
    rows = cli.sql("SELECT stimulus, response, part FROM fit_trials WHERE data_id = 1")
    hashes, responses, _ = zip(*(row for row in rows if row[2] in parts), strict=True)
    return load_features(cli, hashes), np.array([LABELS.index(name) for name in responses])


def compute_log_probabilities(path, features):
    weights = read_tensors(path)[0]
    return special.log_softmax(features @ weights["readout.weight"].T + weights["readout.bias"], 1)


def hash_luminances(values):
    """As a study identifies an image of 16 bits."""
    header = f"P5\n{values.shape[1]} {values.shape[0]}\n65535\n".encode()
    return hashlib.sha256(header + np.rint(values * 65535).astype(">u2").tobytes()).hexdigest()


def copy_study(source, cli):
    shutil.copytree(source.directory, cli.directory, dirs_exist_ok=True)
    return cli


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    """Noise with nothing, or with vertical or horizontal stripes of any phase."""
    cli, random = Cli(tmp_path_factory.mktemp("photographs")), np.random.default_rng(0)
    rows = [f"{i}.png,{LABELS[i % 3]}" for i in range(240)]
    cli.write("pictures/manifest.csv", "\n".join(["file,target", *rows, ""]))
    for i in range(240):
        position = [0, *np.mgrid[:HEIGHT, :WIDTH]][i % 3]
        stripes = 25 * np.cos(2 * np.pi * (position / 15 + random.random()))
        pixels = np.clip(random.normal(128, 25, (HEIGHT, WIDTH)) + stripes, 0, 255).astype("u1")
        Image.fromarray(pixels).save(cli.directory / f"pictures/{i}.png")
    cli.run("stimuli", "import", "pictures", "--name", "pictures")
    cli.run("simulate", cli.write("photographs.yaml", PHOTOGRAPHS), "--observer", "s1")
    cli.fit = cli.json(*FIT, "--epochs", 3, "--out", "w")
    return cli


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("noise"))
    cli.run("simulate", cli.write("noise.yaml", NOISE), "--observer", "s1")
    cli.fit = cli.json(*FIT, "--models", "linear,energy", "--out", "w")
    return cli


def test_size_responses_and_scales_come_from_the_data(cli, photographs):
    expected = {"width": WIDTH, "height": HEIGHT, "scales": 3, "responses": LABELS}
    assert photographs.fit["task"] == expected
    assert (
        json.loads(read_tensors(photographs.directory / "w/cnn.safetensors")[1]["task"]) == expected
    )
    models = photographs.fit["models"]
    assert models["energy"]["test_accuracy"] >= 0.75 > models["linear"]["test_accuracy"]
    one_scale = copy_study(photographs, cli).json(*FIT, "--models", "energy", "--scales", 1)
    assert one_scale["models"]["energy"]["test_loss"] > 1.5 * models["energy"]["test_loss"]


@pytest.mark.parametrize("method", ["sgd", "lbfgs"])
def test_the_test_loss_is_that_of_the_stored_weights(cli, photographs, method):
    arguments = [*FIT, "--models", "energy", "--method", method, "--out"]
    fit = copy_study(photographs, cli).json(*arguments, "a")["models"]["energy"]
    features, responses = load_split(cli, "test")
    log_p = compute_log_probabilities(cli.directory / "a/energy.safetensors", features)
    assert fit["test_loss"] == pytest.approx(-log_p[range(len(log_p)), responses].mean(), rel=1e-3)
    assert fit["test_accuracy"] >= 0.75
    cli.run(*arguments, "b", "--threads", 1)
    assert len({(cli.directory / name / "energy.safetensors").read_bytes() for name in "ab"}) == 1


def test_a_fit_in_the_span_of_the_features_reaches_the_same_minimum_as_scipy(cli, photographs):
    arguments = ["--models", "energy", "--method", "lbfgs", "--penalty", 0.05, "--out", "a"]
    copy_study(photographs, cli).run(*FIT, *arguments)
    features, responses = load_split(cli, "training", "validation")
    one_hot = np.eye(3)[responses]

    def compute_objective(parameters):
        weights, bias = parameters[:-3].reshape(3, -1), parameters[-3:]
        log_p = special.log_softmax(features @ weights.T + bias, 1)
        errors = (np.exp(log_p) - one_hot) / len(one_hot)
        gradient = np.r_[(errors.T @ features + 0.05 * weights).ravel(), errors.sum(0)]
        return -(log_p * one_hot).sum(1).mean() + 0.025 * (weights**2).sum(), gradient

    start = np.zeros(3 * features.shape[1] + 3)
    best = optimize.minimize(compute_objective, start, jac=True, method="L-BFGS-B")
    actual = read_tensors(cli.directory / "a/energy.safetensors")[0]
    parameters = np.r_[actual["readout.weight"].ravel(), actual["readout.bias"]].astype(float)
    assert compute_objective(parameters)[0] == pytest.approx(best.fun, abs=1e-4)


def test_optimized_stimuli_give_their_probabilities_and_reach_the_report(cli, photographs):
    arguments = ["--observer", "s1", "--models", "energy,feature-norm", "--exemplars", 2]
    assert copy_study(photographs, cli).json("stimuli", "optimize", *arguments)["count"] == 48
    changes = ["name: photographs", "name: second", "pictures, trials: 240"]
    second = replace_all(PHOTOGRAPHS, *changes, "optimized-s1, trials: 192, reuse: true")
    model = ["--model", "energy", "--fitted-to", "s1"]
    cli.run("simulate", cli.write("second.yaml", second), "--observer", "s2", *model)
    rows = [row for row in cli.export("--observer", "s2") if row["optimized_for"] == "energy"]
    rows = list({row["stimulus"]: row for row in rows}.values())
    assert {row["probability"] for row in rows} == {"0.33", "0.56", "0.78", "0.95"}
    features = load_features(cli, [row["stimulus"] for row in rows])
    computed = np.exp(compute_log_probabilities(cli.directory / "w/energy.safetensors", features))
    for row, probabilities in zip(rows, computed, strict=True):
        expected = np.full(3, (1 - float(row["probability"])) / 2)
        expected[LABELS.index(row["target"])] = float(row["probability"])
        assert probabilities == pytest.approx(expected, abs=0.01)
    observers = cli.json("report", "--figures", "figures")["observers"]
    assert observers["s1"]["model_task"]["responses"] == LABELS
    assert observers["s2"]["optimized"]["models"]["energy"]["r"] > 0.8
    assert len(list((cli.directory / "figures").glob("weights-*-s1.svg"))) == 3
    assert "fit them again" not in (cli.directory / "study/report.html").read_text()


def test_a_fit_is_refused_by_a_protocol_with_other_responses(cli, photographs):
    model = ["--observer", "s2", "--model", photographs.directory / "w/energy.safetensors"]
    assert "n/a" in cli.fail("simulate", cli.write("noise.yaml", NOISE), *model)["message"]


@pytest.mark.parametrize("changes", [{"width": 0}, {"scales": 9}, {"responses": []}, {"replay": 1}])
def test_a_weight_file_with_an_invalid_task_is_refused(cli, photographs, changes):
    tensors, metadata = read_tensors(photographs.directory / "w/energy.safetensors")
    metadata["task"] = json.dumps(json.loads(metadata["task"]) | changes)
    arguments = [
        "--observer",
        "s2",
        "--model",
        write_tensors(cli.directory / "m", tensors, "F32", metadata),
    ]
    assert (
        cli.fail("simulate", cli.write("noise.yaml", NOISE), *arguments)["code"] == "invalid_input"
    )


def test_images_that_are_shown_at_several_contrasts_are_replayed(cli, photographs):
    changes = ["{image: stimulus}", "{image: stimulus, contrast: $gain, size: [24 px, 20 px]}"]
    text = replace_all(PHOTOGRAPHS, *changes) + "variables: {gain: {uniform: [0.2, 1]}}\n"
    copy_study(photographs, cli).run(
        "simulate", cli.write("gain.yaml", text.replace("photographs", "gain")), "--observer", "s2"
    )
    arguments = ["model", "fit", "--observer", "s2", "--models", "energy"]
    assert cli.json(*arguments)["task"]["replay"]["crop_px"] == [-12, -10, 12, 10]
    assert cli.json(*arguments, "--pixels", "stored")["task"] == photographs.fit["task"]


def test_color_images_are_fitted_by_their_luminance(cli):
    gray = cli.make_images("gray", 200, shape=(9, 8))
    shutil.copytree(cli.directory / "gray", cli.directory / "green")
    for file, pixels in gray.items():
        green = np.dstack([0 * pixels, pixels, 0 * pixels])
        Image.fromarray(green).save(cli.directory / "green" / file)
    cli.run("stimuli", "import", "green", "--name", "green", "--encoding", "linear")
    arguments = ["--set", "green", "--models", "energy", "--out", "w"]
    fit = cli.json("model", "fit", *arguments)["models"]["energy"]
    rows = cli.sql(
        "SELECT file, response FROM fit_trials JOIN images ON hash = stimulus "
        "JOIN stimuli ON image_id = images.id WHERE part = 'test'"
    )
    features = np.array([compute_energy(0.7152 * gray[row[0]] / 127.5 - 1, 1) for row in rows])
    log_p = compute_log_probabilities(cli.directory / "w/energy.safetensors", features)
    chosen = log_p[range(len(rows)), [int(row[1] == "right") for row in rows]]
    assert fit["test_loss"] == pytest.approx(-chosen.mean(), rel=1e-4)


@pytest.mark.parametrize(("shape", "trial_count"), [((513, 512), 200), ((256, 256), 12_000)])
def test_data_past_a_limit_are_refused_from_their_first_image(cli, shape, trial_count):
    cli.add_stimulus_set(count=1, shape=shape)
    hashes = [*cli.sql("SELECT hash FROM images")[0], *(f"{i:064x}" for i in range(trial_count))]
    rows = [f"s1,{image_hash},{'ab'[i % 2]}" for i, image_hash in enumerate(hashes)]
    log = cli.write("log.csv", "\n".join(["observer,stimulus,response", *rows, ""]))
    assert cli.fail("model", "fit", "--log", log)["code"] == "limit"


def test_images_of_two_sizes_in_a_log_are_refused_with_the_line(cli):
    cli.add_stimulus_set("small", 1, shape=(8, 8))
    cli.add_stimulus_set("large", 1, shape=(9, 8))
    hashes = cli.sql("SELECT hash FROM images ORDER BY id")
    rows = [f"s1,{i},1,{hashes[i == 50][0]},{'ab'[i % 2]}" for i in range(1, 201)]
    cli.write("log.csv", "\n".join(["observer,trial,session,stimulus,response", *rows, ""]))
    assert cli.fail("model", "fit", "--log", "log.csv")["message"].startswith("log.csv:51: ")


def test_replayed_pixels_are_those_of_the_export(noise):
    noise.run("export", "--observer", "s1", "--format", "npz", "--with-images", "--out", "a.npz")
    exported = np.load(noise.directory / "a.npz")
    hashes = dict(zip(exported["trial"], map(hash_luminances, exported["images"]), strict=True))
    fitted = noise.sql("SELECT trial, stimulus FROM fit_trials")
    assert len(fitted) > 390
    assert fitted == [(trial, hashes[trial]) for trial, _ in fitted]


def test_the_linear_model_recovers_the_simulated_template(noise):
    noise.run("report", "--figures", "figures")
    rows = list(csv.reader((noise.directory / "figures/templates-s1.csv").open()))
    template = np.array([row[-30:] for row in rows[-30:]], float)
    y, x = np.mgrid[:30, :30] - 14.5
    gabor = np.exp(-(x**2 + y**2) / 72) * np.cos(2 * np.pi * x / 12)
    assert np.corrcoef(template.ravel(), gabor.ravel())[0, 1] > 0.75
    assert noise.fit["models"]["linear"]["test_loss"] < noise.fit["models"]["energy"]["test_loss"]


def test_a_log_of_pattern_trials_gives_the_same_fit(cli, noise):
    copy_study(noise, cli).run("export", "--observer", "s1", "--out", "log.csv")
    arguments = ["model", "fit", "--log", "log.csv", "--models", "linear"]
    cli.run(*arguments, "--out", "a")
    assert len({(cli.directory / name / "linear.safetensors").read_bytes() for name in "aw"}) == 1
    assert "trial 1" in cli.fail(*arguments, "--study", "other")["message"]


def test_a_model_observer_sees_the_replayed_pixels(cli, noise):
    """Its answers carry the template, so a new fit finds the same weights."""
    model = ["--observer", "s2", "--model", "linear", "--fitted-to", "s1"]
    copy_study(noise, cli).fail("simulate", "noise.yaml", *model, "--accuracy", 0.7, status=2)
    assert "could not judge" not in cli.run("simulate", "noise.yaml", *model)
    cli.run("model", "fit", "--observer", "s2", "--models", "linear", "--out", "a")
    first, second = (
        read_tensors(cli.directory / name / "linear.safetensors")[0]["readout.weight"][1]
        for name in "wa"
    )
    assert np.corrcoef(first, second)[0, 1] > 0.6


def test_intervals_are_panels_of_one_crop_and_frequent_images_are_in_every_part(cli):
    cli.run("simulate", cli.write("intervals.yaml", INTERVALS), "--observer", "s1")
    fit = cli.json(*FIT, "--models", "linear")
    assert fit["task"]["replay"].items() >= {"crop_px": [-25, -5, 15, 5], "panels": 2}.items()
    assert fit["models"]["linear"]["test_accuracy"] == 1
    expected = set()
    for left in (0, 30):
        for response, first in (("first", 1), ("second", 0)):
            image = np.full((10, 80), 0.5)
            image[:, left : left + 10], image[:, left + 40 : left + 50] = first, 1 - first
            expected.add((hash_luminances(image), response))
    assert set(cli.sql("SELECT stimulus, response FROM fit_trials WHERE part = 'test'")) == expected


def test_a_model_observer_withholds_as_the_fitted_observer_did(cli):
    changes = ["{first: f, second: s}", "{first: f}", "target: second", "target: none"]
    text = replace_all(INTERVALS, *changes, "until: response", "duration: 80 ms, until: response")
    cli.run("simulate", cli.write("go.yaml", text), "--observer", "s1")
    assert cli.json(*FIT, "--models", "linear")["task"]["responses"] == ["first", "none"]
    cli.run("simulate", "go.yaml", "--observer", "s2", "--model", "linear", "--fitted-to", "s1")
    assert np.mean([row["correct"] == "1" for row in cli.export("--observer", "s2")]) > 0.9


def test_the_protocol_with_the_most_trials_is_the_default(cli, noise):
    copy_study(noise, cli).run("simulate", cli.write("b.yaml", INTERVALS), "--observer", "s1")
    assert cli.json(*FIT, "--models", "linear")["task"] == noise.fit["task"]
    assert "'intervals'" in cli.processes[-1].read_stderr()
    assert cli.json(*FIT, "--models", "linear", "--protocol", "intervals")["task"]["width"] == 80
    cli.run("report")
    assert "fit them again" not in (cli.directory / "study/report.html").read_text()


def test_the_simulated_observer_of_a_protocol_replaces_the_shipped_model(cli):
    text = (ROOT / "protocols/demo.yaml").read_text() + "simulated_observer: {accuracy: 0}\n"
    cli.run("simulate", cli.write("wrong.yaml", text), "--observer", "s1")
    assert {row["correct"] for row in cli.export("--all") if row["response"]} == {"0"}
