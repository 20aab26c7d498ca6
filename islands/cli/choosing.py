"""The commands that weigh finished fronts."""

import sys
from typing import Annotated

from typer import Argument, Option

from islands.cli import options as o
from islands.cli.flags import Flags


def pick(
    run: o.Run,
    preferences: Annotated[o.Options, Flags(model="fuzzycore.decision.preferences:Preferences")],
    model: o.ModelNumber = None,
    knee: Annotated[bool, Option("--knee", help="Pick the knee, where gains start to cost much.")] = False,
) -> None:
    """Pick another result of a finished run, with no new search. With no option, pick by validation again."""
    from fuzzycore.errors import InputError, checked
    from islands.service.console.display import print_front
    from islands.service.runs.folder import RunFolder
    from islands.service.runs.picking import PickRequest

    wishes, folder = checked(PickRequest, preferences | {"knee": knee}), RunFolder(run)
    if (model is not None) + knee + wishes.has_preference > 1 or (model is not None and wishes.limits):
        raise InputError("Pick in one way: by --model, by --knee, or by --reference and --priority.")
    if not folder.front():
        raise InputError(f"{run} found nothing, so there is nothing to pick.")
    print_front(front := folder.write_pick(wishes if model is None else model))
    print(f"The pick of {run} is now model {front.pick}.", file=sys.stderr)


def compare(runs: Annotated[list[str], Argument(metavar="RUN...", help="Two or more run folders.")]) -> None:
    """Compare fronts. Runs that differ only in their seed are repeats, and repeats are tested."""
    from fuzzycore.decision.front import table_lines
    from islands.service.runs import comparison

    found = comparison.compare(runs)
    sections = {
        f"Fronts of {', '.join(found.objectives)} (hypervolume: higher is better; IGD+: lower)": found.indicators,
        "Coverage: the share of the other run's results that this one matches or beats": found.coverage,
        "Typical results (a plain fit's error is the estimate for new rows)": found.members,
        "Mann-Whitney tests of hypervolume over seeds, with Holm's correction": found.tests,
    }
    print("\n\n".join("\n".join([title, *table_lines(rows)]) for title, rows in sections.items() if rows))
