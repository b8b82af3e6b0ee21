"""Checks on the numbers that calls take, so that alike arguments are refused alike."""

import math
from numbers import Integral, Real
from typing import Any

from bayesnets.core.errors import InvalidInput


def whole_number(name: str, value: Any, least: int, most: float = math.inf) -> int:
    """`name` is the keyword that the value came as.

    >>> whole_number("folds", 2.5, 2)
    Traceback (most recent call last):
    bayesnets.core.errors.InvalidInput: folds= must be a whole number of 2 or more, not 2.5.
    """
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        allowed = f"of {least} or more" if most == math.inf else f"from {least} to {most:,.0f}"
        raise InvalidInput(f"{name}= must be a whole number {allowed}, not {value!r:.80}.")
    return int(value)


def share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InvalidInput(f"{name}= must lie between 0 and 1, not {value!r:.80}.")
    return float(value)


def positive(name: str, value: Any, remedy: str, *, finite: bool = True) -> float:
    if not isinstance(value, Real) or not float(value) > 0 or (finite and value == math.inf):
        raise InvalidInput(f"{name}= must be a number above 0, not {value!r:.80}. {remedy}")
    return float(value)
