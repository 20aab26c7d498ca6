"""Read numbers as people write them: with decimal commas, grouped thousands, a unit, or brackets for a minus."""

from collections.abc import Iterable
from typing import NamedTuple, cast

import polars as pl

from fuzzycore.data.columns.cells import are_typos, name_of, sample, unreadable_rows
from fuzzycore.data.columns.spellings import number_pattern
from fuzzycore.errors import InputError
from fuzzycore.model.notation import DecimalMark, Notation

_CURRENCY = r"\p{Sc}"
_UNIT = r"^[-+(]?[\d.,' ]*\d ?(%|[\p{L}°][\p{L}°/ ]{0,11}[23]?)$"
# One point or comma before exactly three digits, which may mark decimals or thousands.
_AMBIGUOUS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_FEW_VALUES = 10


class Cells(NamedTuple):
    """Tidy text split in two: each cell's digits with their marks and sign, and its currency or unit, or null."""

    digits: pl.Series
    units: pl.Series

    @property
    def ambiguous_cells(self) -> pl.Series:
        """The cells whose value depends on which mark is the decimal one."""
        return self.digits.filter(self.digits.str.contains(_AMBIGUOUS))

    def numbers(self, decimal: DecimalMark) -> pl.Series:
        """The cells as numbers with this decimal mark, and null where a cell is not such a number."""
        digits = self.digits.str.replace_all("[,' ]" if decimal == "." else "[.' ]", "")
        digits = digits.str.replace(",", ".", literal=True)
        digits = digits.set(~self.digits.str.contains(number_pattern(decimal)).fill_null(True), None)
        whole = digits.cast(pl.Int64, strict=False)
        return whole if whole.count() == digits.count() else digits.cast(pl.Float64, strict=False)

    def shared_unit(self) -> str:
        """The only currency that the cells have, or the unit that more than half of them do."""
        units = self.units.drop_nulls()
        commonest = units.mode().sort()[0] if len(units) else ""
        is_currency = units.n_unique() == 1 and units.head(1).str.contains(f"^{_CURRENCY}$").all()
        return commonest if is_currency or (units == commonest).sum() * 2 > self.digits.count() else ""

    def in_unit(self, unit: str) -> "Cells":
        """The cells with null for each one that is in another unit."""
        return self._replace(digits=self.digits.set((self.units != unit).fill_null(False), None))


def split_units(text: pl.Series) -> Cells:
    text = text.str.normalize("NFKC").str.replace_many(
        ["\N{MINUS SIGN}", "\N{RIGHT SINGLE QUOTATION MARK}"], ["-", "'"]
    )
    currency, text = text.str.extract(f"({_CURRENCY})"), text.str.replace(f" ?{_CURRENCY} ?", "")
    suffix = text.str.extract(_UNIT)
    suffix = suffix.set(suffix.str.contains("^[eE][23]$").fill_null(False), None)
    digits = text.str.strip_suffix(pl.lit(suffix.fill_null(""))).str.strip_chars()
    units = (currency + " " + suffix).fill_null(currency).fill_null(suffix)
    return Cells(digits.str.replace(r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", "-${1}${2}"), units)


def decimal_mark(columns: Iterable[pl.Series]) -> DecimalMark | None:
    """The decimal mark, if these columns show exactly one. The cell 1,5 shows it, and 1,500 does not."""
    shown = set[DecimalMark]()
    for text in columns:
        if text.cast(pl.Float64, strict=False).count() == text.count():
            # A wide table has thousands of plain columns, and one that shows a decimal point is enough.
            if "." not in shown and text.str.contains(r"^[-+]?(0?|\d{4,})\.|\.(\d\d?|\d{4,})$").any():
                shown.add(".")
        elif text.str.contains(r"\d[.,]\d").any():
            digits = split_units(text).digits
            point, comma = (digits.str.contains(number_pattern(mark)) for mark in ".,")
            points, commas = (point & ~comma).sum(), (comma & ~point).sum()
            if (point | comma).sum() * 2 > text.count() and (points or commas):
                shown.add("." if points >= commas else ",")
            elif text.str.contains(r"^\W?[$£¥]\d+,\d{3}\)?$").any():
                shown.add(".")
    return shown.pop() if len(shown) == 1 else None


def plain_numbers(text: pl.Series) -> pl.Series | None:
    """Integers or floats, if every cell is written as a program would write it."""
    for dtype in (pl.Int64, pl.Float64):
        if text.head(20).cast(dtype, strict=False).count() == text.head(20).count():
            values = text.cast(dtype, strict=False)
            if values.count() == text.count():
                return values
    return None


def ambiguous(text: pl.Series, cell: str) -> InputError:
    return InputError(
        f"In the column {name_of(text)!r}, the {'comma' if ',' in cell else 'point'} of {cell!r} may mark "
        "decimals or thousands. Say which with --decimal ',' or --decimal '.'."
    )


def may_group_by_points(digits: pl.Series) -> bool:
    """Whether points may separate thousands, as in a column with 850 and 2.751.

    That needs three digits after every point, and numbers without a point that are mostly in the hundreds.
    """
    digits = sample(digits.drop_nulls(), 5000)
    has_point = digits.str.contains(".", literal=True)
    if not has_point.any() or not digits.filter(has_point).str.contains(_AMBIGUOUS).all():
        return False
    whole = digits.filter(~has_point).cast(pl.Float64, strict=False).abs()
    whole = whole.filter(whole > 0)
    return len(whole) > 0 and cast(float, whole.median()) >= 100 and cast(float, whole.max()) < 1000


def _read(
    text: pl.Series, given: DecimalMark | None, usual: DecimalMark | None
) -> tuple[pl.Series, Notation]:
    plain = plain_numbers(text)
    if plain is not None and plain.dtype.is_integer():
        return plain, Notation(decimal=given or usual)
    if plain is not None and (given or usual) != "," and (given or not may_group_by_points(text)):
        return plain, Notation(decimal=".")
    cells = split_units(text)
    unit = cells.shared_unit()
    cells, decimal = cells.in_unit(unit), given or decimal_mark([text])
    if decimal is None and len(doubtful := cells.ambiguous_cells):
        has_commas = doubtful.str.contains(",").any()
        if (has_commas and usual is None) or (usual != "," and may_group_by_points(cells.digits)):
            raise ambiguous(text, doubtful[0])
    decimal = decimal or usual
    grouped = bool(cells.digits.str.contains(r"\d[.' ]\d{3}" if decimal == "," else r"\d[,' ]\d{3}").any())
    return cells.numbers(decimal or "."), Notation(unit, "points" if unit == "%" else None, decimal, grouped)


def are_codes(text: pl.Series) -> bool:
    """Whether the cells are digits that would change if read as numbers, such as 007 or a code of 19 digits."""
    return bool(text.str.contains(r"^0\d+$|^\d{19,}$").any()) and not text.str.contains(r"\d[.,]\d").any()


def are_numbered_labels(text: pl.Series) -> bool:
    """Whether the column has a few labels that would merge if read as numbers, such as 1.1 and 1.10.

    Whole numbers such as 2 and 2.0 do not count, since they differ only in formatting.
    """
    labels = sample(text.drop_nulls(), 5000).unique()
    numbers = labels.cast(pl.Float64, strict=False)
    merged = numbers.filter(numbers.is_duplicated())
    return len(labels) <= 3 * _FEW_VALUES and merged.count() > 0 and bool((merged % 1 != 0).all())


def as_numbers(
    text: pl.Series, given: DecimalMark | None = None, usual: DecimalMark | None = None
) -> tuple[pl.Series, Notation] | None:
    """The numbers in a training column's tidy text and how they are written, or None if it is not one of numbers.

    `given` is the user's decimal mark. `usual` is that of the table's other columns, and counts only if this one
    leaves it open.
    """
    some = sample(text.drop_nulls(), 1000)
    if not some.str.contains(r"^\W{0,3}\d").any() or are_codes(some):
        return None
    if plain_numbers(some) is None:
        read = _read(some, given or decimal_mark([some]) or ".", None)[0]
        if read.count() < len(unreadable_rows(some, read)) and read.n_unique() <= 2 * _FEW_VALUES:
            return None
        if some.n_unique() <= _FEW_VALUES and some.str.contains(r"\p{L}$").all():
            return None  # "36 months" and "60 months" are better names than numbers.
    values, notation = _read(text, given, usual)
    rows = unreadable_rows(text, values)
    if not len(rows):
        return values, notation
    words, distinct = text.gather(rows).n_unique(), sample(values.drop_nulls(), 1000).n_unique()
    # Beside 0, 1 and 2, a "3+" that stands in many rows is a category.
    if len(rows) > max(words, len(text) // 100) and distinct <= _FEW_VALUES:
        return None
    # A few words, such as "refused", stand for missing values among many different numbers.
    is_numbers = are_typos(len(rows), values.count()) or (words <= 3 and distinct > 2 * _FEW_VALUES)
    return (values, notation) if is_numbers else None


def word_among_numbers(text: pl.Series) -> str | None:
    """The first cell that is not a number, if most cells are."""
    text = text.drop_nulls()
    words = text.filter(~text.str.contains(r"^[-+]?[\d.,]*\d$"))
    return words[0] if 0 < len(words) * 2 <= len(text) else None
