"""verify finds damage, and the trials of formats 1 and 2 that a known fault has affected."""

import shlex
import sqlite3

import pytest

from support.cli import replace_all
from support.studies import (
    CONDITIONS,
    MASKED,
    load_stored_study,
    read_all_files,
    run_script,
    simulate,
)

PERIOD_NS = 16_666_667


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE images SET pgm = pgm || 'x' WHERE id = 3", "'0002.png' in the set 'pictures'"),
        (
            "UPDATE flips SET refresh = refresh + 1 WHERE trial = 4 AND flip > 7",
            "trial 4: its phase",
        ),
        (
            "UPDATE flips SET time_ns = time_ns + 4e6 WHERE trial = 4 AND flip > 7",
            "trial 4: its phase",
        ),
        ("UPDATE flips SET refresh = refresh - 1 WHERE trial = 4 AND flip = 0", "'fixation'"),
        ("UPDATE trials SET response_ns = 1e15 WHERE trial = 2", "key events disagree"),
        ("DELETE FROM phases WHERE trial = 6", "phases are missing"),
        ("DELETE FROM trials WHERE trial = 6", "missing rows of trials"),
    ],
)
def test_verify_finds_injected_damage(cli, change, message):
    simulate(cli, "ann", "study", MASKED)
    cli.sql(change)
    assert message in cli.run("verify", status=1)


def test_verify_finds_a_damaged_page(cli):
    simulate(cli, "ann", "study", MASKED)
    ((page,),) = cli.sql("SELECT rootpage FROM sqlite_master WHERE name = 'keys'")
    with open(cli.directory / "study/study.sqlite", "r+b") as file:
        file.seek((page - 1) * cli.sql("PRAGMA page_size")[0][0])
        file.write(bytes(100))
    with pytest.raises(sqlite3.DatabaseError):
        cli.sql("SELECT * FROM keys")
    assert "study.sqlite" in cli.run("verify", status=1)
    cli.run("backup", "copy", status=1)


def simulate_old_format(cli, protocol=CONDITIONS):
    simulate(cli, "ann's", "study", replace_all(protocol, "trials: 4", "trials: 10"))
    cli.sql("UPDATE runs SET format = 2")


def list_findings(cli, status):
    return {item["cause"]: item["trials"] for item in cli.json("verify", status=status)["findings"]}


def delay_from(trial, flip, refresh_count):
    """SQL that makes this flip, and all that follows it, so many refreshes later."""
    delay_ns = refresh_count * PERIOD_NS
    start = f"(SELECT time_ns FROM flips WHERE trial = {trial} AND flip = {flip})"
    return f"""
        UPDATE keys SET time_ns = time_ns + {delay_ns} WHERE time_ns >= {start};
        UPDATE trials SET response_ns = response_ns + {delay_ns} WHERE response_ns >= {start};
        UPDATE trials SET onset_ns = onset_ns + {delay_ns} WHERE onset_ns >= {start};
        UPDATE flips SET time_ns = time_ns + {delay_ns}, refresh = refresh + {refresh_count}
            WHERE (trial, flip) >= ({trial}, {flip});
    """


def test_stale_flip_times_are_named_with_the_command_that_excludes_them(cli):
    """The flips are as Xorg gave them to version 0.1.0, after it was stopped for 0.17 s."""
    simulate_old_format(cli)
    ((last_flip,),) = cli.sql("SELECT max(flip) FROM flips WHERE trial = 3")
    run_script(
        cli,
        f"""UPDATE runs SET display = json_set(display, '$.flip_clock', 'x-present');
        UPDATE flips SET source = 'x-present';
        UPDATE flips SET source = 'swap-estimate', trusted = 0
            WHERE trial = 3 AND flip = {last_flip};
        UPDATE trials SET void_reason = 'paused' WHERE trial = 5;"""
        + delay_from(3, last_flip, 7)
        + delay_from(4, 0, 10)
        + delay_from(9, 0, 1),
    )
    assert list_findings(cli, 1) == {"stale-flip-times": "4,6-8", "uncertain-flip-times": "9-10"}
    assert cli.json("backup", "copy")["passed"]
    commands = [line for line in cli.run("verify", status=1).splitlines() if "--trial 4" in line]
    cli.run(*shlex.split(commands[0])[1:])
    assert [int(row["trial"]) for row in cli.export("--observer", "ann's")] == [1, 2, 3, 9, 10]
    assert list_findings(cli, 0) == {"uncertain-flip-times": "9-10"}
    cli.sql("UPDATE runs SET format = 3")
    assert list_findings(cli, 0) == {}


def test_answers_before_the_last_interval_and_overrun_foreperiods_are_named(cli):
    second_interval = (
        "{name: gap, duration: 200 ms}\n    - {name: second, duration: 100 ms, show: [s]}"
    )
    simulate_old_format(
        cli, replace_all(CONDITIONS, "{name: response", second_interval + "\n    - {name: response")
    )
    # The second interval begins 18 refreshes after the first.
    run_script(
        cli,
        f"""UPDATE trials SET response = 'left',
            response_ns = onset_ns + {18 * PERIOD_NS} - (trial IN (2, 7));
        DELETE FROM keys;
        INSERT INTO keys SELECT 1, trial, 0, 'left', 'answer', response_ns, 'evdev' FROM trials;
        UPDATE trials SET overrun_frames = 13 WHERE trial > 8;""",
    )
    assert list_findings(cli, 1) == {"early-answer": "2,7", "foreperiod-overrun": "9-10"}


def test_keys_from_outside_trials_are_named_and_erased(cli):
    simulate_old_format(cli)
    run_script(
        cli, delay_from(4, 0, 600) + "UPDATE trials SET void_reason = 'focus-lost' WHERE trial = 8"
    )

    def add_key(trial, key, role, offset_ns):
        cli.sql(
            f"INSERT INTO keys SELECT 1, {trial}, 100 + (SELECT count(*) FROM keys), '{key}', "
            f"'{role}', time_ns + {offset_ns}, 'evdev' FROM flips "
            f"WHERE trial = {trial} AND flip = 0"
        )

    add_key(2, "left", "release", -1000)  # in the previous trial's last frame
    add_key(6, "q", "unbound", 1000)  # an unbound key in a valid trial
    kept = cli.sql("SELECT * FROM keys")
    add_key(1, "left", "early", -1000)
    add_key(4, "backslash", "unbound", -5 * 10**9)  # during a pause
    add_key(4, "backslash", "release", -4 * 10**9)
    add_key(8, "semicolon", "unbound", 1000)  # on another terminal
    assert list_findings(cli, 1) == {"stray-text": "4,8", "stray-keys": "1"}
    assert cli.fail("erase-keys")["code"] == "canceled"
    assert b"backslash" in read_all_files(cli)
    cli.run("erase-keys", "--yes")
    assert cli.sql("SELECT * FROM keys") == [
        key for key in kept if key[1] != 8 or key[4] == "answer"
    ]
    assert not any(key in read_all_files(cli) for key in (b"backslash", b"semicolon"))
    assert list_findings(cli, 0) == {}


def test_keys_are_erased_from_a_study_of_format_2(cli):
    """Its response key was already being pressed while the session started."""
    load_stored_study(cli, 2)
    ((early_count,),) = cli.sql(
        "SELECT count(*) FROM keys WHERE session_id = 1 "
        "AND time_ns < (SELECT min(time_ns) FROM flips WHERE session_id = 1)"
    )
    trials = cli.export("--all")
    assert list_findings(cli, 0)["stray-keys"] == "1"
    assert cli.json("erase-keys", "--yes")["erased"] == early_count > 0
    assert (cli.export("--all"), list_findings(cli, 0)) == (trials, {})
