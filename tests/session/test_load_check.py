"""The check `load`, in a window on Xvfb. The heavy frames here take several refreshes."""

import json

import numpy as np
import pytest

from support.replay import format_flash, format_protocol
from support.screen import wait_until

DISCS = (
    "discs: {{shape: circle, size: {size}, "
    "array: {{count: {count}, layout: random, radius: 10 px}}}}"
)
HEAVY_COUNT, HEAVY_SIZE = 60, 440


def write_protocol(cli, count, size, conditions="{target: [left]}", duration="2 frames"):
    cli.calibrate()
    item = DISCS.format(size=f"'{size} px'", count=count)
    session = f"conditions: {conditions}, trials: 3, make_up: false"
    return cli.write(
        "p.yaml", format_protocol([item], [format_flash("discs", duration=duration)], session)
    )


def find_load(findings):
    (result,) = (result for result in findings if result["name"] == "load")
    return result


def run_check(cli, protocol):
    running = cli.start("check", protocol, "--seconds", 0.1, "--unattended", "--json")
    summary = json.loads(running.process.communicate(timeout=60)[0])
    assert running.process.returncode == (not summary["passed"])
    return find_load(summary["findings"])


@pytest.mark.parametrize(
    "settings",
    [
        (
            f"'${{{HEAVY_COUNT // 3} * n}}'",
            f"${{n == 3 ? {HEAVY_SIZE} : 4}}",
            "{target: [left], n: [1, 3, 2]}",
        ),
        (HEAVY_COUNT, f"${{frame < 45 ? 4 : {HEAVY_SIZE}}}", "{target: [left]}", "50 frames"),
    ],
    ids=["one condition", "late in the phase"],
)
def test_check_finds_the_heavy_frame(cli, screen, settings):
    result = run_check(cli, write_protocol(cli, *settings))
    assert (result["verdict"], "'test'" in result["found"]) == ("fail", True)
    assert result["frame_ms"] > result["period_ms"]


def test_run_refuses_a_heavy_protocol_without_showing_it(cli, screen):
    protocol = write_protocol(cli, HEAVY_COUNT, HEAVY_SIZE)
    running = cli.start("run", protocol, "--observer", "o", "--json")

    def has_exited():
        row = np.array(screen.words[240]) & 255
        assert not row[10] > row[320] == 0 or row[630] == 0
        return running.process.poll() is not None

    wait_until(has_exited, "the refusal")
    error = json.loads(running.process.stdout.read())["error"]
    assert (error["code"], "--override load" in error["message"]) == ("check_failed", True)
    assert cli.count("sessions") == 0
    ((stored,),) = cli.sql("SELECT findings FROM checks")
    assert find_load(json.loads(stored))["verdict"] == "fail"

    running = cli.start("run", protocol, "--observer", "o", "--override", "load", "--skip-intro")
    running.press_until_exit("left", "space")
    assert cli.sql("SELECT overrides FROM runs") == [("load",)]


def test_check_warns_of_a_protocol_that_it_cannot_draw(cli, screen):
    assert run_check(cli, write_protocol(cli, 2, 4000))["verdict"] == "warn"
