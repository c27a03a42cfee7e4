"""From a rounded frame time back to the rate that it stands for."""

from decimal import Decimal

COMMON_RATES = (30, 60, 120, 24, 25, 50, 100, 240, 90, 48, 15, 12, 29.97, 59.94, 23.976, 119.88)
# All relative. 0.017 is 60 fps, but 0.03 is not 30, nor 0.016 62.
_ROUNDING_TO_COMMON = 0.025
_ROUNDING_TO_WHOLE = 2e-3
_FINE_ROUNDING = 1e-4  # with fewer digits than this, the time is taken as it is
_LEAST_ROUNDING = 1e-7  # many writers hold the time in a float32


def rate_of(frame_time: float) -> float:
    """The plainest rate whose frame time, rounded or cut off, has the written digits."""
    exact = 1 / frame_time
    if exact == round(exact):
        return exact
    last_digit = 10.0 ** int(Decimal(repr(frame_time)).as_tuple().exponent)
    slack = max(last_digit / frame_time, _LEAST_ROUNDING)
    for rates, most_rounding in (
        (COMMON_RATES, _ROUNDING_TO_COMMON),
        ((round(exact),), _ROUNDING_TO_WHOLE),
        ((round(exact, decimals) for decimals in range(1, 8) if slack < _FINE_ROUNDING), slack),
    ):
        for rate in rates:
            if abs(rate - exact) < min(slack, most_rounding) * rate:
                return float(rate)
    return exact
