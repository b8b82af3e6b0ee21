"""The three models on held-out rows, and what that says about which to use."""

from dataclasses import dataclass

import numpy as np

from bayesnets.analysis.curve import learning_curve
from bayesnets.analysis.evaluate import splits_of
from bayesnets.analysis.heldout.learners import as_learners, pose_for
from bayesnets.analysis.heldout.scoring import is_better
from bayesnets.analysis.heldout.trial import Trial, run
from bayesnets.answers.curve import LearningCurve
from bayesnets.answers.evaluation import Evaluation
from bayesnets.answers.metrics import MAJORITY
from bayesnets.app.report.material import Material
from bayesnets.core.errors import TooLarge
from bayesnets.core.labels import Label, printable
from bayesnets.core.priors import Prior
from bayesnets.learning.learned import learned
from bayesnets.learning.recipes import Recipe, full_joint, naive

NAIVE, LEARNED, JOINT = "naive", "learned", "full joint"  # the simplest first
_NOUNS: dict[Label, str] = {
    NAIVE: "the naive model",
    LEARNED: "the learned graph",
    JOINT: "the full joint",
}
_BUDGET = 500_000  # of effort, times the draws of each size in the learning curve
_SEARCH_SECONDS = 15  # which only a table of hundreds of columns reaches


@dataclass(frozen=True, eq=False)
class Contest:
    """`choice` is the model to use, if any."""

    recipes: dict[str, Recipe]
    scores: Evaluation
    curve: LearningCurve
    choice: Label | None
    verdict: str


def hold_contest(material: Material, prior: Prior, seed: int | None) -> Contest:
    target, features = material.target.name, material.features
    recipes = {
        NAIVE: naive(target, features),
        LEARNED: learned(target, features, seed=seed, time_limit=_SEARCH_SECONDS),
        JOINT: full_joint(target, features),
    }
    draws = _BUDGET // _effort(material)
    try:
        trial = _trial(material, recipes, prior, None if draws else 5, seed)
    except TooLarge:  # with blanks, a dense graph can be past exact inference
        del recipes[LEARNED]
        trial = _trial(material, recipes, prior, None, seed)
    drawn = {name: recipe for name, recipe in recipes.items() if draws or name != LEARNED}
    repeats = int(np.clip(draws, 5, 60)) if draws else None
    curve = learning_curve(
        drawn, material.frame, target, repeats=repeats, prior=prior, seed=seed, **material.options
    )
    scores = trial.evaluation(0.95)
    good = _as_good_as_the_best(trial, scores)
    return Contest(recipes, scores, curve, good[0] if good else None, _verdict(scores, curve, good))


def _effort(material: Material) -> int:
    """About what learning one graph costs: the cells, and more for width and for blanks."""
    width, blanks = len(material.columns), any(column.blanks for column in material.columns)
    cells = (len(material.frame) + 100 * width) * width
    return cells * max(1, width // 10) * (10 if blanks else 1)


def _trial(
    material: Material,
    recipes: dict[str, Recipe],
    prior: Prior,
    folds: int | None,
    seed: int | None,
) -> Trial:
    learners = as_learners(recipes, prior, None, seed)
    problem = pose_for(learners, material.frame, material.target.name, **material.options)
    return run(learners, problem, splits_of(problem, folds, None, None, seed))


def _as_good_as_the_best(trial: Trial, scores: Evaluation) -> list[Label]:
    """The best model that beats the baselines, and then those that are not clearly behind it.

    Log-loss decides, since it judges the probabilities. Failing that, accuracy does.
    """
    for metric, sign in (("log_loss", 1), ("accuracy", -1)):
        if winners := list(scores.beats.index[scores.beats[metric]]):
            losses = sign * scores.scores.loc[winners, metric]
            best = losses.round(2).idxmin()  # of two that round alike, the simpler
            gaps = {name: trial.difference(best, name, metric) for name in winners if name != best}
            return [best, *(name for name, gap in gaps.items() if not is_better(gap, metric))]
    return []


def _verdict(scores: Evaluation, curve: LearningCurve, good: list[Label]) -> str:
    accuracy, target = scores.scores["accuracy"], printable(scores.target)
    guess = f"against {accuracy[MAJORITY]:.1%} for always giving the commonest answer"
    if not good:
        best = accuracy[scores.beats.index].max()
        but = ", by accuracy or log-loss" * bool(scores.beats.any(axis=None))
        return (
            f"No model predicts {target} clearly better than guessing{but}. On rows that it never "
            f"saw, the best is right {best:.1%} of the time, {guess}."
        )
    choice, *equals = good
    won = scores.beats.loc[choice]
    text = (
        f"Use {_NOUNS[choice]} to predict {target}: on rows that it never saw, it is right "
        f"{accuracy[choice]:.1%} of the time, {guess}."
    )
    if not won["accuracy"]:
        return f"{text} That is no clear gain in accuracy; only its probabilities beat guessing."
    if not won["log_loss"]:
        return f"{text} Trust its decisions only, as its probabilities do not beat guessing."
    rest = "it gives the best probabilities"
    if equals:
        names = " and ".join(_NOUNS[name] for name in equals)
        rest = f"{names} {'are' if equals[1:] else 'is'} not clearly behind"
    for change in curve.crossovers[::-1]:
        sound = scores.beats.at[change.before, "log_loss"]  # or it may lead by saying nothing
        if sound and change.after in good and change.before not in good:
            rest += f", and below about {change.size:,} rows {_NOUNS[change.before]} would lead"
            break
    return f"{text} {rest[0].upper()}{rest[1:]}."
