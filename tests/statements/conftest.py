import pytest

from beanproof.statements.files import read_statement
from beanproof.statements.statement import Form
from tests.statements.samples import BOOKS


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("statements") / "statement"

    def read(content, account="Assets:Bank", **form):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_statement(path, account, BOOKS, Form(**form))

    return read
