"""A table that comes in parts: the chunks of a file, or the partitions of a Dask DataFrame."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnets.core.compiled import thread_count
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, Matcher
from bayesnets.core.notes import say
from bayesnets.tabular import cluster
from bayesnets.tabular.frames import as_frame, column_names
from bayesnets.tabular.parts import Parts, Sequential, Workers, given

if TYPE_CHECKING:
    from bayesnets.tabular.read import Source

WHOLE_CELLS = 2**23  # a file with no more than this is read whole
MOST_THREADS = 4  # each holds a chunk, and one reader cannot feed more


@dataclass(frozen=True)
class Split:
    """`parts` gives frames with the columns that it is asked for, and perhaps others."""

    names: Matcher
    parts: Callable[[list[Label]], Parts[pd.DataFrame]]


@contextmanager
def opened(data: Any, weights: Any, **options: Any) -> Iterator[pd.DataFrame | Split]:
    """What a user gave as data, in parts unless it is small. `options` are for `open_table`."""
    if isinstance(data, str | os.PathLike):
        from bayesnets.tabular.read import open_table

        with open_table(data, **options) as source:
            say(*source.notes)
            # An array of weights is as long as the file, so that memory grows with it anyway.
            yield source.whole() if np.ndim(weights) else from_source(source)
    elif cluster.is_lazy(data):
        if np.ndim(weights):
            raise InvalidInput(
                "For a Dask DataFrame, weights= is the name of a column. Add them with assign()."
            )
        yield Split(column_names(data), lambda names: cluster.partitions(data[names]))
    else:
        yield data if isinstance(data, Split) else as_frame(data)


def from_frame(frame: pd.DataFrame) -> Split:
    return Split(column_names(frame), lambda names: Sequential.of([frame]))


def from_source(source: "Source", client: Any = None) -> pd.DataFrame | Split:
    """With a Dask client, its workers do the work."""
    if client is None and source.rows * len(source.names) <= WHOLE_CELLS:
        return source.whole()

    def parts(names: list[Label]) -> Parts[pd.DataFrame]:
        return in_turn(source, lambda: source.chunks(names), len, client)

    return Split(Matcher(source.names, "column", "the data"), parts)


def in_turn(
    source: "Source", chunks: Callable[[], Iterator[Any]], rows: Callable[[Any], int], client: Any
) -> Sequential[Any]:
    """Chunks that this process reads, and hands to threads or to a client's workers."""
    if client is None:
        workers = Workers(min(thread_count(1e18), MOST_THREADS))
    else:
        workers = Workers(sum(client.nthreads().values()), client.get_executor(pure=False))
    every = max(1, source.rows)
    return Sequential(lambda: ((given(x), rows(x) / every) for x in chunks()), workers)
