"""The rig check and the choice of a calibration, in a window on Xvfb."""

import json
import os
import threading
import time

import pytest

from support.cli import HZ, ROOT
from support.photometers import Port
from support.scheduling import POLLING_PRIORITY, raise_priority
from support.screen import wait_until

CHECK = ("check", "--seconds", 0.3)


def index_results(summary):
    return {result["name"]: result for result in summary["findings"]}


def run_check(cli, *arguments):
    """The results of an unattended check, whether or not this machine passes."""
    running = cli.start(*CHECK, "--unattended", "--json", *arguments)
    summary = json.loads(running.process.communicate(timeout=60)[0])
    assert running.process.returncode == (not summary["passed"]), running.read_stderr()
    return index_results(summary)


def test_calibration_must_be_real_and_of_this_display(cli, screen):
    cli.prepare("trials: 4", "trials: 1")
    cli.sql("DELETE FROM calibrations")
    assert "the study has none" in cli.start_session().finish(1)
    cli.run("calibrate", "fit", ROOT / "calibration" / "synthetic-crt.csv")
    assert "only a synthetic" in cli.start_session().finish(1)
    cli.calibrate("# date: 2020-02-02\n")
    cli.start_session().press_until_exit("left")
    assert cli.export()[0]["calibration"] == "2"
    old = run_check(cli)["calibration"]
    assert (old["verdict"], "old" in old["mend"]) == ("warn", True)
    assert (
        "another monitor"
        in run_check(cli, "--rig", cli.write("other.yaml", "monitor: Spare"))["calibration"][
            "found"
        ]
    )
    cli.env["FAKEVSYNC_HZ"] = "75"
    assert "another mode (640x480 at 100 Hz)" in cli.run(
        "run", "quick.yaml", "--observer", "o2", status=1
    )


@pytest.mark.parametrize(
    ("mode", "verdict"),
    [("640x480 at 99 Hz", "warn"), ("640x480 at 97 Hz", "fail"), ("800x600 at 100 Hz", "fail")],
)
def test_a_rate_that_is_only_measured_may_round_either_way(cli, screen, mode, verdict):
    cli.calibrate(f"# mode: {mode}\n")
    assert run_check(cli)["calibration"]["verdict"] == verdict


def test_full_check_with_keys_and_ruler(cli, screen):
    screen.set_mode(HZ)
    cli.calibrate()
    cli.write("study/rig.yaml", "width: 320 mm\nheight: 200 mm\nwarm_up: 9999 days\n")
    running = cli.start(*CHECK, "--json")

    def is_square_shown():
        screen.press("left", "right", "up", "down")
        dark = screen.frame()[140:] == 0
        return (dark.sum(1).max(), dark.sum(0).max()) == (200, 240)

    wait_until(is_square_shown, "a square of 100 mm")
    screen.press("enter")
    assert "FAIL  warm-up" in running.finish(1)
    results = index_results(json.loads(running.output))
    for name in (
        "output",
        "refresh",
        "rate",
        "compositor",
        "scaling",
        "bits",
        "gamma",
        "disk",
        "keys",
        "ruler",
    ):
        assert results[name]["verdict"] == "pass", results[name]
    assert results["flips"]["flips"] in (29, 30)
    assert results["warm-up"]["mend"]
    ((form, passed, stored),) = cli.sql("SELECT form, passed, findings FROM checks")
    assert (form, passed, len(json.loads(stored))) == ("full", 0, len(results))


def test_missing_privileges_come_with_a_remedy(cli, screen):
    limits = ["prlimit", "--rtprio=0", "--memlock=0"]
    cli.program = (
        limits
        + ["setpriv", "--bounding-set=-sys_nice,-ipc_lock"] * (os.geteuid() == 0)
        + cli.program
    )
    priority = run_check(cli)["priority"]
    assert priority["verdict"] == "warn"
    assert "rtprio 50" in priority["mend"]


@pytest.mark.parametrize("lag", [0.06, None])
def test_serial_photodiode_measures_the_lag(cli, screen, lag):
    cli.env["FAKEVSYNC_HZ"] = "25" if lag else str(HZ)

    @raise_priority(POLLING_PRIORITY)
    def send_edges():
        was_white, due = False, []
        while not photodiode.closing:
            if lag and screen.is_patch_white() != was_white:
                was_white = not was_white
                due.append(time.monotonic() + lag)
            if due and time.monotonic() > due[0]:
                os.write(photodiode.master, b"e")
                del due[0]
            time.sleep(0.0005)

    with Port() as photodiode:
        sensor = threading.Thread(target=send_edges)
        sensor.start()
        cli.write("study/rig.yaml", f"photodiode: {{port: {photodiode.path}}}")
        result = run_check(cli)["photodiode"]
    sensor.join()
    if lag:
        # To the nearest frame of 40 ms, which no load blurs.
        assert 40 < result["lag_ms"] < 80
        assert abs(result["duration_error_ms"]) < 20
        assert result["verdict"] != "pass"
    else:
        assert (result["verdict"], "0 edges" in result["found"]) == ("fail", True)
