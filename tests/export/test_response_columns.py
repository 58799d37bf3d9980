"""Responses in every export, and through a merge, a withdrawal and verification."""

import csv

import numpy as np
import pytest
from scipy.io import loadmat

from support.studies import read_all_files

PROTOCOL = """\
name: all
keys: {present: f, absent: j}
items: {mark: {dots: [[0, 0]], size: 8 px}}
trials:
  plain:
    - {name: wait, duration: 2 frames}
    - {name: detect, stimulus: true, show: [mark], duration: 2 s, until: response}
    - {name: also, duration: 1 s, until: response}
    - {name: rate, until: response, response: {name: level, type: slider, range: [1, 7]}}
    - {name: match, until: response,
       response: {name: tilt, type: adjust, range: [-90, 90], circular: true, target: $angle}}
    - {name: point, until: response, response: {name: hue, type: click, target: 10, tolerance: 20}}
    - {name: type, until: response, response: {name: word, type: text, target: $answer}}
    - {name: view, duration: 8 s, response: {name: seen, event: hold, keys: {red: a, green: b}}}
sessions:
  - name: one
    trials: 6
    conditions: {target: [present, none], angle: [88], answer: ["=quokka"]}
"""
TABLES = ("csv", "responses", "holds", "frames")


def simulate(cli, observer, study="study"):
    cli.run("simulate", cli.write("p.yaml", PROTOCOL), "--observer", observer, "--study", study)


def export_tables(cli, observer, study="study"):
    options = ("--observer", observer, "--study", study)
    return {name: cli.export(*options, "--format", name) for name in TABLES}


def test_columns_agree_with_the_rows_of_responses_in_every_format(cli):
    simulate(cli, "s")
    tables = export_tables(cli, "s")
    rows = tables["csv"]
    assert len(tables["responses"]) == 6 * len(rows) == 36
    for response in tables["responses"]:
        row = rows[int(response["trial"]) - 1]
        # The log has a column `level` of its own.
        name = {"level": "response_level"}.get(response["name"], response["name"])
        assert row[name] == response["value"]
        if response["name"] != "response" and response["rt_ms"]:
            assert float(row[f"{response['name']}_rt_ms"]) == float(response["rt_ms"])
    tilts = np.array([float(row["tilt"]) for row in rows])
    errors = [float(row["tilt_error"]) for row in rows]
    assert errors == pytest.approx((tilts - 88 + 90) % 180 - 90)
    for row in rows:
        angle = np.degrees(np.arctan2(float(row["hue_y_px"]), float(row["hue_x_px"]))) % 360
        assert float(row["hue"]) == pytest.approx(angle)
        assert row["hue_correct"] == str(int(abs(float(row["hue_error"])) <= 20))
        held = [h for h in tables["holds"] if (h["trial"], h["value"]) == (row["trial"], "red")]
        total_ms = sum(float(hold["duration_ms"]) for hold in held)
        assert float(row["seen_red_total_ms"]) == pytest.approx(total_ms, abs=0.01)
    assert {row["word_target"] for row in rows} == {"'=quokka"}
    assert cli.sql("SELECT target, ifnull(correct, '') || '' FROM trial_log") == [
        (row["target"], row["correct"]) for row in rows
    ]

    dictionary = {row["column"]: row for row in cli.export("--format", "dictionary")}
    assert list(dictionary) == list(rows[0])
    assert (dictionary["tilt_rt_ms"]["unit"], dictionary["hue"]["unit"]) == ("ms", "deg")
    for name in ("npz", "mat", "bids"):
        cli.run("export", "--observer", "s", "--format", name, "--out", f"out.{name}")
    assert np.array_equal(np.load(cli.directory / "out.npz")["tilt"], tilts)
    assert np.array_equal(loadmat(cli.directory / "out.mat")["tilt"].ravel(), tilts)
    (events,) = (cli.directory / "out.bids").rglob("*_events.tsv")
    bids_rows = csv.DictReader(events.read_text().splitlines(), delimiter="\t")
    assert [float(row["tilt"]) for row in bids_rows] == list(tilts)


def test_responses_are_merged_verified_and_withdrawn(cli):
    simulate(cli, "ann")
    simulate(cli, "bob", "other")
    expected = export_tables(cli, "bob", "other")
    assert all(expected.values())
    cli.run("merge", "other")
    assert export_tables(cli, "bob") == expected
    assert cli.json("verify")["passed"]
    cli.run("withdraw", "--observer", "ann", "--yes")
    assert export_tables(cli, "bob") == expected
    assert cli.count("responses") == len(expected["responses"])
    assert cli.count("holds") == len(expected["holds"])
    assert cli.count("frame_inputs") == len(expected["frames"])
    cli.sql("UPDATE responses SET time_ns = time_ns + 1 WHERE trial = 2 AND name = 'hue'")
    assert "trial 2" in cli.run("verify", status=1)
    cli.run("withdraw", "--observer", "bob", "--yes")
    assert b"hue_rt_ms" not in read_all_files(cli)
