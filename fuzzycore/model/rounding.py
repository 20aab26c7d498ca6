"""Numbers are stored as they are printed."""

from math import floor, log10


def round_to(value: float, step: float, span: tuple[float, float] | None = None) -> float:
    """Round to the largest power of ten that is at most `step`, without leaving `span`."""
    digits = -floor(log10(step))
    rounded = round(value, digits) + 0.0
    if span is None or span[0] <= rounded <= span[1]:
        return rounded
    inwards = round(rounded + (1 if rounded < span[0] else -1) * 10.0**-digits, digits)
    return min(max(inwards, span[0]), span[1])
