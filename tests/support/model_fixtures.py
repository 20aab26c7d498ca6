"""Models that use every reading and every form of condition, under names that would break careless code."""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from fuzzycore.decision.front import Front
from fuzzycore.model.model import Model, Score
from fuzzycore.model.notation import Notation
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.variable import TERM_NAMES, Variable, partition
from islands.cli import app
from islands.service.job import make_job
from islands.service.runs.folder import RunFolder

SIZE = 'size "cm" */ ??/\n\'; DROP TABLE data; -- \\'
COLOUR = "</script><img src=x onerror=alert(1)> | 色 $x^$"
COLOURS = ("red", 'it\'s "blue"', "Grün", "=1+1", "1", "AA", "aa", "\x1b[31m*/")
LABELS = ("-1", '=HYPERLINK("x")', "<b>'ok'</b>\x1b[2J")


def _terms(*peaks):
    return partition(list(peaks), TERM_NAMES[len(peaks)])


def _conditions():
    size = Variable(SIZE, SIZE, terms=_terms(-2.0, 0.5, 3.0, 7.25), fill=1.0, span=(-5.0, 9.0))
    colour = Variable(COLOUR, COLOUR, "category", categories=COLOURS)
    grade = Variable("x1", "x1", "ordered", _terms(0.5, 2.0), ("low", "medium", "high"), 1.0, (0.0, 2.0))
    date = Variable("when", "when", "date", _terms(-400.0, 9000.5, 20000.0), fill=100.0, span=(-900.0, 2.1e4))
    hour = Variable("when (hour)", "when", "hour", _terms(3.0, 12.5, 21.0), fill=12.0, span=(0.0, 24.0))
    weekday = Variable("when (weekday)", "when", "weekday", categories=("Tuesday", "Friday", "Sunday"))
    month = Variable("when (month)", "when", "month", categories=("January", "February", "March", "December"))
    return [
        [Condition(size, (0,))],
        [Condition(size, (1, 2)), Condition(colour, (0, 2, 5))],
        [Condition(size, (2, 3), missing=True), Condition(grade, (1,))],
        [Condition(colour, (1, 3, 4, 7), negated=True)],
        [Condition(colour, (6,), missing=True), Condition(size, (1,), negated=True)],
        [Condition(grade, missing=True)],
        [Condition(date, (1,)), Condition(hour, (1, 2))],
        [Condition(weekday, (0, 2))],
        [Condition(month, (1, 3)), Condition(hour, (0,))],
        [Condition(month, (0, 2), missing=True, negated=True)],
    ]


def _model(classes, rules=True):
    weights = [1.5, -2.25, 0.7, 1e-3, 3.0, -1.1, 2.5, 0.9, -1.7, 0.45]
    made = [
        Rule(tuple(conditions), "=y", classes[at % len(classes)] if classes else None, weight, 10 + at)
        for at, (conditions, weight) in enumerate(zip(_conditions(), weights, strict=True))
    ]
    default = (0.25, -0.5, 0.1)[: len(classes) or 1]
    score = Score("accuracy" if classes else "rmse", 0.75, 0.8)
    return Model("=y", classes, default, tuple(made) if rules else (), (SIZE, COLOUR, "x1", "when"), score)


MODELS = {
    "regressor": _model(()),
    "classifier": _model(LABELS),
    "numbered classes": _model((-1, 7)),
    "no rules": _model((False, True), rules=False),
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]


@pytest.fixture
def regressor():
    return MODELS["regressor"]


@pytest.fixture
def classifier():
    return MODELS["classifier"]


@pytest.fixture(scope="session")
def rows():
    """Missing values, unseen categories, other spellings, and dates on both sides of 1970 and of leap days."""
    rng, count = np.random.default_rng(0), 400

    def drawn(choices):
        return [choices[at] for at in rng.integers(len(choices), size=count)]

    start = datetime(1965, 1, 1)
    moments = [start + timedelta(seconds=seconds) for seconds in rng.uniform(0, 2e9, 300).round(2)]
    edges = [datetime(2000, 2, 29, 23, 59, 59), datetime(2100, 3, 1), datetime(1969, 12, 31, 1), None]
    return pl.DataFrame(
        {
            SIZE: drawn([*rng.uniform(-8, 12, 40), -2.0, 0.5, 7.25, None, None, float("nan")]),
            COLOUR: drawn([*COLOURS, " RED ", "GRÜN", "1.0", "Aa", "mauve", "", "NA", None]),
            "x1": drawn(["low", "medium", "high", "High", "low", "medium", "high", None, "enormous"]),
            "when": drawn(moments + edges * 15),
        }
    )


@pytest.fixture
def make_run(tmp_path, rows):
    """Write a run folder, and its table, whose front grows rule by rule into the given model."""

    def make(model, extra_objectives=()):
        noise = np.random.default_rng(1).normal(size=len(rows))
        answers = model.predict(rows)
        truth = np.where(noise > 1, answers[::-1], answers) if model.classes else answers + noise
        rows.with_columns(pl.Series(model.target, truth)).write_parquet(tmp_path / "rows.parquet")
        models, figures = [], []
        for count in sorted({0, min(3, model.n_rules), model.n_rules}):
            part = replace(model, rules=model.rules[:count])
            found, covers = part.predict(rows), part.infer(rows).covers.tolist()
            training = float(
                np.mean(found == truth) if model.classes else np.mean((found - truth) ** 2) ** 0.5
            )
            rules = tuple(replace(rule, covers=n) for rule, n in zip(part.rules, covers, strict=True))
            models.append(replace(part, rules=rules, score=replace(model.score, training=training)))
            scores = {
                f"expected_{model.score.measure}": training * 0.9,
                f"training_{model.score.measure}": training,
            }
            others = {name: (count * at) % 7 + 0.5 for at, name in enumerate(extra_objectives, 1)}
            figures.append({"rules": count, "conditions": part.n_conditions, **scores, **others})
        island = {"algorithm": "nsga2", "evaluations": 90, "sent": 4, "accepted": 2, "seconds": 1.0}
        metrics = {
            "objectives": ["error", "conditions", *extra_objectives],
            "epochs": [{"evaluations": 40, "hypervolume": 0.5}, {"evaluations": 90, "hypervolume": 0.6}],
            "islands": [island | {"search": search, "in_archive": 3} for search in (0, 1)],
        }
        folder = RunFolder(str(tmp_path / "run"))
        folder.write_job(make_job({"table": str(tmp_path / "rows.parquet"), "target": model.target}), {})
        folder.write_results(Front(tuple(models), tuple(figures), len(models) - 1), metrics)
        return tmp_path / "run"

    return make


@pytest.fixture
def report():
    """Run `islands report`, and give the path that it prints."""

    def run(*arguments):
        result = CliRunner().invoke(app, ["report", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0
        return Path(result.stdout.strip())

    return run


CELLS = {
    "amount": ["2.751,50 €", "1.200", "(4,5) €", "850", "0,25", "", "refused", "-9999", "-9.999,0", None],
    "flag": ["1", "0", "yes", "N", "TRUE", "false", "NA"],
    "owner": ["yes", "no", "Y", "n", "TRUE", "false", "1", "0.0", "unknown", "Unknown", "maybe"],
    "city": ["New York", "new  york", "New\u00a0York ", "\tKÖLN", "Ko\u0308ln", "Oslo", "NA", "Paris"],
    "zip": ["02134", "2134", "002134", "2134.0", "10001", "0", "77"],
    "born": [
        "03/11/1984",
        "3.11.84",
        "31-01-41 9:05",
        "29/02/00 23:59:30",
        "1984/11/3",
        "1984-11-03",
        "00/00/00",
        "?",
    ],
}

UNREADABLE = [
    *(("amount", cell) for cell in ("12 kg", "$3", "4-8", "1.2.3", "1,2,3")),
    *(("born", cell) for cell in ("11/31/1984", "3 Nov 1984", "03/11/1984 3:04 PM")),
]


def drawn_cells():
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {name: [cells[at] for at in rng.integers(len(cells), size=200)] for name, cells in CELLS.items()}
    )


@pytest.fixture
def learned_notations(regressor):
    """A rule on each of the columns of CELLS."""
    money = Notation("€", decimal=",", grouped=True, missing=("-9999",))
    dates = Notation(date_order="dmy", first_year=1920, missing=("00/00/00",))
    variables = [
        Variable(
            "amount", "amount", terms=partition([-10.0, 3000.0], ("a", "b")), fill=500.0, notation=money
        ),
        Variable(
            "flag",
            "flag",
            terms=partition([0.0, 1.0], ("a", "b")),
            fill=0.5,
            span=(0, 1),
            notation=Notation(),
        ),
        Variable(
            "owner", "owner", "category", categories=("no", "yes"), notation=Notation(missing=("unknown",))
        ),
        Variable("city", "city", "category", categories=("Köln", "New York", "Oslo")),
        Variable("zip", "zip", "category", categories=("02134", "10001", "00")),
        Variable("born", "born", "date", partition([-2e4, 2e4], ("a", "b")), notation=dates),
    ]
    conditions = [Condition(each, (at,)) for each in variables for at in range(len(each.member_names))]
    conditions += [Condition(each, missing=True) for each in variables]
    rules = tuple(Rule((each,), "y", None, float(np.sqrt(2 + at))) for at, each in enumerate(conditions))
    return replace(regressor, target="y", rules=rules, columns=tuple(CELLS))
