"""The command that audits a model."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from fuzzycore.errors import InputError
from islands.cli import options as o


def check(
    source: o.Source,
    model: o.ModelNumber = None,
    prior: Annotated[
        Path | None, Option(metavar="FILE", help="Rules that the model should agree with.")
    ] = None,
    table: Annotated[
        str | None,
        Option(help="Rows to judge on. [default: the ranges, or the run's own table if the rules add up]"),
    ] = None,
    min_similarity: Annotated[
        float | None, Option(help="Neighbouring terms less alike are too far apart. [default: 0.005]")
    ] = None,
    max_similarity: Annotated[
        float | None, Option(help="Neighbouring terms more alike are too close. [default: 0.5]")
    ] = None,
    level: Annotated[float | None, Option(help="A degree above this covers a value. [default: 0.1]")] = None,
    format: Annotated[Literal["text", "json"], Option(help="text or json.")] = "text",
    strict: Annotated[bool, Option("--strict", help="Exit with status 3 if there is a finding.")] = False,
    *,
    reading: o.Reading,
) -> None:
    """Audit a model for uncovered values, terms that are too alike, contradictions and redundant rules."""
    from fuzzycore.audit import audit, load_prior
    from fuzzycore.audit.coverage import LEVEL
    from fuzzycore.audit.similarity import BOUNDS
    from islands.service.runs.opening import open_model

    chosen, rows = open_model(source, model), None
    if table:
        from islands.cli.streams import whole_table

        rows = whole_table(chosen, table, reading)
    elif reading:
        raise InputError(
            f"--{next(iter(reading)).replace('_', '-')} is for reading a table. Name one with --table."
        )
    elif chosen.adds_up and chosen.rules:
        from islands.cli.streams import training_rows

        rows = training_rows(chosen, source)
    low, high = (
        usual if given is None else given
        for usual, given in zip(BOUNDS, (min_similarity, max_similarity), strict=True)
    )
    found = audit(
        chosen,
        rows,
        load_prior(prior, chosen) if prior else None,
        (low, high),
        LEVEL if level is None else level,
    )
    print(json.dumps(found.record()) if format == "json" else found)
    if strict and found.findings:
        raise Exit(3)
