"""In the manual's table of the offline commands, each ratio follows from the times beside it."""

import re

import pytest

from support.cli import ROOT

UNIT_SECONDS = {"s": 1, "ms": 1e-3, "µs": 1e-6}


def parse_seconds(cell):
    value, unit = cell.split()
    return float(value.replace(",", "")) * UNIT_SECONDS[unit]


def test_each_ratio_is_the_peers_time_over_tachistos():
    page = (ROOT / "docs/speed.md").read_text()
    table = re.search(r"^\| Job \| Peer \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)[1]
    for line in table.splitlines():
        job, _, own, peer, ratio = (cell.strip() for cell in line.split("|")[1:6])
        tolerance = 0.501 / 10 ** len(ratio.partition(".")[2])
        expected = parse_seconds(peer) / parse_seconds(own)
        assert float(ratio) == pytest.approx(expected, abs=tolerance), job
