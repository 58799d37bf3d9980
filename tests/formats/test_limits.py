"""Past a limit of docs/limits.md, a file is refused for its size, and is never read."""

import os

import pytest

MIB = 2**20


@pytest.mark.parametrize(
    ("name", "limit_mib", "command"),
    [
        ("p.yaml", 1, "protocol check p.yaml"),
        ("rig.yaml", 1, "protocol check arcs --rig rig.yaml"),
        ("set/manifest.csv", 1024, "stimuli import set --name s"),
        ("log.csv", 1024, "model fit --log log.csv"),
        ("set/a.tif", 512, "stimuli import set --name s"),
        ("set/a.png", 512, "stimuli import set --name s"),
        ("r.csv", 64, "calibrate fit r.csv"),
        ("a.bin", 1024, "gan train a.bin --out g"),
        ("g", 2048, "stimuli masks --name s --generator g"),
        ("m.safetensors", 512, "simulate demo --observer s --model m.safetensors"),
        ("a.npy", 4096, "ica gabors a.npy --out a.csv"),
        ("pairs.txt", 64, "ica learn pairs.txt --out ica"),
    ],
)
def test_a_file_that_is_too_large(cli, name, limit_mib, command):
    os.truncate(cli.write(name, ""), limit_mib * MIB + 1)
    assert f" {limit_mib} MiB" in cli.run(*command.split(), status=1)


def test_deep_nesting_in_the_header_of_weights(cli):
    header = b'{"a":' + b"[" * 1000000
    cli.write("g", len(header).to_bytes(8, "little") + header)
    assert "header" in cli.run("stimuli", "masks", "--name", "s", "--generator", "g", status=1)
