"""The anti-windup table that an exported controller carries."""

import numpy as np

from fuzzycore.model.model import Model
from fuzzycore.tasks.control.loop import loop_indices
from fuzzycore.tasks.control.record import LoopRecord
from fuzzycore.tasks.control.windup import find_actions, probe_inputs


def integral_actions(model: Model, loop: LoopRecord) -> list[list[int]]:
    """How each integral moves each command, from the same probes as in the simulation."""
    reads = tuple(map(loop.feedback.index, model.plan.columns))
    probes = probe_inputs(reads, *loop_indices(len(loop.signals), loop.tracked))
    actions = np.zeros((loop.tracked, len(model.targets)))
    if probes.size:
        answers = model.plan.infer(probes.T, np.arange(len(reads)), False).scores
        find_actions(answers, np.arange(len(answers)), np.array(loop.saturation), actions)
    return actions.astype(int).tolist()
