"""From a rule base to a control law and to a model. Both get the same rounded numbers, which are the ones printed."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from math import inf
from typing import NamedTuple

import numpy as np

from fuzzycore.data.partitions import signed_names, terms_at
from fuzzycore.model.membership import join_steps
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.program import TRAPEZOID, Builder, Program
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.control.genes import rounded
from fuzzycore.tasks.control.learning.encoding import ControllerEncoding, RuleBase
from fuzzycore.tasks.control.learning.peaks import LAST, ZERO, needed_peaks
from fuzzycore.tasks.control.loop import ControlLaw, LoopSettings
from fuzzycore.tasks.control.plant import Plant

_NEGLIGIBLE = 1e-3  # an amount below this share of its command's range counts as 0

Premise = tuple[tuple[int, int, int], ...]  # for each condition its input, its first term and its last


class Decoded(NamedTuple):
    """A controller's numbers in their own units, with the mirror image of each rule if it is symmetric."""

    defaults: list[float]
    peaks: list[list[float]]
    rules: list[tuple[Premise, list[float]]]
    has_default_rule: bool  # A weighted sum has no constant, so a rule without conditions holds its defaults.

    @property
    def n_rules(self) -> int:
        return len(self.rules) + self.has_default_rule

    @property
    def n_conditions(self) -> int:
        return sum(len(premise) for premise, _ in self.rules)


class Decoder:
    """Decodes the rule bases of controllers that read these `inputs` of a plant."""

    def __init__(
        self, encoding: ControllerEncoding, plant: Plant, inputs: Sequence[str], loop: LoopSettings
    ) -> None:
        self.encoding, self.inputs, self.commands = encoding, tuple(inputs), plant.commands
        self._reads, self._command_ranges = plant.indices(inputs), np.ptp(plant.saturation, axis=1)
        self._half_ranges, self._choices = np.diff(encoding.ranges) / 2, plant.choices
        self._spans = plant.saturation.tolist() if plant.clips_model else [None] * len(self.commands)
        self._has_outputs = not plant.choices and (plant.clips_model or len(self.commands) > 1)
        # Where the defaults count from, and where they may lie.
        self._origins = 0 * loop.rest if loop.incremental else loop.rest
        self._bounds = np.outer([-1, 1], self._command_ranges) if loop.incremental else plant.saturation.T

    def decode(self, base: RuleBase) -> Decoded:
        """A rule that would pass `max_rules`, with its mirror image, is left out."""
        encoding, symmetry, rules = self.encoding, self.encoding.symmetry, dict[Premise, list[float]]()
        shares = np.array([base.defaults * (symmetry >= 0), *(rule.amounts for rule in base.rules)])
        departures, *amounts = self._amounts(self._command_ranges * shares * (np.abs(shares) > _NEGLIGIBLE))
        defaults = (
            rounded(self._origins + departures, self._command_ranges / 100).clip(*self._bounds) + 0.0
        ).tolist()
        has_default_rule = self._has_outputs and any(defaults)
        most = encoding.max_rules - has_default_rule
        for rule, own in zip(base.rules, amounts, strict=True):
            premise = tuple((at, *run) for at, run in rule.conditions.items())
            new = {premise: own}
            if symmetry:
                mirror = tuple(
                    (at, LAST - last, LAST - first) if encoding.signed[at] else (at, first, last)
                    for at, first, last in premise
                )
                if mirror == premise and symmetry < 0:
                    continue
                new[mirror] = [symmetry * each + 0.0 for each in own]
            if any(own) and len(rules | new) <= most:
                for same in new.keys() & rules.keys():
                    new[same] = self._amounts(np.add([new[same]], rules[same]))[0]
                rules |= new
        peaks = encoding.peak_values(base.peaks)
        sizes = np.where(encoding.signed[:, None], peaks, self._half_ranges)
        return Decoded(defaults, rounded(peaks, sizes).tolist(), sorted(rules.items()), has_default_rule)

    def _amounts(self, values: np.ndarray) -> list[list[float]]:
        """Rounded amounts within their commands' ranges. Among three actions or more, a rule votes for one."""
        if len(self._choices) > 2:
            values = values * (np.arange(values.shape[1]) == np.abs(values).argmax(axis=1, keepdims=True))
        # Adding 0 turns -0 into 0.
        return (rounded(values).clip(-self._command_ranges, self._command_ranges) + 0.0).tolist()

    def law(self, decoded: Decoded) -> ControlLaw:
        """The steps of inference of `model(decoded)`, without the cost of building and checking that model."""
        premises = tuple(premise for premise, _ in decoded.rules)
        program, sources, writes = _program_of(premises, len(self.inputs), len(self.commands))
        numbers = chain(
            *decoded.peaks, decoded.defaults, *(amounts for _, amounts in decoded.rules), (-inf, inf)
        )
        return ControlLaw(program._replace(numbers=np.fromiter(numbers, float)[sources]), self._reads, writes)

    def model(self, decoded: Decoded) -> Model:
        """An additive model, a vote among discrete actions, or a model whose outputs are weighted sums."""
        (defaults, _, rules, has_default_rule), names = decoded, self.commands
        tested = {at for premise, _ in rules for at, _, _ in premise}
        variables = {at: self._variable(at, decoded) for at in tested}

        def conditions(premise: Premise) -> tuple[Condition, ...]:
            return tuple(
                Condition(
                    variables[at][0],
                    tuple(n for n, peak in enumerate(variables[at][1]) if first <= peak <= last),
                )
                for at, first, last in premise
            )

        if self._choices:
            votes = tuple(
                Rule(conditions(premise), names[0], *self._vote(amounts)) for premise, amounts in rules
            )
            return Model(names[0], self._choices, (0.0, *defaults)[-len(self._choices) :], votes, self.inputs)
        if not self._has_outputs:
            added = tuple(Rule(conditions(premise), names[0], None, amounts[0]) for premise, amounts in rules)
            return Model(names[0], (), tuple(defaults), added, self.inputs)
        concluding = tuple(
            Rule.concluding(
                conditions(premise),
                *(
                    Conclusion(name, Term("", "constant", (amount,)))
                    for name, amount in zip(names, amounts, strict=True)
                ),
            )
            for premise, amounts in [((), defaults)] * has_default_rule + rules
        )
        outputs = tuple(
            Output(Variable(name, name, span=span and tuple(span), clipped=bool(span)), "weighted sum")
            for name, span in zip(names, self._spans, strict=True)
        )
        return Model(names[0], (), (0.0,) * len(names), concluding, self.inputs, outputs=outputs)

    def _vote(self, amounts: list[float]) -> tuple[int, float]:
        """The action that a rule votes for, and its weight. Of two actions, a negative amount is for the first."""
        if len(amounts) == 1:
            return self._choices[amounts[0] > 0], abs(amounts[0])
        at = int(np.abs(amounts).argmax())
        return self._choices[at], amounts[at]

    def _variable(self, at: int, decoded: Decoded) -> tuple[Variable, list[int]]:
        """An input's variable, and which of the seven peaks it keeps: those that some condition needs."""
        runs = (
            (first, last) for premise, _ in decoded.rules for tested, first, last in premise if tested == at
        )
        is_signed, name = self.encoding.signed[at], self.inputs[at]
        kept = sorted(needed_peaks(runs) | ({ZERO - 1, ZERO, ZERO + 1} if is_signed else set()))
        names = signed_names(kept.index(ZERO), len(kept) - 1 - kept.index(ZERO)) if is_signed else ()
        terms = terms_at(Variable(name, name), [decoded.peaks[at][each] for each in kept], names)
        return Variable(name, name, terms=terms, fill=float(rounded(self.encoding.ranges[at].mean()))), kept


@lru_cache(maxsize=1024)
def _program_of(
    premises: tuple[Premise, ...], inputs: int, commands: int
) -> tuple[Program, np.ndarray, np.ndarray]:
    """The program of all laws with these premises, the index of each of its numbers, and its commands' registers.

    The indices are into a controller's peaks, defaults and amounts, followed by minus and plus infinity.
    """
    build, firing, first_default = Builder(inputs, [], {}), [], inputs * (LAST + 1)
    for premise in premises:
        degrees = []
        for at, first, last in premise:
            peak = at * (LAST + 1)
            rising = (peak + first - 1, peak + first) if first else (-2, -2)
            falling = (peak + last, peak + last + 1) if last < LAST else (-1, -1)
            degrees.append(build.step(TRAPEZOID, [at], rising + falling))
        firing.append(join_steps(build, "product", degrees, 1.0))
    writes = [
        build.add(default, [(default + commands * number, fired) for number, fired in enumerate(firing, 1)])
        for default in range(first_default, first_default + commands)
    ]
    program = build.program(0)
    return program, program.numbers.astype(np.int64), np.array(writes, np.int64)
