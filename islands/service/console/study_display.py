"""Printing a study's progress and its outcome."""

import sys
from collections import Counter
from datetime import timedelta
from pathlib import Path

from fuzzycore.quoting import printable
from islands.errors import SearchError
from islands.service.console.progress import progress_line
from islands.service.studies.folder import RESULTS, StudyFolder
from islands.service.studies.running import Progress, StudySettings, run_members
from islands.service.studies.sweep import Study


def run_and_print(study: Study, out: str, settings: StudySettings) -> None:
    """Run the study. The exit status is 130 if it was stopped, and 1 if a member has failed."""
    # Users' own algorithms and objectives may be in the current folder, as they may for `python -m`.
    sys.path.append(str(Path.cwd()))
    with progress_line(_line) as show:
        rows, complete = run_members(study, out, settings, show)
    counts, results = Counter(row["state"] for row in rows), StudyFolder(out).store.shown(RESULTS)
    states = ", ".join(
        f"{counts[state]:,} {state}" for state in ("finished", "failed", "missing") if counts[state]
    )
    print(f"Members: {states}", flush=True)
    print(f"{'Wrote' if complete else 'Stopped early, and wrote'} {results}", file=sys.stderr)
    if not complete:
        sys.exit(130)
    if failed := [row for row in rows if row["state"] == "failed"]:
        first = printable(f"Member {failed[0]['member']}: {failed[0]['failure']}")
        raise SearchError(f"{len(failed):,} of {len(rows):,} members failed, and {RESULTS} says why. {first}")


def _line(progress: Progress, seconds: float) -> str:
    parts = [f"member {progress.done:,} of {progress.members:,}"]
    parts += [f"{progress.failed:,} failed"] * bool(progress.failed)
    parts += [f"{timedelta(seconds=round(seconds))} so far"]
    if progress.seconds_left is not None:
        parts += [f"about {timedelta(seconds=round(progress.seconds_left))} left"]
    return ", ".join(parts)
