"""Prediction intervals hold their share of new rows, in every part of the table."""

import json

import numpy as np
import pytest
from outcome_tables import INPUTS, QUICK, fit_of, people

import fuzzycore
from fuzzycore import InputError
from islands import FuzzyRegressor

NEW = people(8000, 1)


def holds(ends, outcomes):
    return (ends[:, 0] <= outcomes.to_numpy()) & (outcomes.to_numpy() <= ends[:, 1])


@pytest.mark.parametrize("target", ["level", "cost", "claims"])
def test_intervals_hold_their_share_in_each_third_and_are_nested(target):
    fit, exposure = fit_of(target), "years" if target == "claims" else None
    thirds = np.array_split(fit.predict(NEW, exposure).argsort(), 3)
    half, usual, wide = (fit.predict_interval(NEW, share, exposure) for share in (0.5, None, 0.99))
    for ends, share in ((half, 0.5), (usual, 0.9), (wide, 0.99)):
        assert holds(ends, NEW[target]).mean() == pytest.approx(
            share, abs=0.08 * np.sqrt(share * (1 - share))
        )
    assert min(holds(usual, NEW[target])[rows].mean() for rows in thirds) > 0.85
    assert (np.diff(np.c_[wide[:, 0], usual[:, 0], half, usual[:, 1], wide[:, 1]]) >= 0).all()
    assert (wide.min() >= 0) == (target != "level")


def test_intervals_widen_by_a_column_that_no_rule_tests():
    fit, calm, wild = fit_of("level"), (NEW["noise"] < -1).to_numpy(), (NEW["noise"] > 1).to_numpy()
    assert "noise" not in [variable.name for variable in fit.model_.variables]
    ends = fit.predict_interval(NEW)
    assert np.ptp(ends[wild], axis=1).mean() / np.ptp(ends[calm], axis=1).mean() == pytest.approx(4, rel=0.25)
    assert holds(ends, NEW["level"])[wild].mean() == pytest.approx(0.9, abs=0.04)


def test_errors_in_proportion_to_the_prediction_need_no_rules_for_their_spread():
    assert fit_of("cost").model_.intervals.spread is None


def test_rare_counts_leave_room_for_the_rows_that_expect_a_few():
    table, rng = people(2000), np.random.default_rng(0)
    years = np.where(np.arange(2000) < 40, 3, 0.01)
    fit = FuzzyRegressor(**QUICK).fit(table[INPUTS], rng.poisson(years), exposure=years)
    counts = NEW.select(claims=rng.poisson(3, len(NEW)))["claims"]
    assert holds(fit.predict_interval(NEW, exposure=3), counts).mean() > 0.8


def test_weights_count_in_the_share():
    table = people(1000)
    weight = np.where(table["noise"] > 0.5, 1, 1e-6)
    fit = FuzzyRegressor(**QUICK).fit(table["age", "clinic"], table["level"], weight)
    wild = NEW.filter(NEW["noise"] > 0.5)
    assert holds(fit.predict_interval(wild), wild["level"]).mean() == pytest.approx(0.9, abs=0.04)


def test_a_type_2_model_keeps_its_own_interval_unless_a_coverage_is_given():
    table = people(400)
    fit = FuzzyRegressor(kind="type2", folds=1, generations=1, **QUICK).fit(table[INPUTS], table["level"])
    assert fit.predict_interval(NEW).mean(axis=1) == pytest.approx(fit.predict(NEW))
    assert holds(fit.predict_interval(NEW, 0.9), NEW["level"]).mean() == pytest.approx(0.9, abs=0.08)


def test_intervals_are_stored_and_an_edit_drops_them(tmp_path):
    model = fit_of("level").model_
    model.save(path := tmp_path / "model.json")
    assert fuzzycore.load(path) == model
    path.write_text(json.dumps(json.loads(path.read_text()) | {"default": [5]}))
    with pytest.raises(InputError, match="holds no record"):
        fuzzycore.load(path).predict_interval(NEW)


@pytest.mark.parametrize(
    ("coverage", "message"),
    [(90, "between 0 and 1"), (0, "between 0 and 1"), ("0.9", "between 0 and 1"), (0.9999, "up to 0.999")],
)
def test_a_coverage_that_cannot_be_kept_is_refused(coverage, message):
    with pytest.raises(InputError, match=message):
        fit_of("level").predict_interval(NEW, coverage)
