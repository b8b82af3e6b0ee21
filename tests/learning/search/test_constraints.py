import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bayesnets as bn
from tests.learning.search.graphs import chain_and_collider, sampled


@pytest.mark.parametrize("method", ["orderings", "hill-climbing", "chow-liu", "pc"])
@pytest.mark.parametrize("seed", range(6))
def test_every_constraint_holds(method, seed):
    frame, random = (
        sampled(seed, size=7 + 4 * (seed >= 3 and method != "pc")),
        np.random.default_rng(seed),
    )
    order = random.permutation(list(frame)).tolist()
    required = [(order[0], order[3]), (order[3], order[5])]
    others = [arc for arc in itertools.permutations(order, 2) if arc not in required]
    forbidden = [arc for arc in others if random.random() < 0.25]
    most = None if method == "pc" else 1 + seed % 2
    graph = bn.learn_structure(
        frame,
        method=method,
        required=required,
        forbidden=forbidden,
        tiers=[order[:2], order[4:]],
        max_parents=most,
    )
    assert nx.is_directed_acyclic_graph(graph)
    assert all(graph.edges[arc]["reversible"] is False for arc in required)
    assert not set(graph.edges) & {*forbidden, *itertools.product(order[4:], order[:2])}
    assert max(degree for _, degree in graph.in_degree) <= (most or len(frame))


def test_a_tier_settles_the_arcs_that_follow_from_it():
    graph = bn.learn_structure(chain_and_collider()[["A", "B", "C"]], tiers=["C", "B"])
    assert list(graph.edges(data="reversible")) == [("B", "A", False), ("C", "B", False)]


@pytest.mark.parametrize("method", ["orderings", "hill-climbing", "chow-liu"])
def test_no_parents_means_no_arcs(method):
    assert not bn.learn_structure(chain_and_collider(), method=method, max_parents=0).edges


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("A", "B")], "forbidden": [("A", "B")]}, "'A' -> 'B' is forbidden too"),
        ({"required": [("A", "B")], "tiers": [["B"], ["A"]]}, "earlier tier"),
        ({"required": [("A", "B"), ("B", "C"), ("C", "A")]}, "cycle"),
        ({"required": [("A", "A")]}, "cycle"),
        ({"required": [("A", "C"), ("B", "C")], "max_parents": 1}, "'C' more parents"),
        ({"required": [("A", "C"), ("B", "C")], "method": "chow-liu"}, "one parent"),
        ({"required": ("A", "B")}, "list of"),
        ({"tiers": [["A"], ["A", "B"]]}, "two tiers"),
        ({"tiers": "AB"}, "earliest first"),
        ({"method": "ges", "forbidden": [("A", "B")]}, "cannot honour forbidden"),
        ({"method": "ges", "score": "k2"}, "score the same"),
        ({"method": "pc", "max_parents": 0}, "cannot honour max_parents"),
        ({"method": "tabu"}, "'hill-climbing'"),
        ({"score": "mdl"}, "'bic'"),
        ({"max_parents": -1}, "whole number"),
        ({"seed": "x"}, "whole number"),
        ({"time_limit": 0}, "seconds"),
        ({"significance": 5}, "between"),
        ({"weights": np.full(50, 0.02)}, "frequencies"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, message):
    with pytest.raises(bn.InvalidInput, match=message):
        bn.learn_structure(chain_and_collider(50), **options)


def test_an_unknown_column_is_named():
    with pytest.raises(bn.UnknownLabel, match="Did you mean 'Noise'"):
        bn.learn_structure(chain_and_collider(50), forbidden=[("A", "Nois")])


def test_required_arcs_may_not_outgrow_a_table():
    frame = pd.DataFrame({name: pd.Categorical(range(200)) for name in "ABC"})
    with pytest.raises(bn.TooLarge, match="8,000,000 cells"):
        bn.learn_structure(frame, required=[("A", "C"), ("B", "C")])
