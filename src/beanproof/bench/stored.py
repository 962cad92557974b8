"""The benchmark's records as JSON objects, and back."""

from collections.abc import Callable
from dataclasses import asdict
from decimal import Decimal
from typing import Any, TypeVar

from beanproof.bench.chats import Chat, Turn
from beanproof.bench.items import Fault, Grade, Item, Key, Label, ScenarioClass, TransactionClass

T = TypeVar("T")
Fields = dict[str, Any]


def store(record: Item | Grade | Label | Chat | Turn) -> Fields:
    """Return a record's fields. Amounts become strings, which keep their digits."""
    fields = asdict(record)
    if (key := fields.get("key")) and key["postings"] is not None:
        key["postings"] = [[account, str(amount)] for account, amount in key["postings"]]
    return fields


def restore_item(fields: Fields) -> Item:
    return Item(**_with(fields, fault=_maybe(Fault, fields["fault"]), key=_maybe(_key, fields["key"])))


def restore_grade(fields: Fields) -> Grade:
    return Grade(**fields | _classes(fields))


def restore_label(fields: Fields) -> Label:
    return Label(**fields | _classes(fields))


def restore_turn(fields: Fields) -> Turn:
    return Turn(**_with(fields, fault=_maybe(Fault, fields["fault"])))


def restore_chat(fields: Fields) -> Chat:
    turns = tuple(map(restore_turn, fields["turns"]))
    return Chat(**_with(fields, turns=turns, key=_maybe(_key, fields["key"])))


def _with(fields: Fields, **restored: Any) -> Fields:
    return fields | restored


def _maybe(restore: Callable[[Any], T], value: object) -> T | None:
    return None if value is None else restore(value)


def _key(fields: Fields) -> Key:
    rows = fields["postings"]
    postings = None if rows is None else tuple((account, Decimal(amount)) for account, amount in rows)
    return Key(postings, fields["currency"], tuple(fields["tags"]))


def _classes(fields: Fields) -> Fields:
    return {
        "scenario_class": _maybe(ScenarioClass, fields["scenario_class"]),
        "transaction_class": _maybe(TransactionClass, fields["transaction_class"]),
    }
