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
all values of their evidence, than once a row: such steps are the plan's `folds`.
"""

import heapq
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Ints
from bayesnets.core.compiled import inlined, internal, kernel
from bayesnets.inference.layout import ONE, Graph
from bayesnets.inference.order import HOPELESS, best_order
from bayesnets.inference.prune import (
    ANCESTORS,
    CONSTANT,
    FREE,
    OPTIONAL,
    Part,
    Question,
    prune,
)

LOAD, INDICATE, COMBINE = 0, 1, 2

# The columns of a step. It writes CELLS cells at OUT, over axes[BEGIN:END], the first fastest.
# COMBINE reads A and B, and sums over axes[BEGIN - 1], which has size 1 in a plain product.
# LOAD reads the values at A, moved along axes[END:B] by each row's codes.
# INDICATE writes 1 for each state that line A of the codes allows, and 0 for the others.
KIND, OUT, CELLS, A, B, BEGIN, END = range(7)
# The columns of an axis. For an observed axis of a LOAD, STRIDE_B is its line in the codes.
VARIABLE, SIZE, STRIDE_A, STRIDE_B = range(4)

FOLD_GAIN = 8  # a folded cell costs about as much as this many cells in a block of rows
FOLD_CELLS = 2**17  # a larger shared factor would be read from outside the cache
FOLD_TOTAL = 2**22


class Plan(NamedTuple):
    folds: Ints
    steps: Ints  # the last one makes the result
    axes: Ints
    shared: int  # the length of the values, once the folds have added theirs
    cells: float  # working space for one row
    work: float  # cells visited for one row


class Factor(NamedTuple):
    address: int
    cells: int  # for one row
    begin: int  # its axes are scopes[begin:end], by rank, so the observed ones come last
    end: int
    shared: bool


class Draft(NamedTuple):
    """A plan under way. Variables are known by rank: summed ones in order, the query, the rest."""

    variables: Ints
    sizes: Ints  # an optional variable counts its blank
    lines: Ints
    lifts: Ints  # 1 for an optional variable, whose axis starts at the blank
    free: int  # ranks from here on are observed
    reuse: bool
    scopes: list[tuple[int, int]]  # (rank, stride)
    axes: list[int]
    folds: list[int]
    steps: list[int]
    spare: list[tuple[int, int]]  # (address, room) of factors that are no longer needed
    used: Ints  # by the values, by one row's factors, and in work


@kernel
def make_plan(graph: Graph, question: Question, values: int) -> Plan:
    """`values` is the length of the model's values, after which any soft evidence follows."""
    rows = question.codes.shape[1]
    part = prune(graph, question)
    order, cost = best_order(graph, part, question.query, rows)
    draft, ranks = _begin(graph, part, question, order)
    draft.used[0] = values
    if cost < HOPELESS:
        factors = _first_factors(graph, part, question, draft, ranks)
        _eliminate(draft, factors, len(order), rows if draft.reuse else 0)
    cells = float(draft.used[1]) if cost < HOPELESS else cost
    folds, steps = _matrix(draft.folds, np.int64(7)), _matrix(draft.steps, np.int64(7))
    axes = _matrix(draft.axes, np.int64(4))
    return Plan(folds, steps, axes, draft.used[0], cells, max(cells, float(draft.used[2])))


@inlined
def _begin(graph: Graph, part: Part, question: Question, order: Ints) -> tuple[Draft, Ints]:
    count = len(graph.sizes)
    ranks, variables, sizes, lines, lifts = np.zeros((5, count), np.int64)
    free = len(order)
    for rank in range(free):
        variables[rank] = order[rank]
    for at in range(len(question.query) - 1, -1, -1):  # the last is the result's fastest axis
        if part.roles[question.query[at]] == FREE:
            variables[free] = question.query[at]
            free += 1
    ranked = free
    for variable in range(count):
        if part.roles[variable] > FREE:
            variables[ranked] = variable
            ranked += 1
    for rank in range(ranked):
        variable = variables[rank]
        ranks[variable], lines[rank] = rank, part.lines[variable]
        lifts[rank] = part.roles[variable] == OPTIONAL
        sizes[rank] = graph.sizes[variable] + lifts[rank]
    reuse = question.purpose < ANCESTORS  # a pass back needs every factor
    axes, folds, steps = [0][:0], [0][:0], [0][:0]
    used = np.zeros(3, np.int64)
    draft = Draft(
        variables, sizes, lines, lifts, free, reuse, [(0, 0)], axes, folds, steps, [(0, 0)], used
    )
    return draft, ranks


@inlined
def _first_factors(
    graph: Graph, part: Part, question: Question, draft: Draft, ranks: Ints
) -> list[Factor]:
    """The tables, an indicator for each free variable that some rows know, and soft evidence."""
    factors = [_factor(draft, np.int64(ONE), len(draft.scopes), np.bool_(True))]
    for variable in range(len(graph.sizes)):
        if not part.needed[variable]:
            continue
        begin, stride, rank = len(draft.scopes), 1, ranks[variable]
        for arc in range(graph.bounds[variable + 1] - 1, graph.bounds[variable] - 1, -1):
            parent = graph.parents[arc]
            if part.roles[parent] != CONSTANT:
                _insert(draft.scopes, begin, ranks[parent], stride)
            stride *= graph.sizes[parent]
        address = graph.starts[variable]
        if part.roles[variable] != CONSTANT:
            _insert(draft.scopes, begin, rank, stride)
            address -= draft.lifts[rank] * stride
        factors.append(_factor(draft, address, begin, np.bool_(True)))
        if part.roles[variable] == FREE and part.lines[variable] >= 0:
            size, begin = graph.sizes[variable], len(draft.scopes)
            draft.scopes.append((rank, 1))
            factors.append(_factor(draft, _allocate(draft, size), begin, np.bool_(False)))
            draft.steps.extend((INDICATE, factors[-1].address, size, part.lines[variable], 0, 0, 0))
    for variable in question.soft:
        begin = len(draft.scopes)
        if part.roles[variable] != CONSTANT:
            draft.scopes.append((ranks[variable], 1))
        factors.append(_factor(draft, draft.used[0], begin, np.bool_(True)))
        draft.used[0] += graph.sizes[variable]
    return factors


@inlined
def _eliminate(draft: Draft, factors: list[Factor], summed: int, rows: int) -> None:
    heap, queued, folded = [(summed + 1, 0, 0)], 0, draft.used[0] + FOLD_TOTAL
    while True:
        while queued < len(factors):
            factor = factors[queued]
            first = draft.scopes[factor.begin][0] if factor.end > factor.begin else summed
            heapq.heappush(heap, (min(first, summed), factor.cells, queued))
            queued += 1
        bucket, _, one = heapq.heappop(heap)
        if bucket == summed and len(heap) == 1:
            _per_row(draft, factors[one])
            return
        other = heapq.heappop(heap)[2] if heap[0][0] == bucket else 0  # alone: multiply by one
        sums = bucket < summed and heap[0][0] != bucket
        worth = rows if draft.used[0] < folded else 0
        factors.append(_combine(draft, factors[one], factors[other], sums, worth))


@inlined
def _combine(draft: Draft, a: Factor, b: Factor, sums: bool, rows: int) -> Factor:
    fold = a.shared and b.shared and rows >= FOLD_GAIN and _worth_folding(draft, a, b, rows)
    if not fold:
        a, b = _per_row(draft, a), _per_row(draft, b)
    if not sums:
        draft.axes.extend((0, 1, 0, 0))
    first, begin = len(draft.axes) // 4 - (not sums), len(draft.scopes)
    at_a, at_b, cells, terms = a.begin, b.begin, 1, 1
    while at_a < a.end or at_b < b.end:
        rank, stride_a, stride_b, at_a, at_b = _next_axis(draft, at_a, a.end, at_b, b.end)
        if len(draft.axes) // 4 == first:
            terms = draft.sizes[rank]
        else:
            draft.scopes.append((rank, cells))
            cells = _times(cells, draft.sizes[rank])
        draft.axes.extend((draft.variables[rank], draft.sizes[rank], stride_a, stride_b))
    if fold:
        address, into = draft.used[0], draft.folds
        draft.used[0] += cells
    else:
        address, into = _allocate(draft, cells), draft.steps
        draft.used[2] += _times(cells, terms)
        if draft.reuse:
            draft.spare.append((a.address, _room(a.cells)))
            draft.spare.append((b.address, _room(b.cells)))
    into.extend((COMBINE, address, cells, a.address, b.address, first + 1, len(draft.axes) // 4))
    return _factor(draft, address, begin, fold)


@inlined
def _worth_folding(draft: Draft, a: Factor, b: Factor, rows: int) -> bool:
    at_a, at_b, cells, cases = a.begin, b.begin, 1, 1
    while at_a < a.end or at_b < b.end:
        rank, _, _, at_a, at_b = _next_axis(draft, at_a, a.end, at_b, b.end)
        cells = _times(cells, draft.sizes[rank])
        cases = _times(cases, draft.sizes[rank] if rank >= draft.free else 1)
    return cases * FOLD_GAIN <= rows and cells <= FOLD_CELLS


@internal
def _next_axis(
    draft: Draft, at_a: int, end_a: int, at_b: int, end_b: int
) -> tuple[int, int, int, int, int]:
    """One step of merging two scopes: the axis's rank and strides, and where each scope goes on."""
    past = (len(draft.sizes), 0)
    rank_a, stride_a = draft.scopes[at_a] if at_a < end_a else past
    rank_b, stride_b = draft.scopes[at_b] if at_b < end_b else past
    in_a, in_b = rank_a <= rank_b, rank_b <= rank_a
    return min(rank_a, rank_b), stride_a * in_a, stride_b * in_b, at_a + in_a, at_b + in_b


@internal
def _per_row(draft: Draft, factor: Factor) -> Factor:
    """The factor itself, or if it is shared a copy for each row, taken at that row's evidence."""
    if not factor.shared:
        return factor
    first, begin, source, cells = len(draft.axes) // 4, len(draft.scopes), factor.address, 1
    for at in range(factor.begin, factor.end):
        rank, stride = draft.scopes[at]
        line = draft.lines[rank] if rank >= draft.free else 0
        draft.axes.extend((draft.variables[rank], draft.sizes[rank], stride, line))
        source += draft.lifts[rank] * stride
        if rank < draft.free:
            draft.scopes.append((rank, cells))
            cells *= draft.sizes[rank]
    address, end = _allocate(draft, cells), first + len(draft.scopes) - begin
    draft.steps.extend((LOAD, address, cells, source, len(draft.axes) // 4, first, end))
    draft.used[2] += 2 * cells
    return Factor(address, cells, begin, len(draft.scopes), False)


@internal
def _factor(draft: Draft, address: int, begin: int, shared: bool) -> Factor:
    """A factor over the scope that was added last."""
    cells = 1
    for at in range(begin, len(draft.scopes)):
        if draft.scopes[at][0] < draft.free:
            cells = _times(cells, draft.sizes[draft.scopes[at][0]])
    return Factor(address, cells, begin, len(draft.scopes), shared)


@internal
def _insert(scopes: list[tuple[int, int]], begin: int, rank: int, stride: int) -> None:
    at = len(scopes)
    scopes.append((rank, stride))
    while at > begin and scopes[at - 1][0] > rank:
        scopes[at], scopes[at - 1] = scopes[at - 1], scopes[at]
        at -= 1


@internal
def _allocate(draft: Draft, cells: int) -> int:
    """Room for one row's factor; recently freed room, if some fits, is still in the cache."""
    room, spare = _room(cells) if draft.reuse else cells, draft.spare
    for at in range(len(spare) - 1, max(0, len(spare) - 64), -1):
        if spare[at][1] == room:
            spare[at], spare[-1] = spare[-1], spare[at]
            return spare.pop()[0]
    draft.used[1] += room
    return draft.used[1] - room


@internal
def _room(cells: int) -> int:
    """Small factors round up to a power of two, so that more of them can take turns."""
    room = 1
    while room < cells:
        room *= 2
    return room if room <= 4096 else cells


@internal
def _times(cells: int, size: int) -> int:
    """A product that stops growing, far past any memory, before it could overflow."""
    return min(cells * size, 2**44)


@internal
def _matrix(numbers: list[int], width: int) -> Ints:
    matrix = np.empty((len(numbers) // width, width), np.int64)
    for at, number in enumerate(numbers):
        matrix[at // width, at % width] = number
    return matrix
