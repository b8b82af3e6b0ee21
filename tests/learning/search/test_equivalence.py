import itertools

import networkx as nx
import numpy as np
import pytest

from bayesnets.learning.search.equivalence import in_column_order, reversible_arcs
from tests.learning.search.graphs import equivalent_graphs


@pytest.mark.parametrize("seed", range(8))
def test_an_arc_is_reversible_if_an_allowed_equivalent_graph_reverses_it(seed):
    random = np.random.default_rng(seed)
    for _ in range(15):
        pairs = list(itertools.combinations(random.permutation(5).tolist(), 2))
        arcs = [pairs[at] for at in random.permutation(10)[: random.integers(1, 9)]]
        fixed = [arc for arc in arcs if random.random() < 0.2]
        allowed = np.ones((5, 5), bool)
        for parent, child in fixed:
            allowed[parent, child] = False
        parents = tuple(tuple(a for a, b in arcs if b == child) for child in range(5))
        rivals = [set(g.edges) for g in equivalent_graphs(nx.DiGraph(arcs))]
        rivals = [rival for rival in rivals if rival >= set(fixed)]
        expected = {arc for arc in arcs if any(arc not in rival for rival in rivals)}
        assert reversible_arcs(parents, allowed) == expected
        turned = in_column_order(parents, allowed)
        assert {(a, b) for b, above in enumerate(turned) for a in above} in rivals


def test_meeks_fourth_rule_settles_an_arc_from_constraints():
    parents = ((), (0, 3), (0,), (0, 2))  # 2 -> 3 -> 1 are fixed, and 0 is linked to all
    allowed = np.ones((4, 4), bool)
    allowed[2, 3] = allowed[3, 1] = False
    assert reversible_arcs(parents, allowed) == {(0, 2), (0, 3)}


def test_a_chain_is_turned_to_follow_the_columns():
    assert in_column_order(((1,), (2,), ()), np.ones((3, 3), bool)) == ((), (0,), (1,))
