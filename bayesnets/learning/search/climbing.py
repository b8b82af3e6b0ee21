"""Hill climbing: add, remove or reverse the arc that gains most, until none gains."""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Flags, Floats, Ints
from bayesnets.core.compiled import internal, kernel
from bayesnets.learning.search.clock import SLICE, Clock
from bayesnets.learning.search.constraints import Constraints
from bayesnets.learning.search.scorer import Scorer, score_additions


class Climb(NamedTuple):
    """A graph and the moves from it. Matrices are indexed [child, parent]."""

    arcs: Flags
    ancestors: Flags
    gains: Floats  # from adding the arc, or from removing it if it is there
    scores: Floats  # of each family
    best: Floats  # the largest of each child's gains
    unscored: Flags  # variables whose parents have changed
    untraced: Flags  # and whose ancestors may have
    lists: Ints  # working space
    trial: Floats  # working space

    def jump_to(self, arcs: Flags) -> None:
        self.unscored[(arcs != self.arcs).any(axis=1)] = self.untraced[:] = True
        self.arcs[:] = arcs


def climb_from(arcs: Flags) -> Climb:
    size = len(arcs)
    return Climb(
        arcs.copy(),
        np.zeros_like(arcs),
        np.full((size, size), -np.inf),
        np.zeros(size),
        np.zeros(size),
        np.ones(size, bool),
        np.ones(size, bool),
        np.empty((2, size), np.int64),
        np.empty(size),
    )


def ascend(
    scorer: Scorer, rules: Constraints, climb: Climb, clock: Clock, move: bool = True
) -> Climb:
    """Climb to the top, or until time runs out. Without `move`, only find the gains."""
    while not _ascend(scorer, rules, climb, move, scorer.work[0] + SLICE) and clock.running():
        pass
    return climb


def hill_climb(scorer: Scorer, rules: Constraints, clock: Clock) -> Flags:
    return ascend(scorer, rules, climb_from(rules.required), clock).arcs


@kernel
def _ascend(scorer: Scorer, rules: Constraints, climb: Climb, move: bool, until: float) -> bool:
    """Whether the top was reached before the work passed `until`."""
    size = len(climb.arcs)
    parents, extras, scores = climb.lists[0], climb.lists[1], climb.trial
    while True:
        for child in range(size):
            if not climb.unscored[child]:
                continue
            if scorer.work[0] > until:
                return False
            gains, held, offered = climb.gains[child], 0, 1
            extras[0] = size  # nobody
            for other in range(size):
                gains[other] = -np.inf
                if climb.arcs[child, other]:
                    parents[held], held = other, held + 1
                elif rules.allowed[child, other]:
                    extras[offered], offered = other, offered + 1
            score_additions(scorer, child, parents[:held], extras[:1], -np.inf, scores)
            now, best = scores[0], 0.0
            if held < rules.most_parents:
                score_additions(scorer, child, parents[:held], extras[1:offered], now, scores)
                for at in range(offered - 1):
                    gains[extras[at + 1]] = scores[at] - now
            for at in range(held):  # each parent in turn is put first, and left out
                parents[0], parents[at] = parents[at], parents[0]
                if not rules.required[child, parents[0]]:
                    score_additions(scorer, child, parents[1:held], extras[:1], -np.inf, scores)
                    gains[parents[0]] = scores[0] - now
            for gain in gains:
                best = max(best, gain)
            climb.scores[child], climb.best[child], climb.unscored[child] = now, best, False
        scorer.work[0] += size * size / 16
        _trace(climb.arcs, climb.ancestors, climb.untraced, parents)
        if not (move and _move(climb, scorer.tolerance)):
            return True


@internal
def _move(climb: Climb, tolerance: float) -> bool:
    """Make the best move that leaves no cycle, if one gains. A tie goes to the later child."""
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
    for node in range(size):
        climb.untraced[node] = node == head or ancestors[node, head]
    climb.unscored[head], climb.unscored[tail] = True, arcs[tail, head]
    arcs[head, tail], arcs[tail, head] = not arcs[head, tail], False
    return True


@internal
def _trace(arcs: Flags, ancestors: Flags, untraced: Flags, stack: Ints) -> None:
    """Find anew the ancestors of the untraced variables, each after its parents."""
    for first in range(len(arcs)):
        stack[0], depth = first, 0 if untraced[first] else -1
        while depth >= 0:
            node = stack[depth]
            parents, found = arcs[node], ancestors[node]
            for other in range(len(found)):
                found[other] = parents[other]
            for parent in range(len(parents)):
                if parents[parent]:
                    if untraced[parent]:
                        stack[depth + 1], depth = parent, depth + 1
                        break
                    above = ancestors[parent]
                    for other in range(len(found)):
                        found[other] |= above[other]
            else:
                untraced[node], depth = False, depth - 1
