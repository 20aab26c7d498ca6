"""Read Weka's ARFF and KEEL's .dat, which differ only in details of the header."""

import re
from typing import NamedTuple

import polars as pl

from fuzzycore.data.columns.numbers import plain_numbers
from fuzzycore.data.frames import check_width
from fuzzycore.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
# A percent sign inside a word starts no comment: KEEL leaves labels such as 50% unquoted.
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s)%.*")
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)\s*")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")
_WEIGHT = re.compile(r".*[,\s}]\{\s*[\d.eE+-]+\s*\}")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# The letters of Java's SimpleDateFormat, and the quotes that it puts around other text.
_DATE_PARTS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d",
    "HH": "%H", "H": "%H", "mm": "%M", "ss": "%S", "SSS": "%3f", "'": "",
}  # fmt: skip


class _Attribute(NamedTuple):
    name: str
    levels: list[str] | None
    date_format: str | None
    is_number: bool = False


def is_arff(start: bytes) -> bool:
    """Whether the first line that is not a comment declares a relation or an attribute."""
    lines = (line.strip() for line in start.removeprefix(b"\xef\xbb\xbf").splitlines())
    first = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return bool(re.match(rb"(?i)@(relation|attribute)\s", first))


def read_arff(text: str) -> tuple[list[str], pl.DataFrame]:
    """The names and the cells: Categorical for nominal attributes, numbers, dates, and text for all others."""
    numbered = enumerate(map(_uncommented, re.split(r"\r\n?|\n", text)), 1)
    lines = ((number, line) for number, line in numbered if line)
    attributes, output = list[_Attribute](), None
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            attributes.append(_attribute(number, _unquoted(found[1]), found[2]))
        elif found := re.match(r"(?i)@outputs?\s+(.*)", line):
            output = _unquoted(found[1])
    else:
        raise InputError("it has no @data line.")
    if not attributes:
        raise InputError("it has no @attribute line.")
    check_width(len(attributes))
    cells = [cell for number, line in lines for cell in _row(number, line, attributes)]
    names, width = [each.name for each in attributes], len(attributes)
    return names, pl.DataFrame(
        [
            _column(pl.Series(str(at), cells[at::width], pl.String), each, each.name == (output or names[-1]))
            for at, each in enumerate(attributes)
        ]
    )


def _uncommented(line: str) -> str:
    return (_COMMENT.sub(lambda found: found[1] or "", line) if "%" in line else line).strip()


def _attribute(number: int, name: str, kind: str) -> _Attribute:
    if kind.lower().startswith("relational"):
        raise InputError(f"line {number} declares a relational attribute, and only flat tables can be read.")
    if kind.startswith("{"):
        return _Attribute(name, [level.strip() for level in _cells(kind[1:].rpartition("}")[0])], None)
    if re.match("(?i)real|numeric|integer", kind):
        return _Attribute(name, None, None, is_number=True)
    java = _unquoted(kind[4:]) if kind.lower().startswith("date") else ""
    return _Attribute(name, None, re.sub("|".join(_DATE_PARTS), lambda part: _DATE_PARTS[part[0]], java))


def _column(cells: pl.Series, attribute: _Attribute, is_target: bool) -> pl.Series:
    cells = cells.str.strip_chars()
    cells = cells.set(cells.is_in(["?", "<null>"]), None)
    if attribute.is_number and (numbers := plain_numbers(cells)) is not None:
        return numbers
    if attribute.date_format and "%d" in attribute.date_format:
        dates = cells.str.to_datetime(attribute.date_format, time_unit="us", strict=False)
        return dates if dates.count() == cells.count() else cells
    # Class labels such as 0 and 1 become integers, as they would in a CSV file.
    are_numbers = is_target and all(re.fullmatch(r"0|-?[1-9]\d*", each) for each in attribute.levels or ())
    return cells.cast(pl.Categorical) if attribute.levels and not are_numbers else cells


def _row(number: int, line: str, attributes: list[_Attribute]) -> list[str]:
    if line[-1] == "}" and _WEIGHT.fullmatch(line):
        raise InputError(f"line {number} ends in a weight. Make the weights an attribute, for --weights.")
    if line[0] != "{":
        row = _cells(line)
        if len(row) != len(attributes):
            raise InputError(
                f"line {number} has {len(row)} cells, but there are {len(attributes)} attributes."
            )
        return row
    # A sparse row leaves out each 0, which for a nominal attribute is its first level.
    row = [each.levels[0] if each.levels else "0" for each in attributes]
    for position, cell in _SPARSE_CELL.findall(line):
        if len(position) > 9 or int(position) >= len(row):
            raise InputError(f"line {number} names attribute {position}, but the last is {len(row) - 1}.")
        row[int(position)] = _unquoted(cell)
    return row


def _cells(line: str) -> list[str]:
    """The cells of a line. They are separated by commas, or by white space if it has none."""
    if "'" not in line and '"' not in line:
        return line.split("," if "," in line else None)
    has_commas = "," in re.sub(_QUOTED, "", line)
    return list(map(_unquoted, (_CELL if has_commas else _WORD).findall(line)))


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) < 2 or cell[0] != cell[-1] or cell[0] not in "'\"":
        return cell
    return (
        re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])
        if "\\" in cell
        else cell[1:-1]
    )
