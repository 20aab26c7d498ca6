"""The commands that describe a table."""

from typing import Annotated, Any

from typer import Option

from islands.cli import options as o
from islands.cli.learning import Names, run_options

If = Annotated[Names, Option("--if", metavar="NAME[=WORD]", help="What may stand after IF. [default: all]")]
Exclude = Annotated[Names, Option(metavar="NAME", help="A column or item that no rule may use.")]
Longest = Annotated[int | None, Option(help="The most conditions after IF. [default: 3]")]
Terms = Annotated[Names, Option(help="Your own words for a column, such as age=young,old.")]
Significance = Annotated[
    float | None, Option(help="The greatest chance of reporting any rule that is not real. [default: 0.02]")
]


def mine(
    table: o.Table,
    out: o.Out,
    overwrite: o.Overwrite = False,
    antecedents: If = None,
    consequents: Annotated[
        Names, Option("--then", metavar="NAME[=WORD]", help="What may stand after THEN. [default: all]")
    ] = None,
    exclude: Exclude = None,
    baskets: Annotated[
        bool, Option("--baskets", help="Each line is a basket, such as: milk, eggs:6")
    ] = False,
    basket: Annotated[str | None, Option(metavar="COLUMN", help="Rows are purchases: their basket.")] = None,
    item: Annotated[str | None, Option(metavar="COLUMN", help="A purchase's item.")] = None,
    quantity: Annotated[str | None, Option(metavar="COLUMN", help="A purchase's quantity.")] = None,
    partitions: Annotated[
        str | None, Option(help="quantiles, learned, or a number in partitions.csv. [default: quantiles]")
    ] = None,
    granularity: Annotated[int | None, Option(help="Terms for each number. [default: 5; learned, 3]")] = None,
    terms: Terms = None,
    longest_rule: Longest = None,
    max_rules: Annotated[int | None, Option(help="The most rules to report.")] = None,
    limits: o.Limits = None,
    reference: o.Reference = None,
    priorities: o.Priorities = None,
    significance: Significance = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    time: o.Time = None,
    workers: o.Workers = None,
    address: o.Address = None,
    metrics_port: o.MetricsPort = None,
    metrics_host: o.MetricsHost = None,
    encoding: o.Encoding = None,
    separator: o.Separator = None,
    decimal: o.Decimal = None,
    date_order: o.DateOrder = None,
    header_row: o.HeaderRow = None,
    sheet: o.Sheet = None,
    gaps: o.Gaps = None,
) -> None:
    """Find fuzzy association rules in a table or in baskets."""
    _run("associations", dict(locals()))


def subgroups(
    table: o.Table,
    target: Annotated[str, Option(metavar="COLUMN", help="The classes or the number to describe.")],
    out: o.Out,
    overwrite: o.Overwrite = False,
    classes: Annotated[
        Names, Option("--class", help="A class to describe, or high or low for a number. [default: all]")
    ] = None,
    target_kind: Annotated[str | None, Option(help="classes or number. [default: by the target]")] = None,
    antecedents: If = None,
    exclude: Exclude = None,
    granularity: Annotated[int | None, Option(help="Terms for each number. [default: 7]")] = None,
    terms: Terms = None,
    longest_rule: Longest = None,
    max_rules: Annotated[int | None, Option(help="The most subgroups for each class. [default: 5]")] = None,
    limits: o.Limits = None,
    reference: o.Reference = None,
    priorities: o.Priorities = None,
    significance: Significance = None,
    seed: o.Seed = None,
    epochs: o.Epochs = None,
    time: o.Time = None,
    workers: o.Workers = None,
    address: o.Address = None,
    metrics_port: o.MetricsPort = None,
    metrics_host: o.MetricsHost = None,
    encoding: o.Encoding = None,
    separator: o.Separator = None,
    decimal: o.Decimal = None,
    date_order: o.DateOrder = None,
    header_row: o.HeaderRow = None,
    sheet: o.Sheet = None,
    gaps: o.Gaps = None,
) -> None:
    """Find the subgroups in which a class, or a high or low number, is unusually common."""
    given = dict(locals())
    given["consequents"] = [f"{target}={label}" for label in given.pop("classes") or ()] or None
    _run("subgroups", given)


def _run(task: str, given: dict[str, Any]) -> None:
    placing = [given.pop(name) for name in ("out", "overwrite", "metrics_port", "metrics_host")]
    given["read"] = o.reading_options(given)
    given |= o.preferences(given)
    given["terms"] = o.term_names(given["terms"])
    run_options(given | {"task": task}, *placing)
