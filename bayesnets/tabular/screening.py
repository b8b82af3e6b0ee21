"""Columns that are not variables: identifiers, dates, and the counts of a frequency table."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label
from bayesnets.tabular.binning import MOST_LABELS
from bayesnets.tabular.column import Column, column_of
from bayesnets.tabular.profile import Profile

FEW = 10  # a column with fewer distinct values than this is never an identifier
_COUNT_NAMES = {"freq", "frequency", "count", "counts", "n"}
_PANDAS_NAMES = {"size", "0", "proportion"}
_ID_NAME = re.compile(r"(?i:(^|[\W_])id|^index|^row.?(names?|number)?|^unnamed: 0)$|[a-z]I[dD]$")


def reason_to_leave_out(column: Column, weights: Floats | None) -> str | None:
    """Why a recipe should not take this column as a feature, or None if it should."""
    return None if 0 < len(column.values) < FEW else reason_from(Profile.of(column, weights))


def reason_from(profile: Profile) -> str | None:
    column = profile.column
    if not len(column.values):
        return "blank throughout"
    if len(column.values) < FEW:
        return None
    if column.dated:
        return "dates; derive a month or weekday" if len(column.values) > MOST_LABELS else None
    if column.numeric:
        return "row numbers" if _numbers_the_rows(profile) else None
    if column.values.inferred_type not in ("string", "mixed", "mixed-integer"):
        return None
    distinct, rows = profile.distinct, profile.total
    if profile.shares:  # which say nothing about repeats
        rows = max(rows, profile.filled)
        if distinct < 50:
            return None
    return "identifiers" if distinct == rows >= FEW or 2 * distinct > rows >= 50 else None


def _numbers_the_rows(profile: Profile) -> bool:
    """Whole numbers that never repeat, and that count from the start or are named like an id."""
    if profile.span is None:
        return False
    low, high = profile.span
    counting = high - low + 1 == profile.filled and (low in (0, 1) or profile.filled > 200)
    return bool(counting or _ID_NAME.search(str(profile.column.name)))


def named_like_counts(names: Iterable[Label], named: Sequence[Label]) -> list[Label]:
    every = list(names)
    found = [x for x in every if str(x).strip().casefold() in _COUNT_NAMES]
    # The last column as pandas names it, after groupby(...).size() or value_counts(normalize=True).
    found += [x for x in every[1:][-1:] if str(x) in _PANDAS_NAMES and isinstance(every[0], str)]
    return [x for x in found if x not in named]


def check_not_frequencies(frame: pd.DataFrame, named: Sequence[Label]) -> None:
    """Refuse a table that lists each combination once beside a count that is not `named`."""
    for name in named_like_counts(frame.columns.tolist(), named):
        counts = frame[name]
        if counts.dtype.kind not in "iuf" or not (counts >= 0).all():
            continue
        if (counts % 1).any() and abs(counts.sum() - 1) > 1e-6:  # neither counts nor shares
            continue
        others = (column_of(other, frame[other]) for other in frame.columns if other != name)
        labels = [column for column in others if _is_key(column, column.name in named)]
        if not labels or (str(name) in ("size", "0") and not _grouped(labels)):
            continue
        if not frame.duplicated([column.name for column in labels]).any():
            raise InvalidInput(
                f"The table lists each combination once, so {name!r} looks like how often each "
                f"occurred. Pass weights={name!r} (sample_weight= for a classifier); if it is an "
                "ordinary column, rename it or name it in features=."
            )


def _is_key(column: Column, named: bool) -> bool:
    """Whether rows may have been counted by it. An identifier would make any table seem counted."""
    if column.numeric:
        few = 0 < len(column.values) <= MOST_LABELS
        return few and not _numbers_the_rows(Profile.of(column, None))
    return named or reason_to_leave_out(column, None) is None


def _grouped(keys: list[Column]) -> bool:
    """Whether rows come as `groupby` leaves them, since a size may as well be a measurement."""
    first = keys[0].positions
    runs = 1 + int(np.count_nonzero(np.diff(first)))
    return runs == len(np.unique(first)) and (len(keys) == 1 or runs < len(first))
