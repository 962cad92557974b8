import datetime
from decimal import Decimal

import pytest

from beanproof import BankRow, BeanproofError, Note
from beanproof.cli.batch import MOST_ROWS, Row, read_rows
from beanproof.inputs import MOST_BYTES

TODAY = datetime.date(2026, 3, 18)
BANK = '"date": "2026-03-17", "account": "Assets:Checking", "currency": "USD"'


@pytest.fixture
def rows(tmp_path):
    def read(content):
        path = tmp_path / "batch.jsonl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rows(path, TODAY)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_line_ends_and_blank_lines(rows, encoding, end):
    lines = ['{"id": 7, "text": "café\u20285"}', "", "  ", '{"text": "tea", "today": "2026-01-02"}']
    assert rows(end.join(lines).encode(encoding)) == [
        Row(7, Note("café\u20285", TODAY)),
        Row("4", Note("tea", datetime.date(2026, 1, 2))),
    ]


@pytest.mark.parametrize("amount", ['"-154185.12"', "-154185.12"])
def test_a_bank_row_needs_no_text_and_has_no_float_noise(rows, amount):
    bank = BankRow(datetime.date(2026, 3, 17), "Assets:Checking", Decimal("-154185.12"), "USD")
    assert rows(f'{{"id": "a", {BANK}, "amount": {amount}}}') == [Row("a", Note("", TODAY, bank))]


@pytest.mark.parametrize(
    ("line", "name", "cause"),
    [
        (b'{"id": "a", "text": "caf\xe9"}', "a", "not UTF-8"),
        ('{"text": "tea"}'.encode("utf-16"), "2", "UTF-16"),
        (b'{"id": "a", "text": "te', "2", "not JSON"),
        (b"[1]", "2", "one JSON object"),
        (b"[" * 100_000, "2", "nested too deeply"),
        (b'{"id": "a"}', "a", 'no "text"'),
        (b'{"id": "a", "text": ["tea"]}', "a", "not a string"),
        (b'{"id": "a", "text": "tea", "today": "03/04/2026"}', "a", "no date"),
        (b'{"id": "a", "text": "tea", "amount": "5"}', "a", "lacks date, account, currency"),
        *[
            (f'{{"id": "a", {BANK}, "amount": "{amount}"}}'.encode(), "a", "not of the form")
            for amount in ("1,080", "NaN", "1e9", "1/0", "1_000")
        ],
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_broken_row_names_its_cause_and_spares_the_others(rows, line, name, cause):
    first, broken, last = rows(b'{"text": "one"}\n' + line + b'\n{"text": "three"}\n')
    assert (first.note.text, broken.id, last.note.text) == ("one", name, "three")
    assert cause in broken.note.message and "Line 2" in broken.note.message


def test_limits(rows):
    with pytest.raises(BeanproofError, match="more than 100,000 rows"):
        rows(b"{}\n" * (MOST_ROWS + 1))
    with pytest.raises(BeanproofError, match="larger than 32 MiB"):
        rows(b" " * (MOST_BYTES + 1))


@pytest.mark.parametrize("source", [(), ("--batch", "-")])
def test_add_reads_its_input_in_the_named_encoding(household, command, source):
    text = "12.50 for lunch at Café Zoë, cash"
    stdin = (f'{{"text": "{text}"}}' if source else text).encode("cp1252")
    done = command("add", "-f", household, "--dry-run", "--encoding", "cp1252", *source, stdin=stdin)
    assert "Café Zoë" in done.stdout
