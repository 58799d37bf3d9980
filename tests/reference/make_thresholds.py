"""Writes tests/fixtures/thresholds.json, with the packages questplus and psignifit.

Usage: python tests/reference/make_thresholds.py
"""

import json
from pathlib import Path

import numpy as np
import psignifit
import questplus


def quest(choices, least, most, count, slopes, lapses):
    random, chance = np.random.RandomState(choices), 1 / choices
    levels = np.linspace(np.log10(least), np.log10(most), count)
    peer = questplus.QuestPlusWeibull(
        intensities=levels,
        thresholds=levels,
        slopes=slopes,
        lower_asymptotes=[chance],
        lapse_rates=lapses,
    )
    chosen, answers = [], ""
    for _ in range(80):
        level = peer.next_intensity
        right = random.rand() < 0.98 - (0.98 - chance) * np.exp(-((10**level / 0.03) ** 3))
        peer.update(intensity=level, response="Yes" if right else "No")
        chosen.append(round(10**level, 9))
        answers += str(int(right))
    weights = peer.posterior.sum(["lower_asymptote", "lapse_rate"])
    halfway = weights.threshold + np.log10(np.log(2)) / weights.slope
    return {
        "choices": choices,
        "settings": {"range": [least, most], "count": count, "slopes": slopes, "lapses": lapses},
        "answers": answers,
        "levels": chosen,
        "threshold": 10 ** float((weights * halfway).sum()),
    }


def psychometric(choices, levels, hits, trials):
    logarithmic = min(levels) > 0
    axis = np.log(levels) if logarithmic else np.array(levels, float)
    fit = psignifit.psignifit(
        np.column_stack([axis, hits, [trials] * len(hits)]),
        sigmoid="gumbel",
        experiment_type=f"{choices}AFC",
        fixed_parameters={"eta": 0},
    )
    back = np.exp if logarithmic else float
    mode, (low, high) = fit.parameter_estimate_MAP, fit.confidence_intervals["threshold"]["0.95"]
    return {
        "choices": choices,
        "levels": levels,
        "hits": hits,
        "trials": trials,
        "fit": {
            "threshold": back(mode["threshold"]),
            "low": back(low),
            "high": back(high),
            "width": mode["width"],
            "lapse": mode["lambda"],
        },
    }


if __name__ == "__main__":
    fixtures = {
        "quest": [
            quest(2, 0.002, 0.5, 41, [3.5], [0.02]),
            quest(4, 0.001, 1, 25, [1.5, 3, 6], [0, 0.01, 0.05]),
        ],
        "psychometric": [
            psychometric(2, [0.005, 0.01, 0.02, 0.04, 0.08], [19, 23, 30, 38, 40], 40),
            psychometric(4, [1, 2, 3, 4, 6, 9, 14], [14, 17, 28, 39, 55, 56, 57], 60),
            psychometric(2, [-4, -2, 0, 2, 4, 6], [5, 6, 6, 8, 10, 10], 10),
        ],
    }
    path = Path(__file__).parents[1] / "fixtures" / "thresholds.json"
    path.write_text(json.dumps(fixtures) + "\n")
