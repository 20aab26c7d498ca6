"""The command that tunes a given model."""

from typing import Annotated

from typer import Argument, Option

from islands.cli import options as o
from islands.cli.learning import Names, run_options


def tune(
    model: Annotated[
        str, Argument(metavar="MODEL", help="A saved model, or a .rules, .fll, .fcl or .fis file.")
    ],
    table: o.Table,
    out: o.Out,
    overwrite: o.Overwrite = False,
    target: Annotated[str | None, Option(metavar="COLUMN", help="[default: the output's name]")] = None,
    tuning: Annotated[str | None, Option(help="lateral or free. [default: lateral]")] = None,
    freeze: Annotated[
        Names, Option(help="terms, conclusions, rules, a variable, 'VARIABLE is TERM' or 'rule 3'.")
    ] = None,
    new_rules: Annotated[int | None, Option(help="Offer this many rules from the data, too.")] = None,
    limits: Annotated[Names, Option("--limit", help="Such as gm3m=0.8 or rules=10.")] = None,
    weights: Annotated[str | None, Option(metavar="COLUMN", help="A column of row weights.")] = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    time: o.Time = None,
    workers: o.Workers = None,
    address: o.Address = None,
    algorithms: Annotated[Names, Option("--algorithm", help="An algorithm for the line-up.")] = None,
    encoding: o.Encoding = None,
    separator: o.Separator = None,
    decimal: o.Decimal = None,
    date_order: o.DateOrder = None,
    header_row: o.HeaderRow = None,
    sheet: o.Sheet = None,
    gaps: o.Gaps = None,
) -> None:
    """Tune a model's terms and select its rules, for a front of error, size and distance from the original."""
    given = dict(locals())
    del given["out"], given["overwrite"]
    given["read"] = o.reading_options(given)
    run_options(given | {"task": "tuning", "limits": o.pairs("--limit", limits)}, out, overwrite)
