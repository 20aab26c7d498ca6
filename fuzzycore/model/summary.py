"""What a learned model keeps about its rows, to measure drift and to report on. It holds no value of any one row."""

from dataclasses import dataclass

from fuzzycore.errors import InputError

# No bin, mean or named category describes fewer rows than this.
LEAST_ROWS = 5


@dataclass(frozen=True)
class Bins:
    """The distribution of a variable or a score, as counts of rows.

    A number has a bin up to each of `edges`, and one above the last. A category has a bin for each of `categories`,
    and one for all others.
    """

    name: str
    counts: tuple[int, ...]
    edges: tuple[float, ...] = ()
    categories: tuple[str, ...] = ()
    missing: int = 0

    def __post_init__(self) -> None:
        fits = len(self.counts) == len(self.edges or self.categories) + 1
        if not fits or min(*self.counts, self.missing) < 0 or sorted(self.edges) != list(self.edges):
            raise InputError(f"The summary of {self.name!r} needs rising edges, and a count for each bin.")


@dataclass(frozen=True)
class CalibrationBin:
    """Rows with similar predictions: their mean prediction, and their mean outcome with its 95% interval."""

    rows: int
    predicted: float
    observed: float
    low: float
    high: float


@dataclass(frozen=True)
class Summary:
    """The distributions in the training rows, and the errors on the rows that validation held out."""

    rows: int | None = None  # None where the counts are estimates from a large table's sample
    variables: tuple[Bins, ...] = ()
    scores: tuple[Bins, ...] = ()
    calibration: tuple[CalibrationBin, ...] = ()
    # The cells that are not empty, as the true class, the predicted class and the rows' weight.
    confusion: tuple[tuple[int, int, float], ...] = ()
