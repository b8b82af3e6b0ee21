"""Drawing rows parents first, and estimates from them where exact inference is too large."""

import numpy as np
from numpy import uint64 as index
from numpy.typing import NDArray

from bayesnets.core.arrays import Codes, Flags, Floats, Ints
from bayesnets.core.compiled import any_int, inlined, kernel, spans, thread_count, threaded
from bayesnets.inference.chance import uniform
from bayesnets.inference.layout import Graph

BLOCK = 1024


def draw_rest(graph: Graph, values: Floats, drawn: Flags, seed: int, states: Codes) -> None:
    """Fill in the lines of `states` that are not `drawn` yet, each given its parents."""
    order = graph.order[~drawn[graph.order]]
    threads = thread_count(2 * states.shape[1] * len(order))

    def work(span: tuple[int, int]) -> None:
        _draw(graph, values, order, seed, span, states)

    threaded(work, spans(states.shape[1], threads), threads)


@kernel
def _draw(
    graph: Graph, values: Floats, order: Ints, seed: int, span: tuple[int, int], states: Codes
) -> None:
    rows, left = np.empty(BLOCK, np.int32), np.empty(BLOCK)
    for first in range(span[0], span[1], BLOCK):
        width = index(min(BLOCK, span[1] - first))
        for variable in order:
            stride = _table_rows(graph, variable, states, first, width, rows)
            line = states[variable, first:]
            for row in range(width):
                # Just short of a row's sum, which rounding may leave just short of one.
                left[row] = uniform(seed, variable, first + any_int(row)) * (1 - 1e-11)
                line[row] = 0
            for state in range(graph.sizes[variable] - 1):
                chances = values[graph.starts[variable] + state * stride :]
                for row in range(width):
                    left[row] -= chances[np.uint32(rows[row])]
                    line[row] += left[row] >= 0


@inlined
def _table_rows(
    graph: Graph, variable: int, states: Codes, first: int, width: index, rows: NDArray[np.int32]
) -> int:
    """Write which row of the variable's table each draw is in, and say how many rows it has."""
    count = 1
    for row in range(width):
        rows[row] = 0
    for arc in range(graph.bounds[variable], graph.bounds[variable + 1]):
        size, line = np.int32(graph.sizes[graph.parents[arc]]), states[graph.parents[arc], first:]
        count *= graph.sizes[graph.parents[arc]]
        for row in range(width):
            rows[row] = rows[row] * size + line[row]
    return count
