"""Turns the pairs of `beanproof review --export` into the chats that `add` holds with a `local/` model.

    python -m benchmarks.tune_chats pairs.jsonl -f books.beancount > chats.jsonl
    python -m benchmarks.tune_chats --examples 8 > chats.jsonl

A pair has a note and its Beancount entry. `add` shows a model the chart of accounts and asks for JSON, so
that is what the model has to learn. The chats have no precedents, as the ledger holds each pair's own
answer. `--examples` takes the pairs from the reader's training examples.
"""

import argparse
import datetime
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

from beanproof.agent.journal.approvals import as_chat
from beanproof.agent.llm.prompt import prompt_for
from beanproof.agent.verdict import Draft, Verdict
from beanproof.errors import BeanproofError
from beanproof.guard.fit import grows_on
from beanproof.inputs import numbered_lines
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import render
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.models.chat_settings import Settings
from beanproof.models.encoder import Encoder
from beanproof.notes import BankRow, Note
from beanproof.reading.reader import Reader
from beanproof.reading.tagging.catalogue import SIGNS
from beanproof.records import Books, Entry
from training.corpus import Chart, all_charts
from training.lessons import TODAY

Chat = dict[str, Any]

_ASKED = re.compile(r"Today: (\S+)\n(?:Bank row: (\S+) (\S+) (\S+) (\S+)\n)?Note: (.*)", re.DOTALL)


def restate(pair: Chat, reader: Reader) -> Chat | None:
    """Return a pair as `add` would ask it, or None if the schema or the chart can't hold its entry."""
    _, asked, answer = (turn["content"] for turn in pair["messages"])
    note, entries, accounts = _note(asked), spelled_entries(answer), reader.books.accounts
    postings = entries[0].postings if len(entries) == 1 else ()
    if len({posting.currency for posting in postings}) != 1 or not all(
        posting.is_plain and posting.number and posting.account in accounts for posting in postings
    ):
        return None
    movements = [
        {
            "account": posting.account,
            "change": "up"
            if posting.number * SIGNS[grows_on(accounts[posting.account].root)] > 0
            else "down",
            "amount": f"{abs(posting.number):f}".removesuffix(".00"),
        }
        for posting in sorted(postings, key=lambda posting: posting.number < 0)
    ]
    reply = json.dumps({"postings": movements}, separators=(",", ":"), ensure_ascii=False)
    turns = *prompt_for(note, reader, Settings("local/tuned")).request.messages, ("assistant", reply)
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


def _note(asked: str) -> Note:
    if not (found := _ASKED.fullmatch(asked)):
        raise ValueError("the user's turn lacks `Today:` or `Note:`")
    today, day, account, amount, currency, text = found.groups()
    row = BankRow(datetime.date.fromisoformat(day), account, Decimal(amount), currency) if day else None
    return Note(text, datetime.date.fromisoformat(today), row)


def own_chats(path: Path, ledger: Path) -> Iterator[Chat | None]:
    """Restate the pairs of a file over their ledger's chart."""
    reader = Reader(replace(Ledger.open(ledger).books, entries=()), Encoder.load())
    for number, line in numbered_lines(path):
        try:
            yield restate(json.loads(line), reader)
        except (ValueError, LookupError, TypeError, ArithmeticError) as error:
            raise BeanproofError(
                f"{path}, line {number}, is no pair of `review --export`: {error}"
            ) from error


def example_pairs(chart: Chart, count: int) -> Iterator[Chat]:
    """Draw from a chart's examples, as `review --export` would print them. It prints no refusals."""
    booked = [example for example in chart.examples if example.postings]
    for example in Random(chart.name).sample(booked, min(count, len(booked))):
        entry = render(Entry(TODAY, example.payee, "", example.postings))
        yield as_chat(Verdict(Note(example.text, TODAY), Draft(entry), entry))


def example_chats(count: int) -> Iterator[Chat | None]:
    """Restate `count` examples of each chart."""
    encoder = Encoder.load()
    for chart in all_charts():
        reader = Reader(Books(chart.accounts, currency=chart.currency), encoder)
        yield from (restate(pair, reader) for pair in example_pairs(chart, count))


def main() -> None:
    """Print the chats."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("pairs", type=Path, nargs="?", help="the output of `beanproof review --export`")
    source.add_argument("--examples", type=int, metavar="N", help="take N examples of each training chart")
    parser.add_argument("-f", "--file", type=Path, help="the ledger of the pairs")
    options = parser.parse_args()
    if bool(options.pairs) != bool(options.file):
        parser.error("the pairs and their ledger (-f) go together")
    try:
        chats = list(
            own_chats(options.pairs, options.file) if options.pairs else example_chats(options.examples)
        )
    except BeanproofError as error:
        parser.error(str(error))
    for chat in filter(None, chats):
        print(json.dumps(chat))
    print(
        f"Pairs: {len(chats):,}. Left out for a cost, a price, several entries or currencies, "
        f"or an unknown account: {chats.count(None):,}.",
        file=sys.stderr,
    )


if __name__ == "__main__":
    main()
