"""What the training rows said about each variable of a learned model."""

from dataclasses import dataclass

from fuzzycore.errors import InputError

Numbers = tuple[float, ...]


@dataclass(frozen=True)
class Evidence:
    """How much one variable matters, and what the training rows allow its effect to be.

    Parameters
    ----------
    variable : str
        The variable's name.
    importance : float
        Its share of all that moves the training rows' scores away from the typical row's. The shares add up to 1.
    chosen : float, optional
        The share of the resamples whose own search chose it. None if the fit had no resamples.
    values : tuple of float, or tuple of str
        Rounded quantiles of a number, or the commonest categories.
    low, high : tuple of tuples of float
        For each effect curve, the ends of a 95% band at each of `values`. Empty if the model has no bands.
    """

    variable: str
    importance: float
    chosen: float | None = None
    values: Numbers | tuple[str, ...] = ()
    low: tuple[Numbers, ...] = ()
    high: tuple[Numbers, ...] = ()

    def __post_init__(self) -> None:
        ends = self.low + self.high
        if len(self.low) != len(self.high) or any(len(each) != len(self.values) for each in ends):
            raise InputError(f"The band of {self.variable!r} needs two ends at each of its values.")
