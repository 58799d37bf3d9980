"""The study's database and its export: kills, full disks, other processes and versions."""

import csv
import json
import os
import random
import shutil
import signal
import subprocess
import time
from functools import partial

import pytest

from support.cli import BUILD, PROTOCOL, ROOT, replace_all
from support.screen import wait_until
from support.studies import load_stored_study, run_script

SIMULATE = ("simulate", "p.yaml", "--observer", "s")


def prepare_study(cli, *changes):
    cli.add_stimulus_set()
    cli.write("p.yaml", replace_all(PROTOCOL, *changes))


def test_a_hundred_kills_lose_nothing(cli):
    prepare_study(cli, "trials: 4", "trials: 400, count: 20, reuse: true", "5 s", "200 ms")
    shutil.copytree(cli.directory / "study", cli.directory / "baseline")
    cli.run(*SIMULATE, "--study", "baseline")

    def export_without_dates(study):
        return [row | {"date": None} for row in cli.export("--all", "--study", study)]

    def has_progressed(process, stored):
        return cli.count("trials") > stored or process.poll() is not None

    rng = random.Random(0)
    kill_count = 0
    while kill_count < 100:
        stored = cli.count("trials")
        process = cli.start(*SIMULATE).process
        # Most kills come among the trials, and the rest while it starts and recovers.
        if kill_count % 4:
            wait_until(partial(has_progressed, process, stored), "a trial")
        time.sleep(rng.uniform(0, 0.002 if kill_count % 4 else 0.03))
        seen = cli.count("trials")
        process.kill()
        if process.wait() == -signal.SIGKILL:
            kill_count += 1
            assert cli.count("trials") >= seen
        else:
            assert export_without_dates("study") == export_without_dates("baseline")
            shutil.rmtree(cli.directory / "study")
            cli.run("stimuli", "import", "pictures", "--name", "pictures")
    cli.run(*SIMULATE)
    assert cli.count("trials") == 8000
    assert export_without_dates("study") == export_without_dates("baseline")
    for table in ("flips", "keys", "phases", "slots"):
        assert cli.sql(f"SELECT * FROM {table}") == cli.sql(f"SELECT * FROM {table}", "baseline")
    assert cli.sql("PRAGMA integrity_check") == [("ok",)]


def test_two_runs_cannot_share_an_observer(cli):
    prepare_study(cli, "trials: 4", "trials: 100000, reuse: true")
    first = cli.start(*SIMULATE).process
    wait_until(lambda: cli.count("trials"), "a trial")
    assert cli.fail("simulate", "p.yaml", "--observer", "S")["code"] == "busy"
    assert cli.fail("abandon", "--observer", "s", "--reason", "r")["code"] == "busy"
    assert cli.export("--observer", "s")
    assert first.poll() is None


def test_full_disk_keeps_what_was_stored(cli):
    prepare_study(cli, "trials: 4", "trials: 3000, reuse: true")
    cli.program = ["prlimit", "--fsize=2000000", BUILD / "tachisto"]
    assert "study.sqlite" in cli.run(*SIMULATE, status=1)
    cli.program = [BUILD / "tachisto"]
    before = cli.export("--all")
    assert 0 < len(before) < 3000
    cli.run(*SIMULATE)
    after = cli.export("--all")
    assert (len(after), after[: len(before)]) == (3000, before)


def test_read_only_study_is_refused_but_exports(cli):
    prepare_study(cli)
    cli.run(*SIMULATE)
    subprocess.run(["chmod", "-R", "a-w", cli.directory / "study"], check=True)
    if os.geteuid() == 0:
        cli.program = ["setpriv", "--bounding-set=-dac_override", BUILD / "tachisto"]
    assert "may write" in cli.run("simulate", "p.yaml", "--observer", "t", status=1)
    assert len(cli.export("--all")) == 4


def test_damaged_stimulus_is_found_before_the_first_trial(cli):
    prepare_study(cli, "trials: 4", "trials: 60")
    cli.sql("UPDATE images SET pgm = (SELECT pgm FROM images WHERE id = 1) WHERE id = 50")
    assert "'0049.png' in the set 'pictures' are damaged" in cli.run(*SIMULATE, status=1)
    assert cli.count("trials") == 0
    cli.run("stimuli", "import", "pictures", "--name", "pictures")
    assert cli.json(*SIMULATE)["trials"] == 60


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 99", "upgrade"),
        ("PRAGMA application_id = 5", "not a Tachisto study"),
    ],
)
def test_other_databases_are_left_alone(cli, change, message):
    prepare_study(cli)
    cli.sql(change)
    before = (cli.directory / "study" / "study.sqlite").read_bytes()
    assert message in cli.run(*SIMULATE, status=1)
    assert (cli.directory / "study" / "study.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    "dump", sorted((ROOT / "tests/stored").glob("format-?.sql")), ids=lambda dump: dump.stem
)
def test_study_of_each_released_format_opens_whole(cli, screen, dump):
    run_script(cli, dump.read_text())
    expected = list(csv.DictReader(dump.with_suffix(".csv").read_text().splitlines()))
    assert [{name: row[name] for name in expected[0]} for row in cli.export("--all")] == expected
    assert (
        "quick check passed"
        in (cli.directory / cli.json("calibrate", "report")["report"]).read_text()
    )
    cli.write("quick.yaml", PROTOCOL)
    assert "resuming session 1" in cli.start_session().press_until_exit("left")
    assert len(cli.export()) == 4


def test_event_logs_of_format_4_open_whole(cli):
    load_stored_study(cli, 4)
    for kind, lines in json.loads((ROOT / "tests/stored/format-4-events.json").read_text()).items():
        expected = list(csv.DictReader(lines))
        rows = cli.export("--observer", "e", "--format", kind)
        assert [{name: row[name] for name in expected[0]} for row in rows] == expected


def test_a_dollar_sign_in_a_session_of_format_1_stays_text(cli):
    for study, text in [("plain", "Sign"), ("dollar", "$ign")]:
        load_stored_study(cli, 1, study, "{dots: [[0, 0]], size: 4 px}", f"{{text: {text}}}")
        trial = ["--observer", "o1", "--session", 1, "--trial", 1]
        cli.run("replay", *trial, "--study", study, "--out", f"{study}/frames")
    first = [min((cli.directory / study / "frames").glob("*.png")) for study in ("plain", "dollar")]
    assert first[0].read_bytes() != first[1].read_bytes()


def test_simulated_data_stay_apart(cli):
    prepare_study(cli)
    cli.run(*SIMULATE, "--accuracy", 0.9)
    assert cli.export() == []
    assert "--all adds them" in cli.processes[-1].read_stderr()
    assert {row["simulated"] for row in cli.export("--observer", "s")} == {"1"}
    assert "is a simulated observer" in cli.run("run", "p.yaml", "--observer", "s", status=1)
    assert "with accuracy 0.9" in cli.run(*SIMULATE, "--accuracy", 0.6, status=1)
    assert "no observer 'x'" in cli.run("export", "--observer", "x", status=1)


def test_text_stays_text_in_a_spreadsheet(cli):
    cli.make_images("pictures", 2)
    cli.write(
        "pictures/manifest.csv",
        'file,target,trial,@note\n0000.png,left,-0.5,=A1\n0001.png,right,7,"é, ""b""\nc"\n',
    )
    cli.run("stimuli", "import", "pictures", "--name", "pictures")
    cli.run(
        "simulate",
        cli.write("p.yaml", replace_all(PROTOCOL, "trials: 4", "trials: 2")),
        "--observer",
        "+o'; --",
    )
    rows = sorted(cli.export("--all"), key=lambda row: row["target"])
    assert [(row["observer"], row["manifest_trial"], row["'@note"]) for row in rows] == [
        ("'+o'; --", "-0.5", "'=A1"),
        ("'+o'; --", "7", 'é, "b"\nc'),
    ]


def test_export_overwrites_only_when_asked(cli):
    prepare_study(cli)
    cli.run(*SIMULATE)
    kept = cli.write("kept.csv", "mine")
    assert "--force" in cli.run("export", "--all", "--out", kept, status=1)
    assert kept.read_text() == "mine"
    assert cli.json("export", "--all", "--out", kept, "--force")["trials"] == 4
    assert kept.read_text() == cli.output("export", "--all")
    os.mkfifo(cli.directory / "pipe")
    assert "not a plain file" in cli.run("export", "--out", "pipe", "--force", status=1)
    assert cli.fail("status", "--study", "mistyped")["code"] == "not_found"
    assert not (cli.directory / "mistyped").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "fly",
        "stimuli",
        "run",
        "run arcs",
        "demo --trials 0",
        "demo extra",
        "demo --nonsense",
        "export --format xls",
    ]
    + [
        "run arcs --observer o --override all",
        "simulate arcs --observer demo",
        "calibrate measure",
    ],
)
def test_wrong_usage_has_status_two(cli, arguments):
    assert "--help" in cli.run(*arguments.split(), status=2)
