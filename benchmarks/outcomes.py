"""Counts, times to an event, amounts and prediction intervals, beside the usual tools. Into docs/outcomes.md.

    python benchmarks/outcomes.py FOLDER --label field [--only counts survival amounts intervals robust] [--cache DIR]

FOLDER/counts, FOLDER/survival and FOLDER/regression hold NAME.csv, with the target last, and NAME.folds. Columns
named exposure and event have those roles. It needs scikit-survival and interpret-core. Every learner runs on one
thread, and times are CPU seconds. With --cache, the rivals' results are kept for the next run.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")

import argparse
import logging
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from joblib import Memory
from learners import as_numbers, timed
from pages import markdown, publish, split
from sklearn import clone, ensemble, linear_model, metrics, model_selection, preprocessing

from islands import FuzzyRegressor, FuzzySurvival

COVERAGE = 0.9
# The tables of FOLDER/regression whose target is a price or a wage.
AMOUNTS = ("ames", "car_prices", "Sacramento", "CPS1988", "diamonds", "Schooling", "wage2")


def inputs(table):
    return table[:, :-1].drop("exposure", "event", strict=False)


def outcomes(table):
    return table[:, -1].to_numpy()


def exposures(table):
    return table["exposure"].to_numpy() if "exposure" in table.columns else None


def events_and_times(table):
    return np.rec.fromarrays([table["event"].to_numpy() > 0, outcomes(table) * 1.0], names="event,time")


def standardised(train, test):
    tables = (inputs(each).with_columns(each[:, -1]) for each in (train, test))
    X, _, new_X, _ = as_numbers("regression", *tables, flag_missing=True)
    varies, scaler = np.ptp(X, axis=0) > 0, preprocessing.StandardScaler()
    return scaler.fit_transform(X[:, varies]), scaler.transform(new_X[:, varies])


def ours(estimator, size, score, train, y, **more):
    """The largest model of a fit that is limited to a size. And the pick and the time of a fit with all defaults."""
    fit, seconds = timed(lambda: estimator.fit(inputs(train), y, **more))
    plain = FuzzyRegressor(random_state=estimator.random_state, keep_extremes=True)
    within = clone(estimator).set_params(max_conditions=size).fit(inputs(train), y, **more).front_[-1]
    return {
        f"ours within {size}": score(within),
        "our pick": score(fit.model_),
        "our pick's conditions": fit.model_.n_conditions,
        "our time over squared error's": seconds / timed(plain.fit, inputs(train), train[:, -1])[1],
    }


def our_counts(train, test, fold):
    def deviance(model):
        return metrics.mean_poisson_deviance(outcomes(test), model.predict(test, exposures(test)))

    estimator = FuzzyRegressor(loss="poisson", random_state=fold)
    return ours(estimator, 15, deviance, train, train[:, -1], exposure=exposures(train))


def rival_counts(path, fold):
    train, test = split(path, fold)
    X, new_X = standardised(train, test)
    exposure, new_exposure = (
        np.ones(len(each)) if exposures(each) is None else exposures(each) / exposures(train).mean()
        for each in (train, test)
    )
    learners = {
        "GLM": linear_model.PoissonRegressor(alpha=1e-4, max_iter=1000),
        "boosting": ensemble.HistGradientBoostingRegressor(
            loss="poisson", early_stopping=True, random_state=fold
        ),
    }
    rates = {
        name: each.fit(X, outcomes(train) / exposure, exposure).predict(new_X)
        for name, each in learners.items()
    }
    return {
        name: metrics.mean_poisson_deviance(outcomes(test), each * new_exposure)
        for name, each in rates.items()
    }


def our_survival(train, test, fold):
    from sksurv.metrics import concordance_index_censored

    def concordance(model):
        y = events_and_times(test)
        return concordance_index_censored(y.event, y.time, model.predict(test))[0]

    return ours(FuzzySurvival(random_state=fold), 10, concordance, train, events_and_times(train))


def rival_survival(path, fold):
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    train, test = split(path, fold)
    X, new_X = standardised(train, test)
    # The ridge only lets Cox's model take a dummy for every category.
    learners = {
        "Cox": CoxPHSurvivalAnalysis(alpha=0.01),
        "forest": RandomSurvivalForest(min_samples_leaf=15, low_memory=True, random_state=fold),
    }
    y, new_y = events_and_times(train), events_and_times(test)
    return {name: each.fit(X, y).score(new_X, new_y) for name, each in learners.items()}


def our_amounts(train, test, fold):
    def error(model):
        return metrics.mean_absolute_error(outcomes(test), model.predict(test))

    return ours(FuzzyRegressor(loss="gamma", random_state=fold), 30, error, train, train[:, -1])


def rival_amounts(path, fold):
    from interpret.glassbox import ExplainableBoostingRegressor

    train, test = split(path, fold)
    fit = ExplainableBoostingRegressor(n_jobs=1, outer_bags=2).fit(inputs(train).to_pandas(), outcomes(train))
    return {"EBM": metrics.mean_absolute_error(outcomes(test), fit.predict(inputs(test).to_pandas()))}


def interval_figures(whose, predicted, ends, truth):
    """The thirds are those of the test rows, in order of their predictions."""
    holds = (ends[:, 0] <= truth) & (truth <= ends[:, 1])
    thirds = np.array_split(np.argsort(predicted, kind="stable"), 3)
    figures = {f"{whose} third {at}": holds[rows].mean() for at, rows in enumerate(thirds)}
    return figures | {f"{whose} coverage": holds.mean(), f"{whose} width": np.ptp(ends, axis=1).mean()}


def our_intervals(train, test, fold):
    fit = FuzzyRegressor(random_state=fold).fit(inputs(train), train[:, -1])
    return interval_figures("our", fit.predict(test), fit.predict_interval(test, COVERAGE), outcomes(test))


def rival_intervals(path, fold):
    """Split-conformal boosting: a fifth of the training rows gives the quantile of the absolute errors."""
    train, test = split(path, fold)
    X, new_X = standardised(train, test)
    X, held_X, y, held_y = model_selection.train_test_split(
        X, outcomes(train), test_size=0.2, random_state=fold
    )
    fit = ensemble.HistGradientBoostingRegressor(random_state=fold).fit(X, y)
    errors, predicted = np.sort(np.abs(fit.predict(held_X) - held_y)), fit.predict(new_X)
    half = errors[int(np.ceil(COVERAGE * (len(errors) + 1))) - 1]
    return interval_figures("boosting's", predicted, predicted[:, None] + [-half, half], outcomes(test))


def our_robust_times(train, test, fold):
    def seconds(**options):
        return timed(FuzzyRegressor(random_state=fold, **options).fit, inputs(train), train[:, -1])[1]

    squared = seconds()
    return {
        "Huber's time": seconds(loss="huber") / squared,
        "the 0.9 quantile's time": seconds(quantile=0.9) / squared,
    }


def no_rivals(path, fold):
    return {}


def over(reference):
    """The learners' figures as shares of the least among some of them."""

    def figures(means):
        learners = [name for name in means if not name.startswith(("our pick's", "our time"))]
        return means.assign(**means[learners].div(means[reference].min(axis=1), axis=0))

    return figures


def interval_summary(means):
    columns = {}
    for whose in ("our", "boosting's"):
        columns[f"{whose} coverage"] = means[f"{whose} coverage"]
        columns[f"{whose} worst third"] = means.filter(like=f"{whose} third").min(axis=1)
    return pd.DataFrame(
        columns | {"our width over boosting's": means["our width"] / means["boosting's width"]}
    )


# The folder, the number of folds, our run, the rivals' run, and the figures to show from the means over folds.
PARTS = {
    "counts": ("counts", 5, our_counts, rival_counts, over(["GLM", "boosting"])),
    "survival": ("survival", 5, our_survival, rival_survival, pd.DataFrame),
    "amounts": ("regression", 3, our_amounts, rival_amounts, over(["EBM"])),
    "intervals": ("regression", 5, our_intervals, rival_intervals, interval_summary),
    "robust": ("regression", 1, our_robust_times, no_rivals, pd.DataFrame),
}


def tables(folder, part):
    paths = sorted(folder.glob(f"{PARTS[part][0]}/*.csv"), key=lambda path: path.stem.lower())
    return [path for path in paths if part != "amounts" or path.stem in AMOUNTS]


def warm_up():
    """Compile or load the kernels, which is no part of a fit's time."""
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    table = pl.DataFrame({"x": np.arange(90) % 18, "event": np.arange(90) % 2, "y": 1 + np.arange(90) % 9})
    for loss in ("squared", "poisson", "gamma", "huber", "quantile"):
        FuzzyRegressor(loss=loss, epochs=1).fit(inputs(table), outcomes(table))
    FuzzySurvival(epochs=1).fit(inputs(table), events_and_times(table))


def report(folder, part, memory):
    _, folds, run_ours, run_rivals, figures = PARTS[part]
    records = [
        {"table": path.stem} | run_ours(*split(path, fold), fold) | memory.cache(run_rivals)(path, fold)
        for path in tables(folder, part)
        for fold in range(folds)
    ]
    shown = figures(pd.DataFrame(records).groupby("table", sort=False).mean())
    shown.loc["mean"] = shown.mean()
    digits = [1 if name.endswith("conditions") else 2 if "time" in name else 3 for name in shown]
    rows = ([name, *map("{:.{}f}".format, values, digits)] for name, *values in shown.itertuples())
    return markdown(["table", *shown], rows)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--label", required=True, help="the prefix of the page's sections")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cache", type=Path)
    options = parser.parse_args()
    warm_up()
    for part in options.only:
        publish(f"{options.label}-{part}", report(options.folder, part, Memory(options.cache, verbose=0)))


if __name__ == "__main__":
    main()
