"""Every condition that a mined rule may hold, numbered, so that a gene names one."""

from collections.abc import Iterable, Sequence
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from fuzzycore.data.columns.categories import category_key
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.rule import CATEGORIES_PER_CONDITION, Condition
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining.kernels import AXIS, FAMILY, FIRST, HALF, RUNS

Choice = tuple[int, ...]  # the terms or categories that a condition names
# With more categories than this, a condition cannot name just any set of them.
FEW_CATEGORIES = 5


class Axis(NamedTuple):
    """A variable, and the conditions on it. Terms that do not add up to 1 each have an axis, as its `term`."""

    variable: Variable
    choices: list[Choice]
    term: int | None = None

    def positions(self, values: np.ndarray) -> np.ndarray:
        terms = self.variable.terms
        if self.term is not None:
            values = np.interp(values, terms[self.term].parameters, range(3))
        elif terms:
            values = np.interp(values, [term.peak for term in terms], range(len(terms)))
        return np.fmax(values, -1)

    @property
    def width(self) -> int:
        return len(self.variable.member_names) if self.term is None else 3

    def runs(self, choice: Choice) -> list[int]:
        """The first and the last position of each stretch on which the condition holds fully."""
        if self.variable.is_category:
            return [end for member in choice for end in (member, member)]
        return [choice[0], choice[-1]] if self.term is None else [1, 1]


def axes_of(variable: Variable, more: Iterable[Choice] = ()) -> list[Axis]:
    """`more` are sets of categories to offer besides the usual ones."""
    count = len(variable.member_names)
    if variable.is_category:
        sizes = range(1, max(count, 2) if count <= FEW_CATEGORIES else 2)
        usual = [choice for size in sizes for choice in combinations(range(count), size)]
        return [Axis(variable, list(dict.fromkeys([*usual, *more])))]
    if variable.terms[0].shape == "triangle":
        return [Axis(variable, [(term,)], term) for term in range(count)]
    ends = combinations_with_replacement(range(count), 2)
    return [
        Axis(variable, [tuple(range(first, last + 1)) for first, last in ends if last - first < count - 1])
    ]


class Catalogue:
    """Line 0 stands for no condition. A rule names each family, which is a column or an item, at most once."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self.axes = axes
        self.families = {name: at for at, name in enumerate(dict.fromkeys(a.variable.column for a in axes))}
        self.choices: list[Choice] = [(), *(choice for axis in axes for choice in axis.choices)]
        lines = [[0, -1, 0] + [0] * 2 * CATEGORIES_PER_CONDITION]
        for at, axis in enumerate(axes):
            for runs in map(axis.runs, axis.choices):
                line = [at, self.families[axis.variable.column], len(runs) // 2, *runs]
                lines.append(line + [0] * (len(lines[0]) - len(line)))
        self.table = np.array(lines, np.int64)
        self.cuts = np.full(len(lines), HALF, np.float32)
        ends = 1 + np.cumsum([0, *(len(axis.choices) for axis in axes)])
        self.spans = np.column_stack([ends[:-1], ends[1:], [axis.width for axis in axes]])
        self.family = self.table[:, FAMILY]
        # For a condition on an item's quantity, the line that says only that it is bought. Otherwise its own.
        self.vaguer = np.arange(len(lines))
        bought = {a.variable.name: ends[at] for at, a in enumerate(axes) if a.variable.is_category}
        for axis, (first, end, _) in zip(axes, self.spans, strict=True):
            if axis.variable.terms and axis.variable.name in bought:
                self.vaguer[first:end] = bought[axis.variable.name]

    def __len__(self) -> int:
        return len(self.table)

    def condition(self, line: int) -> Condition:
        return Condition(self.axes[self.table[line, AXIS]].variable, self.choices[line])

    def named(self, names: Sequence[str], noun: str) -> np.ndarray:
        """Which lines these names allow. NAME is every condition on it, and NAME=WORD that one condition."""
        allowed = np.full(len(self), not names)
        for name in names:
            column, _, word = (name, "", "") if name in self.families else name.rpartition("=")
            if column not in self.families:
                raise unknown(f"usable {noun}", column or name, self.families)
            lines = np.flatnonzero(self.family == self.families[column]).tolist()
            if word:
                conditions = {line: self.condition(line) for line in lines}
                words = {
                    line: c.words.removeprefix(f"{c.variable.name} is ") for line, c in conditions.items()
                }
                lines = [line for line in lines if category_key(words[line]) == category_key(word)]
                if not lines:
                    raise unknown(f"term or category of {column!r} named", word, words.values())
            elif name != column and name not in self.families:
                raise InputError(f"{name!r} names no term or category after its '='.")
            allowed[lines] = True
        allowed[0] = False
        return allowed

    def neighbours(self, lines: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each line another on its axis: the most alike of a few that are drawn."""
        first, end, _ = self.spans[self.table[lines, AXIS]].T
        drawn = rng.integers(first, end, (5, len(lines)))
        distance = np.abs(self.table[drawn, RUNS : FIRST + 2] - self.table[lines, RUNS : FIRST + 2]).sum(
            axis=2
        )
        return drawn[np.where(drawn == lines, np.inf, distance).argmin(axis=0), np.arange(len(lines))]
