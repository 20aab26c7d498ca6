"""The options of a pygmo problem. They stand apart from the task, so that checking a job does not import pygmo."""

from typing import Any

from pydantic import Field

from fuzzycore.tasks.options import SimulationOptions


class ProblemOptions(SimulationOptions):
    problem: str | None = Field(None, description="A pygmo problem's class, as module:name.")
    arguments: dict[str, Any] = Field({}, description="The keyword arguments of the problem's class.")
