"""Running a plan on a block of rows: the probability of each row's evidence.

Rows are the innermost axis, so that the loops vectorise: cell c of the factor at address a, for
row r of a block `width` wide, is cells[(a + c) * width + r].

Nothing is rescaled. Every factor, and the result's derivative by it, is a probability, so whatever
underflows along the way changes the result by less than 1e-300. A row whose result is above
TRUSTED is therefore exact, and the others run again through the same steps on logarithms.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as index  # Numba checks signed indices for wrapping, which stops SIMD

from bayesnets.core.arrays import Codes, Floats, Ints, Records
from bayesnets.core.compiled import inlined, internal, kernel
from bayesnets.inference.plan import FOLD, INDICATE, LOAD

SUM, LOG_SUM, LOG_MAX = 0, 1, 2  # the algebra: how terms multiply and add
TRUSTED = 1e-250
INNER = 512  # cells whose offsets are listed at a time


class Block(NamedTuple):
    """Working space for some rows."""

    cells: Floats
    offsets: Ints  # into each of a step's two inputs
    moves: Ints  # by row: how far its evidence moves a LOAD
    algebra: int


@inlined
def new_block(cells: Floats, width: int, algebra: int) -> Block:
    return Block(cells, np.empty((2, INNER), np.int64), np.empty(width, np.int64), algebra)


@kernel
def posteriors(
    steps: Records,
    axes: Records,
    values: Floats,
    codes: Codes,
    span: tuple[int, int, int, int, int],
    out: Floats,
) -> None:
    """For rows from start to stop: a line of `out` for each cell of the query, and one of totals.

    `span` is (start, stop, width, working cells for a row, algebra). With no rows, run the folds.
    """
    start, stop, width, room, algebra = span
    block = new_block(np.empty(room * width) if start < stop else values, width, algebra)
    result, count = steps[-1].out, steps[-1].cells
    for first in range(start, max(stop, 1), width):
        rows = min(width, stop - first)
        run(steps, axes, values, codes, first, rows, block)
        for row in range(rows):
            total = block.cells[index(result * rows + row)]
            for cell in range(1, count):
                term = block.cells[index((result + cell) * rows + row)]
                total = total + term if algebra == SUM else _log_add(total, term)
            out[count, index(first + row)] = total
            for cell in range(count):
                term = block.cells[index((result + cell) * rows + row)]
                share = term / total if algebra == SUM else np.exp(term - total)
                out[cell, index(first + row)] = share


@internal
def run(
    steps: Records, axes: Records, values: Floats, codes: Codes, first: int, rows: int, block: Block
) -> None:
    """Make each step's factor for so many rows from `first`; for no rows, each fold's."""
    cells, offsets, moves, algebra = block
    folding, rows = rows == 0, max(rows, 1)
    width = index(rows)
    for step in steps:
        kind, out = step.kind, step.out
        if (kind == FOLD) != folding:
            continue
        if kind == INDICATE:
            one, zero = (1.0, 0.0) if algebra == SUM else (0.0, -np.inf)
            for state in range(step.cells):
                into = index((out + state) * rows)
                for row in range(width):
                    code = codes[index(step.a), index(first) + row]
                    cells[into + row] = one if (code < 0) | (code == state) else zero
            continue
        begin, end = step.begin, step.end
        inner, split = list_offsets(axes, begin, end, offsets)
        if kind == LOAD:
            list_moves(axes, end, step.b, codes, first, width, moves)
        for outer in range(step.cells // inner):
            a, b = outer_offsets(axes, split, end, outer)
            a, b, into = a + step.a, b + step.b, out + outer * inner
            if kind == LOAD:
                _load(values, cells, offsets, moves, inner, a, into, rows, step.b > end)
                continue
            summed = axes[begin - 1].size, axes[begin - 1].a, axes[begin - 1].b
            if algebra != SUM:
                _combine_logs(cells, offsets, inner, a, b, into, summed, rows, algebra)
            elif rows == 1:
                _combine_one(cells, offsets, inner, a, b, into, summed)
            else:
                _combine(cells, offsets, inner, a, b, into, summed, rows)


@internal
def list_offsets(axes: Records, begin: int, end: int, offsets: Ints) -> tuple[int, int]:
    """List the offsets of the cells over the leading axes; say how many, and up to which axis."""
    count, axis = 1, begin
    offsets[0, 0] = offsets[1, 0] = 0
    while axis < end and count * axes[axis].size <= INNER:
        stride_a, stride_b = axes[axis].a, axes[axis].b
        for at in range(count, count * axes[axis].size):
            offsets[0, index(at)] = offsets[0, index(at - count)] + stride_a
            offsets[1, index(at)] = offsets[1, index(at - count)] + stride_b
        count *= axes[axis].size
        axis += 1
    return count, axis


@internal
def outer_offsets(axes: Records, begin: int, end: int, cell: int) -> tuple[int, int]:
    a = b = 0
    for axis in range(begin, end):
        cell, state = divmod(cell, axes[axis].size)
        a += state * axes[axis].a
        b += state * axes[axis].b
    return a, b


@internal
def list_moves(
    axes: Records, begin: int, end: int, codes: Codes, first: int, width: index, moves: Ints
) -> None:
    for row in range(width):
        moves[row] = 0
    for axis in range(begin, end):
        stride, line = np.int32(axes[axis].a), index(axes[axis].b)
        for row in range(width):
            moves[row] += codes[line, index(first) + row] * stride


@internal
def _load(
    values: Floats,
    cells: Floats,
    offsets: Ints,
    moves: Ints,
    count: int,
    a: int,
    out: int,
    rows: int,
    observed: bool,
) -> None:
    if rows == 1:
        for cell in range(index(count)):
            cells[index(out) + cell] = values[index(a + moves[0] + offsets[0, cell])]
        return
    for cell in range(count):
        source, into = a + offsets[0, cell], index((out + cell) * rows)
        if observed:
            for row in range(index(rows)):
                cells[into + row] = values[index(source + moves[row])]
        else:
            value = values[source]
            for row in range(index(rows)):
                cells[into + row] = value


@internal
def _combine_one(
    cells: Floats, offsets: Ints, count: int, a: int, b: int, out: int, summed: tuple[int, int, int]
) -> None:
    terms, stride_a, stride_b = summed
    for cell in range(index(count)):
        at_a, at_b = a + offsets[0, cell], b + offsets[1, cell]
        total = cells[index(at_a)] * cells[index(at_b)]
        for _ in range(1, terms):
            at_a, at_b = at_a + stride_a, at_b + stride_b
            total += cells[index(at_a)] * cells[index(at_b)]
        cells[index(out) + cell] = total


@internal
def _combine(
    cells: Floats,
    offsets: Ints,
    count: int,
    a: int,
    b: int,
    out: int,
    summed: tuple[int, int, int],
    rows: int,
) -> None:
    terms, stride_a, stride_b = summed
    for cell in range(count):
        into = index((out + cell) * rows)
        at_a, at_b = index((a + offsets[0, cell]) * rows), index((b + offsets[1, cell]) * rows)
        for row in range(index(rows)):
            cells[into + row] = cells[at_a + row] * cells[at_b + row]
        for _ in range(1, terms):
            at_a, at_b = at_a + index(stride_a * rows), at_b + index(stride_b * rows)
            for row in range(index(rows)):
                cells[into + row] += cells[at_a + row] * cells[at_b + row]


@internal
def _combine_logs(
    cells: Floats,
    offsets: Ints,
    count: int,
    a: int,
    b: int,
    out: int,
    summed: tuple[int, int, int],
    rows: int,
    algebra: int,
) -> None:
    terms, stride_a, stride_b = summed
    for cell in range(count):
        into = index((out + cell) * rows)
        at_a, at_b = index((a + offsets[0, cell]) * rows), index((b + offsets[1, cell]) * rows)
        for row in range(index(rows)):
            cells[into + row] = cells[at_a + row] + cells[at_b + row]
        for _ in range(1, terms):
            at_a, at_b = at_a + index(stride_a * rows), at_b + index(stride_b * rows)
            for row in range(index(rows)):
                so_far, term = cells[into + row], cells[at_a + row] + cells[at_b + row]
                cells[into + row] = (
                    max(so_far, term) if algebra == LOG_MAX else _log_add(so_far, term)
                )


@internal
def _log_add(one: float, other: float) -> float:
    high, low = max(one, other), min(one, other)
    return high + np.log1p(np.exp(low - high)) if low > high - 40 else high
