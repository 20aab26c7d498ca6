"""A study's results as scores of methods on problems, which is the form that a test over problems needs."""

import math
from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from fuzzycore.decision.preferences import signs
from fuzzycore.errors import InputError, unknown
from islands.service.runs.comparison import PROBLEM_OPTIONS, hypervolumes
from islands.service.runs.csv_rows import Row
from islands.service.runs.folder import RunFolder
from islands.service.runs.inputs import FILE_OPTIONS
from islands.service.studies.folder import RESULTS, StudyFolder
from islands.service.studies.sweep import Factor, Study

Role = Literal["problem", "method", "repeat"]
Levels = tuple[int, ...]

_REPEATS = {"seed", "test_fold"}
_HYPERVOLUME = "hypervolume"


class Scores(NamedTuple):
    measure: str
    sign: float  # 1 if lower is better, and -1 if higher is
    methods: list[str]
    problems: dict[str, np.ndarray]  # by name, as (repeats, methods)
    notes: list[str]

    @property
    def means(self) -> np.ndarray:
        """As (problems, methods). They are rounded, so that the order of a sum cannot break a tie."""
        means = np.array([each.mean(axis=0) for each in self.problems.values()])
        return np.vectorize(lambda mean: float(f"{mean:.12g}"))(means)


def read_scores(folder: StudyFolder, measure: str | None) -> Scores:
    """Only the repeats that every method has finished count, so that all methods are scored on the same rows."""
    study = folder.study()
    roles, notes = _roles(study)
    if not (rows := _finished_rows(folder, study)):
        raise InputError(f"No member of {folder.location} is finished. Its {RESULTS} says why.")
    measure = measure or _usual_measure(study, list(rows.values()))
    values = _hypervolumes(folder, study, rows) if measure == _HYPERVOLUME else _column(rows, measure)
    cells: dict[Levels, dict[Levels, dict[Levels, float]]] = defaultdict(lambda: defaultdict(dict))
    for member, value in values.items():
        problem, repeat, method = (_part(member, roles, role) for role in ("problem", "repeat", "method"))
        cells[problem][repeat][method] = value
    methods = sorted({_part(member, roles, "method") for member in values})
    labels = [factor.labels() for factor in study.factors]

    def name(levels: Levels, role: Role) -> str:
        own = (each for each, its_role in zip(labels, roles, strict=True) if its_role == role)
        return ", ".join(each[level] for each, level in zip(own, levels, strict=True))

    problems = {}
    for problem, repeats in cells.items():
        if whole := [
            [each[method] for method in methods] for each in repeats.values() if len(each) == len(methods)
        ]:
            problems[name(problem, "problem")] = np.array(whole)
    if len(methods) < 2 or len(problems) < 2:
        raise InputError(
            f"A comparison needs two methods or more that have all finished two problems or more. {folder.location} "
            f"has {len(methods)} and {len(problems)} with a {measure}."
        )
    if unused := study.size - sum(each.size for each in problems.values()):
        notes.append(
            f"{unused:,} members are left out, since they or their counterparts in another method have no score."
        )
    sign = -1.0 if measure == _HYPERVOLUME else float(signs([measure.removeprefix("test_")])[0])
    return Scores(measure, sign, [name(method, "method") for method in methods], problems, notes)


def _role(factor: Factor) -> Role:
    keys = {key.partition(".")[0] for key in factor.keys}
    if keys <= _REPEATS:
        return "repeat"
    return "problem" if keys & {*PROBLEM_OPTIONS, *FILE_OPTIONS} - _REPEATS else "method"


def _roles(study: Study) -> tuple[list[Role], list[str]]:
    """What each factor is to the comparison. In a study of one problem, its folds or else its seeds stand in."""
    roles, varied = list(map(_role, study.factors)), [len(factor.levels) > 1 for factor in study.factors]
    repeats = [at for at, role in enumerate(roles) if role == "repeat" and varied[at]]
    if not repeats or any(role == "problem" and varies for role, varies in zip(roles, varied, strict=True)):
        return roles, []
    chosen = max(repeats, key=lambda at: "test_fold" in study.factors[at].keys)
    roles[chosen] = "problem"
    if "test_fold" in study.factors[chosen].keys:
        return roles, [
            "The problems are the folds of one table. They share training rows, so the p-values are too low."
        ]
    return roles, ["The problems are the seeds of one problem, so the result holds for that problem alone."]


def _part(member: Levels, roles: list[Role], role: Role) -> Levels:
    return tuple(level for level, its_role in zip(member, roles, strict=True) if its_role == role)


def _finished_rows(folder: StudyFolder, study: Study) -> dict[Levels, Row]:
    members = dict(enumerate(study.members()))
    try:
        rows = {members[row["member"]]: row for row in folder.results() if row["state"] == "finished"}
    except KeyError as error:
        advice = "Write it anew with `islands resume`"
        raise InputError(f"{folder.store.shown(RESULTS)} is damaged at {error}. {advice}.") from None
    return dict(sorted(rows.items()))


def _usual_measure(study: Study, rows: list[Row]) -> str:
    """The score on the test rows, or else the estimate for new rows. Tasks with neither go by their fronts."""
    scores = [name for kind in ("test_", "expected_") for name in rows[0] if name.startswith(kind)]
    scores = [
        name
        for name in scores
        if name not in ("test_rows", *(key for each in study.factors for key in each.keys))
    ]
    if not scores:
        return _HYPERVOLUME
    preferred = [f"test_{str(study.shared.get('scoring')).lower()}", *scores]
    for name in preferred:
        if all(_is_number(row.get(name)) for row in rows):
            return name
    raise InputError(f"No score is common to all members. Choose one of {', '.join(scores)} with --measure.")


def _column(rows: dict[Levels, Row], measure: str) -> dict[Levels, float]:
    if values := {member: row[measure] for member, row in rows.items() if _is_number(row.get(measure))}:
        return values
    numbers = {name: None for row in rows.values() for name, value in row.items() if _is_number(value)}
    raise unknown("measure", measure, [*numbers, _HYPERVOLUME])


def _hypervolumes(folder: StudyFolder, study: Study, rows: dict[Levels, Row]) -> dict[Levels, float]:
    """All the fronts of one problem are measured in one bounding box."""
    roles, by_problem = list(map(_role, study.factors)), defaultdict(list)
    for member in rows:
        by_problem[_part(member, roles, "problem")].append(member)
    values: dict[Levels, float] = {}
    for members in by_problem.values():
        runs = [RunFolder(folder.store.shown(rows[member]["run"])) for member in members]
        values |= zip(members, hypervolumes(runs), strict=True)
    return values


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not math.isnan(value)
