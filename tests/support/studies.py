"""Small studies, for the tests of storage, maintenance and export."""

import contextlib
import sqlite3

from support.cli import PROTOCOL, ROOT, replace_all

# One session of four trials, which needs no images.
CONDITIONS = """\
name: p
keys: {left: left, right: right}
items:
  s: {gabor: {contrast: 0.3, wavelength: 16 px, sigma: 16 px}}
trials:
  t:
    - {name: fixation, duration: 100 ms}
    - {name: stimulus, duration: 100 ms, show: [s]}
    - {name: response, duration: 1 s, until: response}
sessions:
  - {name: main, conditions: {target: [left, right]}, trials: 4}
"""

# Two sessions of ten trials, with a mask from the set "pictures".
MASKED = replace_all(
    PROTOCOL,
    *("trials: 4", "trials: 10, count: 2"),
    *("items:", "items:\n  mask: {random_image: pictures}"),
    *("response, show: [cross]", "response, show: [mask]"),
)


def simulate(cli, observer, study="study", protocol=CONDITIONS, *options):
    if "pictures" in protocol:
        if not (cli.directory / "pictures").exists():
            cli.make_images("pictures", 60)
        cli.run("stimuli", "import", "pictures", "--name", "pictures", "--study", study)
    path = cli.write("p.yaml", protocol)
    return cli.json("simulate", path, "--observer", observer, "--study", study, *options)


def run_script(cli, script, study="study"):
    (cli.directory / study).mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(cli.directory / study / "study.sqlite")) as database:
        database.executescript(script)


def load_stored_study(cli, format_number, study="study", *changes):
    """Creates the study of tests/stored, with some replacements in its SQL."""
    dump = (ROOT / f"tests/stored/format-{format_number}.sql").read_text()
    run_script(cli, replace_all(dump, *changes), study)


def delete_trials(cli, condition, study="study"):
    """As if the program had stopped before them."""
    for table in ("flips", "keys", "responses", "phases", "trial_images", "trials"):
        cli.sql(f"DELETE FROM {table} WHERE {condition}", study)


def export_logs(cli, study="study", *options):
    """The trials, the flips and the keys."""
    logs = [
        cli.export("--all", "--study", study, "--format", kind, *options)
        for kind in ("csv", "flips", "keys")
    ]
    assert all(logs)
    return logs


def read_all_files(cli, study="study"):
    return b"".join(path.read_bytes() for path in (cli.directory / study).iterdir())
