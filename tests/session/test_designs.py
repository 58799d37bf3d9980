"""How often and in which order trials come, and the fields that follow from that."""

import signal
from collections import Counter

import numpy as np
import pytest

from support.designs import (
    PHASES,
    SIDES,
    get_longest_run,
    get_refusal,
    list_runs,
    simulate,
    write_design,
)
from support.screen import wait_until

CUES = [{"cue": "valid", "share": 0.8} | SIDES, {"cue": "invalid", "share": 0.2} | SIDES]
TASKS = SIDES | {"task": ["a", "b", "c"]}
TOP_UP = [PHASES[0] | {"duration": "${first_trial ? 9 : 2} frames"}, *PHASES[1:]]


def run_in_window(cli, *options):
    return cli.start("run", "p.yaml", "--observer", "o1", "--photodiode", "--skip-intro", *options)


@pytest.mark.parametrize("count", [{"trials": 50}, {"repetitions": 25}])
def test_weights_give_exact_counts(cli, count):
    write_design(cli, {"conditions": CUES, "weights": "Share"} | count)
    rows = simulate(cli)
    counts = Counter((row["cue"], row["target"]) for row in rows)
    assert sorted(counts.values()) == [5, 5, 20, 20]
    assert counts["valid", "left"] == 20
    assert len(list_runs(rows, "target")) > 10


def test_weights_that_do_not_divide_the_trials_are_rounded_without_bias(cli):
    conditions = [
        {"target": "left", "w": 1},
        {"target": "right", "w": 2},
        {"target": "none", "w": 0},
    ]
    write_design(cli, {"conditions": conditions, "weights": "w", "trials": 4, "count": 90})
    counts = Counter((row["session"], row["target"]) for row in simulate(cli))
    left_counts = [counts[str(session), "left"] for session in range(1, 91)]
    assert set(left_counts) == {1, 2}
    assert np.mean(left_counts) == pytest.approx(4 / 3, abs=0.15)
    assert {target for _, target in counts} == {"left", "right"}


def test_a_sequential_order_cycles_through_the_file(cli):
    cli.write("c.csv", "word,target,w\nc,right,2\na,left,1\nb,left,1\n")
    session = {"conditions": "c.csv", "order": "sequential"}
    write_design(cli, session | {"trials": 7}, session | {"repetitions": 2, "weights": "w"})
    assert "".join(row["word"] for row in simulate(cli)) == "cabcabc" + "ccabccab"


def test_sequential_images_go_on_where_the_last_session_ended(cli):
    files = list(cli.add_stimulus_set(count=7))
    items = {"dot": {"image": "stimulus"}}
    session = {"stimuli": "pictures", "order": "sequential", "trials": 3}
    write_design(cli, session | {"count": 3}, items=items)
    assert cli.fail("simulate", "p.yaml", "--observer", "s")["code"] == "limit"
    write_design(cli, session | {"count": 2}, items=items)
    assert [row["stimulus_file"] for row in simulate(cli)] == files[:6]


def test_blocks_have_one_value_each_in_a_random_order(cli):
    write_design(cli, {"conditions": TASKS, "blocks_by": ["task"], "repetitions": 3, "count": 12})
    rows = simulate(cli)
    orders = set()
    for start in range(0, len(rows), 18):
        runs = list_runs(rows[start : start + 18], "task")
        assert sorted(runs) == [("a", 6), ("b", 6), ("c", 6)]
        assert list_runs(rows[start : start + 18], "block") == [("1", 6), ("2", 6), ("3", 6)]
        orders.add(tuple(runs))
    assert len(orders) > 3


def test_blocks_of_images_are_balanced_and_repeated_in_a_second_pass(cli):
    cli.add_stimulus_set()
    first = {"stimuli": "pictures", "trials": 24, "blocks_by": "size", "max_run": {"target": 1}}
    write_design(cli, first, {"repeats": "s1"}, items={"dot": {"image": "stimulus"}})
    rows = simulate(cli)
    for session in (rows[:24], rows[24:]):
        assert sorted(list_runs(session, "size")) == [("0", 8), ("1", 8), ("2", 8)]
        assert get_longest_run(session, "target") == 1
    assert {row["stimulus"] for row in rows[:24]} == {row["stimulus"] for row in rows[24:]}


def test_each_block_ends_with_its_own_staircase(cli):
    staircase = {"method": "staircase", "range": [2, 40], "step": 2, "down": 1, "reversals": 4}
    session = {"conditions": TASKS, "blocks_by": "task", "tracks_by": "task", "trials": 300}
    items = {"dot": {"dots": [[0, 0]], "size": "$level px"}}
    write_design(cli, session | {"procedure": staircase}, items=items)
    rows = simulate(cli)
    assert len(list_runs(rows, "task")) == 3
    for task in "abc":
        answers = [row for row in rows if row["task"] == task]
        assert [length for _, length in list_runs(answers, "correct")][4:] == [1]
    assert cli.sql("SELECT complete FROM session_log") == [(1,)]


@pytest.mark.parametrize(
    ("session", "limits"),
    [
        ({"conditions": SIDES, "trials": 200}, {"target": 1}),
        ({"conditions": CUES, "weights": "share", "trials": 100}, {"cue": 4, "target": 3}),
        (
            {"conditions": TASKS | {"ink": [1, 2, 3]}, "trials": 180},
            {"task": 1, "ink": 1, "target": 2},
        ),
        ({"conditions": TASKS, "blocks_by": "task", "trials": 60}, {"target": 2}),
    ],
)
def test_runs_keep_their_limits(cli, session, limits):
    write_design(cli, session | {"max_run": limits})
    rows = simulate(cli)
    assert len(rows) == session["trials"]
    assert {column: get_longest_run(rows, column) for column in limits} == limits


def test_a_limit_on_runs_leaves_no_position_predictable(cli):
    """A greedy order alone would leave the rare value for the start, and end regularly."""
    session = {"conditions": CUES, "weights": "share", "trials": 40, "max_run": {"cue": 6}}
    write_design(cli, session | {"count": 60})
    is_rare = np.reshape([row["cue"] == "invalid" for row in simulate(cli)], (60, 2, 20))
    assert is_rare.mean(axis=(0, 2)) == pytest.approx([0.2, 0.2], abs=0.015)


def test_a_limit_that_no_order_keeps_is_refused(cli):
    session = {"conditions": CUES, "weights": "share", "trials": 40, "max_run": {"cue": 3}}
    assert "max_run" in get_refusal(cli, session)
    assert "max_run" in cli.fail("simulate", "p.yaml", "--observer", "s")["message"]
    assert cli.count("sessions") == 0


def test_void_trials_are_made_up_within_their_block_and_limits(cli, screen):
    session = {"conditions": TASKS, "blocks_by": "task", "trials": 30, "max_run": {"target": 2}}
    write_design(cli, session)
    cli.calibrate()
    for overstay in (2, 5, 7):
        cli.env["FAKEVSYNC_OVERSTAY"] = str(overstay)
        process = run_in_window(cli)
        stop_count = cli.count("trials") + 8
        wait_until(
            lambda stop_count=stop_count: screen.press("f") or cli.count("trials") > stop_count,
            "trials",
        )
        process.process.kill()
        process.finish(-signal.SIGKILL)
    run_in_window(cli).press_until_exit("f")
    rows, valid = cli.export("--all"), cli.export()
    assert (len(valid), len(rows) >= 34) == (30, True)
    assert len(list_runs(rows, "task")) == 3
    assert get_longest_run(valid, "target") <= 2


def test_the_first_trial_comes_again_after_each_break_and_block(cli):
    session = {"conditions": SIDES | {"task": ["a", "b"]}, "blocks_by": "task", "trials": 12}
    write_design(cli, session | {"break_every": 5}, phases=TOP_UP)
    firsts = [row["trial"] for row in simulate(cli) if row["first_trial"] == "1"]
    assert firsts == ["1", "6", "7", "11"]
    long_phases = cli.sql("SELECT trial FROM phases WHERE position = 0 AND frames = 9")
    assert [str(trial) for (trial,) in long_phases] == firsts


def test_a_resumed_session_begins_with_its_blocks_instructions_and_a_first_trial(cli, screen):
    session = {"conditions": SIDES | {"task": ["a", "b"]}, "blocks_by": "task", "trials": 8}
    session |= {"order": "sequential", "block_instructions": "Now do $task with $key_left."}
    write_design(cli, session, phases=TOP_UP)
    cli.calibrate()
    process = run_in_window(cli)
    wait_until(lambda: screen.press("space") or cli.count("trials"), "the first trial")
    wait_until(lambda: screen.press("f") or len(cli.export()) >= 1, "an answer")
    process.process.send_signal(signal.SIGTERM)
    process.finish()
    resumed_count = len(cli.export())
    run_in_window(cli).press_until_exit("space", "f")
    rows = cli.export()
    assert [row["slot"] for row in rows] == list("12345678")
    assert {i for i, row in enumerate(rows) if row["first_trial"] == "1"} == {0, resumed_count, 4}
    assert cli.sql("SELECT count(*) FROM events WHERE event = 'block'") == [
        (2 + (resumed_count < 4),)
    ]
    assert cli.json("verify")["passed"]


@pytest.mark.parametrize(
    ("session", "cause"),
    [
        ({"weights": "frequency"}, "frequency"),
        ({"weights": "cue"}, "'valid'"),
        ({"weights": "share", "balance": ["cue"]}, "balance"),
        ({"weights": "share", "trials": None, "repetitions": 3}, "2.4"),
        ({"blocks_by": ["colour"]}, "colour"),
        ({"blocks_by": ["side"]}, "variable"),
        ({"blocks_by": ["cue"], "max_run": {"cue": 2}}, "blocks_by"),
        ({"blocks_by": ["cue"], "block_instructions": "Do $task"}, "task"),
        ({"block_instructions": "Go"}, "blocks_by"),
        ({"max_run": {"colour": 2}}, "colour"),
        ({"max_run": {"cue": 9}, "order": "sequential"}, "sequential"),
        ({"counterbalance": "latin-square"}, "blocks_by"),
    ],
)
def test_a_contradictory_design_is_refused(cli, session, cause):
    given = {"conditions": CUES, "trials": 20} | session
    given = {key: value for key, value in given.items() if value is not None}
    assert cause in get_refusal(cli, given, variables={"side": {"choice": [1, 2]}})
