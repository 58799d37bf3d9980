"""Simulated observers give each kind of response by the models of docs/simulation.md."""

import numpy as np
import pytest
from scipy import stats

from support.designs import PHASES, SIDES, get_refusal, simulate, write_design

QUICK = {"rt": "40 ms", "miss_rate": 0}
YES_NO = {"keys": {"yes": "f", "no": "j"}}
LEVEL_ITEMS = {"dot": {"dots": [["$level px", 0]], "size": "8 px"}}


def ask(response, name="question", **settings):
    return {"name": name, "duration": "2 s", "until": "response", "response": response} | settings


def get_numbers(rows, column, **where):
    return np.array(
        [float(row[column]) for row in rows if where.items() <= row.items() and row[column]]
    )


def assert_proportion(outcomes, expected):
    outcomes = list(outcomes)
    assert stats.binomtest(int(sum(outcomes)), len(outcomes), expected).pvalue > 1e-3


def simulate_response(cli, response, observer, trial_count=200, **settings):
    session = {"trials": trial_count} | settings.pop("session", {})
    phases = [*PHASES[:2], ask(response, **settings.pop("phase", {}))]
    write_design(
        cli, session, phases=phases, keys=None, simulated_observer=QUICK | observer, **settings
    )
    return simulate(cli)


def test_times_and_accuracy_depend_on_numeric_and_text_fields(cli):
    observer = {
        "rt": {
            "cue": {
                "Valid": "${40 + 10 * size} ms",
                "default": {"size": {1: "90 ms", "4.0": "0.2 s"}},
            }
        },
        "rt_spread": 0,
        "miss_rate": 0,
        "accuracy": {"cue": {"valid": 0.9, "invalid": 0.6}},
    }
    conditions = SIDES | {"cue": ["valid", "invalid"], "size": [1, 4]}
    write_design(cli, {"conditions": conditions, "trials": 400}, simulated_observer=observer)
    rows = simulate(cli)
    assert {(row["cue"], row["size"], float(row["rt_ms"])) for row in rows} == {
        ("valid", "1", 50),
        ("valid", "4", 80),
        ("invalid", "1", 90),
        ("invalid", "4", 200),
    }
    assert_proportion(get_numbers(rows, "correct", cue="valid"), 0.9)
    assert_proportion(get_numbers(rows, "correct", cue="invalid"), 0.6)
    assert {row["correct"] for row in simulate(cli, "other", "--accuracy", 1)} == {"1"}


@pytest.mark.parametrize(
    ("axis", "level", "observer", "rise"),
    [
        ("log", 12, {"threshold": 10, "slope": 2}, 1 - 2 ** -(1.2**2)),
        ("db", -8, {"threshold": -6, "slope": 3}, 1 - 2 ** -(10 ** (3 * -2 / 20))),
        ("signed", -1, {"threshold": -3, "sd": 2}, stats.norm.cdf(1)),
    ],
)
def test_accuracy_follows_the_function_of_the_procedures_axis(cli, axis, level, observer, rise):
    procedure = {"method": "constant", "levels": [level], "axis": axis}
    session = {"conditions": SIDES, "trials": 1000, "procedure": procedure}
    write_design(cli, session, items=LEVEL_ITEMS, simulated_observer=QUICK | observer)
    assert_proportion(get_numbers(simulate(cli), "correct"), 0.5 + 0.49 * rise)


def test_a_pse_depends_on_a_field(cli):
    observer = QUICK | {"pse": "${2 * adaptor}", "sd": 3, "level": "$tilt", "lapse": 0.1}
    session = {"conditions": {"adaptor": [-1, 1], "tilt": 2}, "trials": 800}
    write_design(cli, session, simulated_observer=observer)
    rows = simulate(cli)
    assert {row["correct"] for row in rows} == {""}
    for adaptor in (-1, 1):
        answers = (row["response"] == "right" for row in rows if row["adaptor"] == str(adaptor))
        assert_proportion(answers, 0.1 + 0.8 * stats.norm.cdf(2, 2 * adaptor, 3))


def test_dprime_and_criterion_give_hits_false_alarms_and_confidence(cli):
    phases = [*PHASES, ask({"name": "confidence", "keys": [1, 2, 3, 4]})]
    observer = QUICK | {"dprime": 1.5, "criterion": 0.3}
    session = {"conditions": {"target": ["yes", "no"]}, "trials": 800}
    write_design(cli, session, phases=phases, simulated_observer=observer, **YES_NO)
    rows = simulate(cli)
    for target, mean in (("yes", 0.75), ("no", -0.75)):
        trials = [row for row in rows if row["target"] == target]
        assert_proportion((row["response"] == "yes" for row in trials), stats.norm.sf(0.3, mean))
        is_sure = (row["response"] == "yes" and row["confidence"] == "4" for row in trials)
        assert_proportion(is_sure, stats.norm.sf(0.3 + 1.5, mean))


def test_a_go_response_is_withheld_or_given_by_mistake(cli):
    observer = QUICK | {"accuracy": {"target": {"go": 0.9, "none": 0.7}}}
    phases = [*PHASES[:2], PHASES[2] | {"duration": "200 ms"}]
    session = {"conditions": {"target": ["go", "none"]}, "trials": 400}
    write_design(cli, session, phases=phases, keys={"go": "space"}, simulated_observer=observer)
    rows = simulate(cli)
    assert_proportion((row["response"] == "go" for row in rows if row["target"] == "go"), 0.9)
    assert_proportion(get_numbers(rows, "correct", target="none"), 0.7)


@pytest.mark.parametrize(
    "response",
    [
        {"type": "slider"},
        {"type": "slider", "mouse": False},
        {"type": "adjust", "start": "random"},
        {"type": "adjust", "mouse": False, "keys": ["a", "b"], "confirm": "c"},
    ],
)
def test_settings_have_their_mean_and_sd(cli, response):
    response = response | {"name": "match", "range": [0, 50], "step": 0.5}
    observer = {"setting": "${10 + bias}", "sd": 2, "lapse": 0}
    rows = simulate_response(cli, response, observer, 100, session={"conditions": {"bias": 5}})
    settings = get_numbers(rows, "match")
    assert len(settings) == 100
    assert (settings.mean(), settings.std()) == pytest.approx((15, 2), abs=0.6)


def test_clicks_on_a_wheel_scatter_about_the_target(cli):
    response = {"name": "hue", "type": "click", "measure": "angle", "target": "$angle"}
    variables = {"angle": {"uniform": [0, 360]}}
    rows = simulate_response(cli, response, {"sd": 12, "lapse": 0}, variables=variables)
    errors = get_numbers(rows, "hue_error")
    assert len(errors) == 200
    assert (errors.mean(), errors.std()) == pytest.approx((0, 12), abs=2.5)


def test_clicks_hit_the_chosen_item(cli):
    items = {
        name: {"dots": [[f"{x} px", "40 px"]], "size": "20 px"}
        for name, x in (("dot", -90), ("b", 0), ("c", 90))
    }
    response = {"name": "pick", "type": "click", "items": list(items)}
    session = {"conditions": {"target": list(items)}}
    rows = simulate_response(
        cli, response, {"accuracy": 0.6}, items=items, session=session, phase={"show": list(items)}
    )
    assert {(row["pick"], float(row["pick_x_px"])) for row in rows} == {
        ("dot", -90),
        ("b", 0),
        ("c", 90),
    }
    assert_proportion(get_numbers(rows, "correct"), 0.6)


def test_text_is_typed_with_some_mistakes(cli):
    session = {"conditions": {"word": ["Été 9", "xylophone"]}}
    response = {"name": "typed", "type": "text", "target": "$word"}
    rows = simulate_response(cli, response, {"accuracy": 0.7}, 100, session=session)
    assert_proportion(get_numbers(rows, "correct"), 0.7)
    assert all((row["typed"] == row["word"]) == (row["correct"] == "1") for row in rows)


def test_holds_alternate_with_gamma_distributed_durations(cli):
    response = {"name": "percept", "type": "hold", "keys": {"a": "f", "b": "j"}}
    phases = [PHASES[0], {"name": "view", "duration": "30 s", "response": response}]
    observer = QUICK | {"dominance": {"choice": {"a": "100 ms", "b": "300 ms"}}}
    write_design(cli, {"trials": 2}, phases=phases, keys=None, simulated_observer=observer)
    simulate(cli)
    for value, mean_ms in (("a", 100), ("b", 300)):
        rows = cli.sql(
            f"SELECT duration_ms FROM hold_log WHERE value = '{value}' AND NOT truncated"
        )
        assert len(rows) > 100
        assert stats.kstest(np.ravel(rows), stats.gamma(4, scale=mean_ms / 4).cdf).pvalue > 1e-3


def test_no_answer_comes_before_the_last_stimulus_or_after_its_window(cli):
    response = {"name": "lift", "type": "release", "keys": {"go": "space"}, "target": "go"}
    phases = [
        PHASES[0],
        {"name": "wait", "duration": "500 ms", "response": response},
        PHASES[1] | {"response": "lift"},
        ask("lift", duration="100 ms"),
    ]
    observer = {"rt": "100 ms", "rt_spread": 0.5, "accuracy": 1}
    write_design(cli, {"trials": 60}, phases=phases, keys=None, simulated_observer=observer)
    times = get_numbers(simulate(cli), "lift_rt_ms")
    assert 30 < len(times) < 60
    assert 500 < times.min() < times.max() < 634


@pytest.mark.parametrize(
    ("observer", "cause"),
    [
        ({"rt": 300}, "duration"),
        ({"rt": {"side": {"left": "1 s"}}}, "'side'"),
        ({"rt": {"target": {"left": "1 s"}}}, "'right'"),
        ({"accuracy": "${2 * 1}"}, "accuracy"),
        ({"accuracy": 0.9, "dprime": 1}, "only one"),
        ({"pse": 1}, "level"),
        ({"dprime": 1, "positive": "yes"}, "'yes'"),
        ({"responses": {"confidence": {}}}, "confidence"),
    ],
)
def test_parameters_without_a_value_are_refused(cli, observer, cause):
    assert cause in get_refusal(
        cli, {"conditions": SIDES, "trials": 2}, simulated_observer=observer
    )
    assert cause in cli.fail("simulate", "p.yaml", "--observer", "s")["message"]
    assert cli.count("trials") == 0


def test_the_time_counts_from_the_end_of_a_sequence(cli):
    items = {"dot": {"sequence": {"texts": "A B C", "duration": "6 frames"}}}
    phases = [PHASES[0], PHASES[1] | {"duration": "18 frames"}, PHASES[2]]
    observer = QUICK | {"rt_spread": 0}
    session = {"conditions": SIDES, "trials": 2}
    write_design(cli, session, phases=phases, items=items, simulated_observer=observer)
    assert get_numbers(simulate(cli), "rt_ms") == pytest.approx([340, 340])


def test_a_template_decides_by_the_noise_that_was_drawn(cli):
    """The expected answers come from the replayed pixels."""
    gabor = {"wavelength": "16 px", "sigma": "8 px", "orientation": 30, "phase": 90}
    observer = QUICK | {"dprime": 0, "template": gabor | {"internal_noise": 0}}
    items = {"dot": {"noise": {"contrast": 0.15, "grain": "2 px"}, "size": "48 px"}}
    write_design(cli, {"trials": 16}, items=items, simulated_observer=observer, **YES_NO)
    answers = [row["response"] == "yes" for row in simulate(cli)]
    cli.run("export", "--all", "--format", "npz", "--with-images", "--out", "t.npz")
    images = np.load(cli.directory / "t.npz")["images"].astype(float)
    up, right = np.meshgrid(23.5 - np.arange(48), np.arange(48) - 23.5, indexing="ij")
    across = right * np.cos(np.pi / 6) - up * np.sin(np.pi / 6)
    template = np.exp(-(right**2 + up**2) / 128) * np.cos(2 * np.pi * across / 16 + np.pi / 2)
    assert answers == list(np.tensordot(images, template) > 0)


def test_without_a_rig_file_an_example_screen_gives_degrees_and_stereo(cli):
    items = {"dot": {"dots": [[0, 0]], "size": "2 deg", "placement": "pixel", "eye": "left"}}
    write_design(cli, {"conditions": SIDES, "trials": 1}, items=items)
    cli.run("protocol", "check", "p.yaml")
    expected_px = round(2 * 570 * np.tan(np.radians(1)) * 1920 / 400)
    assert simulate(cli)[0]["dot_shown_width_px"] == str(expected_px)
    cli.write("study/rig.yaml", "distance: 57 cm\n")
    assert cli.fail("protocol", "check", "p.yaml")["code"] == "invalid_input"
