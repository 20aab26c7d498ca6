import numpy as np
import polars as pl


def plant(rows=400, seed=0):
    """Two regimes, a category, a gap now and then, and a column of noise. The noise in y has a spread of 0.1."""
    rng = np.random.default_rng(seed)
    heat, load, idle = rng.uniform(0, 10, rows), rng.uniform(-1, 1, rows), rng.normal(size=rows)
    shift, hot = rng.choice(["day", "night", "weekend"], rows), np.clip((heat - 4) / 2, 0, 1)
    y = hot * (5 + 3 * load) + (1 - hot) * (1 - load) + (shift == "night") + rng.normal(0, 0.1, rows)
    idle[::17] = np.nan
    grade = np.where(heat < 4, "cold", np.where(load < 0, "slack", "busy"))
    return pl.DataFrame({"heat": heat, "load": load, "idle": idle, "shift": shift, "y": y, "grade": grade})


def inputs(table):
    return table.drop("y", "grade")


def rmse(model, table):
    return float(np.sqrt(np.mean((model.predict(table) - table["y"].to_numpy()) ** 2)))
