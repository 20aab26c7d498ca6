import joblib
import numpy as np
import polars as pl
import pytest
from made_tables import ramp, searched, table

from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.archipelago.messages import unpack
from islands.service.job import make_job
from islands.service.tasks.catalogue import load_task

ROWS = 400_000


@pytest.fixture(scope="module")
def large():
    """One plain rule, a second on 1 row in 5,000, a class of five rows, and rows with no target."""
    rng = np.random.default_rng(0)
    x = rng.random((5, ROWS), np.float32)
    rare = (x[2] > 0.986) & (x[3] < 0.014)
    y = np.where(
        (rng.random(ROWS) < 1 / (1 + np.exp(6 - 12 * ramp(x[0], 0.6, 0.8)))) | rare, "yes", "no"
    ).astype(object)
    y[-5:], y[:7] = "odd", None
    return pl.DataFrame({f"x{at}": x[at] for at in range(5)} | {"y": y.tolist()}), rare


def test_a_folder_of_parquet_is_searched_on_growing_samples_and_scored_on_all_rows(large, tmp_path):
    frame, rare = large
    for at, part in enumerate(frame.iter_slices(150_000)):
        part.write_parquet(tmp_path / f"part {at}.parquet")
    job = make_job({"table": str(tmp_path), "target": "y", "workers": 1, "max_conditions": 12})
    coordinator = Coordinator(job.search_options, load_task(job))
    search(coordinator)
    front, samples = coordinator.front(), [epoch.sample for epoch in coordinator.state.history]
    model, known = front[front.pick], frame.drop_nulls()
    assert samples == sorted(samples) and samples[0] == 0 < samples[-1]
    assert {unpack(state)[1].sample for state in coordinator.state.populations} == {samples[-1]}
    assert len(coordinator.task.learner.examples.truth) < ROWS / 2
    assert model.classes == ("no", "odd", "yes")
    assert model.score.training == pytest.approx(
        np.mean(model.predict(known) == known["y"].to_numpy()), abs=1e-12
    )
    assert model.score.expected == pytest.approx(model.score.training, abs=0.003)
    assert [rule.covers for rule in model.rules] == model.infer(known).covers.tolist()
    hidden = frame.filter(rare & (frame["x0"].to_numpy() < 0.6))
    assert front[-1].predict_proba(hidden)[:, 2].mean() > 0.1


def test_a_large_frame_is_refined_on_all_its_rows():
    rng = np.random.default_rng(0)
    x = rng.random(ROWS)
    frame = pl.DataFrame({"x": x, "y": 10 * ramp(x, 0.2, 0.8) + rng.normal(0, 1, ROWS)})
    # A whole chunk has no target.
    frame = frame.with_columns(y=pl.when(pl.int_range(pl.len()) < 250_000).then("y"))
    front = searched("y", frame, max_conditions=2, epochs=1).front()
    assert front[-1].score.training == pytest.approx(1, abs=0.005)


def test_a_few_columns_are_found_among_many():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 600))
    frame = pl.DataFrame(x).with_columns(y=x[:, 100:104].sum(axis=1) + rng.normal(0, 0.5, 600) > 0)
    front = searched("y", frame).front()
    used = {variable.name for variable in front[front.pick].variables}
    assert {f"column_{at}" for at in range(100, 104)} <= used and len(used) <= 6


@pytest.mark.parametrize("target", ["grade", "days"])
def test_threads_find_the_front_of_one_worker(target):
    frame = table(target, 4000)
    alone, threaded = (searched(target, frame, workers=workers, max_conditions=12) for workers in (1, None))
    (task,) = threaded.task._with_consensus.values()
    assert len({thread for _, thread in task.learner._variations}) > 1 or joblib.cpu_count() == 1
    assert alone.state.populations == threaded.state.populations
