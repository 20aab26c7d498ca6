"""The command that picks another result from a finished run's front."""

import sys
from typing import Annotated

from typer import Option

from islands.cli import options as o
from islands.cli.flags import Flags


def pick(
    run: o.Run,
    preferences: Annotated[o.Options, Flags(model="fuzzycore.decision.preferences:Preferences")],
    model: o.ModelNumber = None,
    knee: Annotated[
        bool,
        Option("--knee", help="Pick the knee, where a small gain starts to cost much in another objective."),
    ] = False,
) -> None:
    """Pick another result of a finished run, with no new search. With no option, pick by validation again."""
    from fuzzycore.errors import InputError, checked
    from islands.service.console.display import print_front
    from islands.service.runs.folder import RunFolder
    from islands.service.runs.picking import PickRequest

    request, folder = checked(PickRequest, preferences | {"knee": knee}), RunFolder(run)
    if (model is not None) + knee + request.has_preference > 1 or (model is not None and request.limits):
        raise InputError("Pick in one way: by --model, by --knee, or by --reference and --priority.")
    if not folder.front():
        raise InputError(f"{run} found nothing, so there is nothing to pick.")
    print_front(front := folder.write_pick(request if model is None else model), run)
    print(f"The pick of {run} is now model {front.pick}.", file=sys.stderr)
