"""Tables as people and files write them, checked and laid out as arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import listed
from bayesnets.core.variable import Variable

TOLERANCE = 1e-3


def as_array(table: Any, child: Variable, parents: Sequence[Variable]) -> Floats:
    """Non-negative numbers with an axis for each parent and then the child's.

    The table is such an array, a mapping from parent state (a tuple for several) to a row, or a
    labelled pandas object like those that `cpt` and `query` return.
    """
    shape = (*(parent.size for parent in parents), child.size)
    if hasattr(table, "iterrows"):
        rows = dict(table.iterrows())
        table = rows if parents or len(rows) != 1 else rows.popitem()[1]
    if isinstance(table, Mapping) and parents:
        array = _from_rows(table, child, parents)
    else:
        array = _numbers(table[()] if isinstance(table, Mapping) and () in table else table, child)
    if array.shape != shape:
        axes = listed(variable.name for variable in (*parents, child))
        raise InvalidInput(
            f"The table of {child.name!r} has shape {array.shape}, but needs {shape}: "
            f"an axis for each of {axes}."
        )
    if not (np.isfinite(array) & (array >= 0)).all():
        raise InvalidInput(f"The table of {child.name!r} must hold finite numbers, none negative.")
    return array


def as_probabilities(table: Any, child: Variable, parents: Sequence[Variable]) -> Floats:
    """As `as_array`, with rows that sum to one. Rows that nearly do are renormalised."""
    array = as_array(table, child, parents)
    sums = array.sum(axis=-1, keepdims=True)
    off = np.abs(sums - 1)
    if off.max() > TOLERANCE + 1e-12:
        at = np.unravel_index(off.argmax(), off.shape)
        raise InvalidInput(
            f"The probabilities of {child.name!r}{_given(parents, at)} sum to {sums[at]:.6g}. "
            f"Each row must sum to 1, within {TOLERANCE}, along the table's last axis."
        )
    # Dividing by a sum that is one but for rounding would change the last digits on every load.
    return np.where(off > 1e-12, array / sums, array)


def _numbers(row: Any, child: Variable) -> Floats:
    if hasattr(row, "items"):
        by_code = {child.code(state): value for state, value in row.items()}
        row = [by_code.get(code, 0.0) for code in range(child.size)]
    try:
        return np.array(row, dtype=np.float64)
    except (TypeError, ValueError):
        raise InvalidInput(
            f"The table of {child.name!r} must be numbers, in rows of {child.size}."
        ) from None


def _from_rows(rows: Mapping[Any, Any], child: Variable, parents: Sequence[Variable]) -> Floats:
    array = np.zeros((*(parent.size for parent in parents), child.size))
    filled = np.zeros(array.shape[:-1], dtype=bool)
    for key, row in rows.items():
        states = key if isinstance(key, tuple) else (key,)
        if len(states) != len(parents):
            raise InvalidInput(
                f"The row {key!r} of {child.name!r} needs one state for each of "
                f"{listed(parent.name for parent in parents)}."
            )
        at = tuple(parent.code(state) for parent, state in zip(parents, states, strict=True))
        if filled[at]:
            raise InvalidInput(f"{child.name!r} has two rows{_given(parents, at)}. Remove one.")
        array[at], filled[at] = as_array(row, child, ()), True
    if not filled.all():
        absent = tuple(np.argwhere(~filled)[0])
        raise InvalidInput(f"{child.name!r} has no row{_given(parents, absent)}. Add one.")
    return array


def _given(parents: Sequence[Variable], at: Sequence[Any]) -> str:
    states = [f"{v.name!r} = {v.states[code]!r}" for v, code in zip(parents, at, strict=False)]
    return f" given {', '.join(states)}" if states else ""
