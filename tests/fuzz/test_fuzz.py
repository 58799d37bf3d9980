"""Whatever tools/fuzz has found, and the inputs that it starts from."""

import os
import subprocess

import pytest

from fuzz.seeds import write_seeds
from support.cli import BUILD, ROOT

FINDINGS = ROOT / "tests/fuzz/findings"


def run_reader(path, directory):
    argv, reader = [BUILD / "tests/fuzz/fuzz_replay", path], {"FUZZ_READER": path.parent.name}
    return subprocess.check_output(argv, cwd=directory, env=os.environ | reader, timeout=60).strip()


def test_every_seed_is_accepted(tmp_path):
    seeds = write_seeds(tmp_path / "seeds")
    assert len({path.parent for path in seeds}) == 13
    assert [path for path in seeds if run_reader(path, tmp_path) != b"taken"] == []


@pytest.mark.parametrize(
    "name", sorted(path.relative_to(FINDINGS) for path in FINDINGS.glob("*/*")), ids=str
)
def test_a_finding_stays_fixed(name, tmp_path):
    assert run_reader(FINDINGS / name, tmp_path).decode() == name.suffix[1:]
