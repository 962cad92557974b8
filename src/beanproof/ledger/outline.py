"""The facts needed to check an entry without a full load. No record here holds a Beancount object."""

import datetime
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from beancount.core import data
from beancount.parser.grammar import ParserSyntaxError
from beancount.parser.lexer import LexerError

from beanproof.ledger.balances import Assertion, assertions_of, is_failed_assertion, lineage
from beanproof.ledger.compiler import Compiled, Options
from beanproof.ledger.convert import chart_of, roots_of, transactions, units_of
from beanproof.ledger.register import Register, registers_of
from beanproof.ledger.render import quote
from beanproof.ledger.rules import rules_of
from beanproof.ledger.trial.plugins import Plugins
from beanproof.records import Account, Root, Rule


@dataclass(frozen=True)
class Outline:
    """The rules of a ledger, its balances, and the places where one entry can change another."""

    preamble: str
    """The `option` lines that decide how an entry parses, books and balances."""
    accounts: Mapping[str, Account]
    methods: Mapping[str, str]
    """The booking method of each account that names one."""
    registers: Mapping[str, Register]
    assertions: Sequence[Assertion]
    plugins: Plugins
    routine: frozenset[tuple[str, str]]
    """Each account and currency that checking plugins have seen without a cost, and have nothing against."""
    scans_documents: bool
    padded_until: Mapping[str, datetime.date]
    """For each padded account, the last assertion that a pad could answer."""
    at_cost: frozenset[tuple[str, str]]
    """Each account and commodity for which a posting names a cost."""
    traded_until: Mapping[str, datetime.date]
    """For each account, the last day on which a posting names a cost."""
    inexact: frozenset[str]
    """Accounts whose registers are not what booking saw, because of a pad or a cost that is incomplete."""
    irregular: frozenset[str]
    """Accounts that are opened or closed twice or out of order, or whose holdings supply a currency."""
    clean_files: frozenset[str]
    """Files with the ledger's root names, and no syntax error that could swallow what follows it."""
    rules: Sequence[Rule]

    @classmethod
    def of(cls, compiled: Compiled) -> "Outline":
        """Outline a loaded ledger."""
        options = compiled.options
        written = [entry for parsed in compiled.parsed.values() for entry in parsed.entries]
        postings = [posting for entry in transactions(written) for posting in entry.postings]
        return cls(
            preamble=_preamble(options),
            accounts=chart_of(compiled),
            rules=list(rules_of(compiled)),
            methods={
                entry.account: entry.booking.name
                for entry in compiled.booked
                if isinstance(entry, data.Open) and entry.booking
            },
            registers=registers_of(compiled),
            assertions=assertions_of(compiled),
            plugins=Plugins.of(options),
            routine=frozenset(_routine(compiled)),
            scans_documents=bool(options["documents"]),
            padded_until=_padded_until(compiled.entries),
            at_cost=frozenset(
                (posting.account, currency)
                for posting in postings
                if posting.cost is not None
                and isinstance(currency := getattr(posting.units, "currency", None), str)
            ),
            traded_until={
                posting.account: entry.date
                for entry in sorted(transactions(written), key=lambda entry: entry.date)
                for posting in entry.postings
                if posting.cost is not None
            },
            inexact=frozenset(_inexact(compiled.booked)),
            irregular=frozenset(_reopened(compiled.entries)).union(
                posting.account for posting in postings if _leaves_out_currency(posting)
            ),
            clean_files=frozenset(
                file
                for file, parsed in compiled.parsed.items()
                if roots_of(parsed.options) == roots_of(options)
                and not any(isinstance(error, LexerError | ParserSyntaxError) for error in parsed.errors)
            ),
        )

    def directives(self, names: Iterable[str]) -> str:
        """The `open` and `close` lines of those accounts that the ledger has."""
        lines = []
        for name in sorted(self.accounts.keys() & set(names)):
            account = self.accounts[name]
            method = quote(self.methods[name]) if name in self.methods else ""
            lines.append(f"{account.opened} open {name} {' , '.join(account.currencies)} {method}\n")
            if account.closed:
                lines.append(f"{account.closed} close {name}\n")
        return "".join(lines)


def _preamble(options: Options) -> str:
    settings = [(f"name_{root}", options[f"name_{root}"]) for root in Root]
    settings += [
        ("booking_method", options["booking_method"].name),
        ("tolerance_multiplier", f"{options['tolerance_multiplier']:f}"),
        ("infer_tolerance_from_cost", str(options["infer_tolerance_from_cost"]).upper()),
        ("use_precise_interpolation", str(options["use_precise_interpolation"]).upper()),
    ]
    settings += [
        ("inferred_tolerance_default", f"{currency}:{tolerance:f}")
        for currency, tolerance in options["inferred_tolerance_default"].items()
    ]
    return "".join(f"option {quote(name)} {quote(value)}\n" for name, value in settings)


def _routine(compiled: Compiled) -> Iterator[tuple[str, str]]:
    is_clean = all(map(is_failed_assertion, compiled.errors))
    if is_clean and Plugins.of(compiled.options) in (Plugins.CHECKING, Plugins.COMPARING):
        for entry in transactions(compiled.booked):
            for posting in entry.postings:
                if posting.cost is None and (units := units_of(posting)):
                    yield posting.account, units[1]


def _padded_until(entries: Iterable[data.Directive]) -> dict[str, datetime.date]:
    """A pad answers the next assertion in each currency, on its account or on one below it."""
    answered: dict[str, set[str]] = {}
    until = {}
    for entry in entries:
        if isinstance(entry, data.Pad):
            answered[entry.account] = set()
            until[entry.account] = entry.date
        elif isinstance(entry, data.Balance):
            for account in lineage(entry.account):
                if account in answered and entry.amount.currency not in answered[account]:
                    answered[account].add(entry.amount.currency)
                    until[account] = entry.date
    return until


def _inexact(booked: Iterable[data.Directive]) -> Iterator[str]:
    for entry in booked:
        if isinstance(entry, data.Pad):
            yield from (entry.account, entry.source_account)
        elif isinstance(entry, data.Transaction):
            for posting in entry.postings:
                if posting.cost and not isinstance(getattr(posting.cost, "number", None), Decimal):
                    yield posting.account


def _reopened(entries: Iterable[data.Directive]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for entry in entries:
        if isinstance(entry, data.Open | data.Close):
            if seen[entry.account] != (0 if isinstance(entry, data.Open) else 1):
                yield entry.account
            seen[entry.account] += 1


def _leaves_out_currency(posting: data.Posting) -> bool:
    """Whether Beancount may look at what the account holds to tell the posting's currency."""
    if units_of(posting) and posting.price is None:
        return False
    amounts = (posting.units, posting.price)
    return any(not isinstance(getattr(amount, "currency", ""), str) for amount in amounts)
