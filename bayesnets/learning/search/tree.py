"""The tree whose arcs carry the most mutual information (Chow and Liu, 1968)."""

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
    """Where direction matters: Edmonds's algorithm, on a matrix. networkx's takes minutes.

    Each variable takes its best arc, or none, which is an arc from a made-up root. A cycle becomes
    one node, for which an arc is worth what it gains over the arc that it would replace.
    """
    size = len(worth)
    gains = np.column_stack([np.where(worth > 0, worth, -np.inf), np.zeros(size)])
    origins = np.arange(gains.size).reshape(gains.shape)  # the arc that each entry stands for
    members, settled, taken = [[at] for at in range(size)], {size}, []
    for node in range(size):
        path: list[int] = []
        while node not in settled:
            parent = int(gains[node].argmax())
            taken.append((members[node], origins[node, parent]))
            gains[node] -= gains[node, parent]
            path.append(node)
            if parent in path:
                path, cycle = path[: (at := path.index(parent))], path[at:]
                for values, arcs in ((gains, origins), (gains.T, origins.T)):
                    best = np.array(cycle)[values[cycle].argmax(axis=0)], np.arange(values.shape[1])
                    values[parent], arcs[parent] = values[best], arcs[best]
                gains[:, cycle[1:]] = gains[parent, parent] = -np.inf
                members[parent] = [each for part in cycle for each in members[part]]
                settled.update(cycle[1:])
            node = parent
        settled.update(path)
    chosen, entered = np.zeros(gains.shape, bool), np.zeros(size, bool)
    for inside, arc in reversed(taken):  # an arc into a cycle replaces that member's own
        if not entered[inside].any():
            chosen.flat[arc] = entered[arc // (size + 1)] = True
    return chosen[:, :size]
