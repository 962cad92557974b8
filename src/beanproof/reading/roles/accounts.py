"""Which of the ledger's accounts the account words and card digits of a note stand for."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from beanproof.reading.phrasing import listed
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.spans import CLEAR, Marked, Span
from beanproof.reading.tagging.chart import Chart
from beanproof.reading.tagging.senses import MEANS
from beanproof.records import Account, Root
from beanproof.text.words import stem, stems_in, words

_FITS = 0.5
_FEWEST_DIGITS = 3


class Named(NamedTuple):
    """What a span says about accounts."""

    span: Span
    accounts: frozenset[str] = frozenset()
    """The entry must use one of these. A way of paying, such as "contactless", has none."""
    unknown: str = ""
    """The words that fit no account."""
    spelling: str = ""
    """The span as the chart spells it, if it is misspelt or gives only digits."""


def _stems(*names: str) -> set[str]:
    return stems_in(names) - listed("accounts", "empty")


def _own_stems(account: Account) -> set[str]:
    return _stems(account.name.partition(":")[2], *account.aliases)


def account_stems(accounts: Iterable[Account]) -> frozenset[str]:
    """Return the words of the names and aliases of all assets and liabilities."""
    return frozenset().union(*(_own_stems(a) for a in accounts if a.root in (Root.ASSETS, Root.LIABILITIES)))


def _is_short_for(word: str, full: str) -> bool:
    """Whether a word has one slip, as in "chekcing", or leaves letters out: "chk", "sav", "ccard"."""
    if len(word) < 3 or word[0] != full[:1] or not word.isalpha():
        return False
    if len(word) > 3 and len(full) > 3 and OSA.distance(word, full) == 1:
        return True
    is_contracted = not set(word[1:]) & set("aeiou") or (len(word) > 3 and word[-3:] == full[-3:])
    return full.startswith(word) or (is_contracted and LCSseq.similarity(word, full) == len(word))


class Names:
    """The assets and liabilities of a chart, by the words and digits that name them."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._accounts = [a for a in chart.accounts if a.root in (Root.ASSETS, Root.LIABILITIES)]
        self._words = {account.name: _own_stems(account) for account in self._accounts}
        self.stems = account_stems(self._accounts)
        self._others = set().union(*(_stems(a.name) for a in chart.accounts if a.name not in self._words))

    def in_note(self, marked: Marked) -> Iterator[Named]:
        """Yield what each span of account words or card digits names."""
        for span in marked.having(Role.ACCOUNT, Role.CARD):
            named = self._by_digits(span) if span.role is Role.CARD else self.by_words(span)
            # A shop's branch has a number too.
            is_branch = any(0 <= span.start - shop.end <= 2 for shop in marked.having(Role.PAYEE))
            if named.accounts or span.role is Role.ACCOUNT or not is_branch or span.chance >= CLEAR:
                yield named

    def by_words(self, span: Span) -> Named:
        """Return the accounts that have the most of a span's words."""
        written = {stem(word): word for word in words(span.text) if not word.isdigit()}
        said = [word for word in written if word not in listed("accounts", "empty")]
        telling = [word for word in said if word not in listed("accounts", "means")]
        if not telling:
            return Named(span, self._by_means(set(said)))
        known = self.stems
        if (joined := stem("".join(written.values()))) in known:
            said = telling = [joined]
        meant = {word: self._meant(word, said) for word in telling}
        wanted = {*said, *meant.values()}
        hits = {name: len(own & wanted) for name, own in self._words.items() if own & {*meant.values()}}
        best = frozenset(name for name, count in hits.items() if count == max(hits.values()))
        # "Gift" in "gift card" is no account word, although the chart has Expenses:Gifts.
        is_purse = not best and span.chance >= CLEAR and len(telling) < len(written)
        strange = [
            word for word in telling if meant[word] not in (known if is_purse else known | self._others)
        ]
        if strange and not best and (fitting := self._fitting(span.text, strange)):
            return Named(span, fitting)
        if best and self._chart.affinity(" ".join(strange)).max(initial=0) >= _FITS:
            strange = []
        strange = [word for word in strange if not (best and word in listed("accounts", "networks"))]
        respelt = " ".join(meant.get(word, typed) for word, typed in written.items())
        unknown = " ".join(re.findall(rf"(?i){'|'.join(re.escape(written[w]) for w in strange)}", span.text))
        return Named(span, best, unknown if strange else "", respelt if {*meant.values()} - {*meant} else "")

    def _by_means(self, said: set[str]) -> frozenset[str]:
        """Take "cash" for Assets:Cash before a broker's cash, and "debit" for no credit card."""
        whole = [a.name for a in self._accounts if said and said in self._whole_names(a)]
        if whole:
            return frozenset([name for name in whole if self._words[name] == said] or whole)
        purses = {
            kind: [a.name for a in self._accounts if self._kind(a.name) == kind] for kind in ("cash", "card")
        }
        if said == {"cash"}:
            return frozenset(self._chart.pockets or purses["cash"])
        if said & listed("accounts", "debit"):
            in_hand = self._chart.means[:, MEANS.index("cash")]
            return frozenset(name for name in purses["cash"] if not in_hand[self._chart.index[name]])
        return frozenset(purses["card"] if said and said <= listed("accounts", "credit") else ())

    def _kind(self, name: str) -> str:
        return self._chart.kind_of(self._chart.index[name])

    def _meant(self, word: str, said: list[str]) -> str:
        """The chart's word for a short or misspelt one, if only one account, or one such word, fits."""
        if word in self.stems:
            return word
        # In "cred union", the other word shows which account is meant.
        beside = [own for own in self._words.values() if own.intersection(said)]
        if not beside and word in self._others:
            return word
        is_thing = not beside and self._chart.affinity(word).max(initial=0) >= _FITS
        near = (
            [full for full in own if (full.startswith(word) or not is_thing) and _is_short_for(word, full)]
            for own in beside or self._words.values()
        )
        shortest = {min(sorted(found), key=len) for found in near if found}
        return shortest.pop() if len(shortest) == 1 else word

    @staticmethod
    def _whole_names(account: Account) -> list[set[str]]:
        names = account.name.rpartition(":")[2], *account.aliases
        return [set(map(stem, words(name))) - listed("accounts", "empty") for name in names]

    def _fitting(self, text: str, strange: list[str]) -> frozenset[str]:
        """The accounts that words can mean without naming them: "emergency fund", or "Visa" for any card."""
        chart, networks = self._chart, listed("accounts", "networks")
        brands = networks | listed("accounts", "closed_networks")
        cards = [name for name in self._words if self._kind(name) == "card"]
        if networks.issuperset(strange):
            banks = [name for name in self._words if self._kind(name) == "cash"]
            is_debit = "debit" in text.lower() or not cards
            return frozenset(
                banks if is_debit else (name for name in cards if not self._words[name] & brands)
            )
        if (brands | listed("accounts", "issuers")).issuperset(strange):
            plain = listed("accounts", "means") | {"creditcard", "current"}
            return frozenset(name for name in cards if self._words[name] <= plain)
        fits = chart.affinity(
            " ".join(word for word in words(text) if stem(word) not in listed("accounts", "empty"))
        )
        return frozenset(name for name in self._words if fits[chart.index[name]] >= _FITS)

    def _by_digits(self, span: Span) -> Named:
        """A ledger that gives no digits for any account can't gainsay those of a card that is also named."""
        digits = "".join(re.findall(r"[0-9]+", span.text)[-1:])
        if len(digits) < _FEWEST_DIGITS:
            return Named(span)
        found = [
            account.name
            for account in self._accounts
            if any(
                len(own) >= _FEWEST_DIGITS and (own.endswith(digits) or digits.endswith(own))
                for own in (*self._words[account.name], *account.numbers)
                if own.isdigit()
            )
        ]
        spelt = [word for name in found[:1] for word in words(name.partition(":")[2]) if not word.isdigit()]
        spelling = " ".join(spelt[-3:]) if len(found) == 1 else ""
        return Named(span, frozenset(found), "" if found else span.text, spelling)

    def has_digits(self, name: str) -> bool:
        """Whether the ledger gives an account's digits."""
        numbers = self._chart.accounts[self._chart.index[name]].numbers
        return bool(numbers) or any(own.isdigit() and len(own) >= _FEWEST_DIGITS for own in self._words[name])
