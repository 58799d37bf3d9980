"""Coherence, speed, lifetime and density of dot fields, recovered from the replayed pixels."""

import numpy as np
import pytest
from scipy import ndimage, spatial, stats

from support.cli import Cli
from support.random_protocols import DOT_ALGORITHMS
from support.replay import (
    STRIP_RIG,
    format_flash,
    format_protocol,
    replay_phases,
    simulate_text,
    use_strip_display,
)

RADIUS = 120
DIRECTION = np.array([np.cos(np.radians(30)), -np.sin(np.radians(30))])  # right and down
STEP = 2.5  # px a refresh, at 60 Hz
COHERENCE = 0.4
LIFETIME = 9
TOLERANCE = 0.1  # px
DARK = "background: 0\ndither: false"

PHASES = {
    "coherence": (48, f"count: 60, coherence: {COHERENCE}, speed: 150 px, dot_size: 3 px"),
    "lifetime": (36, f"count: 30, speed: 150 px, dot_size: 3 px, lifetime: {LIFETIME} frames"),
    "density": (36, "count: 3000, coherence: 0.7, speed: 1200 px, dot_size: 1 px"),
}


@pytest.fixture(scope="module")
def movies(tmp_path_factory):
    """Luminances by phase and algorithm. The five fields lie side by side in one trial."""
    cli = Cli(tmp_path_factory.mktemp("dots"))
    items = [
        f"{phase}{i}: {{dot_field: {{{settings}, direction: 30, algorithm: {algorithm}}}, "
        f"size: {2 * RADIUS} px, luminance: 1, at: [{256 * (i - 2)} px, 0]}}"
        for phase, (_, settings) in PHASES.items()
        for i, algorithm in enumerate(DOT_ALGORITHMS)
    ]
    phases = [
        format_flash(", ".join(f"{phase}{i}" for i in range(5)), phase, f"{frame_count} frames")
        for phase, (frame_count, _) in PHASES.items()
    ]
    simulate_text(cli, format_protocol(items, phases, top=DARK), "--model", "blind")
    frames = replay_phases(cli)
    return {
        (phase, algorithm): decode(np.array(frames[phase])[..., 320 + 256 * i :][..., :256])
        for phase in PHASES
        for i, algorithm in enumerate(DOT_ALGORITHMS)
    }


def decode(codes):
    return (codes / 255) ** 2.2


def find_dots(frame):
    """The centroids, right and down from the center, of dots of 3 px that touch no other."""
    labels, count = ndimage.label(frame > 0, np.ones((3, 3)))
    indices = np.arange(1, count + 1)
    is_single = ndimage.sum_labels(frame, labels, indices) < 1.1 * np.pi * 1.5**2
    centers = np.array(ndimage.center_of_mass(frame, labels, indices))
    return (centers[:, ::-1] + 0.5 - np.array(frame.shape[::-1]) / 2)[is_single]


def has_dot(dots, positions):
    return spatial.KDTree(dots).query(positions)[0] < TOLERANCE


def list_displacements(dots, lag):
    pairs = zip(dots, dots[lag:], strict=False)
    return np.concatenate([(after[:, None] - before).reshape(-1, 2) for before, after in pairs])


@pytest.mark.parametrize("algorithm", DOT_ALGORITHMS)
def test_coherence_and_velocity_come_back(movies, algorithm):
    lag = DOT_ALGORITHMS[algorithm]
    frames = movies["coherence", algorithm]
    dots = [find_dots(frame) for frame in frames]
    displacements = list_displacements(dots, lag)
    displacements = displacements[np.linalg.norm(displacements, axis=1) < 20]
    neighbors = spatial.KDTree(displacements).query_ball_point(displacements, TOLERANCE)
    mode = displacements[max(neighbors, key=len)].mean(axis=0)
    assert mode / lag == pytest.approx(STEP * DIRECTION, abs=0.02)

    is_signal = []
    for before, after, frame in zip(dots, dots[lag:], frames[lag:], strict=False):
        moved = (before + mode)[np.linalg.norm(before + mode, axis=1) < RADIUS]
        columns, rows = (moved + 128).astype(int).T
        distances = spatial.KDTree(after).query(moved)[0]
        touches_another = (frame[rows, columns] > 0.75) & (distances > 2)
        is_signal += list((distances < TOLERANCE) | touches_another)
    assert np.mean(is_signal) == pytest.approx(COHERENCE, abs=0.04)


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [
        ("white-noise", COHERENCE),
        ("movshon-newsome", COHERENCE),
        ("limited-lifetime", 0),
        ("brownian", COHERENCE),
        ("random-direction", 1),
    ],
)
def test_the_chance_that_a_signal_dot_stays_signal(movies, algorithm, expected):
    lag = DOT_ALGORITHMS[algorithm]
    step = lag * STEP * DIRECTION
    dots = [find_dots(frame) for frame in movies["coherence", algorithm]]
    stays = []
    for first, second, third in zip(dots, dots[lag:], dots[2 * lag :], strict=False):
        moved = second[has_dot(first, second - step)] + step
        stays += [*has_dot(third, moved)[np.linalg.norm(moved, axis=1) < RADIUS]]
    assert np.mean(stays) == pytest.approx(expected, abs=0.08)


@pytest.mark.parametrize("algorithm", DOT_ALGORITHMS)
def test_noise_dots_move_at_the_signal_speed_or_are_replotted(movies, algorithm):
    lag = DOT_ALGORITHMS[algorithm]
    dots = [find_dots(frame) for frame in movies["coherence", algorithm]]
    distances = np.linalg.norm(list_displacements(dots, lag), axis=1)
    moved_fraction = np.sum(np.abs(distances - lag * STEP) < TOLERANCE) / sum(map(len, dots[lag:]))
    expected = 1 if algorithm in ("brownian", "random-direction") else COHERENCE
    assert moved_fraction == pytest.approx(expected, abs=0.09)


@pytest.mark.parametrize("algorithm", DOT_ALGORITHMS)
def test_lifetime_comes_back_and_deaths_are_spread_out(movies, algorithm):
    lag = DOT_ALGORITHMS[algorithm]
    step = lag * STEP * DIRECTION
    dots = [find_dots(frame) for frame in movies["lifetime", algorithm]]
    lifetimes, birth_counts = [], []
    for birth in range(lag, len(dots) - LIFETIME - lag):
        positions = dots[birth][~has_dot(dots[birth - lag], dots[birth] - step)]
        birth_counts.append(len(positions))
        for position in positions:
            age = 0
            while age <= LIFETIME and has_dot(dots[birth + age], position + age / lag * step):
                age += lag
            lifetimes.append(age)
    # A track is cut short where a dot wraps or touches another.
    assert max(lifetimes) == np.median(lifetimes) == LIFETIME
    assert max(birth_counts) < 0.7 * 30


@pytest.mark.parametrize("algorithm", DOT_ALGORITHMS)
def test_density_is_even_along_the_motion(movies, algorithm):
    offsets = np.arange(256) - 127.5
    along = offsets * DIRECTION[0] + offsets[:, None] * DIRECTION[1]
    radii = np.hypot(offsets, offsets[:, None])
    light = movies["density", algorithm][6:].mean(axis=0)
    inside = radii < RADIUS - 1
    strips = stats.binned_statistic(along[inside], light[inside], bins=6).statistic
    assert strips / strips.mean() == pytest.approx(1, abs=0.06)
    assert not light[radii > RADIUS + 2].any()


def test_direction_may_depend_on_time_and_coherence_on_the_level(cli):
    item = (
        'd: {dot_field: {count: 20, coherence: $level, direction: "${t < 0.04 ? 0 : 90}", '
        "speed: 120 px, dot_size: 3 px}, size: 240 px, luminance: 1}"
    )
    session = (
        "conditions: {target: [left, right]}, trials: 2, procedure: {method: constant, levels: [1]}"
    )
    phase = "name: test, duration: 5 frames, show: [d]"
    simulate_text(cli, format_protocol([item], [phase], session, DARK), "--model", "blind")
    dots = [find_dots(decode(frame)) for frame in replay_phases(cli)["test"]]
    for before, after, step in zip(dots, dots[1:], [(2, 0)] * 2 + [(0, -2)] * 2, strict=False):
        assert has_dot(after, before + step).mean() > 0.7
    other_trial = find_dots(decode(replay_phases(cli, trial=2)["test"][0]))
    assert not has_dot(other_trial, dots[0]).any()


def replay_stereo(cli, stereo, item, top):
    use_strip_display(cli)
    cli.write("study/rig.yaml", f"{STRIP_RIG}stereo: {stereo}\n")
    cli.write("p.yaml", format_protocol([item], [format_flash("d", duration="4 frames")], top=top))
    cli.run("simulate", "p.yaml", "--observer", "s", "--model", "blind")
    return [decode(frame) for frame in replay_phases(cli)["test"]]


def test_a_stereogram_has_its_disparity_in_the_center_alone(cli):
    item = (
        "d: {dot_field: {count: 3000, dot_size: 3 px, polarity: mixed, center_size: 120 px, "
        "center_disparity: 6 px}, size: 240 px, luminance: 1}"
    )
    frames = replay_stereo(cli, "side-by-side", item, "dither: false")
    assert all(np.array_equal(frame, frames[0]) for frame in frames)
    left, right = frames[0][:, 352:608], frames[0][:, 1312:1568]
    offsets = np.arange(256) - 127.5
    radii = np.hypot(offsets, offsets[:, None])
    assert left[radii > 63] == pytest.approx(right[radii > 63], abs=0.01)
    assert left[radii < 50] == pytest.approx(np.roll(right, 6, axis=1)[radii < 50], abs=0.02)
    assert (left.min(), left.max()) == (0, 1)
    assert left[radii < RADIUS].mean() == pytest.approx(0.5, abs=0.015)


def test_both_eyes_see_each_update_in_frame_sequential_stereo(cli):
    item = "d: {dot_field: {count: 20, speed: 120 px, dot_size: 3 px}, size: 240 px, luminance: 1}"
    frames = replay_stereo(cli, "frame-sequential", item, DARK)
    assert np.array_equal(frames[0], frames[1])
    assert np.array_equal(frames[2], frames[3])
    assert has_dot(find_dots(frames[2]), find_dots(frames[0]) + np.array([4, 0])).mean() > 0.7
