"""The `islands` command. Each command imports what it needs when it runs, which keeps `--help` quick."""

import logging
import os
import sys

import typer

from fuzzycore.errors import InputError
from islands.cli import (
    checking,
    choosing,
    cluster,
    controlling,
    explaining,
    exporting,
    learning,
    mining,
    reporting,
    tuning,
    using,
)
from islands.errors import SearchError

app = typer.Typer(
    help="Small, readable fuzzy rule models, from tiny to accurate.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    learning.fit,
    mining.mine,
    mining.subgroups,
    learning.run,
    learning.resume,
    controlling.control,
    using.show,
    using.predict,
    explaining.explain,
    exporting.export,
    reporting.report,
    checking.check,
    tuning.tune,
    choosing.pick,
    choosing.compare,
):
    app.command()(command)
for remote in (cluster.submit, cluster.jobs, cluster.status, cluster.logs, cluster.stop, cluster.fetch):
    app.command()(remote)


class _Notes(logging.Handler):
    """Writes to whatever is stderr now, so that notes appear above a live progress line."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def main(commands: typer.Typer = app) -> None:
    for package in ("fuzzycore", "islands"):
        logging.getLogger(package).addHandler(_Notes())
        logging.getLogger(package).setLevel(logging.INFO)
    # Nothing here calls BLAS on more than a few numbers, and its idle threads cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        commands()
    except (InputError, SearchError) as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
