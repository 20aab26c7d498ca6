"""Counts, times to an event and intervals through the commands and the code exports."""

import ctypes
import io
import sqlite3
import subprocess

import numpy as np
import polars as pl
import pytest
from outcome_tables import INPUTS, fit_of, people

from fuzzycore.io.exports.formula import formula

ROWS = people(12, 2).with_columns(noise=pl.when(pl.col("age") < 70).then("noise"))
ASKED = {
    "level": {"interval": 0.8},
    "cost": {"interval": 0.8},
    "claims": {"interval": 0.8},
    "time": {"times": [2.5, 9]},
}


def expected(target):
    """The prediction, and then the interval or survival."""
    model = fit_of(target).model_
    if target == "time":
        return np.c_[model.predict(ROWS), model.predict_survival(ROWS, [2.5, 9])]
    return np.c_[model.predict(ROWS), model.predict_interval(ROWS, 0.8, model.outcome.exposure)]


@pytest.mark.parametrize(
    ("target", "flags", "header"),
    [
        ("level", "--interval 0.8", "level,lower(level),upper(level)"),
        ("claims", "--interval 0.8", "claims,claims per years,lower(claims),upper(claims)"),
        ("time", "--times 2.5,9", "risk,survival(2.5),survival(9)"),
    ],
)
def test_predict_prints_intervals_counts_and_survival(target, flags, header, islands):
    fit_of(target).model_.save("model.json")
    ROWS.write_csv("new.csv")
    out = islands("predict", "model.json", "new.csv", *flags.split()).out
    assert out.startswith(header + "\n")
    assert (found := pl.read_csv(io.StringIO(out))).to_numpy()[:, -3:] == pytest.approx(expected(target))
    if target == "claims":
        assert found["claims"].to_numpy() == pytest.approx(expected(target)[:, 0] * ROWS["years"].to_numpy())


def test_without_exposures_predict_gives_rates_and_says_so(islands):
    fit_of("claims").model_.save("model.json")
    ROWS[INPUTS].write_csv("new.csv")
    done = islands("predict", "model.json", "new.csv")
    assert done.out.startswith("claims per years\n") and "for one unit" in done.err
    assert "no column 'years'" in islands("predict", "model.json", "new.csv", "--interval", 0.9).refusal
    assert "claims per years is " in islands("explain", "model.json", "new.csv", "--row", 1).out


@pytest.mark.parametrize(
    ("target", "flags", "message"),
    [
        ("time", "--interval 0.9", "survival at given times, and no interval"),
        ("time", "--times 99", "follow-up ends"),
        ("time", "--times soon", "takes numbers"),
        ("cost", "--times 1", "with a column of events"),
        ("cost", "--interval 90", "between 0 and 1"),
    ],
)
def test_what_a_model_cannot_give_is_refused(target, flags, message, islands):
    fit_of(target).model_.save("model.json")
    ROWS.write_csv("new.csv")
    assert message in islands("predict", "model.json", "new.csv", *flags.split()).refusal
    assert message in islands("export", "model.json", "--format", "sql", *flags.split()).refusal


@pytest.mark.parametrize(
    ("flags", "measure"),
    [("--target claims --exposure years", "poisson_deviance"), ("--target time --event Died", "concordance")],
)
def test_a_flag_settles_the_task_and_test_rows_get_its_measure(flags, measure, islands):
    columns = [word.lower() for word in flags.split()[1::2]]
    table = people(200).with_columns(died=pl.when("died").then(pl.lit("Yes")).otherwise(pl.lit("no")))
    table.select(*INPUTS, *columns).write_csv("people.csv")
    quick = ["--epochs", 1, "--islands", 1, "--max-conditions", 3, "--test-fold", 0]
    done = islands("fit", "people.csv", *flags.split(), *quick, "--out", "run")
    assert f"expected_{measure}" in done.out and f"the pick has {measure}" in done.err
    assert islands("resume", "run", "--epochs", 2).code == 0


def in_python(model, options, tmp_path):
    exec(model.export("python", **options), module := {})
    more = module["predict_survival" if model.baseline else "predict_interval"]
    return [[module["predict"](row), *more(row)] for row in ROWS.to_dicts()]


def in_sqlite(model, options, tmp_path):
    database = sqlite3.connect(":memory:")
    ROWS.to_pandas().to_sql("data", database)
    return database.execute(model.export("sql", **options)).fetchall()


def in_onnx(model, options, tmp_path):
    import onnxruntime

    session = onnxruntime.InferenceSession(
        model.export("onnx", **options), providers=["CPUExecutionProvider"]
    )
    return np.column_stack(
        session.run(None, {each.name: ROWS[each.name].to_numpy() for each in session.get_inputs()})
    )


def in_c(model, options, tmp_path):
    (tmp_path / "model.c").write_text(model.export("c", **options), encoding="utf-8")
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "model.c", "-o", "model.so", "-lm"], cwd=tmp_path, check=True)
    library, inputs = ctypes.CDLL(str(tmp_path / "model.so")), formula(model, **options).inputs
    types = [(cell.column, ctypes.c_double if cell.kind == "number" else ctypes.c_char_p) for cell in inputs]
    struct, library.model_predict.restype = (
        type("Row", (ctypes.Structure,), {"_fields_": types}),
        ctypes.c_double,
    )
    for row in ROWS.fill_null(np.nan).with_columns(pl.col("clinic").cast(pl.Binary)).to_dicts():
        filled, more = ctypes.byref(struct(*(row[name] for name, _ in types))), (ctypes.c_double * 2)()
        (library.model_survival if model.baseline else library.model_interval)(filled, more)
        yield library.model_predict(filled), *more


@pytest.mark.parametrize(
    "run", [in_python, in_sqlite, in_onnx, pytest.param(in_c, marks=pytest.mark.services)]
)
@pytest.mark.parametrize("target", ASKED)
def test_exported_code_gives_the_same_intervals_and_survival(target, run, tmp_path):
    found = np.array(list(run(fit_of(target).model_, ASKED[target], tmp_path)))
    assert found == pytest.approx(expected(target), rel=1e-9)
