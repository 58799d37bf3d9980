"""Orders of blocks, sessions and keys across observers."""

import shutil
from collections import Counter
from itertools import pairwise, permutations

import pytest

from support.designs import SIDES, get_refusal, list_runs, simulate, write_design

PLAIN = {"conditions": SIDES, "trials": 2}


def make_blocks(tasks, **settings):
    conditions = {"target": "left", "task": list(tasks)}
    return {"conditions": conditions, "blocks_by": ["task"], "repetitions": 1} | settings


def get_order(rows, column="task"):
    return "".join(value for value, _ in list_runs(rows, column))


def get_number(cli, observer, study="study"):
    return int(simulate(cli, observer, study=study)[0]["observer_number"])


@pytest.mark.parametrize(("tasks", "observer_count"), [("dacb", 4), ("abcde", 10)])
def test_a_latin_square_balances_positions_and_predecessors(cli, tasks, observer_count):
    write_design(cli, make_blocks(tasks, counterbalance="latin-square"))
    orders = [get_order(simulate(cli, code)) for code in "klmnopqrst"[:observer_count]]
    assert orders[0] == tasks
    for position in zip(*orders[: len(tasks)], strict=True):
        assert sorted(position) == sorted(tasks)
    pairs = Counter(pair for order in orders for pair in pairwise(order))
    assert pairs == dict.fromkeys(permutations(tasks, 2), observer_count // len(tasks))


def test_all_orders_are_crossed_with_the_key_maps(cli):
    methods = {"blocks": "all-orders", "keys": "latin-square"}
    write_design(cli, make_blocks("abc"), counterbalance=methods)
    trials = [simulate(cli, f"p{number}", "--accuracy", 1) for number in range(1, 13)]
    cells = [(get_order(rows), rows[0]["key_left"]) for rows in trials]
    assert len(set(cells)) == 12
    assert len({order for order, _ in cells[:6]}) == 6
    assert [key for _, key in cells[:2]] == ["F", "J"]
    assert {row["response"] for rows in trials for row in rows} == {"left"}
    pressed = dict(cli.sql("SELECT DISTINCT observer, key FROM key_log"))
    assert [pressed[f"p{i + 1}"] for i in range(12)] == [key.lower() for _, key in cells]


def test_sessions_move_with_their_practice_and_second_passes(cli):
    practice = PLAIN | {"practice": True}
    write_design(
        cli,
        practice | {"name": "w"},
        practice | {"name": "p"},
        PLAIN | {"name": "a", "count": 2},
        {"name": "r", "repeats": "a-1"},
        practice | {"name": "q"},
        PLAIN | {"name": "b"},
        {"name": "z", "repeats": "a-2"},
        counterbalance="latin-square",
    )
    orders = [get_order(simulate(cli, code), "session_name") for code in ("x", "y")]
    assert orders == ["wpa-1a-2rqbz", "wqbpa-1a-2rz"]
    assert cli.json("verify")["passed"]


def test_only_the_sessions_that_ask_for_it_move(cli):
    moved = PLAIN | {"counterbalance": "all-orders"}
    write_design(cli, moved, PLAIN, moved)
    assert [get_order(simulate(cli, code), "session_name") for code in "xy"] == ["s1s2s3", "s3s2s1"]


def test_numbers_hold_across_merged_rigs_and_new_observers_even_them_out(cli):
    write_design(cli, make_blocks("abcd"), counterbalance="latin-square")
    assert [get_number(cli, code, "one") for code in ("ann", "bob")] == [1, 2]
    assert [get_number(cli, code, "two") for code in ("cat", "dan")] == [1, 2]
    cli.run("merge", "two", "--study", "one")
    assert [get_number(cli, code, "one") for code in ("dan", "e", "f", "g", "h")] == [2, 3, 4, 7, 8]
    rows = cli.export("--all", "--study", "one")
    assert Counter(row["task"] for row in rows if row["block"] == "1") == dict.fromkeys("abcd", 2)


def test_an_observer_keeps_their_order_on_another_rig(cli):
    write_design(cli, make_blocks("abcd"), counterbalance="latin-square")
    simulate(cli, "ann", study="one")
    order = get_order(simulate(cli, "bob", study="two") and simulate(cli, "cat", study="two"))
    cli.run("merge", "two", "--study", "one")
    write_design(cli, make_blocks("abcd"), make_blocks("abcd"), counterbalance="latin-square")
    assert get_order(simulate(cli, "cat", "--override", "protocol", study="one")) == order * 2


def test_numbered_codes_share_out_the_orders_between_rigs(cli):
    write_design(cli, make_blocks("abcd"), counterbalance="latin-square")
    assert [get_number(cli, code, "one") for code in ("s01", "s03", "s13")] == [1, 3, 2]
    assert [get_number(cli, code, "two") for code in ("s02", "s04")] == [2, 4]
    shutil.move(cli.directory / "two", cli.directory / "study")
    cli.run("withdraw", "--observer", "s02", "--yes")
    assert [get_number(cli, code) for code in ("x", "y")] == [1, 2]


@pytest.mark.parametrize(
    ("sessions", "setting", "cause"),
    [
        ([make_blocks("abcdefghi")], "all-orders", "latin-square"),
        ([PLAIN], {"blocks": "latin-square"}, "blocks_by"),
        ([PLAIN], {"sessions": "latin-square"}, "two sessions"),
        ([PLAIN, PLAIN, {"repeats": "s1"}, PLAIN], "latin-square", "second pass"),
        ([PLAIN], "random", "all-orders"),
    ],
)
def test_what_cannot_be_counterbalanced_is_refused(cli, sessions, setting, cause):
    assert cause in get_refusal(cli, *sessions, counterbalance=setting)
