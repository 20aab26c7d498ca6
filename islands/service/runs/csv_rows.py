"""The CSV files of runs and studies. Their text stays text in a spreadsheet, and reads back as it was given."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fuzzycore.quoting import spreadsheet_text, typed_text

Row = dict[str, Any]


def csv_text(rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> str:
    """The columns are those of `header`, and then any others in the order in which the rows bring them."""
    names = list(dict.fromkeys(header) | {name: None for row in rows for name in row})
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in line]
        for line in (names, *(map(row.get, names) for row in rows))
    )
    return text.getvalue()


def csv_rows(content: bytes) -> tuple[list[str], list[Row]]:
    """The header and the rows. Raises ValueError if the file is damaged."""
    try:
        lines = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        rows = [{typed_text(name): _value(cell) for name, cell in line.items()} for line in lines]
    except (TypeError, csv.Error) as error:
        raise ValueError(error) from None
    return list(map(typed_text, lines.fieldnames or ())), rows


def _value(cell: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(cell)
        except ValueError:
            continue
    return typed_text(cell)
