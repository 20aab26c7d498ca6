import numpy as np
import pytest

from fuzzycore.tasks.task import Members, Stage
from islands.archipelago.archive import non_dominated
from islands.archipelago.messages import pack


def packed(*objectives):
    scores = np.array(objectives, float).reshape(-1, 2)
    return pack(Members(scores * 10, scores), Stage())


def test_only_the_non_dominated_contend_and_of_equals_the_earliest():
    found = non_dominated(
        {2: packed(), 4: packed((1, 5), (4, 4)), 5: packed((9, 9)), 7: packed((1, 5), (3, 3))}
    )
    assert found.origins.tolist() == [4, 7]
    assert found.members.genomes.tolist() == [[10, 50], [30, 30]]


@pytest.mark.parametrize("islands", [1, 3])
def test_an_epoch_may_find_nothing(islands):
    assert non_dominated(dict.fromkeys(range(islands), packed())).members.genomes.shape == (0, 2)
