"""Keeps concurrent tests from delaying a test that must react to what a window shows."""

import contextlib
import fcntl
import itertools
import os
import time

# Below the 20 of Tachisto's display thread, so that a test's own arithmetic costs no refresh.
DRIVER_PRIORITY = 10
# Above it, for a wait that must not miss a flash while the session draws.
POLLING_PRIORITY = 30


@contextlib.contextmanager
def raise_priority(priority):
    """Real-time scheduling for this thread, if allowed. Its children do not inherit it."""
    previous = os.sched_getscheduler(0), os.sched_getparam(0)
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_RR | os.SCHED_RESET_ON_FORK, os.sched_param(priority))
    try:
        yield
    finally:
        # Only a privileged thread may clear the flag.
        os.sched_setscheduler(0, previous[0] | os.SCHED_RESET_ON_FORK, previous[1])


@contextlib.contextmanager
def reserve_cpus(lock_directory):
    """Confines this thread and its children to CPUs that no other worker of pytest has reserved.

    Sessions have equal real-time priorities, so one that starts up would delay another's flips.
    """
    cpus = sorted(os.sched_getaffinity(0))
    group_count = min(len(cpus), int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
    for group in itertools.cycle(range(group_count)):
        with open(lock_directory / f"cpus{group}.lock", "a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.005)
                continue
            os.sched_setaffinity(0, cpus[group::group_count])
            try:
                yield
            finally:
                os.sched_setaffinity(0, cpus)
            return
