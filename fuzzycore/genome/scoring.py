"""The scores that genomes give to rows, without decoding them."""

import numpy as np

from fuzzycore.compilation import entry
from fuzzycore.genome.layout import Space, genes_of
from fuzzycore.genome.wiring import wire
from fuzzycore.kernel.forward import forward
from fuzzycore.kernel.rows import BLOCK, Rows


@entry
def _fill_scores(space: Space, rows: Rows, genome: np.ndarray, scores: np.ndarray) -> None:
    network = wire(space, genes_of(space, genome)).network
    for block in range(len(rows.values)):
        forward(network, rows, block)
        for output in range(space.outputs):
            for row in range(BLOCK):
                scores[len(scores) - space.outputs + output, block, row] = network.scores[output, row]


def scores_of(space: Space, rows: Rows, genome: np.ndarray) -> np.ndarray:
    """(outputs, rows) with the padding, as a model gives them: of two classes, the first scores 0."""
    scores = np.zeros((max(space.outputs, 1 + space.classify), len(rows.values), BLOCK), np.float32)
    _fill_scores(space, rows, genome, scores)
    return scores.reshape(len(scores), -1)
