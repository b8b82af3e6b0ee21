"""Exact answers from a model with a table for each variable: plan, check the cost, run."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.compiled import spans, thread_count, threaded
from bayesnets.core.errors import TooLarge
from bayesnets.core.limits import MAX_MEMORY, in_bytes
from bayesnets.core.model import Model
from bayesnets.inference import backward, forward, prune
from bayesnets.inference.evidence import Evidence
from bayesnets.inference.forward import LOG_MAX, LOG_SUM, SUM, TRUSTED
from bayesnets.inference.layout import Graph, lay_out, table_in
from bayesnets.inference.plan import Plan, make_plan
from bayesnets.inference.sampling import draw_rest
from bayesnets.tabular.count import members, row_groups

Span: TypeAlias = tuple[int, int, int, int, int]  # start, stop, width, cells for a row, algebra

CACHED_CELLS = 2**15  # a block grows past 64 rows only while it stays in a core's own cache
BLOCK_BYTES = 2**26  # and shrinks rather than pass this
ROUND = 2e8  # nanoseconds between chances for Ctrl-C
NONE = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class ExactEngine:
    """An `Engine` that also gives expected counts, for EM and intervals."""

    model: Model
    graph: Graph
    values: Floats
    max_memory: float = MAX_MEMORY

    @classmethod
    def of(cls, model: Model, tables: Sequence[Floats] | None = None) -> "ExactEngine":
        """For the model, or for other tables on its graph."""
        return cls(model, *lay_out(model, tables or [family.table for family in model.families]))

    def within(self, max_memory: float) -> "ExactEngine":
        return self if max_memory == self.max_memory else replace(self, max_memory=max_memory)

    def with_values(self, values: Floats) -> "ExactEngine":
        """For other tables, which have no zero where these have none."""
        return replace(self, values=values)

    def posterior(self, query: Sequence[int], evidence: Evidence) -> Floats:
        return self._evaluate(query, evidence, prune.POSTERIOR)[:-1].T

    def log_likelihood(self, evidence: Evidence) -> Floats:
        return self._evaluate((), evidence, prune.LIKELIHOOD)[-1]

    def marginals(self, evidence: Evidence) -> Floats:
        counts, _ = self.expected_counts(evidence, np.ones(1), prune.EVERYTHING)
        sums = np.add.reduceat(counts, self._slices)[self._is_state]
        with np.errstate(invalid="ignore"):
            return sums / np.add.reduceat(sums, self._firsts).repeat(self.graph.sizes)

    def expected_counts(
        self, evidence: Evidence, weights: Floats, purpose: int = prune.ANCESTORS
    ) -> tuple[Floats, Floats]:
        """Counts laid out like the values, and each row's log likelihood."""
        counts = np.zeros(len(self.values) + sum(map(len, evidence.soft.values())))
        logs = np.empty(evidence.rows)

        def attempt(plan: Plan, some: Evidence, rows: Any, algebra: int) -> Floats:
            values, totals = self._values(plan, some, algebra), np.empty(some.rows)
            amounts = np.ascontiguousarray(weights[rows])

            def work(span: Span) -> Floats:
                own = counts if span[1] - span[0] == some.rows else np.zeros(len(counts))
                backward.add_expected_counts(
                    plan.steps, plan.axes, values, some.codes, span, amounts, own, totals
                )
                return own

            for own in self._spread(work, plan, some.rows, algebra, passes=2):
                if own is not counts:
                    np.add(counts, own, out=counts)
            return totals

        for rows, some, plan in self._plans((), evidence, purpose):
            totals = attempt(plan, some, rows, SUM)
            tiny = (totals <= TRUSTED).nonzero()[0]
            totals = np.log(np.maximum(totals, TRUSTED))
            if len(tiny):
                at = np.arange(evidence.rows)[rows][tiny]
                totals[tiny] = attempt(plan, some.take(tiny), at, LOG_SUM)
            logs[rows] = totals
        return counts[: len(self.values)], logs

    def tables_in(self, flat: Any) -> list[Any]:
        """Each family's part of an array that is laid out like the values."""
        shapes = (family.table.shape for family in self.model.families)
        return [table_in(flat, *at) for at in zip(self.graph.starts.tolist(), shapes, strict=True)]

    def table_rows(self) -> Ints:
        """For each value, the place of the first in its table's row; outside a table, its own."""
        rows = np.arange(len(self.values))
        for table in self.tables_in(rows):
            table[...] = table[..., :1]
        return rows

    def most_probable(self, evidence: Evidence) -> tuple[Codes, Floats]:
        states = np.empty((len(self.graph.sizes), evidence.rows), np.int16)
        logs = np.empty(evidence.rows)
        for rows, some, plan in self._plans((), evidence, prune.EVERYTHING):
            states[:, rows], logs[rows] = self._assign(plan, some, some.rows, LOG_MAX, 0)
        return states, logs

    def sample(self, count: int, evidence: Evidence, seed: int) -> Codes | None:
        drawn = np.zeros(len(self.graph.sizes), np.bool_)
        if not evidence.columns and not evidence.soft:
            states = np.empty((len(drawn), count), np.int16)
        else:
            ((_, _, plan),) = self._plans((), evidence, prune.ANCESTORS)
            states, logs = self._assign(plan, evidence, count, LOG_SUM, seed)
            if logs[0] == -np.inf:
                return None
            drawn = self.model.ancestors([*evidence.columns, *evidence.soft])
        draw_rest(self.graph, self.values, drawn, seed, states)
        return states

    def _evaluate(self, query: Sequence[int], evidence: Evidence, purpose: int) -> Floats:
        """A line for each cell of the query, and one with the log of their total if it is due."""
        out = np.empty((math.prod([self.model.sizes[at] for at in query]) + 1, evidence.rows))
        for rows, some, plan in self._plans(query, evidence, purpose):
            part = out if some is evidence else np.empty((len(out), some.rows))
            self._forward(plan, some, SUM, part)
            totals = part[-1]
            least = totals[0] if len(totals) == 1 else totals.min()
            tiny = (totals <= TRUSTED).nonzero()[0] if least <= TRUSTED else NONE
            if purpose == prune.LIKELIHOOD:
                np.log(np.maximum(totals, TRUSTED), out=totals)
            if len(tiny):
                again = np.empty((len(out), len(tiny)))
                self._forward(plan, some.take(tiny), LOG_SUM, again)
                part[:, tiny] = again
            if part is not out:
                out[:, rows] = part
        return out

    def _forward(self, plan: Plan, evidence: Evidence, algebra: int, out: Floats) -> None:
        values = self._values(plan, evidence, algebra)

        def work(span: Span) -> None:
            forward.posteriors(plan.steps, plan.axes, values, evidence.codes, span, out)

        if values is not self.values:
            work((0, 0, 1, 0, algebra))  # the folds, before the threads start
        for _ in self._spread(work, plan, evidence.rows, algebra):
            pass

    def _assign(
        self, plan: Plan, evidence: Evidence, count: int, algebra: int, seed: int
    ) -> tuple[Codes, Floats]:
        logs, totals = self._values(plan, evidence, algebra), np.empty(evidence.rows)
        states = np.zeros((len(self.graph.sizes), count), np.int16)
        states[list(evidence.columns)] = np.maximum(evidence.codes, 0)

        def work(span: Span) -> None:
            backward.assign(plan.steps, plan.axes, logs, evidence.codes, span, seed, states, totals)

        for _ in self._spread(work, plan, evidence.rows, algebra):
            pass
        return states, totals

    def _plans(
        self, query: Sequence[int], evidence: Evidence, purpose: int
    ) -> Iterator[tuple[Any, Evidence, Plan]]:
        """Rows that share a plan: all of them, unless one for each pattern of blanks is cheaper."""
        if not evidence.rows:
            return
        asked = np.array(query, np.int64) if query else NONE
        soft = np.array(list(evidence.soft), np.int64) if evidence.soft else NONE
        columns = np.array(evidence.columns, np.int64)

        def plan_for(codes: Codes) -> Plan:
            question = prune.Question(columns, codes, soft, asked, purpose)
            return make_plan(self.graph, question, len(self.values))

        plan = plan_for(evidence.codes)
        needed = _bytes(plan, purpose)
        if evidence.rows > 1 and (plan.work > 1e5 or needed > self.max_memory):
            blanks = (evidence.codes == BLANK).astype(np.int16)
            examples, patterns = row_groups(blanks, np.full(len(blanks), 2))
            alone = plan_for(evidence.take([0]).codes)
            apart = len(examples) * (1e5 + 2000 * len(alone.steps) + 8 * alone.work)
            if needed > self.max_memory or apart + evidence.rows * (alone.work - plan.work) < 0:
                for rows in members(patterns):
                    some = evidence.take(rows)
                    yield rows, some, self._affordable(plan_for(some.codes), purpose)
                return
        yield slice(None), evidence, self._affordable(plan, purpose)

    def _affordable(self, plan: Plan, purpose: int) -> Plan:
        needed = _bytes(plan, purpose)
        if needed > self.max_memory or not len(plan.steps):
            raise TooLarge(
                f"The exact answer needs about {in_bytes(needed)} of memory, and the limit is "
                f"{in_bytes(self.max_memory)}. Raise it with max_memory= (in bytes), or ask "
                'query, probability or table for an estimate with engine="sampling".'
            )
        return plan

    def _spread(
        self, work: Callable[[Span], Any], plan: Plan, rows: int, algebra: int, passes: int = 1
    ) -> Iterator[Any]:
        """Do the work in blocks as wide as memory allows, on as many threads as pay."""
        room = int(plan.cells)
        if rows == 1:
            yield work((0, 1, 1, room, algebra))
            return
        effort = rows * passes * (plan.work / 3 + 5)
        fitting = int(self.max_memory // (8 * passes * room))
        threads = max(1, min(thread_count(effort), fitting))
        widest = min(BLOCK_BYTES // (8 * passes * room), fitting // threads)
        width = min(max(64, min(256, CACHED_CELLS // (passes * room) // 16 * 16)), widest, rows)
        width = width if width >= 4 else 1
        for start, stop in spans(rows, min(int(effort / ROUND) + 1, rows // (threads * width))):
            pieces = spans(stop - start, threads)
            jobs = [(start + a, start + b, width, room, algebra) for a, b in pieces]
            yield from threaded(work, jobs, threads)

    def _values(self, plan: Plan, evidence: Evidence, algebra: int) -> Floats:
        """The tables, then any soft evidence, then room for the folds."""
        values = self.values if algebra == SUM else self._logs
        if plan.values == len(values):
            return values
        with np.errstate(divide="ignore"):
            soft = [each if algebra == SUM else np.log(each) for each in evidence.soft.values()]
        room = np.empty(plan.values - len(values) - sum(map(len, soft)))
        return np.concatenate([values, *soft, room])

    @cached_property
    def _logs(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.values)

    @cached_property
    def _slices(self) -> Any:
        """Where each slice of each table starts: the ones, then a slice for each state."""
        tables = zip(self.graph.starts, self.model.families, self.model.sizes, strict=True)
        return np.concatenate([at + np.arange(-1, n) * (f.table.size // n) for at, f, n in tables])

    @cached_property
    def _firsts(self) -> Any:
        return np.cumsum(self.graph.sizes) - self.graph.sizes

    @cached_property
    def _is_state(self) -> Any:
        return np.delete(np.arange(len(self._slices)), self._firsts + np.arange(len(self._firsts)))


def _bytes(plan: Plan, purpose: int) -> float:
    return plan.cells * (8 if purpose < prune.ANCESTORS else 16)
