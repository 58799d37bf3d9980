"""Markers to pylsl, a serial port and Pixel Mode; and a scanner's pulses."""

import csv
import io
import itertools
import os
import time

import numpy as np
import pytest

from support.cli import replace_all
from support.photometers import Port
from support.replay import read_flips, run_replay
from support.screen import wait_until

PROTOCOL = """\
name: quick
keys: {left: left, right: right}
response_marker: {left: 101, right: 102}
items:
  probe: {dots: [[0, 0]], size: 8 px}
trials:
  plain:
    - {name: cue, duration: 50 ms, marker: $cue}
    - {name: probe, duration: 50 ms, stimulus: true, show: [probe], marker: "${10 * code}"}
    - {name: response, until: response}
feedback:
  correct: {duration: 3 frames, marker: 255}
sessions:
  - name: one
    trials: 4
    order: sequential
    make_up: false
    conditions: [{target: left, code: 1, cue: 7}, {target: right, code: 2}]
"""

# With Left as every answer.
EXPECTED_CODES = [7, 10, 101, 255, 20, 101] * 2


class RecordingPort(Port):
    def __init__(self):
        super().__init__()
        self.received = []

    def receive(self, data):
        self.received += [(byte, time.monotonic_ns()) for byte in data]


def start_session(cli, rig, *changes):
    cli.calibrate()
    cli.write("study/rig.yaml", rig)
    cli.write("quick.yaml", replace_all(PROTOCOL, *changes))
    return cli.start_session()


def export_table(cli, name, *arguments):
    return list(csv.DictReader(io.StringIO(cli.output("export", "--format", name, *arguments))))


def test_outlet_and_port_get_each_onset_and_response(cli, screen, lsl):
    peer = lsl.start_peer(markers="events")
    with RecordingPort() as port:
        rig = f"markers: events\ntrigger: {{port: {port.path}}}\npulse_width: 8 ms"
        start_session(cli, rig).press_until_exit("left")
        wait_until(lambda: len(port.received) == 2 * len(EXPECTED_CODES), "the last pulse")
    markers = export_table(cli, "markers", "--all")
    assert [int(row["code"]) for row in markers] == EXPECTED_CODES
    logged = [(int(row["code"]), int(row["time_ns"])) for row in markers]
    assert peer.wait_for_markers(len(logged)) == logged
    answers = cli.sql("SELECT 101, response_ns FROM trials")
    assert [marker for marker in logged if marker[0] == 101] == answers

    assert [code for code, _ in port.received[::2]] == EXPECTED_CODES
    assert {code for code, _ in port.received[1::2]} == {0}
    # Load can only lengthen a pulse and its gap.
    starts_ns = [int(row["pulse_ns"]) for row in markers]
    ends_ns = [time_ns for _, time_ns in port.received[1::2]]
    assert all(end - start >= 8e6 for start, end in zip(starts_ns, ends_ns, strict=True))
    assert all(b - a >= 16e6 for a, b in zip(starts_ns, starts_ns[1:], strict=False))


def test_lost_recorder_pauses_the_run(cli, screen, lsl):
    peer = lsl.start_peer(markers="events")
    changes = ("trials: 4", "trials: 1000", "until: response", "duration: 20 ms")
    start_session(cli, "markers: events", *changes)
    peer.wait_for_markers(3)
    peer.stop()
    wait_until(lambda: cli.count("events"), "the pause")
    assert cli.sql("SELECT cause FROM events") == [("recorder-lost",)]
    screen.press("space")
    assert lsl.start_peer(markers="events").wait_for_markers(1)


def test_unplugged_port_voids_the_trial(cli, screen):
    with RecordingPort() as port:
        start_session(cli, f"trigger: {{port: {port.path}}}")
        wait_until(lambda: len(port.received) == 4, "the probe's pulse")
    screen.press("left")
    wait_until(lambda: cli.count("events"), "the pause")
    assert cli.sql("SELECT void_reason FROM trials") == [("trigger-failed",)]


def test_pixel_mode_shows_onsets_in_red_and_responses_in_green(cli, screen):
    changes = ("50 ms", "300 ms", "3 frames", "300 ms", "trials: 4", "trials: 1")
    session = start_session(
        cli, "pixel_mode: true\npulse_width: 100 ms\nphotodiode: {top: 8 px}", *changes
    )
    colors = [0]

    def record_pixel():
        if (color := int(screen.words[0, 0]) & 0xFFFFFF) != colors[-1]:
            colors.append(color)
        if colors[-2:] == [10 << 16, 0]:
            screen.press("left")
        return session.process.poll() is not None

    wait_until(record_pixel, "the session's end")
    assert colors[colors.index(7 << 16) :][:4] == [7 << 16, 0, 10 << 16, 0]
    assert {color >> 8 & 255 for color in colors[colors.index(10 << 16) :]} == {0, 101}
    assert any(color >> 16 == 255 for color in colors)

    trial = cli.export()[0]["trial"]
    frames = (frame for _, frame in read_flips(run_replay(cli, trial, observer="o1")))
    replayed = (int.from_bytes(np.resize(frame[0, 0], 3).tobytes()) for frame in frames)
    codes = [code for code, _ in itertools.groupby(replayed)]
    assert codes[:4] == [7 << 16, 0, 10 << 16, 0]
    assert {code >> 8 & 255 for code in codes} == {0, 101}


@pytest.mark.parametrize("source", ["key", "port"])
def test_session_waits_for_the_scanner_and_logs_its_pulses(cli, screen, source):
    with RecordingPort() as port:

        def send_pulse():
            if source == "key":
                screen.press("5")
            else:
                os.write(port.master, b"x5")

        rig = (
            "scanner: {key: 5}" if source == "key" else f"scanner: {{port: {port.path}, byte: 53}}"
        )
        session = start_session(cli, rig, "trials: 4", "trials: 1\n    wait_for_scanner: 2")
        session.wait_for("Waiting for the scanner")
        send_pulse()
        time.sleep(0.2)
        assert cli.count("trials") == 0
        send_pulse()
        wait_until(lambda: cli.count("trials"), "the first trial")
        before_ns = time.monotonic_ns()
        send_pulse()
        time.sleep(0.2)
        session.press_until_exit("left")
    pulses = export_table(cli, "scanner", "--all")
    times_ns = [int(row["time_ns"]) for row in pulses]
    assert [row["pulse"] for row in pulses] == ["1", "2", "3"]
    (trial,) = cli.export("--all")
    assert times_ns[1] < cli.sql("SELECT min(time_ns) FROM flips")[0][0]
    assert times_ns[1] < before_ns < times_ns[2] + 1e6
    assert cli.sql("SELECT DISTINCT key FROM key_log") == [("left",)]

    cli.run("export", "--all", "--format", "bids", "--out", "out")
    (events,) = cli.directory.glob("out/sub-o1/*/beh/*_events.tsv")
    onset_s = float(events.read_text().splitlines()[1].split("\t")[0])
    assert onset_s == pytest.approx((int(trial["onset_ns"]) - times_ns[0]) / 1e9, abs=1e-6)


@pytest.mark.parametrize("rig", ["", "scanner: {key: left}"])
def test_unusable_scanner_is_refused(cli, rig):
    cli.write("study/rig.yaml", rig)
    path = cli.write("quick.yaml", PROTOCOL + "    wait_for_scanner: true")
    error = cli.fail("run", path, "--observer", "o1")
    assert error["code"] == "conflict"
    assert "scanner" in error["message"]


def test_simulation_logs_markers_without_a_device(cli):
    cli.write("study/rig.yaml", "trigger: {port: /dev/null/port}\nscanner: {key: 5}")
    path = cli.write("quick.yaml", PROTOCOL + "    wait_for_scanner: true")
    cli.run("simulate", path, "--observer", "s")
    assert cli.sql("SELECT code, pulse_ns FROM marker_log WHERE name = 'probe'") == 2 * [
        (10, None),
        (20, None),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("marker: 255", "marker: 256", "marker"),
        ("10 * code", "code / 2", "whole number"),
        ("right: 102", "up: 102", "'up'"),
        ("cue, duration: 50 ms", "cue, duration: 1 frames", "pulse_width"),
    ],
)
def test_impossible_marker_is_refused(cli, old, new, cause):
    cli.write("study/rig.yaml", "trigger: {port: /dev/null/port}\npulse_width: 10 ms")
    error = cli.fail("protocol", "check", cli.write("quick.yaml", replace_all(PROTOCOL, old, new)))
    assert cause in error["message"]
