"""Columns that are not variables: identifiers, dates, and the counts of a frequency table."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label
from bayesnets.tabular.binning import MOST_LABELS
from bayesnets.tabular.column import Column, column_of

_COUNT_NAMES = {"freq", "frequency", "count", "counts", "n"}
_ID_NAME = re.compile(r"(?i:(^|[\W_])id|^index|^row.?(names?|number)?|^unnamed: 0)$|[a-z]I[dD]$")


def reason_to_leave_out(column: Column, weights: Floats | None) -> str | None:
    """Why a recipe should not take this column as a feature, or None if it should."""
    if not len(column.values):
        return "blank throughout"
    if len(column.values) < 10:
        return None
    if column.dated:
        return "dates; derive a month or weekday" if len(column.values) > MOST_LABELS else None
    if column.numeric:
        return "row numbers" if _numbers_the_rows(column) else None
    if column.values.inferred_type not in ("string", "mixed", "mixed-integer"):
        return None
    frequencies = column.frequencies(weights)
    distinct, rows = np.count_nonzero(frequencies), frequencies.sum()
    if weights is not None and (weights % 1).any():  # shares, which say nothing about repeats
        rows = max(rows, np.count_nonzero(column.positions >= 0))
        if distinct < 50:
            return None
    return "identifiers" if distinct == rows >= 10 or 2 * distinct > rows >= 50 else None


def _numbers_the_rows(column: Column) -> bool:
    """Whole numbers that never repeat, and that count from the start or are named like an id."""
    if len(column.values) < np.count_nonzero(column.positions >= 0):
        return False
    numbers = column.values.to_numpy(np.float64)
    if not np.isfinite(numbers).all() or (numbers % 1).any():
        return False
    low, high = numbers.min(), numbers.max()
    counting = high - low + 1 == len(numbers) and (low in (0, 1) or len(numbers) > 200)
    return bool(counting or _ID_NAME.search(str(column.name)))


def check_not_frequencies(frame: pd.DataFrame, named: Sequence[Label]) -> None:
    """Refuse a table that lists each combination once beside a count that is not `named`."""
    for name in frame.columns.tolist():
        if str(name).strip().casefold() not in _COUNT_NAMES or name in named:
            continue
        counts = frame[name]
        if counts.dtype.kind not in "iuf" or not ((counts >= 0) & (counts % 1 == 0)).all():
            continue
        others = [column_of(other, frame[other]) for other in frame.columns if other != name]
        labels = [
            column.name
            for column in others
            if not column.numeric
            or (len(column.values) <= MOST_LABELS and not _numbers_the_rows(column))
        ]
        if labels and not frame.duplicated(labels).any():
            raise InvalidInput(
                f"The table lists each combination once, so {name!r} looks like how often each "
                f"occurred. Pass weights={name!r}; if it is an ordinary column, rename it."
            )
