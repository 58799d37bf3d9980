"""A private Xvfb, whose pixels and keyboard the tests access directly."""

import contextlib
import os
import shutil
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from Xlib import X, Xatom, display
from Xlib.ext import damage, xtest

from support.scheduling import POLLING_PRIORITY, raise_priority

# Linux input codes; an X keycode is eight more.
KEYS = {"escape": 1, "backspace": 14, "u": 22, "enter": 28, "a": 30, "f": 33, ".": 52, "space": 57}
KEYS |= {"d": 32, "j": 36, "=": 13, "e": 18, "y": 21, "'": 40, "shift": 42}
KEYS |= {"up": 103, "left": 105, "right": 106, "down": 108, "tab": 15, "pagedown": 109}
KEYS |= {digit: 2 + i for i, digit in enumerate("1234567890")}


def wait_until(condition, description, timeout_s=30, interval_s=0.002):
    """Polls until the condition returns a true value, and returns that value."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {description}"
        time.sleep(interval_s)
    return result


@contextlib.contextmanager
def stop_process(process):
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def map_framebuffer(path):
    """The live pixels of Xvfb's XWD file, as [height, width] words."""
    with open(path, "rb") as file:
        header = struct.unpack(">25I", file.read(100))
    return np.memmap(path, "<u4", "r", header[0] + 12 * header[19], (header[5], header[12] // 4))


class Screen:
    def __init__(self, width=640, height=480, bits=8, other_screen=None):
        """With `other_screen`, a size such as "800x600", this is the second of two X screens."""
        number = 1 if other_screen else 0
        self.width, self.height, self.bits = width, height, bits
        self.directory = Path(tempfile.mkdtemp(dir="/dev/shm"))
        allowed = subprocess.run(["chrt", "-f", "40", "true"], capture_output=True).returncode == 0
        read, write = os.pipe()
        self.server = subprocess.Popen(
            ["chrt", "-f", "40"] * allowed
            + ["Xvfb", "-displayfd", str(write), "-nolisten", "tcp", "-noreset"]
            + ["-screen", "0", f"{other_screen}x24"] * number
            + ["-screen", str(number), f"{width}x{height}x{3 * bits}", "-fbdir", self.directory],
            pass_fds=[write],
            stderr=subprocess.DEVNULL,
        )
        os.close(write)
        with os.fdopen(read) as file:
            self.name = f":{file.readline().strip()}.{number}"
        self.file = self.directory / f"Xvfb_screen{number}"
        self.words = map_framebuffer(self.file)
        self.x = display.Display(self.name)
        self.x.damage_query_version()
        self.root = self.x.screen().root
        self.root.warp_pointer(width - 1, height - 1)
        self.x.sync()

    def close(self):
        self.x.close()
        self.server.terminate()
        self.server.wait()
        shutil.rmtree(self.directory)

    def frame(self):
        """The codes of one whole frame, which must be grey."""
        words = np.array(self.words)
        while not np.array_equal(words, again := np.array(self.words)):
            words = again
        red, green, blue = ((words >> i * self.bits) % 2**self.bits for i in (2, 1, 0))
        assert np.array_equal(red, green)
        assert np.array_equal(green, blue)
        return green.astype(int)

    def is_patch_white(self):
        return self.words[32, 32] % 2**self.bits == 2**self.bits - 1

    def wait_for_stimulus_offset(self):
        wait_until(lambda: not self.is_patch_white(), "the stimulus offset")

    def wait_for_next_frame(self):
        """A program has read the time of one flip before it hands over the next frame."""
        region = self.root.damage_create(damage.DamageReportNonEmpty)
        # A new region starts as the whole window.
        self.x.damage_subtract(region)
        self.x.sync()
        for _ in range(self.x.pending_events()):
            self.x.next_event()
        wait_until(self.x.pending_events, "the next frame")
        self.x.damage_destroy(region)

    def wait_for_stimulus(self):
        """Until its second frame, so that whatever follows is after the logged onset."""
        with raise_priority(POLLING_PRIORITY):
            self.wait_for_stimulus_offset()
            wait_until(self.is_patch_white, "a stimulus")
            self.wait_for_next_frame()

    def stall_next_stimulus(self, process, duration_s):
        """Suspends the process just after the onset."""
        with raise_priority(POLLING_PRIORITY):
            self.wait_for_stimulus()
            with stop_process(process):
                assert self.is_patch_white(), "the stimulus ended before the stall began"
                time.sleep(duration_s)

    def hold(self, key, down=True):
        xtest.fake_input(self.x, X.KeyPress if down else X.KeyRelease, KEYS[key] + 8)
        self.x.sync()

    def press(self, *keys):
        for key in keys:
            self.hold(key)
            self.hold(key, down=False)

    def click(self, button):
        """X's numbers: 1 is left, 2 middle, 3 right, 4 to 7 the wheel, and 8 the side button."""
        for kind in (X.ButtonPress, X.ButtonRelease):
            xtest.fake_input(self.x, kind, button)
        self.x.sync()

    def move_pointer(self, x, y, waits=True):
        """In pixels right of and above the centre."""
        xtest.fake_input(self.x, X.MotionNotify, x=self.width // 2 + x, y=self.height // 2 - y)
        if waits:
            self.x.sync()

    def set_output_property(self, name, value):
        """`value` is the name of an atom, or a list of 32-bit integers."""
        output = self.root.xrandr_get_screen_resources().outputs[0]
        kind, words = Xatom.INTEGER, value
        if isinstance(value, str):
            kind, words = Xatom.ATOM, [self.x.intern_atom(value)]
        self.x.xrandr_change_output_property(
            output, self.x.intern_atom(name), kind, X.PropModeReplace, (32, words)
        )
        self.x.sync()

    def start_compositor(self):
        """Owns the selection of a compositing manager. Returns the window to destroy."""
        window = self.open_window(2000, 0)
        window.set_selection_owner(self.x.intern_atom("_NET_WM_CM_S0"), X.CurrentTime)
        self.x.sync()
        return window

    def command(self, *words):
        env = os.environ | {"DISPLAY": self.name}
        return subprocess.run(words, env=env, check=True, capture_output=True, text=True).stdout

    def set_mode(self, hz):
        """Gives the output a mode with real timings: 480 lines drawn of 500."""
        name = f"at{hz}"
        if name not in self.command("xrandr"):
            timings = f"{800 * 500 * hz / 1e6} 640 656 720 800 480 481 484 500"
            self.command("xrandr", "--newmode", name, *timings.split())
            self.command("xrandr", "--addmode", "screen", name)
        self.command("xrandr", "--output", "screen", "--mode", name)

    def gamma(self):
        crtc = self.root.xrandr_get_screen_resources().crtcs[0]
        table = self.x.xrandr_get_crtc_gamma(crtc)
        return [table.red, table.green, table.blue]

    def night_light(self):
        self.command("xrandr", "--output", "screen", "--gamma", "1:0.8:0.6", "--brightness", "0.9")
        return self.gamma()

    def open_window(self, x, y):
        """Another program's small window."""
        window = self.root.create_window(x, y, 40, 40, 0, X.CopyFromParent, override_redirect=True)
        window.map()
        self.x.sync()
        return window


@contextlib.contextmanager
def run_weston(cli, screen):
    def find_windows():
        children = screen.root.query_tree().children
        return [child for child in children if child.get_attributes().map_state == X.IsViewable]

    command = "weston --backend=x11-backend.so --use-pixman --socket=nested --no-config"
    command += " --width=320 --height=240 --scale=2"
    with subprocess.Popen(command.split(), env=cli.env, stderr=subprocess.DEVNULL) as weston:
        try:
            wait_until((cli.directory / "nested").exists, "Weston's socket")
            window = wait_until(find_windows, "Weston's window")[0]
            window.set_input_focus(X.RevertToParent, X.CurrentTime)
            # Weston adds up relative motion, so only an edge aligns its pointer with the server's.
            for x, y in ((639, 479), (0, 0), (639, 479), (0, 0), (600, 440)):
                screen.root.warp_pointer(x, y)
                screen.x.sync()
                time.sleep(0.05)
            # SDL's Wayland driver has leaks of its own.
            cli.env |= {"WAYLAND_DISPLAY": "nested", "LSAN_OPTIONS": "detect_leaks=0"}
            yield
        finally:
            cli.stop_all()
            weston.terminate()
