"""Unequal steps, axes other than the logarithmic one, and PSEs."""

import json
import subprocess

import numpy as np
import pytest

from support.cli import BUILD, ROOT
from support.designs import SIDES, get_refusal, simulate, write_design

PEERS = json.loads((ROOT / "tests/fixtures/quest_axes.json").read_text())
ITEMS = {"dot": {"dots": [["$level px", 0]], "size": "8 px"}}
QUICK = {"rt": "40 ms"}


def list_levels(cli, procedure, answers):
    path = write_design(cli, {"conditions": SIDES, "trials": 1, "procedure": procedure})
    printed = subprocess.check_output([BUILD / "tests/adaptive/track_steps", path, answers])
    return [float(level) for level in printed.split()]


@pytest.mark.parametrize("peer", PEERS)
def test_quest_chooses_as_the_questplus_package(cli, peer):
    levels = list_levels(cli, {"method": "quest"} | peer["settings"], peer["answers"])
    assert levels == pytest.approx(peer["levels"], abs=1e-8)


def test_unequal_steps_worked_by_hand(cli):
    rule = {"method": "staircase", "range": [-9, 9], "start": 0, "step": {"down": [2, 1], "up": 3}}
    assert list_levels(cli, rule, "1101100") == [0, -2, -4, -1, -2, -3, 0]


def test_a_weighted_staircase_converges_on_the_ratio_of_its_steps(cli):
    rule = {"method": "staircase", "range": [0.1, 100], "factor": {"down": 1.05, "up": 1.05**4}}
    session = {"conditions": SIDES, "trials": 600, "procedure": rule}
    write_design(cli, session, items=ITEMS, simulated_observer=QUICK | {"threshold": 10})
    answers = [int(row["correct"]) for row in simulate(cli)[100:] if row["correct"]]
    assert np.mean(answers) == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    "procedure",
    [{"method": "quest"}, {"method": "staircase", "step": [4, 2, 1, 0.5]}],
)
def test_tracks_settle_about_each_pse(cli, procedure):
    session = {"conditions": {"adaptor": [-1, 1]}, "tracks_by": ["adaptor"], "trials": 300}
    session["procedure"] = procedure | {"range": [-10, 10], "pse": "right"}
    observer = QUICK | {"pse": "${1 + 3 * adaptor}", "sd": 1}
    write_design(cli, session, items=ITEMS, simulated_observer=observer)
    rows = simulate(cli)[60:]
    for adaptor, pse in (("-1", -2), ("1", 4)):
        levels = [float(row["level"]) for row in rows if row["adaptor"] == adaptor]
        assert np.mean(levels) == pytest.approx(pse, abs=0.5)


@pytest.mark.parametrize(
    ("procedure", "cause"),
    [
        ({"method": "quest", "range": [-5, 5]}, "axis"),
        ({"method": "quest", "range": [-5, 5], "axis": "signed"}, "pse"),
        ({"method": "quest", "range": [-5, 5], "pse": "up"}, "'up'"),
        ({"method": "quest", "range": [-5, 5], "pse": "left", "slopes": [2]}, "sds"),
        ({"method": "staircase", "range": [1, 5], "factor": 2, "axis": "db"}, "step"),
        ({"method": "staircase", "range": [1, 5], "step": {"up": 1}}, "down"),
        (
            [{"method": "external", "command": "a"}, {"method": "constant", "levels": 1}],
            "interleaved",
        ),
        ({"method": "external", "command": []}, "program"),
    ],
)
def test_an_inconsistent_procedure_is_refused(cli, procedure, cause):
    variables = {"target": {"select": "${level > 0}", "from": ["left", "right"]}}
    session = {"trials": 2, "procedure": procedure}
    assert cause in get_refusal(cli, session, items=ITEMS, variables=variables)
