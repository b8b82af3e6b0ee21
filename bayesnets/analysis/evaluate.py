"""Any models, scored on the same held-out rows, beside the baselines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayesnets.analysis.heldout.learners import Fitted, as_learners, pose_for
from bayesnets.analysis.heldout.once import says_once
from bayesnets.analysis.heldout.overlap import overlap
from bayesnets.analysis.heldout.problem import Problem
from bayesnets.analysis.heldout.splits import Part, Split, Splits, Urn, hold_out, k_fold
from bayesnets.analysis.heldout.trial import run
from bayesnets.answers.evaluation import Evaluation
from bayesnets.core.checks import share
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, listed
from bayesnets.core.notes import counted, say
from bayesnets.core.priors import DEFAULT_PRIOR, Prior
from bayesnets.tabular.frames import Data

FOLDS, HOLD_OUTS = 10, 20


@says_once
def evaluate(
    models: Any,
    data: Data | None = None,
    target: Label | None = None,
    *,
    test: Data | None = None,
    folds: Any = None,
    holdout: float | None = None,
    repeats: int | None = None,
    prior: Prior = DEFAULT_PRIOR,
    weights: Any = None,
    states: Mapping[Label, Sequence[Label]] | None = None,
    bins: Mapping[Label, Any] | None = None,
    level: float = 0.95,
    seed: int | None = 0,
) -> Evaluation:
    """Score models on rows that they never saw, with intervals, beside guessing.

    `models` is one model or a mapping by name. A model is a recipe, a graph, a (recipe, prior)
    pair or a scikit-learn classifier. One that is already fitted is scored as it is.

    The rows come from `folds` of cross-validation (ten by default; or a scikit-learn splitter, or
    pairs of row positions), from `repeats` random splits that each `holdout` a share, or from a
    `test` table. Bins, states and graphs are learned from the training rows of each split alone.

    >>> result = bn.evaluate(bn.naive("Outcome"), bn.datasets.titanic(), "Outcome")
    >>> result.scores["accuracy"].round(2).to_dict()
    {'naive': 0.78, 'coin flip': 0.5, 'majority': 0.68}
    >>> bool(result.beats.loc["naive", "accuracy"])
    True
    """
    level = share("level", level)
    learners = as_learners(models, prior, bins, seed)
    fitted = [name for name, learner in learners.items() if isinstance(learner, Fitted)]
    all_fitted = len(fitted) == len(learners)
    if sum(way is not None for way in (test, folds, holdout)) > 1:
        raise InvalidInput("Give one of test=, folds= and holdout=; each says which rows to score.")
    if test is not None and repeats is not None:
        raise InvalidInput("A test table is scored once. Leave out repeats=.")
    rows = test if data is None and all_fitted else data
    if rows is None:
        raise InvalidInput(
            "There are no rows: give data to learn from, or test= for a fitted model."
        )
    separate = data is not None and test is not None
    options = {"weights": weights, "states": states, "bins": bins}
    problem = pose_for(learners, rows, target, test=test if separate else None, **options)

    whole = separate or (all_fitted and folds is None and holdout is None and repeats is None)
    splits = whole_table(problem) if whole else splits_of(problem, folds, holdout, repeats, seed)
    say(*problem.notes)
    result = run(learners, problem, splits, overlapping=not whole).evaluation(level)
    remarks = list(result.remarks)
    if separate:
        result = replace(result, overlap=(found := overlap(problem)))
        if found.suspicious:
            say(found.warning)
    elif whole:
        remarks.append("With no training table, the majority rule takes the scored rows' majority.")
    if fitted and test is None:
        remarks.append(
            f"Scored {listed(fitted)} as fitted. Rows that a model was fitted on flatter it."
        )
    return replace(result, remarks=tuple(remarks))


def splits_of(
    problem: Problem, folds: Any, holdout: float | None, repeats: int | None, seed: int | None
) -> Splits:
    """The splits that these arguments of `evaluate` ask for."""
    if (hasattr(folds, "split") or np.iterable(folds)) and not isinstance(folds, str):
        return _given(problem, folds, repeats)
    urn = Urn(problem.train.coded.codes[0], problem.train.coded.weights)
    if holdout is not None:
        return hold_out(urn, holdout, HOLD_OUTS if repeats is None else repeats, seed)
    folds = min(FOLDS, urn.total) if folds is None else folds
    return k_fold(urn, folds, 1 if repeats is None else repeats, seed)


def whole_table(problem: Problem) -> Splits:
    """One split: all of the training table, and all of the test table."""
    split = Split(problem.train.whole, problem.test.whole)
    return Splits(f"a test table of {counted(split.test.total, 'row')}", 1, partial(iter, [split]))


def _given(problem: Problem, folds: Any, repeats: int | None) -> Splits:
    """The user's own. Pairs count all the rows of the data; a splitter, the labelled ones."""
    rows = problem.train
    if repeats is not None:
        raise InvalidInput("Your own splits are each used once. Leave out repeats=.")
    positions = rows.positions
    if hasattr(folds, "split"):
        folds, positions = folds.split(rows.frame, rows.coded.codes[0]), np.arange(len(positions))
    splits = list(_checked(folds, positions, rows.coded.weights, rows.given))
    if not splits:
        raise InvalidInput("folds= holds no split. Give pairs of training and test positions.")
    return Splits(f"{counted(len(splits), 'given split')}", len(splits), partial(iter, splits))


def _checked(pairs: Any, positions: Any, weights: Any, given: int) -> Iterator[Split]:
    def part(side: Any) -> Part:
        at = np.asarray(side)
        if at.dtype.kind not in "iu" or not len(at) or at.min() < 0 or at.max() >= given:
            raise ValueError
        rows = np.searchsorted(positions, at[np.isin(at, positions)])
        rows = rows if weights is None else rows[weights[rows] > 0]
        if not len(rows):
            raise ValueError
        return Part(rows, None if weights is None else weights[rows])

    for pair in pairs:
        try:
            train, test = map(part, pair)
        except (TypeError, ValueError):
            raise InvalidInput(
                "Each split in folds= must be a pair of lists of row positions, from 0 to "
                f"{given - 1:,}: training rows and test rows, with a labelled row in each."
            ) from None
        if np.bincount(np.concatenate([train.rows, test.rows])).max() > 1:
            raise InvalidInput("A split in folds= lists a row twice. Put each on one side, once.")
        yield Split(train, test)
