"""What association rules and subgroups share: a genome is one rule, and grows by sweeps over all conditions."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import moocore
import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import signs
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining.catalogue import Axis, Catalogue
from fuzzycore.tasks.mining.confirmation import Confirmed, confirm
from fuzzycore.tasks.mining.finding import Finding
from fuzzycore.tasks.mining.options import MiningSettings
from fuzzycore.tasks.mining.records import Records
from fuzzycore.tasks.mining.rows import Measures, Rows, distinct, in_order, lengths
from fuzzycore.tasks.mining.terms import with_terms
from fuzzycore.tasks.task import Members, Parents, Stage, Task

# The search sees two thirds of the rows, up to this many. All others confirm what it finds.
MOST_SEARCHED = 100_000
_LEAST_ROWS = 3
_BEST = {"support": 1, "confidence": 1, "unusualness": 0.25, "length": 2}


def split(records: Records, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to search, shuffled so that any stretch of them is a fair sample, and the rows to hold out."""
    if records.count < _LEAST_ROWS:
        raise InputError(f"Mining needs at least {_LEAST_ROWS} {records.noun}, not {records.count}.")
    order = np.random.default_rng(seed).permutation(records.count)
    searched = min(records.count * 2 // 3, MOST_SEARCHED)
    return order[:searched], np.sort(order[searched:])


def usable_variables(
    records: Records, settings: MiningSettings, searched: np.ndarray, granularity: int
) -> list[Variable]:
    """The variables besides the target. Their terms come from the searched rows alone."""
    named = (*settings.antecedents, *settings.consequents, *settings.terms)
    keep = {*named, *(name.rpartition("=")[0] for name in named)}
    variables = records.variables([*settings.exclude, *filter(None, [settings.target])], keep)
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
    """A rule that is not `promising` scores as one that never fires, so it cannot displace a real one."""

    columns: tuple[str, ...]
    conclusions: np.ndarray  # the lines that may stand after THEN
    usable: np.ndarray  # for each line, whether it may stand after IF

    def __init__(
        self,
        axes: Sequence[Axis],
        values: Callable[[Variable], np.ndarray],
        parts: tuple[np.ndarray, np.ndarray],
        settings: MiningSettings,
    ) -> None:
        self.settings, self.catalogue = settings, Catalogue(axes)
        for sign, (name, limit) in zip(signs(settings.limits), settings.limits.items(), strict=True):
            if name not in (known := dict.fromkeys([*self.objectives, "lift"])):
                raise unknown("measure to limit named", name, known)
            if name in _BEST and sign * (_BEST[name] - limit) > 0:
                raise InputError(
                    f"No rule can keep the limit {name}={limit:g}: the best possible is {_BEST[name]}."
                )
        self.searched, self.unseen = (
            Rows(self.catalogue, np.empty((len(axes), len(part)), np.float32)) for part in parts
        )
        for at, axis in enumerate(axes):
            positions = axis.positions(values(axis.variable))
            self.searched.positions[at], self.unseen.positions[at] = positions[parts[0]], positions[parts[1]]

    @abstractmethod
    def rate(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        """The objectives of measured rules."""

    @abstractmethod
    def concluding(self, rules: np.ndarray, stage: Stage) -> np.ndarray:
        """The rules, each with a conclusion that this search allows."""

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        genes = 1 + self.settings.longest_rule
        return np.zeros(genes), np.full(genes, len(self.catalogue) - 1.0)

    def migrated(self, genomes: np.ndarray, stage: Stage) -> None:
        """Genes number the conditions in the variables' order, which is no longer the table's."""

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        return self.scored(self._repaired(genomes.round().astype(np.int64), stage))

    def scored(self, rules: np.ndarray) -> Members:
        return Members(rules.astype(float), self.rate(rules, self.searched.measure(rules)))

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        """Each parent is changed at random, and some are then given the best condition for an empty slot.

        Of all that, the rules that stand out most from the rivals are the children.
        """
        rules, mates = parents.genomes.astype(np.int64), parents.mates.astype(np.int64)
        changed = self._repaired(self._changed(rules, mates, rng), stage)
        bases = np.where(rng.random((len(rules), 1)) < 0.5 + parents.strengths[:, None] / 2, changed, rules)
        bases = bases[: -(-len(bases) // 3)]
        # The slot to empty may be one that is empty already, and then the rule grows.
        slots = np.minimum(rng.integers(1, lengths(bases) + 1), bases.shape[1] - 1)
        bases[np.arange(len(bases)), slots] = 0
        grown = self.searched.extended(distinct(bases), self.usable, 1, 3, rng)
        children = self.scored(distinct(np.concatenate([changed, grown])))
        points, others = self.spread(children.objectives), self.spread(rivals)
        reach = np.ptp(others, axis=0) + 1e-3
        margins = map(np.subtract.outer, (-points / reach).T, (-others / reach).T)
        leads = reduce(np.maximum, margins).min(axis=1)
        # A lead of exactly 0 is mostly that of a rival's own copy.
        order = np.argsort(np.where(leads == 0, 0.02, -leads), kind="stable")
        return children.take(np.resize(order, len(rules)))

    def prepare(self) -> None:
        rules = self.bare(self.conclusions[:1])
        self.searched.extended(rules, self.usable, 1, 1, np.random.default_rng(0))

    def bare(self, conclusions: np.ndarray) -> np.ndarray:
        """Rules with no conditions yet."""
        rules = np.zeros((len(conclusions), 1 + self.settings.longest_rule), np.int64)
        rules[:, 0] = conclusions
        return rules

    def leading(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        """Which rules are promising and not dominated."""
        if not len(rules):
            return np.zeros(0, bool)
        return moocore.is_nondominated(self.rate(rules, measures)) & measures.promising

    def confirmed(self, rules: np.ndarray, weights: np.ndarray) -> Confirmed:
        """Those that pass the test and keep the user's limits."""
        found = confirm(rules, weights, self.searched, self.unseen, self.settings.significance)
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
            "held_out_confidence": found.held_out.confidence,
            "p_value": found.p_values,
        }

    def front_of(self, found: Confirmed, **more: np.ndarray) -> Front:
        """The first rule is the pick. Figures keep the six digits that float32 degrees support."""
        figures, findings, rows = self.figures(found) | more, [], []
        for at, (conclusion, *lines) in enumerate(found.rules.tolist()):
            conditions = tuple(self.catalogue.condition(line) for line in reversed(lines) if line)
            findings.append(Finding(conditions, self.catalogue.condition(conclusion)))
            row: dict[str, Any] = {"rule": str(findings[-1]), "conclusion": findings[-1].conclusion.words}
            for name, column in figures.items():
                row[name] = float(f"{column[at]:.6g}") if column.dtype == float else int(column[at])
            rows.append({name: row[name] for name in self.columns})
        return Front(tuple(findings), tuple(rows), 0, self.columns)

    def _changed(self, rules: np.ndarray, mates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One slot gets a similar condition, the mate's, any, or none, or changes places with the conclusion."""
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
        """Without conditions that may not stand after IF, or that name a column again."""
        rules = self.concluding(rules.copy(), stage)
        rules[:, 1:] *= self.usable[rules[:, 1:]]
        families = self.catalogue.family[rules]
        rules[np.tril(families[:, :, None] == families[:, None], -1).any(axis=2)] = 0
        return in_order(rules)
