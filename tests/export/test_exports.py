"""Every format holds what the CSV does, and the CSV what the views do."""

import csv
import datetime
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from scipy.io import loadmat

from support.cli import BUILD, GABOR, PROTOCOL, replace_all
from support.studies import CONDITIONS, load_stored_study, run_script, simulate

AWKWARD_CODE = "../é <o>=1"


@pytest.fixture
def study(cli):
    """Two protocols and two observers, with gaps, exclusions and awkward texts."""
    images = cli.make_images("pictures", 40, shape=(6, 9))
    rows = [
        f"{file},{('left', 'right')[i % 2]},{i / 4},{i:03},=日本{i},{i if i % 3 else ''}"
        for i, file in enumerate(images)
    ]
    cli.write("pictures/manifest.csv", "\n".join(["file,target,level,code,1st word,images", *rows]))
    cli.run("stimuli", "import", "pictures", "--name", "pictures")
    masked = replace_all(
        PROTOCOL,
        *(
            "items:",
            "items:\n  mask: {random_image: pictures}",
            "show: [picture]",
            "show: [mask, picture]",
        ),
        *("trials: 4", "trials: 100, count: 2, reuse: true"),
    )
    cli.run("simulate", cli.write("p.yaml", masked), "--observer", AWKWARD_CODE)
    cli.run(
        "simulate", cli.write("g.yaml", replace_all(GABOR, "quick", "Other one")), "--observer", "s"
    )
    cli.run(
        "exclude",
        "--observer",
        AWKWARD_CODE,
        "--session",
        1,
        "--trial",
        "2-3",
        "--reason",
        "a\tb\nc",
    )
    cli.sql("UPDATE trials SET void_reason = 'late flip' WHERE trial = 4")
    run_script(
        cli,
        r"""INSERT OR IGNORE INTO variable_names VALUES (1, 'tilt'), (1, 'code'), (1, 'level');
        UPDATE trials SET variables = '{"tilt":"-2.5","code":"a,b: {c}"}' WHERE session_id = 1;
        UPDATE trials SET variables = '{"level":"7","code":"\"\\ é"}'
            WHERE session_id = 1 AND trial % 2 = 0;""",
    )
    return {file: pixels / 255 for file, pixels in images.items()}


def strip_guards(rows):
    return [{name: text.removeprefix("'") for name, text in row.items()} for row in rows]


def read_view(cli, name):
    names = [row[1] for row in cli.sql(f"PRAGMA table_info({name})")]
    texts = ", ".join(f"ifnull(CAST({name} AS TEXT), '')" for name in names)
    order = ", ".join(
        f"{n} + 0" if n in ("flip", "position") else n for n in names if n in ("flip", "position")
    )
    rows = cli.sql(f"SELECT {texts} FROM {name} ORDER BY observer, session, trial, {order or 1}")
    return [dict(zip(names, row, strict=True)) for row in rows]


def test_the_csvs_are_the_views(cli, study):
    rows, logged = strip_guards(cli.export("--all")), read_view(cli, "trial_log")
    assert len(rows) == len(logged) == 204
    for row, expected in zip(rows, logged, strict=True):
        fields = json.loads(expected.pop("fields"))
        assert {name: text for name, text in row.items() if text} == {
            name: text for name, text in (expected | fields).items() if text
        }
    assert strip_guards(cli.export("--all", "--format", "flips")) == read_view(cli, "flip_log")
    assert strip_guards(cli.export("--all", "--format", "keys")) == read_view(cli, "key_log")


def test_a_variable_is_a_column_and_overrides_a_field(cli, study):
    first, second = cli.export("--all", "--observer", AWKWARD_CODE)[:2]
    assert (first["tilt"], first["code"]) == ("-2.5", "a,b: {c}")
    assert (second["tilt"], second["code"], second["level"]) == ("", '"\\ é', "7")


def test_drawn_variables_are_exported_and_merged(cli):
    variables = "variables: {side: {choice: [-1, 1]}}\nitems:"
    simulate(
        cli, "s", "rig", replace_all(CONDITIONS, "items:", variables, "trials: 4", "trials: 20")
    )
    cli.run("merge", "rig")
    assert {row["side"] for row in cli.export("--all", "--protocol", "p")} == {"-1", "1"}


def test_a_protocol_has_only_its_own_columns(cli, study):
    def list_user_columns(*options):
        header = list(cli.export("--all", *options)[0])
        return header[header.index("stimulus_seed") + 1 :]

    assert list_user_columns("--protocol", "other one") == ["x"]
    assert list_user_columns("--protocol", "quick") == ["code", "1st word", "images", "tilt"]


def test_date_and_stimulus_seed(cli):
    load_stored_study(cli, 2)
    first = cli.export()[0]
    assert (first["date"], first["stimulus_seed"]) == ("2027-01-04", "3822960973560363964")
    cli.run("export", "--format", "npz", "--out", "t.npz")
    assert np.load(cli.directory / "t.npz")["stimulus_seed"][0] == "3822960973560363964"


@pytest.mark.parametrize("name", ["date", "Date"])
def test_a_field_called_date_keeps_its_name(cli, name):
    simulate(cli, "s", "study", replace_all(CONDITIONS, "right]}", "right], date: [May]}"))
    run_script(
        cli,
        f"""UPDATE stimulus_sets SET columns = replace(columns, 'date', '{name}');
        UPDATE stimuli SET fields = replace(fields, 'date', '{name}');""",
    )
    row = cli.export("--all")[0]
    assert row[name] == "May"
    assert datetime.date.fromisoformat(row["log_date" if name == "date" else "date"]).year > 2000
    cli.run("export", "--all", "--format", "npz", "--out", "t.npz")
    assert np.load(cli.directory / "t.npz")[name][0] == "May"


def test_filters(cli, study):
    def list_sessions(*options):
        return {(row["protocol"], row["session"]) for row in cli.export("--all", *options)}

    assert list_sessions("--session", 2) == list_sessions("--session", "one-2") == {("quick", "2")}
    assert (
        list_sessions("--protocol", "other ONE")
        == list_sessions("--observer", "S")
        == {("Other one", "1")}
    )
    assert len(cli.export("--observer", AWKWARD_CODE)) == 200 - 2 - 2
    assert cli.fail("export", "--session", 3, "--out", "t")["code"] == "not_found"
    assert not list(cli.directory.glob("t*"))


def test_a_closed_pipe_is_not_an_error(cli):
    simulate(cli, "s")
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [*cli.program, "export", "--all"]
    assert subprocess.run(command, cwd=cli.directory, stdout=write_end).returncode == 0
    os.close(write_end)


def test_the_dictionary_explains_every_column(cli, study):
    cli.run("export", "--all", "--out", "t.csv")
    entries = list(csv.DictReader((cli.directory / "t.dictionary.csv").read_text().splitlines()))
    assert [row["column"] for row in entries] == list(cli.export("--all")[0])
    user_columns = [
        row["column"] for row in entries if row["meaning"].startswith("From the stimulus's m")
    ]
    assert user_columns == ["code", "1st word", "images", "x"]
    assert entries[-1]["column"] == "tilt"


@pytest.mark.parametrize("kind", ["npz", "mat"])
def test_arrays(cli, study, kind):
    options = ["--all", "--observer", AWKWARD_CODE]
    cli.run("export", *options, "--format", kind, "--with-images", "--out", "t")
    path, rows = cli.directory / "t", strip_guards(cli.export(*options))
    arrays = (
        dict(np.load(path)) if kind == "npz" else loadmat(path, appendmat=False, squeeze_me=True)
    )
    renamed = {"images": "images_2", "1st word": "x" * (kind == "mat") + "1st_word"}
    for name in rows[0]:
        values, texts = arrays[renamed.get(name, name)], [row[name] for row in rows]
        if values.dtype.kind in "UO":
            assert [value if len(value) else "" for value in values] == texts
        else:
            np.testing.assert_array_equal(values, [float(text or "nan") for text in texts])
    kinds = [arrays[name].dtype.kind for name in ("onset_ns", "correct", "level")]
    assert (kinds, arrays["code"][0]) == (["i", "f", "f"], rows[0]["code"])
    files = {row["stimulus"]: row["stimulus_file"] for row in rows}
    for stack, column in {"images": "stimulus", "random_images_1": "random_images"}.items():
        np.testing.assert_allclose(
            arrays[stack], [study[files[r[column]]] for r in rows], atol=1e-6
        )


def test_pattern_trials_have_their_drawn_stimuli(cli):
    protocol = replace_all(
        CONDITIONS, "sigma: 16 px", "sigma: $sigma px", "right]}", "right], sigma: [4, 6]}"
    )
    simulate(cli, "s", "study", protocol)
    cli.run("export", "--all", "--format", "npz", "--with-images", "--out", "t.npz")
    arrays = np.load(cli.directory / "t.npz")
    assert sorted(arrays["sigma"]) == [4, 4, 6, 6]
    y, x = (np.arange(size) - (size - 1) / 2 for size in arrays["images"].shape[1:])
    for image, sigma in zip(arrays["images"], arrays["sigma"], strict=True):
        envelope = np.exp(-(x**2 + y[:, None] ** 2) / (2 * sigma**2))
        expected = 0.5 * (1 + 0.3 * envelope * np.cos(2 * np.pi * x / 16))
        assert np.isnan(image).any() == (sigma == 4)
        np.testing.assert_allclose(np.nan_to_num(image, nan=0.5), expected, atol=1e-3)


def test_stored_and_drawn_stimuli_have_an_array_each(cli):
    load_stored_study(cli, 2)
    cli.run("export", "--all", "--format", "mat", "--with-images", "--out", "t.mat")
    arrays = loadmat(cli.directory / "t.mat")
    for name, expected in {
        "images": [1, 1, 0, 0, 0, 0],
        "drawn_images": [0, 0, 1, 1, 1, 1],
    }.items():
        assert np.isfinite(arrays[name]).all(axis=(1, 2)).tolist() == expected


@pytest.mark.parametrize("kind", ["csv", "npz", "mat", "bids"])
def test_a_failed_write_leaves_no_file(cli, kind):
    simulate(cli, "s", "study", replace_all(CONDITIONS, "trials: 4", "trials: 4000"))
    cli.program = ["prlimit", "--fsize=40000", BUILD / "tachisto"]
    assert cli.fail("export", "--all", "--format", kind, "--out", "trials")["code"] == "io"
    assert not list(cli.directory.glob("trials*"))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize("reader", ["read.delim(", "read.table(header = TRUE, sep = '\\t', "])
def test_r_reads_every_bids_value_as_typed(cli, reader):
    words = ['"big" dog', '"open', 'in"side', "it's", "#1", "back\\", 'a\\"b', "a, b", "日本"]
    with open(cli.directory / "c.csv", "w", newline="") as file:
        csv.writer(file).writerows([("target", "word"), *(("left", word) for word in words)])
    protocol = replace_all(
        CONDITIONS, "{target: [left, right]}, trials: 4", "c.csv, repetitions: 1"
    )
    simulate(cli, "s", "study", protocol)
    cli.run("export", "--all", "--format", "bids", "--out", "out")
    (path,) = cli.directory.glob("out/*/*/beh/*.tsv")
    script = f"writeLines({reader}file = '{path}', na.strings = 'n/a')$word)"
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    output = subprocess.check_output(["Rscript", "-e", script], text=True, env=environment)
    assert sorted(output.splitlines()) == sorted(words)


def test_bids(cli, study):
    cli.run("export", "--all", "--format", "bids", "--out", "out/")
    files = sorted(
        str(path.relative_to(cli.directory / "out")) for path in cli.directory.rglob("*.tsv")
    )
    assert files == [
        "participants.tsv",
        "sub-eo1/ses-01/beh/sub-eo1_ses-01_task-quick_run-1_events.tsv",
        "sub-eo1/ses-02/beh/sub-eo1_ses-02_task-quick_run-1_events.tsv",
        "sub-s/ses-01/beh/sub-s_ses-01_task-Otherone_run-1_events.tsv",
    ]
    events = list(
        csv.DictReader((cli.directory / "out" / files[1]).read_text().splitlines(), delimiter="\t")
    )
    rows = cli.export("--all")[:100]
    onsets = np.array([int(row["onset_ns"]) for row in rows]) / 1e9
    assert [float(event["onset"]) for event in events] == pytest.approx(
        onsets - onsets[0], abs=1e-6
    )
    assert [event["response"] for event in events] == [row["response"] or "n/a" for row in rows]
    sidecar = json.loads((cli.directory / "out/task-quick_events.json").read_text())
    assert set(events[0]) - set(sidecar) == {"onset", "duration", "response_time"}
    assert cli.fail("export", "--all", "--format", "bids", "--out", "out")["code"] == "exists"


@pytest.mark.skipif(not shutil.which("bids-validator-deno"), reason="there is no BIDS validator")
def test_bids_passes_the_validator(cli, study):
    cli.run("export", "--all", "--format", "bids", "--out", "out")
    check = subprocess.run(
        ["bids-validator-deno", cli.directory / "out"], capture_output=True, text=True
    )
    assert check.returncode == 0, check.stdout
