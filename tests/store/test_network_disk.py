"""A study on a file system that reports itself as NFS."""

import contextlib
import sqlite3
import subprocess

from support.cli import GABOR


def simulate(cli, observer):
    cli.run("simulate", cli.write("quick.yaml", GABOR), "--observer", observer)


def test_a_write_ahead_log_is_used_only_on_a_local_disk(cli):
    simulate(cli, "a")
    assert cli.sql("PRAGMA journal_mode") == [("wal",)]
    cli.preloads.append("network_disk")
    assert len(cli.export("--all")) == 4
    assert cli.sql("PRAGMA journal_mode") == [("wal",)]
    simulate(cli, "b")
    assert cli.sql("PRAGMA journal_mode") == [("delete",)]
    cli.run("withdraw", "--observer", "a", "--yes")
    assert cli.sql("PRAGMA journal_mode") == [("delete",)]
    assert {row["observer"] for row in cli.export("--all")} == {"b"}
    cli.preloads.remove("network_disk")
    simulate(cli, "c")
    assert cli.sql("PRAGMA journal_mode") == [("wal",)]


def test_a_log_that_another_computer_has_open_is_not_shared(cli):
    simulate(cli, "a")
    cli.preloads.append("network_disk")
    with contextlib.closing(sqlite3.connect(cli.directory / "study/study.sqlite")) as database:
        with database:
            database.execute("UPDATE observers SET code = 'renamed'")
        export = cli.start("export", "--all")
        with contextlib.suppress(subprocess.TimeoutExpired):
            export.process.wait(1)
        assert export.process.returncode is None
    export.finish()
    assert export.output.count(b"renamed") == 4
