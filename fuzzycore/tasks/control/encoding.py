"""How genes stand for a controller whose rules are learned. Each rule adds an amount to the command, times its firing.

Every input has seven peaks, and a condition is a run of them. Peaks that no condition needs are left out of
the model. A signed input has one peak at 0 and three each side, on a logarithmic scale.
"""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from fuzzycore.model.membership import join_steps
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.program import TRAPEZOID, Builder
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import TERM_NAMES, Variable, partition
from fuzzycore.tasks.control.genes import from_signed_log, to_signed_log, with_filter
from fuzzycore.tasks.control.loop import DERIVED, ControlLaw, LoopSettings
from fuzzycore.tasks.control.options import ControllerOptions
from fuzzycore.tasks.control.plant import Plant
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator

PEAKS, ZERO, LAST = 7, 3, 6
# Signed peaks lie within these powers of ten of the input's range, and at least the third apart.
_NEAREST, DECADES, APART = -2.7, 3.0, 0.04
_GAP = 0.005  # between other peaks, as a share of the range
_STEEPNESS, _MOST = 6.0, 8.0  # amounts reach this many times the command's range
_SIZES = ((), ("",), (" small", " large"), (" small", " medium", " large"))

Run = tuple[int, int, int]  # an input, and its first and last peak


class Genes(NamedTuple):
    """Views of one genome."""

    default: np.ndarray  # (commands,)
    peaks: np.ndarray  # (inputs, PEAKS)
    amounts: np.ndarray  # (slots, commands)
    on: np.ndarray  # (slots,)
    runs: np.ndarray  # (slots, inputs, 2)
    filter: np.ndarray  # (1,)


class Reading(NamedTuple):
    default: list[float]
    peaks: list[list[float]]
    rules: list[tuple[tuple[Run, ...], list[float]]]


class Encoding(ControllerSearch):
    def __init__(
        self,
        evaluator: Evaluator,
        plant: Plant,
        loop: LoopSettings,
        inputs: Sequence[str],
        options: ControllerOptions,
        max_rules: int,
        longest_rule: int,
    ) -> None:
        symmetric = plant.symmetric if options.symmetric is None else options.symmetric
        changes = plant.feedback[len(plant.signals) :][DERIVED.index("change") :: len(DERIVED)]
        self.loop, self.tunes_filter = loop, options.filter is None and bool({*inputs} & {*changes})
        self.plant, self.inputs, self.max_rules, self.longest = plant, tuple(inputs), max_rules, longest_rule
        self.parity, self.reads = plant.parity * symmetric, plant.indices(inputs)
        self.signed = np.array([plant.is_signed(name) for name in inputs])
        self.least, self.most = np.array([plant.ranges[name] for name in inputs], float).T[:, :, None]
        self.spans, commands = np.ptp(plant.saturation, axis=1), len(plant.commands)
        self.shapes = [(commands,), (len(inputs), PEAKS), (max_rules, commands), (max_rules,)]
        self.shapes += [(max_rules, len(inputs), 2), (1,)]
        self.ends = np.cumsum([0, *map(np.prod, self.shapes)]).tolist()
        self.genes = self.ends[-1]
        super().__init__(evaluator, np.zeros(self.genes), np.ones(self.genes))

    def result(self, genome: np.ndarray) -> Controller:
        return self.controller(genome)._replace(model=self.model(genome))

    def controller(self, genes: np.ndarray) -> Controller:
        """The steps of `model(genes)`, without the cost of making and checking a Model."""
        default, peaks, rules = self._read(genes)
        build, corners = Builder(len(self.inputs), [], {}), [[-inf, *each, inf] for each in peaks]
        firing = []
        for runs, _ in rules:
            degrees = [
                build.step(
                    TRAPEZOID,
                    [at],
                    (corners[at][first : first + 2] if first else [-inf, -inf])
                    + (corners[at][last + 1 : last + 3] if last < LAST else [inf, inf]),
                )
                for at, first, last in runs
            ]
            firing.append(join_steps(build, "product", degrees, 1.0))
        writes = [
            build.add(
                start, [(amounts[at], fired) for (_, amounts), fired in zip(rules, firing, strict=True)]
            )
            for at, start in enumerate(default)
        ]
        count = len(rules) + (len(default) > 1 and any(default))
        law = ControlLaw(build.program(0), self.reads, np.array(writes, np.int64))
        loop = with_filter(self.loop, genes[-1]) if self.tunes_filter else self.loop
        return Controller(law, loop, rules=count, conditions=sum(len(runs) for runs, _ in rules))

    def model(self, genes: np.ndarray) -> Model:
        default, peaks, rules = self._read(genes)
        every, names = [run for runs, _ in rules for run in runs], self.plant.commands
        made = {at: self._variable(at, peaks[at], every) for at in {run[0] for run in every}}

        def conditions(runs: Sequence[Run]) -> tuple[Condition, ...]:
            return tuple(
                Condition(
                    made[at][0], tuple(n for n, peak in enumerate(made[at][1]) if first <= peak <= last)
                )
                for at, first, last in runs
            )

        if len(names) == 1:
            added = tuple(Rule(conditions(runs), names[0], None, amounts[0]) for runs, amounts in rules)
            return Model(names[0], (), tuple(default), added, self.inputs)
        # A weighted sum has no constant, so a rule without conditions stands for it.
        said = tuple(
            Rule.concluding(
                conditions(runs),
                *(
                    Conclusion(name, Term("", "constant", (amount,)))
                    for name, amount in zip(names, amounts, strict=True)
                ),
            )
            for runs, amounts in [((), default)] * any(default) + rules
        )
        outputs = tuple(Output(Variable(name, name), "weighted sum") for name in names)
        return Model(names[0], (), (0.0,) * len(names), said, self.inputs, outputs=outputs)

    def _views(self, genome: np.ndarray) -> Genes:
        ends = self.ends
        return Genes(
            *(genome[ends[at] : ends[at + 1]].reshape(shape) for at, shape in enumerate(self.shapes))
        )

    def _peaks(self, genes: np.ndarray) -> np.ndarray:
        sides = np.sort([genes[:, ZERO + 1 :] if self.parity else genes[:, :ZERO], genes[:, ZERO + 1 :]])
        sizes = _rounded(self.most * 10 ** (_NEAREST + DECADES * sides + APART * np.arange(ZERO)))
        peaks = np.concatenate([-sizes[0, :, ::-1], 0 * self.most, sizes[1]], axis=1)
        if self.signed.all():
            return peaks
        reach = self.most - self.least
        even = self.least + reach * (np.sort(genes) * (1 - _GAP * LAST) + _GAP * np.arange(PEAKS))
        return np.where(self.signed[:, None], peaks, _rounded(even, reach / 2))

    def _read(self, genome: np.ndarray) -> Reading:
        genes, rules = self._views(genome), dict[tuple[Run, ...], list[float]]()
        values = self.spans * amounts_of(np.vstack([genes.default, genes.amounts[genes.on > 0.5]]))
        default, *amounts = (_rounded(values) * (np.abs(values) > 1e-3 * self.spans) + 0.0).tolist()
        default = [0.0] * len(default) if self.parity < 0 else default
        room = self.max_rules - (len(default) > 1 and any(default))
        for pairs, amount in zip(whole(genes.runs[genes.on > 0.5]).tolist(), amounts, strict=True):
            runs = tuple(
                (at, first, last) for at, (first, last) in enumerate(pairs) if 0 <= last - first < LAST
            )
            found = {runs[: self.longest]: amount}
            if self.parity:
                mirror = tuple(
                    (at, LAST - last, LAST - first) if self.signed[at] else (at, first, last)
                    for at, first, last in runs[: self.longest]
                )
                if mirror in found and self.parity < 0:
                    continue
                found[mirror] = [self.parity * each + 0.0 for each in amount]
            if runs and any(amount) and len(rules | found) <= room:
                for twin in found.keys() & rules.keys():
                    found[twin] = (_rounded(np.add(found[twin], rules[twin])) + 0.0).tolist()
                rules |= found
        return Reading(default, self._peaks(genes.peaks).tolist(), sorted(rules.items()))

    def _variable(self, at: int, peaks: list[float], runs: Sequence[Run]) -> tuple[Variable, list[int]]:
        """The input's variable, and which of the seven peaks it keeps."""
        kept = sorted(
            _corners(run for run in runs if run[0] == at) | ({2, 3, 4} if self.signed[at] else set())
        )
        names = TERM_NAMES[len(kept)]
        if self.signed[at]:
            below, above = _SIZES[kept.index(ZERO)], _SIZES[len(kept) - 1 - kept.index(ZERO)]
            names = (
                *(f"negative{size}" for size in below[::-1]),
                "zero",
                *(f"positive{size}" for size in above),
            )
        name, values = self.inputs[at], [peaks[each] for each in kept]
        middle = float(_rounded((self.least + self.most) / 2)[at, 0])
        return Variable(name, name, terms=partition(values, names), fill=middle), kept

    def _live(self, genes: Genes) -> np.ndarray:
        """Which of the real-valued genes the controller depends on."""
        genome = np.zeros(self.genes, bool)
        live = self._views(genome)
        live.default[:], live.amounts[genes.on > 0.5] = self.parity >= 0, True
        live.filter[:] = self.tunes_filter
        for pairs in whole(genes.runs[genes.on > 0.5]).tolist():
            for at, (first, last) in enumerate(pairs):
                for peak in _corners([(at, first, last)]) if first <= last else ():
                    mirrored = self.parity and self.signed[at] and peak < ZERO
                    live.peaks[at, LAST - peak if mirrored else peak] = True
        return genome


def amounts_of(genes: np.ndarray) -> np.ndarray:
    """In ranges of the command."""
    return _MOST * from_signed_log(genes, _STEEPNESS)


def amount_genes(amounts: np.ndarray) -> np.ndarray:
    return to_signed_log(amounts / _MOST, _STEEPNESS)


def whole(runs: np.ndarray) -> np.ndarray:
    return (runs * LAST + 0.5).astype(np.int64)


def _corners(runs: Iterable[Run]) -> set[int]:
    """The peaks at which these runs rise or fall."""
    ramps = (
        ((first - 1, first) if first else ()) + ((last, last + 1) if last < LAST else ())
        for _, first, last in runs
    )
    return {peak for ramp in ramps for peak in ramp}


def _rounded(values: np.ndarray, size: np.ndarray | None = None) -> np.ndarray:
    """To three significant digits of `size`, so that the search scores the very numbers that are printed."""
    digits = 2 - np.floor(np.log10(np.maximum(np.abs(values if size is None else size), 1e-18)))
    up, down = 10.0 ** np.maximum(digits, 0), 10.0 ** np.maximum(-digits, 0)
    return np.round(values * up / down) * down / up
