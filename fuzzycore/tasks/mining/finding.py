"""A mined rule as users get it, and its firing strength on any records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzycore.model.rule import Condition
from fuzzycore.tasks.mining.catalogue import Attribute, Catalogue, attributes_of
from fuzzycore.tasks.mining.encoded_rows import EncodedRows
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
    """The membership of each record in each finding's conditions, as (records, findings)."""
    conditions = list(dict.fromkeys(each for finding in findings for each in finding.conditions))
    if not conditions:
        return np.empty((records.count, 0))
    attributes = [_attribute(condition) for condition in conditions]
    values = {
        variable: records.values(variable)
        for variable in dict.fromkeys(attribute.variable for attribute in attributes)
    }
    positions = np.empty((len(attributes), records.count), np.float32)
    for at, attribute in enumerate(attributes):
        positions[at] = attribute.positions(values[attribute.variable])
    rules = np.zeros((len(findings), 1 + max(len(finding.conditions) for finding in findings)), np.int64)
    for rule, finding in zip(rules, findings, strict=True):
        rule[1 : 1 + len(finding.conditions)] = [1 + conditions.index(each) for each in finding.conditions]
    return EncodedRows(Catalogue(attributes), positions).degrees(rules).T.astype(np.float64)


def _attribute(condition: Condition) -> Attribute:
    attributes = attributes_of(condition.variable, [condition.members])
    return next(attribute for attribute in attributes if condition.members in attribute.choices)._replace(
        choices=[condition.members]
    )
