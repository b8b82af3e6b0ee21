"""Held-out predictions of the star on any subset of its features, from one fit to each fold.

A star's tables do not depend on one another, so leaving a feature out only drops its term from
the sum of logs. A search over thousands of subsets need not fit any of them.
"""

from collections.abc import Callable, Sequence

import numpy as np

from bayesnets.analysis.heldout.scoring import Prediction
from bayesnets.core.arrays import Floats
from bayesnets.core.model import Model
from bayesnets.core.priors import Prior
from bayesnets.inference.decision import decide
from bayesnets.learning.estimate import estimate
from bayesnets.learning.recipes import Naive
from bayesnets.tabular.count import Coded


def star_predictor(
    parts: Sequence[tuple[Coded, Coded]], prior: Prior
) -> Callable[[Sequence[int]], Prediction]:
    """From each fold's training and test rows, target first: predictions for all the test rows."""
    models = [estimate(train, Naive(train.variables[0].name), prior)[0] for train, _ in parts]
    tables = [[x.table for x in model.families] for model in models if isinstance(model, Model)]
    folds = np.repeat(np.arange(len(parts)), [test.rows for _, test in parts])
    start = _logs(np.array([each[0] for each in tables]).T).take(folds, axis=1)
    baseline = np.exp(start).mean(axis=1)
    # For each feature: classes by the states of all the folds, and each row's column among them.
    terms, places = {}, {}
    for at in range(1, len(tables[0])):
        blocks = [_logs(each[at]) for each in tables]
        firsts = np.cumsum([1, *(block.shape[1] for block in blocks)])
        terms[at] = np.hstack([np.zeros((len(start), 1)), *blocks])  # a blank adds nothing
        codes = np.concatenate([test.codes[at] for _, test in parts])
        places[at] = np.where(codes < 0, 0, firsts[folds] + codes).astype(np.int32)

    def predict(subset: Sequence[int]) -> Prediction:
        logs = start + sum(terms[at].take(places[at], axis=1) for at in subset)
        with np.errstate(invalid="ignore"):  # a row that every class rules out has no answer
            odds = np.exp(logs - logs.max(axis=0))
        probabilities = (odds / odds.sum(axis=0)).T
        return Prediction(probabilities, decide(probabilities, baseline))

    return predict


def _logs(table: Floats) -> Floats:
    """An undefined row, of a class without data, says nothing."""
    with np.errstate(divide="ignore"):
        return np.log(np.where(np.isnan(table), 1, table))
