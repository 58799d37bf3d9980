"""Backup, merge and withdrawal leave out no table and no column of the schema."""

import contextlib
import hashlib
import sqlite3

import pytest

from support.studies import MASKED, load_stored_study, run_script, simulate

# What belongs to no observer, and so outlasts the withdrawal of all of them.
SHARED_TABLES = {"calibrations", "verifications", "images", "stimuli", "stimulus_sets"}

# Merge sets these, so that no session relies on another rig's measurements.
MERGE_MARKS = {("calibrations", "merged"), ("verifications", "merged")}

WEIGHTS = hashlib.sha256(b"tensors").hexdigest()

# Values for what neither the stored study nor a short simulation has.
REMAINING_VALUES = f"""
INSERT INTO weights VALUES ('{WEIGHTS}', CAST('tensors' AS BLOB));
INSERT INTO fit_data VALUES (1, 'o1', 'real', 'study', 'hash');
INSERT INTO fit_trials VALUES (1, 1, 'quick', 1, 1, 'image', 'left', 'test');
INSERT INTO fits VALUES (1, 1, 'cnn', '2027-01-01T00:00:00Z', '0.1.0', '{{}}', '{WEIGHTS}', 7);
INSERT INTO stimulus_sets VALUES (4, 'optimized-o1', '["fit"]');
INSERT INTO stimuli SELECT max(id) + 1, 4, 1, 'a', 'left', '{{"fit":"{WEIGHTS}"}}', 'optimised'
    FROM stimuli;
INSERT INTO naturalness VALUES (1, 'optimized-o1', '2027-01-01T00:00:00Z', '{{}}', 'AAAA', 8);
INSERT INTO variable_names VALUES (3, 'v');
UPDATE trials SET variables = '{{"v":"1"}}', stimulus_seed = 9, jittered_frames = '6',
    overrun_frames = 1, timed_out = 1 WHERE session_id = 3;
UPDATE sessions SET abandoned = 'ill', seed = 5, practice = 1 WHERE id = 1;
UPDATE sessions SET ended_early = 1 WHERE id = 2;
UPDATE runs SET rig_text = 'distance: 1 m', overrides = 'gamma';
UPDATE calibrations SET synthetic = 1;
UPDATE flips SET trigger_ns = 1;
INSERT INTO gaze_samples VALUES (3, 1, 1, 10, 11, 0.5, 1.5, 2.5, 3.5, 4.5);
INSERT INTO gaze_calibrations VALUES (3, 1, 12, 'lsl', 'left', 'full', 0.25, 0.5, 1, '{{}}');
INSERT INTO markers VALUES (3, 1, 1, 7, 'onset', 'stimulus', 13, 14);
INSERT INTO scanner_pulses VALUES (3, 1, 15);
INSERT INTO sounds VALUES (3, 1, 1, 'tone', 'stimulus', 16, 17, 18, 'alsa', 'sound-underrun');
INSERT INTO holds VALUES (3, 1, 1, 'percept', 'left', 19, 20, 1);
INSERT INTO frame_inputs VALUES (3, 1, 1, 0.5, 1.5, 2.5, 3.5, 21, 4.5, 'typed', 7);
INSERT INTO responses
    VALUES (3, 1, 1, 'hue', 'click', 0, '10', '12', 1, -2, 22, 23, 'deadline', 24, 5.5, 6.5);
INSERT INTO response_columns VALUES (3, 'hue', 1, 'real', 'degrees', 'The angle');
UPDATE trials SET trial_target = 'left', is_correct = 1, response_cells = '{{"hue":"10"}}'
    WHERE (session_id, trial) = (3, 1);
UPDATE sessions SET observer_number = 2 WHERE id = 3;
UPDATE runs SET right_calibration_id = calibration_id;
UPDATE events SET cause = 'paused', time_ns = 1;
"""


def read_tables(cli, study):
    """Each column's values, by (table, column)."""
    path = cli.directory / study / "study.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as database:
        columns = {}
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            cursor = database.execute(f"SELECT * FROM {table} ORDER BY 1, 2")
            rows = cursor.fetchall()
            for index, (name, *_) in enumerate(cursor.description):
                columns[table, name] = [row[index] for row in rows]
        return columns


@pytest.fixture
def columns(cli):
    load_stored_study(cli, 2)
    cli.make_images("more", 20)
    cli.run("stimuli", "import", "more", "--name", "more")
    simulate(cli, "ann", "study", MASKED.replace("pictures", "more"))
    run_script(cli, REMAINING_VALUES)
    columns = read_tables(cli, "study")
    # A new table or column fails here, until this study has a value for it.
    assert {key for key, values in columns.items() if not any(values)} == MERGE_MARKS
    return columns


def test_backup_keeps_every_column(cli, columns):
    assert cli.json("backup", "copy")["passed"]
    assert read_tables(cli, "copy") == columns


def test_merge_keeps_every_column(cli, columns):
    expected = columns | {key: [1] * len(columns[key]) for key in MERGE_MARKS}
    for _ in range(2):
        cli.run("merge", "study", "--study", "merged")
        assert read_tables(cli, "merged") == expected


def test_withdrawal_empties_every_table_of_observers(cli, columns):
    for code in columns["observers", "code"]:
        cli.run("withdraw", "--observer", code, "--yes")
    remaining = read_tables(cli, "study")
    assert {table for (table, _), values in remaining.items() if values} == SHARED_TABLES | {
        "withdrawals"
    }
    assert set(columns["stimulus_sets", "name"]) - set(remaining["stimulus_sets", "name"]) == {
        "optimized-o1"
    }
    assert cli.json("verify")["passed"]
