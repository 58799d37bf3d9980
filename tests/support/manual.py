"""Extracts the code blocks of the manual, and completes its protocol fragments."""

import re
import shlex
import textwrap
from typing import NamedTuple

from support.cli import ROOT

PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCED_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)

# The conditions of a fragment without `sessions`.
FIELDS = {
    "target": ["left", "right"],
    "x": [100],
    "class": ["dog"],
    "clip": ["walk"],
    "direction": [0],
    "ink": ["red"],
    "lag": [2],
    "set_size": [8],
    "wavelength": [16],
    "word": ["red"],
}


class Block(NamedTuple):
    language: str
    text: str
    file_name: str | None  # from a comment in its first line, or for CSV from the text before it


def read_blocks(page, language=None):
    text = PAGES[page].read_text()
    blocks = []
    for match in FENCED_BLOCK.finditer(text):
        body = textwrap.dedent(match[2])
        if match[1] == "csv":
            name = re.search(r"`([\w-]+\.csv)`:\s*\Z", text[: match.start()])
        else:
            name = re.match(r"# ([\w-]+\.(?:yaml|py))\n", body)
        blocks.append(Block(match[1], body, name and name[1]))
    return [block for block in blocks if language in (None, block.language)]


def read_prose(page):
    return FENCED_BLOCK.sub("", PAGES[page].read_text())


def split_commands(script):
    """The words of each command. A `for` loop is run for its first value."""
    script = script.replace("\\\n", " ")
    for variable, value in re.findall(r"^for (\w+) in ([\w.-]+)", script, re.M):
        script = re.sub(rf"\${variable}\b", value, script)
    commands = [shlex.split(line, comments=True) for line in script.splitlines()]
    return [words for words in commands if words and words[0] not in ("for", "done")]


def split_sections(fragment):
    parts = re.split(r"^(\w+):", fragment, flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def complete_protocol(fragment):
    """Adds the missing top-level sections. Its default trial shows each of the fragment's items."""
    sections = split_sections(fragment)
    has_level = "sessions" not in sections or "procedure" in sections["sessions"]
    gabor = f"{{contrast: {'$level' if has_level else 0.5}, wavelength: 16 px, sigma: 16 px}}"
    items = sections.get("items", f"\n  cross: {{shape: cross}}\n  gabor: {{gabor: {gabor}}}\n")
    duration = "2 s" if "sequence" in items else "200 ms"
    phases = "".join(
        f"    - {{name: {name}, duration: {duration}, show: [{name}], stimulus: true}}\n"
        for name in re.findall(r"^  (\w+):", items, re.M)
    )
    trials = sections.get(
        "trials",
        "\n  plain:\n    - {name: blank, duration: 100 ms}\n"
        f"{phases}    - {{name: response, until: response}}\n",
    )
    variables = re.findall(r"^  (\w+):", sections.get("variables", ""), re.M)
    conditions = {name: values for name, values in FIELDS.items() if name not in variables}
    shows_level = any(
        "level" in settings and re.search(rf"show: \[[^]]*\b{name}\b", trials)
        for name, settings in re.findall(r"^  (\w+):(.*(?:\n    .*)*)", items, re.M)
    )
    procedure = ", procedure: {method: constant, levels: [0.1, 0.2]}" if shows_level else ""
    defaults = {
        "name": " example\n",
        "keys": " {left: left, right: right}\n",
        "items": items,
        "trials": trials,
        "sessions": f"\n  - {{name: main, trials: 4, conditions: {conditions}{procedure}}}\n",
    }
    if re.search(r"response: \{", trials) and "until: response}" not in trials:
        del defaults["keys"], conditions["target"]
        defaults["sessions"] = f"\n  - {{name: main, trials: 4{procedure}}}\n"
    return "".join(f"{name}:{text}" for name, text in (defaults | sections).items())
