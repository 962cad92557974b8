"""The names that `beanproof` exports."""

import dataclasses
import inspect
import re
import subprocess
import sys

import pytest

import beanproof


def test_every_export_can_be_imported():
    assert [getattr(beanproof, name).__name__ for name in beanproof.__all__] == beanproof.__all__


def test_a_record_does_not_load_beancount():
    program = "import sys; from beanproof import Note; sys.exit('beancount' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(
    "name", ["Bookkeeper", "Importer", "Proposer", "Verdict", "Plan", "Answer", "Statement"]
)
def test_the_types_of_public_methods_and_fields_are_exported(name):
    kind = getattr(beanproof, name)
    methods = [getattr(kind, each) for each in vars(kind) if not each.startswith("_")]
    written = [
        str(inspect.signature(method)) for method in methods if inspect.isroutine(method) and callable(method)
    ]
    written += (
        [str(field.type) for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    used = set(re.findall(r"beanproof\.[\w.]+\.(\w+)", " ".join(written)))
    assert used and used <= set(beanproof.__all__)
