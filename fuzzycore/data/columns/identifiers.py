"""Recognise identifiers, row numbers and free text, which say nothing about new rows, and the names of dates."""

import re

import polars as pl

_RECORDS = (
    "account|application|case|claim|client|contract|customer|employee|invoice|line|loan|member|order|"
    "participant|patient|phone|policy|record|ref|reference|row|sample|serial|student|subject|ticket|transaction"
)
# "Reynolds number" and "body mass index" are measurements, so such words count only after a kind of record.
_ID = re.compile(
    rf"id( .*)?|(.* )?(id|uuid|guid)|(.* )?({_RECORDS}|user|passenger) ?(id|no|nr|num|number|code number|key)"
    r"|unnamed \d+|index level \d+|rownames?|row names?"
)
# A dose or a day that rises by 1 with each row is still a measurement. So may an array's column x0 be.
_STEPS = re.compile(
    r"(.* )?([xt] ?\d*|time|(second|minute|hour|day|week|month|year|step|cycle)s?|period|age|dose)( .*)?"
)
_DATE = re.compile(r"(.* )?((?<!to )date|datetime|timestamp|dob|birthday|fecha|\w*datum)( .*)?|.* (at|on)")
_COMMENTS = re.compile(r"(.* )?(comment|note|remark)s?")


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def is_named_as_id(name: str) -> bool:
    return bool(_ID.fullmatch(_words(name)))


def is_named_as_date(name: str) -> bool:
    return bool(_DATE.fullmatch(_words(name)))


def counts_rows(column: pl.Series, low: float, high: float) -> bool:
    """Whether the column holds row numbers: it rises by whole steps, or has a name such as "index" and no repeats."""
    words = _words(column.name)
    if words in ("", "index", "idx", "row", "no", "nr", "number", "key", "obs"):
        whole = column.head(20_000).cast(pl.Float64)
        return bool((whole % 1 == 0).all()) and whole.n_unique() == len(whole)
    # Rows without a target have been left out by now, so some numbers may be missing.
    if low < 0 or high > 1.1 * len(column) or len(column) < 20 or _STEPS.fullmatch(words):
        return False
    steps = column.cast(pl.Float64).diff().tail(-1).fill_null(0)
    return bool(((steps >= 1) & (steps % 1 == 0)).all())


def is_mostly_distinct(text: pl.Series) -> bool:
    """Whether a new row would most likely bring a new value."""
    distinct = text.n_unique()
    return distinct * 2 > len(text) if distinct > 12 else distinct == len(text) >= 6


def is_free_text(text: pl.Series) -> bool:
    """Whether the cells are sentences. Long answers that many rows share, as in a survey, are categories."""
    distinct, is_comment = text.unique(), _COMMENTS.fullmatch(_words(text.name))
    if not is_comment and len(distinct) <= max(12, len(text) / 5):
        return False
    # Chinese and Japanese have no spaces, so two characters count as a word.
    words = distinct.str.count_matches(r"\p{Han}{1,2}|[^\s\p{Han}]+").to_numpy().mean()
    return bool(words >= (3 if is_comment else 5))
