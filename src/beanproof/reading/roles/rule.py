"""The rule for an accept: an entry uses every figure, date, currency and account word of its note, or the
word has a role that explains why not. The reader and the guard both apply it.
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal

from beanproof.findings import Code, Finding, Severity
from beanproof.reading.phrasing import listed
from beanproof.reading.ranking.formulas import all_amounts
from beanproof.reading.roles.labels import ROLES, Kind, Role
from beanproof.reading.roles.remarks import unfamiliar
from beanproof.reading.roles.spans import CLEAR, MONEY, Marked, Span
from beanproof.reading.roles.understanding import Understanding
from beanproof.reading.tagging.chart import Chart
from beanproof.records import Books, Entry, Posting, Root
from beanproof.text.facts import read_facts
from beanproof.text.figure import Figure, Unit
from beanproof.text.words import stem, stems_in, tokens, words

DOUBTED = 0.25
"""The chance of another kind of note from which a person is asked."""
REFUSED = 0.9
"""The chance of an instruction or a statement from which no entry is proposed."""
_SPENT = 0.95
"""Most notes tell of spending, so the tagger leans that way. It takes this chance to gainsay a receipt."""
_ADVANCES = "loan", "bond", "unearned"
_NO_PURCHASE = "loan", "bond", "fixed_asset"
"""The interest on a repayment, or the loss on a disposal, does not make it spending or income."""
FAINT, _CLAUSE = 0.02, 4
"""From this chance of no event, so many words in a row with no role are asked about."""
_SENTENCE = 7
"""So many words in a row with no role may change what was bought, or how, however sure the tagger is."""
_PARTY = 12
_SEARCHED_FIGURES = 6
_CENT = Decimal("0.01")
_BALANCE = (
    "No money moves, so there is nothing to book. To check it against the books, use `beanproof reconcile`."
)
_NO_EVENTS = {
    Kind.INSTRUCTION: (
        Role.INSTRUCTION,
        "asks to change the books, and tells of no new event",
        "`beanproof undo` takes back an entry, and `beanproof amend` changes one.",
    ),
    Kind.STATEMENT: (
        Role.STATEMENT,
        "states a balance, a total or a price, and no money moves",
        "Book only what was paid.",
    ),
    Kind.UNHAPPENED: (Role.UNHAPPENED, "tells of something that has not happened", "Book it once it has."),
    Kind.OWED: (Role.UNHAPPENED, "tells of something that is not paid yet", "Book it once it is paid."),
    Kind.OTHERPAYER: (Role.OTHERPAYER, "says that someone else paid", "Book only what you paid or owe."),
    Kind.VAGUE: (Role.VAGUE, "gives no exact amount", "Say exactly how much."),
}


def refusal(understood: Understanding) -> Finding | None:
    """Return why a note is plainly nothing to book."""
    marked = understood.marked
    kinds = [Kind.INSTRUCTION, Kind.STATEMENT, *[Kind.UNHAPPENED, Kind.OWED] * marked.tags.is_alert]
    if marked.is_prose or marked.is_foreign or sum(marked.tags.kinds[kind] for kind in kinds) < REFUSED:
        return next((doubt for doubt in understood.doubts if doubt.code == Code.NO_AMOUNT), None)
    kind = max(kinds, key=marked.tags.kinds.__getitem__)
    role, meaning, hint = _NO_EVENTS[kind]
    if kind in (Kind.STATEMENT, Kind.OWED) and _states_balance(understood):
        return Code.STATES_BALANCE.finding(f'"{_cue(marked, Role.STATEMENT)}" states a balance.', _BALANCE)
    return Code.NOT_A_TRANSACTION.finding(f'"{_cue(marked, role)}" {meaning}.', hint, Severity.REJECT)


def _states_balance(understood: Understanding) -> bool:
    """Whether a statement gives a figure for one of the ledger's accounts, and for nothing that is bought."""
    marked = understood.marked
    is_of_account = any(each.accounts for each in understood.named) and not marked.having(Role.PAYEE)
    return is_of_account and bool(marked.figures(Role.ASIDE) and marked.having(Role.STATEMENT))


def _looks_like_money(figure: Figure) -> bool:
    return figure.unit is not Unit.NUMBER or figure.value.as_tuple().exponent == _CENT.as_tuple().exponent


def _may_count_people(figure: Figure, marked: Marked) -> bool:
    """Whether a figure is a small bare number after "for", as in "lunch for 3"."""
    is_small = figure.value <= _PARTY and not _looks_like_money(figure)
    return is_small and words(marked.text[: figure.start])[-1:] == ["for"]


def _cue(marked: Marked, role: Role) -> str:
    """The words that have a role, or else come nearest to it."""
    if spans := marked.having(role):
        return max(spans, key=lambda span: span.chance).text
    if not marked.tags.words:
        return marked.text
    word = marked.tags.words[int(marked.tags.chances[:, ROLES.index(role)].argmax())]
    return marked.text[word.start : word.end]


def _word_count(text: str, known: set[str]) -> int:
    """Count the words, but for those that name the entry's accounts."""
    said = (word.strip(",;.") for word in text.split())
    return sum(word.isalpha() and stem(word) not in known for word in said)


class Rule:
    """The entries for one note, laid beside its roles."""

    def __init__(self, understood: Understanding, entries: Sequence[Entry], chart: Chart) -> None:
        self._understood, self._marked = understood, understood.marked
        self._chart, self._entries = chart, entries
        self._legs = [leg for entry in entries for leg in entry.postings if leg.number]
        self._paying = [leg for leg in self._legs if self._kind(leg.account) in ("cash", "card")]

    @property
    def chance(self) -> float:
        """The tagger's probability that the note tells of such an event."""
        return 1 - sum(self._marked.tags.kinds[kind] for kind in (*self._no_events(), *self._opposites()))

    def doubts(self, books: Books) -> list[Finding]:
        """Return a finding for whatever the entries leave unexplained."""
        if self._marked.is_foreign:
            return []
        found = [*self._about_event(), *self._understood.doubts, *self._about_words(books)]
        return [*found, *self._about_bare_name(), *self.misfits()]

    def misfits(self) -> list[Finding]:
        """Return those of the doubts that another entry for the same note might not raise."""
        if self._marked.is_foreign:
            return []
        return [*self._about_direction(), *self._about_figures(), *self._about_accounts()]

    def _kind(self, account: str) -> str:
        return self._chart.kind_of(self._chart.index[account]) if account in self._chart.index else ""

    def _root(self, leg: Posting) -> Root | None:
        index = self._chart.index
        return self._chart.accounts[index[leg.account]].root if leg.account in index else None

    @property
    def _values(self) -> set[Decimal]:
        values = {abs(leg.number) for leg in self._legs}
        values |= {
            sum((p.number for p in entry.postings if p.number > 0), Decimal()) for entry in self._entries
        }
        return values | {
            abs(one.number + two.number) for at, one in enumerate(self._legs) for two in self._legs[:at]
        }

    def _no_events(self) -> list[Kind]:
        """The kinds of note that these entries can't record. A debt or an estimate moves no cash."""
        if not self._paying:
            return [Kind.INSTRUCTION, Kind.UNHAPPENED]
        receives = all(leg.number > 0 for leg in self._paying)
        is_income = any(self._root(leg) in (Root.INCOME, Root.EXPENSES) for leg in self._legs)
        kinds = [kind for kind in _NO_EVENTS if kind is not Kind.OTHERPAYER or not receives or is_income]
        # Whoever takes a loan or an advance is left owing something.
        is_advanced = receives and any(self._kind(leg.account) in _ADVANCES for leg in self._legs)
        return [kind for kind in kinds if kind is not Kind.OWED or not is_advanced]

    def _opposites(self) -> list[Kind]:
        """The kinds of note in which money goes the other way."""
        if len(self._entries) > 1 or len({leg.number > 0 for leg in self._paying}) != 1:
            return []
        if not any(self._root(leg) in (Root.INCOME, Root.EXPENSES) for leg in self._legs):
            return []
        if any(self._kind(leg.account) in _NO_PURCHASE for leg in self._legs):
            return []
        # "Rent" and "Acme 250" give no direction. The books do.
        if not any(
            span.text.isalpha() or " " in span.text for span in self._marked.having(Role.FILLER, Role.REFUND)
        ):
            return []
        return [Kind.SPENT] if self._paying[0].number > 0 else [Kind.RECEIVED, Kind.REFUND]

    def _about_event(self) -> Iterator[Finding]:
        marked, kinds = self._marked, self._no_events()
        cued = [
            kind
            for kind in kinds
            if self._paying and not marked.is_prose and kind is not Kind.STATEMENT
            if any(
                span.chance >= CLEAR or kind is Kind.INSTRUCTION
                for span in marked.having(_NO_EVENTS[kind][0])
            )
        ]
        chance = sum(marked.tags.kinds[kind] for kind in kinds)
        if chance >= (1 - DOUBTED if marked.is_prose or not self._paying else DOUBTED) or cued:
            kind = max(cued or kinds, key=marked.tags.kinds.__getitem__)
            role, meaning, hint = _NO_EVENTS[kind]
            code = Code.UNCLEAR_AMOUNT if kind is Kind.VAGUE else Code.NOT_A_TRANSACTION
            yield code.finding(f'With "{_cue(marked, role)}", it seems that the note {meaning}.', hint)

    def _about_direction(self) -> Iterator[Finding]:
        opposites, marked = self._opposites(), self._marked
        least = _SPENT if Kind.SPENT in opposites else 1 - DOUBTED if marked.is_prose else 2 * DOUBTED
        if sum(marked.tags.kinds[kind] for kind in opposites) >= least:
            account, pays = self._paying[0].account, self._paying[0].number < 0
            cue = f'"{_cue(marked, Role.REFUND)}" says' if marked.having(Role.REFUND) else "The words say"
            yield Code.WRONG_DIRECTION.finding(
                f"{cue} that money {'came in' if pays else 'went out'}, but the entry has the opposite.",
                f"Make {account} {'positive' if pays else 'negative'}.",
            )

    def _about_bare_name(self) -> Iterator[Finding]:
        """With only a friend or a card and an amount, a note may be a loan, a repayment or a purchase."""
        spans = [span for span in self._marked.spans if any(map(str.isalpha, span.text))]
        names = [span for span in spans if span.role not in (Role.AMOUNT, Role.DATE)]
        if len(names) != 1 or any(self._root(leg) in (Root.INCOME, Root.EXPENSES) for leg in self._legs):
            return
        named = {name for each in self._understood.named for name in each.accounts}
        is_friend = any(self._kind(leg.account) in ("lent", "borrowed") for leg in self._legs)
        pays = [name in self._chart.spenders or self._kind(name) == "card" for name in named]
        if (is_friend and len(words(names[0].text)) == 1) or (pays and all(pays)):
            message = f'The note gives only "{names[0].text}" and an amount. What happened?'
            yield Code.UNCLEAR_NOTE.finding(message, "Say what it was for, or which way the money went.")

    def _about_figures(self) -> Iterator[Finding]:
        marked, edits = self._marked, self._understood.edits
        if marked.is_prose or any(not leg.is_plain for leg in self._legs):
            return
        figures = [
            figure
            for figure in marked.facts.figures
            if not any(edit.start < figure.end and figure.start < edit.end for edit in edits)
        ]
        posted = {abs(leg.number) for leg in self._legs}
        sums = {
            f.value for f in figures if marked.chance(f, *MONEY) >= (0.5 if _looks_like_money(f) else CLEAR)
        }
        for figure in figures:
            is_doubtful = figure.value not in sums or (
                len(figures) == 1 and _may_count_people(figure, marked)
            )
            if figure.value in posted and is_doubtful and figure.unit in (Unit.MONEY, Unit.NUMBER):
                message = f'Is "{marked.written(figure)}" what it cost? It may be a count or a reference.'
                yield Code.UNCLEAR_AMOUNT.finding(message, "Say how much.")
        if marked.having(Role.AMOUNT) == [] and not any(edit.text for edit in edits):
            for figure in (f for f in marked.figures(Role.PRICE) if f.value in posted):
                message = f'"{marked.written(figure)}" is the price of one. How many were there?'
                yield Code.UNCLEAR_AMOUNT.finding(message, "Give the number, or the total.")
        for span in marked.having(Role.DISCOUNT):
            # "Half-price sushi 4.25" and "48 after 20% off" give what was paid.
            stated = [f for f in marked.figures(Role.AMOUNT) if f.end <= span.start and posted == {f.value}]
            if (
                stated
                and "%" not in span.text
                and "after" not in words(marked.text[stated[0].end : span.end])
            ):
                message = f'Is "{span.text}" taken off {marked.written(stated[0])} already?'
                yield Code.UNCLEAR_AMOUNT.finding(message, "Give only what it cost.")
        if self._paying and len(self._legs) == 2:
            for figure in self._unused(figures):
                message = f'The words have "{marked.written(figure)}", which has no part in the entry.'
                yield Code.AMOUNT_DROPPED.finding(message, "Give it a posting, or work it into an amount.")

    def _unused(self, figures: Sequence[Figure]) -> Iterator[Figure]:
        """The amounts that are neither posted, nor worked into a posting, nor said to be a part of one."""
        marked, values, figures = self._marked, self._values, figures[:_SEARCHED_FIGURES]
        wanting = [f for f in figures if marked.chance(f, Role.AMOUNT) > 0.5 and f.value not in values]
        posted = {leg.currency for leg in self._legs}
        if any(f.currency in posted and f.value in values for f in figures):
            # The note gives the same amount in two currencies.
            wanting = [f for f in wanting if f.currency in ("", *posted)]
        if not wanting or not self._understood.plain.count(marked.written(wanting[0])):
            return
        used = {
            figures[at]
            for amount in all_amounts(tuple(figures), 2)
            if any(abs(amount.value - value) <= _CENT for value in values)
            for at in amount.operands
        }
        for figure in wanting:
            before = {token.stem for token in tokens(marked.text[: figure.start])[-3:]}
            if figure not in used and figure.value and not before & listed("figures", "including"):
                yield figure

    def _about_accounts(self) -> Iterator[Finding]:
        used = {leg.account for leg in self._legs}
        for name in sorted(used & self._understood.ruled_out):
            yield Code.WRONG_ACCOUNT.finding(f"The note says that it was not {name}.", "Use another account.")
        for span, accounts, _, _ in (
            self._understood.named if self._paying and not self._marked.is_prose else ()
        ):
            is_purse = any(self._kind(name) in ("cash", "card") for name in accounts)
            if is_purse and not accounts & used and not self._is_in_entry(span.text):
                message = f'The note names "{span.text}", which has no part in the entry.'
                yield Code.WRONG_ACCOUNT.finding(message, f"Post to {' or '.join(sorted(accounts)[:3])}.")

    def _is_in_entry(self, text: str) -> bool:
        """Whether some words are in the name of an income or expense of the entry, as in "bank fee"."""
        names = (leg.account for leg in self._legs if leg not in self._paying)
        return {stem(word) for word in words(text)} <= {stem(word) for name in names for word in words(name)}

    def _remarks(self) -> list[Span]:
        """The runs of words with no role that are long or unusual enough to say something, and any hedge."""
        marked = self._marked
        is_suspect = sum(marked.tags.kinds[kind] for kind in self._no_events()) >= FAINT
        is_spending = any(self._root(leg) is Root.EXPENSES for leg in self._legs)
        least = _CLAUSE if is_suspect else _SENTENCE if is_spending else math.inf
        known = stems_in(leg.account for leg in self._legs)
        runs = (span for span in marked.having(Role.FILLER) if _word_count(span.text, known) >= least)
        hedges = (span for span in marked.having(Role.VAGUE) if span.chance < CLEAR)
        return list(dict.fromkeys([*runs, *(unfamiliar(marked, known) if is_spending else ()), *hedges]))

    def _third_parties(self) -> list[Span]:
        """In a loan or a repayment that names two people, the money may have gone between those."""
        people = [span for span in self._marked.having(Role.PERSON) if len(span.text) > 1]
        if len(people) < 2 or any(self._root(leg) in (Root.INCOME, Root.EXPENSES) for leg in self._legs):
            return []
        debtors = {stem(leg.account.rpartition(":")[2].lower()) for leg in self._legs}
        others = [span for span in people if stem(span.text.lower()) not in debtors]
        return others if len(others) < len(people) else []

    def _about_words(self, books: Books) -> Iterator[Finding]:
        marked = self._marked
        if marked.is_prose:
            return
        for span, _, unknown, _ in self._understood.named if self._paying else ():
            if unknown:
                message = f'What does "{unknown}" mean here? No account is called that.'
                if span.role is Role.CARD:
                    message = f'No account has the digits of "{unknown}" in its name or metadata.'
                yield Code.UNKNOWN_CARD.finding(message, "Open an account for it, or give one this alias.")
        for span in (span for span in marked.having(Role.UNKNOWN) if span.text in self._understood.plain):
            yield Code.UNCLEAR_WORD.finding(f'What does "{span.text}" mean here?', "Spell it out.")
        if self._paying and not marked.tags.is_alert:
            for span in (*self._remarks(), *self._third_parties()):
                message = f'What does "{span.text.strip(" ,;.()")}" mean here?'
                yield Code.UNCLEAR_WORD.finding(message, "Leave it out if it changes nothing.")
        days = {
            date.date
            for date in marked.facts.dates
            if any(span.overlaps(date.start, date.end) for span in marked.having(Role.DATE))
        }
        if len(days) > len(self._entries) and all(leg.is_plain for leg in self._legs):
            yield Code.UNCLEAR_DATE.finding(f"The date could be {min(days)} or {max(days)}.", "Give one day.")
        for span in marked.having(Role.CURRENCY):
            said = read_facts(f"1 {span.text.removeprefix('in ')}", self._entries[0].date, books).figures
            if not {figure.currency for figure in said} & {leg.currency for leg in self._legs}:
                message = f'The note speaks of "{span.text}", and the entry has no such currency.'
                yield Code.UNCLEAR_CURRENCY.finding(message, "Put the currency beside its amount.")
