"""Weka's ARFF and KEEL's .dat, which differ only in the header's details."""

import re

import polars as pl

from fuzzycore.errors import InputError
from fuzzycore.tables.frames import check_width

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"""(?:^|[,\t])\s*({_QUOTED}|[^,\t]*)[ ]*""")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def is_arff(start: bytes) -> bool:
    """Whether the first line that is not a comment declares a relation or an attribute."""
    lines = (line.strip() for line in start.removeprefix(b"\xef\xbb\xbf").splitlines())
    first = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return bool(re.match(rb"(?i)@(relation|attribute)\s", first))


def read_arff(text: str) -> tuple[list[str], pl.DataFrame]:
    """The names and the cells: Categorical for nominal attributes, and text for all others."""
    numbered = enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    names, levels, output = [], list[list[str] | None](), None
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            if found[2].lower().startswith("relational"):
                raise InputError(
                    f"line {number} declares a relational attribute, and only flat tables can be read."
                )
            names.append(_unquoted(found[1]))
            levels.append(_cells(found[2][1:].rpartition("}")[0]) if found[2].startswith("{") else None)
        elif found := re.match(r"(?i)@outputs?\s+(.*)", line):
            output = _unquoted(found[1])
    else:
        raise InputError("it has no @data line.")
    if not names:
        raise InputError("it has no @attribute line.")
    check_width(len(names))
    rows = [_row(number, line, levels) for number, line in lines]
    columns = []
    for at, (name, nominal) in enumerate(zip(names, levels, strict=True)):
        column = pl.Series(str(at), [row[at] for row in rows], pl.String).replace(["?", "<null>"], None)
        # Class labels such as 0 and 1 become integers, as they would in a CSV file.
        is_class = name == (output or names[-1]) and all(
            re.fullmatch(r"0|-?[1-9]\d*", each) for each in nominal or ()
        )
        columns.append(column.cast(pl.Categorical) if nominal and not is_class else column)
    return names, pl.DataFrame(columns)


def _row(number: int, line: str, levels: list[list[str] | None]) -> list[str]:
    if not line.startswith("{"):
        row = _cells(line)
        if len(row) != len(levels):
            raise InputError(f"line {number} has {len(row)} cells, but there are {len(levels)} attributes.")
        return row
    # A sparse row leaves out each 0, which for a nominal attribute is its first level.
    row = [nominal[0] if nominal else "0" for nominal in levels]
    for position, cell in _SPARSE_CELL.findall(line):
        if int(position) >= len(row):
            raise InputError(f"line {number} names attribute {position}, but the last is {len(row) - 1}.")
        row[int(position)] = _unquoted(cell)
    return row


def _cells(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        line = line.partition(" %")[0]
        return [cell.strip() for cell in line.split("," if "," in line else None)]
    return [_unquoted(cell) for cell in _CELL.findall(line.strip())]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])
