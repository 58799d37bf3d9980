"""A quick protocol that tests of designs and simulated observers vary."""

import json
from itertools import groupby

PHASES = [
    {"name": "fixation", "duration": "2 frames"},
    {"name": "stimulus", "duration": "2 frames", "show": ["dot"], "stimulus": True},
    {"name": "response", "duration": "2 s", "until": "response"},
]
SIDES = {"target": ["left", "right"]}


def write_design(cli, *sessions, phases=PHASES, **settings):
    """Writes p.yaml. A top-level setting of None is left out."""
    protocol = {
        "name": "design",
        "keys": {"left": "f", "right": "j"},
        "items": {"dot": {"dots": [[0, 0]], "size": "8 px"}},
        "trials": {"plain": phases},
        "sessions": [{"name": f"s{i + 1}"} | session for i, session in enumerate(sessions)],
        # Quick answers keep the logs small.
        "simulated_observer": {"rt": "40 ms", "miss_rate": 0},
    } | settings
    given = {key: value for key, value in protocol.items() if value is not None}
    return cli.write("p.yaml", json.dumps(given, indent=1, ensure_ascii=False))


def simulate(cli, observer="s", *options, study="study"):
    """Returns the observer's trials."""
    cli.run("simulate", "p.yaml", "--observer", observer, "--study", study, *options)
    return cli.export("--all", "--observer", observer, "--study", study)


def get_refusal(cli, *sessions, **settings):
    """Returns the message with which `protocol check` refuses that protocol."""
    write_design(cli, *sessions, **settings)
    return cli.fail("protocol", "check", "p.yaml")["message"]


def list_runs(rows, column):
    """Returns the value and the length of each run."""
    return [(value, len(list(run))) for value, run in groupby(row[column] for row in rows)]


def get_longest_run(rows, column):
    return max(length for _, length in list_runs(rows, column))
