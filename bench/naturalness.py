"""Measures how often each class of patch is classified as natural, on new stimuli for each seed.

Prints a Markdown table. IMAGES should be held out from the generator's training. Other options,
such as --plain or --epochs, go to `tachisto naturalness`.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[1] / "build/tachisto"
CLASSES = ["natural", "gan", "embedded", "texture", "spectrum"]
EXEMPLAR_COUNT = 48  # of each of the 32 arcs; the test takes 1,200 stimuli


def run_command(*arguments: object) -> Any:
    command = [str(argument) for argument in (PROGRAM, *arguments, "--json")]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", metavar="IMAGES")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--generator", help="default: the shipped generator")
    options, test_options = parser.parse_known_args()
    generator = ["--generator", options.generator] if options.generator else []
    print("| Seed |", " | ".join(f"`{name}`" for name in CLASSES), "| Accuracy | Best epoch |")
    print("|---" * (len(CLASSES) + 3) + "|")
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as study:
            common = ["--study", study, "--seed", seed, *generator]
            run_command("stimuli", "embed", "--name", "set", "--exemplars", EXEMPLAR_COUNT, *common)
            result = run_command(
                "naturalness", options.images, "--set", "set", *common, *test_options
            )
        rates = [result["confusion"][name]["natural"] for name in CLASSES] + [result["accuracy"]]
        cells = [seed, *(f"{rate:.1%}" for rate in rates), result["best_epoch"]]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
