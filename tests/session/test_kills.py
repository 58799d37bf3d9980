"""Kills during a protocol that has every kind of design and response."""

import os
import random
import shutil
import signal
import sys
import time
from functools import partial

from support.designs import get_longest_run
from support.screen import wait_until

KILL_COUNT = 100
TABLES = ("slots", "phases", "flips", "keys", "responses", "holds", "frame_inputs")

CONDITIONS = """\
cue,task,corrAns,share
valid,a,f,2
valid,a,j,2
invalid,a,None,1
valid,b,f,2
valid,b,j,2
invalid,b,,1
"""

PROGRAM = """\
import json, sys
level = 0
for line in sys.stdin:
    request = json.loads(line)
    level += sum(1 if result["response"] == "left" else -1 for result in request["results"])
    print(json.dumps({"level": level, "target": ["left", "right"][request["seed"] % 2]}))
"""

# The simulated observer breaks fixation now and then, so void trials are made up.
PROTOCOL = """\
name: everything
keys: {left: f, right: j}
counterbalance: {blocks: latin-square, sessions: latin-square, keys: latin-square}
variables:
  index1: {integer: [0, 2], replacement: false}
  stream: {sample: B C D F, count: 3}
  letter: {select: $index1, from: $stream}
  hue: {uniform: [0, 360]}
items:
  dot: {dots: [["$level px", 0]], size: 8 px}
  letters: {sequence: {texts: $stream, duration: 1 frame}}
  knob: {dots: [["${value} px", 0]], size: 8 px}
trials:
  choice:
    - &first {name: adapt, duration: "${first_trial ? 4 : 1} frames"}
    - &dot {name: dot, duration: 3 frames, show: [dot], stimulus: true,
            fixation: {radius: 60 px, grace: 0 ms}}
    - &choose {name: choose, duration: 100 ms, until: response}
  all:
    - *first
    - *dot
    - *choose
    - {name: rsvp, duration: 3 frames, show: [letters], stimulus: false}
    - {name: type, until: response, response: {name: typed, type: text, target: $letter}}
    - {name: rate, until: response, response: {name: confidence, type: slider, range: [1, 7]}}
    - {name: match, until: response, show: [knob],
       response: {name: match, type: adjust, range: [0, 50], start: random}}
    - {name: point, until: response,
       response: {name: angle, type: click, measure: angle, target: $hue}}
    - {name: view, duration: 150 ms, response: {name: percept, type: hold, keys: [a, b]}}
sessions:
  - {name: threshold, trial: all, conditions: c.csv, target_column: corrAns, weights: share,
     trials: TRIALS, blocks_by: [task], max_run: {cue: 6, target: 2}, break_every: 7,
     procedure: {method: quest, axis: db, range: [-20, 0]}}
  - {name: pse, trial: choice, conditions: {task: [a, b, c]}, trials: 3000, blocks_by: [task],
     tracks_by: [task],
     procedure: {method: staircase, pse: right, range: [-20, 20], step: {down: 1, up: 2},
                 reversals: TRIALS}}
  - {name: chosen, trial: choice, trials: TRIALS,
     procedure: {method: external, command: [PYTHON, -S, choose.py]}}
simulated_observer: {rt: 40 ms, dominance: 50 ms}
analyses: [{measure: accuracy, by: [cue]}]
"""


def test_kills_lose_nothing(cli):
    """tools/stress makes a hundred kills, and the usual tests a fifth of those."""
    kill_count = KILL_COUNT if os.environ.get("TACHISTO_TEST_EVERY_KILL") else KILL_COUNT // 5
    cli.write("c.csv", CONDITIONS)
    cli.write("choose.py", PROGRAM)
    text = PROTOCOL.replace("PYTHON", sys.executable).replace("TRIALS", str(5 * kill_count))
    simulate = ("simulate", cli.write("p.yaml", text), "--observer", "s4")
    cli.run(*simulate, "--study", "baseline")

    def export_without_dates(study):
        return [row | {"date": None} for row in cli.export("--all", "--study", study)]

    def assert_same_data():
        assert export_without_dates("study") == expected
        for table in TABLES:
            statement = f"SELECT * FROM {table}"
            assert cli.sql(statement) == cli.sql(statement, "baseline") != []

    def has_reached(process, trial_count):
        return cli.count("trials") >= trial_count or process.poll() is not None

    expected = export_without_dates("baseline")
    assert {row["void_reason"] for row in expected} == {"", "fixation-broken"}
    valid = [row for row in expected if row["session_name"] == "threshold" and row["valid"] == "1"]
    assert get_longest_run(valid, "target") == 2

    rng = random.Random(0)
    while kill_count > 0:
        # Most kills are spread over the trials, and the rest come while it starts and recovers.
        is_starting = kill_count % 4 == 1
        stored_count = cli.count("trials")
        stride = (len(expected) - stored_count) // (kill_count + 1)
        process = cli.start(*simulate).process
        if not is_starting:
            wait_until(partial(has_reached, process, stored_count + stride), "more trials")
        time.sleep(rng.uniform(0, 0.05 if is_starting else 0.002))
        seen_count = cli.count("trials")
        process.kill()
        if process.wait() == -signal.SIGKILL:
            kill_count -= 1
            assert cli.count("trials") >= seen_count
        else:
            assert_same_data()
            shutil.rmtree(cli.directory / "study")
    cli.run(*simulate)
    assert_same_data()
    assert cli.json("verify")["passed"]
