"""Set-point profiles: the targets that they give in each sample, and the stretches in which those stand still."""

from collections.abc import Sequence

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.tasks.control.measures import Hold
from fuzzycore.tasks.control.options import Profile
from fuzzycore.tasks.control.sampling import Sampler


def draw_targets(
    profiles: Sequence[Profile], sample_time: float, samples: int, sampler: Sampler
) -> np.ndarray:
    """The targets as (samples, outputs, scenarios)."""
    targets, now = [], np.arange(samples)
    for profile in profiles:
        starts, levels = _starts(profile, sample_time), sampler.across(profile.targets)
        if profile.ramps:
            targets.append(np.transpose([np.interp(now, starts, each) for each in levels.T]))
        else:
            targets.append(levels[starts.searchsorted(now, side="right") - 1])
    return np.stack(targets, axis=1)


def holds_of(profiles: Sequence[Profile], sample_time: float, samples: int, onset: int) -> list[Hold]:
    """Where to measure step responses. A hold ends with the next change, or at the `onset` of a load.

    Under ramps, a set point is held if it is the last one, or if the next one is the same number.
    """
    holds = []
    for output, profile in enumerate(profiles):
        starts, levels = _starts(profile, sample_time).tolist(), profile.targets
        for at, (start, end) in enumerate(zip(starts, [*starts[1:], samples], strict=True)):
            stays = end == samples or (levels[at] == levels[at + 1] and levels[at][0] == levels[at][1])
            if stays or not profile.ramps:
                until = onset + 1 if start < onset < end else end
                holds.append(Hold(output, start, until, starts[at - 1] if at else None))
    return holds


def _starts(profile: Profile, sample_time: float) -> np.ndarray:
    starts = np.round(np.divide(profile.times, sample_time)).astype(np.int64)
    if not np.diff(starts).all():
        raise InputError(f"Two times of scenarios.profile fall in the same sample of {sample_time:g} s.")
    return starts
