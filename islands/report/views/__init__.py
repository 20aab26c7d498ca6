"""How a task's results are shown.

A view is a module with `fits(result)` and `describe(run)`, and a template of the same name that extends
page.html. What `describe` returns, with a "title", is `data.view` to the template and to its scripts.
"""

from types import ModuleType

from fuzzycore.tasks.front import Front
from islands.report.views import figures, findings, models

# The first that fits is used.
VIEWS = (models, findings, figures)


def view_of(front: Front) -> ModuleType:
    return next(view for view in VIEWS if view.fits(front[front.pick] if front else None))
