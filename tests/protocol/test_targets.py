"""Conditions without a target, with `target_column`, and as PsychoPy's users save them."""

import zipfile

import pytest

from support.designs import PHASES, get_refusal, simulate, write_design
from support.workbooks import SHEET, create_workbook_parts

SESSION = {"conditions": "c.csv", "order": "sequential", "repetitions": 1}
BRIEF = [*PHASES[:2], PHASES[2] | {"duration": "200 ms"}]


def write_workbook(cli, sheet=SHEET):
    with zipfile.ZipFile(cli.directory / "c.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in create_workbook_parts(sheet).items():
            archive.writestr(name, text)
    return SESSION | {"conditions": "c.xlsx", "target_column": "corrAns"}


@pytest.mark.parametrize(
    "table",
    [
        "word,size\na b,0.5\nc,2\n",
        "\ufeffWord;Size\r\na b;0,5\r\nc;2\r\n\r\n",
        "# a comment\nword\tsize\na b\t0.5\nword\tsize\nc\t2",
        "A title\nword,size\na b,0.5\nc,2\n",
        "A title,\nword,size\na b,0.5\nc,2\n",
        ",word,size\n0,a b,0.5\n1,c,2\n",
    ],
)
def test_a_file_without_targets_has_no_right_answers(cli, table):
    cli.write("c.csv", table)
    write_design(cli, SESSION)
    rows = [(row["word"], row["size"], row["target"], row["correct"]) for row in simulate(cli)]
    assert rows == [("a b", "0.5", "", ""), ("c", "2", "", "")]


@pytest.mark.parametrize(
    ("table", "cause"), [("1,2\n3,4\n", "header"), ("a,b,c\nx,1,y\nTotal,1,\n", "c.csv:3")]
)
def test_a_missing_header_or_a_total_is_refused(cli, table, cause):
    cli.write("c.csv", table)
    assert cause in get_refusal(cli, SESSION)


def test_target_column_takes_psychopys_keys_and_leaves_a_column_called_target_alone(cli):
    cli.write("c.csv", "target,corrAns\nK,return\nM,num_1\nX,None\nQ,\nZ,Go\nY,2.0\n")
    write_design(
        cli,
        SESSION,
        phases=BRIEF,
        target_column="corrAns",
        keys={"go": "enter", "pad": "kp1", "two": "2"},
        items={"dot": {"text": "$target"}},
    )
    rows = simulate(cli, "s", "--accuracy", 1)
    assert [row["target"] for row in rows] == ["go", "pad", "none", "none", "go", "two"]
    assert "".join(row["target_text"] for row in rows) == "KMXQZY"
    assert {row["correct"] for row in rows} == {"1"}
    assert cli.json("verify")["passed"]


def test_one_file_serves_two_tasks(cli):
    cli.write("c.csv", "shape,colour\nleft,right\n")
    write_design(
        cli, SESSION | {"target_column": "shape"}, SESSION | {"target_column": "colour"}, SESSION
    )
    assert [row["target"] for row in simulate(cli)] == ["left", "right", ""]


def test_target_column_chooses_and_balances_a_manifests_answers(cli):
    cli.add_stimulus_set()
    keys = {"0": "a", "1": "b", "2": "c"}
    session = {"stimuli": "pictures", "trials": 12, "target_column": "size"}
    write_design(cli, session, keys=keys, items={"dot": {"image": "stimulus"}})
    rows = simulate(cli)
    assert all(row["target"] == row["size"] for row in rows)
    assert sorted(row["target"] for row in rows) == sorted("012" * 4)


def test_a_workbook_is_read_and_stored_with_the_protocol(cli):
    write_design(cli, write_workbook(cli), phases=BRIEF)
    rows = [(row["word"], row["target"], row["size"]) for row in simulate(cli)]
    assert rows == [('a, "b" & é', "right", "0.1"), ("1", "none", "0.001")]
    (cli.directory / "c.xlsx").unlink()
    assert cli.json("verify")["passed"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('t="b"><v>1', 't="e"><v>#REF!', "c.xlsx:4"),
        ("<v>1E-3</v>", "<f>1/1000</f>", "formula"),
        ("<v>j</v>", "<v>k</v>", "c.xlsx:2"),
        ("<v>2</v>", "<v>7</v>", "c.xlsx:2"),
        ("</sheetData>", "", "damaged"),
    ],
)
def test_a_faulty_workbook_is_refused(cli, old, new, cause):
    assert cause in get_refusal(cli, write_workbook(cli, SHEET.replace(old, new)))


@pytest.mark.parametrize(
    ("session", "cause"),
    [
        ({"target_column": "answer"}, "'answer'"),
        ({"criterion": {"correct": 1, "of": 2}}, "target_column"),
        ({"procedure": {"method": "quest", "range": [2, 20]}}, "target_column"),
    ],
)
def test_what_needs_right_answers_is_refused_without_them(cli, session, cause):
    cli.write("c.csv", "corrAns,level\nf,2\nj,20\n")
    assert cause in get_refusal(cli, SESSION | session)
