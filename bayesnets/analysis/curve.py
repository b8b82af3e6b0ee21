"""Held-out score against training size."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayesnets.analysis.heldout.learners import FromRecipe, as_learners, pose_for
from bayesnets.analysis.heldout.once import says_once
from bayesnets.analysis.heldout.problem import Fold
from bayesnets.analysis.heldout.scoring import HeldOut, baseline_scores, checked_metric, row_scores
from bayesnets.analysis.heldout.splits import (
    Split,
    Urn,
    check_split_count,
    seed_sequence,
)
from bayesnets.answers.curve import Crossover, LearningCurve
from bayesnets.answers.metrics import BASELINES, LOSSES
from bayesnets.core.arrays import Floats
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import InvalidInput
from bayesnets.core.labels import Label, as_list
from bayesnets.core.notes import say
from bayesnets.core.priors import DEFAULT_PRIOR, Prior
from bayesnets.core.progress import progress
from bayesnets.tabular.frames import Data

MOST_SCORED = 5000  # rows of a draw; more would cost time and hardly steady the mean
LEAST_REPEATS, MOST_REPEATS = 10, 200
CELLS = 1_500_000  # of the table, times the default number of draws


@says_once
def learning_curve(
    models: Any,
    data: Data,
    target: Label | None = None,
    *,
    sizes: Iterable[int] | None = None,
    repeats: int | None = None,
    metric: str = "log_loss",
    prior: Prior = DEFAULT_PRIOR,
    weights: Any = None,
    states: Mapping[Label, Sequence[Label]] | None = None,
    bins: Mapping[Label, Any] | None = None,
    seed: int | None = 0,
) -> LearningCurve:
    """Train on random sets of rows of each size, score on the rest, and find who leads when.

    `models` are as for `evaluate`, and all get the same `repeats` draws of each size.

    >>> models = {"naive": bn.naive("Outcome"), "joint": bn.full_joint("Outcome")}
    >>> curve = bn.learning_curve(models, bn.datasets.titanic(), "Outcome", sizes=[20, 400])
    >>> [(change.before, change.after) for change in curve.crossovers]
    [('naive', 'joint')]
    """
    metric = checked_metric(metric)
    learners = as_learners(models, prior, bins, seed)
    problem = pose_for(learners, data, target, weights=weights, states=states, bins=bins)
    coded = problem.train.coded
    urn = Urn(np.zeros(coded.rows, np.int16), coded.weights)  # one class: a plain random sample
    steps = _sizes(sizes, urn.total)
    if repeats is None:
        quick = all(isinstance(learner, FromRecipe) for learner in learners.values())
        most = MOST_REPEATS // (5 if problem.open_bins else 1)  # cutting bins anew is slow
        repeats = int(np.clip(quick * CELLS // coded.codes.size, LEAST_REPEATS, most))
    check_split_count(whole_number("repeats", repeats, 2) * len(steps))

    rng = np.random.default_rng(seed_sequence(seed))
    draws = np.empty((len(steps), repeats, len(learners) + len(BASELINES)))
    say(*problem.notes)
    with progress("Training", len(steps) * repeats) as advance:
        for step, repeat in np.ndindex(draws.shape[:2]):
            fold = Fold(problem, _drawn(urn, steps[step], rng))
            scores = []
            for name, learner in learners.items():
                prediction = learner.predict(fold)
                if prediction.probabilities is None and metric in LOSSES:
                    raise InvalidInput(f"{name} gives no probabilities. Use metric='accuracy'.")
                scores.append(row_scores(prediction, fold.actual))
            scores += baseline_scores(fold.trained, fold.actual).values()
            held_out = HeldOut.of([fold.actual], [fold.split.test.weights], None)
            draws[step, repeat] = [held_out.mean(rows.of(metric), metric) for rows in scores]
            advance(1)

    names = pd.Index([*learners, *BASELINES], name="model", tupleize_cols=False)
    means, margins = draws.mean(axis=1), _margin(draws, 0.95)
    bounds = np.clip([means - margins, means + margins], 0, np.inf if metric in LOSSES else 1)
    index = pd.Index(steps, name="size")
    mean, lower, upper = (pd.DataFrame(x, index, names) for x in (means, *bounds))
    merit = draws[:, :, : len(learners)] * (-1 if metric in LOSSES else 1)
    crossovers, leader = _leads(merit, steps, list(learners))
    return LearningCurve(
        problem.classes.name, metric, repeats, mean, lower, upper, crossovers, leader
    )


def _sizes(sizes: Iterable[int] | None, total: int) -> list[int]:
    """By default, 10, 20, 50 and so on, as far as four fifths of the rows."""
    if sizes is None:
        most = max(1, int(0.8 * total))
        ladder = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
        last = most - most % 10 ** max(len(str(most)) - 2, 0)
        return [*(size for size in ladder if min(10, most / 5) <= size < last / 1.3), last]
    checked = {whole_number("sizes", size, 1, total - 1) for size in as_list(sizes)}
    if not checked:
        raise InvalidInput("sizes= is empty. Give numbers of training rows, such as [20, 100].")
    return sorted(checked)


def _drawn(urn: Urn, size: int, rng: np.random.Generator) -> Split:
    taken = urn.draw(rng, urn.counts, [size])
    rest = urn.counts - taken
    if np.count_nonzero(rest) > MOST_SCORED:
        rest = urn.draw(rng, rest, [MOST_SCORED])
    return Split(urn.part(taken), urn.part(rest))


def _margin(draws: Floats, level: float) -> Floats:
    """Half the width of Student's interval for the mean along the second axis."""
    from scipy.special import stdtrit

    repeats = draws.shape[1]
    return stdtrit(repeats - 1, (1 + level) / 2) * draws.std(axis=1, ddof=1) / np.sqrt(repeats)


def _leads(
    merit: Floats, sizes: list[int], names: list[Label]
) -> tuple[tuple[Crossover, ...], Label | None]:
    """The changes of lead and the last leader, from merit by size, draw and model.

    The lead changes only between models that are each clearly ahead of the other at some size,
    so curves that lie on one another do not trade it at random.
    """
    means, changes = merit.mean(axis=1), []
    leader, since, clear = int(means[0].argmax()), 0, False
    for step in range(len(sizes)):
        best = int(means[step].argmax())
        gaps = merit[:, :, best, None] - merit
        margins = _margin(gaps, 0.99) + 1e-9  # stricter than the bands, as every size gets a try
        ahead = gaps.mean(axis=1) > margins
        clear |= bool(ahead[step].any())
        if not ahead[step, leader]:
            continue
        gap = gaps[:, :, leader].mean(axis=1)
        if (gap < -margins[:, leader])[since:step].any():
            last = int(np.flatnonzero(gap[:step] <= 0)[-1])
            size = np.exp(np.interp(0, gap[last : last + 2], np.log(sizes[last : last + 2])))
            changes.append(Crossover(round(float(f"{size:.2g}")), names[leader], names[best]))
        elif changes:  # the two were level ever since the last change, so it was this one's too
            changes[-1] = changes[-1]._replace(after=names[best])
        leader, since = best, step
    real = tuple(change for change in changes if change.before != change.after)
    return real, names[leader] if clear else None
