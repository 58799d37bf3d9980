"""The JSON Schemas, with an independent validator; and the suggestions for misspelled names."""

import json
import re

import pytest
import yaml
from jsonschema import Draft7Validator

from support.cli import GABOR, ROOT, replace_all
from support.manual import PAGES, complete_protocol, read_blocks
from support.random_protocols import create_protocol

RIG = """\
width: 400 mm
height: 30 cm
distance: 57 cm
bits: 8
warm_up: 30 min
encoding: mono++
stereo: {mode: side-by-side, mirror: {left: true}, offset: [4 px, 0], stretched: false}
audio: {device: "hw:1,0", lag: -1.2 ms}
gaze: {stream: EyeLink, points: 5, channels: {x: [0, 3], y: [1, 4]}}
trigger: {port: /dev/ttyUSB0}
"""


def load_validator(kind):
    schema = json.loads((ROOT / f"schemas/{kind}.schema.json").read_text())
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


VALIDATORS = {kind: load_validator(kind) for kind in ("protocol", "rig")}


def parse_yaml(text):
    """With libyaml, since PyYAML's own scanner refuses a question mark within braces."""
    return yaml.load(text, yaml.CSafeLoader)


def list_errors(kind, document):
    return [error.message for error in VALIDATORS[kind].iter_errors(document)]


@pytest.mark.parametrize("kind", VALIDATORS)
def test_the_shipped_schema_is_that_of_the_parser(cli, kind):
    """To update it: tachisto schema KIND > schemas/KIND.schema.json"""
    assert cli.json("schema", kind) == VALIDATORS[kind].schema


def test_a_new_protocol_names_its_schema(cli):
    cli.run("new", "pse")
    (path,) = re.findall(r"\$schema=(.*)", (cli.directory / "pse.yaml").read_text())
    assert json.loads((cli.directory / path).read_text()) == VALIDATORS["protocol"].schema


def test_every_shipped_protocol_is_valid():
    paths = sorted((ROOT / "protocols").glob("*.yaml"))
    assert len(paths) > 24
    for path in paths:
        assert list_errors("protocol", parse_yaml(path.read_text())) == [], path.name


def test_every_example_of_the_manual_is_valid():
    blocks = [block for page in PAGES for block in read_blocks(page) if block.language == "yaml"]
    assert len(blocks) > 20
    for block in blocks:
        kind = "rig" if block.file_name == "rig.yaml" else "protocol"
        text = block.text if block.file_name else complete_protocol(block.text)
        assert list_errors(kind, parse_yaml(text)) == [], text


def test_random_protocols_are_valid():
    """tests/session/test_random_protocols.py runs these."""
    for seed in range(60):
        _, text = create_protocol(seed, is_stereo=seed % 2 == 0, is_calibrated=seed % 3 == 0)
        assert list_errors("protocol", json.loads(text)) == [], text


def test_the_unchanged_examples_are_valid(cli):
    assert list_errors("protocol", parse_yaml(GABOR)) == []
    assert list_errors("rig", parse_yaml(RIG)) == []
    cli.run("protocol", "check", cli.write("p.yaml", GABOR), "--rig", cli.write("rig.yaml", RIG))


@pytest.mark.parametrize(
    ("old", "new", "suggestion"),
    [
        ("sessions:", "session:", "sessions"),
        ("duration: 50", "Duraiton: 50", "duration"),
        ("{gabor: {", "{gabro: {", "gabor"),
        ("wavelength", "wave_length", "wavelength"),
        ("until: response", "until: reponse", "response"),
        ("method: constant", "metod: constant", "method"),
        ("method: constant", "method: quest+", "quest"),
        ("at: [", "blend: mulitply, at: [", "multiply"),
        ("at: [", "color: {dlk: [0, 1, 0]}, at: [", "dkl"),
        ("at: [", "array: {count: 2, layout: ring, columns: 2}, at: [", None),
        ("at: [", "font: serif, at: [", None),
        ("at: [", "opacity: 2, at: [", None),
        ("[$x px, 0]", "[1 px, 2 px, 3 px]", None),
        ("16 px", "16", None),
        ("50 ms", "50 px", None),
        ("levels: [0.25]", "range: [0.1, 1]", None),
        ("trials: 4", "trials: many", None),
        ("{name: fixation, ", "{", None),
        ("until: response", "until: response, response: {type: adjust}", None),
        ("until: response", "until: response, response: {labels: [a, b]}", None),
        ("items:", "analyses: [{measure: treshold}]\nitems:", "threshold"),
        ("items:", "analyses: [{measure: rt, sensitivity: true}]\nitems:", None),
        ("items:", "variables: {a: {unifrom: [0, 1]}}\nitems:", "uniform"),
        ("items:", "simulated_observer: {rt: {x: {1: 5}}}\nitems:", None),
    ],
)
def test_schema_and_parser_refuse_the_same_protocols(cli, old, new, suggestion):
    text = replace_all(GABOR, old, new)
    assert list_errors("protocol", parse_yaml(text))
    message = cli.fail("protocol", "check", cli.write("p.yaml", text))["message"]
    assert not suggestion or f"'{suggestion}'?" in message


@pytest.mark.parametrize(
    ("old", "new", "suggestion"),
    [
        ("distance", "distnace", "distance"),
        ("side-by-side", "side_by_side", "side-by-side"),
        ("side-by-side", "rows", None),
        ("400 mm", "400", None),
        ("bits: 8", "bits: 12", None),
        ("{port: /dev/ttyUSB0}", "{baud: 9600}", None),
    ],
)
def test_schema_and_parser_refuse_the_same_rig_files(cli, old, new, suggestion):
    text = replace_all(RIG, old, new)
    assert list_errors("rig", parse_yaml(text))
    message = cli.fail("protocol", "check", "pse", "--rig", cli.write("rig.yaml", text))["message"]
    assert not suggestion or f"'{suggestion}'?" in message


@pytest.mark.parametrize(
    ("old", "new", "suggestion"),
    [
        ("show: [gabor]", "show: [gabbor]", "gabor"),
        ("$level,", '"${2 * level * gian}",', "gain"),
        ("$x px", "$eccentricty px", "eccentricity"),
        ("trials: 4", "trials: 4, tracks_by: [gains]", "gain"),
        ("trials: 4", "trials: 4, trial: plian", "plain"),
        ("left: left", "left: lfet", "left"),
        ("items:", "analyses: [{measure: rt, by: [eccentrcity]}]\nitems:", "eccentricity"),
        ("items:", "analyses: [{measure: rt, where: {corect: 1}}]\nitems:", "correct"),
        ("items:", "analyses: [{measure: pse, level: Gian}]\nitems:", "gain"),
    ],
)
def test_the_check_suggests_the_protocols_own_names(cli, old, new, suggestion):
    text = replace_all(GABOR, "x: ", "gain: 1, eccentricity: 5, x: ", old, new)
    message = cli.fail("protocol", "check", cli.write("p.yaml", text))["message"]
    assert f"'{suggestion}'?" in message


def test_an_analysis_may_name_any_exported_column(cli):
    text = replace_all(
        GABOR,
        "until: response}",
        "until: response}\n    - {name: rate, until: response,"
        " response: {name: sure, type: slider, target: 50}}",
        "duration: 50 ms",
        'duration: "${x > 0 ? 50 : 100} ms"',
        "items:",
        "variables: {date: {choice: [a, b]}}\ncounterbalance: latin-square\nitems:",
    )
    cli.run("simulate", cli.write("p.yaml", text), "--observer", "s")
    columns = cli.export("--all")[0]
    assert {"sure_error", "stimulus_shown_ms", "key_left"} <= set(columns)
    analyses = "".join(f"  - {{measure: rt, by: [{column}]}}\n" for column in columns)
    cli.run("protocol", "check", cli.write("p.yaml", f"{text}analyses:\n{analyses}"))


@pytest.mark.parametrize(
    ("line", "suggestion"),
    [
        ("simualte pse", "simulate"),
        ("protocol chekc pse", "protocol check"),
        ("protocols check pse", "protocol check"),
        ("stimulus", "stimuli"),
        ("simulate pse --obsever=s", "--observer"),
        ("run pse --observer s --override gama", "gamma"),
        ("simulate strop --observer s", "stroop"),
        ("preview mine", "mine.yaml"),
        ("new gonogo", "go-nogo"),
    ],
)
def test_the_command_line_suggests_the_nearest_name(cli, line, suggestion):
    cli.write("mine.yaml", GABOR)
    assert f"'{suggestion}'?" in cli.run(*line.split(), status=None)
    assert cli.processes[-1].process.returncode in (1, 2)


def test_an_unlike_name_gets_no_suggestion(cli):
    assert "?" not in cli.fail("new", "xylophone")["message"]
