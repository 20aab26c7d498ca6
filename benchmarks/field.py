"""The pick beside the Explainable Boosting Machine and MARS, on tables such as users bring. Into docs/accuracy.md.

    python benchmarks/field.py FOLDER --label field [--default-ebm] [--jobs 2]

FOLDER/classification and FOLDER/regression hold NAME.csv, with the target last, and NAME.folds. The first three
folds are run. MARS needs R with the package earth. Every learner runs on one thread, and times are CPU seconds.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")

import argparse
import subprocess
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from learners import as_numbers, fitted, loss_on_test, timed
from pages import markdown, publish, split
from sklearn import metrics

FOLDS, OTHER_SEED = range(3), 100
EBM, DEFAULT_EBM = "EBM, two bags", "EBM, its own 14 bags"


def scored(task, truth, predicted):
    """`predicted` holds numbers, or each class's probability in the order of the sorted labels."""
    if task == "regression":
        return {"loss": metrics.root_mean_squared_error(truth, predicted)}
    one_hot = truth[:, None] == np.unique(truth)
    return {"loss": metrics.log_loss(truth, predicted), "auc": metrics.roc_auc_score(one_hot, predicted)}


def ours(task, train, test, fold):
    fit, seconds = fitted(task, train, fold)
    model, row = fit.model_, fit.front_.rows[fit.front_.pick]
    predicted = model.predict(test) if task == "regression" else model.predict_proba(test)
    record = scored(task, test[:, -1].to_numpy(), predicted)
    record |= {"conditions": model.n_conditions, "seconds": seconds}
    record["expected"] = row["expected_rmse" if task == "regression" else "expected_log_loss"]
    record["largest"] = loss_on_test(fit.front_[-1], test)
    if fold == 0:
        other = fitted(task, train, OTHER_SEED)[0].model_
        used = [{variable.column for variable in each.variables} for each in (model, other)]
        record["shared"] = len(used[0] & used[1]) / len(used[0] | used[1]) if any(used) else 1
    return record


def ebm(task, train, test, **options):
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingRegressor if task == "regression" else ExplainableBoostingClassifier
    fit, seconds = timed(kind(n_jobs=1, **options).fit, train[:, :-1].to_pandas(), train[:, -1].to_numpy())
    predicted = (fit.predict if task == "regression" else fit.predict_proba)(test[:, :-1].to_pandas())
    size = sum(map(len, fit.term_features_))
    return scored(task, test[:, -1].to_numpy(), predicted) | {"conditions": size, "seconds": seconds}


def mars(task, train, test):
    X, y, new_X, new_y = as_numbers(task, train, test, flag_missing=True)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("train.csv", "test.csv", "predicted.csv")]
        pd.DataFrame(X).assign(target=y).to_csv(files[0], index=False)
        pd.DataFrame(new_X).to_csv(files[1], index=False)
        command = ["Rscript", Path(__file__).with_name("mars.R"), *files[:2], task, files[2]]
        seconds, size = map(float, subprocess.run(command, capture_output=True, check=True).stdout.split())
        predicted = pd.read_csv(files[2]).to_numpy()
    if task != "regression":
        # Each of several classes has a binomial model of its own.
        predicted = np.hstack([1 - predicted, predicted]) if predicted.shape[1] == 1 else predicted
        predicted = predicted / predicted.sum(axis=1, keepdims=True)
    return scored(task, new_y, predicted) | {"conditions": size, "seconds": seconds}


def run_fold(path, fold, with_default_ebm):
    warnings.simplefilter("ignore")
    rows = (path.parent.name, *split(path, fold))
    records = {"our pick": ours(*rows, fold), EBM: ebm(*rows, outer_bags=2), "MARS": mars(*rows)}
    if with_default_ebm and fold == 0:
        records[DEFAULT_EBM] = ebm(*rows)
    return [record | {"learner": name, "table": path.stem, "fold": fold} for name, record in records.items()]


def geometric(values):
    return np.exp(np.log(values).mean())


def summary(results, loss):
    """Means over a table's folds, and then over tables: geometric ones for ratios, sizes and times."""
    means = {
        name: rows.drop(columns="learner").groupby("table").mean()
        for name, rows in results.groupby("learner")
    }
    own, over_ebm = means["our pick"], {name: each.loss / means[EBM].loss for name, each in means.items()}
    has_auc = "auc" in results
    yield markdown(
        ["learner", f"{loss} over EBM's", *["AUC"] * has_auc, "conditions", "CPU s"],
        [
            [name, f"{geometric(over_ebm[name]):.3f}"]
            + ([f"{means[name].auc.mean():.3f}"] if has_auc else [])
            + [
                f"{geometric(means[name][column].clip(lower=least)):.3g}"
                for column, least in (("conditions", 1), ("seconds", 0.001))
            ]
            for name in ("our pick", EBM, "MARS")
        ],
    )
    yield (
        f"The front's largest model has {geometric(own.largest / means[EBM].loss):.3f} of EBM's {loss}. "
        f"The pick's expected {loss} is {geometric(own.expected / own.loss):.3f} of its test {loss}. "
        f"On the first fold, two seeds' picks share {own.shared.mean():.2f} of their columns."
    )
    if DEFAULT_EBM in means:
        first = results.query("fold == 0").pivot(index="table", columns="learner")
        time, error = (
            geometric(each["our pick"] / each[DEFAULT_EBM]) for each in (first.seconds, first.loss)
        )
        yield (
            f"Beside EBM with its own defaults, on the first fold, we take {time:.3f} of the CPU time "
            f"for {error:.3f} of the {loss}."
        )
    columns = over_ebm["our pick"].round(3), own.conditions.round(1), over_ebm["MARS"].round(3)
    header = ["table", f"our {loss} over EBM's", "our conditions", f"MARS's {loss} over EBM's"]
    yield markdown(header, pd.concat(columns, axis=1).itertuples())


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--label", required=True, help="the prefix of the page's sections")
    parser.add_argument(
        "--default-ebm", action="store_true", help="also run EBM's own defaults on the first fold"
    )
    parser.add_argument("--jobs", type=int, default=1, help="folds to run at once")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        for task, loss in {"classification": "log loss", "regression": "RMSE"}.items():
            paths = sorted(options.folder.glob(f"{task}/*.csv"))
            runs = [
                pool.submit(run_fold, path, fold, options.default_ebm) for path in paths for fold in FOLDS
            ]
            results = pd.DataFrame([record for run in runs for record in run.result()])
            publish(f"{options.label}-{task}", "\n\n".join(summary(results, loss)))


if __name__ == "__main__":
    main()
