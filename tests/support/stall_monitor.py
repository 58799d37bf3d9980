"""Detects that the whole computer stalled, as when a hypervisor suspends its virtual CPUs.

As a program, it prints for each line of input the longest stall since the last, in milliseconds.
"""

import contextlib
import os
import subprocess
import sys
import threading
import time

INTERVAL_S = 0.002


class StallMonitor:
    """In a process of its own, so that it never waits for a test's interpreter lock."""

    def __init__(self):
        self.process = subprocess.Popen(
            [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def read_longest_stall_ms(self):
        """Since the previous call."""
        print(file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())

    def close(self):
        self.process.communicate()


def watch_cpu(cpu, longest_ms):
    os.sched_setaffinity(0, {cpu})
    previous_s = time.monotonic()
    while True:
        time.sleep(INTERVAL_S)
        now_s = time.monotonic()
        longest_ms[cpu] = max(longest_ms[cpu], 1e3 * (now_s - previous_s - INTERVAL_S))
        previous_s = now_s


def main():
    # Above every thread of Tachisto, so that its own load never counts as a stall.
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(50))
    longest_ms = dict.fromkeys(os.sched_getaffinity(0), 0.0)
    for cpu in longest_ms:
        threading.Thread(target=watch_cpu, args=(cpu, longest_ms), daemon=True).start()
    for _ in sys.stdin:
        print(max(longest_ms.values()), flush=True)
        longest_ms.update(dict.fromkeys(longest_ms, 0.0))


if __name__ == "__main__":
    main()
