"""Every kind with explain, the report and the code exports."""

import ctypes
import json
import math
import subprocess

import numpy as np
import polars as pl
import pytest
from export_runners import (
    assert_as_any_kind,
    assert_close,
    in_duckdb,
    in_onnx,
    in_python,
    in_sqlite,
    table_for,
)
from sample_models import (
    LEARNED,
    WRITTEN,
    bisector,
    formulas,
    mamdani,
    rows_for,
    singleton,
    tipper,
    tsk,
    type2,
    winner,
)
from typer.testing import CliRunner

from fuzzycore import InputError, System
from fuzzycore.io.exports.formula import formula
from islands.cli import app

NEW = pytest.mark.parametrize("make", [*LEARNED[2:], *WRITTEN])


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb, in_python, in_onnx])
@NEW
def test_sql_python_and_onnx_give_the_models_predictions(run, make, tmp_path):
    model = make()
    rows = table_for(model)
    if make in (formulas, bisector) and run in (in_sqlite, in_duckdb):
        with pytest.raises(InputError, match=r"sql cannot hold .* no (formula terms|bisector)"):
            run(model, rows, tmp_path)
    else:
        assert_as_any_kind(run(model, rows, tmp_path), model, rows, with_bounds=run is not in_python)


@pytest.mark.services
def test_c_gives_the_models_scores_and_allocates_nothing(tmp_path):
    models = {make.__name__: make() for make in (*LEARNED[2:], *WRITTEN)}
    for name, model in models.items():
        (tmp_path / f"{name}.c").write_text(model.export("c", name=name))
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(
        ["cc", *flags, *(f"{name}.c" for name in models), "-o", "all.so", "-lm"], cwd=tmp_path, check=True
    )
    assert b"alloc" not in (tmp_path / "all.so").read_bytes()
    library = ctypes.CDLL(str(tmp_path / "all.so"))

    def call(name, function, count):
        columns = [cell.column for cell in formula(models[name]).inputs]
        for row in table_for(models[name])[columns].fill_null(math.nan).rows():
            results = (ctypes.c_double * count)()
            getattr(library, f"{name}_{function}")((ctypes.c_double * len(row))(*row), results)
            yield list(results)

    for name, model in models.items():
        assert_close(call(name, "scores", len(model.default)), model.infer(table_for(model)).scores.T)
    assert_close(call("type2", "interval", 2), type2().predict_interval(table_for(type2())))
    assert_close(call("winner", "predict", 3), winner().predict_proba(table_for(winner())))


def test_python_gives_the_interval():
    module = {}
    exec(type2().export("python"), module)
    assert_close([module["predict_interval"]({"x": 4, "z": 2.5})], type2().predict_interval([[4, 2.5]]))


def test_code_refuses_an_output_that_holds():
    model = (
        System().input("x", (0, 1), ("a", "b")).output("y", holds=True).rule("IF x is a THEN y is 1").model()
    )
    with pytest.raises(InputError, match="cannot hold 'y' at its last value"):
        model.export("c")


@pytest.mark.parametrize("make", [singleton, tsk])
def test_the_contributions_to_an_average_add_up_to_it(make):
    rows = np.r_[rows_for(make()), [[10, 0]]]
    added = make().explain(rows).to_frame().group_by("row").agg(pl.sum("contribution")).sort("row")
    assert added["contribution"].to_numpy() == pytest.approx(make().predict(rows))


def test_explanations_of_winners_and_intervals():
    assert "each class takes its strongest: keep 0.18, mend 0.01, scrap 0.48" in str(
        winner().explain([[4, 2.5]])
    )
    (output,) = next(type2().explain([[4, 2.5]]).records())["outputs"]
    assert output["interval"] == type2().predict_interval([[4, 2.5]])[0].tolist()
    assert output["rules"][0]["strength_bounds"] == pytest.approx([0.4, 0.625])
    with pytest.raises(InputError, match="do not add up"):
        _ = mamdani().explain([[4, 2.5]]).contributions


@NEW
def test_the_commands_take_every_kind(make, tmp_path):
    def islands(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    model, path, table = make(), tmp_path / "model.json", tmp_path / "rows.parquet"
    model.save(path)
    rows = table_for(model)
    answers = model.predict(rows).reshape(len(rows), -1)
    rows.with_columns(pl.Series(model.target, answers[:, 0])).write_parquet(table)
    printed = pl.read_csv(islands("predict", path, table).encode())
    assert (printed[list(model.targets)].to_numpy() == answers).all()
    if model.is_type2:
        assert (printed["lower(y)", "upper(y)"].to_numpy() == model.predict_interval(rows)).all()
    records = [json.loads(line) for line in islands("explain", path, table, "--format", "json").splitlines()]
    assert "missing" in records[0]["flags"][0] and len(records) == len(rows)
    assert islands("explain", path, table).count("Row 24:") == len(model.targets)
    assert model.rules[0].conclusion.split()[0] in islands("export", path, "--format", "markdown")
    assert "Compact:" in islands("check", path)
    islands("report", path, "--table", table)
    assert f"Model of {model.target}" in (tmp_path / "model.html").read_text()


def test_predict_holds_a_value_from_one_batch_to_the_next(tmp_path):
    system = System().input("x", (0, 1), {"a": "triangle 0 0 0.5"}).output("y", holds=True)
    system.rule("IF x is a THEN y is 7").model().save(tmp_path / "model.json")
    pl.DataFrame({"x": np.r_[0, np.ones(1_200_000)]}).write_parquet(tmp_path / "rows.parquet")
    result = CliRunner().invoke(
        app, ["predict", str(tmp_path / "model.json"), str(tmp_path / "rows.parquet")]
    )
    assert set(result.stdout.split()) == {"y", "7.0"}


def test_the_report_leaves_rows_with_no_prediction_out_of_the_errors(tmp_path):
    system = System().input("x", (0, 1), {"a": "triangle 0 0 0.5"}).output("y", default=math.nan)
    system.rule("IF x is a THEN y is 7").model().save(tmp_path / "model.json")
    (tmp_path / "rows.csv").write_text("x,y\n" + "0.1,9\n" * 5 + "0.9,1\n")
    CliRunner().invoke(app, ["report", str(tmp_path / "model.json"), "--table", str(tmp_path / "rows.csv")])
    page = (tmp_path / "model.html").read_text()
    assert '"unanswered":1' in page and '["RMSE",[2.0,' in page


def test_a_system_plots():
    assert len(tipper().plot().axes) == 3
