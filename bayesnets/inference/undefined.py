"""Answers from a model with undefined rows, which `NoPrior` leaves where there was no data.

An answer stands if it would be the same whatever those rows held: they are reached with
probability zero, or have no bearing. So each question is put to two copies of the model, with the
rows filled in two unrelated ways, and an answer on which they differ is NaN.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesnets.core.arrays import Codes, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.core.model import Model
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.exact import ExactEngine


@dataclass(frozen=True, eq=False)
class CautiousEngine:
    one: ExactEngine
    other: ExactEngine
    most: ExactEngine  # with every undefined entry at its upper bound, 1

    @classmethod
    def of(cls, model: Model) -> "CautiousEngine":
        most = [np.nan_to_num(family.table, nan=1.0) for family in model.families]
        return cls(*(ExactEngine.of(model, tables) for tables in (*two_fillings(model), most)))

    def within(self, max_memory: float) -> "CautiousEngine":
        limited = {name: engine.within(max_memory) for name, engine in vars(self).items()}
        return replace(self, **limited)

    def posterior(self, query: Sequence[int], evidence: Evidence) -> Floats:
        return agreed_rows(*(each.posterior(query, evidence) for each in (self.one, self.other)))

    def log_likelihood(self, evidence: Evidence) -> Floats:
        return _agreed(self.one.log_likelihood(evidence), self.other.log_likelihood(evidence))

    def marginals(self, evidence: Evidence) -> Floats:
        return _agreed(self.one.marginals(evidence), self.other.marginals(evidence))

    def most_probable(self, evidence: Evidence) -> tuple[Codes, Floats]:
        """A guess stands if it wins even against the best that undefined rows could offer."""
        states, logs = self.most.most_probable(evidence)
        return states, np.where(self._undefined(states) & (logs > -np.inf), np.nan, logs)

    def sample(self, count: int, evidence: Evidence, seed: int) -> Codes | None:
        states = self.one.sample(count, evidence, seed)
        if states is not None and self._undefined(states).any():
            raise InvalidInput(f"The sample {NO_DATA}")
        return states

    def _undefined(self, states: Codes) -> np.ndarray:
        return np.isnan(self.log_likelihood(Evidence(range(len(states)), states)))


NO_DATA = (
    "depends on a table row that had no data, which NoPrior leaves undefined. "
    "Fit with a prior, such as the default."
)


def two_fillings(model: Model) -> list[list[Floats]]:
    """The tables twice, with other seeded noise in the undefined rows."""
    random = np.random.default_rng(0)

    def filled(table: Floats) -> Floats:
        noise = random.dirichlet(np.ones(table.shape[-1]), table.shape[:-1])
        return np.where(np.isnan(table), noise, table)

    return [[filled(family.table) for family in model.families] for _ in range(2)]


def agreed_rows(one: Floats, other: Floats) -> Floats:
    return np.where(np.isnan(_agreed(one, other)).any(axis=1, keepdims=True), np.nan, one)


def _agreed(one: Floats, other: Floats) -> Floats:
    return np.where(np.isclose(one, other, rtol=1e-10, atol=1e-13), one, np.nan)
