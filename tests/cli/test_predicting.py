import csv
import gzip
import io
import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from fuzzycore import InputError
from fuzzycore.data.readers import batches
from fuzzycore.decision.front import Front
from fuzzycore.model.arrays import plain_values
from islands.cli import app
from islands.service.runs.folder import RunFolder


@pytest.fixture
def islands(tmp_path):
    """Run a command on a model, and give what it prints."""

    def run(command, model, *arguments):
        model.save(tmp_path / "model.json")
        words = [command, str(tmp_path / "model.json"), *map(str, arguments)]
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout_bytes.decode()

    return run


@pytest.fixture
def table(rows, tmp_path):
    rows.write_parquet(tmp_path / "rows.parquet")
    return tmp_path / "rows.parquet"


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BLOCK_BYTES", 4000)
    monkeypatch.setattr("fuzzycore.data.readers.chunks._BATCH_ROWS", 150)


def on_column(model, at, column, **changes):
    """The model with one rule of one condition, whose variable reads `column`."""
    condition = model.rules[at].conditions[0]
    variable = replace(condition.variable, name=column, column=column, **changes)
    rule = replace(model.rules[at], conditions=(replace(condition, variable=variable),), target="y")
    return replace(model, target="y", rules=(rule,), columns=(column,))


def test_predict_prints_the_models_answers_as_text(islands, model, rows, table, small_batches):
    header, *lines = csv.reader(io.StringIO(islands("predict", model, table)))
    assert header == ["'=y", *(f"p({label})" for label in model.classes)]
    if model.classes:
        expected = [str(label).replace("=HYP", "'=HYP") for label in model.predict(rows).tolist()]
        assert [line[0] for line in lines] == expected
        np.testing.assert_allclose(np.array(lines)[:, 1:].astype(float), model.predict_proba(rows))
    else:
        assert [float(line[0]) for line in lines] == model.predict(rows).tolist()


@pytest.mark.parametrize("name", ["rows.csv", "rows.csv.gz"])
def test_a_messy_file_gives_the_same_in_batches(islands, regressor, rows, tmp_path, small_batches, name):
    rows = rows.with_columns(pl.col("when").dt.truncate("1s"), note=pl.lit('two\n"lines"'))
    early = rows.sort(pl.col("when").dt.day(), nulls_last=True)
    text = early.write_csv(separator=";", decimal_comma=True, datetime_format="%m/%d/%Y %H:%M:%S")
    content = f"A title\n\n{text}Source: our own records\n".encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert (
        len(list(batches.read_batches(str(tmp_path / name), batches.ReadOptions(), regressor.variables))) > 4
    )
    printed = islands("predict", regressor, tmp_path / name).split()[1:]
    np.testing.assert_allclose(np.array(printed, float), regressor.predict(early))


def test_lags_reach_into_the_batch_before(islands, regressor, tmp_path, small_batches):
    model, series = on_column(regressor, 0, "y (t-3)"), pl.Series("y", np.sin(np.arange(900)) * 3)
    series.to_frame().write_csv(tmp_path / "series.csv")
    printed = islands("predict", model, tmp_path / "series.csv").split()[1:]
    np.testing.assert_allclose(np.array(printed, float), model.predict({"y (t-3)": series.shift(3)}))


@pytest.mark.parametrize(("bad", "message"), [("inf,1", "in row 3001"), ("1,2,3", "line 3002 has 3 cells")])
def test_errors_count_from_the_start_of_the_file(islands, regressor, tmp_path, small_batches, bad, message):
    (tmp_path / "t.csv").write_text("a,b\n" + "1.5,2\n" * 3000 + bad + "\n" + "1.5,2\n" * 3000)
    with pytest.raises(InputError, match=message):
        islands("predict", on_column(regressor, 0, "a"), tmp_path / "t.csv")


def test_long_tables_need_little_more_memory_than_their_answers(classifier, monkeypatch):
    monkeypatch.setattr("fuzzycore.model.model.BATCH_ROWS", 1000)
    model = replace(on_column(classifier, 0, "a"), classes=("-1", "b", "c"))
    X = np.random.default_rng(0).normal(size=(100_500, 1)) * 3
    expected = np.array(model.classes)[model.infer(X).scores.argmax(axis=0)]
    for table in (X, pl.DataFrame({"a": X[:, 0]}), pl.DataFrame({"a": X[:, 0]}).to_pandas()):
        tracemalloc.start()
        answers = model.predict(table)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (answers == expected).all() and peak < answers.nbytes * 1.5


def test_predict_ends_quietly_on_a_closed_pipe(regressor, tmp_path):
    on_column(regressor, 0, "a").save(tmp_path / "model.json")
    pl.DataFrame({"a": np.linspace(-2, 0, 100_000)}).write_csv(tmp_path / "t.csv")
    command = [sys.executable, "-m", "islands", "predict", tmp_path / "model.json", tmp_path / "t.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_explain_gives_chosen_rows_in_each_format(islands, classifier, rows, table, small_batches):
    chosen, expected = ("--row", 2, "--row", 399), list(classifier.explain(rows).records())
    lines = islands("explain", classifier, table, *chosen, "--format", "json").splitlines()
    assert list(map(json.loads, lines)) == [expected[1], expected[398]]
    assert islands("explain", classifier, table, *chosen).count("Row ") == 2
    cells = list(csv.reader(io.StringIO(islands("explain", classifier, table, "--format", "csv"))))
    assert cells[-1][0] == "400" and not any(cell.startswith("=") for line in cells for cell in line)
    with pytest.raises(InputError, match="has 400 rows"):
        islands("explain", classifier, table, "--row", 401)


def test_show_and_export_keep_control_characters_off_the_terminal(islands, classifier):
    assert "\x1b" not in islands("show", classifier)
    for format in ("python", "c", "markdown"):
        printed = islands("export", classifier, "--format", format)
        assert printed == classifier.export(format) and "\x1b" not in printed


def test_one_row_of_an_array_gets_the_answer_that_it_gets_in_a_frame(regressor, rows):
    model, rows = regressor, rows.head(80)
    arrays = [np.array([row], object) for row in rows.iter_rows()]
    assert 5 < sum(plain_values(model.variables, model.columns, array) is not None for array in arrays) < 80
    np.testing.assert_allclose([model.predict(each)[0] for each in arrays], model.predict(rows), atol=1e-12)
    model = replace(model, rules=model.rules[:6])
    numbers = np.array([[1.25, 1, np.nan, 0]], np.float32)
    assert model.predict(numbers) == model.predict(pl.DataFrame(numbers, list(model.columns)))


def test_text_on_a_front_stays_text(tmp_path):
    rows = ({"rule": "=1+1", "@cost": -1.5}, {"rule": "\x1b[2J", "@cost": 2}, {"rule": "'tis", "@cost": 3})
    folder = RunFolder(str(tmp_path))
    folder.write_results(Front(rows, rows, 0), {})
    assert (tmp_path / "front.csv").read_text().split()[:2] == ["model,rule,'@cost,pick", "0,'=1+1,-1.5,1"]
    assert folder.front().rows == rows
    assert "\x1b" not in str(Front(rows, rows, 0))
