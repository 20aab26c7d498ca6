"""The search that association rules and subgroups share. A genome is one rule, as an array of selectors."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import moocore
import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import signs
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.number_text import significant
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining import kernels as k
from fuzzycore.tasks.mining.catalogue import Attribute, Catalogue
from fuzzycore.tasks.mining.confirmation import Confirmed, confirm
from fuzzycore.tasks.mining.encoded_rows import EncodedRows, Measures, distinct, in_order, lengths
from fuzzycore.tasks.mining.finding import Finding
from fuzzycore.tasks.mining.options import MiningOptions
from fuzzycore.tasks.mining.records import Records
from fuzzycore.tasks.mining.terms import with_terms
from fuzzycore.tasks.mining.wording import Wording
from fuzzycore.tasks.task import Members, Parents, Stage, Task

# The search sees two thirds of the rows, up to this many. All others confirm what it finds.
MOST_SEARCHED = 100_000
_LEAST_ROWS = 3
_BEST_POSSIBLE = {"support": 1, "confidence": 1, "unusualness": 0.25, "length": 2}


def split(records: Records, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to search, shuffled so that any slice of them is a fair sample, and the rows to hold out."""
    if records.count < _LEAST_ROWS:
        raise InputError(f"Mining needs at least {_LEAST_ROWS} {records.noun}, not {records.count}.")
    order = np.random.default_rng(seed).permutation(records.count)
    searched = min(records.count * 2 // 3, MOST_SEARCHED)
    return order[:searched], np.sort(order[searched:])


def usable_variables(
    records: Records,
    settings: MiningOptions,
    searched: np.ndarray,
    granularity: int,
    target: str | None = None,
) -> list[Variable]:
    """The variables besides the target. Their terms come from the searched rows alone."""
    named = (*settings.antecedents, *settings.consequents, *settings.terms)
    keep = {*named, *(name.rpartition("=")[0] for name in named)}
    variables = records.variables([*settings.exclude, *filter(None, [target])], keep)
    numbers = [variable.name for variable in variables if not variable.is_category]
    for name in settings.terms:
        if name not in numbers:
            raise unknown("numeric variable", name, numbers)
    for at, variable in enumerate(variables):
        if not variable.is_category:
            values, names = records.values(variable)[searched], settings.terms.get(variable.name, ())
            variables[at] = with_terms(variable, values, settings.granularity or granularity, names)
    return [variable for variable in variables if variable.member_names]


class Patterns(Task):
    """A search for single rules, which are then tested on held-out rows.

    A rule that is not `promising` scores as one that never fires, so that it cannot displace a real one.
    """

    columns: tuple[str, ...]  # of the front
    conclusions: np.ndarray  # the selectors that may stand after THEN
    usable: np.ndarray  # for each selector, whether it may stand after IF

    def __init__(
        self,
        attributes: Sequence[Attribute],
        values: Callable[[Variable], np.ndarray],
        parts: tuple[np.ndarray, np.ndarray],
        settings: MiningOptions,
    ) -> None:
        self.settings, self.catalogue = settings, Catalogue(attributes)
        for sign, (name, limit) in zip(signs(settings.limits), settings.limits.items(), strict=True):
            if name not in (known := dict.fromkeys([*self.objectives, "lift"])):
                raise unknown("measure to limit named", name, known)
            if name in _BEST_POSSIBLE and sign * (_BEST_POSSIBLE[name] - limit) > 0:
                raise InputError(
                    f"No rule can keep the limit {name}={limit:g}: the best possible is {_BEST_POSSIBLE[name]}."
                )
        self.searched, self.held_out = (
            EncodedRows(self.catalogue, np.empty((len(attributes), len(part)), np.float32)) for part in parts
        )
        for at, attribute in enumerate(attributes):
            positions = attribute.positions(values(attribute.variable))
            self.searched.positions[at], self.held_out.positions[at] = (
                positions[parts[0]],
                positions[parts[1]],
            )
        self.wording = Wording(self.catalogue, (self.searched, self.held_out), settings.terms)

    @abstractmethod
    def objectives_of(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        """The objectives of measured rules."""

    @abstractmethod
    def with_conclusions(self, rules: np.ndarray, stage: Stage) -> np.ndarray:
        """The rules, changed in place so that each has a conclusion that this search allows."""

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        genes = 1 + self.settings.longest_rule
        return np.zeros(genes), np.full(genes, len(self.catalogue) - 1.0)

    def migrated(self, genomes: np.ndarray, stage: Stage) -> None:
        """Selectors follow the order of the variables, and format version 1 had the variables in another order."""

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        return self.scored(self._repaired(genomes.round().astype(np.int64), stage))

    def scored(self, rules: np.ndarray) -> Members:
        return Members(rules.astype(float), self.objectives_of(rules, self.searched.measure(rules)))

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        """Each parent is mutated, and a third of the rules then get the best condition for one emptied slot.

        The children are those of all these candidates that lead the rivals most, by the additive epsilon indicator.
        """
        rules, mates = parents.genomes.astype(np.int64), parents.mates.astype(np.int64)
        mutants = self._repaired(self._mutated(rules, mates, rng), stage)
        bases = np.where(rng.random((len(rules), 1)) < 0.5 + parents.strengths[:, None] / 2, mutants, rules)
        bases = bases[: -(-len(bases) // 3)]
        # The slot to empty may be one that is empty already, and then the rule grows.
        slots = np.minimum(rng.integers(1, lengths(bases) + 1), bases.shape[1] - 1)
        bases[np.arange(len(bases)), slots] = 0
        grown = self.searched.extended(distinct(bases), self.usable, 1, 3, rng)
        children = self.scored(distinct(np.concatenate([mutants, grown])))
        points, others = self.spread(children.objectives), self.spread(rivals)
        reach = np.ptp(others, axis=0) + 1e-3
        margins = map(np.subtract.outer, (-points / reach).T, (-others / reach).T)
        leads = reduce(np.maximum, margins).min(axis=1)
        # A lead of exactly 0 nearly always means a copy of a rival, so it ranks behind a slight lag.
        order = np.argsort(np.where(leads == 0, 0.02, -leads), kind="stable")
        return children.take(np.resize(order, len(rules)))

    def prepare(self) -> None:
        rules = self.empty_rules(self.conclusions[:1])
        self.searched.extended(rules, self.usable, 1, 1, np.random.default_rng(0))

    def empty_rules(self, conclusions: np.ndarray) -> np.ndarray:
        """Rules with no conditions yet."""
        rules = np.zeros((len(conclusions), 1 + self.settings.longest_rule), np.int64)
        rules[:, 0] = conclusions
        return rules

    def non_dominated(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        """Which rules are promising and not dominated."""
        if not len(rules):
            return np.zeros(0, bool)
        return moocore.is_nondominated(self.objectives_of(rules, measures)) & measures.promising

    def confirmed(self, rules: np.ndarray, weights: np.ndarray) -> Confirmed:
        """The rules that pass the test on the held-out rows and keep the user's limits."""
        found = confirm(rules, weights, self.searched, self.held_out, self.settings.significance)
        figures, limits = self.figures(found), self.settings.limits
        within = np.ones(len(found.rules), bool)
        for sign, (name, limit) in zip(signs(limits), limits.items(), strict=True):
            within &= sign * (figures[name] - limit) <= 0
        return found.take(within)

    def figures(self, found: Confirmed) -> dict[str, np.ndarray]:
        measures = found.measures
        return {
            **{name: getattr(measures, name) for name in ("support", "confidence", "lift", "unusualness")},
            "length": lengths(found.rules),
            "covers": measures.covers.astype(np.int64),
            "holds": measures.sums[:, k.TRUE_POSITIVES].astype(np.int64),
            "held_out_confidence": found.held_out.confidence,
            "p_value": found.p_values,
        }

    def front_of(self, found: Confirmed, **more: np.ndarray) -> Front:
        """The rules in their order, with `more` columns. Figures keep the six digits that float32 supports."""
        figures, findings, rows = self.figures(found) | more, [], []
        for at, (conclusion, *selectors) in enumerate(found.rules.tolist()):
            conditions = tuple(
                self.wording.condition(selector) for selector in reversed(selectors) if selector
            )
            findings.append(Finding(conditions, self.wording.condition(conclusion)))
            row: dict[str, Any] = {"rule": str(findings[-1]), "conclusion": findings[-1].conclusion.words}
            for name, column in figures.items():
                row[name] = significant(column[at], 6) if column.dtype == float else int(column[at])
            rows.append({name: row[name] for name in self.columns})
        return Front(tuple(findings), tuple(rows), 0, self.columns)

    def _mutated(self, rules: np.ndarray, mates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """In each rule one slot gets a similar, a mate's, a random or no condition, or swaps with the conclusion."""
        rules, each = rules.copy(), np.arange(len(rules))
        slots = rng.integers(self.searches > 1 or len(self.conclusions) == 1, np.maximum(lengths(rules), 2))
        moves, old = rng.choice(5, len(rules), p=[0.5, 0.15, 0.15, 0.1, 0.1]), rules[each, slots]
        options = [
            self.catalogue.neighbours(old, rng),
            mates[each, rng.integers(np.maximum(lengths(mates), 2))],
            rng.integers(len(self.catalogue), size=len(rules)),
            np.zeros_like(old),
            rules[:, 0],
        ]
        rules[each, slots] = np.array(options)[moves, each]
        rules[moves == 4, 0] = old[moves == 4]
        return rules

    def _repaired(self, rules: np.ndarray, stage: Stage) -> np.ndarray:
        """The rules without conditions that may not stand after IF, or that name a column a second time."""
        rules = self.with_conclusions(rules.copy(), stage)
        rules[:, 1:] *= self.usable[rules[:, 1:]]
        columns = self.catalogue.column_of[rules]
        rules[np.tril(columns[:, :, None] == columns[:, None], -1).any(axis=2)] = 0
        return in_order(rules)
