"""`model fit`, `stimuli optimize`, model observers and `report`, on one small study."""

import csv
import json
import re
import shutil
from collections import Counter, defaultdict

import numpy as np
import pytest
from PIL import Image
from scipy import optimize, special, stats

from support.cli import PROTOCOL, ROOT, Cli, replace_all
from support.networks import (
    FIXTURES,
    make_model_inputs,
    make_random_weights,
    read_tensors,
    write_tensors,
)

LOCATIONS = ["left", "right", "top", "bottom"]
FIT = ["model", "fit", "--observer", "s1"]
SHORT_TRAINING = ["--rate", 0.01, "--epochs", 4]


def shorten_protocol(name):
    text = (ROOT / f"protocols/{name}.yaml").read_text()
    return replace_all(text, "800 ms", "1 frames", "1 s", "100 ms", "150 ms", "1 frames")


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    """Both experiments with their fits and report, for one observer, on the demo's 256 stimuli."""
    cli = Cli(tmp_path_factory.mktemp("loop"))
    first = shorten_protocol("arcs").split("sessions:")[0] + (
        "sessions:\n"
        "  - {name: warm-up, trial: unmasked, stimuli: isolated-arcs, trials: 8, practice: true}\n"
        "  - {name: main, trial: unmasked, stimuli: demo, trials: 256}\n"
        "  - {name: again, repeats: main}\n"
    )
    cli.run("simulate", cli.write("first.yaml", first), "--observer", "s1")
    cli.fit = cli.json(
        *FIT, "--models", "linear,energy,feature-norm,cnn", *SHORT_TRAINING, "--out", "w"
    )
    cli.optimized = cli.json(
        *["stimuli", "optimize", "--observer", "s1", "--exemplars", 4],
        *["--models", "energy,feature-norm,cnn"],
    )
    second = replace_all(shorten_protocol("optimized"), "repetitions: 10", "repetitions: 4")
    cli.run("simulate", cli.write("second.yaml", second), "--observer", "s1")
    cli.report = cli.json("report", "--figures", "figures")["observers"]["s1"]
    cli.rows = [row for row in cli.export("--observer", "s1") if row["response"]]
    return cli


@pytest.fixture
def study(cli, pipeline):
    shutil.copytree(pipeline.directory / "study", cli.directory / "study")
    return cli


def load_images(cli):
    rows = cli.sql("SELECT hash, pgm FROM images")
    return {
        image_hash: np.frombuffer(pgm[-1024:], "u1").reshape(32, 32) / 127.5 - 1
        for image_hash, pgm in rows
    }


def apply_filter_bank(images):
    """The even and odd filters' output, [count, 8, 32, 32], with the filters that PyTorch had."""
    padded = np.pad(images, [(0, 0), (3, 3), (3, 3)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (7, 7), (1, 2))
    filters = np.load(FIXTURES / "models.npz")["bank"]
    return np.tensordot(windows, filters, ([3, 4], [1, 2])).transpose(0, 3, 1, 2)


def compute_energy(images):
    squared = apply_filter_bank(np.array(images)) ** 2
    return (squared[:, :4] + squared[:, 4:]).reshape(len(squared), -1)


def compute_logits(path, features):
    weights = read_tensors(path)[0]
    return features @ weights["readout.weight"].T + weights["readout.bias"]


def load_split(cli, *parts):
    rows = cli.sql("SELECT stimulus, response, part FROM fit_trials WHERE data_id = 1")
    images, rows = load_images(cli), [row for row in rows if row[2] in parts]
    return compute_energy([images[r[0]] for r in rows]), np.array(
        [LOCATIONS.index(r[1]) for r in rows]
    )


def test_the_default_observer_uses_the_pixels_and_is_75_percent_correct(pipeline):
    rows = [row for row in pipeline.rows if row["protocol"] == "arcs"]
    assert np.mean([row["correct"] == "1" for row in rows]) == pytest.approx(0.75, abs=0.06)
    on_noise = [row for row in pipeline.rows if row["probability"] == "0.25"]
    assert np.mean([row["correct"] == "1" for row in on_noise]) < 0.5


def test_the_split_is_by_image_and_omits_practice(pipeline):
    stored = pipeline.sql("SELECT session, trial, stimulus, response, part FROM fit_trials")
    shown = [row for row in pipeline.rows if row["protocol"] == "arcs"]
    assert {row[:4] for row in stored} == {
        (int(row["session"]), int(row["trial"]), row["stimulus"], row["response"]) for row in shown
    }
    assert len({(row[2], row[4]) for row in stored}) == len({row[2] for row in stored})
    fractions = {part: n / len(stored) for part, n in Counter(row[4] for row in stored).items()}
    assert fractions == pytest.approx({"training": 0.8, "validation": 0.1, "test": 0.1}, abs=0.01)


def test_the_test_accuracy_is_that_of_the_stored_weights(pipeline):
    features, responses = load_split(pipeline, "test")
    predicted = compute_logits(pipeline.directory / "w/energy.safetensors", features).argmax(1)
    models = pipeline.fit["models"]
    assert models["energy"]["test_accuracy"] == pytest.approx((predicted == responses).mean())
    assert models["energy"]["test_accuracy"] > models["linear"]["test_accuracy"]
    assert models["cnn"]["epochs"] == 4


def test_early_stopping_keeps_the_best_epoch(study):
    arguments = [*FIT, "--models", "linear", "--rate", 0.03, "--patience", 3, "--out"]
    fit = study.json(*arguments, "a")["models"]["linear"]
    assert fit["epochs"] == fit["best_epoch"] + 3
    study.run(*arguments, "b", "--epochs", fit["best_epoch"], "--threads", 1)
    assert len({(study.directory / name / "linear.safetensors").read_bytes() for name in "ab"}) == 1


def test_lbfgs_reaches_the_same_minimum_as_scipy(study):
    study.run(*FIT, "--models", "energy", "--method", "lbfgs", "--penalty", 0.5, "--out", "w")
    features, responses = load_split(study, "training", "validation")
    one_hot = np.eye(4)[responses]

    def compute_objective(parameters):
        weights, bias = parameters[:-4].reshape(4, -1), parameters[-4:]
        log_p = special.log_softmax(features @ weights.T + bias, 1)
        logit_gradients = (np.exp(log_p) - one_hot) / len(one_hot)
        gradient = np.r_[
            (logit_gradients.T @ features + 0.5 * weights).ravel(), logit_gradients.sum(0)
        ]
        return -(log_p * one_hot).sum(1).mean() + 0.25 * (weights**2).sum(), gradient

    best = optimize.minimize(compute_objective, np.zeros(16388), jac=True, method="L-BFGS-B")
    actual = read_tensors(study.directory / "w/energy.safetensors")[0]
    computed = compute_objective(
        np.r_[actual["readout.weight"].ravel(), actual["readout.bias"]].astype(float)
    )[0]
    assert computed == pytest.approx(best.fun, abs=1e-5)


def test_a_cross_validated_penalty_and_folds(study):
    arguments = [*FIT, "--models", "feature-norm", "--method", "lbfgs", "--folds", 2]
    fit = study.json(*arguments)["models"]["feature-norm"]
    assert 1e-4 < fit["penalty"] < 10
    assert len(fit["folds"]["accuracies"]) == 2
    assert fit["folds"]["mean"] == pytest.approx(0.7, abs=0.1)


def test_a_two_alternative_protocol_of_the_same_observer_is_not_pooled(study, pipeline):
    study.add_stimulus_set()
    study.run("simulate", study.write("quick.yaml", PROTOCOL), "--observer", "s1")
    fit = study.json(*FIT, "--models", "linear", "--epochs", 1)
    assert "'quick'" in study.processes[-1].read_stderr()
    assert fit["trials"] == pipeline.fit["trials"]
    assert study.sql("SELECT DISTINCT protocol FROM fit_trials") == [("arcs",)]


def test_an_export_saved_by_a_spreadsheet_gives_the_same_fit(study, pipeline):
    study.run("stimuli", "export", "demo", "--out", "images")
    rows = list(csv.reader(study.output("export", "--all").splitlines()))
    rows[0] = [name.upper() for name in rows[0]]
    study.write("log.csv", "\ufeffArcs, spring\r\n\r\n" + "\r\n".join(map(";".join, rows)))
    arguments = [
        "model",
        "fit",
        "--log",
        "log.csv",
        "--models",
        "energy",
        *SHORT_TRAINING,
        "--study",
        "other",
    ]
    assert "--images" in study.fail(*arguments)["message"]
    assert study.json(*arguments, "--images", "images", "--out", "w")["kind"] == "simulated"
    assert (
        len({(cli.directory / "w/energy.safetensors").read_bytes() for cli in (study, pipeline)})
        == 1
    )
    assert list(study.json("report", "--study", "other")["observers"]["s1"]["models"]) == ["energy"]
    next((study.directory / "images").glob("*.png")).unlink()
    assert study.fail(*arguments, "--images", "images")["code"] == "not_found"


def test_too_few_trials_or_an_unused_response_are_refused(study):
    study.sql("UPDATE trials SET response = 'top' WHERE response = 'bottom'")
    assert "'bottom'" in study.fail(*FIT)["message"]
    study.run("report")
    assert "s1 never answered “bottom”" in (study.directory / "study/report.html").read_text()
    study.sql("UPDATE trials SET void_reason = 'paused' WHERE trial > 6")
    assert "too few trials" in study.fail(*FIT)["message"]
    summary = study.json("report")["observers"]["s1"]
    assert (list(summary["protocols"]["arcs"]), "optimized" in summary) == (["trials"], False)
    html = (study.directory / "study/report.html").read_text()
    for text in ("Too few trials to analyse", "Too few trials for", "fit them again"):
        assert text in html
    assert not re.search(r"\bnan\b", re.sub(r'"data:[^"]*"', "", html))


def test_optimized_stimuli_give_their_target_probabilities(pipeline):
    assert pipeline.optimized["count"] == 3 * 4 * 4 * 4
    rows = [row for row in pipeline.rows if row["optimized_for"] == "energy"]
    assert rows
    images = load_images(pipeline)
    features = compute_energy([images[row["stimulus"]] for row in rows])
    computed = special.softmax(
        compute_logits(pipeline.directory / "w/energy.safetensors", features), 1
    )
    for row, probabilities in zip(rows, computed, strict=True):
        expected = np.full(4, (1 - float(row["probability"])) / 3)
        expected[LOCATIONS.index(row["target"])] = float(row["probability"])
        assert probabilities == pytest.approx(expected, abs=0.01)
    shown = [row for row in pipeline.export("--observer", "s1") if row["optimized_for"]]
    cells = Counter((row["optimized_for"], row["probability"], row["target"]) for row in shown)
    assert (len(cells), set(cells.values())) == (48, {4})


def test_an_unreachable_probability_is_reported(study):
    study.run(*FIT, "--models", "linear", "--rate", 1e-6, "--epochs", 1)
    arguments = ["stimuli", "optimize", "--observer", "s1", "--models", "linear", "--exemplars", 1]
    assert study.fail(*arguments)["code"] == "exists"
    summary = study.json(*arguments, "--name", "weak", "--probabilities", "0.25,0.95")
    assert summary["count"] == 4
    assert [entry["probability"] for entry in summary["models"]["linear"]["unreached"]] == [
        0.95
    ] * 4
    assert study.processes[-1].read_stderr().count("warning:") == 4


def test_a_model_observer_samples_its_softmax_and_cannot_change_model(study, pipeline):
    arguments = ["simulate", pipeline.directory / "first.yaml", "--observer", "s2", "--model"]
    study.run(*arguments, "energy", "--fitted-to", "s1")
    rows, images = (
        [r for r in study.export("--observer", "s2") if r["response"]],
        load_images(study),
    )
    features = compute_energy([images[row["stimulus"]] for row in rows])
    p = special.softmax(compute_logits(pipeline.directory / "w/energy.safetensors", features), 1)
    chosen = p[np.arange(len(rows)), [LOCATIONS.index(row["response"]) for row in rows]]
    assert chosen.mean() == pytest.approx((p**2).sum(1).mean(), abs=0.04)
    study.run(*arguments, pipeline.directory / "w/energy.safetensors")
    assert study.fail(*arguments, "feature-norm")["code"] == "conflict"


def test_pretrained_networks_are_found_by_name_and_verified_by_hash(cli):
    cli.write(
        "set/manifest.csv",
        "file,target\n" + "".join(f"{i}.png,{LOCATIONS[i % 4]}\n" for i in range(200)),
    )
    for i, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (200, 32, 32), "u1")):
        Image.fromarray(pixels).save(cli.directory / f"set/{i}.png")
    cli.run("stimuli", "import", "set", "--name", "set")
    arguments = ["model", "fit", "--set", "set", "--models", "ResNet18"]
    assert "--networks" in cli.fail(*arguments, status=2)["message"]
    path = cli.write("nets/resnet18.a1_in1k/model.safetensors", b"")
    shapes = json.loads(str(np.load(FIXTURES / "models.npz")["resnet18/shapes"]))
    write_tensors(path, make_random_weights(shapes | {"layer1.2.conv1.weight": (1, 1, 1, 1)}))
    assert "layer1.2.conv1.weight" in cli.fail(*arguments, "--networks", "nets")["message"]
    write_tensors(path, make_random_weights(shapes))
    assert cli.fail(*arguments[:-1], "vgg11", "--networks", "nets")["code"] == "not_found"
    write_tensors(
        cli.directory / "m", make_model_inputs("resnet18"), metadata={"model": "resnet18"}
    )
    arguments = ["simulate", "demo", "--observer", "s1", "--model", "m", "--networks", "nets"]
    assert cli.fail(*arguments)["code"] == "conflict"
    path.unlink()


def test_reported_performance_matches_scipy(pipeline):
    rows = [row for row in pipeline.rows if row["protocol"] == "arcs"]
    actual, hits = (
        pipeline.report["protocols"]["arcs"],
        np.array([r["correct"] == "1" for r in rows]),
    )
    test = stats.binomtest(int(hits.sum()), len(hits), 0.25, alternative="greater")
    assert actual["p_chance"] == pytest.approx(test.pvalue, rel=1e-6, abs=0)
    times = np.array([float(row["rt_ms"]) for row in rows])
    assert actual["median_rt_wrong_ms"] == pytest.approx(np.median(times[~hits]))
    curvatures = np.array([float(row["curvature"]) for row in rows])
    groups = {c: hits[curvatures == c] for c in np.unique(curvatures)}
    line = stats.linregress(np.square(list(groups)), [group.mean() for group in groups.values()])
    assert [actual["curvature"][key] for key in "abrp"] == pytest.approx(
        [line.intercept, line.slope, line.rvalue, line.pvalue]
    )
    for level, group in zip(actual["curvature"]["levels"], groups.values(), strict=True):
        jeffreys = stats.beta.ppf([0.025, 0.975], group.sum() + 0.5, (~group).sum() + 0.5)
        assert [level["low"], level["high"]] == pytest.approx(jeffreys)

    answers = defaultdict(list)
    for row in rows:
        answers[row["stimulus"]].append(row["response"])
    same = [responses[0] == responses[1] for responses in answers.values() if len(responses) == 2]
    ceiling = (1 + np.sqrt(3 * (4 * np.mean(same) - 1))) / 4
    assert actual["double_pass"] == pytest.approx(
        {"pairs": len(same), "agreement": np.mean(same), "ceiling": ceiling}
    )
    rolling = list(csv.reader((pipeline.directory / "figures/rolling-s1.csv").open()))
    computed = [float(row[1]) for row in rolling if row[4] == "Last 20 trials"]
    assert computed == pytest.approx(np.convolve(hits, np.ones(20) / 20, "valid"))


def test_reported_model_tests_match_scipy(pipeline):
    hits = {
        model: np.array(list(json.loads(result)["test_hits"])) == "1"
        for model, result in pipeline.sql("SELECT model, result FROM fits")
    }
    for name in ("linear", "cnn"):
        actual, disagreements = pipeline.report["models"][name], hits[name] != hits["energy"]
        exact = stats.binomtest(
            int(hits[name][disagreements].sum()), int(disagreements.sum())
        ).pvalue
        assert actual["p_reference"] == pytest.approx(exact, abs=0.04)
        chance = stats.binom.sf(hits[name].sum() - 1, len(disagreements), 0.25)
        assert actual["p_chance"] == pytest.approx(chance, rel=1e-6, abs=0)


def test_reported_deviances_match_scipy(pipeline):
    def compute_deviance(k, n, p):
        return 2 * (stats.binom.logpmf(k, n, k / n) - stats.binom.logpmf(k, n, p)).sum(-1)

    models, tests = (pipeline.report["optimized"][key] for key in ("models", "tests"))
    p, sizes = np.array([0.25, 0.5, 0.75, 0.95]), {}
    for name, actual in models.items():
        rows = [row for row in pipeline.rows if row["optimized_for"] == name]
        groups = [[r["correct"] == "1" for r in rows if float(r["probability"]) == q] for q in p]
        k, n = np.array([[sum(group), len(group)] for group in groups]).T
        assert actual["deviance"] == pytest.approx(compute_deviance(k, n, p))
        assert actual["r"] == pytest.approx(stats.pearsonr(p, k / n)[0])
        samples = np.random.default_rng(0).binomial(n, k / n, (20000, 4))
        assert actual["deviance_se"] == pytest.approx(
            compute_deviance(samples, n, p).std(), rel=0.15
        )
        sizes[name] = n.sum()
    assert (len(models), len(tests)) == (3, 3)
    for test in tests:
        a, b = (models[name] for name in test["models"])
        t = (a["deviance"] - b["deviance"]) / np.hypot(a["deviance_se"], b["deviance_se"])
        degrees_of_freedom = sum(sizes[name] for name in test["models"]) - 2
        assert (test["t"], test["p"]) == pytest.approx(
            (t, 2 * stats.t.sf(abs(t), degrees_of_freedom))
        )
    tests = sorted(tests, key=lambda test: -test["p"])
    adjusted = np.minimum.accumulate([test["p"] * 3 / (3 - i) for i, test in enumerate(tests)])
    assert [test["p_adjusted"] for test in tests] == pytest.approx(adjusted)
    assert pipeline.report["optimized"]["best"] == min(models, key=lambda n: models[n]["deviance"])


def test_the_first_pattern_is_the_least_squares_blob(pipeline):
    weights = read_tensors(pipeline.directory / "w/feature-norm.safetensors")[0]["readout.weight"]
    left, right, top, bottom = weights.reshape(4, 4, 32, 32)
    rotated = np.array([left[0], np.rot90(right[0], 2), np.rot90(top[2]), np.rot90(bottom[2], -1)])
    row, column = np.mgrid[1:33, 1:33]

    def compute_residuals(v):
        return (
            v[0] * np.exp(-((row - v[1]) ** 2 + (column - v[2]) ** 2) / v[3] ** 2) - rotated
        ).ravel()

    best = optimize.least_squares(compute_residuals, [weights.max(), 16.5, 12, 3], xtol=1e-12).x
    assert list(pipeline.report["simplified"]["patterns"][0].values()) == pytest.approx(
        best, rel=0.01
    )


def test_the_report_is_self_contained_and_marked_as_simulated(pipeline):
    html = (pipeline.directory / "study/report.html").read_text()
    assert html.index("These data are simulated") < html.index("<h2>")
    assert set(re.findall(r'(?:src|href)="(\w+)', html)) == {"data"}
    stems = [
        "rolling",
        "rt",
        "models",
        "simplified",
        "optimized",
        "deviance",
        "weights",
        "patterns",
    ]
    for stem in [*(f"{stem}-s1" for stem in stems), "curvature", "kernels", "stimuli-left-s1"]:
        for kind, start in {"svg": b"<?xml", "pdf": b"%PDF", "csv": b""}.items():
            content = (pipeline.directory / f"figures/{stem}.{kind}").read_bytes()
            assert content.startswith(start)
            assert content.count(b"\n") > 3


def test_an_observer_code_is_escaped_in_html_and_file_names(study):
    study.sql("UPDATE observers SET code = '../<b>=x'")
    study.run("report", "--figures", "figures")
    assert "<b>" not in (study.directory / "study/report.html").read_text()
    assert (study.directory / "figures/rolling-____b__x.csv").exists()
