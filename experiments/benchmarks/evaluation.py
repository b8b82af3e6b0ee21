"""Cross-validating the naive model, and growing a tree, beside scikit-learn."""

import warnings
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, log_loss
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import bayesnets as bn
from bayesnets.core.arrays import Ints
from experiments.benchmarks.harness import Row, seconds

WORK, PEER = "evaluate the naive model, 10 folds", "scikit-learn"


def run() -> Iterator[Row]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bn.Note)
        rows = list(_rows())
    yield from rows


def _rows() -> Iterator[Row]:
    census = bn.datasets.census("train")
    yield _evaluation("census, Categoricals", census, "sex", target=10)
    yield _evaluation("census, text", census.astype(str), "sex", target=10)
    yield _evaluation("census, Python strings", census.astype(object), "sex", target=10)
    yield _evaluation("titanic", bn.datasets.titanic(), "Outcome")
    yield _evaluation("census x 10", pd.concat([census] * 10, ignore_index=True), "sex")

    features, labels = census.drop(columns="sex"), census["sex"]
    peer = make_pipeline(
        OneHotEncoder(sparse_output=False), DecisionTreeClassifier(criterion="entropy")
    )
    ours = bn.DecisionTree()
    times = [seconds(partial(model.fit, features, labels)) for model in (ours, peer)]
    # The trees differ, but both are grown until no column divides a node's rows.
    assert abs(ours.score(features, labels) - peer.score(features, labels)) < 1e-9
    yield Row("grow a full decision tree", "census", times[0], times[1], PEER)


def _evaluation(case: str, table: pd.DataFrame, column: str, target: float | None = None) -> Row:
    ours = partial(bn.evaluate, bn.naive(column), table, column, prior=bn.Laplace(1))
    result = ours()
    theirs = partial(_with_scikit, table, column, list(result.splits))
    # CategoricalNB leaves the class shares unsmoothed, so the two agree closely but not exactly.
    np.testing.assert_allclose(
        result.scores.loc["naive", ["accuracy", "log_loss"]], theirs(), atol=1e-3
    )
    return Row(WORK, case, seconds(ours), seconds(theirs, most=3), PEER, target)


def _with_scikit(
    table: pd.DataFrame, column: str, splits: Sequence[tuple[Ints, Ints]]
) -> tuple[float, float]:
    """One prediction for each fold, and two scores at the end: less work than `cross_validate`."""
    features, labels = table.drop(columns=column), pd.factorize(table[column])[0]
    probabilities = np.empty((len(table), labels.max() + 1))
    for train, test in splits:
        model = make_pipeline(OrdinalEncoder(dtype=np.int64), CategoricalNB())
        model.fit(features.iloc[train], labels[train])
        probabilities[test] = model.predict_proba(features.iloc[test])
    return accuracy_score(labels, probabilities.argmax(axis=1)), log_loss(labels, probabilities)
