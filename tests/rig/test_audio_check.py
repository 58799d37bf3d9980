"""`tachisto check` on the emulated sound card, whose loopback cable has a known lag."""

import pytest

from rig.test_rig import CHECK, index_results
from support.audio import SoundCard


def check_audio(cli, settings):
    rig = cli.write("rig.yaml", f"audio: {settings}\n")
    return index_results(cli.json(*CHECK, "--rig", rig, "--unattended", status=None))


@pytest.mark.usefixtures("screen")
@pytest.mark.parametrize(("stated", "status"), [("0 ms", "fail"), ("7.5 ms", "pass")])
def test_the_lag_is_measured_through_the_cable(cli, stated, status):
    SoundCard(cli, drift_ppm=300, lag_ms=7.5)
    finding = check_audio(cli, f"{{capture: default, lag: {stated}}}")["audio-lag"]
    assert finding["lag_ms"] == pytest.approx(7.5, abs=0.2)
    assert finding["verdict"] == status


@pytest.mark.usefixtures("screen")
@pytest.mark.parametrize("device", ["missing", '"null"'])
def test_a_device_that_is_missing_or_does_not_keep_time_fails(cli, device):
    SoundCard(cli)
    finding = check_audio(cli, device)["audio"]
    assert finding["verdict"] == "fail"
    assert device.strip('"') in finding["found"]
