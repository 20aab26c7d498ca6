"""The `islands` command. Each command imports what it needs when it runs, which keeps `--help` quick."""

import atexit
import gc
import logging
import os
import sys
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from fuzzycore.errors import InputError
from islands.cli import checking, choosing, cluster, explaining, exporting, reporting, searching, using
from islands.cli.flags import command_of
from islands.cli.output import checked_stdout
from islands.errors import SearchError

COMMANDS = {
    command.__name__: command
    for command in (
        *(searching.fit, searching.tune, searching.mine, searching.subgroups, searching.control),
        *(searching.run, searching.resume, using.show, using.predict, explaining.explain, exporting.export),
        *(reporting.report, checking.check, choosing.pick, choosing.compare),
        *(cluster.submit, cluster.jobs, cluster.status, cluster.logs, cluster.stop, cluster.fetch),
    )
}


class _Commands(TyperGroup):
    """Lists the commands by their names and help alone, and builds the one that is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, help=command.__doc__) for name, command in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, name and command_of(COMMANDS[name]), rest


app = typer.Typer(
    cls=_Commands,
    callback=lambda: None,
    help="Small, readable fuzzy rule models, from tiny to accurate.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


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
    # Imports make hundreds of thousands of objects that never die. Looking them over, as they are made and
    # again at the exit, would be a quarter of a small fit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        with checked_stdout():
            commands()
    except (InputError, SearchError) as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.exit(1)
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
