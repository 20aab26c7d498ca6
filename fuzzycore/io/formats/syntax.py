"""What the readers of all formats share: errors that give the line, numbers, and names from a fixed list."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from fuzzycore.errors import Inexpressible, InputError

Meaning = TypeVar("Meaning")


@dataclass
class Block:
    """A variable or a block of rules, as it stands in the file from `line` on."""

    line: int
    kind: str
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    # Declarations, terms or rules, each with its line number.
    entries: list[tuple[int, str]] = field(default_factory=list)


class LineError(InputError):
    """An error whose message already starts with its line number."""


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Put the line number in front of any `InputError` that the block raises."""
    try:
        yield
    except LineError:
        raise
    except InputError as error:
        raise LineError(f"line {line}: {error}") from None


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def expected(what: str, found: str) -> InputError:
    return InputError(f"Expected {what}, but found {shown(found) if found else 'nothing'}.")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without their margins."""
    return ((at, line.strip()) for at, line in enumerate(text.split("\n"), 1) if line.strip())


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise expected("a number", text) from None


def numbers(text: str, count: int | None = None) -> tuple[float, ...]:
    found = tuple(map(number, text.split()))
    if count is not None and len(found) != count:
        raise expected(f"{count} numbers", text)
    return found


def whole_number(text: str) -> int:
    if not number(text).is_integer():
        raise expected("a whole number", text)
    return int(number(text))


def choice(what: str, text: str, meanings: Mapping[str, Meaning]) -> Meaning:
    """What a name stands for, in any letter case."""
    for name, meaning in meanings.items():
        if name.lower() == text.lower():
            return meaning
    raise InputError(f"The {what} {shown(text)} is not supported. Expected one of: {', '.join(meanings)}.")


def spelling(what: str, meaning: object, meanings: Mapping[str, object]) -> str:
    """The first name that a format has for something."""
    for name, other in meanings.items():
        if other == meaning:
            return name
    raise Inexpressible(f"it has no {what} {meaning!r}.")
