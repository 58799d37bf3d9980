"""Each shipped paradigm is simulated in an empty directory, and its report recovers the effect."""

import math

import pytest

# The median of the simulated observer's log-normal times is its `rt`.
EXPECTED = {
    "csf": ("threshold", lambda frequency: 0.005 * 10 ** (1.2 * math.log10(frequency / 2.5) ** 2)),
    "yes-no": ("dprime", lambda: 1.5),
    "orientation": ("threshold", lambda reference: 4 if reference else 1.5),
    "pse": ("pse", lambda: 0.8),
    "lateral-masking": (
        "threshold",
        lambda distance: {2: 0.018, 3: 0.012, 4: 0.015, 6: 0.02}[distance],
    ),
    "plaid": ("mean_duration_s", lambda angle: 5 if angle == 45 else 2.5),
    "drift": ("threshold", lambda: 0.006),
    "motion-coherence": ("threshold", lambda: 0.1),
    "global-form": ("threshold", lambda: 0.2),
    "flicker": ("mean_stimulus_ms", lambda reversal_frames: 4000),
    "attentional-blink": ("accuracy", lambda lag: 0.9 - 0.5 * math.exp(-((lag - 2.8) ** 2) / 2.5)),
    "search": (
        "median_rt_ms",
        lambda set_size, target: 450 + set_size * (25 if target == "present" else 50),
    ),
    "posner": (
        "median_rt_ms",
        lambda soa, validity: 310 - 0.08 * soa if validity == "valid" else 345,
    ),
    "stroop": ("median_rt_ms", lambda congruence: 600 if congruence == "congruent" else 720),
    "go-nogo": ("accuracy", lambda signal: 0.98 if signal == "go" else 0.8),
    "crowding": ("threshold", lambda eccentricity: 0.3 * eccentricity),
    "continuous-report": ("mixture_sd", lambda set_size: 12 if set_size == 1 else 22),
    "minimum-motion": ("mean", lambda: 0.33),
    "chromatic-detection": ("threshold", lambda axis: 0.03 if axis == "S" else 0.003),
    "stereoacuity": ("threshold", lambda: 30),
    "rivalry": ("mean_duration_s", lambda percept: 2.5 if percept == "left" else 1.8),
    "reverse-correlation": ("dprime", lambda: 1),
    "aftereffect": ("pse", lambda adaptor: 0.2 * adaptor),
    "temporal-order": ("pse", lambda: 25),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_the_report_recovers_the_simulated_effect(cli, name):
    cli.run("simulate", name, "--observer", "s")
    analyses = cli.json("report")["analyses"]
    assert all(analysis.get("observers") for analysis in analyses)
    key, compute_expected = EXPECTED[name]
    for row in analyses[0]["observers"]:
        # Twice the 95% interval, because there are about 70 of these.
        value, low, high = (row[key][part] for part in ("value", "low", "high"))
        expected = compute_expected(**row["condition"])
        assert 2 * low - value - 1e-3 <= expected <= 2 * high - value + 1e-3, row
    if name == "reverse-correlation":
        assert analyses[1]["observers"][0]["significant_cells"] > 5
