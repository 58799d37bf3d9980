"""The section `analyses`: its settings, editing it, the report's page, and `report --watch`."""

import csv
import os
import re
import signal

import numpy as np
import pytest

from support.analyses import (
    assert_recovers,
    export_trials,
    read_column,
    run_study,
    select_trials,
    write_study,
)
from support.answers import read_report_page
from support.screen import wait_until

SESSION = {"conditions": {"target": ["left", "right"], "soa": [50, 100]}, "trials": 40}

PROTOCOL = """\
name: p
keys: {left: f, right: j}
items:
  # Ångström
  gabor: {gabor: {contrast: 0.25, wavelength: $period px, sigma: 12 px, orientation: 45}}

trials:
  plain:
    - {name: fixation, duration: 1 frames}
    - {name: stimulus, duration: $period frames, show: [gabor]}
    - {name: answer, duration: 1 s, until: response}
# The design
sessions:
  - {name: main, count: 2, conditions: {target: [left, right], period: &periods [8, 16]},
     trials: 24}"""


def list_measures(cli, *options):
    return [analysis["measure"] for analysis in cli.json("report", *options)["analyses"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("name: p\n", "analyses: [{measure: rt}]\nname: p\n"),
        (
            "# The design",
            "\n# Added later\nAnalyses:\n- measure: rt  # slow?\n#- measure: pse\n\n# The design",
        ),
        (
            "trials: 24}",
            "trials: 24}\n\nanalyses:\n  - measure: rt\n    where: {period: *periods}\n",
        ),
    ],
    ids=["first", "among comments", "last"],
)
def test_adding_analyses_does_not_change_the_experiment(cli, old, new):
    cli.write("p.yaml", PROTOCOL)
    cli.run("simulate", "p.yaml", "--observer", "a")
    # As after a kill in the first session.
    cli.sql("UPDATE trials SET void_reason = 'paused' WHERE trial = 24")
    cli.sql("UPDATE sessions SET protocol = 'other' WHERE number = 2")
    cli.write("p.yaml", PROTOCOL.replace(old, new))
    assert "edited" not in cli.run("simulate", "p.yaml", "--observer", "a")
    cli.run("simulate", "p.yaml", "--observer", "a")
    assert cli.sql(
        "SELECT DISTINCT session, protocol_version FROM trial_log WHERE protocol = 'p'"
    ) == [(1, 1), (2, 1)]


def test_another_edit_beside_analyses_is_still_a_new_version(cli):
    write_study(cli, SESSION | {"count": 1}, analyses=[{"measure": "rt"}])
    cli.run("simulate", "p.yaml", "--observer", "a")
    write_study(cli, SESSION | {"count": 2}, analyses=[{"measure": "accuracy"}])
    assert cli.fail("simulate", "p.yaml", "--observer", "a")["code"] == "conflict"


def test_the_report_reads_the_edited_file_or_else_the_stored_copy(cli):
    run_study(cli, SESSION, analyses=[{"measure": "rt"}])
    write_study(cli, SESSION, analyses=[{"measure": "accuracy"}])
    assert list_measures(cli) == ["accuracy"]
    write_study(cli, SESSION, analyses=[{"measure": "acuracy"}])
    assert (list_measures(cli), "acuracy" in cli.processes[-1].read_stderr()) == (["rt"], True)
    (cli.directory / "p.yaml").unlink()
    assert list_measures(cli) == ["rt"]
    cli.write("mine.yaml", "analyses: {measure: proportion}")
    assert list_measures(cli, "--analyses", "mine.yaml") == ["proportion"]


@pytest.mark.parametrize(
    ("analysis", "cause"),
    [
        ({"measure": "speed"}, "speed"),
        ({"by": "soa"}, "measure"),
        ({"measure": "rt", "period": 360}, "period"),
        ({"measure": "rt", "by": ["soa", "SOA"]}, "soa"),
        ({"measure": "rt", "by": list("abcde")}, "limit"),
        ({"measure": "rt", "where": {"soa": {"min": 2, "max": 1}}}, "'1'"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_trial(cli, analysis, cause):
    write_study(cli, SESSION, analyses=[analysis])
    error = cli.fail("protocol", "check", "p.yaml")
    assert (error["code"], cause in error["message"]) == ("invalid_input", True)


def test_an_impossible_analysis_names_its_cause_and_spares_the_others(cli):
    impossible = [
        ({"measure": "rt", "by": "sao"}, "'sao'"),
        ({"measure": "rt", "where": {"soa": 75}}, "'where'"),
        ({"measure": "pse"}, "'level'"),
        ({"measure": "proportion", "answer": "up"}, "'up'"),
        ({"measure": "setting"}, "'response'"),
        ({"measure": "duration"}, "'hold'"),
        ({"measure": "classification-image"}, "noise"),
    ]
    listed = [analysis for analysis, _ in impossible]
    *refused, last = run_study(cli, SESSION, analyses=[*listed, {"measure": "accuracy"}])
    for summary, (_, cause) in zip(refused, impossible, strict=True):
        assert cause in summary["error"]["message"]
    assert len(last["observers"]) == 1


def test_filters_and_bins(cli):
    where = {"rt_ms": {"min": 350, "max": 600}, "target": {"not": "LEFT"}, "soa": [50.0, 7]}
    filtered, binned = run_study(
        cli,
        SESSION | {"trials": 120},
        variables={"gap": {"uniform": [0, 1]}},
        simulated_observer={"miss_rate": 0},
        analyses=[
            {"measure": "accuracy", "where": where},
            {"measure": "accuracy", "by": "gap", "bins": 4},
        ],
    )
    trials = export_trials(cli)
    times = read_column(select_trials(trials, target="right", soa=50), "rt_ms")
    assert filtered["observers"][0]["trials"] == np.count_nonzero((times >= 350) & (times <= 600))
    centers = np.sort(read_column(trials, "gap")).reshape(4, 30).mean(1)
    assert [row["condition"]["gap"] for row in binned["observers"]] == pytest.approx(centers)


def test_each_protocol_has_analyses_of_its_own_fields(cli):
    write_study(cli, SESSION)
    write_study(cli, {"conditions": {"cue": ["a", "b"]}, "trials": 30}, name="q")
    for name in "pq":
        cli.run("simulate", f"{name}.yaml", "--observer", "a")
    summary = cli.json("report")
    assert [(row["protocol"], row["measure"], row["by"]) for row in summary["analyses"]] == [
        ("p", "accuracy", ["soa"]),
        ("p", "rt", ["soa"]),
        ("q", "proportion", ["cue"]),
    ]
    unscored = summary["observers"]["a"]["protocols"]["q"]
    assert (unscored["accuracy"], unscored["trials"] + unscored["timed_out"]) == (None, 30)
    assert not re.search(r"\bnan\b", re.sub(r'"data:[^"]*"', "", read_report_page(cli)))


def test_the_files_name_their_columns_and_keep_text_as_text(cli):
    session = {"conditions": {"target": ["left", "right"], "cue": ["=1+1", "<b>"]}, "trials": 40}
    labels = {"cue": "Cue type", "rt": "Latency (ms)"}
    (analysis,) = run_study(
        cli, session, observers="ab", analyses=[{"measure": "rt", "by": "cue", "labels": labels}]
    )
    with open(cli.directory / "figures/p-rt-cue-table.csv") as file:
        rows = list(csv.DictReader(file))
    assert [(row["row_type"], row["observer"], row["cue"]) for row in rows[-3:]] == [
        ("observer", "b", "'=1+1"),
        ("group", "", "<b>"),
        ("group", "", "'=1+1"),
    ]
    expected = analysis["group"][1]["mean_rt_ms"]["low"]
    assert float(rows[-1]["mean_rt_ms_ci95_low"]) == pytest.approx(expected)
    header = (cli.directory / "figures/p-rt-cue-mean_rt_ms-Group.csv").read_text().splitlines()[0]
    assert header == "Cue type,Latency (ms),95% CI low,95% CI high,series"
    assert "<b>" not in read_report_page(cli)


def test_the_contents_link_every_heading_and_the_methods_give_the_stimulus(cli):
    cli.write("p.yaml", PROTOCOL)
    cli.run("simulate", "p.yaml", "--observer", "a")
    cli.run("report")
    page = read_report_page(cli)
    headings = re.findall(r'id="([^"]+)"></div><h[23]>([^<]*)', page)
    assert len(headings) == len(re.findall("<h[23]>", page)) > 4
    assert re.findall(r'<a href="#([^"]+)">([^<]*)', page) == headings
    methods = page[page.rindex("<h2>") :]
    assert all(
        value in methods for value in ("0.25", "8 or 16 px", "12 px", "45 deg", "8 or 16 frames")
    )


def test_watch_follows_a_study_at_idle_priority_and_holds_no_lock(cli):
    def has_page_with(text):
        return (cli.directory / "study/report.html").exists() and text in read_report_page(cli)

    # The test's own machine may be busy, and an idle process then hardly runs.
    timeout_s = 300
    write_study(cli, SESSION, analyses=[{"measure": "rt"}])
    watcher = cli.start("report", "--watch", "--json")
    for code in ("first", "second"):
        cli.run("simulate", "p.yaml", "--observer", code)
        wait_until(lambda code=code: has_page_with(code), code, timeout_s)
    assert os.sched_getscheduler(watcher.process.pid) == os.SCHED_IDLE
    write_study(cli, SESSION, analyses=[{"measure": "rt", "name": "Renamed"}])
    wait_until(lambda: has_page_with("Renamed"), "the edit", timeout_s)
    assert "location.reload" in read_report_page(cli)
    wait_until(lambda: not (cli.directory / "study/study.sqlite-wal").exists(), "a closed study")
    watcher.process.send_signal(signal.SIGINT)
    watcher.finish()
    assert "<script" not in read_report_page(cli)


def test_a_signed_field_that_decides_the_target_gets_a_pse(cli):
    conditions = [{"target": "left", "tilt": [-4, -2, -1]}, {"target": "right", "tilt": [1, 2, 4]}]
    observer = {"pse": 0.5, "sd": 2, "level": "$tilt", "positive": "right"}
    (analysis,) = run_study(
        cli, {"conditions": conditions, "trials": 180}, simulated_observer=observer
    )
    assert_recovers(analysis["observers"][0]["pse"], 0.5)
