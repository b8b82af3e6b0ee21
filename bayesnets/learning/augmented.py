"""The star with arcs between features: a tree of them (TAN), or up to k into each (kDB).

An arc is worth the information that its ends share once the target is known. Both graphs place
the features one at a time, starting from the one that says most about the target, and give each
its best parents among those already placed. kDB goes on in that order (Sahami, 1996). TAN takes
the feature with the best arc next, which grows the maximum spanning tree (Friedman, Geiger and
Goldszmidt, 1997).
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.checks import whole_number
from bayesnets.core.errors import TooLarge
from bayesnets.core.labels import Label
from bayesnets.core.limits import MAX_AXES, MAX_CELLS
from bayesnets.core.model import Parents
from bayesnets.learning.recipes import Recipe, feature_list, required
from bayesnets.tabular.count import Coded, count_each

MAX_FEATURES = 3000  # every pair of them is counted
BATCH = 2**20  # cells counted or scored at once


@dataclass(frozen=True, repr=False)
class Augmented(Recipe):
    """`families` says what to count and `parents_from` reads the counts, so chunks can be added."""

    k: int = 1
    tree: bool = False

    @property
    def name(self) -> str:
        return "tan" if self.tree else "kdb"

    def parents(self, data: Coded) -> Parents:
        sizes = data.sizes.tolist()
        batches = in_batches(self.families(sizes), sizes)
        return self.parents_from(sizes, (t for batch in batches for t in count_each(data, batch)))

    def families(self, sizes: Sequence[int]) -> Iterator[tuple[int, ...]]:
        """The target with each feature, then with each pair whose table would be allowed."""
        features, most = range(1, len(sizes)), _most_cells(sizes)
        if self.k and len(features) > MAX_FEATURES:
            raise TooLarge(
                f"There are {len(features):,} features, and the limit for a graph that compares "
                f"every pair is {MAX_FEATURES:,}. Name fewer in features=, or use bn.naive."
            )
        yield from ((0, feature) for feature in features)
        for a, b in itertools.combinations(features if self.k else (), 2):
            if sizes[0] * sizes[a] * sizes[b] <= most:
                yield (0, a, b)

    def parents_from(self, sizes: Sequence[int], counts: Iterable[Floats]) -> Parents:
        """The graph, from a table for each of `families`. A feature's best parents come first."""
        relevance, worth = np.full(len(sizes), -np.inf), np.full((len(sizes),) * 2, -np.inf)
        tables = iter(counts)
        for batch in in_batches(self.families(sizes), sizes):
            shared = _shared_information(list(itertools.islice(tables, len(batch))))
            for family, amount in zip(batch, shared.tolist(), strict=True):
                if len(family) == 2:
                    relevance[family[1]] = amount
                else:
                    worth[family[1], family[2]] = worth[family[2], family[1]] = amount

        parents: list[tuple[int, ...]] = [()] * len(sizes)
        waiting = np.argsort(-relevance, kind="stable")[:-1]
        placed: list[int] = []
        best_arc = np.full(len(sizes), -np.inf)
        while len(waiting):
            child = int(waiting[best_arc[waiting].argmax() if self.tree else 0])
            ranked = (placed[at] for at in np.argsort(-worth[child, placed], kind="stable"))
            parents[child] = self._first_that_fit(child, ranked, sizes)
            placed.append(child)
            waiting, best_arc = waiting[waiting != child], np.maximum(best_arc, worth[child])
        return tuple(parents)

    def _first_that_fit(
        self, child: int, ranked: Iterable[int], sizes: Sequence[int]
    ) -> tuple[int, ...]:
        chosen, cells, most = [0], sizes[0] * sizes[child], _most_cells(sizes)
        for parent in ranked:
            if len(chosen) > min(self.k, MAX_AXES - 2):
                break
            if cells * sizes[parent] <= most:
                chosen.append(parent)
                cells *= sizes[parent]
        return tuple(chosen)


def tan(target: Label, features: Iterable[Label] | None = None) -> Recipe:
    """Tree-augmented naive Bayes: the star, plus the tree of features that fits the data best.

    >>> net = bn.fit(bn.datasets.titanic(), bn.tan("Outcome"))
    >>> [arc for arc in net.graph.edges if "Outcome" not in arc]
    [('Class', 'Age'), ('Gender', 'Class')]
    """
    return Augmented(required(target), feature_list(features), tree=True)


def kdb(target: Label, features: Iterable[Label] | None = None, k: int = 2) -> Recipe:
    """The k-dependence classifier: the star, plus up to `k` feature parents for each feature.

    Its tables have many thin rows, so fit it with `prior=bn.Hierarchical()`.

    >>> net = bn.fit(bn.datasets.titanic(), bn.kdb("Outcome"), prior=bn.Hierarchical())
    >>> list(net.graph.predecessors("Age"))
    ['Outcome', 'Class', 'Gender']
    """
    return Augmented(required(target), feature_list(features), whole_number("k", k, 0))


def _most_cells(sizes: Sequence[int]) -> int:
    """An even share of half the network's limit; the other half is left for the star."""
    return MAX_CELLS // (2 * len(sizes))


def in_batches(
    families: Iterable[tuple[int, ...]], sizes: Sequence[int]
) -> Iterator[list[tuple[int, ...]]]:
    """The families, in lists whose tables are small enough to hold at once."""
    batch: list[tuple[int, ...]] = []
    cells = 0
    for family in families:
        batch.append(family)
        cells += math.prod([sizes[member] for member in family])
        if cells >= BATCH:
            yield batch
            batch, cells = [], 0
    if batch:
        yield batch


def _shared_information(tables: Sequence[Floats]) -> Floats:
    """What each table's last two axes share, given any other, in nats summed over its rows.

    A sum, so that a pair seldom seen together cannot win by chance. Rounded, so that a tie is
    a tie in whatever order the counts were added.
    """
    alike: dict[tuple[int, ...], list[int]] = {}
    for at, table in enumerate(tables):
        alike.setdefault(table.shape, []).append(at)
    shared = np.empty(len(tables))
    for members in alike.values():
        cells = np.array([tables[at] for at in members])
        rows, columns = cells.sum(axis=-1, keepdims=True), cells.sum(axis=-2, keepdims=True)
        lift = np.ones_like(cells)
        np.divide(cells * rows.sum(axis=-2, keepdims=True), rows * columns, lift, where=cells > 0)
        shared[members] = (cells * np.log(lift)).reshape(len(members), -1).sum(axis=1)
    return shared.round(9).astype(np.float32).astype(np.float64)
