"""The weights under which held-out terms predict the target best.

This is a multinomial logistic regression with a weight for each term, shared by all classes and
never negative, and an offset for each class. It is solved by Newton's method: the gradient is
exact, and the curvature comes from a draw of the rows that are still in doubt.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Floats, Ints
from bayesnets.core.compiled import kernel
from bayesnets.learning.auto.terms import Sample, Singles

RIDGE = 8.0  # on each weight, where the target is pure noise
POOLING = 10  # weights of zero that count towards the star's mean
SETTLED = 0.05  # nats; a step that gains less is the last


class Fit(NamedTuple):
    """The terms' weights and the classes' offsets, and the resulting classes by rows."""

    weights: Floats
    offset: Floats
    probabilities: Singles
    loss: float


@dataclass(frozen=True, eq=False)
class Regression:
    """`shares` are the classes' shares of the sample, from which the scores start."""

    sample: Sample
    shares: Floats
    rng: np.random.Generator

    @cached_property
    def truth(self) -> Singles:
        """Classes by rows: one at each row's own class."""
        return (self.sample.codes[0] == np.arange(len(self.shares))[:, None]).astype(np.float32)

    def at(self, terms: Singles, weights: Floats, offset: Floats) -> Fit:
        scores = np.dot(weights.astype(np.float32), terms.reshape(len(terms), self.truth.size))
        scores = scores.reshape(self.truth.shape)
        scores += (np.log(self.shares) + offset).astype(np.float32)[:, None]
        scores -= scores.max(axis=0)
        own = (scores * self.truth).sum(axis=0)
        totals = np.exp(scores, out=scores).sum(axis=0)
        loss = float(((np.log(totals) - own) * self.sample.weights).sum())
        return Fit(weights, offset, scores / totals, loss)

    def improved(self, terms: Singles, hurdles: Floats, fit: Fit, steps: int) -> Fit:
        """Some Newton steps on. A term needs its hurdle, in standard errors, to get any weight.

        The star's hurdles are zero. Penalties ease as the loss falls: less noise is left to fit.
        """
        count, classes = len(terms), len(self.shares)
        entropy = min(-self.shares @ np.log(self.shares), np.log(2))
        noise = np.clip(fit.loss / (entropy * self.sample.weights.sum()), 1e-4, 1)
        # The star's weights are drawn towards their mean, so that many weak features keep a voice.
        star = hurdles == 0
        ridge = np.eye(count + classes)
        ridge[:count, :count] -= np.outer(star, star / (star.sum() + POOLING))
        ridge[:count, :count] *= RIDGE * noise**0.3
        lasso = np.zeros(count + classes)

        def cost(trial: Fit) -> float:
            point = np.concatenate([trial.weights, trial.offset])
            return trial.loss + float(point @ (lasso + ridge @ point / 2))

        for step in range(steps):
            curvature = self._curvature(terms, fit.probabilities)
            if step == 0:
                lasso[:count] = hurdles * np.sqrt(noise * curvature.diagonal()[:count])
            errors = (fit.probabilities - self.truth) * self.sample.weights.astype(np.float32)
            point = np.concatenate([fit.weights, fit.offset])
            slope = np.concatenate([terms.reshape(count, -1) @ errors.ravel(), errors.sum(axis=1)])
            goal = point.copy()
            _descend(curvature + ridge, slope + lasso + ridge @ point, goal, count)
            for length in 0.4 ** np.arange(12):
                moved = point + length * (goal - point)
                trial = self.at(terms, moved[:count], moved[count:])
                if (gain := cost(fit) - cost(trial)) > -SETTLED / 10:
                    fit = trial
                    break
            if gain < SETTLED:
                break
        return fit

    def _curvature(self, terms: Singles, probabilities: Singles) -> Floats:
        """The loss's second derivatives, by the weights and then the offsets."""
        count, classes = len(terms), len(self.shares)
        doubt = np.maximum(1 - (probabilities**2).sum(axis=0), 1e-7) * self.sample.weights
        wanted = max(1000, 6 * count) / (classes - 1) + 20 * np.sqrt(classes)
        rows, stands_for = draw(doubt, wanted, self.rng)
        chances = probabilities.take(rows, axis=1)
        masses = chances * (self.sample.weights[rows] * stands_for).astype(np.float32)
        masses[masses < 1e-12] = 0  # products of such numbers are slow, and change nothing
        roots = np.sqrt(masses)
        spread = terms.take(rows, axis=2)
        spread -= np.einsum("tkr,kr->tr", spread, chances)[:, None]
        spread *= roots
        flat = spread.reshape(count, -1)
        across = np.einsum("tkr,kr->tk", spread, roots)
        offsets = np.diag(masses.sum(axis=1)) - masses @ chances.T
        return np.block([[flat @ flat.T, across], [across.T, offsets]]).astype(np.float64)


def draw(importance: Floats, wanted: float, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """At most about so many rows, the important ones for sure, and how many each stands for."""
    chances = np.minimum(importance * (wanted / importance.sum()), 1)
    rows = np.flatnonzero(rng.random(len(chances)) < chances)
    return rows, 1 / chances[rows]


@kernel
def _descend(curvature: Floats, slope: Floats, point: Floats, bounded: int) -> None:
    """Move to the bottom of a quadratic; the first `bounded` coordinates stay at zero or more."""
    for _ in range(200):
        largest = 0.0
        for at in range(len(point)):
            move = -slope[at] / curvature[at, at]
            if at < bounded:
                move = max(move, -point[at])
            if move != 0:
                point[at] += move
                largest = max(largest, move * move * curvature[at, at])
                for other in range(len(point)):
                    slope[other] += move * curvature[at, other]
        if largest < 1e-4:
            break
