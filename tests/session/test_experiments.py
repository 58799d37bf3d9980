"""Experiments from a protocol alone: conditions, fields, patterns, and what `replay` draws."""

import csv
import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from support.cli import GABOR, ROOT, replace_all
from support.replay import replay_phases, use_strip_display
from support.screen import wait_until

INLINE = "[{target: left, x: -100}, {target: right, x: 100}]"
SIMULATE = ("simulate", "quick.yaml", "--observer", "s")


def simulate(cli, *changes, status=0):
    cli.write("quick.yaml", replace_all(GABOR, *changes))
    return cli.run(*SIMULATE, status=status)


@pytest.mark.parametrize(
    "saved",
    [
        'target,x,word\nleft,-100.5,été\nright,100,"a, b"\n',
        "\ufeffTarget;X;Word\r\nLEFT;-100,5;été\r\nRight;100;a, b\r\n;;\r\n",
        "My conditions\t\t\n\ntarget\tx\tword\t\nleft\t-100.5\tété\t\n\nright\t100\ta, b\t",
        'sep=;\r\ntarget ; x ; word\r\n left ; -100,5 ; été\r\nright;100;"a, b"\r\n',
        ',target,x,word\r0,left,"-100.5",été\r1,right,100,"a, b"\r',
    ],
)
def test_conditions_and_protocols_as_windows_saves_them(cli, saved):
    cli.write("Tables/c.csv", saved)
    text = replace_all(GABOR, INLINE, r"Tables\c.csv").replace("\n", "\r\n")
    cli.write("quick.yaml", text.encode("utf-8-sig"))
    cli.run(*SIMULATE)
    rows = Counter((row["target"], row["x"], row["word"]) for row in cli.export("--all"))
    assert rows == {("left", "-100.5", "été"): 2, ("right", "100", "a, b"): 2}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("target,x\n", "no conditions"),
        ("target,x\nleft,1\n".encode("utf-16"), "CSV UTF-8"),
        ("target,x\nup,1\n", "'up', which is not a response"),
        ("target,y\nleft,1\n", "'x'"),
        ("target,x\nleft,1\nright,\n", "'x'"),
        ("target,x\nleft,far\n", "far"),
        ("target,x\nleft,5000\n", "does not fit"),
        ("target,x,x\nleft,1,2\n", "'x'"),
    ],
)
def test_invalid_conditions_are_refused_before_the_first_trial(cli, table, message):
    cli.write("c.csv", table)
    assert message in simulate(cli, INLINE, "c.csv", status=1)
    assert cli.count("trials") == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0.25]", "[0.25, 1.5]", "1.5"),
        ("12 px}", "12 px}, noise: {contrast: 0.4}", "would be clipped"),
        ("16 px", "1.5 px", "Nyquist"),
        ("duration: 100 ms", "duration: [200 ms, 100 ms]", "shortest and then"),
        ("trials: 4", "trials: 4, tracks_by: [eye]", "'eye'"),
        ("constant, levels: [0.25]", "quest, range: [0, 1]", "above 0"),
        ("constant, levels: [0.25]", "staircase, range: [0, 1]", "'factor' or a 'step'"),
    ],
)
def test_invalid_designs_are_refused_before_the_first_trial(cli, old, new, message):
    assert message in simulate(cli, old, new, status=1)
    assert cli.count("trials") == 0


def test_an_edited_table_is_an_edited_protocol(cli):
    use_strip_display(cli)
    cli.write("c.csv", "target,x\nleft,-100\nright,100\n")
    simulate(cli, INLINE, "c.csv")
    cli.write("c.csv", "target,x\nleft,-100\nright,90\n")
    stderr = simulate(cli, INLINE, "c.csv", "trials: 4,", "trials: 4, count: 2,", status=1)
    assert re.search(r"- .*right,100\n(.*\n)* +\+ .*right,90", stderr)
    (cli.directory / "c.csv").unlink()
    assert len(replay_phases(cli)["stimulus"]) == 3


def test_crossed_conditions_and_jitter(cli):
    crossed = "{target: [left, right], x: [1, 2, 3], ms: [50, 100]}"
    changes = (INLINE, crossed, "trials: 4", "repetitions: 25", "duration: 50", "duration: $ms")
    gap = "    - {name: gap, duration: [3 frames, 7 frames]}\n    - {name: stimulus"
    simulate(cli, *changes, "    - {name: stimulus", gap)
    rows = cli.export("--all")
    assert list(Counter((r["target"], r["x"], r["ms"]) for r in rows).values()) == [25] * 12
    assert {(r["ms"], r["stimulus_frames"]) for r in rows} == {("50", "3"), ("100", "6")}
    shown = [
        frames
        for (frames,) in cli.sql("SELECT frames FROM phases WHERE name = 'gap' ORDER BY trial")
    ]
    assert shown == [int(row["jittered_frames"]) for row in rows]
    assert (sorted(set(shown)), min(Counter(shown).values()) > 40) == ([3, 4, 5, 6, 7], True)
    assert cli.json("verify")["passed"]


@pytest.mark.parametrize("screen", [{"bits": 8}, {"bits": 10}], indirect=True, ids=str)
def test_replay_equals_the_screen(cli, screen):
    cli.prepare()
    more = "items:\n  word: {text: 'Is it $target? <b> $$5', at: [0, 90 px]}"
    more += "\n  image: {random_image: pictures, size: 50 px}"
    cli.write(
        "quick.yaml",
        replace_all(
            GABOR,
            *(
                "items:",
                more,
                "12 px}",
                "12 px}, noise: {contrast: 0.1, dynamic: true}",
            ),
            *(
                "50 ms, show: [gabor]",
                "400 ms, show: [gabor, word, image]",
                "trials: 4",
                "trials: 1",
            ),
            *("keys:", "background: 0.4\nkeys:"),
        ),
    )
    running, seen = cli.start_session(), []
    screen.wait_for_stimulus()
    wait_until(
        lambda: seen.append(screen.frame()) or not screen.is_patch_white(), "the stimulus to go"
    )
    # The first trial will do, valid or not: a busy machine may never show this one in time.
    wait_until(lambda: screen.press("left") or cli.sql("SELECT 1 FROM flips"), "a stored trial")
    running.process.kill()
    trial = cli.sql("SELECT min(trial) FROM flips")[0][0]
    drawn = [
        f.astype(int) >> (0 if screen.bits == 8 else 6)
        for f in replay_phases(cli, trial, observer="o1")["stimulus"]
    ]
    # A frame that was read while it was being copied matches nothing.
    matched = {i for i, frame in enumerate(drawn) if any(np.array_equal(frame, s) for s in seen)}
    assert len(matched) >= 3
    assert len({frame.tobytes() for frame in drawn}) == len(drawn)


def test_the_naming_example(cli):
    names = sorted(
        {
            row["class"]
            for row in csv.DictReader((ROOT / "protocols/naming.csv").read_text().splitlines())
        }
    )
    for level, name in enumerate(names):
        for copy in range(3):
            picture = np.full((32, 32), 20 * level + copy + 30, "u1")
            Image.fromarray(picture).save(cli.write(f"images/{name}/{copy}.png", b""))
    cli.run("stimuli", "import", "images", "--name", "cifar10")
    cli.run("simulate", "naming", "--observer", "s", "--accuracy", 0.9)
    rows = cli.export("--observer", "s")
    assert Counter(row["class"] for row in rows) == dict.fromkeys(names, 50)
    for trial in (1, 2):
        frame, row = replay_phases(cli, trial)["images"][0], rows[trial - 1]
        shown = {
            side: names[round(((frame[720, x] / 255) ** 2.2 * 255 - 31) / 20)]
            for side, x in (("left", 896), ("right", 1024))
        }
        assert shown == {"left": row["left"], "right": row["right"]}
        assert shown[row["target"]] == row["class"]
    table = cli.json("report", "--simulated")["observers"]["s"]["protocols"]["naming"]["by"][
        "class"
    ]
    right = Counter(row["class"] for row in rows if row["correct"] == "1")
    assert {name: cell["correct"] for name, cell in table.items()} == right


@pytest.mark.parametrize(("name", "threshold", "count"), [("contrast", 0.02, 3), ("masking", 3, 1)])
def test_the_threshold_examples(cli, name, threshold, count):
    plan = cli.json("protocol", "check", name)
    cli.run("simulate", name, "--observer", "s", "--threshold", threshold)
    fits = cli.json("report", "--simulated")["observers"]["s"]["thresholds"]
    assert [fit["threshold"] for fit in fits] == pytest.approx([threshold] * count, rel=0.2)
    onsets = [int(row["onset_ns"]) for row in cli.export("--observer", "s", "--session", 2)]
    assert np.ptp(onsets) / 6e10 == pytest.approx(plan["sessions"][1]["minutes"], rel=0.15)


def test_protocol_check_counts_stimuli_and_makes_no_study(cli):
    plan = cli.json("protocol", "check", "arcs")
    assert plan["sets"]["embedded"] == {"needed": 4000, "present": 0}
    assert sum(session["trials"] for session in plan["sessions"]) == 4420
    assert not (cli.directory / "study").exists()
    cli.write("p.yaml", replace_all(GABOR, "$x", "$side"))
    assert re.search(r"p.yaml:4:\d+: .*'side'", cli.run("protocol", "check", "p.yaml", status=1))
