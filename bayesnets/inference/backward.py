"""The way back through a plan that has run: expected counts, the best guess, and exact samples.

A cell's *flow* is its value times the result's derivative by it, over the result: the posterior
probability of the states that it stands for. A sum shares its flow among its terms, and a term
passes its share to both of its factors. What reaches a table entry is its expected count.
"""

import numpy as np
from numpy import uint64 as index

from bayesnets.core.arrays import Codes, Floats, Ints, Records
from bayesnets.core.compiled import internal, kernel
from bayesnets.inference.chance import uniform
from bayesnets.inference.forward import (
    LOG_MAX,
    SUM,
    TRUSTED,
    Block,
    list_moves,
    list_offsets,
    new_block,
    outer_offsets,
    run,
)
from bayesnets.inference.plan import COMBINE, INDICATE, LOAD

TINY = 5e-324  # a cell of zero has no flow, and dividing by this keeps it so


@kernel
def add_expected_counts(
    steps: Records,
    axes: Records,
    values: Floats,
    codes: Codes,
    span: tuple[int, int, int, int, int],
    weights: Floats,
    counts: Floats,
    totals: Floats,
) -> None:
    """Add to `counts`, laid out like the values. Rows that underflow or are impossible add none."""
    start, stop, width, room, algebra = span
    block, flows = new_block(np.empty(room * width), width, algebra), np.empty(room * width)
    result, least = steps[-1].out, TRUSTED if algebra == SUM else -np.inf
    for first in range(start, stop, width):
        rows = min(width, stop - first)
        run(steps, axes, values, codes, first, rows, block)
        for cell in range(room * rows):
            flows[cell] = 0.0
        for row in range(rows):
            totals[first + row] = block.cells[result * rows + row]
            if totals[first + row] > least:
                flows[result * rows + row] = weights[first + row]
        _flow_back(steps, axes, codes, first, rows, block, flows, counts)


@internal
def _flow_back(
    steps: Records,
    axes: Records,
    codes: Codes,
    first: int,
    rows: int,
    block: Block,
    flows: Floats,
    counts: Floats,
) -> None:
    cells, offsets, moves, algebra = block
    for step in steps[::-1]:
        kind, begin, end = step.kind, step.begin, step.end
        if kind == INDICATE:
            continue
        inner, split = list_offsets(axes, begin, end, offsets)
        if kind == LOAD:
            list_moves(axes, end, step.b, codes, first, index(rows), moves)
        for outer in range(step.cells // inner):
            a, b = outer_offsets(axes, split, end, outer)
            a, b, out = a + step.a, b + step.b, step.out + outer * inner
            if kind == LOAD:
                for cell in range(inner):
                    source, at = a + offsets[0, cell], index((out + cell) * rows)
                    for row in range(index(rows)):
                        counts[index(source + moves[row])] += flows[at + row]
            elif rows > 1 and algebra == SUM:
                _share(cells, flows, offsets, inner, a, b, out, axes[begin - 1], rows)
            else:
                _share_each(cells, flows, offsets, inner, a, b, out, axes[begin - 1], rows, algebra)


@internal
def _share(
    cells: Floats,
    flows: Floats,
    offsets: Ints,
    count: int,
    a: int,
    b: int,
    out: int,
    summed: Records,
    rows: int,
) -> None:
    """For plain numbers, a block of rows at a time."""
    for cell in range(count):
        at = index((out + cell) * rows)
        for row in range(index(rows)):
            flows[at + row] /= max(cells[at + row], TINY)
        for term in range(summed.size):
            at_a = index((a + offsets[0, cell] + term * summed.a) * rows)
            at_b = index((b + offsets[1, cell] + term * summed.b) * rows)
            for row in range(index(rows)):
                share = flows[at + row] * (cells[at_a + row] * cells[at_b + row])
                flows[at_a + row] += share
                flows[at_b + row] += share


@internal
def _share_each(
    cells: Floats,
    flows: Floats,
    offsets: Ints,
    count: int,
    a: int,
    b: int,
    out: int,
    summed: Records,
    rows: int,
    algebra: int,
) -> None:
    """For one row or for logarithms, where it pays to skip the cells that have no flow."""
    terms, step_a, step_b = summed.size, index(summed.a * rows), index(summed.b * rows)
    for row in range(rows):
        for cell in range(index(count)):
            at = index((out + np.int64(cell)) * rows + row)
            flow, total = flows[at], cells[at]
            if flow == 0:
                continue
            at_a = index((a + offsets[0, cell]) * rows + row)
            at_b = index((b + offsets[1, cell]) * rows + row)
            for _ in range(terms):
                if terms == 1:
                    share = flow
                elif algebra == SUM:
                    share = flow / total * (cells[at_a] * cells[at_b])
                else:
                    share = flow * np.exp(cells[at_a] + cells[at_b] - total)
                flows[at_a] += share
                flows[at_b] += share
                at_a, at_b = at_a + step_a, at_b + step_b


@kernel
def assign(
    steps: Records,
    axes: Records,
    logs: Floats,
    codes: Codes,
    span: tuple[int, int, int, int, int],
    seed: int,
    states: Codes,
    totals: Floats,
) -> None:
    """Write the summed variables' states, last summed first.

    Under LOG_MAX each row gets its most probable ones. Under LOG_SUM there is one row of evidence,
    and every column of `states` gets a draw from the posterior.
    """
    start, stop, width, room, algebra = span
    block = new_block(np.empty(room * width), width, algebra)
    for first in range(start, stop, width):
        rows = min(width, stop - first)
        run(steps, axes, logs, codes, first, rows, block)
        for row in range(rows):
            totals[first + row] = block.cells[steps[-1].out * rows + row]
        for step in steps[::-1]:
            if step.kind == COMBINE and axes[step.begin - 1].size > 1:
                _choose(step, axes, block, first, rows, seed, states)


@internal
def _choose(
    step: Records, axes: Records, block: Block, first: int, rows: int, seed: int, states: Codes
) -> None:
    best = block.algebra == LOG_MAX
    summed = axes[step.begin - 1]
    variable, terms, stride_a, stride_b = summed.variable, summed.size, summed.a, summed.b
    for case in range(rows if best else states.shape[1]):
        row, column = (case, first + case) if best else (0, case)
        a, b, out, stride = step.a, step.b, step.out, 1
        for axis in range(step.begin, step.end):
            state = states[axes[axis].variable, column]
            a, b = a + state * axes[axis].a, b + state * axes[axis].b
            out, stride = out + state * stride, stride * axes[axis].size
        total, left = block.cells[out * rows + row], uniform(seed, variable, column)
        for state in range(terms):
            term = block.cells[(a + state * stride_a) * rows + row]
            term += block.cells[(b + state * stride_b) * rows + row]
            if term > -np.inf:
                states[variable, column] = state
                if not best:
                    left -= np.exp(term - total)
                if term >= total - 1e-12 if best else left < 0:
                    break
