"""What a search gives: results from small to accurate, and the one that it picks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

from fuzzycore.decision.columns import CONSENSUS, EXPECTED, STANDARD_ERROR, is_about_validation
from fuzzycore.model.number_text import short_text
from fuzzycore.quoting import printable


@dataclass(frozen=True, repr=False)
class Front(Sequence[Any]):
    """A sequence of results. `rows` has the figures of each, under the column names of `front.csv`."""

    results: tuple[Any, ...]
    rows: tuple[dict[str, Any], ...]
    pick: int
    columns: tuple[str, ...] = ()  # the names in `rows`, which a front that may be empty has to give
    files: Mapping[str, str] = field(default_factory=dict)  # more text files for the run folder, by name
    # Where `rows` are from test data, the figures that a search's own pick may go by.
    validated: tuple[dict[str, Any], ...] = ()
    printed: tuple[str, ...] = ()  # the columns that are printed and drawn, if not all

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(self.rows[0]) if self.rows else self.columns

    def as_printed(self) -> "Front":
        """The front with only the columns that are printed and drawn."""
        if not self.printed:
            return self
        return replace(self, rows=tuple({name: row[name] for name in self.printed} for row in self.rows))

    @overload
    def __getitem__(self, at: int) -> Any: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Any]: ...
    def __getitem__(self, at: int | slice) -> Any:
        return self.results[at]

    def __len__(self) -> int:
        return len(self.results)

    def __str__(self) -> str:
        """A table with a line for each result."""
        rows = self.as_printed().readable_rows()
        text = table_lines(
            [{"model": at} | row for at, row in enumerate(rows)], () if rows else ("model", *self.header)
        )
        if self.rows:
            text[1 + self.pick] += "  <- pick"
        return "\n".join(filter(None, [*text, self.consensus_text()]))

    def readable_rows(self) -> list[dict[str, Any]]:
        """The rows with each standard error beside its estimate, and no other columns about validation."""

        def cell(row: dict[str, Any], name: str) -> Any:
            error = (
                row.get(STANDARD_ERROR + name.removeprefix(EXPECTED)) if name.startswith(EXPECTED) else None
            )
            return row[name] if error is None else f"{short_text(row[name], 4)} +/- {short_text(error, 2)}"

        return [{name: cell(row, name) for name in row if not is_about_validation(name)} for row in self.rows]

    def consensus_text(self) -> str:
        """A sentence with the consensus's own estimates, or nothing if the models were not fitted to one."""
        names = [name for name in self.header if name.startswith(CONSENSUS)] if self.rows else []
        scores = ", ".join(
            f"{name.removeprefix(CONSENSUS)} {short_text(self.rows[0][name], 4)}" for name in names
        )
        return (
            f"The consensus that these models summarise is too large to read, and expects {scores}."
            * bool(names)
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw the front on matplotlib axes, which are parallel ones if there are many objectives."""
        from fuzzycore.plots.figures import plot_front

        return plot_front(self.as_printed(), ax)

    def _repr_html_(self) -> str:
        from fuzzycore.plots.notebook import front_html

        return front_html(self.as_printed())

    def __repr__(self) -> str:
        return f"<Front of {len(self)} results; the pick is number {self.pick}>"


def table_lines(rows: Sequence[Mapping[str, Any]], header: Sequence[str] = ()) -> list[str]:
    """A line of column names, then one for each row, lined up for a terminal."""
    cells = (
        [short_text(cell, 4) if isinstance(cell, float) else str(cell) for cell in row.values()]
        for row in rows
    )
    lines = [list(map(printable, line)) for line in (header or rows[0], *cells)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(str.rjust, line, widths)) for line in lines]
