"""Any vector within the bounds is a model whose words keep their meaning."""

from functools import cache
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_tables import coordinator_for, searched, table

from fuzzycore.hyperparameters import OUTER_QUANTILES, PEAK_REACH
from fuzzycore.tasks.task import Members, Stage
from islands.archipelago.messages import pack, unpack


@cache
def task_for(target):
    return coordinator_for(target, max_conditions=9, max_rules=4).task


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["ill", "grade", "days"]), st.integers(0, 2**32), st.floats(0, 0.9))
def test_any_vector_within_the_bounds_is_a_readable_model(target, seed, at_bounds):
    task, rng = task_for(target), np.random.default_rng(seed)
    lower, upper = task.bounds()
    genome = np.where(
        rng.random(len(lower)) < at_bounds,
        rng.choice([0, 1]) * (upper - lower) + lower,
        rng.uniform(lower, upper),
    )
    scored = task.score(genome[None], Stage())
    model, inputs = task.learner.form.model(scored.genomes[0], 0.3), table(target)
    assert np.isfinite(scored.objectives).all()
    assert (lower <= scored.genomes[0]).all() and (scored.genomes[0] <= upper).all()
    assert model.n_conditions == scored.objectives[0, 1] <= 9
    assert model.n_rules <= 4 and all(rule.n_conditions <= 3 for rule in model.rules)
    for variable in model.variables:
        values, peaks = inputs[variable.column].to_numpy(), [term.peak for term in variable.terms]
        assert all(a < b for a, b in pairwise(peaks))
        for peak, claimed in zip(peaks, np.linspace(*OUTER_QUANTILES, len(peaks)), strict=True):
            assert np.nanmin(values) <= peak <= np.nanmax(values)
            assert abs(np.mean(values[~np.isnan(values)] <= peak) - claimed) < PEAK_REACH + 0.02


def test_rules_in_another_order_are_a_duplicate():
    from fuzzycore.encoding.layout import split

    task = task_for("grade")
    genome = task.start(8, Stage(), np.random.default_rng(0)).genomes[-1]
    swapped = genome.copy()
    rules = split(task.learner.space, swapped)[1]
    rules[:] = rules[::-1].copy()
    first, second = task.identify(task.score(np.array([genome, swapped]), Stage()).genomes)
    assert first == second != task.identify(task.score(np.zeros((1, len(genome))), Stage()).genomes)[0]


def test_a_genome_survives_msgpack_and_pygmo():
    import pygmo

    members = Members(np.array([[0.1, 2.5, 7], [0, 0, 2.0**45 - 1]]), np.array([[1.0, 2], [3, 4]]))
    again, stage = unpack(pack(members, Stage(2, 1)))
    assert stage == Stage(2, 1) and all(map(np.array_equal, again, members))
    population = pygmo.population(pygmo.dtlz(2, 3, 2))
    population.push_back(members.genomes[0], members.objectives[0])
    assert population.get_x().tolist() == [[0.1, 2.5, 7]]


def test_the_granularity_of_each_variable_is_learned():
    rng = np.random.default_rng(0)
    line, wave = rng.uniform(0, 1, (2, 1500))
    frame = pl.DataFrame(
        {"line": line, "wave": wave, "y": 2 * line + np.sin(4 * np.pi * wave) + rng.normal(0, 0.1, 1500)}
    )
    front = searched("y", frame, epochs=6).front()
    terms = {variable.name: len(variable.terms) for variable in front[front.pick].variables}
    assert terms["wave"] >= 3 and terms["line"] <= 2


@pytest.mark.parametrize(
    "values",
    [[0] * 95 + [1, 2, 3, 50, 1e7], [1e-9, 2e-9] * 50, [2.0**53, 2.0**53 + 4, 2.0**53 + 64, 2.0**53] * 25],
)
def test_awkward_columns_give_sound_models(values):
    frame = pl.DataFrame({"x": np.array(values, float), "y": np.array(values) > min(values)})
    front = searched("y", frame).front()
    assert front[-1].n_rules and front[-1].score.training >= 0.95
