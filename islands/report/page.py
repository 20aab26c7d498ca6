"""The page: the front and the search, which every task has, around a view of the chosen result."""

from datetime import date
from importlib.metadata import version
from math import isfinite
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fuzzycore.decision.columns import is_about_validation
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.plots.front_axes import column_words, front_axes
from islands.archipelago.roles import ROLES, role_of
from islands.report.run import Run
from islands.report.views import view_of
from islands.service.table_evaluation import file_name

# Paths and addresses say where the analyst works, which a reader of the page has no need to know.
_PRIVATE = {"table", "address", "read", "tune", "start_from", "model", "test_fold_file"}


@numpy_first()
def render(run: Run) -> str:
    front, view = run.front, view_of(run)
    across, up = front_axes(front.rows, run.metrics.get("objectives", ()))
    # The summary gives the chosen model's standard errors, as intervals.
    names = [name for name in front.header if not is_about_validation(name)]
    data = {
        "pick": front.pick,
        "columns": [column_words(name) for name in names],
        "noun": view.NOUN,
        "rows": [[row[name] for name in names] for row in front.rows],
        "across": across and names.index(across),
        "up": [names.index(name) for name in up],
        "epochs": [(epoch["evaluations"], epoch["hypervolume"]) for epoch in run.metrics.get("epochs", ())],
        "view": view.describe(run),
    }
    options = run.job.model_dump(mode="json", exclude_defaults=True, exclude=_PRIVATE) if run.job else {}
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    template = templates.get_template(f"{view.__name__.rpartition('.')[2]}.html")
    return template.render(
        data=_finite(data),
        options=options,
        origin=_origin(run),
        version=version("fuzzy-islands"),
        has_front=len(front) > 1,
        **_search(run.metrics.get("islands", [])),
    )


def _origin(run: Run) -> dict[str, str]:
    """What the page was made from, by names alone."""
    job, source = run.job, run.source if "://" in run.source else str(Path(run.source).absolute())
    origin = {
        "Run" if job else "Model file": file_name(source),
        "Table": job and job.table and file_name(job.table),
        "Rows shown": run.table and file_name(run.table),
        "Search ended": run.metrics.get("date"),
        "Page written": date.today().isoformat(),
    }
    return {name: value for name, value in origin.items() if value}


def _search(islands: list[dict[str, Any]]) -> dict[str, Any]:
    """Islands of search 0 give the front. The others validate it or search resamples."""
    by_role = {role: [each for each in islands if role_of(each.get("search", 0)) == role] for role in ROLES}
    return {
        "islands": by_role["search"],
        "validators": by_role["validation"],
        "resamplers": by_role["resampling"],
    }


def _finite(value: Any) -> Any:
    """The value with None in place of NaN and infinity, which JSON lacks."""
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return {key: _finite(each) for key, each in value.items()} if isinstance(value, dict) else value
