"""What the manual refers to exists, and the manual covers every command and export column."""

import csv
import functools
import io
import re
import subprocess

import pytest

from support.cli import BUILD, ROOT
from support.manual import PAGES, read_prose

# Has every kind of response, and each setting that adds a column to the export.
ALL_COLUMNS = """\
name: all
keys: {left: left, right: right}
counterbalance: {keys: latin-square}
instructions: Press $key_left.
items:
  gabor: {gabor: {contrast: $level, wavelength: 16 px, sigma: 16 px}}
  label: {text: "$target $trial_number $first_trial"}
  dot: {shape: rectangle, size: $size px, placement: pixel}
  field:
    shape: circle
    opacity: $shade
    array: {count: $count, layout: random, variables: {shade: {choice: [1]}}}
trials:
  plain:
    - {name: wait, duration: $delay ms, show: [label, dot, field]}
    - {name: stimulus, duration: 2 s, until: response, show: [gabor]}
    - {name: a, until: response, response: {name: first, type: adjust, range: [0, 9], target: 5}}
    - {name: b, until: response, response: {name: second, type: click, target: [0, 0]}}
    - {name: c, until: response, response: {name: third, type: release, keys: [f]}}
    - {name: d, duration: 3 s, response: {name: fourth, type: hold, keys: [j]}}
sessions:
  - name: main
    conditions: {target: [Left, Right], size: [10.5], delay: [500], count: [3]}
    blocks_by: [size]
    procedure: {method: constant, levels: [0.1]}
    trials: 4
"""
USER_FIELDS = {"size", "delay", "count"}
PLACEHOLDERS = {
    "NAME": "(first|second|third|fourth)",
    "ITEM": "(dot|field)",
    "PHASE": "wait",
    "RESPONSE": "(left|right)",
    "CHOICE": "j",
    "VARIABLE": "shade",
    "SETTING": "(width_px|height_px|count)",
}
KEY_COLUMNS = {"observer", "protocol", "session", "trial", "sitting"}


@functools.cache
def read_help(*command):
    return subprocess.check_output([BUILD / "tachisto", *command, "--help"], text=True)


def list_commands():
    return re.findall(r"^  ([a-z-]+(?: [a-z-]+)?)", read_help(), re.M)


def list_options(command):
    return set(re.findall(r"--[a-z-]+", read_help(*command.split()))) | {"--study"}


def test_links_resolve():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("*/*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.is_file(), (page.name, file)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert not anchor or anchor in anchors, (page.name, file, anchor)


def test_the_readme_links_to_every_page():
    assert set(re.findall(r"\(docs/([\w-]+)\.md\)", read_prose("README"))) == set(PAGES) - {
        "README"
    }


def test_every_example_is_in_a_fenced_block():
    """test_examples.py does not see indented ones."""
    assert [page for page in PAGES if re.search(r"\n\n {4}\S", read_prose(page))] == []


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_text_exist_with_their_options(page):
    commands = sorted(list_commands(), key=len, reverse=True)
    groups = {command.split()[0] for command in commands} | {"--help"}
    for code in re.findall(r"`([^`]+)`", read_prose(page)):
        line = code.removeprefix("tachisto ")
        command = next((c for c in commands if f"{line} ".startswith(f"{c} ")), None)
        assert command or line == code or line in groups, code
        if command and "--" in line:
            assert set(re.findall(r"--[a-z-]+", line)) <= list_options(command), code


def test_every_command_is_documented():
    text = "".join(path.read_text() for path in PAGES.values())
    missing = [c for c in list_commands() if not re.search(rf"(tachisto |`){c}\b", text)]
    assert missing == []


def read_documented_columns():
    """The text of each section of docs/columns.md, and the columns that its tables define."""
    for section in re.split(r"^#+ ", read_prose("columns"), flags=re.M):
        cells = re.findall(r"^\| (`.*?) \| \S.* \|$", section, re.M)
        yield section, re.findall(r"`(\w+)`", " ".join(cells))


def list_undefined_columns(columns, *section_marks):
    sections = [
        (text, names)
        for text, names in read_documented_columns()
        if any(mark in text for mark in section_marks)
    ]
    assert len(sections) >= len(section_marks)
    patterns = [
        re.sub("[A-Z]+", lambda match: PLACEHOLDERS[match[0]], name)
        for text, names in sections
        for name in names + re.findall(r"`(\w+)`", text.split("|")[0])
    ]
    return [c for c in columns if c not in KEY_COLUMNS and not re.fullmatch("|".join(patterns), c)]


def test_every_export_column_has_a_meaning(cli):
    cli.run("simulate", cli.write("all.yaml", ALL_COLUMNS), "--observer", "s")
    trial_sections = ("Trials\n", "Columns that the protocol adds\n", "Named responses\n")
    dictionary = cli.export("--all", "--format", "dictionary")
    assert all(row["meaning"] for row in dictionary)
    columns = {row["column"] for row in dictionary} - USER_FIELDS
    assert columns >= {"block", "target_text", "dot_shown_width_px", "fourth_j_total_ms"}
    assert list_undefined_columns(columns, *trial_sections) == []

    cli.run("export", "--all", "--format", "bids", "--out", "bids")
    (events,) = cli.directory.glob("bids/**/*_events.tsv")
    columns = set(events.read_text().splitlines()[0].split("\t")) - USER_FIELDS
    assert list_undefined_columns(columns, *trial_sections) == []

    formats = re.search(r"Output format: ([a-z ]+) \(", read_help("export"))[1].split()
    for name in set(formats) - {"csv", "dictionary", "npz", "mat", "bids"}:
        header = next(csv.reader(io.StringIO(cli.output("export", "--all", "--format", name))))
        assert list_undefined_columns(header, f"`--format {name}`") == [], name

    for (view,) in cli.sql(
        "SELECT name FROM sqlite_master WHERE type = 'view' AND name GLOB '*_log'"
    ):
        columns = [name for (name,) in cli.sql(f"SELECT name FROM pragma_table_info('{view}')")]
        assert list_undefined_columns(columns, f"`{view}`") == [], view
