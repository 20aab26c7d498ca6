"""The command that compares the fronts of several runs, or the methods of a study."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fuzzycore.errors import InputError

if TYPE_CHECKING:
    from islands.service.studies.folder import StudyFolder


def compare(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="Two or more run folders, or one study.")],
    measure: Annotated[
        str | None,
        Option(help="For a study, a column of its results.csv, or hypervolume. [default: the test score]"),
    ] = None,
    out: Annotated[
        str | None,
        Option(
            metavar="FOLDER", help="For a study, where the CSV and the plot go. [default: STUDY/comparison]"
        ),
    ] = None,
) -> None:
    """Compare the fronts of runs, or rank the methods of a study, with tests of significance."""
    from islands.service.studies.folder import StudyFolder

    if len(runs) == 1 and (study := StudyFolder(runs[0])).is_study:
        _compare_study(study, measure, out or study.store.shown("comparison"))
    elif measure or out:
        raise InputError("--measure and --out are for a study. Name its folder alone.")
    else:
        _compare_runs(runs)


def _compare_study(study: "StudyFolder", measure: str | None, out: str) -> None:
    from islands.service.studies.comparison import compare_study

    found = compare_study(study, measure)
    print(found, flush=True)
    found.write(out)
    print(f"Wrote the tables in full and the critical-difference plot to {out}", file=sys.stderr)


def _compare_runs(runs: list[str]) -> None:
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
