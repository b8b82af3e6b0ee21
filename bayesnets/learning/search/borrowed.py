"""pgmpy's PC and GES, run on our own counts.

pgmpy sees variables as positions and a placeholder for the rows, and asks us for every test and
score. So weights count, and no result depends on how names hash.
"""

import itertools
import math
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

from bayesnets.core.arrays import Flags
from bayesnets.learning.search.clock import Clock
from bayesnets.learning.search.constraints import Constraints
from bayesnets.learning.search.scorer import MOST_CELLS
from bayesnets.learning.search.scores import Score, family_score
from bayesnets.tabular.count import Coded, count

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # pgmpy imports its own deprecated modules
    from pgmpy.causal_discovery import GES, PC
    from pgmpy.structure_score import BaseStructureScore


def ges(data: Coded, score: Score, rules: Constraints, clock: Clock) -> Flags:
    @cache
    def local_score(child: int, parents: tuple[int, ...]) -> float:
        clock.running()
        return family_score(data, child, parents, score)

    plugged = BaseStructureScore(_placeholder(data))
    plugged.local_score = local_score
    return _directed(GES(scoring_method=plugged).fit(_placeholder(data)).causal_graph_, rules)


def pc(data: Coded, significance: float, rules: Constraints, clock: Clock) -> Flags:
    def independent(a: int, b: int, given: Sequence[int], significance_level: float) -> bool:
        clock.running()
        required = rules.required[a, b] or rules.required[b, a]
        return not required and g_test(data, a, b, given) >= significance_level

    search = PC("stable", independent, significance_level=significance, show_progress=False)
    return _directed(search.fit(_placeholder(data)).causal_graph_, rules)


def g_test(data: Coded, a: int, b: int, given: Sequence[int]) -> float:
    """The p-value for a and b being independent. Only states seen in a stratum add freedom."""
    if math.prod(data.sizes[[*given, a, b]].tolist()) > MOST_CELLS:
        return 0.0  # untestable, so the link stays
    cells = count(data, [*given, a, b]).reshape(-1, data.sizes[a], data.sizes[b])
    cells = cells[cells.any(axis=(1, 2))]
    rows, columns, totals = cells.sum(axis=2), cells.sum(axis=1), cells.sum(axis=(1, 2))
    both, first, second, neither = (xlogy(n, n).sum() for n in (cells, rows, columns, totals))
    freedom = ((rows > 0).sum(axis=1) - 1) @ ((columns > 0).sum(axis=1) - 1)
    return float(chdtrc(freedom, max(0, 2 * (both - first - second + neither)))) if freedom else 1.0


def _placeholder(data: Coded) -> pd.DataFrame:
    return pd.DataFrame(np.eye(2, len(data.variables)))


def _directed(pattern: Any, rules: Constraints) -> Flags:
    """A partly directed graph made acyclic, by taking off one childless variable at a time.

    This adds no collider where that is possible (Dor and Tarsi, 1992). Tests on real data can
    contradict each other or the constraints; then the variable that offends least goes next.
    """
    found = np.zeros_like(rules.allowed)
    for parent, child in pattern.edges():  # an undirected link is there both ways
        found[child, parent] = True
    linked = (found | found.T) & (rules.allowed | rules.allowed.T)
    arcs, left = np.zeros_like(found), list(range(len(found)))[::-1]

    def offence(node: int) -> tuple[bool, int, int, bool]:
        near = np.flatnonzero(linked[node])
        collides = any(
            not linked[a, b] and (found[a, node] or found[b, node])
            for a, b in itertools.combinations(near, 2)
        )
        required = rules.required[near, node].any()
        return required, (~rules.allowed[node, near]).sum(), (~found[node, near]).sum(), collides

    while left:
        node = min(left, key=offence)
        arcs[node] = linked[node] & rules.allowed[node]
        linked[node] = linked[:, node] = False
        left.remove(node)
    return arcs
