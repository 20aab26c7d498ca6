"""SQL that reads a table's cells as the model does, with the functions that SQLite and DuckDB share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import zip_longest

from fuzzycore.data.columns.spellings import MISSING_CELLS, SERIAL_1970, SERIALS, truth_values
from fuzzycore.errors import InputError
from fuzzycore.io.exports.spellings import (
    SPACES,
    loose_spellings,
    missing_spellings,
    unpadded_spellings,
    with_single_spaces,
)
from fuzzycore.io.exports.steps import Input
from fuzzycore.model.rule import Label

Column = tuple[str, str, str]  # its name, its SQL and a note
Layers = list[list[Column]]  # each may use the columns of those before it
_DIGITS = "'0123456789'"


def quoted_name(name: str) -> str:
    return _quoted(name, '"')


def number_literal(value: float) -> str:
    """A number with an exponent. Without one, DuckDB would compute in decimals of a fixed width."""
    return repr(value) if "e" in repr(value) else f"{repr(value).removesuffix('.0')}e0"


def literal(label: Label) -> str:
    if isinstance(label, str):
        return _quoted(label, "'")
    return number_literal(label) if isinstance(label, float) else str(label).upper()


def reading_layers(inputs: list[Input]) -> Layers:
    """The first layer reads the table, and the last has each input under its name."""
    readers = {"number": _number, "category": _category, "moment": _moment}
    each = [readers[cell.kind](cell) for cell in inputs] or [[[]]]
    return [[column for part in parts for column in part] for parts in zip_longest(*each, fillvalue=[])]


def is_unreadable(cell: Input) -> str:
    """SQL for whether a cell has digits that the query cannot read. The row then gets no answer.

    The model might read such a cell, so it cannot be taken as missing. A word is missing, as it is to the
    model.
    """
    text = f"{cell.name}_text"
    has_digits = (
        f"TRIM({text}, '0123456789()') <> {text} OR LTRIM(LOWER({text}), '+-') IN ('inf', 'infinity')"
    )
    return f"({cell.name} IS NULL AND ({has_digits}))"


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the null character in {text!r}. Rename it and fit again.")
    return mark + text.replace(mark, mark * 2) + mark


def _among(text: str, choices: Iterable[str]) -> str:
    return f"{text} IN ({', '.join(map(literal, choices))})"


def _replaced(text: str, pairs: Iterable[tuple[str, str]]) -> str:
    return reduce(lambda sql, pair: f"REPLACE({sql}, {literal(pair[0])}, {literal(pair[1])})", pairs, text)


def _real(text: str) -> str:
    return f"CAST({text} AS DOUBLE PRECISION)"


def _text(cell: Input, spaces: str = "") -> Column:
    """The cell as text without spaces around it, or NULL for one of the user's codes."""
    text = _replaced(f"CAST(source.{quoted_name(cell.column)} AS TEXT)", [(space, " ") for space in spaces])
    text = f"TRIM({text})"
    if codes := missing_spellings(cell):
        text = f"CASE WHEN {_among(f'LOWER({text})', codes)} THEN NULL ELSE {text} END"
    return f"{cell.name}_text", text, ""


def _is_plain_number(text: str) -> str:
    """SQL for whether the text is a plain number. SQLite would cast any text, and take 4-8 for 4."""
    inner = _replaced(f"LOWER(SUBSTR({text}, 2))", [("e-", ""), ("e+", ""), ("e", "")])
    ends = f"TRIM({text}, 'eE') = {text} AND LTRIM({text}, '.+-') <> '' AND RTRIM({text}, '+-') = {text}"
    marks = f"TRIM({inner}, '0123456789.') = '' AND {text} NOT LIKE '%.%.%'"
    return f"TRIM({text}, '0123456789.+-eE') = '' AND {marks} AND {ends}"


def _number(cell: Input) -> Layers:
    x, text, column = cell.name, f"{cell.name}_text", f"source.{quoted_name(cell.column)}"
    # A number is cast from the column itself, since SQLite's text of it has 15 digits only.
    plain = f"CASE WHEN {_is_plain_number(f'TRIM(CAST({column} AS TEXT))')} THEN {_real(column)} END"
    words = [
        f"WHEN LOWER({text}) = '{word}' THEN {value:g}" for word, value in truth_values(cell.span).items()
    ]
    ways = [f"WHEN {x}_plain IS NOT NULL THEN {x}_plain", *words]
    if cell.is_written_plainly:
        return [[_text(cell), (f"{x}_plain", plain, "")], [(x, f"CASE {' '.join(ways)} END", cell.column)]]
    decimal = cell.notation.decimal or "."
    units = [(part, "") for part in cell.notation.unit.lower().split(" ", 1) if part]
    digits = f"TRIM({_replaced(f'LOWER({text})', [*units, ('(', '-'), (')', '')])})"
    # The shape has 9 for each digit and _ for each mark between thousands. Every _ must have three 9s after it.
    marks = [(mark, "_") for mark in ".,' " if mark != decimal] + [(decimal, ".")]
    shape = _replaced(f"{x}_digits", [*((digit, "9") for digit in "012345678")])
    ungrouped = f"LTRIM(REPLACE({x}_shape, '_999', ''), '+-')"
    fits = (
        f"TRIM({ungrouped}, '9.') = '' AND {x}_shape LIKE '%9%' AND {x}_shape NOT LIKE '%.%.%' "
        f"AND INSTR({x}_shape, '_9999') + INSTR({x}_shape, '9999_') = 0 AND SUBSTR({x}_shape, 2) NOT LIKE '%-%' "
        f"AND (INSTR({x}_shape, '_') = 0 OR LTRIM({x}_digits, '+-') NOT LIKE '0%' "
        f"AND INSTR(SUBSTR({x}_shape, INSTR({x}_shape || '.', '.')), '_') = 0)"
    )
    number = _real(f"REPLACE({x}_digits, '_', '')")
    typed = f"LOWER(TYPEOF({column})) NOT IN ('text', 'varchar')"
    ways = [f"WHEN {x}_typed THEN {x}_plain", f"WHEN {fits} THEN {number}", *ways]
    return [
        [_text(cell, "\u00a0\u202f"), (f"{x}_plain", plain, ""), (f"{x}_typed", typed, "")],
        [(f"{x}_digits", _replaced(digits, marks), "without its unit, and with _ between thousands")],
        [(f"{x}_shape", shape, "")],
        [(x, f"CASE {' '.join(ways)} END", cell.column)],
    ]


def _category(cell: Input) -> Layers:
    word = f"{cell.name}_word"

    def branches(text: str, spellings: Mapping[str, int]) -> list[str]:
        by_code = defaultdict(list)
        for spelling, code in spellings.items():
            by_code[code].append(spelling)
        return [f"WHEN {_among(text, forms)} THEN {code}" for code, forms in by_code.items()]

    lines = branches(word, {with_single_spaces(name): code for code, name in enumerate(cell.categories)})
    lines.append(f"WHEN {word} IS NULL OR {_among(word, MISSING_CELLS)} THEN NULL")
    lines += branches(f"LOWER({word})", loose_spellings(cell))
    lines += branches(f"LTRIM({word}, '0')", unpadded_spellings(cell))
    single = _replaced(f"{cell.name}_text", [(" ", " <>"), ("<> ", ""), (" <>", " ")])
    return [
        [_text(cell, SPACES)],
        [(word, single, "with single spaces")],
        [(cell.name, "\n      ".join(["CASE", *lines, "ELSE -1 END"]), f"{cell.column}; -1 if it is unseen")],
    ]


def _moment(cell: Input) -> Layers:
    """Microseconds since 1970, from the digits of the text, as databases share no date functions."""
    x, notation = cell.name, cell.notation

    def digits(text: str, start: int, count: int | str) -> str:
        return _real(f"'0' || SUBSTR({x}_{text}, {start}, {count})")

    def before(text: str, mark: str) -> str:
        return f"SUBSTR({text}, 1, INSTR({text} || '{mark}', '{mark}') - 1)"

    def after(text: str, mark: str) -> str:
        return f"SUBSTR({text}, INSTR({text} || '{mark}', '{mark}') + 1)"

    def part(number: int) -> str:
        text = f"{x}_part{number}"
        return f"CASE WHEN {text} <> '' AND TRIM({text}, {_DIGITS}) = '' THEN {_real(text)} END"

    is_time = f"{x}_text LIKE '__:__%' OR {x}_text LIKE '_:__%'"
    spaced = _replaced(f"{x}_text", [("UTC", ""), ("T", " ")])
    whole = f"CASE WHEN {is_time} THEN '1970-01-01 ' || {x}_text ELSE {spaced} END"
    date, time = _replaced(before(f"{x}_whole", " "), [(".", "/"), ("-", "/")]), after(f"{x}_whole", " ")
    zone = f"LTRIM(SUBSTR({x}_time, 6), ':.0123456789')"
    seconds = digits("time", 7, f"LENGTH({x}_time) - LENGTH({zone}) - 6")
    orders = [(f"LENGTH({x}_part1) = 4", part(1), part(2), part(3))]
    if notation.date_order:
        month, day = (part(2), part(1)) if notation.date_order == "dmy" else (part(1), part(2))
        first = notation.first_year or 1969
        short = f"{part(3)} + 100 * FLOOR(({first + 99} - {part(3)}) / 100)"
        orders += [
            (f"LENGTH({x}_part3) = 4", part(3), month, day),
            (f"LENGTH({x}_part3) = 2", short, month, day),
        ]
    year, month, day = (
        f"CASE {''.join(f'WHEN {order[0]} THEN {order[at]} ' for order in orders)}END" for at in (1, 2, 3)
    )
    early = f"CASE WHEN {x}_m < 3 THEN 1 ELSE 0 END"
    leaps = f"FLOOR({x}_year / 4) - FLOOR({x}_year / 100) + FLOOR({x}_year / 400)"
    days = f"365 * {x}_year + {leaps} + FLOOR((153 * {x}_month + 2) / 5) + {x}_d - 719469"
    sign = f"CASE SUBSTR({x}_zone, 1, 1) WHEN '+' THEN 1 WHEN '-' THEN -1 END"
    offset = f"CASE WHEN {sign} IS NULL THEN 0 ELSE {sign} * ({digits('zone', 2, 2)} * 60 + {digits('zone', 4, 2)}) END"
    minutes = f"({days}) * 1440 + {digits('time', 1, 2)} * 60 + {digits('time', 4, 2)} - {offset}"
    seconds = f"CASE WHEN SUBSTR({x}_time, 6, 1) = ':' THEN {seconds} ELSE 0 END"
    is_valid = (
        f"{x}_m BETWEEN 1 AND 12 AND {x}_d BETWEEN 1 AND 31 AND ({x}_time = '' OR {x}_time LIKE '__:__%') "
        f"AND TRIM({x}_time, '0123456789:.+- Z') = ''"
    )
    is_serial = f"LTRIM({x}_text, {_DIGITS}) <> {x}_text AND RTRIM({x}_text, '0123456789.') = ''"
    serial = f"CASE WHEN {is_serial} AND {x}_text NOT LIKE '%.%.%' THEN {_real(f'{x}_text')} END"
    moment = (
        f"CASE WHEN {x}_serial BETWEEN {SERIALS[0]} AND {SERIALS[1]} "
        f"THEN ROUND(({x}_serial - {SERIAL_1970}) * 86400) * 1e6 "
        f"WHEN {is_valid} THEN ({minutes}) * 60e6 + ROUND({seconds} * 1e6) END"
    )
    return [
        [_text(cell)],
        [(f"{x}_whole", whole, cell.column), (f"{x}_serial", serial, "a spreadsheet's count of days")],
        [
            (f"{x}_date", date, ""),
            (f"{x}_time", f"CASE WHEN {time} LIKE '_:%' THEN '0' ELSE '' END || {time}", ""),
        ],
        [
            (f"{x}_part1", before(f"{x}_date", "/"), ""),
            (f"{x}_part2", before(after(f"{x}_date", "/"), "/"), ""),
            (f"{x}_part3", after(after(f"{x}_date", "/"), "/"), ""),
            (f"{x}_zone", f"REPLACE(TRIM({zone}), ':', '')", ""),
        ],
        [(f"{x}_y", year, ""), (f"{x}_m", month, ""), (f"{x}_d", day, "")],
        [
            (f"{x}_year", f"{x}_y - {early}", "years start in March, so leap days come last"),
            (f"{x}_month", f"{x}_m - 3 + 12 * {early}", ""),
        ],
        [(x, moment, f"{cell.column}, in microseconds since 1970")],
    ]
