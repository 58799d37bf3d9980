import contextlib
import os
import signal
import warnings
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from support.cli import Cli
from support.lsl import LslNetwork, LslUnavailableError
from support.scheduling import DRIVER_PRIORITY, raise_priority, reserve_cpus
from support.screen import Screen, run_weston
from support.stall_monitor import StallMonitor

MIN_STALL_MS = 1.5  # the tolerance of a flip's time
MAX_ATTEMPT_COUNT = 3
STALL_MS = pytest.StashKey()


@pytest.fixture
def cli(tmp_path):
    """An empty directory to run Tachisto in, with no display."""
    cli = Cli(tmp_path)
    yield cli
    cli.stop_all()


@pytest.fixture
def screen(request, cli, tmp_path_factory):
    """Gives `cli` an Xvfb whose swaps wait for a refresh. Its parameter has `Screen`'s options.

    The test gets real-time priority: a real-time renderer can starve a normal thread.
    """
    with (
        reserve_cpus(tmp_path_factory.getbasetemp().parent),
        raise_priority(DRIVER_PRIORITY),
        contextlib.closing(StallMonitor()) as stall_monitor,
    ):
        screen = cli.screen = Screen(**getattr(request, "param", {}))
        cli.env["DISPLAY"] = screen.name
        stall_monitor.read_longest_stall_ms()
        yield screen
        request.node.stash[STALL_MS] = stall_monitor.read_longest_stall_ms()
        cli.stop_all()
        screen.close()


@pytest.fixture(params=["x11", "wayland"])
def session_options(request, cli, screen):
    """Selects a display server, and gives the options that a session needs there."""
    if request.param == "x11":
        yield ()
        return
    with run_weston(cli, screen):
        yield ("--override", "refresh")


@pytest.fixture
def lsl(cli):
    """Moves `cli` into a private network, with liblsl."""
    try:
        network = LslNetwork(cli.directory)
    except LslUnavailableError as error:
        pytest.skip(str(error))
    cli.program = [*network.prefix, *cli.program]
    cli.env |= network.env
    yield network
    cli.stop_all()
    network.close()


@pytest.fixture
def shared():
    """Other people's data, which are not part of the project."""
    directory = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("there is no ../shared/data")
    return directory


def pytest_runtest_protocol(item, nextitem):
    """Repeats a window test that failed while the computer stalled, which rightly voids trials."""
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for attempt in range(1, MAX_ATTEMPT_COUNT + 1):
        item.stash[STALL_MS] = 0
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
        failures = "\n".join(report.longreprtext for report in reports if report.failed)
        if not failures or item.stash[STALL_MS] < MIN_STALL_MS or attempt == MAX_ATTEMPT_COUNT:
            break
        warnings.warn(
            f"repeated after a stall of {item.stash[STALL_MS]:.0f} ms:\n{failures}", stacklevel=1
        )
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


def pytest_configure():
    # A shell's background job ignores SIGINT, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not os.environ.get("PYTEST_XDIST_WORKER"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
        )
        print(f"{passed} passed, {failed + errors} failed, {skipped} skipped")
