"""How a task's results are shown.

A view is a module with a `NOUN` for one result, the functions `fits(result)` and `describe(run)`, and a template of
the same name that extends page.html.
What `describe` returns, with a "title", is `data.view` to the template and to its scripts.
"""

from types import ModuleType

from islands.report.run import Run
from islands.report.views import control, findings, generic, models

# The first that fits is used.
VIEWS = (models, findings, generic)


def view_of(run: Run) -> ModuleType:
    """The view for a run. Controllers are models like any other, so a control run is known by its closed loop."""
    if run.loop:
        return control
    front = run.front
    return next(view for view in VIEWS if view.fits(front[front.pick] if front else None))
