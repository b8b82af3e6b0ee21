"""A graph with an ordering, and how a variable chooses its parents when the ordering changes.

A family is a line of numbers: the parents, and in the last place how many they are. So
[4, 7, 0, ..., 0, 2] has the parents 4 and 7.
"""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Floats, Ints
from bayesnets.core.compiled import inlined, internal
from bayesnets.learning.search.constraints import MOST_PARENTS, Constraints
from bayesnets.learning.search.scorer import Scorer, score_additions

HELD = MOST_PARENTS + 1


class Ordered(NamedTuple):
    """Each variable's place in the ordering, its family and that family's score."""

    places: Floats
    families: Ints
    scores: Floats


class Neighbours(NamedTuple):
    """Those of variable v are `lists[first[v] : first[v + 1]]`. The rest is working space."""

    lists: Ints
    first: Ints
    rest: Ints
    extras: Ints
    scores: Floats


@inlined
def neighbours_of(near: Neighbours, node: int) -> Ints:
    return near.lists[near.first[node] : near.first[node + 1]]


@internal
def holds(family: Ints, parent: int) -> bool:
    found = False
    for at in range(family[HELD]):
        found |= family[at] == parent
    return found


@internal
def assign(target: Ints, source: Ints, without: int) -> None:
    """Copy a family, but for the parent `without`."""
    held = 0
    for at in range(source[HELD]):
        target[held] = source[at]
        held += target[held] != without
    target[HELD] = held


@internal
def choose_again(
    scorer: Scorer,
    rules: Constraints,
    near: Neighbours,
    places: Floats,
    child: int,
    passer: int,
    family: Ints,
    score: float,
) -> float:
    """Mend the child's family after `passer` moved to its other side. Gives the new score.

    Parents are added, dropped or exchanged while that gains. A passer that is now in front is
    tried alone first, since nothing else is new.
    """
    nobody, rest, extras = len(places), near.rest, near.extras
    alone = places[passer] < places[child]
    if not (rules.allowed[child, passer] if alone else holds(family, passer)):
        return score
    if not alone:
        assign(family, family, passer)
        score = -np.inf
    while True:
        extras[0], offered = passer if alone else nobody, 1
        if not alone:
            for other in neighbours_of(near, child):
                extras[offered] = other
                earlier = places[other] < places[child]
                offered += earlier and rules.allowed[child, other] and not holds(family, other)
        leaves = joins = nobody
        for at in range(family[HELD], -1, -1):
            out = family[at] if at < family[HELD] else nobody
            if out != nobody and rules.required[child, out]:
                continue
            assign(rest, family, out)
            # Exchanges take many counts, so most are tried only if no addition gains.
            room = rest[HELD] < rules.most_parents and (alone or out == nobody or joins == nobody)
            tried = offered if room else int(not alone)
            score_additions(scorer, child, rest[: rest[HELD]], extras[:tried], score, near.scores)
            for extra in range(tried):
                if near.scores[extra] > score + scorer.tolerance:
                    score, leaves, joins = near.scores[extra], out, extras[extra]
        if leaves == joins:
            return score
        assign(family, family, leaves)
        family[family[HELD]] = joins
        family[HELD] += joins != nobody
        alone = False
