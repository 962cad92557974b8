"""An unchanging state of a ledger. Trying an entry on it gives the snapshot that would follow."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from beanproof.findings import Code, Finding
from beanproof.ledger.balances import assertions_after
from beanproof.ledger.compiler import Compiled, collector_paused, compile_sources
from beanproof.ledger.failures import LedgerError
from beanproof.ledger.outline import Outline
from beanproof.ledger.register import registers_after
from beanproof.ledger.rules import faults
from beanproof.ledger.sources import Sources
from beanproof.ledger.summary import Addition, Summary
from beanproof.ledger.trial.candidate import Trial, read_candidate
from beanproof.ledger.trial.comparison import judge_in_place
from beanproof.ledger.trial.objections import claim
from beanproof.ledger.trial.plugins import Plugins
from beanproof.ledger.trial.shortcut import escapes_plugins, judge_alone, pads_of_rows, trades
from beanproof.ledger.writing.layout import in_style_of
from beanproof.ledger.writing.locating import GONE, Locator
from beanproof.ledger.writing.placement import Insertion, Placement
from beanproof.records import Books, Excerpt, Rule


class Rehearsal(NamedTuple):
    """A trial, and what writing the candidate would take if it got as far as a place."""

    trial: Trial
    insertion: Insertion | None = None
    outcome: Callable[[], "Snapshot"] | None = None
    reloaded: bool = False


class Snapshot:
    """The files of a ledger and everything that follows from them."""

    def __init__(
        self,
        sources: Sources,
        outline: Outline,
        placement: Placement,
        history: Summary,
        additions: tuple[Addition, ...] = (),
    ) -> None:
        self.sources = sources
        self.outline = outline
        self.placement = placement
        # A batch adds many entries before anyone looks, so they join the history only on demand.
        self._past = history, additions
        self._latest: tuple[tuple[str, bool], Rehearsal] | None = None
        self._latest_change: tuple[tuple[str, Excerpt], Trial] | None = None

    @classmethod
    def of(cls, compiled: Compiled) -> "Snapshot":
        """The snapshot of a load."""
        with collector_paused():
            snapshot = cls(
                compiled.sources, Outline.of(compiled), Placement.of(compiled), Summary.of(compiled)
            )
        snapshot.compiled = compiled
        return snapshot

    @cached_property
    def compiled(self) -> Compiled:
        """Beancount's view, which is loaded again only when the shortcut won't do."""
        return compile_sources(self.sources)

    @property
    def history(self) -> Summary:
        """The entries and old errors."""
        history, additions = self._past
        history = history.after(additions)
        self._past = history, ()
        return history

    @cached_property
    def books(self) -> Books:
        """The chart and the entries."""
        return replace(self.history.books(self.outline.accounts), rules=self.outline.rules)

    @cached_property
    def anchored(self) -> frozenset[str]:
        """The accounts whose balance the ledger ties to the real one."""
        asserted = {assertion.account for assertion in self.outline.assertions}
        return self.history.opened_with_balance(self.outline.accounts).union(
            asserted, self.outline.padded_until
        )

    @cached_property
    def problems(self) -> tuple[Finding, ...]:
        """What was wrong before any candidate came."""
        marked = "The file begins with a byte order mark. It is skipped here, but bean-check will report it."
        problems = [
            (file, 1, Code.BYTE_ORDER_MARK, marked)
            for file, source in self.sources.files.items()
            if source.mark
        ]
        problems += [
            (file, line, Code.FAVA_OPTION, f"{fault}.") for file, line, fault in self.placement.faults
        ]
        problems += [
            (file, line, Code.EXISTING_ERROR, message) for file, line, message, _ in self.history.errors
        ]
        problems += [
            (failed.file, failed.line, Code.EXISTING_ERROR, f"{claim(failed)}, but holds {failed.actual:f}.")
            for failed in self.outline.assertions
            if failed.fails
        ]
        problems += [
            (self.sources.main, 0, Code.BAD_RULE, fault)
            for fault in faults(self.outline.rules, self.outline.accounts)
        ]
        return tuple(
            code.finding(f"{self.sources.label(file, line)}: {message}")
            for file, line, code, message in sorted(problems)
        )

    @cached_property
    def incomplete(self) -> Finding | None:
        """The first error that hides entries, if there is one."""
        if not (fault := min((error for error in self.history.errors if error.hides), default=None)):
            return None
        return Code.LEDGER_INCOMPLETE.finding(
            f"The ledger did not load whole, so this may be booked already. "
            f"{self.sources.label(fault.file, fault.line)}: {fault.message}",
            "Mend that line; bean-check lists the errors.",
        )

    def rehearse(self, text: str, *, shortcut: bool = True) -> Rehearsal:
        """Try a candidate in the place, and in the form, in which it would be written."""
        # One text is proposed, judged again under the lock and written, and each might cost a load.
        if (latest := self._latest) and latest[0] == (text, shortcut):
            return latest[1]
        rehearsal = self._rehearse(text, shortcut)
        self._latest = ((text, shortcut), rehearsal) if rehearsal.reloaded else None
        return rehearsal

    def try_instead(self, text: str, old: Excerpt) -> Trial:
        """Try a candidate in the place of a booked entry."""
        if not (latest := self._latest_change) or latest[0] != (text, old):
            latest = self._latest_change = (text, old), self._try_instead(text, old)
        return latest[1]

    def having_rule(self, rule: Rule, insertion: Insertion) -> "Snapshot":
        """Return the next snapshot, for a directive that states a rule."""
        history, additions = self._past
        assertions = insertion.renumbered(list(self.outline.assertions))
        outline = replace(self.outline, rules=[*self.outline.rules, rule], assertions=assertions)
        placement = self.placement.after(insertion)
        return Snapshot(
            insertion.into(self.sources), outline, placement, history, (*additions, (insertion, ()))
        )

    def presume(self, text: str) -> Trial | None:
        """Return the trial of a faultless candidate, unless a load shows a plugin or a pad to object."""
        if self.outline.plugins is Plugins.HARMLESS and not self.outline.padded_until:
            return None
        trial = read_candidate(text, self.outline)
        pads = pads_of_rows(trial.entries, self.outline)
        if trial.findings or (not pads and escapes_plugins(trial.entries, self.outline)):
            return None
        if trial.text != text or any(trades(entry, self.outline) for entry in trial.entries):
            return None
        insertion = self.placement.place(text, trial.entries[0], self.sources)
        return trial if judge_alone(trial, insertion, self.outline, self.sources, pads) == [] else None

    def _rehearse(self, text: str, shortcut: bool) -> Rehearsal:
        trial = read_candidate(text, self.outline)
        if trial.findings:
            return Rehearsal(trial)
        insertion = self.placement.place(trial.text, trial.entries[0], self.sources)
        shortcut = shortcut and escapes_plugins(trial.entries, self.outline)
        findings = judge_alone(trial, insertion, self.outline, self.sources) if shortcut else None
        if findings is not None:
            judged = replace(trial, findings=tuple(findings))
            return Rehearsal(judged, insertion, lambda: self._extended(trial, insertion))
        return self._load_with(trial, insertion)

    def _try_instead(self, text: str, old: Excerpt) -> Trial:
        trial, locator = read_candidate(text, self.outline), Locator(self.sources, [old.text])
        if trial.findings:
            return trial
        if not (span := locator.place_of(old)):
            return replace(trial, findings=(GONE,))
        trial = replace(trial, replaced=self.history.entries.at(span.file, span.line))
        was, now = ([(one.date, one.postings) for one in each] for each in (trial.replaced, trial.entries))
        if was == now and not trial.opens and self.outline.plugins is Plugins.HARMLESS:
            return trial
        cut = locator.text(span)
        body = in_style_of(cut, text, self.sources.files[span.file].newline)
        return self._load_with(
            trial, Insertion(span.file, span.start, span.line, "", body, "", cut.encode())
        ).trial

    def _load_with(self, trial: Trial, insertion: Insertion) -> Rehearsal:
        before = self.compiled
        try:
            after = compile_sources(insertion.into(self.sources))
        except LedgerError as error:
            message = f"Beancount can't load the ledger with this entry ({type(error.__cause__).__name__})."
            return Rehearsal(replace(trial, findings=(Code.LEDGER_ERROR.finding(message),)), reloaded=True)
        findings = judge_in_place(trial, insertion, before, after, self.outline.accounts)
        return Rehearsal(
            replace(trial, findings=tuple(findings)), insertion, lambda: Snapshot.of(after), True
        )

    def _extended(self, trial: Trial, insertion: Insertion) -> "Snapshot":
        """The next snapshot, for a candidate that the shortcut passed. Lots aside, it changes only sums."""
        if trades(trial.entries[0], self.outline):
            return Snapshot.of(compile_sources(insertion.into(self.sources)))
        lines = enumerate(insertion.body.split("\n"), insertion.line)
        heads = [number for number, line in lines if line[:1].isdigit()]
        entries = [
            replace(entry, file=insertion.file, line=line)
            for entry, line in zip(trial.entries, heads, strict=True)
        ]
        assertions = insertion.renumbered(assertions_after(self.outline.assertions, entries))
        history, additions = self._past
        return Snapshot(
            insertion.into(self.sources),
            replace(
                self.outline,
                registers=registers_after(self.outline.registers, entries),
                assertions=assertions,
            ),
            self.placement.after(insertion),
            history,
            (*additions, (insertion, entries)),
        )
