"""The commands that search. Each fills in a job."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument, Option

from fuzzycore.errors import InputError
from islands.cli import options as o
from islands.cli.flags import Flags

if TYPE_CHECKING:
    from islands.service.studies.sweep import Study

_MetricsPort = Annotated[int | None, Option(min=0, max=65535, help="Serve Prometheus metrics on this port.")]
_MetricsHost = Annotated[str | None, Option(help="The address to serve them on. [default: 127.0.0.1]")]
_RESUME_HELP = {
    "epochs": "Go on until this many epochs in all have run.",
    "time": "Go on until the search has had this long in all.",
    "evaluations": "Go on until this many candidates in all have been evaluated.",
    "table": "Where the table is now, if it has moved.",
    "model": "Where the model to tune is now, if it has moved.",
}


class _RunFlags(NamedTuple):
    """The flags of a searching command that are not options of its job."""

    out: Annotated[str, Option(metavar="RUN", help="The folder for the results.")]
    overwrite: o.Overwrite = False
    resume: o.Resume = False
    metrics_port: _MetricsPort = None
    metrics_host: _MetricsHost = None


def fit(
    table: o.Table,
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    run_flags: _RunFlags,
    options: Annotated[
        o.Options, Flags(task="classification", but=("table", "target"), other_task="regression")
    ],
    task: Annotated[str | None, Option(help="classification or regression. [default: by the target]")] = None,
) -> None:
    """Learn a front of models from a table, and pick one."""
    _search(options | {"task": task, "table": table, "target": target}, run_flags)


def tune(
    model: Annotated[
        str,
        Argument(metavar="MODEL", help="A run folder, a saved model, or a .rules, .fll, .fcl or .fis file."),
    ],
    table: o.Table,
    run_flags: _RunFlags,
    options: Annotated[o.Options, Flags(task="tuning", but=("model", "table"))],
) -> None:
    """Tune a model's terms and select its rules, for a front of error, size and distance from the original."""
    _search(options | {"task": "tuning", "model": model, "table": table}, run_flags)


def mine(
    table: o.Table,
    run_flags: _RunFlags,
    options: Annotated[o.Options, Flags(task="associations", but=("table",))],
) -> None:
    """Find fuzzy association rules in a table or in baskets."""
    _search(options | {"task": "associations", "table": table}, run_flags)


def subgroups(
    table: o.Table,
    target: Annotated[str, Option(metavar="COLUMN", help="The classes or the number to describe.")],
    run_flags: _RunFlags,
    options: Annotated[o.Options, Flags(task="subgroups", but=("table", "target", "consequents"))],
    classes: Annotated[
        list[str] | None,
        Option("--class", help="A class to describe, or high or low for a number. [default: all]"),
    ] = None,
) -> None:
    """Find the subgroups in which a class, or a high or low number, is unusually common."""
    wanted = classes and [f"{target}={label}" for label in classes]
    _search(
        options | {"task": "subgroups", "table": table, "target": target, "consequents": wanted}, run_flags
    )


def control(
    plant: Annotated[str, Argument(metavar="PLANT", help="dc-motor, building, hvac, or a job file.")],
    run_flags: _RunFlags,
    options: Annotated[o.Options, Flags(task="control", but=("plant",))],
) -> None:
    """Design a front of fuzzy controllers for a plant, beside classical ones with the same budget."""
    is_file = plant.lower().endswith(".toml")
    job = _from_file(Path(plant), options, run_flags) if is_file else options | {"plant": plant}
    _search({"task": "control"} | job, run_flags, options)


def run(
    job: o.JobFile,
    run_flags: _RunFlags,
    options: Annotated[o.Options, Flags(("seed", "epochs", "time", "evaluations", "workers", "address"))],
) -> None:
    """Run the search that a job file describes, or the study of its [sweep]. Flags take the place of its values."""
    _search(_from_file(job, options, run_flags), run_flags, options)


def resume(
    run: o.Run,
    changes: Annotated[o.Options, Flags((*_RESUME_HELP, "workers", "address"), meanings=_RESUME_HELP)],
    metrics_port: _MetricsPort = None,
    metrics_host: _MetricsHost = None,
) -> None:
    """Go on with a run or a study that was stopped or killed, or extend a finished run."""
    from islands.service.console.display import search_and_print
    from islands.service.runs.folder import STUDY, RunFolder
    from islands.service.runs.monitoring import Monitoring
    from islands.service.runs.running import resume_run

    _check_metrics(metrics_port, metrics_host)
    if RunFolder(run).store.exists(STUDY):
        return _resume_study(changes, _RunFlags(run, False, False, metrics_port, metrics_host))
    search_and_print(
        lambda callback: resume_run(run, Monitoring(callback, None, metrics_port, metrics_host), **changes),
        run,
    )


def _from_file(path: Path, flags: o.Options, run_flags: _RunFlags) -> o.Options:
    """A job file's options, where a flag replaces a value or one key of a table.

    The file's folder joins `sys.path`, since the user's own modules may lie there.
    """
    from islands.service.job import read_job_file
    from islands.service.runs.monitoring import reporting_refusal

    with reporting_refusal(run_flags.out, flags.get("address")):
        options = read_job_file(path)
    sys.path.append(str(path.absolute().parent))
    for name, given in flags.items():
        in_table = isinstance(given, dict) and isinstance(options.get(name), dict)
        options[name] = options[name] | given if in_table else given
    return options


def _search(options: o.Options, run_flags: _RunFlags, flags: Iterable[str] = ()) -> None:
    """`flags` names the options that were typed beside a job file."""
    if "sweep" in options:
        return _study(options, run_flags, flags)
    from islands.service.console.display import search_and_print
    from islands.service.job import make_job
    from islands.service.runs.monitoring import Monitoring, reporting_refusal
    from islands.service.runs.running import run_job

    (out, overwrite, resume, port, host), address = run_flags, options.get("address")
    with reporting_refusal(out, address if isinstance(address, str) else None):
        job = make_job(options)
        _check_metrics(port, host)
    search_and_print(
        lambda callback: run_job(job, out, overwrite, resume, Monitoring(callback, None, port, host)), out
    )


def _study(options: o.Options, run_flags: _RunFlags, flags: Iterable[str]) -> None:
    from islands.service.runs.monitoring import reporting_refusal
    from islands.service.studies.sweep import Study

    address = options.get("address")
    with reporting_refusal(run_flags.out, address if isinstance(address, str) else None):
        study = Study.of(options, {name: options[name] for name in flags})
        _check_metrics(run_flags.metrics_port, run_flags.metrics_host)
    _run_study(study, options, run_flags)


def _resume_study(changes: o.Options, run_flags: _RunFlags) -> None:
    from islands.service.studies.folder import StudyFolder
    from islands.service.studies.sweep import PLACEMENT

    if others := [f"--{name}" for name in changes if name not in PLACEMENT]:
        raise InputError(f"A study resumes without {', '.join(others)}. Change its job file, and run that.")
    _run_study(StudyFolder(run_flags.out).study(), changes, run_flags)


def _run_study(study: "Study", options: o.Options, run_flags: _RunFlags) -> None:
    from islands.service.console.study_display import run_and_print
    from islands.service.runs.monitoring import Monitoring
    from islands.service.studies.running import StudySettings, placement

    out, overwrite, resume, port, host = run_flags
    monitoring = Monitoring(metrics_port=port, metrics_host=host)
    run_and_print(study, out, StudySettings(overwrite, resume, *placement(options), monitoring))


def _check_metrics(port: int | None, host: str | None) -> None:
    if host and port is None:
        raise InputError("--metrics-host needs --metrics-port, since no metrics are served without one.")
