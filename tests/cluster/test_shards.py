"""A table several times the size of the cluster's object stores, searched where it lies."""

import os
import sys

import numpy as np
import polars as pl
import pytest
from running_support import islands, results

pytestmark = pytest.mark.services

FILES, ROWS, COLUMNS = 4, 1_000_000, 30  # 480 MB, against stores of 100 MB


def test_a_table_is_read_in_shards_on_the_cluster_and_gives_the_same_front(ray, tmp_path):
    (tmp_path / "rows").mkdir()
    for number in range(FILES):
        x = np.random.default_rng(number).random((COLUMNS, ROWS), np.float32)
        frame = pl.DataFrame(
            {f"x{at}": column for at, column in enumerate(x[1:])} | {"y": x[1] * x[2] + 0.1 * x[0]}
        )
        frame.write_parquet(tmp_path / f"rows/{number}.parquet", compression="uncompressed")
    # Reading a row group in the driver ends the run. Reading the footers is allowed.
    (tmp_path / "guard").mkdir()
    (tmp_path / "guard/sitecustomize.py").write_text(
        "import sys\nfrom pyarrow import parquet\n"
        "if '--address' in sys.orig_argv:\n    parquet.ParquetFile.iter_batches = None\n"
    )
    fit = ("fit", f"file://{tmp_path}/rows", "--target", "y", "--epochs", 2, "--max-conditions", 3, "--out")
    there = islands(
        *fit,
        tmp_path / "there",
        "--address",
        ray.address,
        "--workers",
        2,
        env={"PYTHONPATH": os.pathsep.join([str(tmp_path / "guard"), *sys.path])},
    )
    assert there.returncode == 0, there.stderr
    assert f"of the {FILES * ROWS:,} rows" in there.stderr
    assert islands(*fit, tmp_path / "here", "--workers", 1).returncode == 0
    assert results(tmp_path / "there") == results(tmp_path / "here")
    assert pl.read_csv(tmp_path / "there/front.csv")["training_rmse"].min() < 0.035
