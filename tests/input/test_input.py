"""Keys, mouse buttons and button boxes in a window, under Xvfb and a nested Weston."""

import os
import struct
import time

import pytest
from Xlib import X

from support.screen import run_weston, stop_process, wait_until

BTN_0, KEY_A = 0x100, 30


def wait_for_response_phase(cli, screen, trial_count):
    """The stimulus stays until the response, so the patch shows that one is awaited."""
    wait_until(lambda: cli.count("trials") == trial_count, f"trial {trial_count}")
    wait_until(screen.is_patch_white, "the stimulus")
    time.sleep(0.05)


def prepare_untimed(cli, *changes):
    cli.prepare(
        "    - {name: stimulus, duration: 50 ms, show: [picture]}\n",
        "",
        "5 s, until: response, show: [cross]",
        "20 s, until: response, show: [picture]",
        *changes,
    )


class ButtonBox:
    """A named pipe, which the `faults` library passes off as an evdev device."""

    def __init__(self, cli):
        self.path = cli.directory / "box"
        cli.preloads.append("faults")
        cli.write("study/rig.yaml", "button_boxes: [box]")
        self.plug_in()

    def plug_in(self):
        os.mkfifo(self.path)
        self.fd = os.open(self.path, os.O_RDWR)

    def unplug(self):
        self.path.unlink()
        os.close(self.fd)

    def press(self, key):
        """Returns the event's time."""
        seconds, microseconds = divmod(time.monotonic_ns() // 1000, 10**6)
        events = [struct.pack("qqHHi", seconds, microseconds, 1, key, value) for value in (1, 0)]
        os.write(self.fd, b"".join(events))
        return seconds * 10**9 + microseconds * 1000


def test_mouse_buttons_are_responses(cli, screen, session_options):
    prepare_untimed(
        cli,
        "{left: left, right: right}",
        "{left: btn_left, right: btn_right, middle: btn_middle, side: btn_side}",
        *("trials: 4", "trials: 4, make_up: no, balance: []"),
    )
    process = cli.start_session(*session_options)
    intervals_ns = []
    for index, button in enumerate((1, 3, 2, 8)):
        wait_for_response_phase(cli, screen, index + 1)
        screen.click(4)
        before_ns = time.monotonic_ns()
        screen.click(button)
        screen.wait_for_stimulus_offset()
        intervals_ns.append((before_ns, time.monotonic_ns()))
    process.finish()
    rows = cli.sql("SELECT response, response_ns FROM trials ORDER BY trial")
    assert [response for response, _ in rows] == ["left", "right", "middle", "side"]
    for (_, response_ns), (before_ns, after_ns) in zip(rows, intervals_ns, strict=True):
        assert before_ns - 10**6 < response_ns < after_ns
    assert cli.sql("SELECT count(*) FROM keys WHERE role != 'release'") == [(4,)]


@pytest.mark.parametrize("key", ["btn_0", "btn_south", "btn_touch", "ok"])
def test_key_that_no_device_delivers_is_refused(cli, screen, key):
    cli.prepare("left: left", f"left: {key}")
    error = cli.fail("run", "quick.yaml", "--observer", "o1")
    assert (error["code"], f"'{key}'" in error["message"]) == ("unsupported", True)
    assert cli.count("trials") == 0


@pytest.mark.parametrize("diversion", ["focus", "grab"])
def test_keys_typed_into_another_window_are_not_delivered(cli, screen, diversion):
    """A screen locker grabs the keyboard, and leaves the focus where it is."""
    prepare_untimed(cli, "trials: 4", "trials: 1")
    box = ButtonBox(cli)
    process = cli.start_session()
    wait_for_response_phase(cli, screen, 1)
    focused = screen.x.get_input_focus().focus
    other = screen.open_window(2000, 0)
    # While the program is stopped, so that all of it is pending at once, within the trial.
    with stop_process(process.process):
        if diversion == "focus":
            other.set_input_focus(X.RevertToParent, X.CurrentTime)
        else:
            screen.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
        screen.press("f", "right")
        box.press(KEY_A)
        focused.set_input_focus(X.RevertToParent, X.CurrentTime)
        screen.x.ungrab_keyboard(X.CurrentTime)
        screen.x.sync()
    process.press_until_exit("space", "left")
    box.unplug()
    assert cli.sql("SELECT cause FROM events WHERE event = 'pause'") == [("focus-lost",)]
    assert cli.sql("SELECT response FROM trials WHERE trial = 1") == [(None,)]
    assert {key for (key,) in cli.sql("SELECT key FROM keys")} - {"space"} == {"left"}


def test_button_box_has_kernel_times_and_can_be_replugged(cli, screen, session_options):
    prepare_untimed(cli, "left: left", "left: btn_0", "trials: 4", "trials: 3, make_up: no")
    box = ButtonBox(cli)
    process = cli.start_session(*session_options)
    wait_for_response_phase(cli, screen, 1)
    pressed_ns = box.press(BTN_0)
    wait_for_response_phase(cli, screen, 2)
    box.unplug()
    wait_until(lambda: cli.sql("SELECT * FROM events WHERE cause = 'device-lost'"), "the pause")
    box.plug_in()

    def press_and_poll():
        box.press(BTN_0)
        time.sleep(0.03)
        return process.process.poll() is not None

    wait_until(press_and_poll, "the session's end")
    box.unplug()
    process.finish()
    rows = cli.sql("SELECT response, key_clock, response_ns FROM trials ORDER BY trial")
    assert rows[0] == ("left", "evdev", pressed_ns)
    assert [row[:2] for row in rows[1:]] == [(None, None), ("left", "evdev")]


def test_wayland_at_double_scale(cli, screen):
    """Keys work, pixels are the framebuffer's, and a nested compositor's flip times are refused."""
    prepare_untimed(cli, "trials: 4", "trials: 1, make_up: no")
    with run_weston(cli, screen):
        assert "--override refresh" in cli.start_session().finish(1)
        process = cli.start_session("--override", "refresh")
        wait_for_response_phase(cli, screen, 1)
        codes = screen.frame()
        is_drawn = codes[100:] != codes[400, 400]
        assert (is_drawn.any(0).sum(), is_drawn.any(1).sum()) == (64, 64)
        screen.press("right")
        process.finish()
    assert [row["response"] for row in cli.export("--all")] == ["right"]
    assert cli.sql("SELECT display ->> 'system' FROM runs") == [("wayland",)]


def test_held_key_and_early_press_are_not_responses(cli, screen):
    cli.prepare("100 ms", "700 ms", "5 s", "1 s", "trials: 4", "trials: 3, make_up: false")
    screen.command("xset", "r", "rate", "50", "50")
    process = cli.start_session()
    screen.wait_for_stimulus()
    screen.hold("left")
    wait_until(lambda: cli.count("trials") == 3, "the third trial's row")
    time.sleep(0.2)  # the fixation begins after that commit
    screen.hold("left", down=False)
    screen.press("right")
    process.finish()
    assert [row["response"] for row in cli.export("--all")] == ["left", "", ""]
    assert cli.sql("SELECT trial, key, role FROM keys") == [
        (1, "left", "answer"),
        (3, "left", "release"),
        (3, "right", "early"),
        (3, "right", "release"),
    ]


def test_keys_are_bound_by_position(cli, screen):
    cli.prepare("left: left", "left: a", "trials: 4", "trials: 2")
    screen.command("setxkbmap", "fr")  # where that key types a Q
    cli.start_session().press_until_exit("a")
    assert [row["response"] for row in cli.export()] == ["left", "left"]


def test_none_of_two_thousand_presses_is_lost(cli, screen):
    trial_count, press_count = 20, 100
    prepare_untimed(cli, "trials: 4", f"trials: {trial_count}, make_up: no")
    process = cli.start_session()
    sent = [("up", "down", "a")[i % 3] for i in range(press_count - 1)] + ["left"]
    for trial in range(1, trial_count + 1):
        wait_for_response_phase(cli, screen, trial)
        screen.press(*sent[:25])
        with stop_process(process.process):
            screen.press(*sent[25:75])
        screen.press(*sent[75:])
        screen.wait_for_stimulus_offset()
    process.finish()
    rows = cli.sql("SELECT key FROM keys WHERE role != 'release' ORDER BY trial, position")
    assert [key for (key,) in rows] == sent * trial_count
