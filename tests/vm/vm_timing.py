"""Sessions with injected faults on each flip clock, compared with what the kernel scanned out."""

import dataclasses
import os
import statistics

import pytest

from vm.ground_truth import MAX_RT_ERROR_NS, PROTOCOL, compare_session
from vm.machine import run_job, write_file

LONG_TRIAL_COUNT = int(os.environ.get("VM_TRIALS", 250))
SHORT_TRIAL_COUNT = 25
SHORT_BACKENDS = ("kms", "present", "wayland")


@dataclasses.dataclass
class Backend:
    flip_clock: str
    interruptions: str
    server: str = ""
    rig: str = ""
    preload: str = ""
    max_void_fraction: float = 0.02  # of the undisturbed trials
    blanking_causes: tuple[str, ...] = ("display-off",)


KMS_RIG = "backend: kms\nmode: $(print_modeline HZ)"
BACKENDS = {
    "kms": Backend("kms", "terminal-chord keyboard dpms terminal monitor", rig=KMS_RIG),
    "present": Backend("x-present", "x-dpms terminal keyboard", "start_xorg"),
    # OML cannot tell a flip from a late copy, so any stall across a phase's first flip voids.
    "oml": Backend(
        "glx-oml",
        "x-dpms terminal keyboard",
        "start_xorg",
        preload="/run/input/hide_present.so",
        max_void_fraction=0.05,
    ),
    "wayland": Backend("wayland-presentation", "terminal keyboard", "start_weston"),
    # When Sway blanks an output, the loss of focus may be noticed first.
    "sway": Backend(
        "wayland-presentation",
        "sway-dpms terminal keyboard",
        "start_sway",
        blanking_causes=("display-off", "focus-lost"),
    ),
    "lease": Backend("kms", "terminal keyboard dpms", "start_xorg", rig=KMS_RIG),
}


def format_session(name, refresh_hz, trial_count, faults=None):
    backend = BACKENDS[name]
    stalls = "program-stall server-stall" if backend.server else "program-stall"
    faults = faults or f"{stalls} {backend.interruptions}"
    return f"""
        begin_session {name}-{refresh_hz} {refresh_hz} {faults}
        {f"{backend.server} {refresh_hz}" if backend.server else ""}
        {write_file("protocol.yaml", PROTOCOL.replace("TRIAL_COUNT", str(trial_count)))}
        {write_file("rig.yaml", backend.rig.replace("HZ", str(refresh_hz)))}
        start_crc_log
        PRELOAD={backend.preload} start_trials
        end_session {60 + trial_count}
        stop_server
    """


def format_range(values_ns):
    return (
        f"n = {len(values_ns)}, mean {statistics.mean(values_ns) / 1000:.1f} µs, "
        f"{min(values_ns) / 1000:.1f} to {max(values_ns) / 1000:.1f} µs"
    )


def print_summary(title, result):
    print(f"\n{title}: {result.trial_count} trials, {result.valid_count} valid")
    print(f"  valid but wrong: {len(result.mismatches)}")
    print(f"  undisturbed: {result.undisturbed_count}")
    print(f"  undisturbed but void: {dict(result.undisturbed_void_reasons)}")
    print(f"  faults: {dict(result.faults)}\n  pauses: {dict(result.pause_causes)}")
    print(f"  onset error: {format_range(result.onset_errors_ns)}")
    for key_clock, errors_ns in result.rt_errors_ns.items():
        print(f"  RT error ({key_clock}): {format_range(errors_ns)}")


def compare_finished_session(directory):
    log = (directory / "program.log").read_text()
    if "failed to load driver: kms_swrast" in log:
        pytest.skip("this Mesa has no software renderer for DRI3, so GLX cannot flip on vkms")
    assert (directory / "program.status").read_text() == "0\n", log
    return compare_session(directory)


def check_session(directory, name, refresh_hz, trial_count):
    result = compare_finished_session(directory / f"{name}-{refresh_hz}")
    print_summary(f"{name} at {refresh_hz} Hz", result)
    assert result.display["flip_clock"] == BACKENDS[name].flip_clock
    assert result.display["period_ns"] == pytest.approx(1e9 / refresh_hz, rel=1e-4)
    assert result.display["scan_ns"] == pytest.approx(1e9 / refresh_hz * 240 / 250, rel=1e-4)
    assert result.display["output_properties"]["GAMMA_LUT"] == "identity"
    assert result.trial_count == trial_count
    assert result.valid_count > trial_count / 2
    assert result.mismatches == []
    assert result.background_key_count == 0
    assert "click" in result.responses
    assert len(result.rt_errors_ns["evdev"]) > 0.9 * result.responses.total()
    for key_clock, errors_ns in result.rt_errors_ns.items():
        assert max(map(abs, errors_ns)) < MAX_RT_ERROR_NS[key_clock]
    return result


@pytest.fixture(scope="module")
def short_sessions(tmp_path_factory):
    """One boot for all of them."""
    directory = tmp_path_factory.mktemp("short")
    job = "".join(format_session(name, 60, SHORT_TRIAL_COUNT) for name in SHORT_BACKENDS)
    run_job(directory, job)
    return directory


@pytest.mark.parametrize("name", SHORT_BACKENDS)
def test_short_session(short_sessions, name):
    check_session(short_sessions, name, 60, SHORT_TRIAL_COUNT)


@pytest.mark.parametrize(
    ("name", "rates_hz"),
    [
        ("kms", (60, 120)),
        ("present", (60, 85)),
        ("wayland", (60, 85)),
        ("sway", (60,)),
        ("oml", (60, 120)),
        ("lease", (85,)),
    ],
)
def test_long_sessions(tmp_path, name, rates_hz):
    run_job(tmp_path, "".join(format_session(name, hz, LONG_TRIAL_COUNT) for hz in rates_hz))
    results = [check_session(tmp_path, name, hz, LONG_TRIAL_COUNT) for hz in rates_hz]
    assert set(BACKENDS[name].interruptions.split()) <= {
        fault for result in results for fault in result.faults
    }
    for result in results:
        blanking_count = sum(count for fault, count in result.faults.items() if "dpms" in fault)
        causes = BACKENDS[name].blanking_causes
        assert sum(result.pause_causes[cause] for cause in causes) >= blanking_count
    void_count = sum(result.undisturbed_void_reasons.total() for result in results)
    assert void_count < BACKENDS[name].max_void_fraction * sum(
        result.undisturbed_count for result in results
    )


@pytest.mark.parametrize("name", ["wayland", "kms"])
def test_a_click_does_not_resume_before_the_keyboard_reconnects(tmp_path, name):
    run_job(tmp_path, format_session(name, 60, 20, faults="late-keyboard"))
    result = compare_finished_session(tmp_path / f"{name}-60")
    print_summary(f"{name} with a late keyboard", result)
    assert result.faults["late-keyboard"] > 0
    assert result.mismatches == []


def test_keys_without_evdev_have_the_servers_time(tmp_path):
    """Outside the group tachisto, keys are timed by their arrival or by the X server."""
    job = format_session("present", 60, 60, faults="program-stall")
    run_job(tmp_path, f"GROUP_ID=65534\n{job}")
    result = compare_finished_session(tmp_path / "present-60")
    print_summary("present without evdev", result)
    assert result.mismatches == []
    assert set(result.rt_errors_ns) == {"arrival", "server"}
    for key_clock, errors_ns in result.rt_errors_ns.items():
        assert max(map(abs, errors_ns)) < MAX_RT_ERROR_NS[key_clock]
