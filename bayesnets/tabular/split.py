"""A table that comes in parts: the chunks of a file, or the partitions of a Dask DataFrame."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnets.core.compiled import WORTH_A_THREAD, thread_count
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
    coded: Collection[Label] = ()  # plain text that comes as Categoricals, for speed alone


@contextmanager
def opened(
    data: Any, weights: Any, client: Any = None, **options: Any
) -> Iterator[pd.DataFrame | Split]:
    """What a user gave as data, in parts unless it is small.

    A file is opened with the `options` of `open_table`, and goes to a Dask `client`'s workers.
    """
    if isinstance(data, str | os.PathLike):
        from bayesnets.tabular.read import open_table

        with open_table(data, coded=True, **options) as source:
            say(*source.notes)
            small = client is None and source.rows * len(source.names) <= WHOLE_CELLS
            # An array of weights is as long as the file, so that memory grows with it anyway.
            yield _whole(source) if small or np.ndim(weights) else _in_parts(source, client)
    elif cluster.is_lazy(data):
        if np.ndim(weights):
            raise InvalidInput(
                "For a Dask DataFrame, weights= is the name of a column. Add them with assign()."
            )
        yield Split(column_names(data), cluster.Partitions(data).of)
    else:
        yield data if isinstance(data, Split) else as_frame(data)


def from_frame(frame: pd.DataFrame) -> Split:
    return Split(column_names(frame), lambda names: Sequential.of([frame]))


def in_turn(
    chunks: Callable[[], Iterator[pd.DataFrame]], rows: int, client: Any
) -> Sequential[pd.DataFrame]:
    """Chunks that this process reads, and hands to threads or to a client's workers."""
    if client is None:
        workers = Workers(thread_count(MOST_THREADS * WORTH_A_THREAD))
    else:
        workers = Workers(sum(client.nthreads().values()), client.get_executor(pure=False))
    return Sequential(lambda: ((given(x), len(x) / max(1, rows)) for x in chunks()), workers)


def _in_parts(source: "Source", client: Any) -> Split:
    def parts(names: list[Label]) -> Parts[pd.DataFrame]:
        if client is not None and (pieces := source.pieces(names)):
            return cluster.from_calls(pieces)
        return in_turn(lambda: source.chunks(names), source.rows, client)

    return Split(Matcher(source.names, "column", "the data"), parts, source.coded)


def _whole(source: "Source") -> pd.DataFrame:
    frame = source.whole()
    for name in source.coded:
        texts = frame[name].array
        frame[name] = texts.categories.array.take(texts.codes, allow_fill=True)
    return frame
