"""What a family says of each training row once that row is taken out of its counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayesnets.core.arrays import Codes, Floats, Ints
from bayesnets.core.compiled import inlined, kernel
from bayesnets.inference.ensemble import Clique, View, lift
from bayesnets.tabular.count import Coded

Singles: TypeAlias = NDArray[np.float32]

_lift = inlined(lift)


class Term(NamedTuple):
    """A family: a clique's members, as lines of the viewed rows, and which of them is the child."""

    members: tuple[int, ...]
    child: int
    clique: Clique


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows on which families are judged. Of each class, the share `kept` is among them.

    `stays` is, for each view and row, how much of the row blurring leaves in its own group.
    """

    codes: Codes
    weights: Floats
    kept: Floats
    stays: Singles


def sample_of(data: Coded, views: Sequence[View], most: int, rng: np.random.Generator) -> Sample:
    """All of the distinct rows or, past `most`, fewer from the large classes."""
    assert data.weights is not None
    weights, kept = data.weights.copy(), np.ones(data.variables[0].size)
    if data.rows > most:
        rows = np.bincount(data.codes[0], minlength=len(kept))
        ranked = np.sort(rows)
        quota = ((most - np.cumsum(ranked) + ranked) / np.arange(len(kept), 0, -1)).max()
        for state in np.flatnonzero(rows > quota).tolist():
            members = rng.permutation(np.flatnonzero(data.codes[0] == state))
            running = np.cumsum(weights[members])
            rate = math.ceil(quota) / running[-1]
            weights[members] = np.diff(np.round(running * rate), prepend=0) / max(rate, 1)
            kept[state] = min(rate, 1)
    chosen = np.flatnonzero(weights)
    codes = data.codes.take(chosen, axis=1)
    stays = np.ones(codes.shape, np.float32)
    for line, view in enumerate(views):
        if view.blurred:
            stays[line] = view.blur.diagonal().take(codes[line])
    return Sample(codes, weights[chosen], kept, stays)


def held_out(terms: Sequence[Term], sample: Sample, out: Singles) -> None:
    """Write the log lifts, as terms by classes by rows."""
    taken = np.minimum(sample.weights, 1)
    for (members, child, clique), lifts in zip(terms, out, strict=True):
        shape = clique.counts.shape
        counts = clique.smoothed.reshape(math.prod(shape[:child]), shape[child], -1, shape[-1])
        axes = np.array([members, shape[:-1]])
        _lifts(counts, clique.imaginary, axes, child, sample.codes, taken, sample.stays, lifts)
    np.log(out, out=out)


@kernel
def _lifts(
    counts: Floats,
    imaginary: float,
    axes: Ints,
    child: int,
    codes: Codes,
    taken: Floats,
    stays: Singles,
    out: Singles,
) -> None:
    """`counts` has four axes: the parents before the child, the child, the rest, and the class.

    `axes` has the members' lines, and then their sizes.
    """
    before, values, after, classes = counts.shape
    seen = counts.reshape(-1, classes)
    # For each cell, the row of `of_class` that holds its parents' counts.
    above = np.empty(len(seen), np.int32)
    of_class = np.zeros((before * after, classes))
    in_cell, in_parents = np.zeros(len(seen)), np.zeros(before * after)
    cell = 0
    for first in range(before):
        for _ in range(values):
            for parents in range(first * after, (first + 1) * after):
                above[cell] = parents
                for state in range(classes):
                    of_class[parents, state] += seen[cell, state]
                    in_cell[cell] += seen[cell, state]
                in_parents[parents] += in_cell[cell]
                cell += 1

    cells, from_parents = np.zeros(len(taken), np.int32), taken.copy()
    for axis in range(axes.shape[1]):
        line, size = axes[0, axis], np.int32(axes[1, axis])
        for row in range(len(taken)):
            cells[row] = cells[row] * size + codes[line, row]
        if axis != child:
            for row in range(len(taken)):
                from_parents[row] *= stays[line, row]
    for row in range(len(taken)):
        at, own = np.uint32(cells[row]), np.uint32(codes[0, row])
        up, gone_above = np.uint32(above[at]), from_parents[row]
        gone = gone_above * stays[axes[0, child], row]
        share = max(in_cell[at] - gone, 0) / max(in_parents[up] - gone_above, 1e-9)
        for state in range(classes):
            out[state, row] = _lift(seen[at, state], of_class[up, state], share, imaginary)
        others = max(of_class[up, own] - gone_above, 0)
        out[own, row] = _lift(max(seen[at, own] - gone, 0), others, share, imaginary)
