"""A walk among orderings: an iterated local search.

A step takes one variable past its neighbours in both directions, and leaves it where the graph
scored best. Variables whose families changed then take a step too. When all have settled, a kick
throws a few linked variables to random places, and what they settle into is kept unless it is
worse. Ties are broken at random, so the walk also drifts among equivalent graphs.
"""

import copy
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Flags, Floats, Ints
from bayesnets.core.compiled import any_int, internal, kernel
from bayesnets.learning.search.climbing import Climb
from bayesnets.learning.search.clock import SLICE, Clock
from bayesnets.learning.search.constraints import Constraints
from bayesnets.learning.search.families import (
    HELD,
    Neighbours,
    Ordered,
    assign,
    choose_again,
    holds,
    neighbours_of,
)
from bayesnets.learning.search.scorer import Scorer

SETTLED, UNSETTLED, KICKED = range(3)
DICE, KICKS, LAST = range(3)  # a walk's counters: its random state, kicks so far, the last mover


class Effort(NamedTuple):
    kicks: int
    width: int  # the most variables in a kick
    reach: int  # the most arcs that a step turns
    budget: float  # no kick starts once the scorer's work has passed this


class Walk(NamedTuple):
    near: Neighbours
    now: Ordered
    kept: Ordered
    status: Ints
    counters: Ints
    trial_families: Ints  # during a step, for each neighbour passed: its family, and the mover's
    trial_scores: Floats


def walk_from(
    scorer: Scorer,
    rules: Constraints,
    climb: Climb,
    near: Flags,
    effort: Effort,
    random: np.random.Generator,
    clock: Clock,
) -> Flags:
    """The best graph of a walk that starts from the climb's. Only `near` pairs may be linked."""
    size = len(near)
    order = np.lexsort((random.random(size), climb.ancestors.sum(axis=1)))
    families = np.zeros((size, HELD + 1), np.int64)
    families[:, HELD] = climb.arcs.sum(axis=1)
    families[_in_use(families)] = climb.arcs.nonzero()[1]
    start = Ordered(np.argsort(order).astype(np.float64), families, climb.scores.copy())
    lists, first = np.flatnonzero(near) % size, np.append(0, near.sum(axis=1).cumsum())
    walk = Walk(
        Neighbours(lists, first, families[0].copy(), np.empty(size + 1, np.int64), np.empty(size)),
        start,
        copy.deepcopy(start),
        np.full(size, UNSETTLED),
        np.array([random.integers(2**62), 0, 0]),
        np.empty((size, 2, HELD + 1), np.int64),
        np.empty((size, 2)),
    )
    while not _walk(scorer, rules, walk, effort, scorer.work[0] + SLICE) and clock.running():
        pass
    families = max(walk.kept, walk.now, key=lambda graph: graph.scores.sum()).families
    arcs = np.zeros_like(near)
    arcs[_in_use(families).nonzero()[0], families[_in_use(families)]] = True
    return arcs


def _in_use(families: Ints) -> Flags:
    return np.arange(HELD + 1) < families[:, HELD:]


@kernel
def _walk(scorer: Scorer, rules: Constraints, walk: Walk, effort: Effort, until: float) -> bool:
    """Whether the walk ended before the work passed `until`."""
    counters = walk.counters
    while scorer.work[0] <= until:
        scorer.work[0] += 5 * len(walk.status)
        mover = _next_mover(walk, scorer.tolerance)
        if mover >= 0:
            counters[LAST] = mover
            _step(scorer, rules, walk, mover, effort.reach)
        elif counters[KICKS] == effort.kicks or scorer.work[0] > effort.budget:
            return True
        else:
            counters[KICKS] += 1
            _kick(walk, effort.width)
    return False


@internal
def _next_mover(walk: Walk, tolerance: float) -> int:
    """The kicked go first, then the unsettled, each in turn. With none left, judge the kick."""
    now, kept, status = walk.now, walk.kept, walk.status
    mover, most, gain = -1, 1, 0.0
    for node in range(len(status)):
        gain += now.scores[node] - kept.scores[node]
        urgency = 2 * status[node] + (node > walk.counters[LAST])
        if urgency > most:
            mover, most = node, urgency
    if mover >= 0 and (
        status[mover] == KICKED or abs(gain) > tolerance or not walk.counters[KICKS]
    ):
        return mover  # otherwise the walk is back where it was kicked from, or somewhere as good
    better, worse = (now, kept) if gain > -tolerance else (kept, now)
    for node in range(len(status)):
        worse.places[node], worse.scores[node] = better.places[node], better.scores[node]
        assign(worse.families[node], better.families[node], len(status))
        status[node] = SETTLED
    return -1


@internal
def _roll(counters: Ints, sides: int) -> int:
    """A random number below `sides`, from Knuth's 64-bit linear congruential generator."""
    counters[DICE] = counters[DICE] * 6364136223846793005 + 1442695040888963407
    return ((counters[DICE] >> 33) & 0x7FFFFFFF) % sides


@internal
def _kick(walk: Walk, width: int) -> None:
    """Mark the variables on a random stroll along the arcs."""
    families, node = walk.now.families, _roll(walk.counters, len(walk.status))
    for _ in range(1 + _roll(walk.counters, width)):
        walk.status[node], here, links = KICKED, node, any_int(0)
        for other in neighbours_of(walk.near, here):
            if holds(families[here], other) or holds(families[other], here):
                links += 1
                node = other if _roll(walk.counters, links) == 0 else node


@internal
def _step(scorer: Scorer, rules: Constraints, walk: Walk, mover: int, reach: int) -> None:
    """Put the mover in its best place; or if it was kicked, just past a random one of its links."""
    places, families, scores = walk.now
    nobody, home, kicked = len(places), places[mover], walk.status[mover] == KICKED
    others = neighbours_of(walk.near, mover)
    before = _sort(others, places, home)
    best, most, ties = any_int(-1), -np.inf if kicked else 0.0, any_int(1)
    for way in range(-1, 2, 2):
        mine, my_score, their_gain = families[mover], scores[mover], 0.0
        at, turned = before - (way < 0), 0
        while 0 <= at < len(others) and turned < reach:
            other, trial = others[at], walk.trial_families[at]
            if rules.required[mover, other] or rules.required[other, mover]:
                break
            places[mover] = places[other] + way / 2
            assign(trial[0], families[other], nobody)
            assign(trial[1], mine, nobody)
            theirs, mine = trial[0], trial[1]
            linked = holds(mine, other) or holds(theirs, mover)
            their_score = choose_again(
                scorer, rules, walk.near, places, other, mover, theirs, scores[other]
            )
            my_score = choose_again(scorer, rules, walk.near, places, mover, other, mine, my_score)
            walk.trial_scores[at, 0], walk.trial_scores[at, 1] = their_score, my_score
            their_gain += their_score - scores[other]
            gain = 1.0 * linked if kicked else their_gain + my_score - scores[mover]
            if gain > most + scorer.tolerance:
                best, most, ties = at, gain, 1
            elif gain > most - scorer.tolerance:
                ties += 1
                best = at if _roll(walk.counters, ties) == 0 else best
            at, turned = at + way, turned + linked
    places[mover], walk.status[mover] = home, SETTLED
    if best >= 0:
        goal, stirs = places[others[best]], kicked or most > scorer.tolerance
        for node in range(len(places)):
            places[node] += (goal <= places[node] < home) - (home < places[node] <= goal)
        places[mover] = goal
        _adopt(walk, mover, walk.trial_families[best, 1], walk.trial_scores[best, 1], stirs)
        for at in range(min(best, before), max(best + 1, before)):
            _adopt(walk, others[at], walk.trial_families[at, 0], walk.trial_scores[at, 0], stirs)


@internal
def _sort(nodes: Ints, places: Floats, home: float) -> int:
    """Sort the nodes by place, as most still are. Gives how many come before `home`."""
    before = 0
    for at in range(len(nodes)):
        node, to = nodes[at], at
        while to and places[nodes[to - 1]] > places[node]:
            nodes[to], to = nodes[to - 1], to - 1
        nodes[to] = node
        before += places[node] < home
    return before


@internal
def _adopt(walk: Walk, child: int, family: Ints, score: float, stirs: bool) -> None:
    """Give the child this family. If that `stirs`, and is a change, all in it must settle again."""
    status = walk.status
    if stirs and score != walk.now.scores[child]:
        status[child] = max(status[child], UNSETTLED)
        for at in range(family[HELD]):
            status[family[at]] = max(status[family[at]], UNSETTLED)
    walk.now.scores[child] = score
    assign(walk.now.families[child], family, len(status))
