"""A model as flat arrays that kernels can read.

All tables lie in one array of values, after a leading 1. Each has its own variable as the slowest
axis, and before its first state one more slice, of ones. For A -> B with two states each:

    1 | 1  P(a0)  P(a1) | 1  1  P(b0|a0)  P(b0|a1)  P(b1|a0)  P(b1|a1)
           ^ starts[A]          ^ starts[B]

A blank has the code -1, so looking up a blank B lands on the ones: the sum of its table over B.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Floats, Ints
from bayesnets.core.model import Model

ONE = 0  # the address of the leading 1


class Graph(NamedTuple):
    sizes: Ints
    bounds: Ints  # v's parents are parents[bounds[v] : bounds[v + 1]]
    parents: Ints
    starts: Ints
    order: Ints  # parents first
    has_zero: Ints  # whether v's table can make evidence impossible


def lay_out(model: Model, tables: Sequence[Floats]) -> tuple[Graph, Floats]:
    sizes = np.array(model.sizes, np.int64)
    cells = np.array([table.size for table in tables], np.int64)
    ends = 1 + np.cumsum(cells + cells // sizes)
    starts = ends - cells
    values = np.ones(ends[-1])
    for table, start in zip(tables, starts.tolist(), strict=True):
        table_in(values, start, table.shape)[...] = table
    graph = Graph(
        sizes,
        np.cumsum([0, *map(len, model.parents)], dtype=np.int64),
        np.fromiter(itertools.chain.from_iterable(model.parents), np.int64),
        starts,
        np.array(model.order, np.int64),
        (np.minimum.reduceat(values, starts) == 0).astype(np.int64),
    )
    return graph, values


def table_in(flat: Floats, start: int, shape: tuple[int, ...]) -> Floats:
    """A view of one table, with its usual axes, in any array laid out like the values."""
    rows = 1
    for size in shape[:-1]:
        rows *= size
    return flat[start : start + rows * shape[-1]].reshape(shape[-1], rows).T.reshape(shape)
