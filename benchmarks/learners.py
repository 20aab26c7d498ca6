"""Our estimators and their Python rivals, each as a function from training and test rows to records."""

import logging
import time
from functools import cache

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, metrics, pipeline, preprocessing, tree

from islands import FuzzyClassifier, FuzzyRegressor

SMALL_BUDGET = {"epochs": 1, "islands": 1, "max_conditions": 24}


def score(task, truth, predicted):
    measure = {
        "classification": metrics.accuracy_score,
        "imbalanced": metrics.balanced_accuracy_score,
        "regression": metrics.root_mean_squared_error,
    }
    return measure[task](truth, predicted)


def timed(fit, *arguments):
    began = time.process_time()
    return fit(*arguments), time.process_time() - began


@cache
def _warm_up():
    """Compile or load the kernels of every loss, which is no part of a fit's time."""
    logging.disable(logging.WARNING)
    rows = np.arange(90)
    for kind, values in ((FuzzyClassifier, 2), (FuzzyClassifier, 3), (FuzzyRegressor, 9)):
        kind(epochs=2, n_jobs=1).fit(rows[:, None] % 18, rows % values)


def fitted(task, train, seed, **options):
    """Our estimator after its fit on one thread, and the CPU seconds of that."""
    _warm_up()
    kind = FuzzyRegressor if task == "regression" else FuzzyClassifier
    options |= {"class_weight": "balanced"} if task == "imbalanced" else {}
    return timed(kind(random_state=seed, n_jobs=1, **options).fit, train[:, :-1], train[:, -1])


def loss_on_test(model, test):
    truth = test[:, -1].to_numpy()
    if model.classes:
        return metrics.log_loss(truth, model.predict_proba(test), labels=model.classes)
    return metrics.root_mean_squared_error(truth, model.predict(test))


def ours(task, train, test, seed, name="ours", **options):
    fit, seconds = fitted(task, train, seed, **options)
    truth = test[:, -1].to_numpy()
    for at, model in enumerate(fit.front_):
        record = {
            "learner": name,
            "conditions": model.n_conditions,
            "seconds": seconds,
            "pick": at == fit.front_.pick,
        }
        if record["pick"] and task != "imbalanced":
            record["expected"] = fit.expected_score_
            if model.classes:
                record["log_loss"] = loss_on_test(model, test)
        yield record | {"score": score(task, truth, model.predict(test))}


def as_numbers(task, train, test, flag_missing=False):
    """Text columns one-hot and missing values as medians, which is what the rivals need."""
    both = pd.concat([train.to_pandas(), test.to_pandas()], ignore_index=True)
    X = pd.get_dummies(both.iloc[:, :-1]).astype(float)
    if flag_missing:
        X = X.join(X.loc[:, X.isna().any()].isna().astype(float), rsuffix=" is missing")
    X = X.fillna(X[: len(train)].median()).to_numpy()
    y = (
        both.iloc[:, -1].to_numpy(float)
        if task == "regression"
        else pd.factorize(both.iloc[:, -1], sort=True)[0]
    )
    return X[: len(train)], y[: len(train)], X[len(train) :], y[len(train) :]


def rivals(task, train, test, seed):
    import imodels

    X, y, new_X, new_y = as_numbers(task, train, test)
    if task == "regression":
        learners = {
            "boosting": ensemble.HistGradientBoostingRegressor(random_state=seed),
            "linear": linear_model.LinearRegression(),
            "FIGS, 10 splits": imodels.FIGSRegressor(max_rules=10),
            "FIGS, 40 splits": imodels.FIGSRegressor(max_rules=40),
        }
    else:
        weights = "balanced" if task == "imbalanced" else None
        linear = linear_model.LogisticRegression(class_weight=weights, max_iter=1000)
        learners = {
            "boosting": ensemble.HistGradientBoostingClassifier(class_weight=weights, random_state=seed),
            "linear": pipeline.make_pipeline(preprocessing.StandardScaler(), linear),
            "tree, 16 splits": tree.DecisionTreeClassifier(
                max_leaf_nodes=17, class_weight=weights, random_state=seed
            ),
        } | ({} if weights else {"FIGS, 20 splits": imodels.FIGSClassifier(max_rules=20)})
    for name, learner in learners.items():
        fit, seconds = timed(learner.fit, X, y)
        splits = fit.complexity_ if "FIGS" in name else fit.get_n_leaves() - 1 if "tree" in name else None
        record = {"learner": name, "conditions": splits, "seconds": seconds, "pick": True}
        if task == "classification":
            record["log_loss"] = metrics.log_loss(new_y, fit.predict_proba(new_X), labels=np.unique(y))
        yield record | {"score": score(task, new_y, fit.predict(new_X))}
