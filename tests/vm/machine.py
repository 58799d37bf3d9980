"""Runs a shell job in the virtual machine."""

import os
import shutil
import subprocess
from pathlib import Path

DIRECTORY = Path(__file__).resolve().parent
ROOT = DIRECTORY.parents[1]
BUILD = Path(os.environ.get("TACHISTO_BUILD", ROOT / "build")).resolve()


def run_job(directory, script, qemu_options=()):
    """Runs `script` after guest.sh, on copies of the programs, with its output in `directory`."""
    input_directory = directory / "input"
    input_directory.mkdir()
    helpers = [
        BUILD / "tests/vm" / name
        for name in ("busy_loop", "crc_log", "inject_events", "record_sound", "hide_present.so")
    ]
    for path in [BUILD / "tachisto", ROOT / "packaging/70-tachisto.rules", *helpers]:
        shutil.copy(path, input_directory)
    functions = (DIRECTORY / "guest.sh").read_text()
    (input_directory / "job").write_text(f"{functions}\nset_up_guest\n{script}\n")
    status = subprocess.run([DIRECTORY / "boot", directory, *qemu_options], check=False).returncode
    log = directory / "job.log"
    assert status == 0, log.read_text() if log.exists() else f"see {directory}/console.log"


def write_file(name, text):
    """The shell command that writes a file, with substitutions."""
    return f"cat >{name} <<END\n{text}\nEND\n"
