"""Every condition that a mined rule may use. A condition's number is its *selector*, and a gene is a selector."""

from collections.abc import Iterable, Sequence
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from fuzzycore.model.rule import CATEGORIES_PER_CONDITION, Condition
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining.kernels import ATTRIBUTE, COLUMN, FIRST, HALF, RUNS

Choice = tuple[int, ...]  # the terms or categories that a condition names
# With more categories than this, a condition cannot name just any set of them.
FEW_CATEGORIES = 5


class Attribute(NamedTuple):
    """A variable with the conditions on it.

    If the variable's memberships do not add up to 1, each of its terms is an attribute of its own, named by `term`.
    """

    variable: Variable
    choices: list[Choice]
    term: int | None = None

    def positions(self, values: np.ndarray) -> np.ndarray:
        """The values as `kernels` takes them: indices of terms or categories, and -1 for a missing value."""
        terms = self.variable.terms
        if self.term is not None:
            values = np.interp(values, terms[self.term].parameters, range(3))
        elif terms:
            values = np.interp(values, [term.peak for term in terms], range(len(terms)))
        return np.fmax(values, -1)

    @property
    def width(self) -> int:
        """How many whole positions there are."""
        return len(self.variable.member_names) if self.term is None else 3

    def runs(self, choice: Choice) -> list[int]:
        """The first and the last position of each stretch on which the condition holds fully."""
        if self.variable.is_category:
            return [end for member in choice for end in (member, member)]
        return [choice[0], choice[-1]] if self.term is None else [1, 1]


def attributes_of(variable: Variable, more: Iterable[Choice] = ()) -> list[Attribute]:
    """A variable's attributes. `more` are sets of categories to offer as conditions besides the usual ones."""
    count = len(variable.member_names)
    if variable.is_category:
        sizes = range(1, max(count, 2) if count <= FEW_CATEGORIES else 2)
        usual = [choice for size in sizes for choice in combinations(range(count), size)]
        return [Attribute(variable, list(dict.fromkeys([*usual, *more])))]
    if variable.terms[0].shape == "triangle":
        return [Attribute(variable, [(term,)], term) for term in range(count)]
    ends = combinations_with_replacement(range(count), 2)
    return [
        Attribute(
            variable, [tuple(range(first, last + 1)) for first, last in ends if last - first < count - 1]
        )
    ]


class Catalogue:
    """All selectors. Selector 0 stands for no condition.

    Attributes
    ----------
    table : A row for each selector, with the columns that `kernels` names.
    column_of : The number of each selector's column or item. A rule names each of those at most once.
    column_numbers : Those numbers, by name.
    extents : For each attribute, its first selector, its last selector plus 1, and its `width`.
    thresholds : For each selector as a conclusion, the membership above which a row counts as positive.
    generalised : For a selector on an item's quantity, the one that says only that the item is bought. Else itself.
    """

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.attributes = attributes
        self.column_numbers = {
            name: at for at, name in enumerate(dict.fromkeys(a.variable.column for a in attributes))
        }
        self.choices: list[Choice] = [
            (),
            *(choice for attribute in attributes for choice in attribute.choices),
        ]
        rows = [[0, -1, 0] + [0] * 2 * CATEGORIES_PER_CONDITION]
        for at, attribute in enumerate(attributes):
            for runs in map(attribute.runs, attribute.choices):
                row = [at, self.column_numbers[attribute.variable.column], len(runs) // 2, *runs]
                rows.append(row + [0] * (len(rows[0]) - len(row)))
        self.table = np.array(rows, np.int64)
        self.thresholds = np.full(len(rows), HALF, np.float32)
        ends = 1 + np.cumsum([0, *(len(attribute.choices) for attribute in attributes)])
        self.extents = np.column_stack([ends[:-1], ends[1:], [attribute.width for attribute in attributes]])
        self.column_of = self.table[:, COLUMN]
        self.generalised = np.arange(len(rows))
        bought = {a.variable.name: ends[at] for at, a in enumerate(attributes) if a.variable.is_category}
        for attribute, (first, end, _) in zip(attributes, self.extents, strict=True):
            if attribute.variable.terms and attribute.variable.name in bought:
                self.generalised[first:end] = bought[attribute.variable.name]

    def __len__(self) -> int:
        return len(self.table)

    def condition(self, selector: int) -> Condition:
        return Condition(self.attributes[self.table[selector, ATTRIBUTE]].variable, self.choices[selector])

    def neighbours(self, selectors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each selector another on the same attribute: the most similar of a few random ones."""
        first, end, _ = self.extents[self.table[selectors, ATTRIBUTE]].T
        drawn = rng.integers(first, end, (5, len(selectors)))
        distance = np.abs(self.table[drawn, RUNS : FIRST + 2] - self.table[selectors, RUNS : FIRST + 2]).sum(
            axis=2
        )
        return drawn[np.where(drawn == selectors, np.inf, distance).argmin(axis=0), np.arange(len(selectors))]
