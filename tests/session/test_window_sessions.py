"""Pauses, breaks, crashes and disk faults during sessions in a window on Xvfb."""

import json
import signal
import subprocess

from support.cli import BUILD, replace_all


def test_extra_frame_voids_the_trial_and_it_is_repeated(cli, screen):
    cli.prepare("trials: 4}", "trials: 4}\n  - {name: again, repeats: one}")
    cli.env["FAKEVSYNC_OVERSTAY"] = "2"
    for _ in range(2):
        cli.start_session().press_until_exit("left")
    rows = cli.export("--all")
    for session, has_new_stimulus in (("1", True), ("2", False)):
        session_rows = [row for row in rows if row["session"] == session]
        void_row = session_rows[1]
        assert void_row["valid"] == "0"
        assert int(void_row["stimulus_frames"]) > 5
        (retry_row,) = (
            row for row in session_rows if row["slot"] == void_row["slot"] and row["valid"] == "1"
        )
        assert int(retry_row["trial"]) > 4
        assert retry_row["target"] == void_row["target"]
        assert (retry_row["stimulus"] != void_row["stimulus"]) == has_new_stimulus
    valid = cli.export()
    assert sorted(row["stimulus"] for row in valid[:4]) == sorted(
        row["stimulus"] for row in valid[4:]
    )
    assert len(valid) == 8
    cli.start_session().finish()
    assert cli.count("trials") == len(rows)


def test_kill_voids_one_trial_and_the_session_resumes(cli, screen):
    cli.prepare()
    process = cli.start_session()
    for _ in range(2):
        screen.wait_for_stimulus()
        screen.press("left")
    screen.wait_for_stimulus()
    process.process.kill()
    process.finish(-signal.SIGKILL)
    plan, before = cli.sql("SELECT * FROM slots"), cli.export("--all")
    assert [(row["response"], row["void_reason"] == "interrupted") for row in before] == [
        ("left", False)
    ] * 2 + [("", True)]

    cli.start_session().press_until_exit("right")
    assert cli.count("sessions") == 1
    after = cli.export("--all")
    assert (after[:3], cli.sql("SELECT * FROM slots")) == (before, plan)
    assert after[3]["slot"] == "4"
    assert sorted(row["slot"] for row in cli.export()) == list("1234")
    assert len({row["stimulus"] for row in after}) == len(after)


def test_escape_pauses_and_asks_before_it_quits(cli, screen):
    cli.prepare("items:", "instructions: Look <b>here</b>\nitems:")
    process = cli.start("run", "quick.yaml", "--observer", "o1", "--photodiode", "--json")
    process.wait_for("A typical stimulus")
    screen.press("space")
    screen.wait_for_stimulus()
    screen.press("escape")
    process.wait_for("Paused")
    screen.press("enter", "escape", "space")
    screen.wait_for_stimulus()
    screen.press("escape")
    process.wait_for("Paused", 2)
    screen.press("escape", "enter")
    process.finish()
    assert json.loads(process.output)["remaining"] == 4
    assert [row["valid"] for row in cli.export("--all")] == ["0", "0"]
    assert cli.sql("SELECT event, cause FROM events") == [
        ("pause", "paused"),
        ("resume", None),
        ("pause", "paused"),
        ("quit", None),
    ]


def test_breaks_follow_break_every(cli, screen):
    cli.prepare("trials: 4", "trials: 6, break_every: 2")
    cli.start_session().press_until_exit("left", "space")
    assert cli.sql("SELECT event FROM events") == [("break",), ("break",), ("end",)]


def test_trial_starts_after_the_previous_one_is_on_disk(cli, screen):
    cli.prepare("trials: 4", "trials: 3, make_up: no")
    cli.preloads.append("faults")
    process = cli.start_session()
    for finished in range(3):
        screen.wait_for_stimulus()
        assert cli.sql("SELECT count(*), count(response) FROM trials") == [(finished + 1, finished)]
        cli.write("slow", "")
        screen.press("left")
    process.finish()
    # The wait for the disk comes before the foreperiod, which has its planned length.
    assert cli.sql("SELECT frames FROM phases WHERE name = 'fixation'") == [(10,)] * 3


def test_full_disk_pauses_and_keeps_the_trial(cli, screen):
    cli.prepare()
    cli.preloads.append("faults")
    process = cli.start_session()
    screen.wait_for_stimulus()
    marker = cli.write("full", "")
    screen.press("right")
    process.wait_for("disk is full")
    screen.press("space")
    process.wait_for("disk is full", 2)
    marker.unlink()
    process.press_until_exit("space", "left")
    rows = cli.export("--all")
    assert (rows[0]["response"], rows[1]["void_reason"]) == ("right", "not-saved")
    assert len(cli.export()) == 4


def test_installed_copy_needs_no_checkout(cli, screen):
    install = ["meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", cli.directory / "root"]
    subprocess.run(install, check=True, capture_output=True)
    cli.program = list((cli.directory / "root").rglob("bin/tachisto"))
    (arcs,) = (cli.directory / "root").rglob("arcs.yaml")
    arcs.write_text(
        replace_all(
            arcs.read_text(),
            "800 ms",
            "50 ms",
            "trials: 20",
            "trials: 4",
            "trials: 400",
            "trials: 8",
        )
    )
    for directory_name, name in (("demo", "embedded"), ("demo-masks", "masks")):
        cli.run("stimuli", "import", arcs.parents[1] / "stimuli" / directory_name, "--name", name)
    cli.calibrate()
    cli.start("run", "protocols/arcs.yaml", "--observer", "o1").press_until_exit("space", "up")
    assert [row["session_name"] for row in cli.export("--all") if row["valid"] == "1"] == [
        "isolated"
    ] * 4
