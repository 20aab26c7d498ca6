"""From the archives to the front. Validation scenarios decide what stays and the pick; test scenarios only report."""

import csv
import io
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import moocore
import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import knee
from fuzzycore.decision.preferences import excess, signs
from fuzzycore.errors import InputError
from fuzzycore.model.model import Model
from fuzzycore.quoting import spreadsheet_text
from fuzzycore.tasks.control.problem import SIZES, ControlProblem, measure_of
from fuzzycore.tasks.control.record import LOOP_FILE, BaselineRecord, LoopRecord
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.control.trials import Trial, rounded_line, rule_covers, run_trial, shown_commands, stride
from fuzzycore.tasks.simulated import SimulatorError

log = logging.getLogger(__name__)

# A controller whose error is more than this many times the best is never the pick, however little effort it uses.
_USEFUL = 1.5
_NEAR_BEST_RETURN = 0.01  # as a share of the best
# A controller tracks if it leaves at most this share of the step at the end.
_MOST_SHORTFALL = 0.2

# It runs `FinalEvaluation.trial` for each controller: on the test scenarios if its second argument is true.
RunTrials = Callable[[Sequence[Controller], bool], list[Trial]]


class Result(NamedTuple):
    controller: Controller
    validated: Trial
    tested: Trial
    row: dict[str, Any]  # of front.csv


class Results(NamedTuple):
    kept: list[Result]
    baselines: list[Result]
    runs: int  # of one controller in one scenario
    error: str | None  # the first from the simulator


class FinalEvaluation:
    """Runs the controllers that a search found in scenarios that it has not seen."""

    def __init__(
        self,
        problem: ControlProblem,
        objectives: Sequence[str],
        limits: Mapping[str, float],
        shows_filter: bool,
    ) -> None:
        self.problem, self.objectives, self.limits, self.shows_filter = (
            problem,
            objectives,
            limits,
            shows_filter,
        )
        plant, limited = problem.plant, (each for name in limits for each in (measure_of(name), name))
        self.shown = tuple(dict.fromkeys([*SIZES, *plant.objectives, *objectives, *limited, *plant.reported]))
        # front.csv also has every peak and every worst case, so that a later pick can set limits on them.
        measured = [measure_of(name) for name in (*self.shown, *plant.peaks) if name not in SIZES]
        self.columns = tuple(dict.fromkeys([*self.shown, *measured, *(f"worst_{name}" for name in measured)]))

    def trial(self, controller: Controller, is_test: bool) -> Trial:
        problem = self.problem
        trial = run_trial(problem, controller, problem.test if is_test else problem.validation, self.columns)
        if is_test and trial.row and controller.rules:
            with suppress(
                SimulatorError
            ):  # It has passed these scenarios before, so only the counts are lost.
                return trial._replace(covers=rule_covers(problem, controller))
        return trial

    def results(
        self,
        fuzzy: Sequence[Controller],
        tuned: Sequence[Controller],
        references: Sequence[Controller],
        run: RunTrials,
    ) -> Results:
        """The `fuzzy` controllers that stay, and the `tuned` baselines and `references` to compare them with."""
        controllers = [*fuzzy, *references, *tuned]
        validated, first_tuned = run(controllers, False), len(fuzzy) + len(references)
        groups = [[at] for at in range(len(fuzzy), first_tuned)] + [
            list(range(first_tuned, len(controllers)))
        ]
        chosen = self._best(validated, range(len(fuzzy)), strict=False)
        chosen += [at for group in groups for at in self._best(validated, group, strict=True)]
        tested = run([controllers[at] for at in chosen], True)
        found = {
            at: Result(controllers[at], validated[at], trial, self._row(controllers[at], trial.row))
            for at, trial in zip(chosen, tested, strict=True)
            if trial.row
        }
        problem, covered = self.problem, sum(bool(each.covers) for each in tested)
        sizes = [len(each.weights) for each in (problem.validation, problem.test, problem.training)]
        return Results(
            [each for at, each in found.items() if at < len(fuzzy)],
            [each for at, each in found.items() if at >= len(fuzzy)],
            int(np.dot(sizes, [len(validated), len(tested), covered])),
            next((each.error for each in validated + tested if each.error), None),
        )

    def front(self, results: Results, spread: Callable[[np.ndarray], np.ndarray]) -> Front:
        """The front, with the baselines in its files. `spread` is as in `Task`."""
        kept, baselines, _, error = results
        if not kept:
            raise InputError(
                f"Every controller that the search found {'fails' if error else 'diverges'} in scenarios that it "
                f"had not seen. Raise scenarios.count, or search longer. {error or ''}".strip()
            )
        if not baselines:
            log.warning(
                "No baseline holds the plant within the limits, so baselines.csv has only its header."
            )
        pick = self._pick(kept, spread)
        if not kept[pick].row.get("within_limits", 1):
            log.warning("On the scenarios of front.csv, the pick breaks a limit. Raise scenarios.count.")
        if (left := kept[pick].validated.shortfall) > _MOST_SHORTFALL:
            log.warning("The pick does not reach its target: it ends %.0f%% of the step away.", 100 * left)
        return Front(
            tuple(map(_with_covers, kept)),
            tuple(each.row for each in kept),
            pick,
            validated=tuple(each.validated.row or {} for each in kept),
            files={
                "baselines.csv": _table(list(kept[0].row), baselines),
                LOOP_FILE: self._record(kept, baselines).model_dump_json(by_alias=True),
            },
            printed=self._printed(),
        )

    def _printed(self) -> tuple[str, ...]:
        return (*self.shown, *["filter"] * self.shows_filter, *["within_limits"] * bool(self.limits))

    def _row(self, controller: Controller, figures: dict[str, float]) -> dict[str, Any]:
        own = {"filter": controller.loop.filter, "within_limits": int(not excess(figures, self.limits))}
        return {name: (own | figures)[name] for name in (*self._printed(), *self.columns)}

    def _points(self, trials: Sequence[Trial]) -> np.ndarray:
        values = [[(trial.row or {})[name] for name in self.objectives] for trial in trials]
        return signs(self.objectives) * np.array(values, float)

    def _best(self, trials: Sequence[Trial], among: Sequence[int], strict: bool) -> list[int]:
        """The positions of those that are stable, within the limits, tracking and non-dominated, by size and accuracy.

        Unless `strict`, the one nearest to the limits stays if none keeps them.
        """
        rows = {at: row for at in among if (row := trials[at].row)}
        feasible = [at for at, row in rows.items() if not excess(row, self.limits)]
        if not (feasible or strict):
            feasible = sorted(rows, key=lambda at: excess(rows[at], self.limits))[:1]
        if not feasible:
            return []
        # Where the target is out of reach, those that come about as near as any stay.
        most = max(_MOST_SHORTFALL, 1.1 * min(trials[at].shortfall for at in feasible))
        tracking = np.array([at for at in feasible if trials[at].shortfall <= most])
        best = tracking[moocore.is_nondominated(self._points([trials[at] for at in tracking]))].tolist()
        first = self.problem.plant.objectives[0]
        return sorted(best, key=lambda at: (rows[at]["rules"], -signs([first])[0] * rows[at][first]))

    def _pick(self, kept: Sequence[Result], spread: Callable[[np.ndarray], np.ndarray]) -> int:
        """The knee among the controllers that are near the best in the first objective."""
        points = self._points([each.validated for each in kept])
        leading = next(at for at, name in enumerate(self.objectives) if name not in SIZES or at == 1)
        first, best = points[:, leading], points[:, leading].min()
        if signs(self.objectives)[leading] < 0 or best < 0:
            most = best + _NEAR_BEST_RETURN * abs(best)
        else:
            most = min(_USEFUL * best + 0.002 * np.ptp(first), best + 0.25 * np.ptp(first))
        useful = np.flatnonzero(first <= most)
        return int(useful[knee(spread(points[useful]))])

    def _record(self, kept: Sequence[Result], baselines: Sequence[Result]) -> LoopRecord:
        problem = self.problem
        plant, loop, test = problem.plant, problem.loop, problem.test
        return LoopRecord(
            plant=plant.title,
            feedback=plant.feedback,
            measured=plant.measured,
            tracked=plant.tracked,
            commands=tuple(shown_commands(problem)),
            sample_time=loop.sample_time,
            saturation=[(min(plant.choices), max(plant.choices))]
            if plant.choices
            else loop.saturation.tolist(),
            most_moves=loop.most_moves.tolist() if plant.options.rate_limit else None,
            initial_command=loop.rest.tolist(),
            filters=[each.controller.loop.filter for each in kept],
            incremental=loop.incremental,
            model_is_whole=plant.clips_model,
            objectives=tuple(self.objectives),
            limits=dict(self.limits),
            printed=self._printed(),
            scenarios=len(test.weights),
            ranges=[each.tested.ranges for each in kept],
            interval=stride(problem) * loop.sample_time,
            shown=[name + plant.first_copy for name in (*plant.shown, *shown_commands(problem))],
            targets=[rounded_line(each) for each in test.targets[:: stride(problem), :, 0].T],
            responses=[each.tested.response for each in kept],
            baselines=[
                BaselineRecord(text=each.controller.text, row=each.row, response=each.tested.response)
                for each in baselines
            ],
        )


def _with_covers(result: Result) -> Model:
    model = result.controller.model
    assert model
    counts = result.tested.covers or [0] * model.n_rules
    return replace(
        model, rules=tuple(replace(rule, covers=n) for rule, n in zip(model.rules, counts, strict=True))
    )


def _table(columns: Sequence[str], baselines: Sequence[Result]) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["model", *map(spreadsheet_text, columns), "pick"])
    table.writerows([spreadsheet_text(each.controller.text), *each.row.values(), 0] for each in baselines)
    return text.getvalue()
