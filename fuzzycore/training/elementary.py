"""exp and log to float32 precision. numba calls the C library for its own, which stops a loop vectorising."""

import numpy as np
from numpy import float32, int32

from fuzzycore.compilation import vectorised

ZERO, ONE = float32(0), float32(1)
_LN2 = float32(np.log(2))
_ROOT_HALF_BITS = int(float32(np.sqrt(0.5)).view(int32))


@vectorised
def exp(x: float32) -> float32:
    """e^x as a power of two times a Taylor series. It levels off at e^-30 and e^30, clear of float32's limits."""
    x = min(max(x, float32(-30)), float32(30))
    power = np.floor(x / _LN2 + float32(0.5))
    rest = x - power * _LN2
    tail = float32(1 / 6) + rest * (float32(1 / 24) + rest * (float32(1 / 120) + rest * float32(1 / 720)))
    series = ONE + rest * (ONE + rest * (float32(0.5) + rest * tail))
    return series * int32((int32(power) + 127) << 23).view(float32)


@vectorised
def log(x: float32) -> float32:
    """ln x for x > 0, as a multiple of ln 2 plus the series of 2 artanh."""
    bits = float32(x).view(int32)
    power = int32(int32(bits - _ROOT_HALF_BITS) >> 23)
    mantissa = int32(bits - (power << 23)).view(float32)
    ratio = (mantissa - ONE) / (mantissa + ONE)
    square = ratio * ratio
    series = float32(2) + square * (float32(2 / 3) + square * (float32(2 / 5) + square * float32(2 / 7)))
    return ratio * series + float32(power) * _LN2
