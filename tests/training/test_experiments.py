"""The parts of the experiments in benchmarks/ that need no torch."""

import datetime
import json
import sys
from dataclasses import replace
from decimal import Decimal
from random import Random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from beanproof.agent.journal.approvals import as_chat
from beanproof.agent.llm.replies import read_reply
from beanproof.agent.llm.transcript import transcribe
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import Draft, Verdict
from beanproof.bench.modes.experiment import Entrant
from beanproof.bench.modes.running import Comparison
from beanproof.bench.modes.table import Mode
from beanproof.errors import BeanproofError
from beanproof.history.identity import are_same
from beanproof.ledger.ledger import Ledger
from beanproof.models.chat import Reply
from beanproof.notes import BankRow
from beanproof.records import Entry, Posting
from benchmarks import likelihood
from benchmarks.paired import paired_table
from benchmarks.tune_chats import own_chats
from benchmarks.tune_trial import trial_tasks

DAY = datetime.date(2026, 3, 18)


def test_an_exported_pair_becomes_a_reply_that_add_reads_as_the_same_entry(household, keep, note, command):
    keeper, row = keep(confidence=0.5), BankRow(DAY, "Liabilities:Visa", Decimal("-12.50"), "USD")
    written = keeper.approve(keeper.propose(note("12.50 ALDI 0042", row)))
    pairs = household.with_name("pairs.jsonl")
    pairs.write_text(command("review", "-f", household, "--export").stdout, "utf-8")

    (chat,) = own_chats(pairs, household)
    system, *_, asked, answer = (turn["content"] for turn in chat["messages"])
    assert "Expenses:Rent" in system
    assert asked == 'The bank says that Liabilities:Visa goes up by 12.50 USD.\nNote: "12.50 ALDI 0042"'
    ledger = Ledger.open(household)
    text = transcribe(read_reply(Reply(answer)), written.note, Pipeline(ledger).reader)
    assert are_same(ledger.attempt(text).entries, written.transactions)


def test_a_priced_pair_is_left_out_and_a_bad_line_is_named(household, note):
    entry = '2026-03-18 * ""\n  Expenses:Rent  10 EUR @ 1.10 USD\n  Assets:Checking  -11 USD\n'
    pairs = household.with_name("pairs.jsonl")
    pairs.write_text(json.dumps(as_chat(Verdict(note("rent"), Draft(entry), entry))) + "\n{}\n", "utf-8")
    chats = own_chats(pairs, household)
    assert next(chats) is None
    with pytest.raises(BeanproofError, match="line 2, is no pair"):
        next(chats)


def test_rows_are_paired_on_the_answerable_notes(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text(
        "@chart flat GBP\ncur* Assets:Bank cash\nrent Expenses:Rent expense\n@notes\n"
        "Paid the rent, 900 => rent 900 <- cur\nShall I pay 900 of rent? => question\n",
        "utf-8",
    )
    reader = [Entrant(("builtin",), Mode.AGENT)]
    outcomes = Comparison(tmp_path / "run").run(reader, trial_tasks(notes), lambda done, total: None)
    worse = [replace(one, entrant="worse", right=False) for one in outcomes]
    table = paired_table([*worse, *outcomes])
    assert "| Best entry is right | builtin | agent | 1 of 1 | 100 (21 to 100) | +100 (" in table


def test_auroc_counts_ties_as_scikit_learn_does():
    sound, damaged = np.array([0.0, 1, 1, 3]), np.array([1.0, 2, 5])
    assert likelihood.auroc(sound, damaged) == pytest.approx(
        roc_auc_score([0] * 4 + [1] * 3, [*sound, *damaged])
    )


def test_each_loss_and_audit_score_goes_to_its_own_entry(household, tmp_path, monkeypatch):
    def shopping(day):
        number = Decimal(20 + day % 9)
        legs = Posting("Expenses:Groceries", number, "USD"), Posting("Liabilities:Visa", -number, "USD")
        return Entry(DAY + datetime.timedelta(7 * day), "Aldi", "", legs)

    books = replace(Ledger.open(household).books, entries=[shopping(day) for day in range(100)])
    damaged = {at: likelihood.damage(books.entries[at], "A hundredfold", (), Random(0)) for at in (70, 3, 41)}
    assert likelihood.auroc(*likelihood.audit_scores(books, damaged).T) == 1

    # In place of tune.py: an entry's loss is its amount, and the lines come back in another order.
    scorer = tmp_path / "tune.py"
    scorer.write_text(
        "import json, re, sys\n"
        "for n, line in reversed(list(enumerate(open(sys.argv[-1]), 1))):\n"
        "    print(json.dumps(dict(line=n, loss=int(re.search(r'amount is (\\d+)', line)[1]), tokens=2)))\n",
        "utf-8",
    )
    monkeypatch.setattr(likelihood, "__file__", str(scorer))
    run = tmp_path / "run"
    _, summed = likelihood.model_losses(books.entries, damaged, run, sys.executable, 1)
    assert summed.tolist() == [[27, 2700], [23, 2300], [25, 2500]]
    assert len((run / "learned.jsonl").read_bytes().splitlines()) == 97
    with pytest.raises(BeanproofError, match="another ledger"):
        likelihood.model_losses(books.entries[1:], damaged, run, sys.executable, 1)
