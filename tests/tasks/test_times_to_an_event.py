"""Times to an event: the statistics against plain references, and the estimator against a known hazard."""

import json
import re
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from outcome_tables import INPUTS, QUICK, fit_of, people
from sklearn.model_selection import cross_val_score

import fuzzycore
from fuzzycore import InputError
from fuzzycore.tasks.supervised.baseline import round_times
from fuzzycore.training.survival import CONCORDANCE, breslow
from islands import FuzzySurvival

NEW = people(4000, 1)


def test_breslows_hazard_on_paper():
    truth = np.array([[1, 2.0], [0, 2], [1, 5], [1, 1]])
    times, hazards = breslow(np.array([1.0, 2, 1, 4]), truth, np.array([1.0, 1, 2, 1]))
    assert times.tolist() == [1, 2, 5]
    assert hazards == pytest.approx(np.cumsum([1 / 9, 1 / 5, 2 / 2]))


def test_concordance_counts_weighted_pairs_with_ties():
    rng = np.random.default_rng(0)
    risks, events, times, weight = rng.integers([0, 0, 0, 1], [6, 2, 8, 4], (60, 4)).T.astype(float)
    pairs = [
        (weight[a] * weight[b], (1 + np.sign(risks[a] - risks[b])) / 2)
        for a, b in permutations(range(60), 2)
        if events[a] and (times[a] < times[b] or (times[a] == times[b] and not events[b]))
    ]
    weights, agreements = np.transpose(pairs)
    found = CONCORDANCE(risks[None], np.column_stack([events, times]), weight)
    assert found == pytest.approx(np.average(agreements, weights=weights))


def test_held_out_risks_are_compared_within_their_folds():
    """The folds' models differ in their defaults, which would make a model without rules look worse than chance."""
    table = people(60)
    fit = FuzzySurvival(**QUICK).fit(table[["noise"]], {"event": np.arange(60) < 3, "time": table["time"]})
    assert fit.front_[0].score.expected == 0.5


def test_nobody_dies_before_the_first_event_where_the_time_is_an_age():
    table = people(300)
    fit = FuzzySurvival(**QUICK).fit(
        table[INPUTS], table.select(age=pl.col("time") + 70, died=pl.col("died") * 1)
    )
    assert fit.predict_survival(table, 69).min() == 1 > fit.predict_survival(table, 75).max()


def test_hazard_ratios_and_survival_are_the_true_ones():
    fit, factors, times = fit_of("time"), NEW["factor"].to_numpy(), np.array([0, 3, 7, 12])
    ratios = fit.predict(NEW) / factors
    assert ratios == pytest.approx(np.median(ratios), rel=0.3) and np.log(ratios).std() < 0.08
    errors = fit.predict_survival(NEW, times) - np.exp(-np.outer(factors, (times / 10) ** 2))
    assert np.abs(errors).max() < 0.1 and np.abs(errors).mean() < 0.015
    assert fit.expected_score_ == pytest.approx(fit.score(NEW, NEW["died", "time"]), abs=0.025)
    assert "THEN hazard \N{MULTIPLICATION SIGN} " in str(fit.model_) and fit.model_.default == (0,)


def test_a_large_hazard_ratio_is_not_drawn_towards_1():
    rng = np.random.default_rng(0)
    X = (rng.random((3000, 1)) < 0.4) * 1.0
    death, leaving = rng.exponential(size=3000) / 50 ** X[:, 0], rng.exponential(2, 3000)
    fit = FuzzySurvival(**QUICK).fit(X, {"time": np.minimum(death, leaving), "event": death < leaving})
    low, high = fit.predict(np.array([[0.0], [1.0]]))
    assert high / low == pytest.approx(50, rel=0.15)


def test_every_model_expects_as_many_events_as_there_were():
    table = people(2000)
    for model in fit_of("time").front_:
        expected = model.predict(table) @ model.baseline.at(table["time"])
        assert expected == pytest.approx(table["died"].sum(), rel=0.02)


def test_curves_follow_scikit_survivals_conventions():
    fit, rows = fit_of("time"), NEW[:3]
    curves, hazards = fit.predict_survival_function(rows), fit.predict_cumulative_hazard_function(rows)
    values = fit.predict_survival_function(rows, return_array=True)
    assert curves.shape == (3,) and values.shape == (3, len(fit.unique_times_))
    assert curves[1].x.tolist() == fit.unique_times_.tolist() and curves[1].y == pytest.approx(values[1])
    assert curves[2](4.5) == pytest.approx(fit.predict_survival(rows, 4.5)[2]) == np.exp(-hazards[2](4.5))
    assert np.exp(-fit.predict_cumulative_hazard_function(rows, return_array=True)) == pytest.approx(values)
    for time in (-1, 99, np.nan):
        with pytest.raises(InputError, match="Survival is known from time 0 to"):
            curves[0](time)


def test_a_structured_array_is_cross_validated():
    table = people(800)
    y = np.rec.fromarrays([table["died"], table["time"]], names="Status,Survival_in_days")
    assert (
        cross_val_score(FuzzySurvival(folds=1, **QUICK), table["age", "noise"].to_numpy(), y, cv=2).min()
        > 0.55
    )
    with pytest.raises(InputError, match="y needs two named fields"):
        FuzzySurvival().fit(table[INPUTS], table["time"])


def test_the_file_holds_no_patients_time(tmp_path):
    model = fit_of("time").model_
    model.save(path := tmp_path / "model.json")
    assert fuzzycore.load(path) == model
    numbers = np.array(re.findall(r"\d+\.\d+", path.read_text()), float)
    assert not np.isin(people(2000)["time"], numbers).any()
    assert all(time == round(time, 1) for time in model.baseline.times)
    damaged = json.loads(path.read_text())
    damaged["baseline"]["hazards"][1] = 99
    path.write_text(json.dumps(damaged))
    with pytest.raises(InputError, match="cannot fall"):
        fuzzycore.load(path)


@pytest.mark.parametrize(
    "times", [[0.0] * 12, [3.0] * 12, [365.0, 730, 1095] * 20, [1e-7 * 1.37**at for at in range(99)]]
)
def test_round_times_cover_any_follow_up(times):
    found = round_times(np.column_stack([np.ones(len(times)), times]))
    assert found[0] == 0 and found[-1] >= max(times) and (np.diff(found) > 0).all()
    assert len(set(times)) > 3 or set(times) <= set(found)
