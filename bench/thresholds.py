"""Measures the bias and coverage of thresholds, on simulated observers.

Stable observers answer through `tachisto simulate`. For drifting ones, this script replaces the
stored answers, and also fits them with psignifit (pip install psignifit). Estimates are those of
`simulate --json` or, after that replacement, of `report --json`. Prints the tables of
docs/validation.md.

Usage: python3 bench/thresholds.py [stable] [slopes] [blind] [drift] [--observers 200]
"""

import argparse
import contextlib
import json
import os
import sqlite3
import subprocess
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("TACHISTO_BUILD", ROOT / "build")).resolve() / "tachisto"
SLOPE, LAPSE_RATE = 3.5, 0.01  # of the simulated observer
TARGETS = ["left", "right", "up", "down"]
PROCEDURES = {
    "QUEST+": {"method": "quest", "range": [0.002, 0.5]},
    "Staircase": {"method": "staircase", "range": [0.001, 0.5], "factor": [2, 1.4, 1.15]},
    "Constant stimuli": {
        "method": "constant",
        "levels": [0.007, 0.01, 0.014, 0.02, 0.028, 0.04, 0.056],
    },
}

Estimate = dict[str, Any]  # a row of the report's "thresholds"


class Trial(NamedTuple):
    session_id: int
    trial: int
    level: float
    target: str


class Drift(NamedTuple):
    """`draw` gives the probability correct of each trial, about a true threshold."""

    description: str
    session_count: int
    trials_per_session: int
    draw: Callable[[np.random.Generator, list[Trial], float], np.ndarray]


def run_tachisto(directory: Path, *arguments: object) -> Any:
    command = [str(argument) for argument in (PROGRAM, *arguments, "--json")]
    return json.loads(
        subprocess.run(command, cwd=directory, check=True, capture_output=True).stdout
    )


def write_protocol(directory: Path, alternative_count: int, **session: object) -> None:
    targets = TARGETS[:alternative_count]
    protocol = {
        "name": "detect",
        "dither": True,
        "keys": {target: target for target in targets},
        "items": {
            "gabor": {"gabor": {"contrast": "$level", "wavelength": "16 px", "sigma": "8 px"}}
        },
        "trials": {
            "flash": [
                {"name": "fixation", "duration": "1 frames"},
                {"name": "gabor", "duration": "1 frames", "show": ["gabor"]},
                {"name": "response", "duration": "100 ms", "until": "response"},
            ]
        },
        "sessions": [{"name": "main", "conditions": {"target": targets}, **session}],
    }
    (directory / "detect.yaml").write_text(json.dumps(protocol))


def draw_thresholds(random: np.random.Generator, count: int) -> dict[str, float]:
    """By observer code. They are spread out, so that none is tied to a procedure's grid."""
    return {f"s{i}": 0.02 * float(np.exp(random.uniform(-0.3, 0.3))) for i in range(count)}


def simulate(directory: Path, code: str, *options: object) -> Estimate:
    summary = run_tachisto(directory, "simulate", "detect.yaml", "--observer", code, *options)
    estimate: Estimate = next(iter(summary["sessions"][-1]["threshold_estimates"].values()))
    return estimate


def read_estimates(directory: Path) -> dict[str, Estimate]:
    observers = run_tachisto(directory, "report", "--simulated")["observers"]
    return {code: summary["thresholds"][0] for code, summary in observers.items()}


def format_coverage(estimates: dict[str, Estimate], thresholds: dict[str, float]) -> str:
    """An observer without an estimate counts as not covered."""
    covered = [
        "threshold" in estimates[code] and estimates[code]["low"] < truth < estimates[code]["high"]
        for code, truth in thresholds.items()
    ]
    return f"{100 * np.mean(covered):.1f}%"


def format_interval_ratio(estimates: dict[str, Estimate]) -> str:
    ratios = [row["high"] / row["low"] for row in estimates.values() if "threshold" in row]
    return f"{np.median(ratios):.2f}"


def measure_stable_observers(name: str, alternative_count: int, slopes: np.ndarray) -> list[str]:
    thresholds = draw_thresholds(np.random.default_rng(alternative_count), len(slopes))
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        write_protocol(directory, alternative_count, procedure=PROCEDURES[name], trials=150)
        estimates = {}
        for (code, threshold), slope in zip(thresholds.items(), slopes, strict=True):
            estimates[code] = simulate(directory, code, "--threshold", threshold, "--slope", slope)
    fitted = {code: row for code, row in estimates.items() if "threshold" in row}
    errors = [row["threshold"] / thresholds[code] - 1 for code, row in fitted.items()]
    return [
        f"{100 * np.mean(errors):+.1f}%",
        f"{100 * np.std(errors):.1f}%",
        format_coverage(estimates, thresholds),
        str(len(estimates) - len(fitted)),
        str(sum(row["p_fit"] < 0.01 for row in fitted.values())),
    ]


def print_stable_table(slopes: np.ndarray) -> None:
    print("| Procedure | Alternatives | Bias | SD | Coverage | No threshold | Poor fit |")
    print("|---|---|---|---|---|---|---|")
    for name in PROCEDURES:
        for alternative_count in (2, 4):
            cells = measure_stable_observers(name, alternative_count, slopes)
            print(f"| {name} | {alternative_count} |", " | ".join(cells), "|", flush=True)
    print()


def count_thresholds(name: str, trial_count: int, observer_count: int, *options: object) -> int:
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        write_protocol(directory, 2, procedure=PROCEDURES[name], trials=trial_count)
        return sum(
            "threshold" in simulate(directory, f"s{i}", *options) for i in range(observer_count)
        )


def print_blind_table(observer_count: int) -> None:
    """How many observers get a threshold, if their accuracy depends on the level and if not."""
    observers = {f"Always {p}% correct": ("--accuracy", p / 100) for p in (50, 75, 85)} | {
        f"Slope {slope}": ("--threshold", 0.02, "--slope", slope) for slope in (1.5, 3.5)
    }
    print("| Procedure | Trials |", " | ".join(observers), "|")
    print("|" + "---|" * (2 + len(observers)))
    for name in PROCEDURES:
        for trial_count in (42, 150):
            counts = [
                count_thresholds(name, trial_count, observer_count, *options)
                for options in observers.values()
            ]
            print(f"| {name} | {trial_count} |", " | ".join(map(str, counts)), "|", flush=True)
    print()


def compute_accuracy(trials: list[Trial], thresholds: np.ndarray | float) -> np.ndarray:
    levels = np.array([trial.level for trial in trials])
    return np.asarray(1 - LAPSE_RATE - (0.5 - LAPSE_RATE) * 2 ** -((levels / thresholds) ** SLOPE))


def draw_session_drift(
    random: np.random.Generator, trials: list[Trial], threshold: float
) -> np.ndarray:
    _, sessions = np.unique([trial.session_id for trial in trials], return_inverse=True)
    factors = np.exp(random.normal(0, 0.25, sessions.max() + 1))
    return compute_accuracy(trials, threshold * factors[sessions])


def draw_steady_drift(_: np.random.Generator, trials: list[Trial], threshold: float) -> np.ndarray:
    return compute_accuracy(trials, threshold * 2 ** np.linspace(-0.5, 0.5, len(trials)))


def draw_beta_binomial(
    random: np.random.Generator, trials: list[Trial], threshold: float
) -> np.ndarray:
    """psignifit's own model, with an eta of 0.2."""
    precision = 1 / 0.2**2 - 1
    blocks = [(trial.session_id, trial.level) for trial in trials]
    means = dict(zip(blocks, compute_accuracy(trials, threshold), strict=True))
    drawn = {block: random.beta(p * precision, (1 - p) * precision) for block, p in means.items()}
    return np.array([drawn[block] for block in blocks])


DRIFTS = [
    Drift("Threshold varies between 4 sessions (SD 25%)", 4, 140, draw_session_drift),
    Drift("Threshold doubles during one session", 1, 280, draw_steady_drift),
    Drift("Beta-binomial, η = 0.2, 4 sessions", 4, 140, draw_beta_binomial),
    Drift("Beta-binomial, η = 0.2, one session", 1, 280, draw_beta_binomial),
]


def replace_answers(database: sqlite3.Connection, trials: list[Trial], correct: np.ndarray) -> None:
    other = {"left": "right", "right": "left"}
    database.executemany(
        "UPDATE trials SET timed_out = 0, response_ns = onset_ns + 50000000, response = ? "
        "WHERE session_id = ? AND trial = ?",
        [
            (trial.target if is_correct else other[trial.target], trial.session_id, trial.trial)
            for trial, is_correct in zip(trials, correct, strict=True)
        ],
    )


def fit_with_psignifit(trials: list[Trial], correct: np.ndarray) -> Estimate:
    """With its defaults, and one block for each level in each session."""
    import psignifit  # noqa: PLC0415

    blocks = defaultdict(list)
    for trial, is_correct in zip(trials, correct, strict=True):
        blocks[trial.session_id, trial.level].append(is_correct)
    rows = [(np.log(level), sum(block), len(block)) for (_, level), block in blocks.items()]
    with warnings.catch_warnings(action="ignore"):
        fit = psignifit.psignifit(np.array(rows), sigmoid="gumbel", experiment_type="2AFC")
    low, high = np.exp(fit.confidence_intervals["threshold"]["0.95"])
    return {"threshold": np.exp(fit.parameter_estimate["threshold"]), "low": low, "high": high}


def simulate_drift(
    directory: Path, drift: Drift, thresholds: dict[str, float]
) -> dict[str, tuple[list[Trial], np.ndarray]]:
    """Returns each observer's trials, and which were correct."""
    random = np.random.default_rng(drift.session_count)
    session = {"count": drift.session_count, "trials": drift.trials_per_session}
    write_protocol(directory, 2, procedure=PROCEDURES["Constant stimuli"], **session)
    for code in thresholds:
        simulate(directory, code, "--threshold", 0.02)
    answers = {}
    with (
        contextlib.closing(sqlite3.connect(directory / "study/study.sqlite")) as database,
        database,
    ):
        for code, threshold in thresholds.items():
            rows = database.execute(
                "SELECT s.id, trial, level + 0, target FROM trial_log "
                "JOIN session_log AS s USING (observer, protocol, session) "
                "WHERE observer = ? ORDER BY session, trial",
                [code],
            )
            trials = [Trial(*row) for row in rows]
            correct = random.random(len(trials)) < drift.draw(random, trials, threshold)
            replace_answers(database, trials, correct)
            answers[code] = (trials, correct)
    return answers


def print_drift_table(observer_count: int) -> None:
    print("| Observer | Coverage | psignifit's | High / low | psignifit's |\n|---|---|---|---|---|")
    thresholds = draw_thresholds(np.random.default_rng(0), observer_count)
    for drift in DRIFTS:
        with tempfile.TemporaryDirectory() as temporary:
            answers = simulate_drift(Path(temporary), drift, thresholds)
            estimates = read_estimates(Path(temporary))
        peer_estimates = {code: fit_with_psignifit(*answers[code]) for code in answers}
        cells = [format_coverage(rows, thresholds) for rows in (estimates, peer_estimates)]
        cells += [format_interval_ratio(rows) for rows in (estimates, peer_estimates)]
        print(f"| {drift.description} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["stable", "slopes", "blind", "drift"])
    parser.add_argument("--observers", type=int, default=200)
    arguments = parser.parse_args()
    if "stable" in arguments.tables:
        print_stable_table(np.full(arguments.observers, SLOPE))
    if "slopes" in arguments.tables:
        print_stable_table(np.geomspace(2, 5, arguments.observers))
    if "blind" in arguments.tables:
        print_blind_table(arguments.observers)
    if "drift" in arguments.tables:
        print_drift_table(arguments.observers)


if __name__ == "__main__":
    main()
