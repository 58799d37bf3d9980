"""Each paradigm runs in a window on Xvfb, with responses from the X test extension. `tools/stress
paradigms` runs them all, and the usual tests one."""

import os
import re

import pytest

from support.audio import SoundCard
from support.cli import ROOT
from support.screen import wait_until

TRIAL_COUNT = 3
GEOMETRY = "width: 280 mm\nheight: 210 mm\ndistance: 570 mm\n"
STEREO = "stereo: side-by-side\n"

# The keys that are pressed repeatedly, and the responses that each valid trial must then have.
LEFT = (["left"], {"response": "left"})
PARADIGMS = {
    "csf": LEFT,
    "yes-no": (["j", "3"], {"response": "yes", "confidence": "3"}),
    "orientation": LEFT,
    "pse": LEFT,
    "lateral-masking": (["2"], {"response": "second"}),
    "plaid": (["space"], {"percept": "coherent"}),
    "drift": LEFT,
    "motion-coherence": LEFT,
    "global-form": (["left"], {"response": "anticlockwise"}),
    "flicker": ([], {"response": ""}),
    "attentional-blink": (["j", "enter"], {"first": "j", "second": "yes"}),
    "search": (["j"], {"response": "present"}),
    "posner": (["space"], {"response": "seen"}),
    "stroop": (["j"], {"response": "red"}),
    "go-nogo": (["space"], {"response": "go"}),
    "crowding": (["d"], {"response": "d"}),
    "continuous-report": ([], {"response": "90"}),
    "minimum-motion": (["enter"], {}),
    "chromatic-detection": LEFT,
    "stereoacuity": (["up"], {"response": "far"}),
    "rivalry": (["left", "space"], {"percept": "left"}),
    "reverse-correlation": (["f"], {"response": "no"}),
    "aftereffect": LEFT,
    "temporal-order": (["f"], {"response": "tone"}),
}
RIG_SETTINGS = {"crowding": "gaze: mouse\n", "stereoacuity": STEREO, "rivalry": STEREO}
NAMES = PARADIGMS if os.environ.get("TACHISTO_TEST_EVERY_PARADIGM") else ["yes-no"]


def prepare_rig(cli, name):
    SoundCard(cli)
    cli.env["FAKEVSYNC_HZ"] = "60"
    cli.write("study/rig.yaml", GEOMETRY + RIG_SETTINGS.get(name, ""))
    # `run` ignores the example's readings while its comments call them synthetic.
    readings = re.sub(
        "# (synthetic|monitor|date).*\n", "", (ROOT / "calibration/synthetic-color.csv").read_text()
    )
    cli.run("calibrate", "fit", cli.write("color.csv", readings))


@pytest.mark.parametrize("screen", [{"width": 800, "height": 600}], indirect=True, ids=str)
@pytest.mark.parametrize("name", NAMES)
def test_a_paradigm_runs_in_a_window(cli, screen, name):
    keys, expected = PARADIGMS[name]
    prepare_rig(cli, name)
    cli.run("new", name)
    path = cli.directory / f"{name}.yaml"
    # Only the phases of adaptation and of continuous viewing are shortened.
    path.write_text(
        re.sub(r'duration: ([36]0 s|"\$\{first_trial.*?")', "duration: 1 s", path.read_text())
    )
    # The load is that of the tests beside this one, and the calibration is unverified.
    process = cli.start("run", path, "--observer", "o1", "--override", "load,calibration")

    def respond_and_count_trials():
        assert process.process.poll() is None, process.read_stderr()
        screen.press(*(keys if cli.count("trials") else ["space"]))
        if name == "continuous-report":
            screen.move_pointer(0, 228)
            screen.click(1)
        return cli.count("trial_log WHERE valid") >= TRIAL_COUNT

    screen.move_pointer(0, 0)
    wait_until(respond_and_count_trials, "valid trials", timeout_s=60, interval_s=0.1)
    process.process.terminate()
    process.finish()
    for row in cli.export():
        assert {column: row[column] for column in expected} == expected
        assert int(row["stimulus_frames"]) > 0
        assert name != "minimum-motion" or row["ratio"] == row["ratio_start"]
    assert cli.json("verify")["passed"]
