"""Controversial stimuli and the results over observers, in a task that is not the arc task."""

import csv
import json
import shutil
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from scipy import optimize, stats

from support.cli import ROOT, Cli, replace_all
from support.networks import read_tensors, write_tensors

RESPONSES = ["low", "middle", "high"]
MODELS = ["linear", "energy", "cnn"]
GENERATING_MODELS = {"a": "energy", "b": "energy", "c": "linear"}
WIDTH, HEIGHT, IMAGE_COUNT, STIMULUS_COUNT = 10, 18, 900, 45
OPTIMIZE = ["stimuli", "optimize", "--controversial", "--models", ",".join(MODELS)]

PROTOCOL = """\
name: {name}
keys: {{low: a, middle: b, high: c}}
items:
  picture: {{image: stimulus, size: 36 px}}
trials:
  plain:
    - {{name: blank, duration: 1 frames}}
    - {{name: stimulus, duration: 1 frames, show: [picture]}}
    - {{name: response, duration: 100 ms, until: response}}
sessions:
  - {session}
"""
MAIN = PROTOCOL.format(name="main", session=f"{{name: main, stimuli: bars, trials: {IMAGE_COUNT}}}")
SECOND = PROTOCOL.format(
    name="second",
    session="{name: second, stimuli: controversial-$observer, balance: [file], repetitions: 4, "
    "reuse: true}",
)


def import_bars(cli):
    """Noise, with a bright horizontal bar at one of three heights."""
    rng = np.random.default_rng(0)
    rows = [f"{i}.png,{RESPONSES[i % 3]}\n" for i in range(IMAGE_COUNT)]
    cli.write("bars/manifest.csv", "file,target\n" + "".join(rows))
    for i in range(IMAGE_COUNT):
        pixels = rng.normal(128, 30, (HEIGHT, WIDTH))
        pixels[14 - 5 * (i % 3)] += 35
        Image.fromarray(pixels.clip(0, 255).astype("u1")).save(cli.directory / f"bars/{i}.png")
    cli.run("stimuli", "import", "bars", "--name", "bars")


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("controversial"))
    import_bars(cli)
    cli.run("model", "fit", "--set", "bars", "--models", "linear,energy", "--out", "truth")
    cli.write("main.yaml", MAIN)
    cli.write("second.yaml", SECOND)
    cli.summaries = {}
    for code, model in GENERATING_MODELS.items():
        observer = ["--observer", code]
        cli.run("simulate", "main.yaml", *observer, "--model", f"truth/{model}.safetensors")
        cli.run("model", "fit", *observer, "--models", ",".join(MODELS), "--patience", 3)
        cli.summaries[code] = cli.json(*OPTIMIZE, *observer, "--count", STIMULUS_COUNT)
        cli.run("simulate", "second.yaml", *observer)
    cli.report = cli.json("report", "--figures", "figures")
    cli.rows = [row for row in cli.export("--all") if row["protocol"] == "second"]
    return cli


@pytest.fixture
def study(cli, pipeline):
    shutil.copytree(pipeline.directory / "study", cli.directory / "study")
    return cli


def get_controversial_summary(cli, code):
    return cli.json("report", "--observer", code)["observers"][code].get("controversial")


def test_the_generating_model_is_recovered(pipeline):
    for code, model in GENERATING_MODELS.items():
        summary = pipeline.report["observers"][code]["controversial"]
        assert (summary["best"], summary["reliable"]) == (model, True)


def test_each_pair_of_models_disagrees_on_its_stimuli(pipeline):
    rows = [row for row in pipeline.rows if row["observer"] == "a"]
    assert list(Counter(row["stimulus"] for row in rows).values()) == [4] * STIMULUS_COUNT
    assert {row["correct"] for row in rows} == {""}
    summary = pipeline.summaries["a"]
    assert summary["set"] == "controversial-a"
    assert [pair["models"] for pair in summary["pairs"]] == list(map(list, combinations(MODELS, 2)))
    for pair in summary["pairs"]:
        predictions = np.array(
            [
                [list(json.loads(row["predictions"])[model].values()) for model in pair["models"]]
                for row in rows
                if row["model_pair"] == " / ".join(pair["models"])
            ]
        )
        assert predictions.sum(2) == pytest.approx(1, abs=1e-3)
        information = stats.entropy(predictions.mean(1), base=2, axis=1) - stats.entropy(
            predictions, base=2, axis=2
        ).mean(1)
        assert pair["information_bits"] == pytest.approx(information.mean(), abs=1e-3)
        assert pair["information_bits"] > 0.3


def test_the_scores_match_scipy(pipeline):
    rows = [row for row in pipeline.rows if row["observer"] == "a" and row["response"]]
    actual = pipeline.report["observers"]["a"]["controversial"]
    counts = Counter(row["response"] for row in rows)
    baseline = np.array([counts[row["response"]] / len(rows) for row in rows])
    assert actual["baseline_log_likelihood"] == pytest.approx(np.log(baseline).sum())
    stimulus_indices = np.unique([row["stimulus"] for row in rows], return_inverse=True)[1]
    gains = {}
    for model in MODELS:
        own = np.array([json.loads(row["predictions"])[model][row["response"]] for row in rows])
        fit = optimize.minimize_scalar(
            lambda lapse, own=own: -np.log((1 - lapse) * own + lapse * baseline).sum(),
            bounds=(0, 0.05),
            options={"xatol": 1e-9},
        )
        assert actual["models"][model]["log_likelihood"] == pytest.approx(-fit.fun, abs=1e-3)
        assert actual["models"][model]["lapse"] == pytest.approx(fit.x, abs=1e-4)
        gains[model] = np.bincount(stimulus_indices, np.log((1 - fit.x) * own / baseline + fit.x))
    for model in ("linear", "cnn"):
        test = stats.ttest_rel(gains[model], gains["energy"])
        assert actual["models"][model]["p_best"] == pytest.approx(test.pvalue, rel=0.01)
        difference = actual["models"][model]["difference"]
        assert [difference["low"], difference["high"]] == pytest.approx(
            STIMULUS_COUNT * np.array(test.confidence_interval()), abs=0.01
        )
    responses = defaultdict(list)
    for row in rows:
        responses[row["stimulus"]].append(row["response"])
    agreement = np.mean([a == b for own in responses.values() for a, b in combinations(own, 2)])
    assert actual["ceiling"] == pytest.approx((1 + np.sqrt(2 * (3 * agreement - 1))) / 3)


def test_pooled_results_have_the_observer_as_the_unit(pipeline):
    observers = pipeline.report["observers"].values()
    gains = {
        model: [
            own["controversial"]["models"][model]["gain"]["value"] / own["controversial"]["trials"]
            for own in observers
        ]
        for model in MODELS
    }
    accuracies = {
        model: [own["models"][model]["test_accuracy"] for own in observers] for model in MODELS
    }
    for key, scores in {"controversial": gains, "models": accuracies}.items():
        (pooled,) = pipeline.report["pooled"][key]
        best = max(MODELS, key=lambda model, scores=scores: np.mean(scores[model]))
        assert (pooled["observers"], pooled["best"]) == (3, best)
        for model in set(MODELS) - {best}:
            expected = stats.ttest_rel(scores[model], scores[best]).pvalue
            assert pooled["models"][model]["p_best"] == pytest.approx(expected)
    (pooled,) = pipeline.report["pooled"]["controversial"]
    assert [pooled["models"][model]["wins"] for model in MODELS] == [1, 2, 0]
    assert not pooled["reliable"]


@pytest.mark.parametrize("response", ["'low'", "iif(trial % 5, 'low', 'high')"])
def test_a_response_bias_supports_no_model(study, response):
    study.sql(f"UPDATE trials SET response = {response} WHERE response IS NOT NULL")
    assert not get_controversial_summary(study, "a")["reliable"]


def test_trials_without_a_valid_prediction_are_omitted(study):
    def corrupt_predictions(condition):
        study.sql(
            "UPDATE stimuli SET fields = json_set(fields, '$.predictions', '{\"energy\": [') "
            f"WHERE conversion = 'optimised' AND {condition}"
        )

    corrupt_predictions("file < '0006'")
    assert get_controversial_summary(study, "a")["stimuli"] == STIMULUS_COUNT - 5
    corrupt_predictions("file < '0030'")
    assert get_controversial_summary(study, "a") is None


def test_the_stimuli_do_not_depend_on_the_thread_count(study):
    study.run(
        *OPTIMIZE, "--observer", "a", "--count", STIMULUS_COUNT, "--name", "x", "--threads", 1
    )
    first, second = (
        study.sql(
            "SELECT image_id, fields FROM stimuli JOIN stimulus_sets AS s ON s.id = set_id "
            f"WHERE name = '{name}' ORDER BY file"
        )
        for name in ("controversial-a", "x")
    )
    assert len(first) == STIMULUS_COUNT
    assert first == second


def test_invalid_requests_are_refused(study):
    arguments = ["stimuli", "optimize", "--observer", "a"]
    assert study.fail(*arguments, "--controversial")["code"] == "exists"
    assert study.fail(*arguments, "--controversial", "--name", "x")["code"] == "not_found"
    for options in (["--controversial", "--models", "cnn"], ["--controversial", "--exemplars", 2]):
        assert study.fail(*arguments, *options, status=2)["code"] == "usage"
    assert "--controversial" in study.fail(*arguments, "--count", 40, status=2)["message"]


def test_controversial_trials_are_not_fitted_and_leave_with_their_observer(study):
    fit = study.json("model", "fit", "--observer", "a", "--models", "linear")
    assert sum(fit["trials"].values()) <= IMAGE_COUNT
    study.run("withdraw", "--observer", "a", "--yes")
    names = {name for (name,) in study.sql("SELECT name FROM stimulus_sets")}
    assert names == {"bars", "controversial-b", "controversial-c"}


def test_pooled_optimized_stimuli_add_the_observers_counts(study):
    session = "{name: third, stimuli: optimized-$observer, balance: [probability], trials: 60}"
    path = study.write("third.yaml", PROTOCOL.format(name="third", session=session))
    for code in "ab":
        options = ["--models", "energy", "--probabilities", "0.5,0.8", "--exemplars", 11]
        study.run("stimuli", "optimize", "--observer", code, *options)
        study.run("simulate", path, "--observer", code)
    (pooled,) = study.json("report")["pooled"]["optimized"]
    rows = [row for row in study.export("--all") if row["protocol"] == "third" and row["response"]]
    deviance = 0
    for probability in (0.5, 0.8):
        hits = [row["correct"] == "1" for row in rows if float(row["probability"]) == probability]
        saturated, predicted = stats.binom.logpmf(
            sum(hits), len(hits), [np.mean(hits), probability]
        )
        deviance += 2 * (saturated - predicted)
    assert (pooled["observers"], "best" in pooled) == (2, False)
    assert pooled["models"]["energy"]["deviance"] == pytest.approx(deviance)
    assert pooled["models"]["energy"]["p_fit"] == pytest.approx(
        stats.chi2.sf(deviance, 2), abs=0.02
    )


def test_the_kernels_show_only_what_the_cnn_learned(study, pipeline):
    def read_change(cli):
        with open(cli.directory / "figures/kernels.csv") as file:
            return np.array([row[-3:] for row in list(csv.reader(file))[1:]], float)

    assert pipeline.report["observers"]["a"]["cnn_kernels"]["r_initial"] < 0.95
    assert abs(read_change(pipeline)).max() > 0.1
    study.run("model", "fit", "--observer", "a", "--models", "cnn", "--cnn-rate", 1e-9)
    summary = study.json("report", "--observer", "a", "--figures", "figures")["observers"]["a"]
    assert summary["cnn_kernels"]["r_initial"] == pytest.approx(1)
    assert abs(read_change(study)).max() < 1e-4


def test_stimuli_are_optimized_for_a_cnn_without_a_gradient_at_low_contrast(study):
    study.run("model", "fit", "--observer", "c", "--models", "cnn", "--epochs", 3, "--out", "w")
    tensors, metadata = read_tensors(study.directory / "w/cnn.safetensors")
    # The first layer's ReLUs then need 10 SD of the weakest initial noise, which has an SD of 0.02.
    kernel_norms = np.linalg.norm(tensors["0.weight"].reshape(4, -1), axis=1)
    tensors = tensors | {"0.bias": -0.2 * kernel_norms}
    blob = write_tensors(study.directory / "silent", tensors, metadata=metadata).read_bytes().hex()
    study.sql(
        f"UPDATE weights SET tensors = x'{blob}' "
        "WHERE hash = (SELECT weights FROM fits ORDER BY id DESC LIMIT 1)"
    )
    options = ["--models", "cnn", "--probabilities", 0.6, "--exemplars", 2]
    assert study.json("stimuli", "optimize", "--observer", "c", *options)["count"] == 6


def test_each_observers_cnn_has_its_own_initial_weights(pipeline):
    seeds = pipeline.sql(
        "SELECT json_extract(result, '$.initial_seed') FROM fits WHERE model = 'cnn'"
    )
    assert len(set(seeds)) == len(GENERATING_MODELS)


def test_an_effect_of_curvature_that_is_not_quadratic_is_found(cli):
    text = (ROOT / "protocols/arcs.yaml").read_text().split("sessions:")[0]
    protocol = replace_all(text, "800 ms", "1 frames", "1 s", "100 ms", "150 ms", "1 frames") + (
        'simulated_observer: {accuracy: "${0.6 + 0.3 * sin(curvature * 4 * _pi)}"}\n'
        "sessions:\n"
        "  - {name: main, trial: unmasked, stimuli: demo, trials: 256}\n"
        "  - {name: again, repeats: main}\n"
    )
    for code in "ab":
        cli.run(
            "simulate", cli.write("curved.yaml", protocol), "--observer", code, "--model", "blind"
        )
    report, rows = cli.json("report"), [row for row in cli.export("--all") if row["response"]]

    def compute_p_value(codes):
        images = defaultdict(lambda: defaultdict(list))
        for code in codes:
            own = [row for row in rows if row["observer"] == code]
            hits = np.array([row["correct"] == "1" for row in own])
            for row, residual in zip(own, hits - hits.mean(), strict=True):
                images[row["curvature"]][row["stimulus"]].append(residual)
        return stats.f_oneway(*(list(map(np.mean, x.values())) for x in images.values())).pvalue

    (pooled,) = report["pooled"]["curvature"]
    own = report["observers"]["a"]["protocols"]["arcs"]["curvature"]
    for actual, codes in ((own, "a"), (pooled, "ab")):
        assert actual["p_any"] == pytest.approx(compute_p_value(codes), rel=1e-6, abs=0)
        assert actual["p_any"] < 0.001
        assert actual["p"] > 0.05
    assert sum(level["trials"] for level in pooled["levels"]) == len(rows)
