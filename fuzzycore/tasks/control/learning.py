"""How learned controllers start and change."""

from collections.abc import Callable

import numpy as np

from fuzzycore.tasks.control.encoding import (
    APART,
    DECADES,
    LAST,
    PEAKS,
    ZERO,
    Encoding,
    Genes,
    amount_genes,
    amounts_of,
    whole,
)
from fuzzycore.tasks.control.genes import likely_gains, perturbed, similar_mates
from fuzzycore.tasks.task import Members, Parents, Stage


class RuleLearning(Encoding):
    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        return self.score(np.array([self._first_genome(rng) for _ in range(count)]), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        mates = np.concatenate(parents[:2])[similar_mates(parents.genomes, parents.mates, rng)]
        children = [
            self.reshape(genome, rng) if strength == 1 else self._child(genome, mate, rng)
            for genome, mate, strength in zip(parents.genomes, mates, parents.strengths, strict=True)
        ]
        return self.score(np.array(children), stage)

    def _first_genome(self, rng: np.random.Generator) -> np.ndarray:
        """A bent linear law where inputs are signed and the command mirrors them, or else a few random rules."""
        genome = np.zeros(self.genes)
        genes = self._views(genome)
        genes.default[:], genes.amounts[:], genes.runs[:] = 0.5, 0.5, (0, 1)
        genes.peaks[:], genes.filter[:] = rng.random(genes.peaks.shape), rng.random()
        self._make_way(genes.peaks, np.ones(genes.peaks.shape, bool))
        if self.plant.parity >= 0 or rng.random() < 0.1:
            for _ in range(rng.integers(1, 4 if self.parity <= 0 else 6)):
                self._add_rule(genes, 1.0, rng)
            return genome
        gains, slot = likely_gains(len(self.spans), len(self.inputs), rng), 0
        for at in np.flatnonzero(self.signed):
            bent = rng.random() < 0.4
            genes.peaks[at, ZERO + 1 :] = np.sort(rng.uniform([0.2 if bent else 0.6, 0.6, 0.6], 1))
            genes.peaks[at, :ZERO] = genes.peaks[at, :ZERO:-1]
            widths = np.diff(self._peaks(genes.peaks)[at, ZERO:]) / self.most[at]
            for part in range(1 + bent):
                amounts = gains[:, at] * widths[part] * (rng.lognormal(0, 0.5) if bent else 1)
                sides = [(1, ZERO + 1 + part, LAST), (-1, 0, ZERO - 1 - part)]
                for sign, first, last in sides[: 1 if self.parity else 2][: self.max_rules - slot]:
                    if sign < 0 and rng.random() < 0.3:
                        continue
                    genes.on[slot], genes.runs[slot, at] = 1, (first / LAST, last / LAST)
                    genes.amounts[slot] = amount_genes(sign * amounts)
                    slot += 1
        return genome

    def reshape(self, genes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A rule is added, dropped or split, or one of its conditions changes."""
        genome, move = genes.copy(), rng.random()
        child = self._views(genome)
        if not len(alive := np.flatnonzero(child.on > 0.5)):
            self._add_rule(child, 1.0, rng)
            return genome
        slot, at = int(rng.choice(alive)), int(rng.integers(len(self.inputs)))
        if move < 0.55:
            if (
                len(alive) == self.max_rules
                or len(self._read(genes).rules) + abs(self.parity) >= self.max_rules
            ):
                child.on[slot] = 0
            self._add_rule(child, 0.5 * rng.random() ** 2, rng)
        elif move < 0.65:
            child.on[slot] = 0
        elif move < 0.7:
            child.runs[slot, at] = (0, 1)
        elif move < 0.82 and self.signed[at]:
            self._bend(child, slot, at, rng)
        else:
            self._bound(child, slot, at, rng)
        return genome

    def _child(self, genes: np.ndarray, mate: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        genome, move = genes.copy(), rng.random()
        child, other = self._views(genome), self._views(mate)
        alive, at = np.flatnonzero(child.on > 0.5), int(rng.integers(len(self.inputs)))
        if move < 0.25 or not len(alive):
            return self.reshape(genes, rng)
        if move < 0.31:
            # An input's terms, and the rules that test nothing else, come from the mate.
            child.peaks[at] = other.peaks[at]
            child.on[self._only_on(child, at)] = 0
            for free, source in zip(np.flatnonzero(child.on <= 0.5), self._only_on(other, at), strict=False):
                child.on[free], child.runs[free], child.amounts[free] = (
                    1,
                    other.runs[source],
                    other.amounts[source],
                )
        elif move < 0.43:
            # Amounts scale together: all of them, or those of one input's rules.
            chosen = alive if rng.random() < 0.3 else self._only_on(child, at)
            scaled = amounts_of(child.amounts[chosen]) * rng.lognormal(0, 0.6 * 0.1 ** rng.random())
            child.amounts[chosen] = amount_genes(scaled)
        elif move < 0.46:
            child.peaks[at] = np.clip(child.peaks[at] + rng.normal(0, 0.1 * 0.05 ** rng.random()), 0, 1)
        else:
            live = self._live(child)
            genome[live] = perturbed(genes[live], mate[live], rng)
            self._make_way(child.peaks, self._views(live).peaks)
            if self.plant.parity < 0 and rng.random() < 0.5:
                self._keep_slopes(child, self._views(genes).peaks)
        return genome

    def numbers(
        self, genes: np.ndarray, stage: Stage
    ) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        earlier = self._views(genes)
        live = self._live(earlier)

        def genes_of(numbers: np.ndarray) -> np.ndarray:
            genome = genes.copy()
            genome[live], child = numbers, self._views(genome)
            self._make_way(child.peaks, self._views(live).peaks)
            if self.plant.parity < 0:
                self._keep_slopes(child, earlier.peaks)
            return genome

        return genes[live], genes_of

    def _only_on(self, genes: Genes, at: int) -> np.ndarray:
        tested = np.ptp(whole(genes.runs), axis=2) < LAST
        return np.flatnonzero((genes.on > 0.5) & tested[:, at] & (tested.sum(axis=1) == 1))

    def _keep_slopes(self, genes: Genes, earlier: np.ndarray) -> None:
        """Amounts grow with the width of their ramps, so that moving a peak changes no gain."""
        growth = np.diff(self._peaks(genes.peaks)) / np.diff(self._peaks(earlier))
        firsts, lasts = whole(genes.runs).T
        ramps = np.where(firsts > ZERO, firsts - 1, np.minimum(lasts, LAST - 1))
        factors = np.where((firsts > ZERO) | (lasts < ZERO), np.take_along_axis(growth, ramps, axis=1), 1)
        genes.amounts[:] = amount_genes(amounts_of(genes.amounts) * factors.prod(axis=0)[:, None])

    def _bend(self, genes: Genes, slot: int, at: int, rng: np.random.Generator) -> None:
        """Split a rule on a signed input in two, at a new peak, so that the inner one has a slope of its own."""
        if (mine := self._only_on(genes, at)).size:
            slot = int(mine[rng.integers(len(mine))])
        (first, last), free = whole(genes.runs[slot, at]).tolist(), genes.on.argmin()
        if (first, last) not in ((ZERO + 1, LAST), (0, ZERO - 1)) or genes.on[free] > 0.5:
            return
        sides = (-1, 1) if self.parity else (1 if first else -1,)
        share, runs = 0.4 * 0.1 ** rng.random(), whole(genes.runs[:, at])
        for side in sides:
            places = ZERO + side * np.arange(1, ZERO + 1)
            inner, outer = genes.peaks[at, places[:2]]
            genes.peaks[at, places] = (
                max(inner + np.log10(share) / DECADES, 0),
                max(inner - APART / DECADES, 0),
                outer,
            )
            runs = np.where((runs - ZERO) * side > 0, np.clip(runs + side, 0, LAST), runs)
        genes.runs[:, at] = runs / LAST
        amounts = amounts_of(genes.amounts[slot])
        genes.amounts[slot] = amount_genes(amounts * (1 - share))
        if rng.random() < 0.7:  # otherwise a dead zone is left
            genes.on[free], genes.runs[free] = 1, genes.runs[slot]
            genes.runs[free, at] = first / LAST, last / LAST
            genes.amounts[free] = amount_genes(amounts * share * rng.uniform(0.1, 1.2))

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
        upper, ramp = int(rng.integers(2)), int(rng.integers(LAST))
        idle = np.flatnonzero(~self._views(self._live(genes)).peaks[at])
        if not self.signed[at] and len(idle) > 1 and rng.random() < 0.7:
            moved, peaks = rng.permutation(idle)[:2], genes.peaks[at]
            width = rng.random() ** 3
            peaks[moved] = (1 - width) * rng.random() + np.array([0, width])
            places = peaks.argsort(kind="stable").argsort()
            runs = whole(genes.runs[:, at])
            genes.runs[:, at] = np.where(runs == (0, LAST), runs, places[runs]) / LAST
            peaks.sort()
            ramp = min(int(places[moved].min()), LAST - 1)
        run = genes.runs[slot, at]
        run[upper] = (ramp + 1 - upper) / LAST
        if run[0] > run[1] + 1e-9:
            run[1 - upper] = 1 - upper

    def _add_rule(self, genes: Genes, strength: float, rng: np.random.Generator) -> None:
        """One with new conditions, or a variant of another, which makes that one's amount depend on more."""
        slot, alive = genes.on.argmin(), np.flatnonzero(genes.on > 0.5)
        genes.on[slot] = 1
        if len(alive) and rng.random() < 0.4:
            source, count = rng.choice(alive), 1
            genes.runs[slot] = genes.runs[source]
            amounts = amounts_of(genes.amounts[source]) * rng.uniform(-1.1, 0.8)
        else:
            genes.runs[slot], count = (0, 1), min(int(rng.integers(1, 3)), self.longest)
            amounts = rng.normal(0, strength, len(self.spans))
        for at in rng.permutation(len(self.inputs))[:count]:
            for _ in range(rng.integers(1, 3)):
                self._bound(genes, int(slot), int(at), rng)
        genes.amounts[slot] = amount_genes(amounts)
