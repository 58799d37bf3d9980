"""What `meson install` puts beside the programs. tools/test-clean tries the packages themselves."""

import re
import subprocess

import pytest

from support.cli import BUILD


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    arguments = ["meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root]
    subprocess.run(arguments, check=True, capture_output=True)
    return root


def test_the_man_page_has_every_command_and_option(cli, installed):
    (page,) = installed.rglob("man1/tachisto.1")
    common, *sections = page.read_text().replace("\\-", "-").split("\n.SS ")
    commands = cli.list_commands()
    assert {"run", "erase-keys", "stimuli embed"} <= set(commands)
    for command, section in zip(commands, sections, strict=True):
        assert section.startswith(command)
        expected = set(re.findall(r"^  --([a-z-]+)", cli.output(*command.split(), "--help"), re.M))
        documented = set(re.findall(r"^\.B --([a-z-]+)", common + section, re.M))
        assert documented == expected | {"study"}, command


def test_the_schemas_are_installed(installed):
    names = {path.name for path in installed.glob("**/share/tachisto/schemas/*")}
    assert names == {"protocol.schema.json", "rig.schema.json"}


def test_the_installed_manual_keeps_its_links(installed):
    pages = list(installed.glob("**/doc/tachisto/docs/*.md"))
    for page in [pages[0].parents[1] / "README.md", *pages]:
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("s", "schema simulate status stimuli"),
        ("erase-keys --j", "--json"),
        ("gan ''", "train evaluate sweep"),
        ("run arcs --o", "--observer --override"),
        (
            "ica learn --s",
            "--sweep --scale --side --solver --shard --slurm --sbatch --seed",
        ),
        ("run ''", ""),
    ],
)
def test_bash_completes_commands_and_options(installed, line, expected):
    (script,) = installed.rglob("completions/tachisto")
    lines = f"""source {script}; COMP_WORDS=(tachisto {line}); COMP_CWORD={len(line.split())}
        _tachisto {BUILD}/tachisto; echo ${{COMPREPLY[*]}}"""
    completions = subprocess.check_output(["bash", "-c", lines], text=True).split()
    assert sorted(completions) == sorted(expected.split())
