"""Marks for the type of an option. The flags read them too, so this module imports nothing slow."""

from dataclasses import dataclass
from enum import Enum, auto


class Holds(Enum):
    """Marks an option's type, as in `Annotated[str | None, Holds.COLUMN_NAMES]`."""

    COLUMN_NAMES = auto()  # a name, a list of names, or a mapping whose keys are names
    PATH = auto()  # in a job file, it is relative to that file


@dataclass(frozen=True)
class OnlyFor:
    """Marks an option that only one of the tasks that share an options class takes."""

    task: str
