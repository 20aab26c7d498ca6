"""Tables of counts, amounts and times to an event with known rules, and one quick fit of each."""

from functools import cache

import numpy as np
import polars as pl
from made_tables import ramp

from islands import FuzzyRegressor, FuzzySurvival

INPUTS = ["age", "clinic", "noise"]
QUICK = {"epochs": 1, "islands": 1, "max_conditions": 4, "random_state": 0}


def people(rows, seed=0):
    """`factor` is what age (up to 3) and the clinic east (0.5) multiply a rate, an amount or a hazard by."""
    rng = np.random.default_rng(seed)
    age, clinic = rng.uniform(20, 90, rows), rng.choice(["north", "south", "east"], rows)
    factor, noise = 3 ** ramp(age, 50, 75) * 0.5 ** (clinic == "east"), rng.normal(size=rows)
    # Exposure falls with age, so a model that left it out would find too small a factor.
    years = rng.uniform(0.2, 2, rows) * (1 - 0.6 * ramp(age, 20, 90))
    # The cumulative hazard at a factor of 1 is (time / 10) squared.
    death, leaving = 10 * np.sqrt(rng.exponential(size=rows) / factor), rng.uniform(0, 25, rows)
    return pl.DataFrame(
        {"age": age, "clinic": clinic, "noise": noise, "factor": factor, "years": years}
        | {"claims": rng.poisson(1.5 * factor * years), "cost": 200 * factor * rng.gamma(8, 1 / 8, rows)}
        | {"died": death <= leaving, "time": np.minimum(death, leaving)}
        # The errors of the level have a standard deviation of 1, and of 4 where `noise` is high.
        | {"level": 10 * ramp(age, 50, 75) + rng.normal(size=rows) * 4 ** ramp(noise, -1, 1)}
    )


@cache
def fit_of(outcome):
    table = people(2000)
    if outcome == "time":
        return FuzzySurvival(**QUICK).fit(table[INPUTS], table["died", "time"])
    more = {"exposure": table["years"]} if outcome == "claims" else {}
    return FuzzyRegressor(loss="gamma" if outcome == "cost" else None, **QUICK).fit(
        table[INPUTS], table[outcome], **more
    )
