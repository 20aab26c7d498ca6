"""Each algorithm's survival rule, on points whose survivors were worked out on paper."""

import numpy as np
import pytest

from fuzzycore.naming import resolve
from islands.algorithms.evolution import Strategy
from islands.algorithms.names import ALGORITHMS

# A to E are the front, from left to right. B, C and D dominate F, and F dominates G.
# They are listed in no useful order, so that a rule which keeps the first few fails.
POINTS = {
    "G": (0.9, 0.9),
    "B": (0.1, 0.6),
    "F": (0.7, 0.7),
    "E": (1.0, 0.0),
    "D": (0.6, 0.2),
    "A": (0.0, 1.0),
    "C": (0.2, 0.5),
}
AXES_AND_DIAGONAL = [(0, 1), (0.5, 0.5), (1, 0)]


def survivors(algorithm, size, directions=AXES_AND_DIAGONAL, seed=0, **further_points):
    """The survivors' names, in the order that the rule gives them."""
    points, strategy = POINTS | further_points, resolve(ALGORITHMS[algorithm])()
    strategy.directions = np.array(directions, float)
    chosen = strategy.survive(np.array(list(points.values())), size, np.random.default_rng(seed))
    return "".join(list(points)[at] for at in chosen)


def test_every_strategy_is_tested_here():
    makers = {name: resolve(place) for name, place in ALGORITHMS.items()}
    strategies = {
        name for name, maker in makers.items() if isinstance(maker, type) and issubclass(maker, Strategy)
    }
    assert strategies == {"nsga2", "spea2", "spea2-acc", "moead", "nsga3", "mpaes", "immune"}


def test_nsga2_orders_by_rank_and_then_by_crowding_distance():
    """The distances are infinite for A and E, 0.8 + 0.5 for D, 0.5 + 0.4 for C and 0.2 + 0.5 for B."""
    assert survivors("nsga2", 7) in ("AEDCBFG", "EADCBFG")
    assert set(survivors("nsga2", 3)) == set("ADE")


@pytest.mark.parametrize("algorithm", ["spea2", "spea2-acc"])
def test_spea2_truncates_the_closest_pair(algorithm):
    """Of B and C, B has the nearer next neighbour (0.41 against 0.5). Of D and E, D has (0.5 against 0.94)."""
    assert set(survivors(algorithm, 4)) == set("ACDE")
    assert set(survivors(algorithm, 3)) == set("ACE")


@pytest.mark.parametrize("algorithm", ["spea2", "spea2-acc"])
def test_spea2_fills_up_by_the_strength_of_dominators(algorithm):
    """B, C and D each dominate two members and F one, so the raw fitness is 6 for F and 7 for G."""
    assert survivors(algorithm, 7)[5:] == "FG"
    assert set(survivors(algorithm, 6)) == set("ABCDEF")


def test_moead_gives_each_subproblem_its_least_tchebycheff_value():
    """The value is max(f1 / w1, f2 / w2).

    At (0.5, 0.5) it is 1.0 for C, and 1.2 for B and D. At (0.15, 0.85) it is 0.71 for B and 1.18 for A.
    At (0.8, 0.2) it is 1.0 for D and 1.25 for E.
    """
    assert set(survivors("moead", 3)) == set("ACE")
    assert set(survivors("moead", 2, [(0.15, 0.85), (0.8, 0.2)])) == set("BD")


def test_moead_gives_a_member_to_one_subproblem_only():
    """After C, B and D tie at 1.2, and B has the smaller sum."""
    assert survivors("moead", 2, [(0.5, 0.5), (0.5, 0.5)]) == "CB"


def test_nsga3_fills_every_niche_before_any_gets_a_second_member():
    """A and B are nearest to the first direction, C to the second, and D and E to the third. A and E lie on theirs."""
    directions = [(0, 1), (0.3, 0.7), (1, 0)]
    assert set(survivors("nsga3", 3, directions)) == set("ACE")
    # B is 0.1 from its direction, and D is 0.2 from its own.
    assert survivors("nsga3", 7, directions)[3:] == "BDFG"


def test_nsga3_puts_rank_before_niche():
    """Only F and G belong to the diagonal."""
    assert set(survivors("nsga3", 5)) == set("ABCDE")


def test_mpaes_keeps_no_dominated_member():
    assert set(survivors("mpaes", 7)) == set("ABCDE")


def test_mpaes_drops_one_of_the_most_crowded_cell():
    """On a grid of eighths, only B and b share a cell."""
    found = {frozenset(survivors("mpaes", 5, seed=seed, b=(0.11, 0.55))) for seed in range(20)}
    assert found == {frozenset("ABCDE"), frozenset("AbCDE")}


def test_immune_selects_by_rank_and_then_the_most_isolated():
    """It starts at A, from which E is furthest. Then C is 0.54 from the nearer of them, D 0.45 and B 0.41."""
    assert survivors("immune", 3) == "AEC"
    assert survivors("immune", 7) == "AECDBFG"


def test_immune_suppresses_a_member_even_when_there_is_space_for_it():
    """c is 0.55 from A and so goes before C, which is 0.014 from it. The threshold is 0.2 / 8."""
    assert survivors("immune", 8, c=(0.21, 0.49)) == "AEcDBFG"
