"""What a language model is asked. The wording is in `data/prompt.toml`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from string import Template
from typing import Any

from beanproof.agent.llm.transcript import currency_of, date_of, facts_of
from beanproof.cache.tables import read_table
from beanproof.findings import Finding
from beanproof.guard.fit import grows_on
from beanproof.ledger.render import printable, render
from beanproof.models.chat import Json, Request
from beanproof.models.chat_settings import Settings
from beanproof.notes import Note
from beanproof.reading.reader import Reader
from beanproof.reading.tagging.catalogue import SIGNS
from beanproof.records import Account
from beanproof.text.figure import Unit

MOST_POSTINGS = 8
_MOST_PRECEDENTS = 3
_MOST_FINDINGS = 3
_MOST_QUOTED = 1200
_BYTES_A_TOKEN = 3
_SPLITTING = Unit.MONEY, Unit.NUMBER, Unit.PERCENT, Unit.FRACTION
_AMOUNT = "^[0-9(][0-9.+*/()-]{0,39}$"


def wording() -> dict[str, Any]:
    """Return the prompt's parts."""
    return read_table("agent", "prompt")


@dataclass(frozen=True, slots=True)
class Prompt:
    """A conversation about one note."""

    request: Request
    again: str

    def after(self, answer: str, findings: Sequence[Finding]) -> "Prompt":
        """Return the conversation with an answer, and what was wrong with it."""
        faults = dict.fromkeys(f"- {finding.message} {finding.hint}".strip() for finding in findings)
        told = "\n".join([wording()["parts"]["refused"], *list(faults)[:_MOST_FINDINGS], self.again])
        turns = ("assistant", answer[:_MOST_QUOTED] or "..."), ("user", told)
        return replace(self, request=replace(self.request, messages=(*self.request.messages, *turns)))


def prompt_for(note: Note, reader: Reader, settings: Settings, structured: bool = True) -> Prompt:
    """Ask for a note's entry within the model's budget, however large the chart is."""
    parts, form = wording()["parts"], wording()["structured" if structured else "plain"]
    question = _question(note, reader, structured)
    budget = settings.prompt_tokens - _tokens(form["rules"], form["example_note"], form["example_answer"])
    day = date_of(note, facts_of(note, reader))
    chart = [account for account in reader.books.accounts.values() if account.is_open(day)]
    # The stable part is cut to a share of the budget that no note changes, and leaves the rest to the note.
    stable = _within(map(_line, chart), budget * 3 // 4)
    if len(stable) < len(chart):
        chart.sort(key=lambda account: -reader.precedents.count(account.name))
        stable = _within(map(_line, chart), budget // 3)
    budget -= _tokens(*stable, question)
    listed, others = chart[: len(stable)], _likeliest(chart[len(stable) :], note, reader)
    precedents = _within(_precedents(note, reader), budget // 3 if others else budget)
    # A long note gets its likeliest accounts even if it has used up the budget.
    more = _within(map(_line, others), max(budget - _tokens(*precedents), 100))
    system = "\n".join([form["rules"], "", parts["accounts"], *sorted(stable)])
    user = [*_section(parts["more_accounts"], more), *_section(parts["precedents"], precedents), question]
    names = sorted(account.name for account in (*listed, *others[: len(more)]))
    served = bool(settings.base_url)
    most = MOST_POSTINGS if served else _most_postings(note, reader)
    schema = _schema(names, most, reasons=served) if structured else None
    example = ("user", form["example_note"]), ("assistant", form["example_answer"])
    messages = ("system", system), *example, ("user", "\n".join(user))
    request = Request(
        messages,
        schema,
        settings.max_tokens,
        reasoning_effort=settings.reasoning_effort,
        thinking_tokens=settings.thinking_tokens,
    )
    return Prompt(request, form["again"])


def gives_orders(text: str) -> bool:
    """Whether a note speaks to a model."""
    spaced = " ".join(re.findall(r"[^\W_]+", text.casefold()))
    return any(
        re.search(r"(?: \w+){0,3} ".join(rf"\b(?:{'|'.join(step.split())})\b" for step in phrase), spaced)
        for phrase in wording()["orders"]["phrases"]
    )


def _question(note: Note, reader: Reader, structured: bool) -> str:
    parts, facts, lines = wording()["parts"], facts_of(note, reader), []
    if not structured:
        setting = {"date": date_of(note, facts), "currency": currency_of(note, facts, (), reader)}
        lines.append(Template(parts["setting"]).substitute(setting))
    if row := note.row:
        grows = row.amount * SIGNS[grows_on(reader.books.accounts[row.account].root)] > 0
        said = {"account": row.account, "amount": f"{abs(row.amount):f}", "currency": row.currency}
        lines.append(Template(parts["row"]).substitute(said, change="up" if grows else "down"))
    # Quoted on one line, and without the marks that chat templates use, a note can't pass for another turn.
    quoted = json.dumps(printable(note.text).replace("<|", "< |"), ensure_ascii=False)
    return "\n".join([*lines, Template(parts["note"]).substitute(note=quoted)])


def _line(account: Account) -> str:
    hints = [*account.aliases, *(["pays by default"] if account.default else [])]
    return f"{account.name} ({printable(', '.join(hints))[:80]})" if hints else account.name


def _likeliest(accounts: list[Account], note: Note, reader: Reader) -> list[Account]:
    if not accounts:
        return []
    chances = reader.analyse(note.text, note.today).chances.max(axis=1) if note.text.strip() else None
    proposed = {leg.account for one in reader.read(note).proposals for leg in one.entry.postings}
    needed = proposed | ({note.row.account} if note.row else set())
    return sorted(
        accounts,
        key=lambda account: (
            account.name not in needed,
            0.0 if chances is None else -float(chances[reader.chart.index[account.name]]),
        ),
    )


def _precedents(note: Note, reader: Reader) -> Iterator[str]:
    for precedent in reader.precedents.like(note.text, note.today, _MOST_PRECEDENTS):
        if len(precedent.entry.postings) <= MOST_POSTINGS:
            yield render(precedent.entry).rstrip().replace("<|", "< |")


def _section(heading: str, lines: Sequence[str]) -> list[str]:
    return [heading, *lines, ""] if lines else []


def _tokens(*texts: str) -> int:
    return sum(len(text.encode()) // _BYTES_A_TOKEN + 1 for text in texts)


def _within(lines: Iterable[str], budget: int) -> list[str]:
    kept = []
    for line in lines:
        if (budget := budget - _tokens(line)) < 0:
            break
        kept.append(line)
    return kept


def _most_postings(note: Note, reader: Reader) -> int:
    """A small model lists accounts until it is stopped. Each figure allows two, or a precedent its own."""
    figures = sum(figure.unit in _SPLITTING for figure in facts_of(note, reader).figures)
    before = [len(found.entry.postings) for found in reader.precedents.like(note.text, note.today)]
    return max(2, min(2 * figures, MOST_POSTINGS), *(count for count in before if count <= MOST_POSTINGS))


def _schema(accounts: Sequence[str], most: int, reasons: bool) -> Json:
    """A model on a server may reason first. For an embedded one that would take most of the time."""
    posting = _record(
        account={"type": "string", "enum": list(accounts)},
        change={"type": "string", "enum": ["up", "down"]},
        amount={"type": "string", "pattern": _AMOUNT},
    )
    several = {"type": "array", "items": posting, "minItems": 2, "maxItems": most}
    postings = {"anyOf": [several, {"type": "null"}]}
    reasoning = {"type": "string", "description": "One or two sentences."}
    return _record(reasoning=reasoning, postings=postings) if reasons else _record(postings=postings)


def _record(**fields: Json) -> Json:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
