"""One question, one answer: the engine to use, and what NaN from it means."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from bayesnets.api.given import described
from bayesnets.core.arrays import Floats
from bayesnets.core.checks import positive, share, whole_number
from bayesnets.core.errors import ImpossibleEvidence, InvalidInput
from bayesnets.core.labels import Label, listed
from bayesnets.core.limits import MAX_CELLS, MAX_MEMORY, check_cells
from bayesnets.core.model import AnyModel, JointModel, Model
from bayesnets.core.notes import say
from bayesnets.inference.chance import seed_from
from bayesnets.inference.engine import Answers, Engine, engine_for
from bayesnets.inference.evidence import Evidence, nothing_known
from bayesnets.inference.intervals import Uncertainty, uncertainty_of
from bayesnets.inference.joint import dense
from bayesnets.inference.undefined import NO_DATA
from bayesnets.inference.weighting import SamplingEngine
from bayesnets.tabular.recode import state_index

EngineName: TypeAlias = Literal["exact", "pgmpy", "sampling"]


class Asker:
    """A model, with whatever is worth working out once for all the questions put to it."""

    def __init__(self, model: AnyModel) -> None:
        self.model = model
        self._indexes: dict[int, pd.Index] = {}

    @cached_property
    def dense(self) -> Model:
        return dense(self.model) if isinstance(self.model, JointModel) else self.model

    @cached_property
    def uncertainty(self) -> Uncertainty | None:
        return uncertainty_of(self.model)

    @cached_property
    def _exact(self) -> Engine:
        return engine_for(self.model)

    def exact(self, max_memory: float = MAX_MEMORY) -> Engine:
        if max_memory is MAX_MEMORY:
            return self._exact
        limit = positive("max_memory", max_memory, "It is in bytes, as in 4e9.", finite=False)
        return self._exact.within(min(limit, 2.0**60))

    def engine(self, name: EngineName, max_memory: float, samples: int, seed: Any) -> Answers:
        if name == "exact":
            return self.exact(max_memory)
        if name == "sampling":
            count = whole_number("samples", samples, 1, MAX_CELLS)
            return SamplingEngine(self._exact, self.model.sizes, count, seed_from(seed))
        if name == "pgmpy":
            from bayesnets.formats.pgmpy_bridge import PgmpyEngine

            return PgmpyEngine(self.dense)
        raise InvalidInput(f"engine= must be 'exact', 'pgmpy' or 'sampling', not {name!r}.")

    def index(self, at: int) -> pd.Index:
        """A variable's states, as an index that the caller may rename."""
        if at not in self._indexes:
            self._indexes[at] = state_index(self.model.variables[at])
        return self._indexes[at].view()

    def joint_index(self, positions: Sequence[int]) -> pd.Index:
        return product_index([self.index(at) for at in positions])

    def series(self, answer: Floats, positions: Sequence[int]) -> pd.Series:
        index = self.index(positions[0]) if len(positions) == 1 else self.joint_index(positions)
        return pd.Series(answer, index, name="probability", copy=False)

    def each_series(self, answers: Floats) -> dict[Label, pd.Series]:
        """Every variable's distribution, given them end to end."""
        found, start = {}, 0
        for at, (name, size) in enumerate(
            zip(self.model.names.labels, self.model.sizes, strict=True)
        ):
            found[name] = self.series(answers[start : (start := start + size)], (at,))
        return found

    def posterior(self, engine: Answers, query: Sequence[int], evidence: Evidence) -> Floats:
        if len(query) > 1:
            shape = (evidence.rows, *(self.model.sizes[at] for at in query))
            check_cells([shape], "The answer", "Ask about fewer variables, or use marginals.")
        return engine.posterior(query, evidence)

    def chance(self, engine: Answers, event: Mapping[int, Floats], evidence: Evidence) -> Floats:
        """The event's probability for each row."""
        if len(event) > 1 and hasattr(engine, "log_likelihood"):  # their joint may be vast
            both = engine.log_likelihood(evidence.and_also(event))
            with np.errstate(invalid="ignore"):
                return np.minimum(np.exp(both - engine.log_likelihood(evidence)), 1.0)
        return share_of(event, self.posterior(engine, list(event), evidence))

    def bounds(
        self,
        event: Mapping[int, Floats],
        evidence: Evidence,
        estimate: Floats,
        level: float,
        max_memory: float,
    ) -> tuple[Floats, Floats]:
        level = share("level", level)
        if self.uncertainty is None:
            raise InvalidInput(
                "This network has no counts, so it has no intervals. Fit one to data with bn.fit, "
                "and save it as JSON, which keeps the counts."
            )
        return self.uncertainty.beta(event, evidence, max_memory).bounds(estimate, level)

    def baseline(self, engine: Answers, at: int) -> Floats:
        """A variable's distribution without evidence, which breaks ties."""
        return np.nan_to_num(engine.posterior([at], nothing_known())[0])

    def account_for_nan(self, engine: Answers, evidence: Evidence) -> None:
        """Raise if NaN means impossible evidence, and say so if it means undefined."""
        if isinstance(engine, SamplingEngine):
            raise ImpossibleEvidence(
                f"None of {engine.samples:,} samples agrees with the evidence, which is impossible "
                "or very unlikely. Raise samples=, or max_memory= with the exact engine."
            )
        exact = engine if hasattr(engine, "log_likelihood") else self._exact
        if exact.log_likelihood(evidence)[0] == -math.inf:
            raise self.impossible(evidence)
        say(f"The answer is NaN: it {NO_DATA}")

    def impossible(self, evidence: Evidence) -> ImpossibleEvidence:
        words = listed(f"{name} = {x}" for name, x in described(self.model, evidence).items())
        return ImpossibleEvidence(
            f"The network gives probability zero to the evidence {words}. Drop or change part of "
            "it, or fit with a prior, which makes nothing impossible."
        )


def share_of(event: Mapping[int, Floats], posterior: Floats) -> Floats:
    """For each row, how much of the joint of the event's variables lies in the event."""
    inside = np.ones(1)
    for marks in event.values():
        inside = np.outer(inside, marks).ravel()
    return np.minimum(posterior @ inside, 1.0)


def product_index(indexes: Sequence[pd.Index]) -> pd.Index:
    """Every combination of the labels, each level in its own order."""
    if len(indexes) == 1:
        return indexes[0]
    codes = np.indices([len(index) for index in indexes]).reshape(len(indexes), -1)
    names = [index.name for index in indexes]
    return pd.MultiIndex(levels=indexes, codes=codes, names=names, verify_integrity=False)


def report_sampling(engine: Answers) -> dict[str, float]:
    """Say how much an estimate by sampling rests on, and give that for the answer's `attrs`."""
    if not isinstance(engine, SamplingEngine):
        return {}
    least = min(size for size in engine.effective_sizes if size)
    each = "at least " if len(engine.effective_sizes) > 1 else ""
    say(
        f"Estimated from {engine.samples:,} samples, with an effective sample size of "
        f"{each}{least:,.0f}.{' That is too few to trust.' if least < 100 else ''}"
    )
    return {"effective_sample_size": least}
