"""Our estimators and their Python rivals, each as a function from training and test rows to records."""

import time
from importlib import import_module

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


def ours(task, train, test, seed, name="ours", **options):
    kind = FuzzyRegressor if task == "regression" else FuzzyClassifier
    options |= {"class_weight": "balanced"} if task == "imbalanced" else {}
    fit, seconds = timed(kind(random_state=seed, **options).fit, train[:, :-1], train[:, -1])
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
                record["log_loss"] = metrics.log_loss(truth, model.predict_proba(test), labels=model.classes)
        yield record | {"score": score(task, truth, model.predict(test))}


def as_numbers(task, train, test):
    """Text columns one-hot and gaps as medians, which is what the rivals need."""
    both = pd.concat([train.to_pandas(), test.to_pandas()], ignore_index=True)
    X = pd.get_dummies(both.iloc[:, :-1]).astype(float)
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


def spike(task, train, test, seed, steps=2000):
    """The throw-away search that comes with the benchmark data, which serves as a clock on any machine."""
    X, y, new_X, new_y = as_numbers(task, train, test)
    make = import_module("spike").Search
    search, seconds = timed(lambda: make(X, y, task == "regression", seed=seed, maxc=60).fit(steps))
    for model in search.front():
        record = {
            "learner": "spike",
            "conditions": model.size,
            "seconds": seconds,
            "pick": model is search.pick(2),
        }
        yield record | {"score": score(task, new_y, search.predict(model, new_X))}
