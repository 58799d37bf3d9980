"""`method: external`."""

import json
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

from support.designs import SIDES, simulate, write_design
from support.screen import wait_until

# Logs each request, and does what the file `fault` says once it has been told of three trials.
PROGRAM = """\
import json, os, sys, time
open("pid", "w").write(str(os.getpid()))
count = 0
for line in sys.stdin:
    print(line, end="", file=open("requests", "a"))
    count += len(json.loads(line)["results"])
    if count >= 3 and os.path.exists("fault"):
        exec(open("fault").read())
    print(json.dumps({"Size": 4 + count, "level": count / 3, "word": ["é", count]}))
"""
ITEMS = {"dot": {"dots": [[0, 0]], "size": "$size px"}}


def write_external(cli, timeout="10 s", **session):
    cli.write("choose.py", PROGRAM)
    procedure = {
        "method": "external",
        "command": [sys.executable, "-S", "choose.py"],
        "timeout": timeout,
    }
    write_design(
        cli, {"conditions": SIDES, "trials": 6, "procedure": procedure} | session, items=ITEMS
    )


def read_requests(cli):
    path = cli.directory / "requests"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def is_program_running(cli):
    status = Path(f"/proc/{(cli.directory / 'pid').read_text()}/status")
    return status.exists() and "zombie" not in status.read_text()


def start_run(cli):
    return cli.start("run", "p.yaml", "--observer", "o1", "--photodiode", "--skip-intro")


def test_the_shipped_example_converges_on_its_aim(cli):
    cli.run("simulate", "external", "--observer", "s")
    rows = cli.export("--all")
    assert len(rows) == 100
    assert all((row["target"] == "left") == (row["x"] == "-120") for row in rows)
    # The level of 80% correct on the simulated observer's Weibull function.
    expected = 0.02 * np.log2(0.49 / 0.19) ** (1 / 3.5)
    assert float(rows[-1]["level"]) == pytest.approx(expected, rel=0.3)


def test_the_program_is_told_each_result_and_its_answers_are_logged(cli):
    write_external(cli)
    rows = simulate(cli)
    assert [row["size"] for row in rows] == list("456789")
    assert (rows[1]["level"], rows[1]["word"]) == ("0.333333", "é 1")
    requests = read_requests(cli)
    assert [request["condition"]["target"] for request in requests] == [
        row["target"] for row in rows
    ]
    assert requests[0]["results"] == []
    for request, row in zip(requests[1:], rows, strict=False):
        (result,) = request["results"]
        assert (result["response"], result["correct"]) == (row["response"], row["correct"] == "1")
        assert (result["rt_ms"], result["size"]) == (float(row["rt_ms"]), int(row["size"]))
    assert not is_program_running(cli)


def test_only_run_and_simulate_start_the_program(cli):
    write_external(cli)
    simulate(cli)
    (cli.directory / "pid").unlink()
    cli.run("protocol", "check", "p.yaml")
    assert cli.json("verify")["passed"]
    cli.run("replay", "--observer", "s", "--session", 1, "--trial", 2, "--out", "frames")
    for command in (
        ["status"],
        ["report", "--simulated"],
        ["simulate", "p.yaml", "--observer", "s"],
    ):
        cli.run(*command)
    assert not (cli.directory / "pid").exists()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("sys.exit(3)", "status 3"),
        ("os.kill(os.getpid(), 11)", "signal"),
        ("time.sleep(60)", "timeout"),
        ("print('debugging')", "debugging"),
        ("print('[1]')", "JSON object"),
        ("os.write(1, b'{\"size\": 8}\\n' * 2)", "more than one line"),
        ("print('{}')", "'size'"),
        ("print('{\"size\": 9000}')", "does not fit"),
        ('print(\'{"size": 8, "target": "up"}\')', "'up'"),
        ('print(\'{"size": 8, "level": "low"}\')', "'low'"),
        ("print('x' * 2000000)", "1 MiB"),
    ],
)
def test_a_failure_loses_nothing_and_the_program_starts_again(cli, fault, cause):
    write_external(cli, timeout="2 s" if cause == "timeout" else "20 s")
    cli.write("fault", fault)
    assert cause in cli.fail("simulate", "p.yaml", "--observer", "s")["message"]
    assert not is_program_running(cli)
    stored = cli.export("--all")
    assert len(stored) >= 3
    (cli.directory / "fault").unlink()
    rows = simulate(cli)
    assert rows[: len(stored)] == stored
    assert [row["size"] for row in rows[4:]] == ["8", "9"]


def test_the_program_can_end_the_session(cli):
    write_external(cli)
    cli.write("fault", "print('{\"end\": true}'); continue_after = sys.stdin.read(); sys.exit()")
    assert len(simulate(cli)) == 3
    assert cli.sql("SELECT complete, ended_early FROM session_log") == [(1, 1)]


def test_a_stored_command_is_never_started(cli):
    write_external(cli)
    cli.write("fault", "sys.exit(1)")
    cli.run("simulate", "p.yaml", "--observer", "s", status=1)
    for name in ("fault", "pid"):
        (cli.directory / name).unlink()
    original = (cli.directory / "p.yaml").read_text()
    write_design(cli, {"conditions": SIDES, "trials": 6})
    assert cli.fail("simulate", "p.yaml", "--observer", "s")["code"] == "conflict"
    assert not (cli.directory / "pid").exists()
    cli.write("p.yaml", original.replace("choose.py", "renamed.py"))
    (cli.directory / "choose.py").rename(cli.directory / "renamed.py")
    assert len(simulate(cli)) == 6


def test_a_crash_pauses_a_run_and_a_kill_during_a_hang_loses_nothing(cli, screen):
    write_external(cli, timeout="60 s")
    cli.calibrate()
    cli.write("fault", "sys.exit(1)")
    process = start_run(cli)
    wait_until(lambda: screen.press("f") or "external-failed" in process.read_stderr(), "a pause")
    assert len(cli.export()) == 3

    cli.write("fault", "time.sleep(60)")
    request_count = len(read_requests(cli))
    wait_until(
        lambda: screen.press("space") or len(read_requests(cli)) > request_count, "a restart"
    )
    assert len(read_requests(cli)[-1]["results"]) == 3
    process.process.kill()
    process.finish(-signal.SIGKILL)
    wait_until(lambda: not is_program_running(cli), "the program's end")

    (cli.directory / "fault").unlink()
    start_run(cli).press_until_exit("f")
    assert len(cli.export()) == 6


def test_an_interrupted_trial_is_made_up_without_the_program(cli, screen):
    write_external(cli, trials=1)
    cli.calibrate()
    process = start_run(cli)
    wait_until(lambda: cli.count("trials"), "a trial")
    process.process.kill()
    process.finish(-signal.SIGKILL)
    (cli.directory / "choose.py").unlink()
    start_run(cli).press_until_exit("f")
    rows = cli.export("--all")
    assert (rows[0]["valid"], rows[-1]["valid"]) == ("0", "1")
    assert {(row["size"], row["word"]) for row in rows} == {("4", "é 0")}
