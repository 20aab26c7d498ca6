"""Arguments and options that several commands share."""

from typing import Annotated, Any

from typer import Argument, Option

from fuzzycore.errors import InputError

Source = Annotated[str, Argument(metavar="RUN", help="A run folder or a model file.")]
Table = Annotated[str, Argument(metavar="TABLE", help="CSV, TSV, Parquet, Excel, ARFF or KEEL.")]
ModelNumber = Annotated[
    int | None, Option("--model", help="A model's number on the front, in place of the pick.")
]
Out = Annotated[str, Option(metavar="RUN", help="The folder for the results.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the run that is in that folder.")]
Resume = Annotated[
    bool, Option("--resume", help="Go on with this job's run in that folder, even if it is finished.")
]
MetricsPort = Annotated[int | None, Option(min=0, max=65535, help="Serve Prometheus metrics on this port.")]
MetricsHost = Annotated[str | None, Option(help="The address to serve them on. [default: 127.0.0.1]")]

Seed = Annotated[int | None, Option(help="The same seed and epochs give the same front. [default: 0]")]
Epochs = Annotated[int | None, Option(help="Run exactly this many epochs. [default: until progress ends]")]
Time = Annotated[str | None, Option(help="Search for this long, such as 90s or 5m.")]
Workers = Annotated[
    int | None, Option(help="Processes; 1 starts no Ray. [default: Ray if the search is long]")
]
Address = Annotated[str | None, Option(metavar="HOST:PORT", help="A Ray cluster to join.")]

Limits = Annotated[list[str] | None, Option("--limit", help="OBJECTIVE=VALUE: the worst value allowed.")]
Reference = Annotated[list[str] | None, Option("--reference", help="OBJECTIVE=VALUE: a value to get near.")]
Priorities = Annotated[list[str] | None, Option("--priority", help="OBJECTIVE=WEIGHT: how much it matters.")]

Encoding = Annotated[str | None, Option(help="Text encoding, if not UTF-8, UTF-16 or cp1252.")]
Separator = Annotated[str | None, Option(help="The character between cells, or 'tab' or 'space'.")]
Decimal = Annotated[str | None, Option(help="The decimal mark: '.' or ','.")]
DateOrder = Annotated[str | None, Option(help="dmy or mdy: how to read 01/02/2024.")]
HeaderRow = Annotated[int | None, Option(help="The row with the column names, or 0 if there is none.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet to read.")]
Gaps = Annotated[str | None, Option(help="More spellings of a gap, such as '-999,unknown'.")]


def reading_options(arguments: dict[str, Any]) -> dict[str, Any]:
    """Take the options for reading a table out of a command's arguments."""
    from fuzzycore.tables.options import ReadOptions

    return {name: arguments.pop(name) for name in ReadOptions.model_fields}


def pairs(flag: str, given: list[str] | None) -> dict[str, str] | None:
    """Values of the form NAME=VALUE. The name may hold any character."""
    for item in given or ():
        if "=" not in item:
            raise InputError(f"{flag} takes NAME=VALUE, not {item!r}.")
    return dict(item.rsplit("=", 1) for item in given) if given else None


def preferences(arguments: dict[str, Any]) -> dict[str, Any]:
    flags = {"limits": "--limit", "reference": "--reference", "priorities": "--priority"}
    return {name: pairs(flag, arguments[name]) for name, flag in flags.items()}


def term_names(given: list[str] | None) -> dict[str, list[str]]:
    named = pairs("--terms", given) or {}
    return {column: [word.strip() for word in words.split(",")] for column, words in named.items()}
