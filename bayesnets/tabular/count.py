"""Counting: how often each combination of states occurs in coded rows.

Fitting, scores, gains, trees and audits all rest on this, and counts from two chunks add. A row
adds to the cell whose position is its codes read as the digits of one number: with sizes (3, 2),
codes (2, 1) are cell 2 * 2 + 1 = 5. A row with a blank among those variables adds nowhere.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.compiled import kernel, spans, thread_count, threaded
from bayesnets.core.limits import check_cells
from bayesnets.core.variable import BLANK_STATE, Variable

BLOCK = 2048  # rows whose cell numbers stay in the fastest cache
LANES = 4  # tallies for each cell of a small table, so that a row need not wait for the last
UNWEIGHTED = np.empty(0)


@dataclass(frozen=True, eq=False)
class Coded:
    """Rows as codes, a line for each variable, and each row's frequency if they are weighted."""

    variables: tuple[Variable, ...]
    codes: Codes
    weights: Floats | None = None

    @cached_property
    def sizes(self) -> Ints:
        return np.array([variable.size for variable in self.variables], dtype=np.int64)

    @property
    def rows(self) -> int:
        return self.codes.shape[1]

    @property
    def total(self) -> float:
        """The number of rows, each as often as its weight says."""
        return float(self.rows if self.weights is None else self.weights.sum())

    def take(self, rows: Any) -> "Coded":
        """Some rows, by a mask or by position."""
        at = np.flatnonzero(rows) if np.asarray(rows).dtype == bool else rows
        weights = None if self.weights is None else self.weights[at]
        return replace(self, codes=self.codes.take(at, axis=1), weights=weights)

    def select(self, columns: Sequence[int]) -> "Coded":
        """Some variables, in the order given."""
        variables = tuple(self.variables[at] for at in columns)
        return Coded(variables, self.codes[list(columns)], self.weights)


@kernel
def add_counts(codes: Codes, sizes: Ints, weights: Floats, members: Ints, cells: Floats) -> None:
    """Add the rows to `cells`, the flat table of the variables `members`. No weights: all one."""
    numbers = np.empty(min(BLOCK, codes.shape[1]), np.int32)
    small = not len(weights) and LANES * len(cells) <= min(codes.shape[1] // 8, 2**13)
    tallies = np.zeros(LANES * (len(cells) + 1) if small else 0, np.int64)  # blanks come first
    for start in range(0, codes.shape[1], BLOCK):
        width = min(BLOCK, codes.shape[1] - start)
        for row in range(width):
            numbers[row] = 0
        for member in members:
            size, line = np.int32(sizes[member]), codes[member, start : start + width]
            for row in range(width):
                # A blank makes the number -1, and no later digit lifts that to zero.
                numbers[row] = (numbers[row] * size + line[row]) | (line[row] >> 15)
        if small:
            for row in range(width):
                tallies[np.uint32((max(numbers[row], -1) + 1) * LANES + (row & (LANES - 1)))] += 1
            continue
        for row in range(width):
            if numbers[row] >= 0:
                cells[np.uint32(numbers[row])] += weights[start + row] if len(weights) else 1.0
    for at in range(LANES, len(tallies)):
        cells[at // LANES - 1] += tallies[at]


@kernel
def _add_each(
    codes: Codes, sizes: Ints, weights: Floats, members: Ints, bounds: Ints, cells: Floats
) -> None:
    for at in range(len(bounds) - 1):
        family = members[bounds[at, 0] : bounds[at + 1, 0]]
        add_counts(codes, sizes, weights, family, cells[bounds[at, 1] : bounds[at + 1, 1]])


def count_each(data: Coded, families: Sequence[Sequence[int]]) -> list[Floats]:
    """A table of counts for each list of variables, with their axes in that order."""
    sizes = data.sizes.tolist()
    shapes = [tuple(sizes[member] for member in family) for family in families]
    check_cells(shapes, "The tables of counts", "Use fewer variables, or fewer states.")
    members = np.fromiter(itertools.chain.from_iterable(families), np.int64)
    bounds = np.cumsum([(0, 0), *((len(shape), math.prod(shape)) for shape in shapes)], axis=0)
    cells = np.zeros(bounds[-1, 1])
    codes = np.ascontiguousarray(data.codes)
    weights = UNWEIGHTED if data.weights is None else data.weights

    def work(span: tuple[int, int]) -> None:
        _add_each(codes, data.sizes, weights, members, bounds[span[0] : span[1] + 1], cells)

    threads = thread_count(data.rows * len(families))
    threaded(work, spans(len(families), threads), threads)
    ends = itertools.pairwise(bounds[:, 1].tolist())
    return [cells[a:b].reshape(shape) for (a, b), shape in zip(ends, shapes, strict=True)]


def count(data: Coded, family: Sequence[int]) -> Floats:
    """The counts of one list of variables.

    >>> coin = Variable("coin", ("heads", "tails"))
    >>> count(Coded((coin,), np.array([[1, 0, 1, -1]], np.int16)), [0])
    array([1., 2.])
    """
    return count_each(data, [family])[0]


def row_groups(codes: Codes, sizes: Ints) -> tuple[Ints, Ints]:
    """One row of each kind, by position and in sorted order, and each row's kind."""
    keys, span = np.zeros(codes.shape[1], np.int64), 1
    for line, size in zip(codes, sizes.tolist(), strict=True):
        if span * (size + 1) >= 2**62:  # renumber the keys so far, to make room for more digits
            kinds, keys = np.unique(keys, return_inverse=True)
            span = len(kinds)
        keys *= size + 1
        keys += line
        keys += 1
        span *= size + 1
    if span <= 4 * len(keys):
        groups = (np.cumsum(np.bincount(keys, minlength=span) > 0) - 1)[keys]
    else:
        groups = np.unique(keys, return_inverse=True)[1]
    examples = np.empty(groups.max(initial=-1) + 1, np.int64)
    examples[groups] = np.arange(len(groups))
    return examples, groups


def members(groups: Ints) -> list[Ints]:
    """The positions of the rows of each kind, given each row's kind from `row_groups`."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups)))[:-1]


def frequencies(data: Coded) -> Floats:
    """Each row's weight, which is one if the rows are not weighted."""
    return np.ones(data.rows) if data.weights is None else data.weights


def blanks_as_states(data: Coded) -> Coded:
    """The same rows, in which a variable that has blanks gains a last state for them."""
    variables, codes = list(data.variables), data.codes.copy()
    for at in np.flatnonzero(codes.min(axis=1, initial=0) == BLANK).tolist():
        if not variables[at].has_blank_state:
            variables[at] = replace(variables[at], states=(*variables[at].states, BLANK_STATE))
        codes[at, codes[at] == BLANK] = variables[at].size - 1
    return Coded(tuple(variables), codes, data.weights)


def distinct(data: Coded) -> Coded:
    """Each kind of row once, in sorted order, weighted by how often it occurs."""
    examples, groups = row_groups(data.codes, data.sizes)
    weights = np.bincount(groups, data.weights, len(examples)).astype(np.float64)
    return Coded(data.variables, data.codes.take(examples, axis=1), weights)
