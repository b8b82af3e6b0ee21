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

from bayesnets.core.arrays import Codes, Floats, Ints
from bayesnets.core.compiled import inlined, internal, kernel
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
    A,
    B,
)

SUM, LOG_SUM, LOG_MAX = 0, 1, 2  # the algebra: how terms multiply and add
TRUSTED = 1e-250
INNER = 512  # cells whose offsets are listed at a time


class Block(NamedTuple):
    """Working space for some rows."""

    cells: Floats
    offsets: Ints  # into each of a step's two inputs
    moves: Ints  # by row: how far its evidence moves a LOAD
    algebra: int


@internal
def new_block(cells: Floats, width: int, algebra: int) -> Block:
    return Block(cells, np.empty((2, INNER), np.int64), np.empty(width, np.int64), algebra)


@kernel
def posteriors(
    folds: Ints,
    steps: Ints,
    axes: Ints,
    values: Floats,
    codes: Codes,
    span: tuple[int, int, int, int, int],
    out: Floats,
) -> None:
    """For rows from start to stop: a line of `out` for each cell of the query, and one of totals.

    `span` is (start, stop, width, working cells for a row, algebra). Folds, if any, run first.
    """
    start, stop, width, room, algebra = span
    run(folds, axes, values, codes, start, np.int64(1), new_block(values, width, algebra))
    block = new_block(np.empty(room * width), width, algebra)
    result, count = steps[-1, OUT], steps[-1, CELLS]
    for first in range(start, stop, width):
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
    steps: Ints, axes: Ints, values: Floats, codes: Codes, first: int, rows: int, block: Block
) -> None:
    """Make each step's factor for so many rows from `first`."""
    cells, offsets, moves, algebra = block
    width = index(rows)
    for step in range(len(steps)):
        kind, out = steps[step, KIND], steps[step, OUT]
        if kind != LOAD and kind != COMBINE:
            one, zero = (1.0, 0.0) if algebra == SUM else (0.0, -np.inf)
            for state in range(steps[step, CELLS]):
                into = index((out + state) * rows)
                for row in range(width):
                    code = codes[index(steps[step, A]), index(first) + row]
                    cells[into + row] = one if (code < 0) | (code == state) else zero
            continue
        begin, end = steps[step, BEGIN], steps[step, END]
        inner, split = list_offsets(axes, begin, end, offsets)
        if kind == LOAD:
            list_moves(axes, end, steps[step, B], codes, first, width, moves)
        for outer in range(steps[step, CELLS] // inner):
            a, b = outer_offsets(axes, split, end, outer)
            a, b, into = a + steps[step, A], b + steps[step, B], out + outer * inner
            if kind == LOAD:
                _load(values, cells, offsets, moves, inner, a, into, rows, steps[step, B] > end)
                continue
            summed = axes[begin - 1, SIZE], axes[begin - 1, STRIDE_A], axes[begin - 1, STRIDE_B]
            if algebra != SUM:
                _combine_logs(cells, offsets, inner, a, b, into, summed, rows, algebra)
            elif rows == 1:
                _combine_one(cells, offsets, inner, a, b, into, summed)
            else:
                _combine(cells, offsets, inner, a, b, into, summed, rows)


@inlined
def list_offsets(axes: Ints, begin: int, end: int, offsets: Ints) -> tuple[int, int]:
    """List the offsets of the cells over the leading axes; say how many, and up to which axis."""
    count, axis = 1, begin
    offsets[0, 0] = offsets[1, 0] = 0
    while axis < end and count * axes[axis, SIZE] <= INNER:
        stride_a, stride_b = axes[axis, STRIDE_A], axes[axis, STRIDE_B]
        for at in range(count, count * axes[axis, SIZE]):
            offsets[0, index(at)] = offsets[0, index(at - count)] + stride_a
            offsets[1, index(at)] = offsets[1, index(at - count)] + stride_b
        count *= axes[axis, SIZE]
        axis += 1
    return count, axis


@inlined
def outer_offsets(axes: Ints, begin: int, end: int, cell: int) -> tuple[int, int]:
    a = b = 0
    for axis in range(begin, end):
        cell, state = divmod(cell, axes[axis, SIZE])
        a += state * axes[axis, STRIDE_A]
        b += state * axes[axis, STRIDE_B]
    return a, b


@inlined
def list_moves(
    axes: Ints, begin: int, end: int, codes: Codes, first: int, width: index, moves: Ints
) -> None:
    for row in range(width):
        moves[row] = 0
    for axis in range(begin, end):
        stride, line = np.int32(axes[axis, STRIDE_A]), index(axes[axis, STRIDE_B])
        for row in range(width):
            moves[row] += codes[line, index(first) + row] * stride


@inlined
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


@inlined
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


@inlined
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


@inlined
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
