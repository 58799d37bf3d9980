"""Sounds through the kernel's snd-aloop, compared with its other end and with what vkms showed."""

import contextlib
import json
import sqlite3
import statistics

from vm.ground_truth import PROTOCOL, Session, read_rows
from vm.machine import run_job, write_file
from vm.vm_timing import KMS_RIG, format_range

TRIAL_COUNT = 120
BURST_FRAME_COUNT = 1440
AUDIO = 'audio: {device: "hw:Loopback,0", capture: "hw:Loopback,1", lag: 0 ms}'
RIG = f"{KMS_RIG.replace('HZ', '60')}\n{AUDIO}"
SOUND_PROTOCOL = (
    PROTOCOL.replace("TRIAL_COUNT", str(TRIAL_COUNT))
    .replace("[second]", "[second, burst]")
    .replace("items:", "items:\n  burst: {sound: {noise: white, duration: 30 ms, ramp: 0 ms}}")
)


def test_sounds_start_with_their_refresh_or_void_the_trial(tmp_path):
    job = f"""
        load_module snd-aloop
        begin_session sound 60 program-stall
        {write_file("protocol.yaml", SOUND_PROTOCOL)}
        {write_file("rig.yaml", RIG)}
        record_sound >sounds.csv &
        wait_until 60 test -s sounds.csv
        start_crc_log
        start_trials
        end_session {60 + TRIAL_COUNT}
    """
    run_job(tmp_path, job)
    directory = tmp_path / "sound"
    assert (directory / "program.status").read_text() == "0\n"
    session = Session(directory)
    recorded = [
        (int(row["onset_ns"]), int(row["frame_count"]))
        for row in read_rows(directory / "sounds.csv")
    ]
    with contextlib.closing(sqlite3.connect(directory / "study/study.sqlite")) as database:
        logged = database.execute(
            "SELECT due_ns, s.onset_ns, source FROM sound_log AS s JOIN trial_log USING (trial) "
            "WHERE valid"
        ).fetchall()
    assert len(logged) == sum(trial["valid"] for trial in session.trials) > TRIAL_COUNT / 2
    lags_ns, errors_ns = [], []
    for due_ns, logged_ns, source in logged:
        refresh_ns = session.times_ns[session.find_run(due_ns, "stimulus").start]
        onset_ns, frame_count = min(recorded, key=lambda sound: abs(sound[0] - refresh_ns))
        assert (source, frame_count) == ("alsa", BURST_FRAME_COUNT)
        lags_ns.append(onset_ns - refresh_ns)
        errors_ns.append(logged_ns - onset_ns)
    reasons = [trial["void_reason"] for trial in session.trials if not trial["valid"]]
    print(f"\nvoid: { ({reason: reasons.count(reason) for reason in set(reasons)}) }")
    print(
        f"after the refresh: {format_range(lags_ns)}, SD {statistics.stdev(lags_ns) / 1e3:.1f} µs"
    )
    print(f"error of the log: {format_range(errors_ns)}")
    assert max(map(abs, lags_ns + errors_ns)) < 500_000
    assert statistics.stdev(lags_ns) < 200_000


def test_check_finds_no_lag_in_the_kernels_loopback(tmp_path):
    job = f"""
        load_module snd-aloop
        RIG=$(cat <<END\n{RIG}\nEND\n) run_command check check --unattended --seconds 0.2
    """
    run_job(tmp_path, job)
    findings = json.loads((tmp_path / "check/program.json").read_text())["findings"]
    audio, lag = (finding for finding in findings if finding["name"].startswith("audio"))
    print(f"\n{audio['found']}\n{lag['found']}")
    assert (audio["verdict"], lag["verdict"]) == ("pass", "pass")
