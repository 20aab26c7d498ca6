"""Predict the course of diabetes from the table that scikit-learn bundles, never falling with body mass."""

import polars as pl
from sklearn.datasets import load_diabetes

from islands import FuzzyRegressor

table = load_diabetes(scaled=False)
X = pl.DataFrame(table.data, schema=list(table.feature_names))
y = pl.Series("progression", table.target)

regressor = FuzzyRegressor(monotone={"bmi": "increasing"}, random_state=0).fit(X, y)
print(regressor.front_, regressor.model_, sep="\n\n")
