"""The way back through a plan that has run: expected counts, the best guess, and exact samples.

A cell's *flow* is its value times the result's derivative by it, over the result: the posterior
probability of the states that it stands for. A sum shares its flow among its terms, and a term
passes its share to both of its factors. What reaches a table entry is its expected count.
"""

import numpy as np
from numpy import uint64 as index

from bayesnets.core.arrays import Codes, Floats, Ints
from bayesnets.core.compiled import inlined, internal, kernel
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
from bayesnets.inference.plan import (
    BEGIN,
    CELLS,
    COMBINE,
    END,
    KIND,
    LOAD,
    OUT,
    SIZE,
    STRIDE_A,
    STRIDE_B,
    VARIABLE,
    A,
    B,
)


@kernel
def add_expected_counts(
    steps: Ints,
    axes: Ints,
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
    result, least = steps[-1, OUT], TRUSTED if algebra == SUM else -np.inf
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


@inlined
def _flow_back(
    steps: Ints,
    axes: Ints,
    codes: Codes,
    first: int,
    rows: int,
    block: Block,
    flows: Floats,
    counts: Floats,
) -> None:
    cells, offsets, moves, algebra = block
    for step in range(len(steps) - 1, -1, -1):
        kind, begin, end = steps[step, KIND], steps[step, BEGIN], steps[step, END]
        if kind != LOAD and kind != COMBINE:
            continue
        inner, split = list_offsets(axes, begin, end, offsets)
        if kind == LOAD:
            list_moves(axes, end, steps[step, B], codes, first, index(rows), moves)
        for outer in range(steps[step, CELLS] // inner):
            a, b = outer_offsets(axes, split, end, outer)
            for cell in range(inner):
                out = index((steps[step, OUT] + outer * inner + cell) * rows)
                at_a = steps[step, A] + a + offsets[0, cell]
                if kind == LOAD:
                    for row in range(index(rows)):
                        counts[index(at_a + moves[row])] += flows[out + row]
                else:
                    at_b = steps[step, B] + b + offsets[1, cell]
                    _share(cells, flows, out, at_a, at_b, axes, begin - 1, rows, algebra)


@inlined
def _share(
    cells: Floats,
    flows: Floats,
    out: index,
    a: int,
    b: int,
    axes: Ints,
    summed: int,
    rows: int,
    algebra: int,
) -> None:
    terms, width = axes[summed, SIZE], index(rows)
    if terms > 1 and algebra == SUM:
        for row in range(width):
            flows[out + row] /= max(cells[out + row], 5e-324)
    for term in range(terms):
        at_a = index((a + term * axes[summed, STRIDE_A]) * rows)
        at_b = index((b + term * axes[summed, STRIDE_B]) * rows)
        if terms == 1:
            for row in range(width):
                flows[at_a + row] += flows[out + row]
                flows[at_b + row] += flows[out + row]
        elif algebra == SUM:
            for row in range(width):
                share = flows[out + row] * (cells[at_a + row] * cells[at_b + row])
                flows[at_a + row] += share
                flows[at_b + row] += share
        else:
            for row in range(width):
                if flows[out + row] > 0:
                    gap = cells[at_a + row] + cells[at_b + row] - cells[out + row]
                    share = flows[out + row] * np.exp(gap)
                    flows[at_a + row] += share
                    flows[at_b + row] += share


@kernel
def assign(
    steps: Ints,
    axes: Ints,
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
            totals[first + row] = block.cells[steps[-1, OUT] * rows + row]
        for step in range(len(steps) - 1, -1, -1):
            if steps[step, KIND] == COMBINE and axes[steps[step, BEGIN] - 1, SIZE] > 1:
                _choose(steps[step], axes, block, first, rows, seed, states)


@internal
def _choose(
    step: Ints, axes: Ints, block: Block, first: int, rows: int, seed: int, states: Codes
) -> None:
    best = block.algebra == LOG_MAX
    variable, terms, stride_a, stride_b = axes[step[BEGIN] - 1]
    for case in range(rows if best else states.shape[1]):
        row, column = (case, first + case) if best else (0, case)
        a, b, out, stride = step[A], step[B], step[OUT], 1
        for axis in range(step[BEGIN], step[END]):
            state = states[axes[axis, VARIABLE], column]
            a, b = a + state * axes[axis, STRIDE_A], b + state * axes[axis, STRIDE_B]
            out, stride = out + state * stride, stride * axes[axis, SIZE]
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
