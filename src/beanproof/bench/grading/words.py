"""The words of a scenario that tell of the event, without its reasoning about ratios."""

import re
from decimal import Decimal
from itertools import takewhile

from beanproof.bench.companies import Company
from beanproof.bench.grading.phrases import listed, plain, spans
from beanproof.text.facts import read_facts
from beanproof.text.figure import Unit
from beanproof.text.words import tokens, words

_MILLION = 1_000_000
_ACCOUNT = re.compile(r"\b(?:Assets|Liabilities|Equity|Income|Expenses)((?::[A-Z][\w-]*)+)")
_UNIT = re.compile(r" \((?:in )?(?:[A-Z]{3} |\W ?)?millions?(?: of \w+)?\)|(?<=\d [A-Z]{3}) millions?\b")
"""The sheet's unit, told apart from the number: "300 (EUR million)", "300 EUR million"."""
_NON = re.compile(r"\b(non)[-‑– ](?=[a-z])", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|\n+")
_CLAUSE_START = re.compile(
    r"(?=[,;:] | [–—] |—| \(| (?:while|whereas|but|so|because|since|without|leaving|and thus) )"
)


def in_units(value: Decimal, unit: int) -> Decimal:
    """On a sheet kept in millions, "500 million" and "500" are the same sum."""
    return value / unit if abs(value) >= unit else value


def event_words(scenario: str, company: Company) -> str:
    """Return what happens, told of "the company", with its figures in the balance sheet's unit."""
    text = _ACCOUNT.sub(lambda name: " ".join(words(name[1])), scenario.replace("*", "").replace("`", ""))
    text = _UNIT.sub("", text) if company.unit == _MILLION else text
    text = _without_reasoning(text.replace(company.name, "the company"), company)
    for figure in reversed(read_facts(text, company.date, company.ledger.books).figures):
        is_scaled = "million" in text[figure.start : figure.end]
        value = figure.value / company.unit if is_scaled else in_units(figure.value, company.unit)
        if value != figure.value:
            text = (
                f"{text[: figure.start]}{value.normalize():f} {figure.currency}".rstrip() + text[figure.end :]
            )
    return text[:1].upper() + text[1:]


def _without_reasoning(text: str, company: Company) -> str:
    """Drop each clause about a ratio or its terms, unless it opens the scenario or has its first sum."""
    kept: list[str] = []
    has_sum = False
    for sentence in _SENTENCE_END.split(text):
        clauses, told = _CLAUSE_START.split(sentence), []
        for at, clause in enumerate(clauses):
            figures = read_facts(clause, company.date, company.ledger.books).figures
            sums = any(figure.unit is Unit.MONEY for figure in figures)
            if not _reasons(clause) or (sums and not has_sum) or (len(clauses) == 1 and not kept):
                told.append(clause)
                has_sum |= sums
            elif at == 0 and has_sum and not sums and _reasons(clause.partition(" and ")[0]):
                break
            else:
                told.append(" and ".join(takewhile(lambda part: not _reasons(part), clause.split(" and "))))
        if rest := "".join(told).strip(" ,;:.\n"):
            kept.append(f"{rest}.")
    return " ".join(kept)


def _reasons(clause: str) -> bool:
    """ "Other current assets" is an account, and "a current liability" tells the term of one."""
    stems = [plain(token.stem) for token in tokens(_NON.sub(r"\1", clause))]
    return any(
        stems[start] == "ratio" or stems[max(start - 1, 0)] not in ("other", "a")
        for start, _ in spans(stems, listed("names", "reasoning"))
    )
