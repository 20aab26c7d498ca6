"""Fills numba's cache while the image is built. A pod on another kind of CPU compiles for itself."""

from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris

from fuzzycore.training.losses import LOSSES
from islands import FuzzyClassifier, FuzzyRegressor

# Each loss has a kernel of its own, and two classes have another loss than three.
fits = [(FuzzyClassifier(), load_breast_cancer), (FuzzyClassifier(), load_iris)]
fits += [(FuzzyRegressor(loss=loss), load_diabetes) for loss in LOSSES]
for estimator, load in fits:
    X, y = load(return_X_y=True)
    estimator.set_params(epochs=2, random_state=0).fit(X, y).predict(X)
