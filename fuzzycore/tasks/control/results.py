"""From archives to the front. Validation scenarios decide what stays and what is picked; test ones only report."""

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
from fuzzycore.tasks.control.bench import SIZES, Bench
from fuzzycore.tasks.control.design import Controller
from fuzzycore.tasks.control.record import LOOP_FILE, Compared, Record

log = logging.getLogger(__name__)

_POINTS = 500  # in a stored response
# A controller whose error is more than this many times the best is never the pick, however lazy it is.
_USEFUL = 1.5


class Entrant(NamedTuple):
    controller: Controller
    model: Model | None = None


class Judged(NamedTuple):
    entrant: Entrant
    validated: dict[str, Any]
    row: dict[str, Any]
    response: list[list[float]]


class Jury:
    def __init__(
        self,
        bench: Bench,
        objectives: Sequence[str],
        limits: Mapping[str, float],
        spread: Callable[[np.ndarray], np.ndarray],
        shows_filter: bool,
    ) -> None:
        self.shows_filter = shows_filter
        self.bench, self.objectives, self.limits, self.spread = bench, objectives, limits, spread
        self.columns = tuple(
            dict.fromkeys([*SIZES, "error", "effort", *objectives, *limits, *bench.plant.reported])
        )
        self.stride = -(-bench.plant.samples // _POINTS)

    def front(self, ours: Sequence[Entrant], tuned: Sequence[Entrant], fixed: Sequence[Entrant]) -> Front:
        kept = self._best(ours, insist=False)
        if not kept:
            raise InputError(
                "Every controller that the search found diverges in scenarios that it had not seen. "
                "Raise scenarios.count, or search longer."
            )
        baselines = [each for entrant in fixed for each in self._best([entrant])] + self._best(tuned)
        if not baselines:
            log.warning(
                "No baseline holds the plant within the limits, so baselines.csv has only its header."
            )
        pick = self._pick(kept)
        if not kept[pick].row.get("within_limits", 1):
            log.warning("On the scenarios of front.csv, the pick breaks a limit. Raise scenarios.count.")
        return Front(
            tuple(self._counted(*each.entrant) for each in kept),
            tuple(each.row for each in kept),
            pick,
            validated=tuple(each.validated for each in kept),
            files={
                "baselines.csv": _table(list(kept[0].row), baselines),
                LOOP_FILE: self._record(kept, baselines).model_dump_json(),
            },
        )

    def _response(self, controller: Controller) -> list[list[float]]:
        """In the first test scenario."""
        plant = self.bench.plant
        trace = plant.respond(controller, self.bench.test.take([0]))
        lines = [*trace.signals[:, plant.lines(plant.shown), 0].T, *trace.commands[:, :, 0].T]
        return [[float(f"{value:.4g}") for value in line[:: self.stride].tolist()] for line in lines]

    def _counted(self, controller: Controller, model: Any) -> Model:
        """The model with, for each rule, the samples of the search's scenarios on which it fires."""
        seen = self.bench.plant.respond(controller, self.bench.training, whole=True).seen
        rows = (
            seen[:, self.bench.plant.lines(model.columns)].transpose(0, 2, 1).reshape(-1, len(model.columns))
        )
        counts = model.infer(rows).covers.tolist()
        return replace(
            model, rules=tuple(replace(rule, covers=n) for rule, n in zip(model.rules, counts, strict=True))
        )

    def _points(self, rows: Sequence[Mapping[str, float]]) -> np.ndarray:
        return np.array([[row[name] for name in self.objectives] for row in rows], float)

    def _best(self, entrants: Sequence[Entrant], insist: bool = True) -> list[Judged]:
        """Those that hold up in validation, from few rules to many and from lazy to accurate."""
        needed = ["error", *self.objectives, *self.limits]
        tried = [
            (each, self.bench.figures(each.controller, self.bench.validation, needed)) for each in entrants
        ]
        stable = [(each, row) for each, row in tried if row]
        sound = [(each, row) for each, row in stable if not excess(row, self.limits)]
        if not (sound or insist):
            sound = sorted(stable, key=lambda pair: excess(pair[1], self.limits))[:1]
        if not sound:
            return []
        best = np.flatnonzero(moocore.is_nondominated(self._points([row for _, row in sound])))
        judged = []
        for entrant, validated in sorted(
            (sound[at] for at in best), key=lambda pair: (pair[1]["rules"], -pair[1]["error"])
        ):
            if row := self.bench.figures(entrant.controller, self.bench.test, self.columns):
                row |= {"filter": entrant.controller.wiring.filter} if self.shows_filter else {}
                row |= {"within_limits": int(not excess(row, self.limits))} if self.limits else {}
                judged.append(Judged(entrant, validated, row, self._response(entrant.controller)))
        return judged

    def _pick(self, kept: Sequence[Judged]) -> int:
        """The knee among the controllers that do the job. Doing nothing is on most fronts too."""
        points = self._points([each.validated for each in kept])
        first = points[:, next(at for at, name in enumerate(self.objectives) if name not in SIZES or at == 1)]
        useful = np.flatnonzero(
            first <= min(_USEFUL * first.min() + 0.002 * np.ptp(first), first.min() + 0.25 * np.ptp(first))
        )
        return int(useful[knee(self.spread(points[useful]))])

    def _record(self, kept: Sequence[Judged], baselines: Sequence[Judged]) -> Record:
        plant, wiring, test = self.bench.plant, self.bench.wiring, self.bench.test
        return Record(
            plant=plant.title,
            board=plant.board,
            tracked=plant.tracked,
            commands=plant.commands,
            sample_time=wiring.sample_time,
            saturation=wiring.saturation.tolist(),
            filters=[each.entrant.controller.wiring.filter for each in kept],
            incremental=wiring.incremental,
            scenarios=test.initial.shape[1],
            interval=self.stride * wiring.sample_time,
            shown=[name + plant.first_copy for name in (*plant.shown, *plant.commands)],
            targets=test.targets[:, 0].tolist(),
            responses=[each.response for each in kept],
            baselines=[
                Compared(text=each.entrant.controller.text, row=each.row, response=each.response)
                for each in baselines
            ],
        )


def _table(columns: Sequence[str], baselines: Sequence[Judged]) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["model", *columns, "pick"])
    table.writerows(
        [spreadsheet_text(each.entrant.controller.text), *each.row.values(), 0] for each in baselines
    )
    return text.getvalue()
