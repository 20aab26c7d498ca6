"""Tuned controllers from a checkpoint of format version 1, in today's encoding. All its genes ran from 0 to 1."""

import numpy as np

from fuzzycore.encoding.term_tuning.parameters import parameter_roles
from fuzzycore.tasks.control.tuning.tuner import ScaleTuner

# A breakpoint moved up to 0.45 of the way to its neighbour, where it now moves up to 0.49.
_SHARE_OF_RANGE = 0.45 / 0.49


def from_version_1(tuner: ScaleTuner, genomes: np.ndarray) -> np.ndarray:
    """Each variable had a gene for its gain, one for its widths, and one for each different breakpoint.

    With symmetry, the breakpoints at x and -x shared a gene. Inputs that no rule uses had genes too.
    """
    model, given, stored = tuner.original, tuner.parameters.given, 2 * genomes - 1
    inputs = {each.name: each for each in (*model.inputs, *model.variables)}
    points, first = np.zeros((len(genomes), len(tuner.lower))), 0
    for name in dict.fromkeys([*inputs, *model.targets]):
        if name in tuner.locations:
            values = given[tuner.locations[name]].tolist()
        else:
            terms = [each for term in inputs[name].terms for each in (term, term.lower) if each]
            roles = (
                pair for term in terms for pair in zip(term.parameters, parameter_roles(term), strict=True)
            )
            values = [*(inputs[name].span or ()), *(value for value, role in roles if role == "location")]
        is_mirrored = tuner.symmetric and name in tuner.scalable
        breakpoints = np.unique(np.abs(values) if is_mirrored else values).tolist() or [0.0]
        for offset, genes in enumerate((tuner.gain_genes, tuner.width_genes)):
            if name in genes:
                points[:, genes[name]] = stored[:, first + offset]
        for gene, shift in enumerate(tuner.shifts):
            if shift.indices[0] in tuner.locations.get(name, ()):
                sign = np.sign(given[shift.indices[0]]) if is_mirrored else 1
                shares = sign * stored[:, first + 2 + breakpoints.index(sign * given[shift.indices[0]])]
                points[:, gene] = (
                    _SHARE_OF_RANGE * shares * np.where(shares < 0, -tuner.lower[gene], tuner.upper[gene])
                )
        first += 2 + len(breakpoints)
    return points
