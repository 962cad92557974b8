"""The hook in a real beangulp, on the household ledger: Aldi groceries on the Visa, and a salary."""

import csv
import datetime
import inspect
from decimal import Decimal
from pathlib import Path

import beangulp
import pytest
from beancount import loader
from beancount.core import data
from beancount.core.amount import Amount
from click.testing import CliRunner

from beanproof import BeanproofError
from beanproof.integrations.beangulp import CompletePostings

TODAY = datetime.date(2026, 3, 18)
WEEKLY = "".join(
    f'\n2026-02-{day:02} * "Aldi" "Groceries"\n  Expenses:Groceries  {30 + day}.10 USD\n  Liabilities:Visa\n'
    for day in (2, 9, 16, 23)
)


def row(day, words, amount, account="Liabilities:Visa", file="visa.csv"):
    posting = data.Posting(account, Amount(Decimal(amount), "USD"), None, None, None, None)
    meta, none = data.new_metadata(file, 1, {"reference": "r7"}), data.EMPTY_SET
    return data.Transaction(meta, datetime.date.fromisoformat(day), "*", None, words, none, none, [posting])


class Visa(beangulp.Importer):
    def identify(self, filepath):
        return filepath.endswith(".csv")

    def account(self, filepath):
        return "Liabilities:Visa"

    def extract(self, filepath, existing):
        lines = Path(filepath).read_text(encoding="utf-8").splitlines()
        return [row(*fields, file=filepath) for fields in csv.reader(lines)]


@pytest.fixture
def books(household):
    household.write_text(household.read_text(encoding="utf-8") + WEEKLY, encoding="utf-8")
    return household


@pytest.mark.parametrize("named", [False, True])
def test_an_import_completes_flags_and_leaves_duplicates_to_beangulp(books, tmp_path, named):
    statement, output, before = tmp_path / "visa.csv", tmp_path / "new.beancount", books.read_text("utf-8")
    statement.write_text(
        "2026-03-09,ALDI 0412,-28.40\n2026-03-16,ALDI 0412,-31.80\n2026-03-17,QZX HOLDINGS,-77.00\n", "utf-8"
    )
    ingest = beangulp.Ingest([Visa()], hooks=[CompletePostings(books if named else None, TODAY)])
    done = CliRunner().invoke(ingest.cli, ["extract", str(statement), "-e", str(books), "-o", str(output)])
    assert done.exit_code == 0, done.output
    text = output.read_text("utf-8")
    assert '; 2026-03-09 * "ALDI 0412"' in text and text.count("28.40") == 1
    entries, errors, _ = loader.load_string(before + text)
    sure, unsure = entries[-2:]
    assert not errors
    assert (sure.flag, sure.narration, sure.meta["reference"]) == ("*", "ALDI 0412", "r7")
    assert [leg.account for leg in sure.postings] == ["Liabilities:Visa", "Expenses:Groceries"]
    assert "beanproof" not in sure.meta
    assert unsure.flag == "!" and unsure.meta["beanproof"] and len(unsure.postings) == 2
    assert books.read_text("utf-8") == before and not (books.parent / ".beanproof").exists()


def test_the_older_signature_of_name_and_entries_as_fava_calls_it(books):
    hook, aldi = CompletePostings(today=TODAY), row("2026-03-16", "ALDI 0412", "-31.80")
    assert not inspect.get_annotations(hook)
    ((name, (completed,)),) = hook([("visa.csv", [aldi])], loader.load_file(str(books))[0])
    assert (name, completed.flag, len(completed.postings), len(aldi.postings)) == ("visa.csv", "*", 2, 1)


def test_what_is_no_plain_row_is_passed_on_or_flagged(books):
    existing = loader.load_file(str(books))[0]
    priced = row("2026-03-16", "ALDI", "-3")
    priced.postings[0] = priced.postings[0]._replace(price=Amount(Decimal(2), "EUR"))
    odd = [priced, row("2026-03-16", "ALDI", "-3", "Assets:Nowhere"), row("2026-03-16", "ALDI", "0")]
    ((_, entries),) = CompletePostings(today=TODAY)(
        [("visa.csv", [existing[0], existing[-1], *odd])], existing
    )
    assert entries[:2] == [existing[0], existing[-1]]
    assert all(one.flag == "!" and one.meta["beanproof"] and len(one.postings) == 1 for one in entries[2:])


def test_a_ledger_that_the_existing_entries_do_not_tell_is_asked_for():
    extracted = [("visa.csv", [row("2026-03-16", "ALDI", "-3")])]
    with pytest.raises(BeanproofError, match="-e LEDGER"):
        CompletePostings()(extracted, None)
    renamed = loader.load_string('option "name_assets" "Aktiva"\n2026-01-01 open Aktiva:Bank\n')[0]
    with pytest.raises(BeanproofError, match="Aktiva:Bank needs the options"):
        CompletePostings()(extracted, renamed)
