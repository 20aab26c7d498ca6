import json
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzycore import InputError
from fuzzycore.data.columns.interpretation import Table
from fuzzycore.tasks.supervised.creation import read_examples
from fuzzycore.tasks.supervised.linear_baseline import held_out_answers
from fuzzycore.tasks.supervised.options import SupervisedOptions
from islands.report.summaries import LEAST_ROWS, histogram
from islands.service.runs.folder import RunFolder


def view_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text(encoding="utf-8"))[1])["view"]


def test_the_page_sums_up_the_training_rows(model, make_run, report):
    run = make_run(model)
    view, pick = view_in(report(run)), RunFolder(str(run)).model()
    shown = view["models"][-1]
    assert (view["source"], view["note"]) == ("the 400 training rows", "")
    assert [count for count, _ in shown["coverage"]] == [rule.covers for rule in pick.rules]
    if model.classes:
        right = sum(count for actual, predicted, count in shown["errors"]["confusion"] if actual == predicted)
        assert right / 400 == pytest.approx(pick.score.training)
    else:
        assert np.sum(shown["residuals"]["counts"]) == 400


def test_a_long_table_is_checked_whole_and_shown_by_a_sample(classifier, make_run, report, monkeypatch):
    run = make_run(classifier)
    monkeypatch.setattr("fuzzycore.data.readers.batches.BLOCK_BYTES", 4000)
    monkeypatch.setattr("fuzzycore.data.readers.chunks._BATCH_ROWS", 70)
    monkeypatch.setattr("islands.report.dataset.MOST_ROWS", 100)
    view = view_in(report(run))
    assert (view["source"], view["models"][-1]["rows"]) == ("a random 100 of the 400 training rows", 100)


def test_the_page_holds_no_markup_row_path_or_link(regressor, rows, make_run, report, tmp_path):
    text = report(make_run(regressor)).read_text(encoding="utf-8")
    assert "<img" not in text and str(tmp_path) not in text
    assert set(re.findall(r"\w+://[^\s\"]*", text)) == {"http://www.w3.org/2000/svg"}
    sizes = [repr(value)[:8] for value in rows[:, 0].drop_nulls() if len(repr(value)) > 8]
    assert sizes and not any(size in text for size in sizes)


def test_a_changed_or_lost_table_is_not_passed_off_as_the_training_rows(
    regressor, make_run, report, tmp_path
):
    run, table = make_run(regressor), tmp_path / "rows.parquet"
    pl.read_parquet(table)[1:].write_parquet(table)
    view = view_in(report(run))
    assert "rows.parquet has changed since training" in view["note"] and "coverage" not in view["models"][1]
    assert view_in(report(run, "--table", table))["source"] == "the 399 given rows of rows.parquet"
    table.unlink()
    assert "There is no file rows.parquet" in view_in(report(run))["note"]
    with pytest.raises(InputError, match="There is no file"):
        report(run, "--table", table)


def test_a_model_file_gets_a_page_beside_it(classifier, make_run, report, tmp_path):
    run = make_run(classifier)
    page = report(run / "model.json", "--table", tmp_path / "rows.parquet")
    assert page == run / "model.html" and view_in(page)["source"] == "the 400 training rows"
    with pytest.raises(InputError, match=r"ends in \.html"):
        report(run, "--out", run / "model.json")


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(st.lists(st.floats(-50, 50), min_size=LEAST_ROWS, max_size=60))
def test_no_bar_stands_for_only_a_few_rows(values):
    bars = histogram(np.array(values), -40, 40, np.zeros(len(values), int))
    counts = np.ravel(bars["counts"])
    assert not ((counts > 0) & (counts < LEAST_ROWS)).any()
    assert counts.tolist() == np.histogram(np.clip(values, -40, 40), bars["edges"])[0].tolist()


@pytest.mark.parametrize(
    "options",
    [{}, {"loss": "huber"}, {"quantile": 0.8}, {"loss": "gamma"}, {"exposure": "years"}, {"event": "ended"}],
    ids=str,
)
def test_the_linear_baseline_finds_a_linear_truth_and_learns_from_no_held_out_row(options):
    rng = np.random.default_rng(0)
    x, line, years = rng.normal(size=600), rng.choice(["a", "b"], 600), rng.uniform(1, 9, 600)
    truth = x / 2 + (line == "a")
    made = {"exposure": rng.poisson(years * np.exp(truth)), "event": rng.exponential(np.exp(-truth))}
    y = next((made[name] for name in options if name in made), truth + rng.normal(9, 0.3, 600))
    y = rng.gamma(9, np.exp(truth)) if options.get("loss") == "gamma" else y
    frame = pl.DataFrame({"x": x, "line": line, "y": y, "years": years, "ended": years > 2})
    settings = SupervisedOptions(
        target="y", task="regression", folds=2, exclude=["years", "ended"], **options
    )
    examples = read_examples(Table(frame), settings, None)
    answers = held_out_answers(examples)[0, 0]
    columns = dict(zip((each.name for each in examples.variables), examples.values.T, strict=True))
    scores = np.log(answers) if examples.target.outcome.loss in ("gamma", "poisson", "cox") else answers
    design = np.c_[columns["x"], columns["line"] == 0, examples.fold == 0, examples.fold == 1]
    assert np.linalg.lstsq(design, scores)[0][:2] == pytest.approx([0.5, 1], abs=0.15)
    held = examples.fold == 0
    changed = replace(examples, truth=np.where(held, examples.truth[::-1].T, examples.truth.T).T)
    assert (held_out_answers(changed)[0, 0][held] == answers[held]).all()
