"""Time `read_table` on a large CSV file, beside polars alone on the same file.

python benchmarks/reading.py [--gigabytes 1]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from pages import markdown, publish

from fuzzycore.data.readers.tables import ReadOptions, read_table

ROWS = 100_000


def blocks() -> dict[str, pl.DataFrame]:
    random = np.random.default_rng(0)
    numbers = pl.DataFrame(random.normal(size=(ROWS, 20)).round(5)).with_columns(
        label=random.integers(2, size=ROWS)
    )
    mixed = numbers[:, :10].with_columns(
        count=random.integers(1000, size=ROWS),
        city=random.choice([f"city {number}" for number in range(300)], ROWS),
        when=pl.from_epoch(pl.Series(random.integers(1.5e9, 1.7e9, ROWS))).dt.to_string("%Y-%m-%d %H:%M:%S"),
        label=random.choice(["keep", "scrap"], ROWS),
        extra=pl.Series(np.where(random.random(ROWS) < 0.1, np.nan, 1.5), nan_to_null=True),
    )
    return {"numbers": numbers, "numbers, text, dates and gaps": mixed}


def seconds(read: Callable[[], pl.DataFrame]) -> float:
    start = time.perf_counter()
    read()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=1.0)
    size = parser.parse_args().gigabytes * 1e9
    header = ["columns", "GB", "read_table, s", "polars, dates as text, s", "ratio"]
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, block in blocks().items():
            rows = block.write_csv(include_header=False).encode()
            with path.open("wb") as file:
                file.write(block.clear().write_csv().encode())
                file.writelines([rows] * max(round(size / len(rows)), 1))
            reads = (
                partial(pl.read_csv, path),
                partial(pl.read_csv, path, try_parse_dates=True),
                partial(read_table, str(path), ReadOptions()),
            )
            plain, dated, ours = np.min([[seconds(read) for read in reads] for _ in range(3)], axis=0)
            figures = (path.stat().st_size / 1e9, ours, plain, ours / plain, dated, ours / dated)
            lines.append([name, *(f"{figure:.2f}" for figure in figures)])
    publish("reading", markdown([*header, "polars with dates, s", "ratio"], lines))


if __name__ == "__main__":
    main()
