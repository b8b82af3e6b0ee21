"""What the rules need to know about a column, in a form that adds over parts and stays small.

Up to MAX_STATES distinct values are kept with their frequencies. Of more, those with the smallest
hashes are kept: a fair sample of the distinct values, the same however the rows were cut up.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Floats, Ints
from bayesnets.core.labels import Label
from bayesnets.core.limits import MAX_STATES
from bayesnets.tabular.column import Column

HASHES = 2**64
RUN = 2**16  # values hashed at once, since text becomes Python objects on the way


@dataclass(frozen=True, eq=False)
class Profile:
    """`column` holds each kept value once, and `frequencies` says how often each occurs."""

    column: Column
    frequencies: Floats
    filled: int  # rows that are not blank
    total: float  # their weight
    shares: bool  # some weight is a fraction
    span: tuple[float, float] | None  # the ends, if these are whole numbers that never repeat
    bound: int = HASHES  # only values that hash below this are kept

    @classmethod
    def of(
        cls, column: Column, weights: Floats | None, frequencies: Floats | None = None
    ) -> "Profile":
        """A caller that has counted the column already can give its `frequencies`."""
        frequencies = column.frequencies(weights) if frequencies is None else frequencies
        total = float(frequencies.sum())
        filled = int(total if weights is None else np.count_nonzero(column.positions >= 0))
        span = None
        if column.numeric and len(column.values) == filled > 0:
            numbers = column.values.to_numpy(np.float64)
            if np.isfinite(numbers).all() and not (numbers % 1).any():
                span = numbers.min(), numbers.max()
        shares = weights is not None and bool((np.trunc(weights) != weights).any())
        once = _each_once(column.name, column.values, column.declared)
        return cls(once, frequencies, filled, total, shares, span)

    @property
    def sampled(self) -> bool:
        return self.bound < HASHES

    @property
    def distinct(self) -> int:
        """How many values occur; if they were sampled, an estimate within about 1%."""
        return int(np.count_nonzero(self.frequencies)) * HASHES // self.bound

    def bounded(self) -> "Profile":
        """The same profile with at most MAX_STATES values."""
        column, bound = self.column, self.bound
        if len(column.values) <= MAX_STATES and not self.sampled:
            return self
        # As floats, since whole numbers become floats in a partition that has blanks.
        values = pd.Index(column.values.to_numpy(np.float64)) if column.numeric else column.values
        runs = (values[at : at + RUN] for at in range(0, len(values) + 1, RUN))
        hashes = np.hstack([pd.util.hash_pandas_object(run, categorize=False) for run in runs])
        if len(hashes) > MAX_STATES:
            bound = min(bound, int(np.partition(hashes, MAX_STATES)[MAX_STATES]))
        kept = np.flatnonzero(hashes < np.uint64(bound))
        column = _each_once(column.name, column.values[kept], column.declared)
        return replace(self, column=column, frequencies=self.frequencies[kept], bound=bound)


def pooled(first: Profile, second: Profile) -> tuple[Profile, Ints | None]:
    """The profile of both, whose values start with the first's, and where the second's went.

    None stands for "where they were". Places mean nothing once the values are sampled.
    """
    column, places = _union(first.column, second.column)
    frequencies = np.zeros(size := len(column.values))
    frequencies[: len(first.frequencies)] = first.frequencies
    np.add.at(frequencies, np.arange(size) if places is None else places, second.frequencies)
    filled, span = first.filled + second.filled, None
    ends = [end for each in (first, second) for end in each.span or ()]
    apart = size == len(first.frequencies) + len(second.frequencies)
    if ends and apart and all(each.span or not each.filled for each in (first, second)):
        low, high = min(ends), max(ends)
        span = (low, high) if filled <= high - low + 1 else None
    total, shares = first.total + second.total, first.shares or second.shares
    both = Profile(column, frequencies, filled, total, shares, span, min(first.bound, second.bound))
    return both.bounded(), places


def _union(first: Column, second: Column) -> tuple[Column, Ints | None]:
    """Categories that differ are joined in order of appearance, as pandas and Arrow join them."""
    a, b = first.values, second.values
    if not len(a):  # a part with no values says nothing about the type
        return second, None
    if not len(b):
        return first, np.empty(0, np.int64)
    if first.declared == second.declared and a.dtype == b.dtype and a.equals(b):
        return first, None
    places, values = pd.factorize(a.append(b))
    declared = first.declared and second.declared
    return _each_once(first.name, values.infer_objects(), declared), places[len(a) :]


def _each_once(name: Label, values: pd.Index, declared: bool) -> Column:
    return Column(name, values, np.arange(len(values), dtype=np.int32), declared)
