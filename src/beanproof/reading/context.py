"""What every way of reading a note works with: the chart, the history and the learned stages."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property, lru_cache

from beanproof.findings import Code, Severity
from beanproof.history.history import History
from beanproof.models.encoder import Encoder
from beanproof.models.threads import one_thread
from beanproof.notes import Note
from beanproof.reading import doubts
from beanproof.reading.glossary import gloss
from beanproof.reading.name_vectors import remembering
from beanproof.reading.narration import word_note
from beanproof.reading.proposals import MOST_PROPOSALS, SURE, Proposal, Reading
from beanproof.reading.ranking.analysis import Analysis, analyse
from beanproof.reading.ranking.candidates import Candidate
from beanproof.reading.ranking.choice import Pair, choose
from beanproof.reading.ranking.reasons import reason_for
from beanproof.reading.roles.accounts import Names
from beanproof.reading.roles.amending import amended
from beanproof.reading.roles.rule import Rule
from beanproof.reading.roles.spans import Marked
from beanproof.reading.roles.tagger import tagger_of
from beanproof.reading.roles.understanding import Understanding, understand
from beanproof.reading.tagging.chart import Chart
from beanproof.reading.tagging.passage import read_passage
from beanproof.reading.tagging.predictions import Predictions, gather
from beanproof.reading.tagging.recall import Background
from beanproof.reading.tagging.uses import uses_in
from beanproof.reading.weights import load_weights
from beanproof.records import Books, Entry, Posting, Root

_NAMED = 0.45
_NO_AMOUNT = Code.NO_AMOUNT.finding("The note has no amount, and names no usual entry.", "Say how much.")


class Context:
    """One ledger's accounts and history, laid out for reading notes."""

    def __init__(self, books: Books, encoder: Encoder) -> None:
        self.books = books
        self.encoder = encoder
        self.history = History(books)
        self.precedents, self.at_cost = self.history.precedents, self.history.holdings.trades
        # The guard asks about the same note again, once for each check.
        self.analyse = lru_cache(maxsize=32)(self._analyse)
        self.understand = lru_cache(maxsize=32)(self._understand)

    @cached_property
    def chart(self) -> Chart:
        accounts, weights = list(self.books.accounts.values()), load_weights()
        with remembering(self.encoder, self.books, "notes"):
            return Chart(accounts, self.encoder, weights.kinds, weights.names, uses_in(self.history))

    @cached_property
    def _background(self) -> Background:
        return Background(self.chart, self.history)

    @cached_property
    def _names(self) -> Names:
        return Names(self.chart)

    def learn(self, entry: Entry, corrects: Note | None = None) -> None:
        """Take in a newly written entry, or a booked one as a person's answer to the note it `corrects`."""
        if corrects:
            self.history.correct(corrects, entry)
        else:
            self.history.add(entry)
        vars(self).pop("_background", None)
        self.analyse.cache_clear()
        self.understand.cache_clear()

    def _understand(self, text: str, today: datetime.date) -> Understanding:
        return understand(text, today, self.history, tagger_of(self.encoder).tag, self._names)

    def rule(self, note: Note, entries: Sequence[Entry]) -> Rule:
        """Lay the entries for a note beside the roles of its words."""
        understood = self.understand(note.text, note.today)
        marked = understood.marked
        if not marked.is_foreign and (glossed := gloss(marked.text, marked.facts, self.history)):
            understood = self.understand(glossed.english, note.today)
        return Rule(understood, entries, self.chart)

    @one_thread()
    def _analyse(self, text: str, today: datetime.date) -> Analysis:
        passage = read_passage(self.understand(text, today).plain, today, self.books, self.encoder)
        predictions = gather(passage, self._background, load_weights())
        return analyse(predictions, self.books.places.get(self._currency(predictions), 2), load_weights())

    def predictions(self, note: Note) -> Predictions:
        return self.analyse(note.text, note.today).predictions

    def marked(self, note: Note) -> Marked:
        """Return the roles in the plain form of a note, whose figures are those of its predictions."""
        return self.understand(self.understand(note.text, note.today).plain, note.today).marked

    @one_thread()
    def choose(self, note: Note, pairs: Sequence[Pair]) -> list[tuple[float, Pair]]:
        """Rank all the pairs of accounts that are possible for a note of one amount."""
        return choose(self.analyse(note.text, note.today), pairs, load_weights())

    def read_learned(self, note: Note) -> Reading:
        """Read a note as one event in one currency, by the learned stages."""
        analysis = self.analyse(note.text, note.today)
        predictions, ranked = analysis.predictions, analysis.ranked[: 2 * MOST_PROPOSALS]
        findings = list(doubts.about_dates(predictions.passage))
        # "Rent" would be a vague note, but for the books.
        is_usual = bool(ranked and ranked[0][1].repeats and ranked[0][0] >= SURE)
        if not is_usual and (refusal := doubts.refusal(predictions)):
            findings.append(refusal)
            if refusal.severity is Severity.REJECT:
                return Reading(findings=(refusal,))
        if not ranked and not analysis.amounts:
            return Reading(findings=(_NO_AMOUNT,))
        if ranked:
            for doubted in (doubts.about_amounts, doubts.about_payer, doubts.about_source):
                findings += doubted(predictions, ranked[0][1])
        read = [
            Proposal(
                self._entry(note, predictions, each), chance, each.event, reason=reason_for(predictions, each)
            )
            for chance, each in ranked
        ]
        if not (ranked and ranked[0][1].copied):
            read = amended(read, self.understand(note.text, note.today), self.chart)
        return Reading(tuple(read), tuple(findings))

    def kind(self, account: str) -> str:
        """Return the kind of an account; none for one that is not open yet."""
        return self.chart.kind_of(self.chart.index[account]) if account in self.chart.index else ""

    def is_category(self, account: str) -> bool:
        """Whether an account tells what money was spent on or earned by, as any new one does."""
        known = self.books.accounts.get(account)
        return known is None or known.root in (Root.EXPENSES, Root.INCOME)

    def is_purse(self, account: str) -> bool:
        """Whether an account is cash, a bank account or a card."""
        return self.kind(account) in ("cash", "card")

    def open_on(self, day: datetime.date, *roots: Root) -> list[str]:
        return [a.name for a in self.books.accounts.values() if a.root in roots and a.is_open(day)]

    def takes(self, account: str, currency: str) -> bool:
        """Whether the account's `open` line allows a currency."""
        known = self.books.accounts.get(account)
        return not known or not known.currencies or currency in known.currencies

    def kept_in(self, account: str) -> set[str]:
        """Return the currencies that an account is opened for, or else those that it has held."""
        known = self.books.accounts.get(account)
        return set(known.currencies if known else ()) or set(self.history.holdings.uses.get(account, ()))

    def named(self, predictions: Predictions, accounts: Iterable[str]) -> list[str]:
        """Return those of some accounts that the note names best."""
        mentions, index = predictions.mentions, self.chart.index
        cover = {name: mentions.strength[index[name]] + mentions.path_cover[index[name]] for name in accounts}
        best = max(cover.values(), default=0)
        return [
            name for name in cover if cover[name] >= best - 0.05 and mentions.strength[index[name]] >= _NAMED
        ]

    def names(self, accounts: Iterable[str]) -> list[str]:
        """Return the names of some accounts, and their aliases."""
        known = self.books.accounts
        return [each for name in accounts for each in (name, *(known[name].aliases if name in known else ()))]

    def rounded(self, number: Decimal, currency: str) -> Decimal:
        """Return a computed amount with the currency's usual places."""
        places = self.books.places.get(currency, 2)
        return Decimal(f"{number.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places):.{places}f}")

    def padded(self, number: Decimal, currency: str) -> Decimal:
        """Return a stated amount with at least the currency's usual places."""
        return Decimal(f"{number:.{max(self.books.places.get(currency, 2), _places(number))}f}")

    def entry(self, note: Note, postings: Sequence[Posting]) -> Entry:
        """Give some postings the note's date, words, tags and links."""
        facts, marked = self.predictions(note).passage.facts, self.understand(note.text, note.today).marked
        payee, narration = word_note(marked, postings, self.history, facts.date)
        return Entry(facts.date, payee, narration, tuple(postings), tags=facts.tags, links=facts.links)

    def _currency(self, predictions: Predictions, candidate: Candidate | None = None) -> str:
        """The note's currency; else the only one that an account takes; else the payee's, or the ledger's."""
        figures = predictions.passage.figures
        used = sorted(candidate.figures_used(predictions)) if candidate else range(len(figures))
        choices = [figures[at].currency for at in used] + [figure.currency for figure in figures]
        for leg in candidate.legs if candidate else ():
            account = predictions.chart.accounts[leg.account]
            if len(account.currencies) == 1:
                choices += account.currencies
        if candidate:
            kept = [self.kept_in(name) for name in candidate.numbers(predictions) if self.is_purse(name)]
            choices += [min(held) for held in kept if len(held) == 1]
        return next(filter(None, choices), self.books.currency)

    def _entry(self, note: Note, predictions: Predictions, candidate: Candidate) -> Entry:
        if copied := candidate.copied:
            facts = predictions.passage.facts
            return replace(
                copied, date=facts.date, flag="*", tags=facts.tags, links=facts.links, file="", line=0
            )
        currency, numbers = self._currency(predictions, candidate), candidate.numbers(predictions)
        places = max(self.books.places.get(currency, 2), *(_places(number) for number in numbers.values()))
        postings = [
            Posting(account, Decimal(f"{number:.{places}f}"), currency)
            for account, number in sorted(numbers.items(), key=lambda pair: (pair[1] < 0, -abs(pair[1])))
        ]
        return self.entry(note, postings)


def _places(number: Decimal) -> int:
    return len(f"{number:f}".partition(".")[2].rstrip("0"))
