"""What the layers above may ask of a model, and which engine answers for it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from bayesnets.core.arrays import Codes, Floats
from bayesnets.core.model import AnyModel, JointModel
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.exact import ExactEngine
from bayesnets.inference.joint import JointEngine
from bayesnets.inference.undefined import CautiousEngine


class Answers(Protocol):
    def posterior(self, query: Sequence[int], evidence: Evidence) -> Floats:
        """For each row, the query's joint distribution, flat; NaN if the row is impossible."""


class Engine(Answers, Protocol):
    """Exact answers. An engine never changes, so any number of threads may share it."""

    def within(self, max_memory: float) -> "Engine":
        """The same engine with another limit on its working space."""

    def log_likelihood(self, evidence: Evidence) -> Floats:
        """For each row, the log of its evidence's probability."""

    def marginals(self, evidence: Evidence) -> Floats:
        """For one row, every variable's posterior, end to end; NaN if the row is impossible."""

    def most_probable(self, evidence: Evidence) -> tuple[Codes, Floats]:
        """For each row, every variable's state in the best joint guess, and its log probability."""

    def sample(self, count: int, evidence: Evidence, seed: int) -> Codes | None:
        """Exact draws given one row of evidence, or None if that is impossible."""


def engine_for(model: AnyModel) -> Engine:
    if isinstance(model, JointModel):
        return JointEngine(model)
    engine = ExactEngine.of(model)
    return CautiousEngine.of(model) if np.isnan(engine.values).any() else engine
