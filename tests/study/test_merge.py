"""Backups, and the merging of several rigs' studies."""

import shutil

import pytest

from support.cli import GABOR, replace_all
from support.screen import wait_until
from support.studies import MASKED, export_logs, simulate


def test_a_backup_during_a_run_is_whole_and_merges_forwards(cli):
    cli.write("p.yaml", replace_all(GABOR, "trials: 4", "trials: 20000"))
    running = cli.start("simulate", "p.yaml", "--observer", "s")
    wait_until(lambda: cli.count("trials") > 50, "some trials")
    assert cli.json("backup", "first")["passed"]
    assert cli.fail("backup", "first")["code"] == "exists"
    assert cli.fail("merge", "first")["code"] == "busy"
    running.process.kill()
    running.process.wait()
    whole, part = cli.export("--all"), cli.export("--all", "--study", "first")
    assert 50 < len(part) < len(whole)
    assert whole[: len(part)] == part
    cli.run("merge", "study", "--study", "first")
    assert cli.export("--all", "--study", "first") == whole


def test_two_rigs_merge_alike_in_any_order_and_any_number_of_times(cli):
    cli.make_images("other", 5)
    cli.run("stimuli", "import", "other", "--name", "other", "--study", "b")
    simulate(cli, "ann", "a", MASKED)
    simulate(cli, "bob", "b", MASKED)
    cli.run("exclude", "--observer", "bob", "--session", 1, "--reason", "late", "--study", "b")
    sources = [(cli.directory / name / "study.sqlite").read_bytes() for name in "ab"]
    apart = [
        one + two for one, two in zip(export_logs(cli, "a"), export_logs(cli, "b"), strict=True)
    ]
    assert cli.json("merge", "a", "b")["added"]["trials"] == 40
    cli.run("merge", "b", "a", "study", "--study", "reversed")
    assert set(cli.json("merge", "b", "a", "reversed")["added"].values()) == {0}
    assert export_logs(cli) == export_logs(cli, "reversed") == apart
    assert sources == [(cli.directory / name / "study.sqlite").read_bytes() for name in "ab"]
    assert cli.json("verify")["valid_trials"] == 40
    for study in ("study", "b"):
        cli.run(
            "replay", "--observer=bob", "--session=2", "--trial=5", "--study", study, "--out", study
        )
    frames = list((cli.directory / "b").glob("*.png"))
    assert frames
    for frame in frames:
        assert frame.read_bytes() == (cli.directory / "study" / frame.name).read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE trials SET response = 'up' WHERE trial = 7", "trial 7 of session 1 of 'ann'"),
        ("UPDATE runs SET started = '2001-01-01'", "was run in both"),
        ("UPDATE observers SET kind = 'real'", "another kind of observer"),
        ("UPDATE stimuli SET target = 'up' WHERE id = 3", "'0002.png' in the set"),
        ("UPDATE images SET pgm = 'x' WHERE id = 3", "damaged"),
    ],
)
def test_a_conflict_merges_nothing(cli, change, message):
    simulate(cli, "ann", "study", MASKED)
    shutil.copytree(cli.directory / "study", cli.directory / "copy")
    simulate(cli, "bob", "copy", MASKED)
    cli.sql(change, "copy")
    before = export_logs(cli)
    assert message in cli.run("merge", "copy", status=1)
    assert export_logs(cli) == before


@pytest.mark.parametrize("kind", ["demo", "simulated"])
def test_demo_sets_of_another_release_conflict_only_if_a_study_used_them(cli, kind):
    cli.run("simulate", "demo", "--observer", "a", "--model", "blind")
    cli.run("simulate", "demo", "--observer", "b", "--model", "blind", "--study", "older")
    cli.sql("UPDATE stimuli SET image_id = (SELECT max(id) FROM images) + 1 - image_id", "older")
    cli.sql(f"UPDATE observers SET kind = '{kind}'", "older")
    stimulus_count = cli.count("stimuli")
    message = cli.run("merge", "older", status=int(kind != "demo"))
    assert ("'demo' differs" in message) == (kind != "demo")
    assert cli.count("stimuli") == stimulus_count
