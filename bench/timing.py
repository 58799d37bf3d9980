"""Times Tachisto, Psychtoolbox and PsychoPy from outside, and prints Markdown tables."""

import argparse
import contextlib
import os
import re
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from outside import BUILD, ROOT, Conditions, Observation, Row, observe_program, parse_rows
from support.audio import SoundCard
from support.cli import Cli
from support.lsl import LslNetwork
from support.photometers import Port

WORK_DIRECTORY = BUILD / "bench"
STUDY = ["--study", str(WORK_DIRECTORY / "study")]
TACHISTO = str(BUILD / "tachisto")
STIMULUS_COUNT = 134_400
MISTIMED_MS = 2
# A private home keeps the peers' preferences, and the user's rig file, out of it.
ENV = os.environ | {"HOME": str(WORK_DIRECTORY), "XDG_CONFIG_HOME": str(WORK_DIRECTORY)}

Runner = Callable[[Conditions], tuple[Observation, list[Row]]]


def run_command(*arguments: str) -> str:
    result = subprocess.run(
        [TACHISTO, *arguments, *STUDY], check=True, capture_output=True, text=True
    )
    return result.stdout


def make_study() -> None:
    """As many stimuli as the paper had. They are noise, which loads no faster than arcs."""
    if (WORK_DIRECTORY / "ready").exists():
        return
    directory = WORK_DIRECTORY / "images"
    directory.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    rows = ["file,target"]
    for i in range(STIMULUS_COUNT):
        Image.fromarray(rng.integers(0, 256, (32, 32), np.uint8)).save(directory / f"{i}.png")
        rows.append(f"{i}.png,{('left', 'right', 'top', 'bottom')[i % 4]}")
    (directory / "manifest.csv").write_text("\n".join(rows))
    started = time.monotonic()
    run_command("stimuli", "import", str(directory), "--name", "embedded")
    print(f"Importing {STIMULUS_COUNT} stimuli took {time.monotonic() - started:.1f} s.\n")
    run_command("stimuli", "import", str(ROOT / "stimuli/demo-masks"), "--name", "masks")
    (WORK_DIRECTORY / "crt.csv").write_text(
        "".join(f"{i / 32},{1 + 99 * (i / 32) ** 2.2}\n" for i in [*range(33)] * 2)
    )
    run_command("calibrate", "fit", str(WORK_DIRECTORY / "crt.csv"))
    (WORK_DIRECTORY / "ready").touch()


def build_run_command(protocol: Path, observer: str) -> list[str]:
    arguments = ["run", str(protocol), "--observer", observer, "--photodiode", "--skip-intro"]
    return [TACHISTO, *arguments, *STUDY]


@contextlib.contextmanager
def attach_peripherals(command: list[str], protocol: Path) -> Iterator[list[str]]:
    """Changes the protocol, and yields the command, for 1,000 Hz gaze with fixation enforced,
    markers to both LSL and a serial port, and a tone with the stimulus."""
    text = protocol.read_text().replace("show: [dot]", "show: [dot], marker: 1")
    text = text.replace("show: [stimulus]", "show: [stimulus, tone], marker: 2, fixation: 40 px")
    text = text.replace("name: bench", "name: bench-peripherals")
    text = text.replace("items:\n", "items:\n  tone: {sound: {frequency: 1000, duration: 50 ms}}\n")
    protocol.write_text(text + "response_marker: 3\n")
    with contextlib.closing(LslNetwork(WORK_DIRECTORY)) as network, Port() as port:
        port.receive = lambda data: None
        network.start_peer(gaze="eyes", values=[512, 384], markers="events")
        rig = WORK_DIRECTORY / "peripherals.yaml"
        rig.write_text(
            f"gaze: {{calibration: none}}\nmarkers: events\ntrigger: {{port: {port.path}}}\n"
        )
        sound_host = Cli(WORK_DIRECTORY)
        sound_host.env = network.env | {"FAULTS": str(WORK_DIRECTORY)}
        SoundCard(sound_host)
        variables = [f"{name}={value}" for name, value in sound_host.env.items()]
        yield [*network.prefix, "env", *variables, *command, "--rig", str(rig)]


def run_tachisto(
    conditions: Conditions,
    fixation: int = 18,
    wrapper: tuple[str, ...] = (),
    uses_peripherals: bool = False,
) -> tuple[Observation, list[Row]]:
    text = (ROOT / "bench/trial.yaml").read_text().replace("18 frames", f"{fixation} frames")
    protocol = WORK_DIRECTORY / "trial.yaml"
    protocol.write_text(text.replace("trials: 100", f"trials: {max(conditions.trials, 1)}"))
    observer = f"bench-{time.time_ns()}"
    command = [*wrapper, *build_run_command(protocol, observer)]
    with contextlib.ExitStack() as stack:
        if uses_peripherals:
            command = stack.enter_context(attach_peripherals(command, protocol))
        observation = observe_program(command, ENV, conditions, WORK_DIRECTORY / "tachisto.log")
    if not conditions.trials:
        return observation, []
    return observation, parse_rows(run_command("export", "--all", "--observer", observer))


def make_peer_runner(*arguments: str) -> Runner:
    def run(conditions: Conditions) -> tuple[Observation, list[Row]]:
        log = WORK_DIRECTORY / "peer-trials.csv"
        log.write_text("")
        env = ENV | {"PEER_TRIALS": str(conditions.trials), "PEER_LOG": str(log)}
        return observe_program(
            list(arguments), env, conditions, WORK_DIRECTORY / "peer.log"
        ), parse_rows(log.read_text())

    return run


RUNNERS: dict[str, Runner] = {
    "Tachisto": run_tachisto,
    "Tachisto+peripherals": lambda conditions: run_tachisto(conditions, uses_peripherals=True),
    "Psychtoolbox": make_peer_runner("octave-cli", str(ROOT / "bench/peer_psychtoolbox.m")),
    "PsychoPy": make_peer_runner(
        str(ROOT / ".venv-bench/bin/python"), str(ROOT / "bench/peer_psychopy.py")
    ),
}


def print_row(*cells: object, header: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|---" * len(cells) + "|")


def format_mean_sd(values: list[float], mean_format: str) -> str:
    return f"{statistics.mean(values):{mean_format}} ({statistics.stdev(values):.2f})"


TIMING_COLUMNS = (
    "RT error, ms",
    "Worst, ms",
    "Duration, ms",
    "Mistimed",
    "Missed",
    "False voids",
)


def summarize_timing(observation: Observation, logged: list[Row]) -> list[object]:
    """RT errors and durations are those of the trials that the program logged as valid."""
    if not logged or len(logged) != len(observation.trials):
        return [f"failed: {len(observation.trials)} trials seen, {len(logged)} logged"]
    errors, durations, mistimed, false_valid, false_void = [], [], 0, 0, 0
    for measured, row in zip(observation.trials, logged, strict=True):
        duration = (int(measured["offset_ns"]) - int(measured["onset_ns"])) / 1e6
        is_mistimed, valid = abs(duration - 100) > MISTIMED_MS, row["valid"] == "1"
        mistimed += is_mistimed
        false_valid += is_mistimed and valid
        false_void += not is_mistimed and not valid
        if valid and row["response"] == measured["key"]:
            errors.append(
                float(row["rt_ms"]) - (int(measured["key_ns"]) - int(measured["onset_ns"])) / 1e6
            )
            durations.append(duration)
    worst = f"{max(map(abs, errors)):.2f}"
    return [
        format_mean_sd(errors, "+.2f"),
        worst,
        format_mean_sd(durations, ".2f"),
        mistimed,
        false_valid,
        false_void,
    ]


def compare(options: argparse.Namespace) -> None:
    print_row("Condition", "Program", *TIMING_COLUMNS, "Peak MiB", header=True)
    for label, conditions in (
        ("idle", Conditions(options.trials)),
        ("loaded", Conditions(options.trials, loaded=True)),
        ("loaded, stalled", Conditions(options.trials, loaded=True, stalled=True)),
    ):
        for name in options.programs:
            observation, logged = RUNNERS[name](conditions)
            print_row(
                label, name, *summarize_timing(observation, logged), f"{observation.peak_mib:.0f}"
            )


def start_up(options: argparse.Namespace) -> None:
    def make_runner(arguments: list[str]) -> Runner:
        return lambda conditions: (
            observe_program(arguments, ENV, conditions, WORK_DIRECTORY / "tachisto.log"),
            [],
        )

    runners = {name: RUNNERS[name] for name in options.programs}
    runners["tachisto run arcs"] = make_runner(
        build_run_command(ROOT / "protocols/arcs.yaml", "new")
    )
    runners["tachisto demo"] = make_runner([TACHISTO, "demo", *STUDY])
    print_row("Program", "First frame, s (median of 7)", header=True)
    for name, run in runners.items():
        print_row(
            name, f"{statistics.median(run(Conditions(0))[0].first_frame_s for _ in range(7)):.3f}"
        )


def stress(options: argparse.Namespace) -> None:
    conditions = Conditions(options.presses, loaded=True, stalled=True, key_ms=(10, 150))
    observation, logged = run_tachisto(conditions, fixation=4)
    with sqlite3.connect(WORK_DIRECTORY / "study/study.sqlite") as database:
        presses = database.execute(
            "SELECT key FROM keys WHERE session_id = (SELECT max(id) FROM sessions)"
            " AND role != 'release' ORDER BY trial, position"
        ).fetchall()
    matched = sum(
        key == measured["key"]
        for (key,), measured in zip(presses, observation.trials, strict=False)
    )
    print_row("Presses", "Logged", *TIMING_COLUMNS, header=True)
    print_row(len(observation.trials), matched, *summarize_timing(observation, logged))


def processor_time(options: argparse.Namespace) -> None:
    """Samples the program every 0.1 ms of CPU time, start-up included."""
    samples = str(WORK_DIRECTORY / "perf.data")
    record = ("perf", "record", "-q", "-e", "cpu-clock", "-c", "100000", "-o", samples)
    run_tachisto(Conditions(options.trials), wrapper=record)
    report = ["perf", "report", "-i", samples, "-n", "--sort", "dso", "--stdio"]
    lines = subprocess.run(report, check=True, capture_output=True, text=True).stdout
    counts = {name: int(count) for count, name in re.findall(r"%\s+(\d+)\s+(.*\S)", lines)}
    with sqlite3.connect(WORK_DIRECTORY / "study/study.sqlite") as database:
        query = "SELECT count(*) FROM flips WHERE session_id = (SELECT max(id) FROM sessions)"
        (frames,) = database.execute(query).fetchone()
    own_libraries = re.compile("tachisto|sqlite|glib|SDL|epoxy|jansson")
    print_row("CPU time a frame", "ms", header=True)
    for name, count in (
        ("Tachisto's code", counts.get("tachisto", 0)),
        (
            "With SDL, GLib and SQLite",
            sum(n for dso, n in counts.items() if own_libraries.search(dso)),
        ),
        ("With the software renderer and the kernel", sum(counts.values())),
    ):
        print_row(name, f"{0.1 * count / frames:.3f}")


def main() -> None:
    parts = {part.__name__: part for part in (start_up, compare, stress, processor_time)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--programs", nargs="+", choices=RUNNERS, default=list(RUNNERS))
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--presses", type=int, default=2000)
    options = parser.parse_args()
    make_study()
    for name in options.parts:
        parts[name](options)
        print()


if __name__ == "__main__":
    main()
