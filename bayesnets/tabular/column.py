"""One pandas column as its distinct values, and a position among them for each row."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.compiled import kernel
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, plain

NARROW = 256  # whole numbers this close together need no hashing


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are in a Categorical's order if `declared`, and in no special order otherwise."""

    name: Label
    values: pd.Index
    positions: NDArray[np.signedinteger[Any]]
    declared: bool = False

    @cached_property
    def labels(self) -> list[Label]:
        if isinstance(self.values.dtype, pd.StringDtype):  # a tenth of the time that pandas takes
            return self.values.array.__arrow_array__().to_pylist()
        found = self.values.tolist()
        return [plain(value) for value in found] if self.values.dtype == object else found

    @property
    def numeric(self) -> bool:
        numbers = self.values.dtype.kind in "iuf" or self.values.inferred_type == "decimal"
        return numbers and not self.declared

    @property
    def dated(self) -> bool:
        kinds = ("date", "datetime", "datetime64", "time", "timedelta", "timedelta64")
        return not self.declared and self.values.inferred_type in kinds

    def frequencies(self, weights: Floats | None) -> Floats:
        """How many rows hold each value."""
        shifted = np.add(self.positions, 1, dtype=np.intp)
        return np.bincount(shifted, weights, len(self.values) + 1)[1:].astype(np.float64)

    def write_codes(self, code_of_value: Ints, out: Codes) -> None:
        """Write each row's code, given the code of each value."""
        if self.declared and code_of_value.tolist() == list(range(len(code_of_value))):
            out[:] = self.positions
        else:
            table = np.empty(len(code_of_value) + 1, np.int16)
            table[0], table[1:] = BLANK, code_of_value
            positions = self.positions.astype(np.int32, copy=False).view()
            positions.flags.writeable = False  # as Arrow's are, so that one signature serves
            _look_up(table, positions, out)


@kernel
def _look_up(table: Codes, positions: NDArray[np.int32], out: Codes) -> None:
    for row in range(len(out)):
        out[row] = table[np.uint32(positions[row] + 1)]


def column_of(name: Label, series: pd.Series) -> Column:
    array = series.array
    if isinstance(array, pd.Categorical):
        return Column(name, array.categories, array.codes, declared=True)
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iu" and len(series):
        numbers = np.ascontiguousarray(series.to_numpy())
        low, high = numbers.min(), numbers.max()
        if int(high) - int(low) < NARROW:
            offsets = np.subtract(numbers, low, dtype=np.int32, casting="unsafe")
            return _from_offsets(name, int(low), offsets)
    try:
        positions, values = pd.factorize(series)
    except (TypeError, NotImplementedError):
        raise InvalidInput(
            f"The column {name!r} holds lists or other containers. Give each cell one value."
        ) from None
    if values.dtype == np.float32:  # 0.1 is the label that the user sees, not 0.10000000149
        values = pd.Index(values.to_numpy().astype(str).astype(np.float64))
    return Column(name, values.infer_objects(), positions)


def _from_offsets(name: Label, low: int, offsets: NDArray[np.int32]) -> Column:
    seen = np.zeros(NARROW, np.bool_)
    _renumber(offsets, seen)
    return Column(name, pd.Index([low + at for at in np.flatnonzero(seen).tolist()]), offsets)


@kernel
def _renumber(offsets: NDArray[np.int32], seen: NDArray[np.bool_]) -> None:
    """Mark the offsets that occur, and close the gaps between them."""
    for offset in offsets:
        seen[np.uint32(offset)] = True
    ranks, found, gaps = np.empty(NARROW, np.int32), 0, False
    for offset in range(NARROW):
        ranks[offset] = found
        gaps |= seen[offset] and found != offset
        found += seen[offset]
    if gaps:
        for row in range(len(offsets)):
            offsets[row] = ranks[np.uint32(offsets[row])]
