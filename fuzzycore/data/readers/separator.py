"""Find the character that separates the cells of delimited text.

No library is used for this. The sniffers of csv, CleverCSV and DuckDB all take the comma in a file that
starts `size, cm;weight, kg` and has decimal commas, and so would misread it in silence.
"""

import re
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from fuzzycore.data.readers.layout import HEAD_ROWS, Row, filled

if TYPE_CHECKING:
    pass
from fuzzycore.data.readers.csv_by_lines import csv_reader

# A single column of numbers with decimal commas. It would otherwise pass for a title above two columns.
_ONE_SERIES = re.compile(r"[^,;\t|\r\n]+([\r\n]++(-?\d[\d.]*+(,\d++)?|NA))++\s*")


def find_separator(text: str) -> str:
    """The character that cuts the most rows into equally many cells. A comma loses a tie, as it may mark decimals."""

    def rows(separator: str) -> list[Row]:
        return [row for row in islice(csv_reader(text, separator), HEAD_ROWS) if any(map(str.strip, row))]

    def agreement(separator: str) -> tuple[int, bool]:
        widths = [len(row) for row in rows(separator)]
        tally = np.bincount(widths, minlength=3)
        agreeing = int(tally[2:].max())
        return 0 if widths[:1] == [1] and agreeing < tally[1] else agreeing, separator != ","

    if _ONE_SERIES.fullmatch(text):
        return ";"
    scores = {separator: agreement(separator) for separator in ",\t;|"}
    best = max(scores, key=scores.__getitem__)
    if scores[best][0]:
        return best
    spaced = rows(" ")
    return " " if len(spaced) > 2 and len({filled(row) for row in spaced}) == 1 < filled(spaced[0]) else ","
