"""Trials with several stimulus phases, and second passes."""

import numpy as np
import pytest

from support.replay import format_flash, format_protocol, replay_phases, simulate_text

GABOR = "g: {gabor: {contrast: 0.3, wavelength: 16 px, sigma: 16 px}}"


def test_a_field_chooses_the_interval(cli):
    phases = [
        "name: first, duration: 2 frames, show: [$one]",
        "name: gap, duration: 40 frames",
        "name: second, duration: 2 frames, show: [$two]",
    ]
    session = "conditions: [{target: left, one: g}, {target: right, two: g}], trials: 8"
    rows = simulate_text(cli, format_protocol([GABOR], phases, session, "dither: false"))
    # Onset and response window must not give the target away.
    onsets = cli.sql("SELECT time_ns FROM flip_log WHERE flip = 1 ORDER BY trial")
    assert [(int(row["onset_ns"]),) for row in rows] == onsets
    assert {row["stimulus_frames"] for row in rows} == {"4"}
    assert min(float(row["rt_ms"]) for row in rows if row["rt_ms"]) > 700
    for row in rows[:3]:
        frames = replay_phases(cli, row["trial"])
        is_seen = [np.ptp(frames[phase][0]) > 0 for phase in ("first", "gap", "second")]
        assert is_seen == [row["target"] == "left", False, row["target"] == "right"]


@pytest.mark.parametrize(("second_item", "opens_ms"), [("g", 0), ("h", 1000)])
def test_only_a_new_stimulus_begins_an_interval(cli, second_item, opens_ms):
    items = [GABOR, GABOR.replace("g:", "h:", 1)]
    phases = [format_flash("g", "first", "1 s"), format_flash(second_item, "second", "1 s")]
    rows = simulate_text(cli, format_protocol(items, phases))
    assert [opens_ms < float(row["rt_ms"]) < opens_ms + 1000 for row in rows] == [True] * 2


@pytest.mark.parametrize(
    ("duration", "design"),
    [
        ("$gap", "conditions: {target: [left], gap: [0, 2]}"),
        (
            "$level",
            "conditions: {target: [left]}, "
            "procedure: {method: constant, levels: [0, 2], axis: linear}",
        ),
    ],
)
def test_a_phase_of_zero_duration_is_skipped(cli, duration, design):
    items = [GABOR, "cue: {shape: circle, rotation: $t}", "beep: {sound: {frequency: 500 Hz}}"]
    phases = [
        format_flash("g", "probe", "1 frame"),
        f"name: gap, duration: {duration} frames, show: [cue, beep], marker: 7",
        "name: mask, duration: 3 frames, show: [cue]",
    ]
    rows = simulate_text(cli, format_protocol(items, phases, f"{design}, trials: 2"))
    assert sorted(float(row["gap_shown_ms"]) for row in rows) == pytest.approx([0, 100 / 3], 1e-3)
    for row in rows:
        gap_frames = int(row[duration[1:]])
        of_trial = f"WHERE trial = {row['trial']}"
        onsets = dict(cli.sql(f"SELECT phase, min(refresh) FROM flip_log {of_trial} GROUP BY 1"))
        assert onsets["mask"] - onsets["probe"] == 1 + gap_frames
        for view in ("sound_log", "marker_log"):
            assert cli.count(f"{view} {of_trial}") == (gap_frames > 0)
        assert ("gap" in replay_phases(cli, row["trial"])) == (gap_frames > 0)
    cli.run("verify")


@pytest.mark.parametrize(
    "phase",
    [
        "name: second, duration: 0 ms, show: [g]",
        "name: wait, duration: 0 ms, until: response",
        "name: rate, duration: [0 ms, 1 s], response: {name: rating, keys: [1, 2]}",
    ],
)
def test_a_phase_that_times_a_response_cannot_be_skipped(cli, phase):
    path = cli.write("p.yaml", format_protocol([GABOR], [format_flash("g"), phase]))
    assert "duration is 0" in cli.fail("protocol", "check", path)["message"]


def test_a_second_pass_repeats_every_pixel(cli):
    cli.add_stimulus_set("masks", 8)
    items = [
        "g: {gabor: {contrast: 0.1, wavelength: 16 px, sigma: 16 px, phase: $phase}, "
        "noise: {contrast: 0.2, grain: 4 px, dynamic: true}}",
        "m: {random_image: masks}",
    ]
    phases = [
        "name: foreperiod, duration: [1 frame, 5 frames]",
        format_flash("g", duration="2 frames"),
        "name: mask, duration: 2 frames, show: [m], jiggle: 3 px",
    ]
    session = "conditions: {target: [left, right]}, trials: 200"
    protocol = format_protocol(items, phases, session, "variables: {phase: {uniform: [0, 360]}}")
    simulate_text(cli, protocol)
    cli.make_images("more", 30)
    cli.run("stimuli", "import", "more", "--name", "masks", "--append")
    protocol += "  - {name: again, repeats: main, order: same}\n"
    rows = simulate_text(cli, protocol, "--override", "protocol")
    first, second = rows[:200], rows[200:]
    for column in ("stimulus_seed", "phase", "random_images", "jittered_frames"):
        assert [row[column] for row in second] == [row[column] for row in first]
    # The simulated observer's own noise is not repeated.
    assert [row["response"] for row in second] != [row["response"] for row in first]
    for trial in (1, 2):
        passes = [replay_phases(cli, trial, session) for session in (1, 2)]
        for phase in ("wait", "foreperiod", "test", "mask"):
            assert np.array_equal(passes[0][phase], passes[1][phase])
