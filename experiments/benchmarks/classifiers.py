"""`bn.Classifier()` against a random forest of 200 trees, on the same five folds of each table.

The classifier was designed on the first ten, which are mostly labels. The others have measurements.
"""

import itertools
import statistics
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bayesnets as bn
from experiments.benchmarks.harness import Row, mean_of, samples

TABLES = (
    *("breast-cancer", "car", "credit-g", "kr-vs-kp", "nursery"),
    *("primary-tumor", "soybean", "splice", "tic-tac-toe", "vote"),
)
MEASURED = ("iris", "wine", "breast_cancer", "digits")  # which come with scikit-learn
FLOOR = 1e-6  # under any probability, or one class that no tree votes for would decide the mean
PEER = "forest"


def forest(threads: int) -> Any:
    labels = OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.float32)
    encoder = make_column_transformer(
        (labels, make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    return make_pipeline(encoder, RandomForestClassifier(200, n_jobs=threads, random_state=0))


def scores(model: Any, X: pd.DataFrame, y: pd.Series) -> tuple[float, float, float]:
    """The error rate and log-loss over five folds, and the median time to fit and predict one."""
    wrong, losses, times = [], [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        rows, labels, asked = X.iloc[train], y.iloc[train], X.iloc[test]
        start = time.perf_counter()
        fitted = clone(model).fit(rows, labels)
        chances = fitted.predict_proba(asked)
        times.append(time.perf_counter() - start)
        actual = fitted.classes_ == y.to_numpy()[test, None]
        wrong.append(1 - actual[np.arange(len(test)), chances.argmax(axis=1)].mean())
        losses.append(-np.log(np.maximum((chances * actual).sum(axis=1), FLOOR)).mean())
    return statistics.fmean(wrong), statistics.fmean(losses), statistics.median(times)


def compared(name: str, table: pd.DataFrame) -> tuple[Row, Row, Row]:
    X, y = table.iloc[:, :-1], table.iloc[:, -1].astype(str)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # our notes, and classes of under five rows
        ours = scores(bn.Classifier(), X, y)
        theirs = min((scores(forest(threads), X, y) for threads in (1, 2)), key=lambda s: s[2])
    return (
        Row("classifier's error rate", name, 100 * ours[0], 100 * theirs[0], PEER, unit="%"),
        Row("classifier's log-loss", name, ours[1], theirs[1], PEER, unit="nats"),
        Row("classifier's fit and predict", name, ours[2], theirs[2], PEER),
    )


def run() -> Iterator[Row]:
    if (folder := samples()) is not None:
        tables = {name: bn.read_table(folder / "tables" / f"{name}.arff") for name in TABLES}
        yield from _rows(tables | {"splice": tables["splice"].iloc[:, 1:]}, "mean of the ten")
    bundled = {name: getattr(datasets, f"load_{name}")(as_frame=True).frame for name in MEASURED}
    yield from _rows(bundled, "mean of the measured")


def _rows(tables: dict[str, pd.DataFrame], mean: str) -> Iterator[Row]:
    errors, losses, times = zip(*itertools.starmap(compared, tables.items()), strict=True)
    ours = statistics.fmean(row.ours for row in errors)
    theirs = statistics.fmean(row.theirs for row in errors)
    within_a_point = theirs / (theirs + 1)
    yield from (*errors, Row(errors[0].work, mean, ours, theirs, PEER, within_a_point, "%"))
    yield from (*losses, replace(mean_of(losses, 1 / 0.75), case=mean))
    yield from (*times, replace(mean_of(times, 5), case=mean))
