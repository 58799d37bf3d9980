"""Writes tests/fixtures/quest_axes.json, with the package questplus.

Usage: python tests/reference/make_quest_axes.py
"""

import json
from pathlib import Path

import numpy as np
import questplus
from scipy.stats import norm

COUNT = 21
LAPSES = [0.01, 0.04]


def run_peer(settings, function, scale, parameters, get_true_probability):
    """Returns the levels that the peer chooses, and the answers that it is given."""
    is_log = settings["axis"] == "log"
    grid = np.linspace(*(np.log10(settings["range"]) if is_log else settings["range"]), COUNT)
    position_name = "threshold" if function == "weibull" else "mean"
    peer = questplus.QuestPlus(
        stim_domain={"intensity": grid},
        param_domain={position_name: grid, **parameters, "lapse_rate": LAPSES},
        outcome_domain={"response": ["1", "0"]},
        func=function,
        stim_scale=scale,
    )
    random = np.random.default_rng(1)
    levels, answers = [], ""
    for _ in range(60):
        stimulus = peer.next_stim
        position = float(stimulus["intensity"])
        answers += str(int(random.random() < get_true_probability(position)))
        peer.update(stim=stimulus, outcome={"response": answers[-1]})
        levels.append(round(10**position if is_log else position, 9))
    return {
        "settings": settings | {"count": COUNT, "lapses": LAPSES},
        "answers": answers,
        "levels": levels,
    }


def list_cases():
    weibull = {"slope": [2, 4], "lower_asymptote": [0.5]}
    yield run_peer(
        {"axis": "linear", "range": [1, 21], "slopes": [2, 4]},
        "weibull",
        "linear",
        weibull,
        lambda level: 0.99 - 0.49 * np.exp(-((level / 7) ** 3)),
    )
    yield run_peer(
        {"axis": "db", "range": [-40, 0], "slopes": [2, 4]},
        "weibull",
        "dB",
        weibull,
        lambda level: 0.99 - 0.49 * np.exp(-(10 ** (3 * (level + 27) / 20))),
    )
    yield run_peer(
        {"axis": "signed", "range": [-5, 15], "sds": [1, 3]},
        "norm_cdf",
        "linear",
        {"sd": [1, 3], "lower_asymptote": [0.5]},
        lambda level: 0.5 + 0.49 * norm.cdf(level, -1, 2),
    )
    yield run_peer(
        {"axis": "signed", "pse": "right", "range": [-10, 10], "sds": [0.7, 1.5, 3]},
        "norm_cdf_2",
        "linear",
        {"sd": [0.7, 1.5, 3]},
        lambda level: norm.cdf(level, 2.5, 1.5),
    )
    yield run_peer(
        {"axis": "log", "pse": "right", "range": [0.01, 1], "sds": [0.07, 0.2]},
        "norm_cdf_2",
        "linear",
        {"sd": [0.07, 0.2]},
        lambda position: norm.cdf(position, -1.45, 0.15),
    )


if __name__ == "__main__":
    path = Path(__file__).parents[1] / "fixtures" / "quest_axes.json"
    path.write_text(json.dumps(list(list_cases())) + "\n")
