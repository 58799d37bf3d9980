"""`--slurm` and `--shard`, with a fake queue or, in `tools/test-slurm`, Slurm."""

import json
import os

import pytest

from ica.test_ica import LEARN, write_pairs
from support import queues
from support.screen import wait_until
from synthesis.test_embed import EMBED, generator  # noqa: F401
from synthesis.test_gan import held_out_images  # noqa: F401

USES_SLURM = "TACHISTO_TEST_SLURM" in os.environ
SLURM = ["--slurm", 3, "--sbatch", "--hold --comment='a b'"]
IN_ORDER = (
    "SELECT s.id, image_id, file, target, fields, hash "
    "FROM stimuli AS s JOIN images AS i ON i.id = image_id ORDER BY s.id"
)


@pytest.fixture
def queue(cli):
    return queues.SlurmQueue() if USES_SLURM else queues.FakeQueue(cli)


@pytest.mark.usefixtures("generator")
def test_a_set_equals_the_unsharded_one_after_a_failed_task(cli, queue):
    study = "it's $HOME; 100%a"
    arguments = [*EMBED, "--exemplars", 26, "--seed", 2**60 + 1]
    cli.run(*arguments)
    arguments += ["--study", study, *SLURM]
    assert cli.json(*arguments)["tasks"] == 3
    assert cli.fail(*arguments)["code"] == "busy"
    queue.drain(failed_task=2)
    assert cli.sql(IN_ORDER, study) == []
    assert cli.json(*arguments)["tasks"] == 1
    queue.drain()
    assert cli.sql(IN_ORDER, study) == cli.sql(IN_ORDER)
    assert not list((cli.directory / study / "shards").rglob("*.sqlite"))


@pytest.mark.usefixtures("generator")
def test_a_set_is_extended_with_its_own_seed_and_validated_before_submission(cli, queue):
    cli.run(*EMBED, "--exemplars", 1, "--seed", 5)
    assert "method" in cli.run(*EMBED, "--exemplars", 2, "--plain", *SLURM, status=1)
    cli.run(*EMBED, "--exemplars", 2, *SLURM, "--shard", "1/2", status=2)
    cli.run(*EMBED, "--exemplars", 2, *SLURM)
    queue.drain()
    assert [json.loads(row[4])["seed"] for row in cli.sql(IN_ORDER)] == ["5"] * 64


@pytest.mark.usefixtures("generator", "queue")
def test_more_shards_than_the_cluster_allows_are_refused(cli):
    error = cli.fail(*EMBED, "--exemplars", 100, "--slurm", 1001)
    assert error["code"] == "limit"
    assert "1000" in error["message"]


def test_fits_equal_the_unsharded_ones(cli, queue):
    arguments = ["model", "fit", "--set", "demo", "--models", "linear,energy", "--epochs", 2]
    for study in ("study", "split"):
        cli.run("simulate", "demo", "--observer", "s", "--study", study)
    cli.run(*arguments, "--rate", 0.003)
    cli.run(*arguments, "--rate", 0.003, "--study", "split", *SLURM)
    queue.drain()
    fits = "SELECT model, weights FROM fits ORDER BY model"
    assert cli.sql(fits, "split") == cli.sql(fits)
    assert len(cli.sql(fits)) == 2
    assert [path.name for path in (cli.directory / "split").rglob("*.sqlite")] == ["study.sqlite"]
    assert not list((cli.directory / "split").rglob("source"))


def read_files(directory, *patterns):
    found = [path for pattern in patterns for path in directory.rglob(pattern)]
    return {path.relative_to(directory): path.read_bytes() for path in found}


def test_ica_runs_and_scales_equal_the_unsharded_ones(cli, queue):
    write_pairs(cli)
    options = ["--runs", 2, "--control", 1, "--sweep", 1, "--passes", 5]
    cli.run(*LEARN, "whole", *options)
    cli.run(*LEARN, "split", *options, *SLURM)
    queue.drain()
    whole = read_files(cli.directory / "whole", "*.npy", "*.csv")
    assert len(whole) == 3 * 12
    assert read_files(cli.directory / "split", "*.npy", "*.csv") == whole


@pytest.mark.usefixtures("held_out_images")
def test_a_sweep_of_widths_equals_the_unsharded_one(cli, queue):
    arguments = ["gan", "sweep", "cifar", "--cycles", 2, "--critic-steps", 2, "--out"]
    whole = cli.json(*arguments, "whole", "--widths", "1,2")
    cli.run("gan", "train", "cifar", "--cycles", 2, "--width", 2, "--out", "alone")
    assert (cli.directory / "alone").read_bytes() == (
        cli.directory / "whole/n2.safetensors"
    ).read_bytes()
    cli.run(*arguments, "split", "--widths", "1,2", *SLURM)
    queue.drain()
    split = json.loads((cli.directory / "split/comparison.json").read_text())
    for actual, expected in zip(split["generators"], whole["generators"], strict=True):
        assert actual["sha256"] == expected["sha256"]
        assert actual["wasserstein"] == pytest.approx(expected["wasserstein"])
    assert "--widths" in cli.run(*arguments, "other", "--widths", "2,2", status=2)


@pytest.mark.usefixtures("generator")
def test_submission_fails_without_slurm(cli):
    cli.env["PATH"] = str(cli.directory)
    assert cli.fail(*EMBED, "--exemplars", 1, *SLURM)["code"] == "unsupported"


@pytest.mark.skipif(not USES_SLURM, reason="needs tools/test-slurm")
def test_a_task_that_is_requeued_and_then_killed_resumes(cli, queue):
    arguments = ["stimuli", "embed", "--name", "set", "--exemplars", 96]
    cli.run(*arguments)
    arguments += ["--study", "split", "--slurm", 1]
    submitted = cli.json(*arguments)
    shard_directory, task = f"{submitted['logs']}/1", f"{submitted['array_job']}_1"

    def has_stimuli():
        return (cli.directory / shard_directory / "study.sqlite-wal").exists() and cli.count(
            "stimuli", shard_directory
        )

    wait_until(has_stimuli, "the first stimuli", 60)
    queues.run_slurm(f"scontrol requeue {task}")
    wait_until(
        lambda: "PENDING" in queues.run_slurm(f"squeue -h -j {task} -o %T"), "the requeue", 60
    )
    before = cli.count("stimuli", shard_directory)
    queues.run_slurm(f"scontrol update JobId={task} StartTime=now")
    wait_until(lambda: cli.count("stimuli", shard_directory) > before, "more stimuli", 200)
    queues.run_slurm(f"scancel --signal=KILL {task}")
    queue.drain()
    stored_count = cli.count("stimuli", shard_directory)
    assert 0 < before < stored_count < 32 * 96
    cli.run(*arguments)
    queue.drain()
    assert (
        f"{32 * 96 - stored_count} stimuli added"
        in (cli.directory / f"{shard_directory}.log").read_text()
    )
    assert cli.sql(IN_ORDER, "split") == cli.sql(IN_ORDER)
