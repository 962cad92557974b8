"""The manual's examples run, its commands exist, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from beanproof.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    """The fenced blocks that work on the shipped examples. The first month has a test of its own."""
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))
        )
        if ("examples/" in block or "build/demo/" in block) and page.stem != "first-month"
    ]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in ("examples", "build/demo"):
        shutil.copytree(ROOT / "examples", tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", blocks("console"))
def test_a_session_prints_what_the_page_shows(block, checkout, command):
    for step in re.split(r"(?m)^\$ beanproof ", block.replace("\\\n", ""))[1:]:
        line, _, shown = step.partition("\n")
        done = command(*shlex.split(line))
        assert (done.stdout + done.stderr).split() == shown.split()


@pytest.mark.parametrize("block", blocks("python"))
def test_a_program_writes_to_the_ledger(block, checkout):
    exec(block, {})
    ledger = Path("examples/household.beancount")
    assert len(ledger.read_bytes()) > len((ROOT / ledger).read_bytes())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_command_and_flag_exists(page):
    text = page.read_text("utf-8").replace("\\\n", "")
    for line in re.findall(
        r"(?m)(?:^ {4}|^\$ |^|`)beanproof ((?:[a-z-]+ )+[-\[](?![A-Z][a-z])[^`\n#]*)", text
    ):
        verb, words = app, line.split()
        while hasattr(verb, "commands"):
            verb = verb.get_command(None, words.pop(0))
        known = {name for option in verb.params for name in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", line)) <= known | {"--help"}, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in {
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            }
