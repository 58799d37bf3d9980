"""Compares a session's log with the kernel's CRC of each refresh and with the injected events."""

import bisect
import collections
import contextlib
import csv
import dataclasses
import itertools
import json
import sqlite3

FIXATION_FRAMES, STIMULUS_FRAMES, RESPONSE_FRAMES = 3, 4, 12
RESPONSES = {105: "left", 106: "right", 103: "up", 272: "click"}

# Each phase has its own top row of pixels, which is all that the CRC covers.
PROTOCOL = f"""\
name: timing
keys: {{left: left, right: right, up: up, click: btn_left}}
items:
  first: {{dots: [[-100 px, 112 px]], size: 16 px, luminance: 1}}
  second: {{dots: [[0 px, 112 px]], size: 16 px, luminance: 1}}
  third: {{dots: [[100 px, 112 px]], size: 16 px, luminance: 1}}
trials:
  plain:
    - {{name: fixation, duration: {FIXATION_FRAMES} frames, show: [first]}}
    - {{name: stimulus, duration: {STIMULUS_FRAMES} frames, show: [second], stimulus: true}}
    - {{name: response, duration: {RESPONSE_FRAMES} frames, until: response, show: [third]}}
sessions:
  - {{name: main, conditions: {{target: [left]}}, trials: TRIAL_COUNT, make_up: false}}
"""

STALLS = {"program-stall", "server-stall"}
MAX_ONSET_ERROR_NS = 2000  # the kernel's events are truncated to 1 µs
MAX_RT_ERROR_NS = {"evdev": 20_000, "arrival": 1_500_000, "server": 1_500_000}

Frame = collections.namedtuple("Frame", "time_ns crc")
Event = collections.namedtuple("Event", "kind key start_ns end_ns")


@dataclasses.dataclass
class Comparison:
    trial_count: int = 0
    valid_count: int = 0
    undisturbed_count: int = 0  # shown as planned, and disturbed by nothing but stalls
    undisturbed_void_reasons: collections.Counter = dataclasses.field(
        default_factory=collections.Counter
    )
    mismatches: list = dataclasses.field(default_factory=list)  # of valid trials
    onset_errors_ns: list = dataclasses.field(default_factory=list)
    rt_errors_ns: dict = dataclasses.field(default_factory=lambda: collections.defaultdict(list))
    responses: collections.Counter = dataclasses.field(default_factory=collections.Counter)
    faults: collections.Counter = dataclasses.field(default_factory=collections.Counter)
    pause_causes: collections.Counter = dataclasses.field(default_factory=collections.Counter)
    background_key_count: int = 0  # logged although another terminal was active
    display: dict = dataclasses.field(default_factory=dict)


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def read_frames(path, period_ns):
    """A vblank time that was read too late follows from that of the next refresh."""
    frames, later = [], None
    for row in reversed(read_rows(path)):
        number, time_ns = int(row["frame"]), int(row["vblank_ns"])
        if time_ns:
            later = number, time_ns
        elif later:
            time_ns = later[1] - (later[0] - number) * period_ns
        if time_ns:
            frames.append(Frame(time_ns, row["crc"]))
    return sorted(frames)


def read_events(path):
    """A fault that was still in progress at the end lasts forever."""
    events = [
        Event(row["kind"], int(row["key"]), int(row["start_ns"]), int(row["end_ns"]))
        for row in read_rows(path)
    ]
    finished = {event.start_ns for event in events if event.kind != "fault-start"}
    return [
        event._replace(end_ns=2**63) if event.kind == "fault-start" else event
        for event in events
        if event.kind != "fault-start" or event.start_ns not in finished
    ]


class Session:
    def __init__(self, directory):
        path = directory / "study" / "study.sqlite"
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.row_factory = sqlite3.Row
            self.trials = database.execute("SELECT * FROM trial_log ORDER BY trial").fetchall()
            self.flips = database.execute("SELECT * FROM flip_log ORDER BY time_ns").fetchall()
            self.keys = database.execute("SELECT * FROM key_log").fetchall()
            self.causes = database.execute(
                "SELECT cause FROM events WHERE cause NOT NULL"
            ).fetchall()
            self.display = json.loads(database.execute("SELECT display FROM runs").fetchone()[0])
        self.period_ns = self.display["period_ns"]
        self.frames = read_frames(directory / "crc.csv", self.period_ns)
        self.times_ns = [frame.time_ns for frame in self.frames]
        self.events = read_events(directory / "events.csv")
        self.presses = [event for event in self.events if event.kind == "press"]
        self.faults = [event for event in self.events if event.kind not in ("press", "background")]
        self.crcs = self.identify_phases()

    def find_frame(self, time_ns):
        """The index of the refresh nearest to time_ns."""
        index = bisect.bisect(self.times_ns, time_ns - self.period_ns // 2)
        return min(index, len(self.frames) - 1)

    def identify_phases(self):
        """Each phase's CRC, by majority, which a log that is one refresh out would not change."""
        votes = collections.defaultdict(collections.Counter)
        for flip in self.flips:
            votes[flip["phase"]][self.frames[self.find_frame(flip["time_ns"])].crc] += 1
        phases = ("fixation", "stimulus", "response")
        crcs = {phase: votes[phase].most_common(1)[0][0] for phase in phases}
        assert len(set(crcs.values())) == len(phases), crcs
        return crcs

    def find_run(self, time_ns, phase):
        """The indices of the consecutive refreshes that showed the phase, at or beside time_ns."""
        nearest = self.find_frame(time_ns)
        for start in (nearest, nearest + 1, nearest - 1):
            if self.shows_phase(start, phase):
                end = start
                while self.shows_phase(start - 1, phase):
                    start -= 1
                while self.shows_phase(end, phase):
                    end += 1
                return range(start, end)
        return range(0)

    def shows_phase(self, index, phase):
        return 0 <= index < len(self.frames) and self.frames[index].crc == self.crcs[phase]

    def is_continuous(self, start_ns, end_ns):
        """Whether the display refreshed, without a break, from start_ns to end_ns."""
        times_ns = self.times_ns[self.find_frame(start_ns) : self.find_frame(end_ns) + 2]
        return all(abs(b - a - self.period_ns) < 50_000 for a, b in itertools.pairwise(times_ns))

    def is_interrupted(self, start_ns, end_ns):
        # A server takes some time to resume after a fault.
        return any(
            fault.kind not in STALLS and fault.start_ns < end_ns and start_ns < fault.end_ns + 10**8
            for fault in self.faults
        )


def compare_valid_trial(session, trial, stimulus, result):
    """Yields a description of each way in which the log differs from the ground truth."""
    # The stimulus is at the top, so the raster adds no delay.
    onset_ns = session.times_ns[stimulus.start]
    logged_onset_ns = min(
        flip["time_ns"]
        for flip in session.flips
        if flip["trial"] == trial["trial"] and flip["phase"] == "stimulus"
    )
    result.onset_errors_ns.append(logged_onset_ns - onset_ns)
    if abs(logged_onset_ns - onset_ns) > MAX_ONSET_ERROR_NS:
        yield f"onset is out by {logged_onset_ns - onset_ns} ns"
    if not len(stimulus) == trial["stimulus_frames"] == STIMULUS_FRAMES:
        yield f"stimulus had {len(stimulus)} frames"

    scan_delay_ns = trial["onset_ns"] - logged_onset_ns
    opens_ns = onset_ns + scan_delay_ns
    closes_ns = opens_ns + (STIMULUS_FRAMES + RESPONSE_FRAMES) * session.period_ns
    # Without the kernel's time, a press just before the onset may be timed just after it.
    key_clock, first_ns = trial["key_clock"], opens_ns
    if key_clock in ("arrival", "server") and trial["rt_ms"] * 1e6 < MAX_RT_ERROR_NS[key_clock]:
        first_ns -= MAX_RT_ERROR_NS[key_clock]
    press = next((p for p in session.presses if first_ns <= p.start_ns < closes_ns), None)
    if not session.is_continuous(onset_ns, press.start_ns if press else closes_ns):
        yield "the display stopped before the response"
    expected_response = RESPONSES[press.key] if press else None
    if trial["response"] != expected_response:
        yield f"response is {trial['response']}, not {expected_response}"
    elif press:
        error_ns = round(trial["rt_ms"] * 1e6) - (press.start_ns - opens_ns)
        result.rt_errors_ns[trial["key_clock"]].append(error_ns)
        result.responses[trial["response"]] += 1


def compare_trial(session, trial, flips, result):
    onsets_ns = [flip["time_ns"] for flip in flips if flip["phase"] == "stimulus"]
    stimulus = session.find_run(onsets_ns[0], "stimulus") if onsets_ns else range(0)
    if trial["valid"]:
        result.valid_count += 1
        mismatches = ["no stimulus"]
        if stimulus:
            mismatches = compare_valid_trial(session, trial, stimulus, result)
        result.mismatches += [f"trial {trial['trial']}: {text}" for text in mismatches]
    if len(stimulus) != STIMULUS_FRAMES:
        return
    fixation = session.find_run(session.times_ns[stimulus.start - 1], "fixation")
    if len(fixation) == FIXATION_FRAMES and not session.is_interrupted(
        flips[0]["time_ns"] - session.period_ns, flips[-1]["time_ns"] + session.period_ns
    ):
        result.undisturbed_count += 1
        if not trial["valid"]:
            result.undisturbed_void_reasons[trial["void_reason"]] += 1


def compare_session(directory):
    session = Session(directory)
    result = Comparison(trial_count=len(session.trials), display=session.display)
    for trial in session.trials:
        flips = [flip for flip in session.flips if flip["trial"] == trial["trial"]]
        compare_trial(session, trial, flips, result)
    result.faults.update(fault.kind for fault in session.faults if fault.kind != "fault-start")
    result.pause_causes.update(row["cause"] for row in session.causes)
    result.background_key_count = sum(
        event.start_ns < key["time_ns"] < event.end_ns
        for event in session.events
        if event.kind == "background"
        for key in session.keys
    )
    return result
