"""Fills numba's cache while the image is built. A pod on another kind of CPU compiles for itself."""

from sklearn.datasets import load_diabetes, load_iris

from islands import FuzzyClassifier, FuzzyRegressor

for estimator, load in ((FuzzyClassifier, load_iris), (FuzzyRegressor, load_diabetes)):
    X, y = load(return_X_y=True)
    estimator(epochs=2, random_state=0).fit(X, y).predict(X)
