"""SQL that reads a table's cells as the model does, with the few functions on text that all databases have."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import zip_longest

from fuzzycore.data.columns.spellings import MISSING_CELLS, SERIAL_1970, SERIALS, truth_values
from fuzzycore.io.exports.spellings import (
    SPACES,
    loose_spellings,
    missing_spellings,
    unpadded_spellings,
    with_single_spaces,
)
from fuzzycore.io.exports.sql_dialects import Dialect
from fuzzycore.io.exports.steps import Input

Column = tuple[str, str, str]  # its name, its SQL and a note
Layers = list[list[Column]]  # each may use the columns of those before it
_DIGITS = "0123456789"


def reading_layers(inputs: list[Input], sql: Dialect) -> Layers:
    """The first layer reads the table, and the last has each input under its name."""
    readers = {"number": _number, "category": _category, "moment": _moment}
    each = [readers[cell.kind](cell, sql) for cell in inputs] or [[[]]]
    return [[column for part in parts for column in part] for parts in zip_longest(*each, fillvalue=[])]


def is_unreadable(cell: Input, sql: Dialect) -> str:
    """SQL for whether a cell has digits that the query cannot read. The row then gets no answer.

    The model might read such a cell, so it cannot be taken as missing. A word is missing, as it is to the
    model.
    """
    text = f"{cell.name}_text"
    is_infinite = f"{sql.trim(f'LOWER({text})', '+-', 'L')} IN ('inf', 'infinity')"
    return f"({cell.name} IS NULL AND ({sql.trim(text, _DIGITS + '()')} <> {text} OR {is_infinite}))"


def _text(cell: Input, sql: Dialect, spaces: str = "") -> Column:
    """The cell as text without spaces around it, or NULL for one of the user's codes."""
    text = sql.replaced(sql.text(f"source.{sql.name(cell.column)}"), [(space, " ") for space in spaces])
    text = f"TRIM({text})"
    if codes := missing_spellings(cell):
        text = f"CASE WHEN {sql.among(f'LOWER({text})', codes)} THEN NULL ELSE {text} END"
    return f"{cell.name}_text", text, ""


def _is_plain_number(text: str, sql: Dialect) -> str:
    """SQL for whether the text is a plain number. SQLite and MySQL would cast any text, and take 4-8 for 4."""
    inner = sql.replaced(f"LOWER(SUBSTR({text}, 2))", [("e-", ""), ("e+", ""), ("e", "")])
    tests = [
        f"{sql.trim(text, _DIGITS + '.+-eE')} = ''",
        f"{sql.trim(inner, _DIGITS + '.')} = ''",
        f"{text} NOT LIKE '%.%.%'",
        f"{sql.trim(text, 'eE')} = {text}",
        f"{sql.trim(text, '.+-', 'L')} <> ''",
        f"{sql.trim(text, '+-', 'R')} = {text}",
    ]
    return " AND ".join(tests)


def _number(cell: Input, sql: Dialect) -> Layers:
    x, text, column = cell.name, f"{cell.name}_text", f"source.{sql.name(cell.column)}"
    plain = f"CASE WHEN {_is_plain_number(f'TRIM({sql.text(column)})', sql)} THEN {sql.number(column)} END"
    words = [
        f"WHEN LOWER({text}) = '{word}' THEN {value:g}" for word, value in truth_values(cell.span).items()
    ]
    ways = [f"WHEN {x}_plain IS NOT NULL THEN {x}_plain", *words]
    if cell.is_written_plainly:
        return [
            [_text(cell, sql), (f"{x}_plain", plain, "")],
            [(x, f"CASE {' '.join(ways)} END", cell.column)],
        ]
    decimal = cell.notation.decimal or "."
    units = [(part, "") for part in cell.notation.unit.lower().split(" ", 1) if part]
    digits = f"TRIM({sql.replaced(f'LOWER({text})', [*units, ('(', '-'), (')', '')])})"
    # The shape has 9 for each digit and _ for each mark between thousands. Every _ must have three 9s after it.
    marks = [(mark, "_") for mark in ".,' " if mark != decimal] + [(decimal, ".")]
    shape = f"{x}_shape"
    ungrouped = sql.trim(f"REPLACE({shape}, '_999', '')", "+-", "L")
    fraction = f"SUBSTR({shape}, {sql.position(sql.joined(shape, sql.string('.')), '.')})"
    fits = (
        f"{sql.trim(ungrouped, '9.')} = '' AND {shape} LIKE '%9%' AND {shape} NOT LIKE '%.%.%' "
        f"AND {sql.position(shape, '_9999')} + {sql.position(shape, '9999_')} = 0 "
        f"AND SUBSTR({shape}, 2) NOT LIKE '%-%' AND ({sql.position(shape, '_')} = 0 "
        f"OR {sql.trim(f'{x}_digits', '+-', 'L')} NOT LIKE '0%' AND {sql.position(fraction, '_')} = 0)"
    )
    number = sql.real(f"REPLACE({x}_digits, '_', '')")
    ways = [f"WHEN {x}_typed THEN {x}_plain", f"WHEN {fits} THEN {number}", *ways]
    return [
        [
            _text(cell, sql, "\u00a0\u202f"),
            (f"{x}_plain", plain, ""),
            (f"{x}_typed", sql.is_typed(column), ""),
        ],
        [(f"{x}_digits", sql.replaced(digits, marks), "without its unit, and with _ between thousands")],
        [(shape, sql.replaced(f"{x}_digits", [(digit, "9") for digit in "012345678"]), "")],
        [(x, f"CASE {' '.join(ways)} END", cell.column)],
    ]


def _category(cell: Input, sql: Dialect) -> Layers:
    word = f"{cell.name}_word"

    def branches(text: str, spellings: Mapping[str, int]) -> list[str]:
        by_code = defaultdict(list)
        for spelling, code in spellings.items():
            by_code[code].append(spelling)
        return [f"WHEN {sql.among(text, forms)} THEN {code}" for code, forms in by_code.items()]

    lines = branches(word, {with_single_spaces(name): code for code, name in enumerate(cell.categories)})
    lines.append(f"WHEN {word} IS NULL OR {sql.among(word, MISSING_CELLS)} THEN NULL")
    lines += branches(f"LOWER({word})", loose_spellings(cell))
    lines += branches(sql.trim(word, "0", "L"), unpadded_spellings(cell))
    single = sql.replaced(f"{cell.name}_text", [(" ", " <>"), ("<> ", ""), (" <>", " ")])
    return [
        [_text(cell, sql, SPACES)],
        [(word, single, "with single spaces")],
        [(cell.name, "\n      ".join(["CASE", *lines, "ELSE -1 END"]), f"{cell.column}; -1 if it is unseen")],
    ]


def _moment(cell: Input, sql: Dialect) -> Layers:
    """Microseconds since 1970, from the digits of the text, as databases share no date functions."""
    x, notation = cell.name, cell.notation

    def digits(text: str, start: int, count: int | str) -> str:
        return sql.real(sql.joined("'0'", f"SUBSTR({x}_{text}, {start}, {count})"))

    def place(text: str, mark: str) -> str:
        return sql.position(sql.joined(text, sql.string(mark)), mark)

    def before(text: str, mark: str) -> str:
        return f"SUBSTR({text}, 1, {place(text, mark)} - 1)"

    def after(text: str, mark: str) -> str:
        return f"SUBSTR({text}, {place(text, mark)} + 1)"

    def part(number: int) -> str:
        text = f"{x}_part{number}"
        return f"CASE WHEN {text} <> '' AND {sql.trim(text, _DIGITS)} = '' THEN {sql.real(text)} END"

    text = f"{x}_text"
    is_time = f"{text} LIKE '__:__%' OR {text} LIKE '_:__%'"
    spaced = sql.replaced(text, [("UTC", ""), ("T", " ")])
    whole = f"CASE WHEN {is_time} THEN {sql.joined(sql.string('1970-01-01 '), text)} ELSE {spaced} END"
    date, time = sql.replaced(before(f"{x}_whole", " "), [(".", "/"), ("-", "/")]), after(f"{x}_whole", " ")
    zone = sql.trim(f"SUBSTR({x}_time, 6)", ":." + _DIGITS, "L")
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
        f"AND {sql.trim(f'{x}_time', _DIGITS + ':.+- Z')} = ''"
    )
    is_serial = f"{sql.trim(text, _DIGITS, 'L')} <> {text} AND {sql.trim(text, _DIGITS + '.', 'R')} = ''"
    serial = f"CASE WHEN {is_serial} AND {text} NOT LIKE '%.%.%' THEN {sql.real(text)} END"
    moment = (
        f"CASE WHEN {x}_serial BETWEEN {SERIALS[0]} AND {SERIALS[1]} "
        f"THEN ROUND(({x}_serial - {SERIAL_1970}) * 86400) * 1e6 "
        f"WHEN {is_valid} THEN ({minutes}) * 60e6 + ROUND({seconds} * 1e6) END"
    )
    return [
        [_text(cell, sql)],
        [(f"{x}_whole", whole, cell.column), (f"{x}_serial", serial, "a spreadsheet's count of days")],
        [
            (f"{x}_date", date, ""),
            (f"{x}_time", sql.joined(f"CASE WHEN {time} LIKE '_:%' THEN '0' ELSE '' END", time), ""),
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
