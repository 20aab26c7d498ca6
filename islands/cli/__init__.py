"""The `islands` command. Each command imports what it needs when it runs, which keeps `--help` quick."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from islands.cli import (
    check,
    cluster,
    compare,
    evaluate,
    explain,
    export,
    pick,
    predict,
    report,
    search,
    show,
)
from islands.cli.flags import command_of
from islands.service.console.program import run_program

COMMANDS = {
    command.__name__: command
    for command in (
        *(search.fit, search.tune, search.mine, search.subgroups, search.control),
        *(search.run, search.resume, show.show, predict.predict, explain.explain, export.export),
        *(report.report, check.check, pick.pick, compare.compare, evaluate.evaluate),
        *(cluster.submit, cluster.jobs, cluster.status, cluster.logs, cluster.stop),
        *(cluster.runs, cluster.fetch),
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


def main() -> None:
    run_program(app)
