import numpy as np
import pytest
from scipy import stats

from islands.service.studies.diagram import groups
from islands.service.studies.ranking import friedman, vargha_delaney


@pytest.mark.parametrize("seed", range(5))
def test_friedmans_test_agrees_with_scipys_and_the_critical_difference_with_holms_verdicts(seed):
    rng = np.random.default_rng(seed)
    losses = rng.integers(0, 4, (15, 6)) + np.arange(6) // 2
    ranking = friedman(losses)
    assert (ranking.chi_squared, ranking.p) == pytest.approx(tuple(stats.friedmanchisquare(*losses.T)))
    verdicts = [p <= 0.05 for p in ranking.pairs.values()]
    gaps = [ranking.mean_ranks[b] - ranking.mean_ranks[a] for a, b in ranking.pairs]
    assert verdicts == [gap >= ranking.critical_difference for gap in gaps]
    assert any(verdicts) and not all(verdicts)


def test_values_worked_out_on_paper():
    """Eight problems agree on the order of three methods. The error of a difference is 0.5, so z is 2, 4 and 2."""
    ranking = friedman(np.tile([0.1, 0.2, 0.3], (8, 1)))
    assert (ranking.mean_ranks.tolist(), ranking.chi_squared, ranking.kendalls_w) == ([1, 2, 3], 16, 1)
    assert ranking.pairs == pytest.approx({(0, 1): 0.0910, (0, 2): 0.000190, (1, 2): 0.0910}, rel=1e-3)
    assert vargha_delaney(np.array([1, 2]), np.array([2, 3, 0])) == pytest.approx(3.5 / 6)


def test_methods_that_always_tie_do_not_differ():
    assert friedman(np.ones((4, 2))).p == 1


def test_a_bar_joins_each_longest_run_of_methods_that_do_not_differ():
    assert groups(np.array([1, 1.5, 1.9, 2.8, 5]), 1.0) == [(0, 2), (2, 3)]
