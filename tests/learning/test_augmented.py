import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

import bayesnets as bn
from bayesnets.learning import augmented
from bayesnets.tabular.count import count_each
from bayesnets.tabular.encode import encode


def tangled(seed, rows=600):
    """Each column is a noisy sum of two earlier ones."""
    rng = np.random.default_rng(seed)
    columns = [rng.integers(0, 3, rows)]
    for size in rng.integers(2, 5, 6):
        a, b = rng.integers(0, len(columns), 2)
        noise = rng.integers(0, size, rows) * (rng.random(rows) < 0.5)
        columns.append((columns[a] + columns[b] // 2 + noise) % size)
    return pd.DataFrame(dict(zip("yabcdef", columns, strict=True)))


def shared(frame, a, b):
    return sum(len(part) * mutual_info_score(part[a], part[b]) for _, part in frame.groupby("y"))


def among_features(net):
    return net.graph.subgraph(set(net.graph) - {"y"})


@pytest.mark.parametrize("seed", range(4))
def test_tan_is_the_maximum_spanning_tree(seed):
    frame, pairs = tangled(seed), nx.Graph()
    for a, b in itertools.combinations("abcdef", 2):
        pairs.add_edge(a, b, weight=shared(frame, a, b))
    net = bn.fit(frame, bn.tan("y"))
    assert nx.is_arborescence(among_features(net))
    best = nx.maximum_spanning_tree(pairs)
    assert set(map(frozenset, among_features(net).edges)) == set(map(frozenset, best.edges))


@pytest.mark.parametrize("k", [0, 1, 2, 9])
def test_kdb_takes_the_best_parents_among_more_telling_features(k):
    frame = tangled(k)
    net = bn.fit(frame, bn.kdb("y", k=k))
    order = sorted("abcdef", key=lambda name: -mutual_info_score(frame.y, frame[name]))
    for at, child in enumerate(order):
        best = sorted(order[:at], key=lambda other: -shared(frame, other, child))
        assert list(net.graph.predecessors(child)) == ["y", *best[:k]]


def test_the_class_is_never_part_of_the_tree():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 500)
    frame = pd.DataFrame({"y": y} | {name: y ^ (rng.random(500) < 0.1) for name in "abc"})
    net = bn.fit(frame, bn.tan("y"))
    assert (net.graph.out_degree("y"), len(among_features(net).edges)) == (3, 2)


def test_identical_columns_go_by_their_order():
    frame = tangled(0)[["y", "a"]].assign(b=lambda f: f.a, c=lambda f: f.a)
    assert set(among_features(bn.fit(frame, bn.tan("y"))).edges) == {("a", "b"), ("a", "c")}


def test_weights_count_as_repeated_rows():
    frame, times = tangled(5, 60), np.random.default_rng(0).integers(1, 30, 60)
    weighted = bn.fit(frame, bn.kdb("y"), weights=times)
    repeated = bn.fit(frame.loc[frame.index.repeat(times)], bn.kdb("y"))
    assert list(weighted.graph.edges) == list(repeated.graph.edges)


def test_a_pair_seldom_seen_together_does_not_win_by_chance():
    rng = np.random.default_rng(0)
    a = rng.integers(0, 2, 400)
    frame = pd.DataFrame({"y": 0, "a": a, "b": a ^ (rng.random(400) < 0.3)})
    rare = frame.assign(c=pd.Series(a[:4]), d=pd.Series(frame.b[:4]))
    assert among_features(bn.fit(rare, bn.tan("y"))).to_undirected().has_edge("a", "b")


def test_summed_chunks_give_the_same_graph(monkeypatch):
    data, recipe = encode(tangled(3), "y").data, bn.kdb("y")
    whole, sizes = recipe.parents(data), data.sizes.tolist()
    families = list(recipe.families(sizes))
    halves = [count_each(data.take(rows), families) for rows in np.split(np.arange(600), 2)]
    monkeypatch.setattr(augmented, "BATCH", 50)
    assert recipe.parents_from(sizes, map(np.add, *halves)) == whole


def test_a_parent_that_would_make_a_table_too_large_is_passed_over():
    codes = np.arange(20_000) % 5000
    wide = {name: pd.Categorical(codes) for name in "ab"}
    net = bn.fit(pd.DataFrame({"y": codes % 2, **wide, "c": codes % 3}), bn.kdb("y"))
    assert set(among_features(net).edges) == {("a", "c")}


def test_too_many_features_are_refused():
    with pytest.raises(bn.TooLarge, match="3,000"):
        next(bn.tan("y").families([2] * 3002))


@pytest.mark.parametrize("k", [-1, 1.5, True])
def test_k_is_a_count(k):
    with pytest.raises(bn.InvalidInput, match="whole number"):
        bn.kdb("y", k=k)
