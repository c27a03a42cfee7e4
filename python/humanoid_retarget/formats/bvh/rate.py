"""From a rounded frame time back to the rate that it stands for."""

from decimal import Decimal
from functools import lru_cache

COMMON_RATES = (30, 60, 120, 24, 25, 50, 100, 240, 90, 48, 15, 12, 29.97, 59.94, 23.976, 119.88)
_MOST_ROUNDING = 0.025  # relative: 0.017 is 60 fps, but 0.03 is not 30
_LEAST_ROUNDING = 1e-7  # relative: many writers hold the time in a float32


@lru_cache(64)
def rate_of(frame_time: float) -> float:
    """The plainest rate whose frame time, rounded or cut off, has the written digits."""
    exact = 1 / frame_time
    if exact == round(exact):
        return exact
    last_digit = 10.0 ** int(Decimal(repr(frame_time)).as_tuple().exponent)
    slack = min(max(last_digit / frame_time, _LEAST_ROUNDING), _MOST_ROUNDING)
    rates = (*COMMON_RATES, *(round(exact, decimals) for decimals in range(8)))
    return next((float(rate) for rate in rates if abs(rate - exact) < slack * rate), exact)
