"""HyFIS: a Mamdani system whose membership functions are tuned by gradient descent."""

from fuzzycore.methods.components.descent import refined
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.methods.wang_mendel import wang_mendel
from fuzzycore.model.model import Model


def hyfis(rows: TrainingSet, labels: int = 5) -> Model:
    """Wang and Mendel's rules, then descent on the terms of inputs and output. The output's are triangles."""
    return refined(rows, wang_mendel(rows, labels), 4)
