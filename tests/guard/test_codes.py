"""The guard's page lists every finding that the product can make."""

import ast
import re
from pathlib import Path

import beanproof

PACKAGE = Path(beanproof.__file__).parent
PAGE = Path(__file__).parents[2] / "docs" / "guard.md"
CODE = re.compile(r"[a-z]+(-[a-z]+)*")
ROW = re.compile(r"^\| `([a-z][a-z-]*)` \| (?:reject|review|notice)[^|]*\| \S.*\|$", re.MULTILINE)


def strings(node):
    found = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
    return {value for value in found if isinstance(value, str) and CODE.fullmatch(value)}


def constants(trees):
    for node in (node for tree in trees for node in tree.body if isinstance(node, ast.Assign)):
        names, values = (getattr(side, "elts", [side]) for side in (node.targets[0], node.value))
        yield from zip(map(ast.unparse, names), values, strict=False)


def codes_in(tree, named):
    """The first argument of each `Finding`. Where that is a variable, every hyphenated name in its module."""
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "Finding":
            code = call.args[0] if call.args else next(kw.value for kw in call.keywords if kw.arg == "code")
            if isinstance(code, ast.Name) and code.id.isupper():
                values = (value for name, value in named if name == code.id)
                yield from (value.value for value in values if isinstance(value, ast.Constant))
            elif isinstance(code, ast.Name):
                yield from (name for name in strings(tree) if "-" in name)
            elif not isinstance(code, ast.Subscript):
                yield from strings(code)


def test_the_page_has_an_example_of_every_finding_and_of_no_other():
    trees = [ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")]
    named, listed = list(constants(trees)), set(ROW.findall(PAGE.read_text("utf-8")))
    assert sorted({code for tree in trees for code in codes_in(tree, named)} - listed) == []
    assert sorted(listed - set().union(*map(strings, trees))) == []
