"""Anti-windup by conditional integration: an integral stops while it would push its command further into a limit.

Which command that is, and whether the integral raises or lowers it, is a property of the controller: a plant may
be reverse-acting, and its loops may be paired crosswise. So the controller is probed before it runs.
"""

from functools import cache

import numpy as np

from fuzzycore.model.steps.dispatch import python_or_compiled

# The probes: integrals of every order of magnitude, each with no error and with an error of that size and either sign.
_SIZES = np.repeat(10.0 ** np.arange(-4, 9), 3)
_ERRORS = _SIZES * np.resize([0, 1, -1], len(_SIZES))
_ROUNDING = 1e-9


@cache
def probe_inputs(reads: tuple[int, ...], errors: tuple[int, ...], integrals: tuple[int, ...]) -> np.ndarray:
    """Inputs to probe a law with, as (inputs, probes). All three arguments are indices in the feedback.

    Each loop has the same number of probes, in pairs that differ only in the sign of its integral.
    """
    if not set(integrals) & set(reads):
        return np.empty((len(reads), 0))
    values, indices = np.zeros((len(reads), len(integrals), len(_SIZES), 2)), np.array(reads)
    for loop, (error, integral) in enumerate(zip(errors, integrals, strict=True)):
        values[indices == error, loop] = _ERRORS[:, None]
        values[indices == integral, loop] = np.outer(_SIZES, [1, -1])
    return values.reshape(len(reads), -1)


@python_or_compiled
def find_actions(
    answers: np.ndarray, writes: np.ndarray, saturation: np.ndarray, actions: np.ndarray
) -> None:
    """Fill `actions` (loops, commands): 1 where the integral raises the command, -1 where it lowers it, or 0.

    The rows `writes` of `answers` hold each command's values at the probes. A loop acts on the command that it
    moves most, or with more commands than loops on all that it moves.
    """
    loops, commands = actions.shape
    for loop in range(loops):
        count, strongest = answers.shape[1] // loops, 0.0
        for command in range(commands):
            effect, span = 0.0, saturation[command, 1] - saturation[command, 0]
            for probe in range(loop * count, (loop + 1) * count, 2):
                change = (answers[writes[command], probe] - answers[writes[command], probe + 1]) / span
                if change == change:
                    effect += 1.0 if change > 1 else -1.0 if change < -1 else change
            actions[loop, command] = effect
            strongest = abs(effect) if abs(effect) > strongest else strongest
        for command in range(commands):
            effect = actions[loop, command]
            acts = abs(effect) > _ROUNDING and (commands > loops or abs(effect) > strongest - _ROUNDING)
            actions[loop, command] = (1.0 if effect > 0 else -1.0) if acts else 0.0
