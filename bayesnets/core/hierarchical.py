"""The hierarchical prior: a row of a table leans on the same table with one parent fewer.

    P(x | a, b) = (n(a, b, x) + m P(x | a)) / (n(a, b) + m)

and so on down to P(x), which leans on the uniform row. Each level has its own strength m. Taking
one row out of the counts shows how well a strength would have predicted that row, in closed form.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesnets.core.arrays import Floats
from bayesnets.core.checks import positive
from bayesnets.core.priors import FOR_NONE, Prior
from bayesnets.core.variable import Variable

LOG_STRENGTHS = np.log(2.0) * np.arange(-4, 13)
LOG_BELIEF = -0.5 * ((LOG_STRENGTHS - np.log(3.0)) / 1.5) ** 2  # what decides if the data cannot


@dataclass(frozen=True)
class Hierarchical(Prior):
    """A sparse row borrows from the table without the last parent, and that one likewise.

    `strength` is how many imaginary rows it borrows; by default the data decides, level by level.
    Here the second row has no data, and follows the first instead of being uniform:

    >>> coin, mint = Variable("coin", ("heads", "tails")), Variable("mint", ("old", "new"))
    >>> Hierarchical(2).estimate(np.array([[7.0, 1.0], [0.0, 0.0]]), coin, [mint])
    array([[0.86, 0.14],
           [0.8 , 0.2 ]])
    """

    strength: float | None = None

    def __post_init__(self) -> None:
        if self.strength is not None:
            positive("strength", self.strength, FOR_NONE)

    def pseudo_counts(self, counts: Floats, child: Variable, parents: Sequence[Variable]) -> Floats:
        levels = [counts]
        while levels[-1].ndim > 1:
            levels.append(levels[-1].sum(axis=-2))
        # The level above, and what it says of each cell once a row of that cell is taken out.
        above = held_out = np.full(child.size, 1 / child.size)
        for cells in reversed(levels):
            if cells.ndim > 1:
                above, held_out = above[..., None, :], held_out[..., None, :]
            totals = cells.sum(axis=-1, keepdims=True)
            taken = np.minimum(cells, 1)  # a fraction of a row can only be taken out whole
            rest, others = cells - taken, totals - taken
            strength = self.strength or _strength(cells, rest, others, held_out)
            borrowed = strength * above
            above = (cells + borrowed) / (totals + strength)
            held_out = (rest + strength * held_out) / (others + strength)
        return borrowed


def _strength(cells: Floats, rest: Floats, others: Floats, held_out: Floats) -> float:
    """The mean of the candidates, weighted by how well they predict the rows taken out.

    Unlike the best candidate it moves smoothly with the counts.
    """
    seen = cells > 0
    cells, rest, others = cells[seen], rest[seen], others[seen]
    held_out = np.broadcast_to(held_out, seen.shape)[seen]
    fit = LOG_BELIEF.copy()
    for start in range(0, len(cells), 4096):
        part, strengths = slice(start, start + 4096), np.exp(LOG_STRENGTHS)[:, None]
        chances = (rest[part] + strengths * held_out[part]) / (others[part] + strengths)
        fit += (np.log(chances) * cells[part]).sum(axis=1)
    weights = np.exp(fit - fit.max())
    return float(np.exp(weights @ LOG_STRENGTHS / weights.sum()))
