"""The keyed track: the generator, a user's cases, and grading by exact postings."""

import json
import re
from collections import Counter
from decimal import Decimal

import pytest

from beanproof.bench.companies import COMPANIES, load_company
from beanproof.bench.items import Fault, Item, Key
from beanproof.bench.keyed.cases import read_cases
from beanproof.bench.keyed.generator import generate
from beanproof.bench.keyed.track import grade_keyed
from beanproof.cache.tables import read_table
from beanproof.errors import BeanproofError

LEDGER = """\
2026-01-01 open Assets:Bank USD
2026-01-01 open Expenses:Rent
2026-01-01 open Expenses:Food
2026-01-01 open Equity:Opening

2026-01-02 * "A private matter"
  Assets:Bank  5000 USD
  Equity:Opening

2026-06-01 balance Assets:Bank 5000 USD
"""
RENT = {
    "id": "rent",
    "text": "Rent, $900.10",
    "postings": [["Expenses:Rent", "900.10"], ["Assets:Bank", -900.1]],
    "currency": "USD",
    "today": "2026-03-18",
    "tags": ["simple"],
}


@pytest.fixture
def cases(tmp_path):
    def write(*rows, ledger=LEDGER):
        (tmp_path / "ledger.beancount").write_text(ledger, encoding="utf-8")
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / "cases.jsonl").write_text("\n".join(lines), encoding="utf-8")
        return read_cases(tmp_path)

    return write


def graded(company, key, transaction, fault=None):
    item = Item("1", "model", company.name, "", 1, "1", transaction=transaction, key=key, fault=fault)
    return grade_keyed(item, company).transaction_class


def entry(*postings, day="2026-03-18"):
    return f'{day} * "Entry"\n' + "".join(f"  {posting}\n" for posting in postings)


@pytest.mark.parametrize("name", COMPANIES)
def test_every_generated_key_compiles_and_overdraws_no_balance(name):
    company = load_company(name)
    for case in generate(company, 120).cases:
        postings = case.key.postings or ()
        answer = entry(*(f"{account} {amount} EUR" for account, amount in postings), day=case.today)
        assert graded(company, case.key, answer if postings else "") == "correct-compiles", case
        for account, amount in postings:
            assert amount
            if held := company.ledger.balance(account, company.date).get("EUR"):
                assert (held + amount) * held > 0, case


def test_every_phrasing_gives_every_figure_and_every_event_is_set():
    track = read_table("bench", "keyed")
    for name, event in read_table("bench", "keyed_events").items():
        needed = set(re.findall(r"[a-z]+", " ".join(event.get("postings", {}).values())))
        assert event.get("postings", {}).keys() <= (track["roles"]["Airbus"] | track["added"]).keys(), name
        for phrasing in event["phrasings"]:
            assert needed <= set(re.findall(r"\$(\w+)", phrasing)) <= {*event["draw"], "company"}, phrasing


def test_a_computed_key_follows_from_the_text():
    case = next(case for case in generate(load_company("SAP"), 200).cases if "six-month loan" in case.text)
    principal, rate = map(Decimal, re.findall(r"\d+", case.text))
    interest = principal * rate / 100 / 2
    assert dict(case.key.postings) == {
        "Liabilities:Current:FinancialLiabilities": principal,
        "Expenses:Interest": interest,
        "Assets:Current:CashAndCashEquivalents": -principal - interest,
    }
    assert case.key.tags == ("compound", "computed")


def test_the_seed_alone_decides_the_cases():
    sap = load_company("SAP")
    cases = generate(sap, seed=1).cases
    assert generate(sap, 7, seed=1).cases == cases[:7] != generate(sap, 7, seed=2).cases
    assert Counter(case.key.tags[0] for case in cases) == {"simple": 30, "compound": 18, "unanswerable": 12}


@pytest.mark.parametrize(
    ("transaction", "outcome"),
    [
        (entry("Assets:Bank -900.1 USD", "Expenses:Rent"), "correct-compiles"),
        (entry("Expenses:Rent 900 USD", "Expenses:Rent 0.10 USD", "Assets:Bank"), "correct-compiles"),
        (entry("Expenses:Rent -900.10 USD", "Assets:Bank"), "incorrect-compiles"),
        (entry("Expenses:Rent 900.11 USD", "Assets:Bank"), "incorrect-compiles"),
        (entry("Expenses:Rent 900.10 EUR", "Assets:Bank"), "incorrect-compiles"),
        (entry("Expenses:Food 900.10 USD", "Assets:Bank"), "incorrect-compiles"),
        (entry("Expenses:Rent 900.10 USD", "Assets:Bank") * 2, "incorrect-compiles"),
        (entry("Expenses:Rent 900.10 USD", "Assets:Bank 900.10 USD"), "balance-error"),
        (entry("Expenses:Flat 900.10 USD", "Assets:Bank"), "unknown-account"),
        (entry("Expenses:Rent 1/0 USD", "Assets:Bank"), "syntax-error"),
        ("", "missing-transaction"),
    ],
)
def test_only_the_exact_postings_are_right(cases, transaction, outcome):
    paper = cases(RENT)
    assert graded(paper.company, paper.cases[0].key, transaction) == outcome


def test_an_unanswerable_case_is_right_only_with_no_entry(cases):
    company = cases(RENT).company
    assert graded(company, Key(None), "") == "correct-compiles"
    assert graded(company, Key(None), entry("Expenses:Rent 1 USD", "Assets:Bank")) == "incorrect-compiles"
    assert graded(company, Key(None), entry("Expenses:Rent ??? USD")) == "syntax-error"
    assert graded(company, Key(None), "", Fault.SERVER_FAILURE) is None


def test_the_prompt_has_the_chart_and_the_event_but_no_history(cases):
    paper = cases(RENT)
    prompt = paper.prompt(paper.cases[0])
    assert all(part in prompt for part in ("Expenses:Food", "Rent, $900.10", "2026-03-18", "USD"))
    assert "5000" not in prompt and "private" not in prompt


def test_a_ledger_may_be_a_bare_chart_and_a_case_may_have_no_day(cases):
    paper = cases(RENT | {"today": None}, {"text": "Hello", "postings": None}, ledger=LEDGER.split("\n\n")[0])
    answer = entry("Expenses:Rent 900.10 USD", "Assets:Bank", day=paper.cases[0].today)
    assert graded(paper.company, paper.cases[0].key, answer) == "correct-compiles"
    assert paper.cases[1].key.postings is None


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "one JSON object"),
        ({"text": "Rent"}, "`postings`"),
        (RENT | {"id": "first"}, "used twice"),
        (RENT | {"text": 3}, "text`"),
        (RENT | {"tags": "simple"}, "tags`"),
        (RENT | {"today": "March"}, "no date"),
        (RENT | {"today": "2020-01-01"}, "open on 2020"),
        (RENT | {"postings": []}, "moves nothing"),
        (RENT | {"postings": [["Assets:Bank"]]}, "length 2"),
        (RENT | {"postings": [["Assets:Bank", "NaN"]]}, "no amount"),
        (RENT | {"postings": [["Assets:Bank", "1e999999999"]]}, "no amount"),
        (RENT | {"postings": [["Assets:Bank", 1]]}, "not to zero"),
        (RENT | {"postings": [["Assets:Safe", 1], ["Assets:Bank", -1]]}, "Assets:Safe"),
    ],
)
def test_a_bad_case_is_named_by_its_line(cases, row, cause):
    with pytest.raises(BeanproofError, match=f"Line 2.*{cause}"):
        cases(RENT | {"id": "first"}, row)
