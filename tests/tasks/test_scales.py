"""Neither the order of the columns nor the scale of a column or of the target decides what is found."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from fuzzycore import InputError
from islands import FuzzyClassifier, FuzzyRegressor, FuzzySubgroupMiner, tune

QUICK = {"epochs": 2, "islands": 1, "folds": 1, "max_conditions": 12, "random_state": 0}
U = np.random.default_rng(0).random((2000, 3))
TRANSFORMS = {
    "nine decades": lambda u: 10 ** (9 * u - 9),
    "dense at the top": lambda u: -(10 ** (-12 * u)),
    "heavy tails": lambda u: np.tan(np.pi * (u - 0.5)) ** 3,
    "far from zero": lambda u: 1.7e9 + 10 ** (6 * u),
    "two clusters": lambda u: u + 1000 * (u > 0.5),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_threshold_is_found_after_any_increasing_transform(transform):
    X, y = np.column_stack([TRANSFORMS[transform](U[:, 0]), U[:, 1:]]), U[:, 0] < 0.333
    assert FuzzyClassifier(**QUICK).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.99
    assert FuzzyRegressor(**QUICK).fit(X[:1000], y[:1000] * 1.0).score(X[1000:], y[1000:] * 1.0) > 0.95
    best = FuzzySubgroupMiner(random_state=0).fit(X, y).rules_.row(0, named=True)
    assert best["unusualness"] > 0.17  # of 0.22, as peaks stay where they start


@pytest.mark.parametrize("codes", [[-9999], [99999], [-9999, -8888]])
def test_no_term_slopes_towards_a_far_code(codes):
    x = np.where(U[:, 1] < 0.1, np.resize(codes, len(U)), U[:, 0])
    y = (U[:, 0] > 0.6) & (U[:, 1] >= 0.1)
    classifier = FuzzyClassifier(**QUICK).fit(x[:1000, None], y[:1000])
    assert classifier.score(x[1000:, None], y[1000:]) > 0.99
    for model in classifier.front_[1:]:
        assert all(-0.06 < term.peak < 1.06 for term in model.variables[0].terms)


def made(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [rng.normal(size=300), rng.lognormal(size=300).round(1), rng.integers(0, 6, (300, 2))]
    )
    X[rng.random(300) < 0.1, 0] = np.nan
    return X, np.nan_to_num(X[:, 0]) * (X[:, 2] > 2) + np.log1p(X[:, 1]) + rng.normal(0, 0.3, 300), rng


@pytest.mark.parametrize("seed", range(4))
def test_the_answers_are_the_same_in_any_order_and_unit_of_the_columns(seed):
    X, y, rng = made(seed)
    other = (X * 10.0 ** rng.integers(-12, 12, 4))[:, rng.permutation(4)]
    for kind, truth in ((FuzzyRegressor, y), (FuzzyClassifier, y > 1)):
        plain, changed = (kind(**QUICK).fit(each, truth).model_.infer(each).scores for each in (X, other))
        np.testing.assert_allclose(changed, plain, atol=1e-9)


def test_a_frame_gives_the_same_text_in_any_order_of_its_columns():
    X, y, _ = made(0)
    frame = pl.DataFrame(X, list("abcd"))
    assert (
        len({str(FuzzyRegressor(**QUICK).fit(frame.select(*order), y).model_) for order in ("abcd", "dbac")})
        == 1
    )


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("unit", [1e-200, 1e-13, 1e3, 1e200])
def test_the_model_is_the_same_in_any_unit_of_the_target(unit):
    X, y, _ = made(1)
    plain, scaled = (FuzzyRegressor(**QUICK).fit(X, y * each) for each in (1, unit))
    np.testing.assert_allclose(scaled.predict(X) / unit, plain.predict(X), atol=1e-9)
    assert scaled.expected_score_ / unit == pytest.approx(plain.expected_score_)


def test_a_prediction_that_is_monotone_in_a_date_never_falls():
    days = pl.DataFrame({"day": [date(2022, 1, 1) + timedelta(at) for at in range(900)]})
    y = np.arange(900) / 300 + (days["day"].dt.weekday() > 5).to_numpy()
    regressor = FuzzyRegressor(monotone={"day": "increasing"}, **QUICK).fit(days, y)
    assert all(np.diff(model.predict(days)).min() >= 0 for model in regressor.front_)
    assert np.ptp(regressor.predict(days)) > 2


def test_tuning_is_the_same_in_a_tiny_unit_and_refuses_an_absurd_one():
    X, y, _ = made(2)

    def tuned(unit):
        model = FuzzyRegressor(**QUICK).fit(X, y * unit).front_[2]
        front = tune(model, pl.DataFrame(X, model.columns).with_columns(y=(y + X[:, 3]) * unit), epochs=1)
        return front[front.pick].score.training / unit

    assert tuned(1e-13) == pytest.approx(tuned(1))
    with pytest.raises(InputError, match="Change its unit"):
        tuned(1e200)
