import sqlite3
from dataclasses import replace
from datetime import time

import duckdb
import numpy as np
import polars as pl
import pytest
from export_runners import RUNNERS, assert_same, in_c, in_duckdb, in_python, in_sqlite
from markdown_it import MarkdownIt
from model_fixtures import CELLS, UNREADABLE, drawn_cells

from fuzzycore import InputError
from fuzzycore.quoting import printable


@RUNNERS
def test_code_gives_the_models_own_predictions(run, model, rows, tmp_path):
    assert_same(run(model, rows, tmp_path), model, rows)


@RUNNERS
def test_code_reads_iso_text_with_offsets(run, regressor, rows, tmp_path):
    texts = ["2024-02-29T23:30:00-02:00", "2024-03-01 00:30:00+05:30", "2023-12-31T08:15:07.25Z", ""]
    texts += ["2024-01-07", "2024-02-06 04:05", "2024-02-06 04:05:06+01", "NA"]
    rows = rows.head(len(texts)).with_columns(when=pl.Series(texts))
    assert_same(run(regressor, rows, tmp_path), regressor, rows)


@RUNNERS
def test_code_reads_serial_dates(run, regressor, rows, tmp_path):
    moments = rows.head(30).with_columns(pl.col("when").dt.truncate("1s"))
    serials = moments.with_columns(pl.col("when").dt.epoch("s") / 86_400 + 25_569)
    assert regressor.predict(serials).tolist() == regressor.predict(moments).tolist()
    assert_same(run(regressor, serials, tmp_path), regressor, moments)


@RUNNERS
def test_code_gives_no_answer_on_a_date_that_it_cannot_read(run, regressor, rows, tmp_path):
    rows = rows.head(1).with_columns(when=pl.lit("31/01/2024"))
    if run is in_python:
        with pytest.raises(ValueError, match="31/01/2024"):
            run(regressor, rows, tmp_path)
    else:
        assert np.isnan(np.array(run(regressor, rows, tmp_path), float)).all()


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
def test_sql_gives_no_answer_on_a_number_that_it_cannot_read(run, regressor, tmp_path):
    model = replace(regressor, rules=regressor.rules[:1])
    rows = pl.DataFrame({model.variables[0].column: ["1,5", "12%", "$3", "(4)"]})
    assert run(model, rows, tmp_path) == [(None,)] * 4


@RUNNERS
def test_code_reads_times_of_day(run, regressor, rows, tmp_path):
    rule = regressor.rules[6]
    model = replace(regressor, rules=(replace(rule, conditions=rule.conditions[1:]),))
    rows = pl.DataFrame({"when": [time(4, 30), time(11, 0, 1, 500000), None]})
    assert_same(run(model, rows, tmp_path), model, rows)


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb, in_python])
def test_missing_values_in_numbers_stored_as_text_are_not_zero(run, regressor, tmp_path):
    model = replace(regressor, rules=regressor.rules[:1])
    rows = pl.DataFrame({model.variables[0].column: ["", "NA", " -1.5", "0", None]})
    assert_same(run(model, rows, tmp_path), model, rows)


def test_sql_passes_keys_on_and_fails_on_a_missing_column(regressor):
    model = replace(regressor, rules=regressor.rules[5:6])
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE t (id, x1); INSERT INTO t VALUES (9, NULL); CREATE TABLE data (id)")
    assert database.execute(model.export("sql", table="main.t", keep=["id"])).fetchall() == [(0.25 - 1.1, 9)]
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        database.execute(model.export("sql"))


def test_sql_refuses_a_sum_that_no_database_parses(regressor):
    with pytest.raises(InputError, match="more than 900 rules"):
        replace(regressor, rules=regressor.rules[:1] * 1000).export("sql")


@pytest.mark.parametrize(
    ("name", "message"), [("math:pi", "not a function"), ("builtins:id", "returned int")]
)
def test_a_users_export_is_a_function_that_returns_text(regressor, name, message):
    with pytest.raises(InputError, match=message):
        regressor.export(name)


def test_markdown_renders_names_as_text(classifier):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(classifier.export("markdown"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    cells = [child.content for child in inline]
    for rule in printable(classifier).rules:
        assert " AND ".join(map(str, rule.conditions)) in cells
        assert rule.conclusion in cells


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("pyton", {}, "Did you mean 'python'"),
        ("c", {"table": "t"}, "no option"),
        ("c", {"name": "a;"}, "in C"),
    ],
)
def test_bad_requests_are_refused(regressor, format, options, message):
    with pytest.raises(InputError, match=message):
        regressor.export(format, **options)


@RUNNERS
def test_code_explain_and_predict_agree_on_any_spelling_that_training_saw(run, learned_notations, tmp_path):
    model, rows = learned_notations, drawn_cells()
    assert model.explain(rows).predictions.tolist() == model.predict(rows).tolist()
    given = rows
    if run is in_c:  # It takes numbers as doubles.
        amount, flag = model.values(rows).T[:2]
        given = rows.with_columns(amount=np.where(rows["amount"] == "-9999", -9999, amount), flag=flag)
    assert_same(run(model, given, tmp_path), model, rows)


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb, in_python])
@pytest.mark.parametrize(("column", "cell"), UNREADABLE)
def test_code_gives_no_answer_on_other_spellings(run, learned_notations, tmp_path, column, cell):
    rows = pl.DataFrame({name: cells[0] for name, cells in CELLS.items()} | {column: cell})
    if run is in_python:
        with pytest.raises(ValueError):
            run(learned_notations, rows, tmp_path)
    else:
        assert run(learned_notations, rows, tmp_path) == [(None,)]


def test_sql_answers_the_table_that_duckdb_makes_of_the_same_file(learned_notations, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(
        "amount,flag,owner,city,zip,born\n1.25,yes,yes,Oslo,2134,1984-11-03\n1.0625,no,no,Oslo,77,\n"
    )
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.read_csv(path).to_table("data")
    assert database.table("data").dtypes[:3] == ["DOUBLE", "BOOLEAN", "BOOLEAN"]
    assert_same(
        database.execute(learned_notations.export("sql")).fetchall(), learned_notations, pl.read_csv(path)
    )


def test_sql_refuses_columns_that_differ_in_letter_case_only(learned_notations):
    with pytest.raises(InputError, match="cannot tell the columns 'zip' and 'ZIP' apart"):
        replace(learned_notations, columns=(*CELLS, "ZIP")).export("sql")
