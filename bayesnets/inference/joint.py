"""Answers from the sparse full joint.

A set of cells has the weight of the stored rows in it, plus its share of the prior's imaginary
rows, which are spread evenly. Shares are kept as logarithms, since a wide table's underflow.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Floats
from bayesnets.core.model import Family, JointModel, Model, check_table_sizes
from bayesnets.core.priors import BDeu, NoPrior
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.matching import heaviest_match, matching_weight
from bayesnets.tabular.count import Coded, count


@dataclass(frozen=True, eq=False)
class JointEngine:
    model: JointModel

    @cached_property
    def stored(self) -> Coded:
        return Coded(self.model.variables, self.model.rows, self.model.counts)

    def within(self, max_memory: float) -> "JointEngine":
        return self

    def posterior(self, query: Sequence[int], evidence: Evidence) -> Floats:
        seen = matching_weight(self.stored, query, evidence)
        real, log_imaginary = seen.sum(axis=0), self.log_imaginary(evidence)
        spread = np.ones((1, 1))
        for at in query:
            own = self._likelihoods(at, evidence)
            spread = (spread[:, None] * own).reshape(len(spread) * len(own), -1)
        with np.errstate(divide="ignore", invalid="ignore"):
            # Where no row agrees the prior is all there is, however small its share.
            imaginary = np.where(real > 0, np.exp(log_imaginary), log_imaginary > -np.inf)
            return ((seen + imaginary * (spread / spread.sum(axis=0))) / (real + imaginary)).T

    def log_likelihood(self, evidence: Evidence) -> Floats:
        with np.errstate(divide="ignore"):
            real = np.log(matching_weight(self.stored, (), evidence)[0])
        return np.logaddexp(real, self.log_imaginary(evidence)) - self._log_total

    def marginals(self, evidence: Evidence) -> Floats:
        every = range(len(self.model.variables))
        return np.concatenate([self.posterior([at], evidence)[0] for at in every])

    def most_probable(self, evidence: Evidence) -> tuple[Codes, Floats]:
        """The heaviest row that agrees, unless soft evidence favours a cell that never occurred."""
        log_cell = self._log_mass - np.log(self.model.sizes).sum()
        boosted = replace(self.stored, weights=self.model.counts + math.exp(log_cell))
        states, weights = heaviest_match(boosted, evidence)
        unseen, log_unseen = np.zeros_like(states), np.full(evidence.rows, log_cell)
        with np.errstate(divide="ignore"):
            logs = np.log(weights)
            for at in evidence.soft:
                own = self._likelihoods(at, evidence)
                unseen[at], log_unseen = own.argmax(axis=0), log_unseen + np.log(own.max(axis=0))
        for at, line in zip(evidence.columns, evidence.codes, strict=True):
            unseen[at] = np.where(line == BLANK, unseen[at], line)
        states = np.where(log_unseen > logs, unseen, states)
        return states, np.maximum(logs, log_unseen) - self._log_total

    def sample(self, count: int, evidence: Evidence, seed: int) -> Codes | None:
        """Each draw is a stored row, or with the prior's share of the weight an imaginary one."""
        log_whole = self.log_likelihood(evidence)[0] + self._log_total
        if log_whole == -np.inf:
            return None
        random, weights = np.random.default_rng(seed), self.model.counts
        likelihoods = evidence.likelihoods(self.model.sizes)
        for at, values in likelihoods.items():
            weights = weights * values[self.model.rows[at]]
        chances = np.append(weights / (weights.sum() or 1), 0.0)
        imaginary = min(1.0, math.exp(self.log_imaginary(evidence)[0] - log_whole))
        chances *= 1 - imaginary
        chances[-1] = imaginary
        picks = random.choice(len(chances), count, p=chances)
        states = self.model.rows.take(picks, axis=1, mode="clip")
        made_up = np.flatnonzero(picks == len(weights))
        for at, size in enumerate(self.model.sizes):
            values = likelihoods.get(at, np.ones(size))
            states[at, made_up] = random.choice(size, len(made_up), p=values / values.sum())
        return states

    def log_imaginary(self, evidence: Evidence) -> Floats:
        """For each row, the log of the prior's weight in the cells that agree with it."""
        logs = np.full(evidence.rows, self._log_mass)
        for at, line in zip(evidence.columns, evidence.codes, strict=True):
            if at not in evidence.soft:
                logs -= (line != BLANK) * math.log(self.model.sizes[at])
        with np.errstate(divide="ignore"):
            for at in evidence.soft:
                logs += np.log(self._likelihoods(at, evidence).mean(axis=0))
        return logs

    def _likelihoods(self, at: int, evidence: Evidence) -> Floats:
        """By state and row, or by state alone if that is the same for all rows."""
        size = self.model.sizes[at]
        own = evidence.soft.get(at, np.ones(size))[:, None]
        if at in evidence.columns:
            line = evidence.codes[list(evidence.columns).index(at)]
            own = own * ((line == BLANK) | (line == np.arange(size)[:, None]))
        return own

    @property
    def _log_mass(self) -> float:
        return math.log(self.model.mass) if self.model.mass else -math.inf

    @cached_property
    def _log_total(self) -> float:
        return math.log(self.model.counts.sum() + self.model.mass)


def dense_family(model: JointModel, child: int) -> Family:
    """A variable's table given all those before it."""
    counts = count(JointEngine(model).stored, range(child + 1))
    table = _even_prior(model).estimate(counts, model.variables[child], model.variables[:child])
    return Family(tuple(range(child)), table, counts)


def dense(model: JointModel) -> Model:
    """The same distribution as a complete graph with a table for each variable."""
    check_table_sizes(model.variables, model.parents)
    families = tuple(dense_family(model, child) for child in range(len(model.variables)))
    return Model(model.variables, families, _even_prior(model), model.target)


def _even_prior(model: JointModel) -> BDeu | NoPrior:
    return BDeu(model.mass) if model.mass else NoPrior()
