"""What a protocol file means, seen through simulated observers; and its faults."""

from collections import Counter

import pytest

from support.cli import GABOR, PROTOCOL, replace_all

SESSION = "  - {name: one, stimuli: pictures, trials: 4}"


def simulate(cli, *changes, observer="s", options=(), status=0):
    cli.write("p.yaml", replace_all(PROTOCOL, *changes))
    return cli.run("simulate", "p.yaml", "--observer", observer, *options, status=status)


def test_the_papers_schedule(cli):
    cli.add_stimulus_set("embedded", 4000, targets=("left", "right", "top", "bottom"), shape=(4, 4))
    cli.add_stimulus_set("masks", 10)
    cli.run("simulate", "protocols/arcs.yaml", "--observer", "s", "--accuracy", 0.8)
    rows = cli.export("--all")
    sessions = [[row for row in rows if row["session"] == str(n)] for n in range(1, 13)]
    assert [len(session) for session in sessions] == [20] + [400] * 11
    assert [session[0]["practice"] for session in sessions] == ["1"] * 3 + ["0"] * 9
    assert [bool(session[0]["random_images"]) for session in sessions] == [
        n == 2 for n in range(12)
    ]
    for session in sessions:
        assert set(Counter(row["target"] for row in session).values()) == {len(session) // 4}
    shown = [[row["stimulus"] for row in session] for session in sessions]
    assert len({stimulus for session in shown[:11] for stimulus in session}) == 4020
    assert sorted(shown[11]) == sorted(shown[6])
    assert shown[11] != shown[6]

    answered = [row for row in rows if row["timed_out"] == "0"]
    assert sum(row["correct"] == "1" for row in answered) / len(answered) == pytest.approx(
        0.8, abs=0.025
    )
    assert all(row["correct"] == str(int(row["response"] == row["target"])) for row in answered)
    missed = {
        (row["valid"], row["response"], row["correct"], row["rt_ms"])
        for row in rows
        if row["timed_out"] == "1"
    }
    assert missed == {("1", "", "", "")}
    planned = dict(cli.sql("SELECT DISTINCT name, planned_frames FROM phases"))
    assert planned == {
        "fixation": 48,
        "stimulus": 6,
        "response": 60,
        "mask": 60,
        "end": 3,
        "correct": 9,
        "wrong": 9,
        "timeout": 30,
    }
    assert len(cli.export("--observer", "s")) == 3600


def test_balance_is_nested_and_evens_out(cli):
    cli.add_stimulus_set(count=54, targets=("a", "b", "c"))
    keys = ("left: left, right: right", "A: f, b: J, c: btn_0")
    simulate(cli, *keys, "trials: 4", "trials: 12, count: 3, balance: [target, Size]")
    rows = cli.export("--all")
    for session in "123":
        own = [row for row in rows if row["session"] == session]
        assert Counter(row["target"] for row in own) == {"a": 4, "b": 4, "c": 4}
        assert (
            sorted(Counter((row["target"], row["size"]) for row in own).values())
            == [1] * 6 + [2] * 3
        )
    assert list(Counter((row["target"], row["size"]) for row in rows).values()) == [4] * 9


def test_a_stimulus_is_known_by_its_pixels(cli):
    cli.add_stimulus_set(count=6)
    cli.run("stimuli", "import", "pictures", "--name", "copy")
    simulate(cli)
    stderr = simulate(cli, "name: quick", "name: other", "pictures", "copy", status=1)
    assert "too few stimuli with target 'left': 2 needed" in stderr
    simulate(cli, "name: quick", "name: other", "trials: 4", "trials: 14, reuse: yes")
    assert list(Counter(row["stimulus"] for row in cli.export("--all")).values()) == [3] * 6


def test_order_follows_seed_and_observer(cli):
    cli.add_stimulus_set()
    for observer, seed in (("a", 1), ("b", 1)):
        simulate(cli, "trials: 4", "trials: 20", observer=observer, options=("--seed", seed))
    for study, seed in (("same", 1), ("other", 2)):
        cli.run("stimuli", "import", "pictures", "--name", "pictures", "--study", study)
        simulate(
            cli, "trials: 4", "trials: 20", observer="a", options=("--seed", seed, "--study", study)
        )

    def list_stimuli(*options):
        return [row["stimulus"] for row in cli.export("--observer", *options)]

    assert list_stimuli("a") == list_stimuli("a", "--study", "same")
    assert list_stimuli("a") != list_stimuli("a", "--study", "other")
    assert list_stimuli("a") != list_stimuli("b")


@pytest.mark.parametrize(
    ("hz", "duration", "frames"),
    [
        (60, "17 ms", 1),
        (60, "1 frame", 1),
        (85, "100 ms", 9),
        (84.9, "0.1 s", 9),
        (120, "50ms", 6),
        (60, "10 ms", None),
        (60, "25 ms", None),
    ],
)
def test_durations_are_rounded_openly_or_refused(cli, hz, duration, frames):
    cli.add_stimulus_set()
    stderr = simulate(cli, "50 ms", duration, options=("--refresh", hz), status=0 if frames else 1)
    if frames:
        assert {row["stimulus_frames"] for row in cli.export("--all")} == {str(frames)}
        assert cli.sql("SELECT json_extract(schedule, '$[1].frames') FROM runs") == [(frames,)]
    else:
        assert "p.yaml:9:7: 'stimulus' cannot last" in stderr
        assert cli.export("--all") == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("name: quick", "nmae: quick", "p.yaml:1:1: unknown setting 'nmae'"),
        ("name: quick", "name: quick\nName: b", "p.yaml:2:1: 'Name' is given twice"),
        ("name: quick\n", "", "'name' is missing"),
        ("  cross:", "\tcross:", "p.yaml:5:1: not valid YAML"),
        ("right: right", "right: rihgt", "p.yaml:2:27: unknown key 'rihgt'"),
        ("right: right", "right: left", "already means 'left'"),
        ("right: right", "right: esc", "Escape pauses"),
        ("right: right", "up: up", "has the target 'right', which is not a response"),
        ("right: right", "right: right, top: up", "the target 'top'"),
        ("50 ms", "50", "p.yaml:9:34: duration"),
        ("50 ms", "'1,000 ms'", "expected a duration"),
        ("50 ms", "0 ms", "duration is 0"),
        ("show: [picture]", "show: [pictrue]", "p.yaml:9:48: no item is called 'pictrue'"),
        ("show: [picture]", "show: []", "no phase shows"),
        ("100 ms, show: [cross]", "100 ms, show: [picture]", "the first phase cannot"),
        ("100 ms,", "100 ms, until: response,", "before the stimulus"),
        ("64 px", "1 deg", "p.yaml:4:36: size is given in degrees"),
        ("64 px", "5000 px", "does not fit"),
        ("trials: 4", "trials: many", "expected a whole number"),
        ("trials: 4", "trials: 62", "too few stimuli"),
        ("trials: 4", "trials: 20, count: 4", "session 'one-4', set 'pictures': too few"),
        ("trials: 4", "trials: 4, balance: [hue]", "no column 'hue'"),
        ("pictures", "absent", "p.yaml:12:5: the study in 'study' has no stimulus set 'absent'"),
        (
            SESSION,
            SESSION + "\n  - {name: two, repeats: three}",
            "no earlier session is called 'three'",
        ),
        (SESSION, SESSION + "\n" + SESSION, "two sessions are called 'one'"),
        pytest.param(SESSION, " " + "[" * 100000, "nested more than 32", id="deep"),
        pytest.param(PROTOCOL, "", "'name' is missing", id="empty"),
    ],
)
def test_invalid_protocol_is_named_before_any_trial(cli, old, new, message):
    cli.add_stimulus_set()
    cli.write("study/rig.yaml", "bits: 8\n")
    assert message in simulate(cli, old, new, status=1)
    assert cli.sql("SELECT count(*) FROM observers") == [(0,)]


def test_protocol_as_a_windows_editor_saves_it(cli):
    cli.add_stimulus_set()
    cli.write("p.yaml", "\ufeff# Café\r\n" + PROTOCOL.upper().replace("\n", "\r\n"))
    assert cli.json("simulate", "p.yaml", "--observer", "s")["trials"] == 4


def test_edited_protocol_needs_an_override(cli):
    cli.add_stimulus_set()
    simulate(cli)
    longer = (SESSION, SESSION + "\n  - {name: two, repeats: one, order: same}")
    assert "--override protocol" in simulate(cli, *longer, status=1)
    simulate(cli, *longer, options=("--override", "protocol"))
    rows = cli.export("--all")
    assert [row["stimulus"] for row in rows[4:]] == [row["stimulus"] for row in rows[:4]]
    assert [row["overrides"] for row in rows] == [""] * 4 + ["protocol"] * 4


def test_spreadsheet_exponents_are_read_before_a_unit(cli):
    cli.write("plain.yaml", PROTOCOL)
    cli.write("other.yaml", replace_all(PROTOCOL, "100 ms", "1.0E+02 ms", "5 s", "5e0s"))
    assert cli.json("protocol", "check", "other.yaml") == cli.json(
        "protocol", "check", "plain.yaml"
    )


def test_merge_keys(cli):
    rows = "[&c {target: left, x: 1, y: 2}, {<<: [{y: 3}, *c], target: right}]"
    cli.write(
        "p.yaml", replace_all(GABOR, "[{target: left, x: -100}, {target: right, x: 100}]", rows)
    )
    cli.run("simulate", "p.yaml", "--observer", "s")
    assert {(row["target"], row["x"], row["y"]) for row in cli.export("--all")} == {
        ("left", "1", "2"),
        ("right", "1", "3"),
    }


@pytest.mark.parametrize(
    ("addition", "code"),
    [
        (
            "a0: &a0 [0, 0]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60)),
            "limit",
        ),
        (f"a: &a {'x' * 500000}\nb: [{', '.join(['*a'] * 200)}]\n", "limit"),
        ("a: &a [*a]\n", "invalid_input"),
        ("a: &a {<<: *a}\n", "invalid_input"),
        ("<<: 3\n", "invalid_input"),
    ],
    ids=["doubling", "long-text", "cycle", "merge-cycle", "merge-scalar"],
)
def test_aliases_cannot_expand_without_limit(cli, addition, code):
    error = cli.fail("protocol", "check", cli.write("p.yaml", PROTOCOL + addition))
    assert (error["code"], "unknown setting" in error["message"]) == (code, False)


def test_check_finds_one_faulty_row_of_a_large_set(cli):
    cli.make_images("pictures", 2100, shape=(2, 4))
    manifest = cli.directory / "pictures/manifest.csv"
    manifest.write_text(replace_all(manifest.read_text(), "0001.png,right,0", "0001.png,right,9"))
    cli.run("stimuli", "import", "pictures", "--name", "pictures")
    path = cli.write("p.yaml", replace_all(PROTOCOL, "size: 64 px", 'opacity: "${1 - size / 4}"'))
    assert "0001.png" in cli.fail("protocol", "check", path)["message"]
