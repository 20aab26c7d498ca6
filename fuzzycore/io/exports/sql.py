"""Export a model as one SELECT that both SQLite and DuckDB run."""

from collections import defaultdict
from collections.abc import Sequence

from fuzzycore.errors import Inexpressible
from fuzzycore.io.exports.formula import Formula, formula, has_formula_terms, names_in
from fuzzycore.io.exports.membership import joined
from fuzzycore.io.exports.sql_cells import (
    Column,
    is_unreadable,
    literal,
    number_literal,
    quoted_name,
    reading_layers,
)
from fuzzycore.io.exports.syntax import Syntax, model_lines, reduction
from fuzzycore.model.formula import Expression
from fuzzycore.model.model import Model
from fuzzycore.quoting import printable

_LONGEST_SUM = 900  # SQLite and DuckDB nest expressions at most 1,000 deep
_SYNTAX = Syntax(
    infix={"and": "AND", "or": "OR", "==": "="},
    calls={name: f"{name.upper()}({{}})" for name in ("floor", "exp", "abs", "sqrt", "cos")}
    | {"is_missing": "(({}) IS NULL)", "log": "LN({})", "pow": "POWER({}, {})", "sample": "{}"}
    | {
        "min": "CASE WHEN {0} < {1} THEN {0} ELSE {1} END",
        "max": "CASE WHEN {0} < {1} THEN {1} ELSE {0} END",
    },
    missing="NULL",
    infinity="CAST('9e999' AS DOUBLE PRECISION)",
    case=lambda branches, last: (
        f"CASE {''.join(f'WHEN {test} THEN {value} ' for test, value in branches)}ELSE {last} END"
    ),
    number=number_literal,
)
_OPENING = [
    "A fuzzy rule model, exported by fuzzy-islands. It gives one row for each row of the table.",
    "NULL, NaN and empty text are missing values. Numbers and dates have a type of their own, or are plain or",
    "ISO 8601 text, or are written as in the training table. A row with one in any other spelling gets NULL.",
    "",
]


def write(model: Model, table: str = "data", keep: Sequence[str] = ()) -> str:
    """The query. `table` may start with its schema and a dot. The columns in `keep` follow the prediction."""
    if has_formula_terms(model):
        raise Inexpressible("it has no formula terms, as databases differ on where a function has a value.")
    if any(output.defuzzifier == "bisector" for output in model.outputs):
        raise Inexpressible("it has no bisector, whose search takes DuckDB minutes to plan.")
    made = formula(model)
    if any(isinstance(step.expression, tuple) and len(step.expression) > _LONGEST_SUM for step in made.steps):
        raise Inexpressible(f"it adds up more than {_LONGEST_SUM} rules, which databases refuse to parse.")
    kept = [(f"kept{at}", f"source.{quoted_name(column)}", "") for at, column in enumerate(keep, 1)]
    _refuse_names_alike_but_for_case(model, keep)
    cells, *readings = reading_layers(made.inputs)
    # A database may run a subquery as a join, which would shuffle the rows.
    kept_order = [("fuzzy_row", "ROW_NUMBER() OVER ()", "")] * bool(made.tables)
    layers = [
        cells + kept + kept_order or [("nothing_read", "1", "")],
        *readings,
        *_layers(made),
    ]
    results = [
        (quoted_name(target), score, "") for target, score in zip(model.targets, made.scores, strict=False)
    ]
    ends = [quoted_name(f"{end}({target})") for target in model.targets for end in ("lower", "upper")]
    results += [(end, bound, "") for end, bound in zip(ends, made.bounds, strict=False)]
    if model.classes:
        results = _class_columns(model, made.scores, layers)
    if unreadable := " OR ".join(is_unreadable(cell) for cell in made.inputs if cell.kind != "category"):
        layers.append([("unreadable", unreadable, "")])
        results = [
            (name, f"CASE WHEN unreadable THEN NULL ELSE {sql} END", note) for name, sql, note in results
        ]
    results += [(quoted_name(column), name, "") for column, (name, _, _) in zip(keep, kept, strict=True)]
    source, stages = f"{'.'.join(map(quoted_name, table.split('.')))} AS source", list[str]()
    for number, layer in enumerate(filter(None, layers), 1):
        # OFFSET stops the planner from pasting each expression into every place that uses it.
        select = f"SELECT{' *,' * bool(stages)}\n{_listed(layer)}\n  FROM {source} LIMIT {2**62 - 1} OFFSET 0"
        source = f"fuzzy_stage{number}"
        stages.append(f"{source} AS (\n  {select}\n)")
    comment = "".join(f"-- {line}".rstrip() + "\n" for line in _OPENING + model_lines(model))
    order = " ORDER BY fuzzy_row" * bool(kept_order)
    stages = [*map(_table, made.tables, made.tables.values()), *stages]
    return f"{comment}\nWITH {', '.join(stages)}\nSELECT\n{_listed(results)}\nFROM {source}{order};\n"


def _refuse_names_alike_but_for_case(model: Model, keep: Sequence[str]) -> None:
    read = {*keep, *(variable.column for variable in model.variables)}
    for name in sorted(read):
        if others := sorted(
            other for other in {*model.columns, *keep} - {name} if other.lower() == name.lower()
        ):
            raise Inexpressible(
                f"databases cannot tell the columns {name!r} and {others[0]!r} apart. Rename one and fit again."
            )


def _table(name: str, columns: dict[str, list[float]]) -> str:
    rows = (f"({', '.join(map(_SYNTAX.text, row))})" for row in zip(*columns.values(), strict=True))
    return f"fuzzy_{name} ({', '.join(columns)}) AS (VALUES\n  " + ",\n  ".join(rows) + "\n)"


def _step(expression: Expression) -> str:
    if not (loop := reduction(expression)):
        return _SYNTAX.text(expression)
    function = {"sum": "SUM", "least": "MIN", "greatest": "MAX"}[loop[0]]
    return f"(SELECT {function}({_SYNTAX.text(loop[2])}) FROM fuzzy_{loop[1]})"


def _listed(columns: list[Column]) -> str:
    return ",\n".join(
        f"    -- {printable(note)}\n" * bool(note) + f"    {sql} AS {name}" for name, sql, note in columns
    )


def _layers(made: Formula) -> list[list[Column]]:
    """The steps, grouped so that each uses only those of earlier groups."""
    depths: dict[str, int] = {}
    layers = defaultdict(list)
    for name, expression, note in made.needed(made.scores + made.bounds):
        depths[name] = 1 + max((depths.get(used, 0) for used in names_in(expression)), default=0)
        layers[depths[name]].append((name, _step(expression), note))
    return [layers[depth] for depth in sorted(layers)]


def _class_columns(model: Model, scores: list[str], layers: list[list[Column]]) -> list[Column]:
    """The result columns of a classifier: the class and the probabilities. Adds the layers that they need."""
    branches: list = []
    for at, score in enumerate(scores[:-1]):
        branches += [joined("and", [("<=", later, score) for later in scores[at + 1 :]]), score]
    layers.append([("best", _SYNTAX.text(("case", *branches, scores[-1])), "the highest score")])
    share = "{}" if model.single_winner else "EXP({} - best)"
    layers.append([(f"{score}_share", share.format(score), "") for score in dict.fromkeys(scores)])
    layers.append([("total", " + ".join(f"{score}_share" for score in scores), "")])
    pairs = list(zip(scores, model.classes, strict=True))
    winner = "".join(f"WHEN {score} THEN {literal(label)} " for score, label in pairs)
    shares = [(quoted_name(f"p({label})"), f"{score}_share / total", "") for score, label in pairs]
    return [(quoted_name(model.target), f"CASE best {winner}END", ""), *shares]
