"""A table of loans with the kinds of column that rules have to put into words."""

from functools import cache

import numpy as np
import polars as pl

from islands import FuzzyClassifier, FuzzyRegressor


def loans(rows=1200, seed=0):
    """Income lowers the risk and the amount raises it. Price follows the amount, but lowers the risk beside it."""
    rng = np.random.default_rng(seed)
    amount = rng.lognormal(9, 0.4, rows).round()
    table = pl.DataFrame(
        {
            "income": rng.lognormal(10.5, 0.5, rows).round(),
            "amount": amount,
            "price": (amount * rng.uniform(1, 2, rows)).round(),
            "arrears": (rng.random(rows) < 0.2).astype(int),
            "cards": rng.poisson(1.5, rows),
            "home": rng.choice(["own", "rent", "parents"], rows, p=[0.6, 0.3, 0.1]),
            "noise": rng.normal(size=rows),
        }
    )
    income, amount, price = (np.log(table[name].to_numpy()) for name in ("income", "amount", "price"))
    risk = -2 * (income - 10.5) + 5 * (amount - 9) - 3.5 * (price - 9.4) + 1.5 * table["arrears"].to_numpy()
    risk += 0.4 * table["cards"].to_numpy() + (table["home"] == "rent").to_numpy() - 2.5
    status = np.where(rng.logistic(size=rows) < risk, "bad", "good")
    return table, pl.Series("status", status), pl.Series("loss", 20_000 * (risk + rng.normal(size=rows)))


X, STATUS, LOSS = loans()


@cache
def classifier():
    return FuzzyClassifier(epochs=2, random_state=0).fit(X, STATUS)


@cache
def regressor():
    """One loan has a loss that no rule should be made for."""
    return FuzzyRegressor(epochs=2, random_state=0).fit(
        X, LOSS.clone().scatter(int(X["income"].arg_max()), 400_000)
    )
