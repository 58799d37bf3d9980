"""Runs the examples of each page of the manual in order, from an empty directory.

Hardware is emulated, and long jobs are shortened by options that are appended to their commands.
"""

import json
import re
import shutil
import signal
import subprocess
import sys
import wave
from importlib.util import find_spec

import numpy as np
import pytest

from support.cli import PROTOCOL, ROOT, replace_all
from support.color_monitors import ColorMonitor
from support.manual import PAGES, complete_protocol, read_blocks, split_commands
from support.networks import FIXTURES, make_dead_leaves, make_random_weights, write_tensors
from support.photometers import Ls100, Pr655
from support.queues import FakeQueue
from support.screen import wait_until
from support.studies import CONDITIONS, delete_trials, load_stored_study
from support.synthesis import make_cifar_records, write_image

GEOMETRY = "width: 400 mm\nheight: 300 mm\ndistance: 57 cm\n"
# By a regular expression for the start of the command line.
EXTRA_OPTIONS = {
    "calibrate all": "--level-count 5 --repeats 1",
    "check": "--unattended --seconds 1",
    "demo": "--trials 1",
    "erase-keys|withdraw": "--yes",
    "gan evaluate": "--critic-steps 1",
    "gan sweep": "--widths 2,4,6,8 --cycles 1 --critic-steps 1",
    "gan train": "--width 2 --cycles 1",
    "ica gabors --synthetic": "--synthetic 10",
    "ica learn": "--scale 1 --side 5 --dimensions 8 --patches 400",
    "model fit": "--method sgd --epochs 2",
    r"model fit --observer s1$": "--models energy,feature-norm",
    "model fit --observer r1": "--scales 1",
    "naturalness": "--patches 100 --epochs 1",
    "stimuli embed": "--exemplars 1 --steps 1",
    "stimuli (textures|spectra)": "--count 2",
    r"stimuli optimize --observer s1$": "--models energy",
    "stimuli optimize.*--controversial": "--models energy,feature-norm --count 20",
}
# These install software or run benchmarks, so only their syntax and paths are
# checked. tools/test-clean runs the README's.
UNTESTED_PROGRAM = re.compile(r"sudo|pip|export|python3|(tools|bench)/.*|[A-Z_]+=.*")
DISPLAY_COMMANDS = ("run", "demo", "check", "displays")
PHOTOMETERS = {"ls100": Ls100, "pr670": Pr655}
READERS = {
    "python": [sys.executable if find_spec("pandas") else "pandas", "-c"],
    "r": ["Rscript", "-e"],
    "matlab": ["octave-cli", "--eval"],
}


def write_files_beside_protocol(cli):
    for name in ("face.png", "posture.png"):
        write_image(cli, name, np.arange(64 * 64).reshape(64, 64) // 16)
    cli.write("sides.csv", "target,x\nleft,-120\nright,120\n")
    with wave.open(str(cli.directory / "red.wav"), "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes((3000 * np.sin(np.arange(4800) / 10)).astype("<i2").tobytes())


def add_image_sets(cli):
    for directory in ("clips/walk", "masks"):
        for index in range(3):
            write_image(cli, f"{directory}/{index}.png", 255 * make_dead_leaves(32, index))
    for name in ("clips", "masks"):
        cli.run("stimuli", "import", name, "--name", name)


def add_observers(cli):
    """o1 has finished one session, o2 has an unfinished one, and o3 is in another study."""
    path = cli.write("p.yaml", replace_all(CONDITIONS, "trials: 4", "trials: 40"))
    for observer, study in (("o1", "study"), ("o2", "study"), ("o3", "rig-b")):
        cli.run("simulate", path, "--observer", observer, "--study", study)
    delete_trials(cli, "session_id = 2 AND trial > 20")


def shorten_protocols(cli):
    """A file in the working directory takes precedence over the shipped protocol of its name."""
    for name, changes in {
        "arcs": ("trials: 400", "trials: 64", "count: 8", "count: 4"),
        "reverse-correlation": ("trials: 600", "trials: 80"),
    }.items():
        cli.write(name, replace_all((ROOT / f"protocols/{name}.yaml").read_text(), *changes))


def add_arc_stimuli(cli):
    """The sets that `--yes` would generate, with 1 optimization step instead of 100."""
    cli.run("stimuli", "embed", "--name", "embedded", "--exemplars", 16, "--steps", 1)
    cli.run("stimuli", "masks", "--name", "masks", "--count", 8)


def add_image_trials(cli):
    targets = ("left", "right", "top", "bottom")
    cli.add_stimulus_set(count=240, targets=targets)
    keys = ("right: right", "right: right, top: up, bottom: down")
    path = cli.write("p.yaml", replace_all(PROTOCOL, *keys, "trials: 4", "trials: 240"))
    cli.run("simulate", path, "--observer", "o1", "--model", "blind")


def write_natural_images(cli):
    cli.write("cifar-10-batches-bin/data_batch_1.bin", make_cifar_records(200, 0).tobytes())
    for index in range(2):
        scene = 255 * make_dead_leaves(128, index)
        write_image(cli, f"images/left{index}.png", scene[:, 1:])
        write_image(cli, f"images/right{index}.png", scene[:, :-1])


def set_up_rig(cli):
    cli.write("tachisto/rig.yaml", GEOMETRY)
    cli.calibrate()


# What each page assumes that its reader has.
PREREQUISITES = {
    "arcs": [shorten_protocols, add_arc_stimuli],
    "clusters": [write_natural_images, add_image_trials],
    "data": [lambda cli: cli.run("simulate", "demo", "--observer", "sim", "--model", "blind")],
    "generator": [write_natural_images],
    "ica": [write_natural_images],
    "items": [add_image_sets],
    "naturalness": [write_natural_images],
    "model-comparison": [shorten_protocols, add_arc_stimuli],
    "models": [shorten_protocols, add_arc_stimuli],
    "report": [add_observers],
    "sessions": [set_up_rig],
    "stereo": [lambda cli: cli.write("tachisto/rig.yaml", GEOMETRY + "stereo: side-by-side\n")],
    "stimuli": [lambda cli: cli.make_images("photos", 24)],
    "study": [add_observers],
    "upgrading": [lambda cli: load_stored_study(cli, 2)],
}


class PageRunner:
    def __init__(self, request, cli):
        self.request, self.cli = request, cli
        self.protocol_count = 0

    def run_page(self, page):
        write_files_beside_protocol(self.cli)
        for prepare in PREREQUISITES.get(page, []):
            prepare(self.cli)
        blocks = read_blocks(page)
        for block in blocks:
            if block.file_name:
                self.cli.write(block.file_name, block.text)
        for block in blocks:
            if block.language == "sh":
                subprocess.run(["bash", "-n"], input=block.text, text=True, check=True)
                for words in split_commands(block.text):
                    self.run_line(words)
            elif block.language == "yaml":
                self.run_yaml(block)
            elif block.language == "sql":
                self.cli.sql(block.text)
            else:
                is_run_elsewhere = page == "data" and block.language in READERS
                assert block.file_name or is_run_elsewhere or block.language == "text", block

    def run_yaml(self, block):
        cli = self.cli
        if block.file_name == "rig.yaml":
            rig, protocol = (
                cli.write("example-rig.yaml", block.text),
                cli.write("r.yaml", CONDITIONS),
            )
            cli.run("protocol", "check", protocol, "--rig", rig)
            return
        self.protocol_count += 1
        study = f"example-{self.protocol_count}"
        if (cli.directory / "study/study.sqlite").exists():
            cli.run("backup", study)
        path = block.file_name or cli.write(f"{study}.yaml", complete_protocol(block.text))
        options = ("--observer", "example", "--study", study)
        sessions = cli.json("simulate", path, *options)["sessions"]
        assert all(session["valid"] > 0 for session in sessions), block.text
        if "analyses:" in block.text:
            analyses = cli.json("report", *options)["analyses"]
            assert [each["error"] for each in analyses if "error" in each] == []

    def run_line(self, words):
        program, *arguments = words
        if program == "mkdir":
            subprocess.run(words, cwd=self.cli.directory, check=True)
        elif program == "curl":
            shapes = json.loads(str(np.load(FIXTURES / "models.npz")["resnet18/shapes"]))
            write_tensors(self.cli.directory / arguments[-1], make_random_weights(shapes))
        elif program == "tachisto" and arguments[-2:-1] == [">"]:
            self.cli.write(arguments[-1], self.cli.output(*arguments[:-2]))
        elif program == "tachisto":
            self.run_command(arguments)
        else:
            assert UNTESTED_PROGRAM.fullmatch(program), words
            for path in re.findall(r"\b(?:tools|bench)/[\w.-]+", " ".join(words)):
                assert (ROOT / path).exists(), words

    def run_command(self, arguments):
        cli = self.cli
        line, name = " ".join(arguments), arguments[0]
        for pattern, options in EXTRA_OPTIONS.items():
            if re.match(pattern, line):
                arguments = [*arguments, *options.split()]
        if name in DISPLAY_COMMANDS or {"--photometer", "--live"} & set(arguments):
            self.request.getfixturevalue("screen")
        if "--photometer" in arguments:
            self.run_with_photometer(arguments)
        elif name == "run":
            self.run_until(arguments, lambda: self.press_keys_until_trial(arguments))
        elif name == "demo":
            cli.start(*arguments).press_until_exit("space", "left")
        elif name == "check":
            # An uncalibrated display fails the check, which is not an error of the command.
            assert "error" not in cli.json(*arguments, status=1)
        elif "--watch" in arguments:
            report = cli.directory / "study/report.html"
            report.unlink(missing_ok=True)
            self.run_until(arguments, report.exists)
        elif "--live" in arguments:
            self.run_until(arguments, lambda: cli.screen.frame().any())
        elif "--slurm" in arguments:
            FakeQueue(cli)
            cli.run(*arguments)
            shutil.rmtree(cli.directory / "queue")
        else:
            cli.run(*arguments)

    def press_keys_until_trial(self, arguments):
        self.cli.screen.press("space", "left")
        observer = arguments[arguments.index("--observer") + 1]
        return self.cli.count(f"trial_log WHERE observer = '{observer}' AND valid")

    def run_until(self, arguments, condition):
        running = self.cli.start(*arguments)
        wait_until(
            lambda: condition() or running.process.poll() is not None, arguments, interval_s=0.1
        )
        assert running.process.poll() is None, running.read_stderr()
        running.process.send_signal(signal.SIGINT)
        running.finish()

    def run_with_photometer(self, arguments):
        screen = self.cli.screen
        monitor = ColorMonitor(screen=screen)
        eye = arguments[arguments.index("--eye") + 1] if "--eye" in arguments else "both"
        x = {"left": 1, "both": 2, "right": 3}[eye] * screen.width // 4
        emulator = PHOTOMETERS[arguments[arguments.index("--photometer") + 1]]
        with emulator(lambda: monitor.measure(monitor.read_drive(x, screen.height // 2))) as device:
            self.cli.run(*arguments, "--port", device.path, "--settle", 0, "--skip-intro")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p not in ("tutorial", "data") and read_blocks(p)]
)
def test_the_examples_of_a_page_run(request, cli, page):
    PageRunner(request, cli).run_page(page)


def test_the_tutorial_recovers_the_simulated_thresholds(request, cli):
    PageRunner(request, cli).run_page("tutorial")
    (analysis,) = cli.json("report", "--observer", "sim")["analyses"]
    fits = {
        float(row["condition"]["wavelength"]): row["threshold"] for row in analysis["observers"]
    }
    for wavelength, expected in ((8, 0.03), (32, 0.01)):
        assert fits[wavelength]["low"] < expected < fits[wavelength]["high"] < 2 * expected
    assert len((cli.directory / "sim.csv").read_text().splitlines()) == 201


@pytest.mark.parametrize("language", READERS)
def test_exports_load_in_other_languages(request, cli, language):
    reader = READERS[language]
    PageRunner(request, cli).run_page("data")
    if not shutil.which(reader[0]):
        pytest.skip(f"there is no {reader[0]}")
    rows = cli.export("--observer", "sim")
    accuracy = np.mean([int(r["correct"]) for r in rows if r["target"] == "left" and r["response"]])
    (block,) = read_blocks("data", language)
    stdout = subprocess.check_output([*reader, block.text], cwd=cli.directory, text=True)
    found = re.search(r"^\s*([\d.]+)" if language == "matlab" else r"left +([\d.]+)", stdout)
    assert float(found[1]) == pytest.approx(accuracy, abs=1e-3)
    assert language == "r" or re.search(rf"{len(rows)},? +32,? +32", stdout)
