"""The built-in reader: a note in, the likeliest entries out."""

import datetime
from decimal import Decimal
from functools import cached_property, lru_cache

from beanproof.ledger.books import Books
from beanproof.ledger.findings import Finding, Severity
from beanproof.ledger.records import Entry, Posting
from beanproof.models.encoder import Encoder
from beanproof.reading import doubts
from beanproof.reading.analysis import Analysis, analyse
from beanproof.reading.candidates import Candidate
from beanproof.reading.chart import Chart
from beanproof.reading.clues import Clues, gather
from beanproof.reading.note import Note, Proposal, Reading
from beanproof.reading.passage import read_passage
from beanproof.reading.precedents import Precedents
from beanproof.reading.rows import RowReader
from beanproof.reading.usual import usual_entries
from beanproof.reading.weights import load_weights
from beanproof.reading.wording import word

SURE = 0.9
"""The confidence from which the reader's entry may be written unseen."""
_MOST_PROPOSALS = 4
_NO_AMOUNT = Finding("no-amount", "The note has no amount, and names no usual entry.", hint="Say how much.")
_NO_ENTRY = Finding("no-entry", "No entry on this ledger's accounts fits the note.")


class Reader:
    """Reads notes against one ledger's accounts and history."""

    def __init__(self, books: Books, encoder: Encoder) -> None:
        self.books = books
        self.encoder = encoder
        self.precedents = Precedents(books.entries)
        # The guard asks about the same note again, once for each check.
        self.analyse = lru_cache(maxsize=32)(self._analyse)

    @cached_property
    def chart(self) -> Chart:
        return Chart(list(self.books.accounts.values()), self.encoder, load_weights().kinds)

    @cached_property
    def _rows(self) -> RowReader:
        return RowReader(self.books, self.precedents, self.encoder)

    def learn(self, entry: Entry) -> None:
        """Take a newly written entry as a precedent."""
        self.precedents.add(entry)
        self.analyse.cache_clear()

    def _analyse(self, text: str, today: datetime.date) -> Analysis:
        passage = read_passage(text, today, self.books, self.encoder)
        clues = gather(passage, self.chart, self.precedents, load_weights())
        return analyse(clues, self.books.places.get(self._currency(clues), 2), load_weights())

    def read(self, note: Note) -> Reading:
        if len(self.books.accounts) < 2:
            return Reading(findings=(_NO_ENTRY,))
        proposals, findings = (self._rows.read(note), []) if note.row else self._read_words(note)
        if any(finding.severity is Severity.REJECT for finding in findings):
            return Reading(findings=tuple(findings))
        if not proposals:
            return Reading(findings=(*findings, _NO_ENTRY))
        if proposals[0].confidence < SURE:
            findings.append(doubts.about_rivals(proposals))
        return Reading(tuple(proposals[:_MOST_PROPOSALS]), tuple(findings))

    def _read_words(self, note: Note) -> tuple[list[Proposal], list[Finding]]:
        analysis = self.analyse(note.text, note.today)
        clues, ranked = analysis.clues, analysis.ranked[:_MOST_PROPOSALS]
        findings = list(doubts.about_dates(clues.passage))
        usual = usual_entries(clues)
        read = [
            Proposal(self._entry(clues, candidate), chance, candidate.event) for chance, candidate in ranked
        ]
        if usual and usual[0].confidence >= SURE:
            return [*usual, *read], findings
        if refusal := doubts.refusal(clues):
            findings.append(refusal)
            if refusal.severity is Severity.REJECT:
                return [], [refusal]
        if not usual and not analysis.amounts:
            return [], [_NO_AMOUNT]
        if ranked:
            findings += [*doubts.about_amounts(clues, ranked[0][1]), *doubts.about_payer(clues, ranked[0][1])]
        return sorted([*usual, *read], key=lambda proposal: -proposal.confidence), findings

    def _currency(self, clues: Clues, candidate: Candidate | None = None) -> str:
        """The note's currency; else the only one that an account takes; else the payee's, or the ledger's."""
        figures = clues.passage.figures
        used = sorted(candidate.figures_used(clues)) if candidate else range(len(figures))
        choices = [figures[at].currency for at in used] + [figure.currency for figure in figures]
        for leg in candidate.legs if candidate else ():
            account = clues.chart.accounts[leg.account]
            if len(account.currencies) == 1:
                choices += account.currencies
        if candidate:
            choices += [self._kept_in.get(account, "") for account in candidate.numbers(clues)]
        return next(filter(None, choices), self.books.currency)

    @cached_property
    def _kept_in(self) -> dict[str, str]:
        """The bank accounts and cards that have only ever held one currency."""
        held: dict[str, set[str]] = {}
        for entry in self.books.entries:
            for posting in entry.postings:
                held.setdefault(posting.account, set()).add(posting.currency)
        paying = {name for name, at in self.chart.index.items() if self.chart.kind_of(at) in ("cash", "card")}
        return {name: min(found) for name, found in held.items() if len(found) == 1 and name in paying}

    def _entry(self, clues: Clues, candidate: Candidate) -> Entry:
        facts, currency = clues.passage.facts, self._currency(clues, candidate)
        numbers = candidate.numbers(clues)
        places = max(self.books.places.get(currency, 2), *(_places(number) for number in numbers.values()))
        postings = tuple(
            Posting(account, Decimal(f"{number:.{places}f}"), currency)
            for account, number in sorted(numbers.items(), key=lambda pair: (pair[1] < 0, -abs(pair[1])))
        )
        payee, narration = word(
            clues.passage.text, facts.spans, postings, self.books, self.precedents, facts.date
        )
        return Entry(facts.date, payee, narration, postings, tags=facts.tags, links=facts.links)


def _places(number: Decimal) -> int:
    return len(f"{number:f}".partition(".")[2].rstrip("0"))
