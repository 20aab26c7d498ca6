"""What users stored with a release opens whole in this one. make.py wrote the folders beside this file."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import fuzzycore
from fuzzycore.decision.preferences import excess
from fuzzycore.tasks.task import Stage
from islands import RunFolder, resume_run
from islands.archipelago.plan import Plan
from islands.cli import app
from islands.service.runs.checkpoints import Checkpoints
from islands.service.runs.migration import from_version_1
from islands.service.runs.monitoring import Monitoring
from islands.service.tasks.catalogue import load_task

HERE = Path(__file__).parent


def each(pattern):
    paths = sorted(HERE.glob(pattern))
    assert paths
    return pytest.mark.parametrize("stored", paths, ids=lambda path: f"{path.parents[1].name}-{path.stem}")


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def released_predictions(stored):
    """The table of new rows, and what the release printed for it, by the model's number."""
    release = stored.parents[1]
    printed = pl.read_csv(release / "predictions" / stored.parent.name / f"{stored.stem}.csv")
    table = release / "new" / printed["table"][0]
    return table, {number: rows.drop("table", "model") for (number,), rows in printed.group_by("model")}


def assert_command_predicts(expected, source, table):
    printed = pl.read_csv(io.StringIO(command("predict", source, table)))
    assert_frame_equal(printed.select(expected.columns), expected, rel_tol=1e-9, abs_tol=1e-12)


def assert_model_predicts(expected, model, table):
    rows = pl.read_csv(table)
    if model.classes:
        assert model.predict(rows).tolist() == expected[:, 0].to_list()
        np.testing.assert_allclose(model.predict_proba(rows), expected[:, 1:], rtol=1e-9, atol=1e-12)
    else:
        np.testing.assert_allclose(model.predict(rows), expected[:, 0], rtol=1e-9, atol=1e-12)


@each("*/models/*.json")
def test_a_model_predicts_as_it_did_and_loses_nothing_when_saved_again(stored, tmp_path):
    table, predictions = released_predictions(stored)
    model, written = fuzzycore.load(stored), json.loads(stored.read_bytes())
    assert model.n_rules == len(written["rules"])
    assert model.columns == tuple(written["columns"])
    if score := written.get("score"):
        assert (model.score.expected, model.score.training) == (score["expected"], score["training"])
    model.save(again := tmp_path / "again.json")
    assert fuzzycore.load(again) == model
    for source in (stored, again):
        assert_command_predicts(predictions[None], source, table)


@each("*/runs/*")
def test_a_run_opens_whole_and_its_models_predict_as_they_did(stored):
    folder, written = RunFolder(stored), pl.read_csv(stored / "front.csv")
    front, job = folder.front(), json.loads((stored / "job.json").read_bytes())
    assert list(front.rows) == written.drop("model", "pick").to_dicts()
    assert front.pick == written["pick"].arg_max()
    assert folder.job().task == job["job"]["task"]
    # Costs then stood for class weights, which a job now has to ask for.
    assert folder.given_job().model_fields_set == {
        *job["given"],
        *["class_weight"] * ("costs" in job["given"]),
    }
    assert folder.metrics()["epochs"] == json.loads((stored / "metrics.json").read_bytes())["epochs"]
    assert command("show", stored)
    if (stored / "model.json").exists():
        table, predictions = released_predictions(stored)
        assert len(predictions) == len(front)
        for number, expected in predictions.items():
            assert_model_predicts(expected, front[number], table)
        assert_command_predicts(predictions[front.pick], stored, table)


@each("*/runs/*")
def test_a_run_goes_on_from_its_checkpoint_to_a_sound_front(stored, tmp_path, caplog):
    """The search may have changed since, so the front is not held to be a particular one."""
    run, release = shutil.copytree(stored, tmp_path / "run"), stored.parents[1]
    folder, given = RunFolder(run), json.loads((stored / "job.json").read_bytes())["given"]
    files = {key: release / given[key].removeprefix("file://") for key in ("table", "model") if key in given}
    before, seen = folder.metrics(), []
    done = len(before["epochs"])

    monitoring = Monitoring(lambda coordinator: seen.append(coordinator.epoch))
    front, complete = resume_run(run, monitoring, epochs=done + 1, **files)

    after = folder.metrics()
    assert (complete, after["state"], seen) == (True, "finished", [done + 1])
    assert "cannot be used" not in caplog.text
    assert after["epochs"][:done] == before["epochs"]
    assert after["epochs"][-1]["evaluations"] > before["epochs"][-1]["evaluations"]
    assert 0 <= front.pick < len(front)
    assert folder.front().rows == front.rows
    for row in front.rows:
        assert all(np.isfinite(cell) for cell in row.values() if not isinstance(cell, str))
    assert not excess(front.rows[front.pick], given.get("limits", {}))
    if (stored / "model.json").exists():
        rows = pl.read_csv(released_predictions(stored)[0])
        assert [model.n_rules for model in folder.front()] == [row["rules"] for row in front.rows]
        answers = folder.model().predict(rows)
        np.testing.assert_array_equal(answers, front[front.pick].predict(rows))
        assert len(set(answers)) > 1


def test_the_first_release_is_stored_with_every_kind_of_model_and_of_variable_and_every_task():
    models = [fuzzycore.load(path) for path in HERE.glob("0.1.0/models/*.json")]
    assert {model.kind for model in models} == {"additive", "vote", "winner", "singleton", "mamdani", "tsk"}
    readings = {variable.reading for model in models for variable in model.variables}
    assert readings == {"number", "category", "ordered", "date", "hour", "weekday", "month"}
    jobs = [RunFolder(run).job() for run in HERE.glob("0.1.0/runs/*")]
    tasks = {"classification", "regression", "tuning", "associations", "subgroups", "control", "problem"}
    assert {job.implied_task for job in jobs} == tasks


@each("0.1.0/runs/*")
def test_the_members_of_a_checkpoint_keep_their_rules(stored):
    """A model whose features were mixed up would be far worse than it was."""
    folder, release = RunFolder(stored), stored.parents[1]
    job = folder.given_job()
    files = {
        key: str(release / path.removeprefix("file://"))
        for key in ("table", "model")
        if (path := getattr(job, key))
    }
    task, state = (
        load_task(job.model_copy(update=files)),
        Checkpoints(folder.store, lambda: None).latest().state,
    )
    before = state.archives[0].members
    if task.migrated(before.genomes, Stage()) is None:
        assert job.method or job.task in ("associations", "subgroups")
        return
    after = from_version_1(state, task, Plan(job.search_options, task)).archives[0].members
    best = before.objectives[:, 0].min()
    assert after.objectives[:, 0].min() <= best + 0.15 * abs(best) + 0.01
