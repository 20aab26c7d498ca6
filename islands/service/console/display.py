"""Printing a search: its results to stdout, and its progress to stderr."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzycore.decision.front import Front
from fuzzycore.model.model import Model
from fuzzycore.quoting import printable
from fuzzycore.tasks.mining.listing import are_findings, listing
from islands.service.console.progress import progress_line
from islands.service.runs.opening import open_loop

if TYPE_CHECKING:
    from islands.archipelago.coordinator import Coordinator
    from islands.archipelago.driver import EpochCallback


def search_and_print(search: Callable[["EpochCallback"], tuple[Front, bool]], out: str) -> None:
    """Call `search` with a callback that shows progress, and print its front. If it was stopped, exit with 130."""
    # Users' own algorithms and objectives may be in the current folder, as they may for `python -m`.
    sys.path.append(str(Path.cwd()))
    with progress_line(_epoch_line) as callback:
        front, complete = search(callback)
    print_front(front, out)
    print(f"{'Wrote' if complete else 'Stopped early, and wrote the front so far to'} {out}", file=sys.stderr)
    if not complete:
        sys.exit(130)


def print_front(front: Front, run: str) -> None:
    """Print the front and the pick of a run. A controller is followed by its baseline and its signals' ranges."""
    if are_findings(front.header):
        print(listing(front.rows, front.pick))
        return
    loop = open_loop(run)
    print(replace(front, printed=loop.printed) if loop else front)
    if any(name.startswith("expected_") for name in front.header):
        print("Expected scores are estimates for new rows. All others are from the training rows.")
    # Any other result, such as a point of a pygmo problem, is all in its row.
    if front and isinstance(front[front.pick], Model):
        print()
        print(printable(front[front.pick]))
    if loop:
        from fuzzycore.tasks.control.summary import summary

        print(f"\n{summary(loop, front.rows[front.pick], front.pick, 'the pick')}")


def _epoch_line(coordinator: "Coordinator", seconds: float) -> str:
    latest = coordinator.state.history[-1]
    return (
        f"epoch {coordinator.epoch}: {latest.size} on the front, {latest.evaluations:,} evaluations, "
        f"hypervolume {latest.hypervolume:.4f}, {seconds:.1f} s"
    )
