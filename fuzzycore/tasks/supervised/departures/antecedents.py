"""Antecedents on the training rows: with round limits, no idle condition, and stated for their rarer side."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from math import inf
from typing import NamedTuple

import numpy as np

from fuzzycore.data.column_values import ColumnValues, Corners, degrees_at, is_one_sided, opposite
from fuzzycore.data.round_limits import round_corners, round_peaks
from fuzzycore.data.wording import named_terms
from fuzzycore.model.rule import CATEGORIES_PER_CONDITION, Condition
from fuzzycore.model.variable import Variable, partition
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.privacy import LEAST_ROWS

_SHORTER_SLOPES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.35)


class Test(NamedTuple):
    """A condition without its words. One with an open side is never negated."""

    variable: str
    corners: Corners = ()
    categories: tuple[int, ...] = ()
    missing: bool = False
    negated: bool = False

    def turned(self) -> "Test":
        """The test whose degrees are 1 less this one's."""
        if self.corners and is_one_sided(self.corners):
            return self._replace(corners=opposite(self.corners))
        return self._replace(negated=not self.negated)


Antecedent = tuple[Test, ...]


class TrainingColumns:
    """The training rows by variable, for all models of a front."""

    def __init__(self, examples: Examples, variables: Sequence[Variable]) -> None:
        self.weight, self.variables = examples.weight, {each.name: each for each in variables}
        self.values = {
            each.name: column for each, column in zip(examples.variables, examples.values.T, strict=True)
        }
        self.places = {name: at for at, name in enumerate(self.values)}
        self.numbers, self.counts, self.described = (
            cache(self._numbers),
            cache(self._counts),
            cache(self._described),
        )

    def _numbers(self, name: str) -> ColumnValues:
        return ColumnValues(self.variables[name], self.values[name], self.weight)

    def _counts(self, name: str, weighted: bool = False) -> np.ndarray:
        """The rows of each category, of any other, and with a missing value."""
        count, values = len(self.variables[name].categories), self.values[name]
        codes = np.where(np.isnan(values), count + 1, np.where(values < 0, count, values)).astype(int)
        return np.bincount(codes, self.weight if weighted else None, count + 2)

    def _described(self, name: str) -> Variable:
        """The variable with its commonest value."""
        variable = self.variables[name]
        if not variable.is_category:
            is_mostly_missing = np.average(np.isnan(self.values[name]), weights=self.weight) > 0.5
            return replace(variable, commonest="" if is_mostly_missing else None)
        at = int(self.counts(name, True).argmax())
        is_shared = self.counts(name)[at] >= LEAST_ROWS
        return replace(variable, commonest=(*variable.categories, None, "")[at] if is_shared else None)


class Antecedents:
    """One model's antecedents. The variables in `own_terms` keep their partitions, and so the user's words."""

    def __init__(
        self,
        columns: TrainingColumns,
        variables: Sequence[Variable],
        own_terms: Collection[str],
        tolerance: float,
    ) -> None:
        self.columns, self.tolerance = columns, tolerance
        self.degrees, self._rounded = cache(self._degrees), cache(self._round)
        self.partitions = {
            each.name: self._with_round_peaks(each)
            for each in variables
            if each.terms and each.name in own_terms
        }

    def read(self, conditions: Sequence[Condition], floor: float, required: Collection[str]) -> Antecedent:
        """The conditions with round limits, less any that rules out fewer rows than the floor and is not `required`."""
        # The variables' order follows from their content, so their names cannot affect the result.
        ordered = sorted(conditions, key=lambda each: self.columns.places[each.variable.name])
        tests = [self._opened(self._test(each), floor) for each in ordered]
        for test in list(tests) if len(tests) > 1 else ():
            others = [each for each in tests if each != test]
            is_needed = not others or self.columns.variables[test.variable].column in required
            if not is_needed and _rows_between(self.firing(others), self.firing(tests)) < floor:
                tests.remove(test)
        return tuple(tests)

    def steepened(self, tests: Antecedent, floor: float) -> Antecedent:
        """Long slopes may leave a rule that acts on many rows below one half on nearly all. They then end sooner.

        On all rows but those few, the firing strength grows by one factor, which the rule's amount makes up for.
        """
        if self.rows_held(tests) >= floor or self.firing(tests).sum() < floor / 2:
            return tests
        sloping = [
            at
            for at, test in enumerate(tests)
            if test.corners and is_one_sided(test.corners) and test.variable not in self.partitions
        ]
        found: list[Antecedent] = []
        for chosen in dict.fromkeys([*((at,) for at in sloping), tuple(sloping)]):
            steeper = (
                tuple(self._steeper(test, share) if at in chosen else test for at, test in enumerate(tests))
                for share in _SHORTER_SLOPES
            )
            found += islice((each for each in steeper if self.rows_held(each) >= floor), 1)
        return max(
            found,
            key=lambda each: np.corrcoef(self.firing(each), self.firing(tests))[0, 1].round(9),
            default=tests,
        )

    def rows_held(self, tests: Antecedent) -> float:
        """The rows that an antecedent holds for, counted whole or by degree, whichever is less.

        With fractional limits, rounding may put a row at just one half on either side, so it does not count.
        """
        firing = self.firing(tests)
        are_whole = all(abs(at) == inf or at % 1 == 0 for test in tests for at in test.corners)
        return min((firing >= 0.5 + 1e-9 * (not are_whole)).sum(), firing.sum())

    def _steeper(self, test: Test, share: float) -> Test:
        start, full, fading, end = test.corners
        if start == -inf:
            corners = (start, full, end - share * (end - fading), end)
        else:
            corners = (start, start + share * (full - start), fading, end)
        return test._replace(corners=self._rounded(test.variable, corners))

    def firing(self, tests: Sequence[Test]) -> np.ndarray:
        firing = self.degrees(tests[0])
        for test in tests[1:]:
            firing = firing * self.degrees(test)
        return firing

    def rarer(self, tests: Antecedent, at: int) -> Antecedent:
        """The antecedent with one test turned round, if it then holds for fewer rows.

        A product of several degrees may reach one half on neither side, so there the rows count by degree.
        """
        turned = (*tests[:at], tests[at].turned(), *tests[at + 1 :])
        sides = (self.firing(each) for each in (tests, turned))
        before, after = ((each >= 0.5 if len(tests) == 1 else each) @ self.columns.weight for each in sides)
        return turned if after < before * (1 - 1e-9) else tests

    def worded(self, antecedents: Sequence[Antecedent]) -> list[tuple[Condition, ...]]:
        """The antecedents as conditions. A variable gets just the terms that they use."""
        tests, conditions = dict.fromkeys(test for each in antecedents for test in each), {}
        for name in dict.fromkeys(test.variable for test in tests):
            own, variable = [test for test in tests if test.variable == name], self.columns.described(name)
            shapes, terms = [test.corners for test in own if test.corners], {}
            if shapes and name in self.partitions:
                variable = replace(variable, terms=self.partitions[name].terms)
            elif shapes:
                terms = named_terms(self.columns.numbers(name), shapes)
                variable = replace(variable, terms=tuple(terms.values()))
            for test in own:
                members = test.categories
                if test.corners:
                    members = (list(terms).index(test.corners),) if terms else _run(variable, test.corners)
                conditions[test] = Condition(variable, members, test.missing, test.negated)
        return [tuple(conditions[test] for test in sorted(each)) for each in antecedents]

    def named_directly(self, test: Test) -> Test:
        """The categories that a negated test leaves, if those are the rarer side and few.

        A category that training never saw then counts as a usual one.
        """
        if not (test.negated and self.columns.variables[test.variable].is_category):
            return test
        counts = self.columns.counts(test.variable)
        named = {*test.categories, *[len(counts) - 1] * test.missing}
        others = [at for at in np.flatnonzero(counts).tolist() if at not in named]
        is_rarer = len(others) == 1 or counts[others].sum() <= counts.sum() / 2
        can_be_named = others and len(counts) - 2 not in others and counts[others].min() >= LEAST_ROWS
        if not (is_rarer and can_be_named and len(others) <= min(len(named) + 2, CATEGORIES_PER_CONDITION)):
            return test
        return Test(
            test.variable, (), tuple(at for at in others if at < len(counts) - 1), len(counts) - 1 in others
        )

    def disjoint(self, tests: Sequence[Test], floor: float) -> list[Test]:
        """Tests on one variable's categories that can give the same scores, and of which no two hold together.

        A category that two rules name has neither's amount. The tests stay if it would take two more to mend that.
        """
        counts = self.columns.counts(name := tests[0].variable)
        missing, groups = len(counts) - 1, defaultdict[tuple, list[int]](list)
        for at in np.flatnonzero(counts).tolist():
            holds = (
                (test.missing if at == missing else at in test.categories) != test.negated for test in tests
            )
            groups[tuple(holds)].append(at)
        *named, _ = sorted(groups.values(), key=lambda group: counts[group].sum())
        can_be_named = all(
            len(group) <= CATEGORIES_PER_CONDITION
            and missing - 1 not in group
            and counts[group].min() >= LEAST_ROWS
            and counts[group].sum() >= floor
            for group in named
        )
        if max(map(sum, groups)) < 2 or len(named) > len(tests) + 1 or not can_be_named:
            return list(tests)
        return [
            Test(name, (), tuple(at for at in group if at != missing), missing in group) for group in named
        ]

    def _test(self, condition: Condition) -> Test:
        name = condition.variable.name
        if not condition.terms:
            return Test(name, (), condition.members, condition.missing, condition.negated)
        if name in self.partitions:
            return Test(name, replace(condition, variable=self.partitions[name]).corners)
        return Test(name, self._rounded(name, condition.corners))

    def _round(self, name: str, corners: Corners) -> Corners:
        return round_corners(corners, self.columns.numbers(name), self.tolerance)

    def _with_round_peaks(self, variable: Variable) -> Variable:
        column, peaks = self.columns.numbers(variable.name), [term.peak for term in variable.terms]
        peaks = round_peaks(peaks, column, self.tolerance)
        return replace(variable, terms=partition(peaks, variable.member_names))

    def _opened(self, test: Test, floor: float) -> Test:
        """A middle range that leaves only a handful of rows out on one side becomes open on that side."""
        if not test.corners or is_one_sided(test.corners):
            return test
        sides = [
            test._replace(corners=each)
            for each in ((*test.corners[:2], inf, inf), (-inf, -inf, *test.corners[2:]))
        ]
        left_out = [_rows_between(np.ones(1), self.degrees(side)) for side in sides]
        return test if min(left_out) >= floor else sides[int(np.argmax(left_out))]

    def _degrees(self, test: Test) -> np.ndarray:
        if test.corners:
            # Rounded, so that a degree of just one half is the same in any unit.
            degrees = degrees_at(test.corners, self.columns.numbers(test.variable).values).round(12)
        else:
            values = self.columns.values[test.variable]
            degrees = sum(
                (values == each for each in test.categories), np.isnan(values) * float(test.missing)
            )
        return 1 - degrees if test.negated else degrees


def _rows_between(wider: np.ndarray, narrower: np.ndarray) -> float:
    """The rows that one antecedent holds for and another does not: counted whole or by degree, whichever is more."""
    return max(((wider >= 0.5) & (narrower < 0.5)).sum(), (wider - narrower).sum())


def _run(variable: Variable, corners: Corners) -> tuple[int, ...]:
    """The terms of a partition that add up to a trapezoid."""
    return tuple(at for at, term in enumerate(variable.terms) if corners[1] <= term.peak <= corners[2])
