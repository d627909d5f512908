"""The manual's examples are run, and must print what it shows. `python -m tests.test_docs` rewrites their output."""

import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import typer

from bayescli.cli.app import app
from bayescli.model import limits
from bayescli.model.families import FAMILIES
from bayescli.model.functions import ARITIES
from bayescli.parse.problem import KEYS
from tests.support import COMMAND, PROBLEMS, ROOT, environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"<!-- file: (\S+) -->\n```\w+\n(.*?)```|```console\n(.*?)```", re.DOTALL)


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def with_real_output(page, folder):
    shutil.copytree(PROBLEMS, folder / "problems")

    def output(command):
        return subprocess.run(
            ["bash", "-c", f'bayes() {{ {shlex.join(COMMAND)} "$@"; }}; {command}'],
            cwd=folder,
            env=environment(PYTHONIOENCODING="utf-8"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ).stdout

    def run(block):
        name, content, session = block.groups()
        if name:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(content, encoding="utf-8")
            return block[0]
        commands = re.findall(r"^\$ (.*)", session, re.MULTILINE)
        return "```console\n" + "\n".join(f"$ {command}\n{output(command)}" for command in commands) + "```"

    return BLOCK.sub(run, read(page))


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are shell commands")
@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(read(page))], ids=lambda page: page.name)
def test_examples_print_what_is_shown(page, tmp_path):
    assert with_real_output(page, tmp_path) == read(page)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^)\s]+)\)", read(page))):
            text = read(page.parent / target if target else page)
            assert not anchor or anchor in (
                heading.lower().replace(" ", "-") for heading in re.findall("#+ (.*)", text)
            )


def test_the_stated_limits_are_the_real_ones():
    stated = set(re.findall(r"\| ([\d,]+) \|\n", read("docs/limits.md")))
    assert stated == {f"{value:,}" for name, value in vars(limits).items() if name.isupper()}


def test_every_key_and_option_is_documented():
    assert [key for key in KEYS.names if f"`{key}`" not in read("docs/format.md")] == []
    assert [name for name in [*FAMILIES, *ARITIES] if not re.search(rf"[` ]{name}\b", read("docs/formulas.md"))] == []
    commands = typer.main.get_command(app).commands.values()
    options = {name for command in commands for option in command.params for name in option.opts if name[0] == "-"}
    assert [option for option in options if f"`{option}" not in read("docs/commands.md")] == []


if __name__ == "__main__":
    for page in PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(with_real_output(page, Path(scratch)), encoding="utf-8")
