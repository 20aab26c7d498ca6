"""Granularity learning: FARC-HD with a learned number of terms for each variable, and two objectives."""

import numpy as np

from fuzzycore.methods.components.class_associations import LONGEST_RULE, mine_rules
from fuzzycore.methods.components.grid import GRANULARITIES, Grid, grid_terms, mixed_terms
from fuzzycore.methods.components.rule_selection import RuleSelection
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.term import Term


class GranularityLearning(RuleSelection):
    """Rules are mined on 2 to 5 terms at once. Each variable takes the granularity whose rules have the most
    support times confidence, rules are mined again, and NSGA-II selects and tunes them.

    Its objectives are error and conditions; the number of rules is not a third.
    """

    objectives, generations = ("error", "conditions"), 8

    def __init__(self, rows: TrainingSet) -> None:
        grid = Grid(rows, [mixed_terms(each) for each in rows.variables])
        mined = mine_rules(grid)
        merits = np.bincount(
            mined.antecedents.ravel(),
            (mined.supports * mined.confidences).repeat(LONGEST_RULE),
            len(grid.variable_of),
        )
        granularities, terms = np.repeat(GRANULARITIES, GRANULARITIES), list[tuple[Term, ...]]()
        for variable, first in zip(rows.variables, grid.first_item, strict=True):
            merit = (
                np.zeros(len(granularities))
                if variable.is_category
                else merits[first : first + len(granularities)]
            )
            terms.append(grid_terms(variable, max(int(np.bincount(granularities, merit).argmax()), 2)))
        super().__init__(Grid(rows, terms))
