"""Rows that fall before a balance assertion which holds without them, and how they can still be booked."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal

from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import Decision, Verdict
from beanproof.findings import Code
from beanproof.notes import BankRow


def rescued(verdicts: Mapping[int, Verdict], pipeline: Pipeline) -> dict[int, Verdict]:
    """Return new verdicts for some of the rows that break an assertion. Rows that go together share one."""
    found: dict[int, Verdict] = {}
    left: dict[int, BankRow] = {}
    for at, verdict in verdicts.items():
        if (row := verdict.note.row) and _breaks(verdict):
            late = row.posting_day != row.date and _as_posted(verdict, row, pipeline)
            if late and not _breaks(late):
                found[at] = late
            else:
                left[at] = row
    for group in _cancelling(left):
        drafts, first = [verdicts[at].draft for at in group], verdicts[group[0]]
        draft = replace(
            min(drafts, key=lambda draft: draft.confidence),
            text="\n".join(draft.text for draft in drafts),
            doubts=tuple(dict.fromkeys(doubt for draft in drafts for doubt in draft.doubts)),
        )
        if (joint := pipeline.judge(Verdict(first.note, draft))).decision is not Decision.REJECT:
            found |= dict.fromkeys(group, joint)
    return found


def _breaks(verdict: Verdict) -> bool:
    return any(finding.code == Code.BREAKS_ASSERTION for finding in verdict.findings)


def _as_posted(verdict: Verdict, row: BankRow, pipeline: Pipeline) -> Verdict:
    """Propose the row again on its day of posting, from which the bank's balance counts it."""
    return pipeline.propose(replace(verdict.note, row=replace(row, date=row.posting_day, made=row.date)))


def _cancelling(rows: Mapping[int, BankRow]) -> Iterator[list[int]]:
    """Yield groups of rows that add up to nothing: opposite pairs, and then runs in the order of time."""
    single: dict[tuple[Decimal, str], list[int]] = {}
    for at in sorted(rows, key=lambda at: rows[at].date):
        if opposites := single.get((-rows[at].amount, rows[at].currency)):
            yield [opposites.pop(), at]
        else:
            single.setdefault((rows[at].amount, rows[at].currency), []).append(at)
    rest = sorted((at for own in single.values() for at in own), key=lambda at: rows[at].date)
    for currency in dict.fromkeys(rows[at].currency for at in rest):
        run: list[int] = []
        sums = [Decimal()]
        for at in (at for at in rest if rows[at].currency == currency):
            run.append(at)
            if (total := sums[-1] + rows[at].amount) in sums:
                start = sums.index(total)
                yield run[start:]
                del run[start:], sums[start + 1 :]
            else:
                sums.append(total)
