"""A controller whose rules are learned. Each rule adds an amount to the command, times its firing.

Every input has seven peaks, and a condition is a run of them. Peaks that no condition needs are left out of
the model. A signed input has one peak at 0 and three each side, on a logarithmic scale.
"""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from fuzzycore.control.baselines import gene_of, likely_gains, signed
from fuzzycore.control.design import Design, nudged
from fuzzycore.control.loop import Law
from fuzzycore.control.plant import Plant
from fuzzycore.model.membership import join_steps
from fuzzycore.model.model import Model
from fuzzycore.model.output import Conclusion, Output
from fuzzycore.model.program import TRAPEZOID, Builder
from fuzzycore.model.rule import Condition, Rule
from fuzzycore.model.term import Term
from fuzzycore.model.variable import TERM_NAMES, Variable, partition

PEAKS, _ZERO, _LAST = 7, 3, 6
# Signed peaks lie within these powers of ten of the input's range, and at least the third apart.
_NEAREST, _DECADES, _APART = -2.7, 3.0, 0.04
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


class Reading(NamedTuple):
    default: list[float]
    peaks: list[list[float]]
    rules: list[tuple[tuple[Run, ...], list[float]]]


class Learning(Design):
    def __init__(
        self, plant: Plant, inputs: Sequence[str], symmetric: bool, max_rules: int, longest_rule: int
    ) -> None:
        self.plant, self.inputs, self.max_rules, self.longest = plant, tuple(inputs), max_rules, longest_rule
        self.parity, self.reads = plant.parity * symmetric, plant.lines(inputs)
        self.signed = np.array([plant.is_signed(name) for name in inputs])
        self.least, self.most = np.array([plant.ranges[name] for name in inputs], float).T[:, :, None]
        self.spans, commands = np.ptp(plant.saturation, axis=1), len(plant.commands)
        self.shapes = [(commands,), (len(inputs), PEAKS), (max_rules, commands), (max_rules,)]
        self.shapes.append((max_rules, len(inputs), 2))
        self.ends = np.cumsum([0, *map(np.prod, self.shapes)]).tolist()
        self.genes = self.ends[-1]

    def law(self, genes: np.ndarray) -> tuple[Law, int, int]:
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
                    + (corners[at][last + 1 : last + 3] if last < _LAST else [inf, inf]),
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
        law = Law(build.program(0), self.reads, np.array(writes, np.int64))
        return law, count, sum(len(runs) for runs, _ in rules)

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

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """A bent linear law where inputs are signed and the command mirrors them, or else a few random rules."""
        genome = np.zeros(self.genes)
        genes = self._views(genome)
        genes.default[:], genes.amounts[:], genes.runs[:] = 0.5, 0.5, (0, 1)
        genes.peaks[:] = rng.random(genes.peaks.shape)
        self._make_way(genes.peaks, np.ones(genes.peaks.shape, bool))
        if self.plant.parity >= 0 or rng.random() < 0.1:
            for _ in range(rng.integers(1, 4)):
                self._add_rule(genes, 1.0, rng)
            return genome
        gains, slot = likely_gains(len(self.spans), len(self.inputs), rng), 0
        for at in np.flatnonzero(self.signed):
            bent = rng.random() < 0.4
            genes.peaks[at, _ZERO + 1 :] = np.sort(rng.uniform([0.2 if bent else 0.6, 0.6, 0.6], 1))
            genes.peaks[at, :_ZERO] = genes.peaks[at, :_ZERO:-1]
            widths = np.diff(self._peaks(genes.peaks)[at, _ZERO:]) / self.most[at]
            for part in range(1 + bent):
                amounts = gains[:, at] * widths[part] * (rng.lognormal(0, 0.5) if bent else 1)
                sides = [(1, _ZERO + 1 + part, _LAST), (-1, 0, _ZERO - 1 - part)]
                for sign, first, last in sides[: 1 if self.parity else 2][: self.max_rules - slot]:
                    if sign < 0 and rng.random() < 0.3:
                        continue
                    genes.on[slot], genes.runs[slot, at] = 1, (first / _LAST, last / _LAST)
                    genes.amounts[slot] = gene_of(sign * amounts / _MOST, _STEEPNESS)
                    slot += 1
        return genome

    def vary(self, genes: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        genome, move = genes.copy(), rng.random()
        child, other = self._views(genome), self._views(mate)
        alive = np.flatnonzero(child.on > 0.5)
        if move < 0.1 or not len(alive):
            if len(alive) == self.max_rules:
                child.on[rng.integers(len(alive))] = 0
            self._add_rule(child, 0.5 * rng.random() ** 2 if len(alive) else 1.0, rng)
            return genome
        slot, at = alive[rng.integers(len(alive))], int(rng.integers(len(self.inputs)))
        if move < 0.16:
            child.on[slot] = 0
        elif move < 0.24:
            if rng.random() < 0.3:
                child.runs[slot, at] = (0, 1)
            else:
                self._bound(child, int(slot), at, rng)
        elif move < 0.3:
            # An input's terms, and the rules that test nothing else, come from the mate.
            child.peaks[at] = other.peaks[at]
            child.on[self._only_on(child, at)] = 0
            for free, source in zip(np.flatnonzero(child.on <= 0.5), self._only_on(other, at), strict=False):
                child.on[free], child.runs[free], child.amounts[free] = (
                    1,
                    other.runs[source],
                    other.amounts[source],
                )
        elif move < 0.4:
            # Amounts scale together: all of them, or those of one input's rules.
            chosen = alive if rng.random() < 0.3 else self._only_on(child, at)
            scaled = signed(child.amounts[chosen], _STEEPNESS) * rng.lognormal(0, 0.6 * 0.1 ** rng.random())
            child.amounts[chosen] = gene_of(scaled, _STEEPNESS)
        elif move < 0.46 and self.signed[at]:
            self._bend(child, int(slot), at, rng)
        elif move < 0.48:
            child.peaks[at] = np.clip(child.peaks[at] + rng.normal(0, 0.1 * 0.05 ** rng.random()), 0, 1)
        else:
            live = self._live(child)
            genome[live] = nudged(genes[live], mate[live], rng)
            self._make_way(child.peaks, self._views(live).peaks)
            if self.plant.parity < 0 and rng.random() < 0.5:
                self._keep_slopes(child, self._views(genes).peaks)
        return genome

    def _views(self, genome: np.ndarray) -> Genes:
        ends = self.ends
        return Genes(
            *(genome[ends[at] : ends[at + 1]].reshape(shape) for at, shape in enumerate(self.shapes))
        )

    def _peaks(self, genes: np.ndarray) -> np.ndarray:
        sides = np.sort([genes[:, _ZERO + 1 :] if self.parity else genes[:, :_ZERO], genes[:, _ZERO + 1 :]])
        sizes = _rounded(self.most * 10 ** (_NEAREST + _DECADES * sides + _APART * np.arange(_ZERO)))
        peaks = np.concatenate([-sizes[0, :, ::-1], 0 * self.most, sizes[1]], axis=1)
        if self.signed.all():
            return peaks
        reach = self.most - self.least
        even = self.least + reach * (np.sort(genes) * (1 - _GAP * _LAST) + _GAP * np.arange(PEAKS))
        return np.where(self.signed[:, None], peaks, _rounded(even, reach / 2))

    def _read(self, genome: np.ndarray) -> Reading:
        genes, rules = self._views(genome), dict[tuple[Run, ...], list[float]]()
        values = (
            _MOST * self.spans * signed(np.vstack([genes.default, genes.amounts[genes.on > 0.5]]), _STEEPNESS)
        )
        default, *amounts = (_rounded(values) * (np.abs(values) > 1e-3 * self.spans) + 0.0).tolist()
        default = [0.0] * len(default) if self.parity < 0 else default
        room = self.max_rules - (len(default) > 1 and any(default))
        for pairs, amount in zip(_whole(genes.runs[genes.on > 0.5]).tolist(), amounts, strict=True):
            runs = tuple(
                (at, first, last) for at, (first, last) in enumerate(pairs) if 0 <= last - first < _LAST
            )
            found = {runs[: self.longest]: amount}
            if self.parity:
                mirror = tuple(
                    (at, _LAST - last, _LAST - first) if self.signed[at] else (at, first, last)
                    for at, first, last in runs[: self.longest]
                )
                if mirror in found and self.parity < 0:
                    continue
                found[mirror] = [self.parity * each + 0.0 for each in amount]
            if runs and any(amount) and len(rules | found) <= room:
                rules |= found
        return Reading(default, self._peaks(genes.peaks).tolist(), sorted(rules.items()))

    def _variable(self, at: int, peaks: list[float], runs: Sequence[Run]) -> tuple[Variable, list[int]]:
        """The input's variable, and which of the seven peaks it keeps."""
        kept = sorted(
            _corners(run for run in runs if run[0] == at) | ({2, 3, 4} if self.signed[at] else set())
        )
        names = TERM_NAMES[len(kept)]
        if self.signed[at]:
            below, above = _SIZES[kept.index(_ZERO)], _SIZES[len(kept) - 1 - kept.index(_ZERO)]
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
        for pairs in _whole(genes.runs[genes.on > 0.5]).tolist():
            for at, (first, last) in enumerate(pairs):
                for peak in _corners([(at, first, last)]) if first <= last else ():
                    mirrored = self.parity and self.signed[at] and peak < _ZERO
                    live.peaks[at, _LAST - peak if mirrored else peak] = True
        return genome

    def _only_on(self, genes: Genes, at: int) -> np.ndarray:
        tested = np.ptp(_whole(genes.runs), axis=2) < _LAST
        return np.flatnonzero((genes.on > 0.5) & tested[:, at] & (tested.sum(axis=1) == 1))

    def _keep_slopes(self, genes: Genes, earlier: np.ndarray) -> None:
        """Amounts grow with the width of their ramps, so that moving a peak changes no gain."""
        growth = np.diff(self._peaks(genes.peaks)) / np.diff(self._peaks(earlier))
        firsts, lasts = _whole(genes.runs).T
        ramps = np.where(firsts > _ZERO, firsts - 1, np.minimum(lasts, _LAST - 1))
        factors = np.where((firsts > _ZERO) | (lasts < _ZERO), np.take_along_axis(growth, ramps, axis=1), 1)
        genes.amounts[:] = gene_of(
            signed(genes.amounts, _STEEPNESS) * factors.prod(axis=0)[:, None], _STEEPNESS
        )

    def _bend(self, genes: Genes, slot: int, at: int, rng: np.random.Generator) -> None:
        """Split a rule on a signed input in two, at a new peak, so that the inner one has a slope of its own."""
        if (mine := self._only_on(genes, at)).size:
            slot = int(mine[rng.integers(len(mine))])
        (first, last), free = _whole(genes.runs[slot, at]).tolist(), genes.on.argmin()
        if (first, last) not in ((_ZERO + 1, _LAST), (0, _ZERO - 1)) or genes.on[free] > 0.5:
            return
        sides = (-1, 1) if self.parity else (1 if first else -1,)
        share, runs = 0.4 * 0.1 ** rng.random(), _whole(genes.runs[:, at])
        for side in sides:
            places = _ZERO + side * np.arange(1, _ZERO + 1)
            inner, outer = genes.peaks[at, places[:2]]
            genes.peaks[at, places] = (
                max(inner + np.log10(share) / _DECADES, 0),
                max(inner - _APART / _DECADES, 0),
                outer,
            )
            runs = np.where((runs - _ZERO) * side > 0, np.clip(runs + side, 0, _LAST), runs)
        genes.runs[:, at] = runs / _LAST
        amounts = signed(genes.amounts[slot], _STEEPNESS)
        genes.amounts[slot] = gene_of(amounts * (1 - share), _STEEPNESS)
        if rng.random() < 0.7:  # otherwise a dead zone is left
            genes.on[free], genes.runs[free] = 1, genes.runs[slot]
            genes.runs[free, at] = first / _LAST, last / _LAST
            genes.amounts[free] = gene_of(amounts * share * rng.uniform(0.1, 1.2), _STEEPNESS)

    def _make_way(self, peaks: np.ndarray, used: np.ndarray) -> None:
        """Put the peaks in order. Idle ones are pushed aside, so that they hold no other back."""
        for at, (values, needed) in enumerate(zip(peaks.tolist(), used.tolist(), strict=True)):
            for side in ((2, 1, 0), (4, 5, 6)) if self.signed[at] else (range(PEAKS),):
                waiting, below = sorted((values[each] for each in side if needed[each]), reverse=True), 0.0
                for each in side:
                    above = waiting[-1] if waiting else 1.0
                    below = values[each] = (
                        waiting.pop() if needed[each] else min(max(values[each], below), above)
                    )
            peaks[at] = values

    def _bound(self, genes: Genes, slot: int, at: int, rng: np.random.Generator) -> None:
        """Give a condition a new lower or upper end: between two peaks as they are, or two idle ones moved."""
        upper, ramp = int(rng.integers(2)), int(rng.integers(_LAST))
        idle = np.flatnonzero(~self._views(self._live(genes)).peaks[at])
        if not self.signed[at] and len(idle) > 1 and rng.random() < 0.7:
            moved, peaks = rng.permutation(idle)[:2], genes.peaks[at]
            peaks[moved] = np.minimum(rng.random() + np.array([1e-9, 0.2 * rng.random() ** 2]), 1)
            places = peaks.argsort(kind="stable").argsort()
            runs = _whole(genes.runs[:, at])
            genes.runs[:, at] = np.where(runs == (0, _LAST), runs, places[runs]) / _LAST
            peaks.sort()
            ramp = min(int(places[moved].min()), _LAST - 1)
        run = genes.runs[slot, at]
        run[upper] = (ramp + 1 - upper) / _LAST
        if run[0] > run[1] + 1e-9:
            run[1 - upper] = 1 - upper

    def _add_rule(self, genes: Genes, strength: float, rng: np.random.Generator) -> None:
        slot, count = genes.on.argmin(), min(rng.integers(1, 3), self.longest)
        genes.on[slot], genes.runs[slot] = 1, (0, 1)
        for at in rng.permutation(len(self.inputs))[:count]:
            for _ in range(rng.integers(1, 3)):
                self._bound(genes, int(slot), int(at), rng)
        genes.amounts[slot] = gene_of(rng.normal(0, strength, len(self.spans)) / _MOST, _STEEPNESS)


def _whole(runs: np.ndarray) -> np.ndarray:
    return (runs * _LAST + 0.5).astype(np.int64)


def _corners(runs: Iterable[Run]) -> set[int]:
    """The peaks at which these runs rise or fall."""
    ramps = (
        ((first - 1, first) if first else ()) + ((last, last + 1) if last < _LAST else ())
        for _, first, last in runs
    )
    return {peak for ramp in ramps for peak in ramp}


def _rounded(values: np.ndarray, size: np.ndarray | None = None) -> np.ndarray:
    """To three significant digits of `size`, so that the search scores the very numbers that are printed."""
    digits = 2 - np.floor(np.log10(np.maximum(np.abs(values if size is None else size), 1e-18)))
    up, down = 10.0 ** np.maximum(digits, 0), 10.0 ** np.maximum(-digits, 0)
    return np.round(values * up / down) * down / up
