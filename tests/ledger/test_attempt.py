"""What a ledger says about a candidate."""

import sys
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.findings import Severity
from beanproof.ledger.ledger import Ledger
from beanproof.records import Cost, Price

HEAD = '2026-03-17 * "Lunch"\n'
SALE = """
2026-02-01 * "Buy"
  Assets:Broker  10 HOOL {10.00 USD}
  Assets:Cash

2026-04-01 * "Sell"
  Assets:Broker  -10 HOOL {} @ 15.00 USD
  Assets:Cash  150.00 USD
  Income:Gains
"""


def codes(trial):
    return [finding.code for finding in trial.findings]


def test_amounts_are_spelled_out_and_all_else_is_kept(ledger_of):
    trial = ledger_of().attempt(
        '; trip\n2026-03-17 * "Inn" "Dinner" #ro ; late\n  table: "4"\n'
        "  Expenses:Food  237.50 RON @@ 50 EUR\n  Expenses:Rent  (10 + 5) / 2 USD\n"
        '  ! Assets:Cash ; mine\n    seen: "yes"\n'
    )
    assert trial.findings == ()
    assert trial.text == (
        '; trip\n2026-03-17 * "Inn" "Dinner" #ro ; late\n  table: "4"\n'
        "  Expenses:Food  237.50 RON @@ 50 EUR\n  Expenses:Rent  7.5 USD\n"
        "  ! Assets:Cash  -50 EUR  ; mine\n"
        '  ! Assets:Cash  -7.5 USD  ; mine\n    seen: "yes"\n'
    )
    assert trial.entries[0].postings[0].price == Price(Decimal(50), "EUR", is_total=True)


@pytest.mark.parametrize("bought", ["3 USD @@ 10.00 EUR", "3 USD @@ 10 EUR", "3 HOOL {{10 EUR}}"])
def test_a_total_leaves_no_rounding_noise(ledger_of, bought):
    trial = ledger_of().attempt(f"{HEAD}  Assets:Broker  {bought}\n  Assets:Cash\n")
    assert trial.findings == ()
    assert trial.text == f"{HEAD}  Assets:Broker  {bought}\n  Assets:Cash  -10.00 EUR\n"


def test_a_gain_is_worked_out_from_the_lots(ledger_of):
    ledger = ledger_of('2026-02-01 * "Buy"\n  Assets:Broker  10 HOOL {100 USD, "a;\\"b"}\n  Assets:Cash\n')
    trial = ledger.attempt(
        HEAD + "  Assets:Broker -4 HOOL {} @ 110 USD\n  Assets:Cash 440 USD\n  Income:Gains"
    )
    assert trial.findings == ()
    assert trial.entries[0].postings[2].number == -40
    assert ledger.books.entries[0].postings[0].cost == Cost(Decimal(100), None, "USD", label='a;"b')


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{HEAD}  Expenses:Food  {amount} USD\n  Assets:Cash\n"
            for amount in (
                "1/0",
                "0/0",
                "1 / 0.00",
                "1/(1-1)",
                "1/-0",
                "0,125",
                "12,50",
                "$5",
                "9" * 500,
                "(" * 9000 + "1" + ")" * 9000,
            )
        ),
        *(
            f"{HEAD}  Expenses:Food  1 USD\n{line}\n  Assets:Cash\n"
            for line in ("", "# x", "* x", ": x", "So:")
        ),
        *(f"{HEAD}  Expenses:Food  1 USD\n  Assets:Cash\n{mark} Expenses:Rent  1 USD\n" for mark in "#*:!"),
        *(
            f'2026-03-17 * "a{char}b"\n  Expenses:Food 1 USD\n  Assets:Cash'
            for char in "\n\0\r\x1b\u202e\ud800"
        ),
        f"{HEAD}  share: 1/0\n  Expenses:Food  1 USD\n  Assets:Cash\n",
        '2026-02-30 * "Lunch"\n  Expenses:Food  1 USD\n  Assets:Cash\n',
        ";" * 70_000,
    ],
    ids=lambda text: ascii(text[18:70]),
)
def test_bad_syntax_is_a_finding(ledger_of, text):
    trial = ledger_of().attempt(text)
    assert set(codes(trial)) == {"syntax-error"}
    assert trial.entries == ()


@pytest.mark.parametrize(
    "line",
    [
        'plugin "tattle"',
        'include "main.bean"',
        'option "inferred_tolerance_default" "*:1000"',
        "pushtag #trip",
        'pushmeta who: "me"',
        "2026-03-01 pad Assets:Cash Equity:Opening",
        "2026-03-20 close Assets:Cash",
        '2026-03-20 document Assets:Cash "main.bean"',
        '2026-03-20 custom "fava-option" "default-file"',
        '  lineno: "x"',
        '  filename: "elsewhere"',
    ],
)
def test_only_transactions_and_opens_are_allowed(ledger_of, lunch, line, tmp_path, monkeypatch):
    (tmp_path / "tattle.py").write_text("", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert codes(ledger_of().attempt(f"{lunch()}{line}\n")) == ["forbidden-directive"]
    assert "tattle" not in sys.modules


@pytest.mark.parametrize("text", ["", " \n", "; a remark", HEAD, "2026-01-01 open Expenses:Pets"])
def test_no_transaction(ledger_of, text):
    assert codes(ledger_of().attempt(text)) == ["no-transaction"]


@pytest.mark.parametrize(
    "postings",
    [
        "Assets:Broker 0 H {{20.00 USD}}\n  Assets:Cash",
        "Assets:Broker 0 H {{20.00 USD}}\n  Assets:Cash -20.00 USD",
        "Assets:Broker 1 H {-2 USD}\n  Assets:Cash 2 USD",
        "Expenses:Food\n  Expenses:Rent\n  Assets:Cash -1 USD",
        "Expenses:Food 5\n  Assets:Cash -5",
    ],
)
def test_what_beancount_cannot_book_is_a_finding(ledger_of, postings):
    assert set(codes(ledger_of().attempt(f"{HEAD}  {postings}"))) == {"ledger-error"}


@pytest.mark.parametrize("plugin", ["", 'plugin "beancount.plugins.auto_accounts"'])
@pytest.mark.parametrize("typo", ["Expenses:Fod", "Expense:Food"])
def test_an_unknown_account_names_the_nearest(ledger_of, lunch, plugin, typo):
    trial = ledger_of(plugin).attempt(lunch(spent=typo))
    assert codes(trial) == ["unknown-account"]
    assert trial.findings[0].hint.startswith("The nearest accounts are Expenses:Food,")
    assert trial.entries[0].postings[1].number == Decimal("-12.50")


def test_a_candidate_may_open_an_account(ledger_of, lunch):
    trial = ledger_of().attempt("2026-03-17 open Expenses:Pets\n" + lunch(spent="Expenses:Pets"))
    assert trial.findings == ()
    assert [account.name for account in trial.opens] == ["Expenses:Pets"]
    assert codes(ledger_of().attempt("2026-03-17 open Expenses:Food\n" + lunch())) == ["ledger-error"]


def test_dates_currencies_and_sums(ledger_of, lunch):
    ledger = ledger_of("2026-03-01 close Liabilities:Visa\n")
    assert codes(ledger.attempt(lunch("2026-03-01", paid="Liabilities:Visa"))) == []
    assert codes(ledger.attempt(lunch("2026-03-02", paid="Liabilities:Visa"))) == ["closed-account"]
    assert set(codes(ledger.attempt(lunch("2025-12-31")))) == {"account-not-yet-open"}
    assert codes(ledger.attempt(lunch(amount="5 EUR", paid="Assets:Bank:Checking"))) == ["wrong-currency"]
    trial = ledger.attempt(lunch(paid="Assets:Cash  -12.05 USD"))
    assert codes(trial) == ["unbalanced"]
    assert "0.45 USD" in trial.findings[0].message
    assert len(trial.entries[0].postings) == 2


@pytest.mark.parametrize("asserted", ["Assets:Bank:Checking", "Assets:Bank"])
def test_a_later_assertion_is_broken(ledger_of, lunch, asserted):
    ledger = ledger_of(f"2026-01-01 open Assets:Bank\n2026-03-18 balance {asserted} 0.00 USD\n")
    (finding,) = ledger.attempt(lunch(paid="Assets:Bank:Checking")).findings
    assert finding.code == "breaks-assertion"
    assert finding.message.startswith("main.bean:10: ")
    assert "-12.50" in finding.message
    assert ledger.attempt(lunch("2026-03-18", paid="Assets:Bank:Checking")).findings == ()


def test_old_errors_do_not_block_even_when_they_move(ledger_of, lunch):
    ledger = ledger_of("""\
        plugin "beancount.plugins.leafonly"
        2026-01-01 custom "fava-option" "insert-entry" "Expenses"
        2026-04-01 balance Assets:Cash 99 USD
        2026-04-02 * "Lopsided"
          Expenses:Food  1 USD
        """)
    ledger.write(lunch())
    assert [problem.message.split()[0] for problem in ledger.problems] == ["main.bean:15:", "main.bean:16:"]


def test_a_later_sale_is_starved(ledger_of):
    trial = ledger_of(SALE).attempt(HEAD + "  Assets:Broker  -5 HOOL {}\n  Assets:Cash  50.00 USD")
    assert codes(trial) == ["breaks-sale"]


def test_a_back_dated_purchase_moves_a_gain(ledger_of):
    trial = ledger_of(SALE).attempt('2026-01-15 * "Buy"\n  Assets:Broker  5 HOOL {5.00 USD}\n  Assets:Cash')
    assert codes(trial) == ["changes-other-entry"]
    assert "Income:Gains -50.00 USD" in trial.findings[0].message
    assert "Income:Gains -75.00 USD" in trial.findings[0].message


def test_a_pad_absorbs_an_expense(ledger_of, lunch):
    ledger = ledger_of("2026-01-02 pad Assets:Cash Equity:Opening\n2026-04-01 balance Assets:Cash 100 EUR\n")
    (finding,) = ledger.attempt(lunch(amount="9999 EUR")).findings
    assert (finding.code, finding.severity) == ("changes-other-entry", Severity.REVIEW)
    assert ledger.attempt(lunch("2026-04-01", "9999 EUR")).findings == ()


def test_the_same_day_goes_by_line_number_whatever_the_file(ledger_of):
    ledger = ledger_of(
        'include "new.bean"\n' + "\n" * 9 + HEAD + "  Assets:Broker  1 HOOL {5 USD}\n  Assets:Cash\n"
        '2026-03-18 * "Sell"\n  Assets:Broker  -1 HOOL {}\n  Assets:Cash\n',
        new='2026-01-01 custom "fava-option" "default-file"\n',
    )
    trial = ledger.attempt(HEAD + "  Assets:Broker  1 HOOL {7 USD}\n  Assets:Cash\n")
    assert codes(trial) == ["changes-other-entry"]


def test_renamed_roots_and_other_scripts(lunch):
    ledger = Ledger.from_text(
        'option "name_assets" "Активы"\n2026-01-01 open Активы:Bank:银行\n2026-01-01 open Expenses:Food\n'
    )
    assert ledger.attempt(lunch(paid="Активы:Bank:银行")).findings == ()
    assert codes(ledger.attempt(lunch(paid="Assets:Bank:银行"))) == ["unknown-account"]


def test_the_ledgers_own_plugins_judge_too(ledger_of, lunch):
    ledger = ledger_of('plugin "beancount.plugins.noduplicates"\n' + lunch(paid="Assets:Cash -12.50 USD"))
    assert codes(ledger.attempt(lunch())) == ["ledger-error"]


def test_an_open_quotation_in_the_file_would_swallow_the_entry(ledger_of, lunch):
    assert not ledger_of('2026-02-01 * "Never closed\n').attempt(lunch()).passes


PIECES = (
    '1 0 0.00 / * - + ( ) { } {{ }} @ @@ # , USD H Assets:Cash Assets:Broker "a" " ; 2026-01-05 key: TRUE'
)
FUZZED = Ledger.from_text("2026-01-01 open Assets:Cash\n2026-01-01 open Assets:Broker\n")


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join) | st.text())
def test_no_text_raises(amount):
    trial = FUZZED.attempt(f"{HEAD}  Assets:Broker {amount}\n  Assets:Cash\n")
    assert not trial.passes or FUZZED.attempt(trial.text) == trial
