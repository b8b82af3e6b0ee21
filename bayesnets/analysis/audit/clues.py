"""What single values, columns and pairs of columns tell about the protected group, from counts.

A clue's *gain* is in bits a row. Each row is predicted from the counts of all the others, so a
value that is seen once gains nothing, and one that is seen twice next to nothing.

Its *evidence* is a log Bayes factor: each value has shares of its own, drawn from a Dirichlet
around the overall shares, against all values having those. By chance a Bayes factor passes k about
once in k times at most, however thin the counts; a chi-squared test gives no such promise.

The protected column is variable 0.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.special import gammaln, logsumexp

from bayesnets.core.arrays import Flags, Floats, Ints
from bayesnets.core.progress import progress
from bayesnets.tabular.count import Coded, count, count_each

Clue: TypeAlias = Sequence[int]  # one column, or two

STRENGTHS = (1.0, 8.0, 64.0, 512.0)  # rows that pull a value's shares toward the overall ones
MOST_CELLS = 2**20  # in one pair's table, and about as many are counted at once


@dataclass(frozen=True, eq=False)
class Search:
    """Every column by position, with zeros for the protected one, and the pairs that were tried."""

    gain: Floats
    evidence: Floats
    pairs: Ints
    pair_gain: Floats
    pair_evidence: Floats

    @classmethod
    def of(cls, data: Coded, pairs: Ints) -> "Search":
        singles = np.arange(1, len(data.variables))[:, None]
        gain, evidence = (np.append(0, each) for each in _weighed(data, singles))
        return cls(gain, evidence, pairs, *_weighed(data, pairs))

    @cached_property
    def beyond_better(self) -> Floats:
        """The evidence that each pair tells more than the better of its columns."""
        return self.pair_evidence - self.evidence[self.pairs].max(axis=1, initial=0)

    @cached_property
    def beyond_both(self) -> Floats:
        """The evidence that each pair tells more than its two columns do, added up."""
        return self.pair_evidence - self.evidence[self.pairs].clip(0).sum(axis=1)


def pairs_to_try(data: Coded) -> Ints:
    """All but those with more combinations than rows, from which little could be learned."""
    pairs = np.transpose(np.triu_indices(len(data.variables) - 1, 1)) + 1
    most = min(max(data.total, 100), MOST_CELLS / data.sizes[0])
    return pairs[data.sizes[pairs].prod(axis=1) <= most]


def clear(evidence: Floats, searched: int, risk: float) -> Flags:
    """Where chance would give such evidence, to any of so many clues, less often than `risk`."""
    return evidence > math.log(max(searched, 1) / risk)


def _weighed(data: Coded, clues: Ints) -> tuple[Floats, Floats]:
    """Each clue's gain and evidence."""
    totals = count(data, [0])
    shares = totals[totals > 0] / totals.sum()
    gain, evidence = np.zeros((2, len(clues)))
    work = np.cumsum(data.sizes[clues].prod(axis=1) * len(totals) + data.rows // 256) // MOST_CELLS
    ends = [*np.unique(work, return_index=True)[1].tolist(), len(clues)]
    with progress("Searching", len(clues)) as advance:
        for start, stop in itertools.pairwise(ends):
            owner, cells = cells_of(data, clues[start:stop].tolist())
            seen = cells.any(axis=1)
            owner, cells = owner[seen], cells[seen][:, totals > 0]
            gains = [np.bincount(owner, cell_gains(cells, shares, x)) for x in STRENGTHS]
            factors = [np.bincount(owner, _log_factors(cells, shares, x)) for x in STRENGTHS]
            gain[start:stop] = np.max(gains, axis=0).clip(0) / totals.sum()
            evidence[start:stop] = logsumexp(factors, axis=0) - math.log(len(STRENGTHS))
            advance(stop - start)
    return gain, evidence


def cells_of(data: Coded, clues: Sequence[Clue]) -> tuple[Ints, Floats]:
    """For each value or combination of each clue in turn: which clue, and its rows by group."""
    tables = count_each(data, [(*clue, 0) for clue in clues])
    lines = [table.reshape(-1, table.shape[-1]) for table in tables]
    return np.arange(len(lines)).repeat([len(x) for x in lines]), np.concatenate(lines)


def cell_gains(cells: Floats, shares: Floats, strength: float = STRENGTHS[0]) -> Floats:
    """The bits that each line of counts saves in all, when each of its rows is left out in turn."""
    others = np.maximum(cells - 1, 0)
    rest = np.maximum(cells.sum(axis=1, keepdims=True) - 1, 0)
    lift = (others / np.maximum(shares, 1e-300) + strength) / (rest + strength)
    return np.einsum("ij,ij->i", cells, np.log2(lift))


def _log_factors(cells: Floats, shares: Floats, strength: float) -> Floats:
    pull = strength * shares
    own = (gammaln(cells + pull) - gammaln(pull)).sum(axis=1)
    own -= gammaln(cells.sum(axis=1) + strength) - gammaln(strength)
    return own - cells @ np.log(shares)


def surprise(cells: Floats, totals: Floats) -> Floats:
    """Minus the log of the chance that so many of a value's rows, or more, are in each group.

    This is Fisher's exact test. Each term of its tail is a smaller share of the one before, so
    a geometric series bounds it from above, and closely.

    >>> from math import comb, exp
    >>> found = surprise(np.array([[9.0, 0.0]]), np.array([20.0, 30.0]))
    >>> math.isclose(exp(-found[0, 0]), comb(20, 9) / comb(50, 9))
    True
    """

    def log_ways(rows: Floats, chosen: Floats) -> Floats:
        return gammaln(rows + 1) - gammaln(chosen + 1) - gammaln(rows - chosen + 1)

    rows, everyone = cells.sum(axis=1, keepdims=True), totals.sum()
    misses, outside = rows - cells, everyone - totals
    first = log_ways(totals, cells) + log_ways(outside, misses) - log_ways(everyone, rows)
    ratio = (totals - cells) * misses / ((cells + 1) * (outside - misses + 1))
    with np.errstate(divide="ignore"):
        return (np.log(np.maximum(1 - ratio, 0)) - first).clip(0)
