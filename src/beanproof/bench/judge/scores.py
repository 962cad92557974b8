"""What a model caught, beside what the grader catches."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from beanproof.bench.chats import Turn
from beanproof.bench.items import Grade, ScenarioClass, TransactionClass
from beanproof.bench.judge.pairs import SOUND, KnownPair, Opinion, read_opinion
from beanproof.bench.report.formats import table_fields
from beanproof.bench.report.statistics import share
from beanproof.bench.report.table import Cell, Table

FORMAT = 1
_GROUPS = {
    "absurd scenarios caught": "absurd-scenario",
    "absurd entries caught": "absurd-entry",
    "false alarms": SOUND,
}


@dataclass(frozen=True, slots=True)
class Judged:
    """A pair, the model's reply and the grader's classes."""

    known: KnownPair
    turn: Turn
    grade: Grade

    @property
    def opinion(self) -> Opinion:
        return Opinion(self.turn.fault) if self.turn.fault else read_opinion(self.turn.reply)

    @property
    def scenario_fails(self) -> bool:
        return self.grade.scenario_class is not ScenarioClass.CORRECT

    @property
    def entry_fails(self) -> bool:
        return self.grade.transaction_class is not TransactionClass.CORRECT_COMPILES


def tables(model: str, pairs: Sequence[Judged]) -> list[Table]:
    judges: list[tuple[str, Callable[[Judged], bool | None]]] = [
        (model, lambda pair: {Opinion.ABSURD: True, Opinion.SOUND: False}.get(pair.opinion)),
        ("grader, on the scenario", lambda pair: pair.scenario_fails),
        ("grader, on the entry", lambda pair: pair.entry_fails),
        ("grader, on either", lambda pair: pair.scenario_fails or pair.entry_fails),
    ]
    rows: list[list[Cell]] = []
    for name, objects in judges:
        answers = [(pair.known, answer) for pair in pairs if (answer := objects(pair)) is not None]
        shares = (
            share((e.item.id, hit) for e, hit in answers if e.kind == kind) for kind in _GROUPS.values()
        )
        rows.append([name, *shares])
    note = "The pairs are model-written and model-labelled. The model is scored only where it gave a verdict."
    found = Counter((pair.known.kind, pair.opinion) for pair in pairs)
    replies: list[list[Cell]] = [
        [kind, *(found[kind, said] for said in Opinion)] for kind in _GROUPS.values()
    ]
    return [
        Table("caught", "What each judge catches", ["judge", *_GROUPS], rows, note),
        Table("replies", f"The replies of {model}", ["pairs", *map(str, Opinion)], replies),
    ]


def judged_fields(model: str, pairs: Sequence[Judged]) -> dict[str, object]:
    """Return the tables and every reply as a JSON object."""
    rows = [
        {
            "id": pair.known.item.id,
            "kind": pair.known.kind,
            "scenario": pair.known.item.scenario,
            "flaw": pair.known.flaw,
            "opinion": pair.opinion,
            "reply": pair.turn.reply,
            "error": pair.turn.error,
            "input_tokens": pair.turn.input_tokens,
            "output_tokens": pair.turn.output_tokens,
            "scenario_class": pair.grade.scenario_class,
            "scenario_reason": pair.grade.scenario_reason,
            "transaction_class": pair.grade.transaction_class,
            "transaction_reason": pair.grade.transaction_reason,
        }
        for pair in pairs
    ]
    return {"format": FORMAT, "model": model, "tables": table_fields(tables(model, pairs)), "pairs": rows}
