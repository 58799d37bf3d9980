"""Times the commands on studies of several sizes, to show any that grows faster than its job.

Size 1 is the paper's 134,400 stimuli with 10 observers. Size 10 needs 20 GB of temporary space.

Usage: PYTHONPATH=tests python3 bench/sweep.py [SIZE...]     (default: 0.1 1 10)
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from support.cli import BUILD, Cli
from support.screen import Screen, wait_until

# In order, since later ones use what earlier ones made. Counts in braces grow with the size.
COMMANDS = """
stimuli embed --name embedded --exemplars {exemplars} --steps 0
stimuli masks --name masks --count {few}
stimuli list
stimuli sheet embedded --out sheet.png
stimuli levels embedded
stimuli export masks --out images
stimuli import images --name again
stimuli remove again
stimuli spectra images --name spectra --count {few}
stimuli textures images --name textures --count {few} --steps 10
gan train images --out small --width 8 --cycles 5
gan evaluate images small --critic-steps 5
ica gabors patches.npy --out gabors.csv
protocol check arcs
preview arcs
OBSERVERS
simulate arcs --observer last
RUN
model fit --observer last
stimuli optimize --observer last
stimuli optimize --observer last --controversial
status
note Sneezed --observer last
exclude --observer last --session 4 --trial 1-9 --reason Sneezed
replay --observer last --session 4 --trial 20 --out frames
report --observer last
report --simulated --out all.html
export --all --out trials.csv
export --all --format npz --out trials.npz
export --all --format mat --out trials.mat
export --all --format bids --out bids
export --observer last --format flips --out flips.csv
verify
backup copy
merge copy --study merged
withdraw --observer last --yes
"""


def measure_command(directory: Path, command: str) -> str:
    start = time.perf_counter()
    with open(directory / "stderr.txt", "w") as stderr:
        # GNU time, because a child of this process would inherit its peak.
        arguments = ["time", "-f", "%M", BUILD / "tachisto", *shlex.split(command)]
        result = subprocess.run(arguments, cwd=directory, stdout=subprocess.DEVNULL, stderr=stderr)
    lines = (directory / "stderr.txt").read_text().splitlines()
    if result.returncode:
        raise SystemExit("\n".join([command, *lines]))
    return f"{time.perf_counter() - start:.2f} s, {int(lines[-1]) / 1024:.0f} MiB"


def measure_first_trial(cli: Cli) -> str:
    """From the command to a new observer's first trial, on a virtual display."""
    screen = Screen()
    cli.env["DISPLAY"] = screen.name
    cli.calibrate()
    sessions = cli.count("sessions")
    start = time.perf_counter()
    process = cli.start("run", "arcs", "--observer", "person", "--new", "--skip-intro")
    wait_until(lambda: cli.sql(f"SELECT 1 FROM trials WHERE session_id > {sessions}"), "a trial")
    seconds = time.perf_counter() - start
    status = Path(f"/proc/{process.process.pid}/status").read_text()
    cli.stop_all()
    screen.close()
    return f"{seconds:.2f} s, {int(status.split('VmHWM:')[1].split()[0]) / 1024:.0f} MiB"


def measure_size(size: float, directory: Path, table: dict[str, list[str]]) -> None:
    counts = {"exemplars": round(4200 * size), "few": round(1000 * size)}
    np.save(
        directory / "patches.npy", np.random.default_rng(0).normal(size=(counts["few"], 25, 25))
    )
    for command in COMMANDS.strip().splitlines():
        if command == "OBSERVERS":
            for number in range(1, round(10 * size)):
                measure_command(directory, f"simulate arcs --observer s{number} --model blind")
        elif command == "RUN":
            table["run arcs, to its first trial"].append(measure_first_trial(Cli(directory)))
        else:
            table[command].append(measure_command(directory, command.format(**counts)))
            print(size, command, table[command][-1], file=sys.stderr, flush=True)


def main() -> None:
    sizes = [float(argument) for argument in sys.argv[1:]] or [0.1, 1, 10]
    table: dict[str, list[str]] = defaultdict(list)
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    for size in sizes:
        with tempfile.TemporaryDirectory() as directory:
            measure_size(size, Path(directory), table)
    print("| Command |", " | ".join(f"Size {size:g}" for size in sizes), "|")
    print("|---|" + "---|" * len(sizes))
    for command, cells in table.items():
        print(f"| `{command}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
