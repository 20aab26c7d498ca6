import numpy as np
import pytest
import sample_models as samples
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzycore.model.summary import LEAST_ROWS, Bins
from fuzzycore.statistics.drift import make_bins, stability_index


def test_the_stability_index_is_the_usual_one():
    expected = (0.25 - 0.5) * np.log(0.25 / 0.5) + (0.75 - 0.5) * np.log(0.75 / 0.5)
    assert stability_index(Bins("x", (50, 50), (1.0,)), np.array([10, 30, 0])) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "column"),
    [
        ({"x": lambda x: x + 3}, "x"),
        ({"x": lambda x: np.where(np.arange(len(x)) % 3, x, np.nan)}, "x"),
        ({"colour": lambda colour: np.where(colour == "red", "mauve", colour)}, "colour"),
    ],
)
def test_a_shift_shows_in_its_own_column_and_in_the_score(change, column):
    rng, model = np.random.default_rng(0), samples.mixed()
    then, now = (
        {"x": rng.uniform(0, 10, 2000), "colour": rng.choice(samples.COLOUR.categories, 2000)} for _ in "ab"
    )
    found = model.evaluate(now, reference=then)
    assert max(*found["drift"].values(), found["score_drift"]) < 0.03 and "measures" not in found
    found = model.evaluate(
        now | {name: changed(now[name]) for name, changed in change.items()}, reference=then
    )
    assert found["shifts"] == {"x": "stable", "colour": "stable", column: "large shift"}
    assert found["score_shift"] != "stable"


def test_a_few_rows_are_no_shift_by_their_chance_alone():
    model = samples.additive()
    rows = samples.rows_for(model, 3000)
    found = model.evaluate(rows[:600], by=[f"group {at // 20}" for at in range(600)], reference=rows[600:])
    groups = found["groups"].values()
    assert np.median([group["drift"]["x"] for group in groups]) > 0.25
    assert sum(group["shifts"]["x"] != "stable" for group in groups) <= 1


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.integers(1, 300), st.floats(0, 0.99), st.integers(-8, 8))
def test_bins_tell_no_rows_value(count, share_of_zeros, power):
    rng = np.random.default_rng(count)
    values = rng.lognormal(size=count) * 10.0**power * (rng.random(count) > share_of_zeros)
    bins = make_bins(samples.X, values)
    assert not np.isin(bins.edges, values).any() and sum(bins.counts) == count
    assert not bins.edges or min(bins.counts) >= LEAST_ROWS


@pytest.mark.parametrize("rare", [0, 1])
def test_a_rare_value_of_two_has_a_bin_and_a_rare_category_no_name(rare):
    assert sorted(make_bins(samples.X, np.where(np.arange(1000) < 30, rare, 1.0 - rare)).counts) == [30, 970]
    bins = make_bins(samples.COLOUR, np.repeat([0.0, 1.0, 2.0], [20, 4, 5]))
    assert (bins.categories, bins.counts) == (("red", "blue"), (20, 5, 4))
