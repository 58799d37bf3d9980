"""Gaze from pylsl, from the mouse and from a simulated observer."""

import csv
import gzip
import io
import json
import os
import shutil
import subprocess

import numpy as np
import pytest

from support.cli import replace_all
from support.replay import read_flips, replay_phases, run_replay
from support.screen import wait_until

# tools/stress raises it.
TRIAL_COUNT = int(os.environ.get("TACHISTO_TEST_GAZE_TRIALS", "12"))

PROTOCOL = """\
name: quick
items:
  cross: {dots: [[0, 0]], size: 4 px}
  probe: {dots: [[100 px, 0]], size: 8 px}
trials:
  plain:
    - {name: wait, duration: 2 s, until: fixation, show: [cross], marker: 1,
       fixation: {radius: 30 px, hold: 20 ms}}
    - {name: probe, duration: 200 ms, stimulus: true, show: [probe], marker: 2,
       fixation: {at: [0, 0], radius: 30 px, blink: 100 ms, grace: 30 ms}}
    - {name: blank, duration: 2 frames, marker: 3}
sessions:
  - {name: one, trials: 4, conditions: [{side: right}]}
"""

GEOMETRY = "width: 320 mm\nheight: 240 mm\ndistance: 500 mm\n"
MM_PER_PX, DISTANCE_MM = 0.5, 500

# The peer sends each sample's number as its pupil size.
RIG = GEOMETRY + "gaze: {stream: eyes, channels: [0, 1, 2], calibration: none}\n"

CENTER, AWAY, MISSING = [320, 240], [400, 240], [None, None]

# What the eye does from the probe's onset, in samples; and whether that breaks fixation.
BEHAVIORS = [
    ([], False),
    ([[AWAY, 45]], True),
    ([[AWAY, 20], [MISSING, 80], [AWAY, 20]], False),
    ([[AWAY, 20]], False),
    ([[[-32768, -32768], 115]], True),
]


def start_session(cli, rig, *changes, protocol=PROTOCOL):
    cli.calibrate()
    cli.write("study/rig.yaml", rig)
    cli.write("quick.yaml", replace_all(protocol, *changes))
    return cli.start("run", "quick.yaml", "--observer", "o1", "--skip-intro")


def wait_for_rows(cli, table, count=1):
    wait_until(lambda: cli.count(table) >= count, f"{count} rows of {table}")


def test_exactly_the_planted_breaks_are_void_and_nothing_is_lost(cli, screen, lsl):
    behaviors = [BEHAVIORS[i % len(BEHAVIORS)] for i in range(4 * TRIAL_COUNT)]
    script = {"2": [runs for runs, _ in behaviors]}
    peer = lsl.start_peer(gaze="eyes", values=CENTER, markers="events", script=script)
    session = start_session(cli, RIG + "markers: events", "trials: 4", f"trials: {TRIAL_COUNT}")
    session.process.wait(30 + TRIAL_COUNT)
    session.finish()

    trials = cli.export("--all")
    assert sum(row["valid"] == "1" for row in trials) == TRIAL_COUNT
    assert cli.sql("SELECT event FROM events") == [("end",)]
    # A loaded computer may void a trial for its timing before the break does.
    timing_faults = {"wrong-duration", "unsure-flip"}
    outcomes = [
        (row["void_reason"], "fixation-broken" if is_break else "")
        for row, (_, is_break) in zip(trials, behaviors, strict=False)
        if row["void_reason"] not in timing_faults
    ]
    assert [actual for actual, _ in outcomes] == [expected for _, expected in outcomes]

    samples = np.array(cli.sql("SELECT time_ns, clock_offset_ns, pupil FROM gaze_log"), float)
    numbers = (samples[:, 0] - samples[:, 1] - (samples[0, 0] - samples[0, 1])) / 1e6
    assert numbers == pytest.approx(np.arange(len(samples)), abs=1e-3)
    assert np.nanmax(np.abs(samples[:, 2] - samples[0, 2] - numbers)) < 1e-3
    ((first_flip_ns, last_flip_ns),) = cli.sql("SELECT min(time_ns), max(time_ns) FROM flips")
    assert samples[0, 0] <= first_flip_ns + 1e6 < last_flip_ns <= samples[-1, 0]
    assert set(cli.sql("SELECT x, y FROM gaze_log")) == {(0, 0), (80, 0), (None, None)}

    onsets = cli.sql(
        "SELECT position + 1, time_ns FROM phases JOIN flips USING (session_id, trial)"
        " WHERE flip = first_flip AND name IN ('wait', 'probe', 'blank') ORDER BY time_ns"
    )
    assert peer.wait_for_markers(len(onsets)) == onsets
    assert cli.json("verify")["passed"]
    break_count = sum(actual == "fixation-broken" for actual, _ in outcomes)
    print(
        f"{len(trials)} trials, {break_count} breaks, {len(trials) - len(outcomes)} void for their "
        f"timing; {len(samples)} samples; {len(onsets)} markers"
    )


@pytest.mark.parametrize("failure", ["stops", "exits", "loses the eye"])
def test_tracker_failure_pauses_until_it_is_back(cli, screen, lsl, failure):
    peer = lsl.start_peer(gaze="eyes", values=CENTER)
    session = start_session(cli, RIG, "trials: 4", "trials: 1000")
    wait_for_rows(cli, "gaze_samples")
    if failure == "exits":
        peer.stop()
    else:
        peer.update(is_silent=failure == "stops", values=MISSING)
    wait_for_rows(cli, "events")
    assert cli.sql("SELECT event, cause FROM events") == [("pause", "gaze-lost")]
    trial_count = cli.count("trials")
    assert cli.export("--all")[-1]["void_reason"] == "gaze-lost"
    if failure == "exits":
        peer = lsl.start_peer(gaze="eyes", values=CENTER)
    peer.update(is_silent=False, values=CENTER)
    valid_trials = f"trials WHERE trial > {trial_count} AND void_reason IS NULL"
    wait_until(lambda: screen.press("space") or cli.count(valid_trials), "a valid trial")
    session.process.terminate()
    session.finish()


def find_target(screen):
    """In pixels right of and above the center; None unless a calibration target is alone."""
    rows, columns = np.nonzero(np.array(screen.words) % 256 < 100)
    if len(rows) == 0 or np.ptp(rows) > 20 or np.ptp(columns) > 20 or np.ptp(rows) < 7:
        return None
    return round(columns.mean() + 0.5 - 320), round(240 - rows.mean() - 0.5)


def follow_targets(cli, screen, peer, to_channels, calibration_count):
    """Looks at each target until so many validations are stored."""

    def is_done():
        if target := find_target(screen):
            peer.update(values=to_channels(*target))
        return cli.count("gaze_calibrations") >= calibration_count

    wait_until(is_done, "the validation", interval_s=0.05)


def compute_angle_deg(first_px, second_px):
    first, second = (
        np.append(np.multiply(p, MM_PER_PX), DISTANCE_MM) for p in (first_px, second_px)
    )
    return np.degrees(np.arccos(first @ second / np.linalg.norm(first) / np.linalg.norm(second)))


def test_calibration_maps_a_nonlinear_tracker_and_reports_its_error(cli, screen, lsl):
    def to_channels(x, y):
        return [0.3 + 1e-3 * x + 2e-4 * y + 2e-7 * x * x, -2 + 2e-3 * y + 3e-7 * x * y]

    peer = lsl.start_peer(gaze="eyes", values=to_channels(0, 0))
    rig = GEOMETRY + "gaze: {point_duration: 400 ms}"
    session = start_session(cli, rig, "trials: 4", "trials: 2, break_every: 1")
    follow_targets(cli, screen, peer, to_channels, 1)
    session.wait_for("passed")

    # The head moves during the break, so the validation after it fails.
    wait_for_rows(cli, "events")
    screen.press("space")
    follow_targets(cli, screen, peer, lambda x, y: to_channels(x + 24, y - 18), 2)
    session.wait_for("failed")
    trial_count = cli.count("trials")
    screen.press("space")
    follow_targets(cli, screen, peer, lambda x, y: to_channels(x + 24, y - 18), 3)
    session.finish()
    assert cli.count("trials") > trial_count

    rows = cli.sql("SELECT method, passed, mean_error_deg, details FROM gaze_calibrations")
    assert [row[:2] for row in rows] == [("full", 1), ("validate", 0), ("full", 1)]
    assert rows[0][2] < 0.1
    targets = [point["target"] for point in json.loads(rows[1][3])["points"]]
    expected_deg = np.mean([compute_angle_deg(t, np.add(t, (24, -18))) for t in targets])
    assert rows[1][2] == pytest.approx(expected_deg, abs=0.05)


@pytest.mark.parametrize(
    ("coordinates", "values"),
    [
        ("pixels", [340, 250, 5, 9999, 9999, 0.1, 1]),
        ("normalized", [0.5, 0.5, 5, 0.5625, 0.5 + 1 / 24, 1, 1]),
        ("normalized-up", [None, None, 5, 0.53125, 0.5 - 1 / 48, 1, 1]),
    ],
)
def test_coordinates_and_tracked_eyes(cli, screen, lsl, coordinates, values):
    lsl.start_peer(gaze="eyes", values=values, stamp_error=1000)
    channels = "{x: [0, 3], y: [1, 4], pupil: [2, 2], confidence: [6, 5]}"
    settings = f"{channels}, coordinates: {coordinates}, timestamps: arrival"
    start_session(cli, RIG.replace("[0, 1, 2]", settings), "trials: 4", "trials: 1").finish()
    rows = cli.sql("SELECT x, y, pupil, clock_offset_ns / 1e9 FROM gaze_log")
    assert np.array(rows) == pytest.approx(np.tile([20, -10, 5, -1000], (len(rows), 1)), abs=0.5)


@pytest.mark.parametrize(
    ("peers", "settings", "code", "cause"),
    [
        ([{"gaze": "other"}], "", "not_found", "'other'"),
        ([{}, {}], "", "conflict", "'host'"),
        ([{}], ", channels: [0, 3]", "invalid_input", "gaze.channels"),
        ([{"stamp_error": -60}], "", "device", "timestamps"),
    ],
)
def test_unusable_stream_is_refused(cli, lsl, peers, settings, code, cause):
    for config in peers:
        lsl.start_peer(**{"gaze": "eyes", "values": CENTER} | config)
    cli.write("study/rig.yaml", GEOMETRY + f"gaze: {{stream: eyes{settings}}}")
    error = cli.fail("run", cli.write("quick.yaml", PROTOCOL), "--observer", "o1")
    assert error["code"] == code
    assert cause in error["message"]
    assert cli.count("runs") == 0


@pytest.mark.parametrize("rig", [RIG, "gaze: mouse\nmarkers: events"])
def test_missing_liblsl_is_refused_with_its_remedy(cli, lsl, rig):
    cli.env["LD_LIBRARY_PATH"] = str(cli.write("lib/liblsl.so.2", "").parent)
    cli.write("study/rig.yaml", rig)
    error = cli.fail("run", cli.write("quick.yaml", PROTOCOL), "--observer", "o1")
    assert error["code"] == "unsupported"
    assert "pip install pylsl" in error["message"]


def test_check_reports_the_tracker_and_the_outlet(cli, screen, lsl):
    lsl.start_peer(gaze="eyes", values=CENTER)
    cli.write("study/rig.yaml", RIG + "markers: events\ntrigger: {port: /dev/null/port}")
    cli.write("working.yaml", RIG + "markers: events")
    arguments = ["check", "--unattended", "--seconds", "0.1"]
    assert cli.fail(*arguments)["code"] == "device"
    findings = cli.json(*arguments, "--rig", "working.yaml", status=1)["findings"]
    by_name = {finding["name"]: finding for finding in findings}
    assert by_name["gaze"]["rate_hz"] == pytest.approx(1000, abs=1)
    assert by_name["gaze"]["missing_fraction"] == 0
    assert by_name["markers"]["verdict"] == "pass"


SACCADE = """\
name: quick
items:
  cross: {dots: [[0, 0]], size: 4 px}
  left: {dots: [[-150 px, 0]], size: 60 px}
  right: {dots: [[150 px, 0]], size: 60 px}
  follower: {dots: [[0, 0]], size: 6 px, at: ["${gaze_x} px", "${gaze_y - 100} px"]}
trials:
  plain:
    - {name: wait, duration: 300 ms, until: fixation, show: [cross],
       fixation: {radius: 30 px, hold: 50 ms}}
    - {name: choice, until: response, stimulus: true, show: [left, right, follower],
       response: {type: gaze, items: [left, right], dwell: 80 ms, marker: {left: 8, right: 9}}}
sessions:
  - {name: one, trials: 1, conditions: [{target: right}], make_up: false}
"""


def test_gaze_answers_and_moves_an_item(cli, screen, lsl):
    # A glance at the left item is too short to choose it.
    script = {"5": [[[CENTER, 100], [[170, 240], 40], [CENTER, 20], [[475, 230], 1000]]]}
    peer = lsl.start_peer(gaze="eyes", values=CENTER, markers="events", script=script)
    changes = ("stimulus: true", "stimulus: true, marker: 5")
    start_session(cli, RIG + "markers: events", *changes, protocol=SACCADE).finish()
    ((entry_ns,),) = cli.sql("SELECT min(time_ns) FROM gaze_log WHERE x = 155")
    assert cli.sql("SELECT value, correct, x_px, y_px, time_ns, source FROM response_log") == [
        ("right", 1, 155, 10, entry_ns, "tracker")
    ]
    assert peer.wait_for_markers(2)[1] == (9, entry_ns)

    frames = cli.sql("SELECT time_ns - gaze_age_ns, gaze_x, gaze_y FROM frame_log")
    assert set(frames) <= set(cli.sql("SELECT time_ns, x, y FROM gaze_log"))
    assert {frame[1:] for frame in frames} >= {(0, 0), (155, 10)}
    directory = run_replay(cli, observer="o1")
    last_frame = [frame for phase, frame in read_flips(directory) if phase == "choice"][-1]
    assert last_frame[240 + 90, 320 + 155].max() == 0


def test_gaze_response_without_items_is_where_the_saccade_lands(cli, screen, lsl):
    saccade = [[[320, 240 - 5 * i], 1] for i in range(30)]
    script = {"5": [[[CENTER, 150], *saccade, [[320, 90], 1000]]]}
    lsl.start_peer(gaze="eyes", values=CENTER, markers="events", script=script)
    changes = ("stimulus: true", "stimulus: true, marker: 5", "target: right", "target: 80")
    changes += ("items: [left, right], dwell: 80 ms, marker: {left: 8, right: 9}", "measure: angle")
    start_session(cli, RIG + "markers: events", *changes, protocol=SACCADE).finish()
    assert cli.sql("SELECT value + 0, error, y_px FROM response_log") == [(90, 10, 150)]


def test_mouse_replaces_the_tracker(cli, screen):
    screen.move_pointer(0, 200)
    changes = ("trials: 1", "trials: 2")
    session = start_session(cli, "gaze: mouse\nphotodiode: {}", *changes, protocol=SACCADE)
    wait_for_rows(cli, "trials", 2)
    screen.move_pointer(5, 0)
    screen.wait_for_stimulus()
    screen.move_pointer(-150, 20)
    session.finish()
    rows = cli.export("--all")
    assert (rows[0]["void_reason"], rows[1]["response"]) == ("no-fixation", "left")
    assert cli.sql("SELECT source, method FROM gaze_calibration_log") == [("mouse", "none")]


def simulate(cli, *changes, protocol=PROTOCOL):
    cli.write("study/rig.yaml", GEOMETRY)
    cli.run("simulate", cli.write("quick.yaml", replace_all(protocol, *changes)), "--observer", "s")


def test_simulated_observer_sometimes_breaks_fixation(cli):
    feedback = "feedback: {fixation_lost: {duration: 5 frames, marker: 9}}\nsessions:"
    simulate(cli, "trials: 4", "trials: 300", "sessions:", feedback)
    reasons = [row["void_reason"] for row in cli.export("--all")]
    assert reasons.count("") == 300
    assert set(reasons) == {"", "fixation-broken"}
    void_trials = cli.sql("SELECT trial FROM trials WHERE void_reason NOT NULL")
    assert cli.sql("SELECT trial FROM marker_log WHERE code = 9") == void_trials
    # The third sample outside is the first after the 30 ms of grace.
    phases = cli.sql(f"SELECT phase FROM flip_log WHERE trial = {void_trials[0][0]}")
    assert phases[-8:] == 3 * [("probe",)] + 5 * [("fixation_lost",)]
    assert len(replay_phases(cli, void_trials[0][0])["fixation_lost"]) == 5
    assert cli.json("verify")["passed"]


def test_simulated_observer_answers_by_gaze(cli):
    simulate(cli, "trials: 1", "trials: 40", protocol=SACCADE)
    assert {row["response"] for row in cli.export("--all")} >= {"left", "right"}


def test_gaze_exports(cli):
    simulate(cli, "at: [0, 0]", "at: [12.5 px, -7 px]")
    rows = list(csv.DictReader(io.StringIO(cli.output("export", "--all", "--format", "gaze"))))
    assert len(rows) == cli.count("flips")
    assert {(row["x"], row["y"]) for row in rows} >= {("0.0", "0.0"), ("12.5", "-7.0")}

    cli.run("export", "--all", "--format", "bids", "--out", "out")
    stem = cli.directory / "out/sub-s/ses-01/beh/sub-s_ses-01_task-quick_run-1"
    with gzip.open(f"{stem}_recording-eye1_physio.tsv.gz", "rt") as file:
        table = np.genfromtxt(file, delimiter="\t")
    origin_ns = int(cli.export("--all")[0]["onset_ns"])
    expected = [[(int(row["time_ns"]) - origin_ns) / 1e9, row["x"], row["y"]] for row in rows]
    assert table[:, :3] == pytest.approx(np.array(expected, float), abs=1e-6)
    with open(f"{stem}_recording-eye1_physio.json") as file:
        sidecar = json.load(file)
    assert (sidecar["SamplingFrequency"], sidecar["PhysioType"]) == (60, "eyetrack")
    assert sidecar["StartTime"] == pytest.approx(table[0, 0], abs=1e-6)


@pytest.mark.skipif(not shutil.which("bids-validator-deno"), reason="there is no BIDS validator")
def test_bids_with_gaze_passes_the_validator(cli):
    simulate(cli)
    cli.run("export", "--all", "--format", "bids", "--out", "out")
    command = ["bids-validator-deno", cli.directory / "out"]
    check = subprocess.run(command, capture_output=True, text=True)
    assert check.returncode == 0, check.stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("hold: 20 ms", "hold: 2 s", "fixation.hold"),
        ("radius: 30 px, hold", "hold", "radius"),
        ("radius: 30 px, hold", "radius: 0, hold", "radius"),
        ("2 frames, marker: 3", "1 s, until: fixation", "until: fixation"),
    ],
)
def test_impossible_fixation_is_refused(cli, old, new, cause):
    error = cli.fail("protocol", "check", cli.write("quick.yaml", replace_all(PROTOCOL, old, new)))
    assert cause in error["message"]


@pytest.mark.parametrize(
    ("rig", "cause"),
    [
        ("", "gaze: mouse"),
        ("gaze: eyes", "distance"),
        ("gaze: {channels: {x: [0, 2], y: 1}}", "channels"),
        ("gaze: {max_error: 10 px}", "max_error"),
    ],
)
def test_unusable_rig_is_refused(cli, lsl, rig, cause):
    cli.write("study/rig.yaml", rig)
    error = cli.fail("run", cli.write("quick.yaml", PROTOCOL), "--observer", "o1")
    assert cause in error["message"]
