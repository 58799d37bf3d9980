"""`tachisto new`."""

import pytest

from support.cli import ROOT

SHIPPED = sorted(path.stem for path in (ROOT / "protocols").glob("*.yaml"))


def test_without_a_name_it_lists_each_protocol_with_a_summary(cli):
    summaries = cli.json("new")["protocols"]
    assert sorted(summaries) == SHIPPED
    assert all(summaries.values())


@pytest.mark.parametrize(
    ("name", "dependencies"),
    [("stroop", []), ("contrast", ["contrast.csv"]), ("external", ["external.py"])],
)
def test_the_copy_has_the_files_that_it_needs(cli, name, dependencies):
    assert cli.json("new", name)["files"] == [f"{name}.yaml", *dependencies]
    text = (cli.directory / f"{name}.yaml").read_text().split("\n", 1)[1]
    assert text == (ROOT / f"protocols/{name}.yaml").read_text()
    assert cli.json("simulate", f"{name}.yaml", "--observer", "s")["trials"] >= 100


@pytest.mark.parametrize("name", ["mine", "pilot #2: ä", "007"])
def test_the_copy_is_named_after_its_file(cli, name):
    cli.run("new", "contrast", "--out", f"lab/{name}.yaml")
    assert cli.json("protocol", "check", f"lab/{name}.yaml")["name"] == name


def test_the_output_may_be_a_directory(cli):
    files = cli.json("new", "contrast.yaml", "--out", "lab/")["files"]
    assert files == ["lab/contrast.yaml", "lab/contrast.csv"]


def test_edited_files_are_overwritten_only_with_force(cli):
    cli.run("new", "contrast")
    assert cli.fail("new", "contrast")["code"] == "exists"
    cli.run("new", "contrast", "--out", "second")
    table = cli.write("contrast.csv", "edited")
    assert cli.fail("new", "contrast", "--out", "third")["code"] == "exists"
    assert table.read_text() == "edited"
    assert not (cli.directory / "third.yaml").exists()
    cli.run("new", "contrast", "--force")
    assert table.read_text() == (ROOT / "protocols/contrast.csv").read_text()
