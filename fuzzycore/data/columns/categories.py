"""Decide which spellings are one category, and whether the categories have a natural order."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import polars as pl

from fuzzycore.data.columns.spellings import MISSING_CELLS, NO, YES, category_key
from fuzzycore.model.notes import note

_SCALES = (
    "very low, low, medium, high, very high",
    "very low, low, moderate, high, very high",
    "very low, low, normal, high, very high",
    "vlow, low, med, high, vhigh",
    "very small, small, medium, large, very large",
    "xxs, xs, s, m, l, xl, xxl",
    "none, mild, moderate, severe, very severe",
    "very poor, poor, fair, good, very good, excellent",
    "very bad, bad, average, good, very good, excellent",
    "never, rarely, sometimes, often, very often, always",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "strongly disagree, disagree, neither agree nor disagree, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
)
_BAND = re.compile(r"(\d+(?:\.\d+)?)(?: ?[-\N{EN DASH}] ?(\d+(?:\.\d+)?)|\+)")


def cell_counts(text: pl.Series) -> dict[str, int]:
    """How often each distinct cell occurs, sorted by its text."""
    return dict(text.alias("cell").drop_nulls().to_frame().group_by("cell").len().sort("cell").iter_rows())


def labels_among(cells: Iterable[str]) -> tuple[str, ...]:
    """("NA",) if NA would be a category among these cells, and not a missing value. Otherwise ().

    It is a category if all other values are two capital letters too, as the regions EU and AS are.
    """
    others = [text for text in map(str.strip, cells) if text not in MISSING_CELLS]
    return ("NA",) if others and all(re.fullmatch("[A-Z]{2}", text) for text in others) else ()


def usual_spellings(counted: dict[str, int], column: str) -> dict[str, str]:
    """Map each counted cell to the commonest spelling of its category. Missing values are left out."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    cells, labels = {}, labels_among(counted)
    for cell, count in counted.items():
        if (text := unicodedata.normalize("NFC", cell.strip())) not in MISSING_CELLS or text in labels:
            cells[cell] = text
            groups[category_key(text)][text] += count
    if {"yes", "no"} <= groups.keys() <= {*YES, *NO}:
        groups = {
            word: sum((groups[key] for key in keys), Counter()) for word, keys in (("yes", YES), ("no", NO))
        }
    usual: dict[str, str] = {}
    for key, counts in groups.items():
        commonest, most = counts.most_common(1)[0]
        # Short codes may differ by case alone, as the genotypes AA, Aa and aa do.
        is_code = len(key) <= 2 and key.isalpha() and key not in ("no", "ok")
        usual |= {
            text: text if is_code and count * 10 > most else commonest for text, count in counts.items()
        }
    if merged := [text for text in usual if usual[text] != text]:
        more = f", and {len(merged) - 1:,} more spellings likewise" * (len(merged) > 1)
        note(
            "spellings that are read as one",
            f"In the column {column!r}, reading {merged[0]!r} as {usual[merged[0]]!r}{more}.",
        )
    return {cell: usual[text] for cell, text in cells.items()}


def natural_order(names: Sequence[str]) -> tuple[str, ...] | None:
    """The names in rising order, if they are three or more steps of a known scale, or bands like 10-19."""
    by_key = {category_key(name.replace("_", " ")): name for name in names}
    if len(by_key) < max(3, len(names)):
        return None
    for scale in _SCALES:
        steps = scale.split(", ")
        if by_key.keys() <= set(steps):
            return tuple(by_key[step] for step in steps if step in by_key)
    found = [band for name in names if (band := _BAND.fullmatch(name))]
    bands = sorted((float(band[1]), float(band[2] or "inf"), band[0]) for band in found)
    if len(bands) == len(names) and all(a[0] <= a[1] <= b[0] <= b[1] for a, b in pairwise(bands)):
        return tuple(band[2] for band in bands)
    return None
