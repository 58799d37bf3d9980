"""Thresholds: the estimator, when there is none, and which trials each one covers."""

import json
from collections import Counter

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from support.answers import (
    QUEST,
    STAIRCASE,
    TARGETS,
    constant,
    make_session,
    read_report_page,
    replace_answers,
    report,
    simulate,
    write_protocol,
)
from support.cli import ROOT

PSIGNIFIT_FITS = json.loads((ROOT / "tests/fixtures/thresholds.json").read_text())["psychometric"]


def fit_counts(cli, levels, correct_counts, trial_count, targets=TARGETS[:2], error=False):
    """`correct_counts` has, for each session, the correct answers of `trial_count` at each level.
    They are spread evenly over the session. `error` is the response in the other trials."""
    correct_counts = np.atleast_2d(correct_counts)
    session = make_session(
        targets=targets,
        procedure=constant(levels),
        trials=trial_count * len(levels),
        count=len(correct_counts),
    )
    write_protocol(cli, session)
    simulate(cli)
    shown = Counter()

    def choose_response(trial):
        block = trial["session"] - 1, levels.index(float(trial["level"]))
        shown[block] += 1
        return shown[block] * correct_counts[block] % trial_count < correct_counts[block] or error

    replace_answers(cli, choose_response)
    (fit,) = report(cli)["thresholds"]
    return fit


def compute_weibull(level, threshold, slope=3.5, guess=0.5):
    return 0.99 - (0.99 - guess) * 2 ** -((np.asarray(level) / threshold) ** slope)


def compute_reference_quantiles(levels, correct_counts, trial_count):
    """The model and priors of docs/report.md for two alternatives, on one dense grid, by SciPy."""
    x = np.log(levels)
    span, expected_width = np.ptp(x), 4.067 / 3.3
    min_width, max_width = min(np.diff(x).min() / 2, expected_width / 5), 3 * span
    max_width = max(max_width, 5 * expected_width)
    thresholds = np.linspace(x[0], x[-1], 120)
    log_widths = np.linspace(np.log(min_width), np.log(max_width), 25)[:, None, None, None]
    roots = np.linspace(0.02, 0.5, 13)[:, None, None]
    etas = np.array([1e-4, *np.arange(0.025, 0.6, 0.05)])[:, None]
    informed = 0.85 * stats.norm.pdf(log_widths, np.log(expected_width), 0.2)
    informed += 0.15 * stats.norm.pdf(log_widths, np.log(1.5 * expected_width), 0.55)
    mass = 0.99 * informed + 0.01 / np.log(max_width / min_width)
    mass = mass * roots * (0.97 * stats.beta.pdf(roots**2, 1, 80) + 0.3 * (1 - roots**2) ** 9)
    weight = 0.25 if np.ndim(correct_counts) == 2 else 0.1
    mass = mass * np.where(etas < 0.01, 1 - weight, weight * 0.05 * stats.beta.pdf(etas, 3, 10))
    precision = 1 / etas**2 - 1
    for position, counts in zip(x, np.atleast_2d(correct_counts).T, strict=True):
        rise = 1 - 2 ** -np.exp(4.067 * (position - thresholds) / np.exp(log_widths))
        p = 0.5 + (0.5 - roots**2) * rise
        for count in counts:
            mass = mass * stats.betabinom.pmf(
                count, trial_count, p * precision, (1 - p) * precision
            )
    marginal = mass.sum((0, 1, 2))
    cumulative = (np.cumsum(marginal) - marginal / 2) / marginal.sum()
    return np.exp(np.interp([0.025, 0.5, 0.975], cumulative, thresholds))


@pytest.mark.parametrize(
    ("correct_counts", "is_overdispersed"),
    [([19, 23, 30, 38, 40], False), ([[10, 34, 30, 40, 40], [31, 13, 31, 38, 40]], True)],
)
def test_the_posterior_matches_scipy(cli, correct_counts, is_overdispersed):
    levels = [0.005, 0.01, 0.02, 0.04, 0.08]
    fit = fit_counts(cli, levels, correct_counts, 40)
    low, median, high = compute_reference_quantiles(levels, correct_counts, 40)
    assert fit["threshold"] == pytest.approx(median, rel=0.01)
    assert (fit["low"], fit["high"]) == pytest.approx((low, high), rel=0.025)
    assert (fit["overdispersion"] > 0.15) == is_overdispersed


@pytest.mark.parametrize("peer", PSIGNIFIT_FITS)
def test_constant_stimuli_give_psignifit_s_threshold(cli, peer):
    fit = fit_counts(cli, peer["levels"], peer["hits"], peer["trials"], TARGETS[: peer["choices"]])
    expected = peer["fit"]
    assert fit["threshold"] == pytest.approx(
        expected["threshold"], abs=0.08 * (expected["high"] - expected["low"])
    )
    assert fit["logarithmic"] == (min(peer["levels"]) > 0)
    rows = cli.export("--observer", "s", "--format", "psignifit")
    assert [(float(row["level"]), int(row["correct"]), int(row["trials"])) for row in rows] == [
        (level, count, peer["trials"])
        for level, count in zip(peer["levels"], peer["hits"], strict=True)
    ]


@pytest.mark.parametrize("procedure", [QUEST, STAIRCASE], ids=["quest", "staircase"])
def test_adaptive_thresholds_are_unbiased_and_within_their_intervals(cli, procedure):
    """Forty tracks stand for forty observers."""
    session = make_session(procedure=procedure, tracks_by=["copy"], repetitions=75)
    session["conditions"]["copy"] = list(range(40))
    write_protocol(cli, session)
    (summary,) = simulate(cli, "--threshold", 0.02)
    fits = summary["threshold_estimates"].values()
    low, threshold, high = np.array([[fit["low"], fit["threshold"], fit["high"]] for fit in fits]).T
    assert threshold.mean() == pytest.approx(0.02, rel=0.03)
    assert np.count_nonzero((low < threshold) & (threshold < high)) == 40
    assert np.count_nonzero((low < 0.02) & (high > 0.02)) >= 35


def test_the_terminal_json_and_report_agree(cli):
    procedures = [QUEST | {"name": "q"}, STAIRCASE | {"name": "st"}]
    write_protocol(cli, make_session(procedure=procedures, trials=160, count=2))
    sessions = simulate(cli, "--threshold", 0.02)
    terminal = cli.processes[-1].read_stderr()
    fits = {fit["track"]: fit for fit in report(cli)["thresholds"]}
    assert (list(fits), len(sessions)) == (["q", "st"], 2)
    for session in sessions:
        assert session["threshold_estimates"] == fits
        assert session["thresholds"] == {track: fit["threshold"] for track, fit in fits.items()}
    for fit in fits.values():
        assert f"{fit['threshold']:.3g}" in terminal
        assert f"{fit['threshold']:.3g}" in read_report_page(cli)


def test_a_guessing_observer_gets_no_threshold_anywhere(cli):
    procedures = [QUEST | {"range": [0.05, 0.1]}, STAIRCASE | {"range": [0.05, 0.1]}]
    write_protocol(cli, make_session(procedure=procedures, trials=400))
    (session,) = simulate(cli, "--threshold", 0.9)
    assert cli.processes[-1].read_stderr().count("no threshold") == 2
    assert session["thresholds"] == {}
    assert [fit["status"] for fit in report(cli)["thresholds"]] == ["at_chance"] * 2


@pytest.mark.parametrize(
    ("levels", "correct_counts", "status"),
    [
        ([1, 2, 4], [21, 19, 22], "at_chance"),
        ([1, 2, 4], [40, 40, 40], "below_levels"),
        ([1, 1.3, 1.7], [23, 24, 27], "above_levels"),
        ([1, 2, 4, 8], [30, 31, 29, 30], "no_effect_of_level"),
        ([1, 2, 4], [19, 9, 1], "below_chance"),
        ([-4, -2, 0, 2, 4], [40, 33, 20, 34, 39], "not_monotonic"),
        ([1, 2], [22, 39], "too_few_levels"),
    ],
)
def test_answers_without_a_threshold_name_the_cause(cli, levels, correct_counts, status):
    fit = fit_counts(cli, levels, correct_counts, 40)
    assert (fit["status"], "threshold" in fit) == (status, False)


def test_a_falling_curve_has_a_threshold(cli):
    fit = fit_counts(cli, list(range(1, 9)), [60, 59, 57, 50, 44, 38, 33, 31], 60)
    assert (fit["falling"], fit["p_fit"] > 0.05) == (True, True)
    assert fit["threshold"] == pytest.approx(4.8, abs=0.15)


def test_a_blank_level_keeps_the_weibull_function(cli):
    levels = [0, 0.005, 0.01, 0.02, 0.04, 0.16]
    fit = fit_counts(cli, levels, np.rint(100 * compute_weibull(levels, 0.02)).astype(int), 100)
    assert (fit["logarithmic"], fit["threshold"]) == (True, pytest.approx(0.02, rel=0.03))


@pytest.mark.parametrize("offset", [0, 1000])
def test_levels_on_an_interval_scale(cli, offset):
    steps = np.array([0, 1, 2, 3, 4, 6])
    counts = np.rint(200 * (0.99 - 0.49 * 2 ** -np.exp(0.8 * (steps - 1.0)))).astype(int)
    fit = fit_counts(cli, (steps + offset).tolist(), counts, 200)
    assert fit["threshold"] == pytest.approx(offset + 1, abs=0.15)


def test_unsure_answers_lower_the_floor(cli):
    levels = [0.005, 0.01, 0.014, 0.02, 0.028, 0.04]
    counts = np.rint(60 * compute_weibull(levels, 0.02, guess=0.05)).astype(int)
    fit = fit_counts(cli, levels, counts, 60, error="unsure")
    assert (fit["guess"] < 0.1, fit["threshold"]) == (True, pytest.approx(0.02, rel=0.04))


def test_a_plateau_fails_the_goodness_of_fit_test(cli):
    fit = fit_counts(cli, [1, 1.2, 1.4, 4, 8, 9, 10], [50, 51, 78, 78, 78, 100, 100], 100)
    assert fit["p_fit"] < 0.001


def test_a_threshold_that_changes_between_sessions_widens_the_interval(cli):
    levels = [0.007, 0.01, 0.014, 0.02, 0.028, 0.04, 0.056]
    thresholds = np.array([0.014, 0.028, 0.016, 0.025])
    counts = np.rint(20 * compute_weibull(levels, thresholds[:, None])).astype(int)
    fit = fit_counts(cli, levels, counts, 20)
    standard_error = np.log(thresholds).std(ddof=1) / 2
    assert fit["p_stable"] < 0.001
    assert np.log(fit["high"] / fit["low"]) == pytest.approx(2 * 1.96 * standard_error, rel=0.2)


def test_the_protocol_s_slope_centers_the_prior(cli):
    write_protocol(cli, make_session(procedure=QUEST | {"slopes": 1.2}, trials=1500))
    simulate(cli, "--threshold", 0.02, "--slope", 1.2)
    assert report(cli)["thresholds"][0]["threshold"] == pytest.approx(0.02, rel=0.12)


def test_only_the_sessions_of_one_count_are_pooled(cli):
    sessions = [make_session(name, procedure=QUEST, trials=30) for name in ("ecc-2", "ecc-10")]
    write_protocol(cli, *sessions, make_session("ecc", procedure=QUEST, trials=30, count=1))
    simulate(cli, "--threshold", 0.02)
    replace_answers(cli, lambda trial: True)
    expected = [("ecc-2", 30), ("ecc-10", 30), ("ecc", 30)]
    summary = report(cli)
    assert [(fit["sessions"], fit["trials"]) for fit in summary["thresholds"]] == expected
    by_name = summary["protocols"]["p"]["sessions"]
    assert [(name, row["trials"]) for name, row in by_name.items()] == expected
    rows = cli.export("--observer", "s", "--format", "psignifit")
    assert {row["sessions"] for row in rows} == {"ecc-2", "ecc-10", "ecc"}
    assert [fit["trials"] for fit in report(cli, "--pool", "sessions")["thresholds"]] == [90]


def test_versions_are_apart_unless_pooled(cli):
    write_protocol(cli, make_session(procedure=QUEST, trials=40, count=1), duration="50 ms")
    simulate(cli, "--threshold", 0.02)
    write_protocol(cli, make_session(procedure=QUEST, trials=40, count=3), duration="200 ms")
    simulate(cli, "--override", "protocol")
    replace_answers(cli, lambda trial: trial["protocol_version"] == 2)
    summary = report(cli)
    assert [(fit["protocol_version"], fit["trials"]) for fit in summary["thresholds"]] == [
        (1, 40),
        (2, 80),
    ]
    accuracies = {name: row["accuracy"] for name, row in summary["protocols"].items()}
    assert accuracies == {"p, version 1": 0, "p": 1}
    pooled = report(cli, "--pool", "versions")
    assert [fit["trials"] for fit in pooled["thresholds"]] == [120]
    assert pooled["protocols"]["p"]["accuracy"] == pytest.approx(2 / 3)


def test_procedures_are_apart_unless_pooled(cli):
    session = make_session(procedure=[QUEST, STAIRCASE], tracks_by=["size"], trials=40)
    session["conditions"]["size"] = [8, 16]
    write_protocol(cli, session)
    simulate(cli, "--threshold", 0.02)
    assert len(report(cli)["thresholds"]) == 4
    pooled = report(cli, "--pool", "procedures")["thresholds"]
    assert [fit["condition"] for fit in pooled] == ["size 8", "size 16"]


def test_levels_may_come_from_conditions_and_other_values_are_named(cli):
    session = make_session(repetitions=5)
    session["conditions"]["level"] = [1, 2, 4, "catch"]
    write_protocol(cli, session)
    simulate(cli)
    replace_answers(cli, lambda trial: True)
    assert [(fit["track"], fit["trials"]) for fit in report(cli)["thresholds"]] == [(None, 30)]
    assert "“catch”" in read_report_page(cli)


def test_a_constant_accuracy_rarely_gives_a_threshold(cli):
    """Thirty tracks stand for thirty observers who are 75% correct at every level."""
    session = make_session(procedure=STAIRCASE, tracks_by=["copy"], repetitions=75)
    session["conditions"]["copy"] = list(range(30))
    write_protocol(cli, session)
    (summary,) = simulate(cli, "--accuracy", 0.75)
    assert (len(summary["threshold_estimates"]), len(summary["thresholds"]) <= 2) == (30, True)


def test_a_pse_and_its_interval_match_a_probit_regression(cli):
    """The counts are the expected ones, so that nothing suggests lapses or overdispersion."""
    levels = np.array([-6, -4, -2, 0, 2, 4, 6, 8])
    counts = np.rint(60 * stats.norm.cdf(levels, 1, 2)).astype(int)
    procedure = constant(levels.tolist()) | {"pse": "right"}
    write_protocol(
        cli, {"name": "main", "conditions": {"copy": 1}, "procedure": procedure, "repetitions": 480}
    )
    simulate(cli)
    shown = Counter()

    def choose_response(trial):
        index = levels.tolist().index(float(trial["level"]))
        shown[index] += 1
        return "right" if shown[index] * counts[index] % 60 < counts[index] else "left"

    replace_answers(cli, choose_response)
    (fit,) = report(cli)["thresholds"]
    family = sm.families.Binomial(sm.families.links.CDFLink(stats.norm))
    peer = sm.GLM(np.c_[counts, 60 - counts], sm.add_constant(levels), family).fit()
    intercept, slope = peer.params
    gradient = np.array([-1 / slope, intercept / slope**2])
    margin = 1.96 * np.sqrt(gradient @ peer.cov_params() @ gradient)
    expected = [-intercept / slope + offset for offset in (0, -margin, margin)]
    assert [fit["pse"], fit["low"], fit["high"]] == pytest.approx(expected, abs=0.1 * margin)
    assert fit["jnd"] == pytest.approx(stats.norm.ppf(0.75) / slope, rel=0.03)
