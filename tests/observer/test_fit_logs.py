"""`model fit --log`: each row is fitted, counted as omitted, or refused with its line."""

import re
import shutil

import pytest

from support.cli import Cli

LOCATIONS = ["left", "right", "top", "bottom"]
FIT = ["model", "fit", "--log", "log.csv", "--models", "linear", "--epochs", 1]
TRIAL_COUNT = 260


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A study with images and no observers."""
    cli = Cli(tmp_path_factory.mktemp("template"))
    cli.add_stimulus_set("images", 100, targets=LOCATIONS)
    return cli


@pytest.fixture
def rows(cli, template):
    """The trials of a clean log. Row i is on line i + 2."""
    shutil.copytree(template.directory / "study", cli.directory / "study")
    hashes = [image_hash for (image_hash,) in cli.sql("SELECT hash FROM images ORDER BY hash")]
    return [
        {
            "observer": "Zoë",
            "protocol": "arcs",
            "session": 1,
            "trial": index + 1,
            "stimulus": hashes[index % 100],
            "response": LOCATIONS[index % 7 % 4],
            "valid": 1,
            "excluded": 0,
            "practice": 0,
            "optimized_for": "",
        }
        for index in range(TRIAL_COUNT)
    ]


def write_log(cli, rows, columns=None, separator=","):
    columns = columns or list(rows[0])
    lines = [columns, *([row[column] for column in columns] for row in rows)]
    cli.write("log.csv", "".join(separator.join(map(str, line)) + "\n" for line in lines))


def assert_fitted(cli, expected_rows):
    assert sorted(cli.sql("SELECT trial, stimulus, response FROM fit_trials")) == [
        (row["trial"], row["stimulus"], row["response"]) for row in expected_rows
    ]


@pytest.mark.parametrize(
    ("true", "false"), [("TRUE", "FALSE"), ("yes", "no"), ("T", "F"), ("1.0", "0.0"), ("Y", "n")]
)
def test_truth_values_are_read_as_typed_and_omissions_are_counted(cli, rows, true, false):
    for index, row in enumerate(rows):
        row["valid"] = false if index < 11 else true
        row["excluded"] = true if 20 <= index < 32 else false
        row["practice"] = true if 40 <= index < 53 else false
    write_log(cli, rows)
    stderr = cli.run(*FIT)
    assert_fitted(cli, rows[11:20] + rows[32:40] + rows[53:])
    assert re.findall(r"(\d+) (void|excluded|practice)", stderr) == [
        ("11", "void"),
        ("12", "excluded"),
        ("13", "practice"),
    ]


def test_the_missing_values_of_r_are_empty_cells(cli, rows):
    for row in rows:
        row["optimized_for"] = row["excluded"] = "NA"
    rows[0]["response"] = "NA"
    rows[1]["optimized_for"] = "cnn"
    write_log(cli, rows)
    cli.run(*FIT)
    assert_fitted(cli, rows[2:])


def test_a_log_may_mark_only_its_void_trials(cli, rows):
    for index, row in enumerate(rows):
        row["valid"] = 0 if index < 5 else ""
    write_log(cli, rows)
    cli.run(*FIT)
    assert_fitted(cli, rows[5:])


def test_order_case_and_unicode_form_do_not_change_the_fit(cli, rows):
    write_log(cli, rows)
    cli.run(*FIT)
    for row in rows[::2]:
        row["observer"] = "ZOE\u0308"
        row["response"], row["stimulus"] = row["response"].title(), row["stimulus"].upper()
    write_log(cli, rows[::-1], columns=sorted(rows[0]), separator=";")
    cli.run(*FIT)
    first, second = cli.sql("SELECT data_id, weights FROM fits")
    assert first == second


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"response": "up"}, "'up'"),
        ({"response": "lefft"}, "'lefft'"),
        ({"valid": "maybe"}, "'maybe'"),
        ({"valid": "NA"}, "'valid'"),
        ({"excluded": "2"}, "'excluded'"),
        ({"observer": ""}, "'observer'"),
        ({"stimulus": ""}, "'stimulus'"),
        ({"stimulus": "0001.png"}, "'0001.png'"),
        ({"stimulus": "ab" * 32}, "abababababab"),
        ({"trial": 7}, "line 8"),
    ],
    ids=str,
)
def test_a_bad_row_is_refused_with_its_line(cli, rows, changes, cause):
    rows[99] |= changes
    write_log(cli, rows)
    message = cli.fail(*FIT)["message"]
    assert message.startswith("log.csv:101: ")
    assert cause in message
    assert cli.count("fits") == 0


def test_a_response_that_is_renamed_throughout_is_another_label(cli, rows):
    for row in rows:
        row["response"] = row["response"].replace("top", "up")
    write_log(cli, rows)
    assert cli.json(*FIT)["task"]["responses"] == ["bottom", "left", "right", "up"]
    assert_fitted(cli, rows)
    error = cli.fail(*FIT, "--responses", ",".join(LOCATIONS))
    assert re.match(r"log\.csv:4: .*'up'", error["message"])


def test_labels_are_folded_and_sorted_and_a_rare_one_must_be_listed(cli, rows):
    spellings = ["10", "9.0", "Grün", "GRU\u0308N", "=1+1"]
    for index, row in enumerate(rows):
        row["response"] = spellings[index % 5] if index else "unsure"
    write_log(cli, rows)
    assert re.match(r"log\.csv:2: .*'unsure'", cli.fail(*FIT)["message"])
    fit = cli.json(*FIT, "--responses", "9,10,grün,=1+1,unsure")
    assert fit["task"]["responses"] == ["9", "10", "=1+1", "Grün", "unsure"]


@pytest.mark.parametrize(("label_count", "code"), [(1, "invalid_input"), (64, None), (65, "limit")])
def test_there_are_2_to_64_labels(cli, rows, label_count, code):
    write_log(cli, [row | {"response": f"r{i % label_count}"} for i, row in enumerate(rows)])
    if code:
        assert cli.fail(*FIT)["code"] == code
    else:
        assert len(cli.json(*FIT, "--method", "sgd")["task"]["responses"]) == label_count


def test_rows_that_repeat_without_trial_numbers_are_reported(cli, rows):
    write_log(cli, [*rows, rows[0]], columns=["response", "stimulus", "observer"])
    assert sum(cli.json(*FIT)["trials"].values()) == TRIAL_COUNT + 1
    assert re.search(r"warning: log\.csv:\d+: ", cli.processes[-1].read_stderr())


def test_a_protocol_with_other_responses_is_not_pooled(cli, rows):
    other = [
        row | {"protocol": "tilt", "response": ["left", "right", "same"][index % 3]}
        for index, row in enumerate(rows[:60])
    ]
    write_log(cli, other + rows)
    assert "'tilt'" in cli.run(*FIT)
    assert_fitted(cli, rows)
    assert ": 60," in cli.fail(*FIT, "--protocol", "tilt")["message"]
    assert cli.fail(*FIT, "--protocol", "absent")["code"] == "not_found"


def test_one_of_several_observers_must_be_chosen(cli, rows):
    write_log(cli, [row | {"observer": "Al"} for row in rows[:50]] + rows)
    assert "--observer" in cli.fail(*FIT, status=2)["message"]
    assert cli.fail(*FIT, "--observer", "Bo")["code"] == "not_found"
    cli.run(*FIT, "--observer", "zoe\u0308")
    assert_fitted(cli, rows)


def test_a_missing_or_unreadable_image_is_named(cli, rows, template):
    write_log(cli, rows)
    shutil.copytree(template.directory / "images", cli.directory / "images")
    cli.write("images/0003.png", (cli.directory / "images/0003.png").read_bytes()[:50])
    ((image_hash,),) = cli.sql(
        "SELECT hash FROM stimuli JOIN images ON images.id = image_id WHERE file = '0003.png'"
    )
    line = 2 + [row["stimulus"] for row in rows].index(image_hash)
    error = cli.fail(*FIT, "--images", "images")
    assert error["code"] == "not_found"
    assert error["message"].startswith(f"log.csv:{line}: ")
    assert "0003.png" in cli.processes[-1].read_stderr()


def test_a_withdrawn_observer_is_refused_by_every_route(cli, rows):
    write_log(cli, rows)
    cli.run(*FIT)
    cli.run("withdraw", "--observer", "Zoë", "--yes")
    write_log(cli, [row | {"observer": "ZOE\u0308"} for row in rows])
    for arguments in [
        [*FIT, "--out", "weights"],
        [*FIT, "--observer", "zoë"],
        [*FIT, "--shard", "2/2"],
        ["model", "fit", "--observer", "Zoë"],
        ["stimuli", "optimize", "--observer", "Zoë", "--models", "linear"],
    ]:
        assert cli.fail(*arguments)["code"] == "conflict", arguments
    assert [cli.count(table) for table in ("fits", "fit_data", "fit_trials", "weights")] == [0] * 4
    assert not (cli.directory / "weights").exists()
