"""Fitting, EM, sampling and the naive classifier, each beside its fastest peer."""

import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
import pyagrum as gum
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import bayesnets as bn
from bayesnets.learning.em import Fitting
from experiments.benchmarks.cases import Case, blanked, case
from experiments.benchmarks.harness import Row, network_file, run_r, seconds

ROWS = 100_000
R_TIMER = """
best <- function(job) min(replicate(15, { t <- Sys.time(); job(); as.numeric(Sys.time() - t) }))
net <- read.bif("{path}"); graph <- bn.net(net); rows <- rbn(net, {rows})
"""


def run() -> Iterator[Row]:
    for name in ("alarm", "hepar2"):
        each = case(name)
        yield from fit_and_sample(each)
        yield expectation_maximisation(each)
    yield from naive(case("alarm").net.sample(ROWS, seed=0), "HYPOVOLEMIA", "alarm")
    yield from naive(case("hailfinder").net.sample(ROWS, seed=0), "R5Fcst", "hailfinder")


def fit_and_sample(each: Case) -> Iterator[Row]:
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator

    rows, graph = each.net.sample(ROWS, seed=0), each.net.graph

    def in_pgmpy() -> Any:
        estimator = DiscreteBayesianEstimator(prior_type="BDeu", equivalent_sample_size=5)
        return DiscreteBayesianNetwork(graph).fit(rows, estimator=estimator)

    theirs, ours = bn.from_pgmpy(in_pgmpy()), bn.fit(rows, graph)
    np.testing.assert_allclose(theirs.log_likelihood(rows[:99]), ours.log_likelihood(rows[:99]))
    work, fitting = "fit a known graph, 100,000 rows", seconds(lambda: bn.fit(rows, graph))
    yield Row(work, each.name, fitting, seconds(in_pgmpy), "pgmpy", 20)

    with tempfile.TemporaryDirectory() as folder:
        setup = R_TIMER.replace("{path}", network_file(each.name, Path(folder)).as_posix())
        printed = run_r(
            setup.replace("{rows}", str(ROWS))
            + 'cat(best(function() bn.fit(graph, rows, method = "bayes", iss = 5)), '
            + f"best(function() rbn(net, {ROWS})))"
        )
    if printed is not None:
        fit_in_r, sample_in_r = map(float, printed.split())
        yield Row(work, each.name, fitting, fit_in_r, "R bnlearn", 2)
        sampling = seconds(lambda: each.net.sample(ROWS, seed=0))
        yield Row("sample 100,000 rows", each.name, sampling, sample_in_r, "R bnlearn", 2)


def expectation_maximisation(each: Case, count: int = 2000) -> Row:
    """Whole fits, each divided by its number of rounds; pyAgrum stops after two."""
    rows, graph = blanked(each.net.sample(count, seed=0)), each.net.graph
    with mock.patch.object(Fitting, "round", autospec=True, side_effect=Fitting.round) as spy:
        bn.fit(rows, graph)
    rounds = spy.call_count

    times = []
    for threads in (1, 2):
        learner = gum.BNLearner(rows.astype(object).fillna("?"), each.peer, ["?"])
        learner.setNumberOfThreads(threads)
        gum.setNumberOfThreads(threads)
        learner.useBDeuPrior(5)
        learner.useEM(1e-9)
        learner.EMsetMaxIter(2)
        start = time.perf_counter()
        learner.learnParameters(each.peer.dag())
        times.append((time.perf_counter() - start) / learner.EMnbrIterations())
    ours = seconds(lambda: bn.fit(rows, graph)) / rounds
    return Row(
        "one round of EM, 2,000 rows, 20% blank", each.name, ours, min(times), "pyAgrum", 200
    )


def naive(rows: pd.DataFrame, target: str, name: str) -> Iterator[Row]:
    codes = rows.apply(lambda column: column.cat.codes).astype(np.int64)
    kinds = [("text", rows.astype(str), [OrdinalEncoder()], 10), ("integer codes", codes, [], 3)]
    for kind, frame, encoder, goal in kinds:
        features, labels = frame.drop(columns=target), frame[target]
        peer = make_pipeline(*encoder, CategoricalNB())

        def ours(frame: pd.DataFrame = frame) -> Any:
            return bn.fit(frame, bn.naive(target), prior=bn.Laplace(1)).predict_proba(frame)

        def theirs(peer: Any = peer, features: Any = features, labels: Any = labels) -> Any:
            return peer.fit(features, labels).predict_proba(features)

        with warnings.catch_warnings(action="ignore"):  # theirs leaves the class unsmoothed
            np.testing.assert_allclose(ours(), theirs(), atol=1e-4)
        work = f"naive fit and predict, 100,000 rows of {kind}"
        yield Row(work, name, seconds(ours), seconds(theirs), "scikit-learn", goal)
