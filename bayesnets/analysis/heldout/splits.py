"""Seeded splits into training and test rows.

What is split is cases. An ordinary row holds one. A row of a frequency table holds many, which may
fall on both sides, just as they would if the table were written out.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayesnets.core.arrays import Floats, Ints
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import Label
from bayesnets.core.notes import counted
from bayesnets.tabular.column import column_of
from bayesnets.tabular.count import Coded
from bayesnets.tabular.frames import Data, as_frame, column_names, weights_column, weights_of
from bayesnets.tabular.screening import check_not_frequencies

MAX_CASES = 10**9 - 1  # NumPy's limit for a hypergeometric draw
MAX_SPLITS = 100_000


class Part(NamedTuple):
    """Rows by position and, if they are weighted, how many of each row's cases are in the part."""

    rows: Ints
    weights: Floats | None = None

    @property
    def total(self) -> float:
        return float(len(self.rows) if self.weights is None else self.weights.sum())

    def of(self, data: Coded) -> Coded:
        return Coded(data.variables, data.codes.take(self.rows, axis=1), self.weights)


class Split(NamedTuple):
    train: Part
    test: Part


@dataclass(frozen=True, eq=False)
class Splits:
    """So many splits, made as they are needed, and the same ones each time round."""

    description: str
    count: int
    make: Callable[[], Iterator[Split]]

    def __iter__(self) -> Iterator[Split]:
        return self.make()


class Urn:
    """The cases of a table, by class. A class of -1 is one more class."""

    def __init__(self, classes: Any, weights: Floats | None) -> None:
        self.weighted = weights is not None
        self.counts = np.ones(len(classes), np.int64) if weights is None else _whole(weights)
        order = np.argsort(classes, kind="stable")
        self.groups = np.split(order, np.flatnonzero(np.diff(classes[order])) + 1)
        self.bounds = np.cumsum([0, *(self.counts[rows].sum() for rows in self.groups)])
        self.total = int(self.bounds[-1])
        if self.total < 2:
            raise InvalidInput("There must be at least two rows: one to learn from, one to score.")

    def draw(self, rng: np.random.Generator, left: Ints, quotas: Iterable[int]) -> Ints:
        """How many cases each row gives, when each class gives its quota of those `left`."""
        taken = np.zeros_like(left)
        method: Any = "marginals" if self.weighted else "count"
        for rows, quota in zip(self.groups, quotas, strict=True):
            taken[rows] = rng.multivariate_hypergeometric(left[rows], quota, method=method)
        return taken

    def part(self, counts: Ints) -> Part:
        rows = np.flatnonzero(counts > 0)
        return Part(rows, counts[rows].astype(np.float64) if self.weighted else None)

    def holding_out(self, taken: Ints) -> Split:
        return Split(self.part(self.counts - taken), self.part(taken))


def k_fold(urn: Urn, folds: int, repeats: int, seed: int | None) -> Splits:
    """Each case is held out once in each repeat, and each fold has its share of each class."""
    whole_number("folds", folds, 2, urn.total)
    again = f", {repeats} times" if whole_number("repeats", repeats, 1) > 1 else ""
    return Splits(
        f"{folds}-fold cross-validation of {counted(urn.total, 'row')}{again}",
        check_split_count(folds * repeats),
        partial(_folds, urn, folds, repeats, seed_sequence(seed)),
    )


def _folds(urn: Urn, folds: int, repeats: int, seed: np.random.SeedSequence) -> Iterator[Split]:
    rng = np.random.default_rng(seed)
    for _ in range(repeats):
        yield from (_dealt_cases if urn.weighted else _dealt_rows)(urn, folds, rng)


def _dealt_rows(urn: Urn, folds: int, rng: np.random.Generator) -> Iterator[Split]:
    """The rows, shuffled within each class, are dealt round the folds like cards."""
    dealt = np.empty(urn.total, np.int32)
    dealt[np.concatenate([rng.permutation(x) for x in urn.groups])] = np.arange(urn.total) % folds
    for fold in range(folds):
        yield Split(Part(np.flatnonzero(dealt != fold)), Part(np.flatnonzero(dealt == fold)))


def _dealt_cases(urn: Urn, folds: int, rng: np.random.Generator) -> Iterator[Split]:
    """The same deal, without writing out the cases."""
    left = urn.counts
    for fold in range(folds):
        taken = urn.draw(rng, left, np.diff((urn.bounds + fold) // folds))
        left = left - taken
        yield urn.holding_out(taken)


def hold_out(urn: Urn, share: float, repeats: int, seed: int | None) -> Splits:
    """Independent draws of a share of the cases, and as nearly as can be of each class."""
    if not isinstance(share, Real) or not 0 < share < 1:
        raise InvalidInput(f"The share to hold out must lie between 0 and 1, not {share!r}.")
    size = min(max(round(share * urn.total), 1), urn.total - 1)
    check_split_count(whole_number("repeats", repeats, 1))
    return Splits(
        f"{counted(repeats, 'random split')} of {urn.total:,} rows, holding out {size:,}",
        repeats,
        partial(_hold_outs, urn, size, repeats, seed_sequence(seed)),
    )


def _hold_outs(urn: Urn, size: int, repeats: int, seed: np.random.SeedSequence) -> Iterator[Split]:
    rng = np.random.default_rng(seed)
    for _ in range(repeats):
        # The random offset rounds each quota up or down without favouring any class.
        quotas = np.diff((urn.bounds * size + rng.integers(urn.total)) // urn.total)
        yield urn.holding_out(urn.draw(rng, urn.counts, quotas))


def split_table(
    data: Data,
    test: float = 0.2,
    *,
    target: Label | None = None,
    weights: Label | None = None,
    seed: int | None = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A training and a test table, each in the data's order, with the share `test` in the second.

    With a `target`, both get their share of each class. With `weights`, the name of a column of
    frequencies, each row's cases are shared out and that column says how.

    >>> [len(part) for part in split_table(bn.datasets.titanic(), 0.2, target="Outcome")]
    [1761, 440]
    """
    frame = as_frame(data)
    frequencies, name = weights_of(frame, weights), weights_column(frame, weights)
    if weights is None:
        check_not_frequencies(frame, [target])
    elif name is None:
        raise InvalidInput("weights= must name a column, which will hold each part's frequencies.")
    classes = np.zeros(len(frame), np.int16)
    if target is not None:
        classes = column_of(target, frame.iloc[:, column_names(frame).index(target)]).positions

    def table(part: Part) -> pd.DataFrame:
        rows = frame.take(part.rows)
        if part.weights is not None:
            rows[name] = part.weights.astype(np.int64)
        return rows

    (split,) = hold_out(Urn(classes, frequencies), test, 1, seed)
    return table(split.train), table(split.test)


def seed_sequence(seed: int | None) -> np.random.SeedSequence:
    return np.random.SeedSequence(None if seed is None else whole_number("seed", seed, 0))


def check_split_count(count: int) -> int:
    if count > MAX_SPLITS:
        raise TooLarge(f"That makes {count:,} splits, and the limit is {MAX_SPLITS:,}. Use fewer.")
    return count


def _whole(weights: Floats) -> Ints:
    if (weights % 1).any():
        raise InvalidInput(
            "To split rows, their weights must be whole numbers: how often each occurred. "
            "Shares do not say how many cases there were. Give counts, or a test table."
        )
    if weights.sum() > MAX_CASES:
        raise TooLarge(
            f"The weights add up to {weights.sum():,.0f}, and the limit for splitting is "
            f"{MAX_CASES:,}. Give a test table, or the counts of a sample."
        )
    return weights.astype(np.int64)
