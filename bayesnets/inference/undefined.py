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
        random = np.random.default_rng(0)
        tables = [family.table for family in model.families]

        def filled() -> ExactEngine:
            rows = [random.dirichlet(np.ones(t.shape[-1]), t.shape[:-1]) for t in tables]
            both = zip(tables, rows, strict=True)
            return ExactEngine.of(model, [np.where(np.isnan(t), row, t) for t, row in both])

        most = ExactEngine.of(model, [np.nan_to_num(table, nan=1.0) for table in tables])
        return cls(filled(), filled(), most)

    def within(self, max_memory: float) -> "CautiousEngine":
        limited = {name: engine.within(max_memory) for name, engine in vars(self).items()}
        return replace(self, **limited)

    def posterior(self, query: Sequence[int], evidence: Evidence) -> Floats:
        answer = _agreed(self.one.posterior(query, evidence), self.other.posterior(query, evidence))
        answer[np.isnan(answer).any(axis=1)] = np.nan
        return answer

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


def _agreed(one: Floats, other: Floats) -> Floats:
    return np.where(np.isclose(one, other, rtol=1e-10, atol=1e-13), one, np.nan)
