"""The shortcut and the cache against a reload, and both against Beancount's own loader, on generated ledgers.

BEANPROOF_CASES sets the number of ledgers.
"""

import datetime
import os
import random
from collections import Counter
from dataclasses import replace

import pytest

from beanproof.ledger import snapshot
from beanproof.ledger.compiler import compile_file
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import render
from beanproof.ledger.snapshot import Snapshot
from beanproof.ledger.trial import plugins

CASES = int(os.environ.get("BEANPROOF_CASES", "200"))
ONCE_DIFFERED = 1606, 2101, 4991
"""The digits of a total, the order of automatic accounts, and that of a day's assertions."""
MONEY = ["Assets:Bank", "Assets:Bank:Checking", "Assets:Cash", "Liabilities:Visa"]
SPENDING = ["Expenses:Food", "Expenses:Rent", "Expenses:咖啡"]
OPTIONS = [
    'option "inferred_tolerance_default" "USD:0.02"',
    'option "inferred_tolerance_default" "*:0.5"',
    'option "tolerance_multiplier" "1.2"',
    'option "infer_tolerance_from_cost" "TRUE"',
    'option "use_precise_interpolation" "TRUE"',
    'option "booking_method" "LIFO"',
    'option "operating_currency" "EUR"',
    'plugin "beancount.plugins.auto_accounts"',
    'plugin "beancount.plugins.implicit_prices"',
    'plugin "beancount.plugins.auto"',
]
CHECKING = [*plugins._COMPARING, "noduplicates", "pedantic"]
RARE = [
    'option "plugin_processing_mode" "raw"',
    'plugin "beancount.plugins.leafonly"',
    'plugin "beancount.plugins.onecommodity"',
    'plugin "beancount.plugins.check_drained"',
    'plugin "beancount.plugins.currency_accounts" "Equity:Trading"',
    "2026-01-20 open Assets:Cash",
    "2026-01-12 close Liabilities:Visa",
    "2026-01-12 close Expenses:Rent",
    '2026-01-09 * "Unclosed',
    '2026-01-25 * "No currency"\n  Assets:Cash  -5\n  Expenses:Food',
    "pushtag #trip",
]


def day(rng, last=28):
    return datetime.date(2026, 1, rng.randint(2, last))


def purchase(rng, last=28, faults=0.0):
    amount = rng.choice(["5", "12.50", "0.01", "0.004", "99.9"])
    currency = rng.choice(["USD"] * 6 + ["EUR", "V"])
    spent = "Expenses:Fod" if rng.random() < faults else rng.choice(SPENDING + MONEY[:1])
    paid = rng.choice(["", f"-{amount} {currency}"])
    if rng.random() < 2 * faults:
        paid = f"-{float(amount) + rng.choice([0.004, 0.01, 0.3]):.{rng.randint(1, 3)}f} {currency}"
    elif rng.random() < 0.1:
        currency, paid = rng.choice(["RON @ 0.215 USD", "RON @@ 3 USD"]), ""
    return f'{day(rng, last)} * "Shop"\n  {spent}  {amount} {currency}\n  {rng.choice(MONEY)}  {paid}\n'


def trade(rng, last=28):
    units, cost = rng.randint(1, 6), rng.choice(["10.00", "12.00"])
    postings = rng.choice(
        [f"{2 * units} HOOL {{{cost} USD}}\n  Assets:Cash"] * 3
        + [
            f"{units} ACME {{{{{cost} EUR}}}}\n  Assets:Cash",
            f"-{units} HOOL {{}} @ 15.00 USD\n  Assets:Cash  {15 * units}.00 USD\n  Income:Gains",
            f"-{units} HOOL {{}}\n  Assets:Cash",
            f"-{units} HOOL {{{cost} USD}}\n  Assets:Cash  {10 * units}.00 USD",
            f"-{units} HOOL @ 15.00 USD\n  Assets:Cash",
        ]
    )
    return f'{day(rng, last)} * "Trade"\n  Assets:Broker  {postings}\n'


def candidate(rng):
    text = trade(rng) if rng.random() < 0.3 else purchase(rng, faults=0.1)
    return text + rng.choice([""] * 12 + [purchase(rng), trade(rng), "2026-01-01 open Expenses:Fod\n"])


def generate(rng, folder):
    """Write a ledger of two files, and return its path and a function that renames roots as it does."""
    root = rng.choice(["Assets", "Assets", "Активы"])
    naming = f'option "name_assets" "{root}"\n' if root != "Assets" else ""
    limits = {"Assets:Bank:Checking": "USD", "Assets:Broker": rng.choice(["", '"FIFO"', '"FIFO"', '"NONE"'])}
    main = [naming, 'include "part*.bean"', *(line for line in OPTIONS if rng.random() < 0.15)]
    for name in [*MONEY, *SPENDING, "Assets:Broker", "Income:Gains", "Equity:Opening"]:
        if rng.random() < 0.97:
            main.append(f"2026-01-{rng.choice(['01'] * 15 + ['08'])} open {name} {limits.get(name, '')}")
    part = [naming if rng.random() < 0.9 else ""]
    body = [purchase(rng, faults=0.02) for _ in range(6)] + [trade(rng, 18) for _ in range(rng.randint(0, 4))]
    body += [line for line in RARE if rng.random() < 0.05]
    if rng.random() < 0.4:
        body.append(
            f'{day(rng, 9)} custom "fava-option" "insert-entry" "{rng.choice(["Exp", ".*", "Liab"])}"'
        )
    if rng.random() < 0.2:
        part.append('2026-01-01 custom "fava-option" "default-file"')
    for account in rng.sample([*MONEY, "Assets:Broker"], rng.choice([0, 0, 1, 2])):
        body.append(f"{day(rng, 9)} pad {account} {rng.choice(['Equity:Opening', 'Assets:Cash'])}")
        body.append(f"{day(rng)} balance {account} 100.00 {rng.choice(['USD', 'USD', 'EUR', 'HOOL'])}")
    rng.shuffle(body)
    for directive in body:
        rng.choice([main, main, part]).append(directive)
    newline = rng.choice(["\n", "\n", "\r\n"])

    def rename(text):
        return text.replace("Assets:", f"{root}:")

    def save():
        for name, lines in (("main.bean", main), ("part1.bean", part)):
            (folder / name).write_bytes(rename("\n".join(lines)).replace("\n", newline).encode())

    save()
    draft = Ledger.open(folder / "main.bean")
    for _ in range(rng.randint(0, 3)):
        account, date = rng.choice(MONEY), day(rng)
        held = draft.balance(rename(account), date - datetime.timedelta(1)).get("USD", 0)
        rng.choice([main, part]).append(f"{date} balance {account} {held:f} {rng.choice(['', '~ 6'])} USD")
    save()
    return folder / "main.bean", rename


def generate_checked(rng, folder):
    """Write a ledger with stock plugins that check it, and as a rule have nothing against it."""
    lines = [f'plugin "beancount.plugins.{name}"' for name in rng.sample(CHECKING, rng.randint(1, 3))]
    lines += [line for line in OPTIONS if rng.random() < 0.1]
    lines += [f"2026-01-01 commodity {name}" for name in ("USD", "HOOL")]
    pairs = [("Expenses:Food", "Assets:Cash"), ("Expenses:Rent", "Liabilities:Visa")]
    pairs += [(rng.choice(SPENDING[:2]), rng.choice(MONEY[1:])) for _ in range(4)]
    body = [f'{day(rng, 20)} * "Shop"\n  {spent}  5 USD\n  {paid}  -5 USD\n' for spent, paid in pairs]
    for directive in (
        '2026-01-03 * "Trade"\n  Assets:Broker  9 HOOL {10.00 USD}\n  Assets:Cash\n',
        "2026-01-03 pad Assets:Bank Equity:Opening\n2026-01-04 balance Assets:Bank 100.00 USD",
        '2026-01-21 custom "fava-option" "insert-entry" "Exp"',
        "2026-01-22 close Liabilities:Visa",
        "2026-01-25 balance Assets:Cash 0 ~ 15 USD",
        "2026-01-01 open Income:Gains",
    ):
        body += [directive] * (rng.random() < 0.25)
    rng.shuffle(body)
    used = [
        name
        for name in [*MONEY, *SPENDING, "Assets:Broker", "Equity:Opening"]
        if f"{name} " in " ".join(body).replace("\n", " ")
    ]
    lines += [f"2026-01-01 open {name}" for name in used]
    (folder / "main.bean").write_bytes("\n".join(lines + body).encode())
    return folder / "main.bean", str


def like_a_booked_one(rng, path):
    booked = rng.choice([entry for entry in Ledger.open(path).books.entries if entry.narration == "Shop"])
    return render(replace(booked, date=rng.choice([booked.date, day(rng), day(rng)])))


def view(ledger):
    accounts = ledger.books.accounts
    held = [
        (ledger.balance(name, datetime.date(2026, 1, 15)), ledger.knows_balance(name)) for name in accounts
    ]
    return ledger.books, ledger.problems, held, ledger._snapshot.outline, ledger._snapshot.placement


def kinds(errors):
    return Counter(type(error).__name__ for error in errors)


def test_the_shortcut_agrees_with_a_reload_and_no_write_adds_an_error(tmp_path, bean_check):
    ways, found, checked = Counter(), set(), 0
    for seed in sorted({*range(CASES), *ONCE_DIFFERED}):
        rng = random.Random(seed)
        path, rename = (generate if seed % 5 != 3 else generate_checked)(rng, tmp_path)
        ledger = Ledger.open(path)
        errors = bean_check(path)[1]
        compiled = compile_file(str(path))
        assert kinds(compiled.errors) == kinds(errors), seed
        for _ in range(3):
            text = rename(
                candidate(rng) if seed % 5 != 3 or rng.random() < 0.4 else like_a_booked_one(rng, path)
            )
            fresh = Snapshot.of(compiled)
            quick, slow = fresh.rehearse(text), fresh.rehearse(text, shortcut=False)
            kept = Ledger.open(path)
            assert quick.trial == slow.trial == ledger.attempt(text) == kept.attempt(text), (seed, text)
            assert ("compiled" in vars(Ledger.open(path)._snapshot)) == (fresh.outline.plugins == "foreign")
            checked += bool(fresh.outline.routine and quick.insertion) and not quick.reloaded
            ways[quick.reloaded, "{" in text] += 1
            found |= {finding.code for finding in quick.trial.findings}
            if quick.trial.passes:
                rng.choice([ledger, kept]).write(text)
                ledger.refresh()
                compiled = compile_file(str(path))
                assert view(ledger) == view(Ledger.open(path)) == view(Ledger(Snapshot.of(compiled))), (
                    seed,
                    text,
                )
                errors, earlier = bean_check(path)[1], errors
                assert not kinds(errors) - kinds(earlier), (seed, text)
    if CASES >= 200:
        assert len(ways) == 4 and min(ways.values()) >= 20, ways
        assert checked >= 20, checked
        assert found >= {"breaks-assertion", "changes-other-entry", "unbalanced", "wrong-currency"}


def test_everyday_entries_need_no_reload(ledger_of, lunch, monkeypatch):
    ledger = ledger_of("""\
        plugin "beancount.plugins.auto"
        2026-01-02 pad Assets:Cash Equity:Opening
        2026-01-03 balance Assets:Cash 500 USD
        2026-02-01 * "Buy"
          Assets:Broker  1 HOOL {100 USD}
          Assets:Cash
        2026-03-01 balance Assets:Cash 400 USD
        """)
    monkeypatch.setattr(snapshot, "compile_sources", lambda sources: pytest.fail("reloaded"))
    assert ledger.attempt(lunch("2026-02-10")).findings[0].code == "breaks-assertion"
    assert ledger.attempt(lunch(spent="Assets:Broker", amount="-1 HOOL {}")).passes
    ledger.write_all([lunch(), lunch(amount="60 RON @@ 12.50 USD")])
    assert ledger.balance("Assets:Cash", datetime.date.max) == {"USD": 375}


THIRDS = """\
    2026-01-02 * "A third of a dollar has 28 digits"
      Assets:Cash  (1 / 3) USD
      Equity:Opening
    2026-03-05 * "It goes again"
      Assets:Cash  -(1 / 3) USD
      Equity:Opening
    """
LOAN = """\
2026-02-10 * "Borrowed"
  Assets:Cash  100 USD
  Equity:Opening
2026-03-10 * "Repaid"
  Assets:Cash  -100 USD
  Equity:Opening
"""


def test_totals_do_not_depend_on_the_order_of_writing(ledger_of):
    ledger = ledger_of(THIRDS)
    ledger.write(LOAN)
    assert view(ledger) == view(Ledger(Snapshot.of(compile_file(str(ledger.path)))))


def test_a_sum_that_beancount_rounds_is_left_to_a_reload(ledger_of):
    ledger = ledger_of(THIRDS + "2026-04-01 balance Assets:Cash 0 USD\n")
    assert [finding.code for finding in ledger.attempt(LOAN).findings] == ["breaks-assertion"]


def test_a_back_dated_entry_leaves_the_order_of_automatic_accounts(ledger_of, lunch):
    ledger = ledger_of(
        'plugin "beancount.plugins.auto_accounts"\n'
        + lunch("2026-02-01", spent="Expenses:Tea")
        + lunch("2026-02-02", spent="Expenses:Cake")
    )
    ledger.write(lunch("2026-01-20", spent="Expenses:Cake"))
    assert list(ledger.books.accounts) == list(Snapshot.of(compile_file(str(ledger.path))).books.accounts)
