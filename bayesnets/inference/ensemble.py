"""The "auto" classifier's model: a weighted product of families of a Bayesian network.

    P(y | row)  is proportional to  P(y) * product of (P(x | y, parents) / P(x | parents)) ** weight

With the star's families and weights of one, that is naive Bayes. The ratio is a family's *lift*:
the rows counted with that class, value and parents, over the rows to expect if the value said
nothing more about the class than its parents do. A *clique* is a few features counted together
with the target; each member in turn is the child of the others, under a weight of its own.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.compiled import kernel, thread_count, threaded

BLOCK = 8192  # rows scored at once


def lift(seen: Any, of_class: Any, share: Any, imaginary: float) -> Any:
    """Rows seen over rows expected, drawn towards one by some imaginary rows on both sides.

    `of_class` rows have this class and these parents; `share` of all such rows have this value.
    """
    return (seen + imaginary) / (of_class * share + imaginary)


@dataclass(frozen=True)
class View:
    """A variable with its states in groups, so that a number can be read coarsely or finely.

    The first `blurred` groups are rising bands: a row in one counts in part for its neighbours.
    """

    variable: int
    groups: tuple[int, ...]
    blurred: int = 0

    @cached_property
    def size(self) -> int:
        return max(self.groups) + 1

    @cached_property
    def _group_of_code(self) -> Codes:
        return np.array([*self.groups, BLANK], np.int16)

    @cached_property
    def blur(self) -> Floats:
        """Column j says how a row of group j is shared out: by a bell curve one band wide."""
        shares, bands = np.eye(self.size), np.arange(self.blurred)
        shares[: self.blurred, : self.blurred] = np.exp(-0.5 * (bands[:, None] - bands) ** 2)
        return shares / shares.sum(axis=0)

    def read(self, codes: Codes) -> Codes:
        """Each row's group, or BLANK where nothing is known."""
        return self._group_of_code.take(codes[self.variable])


@dataclass(frozen=True, eq=False)
class Clique:
    """`counts` has an axis for each view and then the target's; `weights` has one for each view."""

    views: tuple[View, ...]
    counts: Floats
    weights: tuple[float, ...] = ()

    @cached_property
    def smoothed(self) -> Floats:
        """The counts, shared out along each blurred axis."""
        cells = self.counts
        for axis, view in enumerate(self.views):
            if view.blurred:
                before = math.prod(self.counts.shape[:axis])
                cells = view.blur @ cells.reshape(before, view.size, -1)
        return cells.reshape(self.counts.shape)

    @cached_property
    def imaginary(self) -> float:
        """How many rows `lift` adds. Blurred counts are steadier, and need fewer."""
        return (0.7 if self.views[1:] else 1.5) * 0.2 ** sum(v.blurred > 0 for v in self.views)

    def log_lifts(self, child: int, unknown: tuple[int, ...] = ()) -> Floats:
        """One family's table. Parents in `unknown` gain a last place, where they are summed out."""
        counts = self.smoothed
        for axis in unknown:
            if axis != child:
                counts = np.concatenate([counts, counts.sum(axis, keepdims=True)], axis)
        of_class, rows = counts.sum(child, keepdims=True), counts.sum(-1, keepdims=True)
        share = rows / np.maximum(rows.sum(child, keepdims=True), np.finfo(float).tiny)
        return np.log(lift(counts, of_class, share, self.imaginary))

    def strength(self, child: int) -> float:
        """What one family adds to the log score of a training row's own class, on average."""
        mean = (self.counts * self.log_lifts(child)).sum() / self.counts.sum()
        return float(self.weights[child] * mean)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`prior` is P(y). `offset` recentres the log odds; each family brings its weight's part of it.

    So a family whose child is unknown adds exactly nothing, and no evidence gives the prior.
    """

    prior: Floats
    offset: Floats
    cliques: tuple[Clique, ...]

    @cached_property
    def views(self) -> tuple[View, ...]:
        return tuple(dict.fromkeys(view for clique in self.cliques for view in clique.views))

    def log_scores(self, codes: Codes) -> Floats:
        """Rows by classes, from a line of codes for each variable. A blank is summed out."""
        views = self.views
        line_of = {view: line for line, view in enumerate(views)}
        lowest = codes.min(axis=1, initial=0)
        unknown = {v for v in views if lowest[v.variable] == BLANK}
        lines = [np.array([line_of[view] for view in clique.views]) for clique in self.cliques]
        tables = [
            table if unknown.isdisjoint(clique.views) else self._table(clique, unknown)
            for clique, table in zip(self.cliques, self._tables, strict=True)
        ]
        answers = np.empty((codes.shape[1], len(self.prior)))

        def score(start: int) -> None:
            block, scores = codes[:, start : start + BLOCK], answers[start : start + BLOCK]
            groups = np.array([view.read(block) for view in views])
            scores[:] = np.log(self.prior)
            for members, table in zip(lines, tables, strict=True):
                _add_rows(groups, members, np.array(table.shape), table.ravel(), scores)

        threaded(score, range(0, len(answers), BLOCK), thread_count(answers.size * len(tables)))
        return answers

    def probabilities(self, codes: Codes) -> Floats:
        scores = self.log_scores(codes)
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=1, keepdims=True)
        return scores

    @cached_property
    def _offset_per_weight(self) -> Floats:
        return self.offset / sum(sum(clique.weights) for clique in self.cliques)

    @cached_property
    def _tables(self) -> list[Floats]:
        return [self._table(clique, set()) for clique in self.cliques]

    def _table(self, clique: Clique, unknown: set[View]) -> Floats:
        """What its families add to the scores. An unknown view's axis gains a place for BLANK."""
        axes = tuple(axis for axis, view in enumerate(clique.views) if view in unknown)
        table = np.zeros([size + (axis in axes) for axis, size in enumerate(clique.counts.shape)])
        for child, weight in enumerate(clique.weights):
            if weight:
                known = (slice(None),) * child + (slice(clique.views[child].size),)
                table[known] += weight * (clique.log_lifts(child, axes) + self._offset_per_weight)
        return table


@kernel
def _add_rows(groups: Codes, lines: Ints, shape: Ints, table: Floats, scores: Floats) -> None:
    rows, classes = scores.shape
    cells = np.zeros(rows, np.int32)
    for axis in range(len(lines)):
        size, line = np.int32(shape[axis]), groups[lines[axis]]
        for row in range(rows):
            cells[row] = cells[row] * size + (line[row] if line[row] >= 0 else size - 1)
    for row in range(rows):
        for state in range(classes):
            scores[row, state] += table[np.uint32(cells[row] * classes + state)]
