"""Learning the terms for mining, by Chen, Hong and Tseng's two objectives: frequent items and suitability."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from fuzzycore.data.partitions import symmetric_triangle
from fuzzycore.decision.front import Front
from fuzzycore.decision.pick import knee
from fuzzycore.encoding.layout import HIGH, INITIAL, LOW
from fuzzycore.errors import InputError
from fuzzycore.model.number_text import degrees_text, value_text
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining.records import Records
from fuzzycore.tasks.mining.terms import peak_ranges
from fuzzycore.tasks.task import Members, Parents, Stage, Task

# A term is frequent if its support among the rows that have a value reaches a threshold. The count is the
# mean over these, so that nobody has to choose one.
THRESHOLDS = np.linspace(0.1, 0.5, 9)
# A variable's values are summarised by this many of their quantiles.
_POINTS = 100


def suitability(centres: np.ndarray, widths: np.ndarray, low: float, high: float) -> np.ndarray:
    """Overlap plus coverage of symmetric triangles, given as (partitions, terms) in order of centre.

    An even partition scores 1, and any other at least that.
    """
    starts, ends = centres - widths, centres + widths
    first, second = np.array(list(combinations(range(centres.shape[1]), 2))).T
    ratios = (ends[:, first] - starts[:, second]) / np.minimum(widths[:, first], widths[:, second])
    # A union of intervals stays the same when their starts and their ends are sorted apart.
    starts, ends = np.sort(starts.clip(low, high)), np.sort(ends.clip(low, high))
    covered = ends[:, -1] - starts[:, 0] - np.maximum(starts[:, 1:] - ends[:, :-1], 0).sum(axis=1)
    return np.maximum(ratios - 1, 0).sum(axis=1) + (high - low) / np.maximum(covered, 1e-9 * (high - low))


class _Triangles:
    """One variable's genes: a centre for each term, within bounds around its quantile, and then each half-width."""

    def __init__(self, variable: Variable, known: np.ndarray) -> None:
        ranges = peak_ranges(known, len(variable.terms))
        self.variable, self.points = variable, np.quantile(known, (np.arange(_POINTS) + 0.5) / _POINTS)
        self.low, self.high = float(known.min()), float(known.max())
        steps = np.diff(ranges[:, INITIAL])
        self.step, widths = steps.min() / 20, np.minimum(np.r_[steps[0], steps], np.r_[steps, steps[-1]])
        self.initial = np.r_[ranges[:, INITIAL], widths]
        self.lower = np.r_[ranges[:, LOW], widths / 4]
        self.upper = np.r_[ranges[:, HIGH], np.full(len(ranges), self.high - self.low)]
        self.grid = 10.0 ** np.floor(np.log10(self.step))

    def repaired(self, genes: np.ndarray) -> np.ndarray:
        """The genes rounded to the digits that are printed, with the centres distinct and in rising order."""
        centres, widths = np.hsplit((genes.clip(self.lower, self.upper) / self.grid).round(), 2)
        places = np.arange(centres.shape[1])
        return self.grid * np.hstack(
            [np.maximum.accumulate(np.sort(centres) - places, axis=1) + places, widths]
        )

    def objectives(self, genes: np.ndarray) -> np.ndarray:
        centres, widths = np.hsplit(genes, 2)
        supports = np.maximum(1 - np.abs(self.points - centres[..., None]) / widths[..., None], 0).mean(
            axis=2
        )
        frequent = THRESHOLDS.searchsorted(supports, "right").sum(axis=1) / len(THRESHOLDS)
        return np.column_stack([-frequent, suitability(centres, widths, self.low, self.high)])

    def decoded(self, genes: np.ndarray) -> Variable:
        terms = (
            symmetric_triangle(name, centre, width, self.step)
            for name, centre, width in zip(
                self.variable.member_names, *genes.reshape(2, -1).tolist(), strict=True
            )
        )
        return replace(self.variable, terms=tuple(terms))


class Partitions(Task):
    """Each result is the list of all variables, in which the numeric ones have learned triangles."""

    objectives = ("frequent_items", "suitability")
    line_up = ("nsga2", "spea2")
    population = 24
    front_size = 24
    generations = 2

    def __init__(self, records: Records, variables: Sequence[Variable], searched: np.ndarray) -> None:
        self.variables, self.partitions = variables, {}
        for at, variable in enumerate(variables):
            if variable.terms:
                values = records.values(variable)[searched]
                self.partitions[at] = _Triangles(variable, values[~np.isnan(values)])
        if not self.partitions:
            raise InputError("There are no numbers or quantities to learn partitions for.")
        self.edges = np.cumsum([len(partition.initial) for partition in self.partitions.values()])[:-1]

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        partitions = self.partitions.values()
        return np.concatenate([s.lower for s in partitions]), np.concatenate([s.upper for s in partitions])

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        initial = np.tile(
            np.concatenate([partition.initial for partition in self.partitions.values()]), (count, 1)
        )
        return self.vary(Parents(initial, initial, np.ones(count)), initial[:0], stage, rng)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        """Both objectives are sums over the variables, so each variable takes the best of its own few trials.

        The trials are the parent's terms, the mate's and some mutants. Each child weighs the objectives at random.
        """
        count, children = len(parents.genomes), []
        weights = np.exp(rng.uniform(-4, 2, count))
        own, mates = np.hsplit(parents.genomes, self.edges), np.hsplit(parents.mates, self.edges)
        for partition, genes, other in zip(self.partitions.values(), own, mates, strict=True):
            sizes = np.tile(np.hsplit(genes, 2)[1], 2) * np.exp(rng.uniform(-3, 0, (6, count, 1)))
            mutants = genes + sizes * rng.normal(size=sizes.shape) * (rng.random(sizes.shape) < 0.4)
            trials = partition.repaired(np.concatenate([genes, other, *mutants]))
            frequent, suitable = partition.objectives(trials).T.reshape(2, -1, count)
            children.append(trials[(frequent + weights * suitable).argmin(axis=0) * count + np.arange(count)])
        return self.score(np.hstack(children), stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        pairs = zip(self.partitions.values(), np.hsplit(genomes, self.edges), strict=True)
        parts = [(partition, partition.repaired(genes)) for partition, genes in pairs]
        objectives = np.sum([partition.objectives(genes) for partition, genes in parts], axis=0)
        return Members(np.hstack([genes for _, genes in parts]), objectives.round(9))

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        front, results, rows = archives[0].take(np.argsort(archives[0].objectives[:, 1])), [], []
        for genome, (frequent, suitable) in zip(front.genomes, front.objectives.tolist(), strict=True):
            parts = zip(self.partitions.items(), np.split(genome, self.edges), strict=True)
            learned = {at: partition.decoded(genes) for (at, partition), genes in parts}
            results.append([learned.get(at, variable) for at, variable in enumerate(self.variables)])
            terms = ". ".join(map(_terms_text, learned.values()))
            rows.append({"frequent_items": -frequent, "suitability": suitable, "terms": terms})
        return Front(tuple(results), tuple(rows), knee(front.objectives))


def _terms_text(variable: Variable) -> str:
    terms = (
        f"{term.name} ({degrees_text([term], lambda value: value_text(variable, value))})"
        for term in variable.terms
    )
    return f"{variable.name}: {'; '.join(terms)}"
