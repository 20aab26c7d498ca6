"""Small jobs run the same steps without numba."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sample_models import LEARNED, WRITTEN, additive, formulas, mamdani, rows_for, tipper

from fuzzycore import InputError, System
from fuzzycore.explain.tables import explained
from fuzzycore.model import uncompiled


@pytest.mark.parametrize("make", [each for each in (*LEARNED, *WRITTEN) if each is not formulas])
def test_numpy_gives_what_the_compiled_loop_gives(make, monkeypatch):
    model, rows = make(), rows_for(make(), 40)
    rows[0], rows[1, 0], rows[2] = np.nan, np.nan, 1e200
    expected = model.infer(rows, firing=True)
    monkeypatch.setattr(uncompiled, "should_run", lambda program, rows: True)
    monkeypatch.setattr(uncompiled, "ROWS", 16)
    tolerance = 0 if make in LEARNED and make is not mamdani else 1e-13
    for found, wanted in zip(make().infer(rows, firing=True), expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=tolerance, atol=tolerance)


def test_numpy_refuses_an_infinite_value(monkeypatch):
    monkeypatch.setattr(uncompiled, "should_run", lambda program, rows: True)
    with pytest.raises(InputError, match="'z' holds an infinite value"):
        additive().predict(np.array([[1.0, np.inf]]))


def test_small_jobs_import_only_what_they_need(tmp_path):
    tipper().save(tmp_path / "model.json")
    script = """
import sys, fuzzycore, fuzzycore.audit
model = fuzzycore.load("model.json")
str(model), model.export("sql"), model.export("fll"), fuzzycore.audit.audit(model)
assert "polars" not in sys.modules
rows = dict.fromkeys(model.columns, [5.0])
model.predict(rows), str(model.explain(rows))
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_held_output_lasts_through_batches(monkeypatch):
    system = System().input("x", (0, 9), {"small": "triangle 0 1 2"}).output("y", default=0, holds=True)
    model = system.rule("IF x is small THEN y is 7").model()
    frame = pl.DataFrame({"x": [5.0, 1.0, *[5.0] * 9000]})
    expected, batches = [0.0, *[7.0] * 9001], [(0, frame[:5000]), (5000, frame[5000:])]
    monkeypatch.setattr("fuzzycore.model.model.BATCH_ROWS", 1000)
    assert model.predict(frame).tolist() == expected
    assert [y for _, each in explained(model, batches, None) for y in each.predictions] == expected
    chosen = explained(model, batches, [9000, 1, 4])
    assert [(row, each.predictions.item()) for row, each in chosen] == [(1, 0), (4, 7), (9000, 7)]
