"""Rules for entries from an outside assistant, which may have seen the reader's own answer."""

from collections.abc import Iterable
from dataclasses import replace

from beanproof.agent.verdict import Decision, Verdict
from beanproof.findings import Code, Finding
from beanproof.history.identity import are_same

ASSISTANT = "outside/assistant"
"""The author of a submitted draft. The slash has it weighed as a language model's."""

HELD = Code.SUBMITTED.finding("An assistant submitted this, and may not write by itself.")
WAITING = Code.QUEUED.finding("This waits for review already.", "If it happened twice, say so in the note.")
NOT_ITS_OWN = Code.NOT_REPLACEABLE.finding("No submission with that id waits for review.")
_UNBACKED = Code.UNCORROBORATED.finding("The built-in reader would not write this entry by itself.")


def doubted(verdict: Verdict, doubt: Finding) -> Verdict:
    """Return a submission with a lasting doubt, and without its evidence."""
    return replace(verdict.with_doubts(doubt), evidence=None)


def backed(submitted: Verdict, own: Verdict) -> Verdict:
    """Let an accept stand only if the reader's `own` entry for the note is the same, and an accept too.

    An assistant can ask for the reader's guess and hand it back, so mere agreement shows nothing.
    """
    same = are_same(own.transactions, submitted.transactions)
    return submitted if same and own.decision is Decision.ACCEPT else doubted(submitted, _UNBACKED)


def repeated(verdict: Verdict, queue: Iterable[Verdict]) -> Verdict | None:
    """Return the waiting note that has the same words and entry, as after a call that was sent twice."""
    for waiting in queue:
        if (waiting.note.text, waiting.entry) == (verdict.note.text, verdict.entry):
            return waiting.with_findings(WAITING)
    return None
