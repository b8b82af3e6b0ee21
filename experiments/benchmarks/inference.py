"""Exact inference beside pyAgrum: one query, whole tables, and all marginals."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from experiments.benchmarks.cases import RANDOM, Case, agrum_seconds, blanked, case
from experiments.benchmarks.harness import NETWORKS, Row, mean_of, seconds

ROWS = 10_000
PEER_ROWS = 40  # pyAgrum answers row by row, so its time for these is scaled up to ROWS
TABLES = 3
AGREE = 1e-5  # pyAgrum reads a file's numbers as 32-bit floats


def run() -> Iterator[Row]:
    standard, unseen = ([case(name) for name in names] for names in (NETWORKS, RANDOM))
    jobs: list[tuple[Callable[[Case], Row], float]] = [
        (one_query, 5),
        (whole_table, 200),
        (lambda each: whole_table(each, blanks=True), 50),
        (marginals, 5),
    ]
    for job, target in jobs:
        rows = [job(each) for each in standard]
        yield from rows
        yield mean_of(rows, target)
        yield from map(job, unseen)


def one_query(each: Case) -> Row:
    questions = list(each.questions(40))

    def ours() -> list[Any]:
        return [each.net.query(target, given) for target, given in questions]

    def theirs(engine: Any) -> list[Any]:
        answers = []
        for target, given in questions:
            engine.setEvidence(given)
            engine.setTargets({target})
            answers.append(engine.posterior(target).toarray())
        return answers

    peer = _checked_time(each, ours(), theirs)
    return Row("one query", each.name, seconds(ours) / 40, peer / 40, "pyAgrum", 1.5)


def whole_table(each: Case, blanks: bool = False) -> Row:
    random, ours, peer = np.random.default_rng(1), 0.0, 0.0
    rows = each.net.sample(ROWS, seed=1)
    for _ in range(TABLES):
        target, observed = each.question(random)
        frame = blanked(rows[observed]) if blanks else rows[observed].copy()
        some = [row.dropna().to_dict() for _, row in frame.head(PEER_ROWS).iterrows()]

        def theirs(engine: Any, target: Any = target, some: Any = some) -> list[Any]:
            answers = []
            engine.setTargets({target})
            for given in some:
                # Changing only the values lets pyAgrum keep its junction tree.
                (engine.setEvidence if blanks else engine.updateEvidence)(given)
                answers.append(engine.posterior(target).toarray())
            return answers

        def predict(target: Any = target, frame: Any = frame) -> Any:
            return each.net.predict_proba(frame, target)

        peer += _checked_time(each, predict().to_numpy()[:PEER_ROWS], theirs) * ROWS / PEER_ROWS
        ours += seconds(predict, budget=0.1)
    work = "predict_proba, 10,000 rows" + (", 20% blank" if blanks else "")
    return Row(work, each.name, ours / TABLES, peer / TABLES, "pyAgrum", None if blanks else 10)


def marginals(each: Case) -> Row:
    evidence, names = [given for _, given in each.questions(5)], list(each.net.states)

    def ours() -> list[Any]:
        return [series for given in evidence for series in each.net.marginals(given).values()]

    def theirs(engine: Any) -> list[Any]:
        answers = []
        for given in evidence:
            engine.setEvidence(given)
            engine.makeInference()
            answers += [engine.posterior(name).toarray() for name in names]
        return answers

    peer = _checked_time(each, ours(), theirs, every_target=True)
    return Row("all marginals", each.name, seconds(ours) / 5, peer / 5, "pyAgrum")


def _checked_time(
    each: Case, expected: Sequence[Any], job: Callable[[Any], list[Any]], every_target: bool = False
) -> float:
    answers: list[Any] = []

    def keep(engine: Any) -> None:
        answers[:] = job(engine)

    time = agrum_seconds(each.peer, keep, every_target=every_target)
    np.testing.assert_allclose(np.concatenate(answers), np.concatenate(expected), atol=AGREE)
    return time
