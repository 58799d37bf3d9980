"""Sounds in a real window, on the emulated sound card, whose clock drifts."""

import numpy as np
import pytest
from scipy.io import wavfile

from support.audio import RATE_HZ, SoundCard, encode_wav
from support.cli import replace_all
from support.screen import wait_until

PROTOCOL = """\
name: quick
keys: {left: left, right: right}
items:
  cue: {sound: {frequency: 1000 Hz, duration: 20 ms}}
  tone: {sound: {frequency: $pitch, amplitude: 0.5, delay: 12.5 ms, ramp: 10 ms, channel: left}}
  prompt: {sound: {noise: white, duration: 20 ms}}
  beep: {sound: {frequency: 500, duration: 20 ms}}
trials:
  plain:
    - {name: fixation, duration: 50 ms, show: [cue]}
    - {name: stimulus, duration: 100 ms, show: [tone], stimulus: true}
    - {name: response, duration: 5 s, until: response}
    - {name: after, duration: 50 ms, show: [prompt]}
feedback:
  correct: {duration: 50 ms, show: [beep]}
  wrong: {duration: 50 ms, show: [beep]}
sessions:
  - {name: one, trials: 4, conditions: [{target: left, pitch: 440}, {target: right, pitch: 880}]}
"""
TONE = "{frequency: $pitch, amplitude: 0.5, delay: 12.5 ms, ramp: 10 ms, channel: left}"


def start_session(cli, *changes):
    cli.write("quick.yaml", replace_all(PROTOCOL, *changes))
    cli.calibrate()
    return cli.start_session()


def list_valid_sounds(cli):
    return cli.export("--format", "sounds")


def make_tone(frequency_hz, duration_s, ramp_s):
    time_s = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    ramp = np.clip(np.minimum(time_s, duration_s - time_s) / ramp_s, 0, 1)
    return np.sin(2 * np.pi * frequency_hz * time_s) * np.sin(np.pi / 2 * ramp) ** 2


def find_played(card, row):
    return min(card.list_sounds(), key=lambda sound: abs(sound[0] - int(row["onset_ns"])))


@pytest.mark.usefixtures("screen")
def test_each_sound_starts_with_its_flip_and_is_logged(cli):
    """In the first phase, after a delay, after an answer, and in feedback."""
    card = SoundCard(cli, drift_ppm=200, lag_ms=3)
    cli.write("study/rig.yaml", "audio: {lag: 3 ms}\n")
    start_session(cli).press_until_exit("left")
    rows = list_valid_sounds(cli)
    assert [row["item"] for row in rows] == ["cue", "tone", "prompt", "beep"] * 4
    flips = cli.export("--format", "flips")
    pitches = {trial["trial"]: float(trial["pitch"]) for trial in cli.export()}
    for row in rows:
        flip = next(f for f in flips if (f["trial"], f["phase"]) == (row["trial"], row["phase"]))
        delay_ns = 12.5e6 if row["item"] == "tone" else 0
        assert int(row["due_ns"]) == int(flip["time_ns"]) + delay_ns
        if row["fault"]:
            assert row["item"] == "beep"
            continue
        onset_ns, samples = find_played(card, row)
        # A ramp's first samples round to 0.
        assert onset_ns == pytest.approx(int(row["onset_ns"]), abs=0.5e6)
        assert onset_ns == pytest.approx(int(row["due_ns"]), abs=2e6)
        if row["item"] == "tone":
            expected = 0.5 * make_tone(pitches[row["trial"]], float(row["duration_ms"]) / 1e3, 0.01)
            assert float(row["duration_ms"]) == pytest.approx(87.5, abs=0.5)
            start = np.flatnonzero(np.round(expected * 32767))[0]
            assert samples[:, 0] == pytest.approx(expected[start:][: len(samples)], abs=2e-3)
            assert not samples[:, 1].any()
        if row["item"] == "prompt":
            assert samples[240:-240, 0].std() == pytest.approx(0.2 / np.sqrt(2), rel=0.15)


@pytest.mark.usefixtures("screen")
@pytest.mark.parametrize("is_feedback", [False, True])
def test_an_underrun_voids_the_trial_unless_it_is_in_feedback(cli, is_feedback):
    SoundCard(cli)
    cli.write("underrun", "")
    silence = (", show: [cue]", "", "show: [tone], ", "", ", show: [prompt]", "")
    start_session(cli, *silence * is_feedback).press_until_exit("left")
    first = cli.export("--format", "sounds", "--all")[0]
    assert first["fault"] == "sound-underrun"
    reasons = [trial["void_reason"] for trial in cli.export("--all")]
    assert ("sound-underrun" in reasons) != is_feedback
    assert reasons.count("") == 4


def test_a_lost_card_pauses_until_it_is_back(cli, screen):
    SoundCard(cli)
    process = start_session(cli)
    screen.wait_for_stimulus()
    unplugged = cli.write("unplugged", "")
    wait_until(lambda: screen.press("left") or "(audio-lost)" in process.read_stderr(), "the pause")
    unplugged.unlink()
    process.press_until_exit("space", "left")
    assert "audio-lost" in [trial["void_reason"] for trial in cli.export("--all")]
    assert len(list_valid_sounds(cli)) == 16


@pytest.mark.usefixtures("screen")
def test_an_answer_fades_out_the_last_phases_sound(cli):
    card = SoundCard(cli)
    last_phases = (
        "until: response}\n    - {name: after, duration: 50 ms, show: [prompt]}",
        "until: response, show: [prompt]}",
    )
    changes = ("{noise: white, duration: 20 ms}", "noise", "show: [tone], ", "")
    changes += ("show: [beep]", "show: []", "trials: 4", "trials: 2")
    process = start_session(cli, *last_phases, *changes)

    def answer_during_noise():
        is_playing = card.path.exists() and card.list_sounds()[-1:] != []
        if is_playing and len(card.list_sounds()[-1][1]) > RATE_HZ // 10:
            cli.screen.press("left")
        return process.process.poll() is not None

    wait_until(answer_during_noise, "the session's end")
    rows = [row for row in list_valid_sounds(cli) if row["item"] == "prompt"]
    assert rows
    for row in rows:
        played_ms = len(find_played(card, row)[1]) / RATE_HZ * 1e3
        assert played_ms < 4000
        assert float(row["duration_ms"]) == pytest.approx(played_ms, abs=0.5)


@pytest.mark.parametrize(
    ("sample_type", "rate_hz"),
    [(np.uint8, 22050), (np.int16, 44100), (np.int32, 96000), (np.float32, 48000)],
)
def test_a_file_is_stored_resampled_and_replayed(cli, sample_type, rate_hz):
    def sample_chirp(rate_hz):
        time_s = np.arange(rate_hz // 10) / rate_hz
        return 0.8 * np.sin(2e4 * np.pi * time_s**2) * np.sin(10 * np.pi * time_s) ** 2

    scales = {np.uint8: 2**7, np.int16: 2**15, np.int32: 2**31, np.float32: 1}
    samples = sample_chirp(rate_hz) * scales[sample_type] + (sample_type == np.uint8) * 128.5
    paths = [
        cli.write(f"{pitch}.wav", encode_wav(rate_hz, samples.astype(sample_type)))
        for pitch in (440, 880)
    ]
    cli.write("quick.yaml", replace_all(PROTOCOL, TONE, "$pitch.wav"))
    cli.run("simulate", "quick.yaml", "--observer", "s")
    for path in paths:
        path.unlink()
    cli.run("replay", "--observer", "s", "--session", 1, "--trial", 1, "--out", "frames")
    replayed_hz, replayed = wavfile.read(cli.directory / "frames/sound-1.wav")
    assert replayed_hz == RATE_HZ
    tolerance = 0.01 if sample_type == np.uint8 else 1e-3
    assert replayed / 2**31 == pytest.approx(
        np.tile(sample_chirp(RATE_HZ), (2, 1)).T, abs=tolerance
    )


@pytest.mark.parametrize(
    ("sound", "cause"),
    [
        ("{frequency: 440, amplitude: 1.1}", "clipped"),
        ("{noise: white, amplitude: 0.5}", "clipped"),
        ("{frequency: 440, duration: 6 s}", "beyond"),
        ("{frequency: 440, ramp: 60 ms}", "ramp"),
        ("{frequency: 440, delay: 200 ms}", "lasts"),
        ("{frequency: 440, delay: -60 ms}", "negative"),
        ("{frequency: 30000}", "sound.frequency"),
        ("{frequency: 440, noise: white}", "one of"),
        ("missing.wav", "missing.wav"),
        ("quick.yaml", "WAV"),
    ],
)
def test_a_sound_that_cannot_be_played_as_stated_is_refused(cli, sound, cause):
    path = cli.write("quick.yaml", replace_all(PROTOCOL, TONE, sound))
    assert cause in cli.fail("protocol", "check", path)["message"]


@pytest.mark.parametrize("refresh_hz", [75, 144])
def test_a_negative_delay_counts_back_from_the_phases_onset(cli, refresh_hz):
    cli.run("simulate", "temporal-order", "--observer", "s", "--refresh", refresh_hz)
    onsets_ns = {row["trial"]: (row["onset_ns"], row["soa"]) for row in cli.export("--all")}
    sounds = cli.export("--all", "--format", "sounds")
    assert {row["phase"] for row in sounds} == {"fixation", "flash"}
    for row in sounds:
        onset_ns, soa_ms = map(int, onsets_ns[row["trial"]])
        assert int(row["due_ns"]) - onset_ns == pytest.approx(soa_ms * 1e6, abs=10)


def test_sounds_are_merged_and_withdrawn(cli):
    path = cli.write("quick.yaml", PROTOCOL)
    cli.run("simulate", path, "--observer", "s", "--study", "other")
    expected = cli.export("--format", "sounds", "--all", "--study", "other")
    assert len(expected) >= 12
    cli.run("merge", "other")
    assert cli.export("--format", "sounds", "--all") == expected
    cli.run("withdraw", "--observer", "s", "--yes")
    assert cli.sql("SELECT * FROM sounds") == []
