"""What callers pass as data: a frame or a path, the names of its columns, and weights."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.files import PathLike
from bayesnets.core.labels import Label, Matcher
from bayesnets.core.notes import say
from bayesnets.core.variable import Variable

Data: TypeAlias = pd.DataFrame | PathLike


def as_frame(data: Data, variables: Sequence[Variable] = (), **options: Any) -> pd.DataFrame:
    """A path is read under the options of `read_table`, and as a model's `variables` need."""
    if isinstance(data, str | os.PathLike):
        from bayesnets.tabular.read import open_table

        with open_table(data, variables=variables, whole=True, **options) as source:
            say(*source.notes)
            return source.whole()
    if not isinstance(data, pd.DataFrame):
        kind, remedy = type(data).__name__, ""
        if hasattr(data, "map_partitions"):
            kind, remedy = f"Dask {kind}", " This call needs the rows in memory: use compute()."
        elif isinstance(data, Mapping | pd.Series):
            remedy = " For one row, pass pd.DataFrame([row])."
        raise InvalidInput(f"The data must be a pandas DataFrame or a path, not a {kind}.{remedy}")
    return data


def column_names(frame: pd.DataFrame) -> Matcher:
    """Finds columns by name; a name that occurs twice is an error."""
    return Matcher(frame.columns.tolist(), "column", "the data")


def weights_of(frame: pd.DataFrame, weights: Any) -> Floats | None:
    """Each row's frequency, from a column's name or from numbers."""
    if weights is None:
        return None
    if np.ndim(weights) == 0:
        weights = frame[weights_column(frame, weights)]
    elif isinstance(weights, pd.Series) and not weights.index.equals(frame.index):
        raise InvalidInput(
            "The weights have another index than the data. Reindex them, or pass an array."
        )
    try:
        numbers = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError):
        raise InvalidInput("The weights must be numbers: how often each row occurred.") from None
    if numbers.shape != (len(frame),):
        raise InvalidInput(
            f"There are {numbers.size} weights for {len(frame)} rows. Give one each."
        )
    bad = np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0)))
    if len(bad):
        raise InvalidInput(
            f"The weight of row {frame.index[bad[0]]} is {numbers[bad[0]]}. "
            "Weights must be finite numbers, none blank or negative."
        )
    return numbers


def weights_column(frame: pd.DataFrame, weights: Any) -> Label | None:
    """The column that is named, or that the numbers were taken from, perhaps scaled."""
    if weights is not None and np.ndim(weights) == 0:
        names = column_names(frame)
        return names.labels[names.index(weights)]
    if (numbers := weights_of(frame, weights)) is None:
        return None
    named = weights.name if isinstance(weights, pd.Series) else None
    even = len(numbers) == 0 or numbers.min() == numbers.max()  # any constant would match
    for at, (name, kind) in enumerate(frame.dtypes.items()):
        if kind.kind not in "iuf" or (name != named and (even or named in frame.columns)):
            continue
        column = frame.iloc[:, at]
        for rows in (slice(100), slice(None)):  # the first few rule out nearly every column
            ours, theirs = numbers[rows], column.iloc[rows].to_numpy(np.float64, na_value=np.nan)
            with np.errstate(all="ignore"):
                scaled = theirs * (ours.sum() / (theirs.sum() or 1))
            if not np.allclose(scaled, ours, rtol=1e-6, atol=0):
                break
        else:
            return name
    return None
