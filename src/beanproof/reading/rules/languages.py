"""Notes that are not in English. They are glossed for the learned stages, and precedents explain the rest."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from beanproof.findings import Code, Finding
from beanproof.history.precedents import Precedent
from beanproof.notes import Note
from beanproof.reading.context import Context
from beanproof.reading.glossary import HAN, gloss, has_other_script, is_form_of, names_means
from beanproof.reading.proposals import SURE, Proposal, Reading, Restated
from beanproof.reading.ranking.filling import USUAL
from beanproof.reading.trades.exchange import EXCHANGE
from beanproof.reading.trades.reader import TRADE
from beanproof.records import Entry
from beanproof.text.words import stem, tokens, words

PRECEDENT = "precedent"
"""The event of an entry whose note is understood through an earlier one."""
_KNOWN_SCRIPTS = re.compile("[\x00-\u024f\u0400-\u04ff\u3400-\u9fff\\W]*")
_FEW_WORDS = 3
_UNEXPLAINED = Code.UNCLEAR_NOTE.finding(
    "The reader knows this language only through earlier entries, and none explains the whole note.",
    "Check the accounts and the direction. An entry that you approve serves as a precedent.",
)


def read_other_language(context: Context, note: Note, read: Callable[[Note], Reading]) -> Reading | None:
    """Read "купил хлеб в Пятёрочке за 850" as "bought хлеб at Пятёрочка for 850"."""
    passage = context.predictions(note).passage
    if not (glossed := gloss(passage.text, passage.facts, context.history)):
        return None
    english, rest = Note(glossed.english, note.today), glossed.rest
    reading = read(english)
    if not reading.proposals:
        # What the learned stages can't read, they can't refuse either.
        is_question = has_other_script(rest) and context.read_learned(english).is_refused
        return Reading(findings=(_UNEXPLAINED,)) if is_question else reading
    # English verbs in a foreign order blur the ranker's view. They go, if it finds the same entry without.
    terse, first = Note(glossed.terse, note.today), reading.proposals[0]
    without = Reading() if first.restated else read(terse)
    if without.proposals and without.proposals[0].entry.postings == first.entry.postings:
        english, reading = terse, without
    best = reading.proposals[0]
    precedent = _precedent(context, english, best.entry)
    is_usual = best.event == USUAL and best.confidence >= SURE
    findings = [_UNEXPLAINED] if glossed.is_turned else []
    if not is_usual:
        findings += _about_words(context, rest, best, precedent)
    proposals = (_worded(context, note, english, each, rest) for each in reading.proposals)
    return Reading(tuple(proposals), (*dict.fromkeys(findings), *reading.findings))


def _unexplained(text: str, *known: str) -> list[str]:
    """The words of a text that none of the `known` texts has in any form."""
    stems = {stem(word) for each in known for word in (*words(each), *each.split())}
    return [word for word, *_ in tokens(text) if not any(is_form_of(word, other) for other in stems)]


def _precedent(context: Context, english: Note, entry: Entry) -> Precedent | None:
    """The earlier entry with the same categories whose payee the note names, or else its whole narration.

    A part of the name will do, as 瑞幸 for 瑞幸咖啡: the ranker has weighed how much that tells.
    """
    categories = {leg.account for leg in entry.postings if context.is_category(leg.account)}
    fitting = (
        each
        for each in context.predictions(english).history.precedents
        if categories and categories <= {leg.account for leg in each.entry.postings}
        if each.named or not _unexplained(each.entry.narration or "-", english.text)
    )
    return max(fitting, key=lambda each: (each.named, each.share * each.count), default=None)


def _unknown(context: Context, rest: str, entry: Entry, precedent: Precedent | None) -> list[str]:
    """The words that neither the glossary, nor the entry's accounts and currencies, nor the precedent has."""
    known = [*context.names(leg.account for leg in entry.postings), *(leg.currency for leg in entry.postings)]
    return _unexplained(rest, *known, precedent.entry.words if precedent else "")


def _about_words(
    context: Context, rest: str, best: Proposal, precedent: Precedent | None
) -> Iterator[Finding]:
    unknown = _unknown(context, rest, best.entry, precedent)
    if precedent:
        if unknown and not _is_harmless(context, rest, unknown, precedent):
            yield Code.UNCLEAR_NOTE.finding("Some of the note's words are in no earlier entry of this kind.")
    elif has_other_script(" ".join(unknown) if best.event in (TRADE, EXCHANGE) else rest):
        yield _UNEXPLAINED


def _worded(context: Context, note: Note, english: Note, proposal: Proposal, rest: str) -> Proposal:
    """Word an entry as its precedent is, or else as the note is. No gloss goes into the books."""
    restated = proposal.restated or (Restated(english.text, proposal.entry),)
    worded, event = context.entry(note, proposal.entry.postings), proposal.event
    payee, narration = worded.payee, worded.narration
    if precedent := _precedent(context, english, proposal.entry):
        event = PRECEDENT
        payee = precedent.entry.payee if precedent.named else payee
        if not _unknown(context, rest, proposal.entry, precedent):
            narration = precedent.usual_narration or precedent.entry.narration
    elif event in (TRADE, EXCHANGE):
        payee, narration = "", " ".join(note.text.split())
    entry = replace(proposal.entry, payee=payee, narration=narration)
    return replace(proposal, entry=entry, event=event, restated=restated)


def _is_harmless(context: Context, text: str, unknown: list[str], habit: Precedent) -> bool:
    """Beside a known payee, further words mostly name the goods, where the dangerous ones are listed."""
    rest = "".join(unknown) if HAN.search(text) else " ".join(unknown)
    if not habit.named or not _KNOWN_SCRIPTS.fullmatch(text) or names_means(rest):
        return False
    own = {leg.account for leg in habit.entry.postings}
    rivals = [name for name in context.books.accounts if name not in own]
    if any(not _unexplained(" ".join(words(name.rpartition(":")[2])), rest) for name in rivals):
        return False
    predictions = context.analyse(rest, habit.entry.date).predictions
    meant = set(context.named(predictions, filter(context.is_category, context.books.accounts)))
    meant |= {leg.account for found in predictions.history.precedents[:1] for leg in found.entry.postings}
    if meant := set(filter(context.is_category, meant)):
        return meant <= own
    # In Latin letters an unknown word may be of any language, and so escape the glossary.
    return len(unknown) <= _FEW_WORDS and has_other_script(rest)
