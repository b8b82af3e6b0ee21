"""Estimates by likelihood weighting, for networks too large for exact inference.

Each sample draws the unobserved ancestors of the question, parents first, and is weighted by the
probability that it gives the evidence. Unlikely evidence leaves the weight with a few samples; the
effective sample size, (sum of weights)^2 / (sum of squares), says how few.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bayesnets.core.arrays import Codes, Floats
from bayesnets.core.compiled import spans
from bayesnets.inference.engine import Engine
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.exact import ExactEngine
from bayesnets.inference.sampling import draw_rest

DEFAULT_SAMPLES = 100_000
BATCH_CELLS = 2**24


@dataclass(frozen=True, eq=False)
class SamplingEngine:
    """Serves one call, and keeps the effective sample size of each row that it answers."""

    exact: Engine
    sizes: Sequence[int]
    samples: int
    seed: int
    effective_sizes: list[float] = field(default_factory=list)

    def posterior(self, query: Sequence[int], evidence: Evidence) -> Floats:
        shape = [self.sizes[at] for at in query]
        answers = np.full((evidence.rows, math.prod(shape)), np.nan)
        batches = spans(self.samples, math.ceil(self.samples * len(self.sizes) / BATCH_CELLS))
        for row in range(evidence.rows):
            cells, logs = np.empty(self.samples, np.int64), np.empty(self.samples)
            for start, stop in batches:
                drawn = self._draw(query, evidence.take([row]), stop - start, self.seed + start)
                cells[start:stop] = np.ravel_multi_index(tuple(drawn[0][list(query)]), shape)
                logs[start:stop] = drawn[1]
            if logs.max() == -np.inf:
                self.effective_sizes.append(0.0)
                continue
            weights = np.exp(logs - logs.max())
            answers[row] = np.bincount(cells, weights, answers.shape[1]) / weights.sum()
            self.effective_sizes.append(float(weights.sum() ** 2 / (weights**2).sum()))
        return answers

    def _draw(
        self, query: Sequence[int], evidence: Evidence, count: int, seed: int
    ) -> tuple[Codes, Floats]:
        """Samples, and the logs of their weights."""
        states, logs = np.zeros((len(self.sizes), count), np.int16), np.zeros(count)
        if not isinstance(self.exact, ExactEngine):  # the others' exact samples need no weights
            drawn = self.exact.sample(count, evidence, seed)
            return (states, logs - np.inf) if drawn is None else (drawn, logs)
        model = self.exact.model
        skipped = ~model.ancestors([*query, *evidence.columns, *evidence.soft])
        skipped[list(evidence.columns)] = True
        states[list(evidence.columns)] = evidence.codes
        draw_rest(self.exact.graph, self.exact.values, skipped, seed, states)
        with np.errstate(divide="ignore"):
            for at in evidence.columns:
                family = model.families[at]
                logs += np.log(family.table)[tuple(states[[*family.parents, at]])]
            for at, likelihoods in evidence.soft.items():
                logs += np.log(likelihoods)[states[at]]
        return states, logs
