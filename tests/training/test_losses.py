"""Each loss, from the estimator through to the exports. test_kernel.py checks their values and gradients."""

import numpy as np
import polars as pl
import pytest
from made_tables import ramp

import fuzzycore
from fuzzycore.errors import InputError
from islands import FuzzyRegressor


def visits(rows, seed):
    """Counts with a mean of 1.5, which age multiplies by up to 3 and a clinic by 0.5."""
    rng = np.random.default_rng(seed)
    age, clinic = rng.uniform(20, 90, rows), rng.choice(["north", "south", "east"], rows)
    mean = 1.5 * 3 ** ramp(age, 50, 75) * 0.5 ** (clinic == "east")
    return (
        pl.DataFrame({"age": age, "clinic": clinic, "noise": rng.normal(size=rows)}),
        rng.poisson(mean),
        mean,
    )


@pytest.fixture(scope="module")
def poisson():
    X, y, _ = visits(3000, 0)
    return FuzzyRegressor(loss="Poisson", random_state=0).fit(X, pl.Series("visits", y))


def test_poisson_loss_finds_the_factors(poisson):
    X, y, mean = visits(5000, 1)
    assert poisson.predict(X) == pytest.approx(mean, rel=0.15)
    assert poisson.model_.n_conditions <= 3
    assert "visits \N{MULTIPLICATION SIGN} " in str(poisson.model_)
    deviance = np.mean(2 * (mean - y + y * np.log(np.maximum(y, 1) / mean)))
    assert poisson.model_.score.measure == "poisson_deviance"
    assert poisson.expected_score_ == pytest.approx(deviance, rel=0.1)


def test_a_model_with_a_log_link_is_stored_explained_and_exported(poisson, tmp_path):
    X, model = visits(20, 2)[0], poisson.model_
    model.save(tmp_path / "model.json")
    assert fuzzycore.load(tmp_path / "model.json") == model
    assert model.explain(X).predictions == pytest.approx(model.predict(X))
    exec(model.export("python"), exported := {})
    assert [exported["predict"](row) for row in X.to_dicts()] == pytest.approx(model.predict(X))
    with pytest.raises(InputError, match="its rules multiply"):
        model.export("fll")


@pytest.mark.parametrize(
    ("options", "shift", "message"),
    [
        ({"loss": "poison"}, 0, "poisson"),
        ({"loss": "poisson"}, -1, "counts of 0 or more"),
        ({"loss": "poisson", "kind": "tsk"}, 0, "least squares"),
        ({"loss": "poisson", "method": "anfis"}, 0, "does not take loss"),
    ],
)
def test_a_loss_that_cannot_be_used_is_refused(options, shift, message):
    X, y, _ = visits(100, 0)
    with pytest.raises(InputError, match=message):
        FuzzyRegressor(**options).fit(X, y + shift)
