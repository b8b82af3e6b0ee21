"""Arrays as JSON lists, and the checks that such lists pass on the way back."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import InvalidInput


def damage(what: str) -> InvalidInput:
    return InvalidInput(f"The model is damaged: {what}. Save it again, or get a whole copy.")


def require(holds: object, what: str) -> None:
    if not holds:
        raise damage(what)


def flat(array: Floats) -> list[Any]:
    """In C order, with null for NaN, and as whole numbers if all of them are."""
    values = array.ravel()
    if (values == np.floor(values)).all() and values.max(initial=0) < 2**53:
        return values.astype(np.int64).tolist()
    undefined = np.isnan(values)
    return (np.where(undefined, np.array(None), values) if undefined.any() else values).tolist()


def floats(values: Any, shape: Sequence[int], what: str) -> Floats:
    """Undo `flat`."""
    require(
        isinstance(values, list)
        and len(values) == math.prod(shape)
        and set(map(type, values)) <= {float, int, type(None)},
        f"{what} must be a list of {math.prod(shape):,} numbers",
    )
    return np.array(values, dtype=np.float64).reshape(shape)


def positions(values: Any, count: int, what: str) -> list[int]:
    require(
        isinstance(values, list)
        and set(map(type, values)) <= {int}
        and 0 <= min(values, default=0) <= max(values, default=0) < count,
        f"{what} must be a whole number from 0 to {count - 1}",
    )
    return values
