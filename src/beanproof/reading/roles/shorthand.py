"""Notes that are no sentences, put as the ranker's examples would put them: alerts, arrows and braces."""

import re
from collections.abc import Iterator, Sequence

from beanproof.reading.roles.accounts import Named
from beanproof.reading.roles.labels import Kind, Role
from beanproof.reading.roles.spans import Edit, Marked, edited

_ARROW = re.compile(r"(?<![<>=-])(?:[-=]*>+|→|(<[-=]*|←))")
_BRACES = re.compile(r"(\{\{?)\s*([0-9][0-9.,]* ?[A-Z]{3})\s*\}\}?")
_LEADS = ("from", "to", "into", "towards")
_SENTENCES = {
    Kind.SPENT: "{amount} {payee:at} {item:for} {accounts:paid with}",
    Kind.RECEIVED: "received {amount} {item:} {payee:from} {accounts:into}",
    Kind.REFUND: "refund of {amount} {item:for} {payee:from} {accounts:back to}",
}


class _Part(str):
    """Words that bring their preposition with them, or are left out with it."""

    def __format__(self, lead: str) -> str:
        return f"{lead} {self!s}" if self else ""


def cost_edits(marked: Marked) -> Iterator[Edit]:
    """`10 GLD {100 USD}` is a purchase at that price; in double braces stands the whole cost."""
    for found in _BRACES.finditer(marked.text):
        if marked.facts.figures and not marked.text[: marked.facts.figures[0].start].strip(" -"):
            is_sale = marked.text.lstrip().startswith("-")
            yield Edit(
                0, is_sale + len(marked.text) - len(marked.text.lstrip()), "sold" if is_sale else "bought"
            )
        is_lot = "@" in marked.text[found.end() :]
        yield Edit(
            *found.span(), f"{'bought at' if is_lot else 'at' if found[1] == '{' else 'for'} {found[2]}"
        )


def transfer(marked: Marked, named: Sequence[Named], edits: list[Edit]) -> str | None:
    """Restate `502 checking > 500 savings + bank fee`. The money flows along the arrow."""
    arrows, amounts = list(_ARROW.finditer(marked.text)), marked.figures(Role.AMOUNT)
    if (
        len(arrows) != 1
        or len(named) != 2
        or not named[0].span.end <= arrows[0].start() < named[1].span.start
    ):
        return None
    if not 1 <= len(amounts) <= 2 or len({figure.currency for figure in amounts} - {""}) > 1:
        return None
    way = -1 if arrows[0][1] else 1
    source, target = (each.spelling or each.span.text for each in named[::way])
    items = " ".join(span.text for span in marked.having(Role.ITEM))
    first, last = (amounts[0], amounts[-1])[::way]
    if first is last:
        moved = f"moved {marked.written(first)} from {source} to {target} {_Part(items):for}"
    elif amounts[0].end <= arrows[0].start() < amounts[1].start and first.value >= last.value:
        moved = f"moved {marked.written(last)} from {source} to {target}"
        moved += f" and paid a {first.value - last.value:f} {items or 'fee'}" * (first.value > last.value)
    else:
        return None
    return _dated(moved, marked, edits)


def alert(marked: Marked, named: Sequence[Named], edits: list[Edit]) -> str | None:
    """Restate a bank's message without its balances, references and footer."""
    kind = max(marked.tags.kinds, key=marked.tags.kinds.__getitem__)
    amounts = marked.having(Role.AMOUNT)
    if not marked.tags.is_alert or not amounts:
        return None
    accounts = [each for each in named if each.accounts]
    if any(each.span.role is Role.CARD for each in accounts):
        # The bank's name only repeats what the digits say.
        cards = [each.accounts for each in accounts if each.span.role is Role.CARD]
        accounts = [e for e in accounts if e.span.role is Role.CARD or not any(e.accounts & c for c in cards)]
    if len(amounts) == 1 and (ends := _ends(marked, accounts)):
        source, target = (each.spelling or each.span.text for each in ends)
        return _dated(f"moved {amounts[0].text} from {source} to {target}", marked, edits)
    if kind not in _SENTENCES or len({each.accounts for each in accounts}) > 1 or len(amounts) > 1:
        last = max(
            span.end for span in marked.having(Role.AMOUNT, Role.CARD, Role.PAYEE, Role.DATE, Role.ITEM)
        )
        last = max([last, *(each.span.end for each in accounts)])
        rest = [Edit(s.start, s.end) for s in marked.having(Role.STATEMENT, Role.ASIDE, Role.REFERENCE)]
        return edited(marked.text, [*rest, *edits], 0, last)
    parts = {
        "amount": amounts[0].text,
        "payee": " ".join(
            word
            for span in marked.having(Role.PAYEE, Role.PERSON)[:1]
            for word in span.text.replace("*", " ").split()
            if sum(map(str.isalpha, word)) > len(word) / 2
        ),
        "item": " ".join(span.text for span in marked.having(Role.ITEM)),
        "accounts": " ".join(each.spelling or each.span.text for each in accounts[:1]),
    }
    sentence = _SENTENCES[kind].format(**{name: _Part(text) for name, text in parts.items()})
    return _dated(sentence, marked, edits)


def _ends(marked: Marked, accounts: Sequence[Named]) -> tuple[Named, Named] | None:
    """The source and the target, where a message names two of the owner's accounts and says "from" once."""
    distinct = list({each.accounts: each for each in accounts}.values())
    if len(distinct) != 2 or distinct[0].accounts & distinct[1].accounts:
        return None
    sources, start = [], 0
    for each in sorted(distinct, key=lambda each: each.span.start):
        leads = [word for word in marked.text[start : each.span.start].lower().split() if word in _LEADS]
        sources += [each] * (leads[-1:] == ["from"])
        start = each.span.end
    return (sources[0], distinct[distinct[0] is sources[0]]) if len(sources) == 1 else None


def _dated(sentence: str, marked: Marked, edits: list[Edit]) -> str:
    """A comma parts the day from the sentence, whose words might make it another event's."""
    days = [f"on {edited(marked.text, edits, span.start, span.end)}" for span in marked.having(Role.DATE)]
    marks = [*(f"#{tag}" for tag in marked.facts.tags), *(f"^{link}" for link in marked.facts.links)]
    return " ".join([sentence + "," * bool(days), *(day.replace("on on ", "on ") for day in days), *marks])
