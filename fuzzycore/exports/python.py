"""A Python module that needs only the standard library."""

from inspect import getsource

from fuzzycore.exports.formula import formula
from fuzzycore.exports.syntax import Syntax, model_lines
from fuzzycore.model.model import Model
from fuzzycore.quoting import printable
from fuzzycore.tables.categories import category_key
from fuzzycore.tables.cells import GAPS

_SYNTAX = Syntax(
    infix={"and": "and", "or": "or"},
    calls={"gap": "math.isnan({})", "floor": "(({}) // 1)", "exp": "math.exp({})"},
    case=lambda branches, last: "".join(f"{value} if {test} else " for test, value in branches) + last,
)

_OPENING = '''"""A fuzzy rule model, exported by fuzzy-islands. It needs only the standard library.

Call predict(row), where row maps column names to values. None, NaN and empty text are gaps.
Dates and times are objects from datetime, or ISO 8601 text.
"""
'''
_IMPORTS = {
    "category": ["import functools", "import re", "import unicodedata"],
    "moment": ["import datetime"],
    "number": [],
}
_IS_GAP = """def _is_gap(cell):
    return cell is None or str(cell).strip() in GAPS
"""
_READERS = {
    "number": """def _number(cell):
    value = math.nan if _is_gap(cell) else float(cell)
    if math.isinf(value):
        raise ValueError("The model takes no infinite value.")
    return value
""",
    "category": f'''{getsource(category_key)}

@functools.cache
def _codes(names):
    loose = {{category_key(name): code for code, name in reversed(list(enumerate(names)))}}
    return {{name: code for code, name in enumerate(names)}}, loose


def _category(cell, names):
    """The cell's position among the names, or -1 for a category that training did not see."""
    (exact, loose), text = _codes(names), str(cell).strip()
    if cell is not None and text in exact:
        return exact[text]
    return math.nan if _is_gap(cell) else loose.get(category_key(text), -1)
''',
    "moment": '''def _moment(cell):
    """Microseconds since 1970 in UTC, or since midnight for a time of day."""
    if _is_gap(cell):
        return math.nan
    text = str(cell).strip()
    moment = datetime.datetime.fromisoformat("1970-01-01 " + text if text[2:3] == ":" else text)
    start = datetime.datetime(1970, 1, 1, tzinfo=moment.tzinfo and datetime.timezone.utc)
    return (moment - start) / datetime.timedelta(microseconds=1)
''',
}
_CLASSIFIER = '''def predict(row):
    """The class with the highest score."""
    found = scores(row)
    return CLASSES[found.index(max(found))]


def predict_proba(row):
    """The probability of each of CLASSES."""
    found = scores(row)
    shares = [math.exp(score - max(found)) for score in found]
    return [share / sum(shares) for share in shares]
'''
_REGRESSOR = """def predict(row):
    return scores(row)[0]
"""


def write(model: Model) -> str:
    made = formula(model)
    kinds = sorted({cell.kind for cell in made.inputs})
    imports = sorted(["import math", *(line for kind in kinds for line in _IMPORTS[kind])])
    constants = [f"TARGET = {model.target!r}", f"CLASSES = {model.classes!r}", f"GAPS = {GAPS!r}"]
    body = ["def scores(row):"]
    for cell in made.inputs:
        names = f", {cell.name.upper()}_CATEGORIES" * bool(cell.categories)
        constants += [f"{names[2:]} = {cell.categories!r}"] * bool(names)
        body.append(f"    {cell.name} = _{cell.kind}(row[{cell.column!r}]{names})")
    for step in made.steps:
        body += [f"    # {printable(step.note)}", f"    {step.name} = {_SYNTAX.text(step.expression)}"]
    body.append(f"    return [{', '.join(made.scores)}]\n")
    comment = [f"# {line}".rstrip() for line in model_lines(model)]
    head = "\n".join([_OPENING, *comment, "", *imports, "", *constants, ""])
    readers = [_IS_GAP] * bool(kinds) + [_READERS[kind] for kind in kinds]
    return "\n\n".join([head, "\n".join(body), _CLASSIFIER if model.classes else _REGRESSOR, *readers])
