"""The best of all graphs over a few variables (Silander and Myllymäki, 2006).

The best graph over a set of variables has a last one, which takes its best parents from the rest,
and the rest have their own best graph. A set is a number with a bit for each variable.
"""

import numpy as np

from bayesnets.core.arrays import Flags, Floats, Ints
from bayesnets.core.compiled import kernel
from bayesnets.learning.search.clock import Clock
from bayesnets.learning.search.constraints import Constraints
from bayesnets.learning.search.scorer import Scorer, score_additions

FEW = 8  # variables, for which trying every family takes no longer than a walk


def best_graph(scorer: Scorer, rules: Constraints, clock: Clock) -> Flags | None:
    """Arcs at [child, parent], or None if time ran out."""
    size = len(rules.allowed)
    bits = 1 << np.arange(size)
    scores, choices = np.empty((size, 2**size)), np.empty((size, 2**size), np.int64)
    lists, trial = np.empty((2, size), np.int64), np.empty(1)
    for child in range(size):
        if not clock.running():
            return None
        _best_parents(scorer, rules, child, lists, trial, scores[child], choices[child])
    totals, lasts = np.zeros(2**size), np.zeros(2**size, np.int64)
    _best_lasts(scores, scorer.tolerance, totals, lasts)
    arcs, left = np.zeros_like(rules.allowed), 2**size - 1
    while left:
        child = lasts[left]
        left -= bits[child]
        arcs[child] = choices[child, left] & bits
    return arcs


@kernel
def _best_parents(
    scorer: Scorer,
    rules: Constraints,
    child: int,
    lists: Ints,
    trial: Floats,
    scores: Floats,
    choices: Ints,
) -> None:
    """For each set, the child's best parents within it, and their score."""
    size, parents, nobody = len(rules.allowed), lists[0], lists[1, :1]
    nobody[0] = size
    for members in range(len(scores)):
        best, choice, held, legal = -np.inf, 0, 0, True
        for other in range(size):
            if members >> other & 1:
                parents[held], held = other, held + 1
                legal &= rules.allowed[child, other]
                if scores[members - (1 << other)] > best + scorer.tolerance:
                    best, choice = scores[members - (1 << other)], choices[members - (1 << other)]
            else:
                legal &= not rules.required[child, other]
        if legal and held <= rules.most_parents:
            score_additions(scorer, child, parents[:held], nobody, best, trial)
            if trial[0] > best + scorer.tolerance:
                best, choice = trial[0], members
        scores[members], choices[members] = best, choice


@kernel
def _best_lasts(scores: Floats, tolerance: float, totals: Floats, lasts: Ints) -> None:
    """For each set, the score of its best graph and that graph's last variable."""
    for members in range(1, len(totals)):
        totals[members] = -np.inf
        for last in range(len(scores) - 1, -1, -1):
            rest = members & ~(1 << last)
            if rest != members and totals[rest] + scores[last, rest] > totals[members] + tolerance:
                totals[members], lasts[members] = totals[rest] + scores[last, rest], last
