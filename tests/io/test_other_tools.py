"""Other tools' sample files, and Debian's fuzzylite reading ours."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sample_files import curved, named_like_keywords
from sample_models import LEARNED, formulas, norms, rows_for, shapes, tipper, winner

import fuzzycore

pytestmark = pytest.mark.services

SHARED = Path(os.environ.get("ISLANDS_SHARED", Path(__file__).parents[3] / "shared"))


@pytest.fixture(scope="module")
def samples():
    found = sorted(
        path for format in ("fll", "fcl", "fis") for path in SHARED.glob(f"data/formats/{format}/*.{format}")
    )
    assert len(found) >= 27, f"These tests need the sample files under {SHARED}."
    return found


def fuzzylite(path, rows):
    np.savetxt(path.with_suffix(".in"), rows)
    options = ["-of", "fld", "-decimals", "15", "-dheader", "false", "-dinputs", "false"]
    command = ["fuzzylite", "-i", path, "-d", path.with_suffix(".in"), *options]
    return np.loadtxt(io.StringIO(subprocess.check_output(command, text=True)), ndmin=2)


def test_every_sample_loads_and_reproduces_its_data(samples):
    compared = 0
    for path in samples:
        model = fuzzycore.load(path)
        assert str(model).startswith("Model of")
        if path.with_suffix(".fld").exists():
            rows, expected = np.hsplit(np.loadtxt(path.with_suffix(".fld"), skiprows=1), [len(model.columns)])
            # The inputs too are rounded to nine decimals, and a slope magnifies that.
            np.testing.assert_allclose(
                model.infer(rows).scores.T, expected, rtol=0, atol=5e-9, err_msg=path.name
            )
            compared += 1
    assert compared == 10


def test_fuzzylite_reads_the_samples_as_we_write_them(samples, tmp_path):
    # FuzzyLite 6 inverts curved Tsukamoto terms by older formulas, and Octave's cube is no hedge of its.
    for path in (each for each in samples if each.name not in ("tsukamoto.fll", "investment_portfolio.fis")):
        model = fuzzycore.load(path)
        lows, highs = np.transpose([each.reach for each in model.inputs])
        rows = np.random.default_rng(0).uniform(lows, highs, (40, len(lows)))
        (tmp_path / "ours.fll").write_text(model.export("fll"))
        found = fuzzylite(tmp_path / "ours.fll", rows)
        np.testing.assert_allclose(found, model.infer(rows).scores.T, atol=1e-8, err_msg=path.name)


@pytest.mark.parametrize("format", ["fll", "fcl", "fis"])
@pytest.mark.parametrize(
    "make", [*LEARNED[:-1], tipper, shapes, norms, formulas, named_like_keywords, curved]
)
def test_fuzzylite_gets_our_predictions(make, format, tmp_path):
    model, path = make(), tmp_path / f"model.{format}"
    if format == "fis" and make in (winner, shapes, norms, formulas, curved):
        with pytest.raises(fuzzycore.InputError, match="cannot hold"):
            model.export(format)
        return
    path.write_text(model.export(format))
    rows = rows_for(model)
    if format == "fis":
        # The format has no default, and FuzzyLite takes weak rules for none.
        rows = rows[model.infer(rows, firing=True).firing.max(axis=0) > 0.05]
    # Only .fll has a place for the resolution, so otherwise FuzzyLite samples a set 100 times.
    is_coarser = format != "fll" and any(each.is_sampled for each in model.outputs)
    tolerance = 0.05 if is_coarser else 1e-4 if format == "fis" else 1e-5
    found, expected = fuzzylite(path, rows), model.infer(rows).scores.T
    # Where rules fire and still give no number, as a drastic cut or a root may, FuzzyLite skips the default.
    answered = ~np.isnan(found) | (make not in (norms, formulas))
    assert answered.mean() > 0.8
    np.testing.assert_allclose(found[answered], expected[answered], rtol=0, atol=tolerance)
