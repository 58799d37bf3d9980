"""Stereo sessions in a window on Xvfb."""

import numpy as np
import pytest

from support.cli import GABOR, replace_all
from support.replay import read_flips, run_replay
from support.screen import wait_until

MONITORS = {
    "left": lambda drive: 1 + 99 * drive**2.2,
    "right": lambda drive: 3 + 77 * drive**1.8,
}
STEPS = """\
name: quick
keys: {left: left, right: right}
dither: false
items:
  dark: {dots: [[-40 px, 0]], size: 40 px, luminance: 0}
  light: {dots: [[40 px, 0]], size: 40 px, luminance: 1}
trials:
  plain:
    - {name: fixation, duration: 100 ms}
    - {name: stimulus, duration: 5 s, until: response, stimulus: true, show: [dark, light]}
sessions:
  - {name: one, conditions: {target: [left, right]}, trials: 1, make_up: false, balance: []}
"""


def fit_calibration(cli, eye):
    rows = "".join(f"{level / 32},{MONITORS[eye](level / 32)}\n" for level in [*range(33)] * 2)
    cli.run("calibrate", "fit", cli.write(f"{eye}.csv", rows), "--eye", eye)


def test_two_monitors_show_the_same_luminances_and_replay_exactly(cli, screen):
    cli.write("study/rig.yaml", "stereo: side-by-side\n")
    cli.write("quick.yaml", STEPS)
    fit_calibration(cli, "left")
    assert cli.fail("run", "quick.yaml", "--observer", "o1")["code"] == "check_failed"

    fit_calibration(cli, "right")
    session = cli.start_session()
    screen.wait_for_stimulus()
    frame = screen.frame()
    session.press_until_exit("left")
    for center, convert_to_cd_m2 in zip((160, 480), MONITORS.values(), strict=True):
        codes = frame[240, [center - 40, center, center + 40]]
        assert convert_to_cd_m2(codes / 255) == pytest.approx([3, 41.5, 80], abs=0.4)

    cli.run("merge", "study", "--study", "merged")
    (cli.directory / "study").rename(cli.directory / "original")
    (cli.directory / "merged").rename(cli.directory / "study")
    assert np.array_equal(dict(read_flips(run_replay(cli, observer="o1")))["stimulus"], frame)


def test_a_message_appears_in_both_views(cli, screen):
    cli.write("study/rig.yaml", "stereo: {mode: side-by-side, mirror: right}\n")
    cli.calibrate()
    cli.start("run", cli.write("quick.yaml", STEPS), "--observer", "o1")
    wait_until(lambda: len(np.unique(screen.frame())) > 10, "the instructions")
    left, right = np.hsplit(screen.frame(), 2)
    assert np.array_equal(left, right[:, ::-1])


def test_a_calibration_patch_of_one_eye_leaves_the_other_black(cli, screen):
    cli.write("study/rig.yaml", "stereo: top-bottom\n")
    cli.start("calibrate", "measure", "--photometer", "typed", "--eye", "right")
    wait_until(lambda: len(np.unique(screen.frame())) > 10, "the aiming screen")
    upper, lower = np.vsplit(screen.frame(), 2)
    assert not upper.any()
    assert np.all(lower[80:160, 280:360] == 255)


def test_a_missed_refresh_voids_a_still_frame_sequential_trial(cli, screen):
    cli.write("study/rig.yaml", "stereo: frame-sequential\n")
    cli.calibrate()
    changes = ("50 ms", "1 s", "5 s", "100 ms", "trials: 4", "trials: 1, make_up: false")
    cli.write("quick.yaml", replace_all(GABOR, *changes))
    session = cli.start_session()
    screen.stall_next_stimulus(session.process, 0.08)
    session.finish()
    assert [row["void_reason"] for row in cli.export("--all")] == ["missed-refresh"]
