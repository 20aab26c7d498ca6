"""The page: the front and the search, which every task has, around a view of the chosen result."""

from math import isfinite
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.plots.front_axes import column_words, front_axes, shown_columns
from islands.archipelago.roles import ROLES, role_of
from islands.report.run import Run
from islands.report.views import view_of

# Paths and addresses say where the analyst works, which a reader of the page has no need to know.
_PRIVATE = {"table", "address", "read", "tune", "start_from"}


@numpy_first()
def render(run: Run) -> str:
    front, view = run.front, view_of(run)
    across, up = front_axes(front.rows, run.metrics.get("objectives", ()))
    names = shown_columns(front.header)
    data = {
        "pick": front.pick,
        "columns": [column_words(name) for name in names],
        "consensus": front.consensus_text(),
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
    return template.render(data=_finite(data), options=options, **_search(run.metrics.get("islands", [])))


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
