"""Learned controllers from a checkpoint of format version 1, which had an encoding of its own for them."""

import numpy as np

from fuzzycore.encoding.layout import KNOTS
from fuzzycore.tasks.control.genes import from_signed_log
from fuzzycore.tasks.control.learning.encoding import AdditiveRule, ControllerEncoding, RuleBase
from fuzzycore.tasks.control.learning.mutation import steepen
from fuzzycore.tasks.control.learning.peaks import DECADES, INNERMOST, LAST, LEAST_DECADES, ZERO


def from_version_1(encoding: ControllerEncoding, genome: np.ndarray) -> RuleBase:
    """Every gene ran from 0 to 1.

    They were the defaults, each input's peaks, each rule's amounts, whether each rule is on, each rule's first and last
    term on every input, and the filter. A signed peak was exactly logarithmic in its gene, and is now linear in pieces.
    """
    inputs, commands, slots = len(encoding.signed), encoding.commands, encoding.max_rules
    sizes = commands, inputs * (LAST + 1), slots * commands, slots, slots * inputs * 2
    defaults, peaks, amounts, on, runs, rest = np.split(genome, np.cumsum(sizes))
    terms = (runs * LAST + 0.5).astype(np.int64).reshape(slots, inputs, 2).tolist()
    rules = [
        AdditiveRule({at: (first, last) for at, (first, last) in enumerate(terms[slot])}, own)
        for slot, own in enumerate(_amounts_of(amounts).reshape(slots, commands))
        if on[slot] > 0.5
    ]
    peaks = peaks.reshape(inputs, LAST + 1)
    sides = np.sort([peaks[:, :ZERO], peaks[:, ZERO + 1 :]])
    below, above = encoding.ranges[:, 1:] * 10 ** (
        INNERMOST + DECADES * sides + LEAST_DECADES * np.arange(ZERO)
    )
    values = np.column_stack([-below[:, ::-1], np.zeros(inputs), above])
    ranks = [
        np.interp(*each, np.linspace(0, 1, KNOTS)) for each in zip(values, encoding.space.knots, strict=True)
    ]
    positions = np.where(encoding.signed[:, None], encoding.positions(np.array(ranks)), np.sort(peaks))
    base = RuleBase(rules, _amounts_of(defaults), positions, float(rest[0]))
    steepen(encoding, base)
    return base


def _amounts_of(genes: np.ndarray) -> np.ndarray:
    return 8 * from_signed_log(genes, 6.0)
