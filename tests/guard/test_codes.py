"""The table of codes, the guard's page and the source agree."""

import re
from pathlib import Path

import beanproof
from beanproof.findings import Code, Finding, Policy

PACKAGE = Path(beanproof.__file__).parent
PAGE = Path(__file__).parents[2] / "docs" / "guard.md"
ROW = re.compile(r"^\| `([a-z][a-z-]*)` \| ((?:reject|review|notice)[^|]*)\| \S.*\|$", re.MULTILINE)


def test_the_page_has_an_example_of_every_code_with_its_severity():
    rows = ROW.findall(PAGE.read_text("utf-8"))
    assert {code for code, _ in rows} == set(Code)
    for code in Code:
        assert any(name == code and code.severity in decision for name, decision in rows), code


def test_no_finding_is_made_past_the_table():
    made = [path for path in PACKAGE.rglob("*.py") if re.search(r'Finding\(\s*"', path.read_text("utf-8"))]
    assert made == []


def test_nothing_lifts_a_proposers_own_code():
    assert Code.UNSURE.finding("Not sure.").has(Policy.CORRECTED)
    assert not any(Finding("my-own-doubt", "Not sure.").has(policy) for policy in Policy)
