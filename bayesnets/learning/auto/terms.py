"""What a family says of each training row once that row is taken out of its counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.compiled import inlined, kernel
from bayesnets.core.variable import BLANK_STATE, Variable
from bayesnets.inference.ensemble import View, lift
from bayesnets.tabular.binning import MOST_LABELS
from bayesnets.tabular.count import Coded

Singles: TypeAlias = NDArray[np.float32]

_lift = inlined(lift)


class Term(NamedTuple):
    """A family: a clique's members, as lines of the viewed rows, and which of them is the child."""

    members: tuple[int, ...]
    child: int
    counts: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows on which families are judged. Of each class, the share `kept` is among them."""

    codes: Codes
    weights: Floats
    kept: Floats


def blanks_as_states(data: Coded) -> Coded:
    """The same rows, in which a variable that has blanks gains a last state for them."""
    variables, codes = list(data.variables), data.codes.copy()
    for at in np.flatnonzero(codes.min(axis=1) == BLANK).tolist():
        if not variables[at].has_blank_state:
            variables[at] = replace(variables[at], states=(*variables[at].states, BLANK_STATE))
        codes[at, codes[at] == BLANK] = variables[at].size - 1
    return Coded(tuple(variables), codes, data.weights)


def views_of(data: Coded) -> list[View]:
    """The target, and each feature that varies. A number is read in 2, 4, 8... bands."""
    views = [View(0, tuple(range(data.variables[0].size)))]
    finest = max(MOST_LABELS, 1.5 * data.total ** (1 / 3))
    varies = data.codes.min(axis=1) < data.codes.max(axis=1)
    for at, variable in enumerate(data.variables):
        if at and varies[at]:
            for bands in _band_counts(variable, finest):
                values = variable.size - variable.has_blank_state
                # The blank state, if there is one, comes out in a band of its own.
                groups = tuple(code * bands // values for code in range(variable.size))
                views.append(View(at, groups))
    return views


def _band_counts(variable: Variable, finest: float) -> list[int]:
    values = variable.states[: variable.size - variable.has_blank_state]
    if variable.edges is None and not all(isinstance(value, Real) for value in values):
        return [len(values)]
    coarser = (2**power for power in range(1, (len(values) - 1).bit_length()))
    # Integer labels may be mere codes, so they are always read one by one as well.
    whole = [len(values)] if variable.edges is None or len(values) <= finest else []
    return [*(bands for bands in coarser if bands <= finest), *whole]


def viewed(data: Coded, views: Sequence[View]) -> Coded:
    """The same rows with a line for each view."""
    numbered = {size: Variable(size, tuple(range(size))) for size in {v.size for v in views}}
    codes = np.empty((len(views), data.rows), np.int16)
    for line, view in zip(codes, views, strict=True):
        line[:] = view.read(data.codes)
    return Coded(tuple(numbered[view.size] for view in views), codes, data.weights)


def sample_of(data: Coded, most: int, rng: np.random.Generator) -> Sample:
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
    return Sample(data.codes.take(chosen, axis=1), weights[chosen], kept)


def held_out(terms: Sequence[Term], sample: Sample, out: Singles) -> None:
    """Write the log lifts, as terms by classes by rows."""
    taken = np.minimum(sample.weights, 1)
    for term, lifts in zip(terms, out, strict=True):
        shape = term.counts.shape
        before = math.prod(shape[: term.child])
        counts = term.counts.reshape(before, shape[term.child], -1, shape[-1])
        _lifts(counts, np.array(term.members), np.array(shape), sample.codes, taken, lifts)
        np.log(lifts, out=lifts)


@kernel
def _lifts(
    counts: Floats, members: Ints, sizes: Ints, codes: Codes, taken: Floats, out: Singles
) -> None:
    """`counts` has four axes: the parents before the child, the child, the rest, and the class."""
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

    cells = np.zeros(len(taken), np.int32)
    for axis in range(len(members)):
        size, line = np.int32(sizes[axis]), codes[members[axis]]
        for row in range(len(taken)):
            cells[row] = cells[row] * size + line[row]
    for row in range(len(taken)):
        at, own, one = np.uint32(cells[row]), np.uint32(codes[0, row]), taken[row]
        up = np.uint32(above[at])
        share = (in_cell[at] - one) / max(in_parents[up] - one, 1e-9)
        for state in range(classes):
            out[state, row] = _lift(seen[at, state], of_class[up, state], share, len(members) - 1)
        out[own, row] = _lift(seen[at, own] - one, of_class[up, own] - one, share, len(members) - 1)
