"""Inference with changed parameters, without the cost of building and checking a new model for each change."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzycore.encoding.term_tuning.parameters import ModelParameters
from fuzzycore.model.combination import make_plan
from fuzzycore.model.output import Output
from fuzzycore.model.plan import Inference

# During a search, a centroid takes this many samples across its narrowest term. Results keep their own resolution.
_SAMPLES_ACROSS_A_TERM = 40
# A plan holds every straight term as a trapezoid. These are the term's parameters at its corners; -1 is an open end.
_CORNERS = {
    "falling": (-1, -1, 0, 1),
    "rising": (0, 1, -1, -1),
    "triangle": (0, 1, 1, 2),
    "trapezoid": (0, 1, 2, 3),
}


class TunableInference:
    """One plan of inference, whose numbers are overwritten in every call. So threads must not share it.

    It follows changes to terms, conclusions, weights and an additive model's defaults, but not to variables' ranges.
    """

    def __init__(self, parameters: ModelParameters) -> None:
        self._parameters, model = parameters, parameters.model
        self._plan = make_plan(replace(model, outputs=tuple(map(_coarser, model.outputs))), tunable=True)
        # The same numbers, in a plan that spends no time on reporting each rule's firing.
        self._scores_only = replace(self._plan, rules=())
        self._targets, self._sources = np.array(list(self._links()), np.int64).reshape(-1, 2).T
        weights = (self._plan.places["weight", at].start for at in range(model.n_rules))
        self._weights = np.fromiter(weights, np.int64)

    def infer(
        self, values: np.ndarray, kept: np.ndarray, table: np.ndarray, columns: np.ndarray, firing: bool
    ) -> Inference:
        """Infer with the parameter `values` and the rules that are `kept`. The rest is as for `Plan.infer`."""
        plan = self._plan if firing else self._scores_only
        numbers = plan.program.numbers
        numbers[self._targets] = values[self._sources]
        numbers[self._weights] *= kept
        return (plan.with_numbers(numbers) if plan.sampling else plan).infer(table, columns, firing)

    def _links(self) -> Iterator[tuple[int, int]]:
        """Pairs of an index among the plan's numbers, and the index of the parameter that belongs there."""
        parameters = self._parameters
        sampled = {output.name for output in parameters.model.outputs if output.is_sampled}
        concluded = {(rule, output): term for rule, output, term in parameters.conclusions()}
        places: dict[Any, slice] = self._plan.places
        for key, place in places.items():
            sources: Sequence[int] = ()
            match key:
                case ("term" | "lower" as bound, variable, name):
                    sources = self._corners(bound, variable, name)
                case ("term" | "lower" as bound, variable, first, *_, last):
                    sources = (
                        self._corners(bound, variable, first)[:2] + self._corners(bound, variable, last)[2:]
                    )
                case ("conclusion", rule, output) if (rule, output) in concluded and output not in sampled:
                    sources = parameters.conclusion(rule, output, concluded[rule, output])
                case ("weight", rule):
                    sources = [parameters.weights[rule]]
                case ("sum", score):
                    sources = [parameters.defaults[score]]
            yield from ((place.start + at, source) for at, source in enumerate(sources) if source >= 0)

    def _corners(self, bound: str, variable: str, name: str) -> list[int]:
        """The indices of a term's parameters, in the order that the plan has them in."""
        term = self._parameters.variables[variable].term(name)
        indices = self._parameters.term(variable, term)
        if bound == "lower" and term.lower:
            indices, term = self._parameters.lower_bound(variable, term), term.lower
        return [indices[at] if at >= 0 else -1 for at in _CORNERS.get(term.shape, range(len(indices)))]


def _coarser(output: Output) -> Output:
    reaches = [term.reach or (0, 0) for term in output.variable.terms]
    narrowest = min((end - start for start, end in reaches), default=0)
    if output.defuzzifier != "centroid" or not narrowest or not output.variable.span:
        return output
    low, high = output.variable.span
    samples = round(_SAMPLES_ACROSS_A_TERM * max((high - low) / narrowest, 3))
    return replace(output, resolution=min(output.resolution, samples))
