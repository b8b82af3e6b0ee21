import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

import bayesnets as bn
from bayesnets.learning.search import climbing, ordering, walk
from bayesnets.learning.search.borrowed import g_test
from bayesnets.learning.search.options import METHODS
from bayesnets.learning.search.tree import _branching
from bayesnets.tabular.encode import encode
from tests.learning.search.graphs import (
    best_score,
    chain_and_collider,
    graph_score,
    links,
    noisy_copy,
    sampled,
)

SCORES = ["bic", "aic", "bdeu", "k2"]
TRUE_LINKS = {"AB", "BC", "CE", "DE", "EF"}


@pytest.mark.parametrize("method", ["orderings", "pc", "ges"])
def test_recovers_the_links_and_the_directions_that_data_can_tell(method):
    graph = bn.learn_structure(chain_and_collider(), method=method)
    assert links(graph) == TRUE_LINKS
    settled = {(a, b) for a, b, reversible in graph.edges(data="reversible") if not reversible}
    assert settled == {("C", "E"), ("D", "E"), ("E", "F")}
    assert list(graph) == list(chain_and_collider())


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("seed", range(3))
def test_hill_climbing_ends_where_no_addition_removal_or_reversal_gains(seed, score):
    frame = sampled(seed, size=6)
    graph = bn.learn_structure(frame, method="hill-climbing", score=score)
    top = graph_score(frame, graph, score)
    assert nx.is_directed_acyclic_graph(graph)
    for a, b in itertools.permutations(frame, 2):
        rival = graph.copy()
        rival.remove_edges_from([(a, b), (b, a)])
        if not graph.has_edge(a, b):
            rival.add_edge(a, b)
        if nx.is_directed_acyclic_graph(rival):
            assert graph_score(frame, rival, score) <= top + 1e-6


@pytest.mark.parametrize("score", SCORES)
def test_the_default_is_exact_for_a_few_variables(score):
    for seed in range(3):
        frame = sampled(seed)
        found = graph_score(frame, bn.learn_structure(frame, score=score), score)
        assert found == pytest.approx(best_score(frame, score), abs=1e-6)


def test_the_walk_mostly_reaches_the_optimum_where_hill_climbing_mostly_does_not(monkeypatch):
    frames = [sampled(seed, size=10, chance=0.35) for seed in range(100, 120)]

    def scores(**options):
        return np.array([graph_score(f, bn.learn_structure(f, **options)) for f in frames])

    climbed, walked = scores(method="hill-climbing"), scores()
    monkeypatch.setattr(ordering, "FEW", 10)
    best = scores()
    assert (climbed <= walked + 1e-6).all() and (walked <= best + 1e-6).all()
    assert (walked < best - 1e-6).sum() <= 4 and (climbed < best - 1e-6).sum() >= 10


@pytest.mark.parametrize("forbidden", [[], [("A", "B"), ("C", "B"), ("D", "A")]])
@pytest.mark.parametrize("seed", range(3))
def test_chow_liu_is_the_allowed_tree_with_the_most_information(seed, forbidden):
    frame = sampled(seed, size=4)
    shared = {(a, b): mutual_info_score(frame[a], frame[b]) for a in frame for b in frame if a != b}
    trees = (
        arcs
        for arcs in itertools.combinations(set(shared) - set(forbidden), 3)
        if len((tree := nx.DiGraph(list(arcs))).nodes) == 4 and nx.is_arborescence(tree)
    )
    graph = bn.learn_structure(frame, method="chow-liu", forbidden=forbidden)
    assert nx.is_arborescence(graph)
    best = max(sum(map(shared.get, arcs)) for arcs in trees)
    assert sum(map(shared.get, graph.edges)) == pytest.approx(best)


def test_the_independence_test_adds_up_scipys_over_the_strata():
    frame = chain_and_collider(500)[["A", "C", "B"]]
    tables = [pd.crosstab(part.A, part.C) for _, part in frame.groupby("B")]
    statistic = sum(chi2_contingency(t, False, "log-likelihood").statistic for t in tables)
    assert g_test(encode(frame).data, 0, 1, [2]) == pytest.approx(np.exp(-statistic / 2))


@pytest.mark.parametrize("method", METHODS)
def test_weights_count_as_repeated_rows(method):
    frame = chain_and_collider()
    table = frame.value_counts().reset_index()
    weighted = bn.learn_structure(table, method=method, weights="count")
    assert list(weighted.edges) == list(bn.learn_structure(frame, method=method).edges)


@pytest.mark.parametrize("method", METHODS)
def test_integer_codes_are_labels(method):
    frame = pd.DataFrame({"X": [0, 1, 2] * 30, "Y": [0, 1, 0] * 30})
    assert list(bn.learn_structure(frame, method=method).edges) == [("X", "Y")]


@pytest.mark.parametrize("method", METHODS)
def test_one_column_or_one_row_has_a_graph(method):
    assert list(bn.learn_structure(pd.DataFrame({"X": ["a", "b"]}), method=method)) == ["X"]
    graph = bn.learn_structure(pd.DataFrame({"X": ["a"], "Y": ["b"]}), method=method)
    assert graph.number_of_edges() == (method == "chow-liu")


def test_columns_with_many_states_are_linked_only_where_the_rows_bear_it_out():
    random = np.random.default_rng(0)
    a, c, wide = (
        random.integers(50, size=20_000),
        random.integers(50, size=20_000),
        np.arange(20_000),
    )
    frame = pd.DataFrame({"A": a, "B": (a + c // 25) % 50, "D": a % 2, "W": wide % 9000})
    assert links(bn.learn_structure(frame.astype("category"))) == {"AB", "AD"}


def test_where_the_slices_of_work_end_changes_nothing(monkeypatch):
    frame = sampled(0, size=20, chance=0.2)
    whole = list(bn.learn_structure(frame).edges)
    monkeypatch.setattr(climbing, "SLICE", 1.0)
    monkeypatch.setattr(walk, "SLICE", 1.0)
    assert list(bn.learn_structure(frame).edges) == whole


class TestBlanks:
    @pytest.mark.parametrize("method", ["orderings", "pc"])
    def test_blanks_at_random_neither_attract_arcs_nor_open_shortcuts(self, method):
        frame = chain_and_collider(5000)
        shares = [0.8 if name == "Noise" else 0.25 for name in frame]
        frame = frame.mask(np.random.default_rng(1).random(frame.shape) < shares)
        with pytest.warns(bn.Note, match="blank"):
            assert links(bn.learn_structure(frame, method=method)) == TRUE_LINKS

    def test_a_column_that_is_mostly_blank_seldom_gains_a_chance_arc(self):
        linked = 0
        for seed in range(20):
            frame = chain_and_collider(2000, seed)
            frame["Noise"] = frame.Noise.mask(frame.index % 5 > 0)
            linked += bn.learn_structure(frame).degree("Noise") > 0
        assert linked <= 3

    def test_no_row_need_be_complete(self):
        random = np.random.default_rng(0)
        a = random.random(3000) < 0.5
        frame = pd.DataFrame({"A": a, "B": noisy_copy(a, random), "C": noisy_copy(a, random)})
        frame = frame.astype(float).mask(np.arange(3000)[:, None] % 3 == np.arange(3))
        assert links(bn.learn_structure(frame)) == {"AB", "AC"}

    def test_blanks_that_depend_on_another_column_make_no_arc(self):
        frame = chain_and_collider(5000)
        frame["Noise"] = frame.Noise.mask((frame.A == 1) & (frame.index % 5 > 0))
        assert links(bn.learn_structure(frame)) == TRUE_LINKS

    def test_a_heavy_row_is_not_filled_by_one_draw(self):
        frame = chain_and_collider(5000)[["A", "B", "C"]]
        frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.3)
        table = frame.value_counts(dropna=False).reset_index()
        assert links(bn.learn_structure(table, weights="count")) == {"AB", "BC"}


@pytest.mark.parametrize("size", [1, 2, 5, 12, 30])
def test_the_best_branching_is_as_heavy_as_that_of_networkx(size):
    random = np.random.default_rng(size)
    for share in (0.15, 0.4, 1) * 5:
        worth = random.integers(1, 9, (size, size)) * (random.random((size, size)) < share) * 1.0
        np.fill_diagonal(worth, 0)
        ours = nx.from_numpy_array((worth * _branching(worth)).T, create_using=nx.DiGraph)
        theirs = nx.maximum_branching(nx.from_numpy_array(worth.T, create_using=nx.DiGraph))
        assert nx.is_branching(ours) and ours.size("weight") == theirs.size("weight")


@pytest.mark.parametrize("children", [4, 12])
def test_a_column_that_repeats_another_only_follows_it(children):
    random = np.random.default_rng(children)
    codes = random.integers(3, size=2000)
    noisy = np.where(random.random((children, 2000)) < 0.6, codes, random.integers(3, size=2000))
    rows = pd.DataFrame(noisy.T).assign(code=codes, name=np.array(["z", "x", "y"])[codes])
    for seed in range(3):
        assert list(nx.all_neighbors(bn.learn_structure(rows, seed=seed), "name")) == ["code"]
    barred = bn.learn_structure(rows, forbidden=[("code", 0), (0, "code")])
    assert barred.has_edge("name", 0) or barred.has_edge(0, "name")
