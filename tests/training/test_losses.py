"""Each loss finds a known rule, and refuses what it cannot take. test_kernel.py checks values and gradients."""

import logging

import numpy as np
import polars as pl
import pytest
from made_tables import coordinator_for, ramp, searched
from outcome_tables import INPUTS, QUICK, fit_of, people
from sklearn import metrics

from fuzzycore.errors import InputError
from fuzzycore.training.losses.huber import Huber
from islands import FuzzyRegressor

NEW = people(5000, 1)


def test_poisson_loss_finds_the_rate_for_each_unit_of_exposure():
    fit, rates = fit_of("claims"), 1.5 * NEW["factor"].to_numpy()
    assert fit.predict(NEW) == pytest.approx(rates, rel=0.2)
    counts = fit.predict(NEW, exposure=NEW["years"])
    assert counts == pytest.approx(fit.predict(NEW) * NEW["years"].to_numpy())
    assert fit.predict(NEW, exposure="years").tolist() == counts.tolist()
    assert fit.predict(NEW, exposure=2) == pytest.approx(2 * fit.predict(NEW))
    assert "claims \N{MULTIPLICATION SIGN} " in str(fit.model_) and "each unit of years" in str(fit.model_)
    assert fit.expected_score_ == pytest.approx(metrics.mean_poisson_deviance(NEW["claims"], counts), rel=0.1)
    assert fit.score(NEW, NEW["claims"], exposure="years") == metrics.r2_score(NEW["claims"], counts)
    with pytest.raises(InputError, match="scoring counts needs them too"):
        fit.score(NEW, NEW["claims"])


def test_the_unit_of_exposure_changes_only_the_rate():
    table = people(300)
    yearly, other = (
        FuzzyRegressor(**QUICK).fit(table[INPUTS], table["claims"], exposure=table["years"] * unit)
        for unit in (1, 1e6)
    )
    assert yearly.predict(NEW) == pytest.approx(1e6 * other.predict(NEW), rel=0.02)
    assert yearly.expected_score_ == pytest.approx(other.expected_score_, rel=1e-3)


@pytest.mark.parametrize("unit", [1e-9, 1e30])
def test_poisson_loss_takes_amounts_in_any_unit(unit):
    table = people(500)
    fit = FuzzyRegressor(loss="poisson", **QUICK).fit(table[INPUTS], table["cost"] * unit)
    assert fit.predict(NEW) / unit == pytest.approx(200 * NEW["factor"].to_numpy(), rel=0.25)


def test_every_model_keeps_the_level_of_its_training_rows():
    table = people(500)
    counts = table["claims"].to_numpy() ** 3
    for model in FuzzyRegressor(loss="poisson", **QUICK).fit(table[INPUTS], counts).front_:
        assert model.predict(table).sum() == pytest.approx(counts.sum(), rel=0.02)
    for model in FuzzyRegressor(quantile=0.2, **QUICK).fit(table[INPUTS], table["cost"]).front_:
        assert (table["cost"] < model.predict(table)).mean() == pytest.approx(0.2, abs=0.03)


def test_gamma_loss_finds_the_factors():
    fit = fit_of("cost")
    assert fit.predict(NEW) == pytest.approx(200 * NEW["factor"].to_numpy(), rel=0.08)
    assert fit.expected_score_ == pytest.approx(
        metrics.mean_gamma_deviance(NEW["cost"], fit.predict(NEW)), rel=0.1
    )


@pytest.mark.parametrize("outlier", [50, 1e9])
def test_huber_loss_is_not_moved_by_outliers(outlier):
    table, rng = people(600), np.random.default_rng(1)
    y = 10 * ramp(table["age"].to_numpy(), 50, 75) + (table["clinic"] == "east").to_numpy()
    spoilt = y + rng.normal(0, 0.3, 600) + outlier * (rng.random(600) < 0.08)
    fit = FuzzyRegressor(loss="Huber", **QUICK).fit(table[INPUTS], spoilt)
    assert np.abs(fit.predict(table) - y).mean() < 0.12
    assert fit.model_.score.measure == "mae"


def test_hubers_error_and_cost_are_inverses():
    loss, errors = Huber(np.arange(9.0), np.ones(9)), np.geomspace(0.01, 100, 9)
    assert loss.error(loss.cost(errors)) == pytest.approx(errors)


@pytest.mark.parametrize("quantile", [0.1, 0.9])
def test_quantile_loss_leaves_its_share_below_in_each_part(quantile):
    table = people(2000)
    fit = FuzzyRegressor(quantile=quantile, **QUICK).fit(table[INPUTS], table["level"])
    below = NEW["level"].to_numpy() < fit.predict(NEW)
    for part in (NEW["noise"] < -0.5, NEW["noise"] > 0.5, NEW["age"] > 70):
        assert below[part].mean() == pytest.approx(quantile, abs=0.035)
    pinball = metrics.mean_pinball_loss(NEW["level"], fit.predict(NEW), alpha=quantile)
    assert fit.expected_score_ == pytest.approx(pinball, rel=0.1)


OUTCOMES = {
    "claims": {"exposure": "years"},
    "cost": {"loss": "gamma"},
    "time": {"event": "died"},
}


def table_of(target, rows):
    return people(rows).select(*INPUTS, *{"claims": ["years"], "time": ["died"]}.get(target, []), target)


@pytest.mark.parametrize("target", OUTCOMES)
def test_weights_groups_and_monotone_constraints_hold(target):
    table = table_of(target, 400).with_columns(
        ward=pl.int_range(400) // 8, weight=(pl.col("clinic") != "east") * 2
    )
    options = {"weights": "weight", "groups": "ward", "monotone": {"age": "increasing"}, "max_conditions": 4}
    model = searched(target, table, epochs=1, **OUTCOMES[target] | options).front()[-1]
    by_age = model.predict(pl.DataFrame({"age": np.linspace(20, 90, 50), "clinic": "east", "noise": 0.0}))
    assert (np.diff(by_age) >= 0).all() and by_age[-1] > 1.8 * by_age[0]
    assert all("east" not in variable.categories for variable in model.variables)


@pytest.mark.parametrize("target", ["claims", "time"])
def test_own_objectives_and_a_model_to_start_from(target):
    options = {"objectives": ["error", "variables"], "start_from": fit_of(target).model_, "generations": 1}
    front = searched(
        target, table_of(target, 300), epochs=1, islands=1, max_conditions=4, **OUTCOMES[target] | options
    ).front()
    assert front[-1].outcome == fit_of(target).model_.outcome
    assert front.rows[-1]["error"] < front.rows[0]["error"]


@pytest.mark.services
@pytest.mark.parametrize(("target", "unit"), [("claims", 1.5), ("time", None)])
def test_a_large_table_is_sampled_and_refined_with_its_exposures_or_events(target, unit):
    front = searched(
        target, table_of(target, 250_000), epochs=1, max_conditions=2, **OUTCOMES[target]
    ).front()
    found = front[-1].predict(NEW) * (1 / unit if unit else front[-1].baseline.at(10))
    assert found == pytest.approx(NEW["factor"].to_numpy(), rel=0.06)


def with_cell(target, column, value):
    table = table_of(target, 60).with_columns(pl.col(column).cast(pl.Series([value or 1.0]).dtype))
    # A row with no target comes first, and still counts in the row's number.
    table[0, target], table[6, column] = None, value
    return table


@pytest.mark.parametrize(
    ("target", "column", "value", "message"),
    [
        ("claims", "claims", -1.0, "The count 'claims' is -1 in row 7. "),
        ("claims", "years", 0.0, "The exposure 'years' is 0 in row 7. "),
        ("claims", "years", None, "The exposure 'years' is missing in row 7. "),
        ("cost", "cost", 0.0, "The amount 'cost' is 0 in row 7. "),
        ("time", "time", -2.5, "The time 'time' is -2.5 in row 7. "),
        ("time", "died", 2.0, "The event 'died' is 2 in row 7. "),
        ("time", "died", "lost", "The event 'died' is 'lost' in row 7. "),
    ],
)
def test_an_impossible_outcome_is_refused_by_its_row(target, column, value, message):
    with pytest.raises(InputError, match=message):
        coordinator_for(target, with_cell(target, column, value), **OUTCOMES[target])


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("cost", {"loss": "poison"}, "poisson"),
        ("cost", {"loss": "gamma", "kind": "tsk"}, "least squares"),
        ("cost", {"loss": "gamma", "method": "anfis"}, "does not take loss"),
        ("cost", {"quantile": 1}, "less than 1"),
        ("cost", {"quantile": 0.9, "loss": "huber"}, "quantile goes with quantile loss"),
        ("claims", {"exposure": "years", "loss": "gamma"}, "exposure goes with poisson loss"),
        ("claims", {"exposure": "years", "task": "classification"}, "does not take exposure"),
        ("claims", {"exposure": "yeras"}, "Did you mean 'years'"),
        ("claims", {"exposure": "claims"}, "cannot also be the target"),
        ("none", {"loss": "poisson"}, "Every count is 0"),
        ("time", {"event": "none"}, "No row has an event"),
        ("time", {"event": "died", "exposure": "years"}, "different losses"),
        ("time", {"event": "died", "kind": "mamdani"}, "not by cox loss"),
        ("time", {"event": "died", "scoring": "rmse"}, "holds times to an event"),
        ("time", {"event": "died", "lags": 1}, "Leave lags unset"),
    ],
)
def test_what_cannot_work_is_refused_before_the_search(target, options, message):
    with pytest.raises(InputError, match=message):
        coordinator_for(target, people(60).with_columns(none=0), **options)


@pytest.mark.parametrize(
    ("target", "options", "suggested"),
    [
        ("claims", {}, ["poisson"]),
        ("skewed", {}, ["gamma"]),
        ("level", {}, []),
        ("age", {}, []),
        ("skewed", {"loss": "squared"}, []),
    ],
)
def test_a_loss_is_suggested_where_the_target_plainly_calls_for_it(target, options, suggested, caplog):
    table = people(300).with_columns(skewed=pl.col("noise").exp()).select("clinic", target)
    with caplog.at_level(logging.INFO, "fuzzycore"):
        coordinator_for(target, table, **options)
    assert [loss for loss in ("poisson", "gamma") if f"--loss {loss}" in caplog.text] == suggested
