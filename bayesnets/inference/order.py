"""The order in which to sum variables out, which decides how large the factors grow.

Two free variables are neighbours if they share a table. Summing one out makes all its neighbours
neighbours, and costs a cell for each joint state of them and it. The greedy rule takes next the
variable that adds the fewest and lightest new edges (weighted min-fill). Where running the plan
would take far longer than finding it, other rules and seeded noise get a try too.
"""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Ints, Records
from bayesnets.core.compiled import any_int, inlined, internal
from bayesnets.inference.chance import uniform
from bayesnets.inference.heap import ENTRY, pop, push
from bayesnets.inference.layout import Graph
from bayesnets.inference.prune import FREE

MOST_NEIGHBOURS = 40  # with more, a factor has over 2^40 cells
HOPELESS = 2.0**MOST_NEIGHBOURS
MOST_ATTEMPTS = 48
WEIGHTED_FILL, FILL, WEIGHT = 0, 1, 2

NODE = np.dtype(
    [
        ("size", np.int64),
        ("degree", np.int64),  # -1 once it is summed out
        ("head", np.int64),  # its first link, or 0
        ("score", np.float64),  # -1 unless it waits to be summed out
        ("rank", np.int64),
        ("stale", np.int64),  # 0 if its score holds; else 1 + the next stale node's mark
    ]
)
LINK = np.dtype([("to", np.int64), ("next", np.int64)])


class Work(NamedTuple):
    """The moral graph, as a list of links for each node and as a hash table of pairs."""

    nodes: Records
    links: Records  # links[0].next counts those in use
    pairs: Ints
    heap: Records
    near: Ints


@inlined
def choose_order(graph: Graph, parts: Records, pace: float) -> float:
    """Rank the variables to sum out, and return the cells that this order costs.

    Running the plan will take about `pace` nanoseconds for each cell.
    """
    count, slots, attempt, least, spent = len(parts), 64, any_int(0), np.inf, 0.0
    while slots < 4 * len(graph.parents):
        slots *= 2
    while attempt < MOST_ATTEMPTS and 6 * spent < least * pace:
        work = Work(
            np.empty(count, NODE),
            np.empty(slots + 3, LINK),
            np.empty(slots, np.int64),
            np.empty(4 * slots + 2 * count + 1, ENTRY),
            np.empty(count, np.int64),
        )
        cells, effort = _greedy(graph, parts, work, attempt)
        if cells < 0:  # out of room
            slots *= 4
            continue
        if cells < least:
            least = cells
            for variable in range(count):
                parts[variable].rank = work.nodes[variable].rank
        attempt, spent = attempt + 1, spent + (effort if least < HOPELESS else np.inf)
    return least


@internal
def _greedy(graph: Graph, parts: Records, work: Work, attempt: int) -> tuple[float, float]:
    """One order's cost in cells, or -1 if `work` is too small, and nanoseconds spent on it."""
    nodes, heap, near = work.nodes, work.heap, work.near
    waiting, stale = _moralise(graph, parts, work)
    done, cells, effort = 0, 0.0, 1000.0
    while work.links[0].next < len(work.pairs):
        while stale:
            variable = stale - 1
            stale, nodes[variable].stale = nodes[variable].stale - 1, 0
            if heap[0].item + 1 == len(heap):
                return -1.0, effort
            nodes[variable].score = _score(work, variable, attempt)
            push(heap, nodes[variable].score, variable)
            effort += 40 + 2 * min(nodes[variable].degree, MOST_NEIGHBOURS) ** 2
        if done == waiting:
            return cells, effort
        score, variable = heap[1].key, pop(heap)
        if score != nodes[variable].score:
            continue
        if score == np.inf:
            return max(cells, HOPELESS), effort
        degree, weight = _list_neighbours(work, variable), float(nodes[variable].size)
        nodes[variable].rank, nodes[variable].degree, nodes[variable].score = done, -1, -1.0
        for at in range(degree):
            nodes[near[at]].degree -= 1
            weight *= nodes[near[at]].size
            stale = _mark_stale(nodes, near[at], stale)
            for before in range(at):
                if _join(work, near[at], near[before]):
                    stale = _mark_common(work, near[at], near[before], stale)
        done, cells = done + 1, cells + weight
    return -1.0, effort


@internal
def _moralise(graph: Graph, parts: Records, work: Work) -> tuple[int, int]:
    """Join each table's free variables. Returns how many wait, and the first stale one's mark."""
    nodes, waiting, stale = work.nodes, 0, 0
    work.links[0].next = work.heap[0].item = 0
    for slot in range(len(work.pairs)):
        work.pairs[slot] = 0
    for variable in range(len(nodes)):
        node = nodes[variable]
        node.size, node.rank, node.score = graph.sizes[variable], -1, -1.0
        node.degree = node.head = node.stale = 0
        if parts[variable].role == FREE and not parts[variable].asked:
            node.score, node.stale = 0.0, stale + 1
            waiting, stale = waiting + 1, variable + 1
    for variable in range(len(nodes)):
        found, last = 0, graph.bounds[variable + 1]
        for arc in range(graph.bounds[variable], last + 1):
            member = graph.parents[arc] if arc < last else variable
            if parts[variable].needed and parts[member].role == FREE:
                for before in range(found):
                    _join(work, member, work.near[before])
                work.near[found] = member
                found += 1
    return waiting, stale


@internal
def _score(work: Work, variable: int, attempt: int) -> float:
    nodes, near = work.nodes, work.near
    if nodes[variable].degree > MOST_NEIGHBOURS:
        return np.inf
    rule, fill, weight = attempt % 3, 0.0, float(nodes[variable].size)
    for at in range(_list_neighbours(work, variable)):
        size = nodes[near[at]].size
        weight *= size
        for before in range(at):
            if not work.pairs[_slot(work.pairs, near[at], near[before])[0]]:
                fill += size * nodes[near[before]].size if rule == WEIGHTED_FILL else 1
    if fill and rule == WEIGHT:
        fill = weight
    if attempt >= 3:
        fill *= 1 + uniform(attempt, variable, nodes[variable].degree)
    return fill + weight / (weight + 1e6)  # the lighter wins a tie


@internal
def _slot(pairs: Ints, one: int, other: int) -> tuple[int, int]:
    """Where the pair is in the hash table, or the empty slot where it would go; and its key."""
    key = (min(one, other) << 32) + max(one, other)
    slot = (key * 0x2545F4914F6CDD1D >> 34) & (len(pairs) - 1)
    while pairs[slot] != 0 and pairs[slot] != key:
        slot = (slot + 1) & (len(pairs) - 1)
    return slot, key


@internal
def _join(work: Work, one: int, other: int) -> bool:
    """Make two nodes neighbours, unless the hash table is half full; say whether that is new."""
    slot, key = _slot(work.pairs, one, other)
    if work.pairs[slot] or work.links[0].next >= len(work.pairs):
        return False
    work.pairs[slot] = key
    for here, there in ((one, other), (other, one)):
        work.links[0].next += 1
        link, node = work.links[work.links[0].next], work.nodes[here]
        link.to, link.next = there, node.head
        node.head, node.degree = work.links[0].next, node.degree + 1
    return True


@internal
def _list_neighbours(work: Work, variable: int) -> int:
    found, link = 0, work.nodes[variable].head
    while link:
        work.near[found] = work.links[link].to
        found += work.nodes[work.links[link].to].degree >= 0
        link = work.links[link].next
    return found


@internal
def _mark_stale(nodes: Records, variable: int, stale: int) -> int:
    """Stale nodes form a list of marks, a mark being a node's number plus one."""
    if nodes[variable].score < 0 or nodes[variable].stale:
        return stale
    nodes[variable].stale = stale + 1
    return variable + 1


@internal
def _mark_common(work: Work, one: int, other: int, stale: int) -> int:
    """A new edge is one less to add for the common neighbours of its ends."""
    if work.nodes[one].degree > work.nodes[other].degree:
        one, other = other, one
    link = work.nodes[one].head
    while link:
        third, link = work.links[link].to, work.links[link].next
        if work.pairs[_slot(work.pairs, third, other)[0]]:
            stale = _mark_stale(work.nodes, third, stale)
    return stale
