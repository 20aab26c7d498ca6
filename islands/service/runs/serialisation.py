"""Dataclasses, named tuples and arrays as plain values for msgpack, and back again.

Our type hints decide what gets built, and the stored values never do, so reading runs no code.
"""

import dataclasses
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
import zstandard

_SCALARS = (NoneType, bool, int, float, str, bytes)


def to_plain(value: Any) -> Any:
    kind: type = type(value)
    if kind in _SCALARS:
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        # Most genes are 0.
        return [value.dtype.str, value.shape, zstandard.compress(value.tobytes(), level=-1)]
    if fields := _fields(kind):
        return {name: to_plain(getattr(value, name)) for name in fields}
    if isinstance(value, Mapping):
        return [[to_plain(key), to_plain(item)] for key, item in value.items()]
    return [to_plain(item) for item in value]


def from_plain(hint: Any, value: Any) -> Any:
    """Build an object of the type `hint` from plain values. Raises TypeError or ValueError if they do not fit it."""
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        if value is None and NoneType in parts:
            return None
        return from_plain(type(value) if type(value) in parts else parts[0], value)
    if kind is np.ndarray:
        dtype, shape, content = value
        try:
            return np.frombuffer(zstandard.decompress(content), dtype).reshape(shape).copy()
        except zstandard.ZstdError:
            raise ValueError("it has a damaged array") from None
    if fields := _fields(kind):
        if set(value) != set(fields):
            raise TypeError(f"its {kind.__name__} has other fields")
        return kind(**{name: from_plain(field, value[name]) for name, field in fields.items()})
    if kind is dict:
        return {from_plain(parts[0], key): from_plain(parts[1], item) for key, item in value}
    if kind is tuple and Ellipsis not in parts:
        return tuple(from_plain(part, item) for part, item in zip(parts, value, strict=True))
    if kind in (list, tuple, set, frozenset):
        return kind(from_plain(parts[0], item) for item in value)
    if not isinstance(value, _SCALARS):
        raise TypeError(f"it has a {type(value).__name__} in place of {hint}")
    return value


@cache
def _fields(kind: type) -> dict[str, Any]:
    """The type hints of a dataclass's or a named tuple's fields. Any other class has none."""
    return get_type_hints(kind) if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields") else {}
