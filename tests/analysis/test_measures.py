"""Each measure recovers a simulated observer's parameters, and agrees with SciPy or statsmodels."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import ndimage, optimize, stats

from support.analyses import (
    GABOR,
    KEY_PHASE,
    approximate_mean,
    approximate_proportion,
    assert_recovers,
    export_trials,
    list_ends,
    read_column,
    run_study,
    select_trials,
)

SIDES = {"target": ["left", "right"]}
YES_NO = {"keys": {"no": "f", "yes": "j"}}
LEVELED = {"gabor": GABOR["gabor"] | {"phase": "$level"}}


def make_response_phase(**response):
    return KEY_PHASE | {"name": response["name"], "duration": "8 s", "response": response}


def test_response_times_their_slopes_and_the_group(cli):
    session = {"conditions": SIDES | {"size": [4, 8, 16], "cue": ["invalid", "valid"]}}
    rt = {"cue": {"valid": "${300 + 10 * size} ms", "invalid": "${300 + 25 * size} ms"}}
    (analysis,) = run_study(
        cli,
        session | {"repetitions": 12},
        observers="abc",
        simulated_observer={"accuracy": 0.85, "rt": rt, "rt_spread": 0.1},
        analyses=[{"measure": "rt", "by": ["cue", "size"]}],
    )
    correct = {code: export_trials(cli, code, correct=1) for code in "abc"}
    assert len(analysis["observers"]) == 18
    for row in analysis["observers"]:
        times = read_column(select_trials(correct[row["observer"]], **row["condition"]), "rt_ms")
        assert list_ends(row["mean_rt_ms"]) == approximate_mean(times)
        rank = int(stats.binom.ppf(0.025, len(times), 0.5))
        expected_median = [np.median(times), *np.sort(times)[[rank - 1, -rank]]]
        assert list_ends(row["median_rt_ms"]) == pytest.approx(expected_median)
        quantiles = stats.chi2.ppf([0.975, 0.025], len(times) - 1) / (len(times) - 1)
        expected_sd = times.std(ddof=1) / np.sqrt([1, *quantiles])
        assert list_ends(row["sd_rt_ms"]) == pytest.approx(expected_sd)

    def compute_means(**fields):
        groups = [select_trials(rows, **fields) for rows in correct.values()]
        return np.array([read_column(rows, "rt_ms").mean() for rows in groups])

    assert len(analysis["group"]) == 6
    for row in analysis["group"]:
        assert list_ends(row["mean_rt_ms"]) == approximate_mean(compute_means(**row["condition"]))

    difference, slopes = analysis["effects"]
    assert (difference["from"], difference["to"], len(difference["group"])) == (
        "invalid",
        "valid",
        3,
    )
    for row in difference["group"]:
        means = [compute_means(cue=cue, **row["condition"]) for cue in ("invalid", "valid")]
        assert list_ends(row["difference"]) == approximate_mean(means[1] - means[0])
    assert len(slopes["observers"]) == 6
    for row in slopes["observers"]:
        rows = select_trials(correct[row["observer"]], **row["condition"])
        fit = sm.OLS(read_column(rows, "rt_ms"), sm.add_constant(read_column(rows, "size"))).fit()
        assert list_ends(row["slope"]) == pytest.approx([fit.params[1], *fit.conf_int()[1]])
        assert list_ends(row["intercept"]) == pytest.approx([fit.params[0], *fit.conf_int()[0]])
        assert_recovers(row["slope"], {"valid": 10, "invalid": 25}[row["condition"]["cue"]])


def test_the_accuracy_of_a_named_response_given_another(cli):
    conditions = {"first": ["a", "b"], "second": ["yes", "no"], "lag": [2, 8]}
    second = {"accuracy": {"lag": {"2": 0.6, "8": 0.95}}}
    (analysis,) = run_study(
        cli,
        {"conditions": conditions, "repetitions": 40},
        keys=None,
        phases=[
            make_response_phase(name="t1", keys=["a", "b"], target="$first"),
            make_response_phase(name="t2", keys={"yes": "y", "no": "n"}, target="$second"),
        ],
        simulated_observer={"accuracy": 0.8, "responses": {"t2": second}},
        analyses=[
            {"measure": "accuracy", "response": "t2", "by": "lag", "where": {"t1_correct": True}}
        ],
    )
    trials = [row for row in export_trials(cli, t1_correct=1) if row["t2"]]
    for row, truth in zip(analysis["observers"], [0.6, 0.95], strict=True):
        correct = read_column(select_trials(trials, **row["condition"]), "t2_correct")
        assert list_ends(row["accuracy"]) == approximate_proportion(correct.sum(), len(correct))
        assert_recovers(row["accuracy"], truth)
    assert_recovers(analysis["effects"][0]["observers"][0]["difference"], 0.35)


def test_go_no_go_counts_commissions_and_omissions(cli):
    accuracy, rt, sensitivity = run_study(
        cli,
        {"conditions": {"target": ["go", "go", "go", "none"]}, "trials": 400},
        keys={"go": "space"},
        phases=[KEY_PHASE | {"duration": "900 ms"}],
        simulated_observer={"dprime": 2, "criterion": -0.4, "miss_rate": 0},
    )
    trials = export_trials(cli)
    commission_count = len(select_trials(trials, target="none", response="go"))
    hit_count = len(select_trials(trials, target="go", response="go"))
    (row,) = accuracy["observers"]
    assert list_ends(row["commission_rate"]) == approximate_proportion(commission_count, 100)
    assert list_ends(row["omission_rate"]) == approximate_proportion(300 - hit_count, 300)
    assert row["accuracy"]["value"] == pytest.approx((hit_count + 100 - commission_count) / 400)
    assert rt["observers"][0]["trials"] == hit_count
    assert_recovers(row["commission_rate"], stats.norm.sf(0.6))
    assert_recovers(sensitivity["observers"][0]["dprime"], 2)
    overview = cli.json("report")["observers"]["a"]["protocols"]["p"]
    assert (overview["accuracy"], overview["timed_out"]) == (row["accuracy"]["value"], 0)


def test_dprime_criterion_and_the_roc(cli):
    (analysis,) = run_study(
        cli,
        {"conditions": {"target": ["yes", "no"]}, "trials": 500},
        observers="ab",
        phases=[KEY_PHASE, make_response_phase(name="confidence", keys=[1, 2, 3, 4])],
        simulated_observer={"dprime": 1.5, "criterion": 0.3, "miss_rate": 0},
        analyses=[{"measure": "dprime"}],
        **YES_NO,
    )
    row = analysis["observers"][0]
    trials = export_trials(cli)
    is_signal = np.array([trial["target"] == "yes" for trial in trials])
    is_yes = np.array([trial["response"] == "yes" for trial in trials])
    # With signal coded as ±0.5, a probit regression's coefficients are -c and d'.
    fit = sm.Probit(is_yes.astype(float), sm.add_constant(is_signal - 0.5)).fit(disp=False)
    assert list_ends(row["dprime"]) == pytest.approx([fit.params[1], *fit.conf_int()[1]])
    assert list_ends(row["criterion"]) == pytest.approx([-fit.params[0], *-fit.conf_int()[0][::-1]])
    assert_recovers(row["dprime"], 1.5)
    assert_recovers(row["criterion"], 0.3)

    scores = np.where(is_yes, 1, -1) * read_column(trials, "confidence")
    signals, noises = scores[is_signal], scores[~is_signal]
    area = stats.mannwhitneyu(signals, noises).statistic / 250**2
    wins = (np.sign(signals[:, None] - noises) + 1) / 2
    margin = 1.959964 * np.hypot(stats.sem(wins.mean(0)), stats.sem(wins.mean(1)))
    assert list_ends(row["roc_area"]) == pytest.approx([area, area - margin, area + margin])
    assert_recovers(row["roc_area"], stats.norm.cdf(1.5 / np.sqrt(2)))
    points = [
        (point["false_alarm_rate"]["value"], point["hit_rate"]["value"]) for point in row["roc"]
    ]
    criteria = [4, 3, 2, 1, -1, -2, -3]
    assert np.allclose(points, [((noises >= c).mean(), (signals >= c).mean()) for c in criteria])
    hit_rates = [member["roc"][3]["hit_rate"]["value"] for member in analysis["observers"]]
    assert analysis["group"][0]["roc"][3]["hit_rate"]["value"] == pytest.approx(np.mean(hit_rates))


def test_dprime_by_contrast_shares_the_blank_trials(cli):
    conditions = [{"target": "no", "contrast": 0}, {"target": "yes", "contrast": [1, 2]}]
    (analysis,) = run_study(
        cli,
        {"conditions": conditions, "repetitions": 150},
        simulated_observer={"dprime": "${contrast + 1}", "criterion": 0, "miss_rate": 0},
        analyses=[{"measure": "dprime", "by": "contrast"}],
        **YES_NO,
    )
    false_alarm_count = len(export_trials(cli, target="no", response="yes"))
    assert [row["condition"]["contrast"] for row in analysis["observers"]] == [1, 2]
    for row in analysis["observers"]:
        assert list_ends(row["false_alarm_rate"]) == approximate_proportion(false_alarm_count, 150)
        assert_recovers(row["dprime"], row["condition"]["contrast"] / 2 + 1)


def test_a_contrast_sensitivity_function(cli):
    session = {
        "conditions": SIDES | {"frequency": [1, 4, 16]},
        "procedure": {"method": "quest", "range": [0.002, 0.5]},
        "tracks_by": "frequency",
        "trials": 210,
    }
    (analysis,) = run_study(
        cli,
        session,
        observers="ab",
        item=LEVELED,
        simulated_observer={"threshold": "${0.005 * (1 + frequency / 2)}"},
        analyses=[{"measure": "threshold", "sensitivity": True}],
    )
    tracks = cli.json("report")["observers"]["a"]["thresholds"]
    rows = analysis["observers"]
    for row, track in zip(rows[:3], tracks, strict=True):
        assert list_ends(row["threshold"]) == [track["threshold"], track["low"], track["high"]]
        assert_recovers(row["sensitivity"], 200 / (1 + row["condition"]["frequency"] / 2))
    for index, row in enumerate(analysis["group"]):
        members = [member["threshold"]["value"] for member in rows[index::3]]
        assert np.log(list_ends(row["threshold"])).tolist() == approximate_mean(np.log(members))


@pytest.mark.parametrize(
    ("axis", "observer"),
    [("db", {"threshold": -34}), ("signed", {"threshold": -34, "sd": 4})],
)
def test_thresholds_on_other_axes(cli, axis, observer):
    procedure = {"method": "quest", "axis": axis, "range": [-60, -6]}
    (analysis,) = run_study(
        cli,
        {"conditions": SIDES, "procedure": procedure, "trials": 150},
        observers="ab",
        item=LEVELED,
        simulated_observer=observer,
    )
    for row in analysis["observers"]:
        assert_recovers(row["threshold"], -34)
        assert row["threshold"]["high"] - row["threshold"]["low"] < 6
    members = [row["threshold"]["value"] for row in analysis["observers"]]
    assert list_ends(analysis["group"][0]["threshold"]) == approximate_mean(members)


def test_a_pse_and_its_shift(cli):
    conditions = {"tilt": [-6, -4, -2, -1, 0, 1, 2, 4, 6], "adaptor": ["left", "right"]}
    pse = {"adaptor": {"left": -1, "right": 1.5}}
    (analysis,) = run_study(
        cli,
        {"conditions": conditions, "repetitions": 30},
        simulated_observer={"pse": pse, "sd": 2, "level": "$tilt", "positive": "right", "lapse": 0},
    )
    assert (analysis["measure"], analysis["by"], analysis["answer"]) == (
        "pse",
        ["adaptor"],
        "right",
    )
    for row, truth in zip(analysis["observers"], [-1, 1.5], strict=True):
        assert_recovers(row["pse"], truth)
        assert_recovers(row["sd"], 2)
        assert_recovers(row["jnd"], 2 * stats.norm.ppf(0.75))
    assert_recovers(analysis["effects"][0]["observers"][0]["difference"], 2.5)


def test_a_procedure_s_pse_is_the_same_in_the_terminal_and_the_report(cli):
    procedure = {"method": "quest", "pse": "right", "range": [-10, 10]}
    (analysis,) = run_study(
        cli,
        {"conditions": {"copy": 1}, "procedure": procedure, "trials": 120},
        item=LEVELED,
        simulated_observer={"pse": -3, "sd": 1.5},
    )
    (row,) = analysis["observers"]
    assert_recovers(row["pse"], -3)
    assert f"{row['pse']['value']:.3g}" in cli.processes[0].read_stderr()
    (track,) = cli.json("report")["observers"]["a"]["thresholds"]
    assert (track["pse"], track["jnd"]) == (row["pse"]["value"], row["jnd"]["value"])


def test_settings(cli):
    (analysis,) = run_study(
        cli,
        {"conditions": {"speed": [1, 2, 4]}, "repetitions": 8},
        keys=None,
        phases=[make_response_phase(name="ratio", type="adjust", range=[0, 2], step=0.001)],
        simulated_observer={
            "setting": "${0.6 + 0.1 * speed}",
            "sd": 0.05,
            "lapse": 0,
            "miss_rate": 0,
        },
    )
    trials = export_trials(cli)
    assert len(analysis["observers"]) == 3
    for row in analysis["observers"]:
        settings = read_column(select_trials(trials, **row["condition"]), "ratio")
        assert list_ends(row["mean"]) == approximate_mean(settings)
        assert_recovers(row["sd"], 0.05)
    assert_recovers(analysis["effects"][0]["observers"][0]["slope"], 0.1)


def test_circular_errors_and_their_mixture(cli):
    (analysis,) = run_study(
        cli,
        {"conditions": {"copy": 1}, "trials": 300},
        keys=None,
        variables={"hue": {"uniform": [0, 360]}},
        phases=[make_response_phase(name="report", type="click", measure="angle", target="$hue")],
        simulated_observer={"sd": 20, "lapse": 0.3, "miss_rate": 0},
    )
    (row,) = analysis["observers"]
    trials = export_trials(cli)
    errors = read_column(trials, "report") - read_column(trials, "hue")
    assert row["mean"]["value"] == pytest.approx(stats.circmean(errors, 180, -180), abs=1e-3)
    assert row["sd"]["value"] == pytest.approx(stats.circstd(errors, 180, -180), abs=1e-3)

    def compute_deviance(parameters):
        guess_rate, concentration = parameters
        density = stats.vonmises.pdf(np.radians(errors), concentration)
        return -np.log((1 - guess_rate) * density + guess_rate / (2 * np.pi)).sum()

    guess_rate, concentration = optimize.minimize(
        compute_deviance, [0.3, 8], method="Nelder-Mead"
    ).x
    resultant = stats.vonmises.expect(np.cos, (concentration,), lb=-np.pi, ub=np.pi)
    assert row["guess_rate"]["value"] == pytest.approx(guess_rate, abs=0.005)
    expected_sd = np.degrees(np.sqrt(-2 * np.log(resultant)))
    assert row["mixture_sd"]["value"] == pytest.approx(expected_sd, rel=0.01)
    assert_recovers(row["mean"], 0)
    assert_recovers(row["guess_rate"], 0.3)
    assert_recovers(row["mixture_sd"], 20)


def test_a_circular_mean_across_the_wrap(cli):
    response = {"type": "adjust", "range": [0, 180], "circular": True, "step": 0.1}
    (analysis,) = run_study(
        cli,
        {"conditions": {"copy": 1}, "trials": 30},
        observers="abc",
        keys=None,
        phases=[make_response_phase(name="tilt", **response)],
        simulated_observer={"setting": 179, "sd": 6, "lapse": 0, "miss_rate": 0},
    )
    means = [stats.circmean(read_column(export_trials(cli, code), "tilt"), 180) for code in "abc"]
    assert [row["mean"]["value"] for row in analysis["observers"]] == pytest.approx(means)
    assert analysis["group"][0]["mean"]["value"] == pytest.approx(stats.circmean(means, 180))


def test_hold_durations_omit_the_truncated_ones(cli):
    response = {"name": "percept", "type": "hold", "keys": {"left": "f", "right": "j"}}
    (analysis,) = run_study(
        cli,
        {"conditions": {"copy": 1}, "trials": 4},
        keys=None,
        phases=[{"name": "rivalry", "duration": "30 s", "response": response}],
        simulated_observer={"dominance": {"choice": {"left": "1 s", "right": "2 s"}}},
    )
    assert [row["condition"]["percept"] for row in analysis["observers"]] == ["left", "right"]
    for row, truth in zip(analysis["observers"], [1, 2], strict=True):
        clause = f"FROM hold_log WHERE value = '{row['condition']['percept']}'"
        durations = np.ravel(cli.sql(f"SELECT duration_ms / 1000 {clause} AND NOT truncated"))
        totals = np.ravel(cli.sql(f"SELECT sum(duration_ms) / 1000 {clause} GROUP BY trial"))
        assert list_ends(row["mean_duration_s"]) == approximate_mean(durations)
        assert list_ends(row["total_s"]) == approximate_mean(totals)
        assert_recovers(row["mean_duration_s"], truth)
    cli.write("pooled.yaml", "analyses: {measure: duration, by: copy}")
    (row,) = cli.json("report", "--analyses", "pooled.yaml")["analyses"][0]["observers"]
    durations = np.ravel(cli.sql("SELECT duration_ms / 1000 FROM hold_log WHERE NOT truncated"))
    assert (row["trials"], list_ends(row["mean_duration_s"])) == (4, approximate_mean(durations))


def test_a_protocol_without_responses_reports_its_timing(cli):
    (analysis,) = run_study(cli, {"conditions": {"copy": 1}, "trials": 10}, keys=None, phases=[])
    cli.sql("UPDATE trials SET void_reason = 'paused' WHERE trial > 8")
    summary = cli.json("report")
    (row,) = summary["analyses"][0]["observers"]
    assert (analysis["measure"], list_ends(row["void_rate"])) == (
        "timing",
        approximate_proportion(2, 10),
    )
    assert row["mean_stimulus_ms"]["value"] == pytest.approx(1000 / 30, abs=0.01)
    assert (cli.directory / "study/report.html").read_text().count('class="alert"') == 1


def test_a_classification_image_has_the_observer_s_template(cli):
    template = {"wavelength": "12 px", "sigma": "5 px", "orientation": 0, "internal_noise": 0.3}
    (analysis,) = run_study(
        cli,
        {"conditions": {"target": ["yes", "no"]}, "trials": 800},
        item={"noise": {"contrast": 0.2, "grain": "2 px"}, "size": "24 px"},
        simulated_observer={"dprime": 1, "template": template},
        analyses=[{"measure": "classification-image"}],
        **YES_NO,
    )
    (row,) = analysis["observers"]
    y, x = np.mgrid[-11:12:2, -11:12:2]
    expected = np.exp(-(x**2 + y**2) / 50) * np.cos(2 * np.pi * x / 12)
    assert np.corrcoef(np.ravel(row["image"]), expected.ravel())[0, 1] > 0.8
    assert row["significant_cells"] >= 4
    assert row["critical_z"] == pytest.approx(stats.norm.isf(0.025 / 144))


@pytest.mark.parametrize(
    "noise", [{"grain": "2 px"}, {"dynamic": True}, {"band": "pink"}], ids=json.dumps
)
def test_a_classification_image_is_of_the_noise_that_was_drawn(cli, noise):
    analyses = run_study(
        cli,
        {"conditions": {"target": ["yes", "no"]}, "trials": 40},
        item={"noise": {"contrast": 0.2} | noise, "size": ["16 px", "12 px"]},
        simulated_observer={"accuracy": 0.6, "miss_rate": 0},
        analyses=[{"measure": "classification-image", "smoothing": sd} for sd in (0, 1)],
        **YES_NO,
    )
    cli.run("export", "--observer", "a", "--format", "npz", "--with-images", "--out", "t.npz")
    trials = np.load(cli.directory / "t.npz")
    step = 2 if "grain" in noise else 1
    contrasts = trials["images"][:, ::step, ::step] / 0.5 - 1
    expected = sum(
        sign * contrasts[(trials["target"] == target) & (trials["response"] == response)].mean(0)
        for target in ("yes", "no")
        for response, sign in (("yes", 1), ("no", -1))
    )
    plain, smoothed = (np.array(analysis["observers"][0]["image"]) for analysis in analyses)
    assert plain == pytest.approx(expected, abs=1e-3)
    blurred = ndimage.gaussian_filter(expected, 1, mode="constant", truncate=3)
    weights = ndimage.gaussian_filter(np.ones_like(expected), 1, mode="constant", truncate=3)
    assert smoothed == pytest.approx(blurred / weights, abs=1e-3)
