"""Numbers as people write them: decimal commas, grouped thousands, a unit, a loss in brackets."""

from collections.abc import Iterable

import polars as pl

from fuzzycore.errors import InputError
from fuzzycore.tables.cells import are_slips, name_of, sample, unread

_GROUPING = {".": ",", ",": "."}
_CURRENCY = r"\p{Sc}"
_UNIT = r"^[-+(]?[\d.,' ]*\d ?(%|[\p{L}°][\p{L}°/ ]{0,11}[23]?)$"
_FEW_VALUES = 10


def _form(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{_GROUPING[decimal]}' ]\d{{2,3}})*[{_GROUPING[decimal]}' ]\d{{3}}"
    return (
        rf"^[-+]?((\d+|{grouped})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$|^[-+]?(?i:inf|infinity)$"
    )


def _bare(text: pl.Series) -> pl.Series:
    """Digits, marks and a leading sign: without a currency, or a unit that all cells with a unit share."""
    text = text.str.normalize("NFKC").str.replace_many(
        ["\N{MINUS SIGN}", "\N{RIGHT SINGLE QUOTATION MARK}"], ["-", "'"]
    )
    if text.str.extract(f"({_CURRENCY})").drop_nulls().n_unique() == 1:
        text = text.str.replace(f" ?{_CURRENCY} ?", "")
    units = text.str.extract(_UNIT).drop_nulls()
    if units.n_unique() == 1 and len(units) * 2 > text.count():
        text = text.str.strip_suffix(units[0]).str.strip_chars()
    return text.str.replace(r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", "-${1}${2}")


def decimal_mark(columns: Iterable[pl.Series]) -> str | None:
    """The mark that these columns show, if they show just one. 1,5 shows it, and 1,500 does not."""
    shown = set()
    for text in columns:
        if text.cast(pl.Float64, strict=False).count() == text.count():
            # Wide tables have thousands of these, and one of them with a point is enough.
            if "." not in shown and text.str.contains(r"^[-+]?(0?|\d{4,})\.|\.(\d\d?|\d{4,})$").any():
                shown.add(".")
        elif text.str.contains(r"\d[.,]\d").any():
            bare = _bare(text)
            point, comma = bare.str.contains(_form(".")), bare.str.contains(_form(","))
            if (point | comma).sum() * 2 > text.count():
                points, commas = (point & ~comma).sum(), (comma & ~point).sum()
                shown |= {"." if points >= commas else ","} if points or commas else set()
    return shown.pop() if len(shown) == 1 else None


def plain_numbers(text: pl.Series) -> pl.Series | None:
    """Integers or floats, if every cell is written as a program would write it."""
    for dtype in (pl.Int64, pl.Float64):
        if text.head(20).cast(dtype, strict=False).count() == text.head(20).count():
            values = text.cast(dtype, strict=False)
            if values.count() == text.count():
                return values
    return None


def to_numbers(text: pl.Series, decimal: str | None = None, usual: str | None = None) -> pl.Series:
    """Numbers from tidy text, with null where there is none.

    `decimal` is the mark that the user gave. `usual` is that of the table's other columns, and counts
    only if this one leaves it open.
    """
    plain = plain_numbers(text)
    if plain is not None and (plain.dtype.is_integer() or (decimal or usual) != ","):
        return plain
    bare, decimal = _bare(text), decimal or decimal_mark([text]) or usual
    if decimal is None:
        doubtful = text.filter(bare.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$"))
        if len(doubtful):
            raise InputError(
                f"In the column {name_of(text)!r}, the comma of {doubtful[0]!r} may mark decimals "
                "or thousands. Say which with --decimal ',' or --decimal '.'."
            )
        decimal = "."
    digits = bare.str.replace_all(f"[{_GROUPING[decimal]}' ]", "").str.replace(",", ".", literal=True)
    digits = digits.set(~bare.str.contains(_form(decimal)).fill_null(True), None)
    whole = digits.cast(pl.Int64, strict=False)
    return whole if whole.count() == digits.count() else digits.cast(pl.Float64, strict=False)


def are_codes(text: pl.Series) -> bool:
    """Whether the cells are digits that would change as numbers: 007, or more than a float can tell apart."""
    return bool(text.str.contains(r"^0\d+$|^\d{19,}$").any()) and not text.str.contains(r"\d[.,]\d").any()


def as_numbers(text: pl.Series, decimal: str | None = None, usual: str | None = None) -> pl.Series | None:
    """The numbers in tidy text, or None if the column is not one of numbers."""
    some = sample(text.drop_nulls(), 1000)
    if not some.str.contains(r"^\W{0,3}\d").any() or are_codes(some):
        return None
    if plain_numbers(some) is None:
        read = to_numbers(some, decimal or decimal_mark([some]) or ".")
        if read.count() < len(unread(some, read)) and read.n_unique() <= 2 * _FEW_VALUES:
            return None
        if some.n_unique() <= _FEW_VALUES and some.str.contains(r"[\p{L}%]$").all():
            return None  # "36 months" and "60 months" are better names than numbers.
    values = to_numbers(text, decimal, usual)
    rows = unread(text, values)
    if not len(rows):
        return values
    words = text.gather(rows)
    # Beside 0, 1 and 2, a "3+" that stands in many rows is a category.
    if len(rows) > max(words.n_unique(), len(text) // 100) and _distinct(values) <= _FEW_VALUES:
        return None
    return values if are_slips(len(rows), values.count()) or are_words_for_gaps(words, values) else None


def are_words_for_gaps(words: pl.Series, values: pl.Series) -> bool:
    """Whether a few words, such as "refused", stand among so many different numbers that they are gaps."""
    return words.n_unique() <= 3 and _distinct(values) > 2 * _FEW_VALUES


def _distinct(values: pl.Series) -> int:
    return sample(values.drop_nulls(), 1000).n_unique()


def word_among_numbers(text: pl.Series) -> str | None:
    """The first cell that is not a number, if most cells are."""
    text = text.drop_nulls()
    words = text.filter(~text.str.contains(r"^[-+]?[\d.,]*\d$"))
    return words[0] if 0 < len(words) * 2 <= len(text) else None
