"""The short notes that an owner writes at a point in their life. They leave out what goes without saying."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from beanproof.reading.ranking.splits import adapted
from beanproof.records import Posting
from beanproof.text.words import words
from training.corpus import Example
from training.lives.flows import Flow
from training.lives.life import Dealing, Life, payers_of
from training.lives.world import WORLD
from training.lives.written import person_of

_FORMS, _PHRASES = WORLD["notes"], WORLD["phrases"]
_SIGNS = {"USD": "$", "CAD": "$", "AUD": "$", "NZD": "$", "GBP": "£", "EUR": "€", "INR": "₹"}
_TAXES = ("vat", "gst", "hst")
_BLAND = frozenset(
    {"bank", "card", "cards", "credit", "cash", "account", "cc", "us", "uk", "and", "of", "the"}
)


class Jotting(NamedTuple):
    """A note with its entry."""

    example: Example
    needs_history: bool
    """Whether its words alone leave open what kind of entry it is."""


def _mistyped(text: str, rng: random.Random) -> str:
    """Drop a letter from the middle of a long word."""
    inner = [found.start() for found in re.finditer(r"(?<=[A-Za-z]{3})[a-z](?=[a-z]{3})", text)]
    at = rng.choice(inner) if inner else len(text)
    return text[:at] + text[at + 1 :]


class Jotter:
    """Writes notes for the dealings that follow those in the books."""

    def __init__(self, life: Life, kinds: Mapping[str, str], booked: Sequence[Dealing], time: float) -> None:
        self._life, self._kinds, self._booked, self._time = life, kinds, booked, time
        self._rng, self._wallet = life.rng, life.wallet
        self._purses = [name for name, kind in kinds.items() if kind in ("cash", "card")]
        self._friends = [name for name, kind in kinds.items() if kind == "lent" and person_of(name)]
        self._used = {leg.account for each in booked for leg in each.entry.postings}
        self._terse = self._rng.random()

    def jot(self, flow: Flow) -> Jotting | None:
        """Return a note for a flow's next dealing, or nothing where the flow has no form of note."""
        if flow.sort not in _FORMS or flow.account_at(self._time) not in self._kinds:
            return None
        if flow.bank and flow.bank not in self._purses and flow.sort != "invoice":
            return None
        past = [each.entry for each in self._booked if each.flow is flow]
        is_steady = len(past) > 1 and past[-1].postings == past[-2].postings
        chance = 0.5 if is_steady else 0.12 if flow.sort in ("bill", "wage") else 0.04
        if past and flow.payee and flow.sort in ("bill", "wage", "spend") and self._rng.random() < chance:
            return self._again(flow, past[-1].postings, is_steady)
        if flow.split:
            return self._total(flow, past[-1].postings, is_steady) if past and flow.sort != "spend" else None
        amount = flow.amount()
        if flow.sort == "spend" and flow.payee and not flow.share and self._rng.random() < 0.07:
            return self._mixed(flow, amount)
        return self._stated(flow, amount, bool(past)) if abs(amount) >= 0.5 else None

    def _total(self, flow: Flow, last: tuple[Posting, ...], is_steady: bool) -> Jotting | None:
        """A note with only the total of a payslip or an instalment, whose parts may have changed."""
        rng, total = self._rng, last[0].number
        if is_steady and rng.random() < 0.6:
            postings = last
        else:
            total = round(total * Decimal(rng.uniform(0.85, 1.2)), 2) if rng.random() < 0.7 else total
            postings = adapted(last, last[0], abs(total), (total > 0) == (rng.random() < 0.85), 2)
            if rng.random() < 0.3:
                postings = adapted(postings, postings[1], abs(postings[1].number) + 1, False, 2)
        figure = self._figure(abs(postings[0].number))
        text = self._write(flow.sort, flow, last[-1].account, a=figure, by="", to="")
        return Jotting(Example(text, postings, flow.payee), True)

    def _again(self, flow: Flow, last: tuple[Posting, ...], is_steady: bool) -> Jotting | None:
        """A note with no amount. The writer leaves it out mostly where it never changes."""
        rng, account = self._rng, flow.account_at(self._time)
        if rng.random() < 0.2:
            return Jotting(Example(self._write("remark", flow, account), refusal="chatter"), True)
        postings = last
        if not is_steady or rng.random() < 0.01:
            amount = flow.amount() * rng.choice([1, 1, 1.1])
            postings = self._life.postings(flow, self._time, last[0].account, account, amount)
        text = self._write("usual_income" if flow.sort == "wage" else "usual", flow, account)
        return Jotting(Example(text, postings, flow.payee), True) if postings else None

    def _mixed(self, flow: Flow, amount: float) -> Jotting | None:
        """A note for a receipt with something else on it."""
        rng, time, account = self._rng, self._time, flow.account_at(self._time)
        other = rng.choice([each for each in self._life.flows if each.sort == "spend"])
        extra = -round(amount * rng.uniform(0.1, 0.45), rng.choice([0, 2]))
        bank = flow.bank or self._wallet.unsaid(flow, amount, time, payers_of(flow, self._booked))
        mixed = replace(flow, split=lambda *_: [(other.account_at(time), extra)])
        postings = self._life.postings(mixed, time, bank, account, amount)
        if other.share or not postings or not self._booked or not all(flow.things + other.things):
            return None
        total, second, first = (self._figure(abs(leg.number)) for leg in postings)
        by = self._way(bank, "by") if rng.random() < 0.3 else ""
        text = self._write(
            "mixed", flow, account, a=total, x=first, y=second, u=rng.choice(other.things), by=by
        )
        return Jotting(Example(text, postings, flow.payee), False)

    def _worked(self, amount: float) -> tuple[float, str]:
        """Return an amount near a given one, and words from which it must be worked out."""
        rng, size = self._rng, Decimal(round(abs(amount) * 2) + 2) / 2
        count, rate, part = rng.randint(2, 6), rng.choice([10, 15, 20, 25]), Decimal(rng.randint(4, 19)) / 2
        sort, value, operands = rng.choice(
            [
                ("times", count * size, (count, self._figure(round(size, 2)))),
                ("summed", size + part, (self._figure(round(size, 2)), self._figure(round(part, 2)))),
                ("reduced", round(size) * (1 - Decimal(rate) / 100), (round(size), rate)),
            ]
        )
        return -float(value), rng.choice(_PHRASES[sort]).format(*operands)

    def _stated(self, flow: Flow, amount: float, is_known: bool) -> Jotting | None:
        rng, sort, account = self._rng, flow.sort, flow.account_at(self._time)
        bank, is_named = flow.bank, rng.random() < 0.2
        if not bank:
            bank = self._wallet.unsaid(flow, amount, self._time, payers_of(flow, self._booked))
            is_named |= (bank in self._wallet.pockets and not is_known) or not self._booked
        if is_named and sort in ("spend", "bill", "draw", "lend", "repaid") and rng.random() < 0.6:
            bank = rng.choice(self._wallet.purses)
        if bank not in self._kinds or (sort in ("lend", "repaid") and self._kinds[bank] != "cash"):
            return None
        if sort == "spend" and not flow.share and rng.random() < 0.06:
            sort, amount = "refund", -amount
        if sort == "move" and amount < 0 and rng.random() < 0.4:
            sort = "save"
        flow, amount, stated = self._shared(flow, sort, amount, is_known)
        worked = ""
        if sort == "spend" and not flow.share and not stated and rng.random() < 0.05:
            amount, worked = self._worked(amount)
        if not (postings := self._life.postings(flow, self._time, bank, account, amount)):
            return None
        ways = {way: self._way(bank, way) if is_named else "" for way in ("by", "to", "from")}
        ends = [self._name(name) for name in ((bank, account) if amount < 0 else (account, bank))]
        figure = worked or self._figure(abs(postings[-1 if stated in _PHRASES["added"] else 0].number))
        if stated:
            named = self._share_name(flow.share[0] if flow.share else "")
            figure += " " + stated.format(named, *(self._figure(abs(postings[at].number)) for at in (1, -1)))
        text = self._write(sort, flow, account, a=figure, source=ends[0], target=ends[1], **ways)
        is_bare = (
            sort in ("spend", "bill", "earn", "collect", "wage")
            and len(words(text)) <= len(words(flow.payee)) + 3
        )
        return Jotting(
            Example(text, postings, flow.payee),
            is_bare or (len(postings) > 2 and "{1}" not in stated and "{2}" not in stated),
        )

    def _shared(self, flow: Flow, sort: str, amount: float, is_known: bool) -> tuple[Flow, float, str]:
        """Decide on a tax or a friend's half for once. Return the flow, the total and the words for it."""
        rng, shares = self._rng, {each.share for each in self._life.flows if each.share and each.share[1] < 1}
        if flow.share and flow.share[1] < 1:
            if rng.random() < 0.08:
                return replace(flow, share=None), amount, rng.choice(_PHRASES["without"])
            if rng.random() < 0.25:
                return flow, round(amount) * (1 + flow.share[1]), rng.choice(_PHRASES["added"])
            return flow, amount, rng.choice(_PHRASES["included"][0 if flow.account in self._used else 3 :])
        if shares and sort in ("spend", "bill") and not is_known and rng.random() < 0.4:
            return flow, amount, rng.choice(_PHRASES["without"])
        if self._friends and sort == "spend" and rng.random() < (0.6 if flow.share else 0.1):
            if not flow.share and rng.random() < 0.5:
                owed = replace(flow, share=(rng.choice(self._friends), rng.uniform(0.3, 2)))
                return owed, amount, rng.choice(_PHRASES["owing"])
            halved = replace(flow, share=(rng.choice(self._friends), 1.0))
            return halved, round(amount / 2, 2) * 2, rng.choice(_PHRASES["halved"])
        return flow if is_known else replace(flow, share=None), amount, ""

    def _share_name(self, account: str) -> str:
        if account in self._friends:
            return person_of(account).title()
        tax = next((word for name in self._kinds for word in words(name) if word in _TAXES), "tax")
        return self._rng.choice([tax, tax.upper()])

    def _name(self, account: str) -> str:
        """Return a word or two by which the owner tells a paying account from the others."""
        others = {word for name in self._purses if name != account for word in words(name)}
        own = [word for word in words(account)[1:] if word not in others | _BLAND and not word.isdigit()]
        leaf = " ".join(words(account.rpartition(":")[2]))
        whole = " ".join(words(account)[1:][-3:])
        return self._rng.choice([*own, leaf if set(own) & set(leaf.split()) else whole])

    def _way(self, purse: str, way: str) -> str:
        rng, wallet = self._rng, self._wallet
        cards = [name for name in self._purses if self._kinds[name] == "card"]
        if purse in wallet.pockets and way != "from":
            return rng.choice(_PHRASES["cash"])
        if (
            way == "by"
            and rng.random() < 0.35
            and (cards == [purse] or purse == wallet.purses[0] not in cards)
        ):
            return rng.choice(_PHRASES["credit" if purse in cards else "bank"])
        name = self._name(purse)
        return rng.choice(_PHRASES[way]).format(rng.choice([name, name.title()]))

    def _figure(self, number: Decimal) -> str:
        figure = f"{number:.0f}" if number % 1 == 0 and self._rng.random() < 0.8 else f"{number:f}"
        return _SIGNS.get(self._life.currency, "") + figure if self._rng.random() < 0.25 else figure

    def _write(self, sort: str, flow: Flow, account: str, **parts: str) -> str:
        rng = self._rng
        name = self._name(account) if account in self._purses else " ".join(words(account.rpartition(":")[2]))
        if sort in ("lend", "repaid", "repay"):
            name = flow.payee.split()[0] if flow.payee else name
        payee = flow.payee if rng.random() < 0.85 or len(flow.payee.split()) < 2 else flow.payee.split()[0]
        form = rng.choice([form for form in _FORMS[sort] if flow.payee or "{p}" not in form] or _FORMS[sort])
        text = form.format(
            p=payee, t=rng.choice(flow.things) or name, n=name, id=rng.randrange(100, 4000), **parts
        )
        if sort == "spend" and rng.random() < 0.15:
            text += " " + rng.choice(WORLD["asides"]).format(person=rng.choice(WORLD["first_names"].split()))
        if "a" in parts and rng.random() < 0.08:
            text += rng.choice([" yesterday", " today", " on Monday"])
        if rng.random() < 0.05:
            text = _mistyped(text, rng)
        text = " ".join(text.split()).replace(" ,", ",")
        return text.lower() if rng.random() < self._terse else text[0].upper() + text[1:]
