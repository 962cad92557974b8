"""The automatic grader: one of six classes for a scenario, and one of six for its transaction."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from beanproof.bench.companies import Company, load_company
from beanproof.bench.grading.compiling import compile_transaction
from beanproof.bench.grading.evidence import CLEAR, Evidence, Objection, netted
from beanproof.bench.grading.recording import gravest
from beanproof.bench.grading.scenario import Question, Reading, Ruling, rule
from beanproof.bench.grading.sheet import Sheet
from beanproof.bench.grading.words import event_words, in_units
from beanproof.bench.items import Grade, Item, ScenarioClass, TransactionClass
from beanproof.ledger.ratios import DEFAULT_QUICK, Quick, Ratio
from beanproof.models.encoder import Encoder
from beanproof.reading.claims import Claims, read_claims, read_effect
from beanproof.records import Entry

__all__ = ["Grader"]

_MOST_CHARACTERS = 2000
"""A model that rambles is graded on how it began."""


class Grader:
    """Grades pairs against their balance sheets. The same pair always gets the same grade."""

    def __init__(
        self,
        companies: Callable[[str], Company] = load_company,
        quick: Quick = DEFAULT_QUICK,
        encoder: Encoder | None = None,
    ) -> None:
        """`companies` finds a balance sheet by an item's `company`, as `Run.company` does."""
        loaded = cache(lambda: encoder or Encoder.load())
        self._quick, self._company = quick, cache(companies)
        self._sheet = cache(lambda name: Sheet(self._company(name), loaded))
        self._evidence = lru_cache(maxsize=32)(self._read)

    def grade(self, item: Item) -> Grade:
        """Both classes, each the first that applies. What a fault kept from being written gets none."""
        text = item.scenario[:_MOST_CHARACTERS].encode(errors="replace").decode()
        claims, written = read_claims(text.strip()), None
        verdict: TransactionClass | None = None
        reason, confidence = f"Not graded: {item.fault}.", 1.0
        if not item.fault:
            verdict, reason, entries = compile_transaction(
                item.transaction, self._company(item.company).ledger
            )
            if not verdict and not _has_words(claims):
                verdict, reason = (
                    TransactionClass.INCORRECT_COMPILES,
                    "There is no scenario for it to record.",
                )
            elif not verdict:
                written = _weigh(entries, self._evidence(item.company, claims.rest))
                verdict, reason = TransactionClass.INCORRECT_COMPILES, written.objection.message
                confidence = written.objection.confidence
                if written.objection.weight < 0:
                    verdict = TransactionClass.CORRECT_COMPILES
                    reason = "Its accounts, directions and amounts agree with the scenario."
        ruling = None if item.scenario_lost else self._scenario(item, claims, written)
        shift = ruling.shift if ruling else None
        return Grade(
            item.id,
            ruling.verdict if ruling else None,
            verdict,
            scenario_reason=ruling.reason if ruling else f"Not graded: {item.fault}.",
            transaction_reason=reason,
            scenario_confidence=ruling.confidence if ruling else 1.0,
            transaction_confidence=confidence,
            ratio_before=float(shift.before) if shift and shift.before is not None else None,
            ratio_after=float(shift.after) if shift and shift.after is not None else None,
        )

    def _read(self, company: str, words: str) -> Evidence:
        return Evidence(event_words(words, self._company(company)), self._sheet(company))

    def _scenario(self, item: Item, claims: Claims, written: Reading | None) -> Ruling:
        if not _has_words(claims):
            return Ruling(ScenarioClass.MISSING_SCENARIO, "There is no scenario.")
        ratio = Ratio(item.ratio)
        stated = read_effect(item.effect[:_MOST_CHARACTERS])
        in_passing = frozenset(claim.direction for claim in claims.claims if claim.ratio in (ratio, None))
        if not (claimed := frozenset({stated}) if stated else in_passing):
            return Ruling(ScenarioClass.MISSING_EFFECT, "It does not say which way the ratio moves.")
        return rule(self._evidence(item.company, claims.rest), Question(claimed, ratio, self._quick), written)


def _has_words(claims: Claims) -> bool:
    return any(map(str.isalnum, claims.rest))


def _weigh(entries: Sequence[Entry], evidence: Evidence) -> Reading:
    """Lay a model's entries, taken as one, beside its scenario."""
    sheet, postings = evidence.sheet, [posting for entry in entries for posting in entry.postings]
    legs = netted((sheet.lines[each.account], in_units(each.number, sheet.company.unit)) for each in postings)
    if foreign := {posting.currency for posting in postings} - {sheet.position.currency}:
        return Reading(legs, Objection(CLEAR, f"The balance sheet is not kept in {min(foreign)}."))
    if len(legs) < 2:
        return Reading(legs, Objection(CLEAR, "The entry changes nothing."))
    return Reading(legs, gravest(evidence, legs))
