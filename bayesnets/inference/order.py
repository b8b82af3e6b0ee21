"""The order in which to sum variables out, which decides how large the factors grow.

Two free variables are neighbours if they share a table. Summing one out makes all its neighbours
neighbours, and costs a cell for each joint state of them and it. The greedy rule takes next the
variable that adds the fewest and lightest new edges (weighted min-fill). Where running the plan
would take far longer than finding it, other rules and seeded noise get a try too.
"""

import heapq
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Ints
from bayesnets.core.compiled import inlined, internal
from bayesnets.inference.chance import uniform
from bayesnets.inference.layout import Graph
from bayesnets.inference.prune import FREE, Part

MOST_NEIGHBOURS = 40  # with more, a factor has over 2^40 cells
HOPELESS = 2.0**MOST_NEIGHBOURS
MOST_ATTEMPTS = 48
WEIGHTED_FILL, FILL, WEIGHT = 0, 1, 2


class Neighbours(NamedTuple):
    """A linked list for each variable, and a set for asking whether two are joined."""

    heads: Ints
    degrees: Ints  # -1 once summed out
    links: list[tuple[int, int]]  # (neighbour, next link)
    edges: set[int]


@internal
def best_order(graph: Graph, part: Part, query: Ints, rows: int) -> tuple[Ints, float]:
    """The free variables other than the query, in order, and the cells that this order costs."""
    best, least, spent = np.empty(0, np.int64), np.inf, 0.0
    for attempt in range(MOST_ATTEMPTS):
        order, cells, effort = _greedy_order(graph, part, query, attempt)
        if cells < least:
            best, least = order, cells
        spent += effort
        if 6 * spent > least * (2 + rows / 8) or least >= HOPELESS:
            break
    return best, least


@internal
def _greedy_order(graph: Graph, part: Part, query: Ints, attempt: int) -> tuple[Ints, float, float]:
    count = len(graph.sizes)
    heads, degrees, waiting, stale, near, order = np.zeros((6, count + 1), np.int64)
    scores = np.zeros(count)
    joined = Neighbours(heads, degrees, [(0, 0)], {np.int64(-1)})
    _join_families(graph, part, joined, near)
    for variable in range(count):
        waiting[variable] = part.roles[variable] == FREE
    for variable in query:
        waiting[variable] = 0
    pending = 0
    for variable in range(count):
        if waiting[variable]:
            stale[pending], waiting[variable] = variable, 2  # 2: waiting, and to be scored again
            pending += 1

    heap, done, cells, effort = [(np.inf, 0)], 0, 0.0, 0.0
    while True:
        for at in range(pending):
            variable = stale[at]
            scores[variable] = _score(graph.sizes, joined, variable, near, attempt)
            heapq.heappush(heap, (scores[variable], variable))
            effort += 100 + 5 * min(degrees[variable], MOST_NEIGHBOURS) ** 2  # nanoseconds
            waiting[variable] = 1
        pending = 0
        score, variable = heapq.heappop(heap)
        if score == np.inf:
            break
        if not waiting[variable] or score != scores[variable]:
            continue
        degree, weight = _list_neighbours(joined, variable, near), float(graph.sizes[variable])
        order[done], waiting[variable], degrees[variable] = variable, 0, -1
        done += 1
        for at in range(degree):
            degrees[near[at]] -= 1
            weight *= graph.sizes[near[at]]
            pending = _mark_stale(waiting, stale, pending, near[at])
            for before in range(at):
                if _join(joined, near[at], near[before]):
                    pending = _mark_common(joined, near[at], near[before], waiting, stale, pending)
        cells += weight
    for variable in range(count):
        if waiting[variable]:
            cells = max(cells, HOPELESS)
    return order[:done], cells, effort + 1000


@inlined
def _join_families(graph: Graph, part: Part, joined: Neighbours, members: Ints) -> None:
    for variable in range(len(graph.sizes)):
        found, last = 0, graph.bounds[variable + 1]
        for arc in range(graph.bounds[variable], last + 1):
            member = graph.parents[arc] if arc < last else variable
            if part.needed[variable] and part.roles[member] == FREE:
                for before in range(found):
                    _join(joined, member, members[before])
                members[found] = member
                found += 1


@inlined
def _score(sizes: Ints, joined: Neighbours, variable: int, near: Ints, attempt: int) -> float:
    if joined.degrees[variable] > MOST_NEIGHBOURS:
        return np.inf
    rule, fill, weight = attempt % 3, 0.0, float(sizes[variable])
    for at in range(_list_neighbours(joined, variable, near)):
        weight *= sizes[near[at]]
        for before in range(at):
            if _edge(near[at], near[before]) not in joined.edges:
                fill += sizes[near[at]] * sizes[near[before]] if rule == WEIGHTED_FILL else 1
    if fill and rule == WEIGHT:
        fill = weight
    if attempt >= 3:
        fill *= 1 + uniform(attempt, variable, joined.degrees[variable])
    return fill + weight / (weight + 1e6)  # the lighter wins a tie


@inlined
def _edge(one: int, other: int) -> int:
    """A pair as one number, whose low bits, which a set hashes by, depend on both."""
    return min(one, other) * 2_654_435_761 + max(one, other)


@internal
def _join(joined: Neighbours, one: int, other: int) -> bool:
    """Make two variables neighbours, and say whether that is new."""
    edge = _edge(one, other)
    if edge in joined.edges:
        return False
    joined.edges.add(edge)
    for here, there in ((one, other), (other, one)):
        joined.links.append((there, joined.heads[here]))
        joined.heads[here] = len(joined.links) - 1
        joined.degrees[here] += 1
    return True


@internal
def _list_neighbours(joined: Neighbours, variable: int, near: Ints) -> int:
    found, link = 0, joined.heads[variable]
    while link:
        other, link = joined.links[link]
        near[found] = other
        found += joined.degrees[other] >= 0
    return found


@inlined
def _mark_stale(waiting: Ints, stale: Ints, pending: int, variable: int) -> int:
    if waiting[variable] == 1:
        stale[pending], waiting[variable] = variable, 2
        pending += 1
    return pending


@inlined
def _mark_common(
    joined: Neighbours, one: int, other: int, waiting: Ints, stale: Ints, pending: int
) -> int:
    """A new edge is one less to add for the common neighbours of its ends."""
    if joined.degrees[one] > joined.degrees[other]:
        one, other = other, one
    link = joined.heads[one]
    while link:
        third, link = joined.links[link]
        if waiting[third] == 1 and _edge(third, other) in joined.edges:
            pending = _mark_stale(waiting, stale, pending, third)
    return pending
