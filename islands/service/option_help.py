"""Reading the fields of the options classes, for the flags, the reference and the public docstrings.

Nothing here imports pydantic, so `islands --help` does not wait for it.
"""

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

_TYPE_NAMES = {int: "int", float: "float", str: "str", bool: "bool", tuple: "list"}
_AFTER_PARAMETERS = re.compile(r"(?=\n\n(?:Attributes|Returns|Raises|Examples)\n-+\n)|\Z")


def value_forms(annotation: Any) -> Iterator[Any]:
    """The types and the fixed words that a value of this annotation may be, apart from None."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        yield from parts
    elif origin in (Annotated, Union, UnionType):
        for part in parts[:1] if origin is Annotated else parts:
            yield from value_forms(part)
    elif annotation is not NoneType:
        yield origin or annotation


def flattened(fields: Mapping[str, "FieldInfo"]) -> Iterator[tuple[str, "FieldInfo", bool]]:
    """Each key with its field and whether it holds a value. A table, such as `read`, is followed by its own keys."""
    for key, field in fields.items():
        tables = [form for form in value_forms(field.annotation) if hasattr(form, "model_fields")]
        yield key, field, not tables
        for table in tables:
            yield from flattened({f"{key}.{name}": inner for name, inner in table.model_fields.items()})


def plain_default(field: "FieldInfo") -> bool | int | float | str | None:
    """The field's default, or None if that is an empty list, mapping or table."""
    return field.default if isinstance(field.default, bool | int | float | str) else None


def parameter_entry(name: str, field: "FieldInfo", default: Any, paragraphs: Iterable[str] = ()) -> str:
    """One entry of a numpydoc section. `default` is the signature's, and `paragraphs` replace the description."""
    forms = list(value_forms(field.annotation))
    words = [repr(form) for form in forms if isinstance(form, str)]
    kinds = [f"{{{', '.join(words)}}}"] * bool(words)
    kinds += [_TYPE_NAMES.get(form, "dict") for form in forms if not isinstance(form, str)]
    unset = f" None means {field.default!r}." if default is None and plain_default(field) is not None else ""
    lines = [
        textwrap.fill(paragraph, 100, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
        for paragraph in list(paragraphs) or [f"{field.description}{unset}"]
    ]
    return "\n".join([f"{name} : {' or '.join(kinds)}, default={default!r}", *lines])


def add_parameters(documented: Any, entries: Iterable[str], heading: str = "Parameters") -> None:
    """Put a numpydoc section into the docstring of a class or function, before its attributes or its result."""
    before, after = _AFTER_PARAMETERS.split(inspect.cleandoc(documented.__doc__ or ""), maxsplit=1)
    documented.__doc__ = "\n".join([before, "", heading, "-" * len(heading), *entries]) + after
