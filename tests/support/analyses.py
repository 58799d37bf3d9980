"""Simulated studies, and the numbers that their analyses give."""

import json

import numpy as np
import pytest
from scipy import stats

GABOR = {"gabor": {"contrast": 0.1, "wavelength": "16 px", "sigma": "4 px"}}
PHASES = [
    {"name": "fixation", "duration": "1 frames"},
    {"name": "stimulus", "duration": "1 frames", "show": ["thing"], "stimulus": True},
]
KEY_PHASE = {"name": "answer", "duration": "3 s", "until": "response"}


def write_study(cli, session, *, item=GABOR, phases=(KEY_PHASE,), name="p", **settings):
    """Writes NAME.yaml, whose trial shows `item` and then has `phases`."""
    protocol = {
        "name": name,
        "keys": {"left": "f", "right": "j"},
        "items": {"thing": item},
        "trials": {"plain": [*PHASES, *phases]},
        "sessions": [{"name": "main", **session}],
        **settings,
    }
    if not protocol["keys"]:
        del protocol["keys"]
    cli.write(f"{name}.yaml", json.dumps(protocol))


def run_study(cli, session, *, observers="a", **settings):
    """Returns the report's analyses. Each character of `observers` is an observer's code."""
    write_study(cli, session, **settings)
    for code in observers:
        cli.run("simulate", "p.yaml", "--observer", code, "--refresh", 30)
    return cli.json("report", "--figures", "figures")["analyses"]


def export_trials(cli, observer="a", **fields):
    """The observer's rows in which the fields have those values."""
    rows = cli.export("--observer", observer)
    return select_trials(rows, **fields)


def select_trials(rows, **fields):
    return [row for row in rows if all(is_same(row[name], fields[name]) for name in fields)]


def is_same(text, value):
    return text == value if isinstance(value, str) else text != "" and float(text) == value


def read_column(rows, name):
    return np.array([float(row[name]) for row in rows])


def list_ends(estimate):
    return [estimate["value"], estimate["low"], estimate["high"]]


def approximate_mean(values):
    """The mean and its t interval, to compare with list_ends."""
    interval = stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))
    return pytest.approx([np.mean(values), *interval], rel=1e-6, abs=1e-9)


def approximate_proportion(successes, count):
    low, high = stats.beta.interval(0.95, successes + 0.5, count - successes + 0.5)
    return pytest.approx(
        [successes / count, low if successes else 0, high if successes < count else 1], abs=1e-8
    )


def assert_recovers(estimate, truth):
    """Within the 95% interval, widened to about 99.9% because a test checks many."""
    value, low, high = list_ends(estimate)
    assert value - 1.7 * (value - low) < truth < value + 1.7 * (high - value)
