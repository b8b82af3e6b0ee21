"""Learners run over splits, and what their predictions add up to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesnets.analysis.heldout.learners import Learner
from bayesnets.analysis.heldout.problem import Fold, Problem
from bayesnets.analysis.heldout.scoring import (
    LEAST_PROBABILITY,
    Estimate,
    HeldOut,
    Prediction,
    RowScores,
    baseline_scores,
    is_better,
    row_scores,
)
from bayesnets.analysis.heldout.splits import Splits
from bayesnets.answers.evaluation import NO_ANSWER, Evaluation
from bayesnets.answers.metrics import BASELINES, COIN, MAJORITY, METRICS
from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.labels import Label, listed
from bayesnets.core.notes import counted
from bayesnets.core.progress import progress
from bayesnets.tabular.recode import state_index

CALIBRATION_BINS = 10


@dataclass(frozen=True, eq=False)
class Trial:
    """For each model, the baselines last: its scores and decisions on the rows of `held_out`."""

    problem: Problem
    splits: Splits
    held_out: HeldOut
    scores: dict[Label, RowScores]
    chosen: dict[Label, Codes]  # the coin flip has none
    confidence: dict[Label, Floats]  # of two classes, the second's probability; else the chosen's

    @property
    def models(self) -> list[Label]:
        return [name for name in self.scores if name not in BASELINES]

    def interval(self, name: Label, metric: str, level: float = 0.95) -> Estimate:
        scores = self.scores[name]
        if name == COIN or (name == MAJORITY and metric == "balanced_accuracy"):
            return Estimate(*[self.held_out.mean(scores.of(metric), metric)] * 3)  # no luck in it
        return self.held_out.interval(scores, metric, level)

    def difference(self, name: Label, other: Label, metric: str, level: float = 0.95) -> Estimate:
        return self.held_out.difference(self.scores[name], self.scores[other], metric, level)

    def beats(self, name: Label, metric: str, level: float = 0.95) -> bool:
        """Whether the model is clearly ahead of both baselines."""
        return all(is_better(self.difference(name, x, metric, level), metric) for x in BASELINES)

    def evaluation(self, level: float) -> Evaluation:
        models, metrics = self.models, pd.Index(METRICS, name="metric")
        train, test = self.problem.train, self.problem.test
        names = pd.Index(list(self.scores), name="model", tupleize_cols=False)
        intervals = np.array([[self.interval(x, m, level) for m in METRICS] for x in self.scores])
        scores, lower, upper = (pd.DataFrame(x.T, names, metrics) for x in intervals.T)
        differences = {
            (name, other, metric): self.difference(name, other, metric, level)
            for name in models
            for other in (*BASELINES, *models[:1])
            for metric in METRICS
            if other != name
        }
        beats = [
            [all(is_better(differences[name, x, m], m) for x in BASELINES) for m in METRICS]
            for name in models
        ]
        return Evaluation(
            target=self.problem.classes.name,
            description=self.splits.description,
            scores=scores,
            lower=lower,
            upper=upper,
            beats=pd.DataFrame(beats, names[: len(models)], metrics),
            differences=pd.DataFrame(
                [(*key, *found) for key, found in differences.items()],
                columns=["model", "minus", "metric", *Estimate._fields],
            ),
            confusion=dict(self._confusions()),
            calibration=pd.DataFrame(
                list(self._calibration()), columns=["model", "predicted", "observed", "rows"]
            ),
            splits=_Positions(self.splits, train.positions, test.positions),
            level=level,
            remarks=tuple(self._remarks()),
        )

    def _confusions(self) -> Iterator[tuple[Label, pd.DataFrame]]:
        classes, weights = state_index(self.problem.classes), self.held_out.weights
        size, actual = len(classes), self.held_out.actual.astype(np.int64)
        rows, columns = classes.rename("actual"), classes.rename("predicted")
        for name in self.scores:
            if name == COIN:
                expected = np.bincount(actual, weights, size).repeat(size) / size
                yield name, pd.DataFrame(expected.reshape(size, size), rows, columns)
                continue
            cells = np.bincount(
                actual * (size + 1) + self.chosen[name] + 1, weights, size**2 + size
            )
            cells = (cells if (cells % 1).any() else cells.astype(np.int64)).reshape(size, -1)
            matrix = pd.DataFrame(cells[:, 1:], rows, columns)
            if cells[:, 0].any():
                matrix[NO_ANSWER] = cells[:, 0]
            yield name, matrix

    def _calibration(self) -> Iterator[tuple[Label, float, float, float]]:
        actual, weights = self.held_out.actual, self.held_out.weights
        for name, confidence in self.confidence.items():
            happened = actual == (1 if self.problem.classes.size == 2 else self.chosen[name])
            amounts = (self.chosen[name] != BLANK) * (1.0 if weights is None else weights)
            bins = np.minimum((confidence * CALIBRATION_BINS).astype(np.intp), CALIBRATION_BINS - 1)
            sums = (np.bincount(bins, x * amounts) for x in (confidence, happened, 1))
            yield from ((name, p / n, seen / n, n) for p, seen, n in zip(*sums, strict=True) if n)

    def _remarks(self) -> Iterator[str]:
        held_out, classes = self.held_out, self.problem.classes
        weights = np.ones(len(held_out.actual)) if held_out.weights is None else held_out.weights
        for name in self.models:
            unanswered = self.chosen[name] == BLANK
            ruled_out = (self.scores[name].log_loss >= -np.log(LEAST_PROBABILITY)) & ~unanswered
            if name not in self.confidence:
                yield f"{name} gives no probabilities, so it has no log-loss or Brier score."
            if rows := weights[unanswered].sum():
                yield f"{name} had no answer for {counted(rows, 'row')}; each counts as wrong."
            if rows := weights[ruled_out].sum():
                yield (
                    f"{name} gave the true class no chance in {counted(rows, 'row')}. "
                    "Log-loss counts each as 36 and not as infinite."
                )
        if self.problem.test is self.problem.train and held_out.overlap:
            coded = self.problem.train.coded
            alone = np.flatnonzero(np.bincount(coded.codes[0], coded.weights) == 1)
            if len(alone):
                labels = listed((classes.states[at] for at in alone), most=5)
                yield f"A class with one row is never seen when that row is held out: {labels}."


def run(
    learners: Mapping[Label, Learner], problem: Problem, splits: Splits, *, overlapping: bool = True
) -> Trial:
    """Every learner on every split. Not `overlapping`: the score is that of one fitted model."""
    scores: dict[Label, list[RowScores]] = {name: [] for name in (*learners, *BASELINES)}
    chosen: dict[Label, list[Codes]] = {name: [] for name in (*learners, MAJORITY)}
    confidence: dict[Label, list[Floats]] = {}
    actual, weights, trained = [], [], 0.0
    with progress("Scoring", splits.count * len(learners)) as advance:
        for split in splits:
            fold = Fold(problem, split)
            for name, learner in learners.items():
                prediction = learner.predict(fold)
                scores[name].append(row_scores(prediction, fold.actual))
                chosen[name].append(prediction.chosen)
                if prediction.probabilities is not None:
                    confidence.setdefault(name, []).append(_confidence(prediction))
                advance(1)
            for name, rows in baseline_scores(fold.trained, fold.actual).items():
                scores[name].append(rows)
            chosen[MAJORITY].append(np.full(len(fold.actual), fold.trained.argmax(), np.int16))
            actual.append(fold.actual)
            weights.append(split.test.weights)
            trained += split.train.total
    return Trial(
        problem,
        splits,
        HeldOut.of(actual, weights, trained if overlapping else None),
        {name: RowScores.joined(parts) for name, parts in scores.items()},
        {name: np.concatenate(parts) for name, parts in chosen.items()},
        {name: np.concatenate(parts) for name, parts in confidence.items()},
    )


def _confidence(prediction: Prediction) -> Floats:
    probabilities, chosen = prediction
    assert probabilities is not None
    two = probabilities.shape[1] == 2
    given = probabilities[:, 1] if two else probabilities[np.arange(len(chosen)), chosen]
    return np.where(chosen == BLANK, 0.0, given)


@dataclass(frozen=True, eq=False)
class _Positions:
    """The splits by position in the user's tables, where some rows may have no class."""

    splits: Splits
    trained: Ints
    tested: Ints

    def __len__(self) -> int:
        return self.splits.count

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]:
        return ((self.trained[train.rows], self.tested[test.rows]) for train, test in self.splits)
