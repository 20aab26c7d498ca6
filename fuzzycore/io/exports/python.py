"""Export a model as a Python module that needs only the standard library."""

from collections.abc import Sequence
from inspect import getsource
from textwrap import fill

from fuzzycore.data.columns.spellings import (
    MISSING_CELLS,
    NO,
    SERIAL_1970,
    SERIALS,
    YES,
    category_codes,
    category_key,
    category_position,
    number_pattern,
    truth_values,
)
from fuzzycore.io.exports.formula import Formula, formula
from fuzzycore.io.exports.spellings import missing_spellings
from fuzzycore.io.exports.steps import Input
from fuzzycore.io.exports.syntax import Syntax, bounds_meaning, model_lines, reduction
from fuzzycore.model.formula import BINARY, UNARY
from fuzzycore.model.model import Model
from fuzzycore.quoting import printable

_SYNTAX = Syntax(
    infix={"and": "and", "or": "or"},
    calls={name: f"_real(math.{name}, {{}})" for name in UNARY}
    | {name: f"_real(math.{name}, {{}}, {{}})" for name in BINARY}
    | {"is_missing": "math.isnan({})", "floor": "(({}) // 1)", "abs": "abs({})", "sample": "{}[at]"}
    | {"min": "min({}, {})", "max": "max({}, {})"},
    missing="math.nan",
    infinity="math.inf",
    case=lambda branches, last: "".join(f"{value} if {test} else " for test, value in branches) + last,
)

_OPENING = '''"""A fuzzy rule model, exported by fuzzy-islands. It needs only the standard library.

Call predict(row), where row maps column names to values. None, NaN, empty text and a word in place of a number
are missing values. Numbers and dates may be objects, plain or ISO 8601 text, or written as in the training
table. One in any other spelling raises ValueError.
"""
'''
_IMPORTS = {
    "category": [
        "import functools",
        "import unicodedata",
        "from collections import Counter",
        "from collections.abc import Mapping, Sequence",
    ],
    "moment": ["import datetime"],
    "number": [],
}
_REAL = '''def _real(function, *arguments):
    """The function's value, with NaN or infinity where the math module would raise an error."""
    try:
        return function(*arguments)
    except OverflowError:
        return math.copysign(math.inf, arguments[0]) if function is math.sinh else math.inf
    except ValueError:
        return math.nan if arguments[0] else math.inf if function is math.pow else -math.inf
'''
_READERS = {
    "number": r"""def _number(cell, words, unit="", decimal=".", pattern=None):
    if not isinstance(cell, str):
        cell = "" if cell is None or str(cell) in MISSING_CELLS else float(cell)
    if isinstance(cell, str):
        text = " ".join(cell.lower().split())
        if not re.search(r"\d|^[-+]?inf(inity)?$", text) or text in words:
            return words.get(text, math.nan)
        for part in unit.lower().split(" ", 1):
            text = text.replace(part, "")
        digits = re.sub(r"^\((.*)\)$", r"-\1", text.strip())
        if pattern and re.match(pattern, digits):
            text = re.sub("[,' ]" if decimal == "." else "[.' ]", "", digits).replace(",", ".")
        cell = float(text.replace("_", "?"))
    if math.isinf(cell):
        raise ValueError("The model takes no infinite value.")
    return cell
""",
    "category": "\n\n".join(
        [getsource(category_key), getsource(category_codes), getsource(category_position)]
    )
    + """

@functools.cache
def _codes(names):
    return {name: code for code, name in enumerate(names)}, category_codes(names)


def _category(cell, names, missing=()):
    if cell is None or str(cell).strip().lower() in missing:
        return math.nan
    return category_position(str(cell), *_codes(names))
""",
    "moment": rf'''def _moment(cell, order=None, first_year=1969, missing=()):
    """Microseconds since 1970 in UTC, or since midnight for a time of day."""
    text = str(cell).strip()
    if text.lower().removesuffix(" 00:00:00") in missing or not re.search(r"\d", text):
        return math.nan
    if text.replace(".", "", 1).isdecimal() and {SERIALS[0]} <= float(text) <= {SERIALS[1]}:  # a spreadsheet's days
        return round((float(text) - {SERIAL_1970}) * 86400) * 1e6
    text = re.sub(r"(^| )(\d:)", r"\g<1>0\2", text.replace("UTC", "").strip())
    if found := re.fullmatch(r"(\d+)[-/.](\d\d?)[-/.](\d+)(.*)", text):
        year, month, day, rest = found.groups()
        if len(year) < 4 and order and len(day) in (2, 4):
            year, month, day = (day, month, year) if order == "dmy" else (day, year, month)
            year = year if len(year) == 4 else str(first_year + (int(year) - first_year) % 100)
        text = f"{{year}}-{{month:0>2}}-{{day:0>2}}{{rest}}" if len(year) == 4 else text
    moment = datetime.datetime.fromisoformat("1970-01-01 " + text if text[2:3] == ":" else text)
    start = datetime.datetime(1970, 1, 1, tzinfo=moment.tzinfo and datetime.timezone.utc)
    return (moment - start) / datetime.timedelta(microseconds=1)
''',
}
_LIKELIEST = '''def predict(row):
    """The class with the highest score."""
    found = scores(row)
    return CLASSES[found.index(max(found))]
'''
_BY_THRESHOLD = '''def predict(row):
    """CLASSES[POSITIVE] if its probability is at least THRESHOLD, and else the other class."""
    return CLASSES[POSITIVE if predict_proba(row)[POSITIVE] >= THRESHOLD else 1 - POSITIVE]
'''
_PROBABILITIES = '''def predict_proba(row):
    """The probability of each of CLASSES."""
    found = scores(row)
    shares = SHARES
    return [share / sum(shares) for share in shares]
'''
_REGRESSOR = """def predict(row):
    return scores(row)[0]
"""
_OUTPUTS = '''def predict(row):
    """A value for each of TARGETS."""
    return scores(row)
'''


def write(model: Model, interval: float | None = None, times: Sequence[float] | None = None) -> str:
    made = formula(model, interval, times)
    kinds = sorted({cell.kind for cell in made.inputs})
    imports = [
        "import math",
        *["import re"] * bool(kinds),
        *(line for kind in kinds for line in _IMPORTS[kind]),
    ]
    constants = [
        f"TARGET = {model.target!r}",
        f"CLASSES = {model.classes!r}",
        f"MISSING_CELLS = {MISSING_CELLS!r}",
    ]
    constants += [f"YES, NO = {YES!r}, {NO!r}"] * ("category" in kinds)
    constants += [f"TARGETS = {model.targets!r}"] * (len(model.targets) > 1)
    if model.threshold is not None:
        constants.append(f"POSITIVE, THRESHOLD = {model.positive_at}, {float(model.threshold)!r}")
    for table in made.tables.values():
        constants += [
            fill(f"{column} = {values!r}", 110, subsequent_indent="    ") for column, values in table.items()
        ]
    constants += [f"{cell.name.upper()}_READING = {_reading(cell)}" for cell in made.inputs]
    functions = [_function(made, made.scores, ["def scores(row):"])]
    if made.bounds:
        opening = ["def predict_interval(row):", f'    """Gives {bounds_meaning(interval)}."""']
        functions.append(_function(made, made.bounds, opening))
    if made.survival:
        opening = ["def predict_survival(row):", f'    """Gives {", ".join(made.survival)}."""']
        functions.append(_function(made, list(made.survival.values()), opening))
    shares = "found" if model.single_winner else "[math.exp(score - max(found)) for score in found]"
    regressor = _REGRESSOR if len(model.targets) == 1 else _OUTPUTS
    decision = _LIKELIEST if model.threshold is None else _BY_THRESHOLD
    functions += [decision, _PROBABILITIES.replace("SHARES", shares)] if model.classes else [regressor]
    comment = [f"# {line}".rstrip() for line in model_lines(model)]
    head = "\n".join([_OPENING, *comment, "", *imports, "", *constants, ""])
    readers = [_READERS[kind] for kind in kinds]
    return "\n\n".join([head, *functions, *readers, *[_REAL] * ("_real(" in "".join(functions))])


def _reading(cell: Input) -> str:
    """The code for the arguments that the cell's reader takes after the cell itself."""
    notation, missing = cell.notation, tuple(missing_spellings(cell))
    if cell.kind == "category":
        return repr((cell.categories, missing))
    if cell.kind == "moment":
        return repr((notation.date_order, notation.first_year or 1969, missing))
    words = [f"{word!r}: {value!r}" for word, value in truth_values(cell.span).items()]
    words += [f"{code!r}: math.nan" for code in missing]
    decimal = notation.decimal or "."
    written = (
        "" if cell.is_written_plainly else f" {notation.unit!r}, {decimal!r}, {number_pattern(decimal)!r}"
    )
    return f"({{{', '.join(words)}}},{written})"


def _function(made: Formula, results: list[str], opening: list[str]) -> str:
    lines = opening + [
        f"    {cell.name} = _{cell.kind}(row[{cell.column!r}], *{cell.name.upper()}_READING)"
        for cell in made.inputs_of(results)
    ]
    for name, expression, note in made.needed(results):
        lines += [f"    # {printable(note)}"] * bool(note)
        if loop := reduction(expression):
            function = {"sum": "sum", "least": "min", "greatest": "max"}[loop[0]]
            lines.append(
                f"    {name} = {function}({_SYNTAX.text(loop[2])} for at in range(len({loop[1]}_at)))"
            )
        else:
            lines.append(f"    {name} = {_SYNTAX.text(expression)}")
    return "\n".join([*lines, f"    return [{', '.join(results)}]\n"])
