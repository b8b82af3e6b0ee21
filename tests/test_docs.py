"""The docs' Python examples run as doctests. These check their commands, links and signatures."""

import ast
import doctest
import functools
import inspect
import re
import shlex
from pathlib import Path

import pytest

import bayesnets as bn
from bayesnets.app.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
SESSIONS = {
    f"{path.stem} {number}": block
    for path, text in sorted(PAGES.items())
    for number, block in enumerate(re.findall(r"```console\n(.*?)```", text, re.DOTALL))
}
REFERENCE = PAGES[ROOT / "docs" / "reference.md"]


@pytest.mark.parametrize("session", SESSIONS.values(), ids=SESSIONS)
def test_commands_print_what_the_page_shows(session, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for step in re.split(r"^\$ bayesnets ", session, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        main(words := shlex.split(command))
        printed = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(shown, printed, flags), printed
        assert "-o" not in words or Path(words[words.index("-o") + 1]).stat().st_size


def test_every_link_leads_to_a_file_and_a_heading():
    for path, text in PAGES.items():
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
            file, _, anchor = link.partition("#")
            goal = (path.parent / file).resolve() if file else path
            assert goal.exists(), f"{path.name}: {link}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[goal], re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]
                assert anchor in slugs, f"{path.name}: {link}"


def test_the_manual_names_everything_public():
    methods = [name for name in vars(bn.Network) if not name.startswith("_")]
    for name in (*bn.__all__, *methods):
        assert re.search(rf"[.`]{name}\b", REFERENCE), name
    assert all(f"`{name}`" in PAGES[ROOT / "docs" / "commands.md"] for name in COMMANDS)
    assert all(f"docs/{path.name}" in PAGES[ROOT / "README.md"] for path in ROOT.glob("docs/*.md"))


def test_the_reference_has_the_true_signatures():
    calls = re.findall(
        r"^(\w+)\.([\w.]+)\((.*?)\)(?:  #.*?)?$", REFERENCE, re.DOTALL | re.MULTILINE
    )
    assert len(calls) > 50
    owners = {"bn": bn, "net": bn.datasets.monty_hall()}
    for owner, name, written in calls:
        signature = inspect.signature(functools.reduce(getattr, name.split("."), owners[owner]))
        bare = [x.replace(annotation=x.empty) for x in signature.parameters.values()]
        true = str(inspect.Signature(bare)).replace("1000000000.0", "1e9")
        trees = (ast.dump(ast.parse(f"def f{x}: ...")) for x in (true, f"({written})"))
        assert len(set(trees)) == 1, name
