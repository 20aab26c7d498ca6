"""What benchmarks/everything.py times, on made inputs that nothing was tuned on.

As a command in the folder of the inputs, it times one workload's Python call, or its rival, and prints the seconds:

    python benchmarks/workloads.py NAME ours|rival
"""

import gzip
import logging
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import fuzzycore
import islands
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers.tables import read_table
from fuzzycore.io.exports import EXCHANGED, FORMATS
from fuzzycore.methods.catalogue import CLASSIFIERS, REGRESSORS

SIZES = (1, 10)
ROWS, ROWS_TO_READ, ROWS_OF_A_SHEET = 1000, 100_000, 10_000
KINDS = {
    "regression": (
        *("singleton", "mamdani", "tsk"),
        *("scatter-singleton", "scatter-mamdani", "scatter-tsk", "type2-singleton", "type2-tsk"),
    ),
    "classification": ("winner", "scatter-winner", "type2-winner"),
}


class Workload(NamedTuple):
    """Each function takes a size, and runs in the folder of the inputs. A call is prepared, and then timed."""

    call: Callable[[int], Callable[[], object]] | None
    job: Callable[[int], dict] | None = None  # for `islands run` and `islands submit`
    command: Callable[[int], list[str]] | None = None
    rival: str = ""  # another workload's name, or that of `rival_call`
    rival_call: Callable[[int], Callable[[], object]] | None = None


def table(rows, task="classification", columns=12):
    """Skewed and correlated columns. The target bends with four of them, and has three classes or none."""
    rng = np.random.default_rng(rows)
    x = rng.standard_normal((columns, rows)) + 0.5 * rng.standard_normal(rows)
    y = np.tanh(2 * x[0]) * (1 + (x[1] > 0.3)) + np.abs(x[2]) - 0.4 * x[1] * x[3].clip(0)
    y += rng.normal(0, 0.3, rows)
    x[1::2] = np.exp(x[1::2] / 2)
    frame = pl.DataFrame(x.round(4), [f"x{at}" for at in range(columns)], orient="col")
    labels = np.array(["low", "middle", "top"])[np.digitize(y, (0, 1.5))]
    return frame.with_columns(
        pl.Series(
            "class" if task == "classification" else "y", labels if task == "classification" else y.round(4)
        )
    )


def expert(terms):
    """A Mamdani system with a rule for each pair of terms."""
    words = [f"t{at}" for at in range(terms)]
    system = fuzzycore.System().input("x0", (-4, 4), words).input("x2", (-4, 4), words)
    system = system.output("y", (-3, 6), words)
    for first, second in np.ndindex(terms, terms):
        conclusion = words[(first + abs(2 * second - terms + 1)) // 2]
        system = system.rule(f"IF x0 is {words[first]} AND x2 is {words[second]} THEN y is {conclusion}")
    return system.model()


def write_inputs():
    for size in SIZES:
        for task in KINDS:
            for columns in (4, 12):
                table(size * ROWS, task, columns).write_csv(f"{task}-{columns}-{size}.csv")
        long, short = table(size * ROWS_TO_READ), table(size * ROWS_OF_A_SHEET)
        long.write_csv(f"rows-{size}.csv")
        long.write_parquet(f"rows-{size}.parquet")
        Path(f"rows-{size}.csv.gz").write_bytes(gzip.compress(long.write_csv().encode(), 1))
        short.write_excel(f"rows-{size}.xlsx")
        types = "".join(f"@attribute {name} numeric\n" for name in short.columns[:-1])
        header = f"@relation rows\n{types}@attribute class {{low,middle,top}}\n@data\n"
        Path(f"rows-{size}.arff").write_text(header + short.write_csv(include_header=False))
        short.write_csv(f"short-{size}.csv")
        system = expert(round(3 * size**0.5))
        system.save(f"system-{size}.json")
        for format in EXCHANGED:
            Path(f"system-{size}.{format}").write_text(system.export(format))
        job = islands.Job(table=f"classification-12-{size}.csv", target="class", workers=1)
        islands.run_job(job, f"run-{size}")


def _parts(file):
    frame = pl.read_csv(file)
    return frame[:, :-1], frame[:, -1]


def _learning(task, columns, rival, rival_call=None, **options):
    def call(size):
        estimator = islands.FuzzyRegressor if task == "regression" else islands.FuzzyClassifier
        return partial(estimator(random_state=0, **options).fit, *_parts(job(size)["table"]))

    def job(size):
        target = "y" if task == "regression" else "class"
        return {"table": f"{task}-{columns}-{size}.csv", "target": target, **options}

    return Workload(call, job, None, rival, rival_call)


def _ebm(task, size):
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingRegressor if task == "regression" else ExplainableBoostingClassifier
    X, y = _parts(f"{task}-12-{size}.csv")
    return partial(kind(outer_bags=2, n_jobs=1).fit, X.to_pandas(), y.to_numpy())


def _mining(task, rival, search):
    def call(size):
        miner = islands.FuzzySubgroupMiner if task == "subgroups" else islands.FuzzyRuleMiner
        frame = pl.read_csv(job(size)["table"])
        return partial(miner(random_state=0).fit, frame, *["class"] * (task == "subgroups"))

    def job(size):
        target = {"target": "class"} if task == "subgroups" else {}
        return {"task": task, "table": f"classification-12-{size}.csv", **target}

    def rival_call(size):
        import mining

        return partial(getattr(mining, search), pl.read_csv(job(size)["table"]))

    return Workload(call, job, None, rival, rival_call)


def _job(options, rival="", rival_call=None):
    def call(size):
        return lambda: islands.run_job(islands.Job(**options(size), workers=1), f"run-{time.time_ns()}")

    return Workload(call, options, None, rival, rival_call)


def _problem(size):
    arguments = {"prob_id": 3, "dim": 15, "fdim": 6}
    budget = {"front_size": 126, "islands": 3, "population": 42, "generations": 10, "epochs": 5 * size}
    return {"problem": "pygmo:dtlz", "arguments": arguments, **budget}


def _pymoo(size):
    from pymoo.algorithms.moo.nsga3 import NSGA3
    from pymoo.optimize import minimize
    from pymoo.problems import get_problem

    from islands.algorithms.reference_directions import uniform_directions

    problem, generations = get_problem("dtlz3", n_var=15, n_obj=6), 1 + 10 * (5 * size - 1)
    return partial(minimize, problem, NSGA3(uniform_directions(6, 126)), ("n_gen", generations), seed=0)


def _control(size):
    plant = {"numerator": [2.0], "denominator": [1.0, 1.2, 2.0]}
    scenarios = {"count": 3 * size, "duration": 8, "sample_time": 0.05, "saturation": 5}
    return {"plant": plant, "scenarios": scenarios, "epochs": 3}


def _reading(suffix, rival, read):
    def file(size):
        return f"rows-{size}.{suffix}"

    return Workload(
        lambda size: partial(read_table, file(size), ReadOptions()),
        command=lambda size: ["predict", "run-1", file(size)],
        rival=rival,
        rival_call=lambda size: partial(read, file(size)),
    )


def _arff(file):
    from scipy.io.arff import loadarff

    return loadarff(file)


def _loading(suffix, rival):
    return Workload(
        lambda size: partial(fuzzycore.load, f"system-{size}.{suffix}"),
        command=lambda size: ["show", f"system-{size}.{suffix}"],
        rival=rival,
    )


def _exporting(format):
    return Workload(
        lambda size: partial(fuzzycore.load(f"system-{size}.json").export, format),
        command=lambda size: ["export", f"system-{size}.json", "--format", format],
        rival="load .json",
    )


def _using(verb, file, rival, rival_call=None):
    return Workload(
        lambda size: partial(getattr(fuzzycore.load("run-10/model.json"), verb), _parts(file(size))[0]),
        command=lambda size: [verb, "run-10", file(size)],
        rival=rival,
        rival_call=rival_call,
    )


def _boosting(size):
    from sklearn.ensemble import HistGradientBoostingClassifier

    fit = HistGradientBoostingClassifier(random_state=0).fit(*_parts("classification-12-10.csv"))
    return partial(fit.predict, _parts(f"rows-{size}.csv")[0])


def _forest(size):
    from sklearn.ensemble import RandomForestClassifier

    fit = RandomForestClassifier(random_state=0).fit(*_parts("classification-12-1.csv"))
    return partial(fit.decision_path, _parts(f"short-{size}.csv")[0])


TASKS = {
    **{task: _learning(task, 12, "EBM, two bags", partial(_ebm, task)) for task in KINDS},
    "four objectives": _learning(
        "classification", 12, "classification", objectives=["error", "conditions", "variables", "cofiring"]
    ),
    "tuning": _job(
        lambda size: {"model": "system-1.json", "table": f"regression-12-{size}.csv"}, "regression"
    ),
    "associations": _mining("associations", "niaarm", "niaarm_search"),
    "subgroups": _mining("subgroups", "pysubgroup", "pysubgroup_search"),
    "control": _job(_control),
    "problem": _job(_problem, "pymoo", _pymoo),
}
LEARNERS = {
    **{kind: _learning(task, 12, task, kind=kind) for task, kinds in KINDS.items() for kind in kinds},
    **{name: _learning("regression", 4, "regression", method=name) for name in REGRESSORS},
    **{name: _learning("classification", 4, "classification", method=name) for name in CLASSIFIERS},
}
USES = {
    "read .csv": _reading("csv", "polars", pl.read_csv),
    "read .csv.gz": _reading("csv.gz", "polars", pl.read_csv),
    "read .parquet": _reading("parquet", "polars", pl.read_parquet),
    "read .xlsx": _reading("xlsx", "polars", pl.read_excel),
    "read .arff": _reading("arff", "SciPy", _arff),
    "predict": _using("predict", "rows-{}.csv".format, "boosting", _boosting),
    "explain": _using("explain", "short-{}.csv".format, "a forest's decision paths", _forest),
    "report": Workload(None, command=lambda size: ["report", f"run-{size}"], rival="classification"),
    "load .json": _loading("json", ""),
    **{f"load .{format}": _loading(format, "load .json") for format in EXCHANGED},
    **{f"export {format}": _exporting(format) for format in FORMATS},
}
WORKLOADS = TASKS | LEARNERS | USES


def seconds_of(call):
    """The least of as many calls as start within a quarter of a second."""
    times = []
    while sum(times) < 0.25:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return min(times)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    workload = WORKLOADS[sys.argv[1]]
    prepare = workload.call if sys.argv[2] == "ours" else workload.rival_call
    prepare(1)()  # imports, and loads or compiles kernels
    print(*(seconds_of(prepare(size)) for size in SIZES))
