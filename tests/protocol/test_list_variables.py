"""Integers, samples without replacement, and targets that follow from variables."""

from collections import Counter
from itertools import pairwise

import pytest
from scipy import stats

from support.designs import SIDES, get_refusal, simulate, write_design


def draw(cli, trial_count, **variables):
    write_design(cli, {"trials": trial_count}, variables=variables)
    return simulate(cli)


def test_integers_are_uniform_and_can_exclude_others(cli):
    rows = draw(cli, 300, a={"integer": [-1, 2]}, b={"integer": [-1, 2], "exclude": ["$a"]})
    pairs = Counter((int(row["a"]), int(row["b"])) for row in rows)
    assert set(pairs) == {(a, b) for a in range(-1, 3) for b in range(-1, 3) if a != b}
    assert stats.chisquare(list(pairs.values())).pvalue > 1e-3


def test_a_stream_has_distinct_elements_and_its_targets_where_they_belong(cli):
    rows = draw(
        cli,
        100,
        first={"integer": [1, 3]},
        probe={"choice": ["X", ""]},
        omitted={"choice": ["B", "C"]},
        stream={
            "sample": "B C D F G H J",
            "count": 6,
            "exclude": "$omitted",
            "replace": {"${first + 2}": "$probe"},
        },
        t1={"select": "$first", "from": "$stream"},
    )
    for row in rows:
        stream, first = row["stream"].split(), int(row["first"])
        assert len(set(stream)) == 6
        assert row["omitted"] not in stream
        assert (stream[first], stream[first + 2] == "X") == (row["t1"], row["probe"] == "X")
    assert {row["stream"][0] for row in rows} == set("BCDFGHJ")


def test_a_sample_longer_than_its_list_uses_it_up_before_repeating(cli):
    for row in draw(cli, 30, stream={"sample": [1, 2, 3], "count": 9}):
        stream = row["stream"].split()
        assert all(sorted(stream[i : i + 3]) == ["1", "2", "3"] for i in (0, 3, 6))
        assert all(first != second for first, second in pairwise(stream))


def test_without_replacement_each_value_comes_once_in_each_cycle_of_trials(cli):
    words = "".join(
        row["w"] for row in draw(cli, 20, w={"choice": list("abcde"), "replacement": False})
    )
    cycles = [words[start : start + 5] for start in range(0, 20, 5)]
    assert {"".join(sorted(cycle)) for cycle in cycles} == {"abcde"}
    assert len(set(cycles)) > 1


def test_a_target_follows_from_a_variable_also_in_a_second_pass(cli):
    variables = {
        "tilt": {"normal": [0, 5]},
        "target": {"select": "${tilt > 0}", "from": ["Left", "Right"]},
    }
    write_design(cli, {"trials": 20}, {"repeats": "s1"}, variables=variables)
    rows = simulate(cli)
    for row in rows:
        assert row["target"] == ("right" if float(row["tilt"]) > 0 else "left")
        assert row["correct"] == str(int(row["response"] == row["target"]))
    assert sorted(row["tilt"] for row in rows[:20]) == sorted(row["tilt"] for row in rows[20:])
    assert cli.json("verify")["passed"]


@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ({"integer": [1, 2.5]}, "2.5"),
        ({"integer": [3, 2]}, "minimum"),
        ({"choice": ["a"], "exclude": ["a"]}, "no value"),
        ({"sample": ["a", "b"], "replace": {2: "x"}}, "index is 2"),
        ({"select": 2, "from": ["a", "b"]}, "index is 2"),
        ({"select": 0}, "from"),
        ({"uniform": [0, 1], "count": 2}, "count"),
    ],
)
def test_a_variable_without_a_value_is_refused(cli, variable, cause):
    assert cause in get_refusal(cli, {"trials": 2}, variables={"x": variable})


def test_a_target_cannot_be_both_a_variable_and_a_column(cli):
    session = {"conditions": SIDES, "trials": 2}
    assert "variable" in get_refusal(cli, session, variables={"target": "left"})


def test_texts_are_compared_without_regard_to_case(cli):
    conditions = {"word": ["RED", "grün", ""], "ink": ["red", "Grün"], "n": [1]}
    variables = {
        "same": "${word == ink}",
        "sign": "${(ink != 'red' && n == '1.0') || word==\"\" ? -n : 2}",
        "shown": {"select": "${word == ''}", "from": ["dot", ""]},
    }
    write_design(cli, {"conditions": conditions, "repetitions": 1}, variables=variables)
    rows = simulate(cli)
    assert len(rows) == 6
    for row in rows:
        assert row["same"] == str(int(row["word"].lower() == row["ink"].lower()))
        assert row["sign"] == ("-1" if row["ink"] == "Grün" or not row["word"] else "2")
        assert row["shown"] == ("dot" if row["word"] else "")


@pytest.mark.parametrize("expression", ["ink == 1", "1 + ink == ink", "ink < ink", "ink == red"])
def test_a_text_is_no_number(cli, expression):
    session = {"conditions": {"ink": "red"}, "trials": 1}
    assert "'red'" in get_refusal(cli, session, variables={"x": f"${{{expression}}}"})
