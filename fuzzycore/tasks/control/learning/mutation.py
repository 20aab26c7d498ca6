"""First rule bases, and the mutations that change a rule base's structure."""

import numpy as np

from fuzzycore.tasks.control.genes import likely_gains
from fuzzycore.tasks.control.learning.encoding import AdditiveRule, ControllerEncoding, RuleBase
from fuzzycore.tasks.control.learning.numbers import order_peaks, used_peaks
from fuzzycore.tasks.control.learning.peaks import DECADES, LAST, LEAST_DECADES, ZERO

_ALL_TERMS = (0, LAST)


def rules_on(base: RuleBase, at: int) -> list[int]:
    """The indices of the rules that test this input and no other."""
    return [number for number, rule in enumerate(base.rules) if rule.conditions.keys() == {at}]


def steepen(encoding: ControllerEncoding, base: RuleBase) -> None:
    """Bring the amounts within the command's range, and keep the gains: a signed input's terms narrow to match."""
    for at in np.flatnonzero(encoding.signed).tolist():
        own = rules_on(base, at)
        if (factor := max((np.abs(base.rules[number].amounts).max() for number in own), default=0)) > 1:
            base.peaks[at] = np.maximum(base.peaks[at] - np.log10(factor) / DECADES, 0)
            for number in own:
                base.rules[number] = base.rules[number]._replace(amounts=base.rules[number].amounts / factor)


class Mutation:
    """Makes and changes rule bases with one generator's random numbers."""

    def __init__(self, encoding: ControllerEncoding, rng: np.random.Generator) -> None:
        self.encoding, self.rng = encoding, rng

    def random_rules(self) -> RuleBase:
        base = self._empty()
        for _ in range(
            min(int(self.rng.integers(1, 6 if self.encoding.symmetry > 0 else 4)), self.encoding.max_rules)
        ):
            self._add_rule(base, 1.0)
        return base

    def piecewise_linear(self) -> RuleBase:
        """Rules that give each signed input a random gain, or one gain near zero and another further out."""
        encoding, rng, base = self.encoding, self.rng, self._empty()
        gains = likely_gains(encoding.commands, len(encoding.signed), rng)
        for at in np.flatnonzero(encoding.signed).tolist():
            is_bent = rng.random() < 0.4
            base.peaks[at, ZERO + 1 :] = np.sort(rng.uniform([0.2 if is_bent else 0.6, 0.6, 0.6], 1))
            base.peaks[at, :ZERO] = base.peaks[at, :ZERO:-1]
            widths = np.diff(encoding.peak_values(base.peaks)[at, ZERO:]) / encoding.ranges[at, 1]
            for piece in range(1 + is_bent):
                amounts = gains[:, at] * widths[piece] * (rng.lognormal(0, 0.5) if is_bent else 1)
                base.rules.append(AdditiveRule({at: (ZERO + 1 + piece, LAST)}, amounts))
                if not encoding.symmetry and rng.random() > 0.3:
                    base.rules.append(AdditiveRule({at: (0, ZERO - 1 - piece)}, -amounts))
        del base.rules[encoding.max_rules :]
        steepen(encoding, base)
        return base

    def gain_scheduled(self) -> RuleBase:
        """Rules that give each signed input two random gains: for low and for high values of an unsigned input."""
        encoding, rng, base = self.encoding, self.rng, self._empty()
        by, width = int(rng.choice(np.flatnonzero(~encoding.signed))), rng.random()
        base.peaks[by] = (1 - width) * rng.random() + width * (np.arange(LAST + 1) > ZERO)
        for at in rng.permutation(np.flatnonzero(encoding.signed)).tolist():
            base.peaks[at, ZERO + 1 :] = np.sort(rng.uniform(0.65, 1, ZERO))
            base.peaks[at, :ZERO] = base.peaks[at, :ZERO:-1]
            for region in ((0, ZERO), (ZERO + 1, LAST)):
                if rng.random() < 0.2:  # This gain is 0, which leaves room for another kind of rule.
                    continue
                amounts = rng.uniform(0.3, 1, encoding.commands) * rng.choice([-1, 1], encoding.commands)
                base.rules.append(AdditiveRule({by: region, at: (ZERO + 1, LAST)}, amounts))
                if not encoding.symmetry:
                    base.rules.append(AdditiveRule({by: region, at: (0, ZERO - 1)}, -amounts))
        del base.rules[encoding.max_rules :]
        return base

    def restructure(self, base: RuleBase, n_rules: int, is_bold: bool) -> None:
        """Add, drop or split a rule, or change a condition. `n_rules` counts the rules with their mirror images.

        If `is_bold`, a new rule has a large amount, and mostly takes the place of the one with the least.
        """
        encoding, rng, draw = self.encoding, self.rng, self.rng.random()
        untested = ~base.peaks.any(axis=1)
        base.peaks[untested] = self._empty().peaks[untested]
        if not base.rules:
            self._add_rule(base, 1.0)
            return
        number, at = int(rng.integers(len(base.rules))), int(rng.integers(len(encoding.signed)))
        if draw < 0.55:
            if is_bold and rng.random() < 0.7:
                number = int(np.argmin([np.abs(rule.amounts).max() for rule in base.rules]))
            if max(len(base.rules), n_rules + abs(encoding.symmetry)) >= encoding.max_rules:
                del base.rules[number]
            self._add_rule(base, 1.0 if is_bold else 0.5 * rng.random() ** 2)
        elif draw < 0.65:
            del base.rules[number]
        elif draw < 0.7:
            _set_condition(base, number, at, _ALL_TERMS)
        elif draw < 0.82 and encoding.signed[at]:
            self._split_rule(base, number, at)
        else:
            self._change_condition(base, number, at)

    def _empty(self) -> RuleBase:
        peaks = self.rng.random((len(self.encoding.signed), LAST + 1))
        order_peaks(self.encoding, peaks, np.ones(peaks.shape, bool))
        return RuleBase([], np.zeros(self.encoding.commands), peaks, self.rng.random())

    def _add_rule(self, base: RuleBase, deviation: float) -> None:
        """Add a rule with random conditions, or a more specific variant of a rule, which corrects its amounts."""
        encoding, rng = self.encoding, self.rng
        if base.rules and rng.random() < 0.4:
            source, count = base.rules[rng.integers(len(base.rules))], 1
            base.rules.append(source._replace(amounts=source.amounts * rng.uniform(-1.1, 0.8)))
        else:
            count = min(int(rng.integers(1, 3)), encoding.longest_rule)
            base.rules.append(AdditiveRule({}, rng.normal(0, deviation, encoding.commands)))
        for at in rng.permutation(len(encoding.signed))[:count].tolist():
            for _ in range(rng.integers(1, 3)):
                self._change_condition(base, len(base.rules) - 1, at)

    def _change_condition(self, base: RuleBase, number: int, at: int) -> None:
        """Give a condition a new lower or upper end, between two peaks as they are or between two unused ones moved."""
        rng, peaks = self.rng, base.peaks[at]
        is_upper, ramp = rng.integers(2), int(rng.integers(LAST))
        unused = np.flatnonzero(~used_peaks(self.encoding, base)[at])
        if not self.encoding.signed[at] and len(unused) > 1 and rng.random() < 0.7:
            moved, width = rng.permutation(unused)[:2], rng.random() ** 3
            peaks[moved] = (1 - width) * rng.random() + np.array([0, width])
            new_index = peaks.argsort(kind="stable").argsort()
            _renumber_terms(base, at, new_index.tolist())
            peaks.sort()
            ramp = min(int(new_index[moved].min()), LAST - 1)
        first, last = base.rules[number].conditions.get(at, _ALL_TERMS)
        if is_upper:
            _set_condition(base, number, at, (first if first <= ramp else 0, ramp))
        else:
            _set_condition(base, number, at, (ramp + 1, last if last > ramp else LAST))

    def _split_rule(self, base: RuleBase, number: int, at: int) -> None:
        """Split a rule that rises from zero on a signed input at a new peak, giving small values their own gain."""
        rng, symmetry = self.rng, self.encoding.symmetry
        if candidates := rules_on(base, at):
            number = candidates[rng.integers(len(candidates))]
        run = base.rules[number].conditions.get(at)
        if run not in ((ZERO + 1, LAST), (0, ZERO - 1)) or len(base.rules) == self.encoding.max_rules:
            return
        share = 0.4 * 0.1 ** rng.random()
        for side in (-1, 1) if symmetry else (1 if run[0] else -1,):
            indices = ZERO + side * np.arange(1, ZERO + 1)
            inner, outer = base.peaks[at, indices[:2]]
            moved = inner + np.log10(share) / DECADES, inner - LEAST_DECADES / DECADES, outer
            base.peaks[at, indices] = np.maximum(moved, 0)
            terms = np.arange(LAST + 1)
            _renumber_terms(base, at, (terms + side * ((terms - ZERO) * side > 0)).clip(0, LAST).tolist())
        rule = base.rules[number]
        base.rules[number] = rule._replace(amounts=rule.amounts * (1 - share))
        if rng.random() < 0.7:  # otherwise small values get a dead zone
            base.rules.append(
                AdditiveRule(rule.conditions | {at: run}, rule.amounts * share * rng.uniform(0.1, 1.2))
            )


def _set_condition(base: RuleBase, number: int, at: int, run: tuple[int, int]) -> None:
    """Rules are replaced and never changed, since copies of a rule base share them."""
    rule = base.rules[number]
    base.rules[number] = rule._replace(conditions=rule.conditions | {at: run})


def _renumber_terms(base: RuleBase, at: int, new_index: list[int]) -> None:
    """Make the conditions on an input follow its peaks to their new indices. An open end stays open."""
    for number, rule in enumerate(base.rules):
        if at in rule.conditions:
            first, last = rule.conditions[at]
            _set_condition(
                base, number, at, (new_index[first] if first else 0, new_index[last] if last < LAST else LAST)
            )
