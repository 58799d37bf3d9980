"""Which phases a response spans, what is refused, and text that changes during a trial."""

import itertools

import numpy as np
import pytest

from support.replay import get_refusal, read_flips, run_replay, simulate_text

KEYS = "keys: {left: left, right: right}"


def format_protocol(phases, top="", conditions="{n: [1]}", trials=2):
    lines = ["name: p", top, "trials:", "  plain:", "    - {name: wait, duration: 1 frame}"]
    lines += [f"    - {{{phase}}}" for phase in phases]
    lines += [f"sessions: [{{name: main, conditions: {conditions}, trials: {trials}}}]", ""]
    return "\n".join(lines)


def test_a_trial_without_a_response_is_valid_and_not_timed_out(cli):
    rows = simulate_text(cli, format_protocol(["name: flash, duration: 3 frames, stimulus: true"]))
    cells = {(r["valid"], r["timed_out"], r["response"], r["correct"]) for r in rows}
    assert cells == {("1", "0", "", "")}
    assert {row["stimulus_frames"] for row in rows} == {"3"}
    assert cli.json("verify")["passed"]


def test_a_response_spans_the_phases_that_name_it_or_wait_for_it(cli):
    phases = [
        "name: start, until: response, response: {name: start, keys: [space]}",
        "name: flash, duration: 1 frame, stimulus: true, response: {name: side, keys: [a, b]}",
        "name: mask, duration: 1 frame, response: side",
        "name: blank, until: response",
        "name: skipped, until: response",
        "name: gap, duration: 2 frames",
    ]
    rows = simulate_text(cli, format_protocol(phases, conditions="{target: [a, b]}"))
    assert all(row["response"] == row["side"] != "" for row in rows)
    assert all(float(row["rt_ms"]) == float(row["side_rt_ms"]) for row in rows)
    assert all(row["side_target"] == row["target"] for row in rows)
    shown = [name for name, _ in itertools.groupby(p for p, _ in read_flips(run_replay(cli)))]
    assert shown[:-1] == ["wait", "start", "flash", "mask", "blank", "gap"]
    assert cli.json("verify")["passed"]


def test_feedback_shows_the_score_across_sittings_and_the_response_time(cli):
    protocol = format_protocol(
        ["name: flash, stimulus: true, until: response"],
        top=f"{KEYS}\n"
        'items: {note: {text: "${10 * score} of $trial_count: $response, $rt_ms ms"}}\n'
        "feedback: {correct: &note {duration: 1 frame, show: [note]}, wrong: *note}",
        conditions="{target: [left, right]}",
        trials=12,
    )
    simulate_text(cli, protocol, "--accuracy", 0.6)
    # As if the first sitting had ended after five trials.
    for table in ("frame_inputs", "responses", "keys", "flips", "phases", "trials"):
        cli.sql(f"DELETE FROM {table} WHERE trial > 5")
    rows = simulate_text(cli, protocol, "--accuracy", 0.6)
    scores = np.cumsum([row["correct"] == "1" for row in rows])
    assert 0 < scores[4] < scores[-1] < 12
    assert [frame["text"] for frame in cli.export("--all", "--format", "frames")] == [
        f"{10 * score} of {row['trial']}: {row['response']}, {float(row['rt_ms']):.0f} ms"
        for score, row in zip(scores, rows, strict=True)
    ]


def test_changing_text_looks_like_fixed_text(cli):
    protocol = format_protocol(
        [
            "name: fixed, duration: 1 frame, show: [fixed]",
            "name: live, duration: 1 frame, show: [live]",
        ],
        top='items: {fixed: {text: "Größe 0", size: 60 px},\n'
        '  live: {text: "Größe $score", size: 60 px}}',
    )
    simulate_text(cli, protocol)
    frames = dict(read_flips(run_replay(cli)))
    fixed, live = (frames["wait"].astype(float) - frames[name] for name in ("fixed", "live"))
    assert np.corrcoef(fixed.ravel(), live.ravel())[0, 1] > 0.95
    assert live.sum() == pytest.approx(fixed.sum(), rel=0.03)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ("{type: dial}", "dial"),
        ("{type: key}", "keys"),
        ("{keys: [a, a]}", "'a'"),
        ("{keys: [esc]}", "Escape"),
        ("{keys: [a], target: b}", "'b'"),
        ("{keys: [a], range: [0, 1]}", "range"),
        ("{keys: [a], name: 2nd}", "name"),
        ("{type: click, items: [nothing]}", "nothing"),
        ("{type: click, measure: index}", "items"),
        ("{type: click, target: left}", "number"),
        ("{type: adjust}", "range"),
        ("{type: adjust, range: [1, 1]}", "range"),
        ("{type: adjust, range: [0, 1], scale: log}", "above 0"),
        ("{type: adjust, range: [0, 1], step: 2}", "step"),
        ("{type: adjust, range: [0, 1], start: 2}", "start"),
        ("{type: adjust, range: [0, 1], keys: [a, b], confirm: a}", "confirm"),
        ("{type: slider, length: 5000 px}", "fit"),
        ("{type: slider, labels: [only]}", "labels"),
        ("{type: text, max_length: 501}", "500"),
        ("{type: text, at: [0, 5000 px]}", "fit"),
    ],
)
def test_an_impossible_response_is_refused_at_its_line(cli, response, cause):
    message = get_refusal(cli, format_protocol([f"name: a, until: response, response: {response}"]))
    assert cause in message
    assert "p.yaml:6:" in message


@pytest.mark.parametrize(
    ("phases", "top", "cause"),
    [
        (["name: a, until: response"], "", "keys"),
        (["name: a, response: {keys: [a]}"], "", "duration"),
        ([f"name: a, until: response, response: {{keys: [{k}]}}" for k in "ab"], "", "name"),
        (["name: a, duration: 1 s"], "instructions: [{image: missing.png}]", "missing.png"),
        (["name: a, duration: 1 s"], "instructions: [Hello, Press $key]", "'key'"),
    ],
)
def test_an_impossible_trial_or_page_is_refused(cli, phases, top, cause):
    assert cause in get_refusal(cli, format_protocol(phases, top))


def test_a_score_that_is_always_shown_does_not_blink_at_the_trials_end(cli):
    protocol = format_protocol(
        ["name: flash, stimulus: true, duration: 1 frame, show: [total]"],
        top=f"{KEYS}\nitems: {{total: {{text: $score}}}}",
        conditions="{target: [none]}",
    ).replace("name: wait,", "name: wait, show: [total],")
    simulate_text(cli, protocol, "--accuracy", 1)
    flips = read_flips(run_replay(cli))
    assert {phase for phase, _ in flips} == {"wait", "flash", "end", "correct"}
    assert all(np.ptp(frame[100:156, 900:1020]) > 0 for _, frame in flips)
