"""The names that `beanproof` exports."""

import dataclasses
import inspect
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import pytest

import beanproof

API = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")


def test_every_export_can_be_imported():
    assert [getattr(beanproof, name).__name__ for name in beanproof.__all__] == beanproof.__all__


def test_a_record_does_not_load_beancount():
    program = "import sys; from beanproof import Note; sys.exit('beancount' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def public(kind):
    """The functions behind a class's own public methods and properties, by name."""
    found = {}
    for name, member in vars(kind).items():
        if isinstance(member, property | cached_property):
            member = member.fget if isinstance(member, property) else member.func
        if not name.startswith("_") and inspect.isfunction(member := getattr(member, "__func__", member)):
            found[name] = member
    return found


def named_in(annotation):
    """The classes of beanproof that an annotation names, also in quotes."""
    if isinstance(annotation, str):
        return set(re.findall(r"\b[A-Z]\w+", annotation))
    written = inspect.formatannotation(annotation)
    return set(re.findall(r"beanproof\.[\w.]+\.(\w+)", written))


# A `LanguageModel` is made by name, and its fields are no part of the API.
@pytest.mark.parametrize("name", sorted({*beanproof.__all__} - {"LanguageModel"}))
def test_the_types_of_public_methods_and_fields_are_exported(name):
    export = getattr(beanproof, name)
    functions = public(export).values() if inspect.isclass(export) else [export]
    written = [each for function in functions for each in function.__annotations__.values()]
    if dataclasses.is_dataclass(export):
        written += [field.type for field in dataclasses.fields(export)]
    assert set().union(*map(named_in, written)) <= set(beanproof.__all__)


@pytest.mark.parametrize("name", ["Bookkeeper", "Importer", "Closing", "Review"])
def test_the_api_page_has_each_method(name):
    section = API.partition(f"\n## {name}\n")[2].partition("\n## ")[0]
    methods = public(getattr(beanproof, name))
    assert methods and [each for each in methods if not re.search(rf"`(?:\w+\.)?{each}[(`]", section)] == []
