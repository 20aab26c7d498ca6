import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def planted():
    """Among noise: `fault` follows heat with low speed, and less so two lines. `cost` follows age."""
    rng, rows = np.random.default_rng(0), 3000
    heat, speed, age = rng.uniform(0, 100, (3, rows))
    line = rng.choice(list("abcdefgh"), rows)
    chance = np.where((heat > 60) & (speed < 40), 0.9, np.where(np.isin(line, ["b", "f"]), 0.4, 0.05))
    noise = {f"noise {at}": rng.normal(size=rows) for at in range(8)}
    known = {
        "heat": heat,
        "speed": speed,
        "age": np.where(rng.random(rows) < 0.05, np.nan, age),
        "line": line,
    }
    fault = np.where(rng.random(rows) < chance, "yes", "no")
    return pl.DataFrame(known | noise | {"cost": rng.normal(10 + 4 * (age > 70)), "fault": fault}).fill_nan(
        None
    )


@pytest.fixture(scope="session")
def baskets():
    """Much beer brings crisps, and bread with jam brings butter."""
    rng = np.random.default_rng(0)
    goods = ["apples", "beer", "bread", "butter", "crisps", "eggs", "jam", "milk", "tea"]
    made = [{good: int(rng.integers(1, 9)) for good in goods if rng.random() < 0.3} for _ in range(2500)]
    for basket in made:
        if basket.get("beer", 0) >= 6 and rng.random() < 0.9:
            basket["crisps"] = int(rng.integers(1, 9))
        if "bread" in basket and "jam" in basket and rng.random() < 0.9:
            basket["butter"] = int(rng.integers(1, 9))
    return [basket for basket in made if basket]
