import numpy as np
import pytest

from fuzzycore.data.partitions import even_terms, rounding_steps, signed_names
from fuzzycore.model.degrees import term_degrees
from fuzzycore.model.variable import Variable


@pytest.mark.parametrize("shape", ["partition", "triangle", "gaussian"])
def test_even_terms_peak_at_even_steps_and_cross_at_one_half(shape):
    terms = even_terms(Variable("x", "x", span=(10, 30)), 3, shape, 0.001)
    degrees = term_degrees(Variable("x", "x", terms=terms), np.array([10.0, 15, 20, 30]))
    assert [term.name for term in terms] == ["low", "medium", "high"]
    assert degrees[:, [0, 2, 3]].diagonal().tolist() == [1, 1, 1]
    assert degrees[:2, 1] == pytest.approx(0.5, abs=1e-3)


def test_a_peak_is_rounded_by_its_nearer_neighbour():
    assert rounding_steps([0, 1, 11, 111], 0.5) == [0.5, 0.5, 5, 50]


def test_signed_names_say_a_size_only_where_a_side_has_several_terms():
    assert signed_names(2, 1) == ("negative large", "negative small", "zero", "positive")
