import itertools
import math
import pickle

import numba
import numpy as np
import polars as pl
import pytest
from sample_models import LEARNED, additive, mamdani, mixed, scatter, singleton, tsk, type2, vote, winner

from fuzzycore import InputError
from fuzzycore.model.combination import make_plan
from fuzzycore.model.inference import run

ROW = np.array([[4.0, 2.5]])  # the three premises fire 0.2, 0.8 * 0.75 and 0.8 * 0.25
ROWS = np.random.default_rng(0).uniform((-1, -1), (11, 5), (600, 2))


@pytest.mark.parametrize(
    ("make", "kind", "conditions", "expected"),
    [
        (additive, "additive", 5, 1 - 2 * 0.2 + 4.5 * 0.6 + 1.25 * 0.2),
        (singleton, "singleton", 5, 0.2 * 1 + 0.6 * 8 + 0.2 * 3),
        (tsk, "tsk", 8, (0.2 * 2.25 + 0.6 * 12 + 0.2 * 3 + 0.1 * 5) / 1.1),
        (
            scatter,
            "singleton",
            4,
            (math.exp(-6.5) + 9 * math.exp(-1.25)) / (math.exp(-6.5) + math.exp(-1.25)),
        ),
    ],
)
def test_regressors_give_the_values_worked_out_on_paper(make, kind, conditions, expected):
    model = make()
    assert (model.kind, model.n_conditions) == (kind, conditions)
    assert model.predict(ROW) == pytest.approx([expected])


def test_classes_add_their_votes_or_take_their_strongest_rule():
    shares = np.exp([0.28, 0.25, 0.58])
    assert vote().predict_proba(ROW)[0] == pytest.approx(shares / shares.sum())
    assert winner().predict_proba(ROW)[0] == pytest.approx(np.array([0.18, 0.01, 0.48]) / 0.67)
    assert winner().predict(ROW) == ["scrap"]


@pytest.mark.parametrize("make", [vote, winner])
def test_a_row_that_no_rule_covers_has_probabilities_that_agree_with_its_class(make):
    uncovered = np.array([[10.0, 0.0]])
    shares = make().predict_proba(uncovered)[0]
    assert shares.sum() == pytest.approx(1)
    assert make().classes[shares.argmax()] == make().predict(uncovered)[0] == "mend"


def test_categories_missing_values_and_unseen_categories():
    frame = pl.DataFrame({"x": [0.0, 7.5, None, 0.0], "colour": ["green", None, "blue", "pink"]})
    assert mixed().predict(frame).tolist() == [1.0, 2.5, 13.5, 1.5]


def test_mamdani_agrees_with_a_plain_centroid():
    grid = (np.arange(1000) + 0.5) / 100
    cuts = [
        np.minimum(np.interp(grid, corners, (0, 1, 0)), strength)
        for corners, strength in (((0, 2, 4), 0.2), ((6, 8, 10), 0.75), ((2, 5, 8), 0.25))
    ]
    assert mamdani().predict(ROW) == pytest.approx([np.average(grid, weights=np.max(cuts, axis=0))])


def test_type_reduction_finds_the_extremes_over_every_choice_of_strengths():
    model, rows = type2(), ROWS[:100]
    bounds, found = model.infer_bounds(rows, np.arange(2))[1:], model.predict_interval(rows)
    for row in range(len(rows)):
        choices = itertools.product(*bounds[:, :, row])
        averages = [np.average((1, 8, 3), weights=each) for each in choices if sum(each)]
        assert found[row] == pytest.approx([min(averages), max(averages)])
    assert model.predict(rows) == pytest.approx(found.mean(axis=1))
    assert model.infer_bounds(ROW, np.arange(2))[2, :, 0] == pytest.approx([0.8 * 2 / 3 * 0.75, 5 / 6 * 0.75])
    with pytest.raises(InputError, match="type-2"):
        singleton().predict_interval(rows)


@pytest.mark.parametrize("make", LEARNED)
def test_a_row_alone_scores_as_it_does_in_a_batch_or_a_frame(make):
    model = make()
    scores = model.infer(ROWS).scores
    assert np.isfinite(scores).all()
    assert all((model.infer(ROWS[[row]]).scores[:, 0] == scores[:, row]).all() for row in range(0, 600, 17))
    assert (model.infer(pl.DataFrame({"z": ROWS[:, 1], "x": ROWS[:, 0]})).scores == scores).all()
    assert (pickle.loads(pickle.dumps(model)).infer(ROWS).scores == scores).all()
    assert model.predict(ROWS[:0]).shape == (0,)


def test_an_infinite_value_is_refused():
    with pytest.raises(InputError, match="'z' holds an infinite value"):
        additive().predict(np.array([[1.0, np.inf]]))


def test_a_model_compiles_only_the_steps_that_it_needs():
    tiers = [sum(map(bool, make().plan.program[-3:])) for make in (additive, vote, tsk, type2, mamdani)]
    assert tiers == [0, 0, 1, 1, 2]


def test_a_compiled_loop_runs_one_row_with_other_parameters():
    @numba.njit
    def one_row(program, registers, scratch, output, x, z):
        registers[0, 0], registers[1, 0] = x, z
        run(program, registers, scratch, 1)
        return registers[output, 0]

    plan = make_plan(singleton(), tunable=True)
    numbers = plan.program.numbers.copy()
    numbers[plan.places["conclusion", 1, "y"]] = 10
    numbers[plan.places["weight", 0]] = 0.5
    numbers[plan.places["term", "z", "high"]][:2] = (2, 3)
    found = one_row(plan.with_numbers(numbers).program, *plan.room(), plan.outputs[0], *ROW[0])
    assert found == pytest.approx((0.1 * 1 + 0.4 * 10 + 0.2 * 3) / 0.7)


def test_a_tunable_mamdani_plan_takes_other_words_and_other_sets():
    plan = make_plan(mamdani(), tunable=True)
    numbers = plan.program.numbers.copy()
    for rule in range(3):
        numbers[plan.places["conclusion", rule, "y"]] = 1
    numbers[plan.places["term", "y", "B"]] = (3, 4, 4, 5)
    assert plan.with_numbers(numbers).infer(ROW, np.arange(2)).scores[0] == pytest.approx([4])
