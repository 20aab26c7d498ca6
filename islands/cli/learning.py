"""The commands that search."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from islands.cli import options as o

if TYPE_CHECKING:
    from fuzzycore.tasks.front import Front
    from islands.search.driver import Watcher

Names = list[str] | None


def fit(
    table: o.Table,
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    out: o.Out,
    overwrite: o.Overwrite = False,
    task: Annotated[str | None, Option(help="classification or regression. [default: by the target]")] = None,
    kind: Annotated[
        str | None,
        Option(help="singleton, mamdani, tsk, winner, scatter or type2. [default: additive or vote]"),
    ] = None,
    method: Annotated[str | None, Option(help="A named method, such as anfis or farc-hd.")] = None,
    method_options: Annotated[Names, Option("--method-option", help="NAME=VALUE, such as labels=7.")] = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    time: o.Time = None,
    workers: o.Workers = None,
    address: o.Address = None,
    metrics_port: o.MetricsPort = None,
    metrics_host: o.MetricsHost = None,
    objectives: Annotated[
        Names,
        Option("--objectives", "--objective", help="What to trade, with commas. [default: error,conditions]"),
    ] = None,
    limits: o.Limits = None,
    reference: o.Reference = None,
    priorities: o.Priorities = None,
    column_costs: Annotated[
        Names, Option("--column-cost", help="COLUMN=COST, for the objective cost.")
    ] = None,
    prior_rules: Annotated[Names, Option("--prior-rule", help="A rule that no model may contradict.")] = None,
    max_conditions: Annotated[int | None, Option(help="The most conditions in any model.")] = None,
    max_rules: Annotated[int | None, Option(help="The most rules in any model.")] = None,
    longest_rule: Annotated[int | None, Option(help="The most conditions in one rule. [default: 3]")] = None,
    weights: Annotated[str | None, Option(metavar="COLUMN", help="A column of row weights.")] = None,
    class_weight: Annotated[Names, Option(help="balanced, or CLASS=WEIGHT for each class.")] = None,
    scoring: Annotated[
        str | None, Option(help="Pick by accuracy, balanced_accuracy, g_mean, f1 or auc.")
    ] = None,
    monotone: Annotated[Names, Option(help="COLUMN=increasing or COLUMN=decreasing.")] = None,
    require: Annotated[Names, Option(metavar="COLUMN", help="A column that every model must use.")] = None,
    exclude: Annotated[Names, Option(metavar="COLUMN", help="A column that no model may use.")] = None,
    terms: Annotated[Names, Option(help="Your own words for a column, such as age=young,old.")] = None,
    folds: Annotated[int | None, Option(help="Folds of validation; 1 holds rows out.")] = None,
    groups: Annotated[str | None, Option(metavar="COLUMN", help="Validate on whole groups of rows.")] = None,
    ordered_by: Annotated[str | None, Option(metavar="COLUMN", help="Validate on the latest rows.")] = None,
    lags: Annotated[int | None, Option(help="Forecast from this many earlier values of the target.")] = None,
    algorithms: Annotated[Names, Option("--algorithm", help="An algorithm for the line-up.")] = None,
    islands: Annotated[int | None, Option(help="How many islands. [default: one for each algorithm]")] = None,
    topology: Annotated[str | None, Option(help="Where migrants go: full, ring or none.")] = None,
    encoding: o.Encoding = None,
    separator: o.Separator = None,
    decimal: o.Decimal = None,
    date_order: o.DateOrder = None,
    header_row: o.HeaderRow = None,
    sheet: o.Sheet = None,
    gaps: o.Gaps = None,
) -> None:
    """Learn a front of models from a table, and pick one."""
    given = dict(locals())
    del given["out"], given["overwrite"], given["metrics_port"], given["metrics_host"]
    given["read"] = o.reading_options(given)
    given["class_weight"] = (
        "balanced" if class_weight == ["balanced"] else o.pairs("--class-weight", class_weight)
    )
    given |= o.preferences(given)
    given["objectives"] = objectives and [name.strip() for names in objectives for name in names.split(",")]
    given["column_costs"] = o.pairs("--column-cost", column_costs)
    given["method_options"] = o.pairs("--method-option", method_options)
    given["monotone"] = o.pairs("--monotone", monotone)
    given["terms"] = o.term_names(terms)
    run_options(given, out, overwrite, metrics_port, metrics_host)


def run(
    job: Annotated[Path, Argument(metavar="JOB.toml", help="A job file.")],
    out: o.Out,
    overwrite: o.Overwrite = False,
    resume: o.Resume = False,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    time: o.Time = None,
    workers: o.Workers = None,
    address: o.Address = None,
    metrics_port: o.MetricsPort = None,
    metrics_host: o.MetricsHost = None,
) -> None:
    """Run the search that a job file describes. Flags take the place of its values."""
    from islands.job import read_job_file

    flags = {"seed": seed, "epochs": epochs, "time": time, "workers": workers, "address": address}
    options = read_job_file(job) | {name: value for name, value in flags.items() if value is not None}
    sys.path.append(str(job.absolute().parent))
    run_options(options, out, overwrite, metrics_port, metrics_host, resume)


def resume(
    run: Annotated[str, Argument(metavar="RUN", help="A run folder.")],
    epochs: Annotated[int | None, Option(help="Go on until this many epochs in all have run.")] = None,
    time: Annotated[str | None, Option(help="Go on until the search has had this long in all.")] = None,
    table: Annotated[str | None, Option(help="Where the table is now, if it has moved.")] = None,
    workers: o.Workers = None,
    address: o.Address = None,
    metrics_port: o.MetricsPort = None,
    metrics_host: o.MetricsHost = None,
) -> None:
    """Go on with a run that was stopped or killed, or extend a finished one."""
    from islands.runs.running import Watching, resume_run

    changes = {"epochs": epochs, "time": time, "table": table, "workers": workers, "address": address}
    search_and_print(
        lambda watch: resume_run(run, Watching(watch, None, metrics_port, metrics_host), **changes), run
    )


def run_options(
    options: dict[str, Any],
    out: str,
    overwrite: bool,
    metrics_port: int | None = None,
    metrics_host: str | None = None,
    resume: bool = False,
) -> None:
    from islands.job import make_job
    from islands.runs.running import Watching, run_job

    job = make_job(options)
    search_and_print(
        lambda watch: run_job(job, out, overwrite, resume, Watching(watch, None, metrics_port, metrics_host)),
        out,
    )


def search_and_print(search: Callable[["Watcher"], tuple["Front", bool]], out: str) -> None:
    from islands.cli.display import print_front, progress

    # Users' own algorithms and objectives may be in the current folder, as they may for `python -m`.
    sys.path.append(str(Path.cwd()))
    with progress() as watch:
        front, complete = search(watch)
    print_front(front)
    print(f"{'Wrote' if complete else 'Stopped early, and wrote the front so far to'} {out}", file=sys.stderr)
    if not complete:
        raise typer.Exit(130)
