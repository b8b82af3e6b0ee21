"""The best small subset of features, scored on rows that the search never saw.

The search grows subsets one feature at a time, keeping the best few of each size, and ranks them
by cross-validation. Picking the best of many scores flatters it, so the reported score comes from
an outer cross-validation that repeats the whole search inside each training fold.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bayesnets.analysis.evaluate import splits_of
from bayesnets.analysis.heldout.learners import FromRecipe, as_learners, pose_for, predicted
from bayesnets.analysis.heldout.once import says_once
from bayesnets.analysis.heldout.problem import Fold
from bayesnets.analysis.heldout.scoring import (
    HeldOut,
    Prediction,
    RowScores,
    checked_metric,
    is_better,
    row_scores,
)
from bayesnets.analysis.heldout.splits import Urn, k_fold
from bayesnets.analysis.heldout.star import star_predictor
from bayesnets.analysis.heldout.trial import run
from bayesnets.answers.metrics import LOSSES
from bayesnets.answers.selection import Selection
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label
from bayesnets.core.notes import say
from bayesnets.core.priors import DEFAULT_PRIOR, Dirichlet, Prior
from bayesnets.learning.recipes import Naive, feature_list, naive
from bayesnets.tabular.count import Coded, distinct
from bayesnets.tabular.frames import Data

Subset: TypeAlias = tuple[int, ...]
Parts: TypeAlias = list[tuple[Coded, Coded]]  # each inner fold's training and test rows

INNER_FOLDS = 5
CELLS = 2_000_000  # rows times classes times subsets, at each size of a search
LEVEL = 0.8  # at which a larger subset must be ahead of a smaller one


@says_once
def select_features(
    data: Data,
    target: Label,
    features: Iterable[Label] | None = None,
    *,
    model: Any = None,
    max_features: int = 5,
    metric: str = "log_loss",
    folds: Any = None,
    holdout: float | None = None,
    repeats: int | None = None,
    prior: Prior = DEFAULT_PRIOR,
    weights: Any = None,
    bins: Mapping[Label, Any] | None = None,
    seed: int | None = 0,
) -> Selection:
    """Find the fewest features that predict the target about as well as any small subset.

    `model` is a recipe, the star by default. `folds`, `holdout` and `repeats` are as for
    `evaluate`, and set the outer splits from which the score comes.

    >>> bn.select_features(bn.datasets.titanic(), "Outcome", max_features=1).features
    ['Gender']
    """
    metric, most = checked_metric(metric), whole_number("max_features", max_features, 1)
    (base,) = as_learners(
        {"": naive(target) if model is None else model}, prior, bins, seed
    ).values()
    if not isinstance(base, FromRecipe) or base.recipe.target is None:
        raise InvalidInput("model= takes a recipe with a target, such as bn.full_joint('Outcome').")
    if isinstance(base.prior, Dirichlet):
        raise InvalidInput("A Dirichlet prior is tied to one graph. Use BDeu or Laplace to search.")
    if folds is not None and holdout is not None:
        raise InvalidInput("Give one of folds= and holdout=; each says which rows to score.")
    if features is not None:
        base = FromRecipe(replace(base.recipe, features=feature_list(features)), base.prior)
    searching = _Searching(base.recipe, base.prior, most, metric, seed)
    learners: dict[Label, Any] = {"selected": searching, "all features": base}
    problem = pose_for(learners, data, target, weights=weights, bins=bins)
    columns = [at for at in problem.features(base.features) if at]
    if not columns:
        raise InvalidInput("There is no feature to choose from. Give a column beside the target.")
    coded = problem.train.coded.select([0, *columns])
    say(*problem.notes)
    trial = run(learners, problem, splits_of(problem, folds, holdout, repeats, seed))
    chosen, best = searching.search(coded)

    def named(subset: Subset) -> list[Label]:
        return [coded.variables[at].name for at in subset]

    every = tuple(range(1, len(coded.variables)))
    shares = [np.mean([at in subset for subset in searching.found]) for at in every]
    index = pd.Index(named(every), name="feature", tupleize_cols=False)
    stability = pd.Series(shares, index, name="stability").sort_values(
        ascending=False, kind="stable"
    )
    search = pd.DataFrame(
        {"features": [named(subset) for subset in best], "score": list(best.values())},
        pd.Index(map(len, best), name="size"),
    )
    return Selection(named(chosen), metric, trial.evaluation(0.95), stability, search)


@dataclass(frozen=True, eq=False)
class _Searching(FromRecipe):
    most: int
    metric: str
    seed: int | None
    found: list[Subset] = field(default_factory=list)  # by each fold so far

    def predict(self, fold: Fold) -> Prediction:
        columns = [0, *(at for at in fold.problem.features(self.features) if at)]
        train, test = (part.select(columns) for part in fold.coded)
        self.found.append(self.search(train)[0] if train.total >= 2 else ())
        kept = [0, *self.found[-1]]
        return predicted(train.select(kept), test.select(kept), self.recipe, self.prior)

    def search(self, data: Coded) -> tuple[Subset, dict[Subset, float]]:
        """The subset to use, and the best of each size with its score."""
        held_out, parts = _inner_folds(data, self.seed)
        star = isinstance(self.recipe, Naive)
        predict = star_predictor(parts, self.prior) if star else self._refitted(parts)
        features, sign = range(1, len(data.variables)), 1 if self.metric in LOSSES else -1
        # Refitting costs about as much as scoring 20,000 more cells.
        cost = len(held_out.actual) * int(data.sizes[0]) + (2_000 if star else 20_000)
        width = max(2, CELLS // (cost * len(features)))

        def scores(subset: Subset) -> RowScores:
            return row_scores(predict(subset), held_out.actual)

        def loss(subset: Subset) -> float:
            return round(sign * held_out.mean(scores(subset).of(self.metric), self.metric), 12)

        beam: list[Subset] = [()]
        best: dict[Subset, float] = {}
        for size in range(1, min(self.most, len(features)) + 1):
            grown = {tuple(sorted((*s, new))) for s in beam for new in features if new not in s}
            ranked = sorted((loss(subset), subset) for subset in grown)
            beam = [subset for _, subset in ranked[:width]]
            stalled = size > 2 and ranked[0][0] >= min(best.values())
            best[beam[0]] = ranked[0][0]
            if stalled:
                break
        top = scores(min(best, key=best.__getitem__))
        behind = (held_out.difference(top, scores(s), self.metric, LEVEL) for s in best)
        chosen = next(
            s for s, gap in zip(best, behind, strict=True) if not is_better(gap, self.metric)
        )
        return chosen, {subset: sign * value for subset, value in best.items()}

    def _refitted(self, parts: Parts) -> Callable[[Subset], Prediction]:
        def predict(subset: Subset) -> Prediction:
            kept = [0, *subset]
            each = [
                predicted(a.select(kept), b.select(kept), self.recipe, self.prior) for a, b in parts
            ]
            return Prediction(*map(np.concatenate, zip(*each, strict=True)))

        return predict


def _inner_folds(data: Coded, seed: int | None) -> tuple[HeldOut, Parts]:
    rows = distinct(data)
    urn = Urn(rows.codes[0], rows.weights)
    parts = [
        (train.of(rows), test.of(rows))
        for train, test in k_fold(urn, min(INNER_FOLDS, urn.total), 1, seed)
    ]
    tests = [test for _, test in parts]
    trained = sum(train.total for train, _ in parts)
    return HeldOut.of([x.codes[0] for x in tests], [x.weights for x in tests], trained), parts
