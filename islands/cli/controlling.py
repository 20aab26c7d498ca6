"""The command that designs controllers."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fuzzycore.errors import InputError
from islands.cli import options as o
from islands.cli.learning import Names, run_options


def control(
    plant: Annotated[str, Argument(metavar="PLANT", help="dc-motor, building, hvac, or a job file.")],
    out: o.Out,
    overwrite: o.Overwrite = False,
    tune: Annotated[
        str | None,
        Option(metavar="MODEL", help="Tune this controller's terms and gains. [default: learn rules]"),
    ] = None,
    inputs: Annotated[
        Names, Option("--input", help="pd, pi, pid, or a signal for the controller to see.")
    ] = None,
    symmetric: Annotated[bool | None, Option(help="Give every rule its mirror image.")] = None,
    objectives: Annotated[
        Names, Option("--objective", help="A measure to trade. [default: error, effort and rules]")
    ] = None,
    limits: Annotated[Names, Option("--limit", help="MEASURE=VALUE: the most that is allowed.")] = None,
    max_rules: Annotated[int | None, Option(help="The most rules. [default: 9 for each command]")] = None,
    algorithms: Annotated[Names, Option("--algorithm", help="An algorithm for the line-up.")] = None,
    islands: Annotated[int | None, Option(help="How many islands. [default: one for each algorithm]")] = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    time: o.Time = None,
    workers: o.Workers = None,
    address: o.Address = None,
    metrics_port: o.MetricsPort = None,
    metrics_host: o.MetricsHost = None,
) -> None:
    """Design a front of fuzzy controllers for a plant, beside classical ones with the same budget."""
    from islands.job import read_job_file

    job: dict[str, Any] = {"plant": plant}
    if plant.lower().endswith(".toml"):
        job = {"task": "control"} | read_job_file(Path(plant))
        sys.path.append(str(Path(plant).absolute().parent))
    flags = {"tune": tune, "objectives": _split(objectives), "max_rules": max_rules, "algorithms": algorithms}
    flags |= {"islands": islands, "seed": seed, "epochs": epochs, "time": time}
    flags |= {"workers": workers, "address": address}
    tables = {
        "controller": _given({"inputs": _split(inputs), "symmetric": symmetric}),
        "limits": o.pairs("--limit", limits),
    }
    for name, table in tables.items():
        if table and not isinstance(job.get(name, {}), dict):
            raise InputError(f"{name} in {plant} must be a table.")
        flags[name] = job.get(name, {}) | table if table else None
    run_options(job | _given(flags), out, overwrite, metrics_port, metrics_host)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _split(names: Names) -> Names:
    return [name.strip() for listed in names for name in listed.split(",")] if names else None
