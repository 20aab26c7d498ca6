"""A learned controller in the rule-base genome of `fuzzycore.encoding.layout`, which learning from a table uses too.

    rule base | the filter's gene | the defaults of the commands after the first

The features are the controller's inputs, and each has a partition of seven terms. A rule's weight is the amount that it
adds to the first command, and the amounts for any other commands stand in its slot's tail. Amounts span powers of ten,
so their genes are on a signed logarithmic scale.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fuzzycore.encoding import layout
from fuzzycore.encoding.layout import CONDITIONS, GRANULARITIES, HIGH, LOW, MAX_TERMS, WEIGHT, Prior, Space
from fuzzycore.encoding.peak_bounds import values_at
from fuzzycore.encoding.repair import repair_all
from fuzzycore.tasks.control.genes import from_signed_log, to_signed_log
from fuzzycore.tasks.control.learning.peaks import LAST, ZERO, knots_of, peak_bounds_of

_STEEPNESS = 4.0

Run = tuple[int, int]  # the first and the last term of a condition


class AdditiveRule(NamedTuple):
    conditions: dict[int, Run]  # by the index of the input
    amounts: np.ndarray  # (commands,), in ranges of each command


@dataclass
class RuleBase:
    """A genome unpacked, for mutation and decoding. A symmetric controller's mirror images are not listed."""

    rules: list[AdditiveRule]
    defaults: np.ndarray  # (commands,), in ranges of each command, and from its initial value
    # (inputs, terms): where each peak stands within its bounds, from 0 to 1. A signed input's count outwards from zero.
    peaks: np.ndarray
    filter: float  # a gene for `with_filter`

    def copy(self) -> "RuleBase":
        return replace(self, rules=list(self.rules), peaks=self.peaks.copy())


def amounts_of(genes: np.ndarray) -> np.ndarray:
    """The amounts that genes from 0 to 1 stand for. None is more than its command's whole range."""
    return from_signed_log(genes, _STEEPNESS)


def amount_genes(amounts: np.ndarray) -> np.ndarray:
    return to_signed_log(amounts, _STEEPNESS)


class ControllerEncoding:
    """Packs and unpacks genomes.

    Parameters
    ----------
    ranges : (inputs, 2), where each input's terms may lie. An input is signed if its range is symmetric about 0.
    commands : How many commands the plant takes.
    max_rules, longest_rule : The most rules, and the most conditions in one.
    symmetry : As `Plant.parity`, or 0 if the rules are not to be symmetric.
    """

    def __init__(
        self, ranges: np.ndarray, commands: int, max_rules: int, longest_rule: int, symmetry: int
    ) -> None:
        self.ranges, self.commands, self.max_rules, self.symmetry = ranges, commands, max_rules, symmetry
        self.signed, self.longest_rule = ranges[:, 0] == -ranges[:, 1], min(longest_rule, len(ranges))
        features = np.zeros((len(ranges), 4), np.int64)
        features[:, GRANULARITIES] = 1 << MAX_TERMS
        peak_bounds = np.zeros((len(ranges), MAX_TERMS + 1, MAX_TERMS, 4))
        peak_bounds[:, MAX_TERMS] = [peak_bounds_of(is_signed) for is_signed in self.signed]
        self.space = Space(
            outputs=1,
            max_rules=max_rules,
            max_conditions=max_rules * self.longest_rule,
            longest_rule=self.longest_rule,
            features=features,
            peak_bounds=peak_bounds,
            knots=np.array([knots_of(*each) for each in ranges]),
            prior=Prior._make([0.0] * len(Prior._fields)),  # repair reads none of it
            tail=commands if commands > 1 else 0,
        )
        # The indices of the genes. `_amounts` has a row for the defaults, and then one for each rule slot.
        self._filter, tail = layout.genome_length(self.space), CONDITIONS + 2 * self.longest_rule
        bias, slots, partitions = layout.split(self.space, np.arange(self._filter))
        defaults = np.append(bias, self._filter + np.arange(1, commands))
        self._amounts = np.vstack([defaults, slots[:, [WEIGHT, *range(tail + 1, tail + commands)]]])
        self._conditions, self._tail_starts = slots[:, CONDITIONS:tail], slots[:, tail : tail + 1]
        self._granularities, self._peaks = partitions[:, :1], partitions[:, 1:]
        lower, upper = layout.bounds(self.space)
        self.lower, self.upper = np.append(lower, np.zeros(commands)), np.append(upper, np.ones(commands))
        self.lower[self._amounts], self.upper[self._amounts] = -1, 1
        # The rank of each peak at the position 0, and how far it is from there to the position 1.
        low, high = peak_bounds[:, MAX_TERMS, :, LOW], peak_bounds[:, MAX_TERMS, :, HIGH]
        is_negative = self.signed[:, None] & (np.arange(MAX_TERMS) < ZERO)
        self._origins, self._extents = np.where(is_negative, [high, low - high], [low, high - low])
        self._divisors = np.where(self._extents, self._extents, np.inf)  # the peak at 0 cannot move
        self._mirrored = is_negative & bool(symmetry)

    def repaired(self, genomes: np.ndarray) -> np.ndarray:
        """Any vectors as valid genomes, with their rules in the first slots and no two alike."""
        genomes = genomes.clip(self.lower, self.upper)
        genomes[:, self._tail_starts] = 0
        repair_all(self.space, genomes)
        return genomes.clip(self.lower, self.upper)

    def unpack(self, genome: np.ndarray) -> RuleBase:
        """The rule base of a repaired genome. The peaks of an input that no rule tests are all at the position 0."""
        amounts, rules = amounts_of((genome[self._amounts] + 1) / 2), list[AdditiveRule]()
        for number, genes in enumerate(genome[self._conditions].astype(np.int64).tolist(), 1):
            if genes[0]:
                pairs = zip(genes[::2], genes[1::2], strict=True)
                conditions = {feature - 1: divmod(code, 8) for feature, code in pairs if feature}
                rules.append(AdditiveRule(conditions, amounts[number]))
        peaks = self.positions(genome[self._peaks]) * (genome[self._granularities] > 0)
        return RuleBase(rules, amounts[0], peaks, float(genome[self._filter]))

    def pack(self, base: RuleBase) -> np.ndarray:
        """A genome, to be repaired. Rules with the same conditions become one, and a long rule keeps its first ones."""
        merged: dict[tuple[int, ...], np.ndarray] = {}
        for conditions, amounts in base.rules:
            genes = list[int]()
            for at, (first, last) in sorted(conditions.items()):
                genes += (at + 1, 8 * first + last) if 0 <= last - first < LAST else ()
            if genes:
                slot = (*genes, *[0] * 2 * self.longest_rule)[: 2 * self.longest_rule]
                merged[slot] = merged[slot] + amounts if slot in merged else amounts
        genome = np.zeros(len(self.lower))
        genome[self._conditions[: len(merged)]] = list(merged) or 0
        genome[self._amounts[: 1 + len(merged)]] = (
            2 * amount_genes(np.array([base.defaults, *merged.values()])) - 1
        )
        genome[self._granularities], genome[self._peaks] = MAX_TERMS, self._ranks(base.peaks)
        genome[self._filter] = base.filter
        return genome

    def peak_values(self, peaks: np.ndarray) -> np.ndarray:
        """The peaks of a `RuleBase` in their inputs' own units."""
        return np.array([values_at(*each) for each in zip(self.space.knots, self._ranks(peaks), strict=True)])

    def positions(self, ranks: np.ndarray) -> np.ndarray:
        """The peaks of a `RuleBase`, from their ranks as a genome has them."""
        return ((ranks - self._origins) / self._divisors).clip(0, 1)

    def _ranks(self, peaks: np.ndarray) -> np.ndarray:
        ranks = self._origins + self._extents * peaks
        ranks.sort()
        return np.where(self._mirrored, 1 - ranks[:, ::-1], ranks)
