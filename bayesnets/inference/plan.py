"""A question becomes a list of steps, whose cost is known before any of them runs.

Each step makes one factor. For P(A, c) in A -> B -> C the steps are:

    LOAD     f(B)    = P(c | B)          each row's c is an offset into the table
    LOAD     g(B, A) = P(B | A)
    COMBINE  h(A)    = sum over B of f(B) g(B, A)
    LOAD     k(A)    = P(A)
    COMBINE  result  = h(A) k(A)

A factor waits in the bucket of the first of its variables to be summed out. The two smallest in
the first bucket are multiplied, and the last such product also sums the variable out.

A factor is *shared* if one copy serves all rows, with an axis for each observed variable that it
depends on. Tables are shared. With many rows it is cheaper to combine two shared factors once, for
all values of their evidence, than once a row: such a step is a FOLD.
"""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Ints, Records
from bayesnets.core.compiled import any_int, inlined, internal, kernel
from bayesnets.inference.heap import ENTRY, pop, push
from bayesnets.inference.layout import ONE, Graph
from bayesnets.inference.order import HOPELESS, choose_order
from bayesnets.inference.prune import (
    ANCESTORS,
    CONSTANT,
    FREE,
    OPTIONAL,
    PART,
    POSTERIOR,
    Question,
    drop_constant_factors,
    prune,
)

LOAD, INDICATE, COMBINE, FOLD = 0, 1, 2, 3
FOLD_GAIN = 8  # a folded cell costs about as much as this many cells in a block of rows
FOLD_CELLS = 2**17  # a larger shared factor would be read from outside the cache
FOLD_TOTAL = 2**22


def _record(fields: str) -> np.dtype:
    return np.dtype([(name, np.int64) for name in fields.split()])


# A step writes `cells` cells at `out`, over axes[begin:end], the first of them fastest.
# COMBINE multiplies the factors at a and b, and sums over axes[begin - 1], which may have size 1.
# FOLD does the same among the values, once for all rows.
# LOAD reads the values at a, moved along axes[end:b] by each row's codes.
# INDICATE writes 1 for each state that line a of the codes allows, and 0 for the others.
STEP = _record("kind out cells a b begin end")
AXIS = _record("variable size a b")  # strides in the two inputs; in a LOAD, b is the codes' line
# A factor has `cells` for one row. Its axes are scopes[begin:end] by rank, the observed ones last.
FACTOR = _record("address cells begin end shared next")
SCOPE = _record("rank stride")
RANK = _record("variable size line lift")  # an optional variable's axis starts at its blank: lift 1
TALLY = _record("steps axes factors scopes summed free values cells work rows")


class Plan(NamedTuple):
    steps: Records  # the last one makes the result
    axes: Records
    values: int  # their length, with soft evidence and the folds' factors
    cells: float  # working space for one row
    work: float  # cells visited for one row


class Draft(NamedTuple):
    """A plan under way. Factors are known by their position, and variables by their rank."""

    steps: Records
    axes: Records
    factors: Records
    scopes: Records
    ranks: Records
    heap: Records
    spare: Ints  # by power of two, a list of factors whose room is free again
    tally: Records  # one record: how much of each is in use. No `rows`: fold and reuse nothing


@kernel
def make_plan(graph: Graph, question: Question, values: int) -> Plan:
    """`values` is the length of the model's values, after which any soft evidence follows."""
    count, rows = len(graph.sizes), question.codes.shape[1]
    parts, forward_only = np.empty(count, PART), question.purpose < ANCESTORS
    prune(graph, question, parts)
    if question.purpose == POSTERIOR:
        drop_constant_factors(graph, parts)
    cost = choose_order(graph, parts, (2 + rows / 8) * (1 if forward_only else 4))
    # A factor has too many cells to hold, or to fold, before it has more axes than this.
    widest = int(np.log2(cost + 2)) + len(question.query) + 20
    most = 4 * (count + len(question.columns) + len(question.soft) + 1) + 2 * count
    room = (most * widest + 4 * len(graph.parents)) * (cost < HOPELESS)
    draft = Draft(
        np.empty(most, STEP),
        np.empty(room, AXIS),
        np.empty(2 * most, FACTOR),
        np.empty(room, SCOPE),
        np.empty(count, RANK),
        np.empty(most, ENTRY),
        np.empty(64, np.int64),
        np.empty(1, TALLY),
    )
    used = draft.tally[0]
    if cost >= HOPELESS:
        return Plan(draft.steps[:0], draft.axes, values, cost, cost)
    _rank(graph, question, parts, draft)
    used.values, used.rows = values, rows if forward_only else 0
    _first_factors(graph, question, parts, draft)
    _eliminate(draft)
    return Plan(
        draft.steps[: used.steps], draft.axes, used.values, used.cells + 0.0, used.work + 0.0
    )


@internal
def _rank(graph: Graph, question: Question, parts: Records, draft: Draft) -> None:
    used, ranked = draft.tally[0], 0
    used.steps = used.axes = used.factors = used.scopes = used.cells = used.work = 0
    draft.heap[0].item = 0
    for power in range(len(draft.spare)):
        draft.spare[power] = 0
    for variable in range(len(parts)):
        ranked += parts[variable].rank >= 0
    used.summed = ranked
    for at in range(len(question.query) - 1, -1, -1):  # the last is the result's fastest axis
        if parts[question.query[at]].role == FREE:
            parts[question.query[at]].rank = ranked
            ranked += 1
    used.free = ranked
    for variable in range(len(parts)):
        part = parts[variable]
        if part.role > FREE:
            part.rank = ranked
            ranked += 1
        if part.role != CONSTANT:
            rank = draft.ranks[part.rank]
            rank.variable, rank.line, rank.lift = variable, part.line, part.role == OPTIONAL
            rank.size = graph.sizes[variable] + rank.lift


@internal
def _first_factors(graph: Graph, question: Question, parts: Records, draft: Draft) -> None:
    """A 1, the tables, an indicator for each free variable that rows know, and soft evidence."""
    used = draft.tally[0]
    _queue(draft, _factor(draft, any_int(ONE), used.scopes))
    for variable in range(len(parts)):
        part = parts[variable]
        if not part.needed:
            continue
        begin, stride, address = used.scopes, any_int(1), graph.starts[variable]
        for arc in range(graph.bounds[variable + 1] - 1, graph.bounds[variable] - 1, -1):
            if parts[graph.parents[arc]].role != CONSTANT:
                _add_axis(draft, begin, parts[graph.parents[arc]].rank, stride)
            stride *= graph.sizes[graph.parents[arc]]
        if part.role != CONSTANT:
            _add_axis(draft, begin, part.rank, stride)
        _queue(draft, _factor(draft, address - stride * (part.role == OPTIONAL), begin))
        if part.role == FREE and part.line >= 0:
            _add_axis(draft, used.scopes, part.rank, any_int(1))
            indicator = _factor(draft, address, used.scopes - 1)
            _step(draft, any_int(INDICATE), indicator).a = part.line
            _queue(draft, indicator)
    for variable in question.soft:
        begin = used.scopes
        if parts[variable].role != CONSTANT:
            _add_axis(draft, begin, parts[variable].rank, any_int(1))
        _queue(draft, _factor(draft, used.values, begin))
        used.values += graph.sizes[variable]


@internal
def _eliminate(draft: Draft) -> None:
    used, heap, ceiling = draft.tally[0], draft.heap, draft.tally[0].values + FOLD_TOTAL
    while True:
        bucket, one = heap[1].key // 2**32, pop(heap)
        if bucket == used.summed and not heap[0].item:
            _per_row(draft, one)
            return
        other = pop(heap) if heap[1].key // 2**32 == bucket else 0  # alone: multiply by the 1
        sums = bucket < used.summed and heap[1].key // 2**32 != bucket
        fold = used.values < ceiling and _worth_folding(draft, one, other)
        if not fold:
            one, other = _per_row(draft, one), _per_row(draft, other)
        _queue(draft, _combine(draft, one, other, sums, FOLD if fold else COMBINE))


@internal
def _combine(draft: Draft, one: int, other: int, sums: bool, kind: int) -> int:
    used, a, b = draft.tally[0], draft.factors[one], draft.factors[other]
    first, begin, at_a, at_b, cells = used.axes, used.scopes, a.begin, b.begin, any_int(1)
    draft.axes[first].size = 1
    used.axes += not sums
    while at_a < a.end or at_b < b.end:
        axis = draft.axes[used.axes]
        rank, axis.a, axis.b, at_a, at_b = _next_axis(draft, at_a, a.end, at_b, b.end)
        axis.variable, axis.size = draft.ranks[rank].variable, draft.ranks[rank].size
        if used.axes > first:
            _add_axis(draft, begin, rank, cells)
            cells = _times(cells, axis.size)
        used.axes += 1
    made = _factor(draft, used.values, begin)
    step = _step(draft, kind, made)
    step.a, step.b, step.cells, step.begin, step.end = (
        a.address,
        b.address,
        cells,
        first + 1,
        used.axes,
    )
    if kind == FOLD:
        used.values += cells
    else:
        used.work += _times(cells, draft.axes[first].size)
        for done in (one, other):
            power = _power(draft.factors[done].cells)
            draft.factors[done].next, draft.spare[power] = draft.spare[power], done
    return made


@internal
def _worth_folding(draft: Draft, one: int, other: int) -> bool:
    used, a, b = draft.tally[0], draft.factors[one], draft.factors[other]
    if not (a.shared & b.shared) or used.rows < FOLD_GAIN:
        return False
    at_a, at_b, cells, cases = a.begin, b.begin, 1, 1
    while at_a < a.end or at_b < b.end:
        rank, _, _, at_a, at_b = _next_axis(draft, at_a, a.end, at_b, b.end)
        cells = _times(cells, draft.ranks[rank].size)
        cases = _times(cases, draft.ranks[rank].size if rank >= used.free else 1)
    return (cases * FOLD_GAIN <= used.rows) & (cells <= FOLD_CELLS)


@internal
def _next_axis(
    draft: Draft, at_a: int, end_a: int, at_b: int, end_b: int
) -> tuple[int, int, int, int, int]:
    """One step of merging two scopes: the axis's rank and strides, and where each scope goes on."""
    a, b = draft.scopes[at_a], draft.scopes[at_b]
    in_a = (at_a < end_a) & ((at_b == end_b) | (a.rank <= b.rank))
    in_b = (at_b < end_b) & ((at_a == end_a) | (b.rank <= a.rank))
    return a.rank if in_a else b.rank, a.stride * in_a, b.stride * in_b, at_a + in_a, at_b + in_b


@internal
def _per_row(draft: Draft, source: int) -> int:
    """The factor itself, or if it is shared a copy for each row, taken at that row's evidence."""
    used, factor = draft.tally[0], draft.factors[source]
    if not factor.shared:
        return source
    first, begin, address, cells = used.axes, used.scopes, factor.address, any_int(1)
    for at in range(factor.begin, factor.end):
        scope, axis = draft.scopes[at], draft.axes[used.axes]
        rank = draft.ranks[scope.rank]
        axis.variable, axis.size, axis.a, axis.b = rank.variable, rank.size, scope.stride, rank.line
        used.axes += 1
        address += rank.lift * scope.stride
        if scope.rank < used.free:
            _add_axis(draft, begin, scope.rank, cells)
            cells *= rank.size
    made = _factor(draft, address, begin)
    step = _step(draft, any_int(LOAD), made)
    step.a, step.b, step.begin, step.end = address, used.axes, first, first + used.scopes - begin
    used.work += 2 * cells
    return made


@internal
def _step(draft: Draft, kind: int, made: int) -> Records:
    """A new step. Unless it folds, its factor gets room in each row: if it can, room just freed."""
    used, factor = draft.tally[0], draft.factors[made]
    if kind != FOLD:
        power, factor.shared = _power(factor.cells), False
        if used.rows and draft.spare[power]:
            freed = draft.factors[draft.spare[power]]
            factor.address, draft.spare[power] = freed.address, freed.next
        else:
            factor.address = used.cells
            used.cells += 1 << power if used.rows else factor.cells
    step = draft.steps[used.steps]
    step.kind, step.out, step.cells = kind, factor.address, factor.cells
    used.steps += 1
    return step


@internal
def _factor(draft: Draft, address: int, begin: int) -> int:
    """A new shared factor, over the axes added since `begin`."""
    used = draft.tally[0]
    factor = draft.factors[used.factors]
    factor.address, factor.begin, factor.end = address, begin, used.scopes
    factor.cells = factor.shared = 1
    for at in range(begin, used.scopes):
        if draft.scopes[at].rank < used.free:
            factor.cells = _times(factor.cells, draft.ranks[draft.scopes[at].rank].size)
    used.factors += 1
    return used.factors - 1


@internal
def _queue(draft: Draft, made: int) -> None:
    factor, bucket = draft.factors[made], draft.tally[0].summed
    if factor.end > factor.begin:
        bucket = min(bucket, draft.scopes[factor.begin].rank)
    push(draft.heap, bucket * 2.0**32 + min(factor.cells, 2**32 - 1), made)


@internal
def _add_axis(draft: Draft, begin: int, rank: int, stride: int) -> None:
    """Insert it, by rank, in the scope that starts at `begin`."""
    at = draft.tally[0].scopes
    draft.tally[0].scopes += 1
    while at > begin and draft.scopes[at - 1].rank > rank:
        draft.scopes[at] = draft.scopes[at - 1]
        at -= 1
    draft.scopes[at].rank, draft.scopes[at].stride = rank, stride


@internal
def _power(cells: int) -> int:
    power = 0
    while 1 << power < cells:
        power += 1
    return power


@inlined
def _times(cells: int, size: int) -> int:
    """A product that stops growing, far past any memory, before it could overflow."""
    return min(cells * size, 2**44)
