"""Export a model as one SELECT, for SQLite and DuckDB, for PostgreSQL, or for MySQL and MariaDB."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fuzzycore.errors import Inexpressible
from fuzzycore.io.exports.formula import Formula, formula, has_formula_terms, names_in, operators_in
from fuzzycore.io.exports.membership import joined
from fuzzycore.io.exports.sql_cells import Column, Layers, is_unreadable, reading_layers
from fuzzycore.io.exports.sql_dialects import Dialect, dialect_named, number_literal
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
    infinity=Dialect.infinity,
    case=lambda branches, last: (
        f"CASE {''.join(f'WHEN {test} THEN {value} ' for test, value in branches)}ELSE {last} END"
    ),
    number=number_literal,
)
_OPENING = """A fuzzy rule model, exported by fuzzy-islands for {}. It gives one row for each row of the table.
NULL, NaN and empty text are missing values. Numbers and dates have a type of their own, or are plain or
ISO 8601 text, or are written as in the training table. A row with one in any other spelling gets NULL.
"""


def write(
    model: Model,
    table: str = "data",
    keep: Sequence[str] = (),
    dialect: str = "sqlite",
    interval: float | None = None,
    times: Sequence[float] | None = None,
) -> str:
    """The query. `table` may start with its schema and a dot. The columns in `keep` follow the prediction."""
    sql = dialect_named(dialect)
    if has_formula_terms(model):
        raise Inexpressible("it has no formula terms, as databases differ on where a function has a value.")
    if any(output.defuzzifier == "bisector" for output in model.outputs):
        raise Inexpressible("it has no bisector, whose search takes DuckDB minutes to plan.")
    made = formula(model, interval, times)
    if any(isinstance(step.expression, tuple) and len(step.expression) > _LONGEST_SUM for step in made.steps):
        raise Inexpressible(f"it adds up more than {_LONGEST_SUM} rules, which databases refuse to parse.")
    kept = [(f"kept{at}", f"source.{sql.name(column)}", "") for at, column in enumerate(keep, 1)]
    if not sql.tells_case_in_names:
        _refuse_names_alike_but_for_case(model, made, keep)
    cells, *readings = reading_layers(made.inputs, sql)
    # A database may run a subquery as a join, which would shuffle the rows.
    kept_order = [("fuzzy_row", "ROW_NUMBER() OVER ()", "")] * bool(made.tables and sql.numbers_rows_in_order)
    steps = _Steps(made, sql)
    layers = [cells + kept + kept_order or [("nothing_read", "1", "")], *readings, *steps.layers()]
    results = [(sql.name(name), score, "") for name, score in zip(model.predicted, made.scores, strict=False)]
    ends = [sql.name(f"{end}({target})") for target in model.targets for end in ("lower", "upper")]
    results += [(end, bound, "") for end, bound in zip(ends, made.bounds, strict=False)]
    results += [(sql.name(name), step, "") for name, step in made.survival.items()]
    if model.classes:
        results = _class_columns(model, made.scores, layers, steps)
    if unreadable := " OR ".join(is_unreadable(cell, sql) for cell in made.inputs if cell.kind != "category"):
        layers.append([("unreadable", unreadable, "")])
        results = [
            (name, f"CASE WHEN unreadable THEN NULL ELSE {text} END", note) for name, text, note in results
        ]
    results += [(sql.name(column), name, "") for column, (name, _, _) in zip(keep, kept, strict=True)]
    source, stages = f"{'.'.join(map(sql.name, table.split('.')))} AS source", list[str]()
    for number, layer in enumerate(filter(None, layers), 1):
        # OFFSET stops the planner from pasting each expression into every place that uses it.
        select = f"SELECT{' *,' * bool(stages)}\n{_listed(layer)}\n  FROM {source} LIMIT {2**62 - 1} OFFSET 0"
        source = f"fuzzy_stage{number}"
        stages.append(f"{source} AS (\n  {select}\n)")
    if len(stages := [*steps.tables(), *stages]) > sql.most_stages:
        raise Inexpressible(f"it needs {len(stages)} subqueries, and {sql.title} takes {sql.most_stages}.")
    lines = _OPENING.format(sql.title).split("\n") + model_lines(model)
    comment = "".join(f"-- {line}".rstrip() + "\n" for line in lines)
    order = " ORDER BY fuzzy_row" * bool(kept_order)
    return f"{comment}\nWITH {', '.join(stages)}\nSELECT\n{_listed(results)}\nFROM {source}{order};\n"


def _refuse_names_alike_but_for_case(model: Model, made: Formula, keep: Sequence[str]) -> None:
    read = {*keep, *(cell.column for cell in made.inputs)}
    for name in sorted(read):
        if others := sorted(
            other for other in {*model.columns, *keep} - {name} if other.lower() == name.lower()
        ):
            raise Inexpressible(
                f"databases cannot tell the columns {name!r} and {others[0]!r} apart. Rename one and fit again."
            )


class _Steps:
    """A formula's steps and tables in one dialect."""

    def __init__(self, made: Formula, sql: Dialect) -> None:
        self.made, self.sql, self.syntax = made, sql, replace(_SYNTAX, infinity=sql.infinity)
        conditions = made.needed(made.firing)
        samples = (each for table in made.tables.values() for column in table.values() for each in column)
        self.has_curves = any({"exp", "pow"} & operators_in(step.expression) for step in conditions) or any(
            0 < each < 1e-100 for each in samples
        )

    def tables(self) -> list[str]:
        return [
            f"fuzzy_{name} ({', '.join(columns)}) AS ({self.sql.table(rows)}\n)"
            for name, columns in self.made.tables.items()
            for rows in [[list(map(self.syntax.text, row)) for row in zip(*columns.values(), strict=True)]]
        ]

    def text(self, expression: Expression) -> str:
        if not (loop := reduction(expression)):
            return self.sql.step(self.syntax.text(self.sql.guarded(expression, self.has_curves)))
        function = {"sum": "SUM", "least": "MIN", "greatest": "MAX"}[loop[0]]
        each = self.sql.step(self.syntax.text(self.sql.guarded(loop[2], self.has_curves)))
        return f"(SELECT {function}({each}) FROM fuzzy_{loop[1]})"

    def layers(self) -> Layers:
        """The steps, grouped so that each uses only those of earlier groups."""
        depths: dict[str, int] = {}
        layers = defaultdict(list)
        for name, expression, note in self.made.needed(self.made.results):
            depths[name] = 1 + max((depths.get(used, 0) for used in names_in(expression)), default=0)
            layers[depths[name]].append((name, self.text(expression), note))
        return [layers[depth] for depth in sorted(layers)]


def _listed(columns: list[Column]) -> str:
    return ",\n".join(
        f"    -- {printable(note)}\n" * bool(note) + f"    {sql} AS {name}" for name, sql, note in columns
    )


def _class_columns(model: Model, scores: list[str], layers: Layers, steps: _Steps) -> list[Column]:
    """The result columns of a classifier: the class and the probabilities. Adds the layers that they need."""
    sql, branches = steps.sql, list[Expression]()
    for at, score in enumerate(scores[:-1]):
        branches += [joined("and", [("<=", later, score) for later in scores[at + 1 :]]), score]
    layers.append([("best", steps.text(("case", *branches, scores[-1])), "the highest score")])

    def share(score: str) -> Expression:
        return score if model.single_winner else ("exp", ("max", ("-", score, "best"), -700))

    layers.append([(f"{score}_share", steps.text(share(score)), "") for score in dict.fromkeys(scores)])
    layers.append([("total", " + ".join(f"{score}_share" for score in scores), "")])
    chances, labels = [steps.text(("/", f"{score}_share", "total")) for score in scores], model.classes
    if model.threshold is None:
        pairs = zip(scores, labels, strict=True)
        decision = (
            f"CASE best {''.join(f'WHEN {score} THEN {sql.literal(label)} ' for score, label in pairs)}END"
        )
    else:
        at = model.positive_at
        test = f"{chances[at]} >= {number_literal(model.threshold)}"
        decision = f"CASE WHEN {test} THEN {sql.literal(labels[at])} ELSE {sql.literal(labels[1 - at])} END"
    columns = [(sql.name(f"p({label})"), chance, "") for chance, label in zip(chances, labels, strict=True)]
    return [(sql.name(model.target), decision, ""), *columns]
