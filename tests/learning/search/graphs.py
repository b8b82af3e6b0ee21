"""Random data from known graphs, and slow, plain oracles for scores and equivalence."""

import itertools
import math

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy


def sampled(seed, size=5, rows=400, chance=0.5):
    """Rows from a random network with two or three states a variable, in shuffled columns."""
    random, columns = np.random.default_rng(seed), {}
    for name in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:size]:
        parents = [other for other in columns if random.random() < chance][-3:]
        table = random.dirichlet([0.5] * random.integers(2, 4), [3] * len(parents))
        totals = table[tuple(columns[parent] for parent in parents)].cumsum(axis=-1)
        columns[name] = (random.random((rows, 1)) > totals[..., :-1]).sum(axis=1)
    return pd.DataFrame(columns)[random.permutation(list(columns)).tolist()]


def noisy_copy(values, random, flips=0.1):
    return values ^ (random.random(len(values)) < flips)


def chain_and_collider(rows=3000, seed=0):
    """A - B - C -> E <- D, E -> F, and Noise apart."""
    random = np.random.default_rng(seed)
    a, d, noise = random.random((3, rows)) < 0.5
    b = noisy_copy(a, random)
    c = noisy_copy(b, random)
    e = noisy_copy(c | d, random)
    columns = {"F": noisy_copy(e, random), "E": e, "A": a, "B": b, "C": c, "D": d, "Noise": noise}
    return pd.DataFrame(columns).astype(int)


def family_score(frame, child, parents, score):
    """The textbook formulas, on the whole dense table."""
    codes = [np.unique(frame[name], return_inverse=True)[1] for name in (*parents, child)]
    table = np.zeros([line.max() + 1 for line in codes])
    np.add.at(table, tuple(codes), 1)
    table = table.reshape(-1, table.shape[-1])
    (rows, states), totals = table.shape, table.sum(axis=1, keepdims=True)
    if score in ("bic", "aic"):
        penalty = math.log(len(frame)) / 2 if score == "bic" else 1
        return xlogy(table, table / totals.clip(1)).sum() - penalty * rows * (states - 1)
    alpha = 1 if score == "k2" else 5 / table.size
    cells = gammaln(table + alpha) - gammaln(alpha)
    return cells.sum() + (gammaln(alpha * states) - gammaln(totals + alpha * states)).sum()


def graph_score(frame, graph, score="bic"):
    return sum(family_score(frame, node, list(graph.pred[node]), score) for node in graph)


def best_score(frame, score="bic"):
    """The optimum over all graphs, by dynamic programming over sets of variables."""
    names = list(frame)
    subsets = [
        frozenset(s) for k in range(len(names) + 1) for s in itertools.combinations(names, k)
    ]
    within, best = {}, {frozenset(): 0.0}
    for subset in subsets:
        for child in set(names) - subset:
            smaller = (within[child, subset - {other}] for other in subset)
            within[child, subset] = max([family_score(frame, child, subset, score), *smaller])
        if subset:
            best[subset] = max(best[subset - {x}] + within[x, subset - {x}] for x in subset)
    return best[frozenset(names)]


def links(graph):
    return {"".join(sorted(arc)) for arc in graph.edges}


def colliders(graph):
    return {
        (a, child, b)
        for child in graph
        for a, b in itertools.combinations(sorted(graph.pred[child]), 2)
        if not graph.has_edge(a, b) and not graph.has_edge(b, a)
    }


def equivalent_graphs(graph):
    for arcs in itertools.product(*[(arc, arc[::-1]) for arc in graph.edges]):
        other = nx.DiGraph(list(arcs))
        if nx.is_directed_acyclic_graph(other) and colliders(other) == colliders(graph):
            yield other
