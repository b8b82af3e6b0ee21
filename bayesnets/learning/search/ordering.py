"""Search over orderings of the variables, in which each takes its parents from those before it.

Hill climbing gets stuck where an early arc points the wrong way and later arcs make up for it.
Moving a variable to another place in an ordering turns several arcs at once, lets each variable
that it passes choose its parents again, and can never make a cycle.

The search starts from hill climbing's graph and goes in rounds. Each is a walk among orderings
(see `walk`) that tries arcs between close variables only, and then a climb that tries every arc.
Later rounds make bolder moves. The effort is counted in the scorer's work, not by the clock, so
that a seed gives the same graph on a busy machine. With few variables, every ordering is tried.
"""

import numpy as np

from bayesnets.core.arrays import Flags, Floats
from bayesnets.learning.search.climbing import Climb, ascend, climb_from
from bayesnets.learning.search.clock import Clock
from bayesnets.learning.search.constraints import Constraints
from bayesnets.learning.search.exact import FEW, best_graph
from bayesnets.learning.search.scorer import Scorer
from bayesnets.learning.search.walk import Effort, walk_from

CLOSEST = 6  # partners for each variable, by what the arc gains alone
RUNNERS_UP = 3  # and more in each round, by what the arc would gain now
KICKS = 2  # for each variable, in a round
PATIENCE = 3  # rounds without a gain
LEAST_WORK = 3e7
MOST_WORK = 5e9  # beyond that of the first climb


def search_orderings(
    scorer: Scorer,
    rules: Constraints,
    random: np.random.Generator,
    clock: Clock,
    quick: bool = False,
) -> Flags:
    """The arcs, at [child, parent], of a graph at least as good as hill climbing's.

    A `quick` search has only the first round, which makes no kicks.
    """
    size, rows = scorer.rows.codes.shape
    if size <= FEW and (best := best_graph(scorer, rules, clock)) is not None:
        return best
    climb = ascend(scorer, rules, climb_from(rules.required), clock, move=False)
    close = _best_partners(climb.gains, CLOSEST, above=0.0)
    ascend(scorer, rules, climb, clock)
    # About half of what a plain hill climb takes elsewhere, which reads the rows for each pair.
    budget = max(LEAST_WORK, 3 * scorer.work[0], size**2 * (2.5 * rows + 15_000))
    budget = min(budget, scorer.work[0] + MOST_WORK)
    rounds = idle = 0
    reported = 0.0
    while idle < PATIENCE and (rounds == 0 or (scorer.work[0] < budget and not quick)):
        share = scorer.work[0] / budget if rounds else 0.0
        if not clock.running(share - reported):
            break
        reported, before = share, climb.scores.sum()
        close |= climb.arcs | _best_partners(climb.gains, RUNNERS_UP * (1 + idle), above=-np.inf)
        kicks = KICKS * size if rounds else 0
        effort = Effort(kicks, 4 + 2 * rounds, 2 + rounds // 2, budget)
        arcs = walk_from(
            scorer, rules, climb, _neighbours(close, climb, rules), effort, random, clock
        )
        climb.jump_to(arcs)
        ascend(scorer, rules, climb, clock)
        rounds, idle = rounds + 1, 0 if climb.scores.sum() > before + scorer.tolerance else idle + 1
    return climb.arcs


def _best_partners(gains: Floats, most: int, above: float) -> Flags:
    chosen, left, children = np.zeros(gains.shape, bool), gains.copy(), np.arange(len(gains))
    for _ in range(most):
        best = children, left.argmax(axis=1)
        chosen[best] |= left[best] > above
        left[best] = -np.inf
    return chosen


def _neighbours(close: Flags, climb: Climb, rules: Constraints) -> Flags:
    """The pairs that are close, that share a child, or that are grandparent and grandchild."""
    near = close.copy()
    children, parents = climb.arcs.nonzero()
    np.logical_or.at(near, parents, climb.arcs[children])
    np.logical_or.at(near, children, climb.arcs[parents])
    return (near | near.T) & (rules.allowed | rules.allowed.T)
