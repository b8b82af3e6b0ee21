"""Search over orderings of the variables, in which each takes its parents from those before it.

Hill climbing gets stuck where an early arc points the wrong way and later arcs make up for it.
Moving a variable to another place in an ordering turns many arcs at once, lets each variable that
it passes choose its parents again, and can never make a cycle. When no such move gains, a kick
throws a few adjacent variables to random places; what they settle into is kept unless it is worse.

A variable looks for parents among a few neighbours only. After each round of kicks, hill climbing
tries every arc, and the neighbours are chosen again.
"""

import os
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Flags, Floats, Ints
from bayesnets.core.compiled import inlined, kernel
from bayesnets.learning.search.climbing import Climb, hill_climb
from bayesnets.learning.search.clock import SLICE, Clock
from bayesnets.learning.search.constraints import MOST_PARENTS, Constraints
from bayesnets.learning.search.scorer import Scorer, pair_gains, score_additions

P = dict(K=6, G=3, R=3, KICKS=2.0, M=4, D2=1, SWAP=1)
HELD = MOST_PARENTS + 1  # a family is a line of parents, with their number in this last place


class Graph(NamedTuple):
    places: Floats
    families: Ints
    scores: Floats


class Walk(NamedTuple):
    neighbours: Flags
    now: Graph
    kept: Graph
    pending: Ints  # 1 unsettled, 2 kicked
    state: Ints  # dice, kicks left, cursor, M, SWAP


def search_orderings(
    scorer: Scorer, rules: Constraints, random: np.random.Generator, clock: Clock
) -> Flags:
    size = len(rules.allowed)
    close = _strongest(np.where((g := pair_gains(scorer, clock)) > 0, g, -np.inf), P["K"])
    climb = hill_climb(scorer, rules, rules.required, clock)
    for _ in range(P["R"]):
        arcs = climb.arcs
        linked = arcs | arcs.T
        close |= linked | _strongest(climb.gains, P["G"])
        near = close.copy()
        for child, parent in zip(*np.nonzero(linked if P["D2"] else arcs)):
            near[parent] |= (linked if P["D2"] else arcs)[child]
        near = (near | near.T) & (rules.allowed | rules.allowed.T)
        places = np.argsort(np.lexsort((random.random(size), climb.ancestors.sum(axis=1)))).astype(
            float
        )
        families = np.zeros((size, HELD + 1), np.int64)
        for child, parent in zip(*np.nonzero(arcs)):
            families[child, families[child, HELD]] = parent
            families[child, HELD] += 1
        now = Graph(places, families, climb.scores.copy())
        kept = Graph(*(a.copy() for a in now))
        state = np.array([random.integers(2**62), int(P["KICKS"] * size), 0, P["M"], P["SWAP"]])
        walk = Walk(near, now, kept, np.ones(size, np.int64), state)
        while not _wander(scorer, rules, walk, scorer.work[0] + SLICE) and clock.running():
            pass
        arcs = np.zeros_like(arcs)
        for child, line in enumerate(kept.families):
            arcs[child, line[: line[HELD]]] = True
        climb = hill_climb(scorer, rules, arcs, clock)
    return climb.arcs


def _strongest(gains: Floats, most: int) -> Flags:
    chosen = np.zeros(gains.shape, bool)
    np.put_along_axis(chosen, np.argsort(-gains, axis=1, kind="stable")[:, :most], True, axis=1)
    return chosen & (gains > -np.inf)


@inlined
def _roll(state: Ints, sides: int) -> int:
    state[0] = state[0] * 6364136223846793005 + 1442695040888963407
    return ((state[0] >> 33) & 0x7FFFFFFF) % sides


@kernel
def _copy(source: Graph, target: Graph) -> None:
    for node in range(len(source.places)):
        target.places[node], target.scores[node] = source.places[node], source.scores[node]
        for at in range(HELD + 1):
            target.families[node, at] = source.families[node, at]


@inlined
def _holds(family: Ints, parent: int) -> bool:
    found = False
    for at in range(family[HELD]):
        found |= family[at] == parent
    return found


@kernel
def _wander(scorer: Scorer, rules: Constraints, walk: Walk, until: float) -> bool:
    now, kept, pending, state = walk.now, walk.kept, walk.pending, walk.state
    size = len(pending)
    while scorer.work[0] <= until:
        node = -1
        for step in range(size):
            other = (state[2] + 1 + step) % size
            if pending[other] > (pending[node] if node >= 0 else 0):
                node = other
        if node >= 0:
            state[2] = node
            _relocate(scorer, rules, walk, node)
            continue
        gain = 0.0
        for node in range(size):
            gain += now.scores[node] - kept.scores[node]
        if gain > -scorer.tolerance:
            _copy(now, kept)
        else:
            _copy(kept, now)
        if state[1] == 0:
            return True
        state[1] -= 1
        node = _roll(state, size)
        for _ in range(1 + _roll(state, state[3])):
            pending[node], seen, following = 2, 0, node
            for other in range(size):
                if walk.neighbours[node, other] and (
                    _holds(now.families[node], other) or _holds(now.families[other], node)
                ):
                    seen += 1
                    if _roll(state, seen) == 0:
                        following = other
            node = following
    return False


@kernel
def _relocate(scorer: Scorer, rules: Constraints, walk: Walk, node: int) -> None:
    places, families, scores = walk.now
    size, home, kicked = len(places), places[node], walk.pending[node] == 2
    line = np.empty(size, np.int64)
    for other in range(size):
        line[int(places[other])] = other
    passed = np.empty(size, np.int64)
    count = middle = 0
    for other in line:
        if other == node:
            middle = count
        elif walk.neighbours[node, other]:
            passed[count], count = other, count + 1
    theirs, ours = np.empty((count, HELD + 1), np.int64), np.empty((count, HELD + 1), np.int64)
    their_scores, our_scores = np.empty(count), np.empty(count)
    space, results = np.empty(size + 1 + HELD, np.int64), np.empty(size + 1)
    best, best_gain, ties = -1, -np.inf if kicked else 0.0, 1
    for step in (-1, 1):
        mine, my_score, gain = families[node], scores[node], 0.0
        at = middle - (step < 0)
        while 0 <= at < count:
            other = passed[at]
            if rules.required[node, other] or rules.required[other, node]:
                break
            places[node] = places[other] + step / 2
            for k in range(HELD + 1):
                ours[at, k], theirs[at, k] = mine[k], families[other, k]
            mine = ours[at]
            linked = _holds(mine, other) or _holds(theirs[at], node)
            my_score = _choose(scorer, rules, walk, node, other, mine, my_score, space, results)
            their_scores[at] = _choose(
                scorer, rules, walk, other, node, theirs[at], scores[other], space, results
            )
            our_scores[at] = my_score
            gain += their_scores[at] - scores[other]
            total = gain + my_score - scores[node]
            if kicked:
                total = 1.0 if linked else 0.0
            if total > best_gain + scorer.tolerance:
                best, best_gain, ties = at, total, 1
            elif total > best_gain - scorer.tolerance:
                ties += 1
                if _roll(walk.state, ties) == 0:
                    best = at
            at += step
    places[node] = home
    walk.pending[node] = 0
    if best < 0:
        return
    goal = places[passed[best]]
    for other in range(size):
        places[other] += (goal <= places[other] < home) - (home < places[other] <= goal)
    places[node] = goal
    unsettled = kicked or best_gain > scorer.tolerance
    for at in range(min(best, middle), max(best + 1, middle) + 1):
        last = at == max(best + 1, middle)
        other = node if last else passed[at]
        family, score = (ours[best], our_scores[best]) if last else (theirs[at], their_scores[at])
        if unsettled and score != scores[other]:
            walk.pending[other] = max(walk.pending[other], 1)
            for k in range(family[HELD]):
                walk.pending[family[k]] = max(walk.pending[family[k]], 1)
        scores[other] = score
        for k in range(HELD + 1):
            families[other, k] = family[k]


@kernel
def _choose(scorer, rules, walk, child, passer, family, score, space, results) -> float:
    places, size = walk.now.places, len(walk.now.places)
    rest, extras = space[:HELD], space[HELD:]
    narrow = places[passer] < places[child]
    if narrow:
        if not rules.allowed[child, passer]:
            return score
    else:
        if not _holds(family, passer):
            return score
        for at in range(family[HELD]):
            if family[at] == passer:
                family[at] = family[family[HELD] - 1]
        family[HELD] -= 1
        score = -np.inf
    while True:
        held = family[HELD]
        extras[0], count = passer if narrow else size, 1
        for other in range(0 if narrow else size):
            if walk.neighbours[child, other] and places[other] < places[child]:
                if rules.allowed[child, other] and not _holds(family, other):
                    extras[count], count = other, count + 1
        dropped, added = -1, -1
        for drop in range(held, -1, -1):
            if drop < held and rules.required[child, family[drop]]:
                continue
            for at in range(held - 1 if drop < held else held):
                rest[at] = family[at + (at >= drop)]
            tried = count if drop < held or held < rules.most_parents else int(not narrow)
            if drop < held and (walk.state[4] == 0 or (walk.state[4] == 2 and not narrow)):
                tried = int(not narrow)
            if drop < held and walk.state[4] == 3 and not narrow:
                tried = 1 if added >= 0 and added != size else count
            score_additions(
                scorer, child, rest[: held - (drop < held)], extras[:tried], score, results
            )
            for at in range(tried):
                if results[at] > score + scorer.tolerance:
                    score, dropped, added = results[at], drop, extras[at]
        if added < 0 or (added == size and dropped == held):
            return score
        family[dropped], family[HELD] = added, held + (dropped == held)
        if added == size:
            family[dropped], family[HELD] = family[held - 1], held - 1
        narrow = False
