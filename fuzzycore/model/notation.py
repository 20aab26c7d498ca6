"""How a column's cells were written in the training table. The model reads later tables the same way."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class Notation:
    """How one column of the training table was written. A field is empty if the table did not show it.

    Parameters
    ----------
    unit : str, default=""
        The currency or unit that stood beside the numbers.
    percent : {"points", "fraction"}, optional
        Which number the cell `5%` stands for: 5 for "points", and 0.05 for "fraction".
    decimal : {".", ","}, optional
        The decimal mark.
    grouped : bool, default=False
        Whether thousands were separated, as in 2,751.
    date_order : {"dmy", "mdy"}, optional
        Whether the day or the month came first.
    first_year : int, optional
        A two-digit year is one of the hundred years that start with this one.
    missing : tuple of str, default=()
        The user's own codes for a missing value, such as "-9999".
    """

    unit: str = ""
    percent: Literal["points", "fraction"] | None = None
    decimal: DecimalMark | None = None
    grouped: bool = False
    date_order: DateOrder | None = None
    first_year: int | None = None
    missing: tuple[str, ...] = ()

    @cached_property
    def missing_numbers(self) -> list[float]:
        """The codes for a missing value that are numbers. They match by value, so -9999 also stands for -9999.0."""
        numbers = []
        for code in self.missing:
            try:
                numbers.append(float(code.replace(",", ".")))
            except ValueError:
                continue
        return [number for number in numbers if number == number]

    @property
    def phrases(self) -> list[str]:
        """The unit and the codes for a missing value, in words for the printed model."""
        said = [f"in {self.unit}"] * bool(self.unit)
        return said + [f"{' or '.join(self.missing)} means missing"] * bool(self.missing)
