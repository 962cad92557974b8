"""What a scenario says outright: the lines that it names, their terms, and which way they move."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from beanproof.bench.grading.phrases import has, listed, spans
from beanproof.bench.grading.sheet import LOANS, Line, Sheet, fused, telling
from beanproof.reading.tagging.passage import Passage
from beanproof.text.figure import A_YEAR

_SUMS = ("<money>", "<number>")
_BREAKS = frozenset({*".,;:?!()", "and", "to", "from", "into", "for", "with", "in", "of", "as", *_SUMS})
_YEAR = re.compile(r"\b20[2-9]\d\b")


class Naming(IntEnum):
    """How clearly some words point at lines."""

    TERM = 0
    """They give only a term: "as non-current", "for five years"."""
    LOOSE = 1
    """They have a part of a name: "a provision"."""
    OUTRIGHT = 2


@dataclass
class Mention:
    """A run of words that points at some lines."""

    start: int
    end: int
    lines: frozenset[Line]
    naming: Naming
    current: bool | None = None
    growth: int = 0
    """1 where the words say that it rises, and -1 that it falls."""
    sign: int = 0
    """1 where the words say that it is debited, and -1 credited."""
    is_denied: bool = False

    def fits(self, line: Line) -> bool:
        """Return whether it may mean this line, with this term."""
        has_term = self.current is None or line.current in (None, self.current)
        return has_term and line in self.lines

    def sign_of(self, line: Line) -> int:
        """Return the sign that the words give a posting to the line, or 0."""
        return self.sign or self.growth * line.growth


def read_mentions(passage: Passage, sheet: Sheet) -> list[Mention]:
    """Return the mentions in order. No two of them overlap."""
    stems = fused(list(passage.stems))
    mentions = _names(stems, sheet)
    for term in _terms(passage, stems, sheet):
        _attach(term, mentions, stems)
    mentions.sort(key=lambda mention: mention.start)
    _tell_sides(mentions, stems, passage)
    return mentions


def _names(stems: Sequence[str], sheet: Sheet) -> list[Mention]:
    """Where two names overlap, the one with more words stands."""
    lines = [*sheet.lines.values(), *(line for line, holders in sheet.stand_ins.items() if not holders)]
    found = [run for line in lines for run in _runs(stems, line)]
    for line, holders in sheet.stand_ins.items():
        if line.kind != "result":
            found += [(*run[:-1], holder) for run in _runs(stems, line) if run[0] > 1 for holder in holders]
    loans = [line for line in lines if line.kind in LOANS and "leas" not in line.stems]
    for name, meant in ("result", sheet.profit), ("debt", loans):
        places = spans(stems, listed("names", name))
        found += [(1, Naming.LOOSE, False, *span, line) for span in places for line in meant]
    mentions: list[Mention] = []
    for key in sorted({run[:-1] for run in found}, reverse=True):
        _, naming, _, start, end = key
        if all(end <= other.start or other.end <= start for other in mentions):
            named = {run[-1] for run in found if run[:-1] == key}
            named |= set(sheet.profit) if named & set(sheet.profit) else set()
            mentions.append(Mention(start, end, frozenset(named), naming))
    return mentions


def _runs(stems: Sequence[str], line: Line) -> Iterator[tuple[int, Naming, bool, int, int, Line]]:
    """Yield where words name a line: how many, how clearly, whether in full, and their span."""
    for start, end in spans(stems, line.synonyms):
        yield len(telling(tuple(stems[start:end]))), Naming.OUTRIGHT, True, start, end, line
    name = set(line.stems)
    for start in (at for at, word in enumerate(stems) if word in name):
        for end in range(start + 1, min(start + 12, len(stems)) + 1):
            if stems[end - 1] not in name:
                continue
            said = telling(tuple(word for word in stems[start:end] if word != ","))
            if not set(said) <= name or len(set(said)) < len(said):
                break
            if len(said) < end - start and list(said) != [word for word in line.stems if word in said]:
                # "Pension provisions" are provisions for pensions, but "finances the other" names nothing.
                continue
            own = [word for word in said if (word,) not in listed("names", "general")]
            if set(said) == name or (own and len(said) > 1 and {line.stems[-1], "other"} & set(said)):
                yield len(said), Naming.OUTRIGHT, set(said) == name, start, end, line
            elif len(own) > 1 or has(own, listed("names", "telling")):
                yield len(said), Naming.LOOSE, False, start, end, line


def _terms(passage: Passage, stems: Sequence[str], sheet: Sheet) -> Iterator[Mention]:
    """Yield the words for a term, and the lengths of time and the years that imply one."""
    lines = frozenset(
        line for line in sheet.lines.values() if line.current is not None and line.kind != "cash"
    )
    for name, current in ("current", True), ("noncurrent", False), ("soon", True), ("late", False):
        for span in spans(stems, listed("terms", name)):
            yield Mention(*span, lines, Naming.TERM, current)
    for figure in passage.facts.figures:
        if figure.unit in A_YEAR:
            at, year = passage.word_at(figure.start), A_YEAR[figure.unit]
            is_beyond = figure.value == year and has(stems[max(at - 2, 0) : at], listed("terms", "beyond"))
            yield Mention(at, at + 1, lines, Naming.TERM, figure.value <= year and not is_beyond)
    for written in _YEAR.finditer(passage.text):
        at = passage.word_at(written.start())
        first_day = datetime.date(int(written[0]), 1, 1)
        is_sum = stems[at] == "<money>"
        if not is_sum and (first_day - sheet.company.date).days > 366:
            yield Mention(at, at + 1, lines, Naming.TERM, False)


def _attach(term: Mention, mentions: list[Mention], stems: Sequence[str]) -> None:
    """Give a term to the name that it stands in, before, or after in brackets. Else it stands alone."""
    is_word = has(stems[term.start : term.end], listed("terms", "current") | listed("terms", "noncurrent"))
    for mention in sorted(mentions, key=lambda mention: mention.start):
        is_inside = mention.start < term.end and term.start < mention.end
        between = stems[term.end : mention.start]
        leads = term.end <= mention.start and len(between) <= 2 and _BREAKS.isdisjoint(between)
        follows = [word for word in stems[mention.end : term.start] if word] == ["("]
        has_terms = any(line.current is not None and line.kind != "cash" for line in mention.lines)
        if is_word and mention.current is None and has_terms and (is_inside or leads or follows):
            mention.current, mention.start = term.current, min(mention.start, term.start)
            return
        if is_inside:
            return
    mentions.append(term)


def _tell_sides(mentions: Sequence[Mention], stems: Sequence[str], passage: Passage) -> None:
    """Read "reducing A and B", "A and B rise", "credited to A" and "moved from A to B"."""
    verbs = _verbs(stems)
    for mention in mentions:
        reach = 3 if mention.naming else 1
        mention.is_denied = has(
            stems[max(mention.start - reach, 0) : mention.start], listed("sides", "denials")
        )
        following = [word for word in stems[mention.end : mention.end + 2] if word not in ("is", "ar", "do")]
        mention.is_denied |= bool(mention.naming) and has(following[:1], listed("sides", "unchanged"))
    told = [mention for mention in mentions if not mention.is_denied]
    starts, ends = {m.start: m for m in told}, {m.end: m for m in told}
    for start, end, name, growth, sign in verbs:
        objects = list(_objects(stems, end, starts))
        written = passage.text[passage.starts[start] :].split()[0].rstrip(".,;")
        may_follow = name in ("up", "down", "debit", "credit") and not written.endswith("ing")
        if name in ("debit", "credit") and not written.endswith("ed"):
            may_follow = False
        if has(stems[max(start - 2, 0) : start], listed("sides", "denials")) or stems[end : end + 1] == [
            "du"
        ]:
            continue
        for mention in objects or (_subjects(stems, start, ends) if may_follow else ()):
            is_cash = any(line.kind == "cash" for line in mention.lines)
            is_result = mention.naming is Naming.LOOSE and has(
                stems[mention.start : mention.end], listed("names", "result")
            )
            if is_result or (is_cash and name not in ("up", "down", "debit", "credit", "target")):
                continue
            if not objects or not (mention.growth or mention.sign):
                mention.growth, mention.sign = growth, sign


def _verbs(stems: Sequence[str]) -> list[tuple[int, int, str, int, int]]:
    """The words that give a side: their span, their list, and the growth or the sign that they give."""
    ways = {"up": (1, 0), "into": (1, 0), "down": (-1, 0), "out_of": (-1, 0)}
    ways |= {"debit": (0, 1), "charge": (0, 1), "credit": (0, -1), "credit_to": (0, -1)}
    ways |= {"source": (-1, 0), "target": (1, 0)}
    moved = min((start for start, _ in spans(stems, listed("sides", "moves"))), default=len(stems))
    found = [
        (*span, name, *way) for name, way in ways.items() for span in spans(stems, listed("sides", name))
    ]
    found = [verb for verb in found if verb[0] > moved or verb[2] not in ("source", "target")]
    past = {end for _, end in spans(stems, listed("sides", "past"))}
    found = [verb for verb in found if verb[2] != "into" or verb[0] not in past]
    return sorted(
        verb
        for verb in found
        if not any(other[0] <= verb[0] and verb[1] <= other[1] and other[:2] != verb[:2] for other in found)
        and stems[max(verb[0] - 1, 0)] != "on"
    )


def _objects(stems: Sequence[str], at: int, starts: dict[int, Mention]) -> Iterator[Mention]:
    """The names that follow a verb, as in "raises both A and B"."""
    is_first = True
    while at < len(stems):
        if at in starts and (is_first or starts[at].naming is Naming.OUTRIGHT):
            yield starts[at]
            at, is_first = starts[at].end, False
            if stems[at : at + 1] == ["by"] and set(stems[at + 1 : at + 2]) & set(_SUMS):
                at += 2
            if stems[at : at + 1] != ["and"]:
                return
        else:
            is_sum_of = stems[at] in _SUMS and stems[at + 1 : at + 2] == ["of"]
            may_lead = not stems[at] or (stems[at],) in listed("sides", "before")
            if not (is_sum_of or may_lead) or (not is_first and stems[at] == "in"):
                return
        at += 1


def _subjects(stems: Sequence[str], at: int, ends: dict[int, Mention]) -> Iterator[Mention]:
    """The names before a verb, as in "A and B both rise", but not the cash of "paid in cash and B rises"."""
    while at > 0 and (stems[at - 1],) in listed("sides", "after"):
        at -= 1
    is_first = True
    while at in ends:
        mention = ends[at]
        lead = [word for word in stems[max(mention.start - 2, 0) : mention.start] if word][-1:]
        if not is_first and set(lead) & {"in", "for", "of", "with", "from", "to"}:
            return
        yield mention
        at, is_first = mention.start - (stems[max(mention.start - 1, 0)] == "") - 1, False
        if lead != ["and"]:
            return
