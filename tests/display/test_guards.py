"""What voids a trial and pauses the run, and what is restored afterwards, on Xvfb."""

import signal
import time

import numpy as np
import pytest
from Xlib import X

from support.cli import HZ
from support.photometers import Port
from support.screen import stop_process, wait_until

IDENTITY_RAMP = [[257 * i for i in range(256)]] * 3

# Each of these injects a fault, and returns the function that clears it, if it persists.


def take_focus(cli, screen):
    focused = screen.x.get_input_focus().focus
    screen.open_window(2000, 0).set_input_focus(X.RevertToParent, X.CurrentTime)
    screen.x.sync()
    return lambda: focused.set_input_focus(X.RevertToParent, X.CurrentTime)


def cover_window(cli, screen):
    return screen.open_window(300, 200).destroy


def change_mode(cli, screen):
    screen.set_mode(60)
    return lambda: screen.set_mode(HZ)


def change_gamma(cli, screen):
    screen.night_light()


def limit_range(cli, screen):
    screen.set_output_property("Broadcast RGB", "Limited 16:235")
    return lambda: screen.set_output_property("Broadcast RGB", "Full")


def start_compositor(cli, screen):
    return screen.start_compositor().destroy


def blank_briefly(cli, screen):
    screen.x.force_screen_saver(X.ScreenSaverActive)
    screen.x.force_screen_saver(X.ScreenSaverReset)
    screen.x.sync()


def suspend_computer(cli, screen):
    cli.write("suspended", "")


def exhaust_graphics_memory(cli, screen):
    return cli.write("graphics", "").unlink


def unplug_keyboard(cli, screen):
    screen.command("xinput", "disable", "Xvfb keyboard")


def wait_for_pauses(cli, count):
    def read_causes():
        rows = cli.sql("SELECT cause FROM events WHERE event = 'pause'")
        return len(rows) >= count and [cause for (cause,) in rows]

    return wait_until(read_causes, f"{count} pauses")


@pytest.mark.parametrize(
    ("inject_fault", "cause"),
    [
        (take_focus, "focus-lost"),
        (cover_window, "covered"),
        (change_mode, "mode-changed"),
        (change_gamma, "gamma-changed"),
        (limit_range, "output-changed"),
        (start_compositor, "output-changed"),
        (blank_briefly, "display-off"),
        (suspend_computer, "suspended"),
        (exhaust_graphics_memory, "draw-failed"),
        (unplug_keyboard, "device-lost"),
    ],
)
def test_fault_voids_pauses_and_is_logged(cli, screen, inject_fault, cause):
    screen.set_mode(HZ)
    screen.set_output_property("Broadcast RGB", "Full")
    cli.prepare("trials: 4", "trials: 2")
    cli.preloads.append("faults")
    process = cli.start_session()
    screen.wait_for_stimulus()
    clear_fault = inject_fault(cli, screen)
    time.sleep(0.1)
    screen.press("left")
    assert wait_for_pauses(cli, 1)[0] == cause
    if clear_fault:
        screen.press("space")
        time.sleep(0.3)
        assert cli.count("trials") == 1
        clear_fault()
    process.press_until_exit("space", "left")
    assert cli.export("--all")[0]["valid"] == "0"
    assert len(cli.export()) == 2


def test_gamma_table_is_identity_until_exit(cli, screen):
    cli.prepare()
    desktop_ramp = screen.night_light()
    for exit_signal in (signal.SIGTERM, signal.SIGKILL, signal.SIGINT):
        process = cli.start_session()
        screen.wait_for_stimulus()
        assert screen.gamma() == IDENTITY_RAMP
        if exit_signal == signal.SIGTERM:
            assert cli.fail("demo", "--study", "other")["code"] == "busy"
        process.process.send_signal(exit_signal)
        is_crash = exit_signal == signal.SIGKILL
        process.finish(-exit_signal if is_crash else 0)
        assert screen.gamma() == (IDENTITY_RAMP if is_crash else desktop_ramp)


@pytest.mark.parametrize("entry_count", [0, 1024])
def test_gamma_table_of_another_size(cli, screen, entry_count):
    cli.prepare()
    cli.preloads.append("faults")
    dimmed_ramp = np.tile(np.linspace(0, 50000, entry_count), 3).astype("u2").tobytes()
    path = cli.write("gamma", dimmed_ramp)
    process = cli.start_session()
    screen.wait_for_stimulus()
    assert np.fromfile(path, "u2") == pytest.approx(
        np.tile(np.linspace(0, 65535, entry_count), 3), abs=1
    )
    process.press_until_exit("left")
    assert cli.sql(
        "SELECT value ->> 'verdict' FROM checks, json_each(findings)"
        " WHERE value ->> 'name' = 'gamma'"
    ) == [("pass" if entry_count else "warn",)]
    assert path.read_bytes() == dimmed_ramp


def test_screen_saver_is_inhibited(cli, screen):
    cli.prepare()
    cli.start_session()
    screen.wait_for_stimulus()
    screen.command("xset", "s", "1")
    time.sleep(2.2)
    assert screen.root.screensaver_query_info().state == 0
    cli.stop_all()
    wait_until(lambda: screen.root.screensaver_query_info().state == 1, "the screen saver")


def test_watchdog_ends_a_blocked_program(cli, screen):
    with stop_process(screen.server):
        assert "10 s" in cli.run("demo", status=1)


class TriggerPort(Port):
    def __init__(self, screen):
        super().__init__()
        self.screen, self.received = screen, []

    def receive(self, data):
        self.received += [(byte, self.screen.is_patch_white()) for byte in data]


def test_trigger_follows_flip_and_onset_follows_raster(cli, screen):
    screen.set_mode(HZ)
    cli.prepare(
        *("50 ms", "300 ms", "100 ms", "300 ms"),
        *("trials: 4", "trials: 2, make_up: no"),
        *("64 px", "64 px, at: [0, -120 px]"),
    )
    with TriggerPort(screen) as port:
        cli.write("study/rig.yaml", f"trigger: {{port: {port.path}}}")
        cli.start_session().press_until_exit("left")
    codes = [1 + (row["target"] == "right") for row in cli.export("--all")]
    assert port.received == [(codes[0], True), (0, False), (codes[1], True), (0, False)]
    rows = cli.sql(
        "SELECT onset_ns - time_ns, trigger_ns - time_ns, json_extract(display, '$.period_ns')"
        " FROM trials JOIN runs ON runs.id = run_id JOIN phases USING (trial)"
        " JOIN flips USING (trial) WHERE name = 'stimulus' AND flip = first_flip"
    )
    assert len(rows) == 2
    for scan_ns, trigger_ns, period_ns in rows:
        assert scan_ns == pytest.approx(period_ns * 360 / 500, abs=2)
        assert trigger_ns > 0


def test_unplugged_trigger_voids_the_trial(cli, screen):
    cli.prepare()
    with TriggerPort(screen) as port:
        cli.write("study/rig.yaml", f"trigger: {{port: {port.path}}}")
        cli.start_session()
        screen.wait_for_stimulus()
    screen.press("left")
    assert wait_for_pauses(cli, 1) == ["trigger-failed"]
    assert cli.export("--all")[-1]["valid"] == "0"
