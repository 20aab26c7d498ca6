"""Subgroups in the manner of NMEEF-SD (Carmona and others, 2010): NSGA-II on single rules, once for each class."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from fuzzycore.data.columns.interpretation import Table
from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.rule import CATEGORIES_PER_CONDITION
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining.catalogue import FEW_CATEGORIES, Attribute, Choice, attributes_of
from fuzzycore.tasks.mining.confirmation import shortened
from fuzzycore.tasks.mining.encoded_rows import EncodedRows, Measures, distinct, in_order, lengths
from fuzzycore.tasks.mining.kernels import SUM_C
from fuzzycore.tasks.mining.options import SubgroupOptions
from fuzzycore.tasks.mining.patterns import Patterns, split, usable_variables
from fuzzycore.tasks.mining.records import TableRecords
from fuzzycore.tasks.mining.redundant_rules import RuleList
from fuzzycore.tasks.mining.terms import with_terms
from fuzzycore.tasks.supervised.target import infer_task, make_target
from fuzzycore.tasks.task import Members, Stage

log = logging.getLogger(__name__)

GRANULARITY = 7
_MOST_FOR_A_CLASS = 5
_BEAM_WIDTH = 16
# The Jaccard index of the rows of two subgroups of a class stays below this.
_MOST_OVERLAP = 0.5


class Subgroups(Patterns):
    """One search for each class. A numeric target has the two fuzzy classes "low" and "high"."""

    objectives = ("support", "confidence", "unusualness")
    line_up = ("nsga2",)
    population = 40
    generations = 2
    least_gain = 0.01
    every_search_reports = True

    def __init__(self, table: Table, settings: SubgroupOptions) -> None:
        settings = settings.matched_to(table.frame.columns)
        records = TableRecords(Table(_with_target(table.frame, settings), table.notations))
        parts = split(records, settings.seed)
        target, truth = _target(records, settings, parts[0])
        variables = usable_variables(records, settings, parts[0], GRANULARITY, settings.target)
        if not variables:
            raise InputError(f"The table has no usable column besides the target {target.name!r}.")
        means = () if target.is_category else ("mean",)
        self.columns = (
            *("rule", "conclusion", "unusualness", "support", "confidence", "lift", *means),
            *("length", "covers", "holds", "held_out_confidence", "p_value"),
        )
        attributes = [Attribute(target, [(member,) for member in range(len(target.member_names))])]
        for variable in variables:
            many = variable.is_category and len(variable.categories) > FEW_CATEGORIES
            sets = _category_sets(records.values(variable)[parts[0]], truth[parts[0]], target) if many else ()
            attributes += attributes_of(variable, sets)
        super().__init__(
            attributes, lambda each: truth if each is target else records.values(each), parts, settings
        )
        catalogue, self.truth = self.catalogue, None if target.is_category else truth[np.concatenate(parts)]
        on_target = catalogue.column_of == 0
        self.usable = self.wording.named(settings.antecedents, "column") & ~on_target
        self.conclusions = np.flatnonzero(self.wording.named(settings.consequents, "column") & on_target)
        if any(
            name != target.name and not name.startswith(f"{target.name}=") for name in settings.consequents
        ):
            raise InputError(f"Only the target {target.name!r} can stand after THEN in a subgroup.")
        if any(name.partition("=")[0] == target.name for name in settings.antecedents):
            raise InputError(f"The target {target.name!r} cannot stand after IF in a subgroup.")
        self.searches = len(self.conclusions)
        if not target.is_category:
            # The test asks whether more of a subgroup's rows lie beyond the mean.
            means_of_c = self.searched.measure(self.conclusions[:, None]).sums[:, SUM_C] / self.searched.count
            catalogue.thresholds[self.conclusions] = means_of_c

    def objectives_of(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        objectives = -np.column_stack([measures.support, measures.confidence, measures.unusualness])
        return np.where(measures.promising[:, None], objectives, 0)

    def with_conclusions(self, rules: np.ndarray, stage: Stage) -> np.ndarray:
        rules[:, 0] = self.conclusions[stage.search]
        return rules

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        rules, measures = self._beam(self.searched, self.conclusions[stage.search], _BEAM_WIDTH, 4, rng)
        drawn = rng.uniform(*self.bounds(), (max(count - len(rules), 1), rules.shape[1]))
        return Members.join(
            [Members(rules.astype(float), self.objectives_of(rules, measures)), self.score(drawn, stage)]
        )

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """A few different subgroups of each class, the most unusual first."""
        rng = np.random.default_rng(self.settings.seed)
        candidates = [self._candidates(archive.genomes.astype(np.int64), rng) for archive in archives]
        weights = np.concatenate([_holm_weights(rules) for rules in candidates])
        found, others = self.confirmed(np.concatenate(candidates), weights), []
        listed, unusualness = RuleList(found.rules, self.searched, self.held_out), found.measures.unusualness
        for conclusion in self.conclusions:
            own = np.flatnonzero(found.rules[:, 0] == conclusion)
            chosen = own[self._diverse(found.rules[own], found.measures.take(own))].tolist()
            # A class keeps its best subgroup, even if another class has it too.
            listed.positions += chosen[:1]
            others += chosen[1:]
        for at in sorted(others, key=unusualness.__getitem__, reverse=True):
            listed.add(at)
        found = found.take(np.array(sorted(listed.positions, key=unusualness.__getitem__)[::-1], np.int64))
        if self.truth is None:
            return self.front_of(found)
        covered = np.hstack([rows.covered(found.rules) for rows in (self.searched, self.held_out)])
        return self.front_of(found, mean=np.array([self.truth[rows].mean() for rows in covered]))

    def _beam(
        self, rows: EncodedRows, conclusion: int, width: int, balanced: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Measures]:
        """A beam search: rules of every length, each an extension of a most unusual or a non-dominated one."""
        bases, found, sums = self.empty_rules(np.array([conclusion])), [], []
        for depth in range(self.settings.longest_rule):
            rules = rows.extended(bases, self.usable, 3 if depth else width, balanced, rng)
            measures = rows.measure(rules)
            found.append(rules)
            sums.append(measures.sums)
            chosen = np.argsort(-measures.unusualness, kind="stable")[:width]
            if balanced:
                leading = rng.permutation(np.flatnonzero(self.non_dominated(rules, measures)))
                chosen = np.union1d(chosen, leading[:width])
            bases = rules[chosen]
        return np.concatenate(found), Measures(np.concatenate(sums), rows.count)

    def _candidates(self, front: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The few rules of one class to test, most unusual first. Each test makes the others harder to pass.

        They are diverse members of the front, the best rules for the rows that those leave uncovered, which the
        front would dominate, and generalisations of both in case a longer rule fails its test.
        """
        rows, conclusion, front = self.searched, front[0, 0], front[self.searched.measure(front).promising]
        if not len(front):
            return front
        measures = rows.measure(front)
        chosen = front[self._diverse(front, measures)]
        rest = rows.where(~rows.covered(chosen[:1])[0])
        for _ in range((self.settings.max_rules or _MOST_FOR_A_CLASS) - 1):
            rules, measures = self._beam(rest, conclusion, 2, 0, rng)
            if not measures.promising.any():
                break
            best = rules[[np.argmax(np.where(measures.promising, measures.unusualness, -1))]]
            chosen, rest = np.concatenate([chosen, best]), rest.where(~rest.covered(best)[0])
            if not rest.count:
                break
        forms = shortened(in_order(chosen))
        flat = forms.reshape(-1, forms.shape[2])
        measures = rows.measure(flat)
        merits = np.where(measures.promising, measures.unusualness, -1).reshape(forms.shape[:2])
        sizes, tested = lengths(flat).reshape(merits.shape), []
        for size in range(2, forms.shape[2] + 1):
            of_size = np.where(sizes == size, merits, -1)
            tested.append(forms[np.arange(len(forms)), of_size.argmax(axis=1)][of_size.max(axis=1) > 0])
        rules = distinct(np.concatenate(tested))
        return rules[np.argsort(-rows.measure(rules).unusualness, kind="stable")]

    def _diverse(self, rules: np.ndarray, measures: Measures) -> list[int]:
        """The indices of diverse rules of one class, from the most unusual on.

        Each overlaps little with those before it. It also has a higher confidence than they have, or is promising on
        the rows that they leave uncovered.
        """
        rows, confidence, unusualness = self.searched, measures.confidence, measures.unusualness
        covered, eligible = np.packbits(rows.covered(rules), axis=1), np.ones(len(rules), bool)
        chosen: list[int] = []
        while eligible.any() and len(chosen) < (self.settings.max_rules or _MOST_FOR_A_CLASS):
            chosen.append(int(np.argmax(np.where(eligible, unusualness, -np.inf))))
            last = covered[chosen[-1]]
            both, either = (np.bitwise_count(bits).sum(axis=1) for bits in (covered & last, covered | last))
            eligible &= both < _MOST_OVERLAP * either
            doubtful = eligible & (confidence <= confidence[chosen].max())
            if doubtful.any():
                taken = np.unpackbits(np.bitwise_or.reduce(covered[chosen]), count=rows.count)
                eligible[doubtful] = rows.where(taken == 0).measure(rules[doubtful]).promising
        return chosen


def _holm_weights(rules: np.ndarray) -> np.ndarray:
    """The weights of one class's rules in Holm's correction. They favour the most unusual, and each length's best.

    On a small table long rules often fail, and a class would have nothing if its short ones had no weight.
    """
    shares = np.arange(1.0, len(rules) + 1) ** -1.5
    shares[np.unique(lengths(rules), return_index=True)[1]] = 1
    return shares


def _with_target(frame: pl.DataFrame, settings: SubgroupOptions) -> pl.DataFrame:
    if (name := settings.target) is None:
        raise InputError("Name the column whose subgroups are wanted as the target.")
    if name not in frame.columns:
        raise unknown("column", name, frame.columns)
    column = frame[name]
    known = (column.fill_nan(None) if column.dtype.is_float() else column).is_not_null()
    if dropped := frame.height - int(known.sum()):
        log.warning("Leaving out %d row%s with no %r.", dropped, "s" * (dropped != 1), name)
    return frame.filter(known) if dropped else frame


def _target(
    records: TableRecords, settings: SubgroupOptions, searched: np.ndarray
) -> tuple[Variable, np.ndarray]:
    column = records.frame[str(settings.target)]
    name, values = column.name, column.unique()
    if len(values) == 1:
        raise InputError(f"The target {name!r} has one value only, so no subgroup can differ in it.")
    task = {"classes": "classification", "number": "regression"}.get(str(settings.target_kind))
    target = make_target(column, task or infer_task(values, len(column))[0])
    truth = target.truth(records.frame)
    if target.classes:
        return Variable(name, name, "category", categories=tuple(map(str, target.classes))), truth
    variable = with_terms(Variable(name, name), truth[searched], 2)
    if not variable.terms:
        raise InputError(
            f"The target {name!r} has one value on nearly all rows, so no subgroup can differ in it."
        )
    return variable, truth


def _category_sets(codes: np.ndarray, truth: np.ndarray, target: Variable) -> Iterator[Choice]:
    """For each class, the two, three and four categories in which it is most over-represented."""
    known = codes >= 0
    codes, truth = codes[known].astype(np.int64), truth[known]
    if not len(codes):
        return
    for signal in (
        (truth == at for at in range(len(target.categories))) if target.is_category else (truth, -truth)
    ):
        order = np.argsort(-np.bincount(codes, signal - signal.mean()), kind="stable").tolist()
        yield from (tuple(sorted(order[:size])) for size in range(2, CATEGORIES_PER_CONDITION + 1))
