"""Times each offline command beside what a user would run instead, and prints a Markdown table.

Tachisto is timed as a whole command, from its start to its exit, unless a row says "alone". Each
peer is timed in its fastest form, without start-up, compilation and reading of data. Each job
imports only its own peers, so that a single job starts quickly.
"""

import argparse
import csv
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

import peer_forms
from peer_forms import PeerTime
from support import networks

BUILD = Path(__file__).resolve().parents[1] / "build"
NETWORK_NAMES = ("resnet18", "resnet50", "vgg11", "vgg19")

BFLOAT16_SETTINGS = [False, True] if peer_forms.HAS_BFLOAT16 else [False]


class Row(NamedTuple):
    job: str
    seconds: float
    peer: PeerTime
    check: str = ""


def round_significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def format_row(row: Row) -> str:
    """The ratio is of the rounded times, so that it follows from them."""
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next((u for u in units if row.seconds >= 0.1 * u[0]), units[-1])
    own, peer = (round_significant(t / scale, 3) for t in (row.seconds, row.peer.seconds))
    ratio = f"{peer / own:.1f}" if peer < 10 * own else f"{peer / own:.0f}"
    cells = [row.job, row.peer.name, f"{own:,g} {unit}", f"{peer:,g} {unit}", ratio, row.check]
    return f"| {' | '.join(cells)} |"


class Benchmark:
    def __init__(self, directory: Path, options: argparse.Namespace) -> None:
        self.directory, self.options, self.stderr = directory, options, ""

    def run(self, *arguments: object) -> tuple[float, Any]:
        """The seconds that a command took, and its summary."""
        start = time.perf_counter()
        command = [str(argument) for argument in (BUILD / "tachisto", *arguments, "--json")]
        result = subprocess.run(command, cwd=self.directory, capture_output=True, text=True)
        if result.returncode:
            raise SystemExit(result.stderr)
        self.stderr = result.stderr
        return time.perf_counter() - start, json.loads(result.stdout)

    def get_observer_trials(self) -> tuple[Any, Any]:
        """A simulated observer's images and responses, in the order of the fit's split."""
        import offline_peers as peers

        if not (self.directory / "weights").exists():
            self.run("simulate", "arcs", "--observer", "s1", "--yes")
            self.run("model", "fit", "--observer", "s1", "--out", "weights")
        return peers.read_fitted_trials(self.directory / "study/study.sqlite")

    def write_dead_leaves(self, name: str, count: int) -> Any:
        """Returns the images' 8-bit levels."""
        (self.directory / name).mkdir()
        images = np.round([255 * networks.make_dead_leaves(32, i) for i in range(count)]).astype(
            "u1"
        )
        for index, levels in enumerate(images):
            Image.fromarray(levels).save(self.directory / f"{name}/{index}.png")
        return images


def time_gan(benchmark: Benchmark) -> Iterator[Row]:
    import offline_peers as peers

    records = np.random.default_rng(0).integers(0, 256, (1000, 3073), "u1")
    records[:, 0] = 0
    (benchmark.directory / "noise.bin").write_bytes(records.tobytes())
    result = benchmark.run("gan", "train", "noise.bin", "--out", "g", "--cycles", 25)[1]
    for bf16 in BFLOAT16_SETTINGS:
        yield Row("A GAN cycle, N = 90", result["seconds_per_cycle"], peers.time_gan(bf16))


def time_embed(benchmark: Benchmark) -> Iterator[Row]:
    import offline_peers as peers

    seconds, result = benchmark.run("stimuli", "embed", "--name", "embedded", "--exemplars", 138)
    check = f"Mean error {result['mean_error']:.2f}"
    yield Row(
        "Embedding, a latent step", seconds / result["added"] / 100, peers.time_embed(), check
    )


def add_peer_times(times: list[PeerTime]) -> PeerTime:
    names = " or ".join(sorted({t.name for t in times}))
    return PeerTime(sum(t.seconds for t in times), names, sum(t.result for t in times))


def time_fit(benchmark: Benchmark) -> Iterator[Row]:
    import offline_peers as peers

    images, responses = benchmark.get_observer_trials()
    epochs = benchmark.options.epochs
    arguments = ["model", "fit", "--observer", "s1", "--epochs", epochs, "--patience", epochs]
    # The paper's SGD, as in the peer.
    seconds, result = benchmark.run(*arguments, "--cnn-rate", 0.001, "--cnn-decay", 0)
    times = {name: peers.time_fit(name, images, responses, epochs) for name in result["models"]}
    yield Row(
        f"Fitting all seven models, {epochs} epochs", seconds, add_peer_times([*times.values()])
    )
    for name in ("energy", "cnn"):
        model, peer = result["models"][name], times[name]
        yield Row(
            f"An epoch alone, of `{name}`",
            model["seconds"] / epochs,
            peer._replace(seconds=peer.seconds / epochs),
            f"Test accuracy {model['test_accuracy']:.2f} and {peer.result:.2f}",
        )


def time_optimize(benchmark: Benchmark) -> Iterator[Row]:
    import offline_peers as peers

    benchmark.get_observer_trials()
    # The job `fit` stores fits of fewer epochs than those in `weights`.
    benchmark.run("model", "fit", "--observer", "s1")
    seconds, result = benchmark.run("stimuli", "optimize", "--observer", "s1")
    paths = [benchmark.directory / f"weights/{name}.safetensors" for name in result["models"]]
    peer = add_peer_times([peers.time_optimize(path) for path in paths])
    check = f"{result['count']:,} and {peer.result:,} are within 0.01"
    yield Row("2,560 optimised stimuli", seconds, peer, check)


def time_features(benchmark: Benchmark, name: str) -> float:
    """Seconds for an image of the set `scenes`."""
    fit = ["model", "fit", "--set", "scenes", "--epochs", 1]
    benchmark.run(*fit, "--models", name, "--networks", "networks")
    match = re.search(r"features of (\d+) images in ([\d.]+) s", benchmark.stderr)
    assert match
    return float(match[2]) / int(match[1])


def time_pretrained(benchmark: Benchmark) -> Iterator[Row]:
    import peer_features

    count, locations = 384, ("left", "right", "top", "bottom")
    images = benchmark.write_dead_leaves("scenes", count)
    manifest = "".join(f"{i}.png,{locations[i % 4]}\n" for i in range(count))
    (benchmark.directory / "scenes/manifest.csv").write_text("file,target\n" + manifest)
    benchmark.run("stimuli", "import", "scenes", "--name", "scenes")
    contrasts = (images[:, None] / 127.5 - 1).astype("f4")
    for name in benchmark.options.models:
        path = benchmark.directory / f"networks/{name}.safetensors"
        network, origin = peer_features.load_network(name, benchmark.options.networks, path)
        seconds = min(time_features(benchmark, name) for _ in range(peer_features.REPETITION_COUNT))
        peer = peer_features.time_features(network, contrasts, benchmark.directory)
        error = peer_features.compute_feature_error(
            name, network, path, contrasts[:8], BUILD / "tests/observer/model_passes"
        )
        check = f"Features differ by {error:.1%}, with {origin}"
        yield Row(f"An image's features alone, `{name}`", seconds, peer, check)


def time_ica(benchmark: Benchmark) -> Iterator[Row]:
    import peer_ica

    stereo = benchmark.options.stereo
    seconds, result = benchmark.run("ica", "learn", stereo, "--out", "ica")
    samples = benchmark.directory / "samples.npy"
    arguments = [BUILD / "tests/ica/cut_patches", stereo, 4, 25, 100000, samples]
    subprocess.run([str(argument) for argument in arguments], check=True)
    filters = np.load(benchmark.directory / "ica/components.npy")
    state = "Converged" if result["converged"] else "Unconverged"
    for name, (peer_seconds, check) in peer_ica.time_ica(np.load(samples), filters).items():
        yield Row("An ICA run", seconds, PeerTime(peer_seconds, name), f"{state}; {check}")


def time_gabor(benchmark: Benchmark) -> Iterator[Row]:
    import stereo_scipy

    count, peer_count = 3000, 300
    patches = np.add(*stereo_scipy.draw_noisy_gabors(count))
    np.save(benchmark.directory / "gabors.npy", patches)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    command = ["ica", "gabors", "gabors.npy", "--out", "fits.csv", "--force", "--threads", 1]
    seconds = statistics.median(benchmark.run(*command)[0] for _ in range(3))
    peer_seconds, peer_r2 = peer_forms.time_call(
        lambda: [stereo_scipy.fit_gabor(patch)[1] for patch in patches[:peer_count]]
    )
    os.sched_setaffinity(0, cores)
    r2 = np.genfromtxt(benchmark.directory / "fits.csv", delimiter=",", names=True)["r2"]
    gain = r2[:peer_count] - peer_r2
    check = (
        f"SciPy's time is scaled from {peer_count}; "
        f"in those, r² is higher in {(gain > 1e-3).sum()} and lower in {(gain < -1e-3).sum()}"
    )
    peer = PeerTime(peer_seconds * count / peer_count, "SciPy")
    yield Row(f"{count:,} noisy synthetic Gabors, on one core", seconds, peer, check)


def time_textures(benchmark: Benchmark) -> Iterator[Row]:
    import offline_peers as peers

    benchmark.write_dead_leaves("leaves", 64)
    seconds, _ = benchmark.run("stimuli", "textures", "leaves", "--name", "textures", "--count", 64)
    benchmark.run("stimuli", "export", "textures", "--out", "textures")
    rows = list(
        csv.DictReader((benchmark.directory / "textures/manifest.csv").read_text().splitlines())
    )
    originals, result = (
        np.array([Image.open(benchmark.directory / directory / row[column]) for row in rows]) / 255
        for directory, column in (("leaves", "original"), ("textures", "file"))
    )
    peer_seconds, reached, goal = peers.time_textures(originals, result, 40)
    check = f"Errors {goal:.2f} and {reached:.2f}, on its scale"
    yield Row("64 textures, to the same error", seconds, PeerTime(peer_seconds, "plenoptic"), check)


def time_classifier(benchmark: Benchmark) -> Iterator[Row]:
    import offline_peers as peers

    benchmark.write_dead_leaves("more-leaves", 256)
    benchmark.run("stimuli", "masks", "--name", "samples", "--count", 256)
    result = benchmark.run("naturalness", "more-leaves", "--set", "samples", "--epochs", 3)[1]
    seconds = result["seconds_per_epoch"] / result["training_patches"]
    for bf16 in BFLOAT16_SETTINGS:
        yield Row("The classifier's training alone, a patch", seconds, peers.time_classifier(bf16))


JOBS: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    job.__name__.removeprefix("time_"): job
    for job in (
        time_gan,
        time_embed,
        time_fit,
        time_optimize,
        time_pretrained,
        time_textures,
        time_classifier,
        time_ica,
        time_gabor,
    )
}


def parse_choices(choices: tuple[str, ...]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if not set(values := text.split(",")) <= set(choices):
            raise argparse.ArgumentTypeError(f"expected any of {','.join(choices)}")
        return values

    return parse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)} (default: all)")
    parser.add_argument("--stereo", type=lambda p: Path(p).resolve(), help="needed for ica")
    parser.add_argument("--networks", type=Path, help="real weights; otherwise they are random")
    parser.add_argument(
        "--forms",
        type=parse_choices(peer_forms.ALL_FORMS),
        default=peer_forms.ALL_FORMS,
        help=f"of the peers: any of {','.join(peer_forms.ALL_FORMS)} (default: all)",
    )
    parser.add_argument(
        "--models",
        type=parse_choices(NETWORK_NAMES),
        default=NETWORK_NAMES,
        help=f"for pretrained: any of {','.join(NETWORK_NAMES)} (default: all)",
    )
    parser.add_argument("--epochs", type=int, default=30, help="for fit (default: 30)")
    options = parser.parse_args()
    names = options.jobs or [name for name in JOBS if options.stereo or name != "ica"]
    if unknown := set(names) - set(JOBS):
        parser.error(f"unknown jobs: {', '.join(sorted(unknown))}")
    if "ica" in names and not options.stereo:
        parser.error("the job ica needs --stereo")
    peer_forms.selected_forms[:] = options.forms
    print("| Job | Peer | Tachisto | Peer's time | Ratio | Check |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        benchmark = Benchmark(Path(directory), options)
        for name in names:
            for row in JOBS[name](benchmark):
                print(format_row(row), flush=True)


if __name__ == "__main__":
    main()
