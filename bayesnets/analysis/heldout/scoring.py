"""Scores of held-out rows, and intervals that allow for overlapping splits.

Each score is the mean of a value per row; balanced accuracy takes that mean within each class
first. Splits share training rows, so more of them never make a score certain. Following Nadeau
and Bengio (2003), the variance of the mean over J splits is that of one split's score times
1 / J + test rows / training rows. One split's variance is the spread between the splits, but no
less than the spread between rows implies: ten folds may agree by luck.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bayesnets.answers.metrics import COIN, LOSSES, MAJORITY, METRICS
from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.labels import Matcher

LEAST_PROBABILITY = np.finfo(np.float64).eps  # log-loss stops here, as scikit-learn's does


class Prediction(NamedTuple):
    """Rows by classes, and each row's decision. A row without an answer is NaN and BLANK."""

    probabilities: Floats | None  # None from a model that only decides
    chosen: Codes


class RowScores(NamedTuple):
    """What each row adds to each score."""

    accuracy: Floats
    log_loss: Floats
    brier: Floats

    def of(self, metric: str) -> Floats:
        return getattr(self, metric.removeprefix("balanced_"))

    @classmethod
    def joined(cls, parts: Sequence["RowScores"]) -> "RowScores":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Estimate(NamedTuple):
    estimate: float
    lower: float
    upper: float


def row_scores(prediction: Prediction, actual: Codes) -> RowScores:
    """A row without an answer is wrong, and gave its class no probability."""
    probabilities, chosen = prediction
    right = (chosen == actual).astype(np.float64)
    if probabilities is None:
        return RowScores(right, *np.full((2, len(actual)), np.nan))
    if BLANK in chosen:
        probabilities = np.nan_to_num(probabilities)
    given = probabilities[np.arange(len(actual)), actual]
    squares = np.einsum("ij,ij->i", probabilities, probabilities)
    return _scored(right, given, squares, probabilities.shape[1])


def _scored(right: Floats, given: Floats, squares: Any, classes: int) -> RowScores:
    """From the probability given to the true class, and the sum of all the squared ones."""
    brier = (squares - 2 * given + 1) / (2 if classes == 2 else 1)  # the usual scale for two
    return RowScores(right, 0.0 - np.log(np.maximum(given, LEAST_PROBABILITY)), brier)


def baseline_scores(trained: Floats, actual: Codes) -> dict[str, RowScores]:
    """The coin flip's expected scores and the majority rule's, given the training class counts.

    The majority rule's probabilities are the class shares; a class not yet seen gets half a row.
    """
    shares = np.where(trained > 0, trained, 0.5)
    even = np.full(len(trained), 1 / len(trained))
    shares /= shares.sum()
    coin = _scored(even, even, even @ even, len(even))
    right = np.arange(len(trained)) == trained.argmax()
    majority = _scored(right.astype(np.float64), shares, shares @ shares, len(shares))
    at = actual.astype(np.intp)
    return {
        COIN: RowScores(*(x[at] for x in coin)),
        MAJORITY: RowScores(*(x[at] for x in majority)),
    }


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The test rows of all the splits, end to end: each one's split, class and frequency."""

    split: Ints
    actual: Codes
    weights: Floats | None
    overlap: float  # test rows per training row; zero for a test table

    @classmethod
    def of(
        cls, actual: Sequence[Codes], weights: Sequence[Floats | None], trained: float | None
    ) -> "HeldOut":
        """From each split's classes and weights, and the training rows summed over the splits."""
        split = np.repeat(np.arange(len(actual)), [len(part) for part in actual])
        given = [part for part in weights if part is not None]
        joined = np.concatenate(given) if given else None
        tested = len(split) if joined is None else joined.sum()
        return cls(split, np.concatenate(actual), joined, tested / trained if trained else 0.0)

    def mean(self, values: Floats, metric: str) -> float:
        """The score, with the splits pooled, so that a class may be absent from some."""
        if metric != "balanced_accuracy":
            return float(np.average(values, weights=self.weights))
        return float(np.mean(self._sums(values).sum(axis=0) / self._rows.sum(axis=0)))

    def interval(self, scores: RowScores, metric: str, level: float = 0.95) -> Estimate:
        """Student's interval for a loss; Wilson's for accuracy, and for each class's recall."""
        from scipy.special import ndtri

        means, variances, rows, excess = self._moments(scores.of(metric), metric)
        rows = rows / excess
        if metric in LOSSES:
            mean, lower, upper = self._student(means, variances, rows, level)
            return Estimate(mean, max(lower, 0.0), upper)
        z = ndtri((1 + level) / 2)
        middle = (rows * means + z**2 / 2) / (rows + z**2)
        half = z * np.sqrt(rows * np.abs(means * (1 - means)) + z**2 / 4) / (rows + z**2)
        down, up = (np.linalg.norm(middle + side - means) / len(means) for side in (-half, half))
        mean = float(means.mean())
        return Estimate(mean, max(mean - float(down), 0.0), min(mean + float(up), 1.0))

    def difference(
        self, scores: RowScores, other: RowScores, metric: str, level: float = 0.95
    ) -> Estimate:
        """One model's score minus another's, paired row by row."""
        means, variances, rows, excess = self._moments(scores.of(metric) - other.of(metric), metric)
        # One imaginary row that differs by 1, or four lucky rows in four would look like proof.
        return self._student(means, variances * excess + 1 / np.maximum(rows, 1), rows, level)

    def _moments(self, values: Floats, metric: str) -> tuple[Floats, Floats, Floats, float]:
        """By class if balanced, else for all: mean, variance, and worth in independent rows.

        Last, how many times more the splits vary than the rows' variance explains.
        """
        rows, sums, squares = self._rows, self._sums(values), self._sums(values * values)
        if metric != "balanced_accuracy":
            rows, sums, squares = (x.sum(axis=1, keepdims=True) for x in (rows, sums, squares))
        splits, total = len(rows), rows.sum(axis=0)
        means = sums.sum(axis=0) / total
        variances = np.maximum(squares.sum(axis=0) / total - means**2, 0)
        each = total / splits
        within = (variances / each).sum()
        between = (((sums - means * rows) / each).sum(axis=1) ** 2).sum() / max(splits - 1, 1)
        excess = max(between / within, 1) if within > 1e-15 else 1
        return means, variances, each / (1 / splits + self.overlap), excess

    def _student(self, means: Floats, variances: Floats, rows: Floats, level: float) -> Estimate:
        from scipy.special import stdtrit

        error = np.sqrt((variances / rows).sum()) / len(means)
        half = float(stdtrit(max(self._rows.sum() - 1, 1), (1 + level) / 2) * error)
        mean = float(means.mean())
        return Estimate(mean, mean - half, mean + half)

    @cached_property
    def _cells(self) -> tuple[Ints, tuple[int, int]]:
        """Each row's cell in a table of splits by the classes that occur, and its shape."""
        rank = np.cumsum(np.bincount(self.actual) > 0) - 1
        classes = int(rank[-1]) + 1
        return self.split * classes + rank[self.actual], (int(self.split[-1]) + 1, classes)

    @cached_property
    def _rows(self) -> Floats:
        return self._sums(np.ones(len(self.split)))

    def _sums(self, values: Floats) -> Floats:
        cells, shape = self._cells
        amounts = values if self.weights is None else values * self.weights
        return np.bincount(cells, amounts, shape[0] * shape[1]).reshape(shape).astype(np.float64)


def is_better(difference: Estimate, metric: str) -> bool:
    """Whether the whole interval of a difference lies on the good side of zero."""
    return difference.upper < 0 if metric in LOSSES else difference.lower > 0


def checked_metric(metric: Any) -> str:
    spelled = metric.replace("-", "_").replace(" ", "_") if isinstance(metric, str) else metric
    return METRICS[Matcher(METRICS, "metric", "bayesnets").index(spelled)]
