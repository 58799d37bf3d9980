"""Times the drawing of dots and Gabors in Tachisto, Psychtoolbox and PsychoPy, and the loading of
movies in Tachisto. Prints Markdown tables. docs/speed.md describes the method."""

import argparse
import contextlib
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from outside import BUILD, ROOT, run_process_group
from support.screen import Screen
from timing import ENV, TACHISTO, print_row

WORK_DIRECTORY = BUILD / "bench/drawing"
STUDY = ["--study", str(WORK_DIRECTORY / "study")]
FRAME_LOG = WORK_DIRECTORY / "frames.log"
PROGRAM_LOG = WORK_DIRECTORY / "program.log"
WIDTH, HEIGHT = 1920, 1080
WARM_UP_FRAMES = 10
TIMEOUT_S = 120

PROTOCOL = """\
name: drawing
dither: {dither}
keys: {{left: left, right: right}}
items:
  test: {item}
trials:
  plain:
    - {{name: wait, duration: 5 frames}}
    - {{name: test, duration: {frames} frames, stimulus: true, show: [test]}}
    - {{name: response, duration: 5 frames, until: response}}
sessions:
  - {{name: only, conditions: {{clip: [a, b, c]}}, trials: 6, order: sequential, make_up: false}}
"""
ITEMS = {
    "dots": "{dot_field: {count: COUNT, coherence: 0.5, speed: 180 px, dot_size: 3 px},"
    " size: 800 px, luminance: 1}",
    "gabors": "{gabor: {contrast: 0.05, wavelength: 16 px, sigma: 10.667 px,"
    " orientation: '${37 * index}', phase: '${24 * frame}'}, size: 64 px,"
    " array: {count: COUNT, layout: random, size: 1000 px}}",
}
MOVIE = "{sequence: {images: SET, where: {clip: $clip}, duration: 1 frame}}"
MOVIE_FRAMES = 60


@dataclass(frozen=True)
class Case:
    stimulus: str
    count: int


CASES = [Case("dots", 2000), Case("dots", 10000), Case("gabors", 200), Case("gabors", 2000)]


def build_run_command(item: str, frames: int, dither: bool = False) -> list[str]:
    protocol = WORK_DIRECTORY / "drawing.yaml"
    protocol.write_text(PROTOCOL.format(item=item, frames=frames, dither=str(dither).lower()))
    arguments = ["run", str(protocol), "--observer", f"bench-{time.time_ns()}", "--new"]
    return [TACHISTO, *arguments, "--skip-intro", "--override", "load,protocol", *STUDY]


def build_tachisto_command(case: Case, dither: bool = False) -> list[str]:
    return build_run_command(ITEMS[case.stimulus].replace("COUNT", str(case.count)), 1200, dither)


PSYCHOPY = [str(ROOT / ".venv-bench/bin/python"), str(ROOT / "bench/drawing_psychopy.py")]
PROGRAMS: dict[str, Callable[[Case], list[str]]] = {
    "Tachisto": build_tachisto_command,
    "Tachisto, dithered": lambda case: build_tachisto_command(case, dither=True),
    "Psychtoolbox": lambda _: ["octave-cli", str(ROOT / "bench/drawing_psychtoolbox.m")],
    "PsychoPy": lambda _: PSYCHOPY,
}


def run_tachisto(*arguments: str) -> None:
    subprocess.run([TACHISTO, *arguments, *STUDY], check=True, capture_output=True)


def make_study() -> None:
    shutil.rmtree(WORK_DIRECTORY, ignore_errors=True)
    WORK_DIRECTORY.mkdir(parents=True)
    readings = WORK_DIRECTORY / "crt.csv"
    readings.write_text("".join(f"{i / 32},{1 + 99 * (i / 32) ** 2.2}\n" for i in [*range(33)] * 2))
    run_tachisto("calibrate", "fit", str(readings))


def read_frame_times() -> NDArray[np.float64]:
    """[frame, wall-clock or CPU], in milliseconds."""
    lines = FRAME_LOG.read_text().split("\n")[:-1]
    return np.array([line.split() for line in lines], float).reshape(-1, 2) / 1e6


class TimedProgram:
    """A program on the screen, with tests/support/frame_timer.c loaded."""

    def __init__(self, screen: Screen, process: subprocess.Popen[str]) -> None:
        self.screen, self.process = screen, process

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + TIMEOUT_S
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the program ended or timed out:\n{PROGRAM_LOG.read_text()}")
            time.sleep(0.1)

    def wait_for_frames(self, count: int) -> NDArray[np.float64]:
        first = len(read_frame_times())
        self.wait_until(lambda: len(read_frame_times()) >= first + count)
        return read_frame_times()[first : first + count]

    def wait_for_stimulus(self) -> None:
        """Until the middle of the screen varies by more than dither, and after the warm-up."""
        self.wait_for_frames(1)
        self.wait_until(lambda: np.ptp(self.screen.words[400:680, 800:1120] & 255) > 3)
        self.wait_for_frames(WARM_UP_FRAMES)


@contextlib.contextmanager
def start_stimulus(
    screen: Screen, command: list[str], case: Case | None = None
) -> Iterator[TimedProgram]:
    preloads = (f"{BUILD}/tests/support/{name}.so" for name in ("frame_timer", "fakevsync"))
    env = ENV | {"DISPLAY": screen.name, "LD_PRELOAD": " ".join(preloads), "FAKEVSYNC_HZ": "60"}
    env |= {"FRAME_TIMER_LOG": str(FRAME_LOG)}
    if case:
        env |= {"PEER_STIMULUS": case.stimulus, "PEER_COUNT": str(case.count)}
    env.pop("WAYLAND_DISPLAY", None)
    FRAME_LOG.write_text("")
    with PROGRAM_LOG.open("w") as log, run_process_group(command, env, log.fileno()) as process:
        program = TimedProgram(screen, process)
        program.wait_for_stimulus()
        yield program


def time_frames(screen: Screen, name: str, case: Case, frame_count: int) -> NDArray[np.float64]:
    """Also saves the last frame, to show that the programs draw the same thing."""
    with start_stimulus(screen, PROGRAMS[name](case), case) as program:
        times = program.wait_for_frames(frame_count)
        picture = Image.fromarray((np.array(screen.words) & 255).astype(np.uint8))
    picture.save(WORK_DIRECTORY / f"{name} {case.count} {case.stimulus}.png", compress_level=1)
    return times


def compare(screen: Screen, options: argparse.Namespace) -> None:
    """The programs take turns, so that a change in the machine's speed affects them alike."""
    print_row("Frame time, ms (CPU time)", *options.programs, "Ratio", header=True)
    for case in (CASES[index] for index in options.cases):
        rounds = [
            [time_frames(screen, name, case, options.frames) for name in options.programs]
            for _ in range(options.rounds)
        ]
        medians = dict(zip(options.programs, np.median(rounds, (0, 2)), strict=True))
        peers = [wall for name, (wall, _) in medians.items() if not name.startswith("Tachisto")]
        ratio = medians["Tachisto"][0] / min(peers) if peers and "Tachisto" in medians else np.nan
        cells = (f"{wall:.1f} ({cpu:.1f})" for wall, cpu in medians.values())
        print_row(f"{case.count} {case.stimulus}", *cells, f"{ratio:.2f}")


def processor_time(screen: Screen, options: argparse.Namespace) -> None:
    """Samples Tachisto while the stimulus is up. Its share of the samples scales the CPU time."""
    print_row(
        "CPU time a frame, ms", "Tachisto's code", "With libm, muParser, GLib and SDL", header=True
    )
    samples = str(WORK_DIRECTORY / "perf.data")
    record = ["perf", "record", "-q", "-e", "cpu-clock", "-c", "100000", "-o", samples]
    report = ["perf", "report", "-i", samples, "-n", "--sort", "dso", "--stdio"]
    for case in (CASES[index] for index in options.cases):
        with start_stimulus(screen, build_tachisto_command(case)) as program:
            cpu_ms = program.wait_for_frames(100)[:, 1].mean()
            subprocess.run([*record, "-p", str(program.process.pid), "sleep", "5"], check=True)
        lines = subprocess.run(report, check=True, capture_output=True, text=True).stdout
        counts = {name: int(count) for count, name in re.findall(r"%\s+(\d+)\s+(.*\S)", lines)}
        shares = (
            sum(count for name, count in counts.items() if re.match(pattern, name))
            / sum(counts.values())
            for pattern in ("tachisto", r"tachisto|lib(m\.|muparser|glib|SDL|epoxy)")
        )
        print_row(f"{case.count} {case.stimulus}", *(f"{cpu_ms * share:.3f}" for share in shares))


def import_movies(name: str, channel_count: int) -> None:
    """Three clips of drifting noise, in 8 bits."""
    directory = WORK_DIRECTORY / name
    directory.mkdir()
    noise = np.random.default_rng(0).normal(size=(HEIGHT, WIDTH, channel_count)).astype("f4")
    picture = (128 + 150 * gaussian_filter(noise, (2, 2, 0))).clip(0, 255).astype(np.uint8)
    rows = ["file,clip"]
    for index in range(3 * MOVIE_FRAMES):
        Image.fromarray(np.roll(picture, index, 1).squeeze()).save(directory / f"{index}.bmp")
        rows.append(f"{index}.bmp,{'abc'[index // MOVIE_FRAMES]}")
    (directory / "manifest.csv").write_text("\n".join(rows))
    run_tachisto("stimuli", "import", str(directory), "--name", name, "--encoding", "linear")
    shutil.rmtree(directory)


def movies(screen: Screen, options: argparse.Namespace) -> None:
    """A trial is loaded between two frames, so the longest frames are the loads."""
    print_row(f"{MOVIE_FRAMES} images of {WIDTH} x {HEIGHT}", "Load, ms", header=True)
    for name in options.movies:
        import_movies(name, 1 if name == "gray" else 3)
        command = build_run_command(MOVIE.replace("SET", name), MOVIE_FRAMES)
        with start_stimulus(screen, command) as program:
            first = len(read_frame_times())
            program.process.wait(TIMEOUT_S)
        loads = np.sort(read_frame_times()[first:, 0])[-4:]
        print_row(name, f"{np.median(loads):.0f}")


def main() -> None:
    parts = {part.__name__: part for part in (compare, processor_time, movies)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument(
        "--cases", nargs="+", type=int, default=range(len(CASES)), help="indices of rows"
    )
    parser.add_argument("--movies", nargs="+", choices=["gray", "color"], default=["gray", "color"])
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    make_study()
    with contextlib.closing(Screen(WIDTH, HEIGHT)) as screen:
        for name in options.parts:
            parts[name](screen, options)
            print()


if __name__ == "__main__":
    main()
