"""The patch classifier against PyTorch, and the `naturalness` command."""

from base64 import b64decode

import numpy as np
import pytest

from support.networks import (
    FIXTURES,
    compute_relative_error,
    make_classifier_inputs,
    make_generator_weights,
    sample_elements,
    write_tensors,
)
from support.synthesis import run_tensor_program, write_dead_leaves, write_image

HALVES = {"left": np.s_[:, :16], "right": np.s_[:, 16:], "top": np.s_[:16], "bottom": np.s_[16:]}
CLASSES = ["natural", "gan", "embedded", "texture", "spectrum"]


def test_classifier_loss_and_gradients_match_pytorch(tmp_path):
    expected = np.load(FIXTURES / "natural.npz")
    actual, _ = run_tensor_program("classifier_passes", tmp_path, make_classifier_inputs())
    assert len(actual) == 13
    for name, values in actual.items():
        assert compute_relative_error(sample_elements(values), expected[name]) < 1e-4, name


def test_patches_exclude_the_target_side_and_a_distinct_set_is_detected(cli):
    write_dead_leaves(cli, 60)
    write_tensors(cli.directory / "g", make_generator_weights(2, 1))
    # Dark noise, with the target's half white.
    targets = list(HALVES)
    for index, (file, levels) in enumerate(cli.make_images("set", 60, targets).items()):
        levels //= 8
        levels[HALVES[targets[index % len(targets)]]] = 255
        write_image(cli, f"set/{file}", levels)
    cli.run("stimuli", "import", "set", "--name", "set")

    result = cli.json("naturalness", "leaves", "--set", "set", "--generator", "g", "--epochs", 3)
    patch_counts = [result[f"{split}_patches"] for split in ("training", "validation", "test")]
    assert patch_counts == [420, 60, 120]
    confusion = result["confusion"]
    assert [sum(confusion[name].values()) for name in CLASSES] == pytest.approx([1] * 5)
    assert confusion["embedded"]["embedded"] == 1
    assert result["accuracy"] == pytest.approx(np.mean([confusion[name][name] for name in CLASSES]))
    ((encoded_examples,),) = cli.sql("SELECT examples FROM naturalness")
    examples = np.frombuffer(b64decode(encoded_examples), "u1").reshape(12, 5, 256)
    assert examples[:, CLASSES.index("embedded")].max() < 32

    cli.run("merge", "study", "--study", "merged")
    cli.run("report", "--study", "merged")
    report = (cli.directory / "merged/report.html").read_text()
    assert f"{result['accuracy']:.1%}" in report
    assert "undertrained" in report


def test_plain_sgd_starts_near_chance_and_is_named_in_the_report(cli):
    write_dead_leaves(cli, 20)
    write_tensors(cli.directory / "g", make_generator_weights(2, 1))
    cli.run("stimuli", "masks", "--name", "set", "--count", 20, "--generator", "g")
    naturalness = ["naturalness", "leaves", "--set", "set", "--generator", "g", "--plain"]
    first = cli.json(*naturalness, "--epochs", 1)
    assert (first["plain"], first["rate"]) == (True, 0.002)
    assert first["validation_loss"] == pytest.approx(np.log(5), abs=0.02)
    assert cli.json(*naturalness, "--epochs", 3)["validation_loss"] < first["validation_loss"]
    cli.run("report")
    assert "SGD" in (cli.directory / "study/report.html").read_text()


def test_unsuitable_sets_are_refused(cli):
    write_dead_leaves(cli, 25)
    write_tensors(cli.directory / "g", make_generator_weights(2, 1))
    cli.run("stimuli", "masks", "--name", "small", "--count", 19, "--generator", "g")
    naturalness = ["naturalness", "leaves", "--set"]
    error = cli.fail(*naturalness, "small")
    assert error["code"] == "conflict"
    assert "--generator" in error["message"]
    assert "small has 19" in cli.fail(*naturalness, "small", "--generator", "g")["message"]
    error = cli.fail(*naturalness, "small", "--generator", "g", "--patches", 10)
    assert "--patches" in error["message"]
    assert cli.fail(*naturalness, "absent")["code"] == "not_found"
