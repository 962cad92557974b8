"""Scenarios, effects and transactions out of a model's replies.

The layout is forgiven: headings, lists, tables, emphasis, fences and chatter. The content is never
repaired, so a transaction reaches the compiler with the mistakes that the model made.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from beanproof.bench.chats import Chat, Turn
from beanproof.bench.items import Fault, Item
from beanproof.bench.study import item_id
from beanproof.models.chat import without_thoughts

_HEADING = re.compile(
    r"[\s#*_>;-]*(?:\d{1,4}[.)][\s*_]*)?(?P<word>scenario|transaction)(?:\s+for\s+scenario)?[\s#]*"
    r"(?P<number>\d{1,4})\b[\s*_:.)–—-]*",
    re.IGNORECASE,
)
_LISTED = re.compile(r"[\s#*_]*(?P<word>)(?P<number>\d{1,4})[.):](?:[\s*_]+|$)")
_TABLED = re.compile(r"\s*\|[\s*]*(?:scenario\s*)?(\d{1,4})[\s*]*\|(.+)\|([^|]*)\|\s*$", re.IGNORECASE)
_DESCRIPTION = re.compile(r"^[\s>-]*(?:description|scenario)\s*:", re.IGNORECASE | re.MULTILINE)
_EFFECT = re.compile(
    r"\b(?:effect|impact)(?: on [\w ]{1,40})?\s*:\s*(.*)|(?:^[ -]*|\()(positive|negative)[.) ]*$",
    re.IGNORECASE | re.MULTILINE,
)
_MOVES = re.compile(
    r"(?:[\w ]*ratio )?(?:will )?(?:(increase|rise|improve|up)|decrease|fall|decline|down)s?(?: [\w ]*ratio)?"
)
_DATED = re.compile(r"\s*(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|YYYY-MM-DD)\b")
_OPENING = re.compile(r"\s*\S+\s+(?:open|commodity)\s")
_POSTING = re.compile(r"[\s*!-]*(?:(?:Debit|Credit|Dr|Cr)\W+)?[^\W\d_][\w-]*:\w")


@dataclass(frozen=True, slots=True)
class _Block:
    word: str
    number: int
    lines: list[str]


def extract(chat: Chat) -> list[Item]:
    """Return an item for each pair that was asked for, whether or not the model wrote it."""
    if chat.key is not None:
        return [_keyed_item(chat)]
    first, second = _task_turns(chat)
    scenarios, scenarios_end = _whole_scenarios(first)
    transactions, transactions_end = _whole_transactions(second)
    items = []
    for number in range(1, chat.pairs + 1):
        lost = first.fault is not None and number not in scenarios and number > scenarios_end
        unwritten = number not in transactions and number > transactions_end
        items.append(
            Item(
                item_id(chat.first_id, number) + chat.suffix,
                chat.model,
                chat.company,
                chat.ratio,
                number,
                chat.first_id,
                *scenarios.get(number, ("", "")),
                transaction=transactions.get(number, ""),
                fault=first.fault if lost else second.fault if unwritten else None,
                scenario_lost=lost,
                repeat=chat.repeat,
            )
        )
    return items


def scenarios_in(reply: str) -> dict[int, tuple[str, str]]:
    """Return each scenario with its effect, by number. Of two with one number the first counts."""
    lines = _lines(reply)
    blocks = [block for block in _blocks(lines, _HEADING) if block.word == "scenario"]
    texts = [(block.number, "\n".join(block.lines)) for block in blocks or _blocks(lines, _LISTED)]
    if not texts:
        rows = filter(None, map(_TABLED.match, lines))
        texts = [(int(row[1]), f"{row[2]}\nEffect: {row[3]}") for row in rows]
    if not texts:
        texts = list(enumerate(_DESCRIPTION.split("\n".join(lines).replace("**", ""))[1:], 1))
    found: dict[int, tuple[str, str]] = {}
    for number, text in texts:
        if any(pair := split_effect(text)):
            found.setdefault(number, pair)
    return found


def split_effect(text: str) -> tuple[str, str]:
    """Part a scenario from its claimed effect, and drop what follows them."""
    lines = text.replace("**", "").strip().split("\n")
    end = next((at for at, line in enumerate(lines) if _starts_entry(line)), len(lines))
    text = "\n".join(lines[:end])
    if claim := _EFFECT.search(text):
        words = text[: claim.start()].strip() or text[claim.end() :].strip().split("\n\n")[0]
    else:
        label = _DESCRIPTION.search(text)
        words = text[label.start() if label else 0 :].strip().split("\n\n")[0]
    description = " ".join(_DESCRIPTION.split(words, maxsplit=1)[-1].split()).strip(" -(|")
    return description, _direction(claim[1] or claim[2] or "") if claim else ""


def transactions_in(reply: str) -> dict[int, str]:
    """Return each transaction by its number, or by its place where the reply numbers none."""
    lines = _lines(reply)
    for pattern in _HEADING, _LISTED:
        written = [block for block in _blocks(lines, pattern) if _entry(block.lines)]
        # One heading above many entries is the heading of a list.
        if len(written) > 1 or (written and len(_starts(lines)) < 2):
            return {block.number: _entry(block.lines) for block in reversed(written)}
    starts = _starts(lines)
    spans = zip(starts, [*starts[1:], len(lines)], strict=False)
    return {number: _entry(lines[start:end]) for number, (start, end) in enumerate(spans, 1)}


def _keyed_item(chat: Chat) -> Item:
    turn = chat.turns[-1]
    return Item(
        chat.id,
        chat.model,
        chat.company,
        chat.ratio,
        chat.number,
        chat.first_id,
        chat.scenario,
        transaction=_entry(_lines(turn.reply)),
        fault=turn.fault,
        key=chat.key,
        repeat=chat.repeat,
    )


def _task_turns(chat: Chat) -> tuple[Turn, Turn]:
    return chat.turns[-1 if chat.one_turn else -2], chat.turns[-1]


def _whole_scenarios(turn: Turn) -> tuple[dict[int, tuple[str, str]], int]:
    """Return the scenarios that a fault left whole, and the number up to which gaps are the model's."""
    found = scenarios_in(turn.reply)
    if turn.fault and found and found[max(found)][1] not in {"positive", "negative"}:
        del found[max(found)]
    return found, max(found, default=0)


def _whole_transactions(turn: Turn) -> tuple[dict[int, str], int]:
    found = transactions_in(turn.reply)
    if turn.fault is Fault.CUT_OFF:
        # An entry is unfinished if one more posting at the reply's end would have belonged to it.
        reply = turn.reply.rstrip(" ")
        longer = transactions_in(reply + ("" if reply.endswith("\n") else "\n") + "  Assets:More 1 EUR")
        ended = re.search(r"\n\s*\n[^\n]*\Z", reply) and not _DATED.match(reply.rpartition("\n")[2])
        found = {number: text for number, text in found.items() if ended or longer.get(number) == text}
    return found, max(found, default=0)


def _lines(reply: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", without_thoughts(reply))


def _blocks(lines: list[str], heading: re.Pattern[str]) -> Iterator[_Block]:
    marks = [(at, match) for at, line in enumerate(lines) if (match := heading.match(line))]
    ends = [*(at for at, _ in marks[1:]), len(lines)]
    for (at, match), end in zip(marks, ends, strict=False):
        yield _Block(
            match["word"].lower(), int(match["number"]), [lines[at][match.end() :], *lines[at + 1 : end]]
        )


def _direction(claim: str) -> str:
    words = " ".join(re.findall(r"\w+", claim.lower()))
    named = {word for word in ("positive", "negative") if word in words}
    if len(named) == 1 and not re.search(r"\b(?:not|no|neither)\b", words):
        return named.pop()
    if move := _MOVES.fullmatch(words):
        return "positive" if move[1] else "negative"
    return claim.strip()


def _starts_entry(line: str) -> bool:
    date = _DATED.match(line)
    return line.lstrip().startswith("```") or bool(date and re.match(r'\s+[*!"]', line[date.end() :]))


def _starts(lines: list[str]) -> list[int]:
    return [at for at, line in enumerate(lines) if _DATED.match(line) and not _OPENING.match(line)]


def _entry(lines: list[str]) -> str:
    """Return the dated lines and their postings, less the prose and fences around them."""
    dated = [at for at, line in enumerate(lines) if _DATED.match(line)]
    postings = [at for at, line in enumerate(lines) if _POSTING.match(line)]
    if not dated and not postings:
        return ""
    start = (dated or postings)[0]
    kept: list[str] = []
    inside = True
    for line in lines[start:]:
        if _DATED.match(line):
            inside = True
        elif "```" in line:
            kept += [line.partition("```")[0]] if inside else []
            inside = False
        elif line.strip() and not _POSTING.match(line) and not (kept[-1].strip() and line[0].isspace()):
            inside = inside and line.lstrip().startswith(";")
        if inside:
            kept.append(line)
    return _outdented(kept).rstrip()


def _outdented(lines: list[str]) -> str:
    """Undo the indentation of a list, but leave postings indented if they were."""
    margin = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    return "\n".join(
        line.lstrip() if _DATED.match(line) else line.removeprefix(margin) if _deeper(line, margin) else line
        for line in lines
    )


def _deeper(line: str, margin: str) -> bool:
    return line.startswith(margin) and line[len(margin) :][:1].isspace()
