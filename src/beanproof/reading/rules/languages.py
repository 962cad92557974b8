"""Notes that are not in English. The learned stages can't weigh their words, so precedents decide."""

import re
from dataclasses import replace

from rapidfuzz.distance import Prefix

from beanproof.findings import Code
from beanproof.history.precedents import Precedent, shape_of
from beanproof.notes import Note
from beanproof.reading import doubts
from beanproof.reading.context import Context
from beanproof.reading.phrasing import PHRASING, listed, says, sums, without
from beanproof.reading.proposals import SURE, Proposal, Reading, Restated
from beanproof.reading.tagging.predictions import Predictions
from beanproof.records import Entry, Posting, Root
from beanproof.text.words import stem, tokens, words

_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f]")
_KNOWN_SCRIPTS = re.compile("[\x00-\u024f\u0400-\u04ff\u3400-\u9fff\\W]*")
_HAN = re.compile("[\u3400-\u9fff]")
_NAMED, _AGREED = 0.7, 0.85
_FEW_WORDS = 3
_ROOT = 4
"""Words that share this many first letters, and all but their last two, are forms of one word."""


def read_other_language(context: Context, note: Note) -> Reading | None:
    """Book "Пятёрочка 850" as that shop was booked before, and ask about what no precedent explains."""
    predictions = context.predictions(note)
    facts = predictions.passage.facts
    text = without(predictions.passage.text, facts.spans)
    unreadable = bool(_OTHER_SCRIPT.search(text))
    renamed = any(not name.startswith(a.root.title()) for name, a in context.books.accounts.items())
    if not (unreadable or renamed or says(note.text, "abroad", "german")):
        return None
    learned = context.read_learned(note)
    best = learned.proposals[0] if learned.proposals else None
    if best and best.event == "usual entry" and best.confidence >= SURE:
        return None
    turned = _has(text, "turning") or says(text, "abroad", "negations") or bool({"?", "？"} & set(text))
    followed = _follow(context, note, text) if unreadable or not learned.is_refused else None
    if followed and not turned:
        return followed
    if not (unreadable or turned) or not sums(facts.figures):
        return None
    if not unreadable and not renamed and learned.is_refused:
        return None
    question = Code.UNCLEAR_NOTE.finding(
        "The reader knows this language only through earlier entries, and none explains the whole note.",
        "Check the accounts and the direction. An entry that you approve serves as a precedent.",
    )
    guesses = learned.proposals
    if followed and _has(text, "refunds"):
        entry = followed.proposals[0].entry
        back = replace(entry, postings=tuple(replace(leg, number=-leg.number) for leg in entry.postings))
        guesses = (Proposal(back, followed.proposals[0].confidence, "refund"), *guesses)
    kept = () if learned.is_refused else learned.findings
    return Reading(guesses, (question, *kept))


def _has(text: str, group: str) -> bool:
    said = [token.stem for token in tokens(text)]
    return any(
        word in text if _HAN.match(word) else any(_begins(own, stem(word)) for own in said)
        for word in PHRASING["abroad"][group].split()
    )


def _begins(word: str, start: str) -> bool:
    """A short beginning in Latin letters, such as "bar", stands only for itself."""
    return word == start or (word.startswith(start) and (len(start) > 3 or not start.isascii()))


def _is_form_of(word: str, other: str) -> bool:
    shared = Prefix.similarity(word, other)
    return word == other or shared >= max(_ROOT, min(len(word), len(other)) - 2)


def _unexplained(text: str, *known: str) -> list[str]:
    """The words of a text that none of the `known` texts has in any form."""
    stems = {stem(word) for each in known for word in (*words(each), *each.split())}
    said = [token.stem for token in tokens(text) if token.stem not in listed("abroad", "plain")]
    return [word for word in said if not any(_is_form_of(word, other) for other in stems)]


def _habits(context: Context, predictions: Predictions, text: str) -> list[Precedent]:
    """The precedents whose payee the note names, in any case of the noun; else those that share its words."""
    found = list(predictions.history.precedents)
    if not any(each.named >= _NAMED for each in found):
        names = {token.stem for entry in context.precedents.entries[-2000:] for token in tokens(entry.words)}
        forms = [name for token in tokens(text) for name in names if _is_form_of(token.stem, name)]
        found = context.precedents.like(" ".join([text, *sorted(forms)]), predictions.passage.facts.date)
    named = [each for each in found if each.named >= _NAMED]
    return named or [each for each in found if not _unexplained(each.entry.narration or "-", text)]


def _follow(context: Context, note: Note, text: str) -> Reading | None:
    predictions = context.predictions(note)
    facts = predictions.passage.facts
    if (
        len(facts.figures) != 1
        or not sums(facts.figures)
        or not (habits := _habits(context, predictions, text))
    ):
        return None
    figure, habit = facts.figures[0], max(habits, key=lambda each: each.share * each.count)
    last = habit.entry
    currencies = {leg.currency for leg in last.postings}
    if len(last.postings) != 2 or len(currencies | {figure.currency} - {""}) > 1 or not figure.value:
        return None
    if not any(context.is_category(leg.account) for leg in last.postings):
        return None
    accounts, is_told = _with_named_payer(context, last, text, predictions)
    if not all(context.books.accounts[name].is_open(facts.date) for name in accounts):
        return None
    number = context.padded(figure.value, min(currencies))
    postings = [
        Posting(name, number.copy_sign(leg.number), leg.currency)
        for name, leg in zip(accounts, last.postings, strict=True)
    ]

    def gist(entry: Entry) -> set[tuple[str, int]]:
        return {leg for leg in shape_of(entry) if not is_told or context.is_category(leg[0])}

    agreed = sum(each.share for each in habits if gist(each.entry) == gist(last))
    unknown = _unexplained(
        text, last.words, *accounts, *(a for n in accounts for a in context.books.accounts[n].aliases)
    )
    earns = any(leg.number < 0 and context.is_category(leg.account) for leg in last.postings)
    unknown = [word for word in unknown if not (earns and _has(word, "receiving"))]
    unknown = [word for word in unknown if not (is_told and _has(word, "cash"))]
    findings = list(doubts.about_dates(predictions.passage))
    if not earns and _has(text, "receiving"):
        findings.append(Code.UNCLEAR_NOTE.finding("The note may say that money came in."))
    if figure.alternative is not None:
        findings.append(
            Code.UNCLEAR_AMOUNT.finding(f"The amount could be {figure.value} or {figure.alternative}.")
        )
    if unknown and not _is_harmless(context, text, unknown, habit, is_told):
        findings.append(
            Code.UNCLEAR_NOTE.finding("Some of the note's words are in no earlier entry of this kind.")
        )
    if agreed < _AGREED * sum(each.share for each in habits) or figure.sign:
        findings.append(Code.UNSURE.finding("Such entries have been booked in more than one way."))
    entry = context.entry(note, postings)
    if not unknown:
        payee = last.payee if habit.named >= _NAMED else entry.payee
        entry = replace(entry, payee=payee, narration=habit.usual_narration or last.narration)
    chance = agreed / sum(each.share for each in habits)
    category, purse = sorted(accounts, key=context.is_category, reverse=True)
    frame = "received {} from {} for {} into {}" if earns else "paid {} to {} for {} from {}"
    names = (name.rpartition(":")[2] for name in (category, purse))
    plain = Restated(
        frame.format(f"{number:f}", last.payee or last.narration, *names) + f" on {entry.date}", entry
    )
    return Reading((Proposal(entry, chance, "precedent", restated=(plain,)),), tuple(findings))


def _with_named_payer(
    context: Context, last: Entry, text: str, predictions: Predictions
) -> tuple[list[str], bool]:
    """The precedent's accounts, but for a way of paying that the note names; and whether it names one."""
    day = predictions.passage.facts.date
    named = [
        name
        for name, account in context.books.accounts.items()
        if not context.is_category(name) and account.is_open(day)
        if any(
            not _unexplained(own, text)
            for own in (" ".join(words(name.rpartition(":")[2])), *account.aliases)
        )
    ]
    if not named and _has(text, "cash"):
        named = [name for name in context.open_on(day, Root.ASSETS) if _has(name.rpartition(":")[2], "cash")]
    accounts = [leg.account for leg in last.postings]
    if len(named) != 1:
        return accounts, False
    return [name if context.is_category(name) else named[0] for name in accounts], True


def _is_harmless(context: Context, text: str, unknown: list[str], habit: Precedent, is_told: bool) -> bool:
    """Beside a known payee, further words mostly name the goods, where the dangerous ones are listed."""
    if habit.named < _NAMED or not _KNOWN_SCRIPTS.fullmatch(text) or (_has(text, "means") and not is_told):
        return False
    rest = "".join(unknown) if _HAN.search(text) else " ".join(unknown)
    own = {leg.account for leg in habit.entry.postings}
    rivals = [name for name in context.books.accounts if name not in own]
    if any(not _unexplained(" ".join(words(name.rpartition(":")[2])), rest) for name in rivals):
        return False
    predictions = context.analyse(rest, habit.entry.date).predictions
    meant = set(context.named(predictions, filter(context.is_category, context.books.accounts)))
    meant |= {leg.account for found in predictions.history.precedents[:1] for leg in found.entry.postings}
    if meant := set(filter(context.is_category, meant)):
        return meant <= own
    # In Latin letters an unknown word may be of any language, and so escape the lists.
    return len(unknown) <= _FEW_WORDS and bool(_OTHER_SCRIPT.search(rest))
