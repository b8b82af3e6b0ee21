"""A beam search for cliques in whose cells the model's errors pile up instead of cancelling.

A cell whose errors sum to R, with squares that sum to Q, scores (R^2 - Q) / (Q + 2): zero on
average if the errors are noise, and always zero for a single row.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesnets.core.arrays import Codes, Floats, Ints
from bayesnets.core.compiled import kernel
from bayesnets.learning.auto.terms import Singles
from bayesnets.learning.auto.views import Members

MOST_MEMBERS = 5
BEAM = 4
SHORTLIST = 32  # of each size
WANTED = 10  # cliques from one search


@dataclass(frozen=True, eq=False)
class Search:
    """`lines` are the views that may join a clique; `sizes` and `variables` are by view."""

    lines: Ints
    sizes: Ints
    variables: Ints
    most_cells: int

    def cliques(self, codes: Codes, lanes: Singles, tried: Collection[Members]) -> list[Members]:
        """New cliques grown from the first lines, none inside another."""
        beam: list[Members] = [(seed,) for seed in self.lines[: 2 * BEAM].tolist()]
        found: dict[Members, float] = {}
        for _ in range(1, MOST_MEMBERS):
            scores = np.zeros((len(beam), len(self.lines)))
            facts = self.lines, self.sizes, self.variables, self.most_cells
            _score(codes, lanes, np.array(beam), *facts, scores)
            level: dict[Members, float] = {}
            for at in np.argsort(-scores, axis=None, kind="stable")[:SHORTLIST].tolist():
                stem, line = divmod(at, len(self.lines))
                if (score := scores.item(at)) > -np.inf:
                    level[tuple(sorted((*beam[stem], self.lines.item(line))))] = score
            if not level:
                break
            beam = list(level)[:BEAM]
            found |= {new: score for new, score in level.items() if score > 0 and new not in tried}

        sizes = self.sizes.tolist()
        chosen: list[set[int]] = []
        # Of two that score alike, the smaller table is the less likely to be luck.
        for new in sorted(found, key=lambda m: -found[m] / math.prod(sizes[x] for x in m) ** 0.15):
            if not any(old.issubset(new) or old.issuperset(new) for old in chosen):
                chosen.append(set(new))
                if len(chosen) == WANTED:
                    break
        return [tuple(sorted(members)) for members in chosen]


def lanes_of(errors: Any, weights: Floats, stands_for: Floats) -> Singles:
    """Each row's errors along their three main directions, and then the sum of their squares.

    Up to four classes this loses nothing. With more, it attends to those most confused just now.
    """
    errors = errors * (weights * stands_for)
    directions = np.linalg.eigh(errors @ errors.T).eigenvectors[:, -3:]
    lanes = np.zeros((errors.shape[1], 4), np.float32)
    lanes[:, : directions.shape[1]] = errors.T @ directions
    # A row that occurred several times is so many witnesses; one drawn to stand for others is not.
    lanes[:, 3] = (lanes**2).sum(axis=1) * (1 - (1 - 1 / np.maximum(weights, 1)) / stands_for)
    return lanes


@kernel
def _score(
    codes: Codes,
    lanes: Singles,
    stems: Ints,
    lines: Ints,
    sizes: Ints,
    variables: Ints,
    most_cells: int,
    scores: Floats,
) -> None:
    """Score each stem with each line."""
    rows = len(lanes)
    errors, sums = lanes.ravel(), np.zeros(4 * most_cells, np.float32)
    numbers, cells = np.empty(rows, np.uint32), np.empty(rows, np.uint32)
    for stem in range(len(stems)):
        span = 1
        for row in range(rows):
            numbers[row] = 0
        for member in stems[stem]:
            span *= sizes[member]
            for row in range(rows):
                numbers[row] = numbers[row] * sizes[member] + codes[member, row]
        for at in range(len(lines)):
            size, line = sizes[lines[at]], codes[lines[at]]
            allowed = span * size <= most_cells
            for member in stems[stem]:
                allowed &= variables[member] != variables[lines[at]]
            if not allowed:
                scores[stem, at] = -np.inf
                continue
            for row in range(rows):
                cells[row] = 4 * (numbers[row] * size + line[row])
            for row in range(rows):
                for lane in range(4):
                    sums[np.uint32(cells[row] + lane)] += errors[np.uint32(4 * row + lane)]
            score = np.float32(0)
            for visit in range(min(rows, span * size)):
                cell = cells[visit] if rows < span * size else np.uint32(4 * visit)
                squares, piled = sums[cell + 3], np.float32(0)
                for lane in range(3):
                    piled += sums[cell + lane] * sums[cell + lane]
                for lane in range(4):
                    sums[cell + lane] = 0
                score += (piled - squares) / (squares + np.float32(2))
            scores[stem, at] = score
