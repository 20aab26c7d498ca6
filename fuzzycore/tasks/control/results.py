"""From the archives to the front. Validation scenarios decide what stays and the pick; test scenarios only report."""

import csv
import io
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import moocore
import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import knee
from fuzzycore.decision.preferences import excess
from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.quoting import spreadsheet_text
from fuzzycore.tasks.control.problem import SIZES, ControlProblem
from fuzzycore.tasks.control.record import LOOP_FILE, BaselineRecord, LoopRecord
from fuzzycore.tasks.control.search import Controller

log = logging.getLogger(__name__)

_POINTS = 500  # in a stored response
# A controller whose error is more than this many times the best is never the pick, however little effort it uses.
_USEFUL = 1.5


class _Result(NamedTuple):
    controller: Controller
    validated: dict[str, Any]  # its measures in the validation scenarios
    row: dict[str, Any]  # those in the test scenarios
    response: list[list[float]]


class FinalEvaluation:
    """Runs the controllers that a search found in scenarios that it has not seen. `spread` is as in `Task`."""

    def __init__(
        self,
        problem: ControlProblem,
        objectives: Sequence[str],
        limits: Mapping[str, float],
        spread: Callable[[np.ndarray], np.ndarray],
        shows_filter: bool,
    ) -> None:
        self.shows_filter = shows_filter
        self.problem, self.objectives, self.limits, self.spread = problem, objectives, limits, spread
        self.columns = tuple(
            dict.fromkeys([*SIZES, "error", "effort", *objectives, *limits, *problem.plant.reported])
        )
        self.stride = -(-problem.plant.samples // _POINTS)

    def front(
        self, fuzzy: Sequence[Controller], tuned: Sequence[Controller], references: Sequence[Controller]
    ) -> Front:
        """The front of the `fuzzy` controllers, with the `tuned` baselines and the `references` in its files."""
        kept = self._best(fuzzy, strict=False)
        if not kept:
            raise InputError(
                "Every controller that the search found diverges in scenarios that it had not seen. "
                "Raise scenarios.count, or search longer."
            )
        baselines = [each for reference in references for each in self._best([reference])] + self._best(tuned)
        if not baselines:
            log.warning(
                "No baseline holds the plant within the limits, so baselines.csv has only its header."
            )
        pick = self._pick(kept)
        if not kept[pick].row.get("within_limits", 1):
            log.warning("On the scenarios of front.csv, the pick breaks a limit. Raise scenarios.count.")
        return Front(
            tuple(self._with_covers(each.controller) for each in kept),
            tuple(each.row for each in kept),
            pick,
            validated=tuple(each.validated for each in kept),
            files={
                "baselines.csv": _table(list(kept[0].row), baselines),
                LOOP_FILE: self._record(kept, baselines).model_dump_json(by_alias=True),
            },
        )

    def _response(self, controller: Controller) -> list[list[float]]:
        """The time series of the shown signals and the commands in the first test scenario."""
        plant = self.problem.plant
        trajectory = plant.respond(controller, self.problem.test.take([0]))
        lines = [*trajectory.signals[:, plant.indices(plant.shown), 0].T, *trajectory.commands[:, :, 0].T]
        return [[float(f"{value:.4g}") for value in line[:: self.stride].tolist()] for line in lines]

    def _with_covers(self, controller: Controller) -> Model:
        """The controller's model, with the number of training samples on which each rule fires."""
        model = controller.model
        assert model
        feedback = self.problem.plant.respond(controller, self.problem.training, with_feedback=True).feedback
        rows = (
            feedback[:, self.problem.plant.indices(model.columns)]
            .transpose(0, 2, 1)
            .reshape(-1, len(model.columns))
        )
        counts = model.infer(rows).covers.tolist()
        return replace(
            model, rules=tuple(replace(rule, covers=n) for rule, n in zip(model.rules, counts, strict=True))
        )

    def _points(self, rows: Sequence[Mapping[str, float]]) -> np.ndarray:
        return np.array([[row[name] for name in self.objectives] for row in rows], float)

    def _best(self, controllers: Sequence[Controller], strict: bool = True) -> list[_Result]:
        """The controllers that are stable, within the limits and non-dominated in validation, by size and accuracy.

        Unless `strict`, the one nearest to the limits stays if none keeps them.
        """
        needed = ["error", *self.objectives, *self.limits]
        tried = [(each, self.problem.evaluate(each, self.problem.validation, needed)) for each in controllers]
        stable = [(each, row) for each, row in tried if row]
        feasible = [(each, row) for each, row in stable if not excess(row, self.limits)]
        if not (feasible or strict):
            feasible = sorted(stable, key=lambda pair: excess(pair[1], self.limits))[:1]
        if not feasible:
            return []
        best = np.flatnonzero(moocore.is_nondominated(self._points([row for _, row in feasible])))
        results = []
        for controller, validated in sorted(
            (feasible[at] for at in best), key=lambda pair: (pair[1]["rules"], -pair[1]["error"])
        ):
            if row := self.problem.evaluate(controller, self.problem.test, self.columns):
                row |= {"filter": controller.loop.filter} if self.shows_filter else {}
                row |= {"within_limits": int(not excess(row, self.limits))} if self.limits else {}
                results.append(_Result(controller, validated, row, self._response(controller)))
        return results

    def _pick(self, kept: Sequence[_Result]) -> int:
        """The knee among the controllers near the least error. Most fronts also hold one that does nothing."""
        points = self._points([each.validated for each in kept])
        first = points[:, next(at for at, name in enumerate(self.objectives) if name not in SIZES or at == 1)]
        useful = np.flatnonzero(
            first <= min(_USEFUL * first.min() + 0.002 * np.ptp(first), first.min() + 0.25 * np.ptp(first))
        )
        return int(useful[knee(self.spread(points[useful]))])

    def _record(self, kept: Sequence[_Result], baselines: Sequence[_Result]) -> LoopRecord:
        plant, loop, test = self.problem.plant, self.problem.loop, self.problem.test
        return LoopRecord(
            plant=plant.title,
            feedback=plant.feedback,
            tracked=plant.tracked,
            commands=plant.commands,
            sample_time=loop.sample_time,
            saturation=loop.saturation.tolist(),
            filters=[each.controller.loop.filter for each in kept],
            incremental=loop.incremental,
            scenarios=test.initial.shape[1],
            interval=self.stride * loop.sample_time,
            shown=[name + plant.first_copy for name in (*plant.shown, *plant.commands)],
            targets=test.targets[:, 0].tolist(),
            responses=[each.response for each in kept],
            baselines=[
                BaselineRecord(text=each.controller.text, row=each.row, response=each.response)
                for each in baselines
            ],
        )


def _table(columns: Sequence[str], baselines: Sequence[_Result]) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["model", *columns, "pick"])
    table.writerows([spreadsheet_text(each.controller.text), *each.row.values(), 0] for each in baselines)
    return text.getvalue()
