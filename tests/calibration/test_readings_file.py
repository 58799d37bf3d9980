"""Files of readings as labs save them, and files that must be refused."""

import numpy as np
import pytest

from support.monitors import crt
from support.readings import (
    LEVELS,
    ROWS,
    compute_max_error,
    fit_text,
    format_rows,
    get_fit_error,
    simulate_file,
    validate_files,
)

FOOT_LAMBERT_ROWS = [(level, value / 3.4262591) for level, value in ROWS]

FORMS = {
    "tabs": format_rows("{}\t{}"),
    "spaces": format_rows(
        "  {:5}   {:8}", header="Monitor 2, room 14\n\ngrey level (0-255)   luminance\n"
    ),
    "decimal commas": format_rows("{};{}", header="\ufeffStufe;Leuchtdichte\n")
    .replace(".", ",")
    .replace("\n", "\r\n"),
    "decimal commas and spaces": format_rows("{} {}").replace(".", ","),
    "quoted decimal commas": format_rows('{},"{}"').replace(".", ","),
    "swapped": format_rows("{1},{0}"),
    "named and swapped": format_rows("{1}, 0.31, 0.33, {0}, ok", header="Y, x, y, LEVEL, note\n"),
    "descending": format_rows("{},{}", ROWS[::-1]) + "\n,,\nmeasured in the dark\n",
    "row numbers": "".join(f"{i + 1},{level},{value}\n" for i, (level, value) in enumerate(ROWS)),
    "fractions": format_rows("{},{}", [(level / 255, value) for level, value in ROWS]),
    "percent": format_rows(
        "{},{}", [(level / 2.55, value) for level, value in ROWS], "drive %,cd/m2\n"
    ),
    "repeats": format_rows("{0},{1},NA,{1},", header="level,1,2,3,4\n"),
    "repeated rows": format_rows("{},{}", ROWS * 2),
    "mean and SD": format_rows("{},{},0.02", header="level,luminance_mean,luminance_sd\n"),
    "equal guns": format_rows("{0},{0},{0},{1}", header="R,G,B,Lum\n"),
    "grey beside guns": "level,red,green,blue,grey\n"
    + "".join(f"{x},{y * 0.2},{y * 0.7},{y * 0.1},{y}\n" for x, y in ROWS),
    "foot-lamberts": format_rows(
        "{},{}", [(level, value / 3.4262591) for level, value in ROWS], "level,L (fL)\n"
    ),
    "tabs, and numbers in the header": format_rows(
        "{}\t{}\t0.313\t0.329", header="Level\tLuminance\tCIE 1931 x\tCIE 1931 y\n"
    ),
    "tabs, an empty cell, and numbers in the title": "Room 14 2027\n"
    + "".join(f"{x}\t{'' if x == 128 else 21}\t{y}\n" for x, y in [("level", "lum"), *ROWS]),
    "aligned names with spaces": format_rows(
        "{1:9}   0.31   {0}", header="lum (cd/m2)   CIE x   grey level\n"
    ),
    "numpy header": format_rows("{0} 17.5 {1}", header="# level temperature luminance\n"),
    "comment below the header": format_rows("{0},17.5,{1}", header="level,T,lum\n# warm\n"),
    "unit row": format_rows("{0},17.5,{1}", FOOT_LAMBERT_ROWS, "level,T,L\n,(C),(fL)\n"),
    "unit in a footer": format_rows("{},{}", FOOT_LAMBERT_ROWS) + "# values in foot-lamberts\n",
    "units in the cells": format_rows("{}%,{} fL", [(x / 2.55, y) for x, y in FOOT_LAMBERT_ROWS]),
    "monitor named like a unit": format_rows("{},{}", header="# monitor: Acme FL 20\n"),
    "R row names": '"level","lum"\n'
    + "".join(f'"{i + 1}",{x},{y}\n' for i, (x, y) in enumerate(ROWS)),
    "pandas without names": ",0,1\n" + "".join(f"{i},{x},{y}\n" for i, (x, y) in enumerate(ROWS)),
    "thousands separators": format_rows('"{:,}",{}', [(x * 257, y) for x, y in ROWS]),
    "illuminance beside it": format_rows("{0},3{1},{1}", header="level,illuminance,luminance\n"),
    "target beside it": "level,target luminance,measured luminance\n"
    + "".join(f"{x},{y * 1.005},{y}\n" for x, y in ROWS),
    "repeated header": format_rows("{},{}", header="level,lum\n") * 2,
    "commented reading": format_rows("{},{}") + "#128,99\n# 136,99\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_labs_save_them(cli, form):
    levels = fit_text(cli, FORMS[form])["levels"]
    parsed = np.array([(255 * row["level"], row["cd_m2"]) for row in levels])
    assert parsed == pytest.approx(np.array(ROWS))


GUNS = "".join(
    f"{x},{1.39 + (y - 1.39) * 0.2},{1.39 + (y - 1.39) * 0.7},{1.39 + (y - 1.39) * 0.1}\n"
    for x, y in ROWS
)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        (format_rows("{1}"), "--levels 0:8:255"),
        (GUNS, "--sum-guns"),
        (format_rows("{},{}", [(level * 2, value) for level, value in ROWS]), "--level-max 510"),
        (format_rows("{0},{1},{0}.5", header="level a,lum,level b\n"), "--level-column 1"),
        (format_rows("{0},{1},5{1}"), "--luminance-column 2"),
        (format_rows("{},{}", header="# cd/m2 or fL?\n\nlevel,value\n"), "--units cd"),
    ],
    ids=lambda value: value if value.startswith("--") else "",
)
def test_ambiguity_is_resolved_by_the_named_option(cli, text, option):
    assert option.split()[0] in get_fit_error(cli, text)
    result = fit_text(cli, text, *option.split())
    assert compute_max_error(result, crt) < 0.001


def test_ten_bit_levels(cli):
    assert (
        compute_max_error(
            fit_text(cli, format_rows("{},{}", [(x, crt(x / 1023)) for x in range(0, 1024, 31)])),
            crt,
        )
        < 1e-4
    )


@pytest.mark.parametrize(
    ("line", "mistyped_row"),
    [
        (20, "152,351.9"),
        (20, "152,3.519"),
        (20, "152,38.19"),
        (20, "125,35.19"),
        (20, "152,35.I9"),
        (20, ",35.19"),
        (20, "152,35,19"),
        (20, "1520,35.19"),
        (20, "152,-35.19"),
        (1, "0,13.9"),
        (1, "O,1.39"),
        (1, "0,about 1.39"),
        (1, "0,#VALUE!"),
        (20, "#REF!,35.19"),
        (20, "152,35.19 fL"),
        (2, "8,14.4"),
        (32, "248,1006"),
        (33, "255,1069"),
        (33, "255,160.9"),
        (33, "255,10.69"),
    ],
)
def test_typo_is_named_by_its_line(cli, line, mistyped_row):
    lines = format_rows("{},{}").splitlines()
    lines[line - 1] = mistyped_row
    message = get_fit_error(cli, "\n".join(lines))
    assert f"r.txt:{line}:" in message or f"line {line}" in message


def test_typo_among_repeats_is_named(cli):
    rows = ROWS * 2
    rows[50] = (rows[50][0], rows[50][1] * 1.2)
    assert "r.txt:51:" in get_fit_error(cli, format_rows("{},{}", rows))


@pytest.mark.parametrize("rows", [ROWS[:20], ROWS[6:], ROWS[:8] + ROWS[22:], ROWS[::16]], ids=len)
def test_partial_readings_are_refused(cli, rows):
    cause = "cover the range" if len(rows) >= 5 else f"only {len(rows)} rows"
    assert cause in get_fit_error(cli, format_rows("{},{}", rows))


def test_first_reading_does_not_pass_for_the_header(cli):
    text = "0,error,error\n" + format_rows("{0},{1},{1}", ROWS[1:])
    assert "r.txt:1:" in get_fit_error(cli, text)


@pytest.mark.parametrize(
    ("header", "row_format"), [("lum,level", "{1},{0}"), ("level,fL", "{},{}")]
)
def test_second_header_with_another_layout_is_refused(cli, header, row_format):
    text = format_rows("{},{}", header="level,lum\n") + format_rows(
        row_format, header=header + "\n"
    )
    assert "r.txt:35:" in get_fit_error(cli, text)
    assert compute_max_error(fit_text(cli, text, "--ignore-lines", "35-68"), crt) < 0.001


def test_skipped_line_and_unused_column_are_named(cli):
    lines = format_rows("{},{},17.5", header="level,lum,kelvin\n").splitlines()
    lines[9] = "meter fell"
    stderr = cli.run("calibrate", "fit", cli.write("r.txt", "\n".join(lines)), "--dry-run")
    assert "r.txt:10:" in stderr
    assert "kelvin" in stderr


@pytest.mark.parametrize("header", ["", "level,lum\n"])
def test_comma_as_both_separator_and_decimal_mark_is_refused(cli, header):
    text = format_rows("{},{:.2f}", header=header).replace(".", ",")
    assert "decimal mark" in get_fit_error(cli, text)


def test_other_layouts_get_their_own_cause(cli):
    transposed = "".join(",".join(map(str, row)) + "\n" for row in zip(*ROWS, strict=True))
    assert "row of its own" in get_fit_error(cli, transposed)
    xyz = "".join(f"{x},{y * 0.95},{y},{y * 1.09}\n" for x, y in ROWS)
    assert "X, Y and Z" in get_fit_error(cli, xyz)
    assert "falls" in get_fit_error(cli, format_rows("{},{}", [(255 - x, y) for x, y in ROWS]))


def test_mean_column_is_not_another_repeat(cli):
    text = "level,a,b,mean\n" + "".join(f"{x},{y * 0.999},{y * 1.001},{y}\n" for x, y in ROWS)
    assert [row["count"] for row in fit_text(cli, text)["levels"]] == [2] * len(ROWS)


def test_stated_provenance(cli):
    fit = fit_text(cli, format_rows("{},{}", header="# synthetic: no\n# date: 2026-03-04\n"))
    assert (fit["synthetic"], fit["date"]) == (False, "2026-03-04T00:00:00Z")
    cli.write("r.txt", format_rows("{},{}", header="# date: 03/04/2026\n"))
    assert "03/04/2026" in cli.run("calibrate", "fit", "r.txt", "--dry-run")


def format_curve(curve, row_format="{},{}", header="", full_drive=255):
    rows = [(level * full_drive / 255, curve(level / 255)) for level in LEVELS]
    return format_rows(row_format, rows, header)


NOT_LUMINANCE = {
    "three guns from 0 to 1": format_curve(
        lambda x: x ** (1 / 2.2), "{0},{1},{1},{1}", "intensity_in,red_out,green_out,blue_out\n", 1
    ),
    "8-bit table": format_curve(lambda x: round(255 * x ** (1 / 2.2))),
    "16-bit table": format_curve(lambda x: round(65535 * x ** (1 / 2.2))),
    "limited-range table": format_curve(lambda x: round(16 + 219 * x ** (1 / 2.2))),
    "table in percent": format_curve(lambda x: 100 * x ** (1 / 1.8)),
    "graphics card's table": format_curve(lambda x: round(250 * x**1.05), header="input,output\n"),
    "dimmed table": format_curve(lambda x: 0.8 * x, header="input,output\n"),
    "inverse table": format_curve(lambda x: 255 * x**0.45, "{},{:.0f}", "luminance,level\n"),
    "one column": format_curve(lambda x: x ** (1 / 2.2), "{1}"),
    "normalized": format_curve(lambda x: crt(x) / crt(1), header="level,luminance\n"),
    "percent of white": format_curve(lambda x: 100 * x**2.2, header="level,luminance (%)\n"),
    "lux": format_curve(crt, header="level,reading (lux)\n"),
    "millivolts": format_curve(crt, header="level,photodiode [mV]\n"),
}


@pytest.mark.parametrize("form", NOT_LUMINANCE)
def test_table_without_luminances_is_refused(cli, form):
    assert "no column is a luminance" in get_fit_error(cli, NOT_LUMINANCE[form])


@pytest.mark.parametrize(
    ("header", "arguments"), [("level,cd/m2\n", ()), ("level,value\n", ("--units", "cd"))]
)
def test_dim_display_is_accepted_with_a_stated_unit(cli, header, arguments):
    fit = fit_text(cli, format_curve(lambda x: crt(x) / 1000, header=header), *arguments)
    assert fit["max_cd_m2"] == pytest.approx(0.1069)


@pytest.mark.parametrize("gamma", [1, 2.2])
def test_display_with_true_black_is_accepted(cli, gamma):
    fit = fit_text(cli, format_curve(lambda x: 100 * x**gamma, header="input,output\n"))
    assert fit["gamma"] == pytest.approx(gamma, abs=1e-4)


def test_typo_in_noisy_repeats_is_named_and_is_not_drift():
    random = np.random.default_rng(0)
    texts = []
    for _ in range(100):
        lines = simulate_file(random, "3 columns", 0.05, level_count=16).splitlines()
        lines[5] = lines[5].rsplit(",", 1)[0] + ",3.0"
        texts.append("\n".join(lines))
    named = [result.message.startswith("file:6:") for result in validate_files(texts)]
    assert sum(named) >= 95


@pytest.mark.parametrize(
    ("level_count", "model", "noise"),
    [(9, "proportional", 0.05), (9, "square root", 0.03), (17, "constant", 0.01)],
)
def test_heavy_noise_in_one_pass_is_not_a_typo(level_count, model, noise):
    random = np.random.default_rng(0)
    settings = {"model": model, "level_count": level_count}
    texts = [simulate_file(random, "1 ascending pass", noise, **settings) for _ in range(200)]
    assert sum(result.code != "ok" for result in validate_files(texts)) <= 10
