"""Typed records as JSON and raw arrays. The types come from our code, so stored bytes can run nothing."""

import datetime
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import is_dataclass
from decimal import Decimal
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

_Step = Callable[[Any, Any], Any]
"""Converts a value. Its second argument is the block of bytes that holds the arrays."""

_ALIGNMENT = 16


class _Form(NamedTuple):
    pack: _Step
    unpack: _Step


_PLAIN = _Form(lambda value, _: value, lambda value, _: value)


def pack(record: object) -> bytes:
    """Return a dataclass or a named tuple as a line of JSON, followed by its arrays."""
    block = bytearray()
    kind: Any = type(record)
    line = json.dumps(_form(kind).pack(record, block), separators=(",", ":")).encode()
    return line + b" " * (-(len(line) + 1) % _ALIGNMENT) + b"\n" + block


def unpack(kind: type[T], packed: bytes) -> T:
    """Read what `pack` gave. The arrays are read-only."""
    end = packed.index(b"\n")
    record: T = _form(kind).unpack(json.loads(packed[:end]), memoryview(packed)[end + 1 :])  # type: ignore[arg-type]
    return record


@cache
def _form(kind: Any) -> _Form:
    origin, arguments = get_origin(kind) or kind, get_args(kind)
    if _is_json(kind):
        return _PLAIN
    if kind is Decimal:
        return _Form(lambda number, _: str(number), lambda text, _: Decimal(text))
    if kind is datetime.date:
        return _Form(lambda day, _: day.toordinal(), lambda day, _: datetime.date.fromordinal(day))
    if origin is UnionType:
        (present,) = (_form(argument) for argument in arguments if argument is not NoneType)
        return _Form(*map(_unless_none, present))
    if NDArray is origin or np.ndarray is origin:
        return _Form(_pack_array, _unpack_array)
    if issubclass(origin, Enum):
        return _Form(lambda member, _: member.value, lambda value, _: origin(value))
    if is_dataclass(origin) or hasattr(origin, "_fields"):
        return _record(origin)
    if issubclass(origin, Mapping):
        pairs = _many(list, _row(arguments if origin is not Counter else (*arguments, int)))
        make = Counter if origin is Counter else dict
        return _Form(
            lambda mapping, block: pairs.pack(mapping.items(), block),
            lambda items, block: make(dict(pairs.unpack(items, block))),
        )
    if origin is tuple and ... not in arguments:
        return _row(arguments)
    return _many(origin if origin in (tuple, set, frozenset) else list, _form(arguments[0]))


def _is_json(kind: Any) -> bool:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is list or (origin is dict and arguments[0] is str):
        return _is_json(arguments[-1])
    return kind in (str, int, bool, float)


def _unless_none(step: _Step) -> _Step:
    return lambda value, block: None if value is None else step(value, block)


def _many(make: Any, item: _Form) -> _Form:
    if item is _PLAIN:
        return _Form(lambda items, _: list(items), lambda items, _: make(items))
    return _Form(
        lambda items, block: [item.pack(each, block) for each in items],
        lambda items, block: make([item.unpack(each, block) for each in items]),
    )


def _row(kinds: tuple[Any, ...]) -> _Form:
    forms = [_form(kind) for kind in kinds]
    if all(form is _PLAIN for form in forms):
        return _many(tuple, _PLAIN)

    def step(steps: Iterable[_Step], make: Any) -> _Step:
        changing = [(at, each) for at, each in enumerate(steps) if each not in _PLAIN]

        def convert(row: Any, block: Any) -> Any:
            cells = list(row)
            for at, each in changing:
                cells[at] = each(cells[at], block)
            return make(cells)

        return convert

    packs, unpacks = zip(*forms, strict=True)
    return _Form(step(packs, list), step(unpacks, tuple))


def _record(kind: Any) -> _Form:
    hints = get_type_hints(kind)
    row = _row(tuple(hints.values()))
    return _Form(
        lambda record, block: row.pack([getattr(record, name) for name in hints], block),
        lambda cells, block: kind(*row.unpack(cells, block)),
    )


def _pack_array(array: Any, block: bytearray) -> list[object]:
    start = len(block)
    block += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
    return [array.dtype.str, array.shape, array.size, start]


def _unpack_array(place: list[Any], block: memoryview) -> Any:
    dtype, shape, size, start = place
    return np.frombuffer(block, dtype, size, start).reshape(shape)
