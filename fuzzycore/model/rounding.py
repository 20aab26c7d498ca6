"""Round a model's numbers, so that it stores exactly the digits that it prints."""

from math import floor, log10


def round_to(value: float, step: float, span: tuple[float, float] | None = None) -> float:
    """Round to the largest power of ten that is at most `step`, without leaving `span`.

    Floating-point noise in the last bits does not affect the result, so the same value in a unit ten times as
    large gets the same digits.
    """
    power = floor(log10(step) + 1e-9)
    units = round(round(value / 10.0**power, 6))
    rounded = float(f"{units}e{power}")
    if span is None or span[0] <= rounded <= span[1]:
        return rounded
    inwards = float(f"{units + (1 if rounded < span[0] else -1)}e{power}")
    return min(max(inwards, span[0]), span[1])
