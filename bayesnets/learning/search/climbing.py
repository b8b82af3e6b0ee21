"""Hill climbing: add, remove or reverse the arc that gains most, until none gains."""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Flags, Floats, Ints
from bayesnets.core.compiled import kernel
from bayesnets.learning.search.clock import SLICE, Clock
from bayesnets.learning.search.constraints import Constraints
from bayesnets.learning.search.scorer import Scorer, score_additions


class Climb(NamedTuple):
    """Matrices are indexed [child, parent]."""

    arcs: Flags
    gains: Floats  # from adding the arc, or from removing it if it is there
    scores: Floats  # of each child
    best: Floats  # the largest of each child's gains
    stale: Flags  # children whose parents changed since their gains were found
    ancestors: Flags


def hill_climb(scorer: Scorer, rules: Constraints, start: Flags, clock: Clock) -> Climb:
    """The climb from the graph `start`, at its top or where time ran out."""
    size = len(start)
    climb = Climb(
        start.copy(),
        np.full((size, size), -np.inf),
        np.zeros(size),
        np.zeros(size),
        np.ones(size, bool),
        np.zeros((size, size), bool),
    )
    _trace(climb.arcs, climb.ancestors, -1)
    while not _climb(scorer, rules, climb, scorer.work[0] + SLICE) and clock.running():
        pass
    return climb


@kernel
def _climb(scorer: Scorer, rules: Constraints, climb: Climb, until: float) -> bool:
    """Whether the top was reached before the work passed `until`."""
    arcs, gains, size = climb.arcs, climb.gains, len(climb.arcs)
    parents, extras = np.empty(size, np.int64), np.empty(size, np.int64)
    nothing, scores = np.empty(1, np.int64), np.empty(size)
    nothing[0] = size
    while True:
        for child in range(size):
            if not climb.stale[child]:
                continue
            if scorer.work[0] > until:
                return False
            held = open_ = 0
            for other in range(size):
                gains[child, other] = -np.inf
                if arcs[child, other]:
                    parents[held], held = other, held + 1
                elif rules.allowed[child, other]:
                    extras[open_], open_ = other, open_ + 1
            score_additions(scorer, child, parents[:held], nothing, -np.inf, scores)
            now, best = scores[0], 0.0
            if held < rules.most_parents:
                score_additions(scorer, child, parents[:held], extras[:open_], now, scores)
                for at in range(open_):
                    gains[child, extras[at]] = scores[at] - now
            for at in range(held):  # each parent in turn is put first, and left out
                parents[0], parents[at] = parents[at], parents[0]
                if not rules.required[child, parents[0]]:
                    score_additions(scorer, child, parents[1:held], nothing, -np.inf, scores)
                    gains[child, parents[0]] = scores[0] - now
            for other in range(size):
                best = max(best, gains[child, other])
            climb.scores[child], climb.best[child], climb.stale[child] = now, best, False
        scorer.work[0] += size * size / 16
        if not _move(climb, scorer.tolerance):
            return True


@kernel
def _move(climb: Climb, tolerance: float) -> bool:
    """Make the best move that leaves no cycle, if one gains. Ties go to the earlier parent."""
    arcs, gains, ancestors, size = climb.arcs, climb.gains, climb.ancestors, len(climb.arcs)
    most, head, tail = tolerance, -1, -1
    for child in range(size - 1, -1, -1):
        # A reversal is found from the arc that it adds. If the removal gains too, two moves do it.
        for parent in range(size if climb.best[child] > most else 0):
            gain = gains[child, parent]
            if gain <= most:
                continue
            cycle = ancestors[parent, child]
            if arcs[parent, child]:
                gain, cycle = gain + gains[parent, child], False
                for other in range(size):
                    cycle |= arcs[parent, other] & ancestors[other, child]
            if gain > most and not cycle:
                most, head, tail = gain + tolerance, child, parent
    if head < 0:
        return False
    if arcs[tail, head]:
        arcs[tail, head], climb.stale[tail] = False, True
        _trace(arcs, ancestors, tail)
    arcs[head, tail], climb.stale[head] = not arcs[head, tail], True
    _trace(arcs, ancestors, head)
    return True


@kernel
def _trace(arcs: Flags, ancestors: Flags, changed: int) -> None:
    """Find anew the ancestors of a variable whose parents changed, and of its descendants."""
    size = len(arcs)
    waiting, stack = np.empty(size, np.bool_), np.empty(size, np.int64)
    for node in range(size):
        waiting[node] = node == changed or ancestors[node, changed] or changed < 0
    for first in range(size):
        stack[0], depth = first, 0 if waiting[first] else -1
        while depth >= 0:
            node, blocking = stack[depth], -1
            for other in range(size):
                ancestors[node, other] = arcs[node, other]
                blocking = max(blocking, other if arcs[node, other] & waiting[other] else -1)
            if blocking >= 0:
                stack[depth + 1], depth = blocking, depth + 1
                continue
            for parent in range(size):
                for other in range(size if arcs[node, parent] else 0):
                    ancestors[node, other] |= ancestors[parent, other]
            waiting[node], depth = False, depth - 1
