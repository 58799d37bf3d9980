"""Color calibrations from files of readings."""

import csv
import json

import numpy as np
import pytest

from support.color_monitors import NM, ColorMonitor, format_spectra, list_drives
from support.spectra import load_spectrum_table

GUNS = ("red", "green", "blue")
LABELS = {
    (0, 0, 0): "black",
    (1, 0, 0): "red",
    (0, 1, 0): "Green",
    (0, 0, 1): "BLUE",
    (1, 1, 1): "grey",
    (0, 1, 1): "cyan",
    (1, 0, 1): "magenta",
    (1, 1, 0): "yellow",
}
MONITOR = ColorMonitor()


def fit(cli, text, *options):
    return cli.json("calibrate", "fit", cli.write("readings.csv", text), *options)


def get_matrix(result, key):
    """A column for each gun."""
    return np.transpose([result["color"][gun][key] for gun in GUNS])


def format_table(header, format_row, separator=",", monitor=MONITOR, drives=None):
    rows = [format_row(drive, monitor.emit(drive / 255)) for drive in drives or list_drives()]
    cells = [[f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in r] for r in rows]
    return "".join(separator.join(row) + "\n" for row in [header.split(","), *cells])


def format_xyz(**options):
    return format_table("r,g,b,X,Y,Z", lambda drive, light: [*drive, *light.xyz], **options)


def get_xy(light):
    return light.xyz[:2] / light.xyz.sum()


def format_labeled(drive, light):
    return [LABELS[tuple(drive > 0)], drive.max(), *get_xy(light), float(light)]


def format_ti3():
    white = MONITOR.emit([1, 1, 1])
    rows = format_table("", lambda d, light: ["7", *(d / 2.55), *(100 * light.xyz / white)], " ")
    return (
        f'CTI3   \n\nLUMINANCE_XYZ_CDM2 "{" ".join(map(str, white.xyz))}"\nNUMBER_OF_FIELDS 7\n'
        "BEGIN_DATA_FORMAT\nSAMPLE_ID RGB_R RGB_G RGB_B XYZ_X XYZ_Y XYZ_Z \nEND_DATA_FORMAT\n\n"
        f"NUMBER_OF_SETS 136\nBEGIN_DATA{rows}END_DATA\nCAL\nBEGIN_DATA\n0 0 0 0\nEND_DATA\n"
    )


def format_gun_luminances(header="level,red,green,blue", order=(0, 1, 2)):
    rows = [
        [level, *(MONITOR.emit(np.eye(3)[gun] * level / 255) for gun in order)]
        for level in [*range(0, 255, 16), 255]
    ]
    return header + "\n" + "".join(",".join(f"{cell:.6g}" for cell in row) + "\n" for row in rows)


def check_against_monitor(result, is_spectral, tolerance=2e-3):
    black = MONITOR.emit([0, 0, 0])
    guns = [MONITOR.emit(drive) for drive in np.eye(3)]
    assert result["color"]["source"] == ("spectra" if is_spectral else "xyz")
    for key in ("xyz", "lms")[: 1 + is_spectral]:
        expected = np.transpose([getattr(gun, key) - getattr(black, key) for gun in guns])
        assert get_matrix(result, key) == pytest.approx(expected, abs=100 * tolerance)
    fractions = MONITOR.linearize(get_matrix(result, "table"))
    assert np.abs(fractions.T - np.linspace(0, 1, 1024)).max() < tolerance
    assert result["max_cd_m2"] == pytest.approx(MONITOR.emit([1, 1, 1]), rel=tolerance)


@pytest.mark.parametrize(
    "text",
    [
        format_xyz(),
        format_xyz(separator=";").replace(".", ","),
        format_xyz(separator="\t").lower(),
        format_table(
            "Y (fL),x,y,Blue,Green,Red",
            lambda drive, light: [light / 3.4262591, *get_xy(light), *(drive[::-1] / 255)],
        ),
        format_table("gun,level,x,y,Y", format_labeled),
        format_table("Channel,DAC,X,Y,Lv", format_labeled, " "),
        format_ti3(),
    ],
    ids=["XYZ", "semicolons", "lower case", "Yxy", "labels", "capitals", "ti3"],
)
def test_tristimulus_files(cli, text):
    result = fit(cli, text)
    check_against_monitor(result, is_spectral=False)
    assert result["color"]["black"]["xyz"] == pytest.approx(MONITOR.emit([0, 0, 0]).xyz, rel=1e-3)
    assert abs(result["color"]["additivity_error"]) < 1e-3


def test_spectra_file_and_its_export(cli):
    result = fit(cli, format_spectra(MONITOR))
    check_against_monitor(result, is_spectral=True)
    cli.run("calibrate", "export", "--out", "exported")
    exported = cli.directory / "exported"
    check_against_monitor(json.loads((exported / "fit.json").read_text()), is_spectral=True)
    tables = list(csv.DictReader((exported / "tables.csv").read_text().splitlines()))
    assert [float(row["blue"]) for row in tables] == pytest.approx(result["color"]["blue"]["table"])
    primaries = list(csv.DictReader((exported / "primaries.csv").read_text().splitlines()))
    assert [float(row["S"]) for row in primaries[:3]] == pytest.approx(get_matrix(result, "lms")[2])
    assert cli.fail("calibrate", "export", "--out", "exported")["code"] == "exists"
    cli.calibrate()
    listed = cli.json("calibrate", "list")["calibrations"]
    assert [(entry["id"], entry["color"]) for entry in listed] == [(1, True), (2, False)]
    html = (cli.directory / cli.json("calibrate", "report", "--id", 1)["report"]).read_text()
    assert all(f"{name}.svg" in html for name in ("guns", "spectra", "gamut"))


def format_primaries(header, format_row):
    return format_table(header, format_row, drives=list(255 * np.eye(3, dtype=int)))


def format_primary_spectra(header, step_nm):
    spectra = np.transpose([7 * MONITOR.emit(drive).spectrum for drive in np.eye(3)])
    rows = np.column_stack([NM, spectra])[::step_nm]
    return header + "".join(" ".join(f"{cell:.6g}" for cell in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("primaries", "is_spectral"),
    [
        (format_primary_spectra("Wavelength R G B\n", 4), True),
        (format_primary_spectra("", -1), True),
        (format_primaries(",x,y", lambda d, light: [LABELS[tuple(d > 0)], *get_xy(light)]), False),
        (format_primaries("r,g,b,X,Y,Z", lambda d, light: [*d, *light.xyz / 100]), False),
    ],
    ids=["spectra", "descending", "xy", "relative XYZ"],
)
def test_luminances_with_primaries(cli, primaries, is_spectral):
    ramps = format_gun_luminances("level,Blue (cd/m2),Red (cd/m2),Green (cd/m2)", (2, 0, 1))
    result = fit(cli, ramps, "--primaries", cli.write("primaries.txt", primaries))
    check_against_monitor(result, is_spectral, tolerance=3e-3)
    assert result["color"]["additivity_error"] is None
    cli.run("calibrate", "export", "--out", "exported")
    assert cli.json("calibrate", "fit", "exported/readings.csv")["color"] == result["color"]


# Sums at 5 nm over colour-science's tables, with white at Y = 1.
TEST_VECTORS = {
    "crt": (
        [
            [0.273554, 0.637848, 0.086955],
            [0.099823, 0.667817, 0.125875],
            [0.011391, 0.058885, 0.574642],
        ],
        [[0.6189, 0.2765, 0.1512], [0.3440, 0.6049, 0.0611]],
    ),
    "lcd": (
        [
            [0.282828, 0.628967, 0.093731],
            [0.083455, 0.657398, 0.138462],
            [0.003670, 0.033664, 0.416740],
        ],
        [[0.6571, 0.2848, 0.1404], [0.3308, 0.6427, 0.0905]],
    ),
}


@pytest.mark.parametrize("kind", TEST_VECTORS)
def test_matrices_of_real_displays(cli, kind):
    monitor = ColorMonitor(kind)
    monitor.black *= 0
    monitor.kind = "power law"
    result = fit(cli, format_spectra(monitor))
    lms = get_matrix(result, "lms")
    expected_lms, expected_xy = TEST_VECTORS[kind]
    white = lms.sum(1) @ [0.6899027, 0.3483219, 0]
    assert lms / white == pytest.approx(np.array(expected_lms), abs=5e-6)
    assert get_matrix(result, "xyY")[:2] == pytest.approx(np.array(expected_xy), abs=6e-5)


def test_real_gun_luminances(cli, shared):
    rows = (",".join(map(str, row)) for row in load_spectrum_table("crt"))
    primaries = cli.write("crt.csv", "\n".join(["nm,red,green,blue", *rows]))
    ramps = shared / "readings/crt_multisync_rgb.txt"
    result = cli.json("calibrate", "fit", ramps, "--primaries", primaries)
    assert get_matrix(result, "xyY")[2] == pytest.approx([56.6, 154.16, 18.12], rel=0.01)


def test_additivity(cli):
    result = fit(cli, format_xyz(monitor=ColorMonitor(loss=0.03)))
    assert result["color"]["additivity_error"] == pytest.approx(-0.03, abs=0.001)
    error = cli.fail(
        "calibrate", "fit", cli.write("r.csv", format_xyz(monitor=ColorMonitor(loss=0.08)))
    )
    assert (error["code"], "additivity" in error["message"]) == ("check_failed", True)


def mistype_line(text, line):
    lines = text.splitlines()
    cells = lines[line - 1].split(",")
    lines[line - 1] = ",".join(cells[:3] + [str(1.3 * float(cell)) for cell in cells[3:]])
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (format_xyz().replace("r,g,b", "b,g,r"), "order of the columns"),
        (format_xyz().split("\n", 1)[1], "header"),
        (format_xyz(drives=[drive for drive in list_drives() if drive.any()]), "black"),
        (format_xyz(drives=list_drives()[:33]), "blue gun"),
        (mistype_line(format_xyz(), 46), "(blue):46"),
        (format_table("r,g,b,Y", lambda drive, light: [*drive, float(light)]), "--primaries"),
        (format_table("r,g,b,X,Y,Z", lambda d, light: [*d, *light.xyz / 101]), "--units"),
        (format_table("gun,level,x,y,Y", format_labeled).replace("cyan", "teal"), "line 67"),
        (format_gun_luminances(), "--primaries"),
        (format_primary_spectra("nm R G B\n", 4), "--primaries"),
        ("# eye: lft\n" + format_xyz(), "lft"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_refused_files(cli, text, cause):
    assert cause in cli.fail("calibrate", "fit", cli.write("r.csv", text))["message"]


def test_slope_of_a_noisy_s_shaped_gun(cli):
    """Small contrasts depend on the slope at mean gray, and not only on the luminance."""
    monitor = ColorMonitor(noise=0.001)
    monitor.kind = "lcd"
    result = fit(cli, format_spectra(monitor, list_drives(level_step=8)))
    assert {result["color"][gun]["model"] for gun in GUNS} == {"polynomial"}
    fractions = monitor.linearize(get_matrix(result, "table"))
    assert (fractions[522] - fractions[502]) * 1023 / 20 == pytest.approx(np.ones(3), abs=0.004)
