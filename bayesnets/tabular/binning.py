"""Where to cut a numeric column: at quantiles, by description length, or where the user says.

Each method works on the distinct values and their counts, so weighted rows give the same edges as
repeated ones. An edge is the shortest decimal between two neighbouring values.
"""

import math
from decimal import ROUND_CEILING, Decimal

import numpy as np

from bayesnets.core.arrays import Floats

MOST_LABELS = 12  # a numeric column with more distinct values than this is binned
DEFAULT_BINS = 5


def quantile_edges(values: Floats, counts: Floats, bins: int) -> list[float]:
    """Edges that share the rows out as evenly as ties allow. `values` are rising.

    >>> quantile_edges(np.array([0.5, 1.25, 7.75, 9.0]), np.ones(4), 2)
    [2.0]
    """
    values, counts = values[counts > 0], counts[counts > 0]
    if len(values) <= bins:
        return _edges_after(values, list(range(len(values) - 1)))
    below = np.cumsum(counts)
    cuts = np.searchsorted(below, below[-1] * np.arange(1, bins) / bins * (1 - 1e-12))
    return _edges_after(values, np.minimum(cuts, len(values) - 2).tolist())


def mdl_edges(values: Floats, counts: Floats) -> list[float]:
    """Fayyad and Irani's (1993) edges, given rising values and their counts by class."""
    occurs = counts.sum(axis=1) > 0
    values, counts = values[occurs], counts[occurs]
    cuts, pending = [], [(0, len(values))]
    while pending:
        start, stop = pending.pop()
        cut = _best_cut(counts[start:stop])
        if cut is not None:
            cuts.append(start + cut)
            pending += [(start, start + cut + 1), (start + cut + 1, stop)]
    return _edges_after(values, cuts)


def entropy(counts: Floats) -> Floats:
    """In bits, along the last axis; zero where there are no rows."""
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = counts / counts.sum(axis=-1, keepdims=True)
        return np.where(counts > 0, -shares * np.log2(shares), 0.0).sum(axis=-1)


def _best_cut(counts: Floats) -> int | None:
    """The value after which a cut gains most, if that pays for describing the cut."""
    whole = counts.sum(axis=0)
    rows = whole.sum()
    if len(counts) < 2 or rows <= 1:
        return None
    left = np.cumsum(counts, axis=0)[:-1]
    right = whole - left
    after = (left.sum(axis=1) * entropy(left) + right.sum(axis=1) * entropy(right)) / rows
    cut = int(after.argmin())
    spent = [np.count_nonzero(part) * entropy(part) for part in (whole, left[cut], right[cut])]
    delta = math.log2(3 ** int(np.count_nonzero(whole)) - 2) - (spent[0] - spent[1] - spent[2])
    return cut if entropy(whole) - after[cut] > (math.log2(rows - 1) + delta) / rows else None


def _edges_after(values: Floats, cuts: list[int]) -> list[float]:
    edges = (_shortest_between(float(values[cut]), float(values[cut + 1])) for cut in cuts)
    return sorted({edge for edge in edges if math.isfinite(edge)})


def _shortest_between(low: float, high: float) -> float:
    """A number from `low` up to but short of `high`: whole if one fits, else of few decimals."""
    if math.isinf(low):
        return float(np.floor(high) - 1)
    if low.is_integer():
        return low + 0.0  # never -0.0
    exact = Decimal(repr(low))
    for decimals in range(-int(exact.as_tuple().exponent)):
        edge = float(exact.scaleb(decimals).to_integral(ROUND_CEILING).scaleb(-decimals))
        if edge < high:
            return edge + 0.0
    return low
