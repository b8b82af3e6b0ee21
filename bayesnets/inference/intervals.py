"""How far to trust a probability: equal-tailed Beta intervals.

A probability that is one entry of a table, or a cell of the full joint, rests on k rows of n and
gets the Jeffreys interval. Any other gets the variance of the tables' rows, carried through its
gradient, and the Beta with that mean and variance (Van Allen, Singh, Greiner and Hooper, 2008).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from bayesnets.core.arrays import Floats, Ints
from bayesnets.core.model import AnyModel, JointModel, Model
from bayesnets.core.priors import Dirichlet, Laplace
from bayesnets.core.progress import progress
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.exact import ExactEngine
from bayesnets.inference.joint import JointEngine
from bayesnets.inference.matching import matching_weight
from bayesnets.inference.support import is_entry

JEFFREYS = 0.5


class Beta(NamedTuple):
    """By row of evidence. NaN in `a` means no uncertainty; a count of zero opens that end."""

    a: Floats
    b: Floats
    hits: Floats
    misses: Floats

    def bounds(self, estimate: Floats, level: float) -> tuple[Floats, Floats]:
        """The interval, widened to hold the estimate."""
        from scipy.special import betaincinv

        lower = np.where(self.hits > 0, betaincinv(self.a, self.b, (1 - level) / 2), 0.0)
        upper = np.where(self.misses > 0, betaincinv(self.a, self.b, (1 + level) / 2), 1.0)
        lower[lower < 1e-300] = 0.0  # where SciPy gives the least float for an end that underflows
        return np.fmin(lower, estimate), np.fmax(upper, estimate)


class Uncertainty(Protocol):
    def beta(self, event: Mapping[int, Floats], evidence: Evidence, max_memory: float) -> Beta:
        """What the data says of the event's probability, for each row of evidence."""


def uncertainty_of(model: AnyModel) -> Uncertainty | None:
    """None if the model has no counts at all."""
    if isinstance(model, JointModel):
        return JointUncertainty(JointEngine(model))
    return TableUncertainty(model) if any(f.counts is not None for f in model.families) else None


@dataclass(frozen=True, eq=False)
class JointUncertainty:
    engine: JointEngine

    def beta(self, event: Mapping[int, Floats], evidence: Evidence, max_memory: float) -> Beta:
        stored, both = self.engine.stored, evidence.and_also(event)
        hits, rows = (matching_weight(stored, (), known)[0] for known in (both, evidence))
        misses = np.where(np.isclose(hits, rows, rtol=1e-12, atol=0), 0.0, rows - hits)
        # Rows that soft evidence weights unevenly count as Kish's effective number.
        squared = evidence._replace(soft={at: each**2 for at, each in evidence.soft.items()})
        scale = rows / np.maximum(matching_weight(stored, (), squared)[0], 1e-300)
        a, b = hits * scale + JEFFREYS, misses * scale + JEFFREYS
        if isinstance(self.engine.model.prior, Laplace):
            inside, whole = (np.exp(self.engine.log_imaginary(x)) for x in (both, evidence))
            a, b = hits * scale + inside, misses * scale + whole - inside
        if _settled(event, evidence, self.engine.model):
            return _certain(evidence.rows)
        return Beta(a, b, hits, misses)


@dataclass(frozen=True, eq=False)
class TableUncertainty:
    model: Model

    def beta(self, event: Mapping[int, Floats], evidence: Evidence, max_memory: float) -> Beta:
        if _settled(event, evidence, self.model):
            return _certain(evidence.rows)
        child = next(iter(event))
        if len(event) == 1 and is_entry(self.model, child, evidence):
            return self._entry(child, event[child], evidence)
        engine = self._engine.within(max_memory)
        mean, variance = np.empty((2, evidence.rows))
        with progress("Working out intervals", evidence.rows) as advance:
            for row in range(evidence.rows):
                mean[row], variance[row] = self._moments(engine, event, evidence.take([row]))
                advance(1)
        with np.errstate(divide="ignore", invalid="ignore"):
            size = np.maximum(mean * (1 - mean) / variance - 1, 1e-3)
            size = np.where((variance > 1e-15 * (mean * (1 - mean)) ** 2), size, np.nan)
            return Beta(mean * size, (1 - mean) * size, np.ones(len(size)), np.ones(len(size)))

    def _entry(self, child: int, marks: Floats, evidence: Evidence) -> Beta:
        family, cells = self.model.families[child], self._cells[child]
        if family.counts is None or cells is None:
            return _certain(evidence.rows)
        lines = dict(zip(evidence.columns, evidence.codes, strict=True))
        at = tuple(lines[parent] for parent in family.parents)
        sides = np.stack([marks, 1 - marks], axis=1)
        sums = np.concatenate([cells[at] @ sides, family.counts[at] @ sides], axis=-1)
        if not self._own_prior:  # half for the event and half for the rest, however many states
            sums[..., :2] += JEFFREYS * (1 - sides.sum(axis=0))
        return Beta(*np.broadcast_to(sums, (evidence.rows, 4)).T)

    def _moments(
        self, engine: ExactEngine, event: Mapping[int, Floats], evidence: Evidence
    ) -> tuple[float, float]:
        # The event's variables are in both passes, so that both visit the same tables.
        anything = {at: np.ones(len(marks)) for at, marks in event.items()}
        given, log_given = engine.expected_counts(evidence.and_also(anything), np.ones(1))
        both, log_both = engine.expected_counts(evidence.and_also(event), np.ones(1))
        if log_both[0] == -np.inf:
            return 0.0, 0.0
        mean = min(1.0, float(np.exp(log_both[0] - log_given[0])))
        rows, scales = self._rows
        at = np.flatnonzero(given > 0)  # of a large network, few entries bear on one question
        slopes = mean * (both[at] - given[at])  # each entry times the derivative by it
        slopes *= scales[at]
        squares = np.square(slopes) / engine.values[at]
        return mean, float(squares.sum() - np.square(np.bincount(rows[at], slopes)).sum())

    @property
    def _own_prior(self) -> bool:
        return isinstance(self.model.prior, Laplace | Dirichlet)

    @cached_property
    def _cells(self) -> list[Floats | None]:
        """Each table's posterior Dirichlet counts, or None for a table that is taken as exact."""
        model, every = self.model, []
        for child, family in zip(model.variables, model.families, strict=True):
            cells = family.counts
            if cells is not None:
                if model.by_em:  # EM's estimate, with the weight of the rows that were all there
                    cells = np.nan_to_num(family.table) * cells.sum(axis=-1, keepdims=True)
                parents = [model.variables[at] for at in family.parents]
                own = model.prior if self._own_prior else None
                cells = cells + (own.pseudo_counts(cells, child, parents) if own else JEFFREYS)
            every.append(cells)
        return every

    @cached_property
    def _engine(self) -> ExactEngine:
        """With each table at its posterior mean."""
        pairs = zip(self._cells, self.model.families, strict=True)
        tables = [family.table if cells is None else cells + 1e-300 for cells, family in pairs]
        return ExactEngine.of(self.model, [t / t.sum(axis=-1, keepdims=True) for t in tables])

    @cached_property
    def _rows(self) -> tuple[Ints, Floats]:
        """Each value's row, and 1 / sqrt(that row's counts + 1), or 0 where it is exact."""
        engine = self._engine
        scales = np.zeros(len(engine.values))
        for out, cells in zip(engine.tables_in(scales), self._cells, strict=True):
            out[...] = 0 if cells is None else (cells.sum(axis=-1, keepdims=True) + 1) ** -0.5
        return engine.table_rows(), scales


def _settled(event: Mapping[int, Floats], evidence: Evidence, model: AnyModel) -> bool:
    """Whether the evidence alone makes the event certain, or rules it out."""
    known = evidence.likelihoods(model.sizes)
    allowed = [marks[known[at] > 0] if at in known else marks for at, marks in event.items()]
    return all(marks.all() for marks in allowed) or not all(marks.any() for marks in allowed)


def _certain(rows: int) -> Beta:
    return Beta(np.full(rows, np.nan), np.full(rows, np.nan), np.ones(rows), np.ones(rows))
