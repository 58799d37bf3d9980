"""Each kind of response, given in a window by injected events."""

import math
import time

import numpy as np
import pytest
from PIL import Image

from support.cli import GABOR, HZ, replace_all
from support.replay import read_flips, run_replay
from support.screen import wait_until

LEFT_BUTTON = 1


class Session:
    """Runs trials in which each phase after the first has a black mark near the bottom left."""

    def __init__(
        self, cli, phases, *, top="", items=(), conditions="{n: [1]}", trials=1, options=()
    ):
        self.cli, self.screen = cli, cli.screen
        lines = ["name: quick", top, "items:", *(f"  {item}" for item in items)]
        lines += [
            f"  mark{i}: {{dots: [[{20 * i - 300} px, -220 px]], size: 8 px}}" for i in range(3)
        ]
        lines += ["trials:", "  plain:", "    - {name: wait, duration: 50 ms}"]
        for i, phase in enumerate(phases):
            settings = phase if "show: [" in phase else f"{phase}, show: []"
            lines += [
                f"    - {{stimulus: true, {settings.replace('show: [', f'show: [mark{i}, ')}}}"
            ]
        lines += [f"sessions: [{{name: one, conditions: {conditions}, trials: {trials},"]
        lines += ["  order: sequential, make_up: no}]", ""]
        cli.write("quick.yaml", "\n".join(lines))
        cli.calibrate()
        self.process = cli.start_session(*options)
        self.trial_count = 0

    def wait_for_phase(self, index):
        wait_until(lambda: self.screen.words[460, 20 + 20 * index] % 256 == 0, f"phase {index}")
        time.sleep(0.15)

    def wait_for_trial(self):
        self.trial_count += 1

        def has_started():
            assert self.process.process.poll() is None, self.process.read_stderr()
            return self.cli.count("trials") == self.trial_count

        wait_until(has_started, f"trial {self.trial_count}")
        self.wait_for_phase(0)

    def finish(self):
        """The exported trials. Load may void one, which does not change what it logged."""
        self.process.finish()
        self.cli.run("verify")
        return self.cli.export("--all")

    def read_table(self, name):
        return self.cli.export("--all", "--format", name)

    def capture_frame(self):
        time.sleep(0.3)
        return self.screen.frame()

    def is_replayed(self, frame):
        flips = read_flips(run_replay(self.cli, observer="o1"))
        return any(np.array_equal(frame, replayed) for _, replayed in flips)


def time_event(inject, *arguments, **options):
    """The interval in which the event happened. Its logged time may be 3 ms off either way."""
    before_ns = time.monotonic_ns()
    inject(*arguments, **options)
    after_ns = time.monotonic_ns()
    return pytest.approx((before_ns + after_ns) / 2, abs=(after_ns - before_ns) / 2 + 3e6)


def test_withholding_is_right_only_where_the_target_is_none(cli, screen):
    session = Session(
        cli,
        ["name: go, duration: 600 ms, until: response"],
        top="keys: {go: space}",
        conditions="[{target: none}, {target: none, n: 2}, {target: go}, {target: go, n: 2}]",
        trials=4,
    )
    for presses in (False, True, False, True):
        session.wait_for_trial()
        if presses:
            screen.press("space")
    rows = session.finish()
    assert [(row["response"], row["correct"], row["timed_out"]) for row in rows] == [
        ("none", "1", "0"),
        ("go", "0", "0"),
        ("", "", "1"),
        ("go", "1", "0"),
    ]
    assert rows[0]["rt_ms"] == ""


def test_each_response_of_a_trial_has_its_own_window_and_time(cli, screen):
    session = Session(
        cli,
        [
            "name: detect, until: response",
            "name: rate, until: response, response: {name: confidence, keys: [1, 2, 3, 4]}",
            "name: lift, until: response, response: {name: lift, event: release, keys: [a]}",
        ],
        top="keys: {present: f, absent: u}",
        conditions="[{target: present}]",
    )
    session.wait_for_trial()
    pressed_ns = time.monotonic_ns()
    screen.hold("a")
    screen.press("4")
    times = []
    for next_phase, key in enumerate(("f", "3"), 1):
        times.append(time_event(screen.hold, key))
        screen.hold(key, down=False)
        session.wait_for_phase(next_phase)
    times.append(time_event(screen.hold, "a", down=False))
    (row,) = session.finish()
    responses = session.read_table("responses")
    assert [(r["name"], r["value"]) for r in responses] == [
        ("response", "present"),
        ("confidence", "3"),
        ("lift", "a"),
    ]
    assert [int(r["time_ns"]) for r in responses] == times
    assert (row["response"], row["correct"], row["confidence"]) == ("present", "1", "3")
    ((onset_ns,),) = cli.sql("SELECT min(time_ns) FROM flip_log WHERE phase = 'rate'")
    rt_ms = (int(responses[1]["time_ns"]) - onset_ns) / 1e6
    assert float(row["confidence_rt_ms"]) == pytest.approx(rt_ms, abs=1e3 / HZ)
    held_ms = (int(responses[2]["time_ns"]) - pressed_ns) / 1e6
    assert float(row["lift_duration_ms"]) == pytest.approx(held_ms, abs=20)
    assert cli.sql("SELECT role FROM key_log WHERE key = '4'") == [("early",), ("release",)]


def test_holds_are_logged_with_their_durations(cli, screen):
    keys = "keys: {red: left, green: right}"
    session = Session(
        cli, [f"name: view, duration: 1.5 s, response: {{name: seen, type: hold, {keys}}}"]
    )
    session.wait_for_trial()
    starts = [time_event(screen.hold, "left")]
    time.sleep(0.1)
    starts.append(time_event(screen.hold, "right"))
    time.sleep(0.1)
    end = time_event(screen.hold, "left", down=False)
    (row,) = session.finish()
    red, green = holds = session.read_table("holds")
    assert [(h["value"], h["truncated"]) for h in holds] == [("red", "0"), ("green", "1")]
    assert [int(hold["start_ns"]) for hold in holds] == starts
    assert int(red["end_ns"]) == end
    assert float(green["start_ms"]) + float(green["duration_ms"]) == pytest.approx(1500, abs=2)
    assert (row["seen"], row["seen_count"], row["timed_out"]) == ("green", "2", "0")
    assert row["seen_red_total_ms"] == red["duration_ms"]


def test_clicks_give_an_item_or_an_angle(cli, screen, session_options):
    session = Session(
        cli,
        [
            "name: pick, until: response, show: [a, b, label], response: "
            "{name: pick, type: click, items: [a, b], target: b}",
            "name: wheel, until: response, show: [probe], response: "
            "{name: hue, type: click, at: [20 px, 0], target: 350, tolerance: 60}",
        ],
        items=[
            "a: {dots: [[-100 px, 0]], size: 40 px}",
            "b: {dots: [[100 px, -50 px]], size: 40 px}",
            "label: {text: B, at: [100 px, -50 px], luminance: 1}",
            'probe: {dots: [[0, 0]], size: ["${10 + round(value)} px", 10 px], placement: pixel}',
        ],
        options=session_options,
    )
    session.wait_for_trial()
    times = []
    for phase, x, y in ((0, 0, 0), (0, 100, -50), (1, 100, 60)):
        screen.move_pointer(x, y)
        session.wait_for_phase(phase)
        if phase == 1:
            wait_until(lambda: (screen.frame()[240] == 0).sum() == 10 + 37, "the probe at 37°")
        times.append(time_event(screen.click, LEFT_BUTTON))
    (row,) = session.finish()
    angle = math.degrees(math.atan2(60, 80))
    assert (row["pick"], row["pick_x_px"], row["pick_y_px"]) == ("b", "100", "-50")
    assert (row["response"], row["target"], row["correct"]) == ("b", "b", "1")
    assert float(row["hue"]) == pytest.approx(angle)
    assert (float(row["hue_error"]), row["hue_correct"]) == (pytest.approx(angle + 10), "1")
    if not session_options:
        assert [int(r["time_ns"]) for r in session.read_table("responses")] == times[1:]


def test_sliders_take_clicks_and_keys(cli, screen):
    session = Session(
        cli,
        [
            "name: amount, until: response, response: "
            "{name: amount, type: slider, range: [-1, 1], step: 0.05, length: 400 px}",
            "name: often, until: response, response: "
            "{name: often, type: slider, labels: [Never, Rarely, Sometimes, Often, Always]}",
        ],
    )
    session.wait_for_trial()
    screen.move_pointer(-150, 200)
    screen.click(LEFT_BUTTON)
    screen.move_pointer(71, 10)
    frame = session.capture_frame()
    clicked = time_event(screen.click, LEFT_BUTTON)
    session.wait_for_phase(1)
    screen.press("right", "right", "right", "left", "enter")
    (row,) = session.finish()
    assert (row["amount"], row["often"], row["correct"]) == ("0.35", "4", "")
    assert int(session.read_table("responses")[0]["time_ns"]) == clicked
    # The marker is a disc at the value, and the track is thin elsewhere.
    assert (frame[236:244, 320 + 70] < frame[300, 100]).all()
    assert frame[236, 320 + 100] == frame[300, 100]
    assert session.is_replayed(frame)


def test_the_stimulus_follows_an_adjustment_and_a_fast_mouse_overflows_nothing(cli, screen):
    session = Session(
        cli,
        [
            "name: match, until: response, show: [bar], response: "
            "{name: width, type: adjust, range: [20, 220], step: 2, start: 100, length: 200 px}"
        ],
        items=['bar: {dots: [[0, 0]], size: ["${value} px", 10 px]}'],
    )
    session.wait_for_trial()
    assert (screen.frame()[240] == 0).sum() == 100
    # As fast as X takes them, and more than the queue holds.
    for i in range(6000):
        screen.move_pointer(i % 30, i % 7, waits=False)
    screen.move_pointer(40, 0)
    wait_until(lambda: (screen.frame()[240] == 0).sum() == 140, "the wider bar")
    frame = screen.frame()
    screen.press("left", "space")
    (row,) = session.finish()
    assert (row["width"], row["width_start"]) == ("138", "100")
    assert row["void_reason"] != "keys-lost"
    values = [float(frame["value"]) for frame in session.read_table("frames")]
    assert (values[0], max(values)) == (100, 140)
    assert len(values) == cli.sql("SELECT count(*) FROM flip_log WHERE phase = 'match'")[0][0]
    assert session.is_replayed(frame)


def test_text_is_typed_in_the_observers_layout(cli, screen, german_layout, session_options):
    session = Session(
        cli,
        ["name: recall, until: response, response: {name: word, type: text, target: $word}"],
        conditions="[{word: zä é}]",
        options=session_options,
    )
    session.wait_for_trial()
    screen.press("enter")
    screen.hold("shift")
    screen.press("y")
    screen.hold("shift", down=False)
    # On a US keyboard these keys are ', = (here a dead acute accent) and e.
    screen.press("'", "a", "backspace", "space", "=", "e")
    frame = session.capture_frame()
    screen.press("enter")
    (row,) = session.finish()
    assert (row["word"], row["word_correct"], row["manifest_word"]) == ("Zä é", "1", "zä é")
    assert session.read_table("frames")[-2]["text"] == "Zä é"
    assert (frame[225:255, 290:350] != frame[300, 100]).sum() > 100
    assert session_options or session.is_replayed(frame)


@pytest.fixture
def german_layout(cli, screen):
    screen.press("shift")
    screen.command("setxkbmap", "de")


def test_instructions_have_pages_and_pictures(cli, screen):
    Image.fromarray(np.full((900, 1200), 255, np.uint8)).save(cli.directory / "white.png")
    pages = "[First, {text: Second, image: white.png}, {show: [square]}]"
    cli.write(
        "quick.yaml",
        replace_all(
            GABOR,
            "items:",
            f"instructions: {pages}\nitems:\n  square: {{dots: [[0, 0]], size: 100 px}}",
        ),
    )
    cli.calibrate()
    process = cli.start("run", "quick.yaml", "--observer", "o1")

    def wait_for_page(white_count, black_count):
        def is_shown():
            row = screen.frame()[280]
            return ((row == 255).sum(), (row == 0).sum()) == (white_count, black_count)

        wait_until(is_shown, "the page")

    wait_until(
        lambda: cli.count("runs") and len(np.unique(screen.frame()[230:250])) > 2, "the text"
    )
    screen.press("space")
    # The picture is shrunk to the 62% of the height between the text and the footer.
    wait_for_page(396, 0)
    screen.press("space")
    wait_for_page(0, 100)
    screen.press("backspace")
    wait_for_page(396, 0)
    assert cli.count("trials") == 0
    process.press_until_exit("space", "left")
    assert len(cli.export()) == 4
