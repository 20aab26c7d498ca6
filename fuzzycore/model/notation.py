"""How a column's cells were written in the training table, which is how the model reads them from then on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class Notation:
    """What the training table showed about one column. A field is empty where it showed nothing.

    `unit` is the currency or unit that stood beside the numbers. `percent` says which number `5%` stands for:
    5 if it is "points", and 0.05 if it is "fraction". `grouped` says that thousands stood apart, as in
    2,751. A two-digit year is one of the hundred from `first_year` on.
    `missing` lists the user's own codes for a missing value, such as -9999.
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
        """The codes that are numbers. They match by value, so -9999 also stands for -9999.0."""
        numbers = []
        for code in self.missing:
            try:
                numbers.append(float(code.replace(",", ".")))
            except ValueError:
                continue
        return [number for number in numbers if number == number]

    @property
    def remarks(self) -> list[str]:
        """What a reader of the model has to know in order to look up a value."""
        said = [f"in {self.unit}"] * bool(self.unit)
        return said + [f"{' or '.join(self.missing)} means missing"] * bool(self.missing)
