"""The automatic grader: one of six classes for a scenario, and one of six for its transaction."""

from collections.abc import Callable
from functools import cache

from beanproof.agent.pipeline import Pipeline
from beanproof.bench.companies import Company, load_company
from beanproof.bench.grading.compiling import compile_transaction
from beanproof.bench.grading.recording import objections
from beanproof.bench.grading.scenario import Question, Ruling, rule
from beanproof.bench.grading.vocabulary import Vocabulary
from beanproof.bench.items import Grade, Item, ScenarioClass, TransactionClass
from beanproof.findings import Severity
from beanproof.ledger.ratios import DEFAULT_QUICK, Quick, Ratio
from beanproof.models.encoder import Encoder
from beanproof.reading.claims import Claims, read_claims, read_effect

__all__ = ["Grader"]

_MOST_CHARACTERS = 2000
"""A model that rambles is graded on how it began."""
# Set by judgement, to rank grades for review; they are not calibrated.
_FIRMNESS = {Severity.REJECT: 0.9, None: 0.8, Severity.REVIEW: 0.6}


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
        self._vocabulary = cache(lambda name: Vocabulary(self._company(name)))
        self._pipeline = cache(lambda name: Pipeline(self._company(name).ledger, encoder=loaded))

    def grade(self, item: Item) -> Grade:
        """Both classes, each the first that applies. What a fault kept from being written gets none."""
        text = item.scenario[:_MOST_CHARACTERS].encode(errors="replace").decode()
        claims = read_claims(text.strip())
        ruling = None if item.scenario_lost else self._scenario(item, claims)
        shift = ruling.shift if ruling else None
        if item.fault:
            verdict, reason, confidence = None, f"Not graded: {item.fault}.", 1.0
        else:
            verdict, reason, confidence = self._transaction(item, claims.rest)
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

    def _scenario(self, item: Item, claims: Claims) -> Ruling:
        if not any(map(str.isalnum, claims.rest)):
            return Ruling(ScenarioClass.MISSING_SCENARIO, "There is no scenario.")
        ratio = Ratio(item.ratio)
        stated = read_effect(item.effect[:_MOST_CHARACTERS])
        in_passing = frozenset(claim.direction for claim in claims.claims if claim.ratio in (ratio, None))
        if not (claimed := frozenset({stated}) if stated else in_passing):
            return Ruling(ScenarioClass.MISSING_EFFECT, "It does not say which way the ratio moves.")
        company, vocabulary = self._company(item.company), self._vocabulary(item.company)
        analysis = self._pipeline(item.company).reader.analyse(claims.rest, company.date)
        return rule(analysis, vocabulary, Question(claimed, ratio, self._quick, company.unit))

    def _transaction(self, item: Item, words: str) -> tuple[TransactionClass | None, str, float]:
        company = self._company(item.company)
        compiled = compile_transaction(item.transaction, company.ledger)
        if compiled.error:
            return compiled.error, compiled.reason, 1.0
        if not any(map(str.isalnum, words)):
            return TransactionClass.INCORRECT_COMPILES, "There is no scenario for it to record.", 1.0
        if found := objections(compiled.entries, words, company, self._pipeline(item.company)):
            return TransactionClass.INCORRECT_COMPILES, found[0].message, _FIRMNESS[found[0].severity]
        reason = "Its accounts, directions and amounts agree with the scenario."
        return TransactionClass.CORRECT_COMPILES, reason, _FIRMNESS[None]
