"""Read dates and times in the spellings that people use."""

import re
from collections.abc import Iterable
from datetime import date
from typing import cast

import numpy as np
import polars as pl

from fuzzycore.data.columns.cells import are_typos, name_of, on_all_cores, sample, unreadable_rows
from fuzzycore.data.columns.spellings import SERIAL_1970, SERIALS
from fuzzycore.errors import InputError
from fuzzycore.model.notation import DateOrder, Notation

_CLOCK = r"\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<half> ?[AaPp][Mm])?"
_TIME = rf"((?P<joint>T|,? |:){_CLOCK}(?P<zone> ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?))?)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
# A pattern for each spelling, and its strptime format. {a} and {b} are the separators that the cell uses.
_SPELLINGS = {
    r"\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?": "%Y{a}%m{a}%d",
    r"\d{4}年\d\d?月\d\d?日": "%Y年%m月%d日",
    rf"\d\d?(?P<a>[-/])\d\d?(?P=a){_YEAR}": "{first}{a}{second}{a}{year}",
    rf"\d\d?\.\d\d?\.{_YEAR}": "{first}.{second}.{year}",
    rf"\d\d?(?P<a>\.? |[-/]?){_MONTH}(?P<b>,? |[-/]?){_YEAR}": "%d{a}%B{b}{year}",
    rf"{_MONTH}(?P<a>\.? |-)\d\d?(?P<b>,? |-){_YEAR}": "%B{a}%d{b}{year}",
    r"(19|20)\d\d(?P<a>[-/])(0\d|1[012])": "%Y{a}%m",
    rf"{_MONTH}(?P<a>[ -])\d{{4}}": "%B{a}%Y",
}
# A cheap first test, so that most tables never compile the patterns above.
_MAY_BE_DATE = re.compile(rf"^\d+([-/:年]|\.\d+\.)|^(\d\d?[-/. ]*)?{_MONTH}.*\d\d")
_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.]\d\d"
_MOST_SPELLINGS = 12
# Two-digit years must leave this many years of a century unused. Otherwise nothing shows which are earliest.
_LEAST_UNUSED_YEARS = 3
_YEAR_1000 = -970 * 365 * 86_400_000_000  # in microseconds since 1970


def _clock_format(parts: dict[str, str | None]) -> str:
    # polars is several times faster on a format without a fraction.
    seconds = ":%S" * bool(parts["seconds"]) + "%.f" * bool(parts["fraction"])
    return f"%I:%M{seconds}{parts['half'][:-2]}%p" if parts["half"] else f"%H:%M{seconds}"


def _format(cell: str, order: str) -> str | None:
    """The strptime format that `cell` is written in."""
    if len(cell) > 50 or not _MAY_BE_DATE.search(cell):
        return None
    if found := re.fullmatch(_CLOCK, cell):
        return _clock_format(found.groupdict())
    for pattern, form in _SPELLINGS.items():
        if found := re.fullmatch(pattern + _TIME, cell):
            parts = found.groupdict()
            first, second = ("%d", "%m") if order == "dmy" else ("%m", "%d")
            year = "%y" if len(parts.get("year", "")) == 2 else "%Y"
            form = form.format_map(parts | {"first": first, "second": second, "year": year})
            if parts["joint"]:
                form += parts["joint"] + _clock_format(parts)
            if zone := parts["zone"]:
                form += zone if zone[-1].isalpha() else " " * zone.startswith(" ") + "%#z"
            return form
    return None


def may_be_date(cell: str) -> bool:
    """Whether the cell is spelled like a date. A cell such as 3.1.12 is more likely a version number."""
    return _format(cell, "dmy") is not None and not re.fullmatch(r"(\d\.\d\d?|\d\d\.\d)\.\d\d", cell)


def may_be_dates(text: pl.Series) -> bool:
    cells = sample(text.drop_nulls(), 20)
    return sum(map(may_be_date, cells)) * 2 > len(cells)


def has_day_and_month(text: pl.Series) -> bool:
    """Whether the dates begin with two numbers, of which either may be the day."""
    return bool(sample(text.drop_nulls(), 200).str.contains(_DAY_AND_MONTH).any()) and may_be_dates(text)


def date_order(columns: Iterable[pl.Series], by_custom: bool = True) -> DateOrder | None:
    """The order of day and month, if these columns show exactly one.

    With `by_custom`, dates with dots, such as 01.02.2024, count as having the day first.
    """
    shown = set[DateOrder]()
    for text in columns:
        if has_day_and_month(text):
            first, second = (
                text.str.extract_groups(_DAY_AND_MONTH).struct.unnest().cast(pl.Int8, strict=False)
            )
            days_first, days_second = (first > 12).sum(), (second > 12).sum()
            if days_first or days_second:
                shown.add("dmy" if days_first >= days_second else "mdy")
            elif by_custom and text.str.contains(r"^\d\d?\.\d\d?\.").any():
                shown.add("dmy")
    return shown.pop() if len(shown) == 1 else None


def _parse(text: pl.Series, form: str) -> pl.Series:
    if form.startswith(("%H", "%I")):
        return text.str.to_time(form, strict=False)
    moments = on_all_cores(
        text, lambda cells: cells.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    )
    moments = moments.dt.replace_time_zone(None)
    # %Y also matches a two-digit year, which belongs to another spelling.
    early = moments.to_physical() < _YEAR_1000
    return moments.set(early, None) if early.any() else moments


def to_dates(text: pl.Series, order: DateOrder | None, first_year: int | None) -> pl.Series:
    """Datetimes, or times of day, from tidy text, with null where there is none. Offsets become UTC.

    Without an `order`, a date that could have either is refused. Without a `first_year`, two-digit years are
    those from 1969 to 2068.
    """
    values, left, tried = None, text, set[str | None]([None])
    while len(tried) <= _MOST_SPELLINGS:
        forms = (_format(cell, order or "dmy") for cell in sample(left.drop_nulls(), 200))
        if (form := next((form for form in forms if form not in tried), None)) is None:
            break
        tried.add(form)
        read = _parse(left, form)
        if order is None and re.match("%d.%m", form):
            other = _parse(left, "%m" + form[2] + "%d" + form[5:])
            if len(doubtful := left.filter(read != other)):
                raise InputError(
                    f"In the column {name_of(text)!r}, {doubtful[0]!r} may have the day or the month first. "
                    "Say which with --date-order dmy or --date-order mdy."
                )
        if first_year is not None and "%y" in form:
            years = read.dt.year()
            read = read.dt.offset_by(pl.lit(((years - first_year) // 100 * -100).cast(pl.String) + "y"))
        if values is None or values.dtype == read.dtype:
            values = read if values is None else values.fill_null(read)
            if values.count() == text.count():
                break
            left = text.set(values.is_not_null(), None)
    if values is None or (values.dtype != pl.Time and values.count() < text.count()):
        serials = from_serials(left.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False))
        return serials if values is None else values.fill_null(serials)
    return values


def from_serials(days: pl.Series) -> pl.Series:
    """A spreadsheet's serial numbers as datetimes, to the second. Other numbers are null."""
    days = days.cast(pl.Float64)
    days = days.set(~days.is_between(*SERIALS).fill_null(False), None)
    return (((days - SERIAL_1970) * 86_400).round().cast(pl.Int64) * 1_000_000).cast(pl.Datetime("us"))


def as_dates(
    text: pl.Series, given: DateOrder | None = None, usual: DateOrder | None = None
) -> tuple[pl.Series, Notation] | None:
    """The dates or times in a training column's tidy text and how they are written, or None if it has none.

    `given` is the user's order of day and month. `usual` is that of the table's other columns, and counts only
    if this one leaves it open.
    """
    if not may_be_dates(text):
        return None
    order = given or date_order([text]) or usual
    values = to_dates(text, order, None)
    if not are_typos(len(unreadable_rows(text, values)), values.count()):
        return None
    if not any("%y" in (_format(cell, "dmy") or "") for cell in sample(text.drop_nulls(), 200)):
        return values, Notation(date_order=order)
    first_year = _first_year(values)
    return to_dates(text, order, first_year), Notation(date_order=order, first_year=first_year)


def century_around(dates: pl.Series) -> int:
    """The first of the hundred years that have these dates in their middle."""
    years = dates.dt.year()
    return (cast(int, years.min()) + cast(int, years.max())) // 2 - 49


def _first_year(dates: pl.Series) -> int:
    """The first of the hundred years that a column's two-digit years belong to.

    Its last two digits lie in the middle of the longest run of years that no date has. Its century is the
    latest for which the middle of the hundred years is at most ten years from now.
    """
    years = np.unique(dates.dt.year().drop_nulls().to_numpy().astype(int) % 100)
    unused = np.diff(years, append=years[0] + 100) - 1
    if unused.max() < _LEAST_UNUSED_YEARS:
        raise InputError(
            f"The two-digit years of the column {name_of(dates)!r} fill a whole century, so nothing shows "
            "which are the earliest. Write them with four digits."
        )
    first = int(years[unused.argmax()] + 1 + unused.max() // 2)
    return first + (date.today().year + 10 - 50 - first) // 100 * 100
