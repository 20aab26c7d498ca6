"""Run a model's code exports on rows, in real databases, in Python and in C."""

import ctypes
import math
import sqlite3
import subprocess
from datetime import date, time

import duckdb
import numpy as np
import polars as pl
import pytest
from sample_models import rows_for

from fuzzycore.io.exports.formula import formula


def as_text(cell):
    return str(cell) if isinstance(cell, date | time) else cell


def in_sqlite(model, rows, tmp_path):
    database = sqlite3.connect(":memory:")
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows.columns)
    database.execute(f"CREATE TABLE data ({names})")
    cells = [list(map(as_text, row)) for row in rows.iter_rows()]
    database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * rows.width)})", cells)
    return database.execute(model.export("sql")).fetchall()


def in_duckdb(model, rows, tmp_path):
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    database.register("data", rows.to_arrow())
    return database.execute(model.export("sql")).fetchall()


def in_python(model, rows, tmp_path):
    code, module = model.export("python"), {}
    assert "fuzzycore" not in code
    exec(code, module)
    shares = module.get("predict_proba", lambda row: [])
    return [(module["predict"](row), *shares(row)) for row in rows.iter_rows(named=True)]


def in_onnx(model, rows, tmp_path):
    import onnx
    import onnxruntime

    onnx.checker.check_model(exported := model.export("onnx"), full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported, options, ["CPUExecutionProvider"])

    def cells(column):
        if column.dtype == pl.String:
            return column.fill_null("").to_numpy()
        return (
            (column.dt.epoch("us") / 1e6 if column.dtype.is_temporal() else column).to_numpy().astype(float)
        )

    found = session.run(None, {each.name: cells(rows[each.name]) for each in session.get_inputs()})
    columns = [column.tolist() for each in found for column in np.atleast_2d(each.T)]
    return list(zip(*columns, strict=True)) * (1 if session.get_inputs() else rows.height)


def in_c(model, rows, tmp_path):
    (tmp_path / "model.c").write_text(model.export("c", name="risk"), encoding="utf-8")
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "model.c", "-o", "model.so", "-lm"], cwd=tmp_path, check=True)
    library, inputs = ctypes.CDLL(str(tmp_path / "model.so")), formula(model).inputs
    types = [(cell.name, ctypes.c_double if cell.kind == "number" else ctypes.c_char_p) for cell in inputs]
    struct = type("Row", (ctypes.Structure,), {"_fields_": types})
    library.risk_predict.restype = ctypes.c_int if model.classes else ctypes.c_double
    if model.classes:
        labels = (ctypes.c_char_p * len(model.classes)).in_dll(library, "risk_classes")
        assert [label.decode() for label in labels] == [str(label) for label in model.classes]

    def field(cell, value):
        if cell.kind == "number":
            return math.nan if value is None else value
        return None if value is None else str(value).encode()

    results = []
    for row in rows.iter_rows(named=True):
        shares = (ctypes.c_double * len(model.classes))()
        filled = struct(*(field(cell, row[cell.column]) for cell in inputs))
        answer = library.risk_predict(ctypes.byref(filled), shares)
        results.append((model.classes[answer] if model.classes else answer, *shares))
    return results


RUNNERS = pytest.mark.parametrize(
    "run", [in_sqlite, in_duckdb, in_python, pytest.param(in_c, marks=pytest.mark.services)]
)


def assert_same(results, model, rows):
    answers = [result[0] for result in results]
    if model.classes:
        assert answers == model.predict(rows).tolist()
        np.testing.assert_allclose([result[1:] for result in results], model.predict_proba(rows), atol=1e-12)
    else:
        np.testing.assert_allclose(answers, model.predict(rows), atol=1e-11, rtol=0)


def table_for(model):
    rows = rows_for(model, 24)
    rows[0], rows[1, 0], rows[2] = np.nan, np.nan, (2, 3)
    return pl.DataFrame(rows, list(model.columns), orient="row", nan_to_null=True)


def flat(results):
    return [[np.nan if cell is None else cell for cell in np.ravel(line)] for line in results]


def assert_close(found, expected):
    np.testing.assert_allclose(flat(found), flat(expected), rtol=1e-9, atol=1e-9)


def assert_as_any_kind(results, model, rows, with_bounds=True):
    if model.classes:
        assert [line[0] for line in results] == model.predict(rows).tolist()
        assert_close([line[1:] for line in results], model.predict_proba(rows))
    elif model.is_type2 and with_bounds:
        assert_close(results, np.c_[model.predict(rows), model.predict_interval(rows)])
    else:
        assert_close(results, model.predict(rows))
