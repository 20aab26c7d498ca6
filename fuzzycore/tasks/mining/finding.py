"""A mined rule as users get it, and its firing strength on any records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzycore.model.degrees import condition_degrees
from fuzzycore.model.rule import Condition
from fuzzycore.model.uncompiled import numpy_first
from fuzzycore.tasks.mining.records import Records


@dataclass(frozen=True)
class Finding:
    """An association rule or a subgroup: IF all `conditions` THEN `conclusion`."""

    conditions: tuple[Condition, ...]
    conclusion: Condition

    @property
    def words(self) -> str:
        """The rule with its terms' names only, without their ranges."""
        return f"IF {' AND '.join(each.words for each in self.conditions)} THEN {self.conclusion.words}"

    def __str__(self) -> str:
        return f"IF {' AND '.join(map(str, self.conditions))} THEN {self.conclusion}"


def memberships(findings: Sequence[Finding], records: Records) -> np.ndarray:
    """The membership of each record in each finding, which is its least in any condition, as (records, findings)."""
    degrees = np.ones((len(findings), records.count))
    for variable in dict.fromkeys(each.variable for finding in findings for each in finding.conditions):
        uses = [
            (at, each)
            for at, finding in enumerate(findings)
            for each in finding.conditions
            if each.variable == variable
        ]
        conditions = list(dict.fromkeys(each for _, each in uses))
        with numpy_first():
            own = condition_degrees(conditions, np.asarray(records.values(variable), float))
        for at, each in uses:
            degrees[at] = np.minimum(degrees[at], own[conditions.index(each)])
    return degrees.T
