"""Long and wide tables through the command, beside histogram boosting, into docs/benchmarks.md.

Usage: python benchmarks/large.py [NAME.parquet:TARGET ...]     (real tables, of which a fifth is held out)
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import measured
from pages import markdown, publish

import fuzzycore

BOOSTING = """
import sys, time, polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier
began = time.perf_counter()
train, target = pl.read_parquet(sys.argv[1]), sys.argv[3]
fit = HistGradientBoostingClassifier(random_state=0).fit(train.drop(target), train[target])
seconds, test = time.perf_counter() - began, pl.read_parquet(sys.argv[2])
print(seconds, fit.score(test.drop(target), test[target]))
"""


def long_table(rows, seed):
    """Three noisy rules on five of 20 columns, and a certain one that holds on 1 row in 5,000."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((20, rows), dtype=np.float32)
    odds = (
        9 * x[0].clip(0, 1) * (x[1] + 0.5).clip(0, 1)
        - 3 * x[2].clip(-1, 1)
        + 4 * (x[3] < -0.5) * (x[4] > 0)
        - 5
    )
    y = (rng.logistic(size=rows) < odds) | is_rare(x)
    return pl.DataFrame({f"x{at}": column for at, column in enumerate(x)} | {"y": y.astype(np.int8)})


def is_rare(x):
    return (x[7] > 1.57) & (x[8] > 1.57) & (x[9] < -1.57)


def wide_table(rows, seed):
    """Ten of 5,000 columns matter."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((5000, rows), dtype=np.float32)
    y = x[:10].clip(-1.5, 1.5).sum(axis=0) + rng.logistic(0, 0.4, rows) > 0
    return pl.DataFrame({f"x{at}": column for at, column in enumerate(x)} | {"y": y.astype(np.int8)})


def compared(name, train, test, target, scratch, remark=lambda model: ""):
    files = scratch / "train.parquet", scratch / "test.parquet"
    train.write_parquet(files[0])
    test.write_parquet(files[1])
    seconds, peak, _ = measured(
        ["islands", "fit", files[0], "--target", target, "--out", scratch / "run", "--overwrite"]
    )
    model = fuzzycore.load(scratch / "run/model.json")
    _, their_peak, printed = measured([sys.executable, "-c", BOOSTING, *files, target])
    their_seconds, theirs = map(float, printed.split())
    mine = np.mean(model.predict(test) == test[target].to_numpy())
    pairs = (
        f"{seconds:.1f} / {their_seconds:.1f}",
        f"{peak} / {their_peak}",
        f"{100 * mine:.2f} / {100 * theirs:.2f}",
    )
    return [name, *pairs, model.n_conditions, remark(model)]


def main(real, scratch):
    test = long_table(1_000_000, 1)
    hidden = test.filter(is_rare(test.to_numpy().T) & (test["x0"] < 0).to_numpy())

    def rare_found(model):
        return f"{np.mean(model.predict(hidden) == 1):.0%} of the rare pattern's rows right"

    def columns_found(model):
        real = sum(int(each.column[1:]) < 10 for each in model.variables)
        return f"{real} of its {len(model.variables)} columns matter"

    compared("", long_table(250_000, 2), test, "y", scratch)  # compiles
    rows = [
        compared(f"{count:,} x 20", long_table(count, 0), test, "y", scratch, rare_found)
        for count in (100_000, 1_000_000, 10_000_000)
    ]
    rows.append(
        compared("2,000 x 5,000", wide_table(2000, 0), wide_table(2000, 1), "y", scratch, columns_found)
    )
    for path, target in (each.rsplit(":", 1) for each in real):
        table = pl.read_parquet(path).with_columns(pl.col(pl.String).cast(pl.Categorical))
        held = np.random.default_rng(0).random(table.height) < 0.2
        name = f"{Path(path).stem}, {table.height:,} x {table.width - 1}"
        rows.append(compared(name, table.filter(~held), table.filter(held), target, scratch))
    header = ["table", "wall s, ours / boosting", "peak MB", "test accuracy", "conditions", "the pick"]
    publish("large", markdown(header, rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1:], Path(folder))
