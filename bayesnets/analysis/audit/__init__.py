"""How well, and through what, the other columns reveal a protected one.

A leak can be claimed in four ways: by a value, a column, a pair of columns, or a model of them all.
Each way gets a quarter of the allowed chance of a false claim, shared among all that it tried.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.analysis.audit.clues import Search, pairs_to_try
from bayesnets.analysis.audit.findings import Findings
from bayesnets.analysis.audit.proxies import MOST_TERMS, Proxies, Terms
from bayesnets.analysis.evaluate import splits_of, whole_table
from bayesnets.analysis.heldout.learners import FromRecipe, Learner
from bayesnets.analysis.heldout.once import says_once
from bayesnets.analysis.heldout.overlap import overlap
from bayesnets.analysis.heldout.problem import Problem, pose
from bayesnets.analysis.heldout.trial import Trial, run
from bayesnets.answers.audit import METRIC, NAIVE, PROXIES, Audit, Searched
from bayesnets.answers.metrics import BASELINES, MAJORITY
from bayesnets.core.checks import share, whole_number
from bayesnets.core.errors import InvalidInput, TooLarge
from bayesnets.core.labels import Label
from bayesnets.core.notes import say
from bayesnets.core.priors import DEFAULT_PRIOR, Prior
from bayesnets.learning.recipes import feature_list, naive, required
from bayesnets.tabular.binning import DEFAULT_BINS, MOST_LABELS, entropy
from bayesnets.tabular.column import column_of
from bayesnets.tabular.count import Coded, blanks_as_states, count, distinct, frequencies
from bayesnets.tabular.frames import Data, as_frame, column_names

FOLDS = 5
REST = "naive on what is left"
MAX_COLUMNS = 2000
SHORTLIST = 200  # pairs that each fold weighs again; the rest have no chance of standing out there


@says_once
def audit(
    data: Data,
    protected: Label,
    features: Iterable[Label] | None = None,
    *,
    test: Data | None = None,
    folds: Any = None,
    drops: int = 10,
    min_rows: int = 1,
    prior: Prior = DEFAULT_PRIOR,
    weights: Any = None,
    bins: Mapping[Label, Any] | None = None,
    level: float = 0.95,
    seed: int | None = 0,
) -> Audit:
    """Find out whether dropping a protected column hides it, and what gives it away if not.

    Models are scored on `test`, or else by cross-validation in `folds` (five by default), and again
    as up to `drops` of the worst columns go. `prior` is the naive model's. A blank is a value like
    any other, and one with fewer than `min_rows` rows is not named. A column that the rest say
    nothing about is called a leak at most 1 - `level` of the time, however wide the search.

    >>> found = bn.audit(bn.datasets.titanic(), "Gender")
    >>> found.leak, found.columns["column"].tolist()
    (True, ['Outcome', 'Class', 'Age'])
    """
    level, drops = share("level", level), whole_number("drops", drops, 0)
    if test is not None and folds is not None:
        raise InvalidInput("Give one of test= and folds=; each says which rows to score.")
    frame, named = as_frame(data), feature_list(features)
    bins, notes = _with_protected(frame, required(protected), bins)
    problem = pose(frame, protected, [named], test=test, weights=weights, bins=bins)
    notes += [note.replace("the target", "the protected column") for note in problem.notes]
    coded = _checked(problem)
    folds = min(FOLDS, int(coded.total)) if folds is None else folds
    splits = splits_of(problem, folds, None, None, seed) if test is None else whole_table(problem)
    say(*notes)

    risk = (1 - level) / 4
    search = Search.of(coded, pairs_to_try(coded))
    findings = Findings(coded, search, risk, whole_number("min_rows", min_rows, 1))
    order, clue_left = findings.drops(drops)

    shortlist = search.pairs[np.argsort(-search.beyond_both, kind="stable")[:SHORTLIST]]
    most = MOST_TERMS + SHORTLIST + len(order)
    terms = lru_cache(1)(partial(Terms.of, pairs=shortlist, searched=len(search.pairs), most=most))
    steps: list[Label] = [PROXIES, *range(1, len(order) + 1)]
    learners: dict[Label, Learner] = {NAIVE: FromRecipe(naive(protected), prior)}
    learners |= {name: Proxies(terms, order[:at]) for at, name in enumerate(steps)}
    names = [variable.name for variable in coded.variables]
    if order and (rest := [x for at, x in enumerate(names) if at and at not in order]):
        # Many faint columns, none of which stands out, may still add up.
        learners[REST] = FromRecipe(naive(names[0], rest), prior)
    trial = run(learners, problem, splits, overlapping=test is None)

    evaluation = _only(trial, [NAIVE, PROXIES]).evaluation(level)
    if test is not None:
        evaluation = replace(evaluation, overlap=(found := overlap(problem)))
        say(*[found.warning] * found.suspicious)
    falling = _falling(trial, steps, level)
    falling.insert(0, "column", pd.Series([None, *(names[at] for at in order)], dtype=object))
    # One side of an interval, for each of two models, makes up the whole of its risk.
    wins = {name: trial.beats(name, METRIC, 1 - risk) for name in learners}
    wins[PROXIES] |= wins[NAIVE]
    wins[steps[-1]] |= wins.get(REST, False)
    falling["leak"] = np.logical_or(clue_left, [wins[name] for name in steps])
    return Audit(
        protected=problem.classes.name,
        entropy=float(entropy(count(coded, [0]))),
        evaluation=evaluation,
        columns=findings.columns(),
        values=findings.values(),
        pairs=findings.pairs(),
        drops=falling,
        searched=Searched(len(names) - 1, findings.values_tried, len(search.pairs)),
        notes=tuple(notes),
    )


def _with_protected(frame: pd.DataFrame, protected: Label, bins: Any) -> tuple[Any, list[str]]:
    """Bins for a protected number too: nobody could guess it exactly, and it would seem safe."""
    names = column_names(frame)
    at = names.index(protected)
    column = column_of(protected, frame.iloc[:, at])
    labels = not column.numeric or len(column.values) <= MOST_LABELS
    if labels or not isinstance(bins, Mapping | None) or at in map(names.find, bins or ()):
        return bins, []
    note = f"Cut {protected!r} into {DEFAULT_BINS} quantile bins to look for; bins= sets others."
    return {protected: DEFAULT_BINS, **(bins or {})}, [note]


def _checked(problem: Problem) -> Coded:
    """Each kind of training row once, with blanks as values."""
    coded = problem.train.coded
    columns = len(coded.variables) - 1
    if not columns:
        raise InvalidInput(
            f"No other column could reveal {problem.classes.name!r}. Give at least one."
        )
    if columns > MAX_COLUMNS:
        raise TooLarge(
            f"There are {columns:,} columns, and an audit tries the pairs of at most "
            f"{MAX_COLUMNS:,}. Choose some with features=."
        )
    if (frequencies(coded) % 1).any():
        raise InvalidInput(
            "An audit needs weights that are whole numbers: how often each row occurred. "
            "Shares do not say how much could be chance. Give counts, or leave the weights out."
        )
    return distinct(blanks_as_states(coded.take(frequencies(coded) > 0)))


def _only(trial: Trial, models: list[Label]) -> Trial:
    scores = {name: trial.scores[name] for name in (*models, *BASELINES)}
    return replace(trial, scores=scores, confidence={x: trial.confidence[x] for x in models})


def _falling(trial: Trial, steps: list[Label], level: float) -> pd.DataFrame:
    """For each number of columns dropped, the balanced accuracy and the bits that still leak."""
    scores = [trial.interval(name, METRIC, level) for name in steps]
    saved = [trial.difference(MAJORITY, name, "log_loss").estimate for name in steps]
    frame = pd.DataFrame(scores, columns=[METRIC, "lower", "upper"]).rename_axis("dropped")
    return frame.assign(gain=np.clip(saved, 0, None) / np.log(2))
