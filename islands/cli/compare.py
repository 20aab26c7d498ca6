"""The command that compares the fronts of several runs."""

from typing import Annotated

from typer import Argument


def compare(runs: Annotated[list[str], Argument(metavar="RUN...", help="Two or more run folders.")]) -> None:
    """Compare fronts. Runs that differ only in their seed are repeats, which allow a significance test."""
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
