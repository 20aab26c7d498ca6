"""The errors and warnings that users can act on, and the wording that their messages share."""

import re
import reprlib
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from itertools import takewhile
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Checked = TypeVar("Checked", bound="BaseModel")
_UNION_MEMBER = re.compile(r"(literal|dict|tuple)\[|constrained-")


class InputError(ValueError):
    """Something is wrong with a table, a job or a stored file. The message says what to do."""


class UnusualValuesWarning(UserWarning):
    """A table to predict holds values that are unseen, unreadable or far outside the training range."""


class Inexpressible(InputError):
    """A format cannot express part of a model.

    The message completes the sentence "The format cannot hold this model: ".
    """


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`. It suggests the closest name, or else lists them."""
    names = {other.casefold(): other for other in known}
    if near := get_close_matches(name.casefold(), names, n=1):
        return InputError(f"There is no {what} {name!r}. Did you mean {names[near[0]]!r}?")
    listed = ", ".join(repr(other) for other in list(names.values())[:20])
    return InputError(f"There is no {what} {name!r}. Choose from {listed}{', ...' * (len(names) > 20)}.")


def problems(error: "ValidationError") -> list[str]:
    """One phrase for each problem that pydantic found, led by the field's name."""
    phrases: dict[tuple[str, ...], str] = {}
    for found in error.errors():
        place, phrase = tuple(map(str, found["loc"])), found["msg"].removeprefix("Value error, ")
        if phrase.startswith("Input should") and isinstance(found["input"], str | int | float):
            phrase = f"{phrase.partition(', unable to')[0]}, not {reprlib.repr(found['input'])}"
        # If a value fits no member of a field's union type, pydantic reports each member. That is one problem.
        field = tuple(takewhile(lambda part: not _UNION_MEMBER.match(part), place))
        phrases[field] = (
            f"{phrases[field]}; or {phrase[0].lower()}{phrase[1:]}" if field in phrases else phrase
        )
    return [": ".join(filter(None, [".".join(field), phrase])) for field, phrase in phrases.items()]


def checked(
    kind: type[Checked], options: Mapping[str, Any], make: Callable[..., Any] | None = None
) -> Checked:
    """Validate options with the pydantic model `kind`, or with `make` if it is given.

    An option that is None counts as unset. One `InputError` lists every problem.
    """
    from pydantic import ValidationError

    given, known = {name: value for name, value in options.items() if value is not None}, kind.model_fields
    found = [str(unknown("option", name, known)) for name in given if name not in known]
    try:
        valid = (make or kind)(**{name: value for name, value in given.items() if name in known})
    except ValidationError as error:
        found += problems(error)
    if found:
        raise InputError(
            found[0] if len(found) == 1 else f"There are {len(found)} problems:\n- " + "\n- ".join(found)
        )
    return valid
