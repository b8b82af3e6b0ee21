"""The tree whose arcs carry the most mutual information (Chow and Liu, 1968)."""

import networkx as nx
import numpy as np
from scipy.sparse import csgraph

from bayesnets.core.arrays import Flags, Floats
from bayesnets.core.errors import InvalidInput
from bayesnets.learning.search.climbing import ascend, climb_from
from bayesnets.learning.search.clock import Clock
from bayesnets.learning.search.constraints import Constraints
from bayesnets.learning.search.scorer import scorer_for
from bayesnets.learning.search.scores import Score
from bayesnets.tabular.count import Coded


def chow_liu(data: Coded, rules: Constraints, clock: Clock) -> Flags:
    """Arcs at [child, parent]; a forest if the constraints leave no tree."""
    if (crowded := np.flatnonzero(rules.required.sum(axis=1) > 1)).size:
        raise InvalidInput(
            f"A tree gives each variable one parent, but {data.variables[crowded[0]].name!r} has "
            "several required ones. Require fewer arcs, or use the default method."
        )
    free = Constraints(rules.allowed, np.zeros_like(rules.required), 1)
    scorer = scorer_for(data, Score(), 2 * len(free.allowed) ** 2)  # the plain likelihood
    gains = ascend(scorer, free, climb_from(free.required), clock, move=False).gains
    information = np.maximum(gains, gains.T) / data.total
    usable = rules.allowed & (information > -np.inf) & (rules.most_parents > 0)
    worth = np.where(usable, 1 + information, 0.0)  # any arc is worth more than none
    worth[rules.required.any(axis=1)] = 0.0
    worth[rules.required] = 2 * len(worth) * (1 + worth.max())  # more than all the others together
    return _spanning_tree(worth) if (worth == worth.T).all() else _branching(worth)


def _spanning_tree(worth: Floats) -> Flags:
    """Arcs point away from the first variable."""
    tree = csgraph.minimum_spanning_tree(-worth)
    arcs = np.zeros(worth.shape, bool)
    parts = csgraph.connected_components(tree, directed=False)[1]
    for root in np.unique(parts, return_index=True)[1]:
        reached, above = csgraph.breadth_first_order(tree, root, directed=False)
        arcs[reached[1:], above[reached[1:]]] = True
    return arcs


def _branching(worth: Floats) -> Flags:
    """Where direction matters, Edmonds's algorithm, which is far slower."""
    arcs = np.zeros(worth.shape, bool)
    graph = nx.from_numpy_array(worth.T, create_using=nx.DiGraph)
    for parent, child in nx.maximum_branching(graph).edges:
        arcs[child, parent] = True
    return arcs
