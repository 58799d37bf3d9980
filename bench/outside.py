"""Runs any program on a private Xvfb at 60 Hz, and measures it from outside."""

import contextlib
import csv
import io
import os
import random
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from support.screen import Screen

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
Row = dict[str, str]


@dataclass
class Conditions:
    trials: int
    loaded: bool = False  # four busy processes for each core
    stalled: bool = False  # SIGSTOP for 5 to 60 ms, about three times a second
    key_ms: tuple[int, int] = (250, 600)


@dataclass
class Observation:
    trials: list[Row]  # as tests/support/blackbox.c prints them
    first_frame_s: float
    peak_mib: float


def parse_rows(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text)))


def read_peak_kib(pid: int) -> int:
    """The sum over a process and its descendants; 0 for one that has gone."""
    try:
        match = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return (int(match[1]) if match else 0) + sum(read_peak_kib(int(child)) for child in children)


@contextlib.contextmanager
def run_process_group(
    arguments: list[str], env: dict[str, str], out: int
) -> Iterator[subprocess.Popen[str]]:
    """A process group that is gone afterwards."""
    process = subprocess.Popen(
        ["setpriv", "--pdeathsig", "KILL", *arguments],
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=out,
        stderr=out,
        text=True,
        process_group=0,
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def stall_process(process: subprocess.Popen[str], rng: random.Random) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(rng.uniform(0.005, 0.06))
        os.killpg(process.pid, signal.SIGCONT)


def observe_program(
    arguments: list[str], env: dict[str, str], conditions: Conditions, log: Path
) -> Observation:
    """The program must whiten the top-left 64 x 64 pixels while its stimulus is up. With no
    trials, it is stopped at its first frame."""
    with contextlib.ExitStack() as stack:
        screen = stack.enter_context(contextlib.closing(Screen(1024, 768)))
        env = env | {"DISPLAY": screen.name}
        env.pop("WAYLAND_DISPLAY", None)
        blackbox_command = [
            BUILD / "tests/support/blackbox",
            screen.file,
            conditions.trials,
            1,
            *conditions.key_ms,
        ]
        blackbox_log = stack.enter_context(log.with_suffix(".csv").open("w+"))
        blackbox = stack.enter_context(
            run_process_group(
                [str(argument) for argument in blackbox_command], env, blackbox_log.fileno()
            )
        )
        for _ in range(4 * (os.cpu_count() or 1) * conditions.loaded):
            stack.enter_context(
                run_process_group(["sha256sum", "/dev/zero"], env, subprocess.DEVNULL)
            )

        env = env | {"LD_PRELOAD": str(BUILD / "tests/support/fakevsync.so"), "FAKEVSYNC_HZ": "60"}
        output = stack.enter_context(log.open("w"))
        started = time.monotonic()
        process = stack.enter_context(run_process_group(arguments, env, output.fileno()))
        # Xvfb is black until a window is drawn, and every program's first frame is grey.
        while not 64 < screen.words[700, 500] & 255 < 224 and process.poll() is None:
            time.sleep(0.001)
        first_frame_s = time.monotonic() - started

        peak, rng = 0, random.Random(0)
        deadline = started + 60 + 3 * conditions.trials
        while conditions.trials and process.poll() is None and time.monotonic() < deadline:
            peak = max(peak, read_peak_kib(process.pid))
            time.sleep(rng.uniform(0.1, 0.5))
            # Stalls begin once the first trial is done, so that start-up tests are spared.
            if conditions.stalled and log.with_suffix(".csv").read_text().count("\n") > 1:
                stall_process(process, rng)
        with contextlib.suppress(subprocess.TimeoutExpired):
            blackbox.wait(1)
        return Observation(
            parse_rows(log.with_suffix(".csv").read_text()), first_frame_s, peak / 1024
        )
