"""Sessions in a window, with a slow disk, stalls and stray keys."""

import time

import pytest

from support.cli import GABOR, HZ, replace_all
from support.screen import wait_until


def start_session(cli, *changes):
    cli.calibrate()
    cli.write("quick.yaml", replace_all(GABOR, *changes))
    return cli.start_session()


def test_a_slow_disk_does_not_lengthen_the_foreperiod(cli, screen):
    cli.preloads.append("faults")
    session = start_session(
        cli, "100 ms", "[100 ms, 200 ms]", "5 s", "100 ms", "trials: 4", "trials: 3"
    )
    screen.wait_for_stimulus()
    cli.write("slow", "")
    session.finish()
    rows = cli.export()
    assert len(rows) == 3
    for row in rows:
        flips = cli.sql(
            f"SELECT time_ns, phase FROM flip_log WHERE trial = {row['trial']} ORDER BY flip"
        )
        foreperiod_ns = next(ns for ns, phase in flips if phase == "stimulus") - flips[0][0]
        assert foreperiod_ns / 1e9 * HZ == pytest.approx(int(row["jittered_frames"]), abs=0.2)
    (gap_ns,) = cli.sql(
        "SELECT min(time_ns) - (SELECT max(time_ns) FROM flips WHERE trial = 2) FROM flips "
        "WHERE trial = 3"
    )[0]
    assert gap_ns > 0.4e9


@pytest.mark.parametrize("dynamic", [True, False])
def test_a_stall_voids_a_phase_only_if_its_picture_changes(cli, screen, dynamic):
    noise = f"12 px}}, noise: {{contrast: 0.1, dynamic: {dynamic}}}"
    changes = (
        "12 px}",
        noise,
        "50 ms",
        "1 s",
        "5 s",
        "100 ms",
        "trials: 4",
        "trials: 1, make_up: false",
    )
    session = start_session(cli, *changes)
    screen.stall_next_stimulus(session.process, 0.08)
    stderr = session.finish()
    (row,) = cli.export("--all")
    assert cli.sql("SELECT count(*) < 98 FROM flip_log WHERE phase = 'stimulus'") == [(1,)]
    assert (row["void_reason"] == "missed-refresh") == dynamic
    assert ("1 missed-refresh" in stderr) == dynamic


def test_keys_typed_between_trials_are_not_stored(cli, screen):
    cli.preloads.append("faults")
    session = start_session(cli, "trials: 4", "trials: 2, make_up: false")
    screen.wait_for_stimulus()
    cli.write("slow", "")
    screen.wait_for_stimulus_offset()
    screen.press("left")
    # The commit takes 0.4 s.
    time.sleep(0.15)
    screen.press("a")
    (cli.directory / "slow").unlink()
    wait_until(lambda: cli.count("trials") == 2, "the second trial")
    session.press_until_exit("right")
    assert {key for (key,) in cli.sql("SELECT key FROM key_log")} == {"left", "right"}
