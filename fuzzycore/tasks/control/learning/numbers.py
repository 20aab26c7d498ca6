"""The real numbers that a rule base's behaviour depends on, as one vector from 0 to 1, for crossover and CMA-ES."""

import numpy as np

from fuzzycore.tasks.control.learning.encoding import ControllerEncoding, RuleBase, amount_genes, amounts_of
from fuzzycore.tasks.control.learning.peaks import LAST, ZERO, needed_peaks


def used_peaks(encoding: ControllerEncoding, base: RuleBase) -> np.ndarray:
    """(inputs, terms): which peaks can move and matter. With symmetry, a positive peak stands for both sides."""
    used = np.zeros(base.peaks.shape, bool)
    for rule in base.rules:
        for at, run in rule.conditions.items():
            for peak in needed_peaks([run]):
                if not encoding.signed[at]:
                    used[at, peak] = True
                elif peak != ZERO:
                    used[at, max(peak, LAST - peak) if encoding.symmetry else peak] = True
    return used


def order_peaks(encoding: ControllerEncoding, peaks: np.ndarray, used: np.ndarray) -> None:
    """Sort the used peaks of each input in place. The others are pushed aside, so that they hold no used one back."""
    for at, (values, needed) in enumerate(zip(peaks.tolist(), used.tolist(), strict=True)):
        sides = (
            (range(ZERO - 1, -1, -1), range(ZERO + 1, LAST + 1))
            if encoding.signed[at]
            else (range(LAST + 1),)
        )
        for side in sides:
            waiting, below = sorted((values[each] for each in side if needed[each]), reverse=True), 0.0
            for each in side:
                above = waiting[-1] if waiting else 1.0
                below = values[each] = waiting.pop() if needed[each] else min(max(values[each], below), above)
        peaks[at] = values


class Numbers:
    """The numbers of rule bases that have the conditions of `base`: amounts, used peaks, and the filter if tuned."""

    def __init__(self, encoding: ControllerEncoding, base: RuleBase, tunes_filter: bool) -> None:
        self._encoding, self._base, self._tunes_filter = encoding, base, tunes_filter
        self._used = used_peaks(encoding, base)
        # A controller whose command changes sign with its inputs has no default.
        self._first_amount = int(encoding.symmetry < 0)

    def of(self, other: RuleBase) -> np.ndarray:
        """Another rule base's values for these numbers. Where it has no such rule or input, those of `base` stand."""
        base, theirs = self._base, {tuple(rule.conditions.items()): rule.amounts for rule in other.rules}
        amounts = [
            other.defaults,
            *(theirs.get(tuple(rule.conditions.items()), rule.amounts) for rule in base.rules),
        ]
        peaks = np.where(other.peaks.any(axis=1, keepdims=True), other.peaks, base.peaks)
        genes = amount_genes(np.array(amounts)[self._first_amount :]).ravel()
        return np.concatenate([genes, peaks[self._used], [other.filter] * self._tunes_filter])

    def applied(self, numbers: np.ndarray, keep_gains: bool) -> RuleBase:
        """`base` with these numbers. With `keep_gains`, an amount is scaled with the widths of its rule's ramps.

        Moving a peak then changes where a rule saturates, and not the gain that it has before that.
        """
        base, child = self._base, self._base.copy()
        amounts = np.array([base.defaults, *(rule.amounts for rule in base.rules)])
        changed = amounts[self._first_amount :]
        changed[:] = amounts_of(numbers[: changed.size]).reshape(changed.shape)
        child.peaks[self._used] = numbers[changed.size : len(numbers) - self._tunes_filter]
        order_peaks(self._encoding, child.peaks, self._used)
        if keep_gains:
            after, before = (np.diff(self._encoding.peak_values(each.peaks)) for each in (child, base))
            for own, rule in zip(amounts[1:], base.rules, strict=True):
                for at, (first, last) in rule.conditions.items():
                    if first > ZERO or last < ZERO:
                        ramp = first - 1 if first > ZERO else last
                        own *= after[at, ramp] / before[at, ramp]
        child.defaults, child.filter = amounts[0], numbers[-1] if self._tunes_filter else base.filter
        child.rules = [rule._replace(amounts=own) for rule, own in zip(base.rules, amounts[1:], strict=True)]
        return child
