"""Markers on QEMU's parallel port, as QEMU and the guest's kernel see them."""

import re
import sqlite3

import numpy as np

from vm.machine import run_job, write_file

TRIAL_COUNT = 50
PULSE_WIDTH_MS = 3

PROTOCOL = f"""\
name: markers
trials:
  plain:
    - {{name: cue, duration: 2 frames, marker: 85}}
    - {{name: probe, duration: 2 frames, marker: 170}}
sessions:
  - {{name: main, conditions: {{side: [left]}}, trials: {TRIAL_COUNT}, make_up: false}}
"""

RIG = f"""\
mode: $(print_modeline 60)
trigger: {{port: /dev/parport0}}
pulse_width: {PULSE_WIDTH_MS} ms
"""

# _IOW('p', 0x86, unsigned char) in linux/ppdev.h
PPWDATA = 0x40017086

JOB = f"""
    load_module parport_pc
    load_module ppdev
    tracing=/sys/kernel/debug/tracing
    echo mono >$tracing/trace_clock
    echo 'cmd == {PPWDATA}' >$tracing/events/syscalls/sys_enter_ioctl/filter
    echo 1 >$tracing/events/syscalls/sys_enter_ioctl/enable
    begin_session parallel 0
    {write_file("protocol.yaml", PROTOCOL)}
    {write_file("rig.yaml", RIG)}
    start_trials
    end_session 120
    cat $tracing/trace >ioctls.txt
"""


def test_parallel_port_pulses(tmp_path):
    qemu_log = tmp_path / "qemu.log"
    options = ["-parallel", "null", "-trace", "parallel_ioport_write", "-D", qemu_log]
    run_job(tmp_path, JOB, options)
    session = tmp_path / "parallel"
    assert (session / "program.status").read_text() == "0\n", (session / "program.log").read_text()

    # Register 0 is the data pins. The driver's probe writes to it first.
    written = re.findall(r"addr 0x0+ val 0x(\w+)", qemu_log.read_text())
    expected = [85, 0, 170, 0] * TRIAL_COUNT
    assert [int(value, 16) for value in written[-len(expected) :]] == expected

    lines = re.findall(r"([\d.]+): sys_ioctl", (session / "ioctls.txt").read_text())
    edges_ms = 1e3 * np.array(lines[-len(expected) :], float).reshape(-1, 2)
    with sqlite3.connect(session / "study/study.sqlite") as database:
        query = "SELECT time_ns / 1e6, pulse_ns / 1e6 FROM marker_log ORDER BY time_ns"
        flips_ms, logged_ms = np.array(database.execute(query).fetchall()).T
    widths_ms, delays_ms = edges_ms[:, 1] - edges_ms[:, 0], edges_ms[:, 0] - flips_ms
    print(
        f"\n{len(widths_ms)} pulses of {widths_ms.min():.3f} to {widths_ms.max():.3f} ms, "
        f"{delays_ms.min():.3f} to {delays_ms.max():.3f} ms after their flips"
    )
    assert np.abs(widths_ms - PULSE_WIDTH_MS).max() < 0.2
    assert np.abs(delays_ms).max() < 1
    assert np.abs(edges_ms[:, 0] - logged_ms).max() < 0.1
