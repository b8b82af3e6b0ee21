"""ID3 (Quinlan, 1986), with C4.5's treatment of blanks and its pruning.

A node splits on the feature that gains most, into a child for each state that its rows have. A
row that is blank there goes down every branch, in proportion to the rows that are not. Nodes are
numbered level by level, so a node's children are neighbours, and many nodes are counted in one
pass by treating each row's node as one more variable. The target is variable 0.
"""

from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Flags, Floats, Ints
from bayesnets.core.compiled import kernel
from bayesnets.core.errors import TooLarge
from bayesnets.core.limits import MAX_CELLS
from bayesnets.core.variable import Variable
from bayesnets.tabular.binning import entropy
from bayesnets.tabular.count import Coded, count, count_each, distinct

LEAF = 0  # in place of a feature; no node splits on the target
BATCH_NODES, BATCH_CELLS = 4096, 2**21  # counted in one pass
LEAST_SHARE = 1e-3  # of a row; blanks would otherwise copy it to every node of a large tree
CONFIDENCE = 0.25  # C4.5's default for pruning


@dataclass(frozen=True, eq=False)
class Tree:
    """By node: its parent, the parent's state that leads to it, its feature and its class counts.

    `gains` has a line for each node that splits and a column for each feature, NaN where the
    feature was no candidate. The root's parent and branch are -1.
    """

    parent: Ints
    branch: Ints
    feature: Ints
    counts: Floats
    gains: Floats

    @cached_property
    def first_child(self) -> Ints:
        """The children of node i run from first_child[i] up to first_child[i + 1]."""
        return np.searchsorted(self.parent, np.arange(len(self.parent) + 1))

    @cached_property
    def levels(self) -> list[slice]:
        found = [slice(0, 1)]
        while (start := found[-1].stop) < len(self.parent):
            found.append(slice(start, int(self.first_child[start])))
        return found

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node + 1])

    def check(self, sizes: Ints) -> None:
        """Raise ValueError unless this is a tree over variables of these sizes."""
        parent, branch, feature, counts = self.parent, self.branch, self.feature, self.counts
        nodes = np.arange(len(parent))
        if not (
            parent.shape == branch.shape == feature.shape == nodes.shape
            and counts.shape == (len(nodes), sizes[0])
            and parent[0] == -1
            and ((parent >= 0) & (parent < nodes))[1:].all()
            and ((feature >= 0) & (feature < len(sizes))).all()
            and ((branch[1:] >= 0) & (branch[1:] < sizes[feature[parent[1:]]])).all()
            and (np.diff(parent[1:] * sizes.max() + branch[1:]) > 0).all()
            and ((np.diff(self.first_child) > 0) == (feature != LEAF)).all()
            and len(self.levels) <= len(sizes)
        ):
            raise ValueError("its nodes do not form a tree over its variables")
        if not ((counts >= 0).all() and (counts < 1e300).all() and counts.any(axis=1).all()):
            raise ValueError("each node needs finite counts, none negative and not all zero")

    def shares(self, smoothing: float) -> Floats:
        """Each node's class probabilities, with so many imaginary rows that follow its parent's."""
        shares = self.counts / self.counts.sum(axis=1, keepdims=True)
        for level in self.levels[1:] if smoothing else ():
            cells = self.counts[level] + smoothing * shares[self.parent[level]]
            shares[level] = cells / cells.sum(axis=1, keepdims=True)
        return shares


def gain(counts: Floats, rows: Floats | float) -> Floats:
    """Bits about the class, from counts [..., state, class] and the rows with blanks included.

    A feature that is blank in some rows tells nothing about those, so its gain shrinks with them.

    >>> gain(np.array([[2.0, 0.0], [0.0, 2.0]]), 8).item()
    0.5
    """
    by_state = counts.sum(axis=-1)
    before = by_state.sum(axis=-1) * entropy(counts.sum(axis=-2))
    return np.maximum(before - (by_state * entropy(counts)).sum(axis=-1), 0) / rows


class _Batch(NamedTuple):
    """Neighbouring nodes, and the pieces of rows in them, sorted by node."""

    depth: int
    parent: Ints
    branch: Ints
    node: Ints  # from 0, within the batch
    row: Ints
    share: Floats


def grow(data: Coded, max_depth: int | None, min_rows: float, min_gain: float) -> Tree:
    """Split until a node is pure or no feature divides it. Of equal gains, the first wins."""
    unit = 1.0 if data.weights is None else min(1.0, data.weights[data.weights > 0].min())
    data = distinct(data)
    assert data.weights is not None
    weights, rows = data.weights / unit, np.flatnonzero(data.weights > 0)
    width = int(np.clip(BATCH_CELLS // (data.sizes.sum() * data.sizes[0]), 1, BATCH_NODES))
    root = np.array([-1])
    pending = deque([_Batch(0, root, root, np.zeros_like(rows), rows, np.ones(len(rows)))])
    done, nodes = [], 0
    while pending:
        batch = pending.popleft()
        node = Variable("node", tuple(range(len(batch.parent))))
        codes = np.vstack([data.codes.take(batch.row, axis=1), batch.node.astype(np.int16)])
        here = Coded((*data.variables, node), codes, weights[batch.row] * batch.share)
        counts = count(here, (len(data.variables), 0))
        sizes = counts.sum(axis=1)
        # Less than half a row of other classes is only the dust of rows with blanks.
        impure = (sizes - counts.max(axis=1) >= 0.5) & (sizes >= min_rows - 1e-9)
        gains = _gains(here, sizes, impure & (batch.depth != max_depth))
        ranks = np.nan_to_num(gains.round(12), nan=-1)
        splits = ranks.max(axis=1, initial=-1) >= min_gain
        feature = np.full(len(sizes), LEAF)
        if splits.any():
            feature[splits] = ranks[splits].argmax(axis=1) + 1
            pending += _children(batch, here, feature, nodes, width)
        done.append((batch.parent, batch.branch, feature, counts * unit, gains[splits]))
        nodes += len(feature)
        if nodes * data.sizes[0] > MAX_CELLS:
            raise TooLarge(
                f"The tree's class counts pass the limit of {MAX_CELLS:,} cells. "
                "Set max_depth= or min_rows=, or merge some classes."
            )
    return Tree(*map(np.concatenate, zip(*done, strict=True)))


def _gains(here: Coded, sizes: Floats, wanted: Flags) -> Floats:
    """Nodes by features; NaN unless the node is wanted and the feature divides its rows."""
    node = len(here.variables) - 1
    gains = np.full((len(sizes), node - 1), np.nan)
    if wanted.any():
        for at, table in enumerate(count_each(here, [(node, f, 0) for f in range(1, node)])):
            divides = np.flatnonzero(wanted)[table[wanted].any(axis=2).sum(axis=1) > 1]
            gains[divides, at] = gain(table[divides], sizes[divides])
    return gains


def _children(batch: _Batch, here: Coded, feature: Ints, first: int, width: int) -> list[_Batch]:
    """The next level under a batch whose first node has the number `first`."""
    assert here.weights is not None
    pieces = np.flatnonzero(feature[batch.node] != LEAF)
    state = here.codes[feature[batch.node[pieces]], pieces]
    seen, blank, span = pieces[state != BLANK], pieces[state == BLANK], int(here.sizes.max())
    keys, child = np.unique(batch.node[seen] * span + state[state != BLANK], return_inverse=True)
    parent, branch = np.divmod(keys, span)
    sizes = np.bincount(child, here.weights[seen])
    fraction = sizes / np.bincount(parent, sizes)[parent]

    start, stop = (np.searchsorted(parent, batch.node[blank] + end) for end in (0, 1))
    copies = np.repeat(blank, stop - start)
    copied_to = np.arange(len(copies)) + np.repeat(stop - np.cumsum(stop - start), stop - start)
    shares = batch.share[copies] * fraction[copied_to]
    kept = shares >= LEAST_SHARE

    child = np.concatenate([child, copied_to[kept]])
    order = np.argsort(child, kind="stable")
    child, row = child[order], batch.row[np.concatenate([seen, copies[kept]])[order]]
    share = np.concatenate([batch.share[seen], shares[kept]])[order]
    batches = []
    for low in range(0, len(keys), width):
        nodes, at = slice(low, low + width), slice(*np.searchsorted(child, [low, low + width]))
        place = (batch.depth + 1, first + parent[nodes], branch[nodes])
        batches.append(_Batch(*place, child[at] - low, row[at], share[at]))
    return batches


def pruned(tree: Tree) -> Tree:
    """A node becomes a leaf unless its subtree has a lower pessimistic count of errors."""
    from scipy.special import betaincinv

    rows, right = tree.counts.sum(axis=1), tree.counts.max(axis=1)
    errors = rows * betaincinv(rows - right + 1, right, 1 - CONFIDENCE)
    splits = tree.feature != LEAF
    below = np.zeros(len(rows))
    for level in reversed(tree.levels):
        splits[level] &= below[level] < errors[level]
        np.add.at(below, tree.parent[level], np.where(splits[level], below[level], errors[level]))
    kept = np.ones(len(rows), dtype=bool)
    for level in tree.levels[1:]:
        kept[level] = (kept & splits)[tree.parent[level]]
    parent = np.append(np.cumsum(kept) - 1, -1)[tree.parent[kept]]
    feature = np.where(splits, tree.feature, LEAF)[kept]
    gains = tree.gains[(kept & splits)[tree.feature != LEAF]]
    return Tree(parent, tree.branch[kept], feature, tree.counts[kept], gains)


def class_probabilities(tree: Tree, shares: Floats, codes: Codes) -> Floats:
    """Rows by classes. A state for which a node has no branch gets that node's own shares."""
    rows = tree.counts.sum(axis=1)
    fraction = rows / np.bincount(tree.parent + 1, rows)[tree.parent + 1]
    out = np.zeros((codes.shape[1], shares.shape[1]))
    lines = np.ascontiguousarray(codes)
    _descend(tree.feature, tree.first_child, tree.branch, fraction, shares, lines, out)
    return out


@kernel
def _descend(
    feature: Ints,
    first_child: Ints,
    branch: Ints,
    fraction: Floats,
    shares: Floats,
    codes: Codes,
    out: Floats,
) -> None:
    nodes, amounts = np.empty(len(feature), np.int64), np.empty(len(feature))  # a stack
    for row in range(len(out)):
        nodes[0], amounts[0], height = 0, 1.0, 1
        while height:
            height -= 1
            node, amount, before = nodes[height], amounts[height], height
            state = codes[feature[node], row]
            for child in range(first_child[node], first_child[node + 1]):
                if state == BLANK or state == branch[child]:
                    nodes[height] = child
                    amounts[height] = amount * fraction[child] if state == BLANK else amount
                    height += 1
            if height == before:
                for at in range(out.shape[1]):
                    out[row, at] += amount * shares[node, at]
