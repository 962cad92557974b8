"""The named arrays of an ONNX file. The `onnx` package takes longer to import than a note takes to read."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Field numbers and element types, from onnx.proto.
_GRAPH, _INITIALIZER = 7, 5
_DIMS, _TYPE, _FLOATS, _NAME, _RAW = 1, 2, 4, 8, 9
_ELEMENTS = {1: "<f4", 2: "u1", 3: "i1"}
_NUMBER, _BYTES = 0, 2


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """Return the file's arrays of floats and bytes, in its order. They are read-only views of the file."""
    arrays = {}
    graph = dict(_fields(np.memmap(path, mode="r").data))[_GRAPH]
    for tensor in (value for number, value in _fields(graph) if number == _INITIALIZER):
        fields = list(_fields(tensor))
        last, shape = dict(fields), [value for number, value in fields if number == _DIMS]
        if last[_TYPE] in _ELEMENTS and (stored := last.get(_RAW) or last.get(_FLOATS)):
            arrays[str(last[_NAME], "utf-8")] = np.frombuffer(stored, _ELEMENTS[last[_TYPE]]).reshape(shape)
    return arrays


def _fields(message: memoryview) -> Iterator[tuple[int, Any]]:
    """Yield the number and the value of each field of a protocol buffer."""
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        value, at = _varint(message, at)
        if key & 7 == _NUMBER:
            yield key >> 3, value
        elif key & 7 == _BYTES:
            yield key >> 3, message[at : at + value]
            at += value
        else:
            raise ValueError("it is no ONNX file")


def _varint(message: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while message[at] & 0x80:
        value |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1
