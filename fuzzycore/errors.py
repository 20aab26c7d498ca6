"""The error that users can mend, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """Something is wrong with a table, a job or a stored file. The message says what to do."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one if any is near."""
    names = {other.casefold(): other for other in known}
    if near := get_close_matches(name.casefold(), names, n=1):
        return InputError(f"There is no {what} {name!r}. Did you mean {names[near[0]]!r}?")
    listed = ", ".join(repr(other) for other in list(names.values())[:20])
    return InputError(f"There is no {what} {name!r}. Choose from {listed}{', ...' * (len(names) > 20)}.")


def problems(error: "ValidationError") -> list[str]:
    """One phrase for each problem that pydantic found, led by the field's name."""
    return [
        ": ".join(
            filter(None, [".".join(map(str, found["loc"])), found["msg"].removeprefix("Value error, ")])
        )
        for found in error.errors()
    ]
