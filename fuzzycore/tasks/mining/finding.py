"""A mined rule, and how far records meet it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzycore.model.rule import Condition
from fuzzycore.tasks.mining.catalogue import Axis, Catalogue, axes_of
from fuzzycore.tasks.mining.records import Records
from fuzzycore.tasks.mining.rows import Rows


@dataclass(frozen=True)
class Finding:
    conditions: tuple[Condition, ...]
    conclusion: Condition

    @property
    def words(self) -> str:
        """The rule without the numbers behind its words."""
        return f"IF {' AND '.join(each.words for each in self.conditions)} THEN {self.conclusion.words}"

    def __str__(self) -> str:
        return f"IF {' AND '.join(map(str, self.conditions))} THEN {self.conclusion}"


def memberships(findings: Sequence[Finding], records: Records) -> np.ndarray:
    """How far each record meets each finding's conditions, as (records, findings)."""
    conditions = list(dict.fromkeys(each for finding in findings for each in finding.conditions))
    if not conditions:
        return np.empty((records.count, 0))
    axes = [_axis(condition) for condition in conditions]
    values = {
        variable: records.values(variable) for variable in dict.fromkeys(axis.variable for axis in axes)
    }
    positions = np.empty((len(axes), records.count), np.float32)
    for at, axis in enumerate(axes):
        positions[at] = axis.positions(values[axis.variable])
    rules = np.zeros((len(findings), 1 + max(len(finding.conditions) for finding in findings)), np.int64)
    for rule, finding in zip(rules, findings, strict=True):
        rule[1 : 1 + len(finding.conditions)] = [1 + conditions.index(each) for each in finding.conditions]
    return Rows(Catalogue(axes), positions).degrees(rules).T.astype(np.float64)


def _axis(condition: Condition) -> Axis:
    axes = axes_of(condition.variable, [condition.members])
    return next(axis for axis in axes if condition.members in axis.choices)._replace(
        choices=[condition.members]
    )
