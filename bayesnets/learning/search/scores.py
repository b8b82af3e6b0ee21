"""Scores of graphs: a sum over families, in natural logarithms, where more is better.

Every score here gives a family the term of its table less the term of its parents' table. For
counts n, a table's term is

    BIC, AIC   sum(n log n) - cells * penalty        penalty = log(rows) / 2, or 1
    BDeu, K2   sum(lgamma(n + a) - lgamma(a))        a = the pseudo-count of a cell

BDeu has a = ess / cells. K2 has a = 1 in the family's table, and so as many as the child has states
in the parents' table. Empty cells add nothing, so a table too large to hold can be scored too.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from bayesnets.core.arrays import Floats
from bayesnets.core.compiled import kernel
from bayesnets.core.errors import InvalidInput
from bayesnets.core.limits import MAX_AXES, MAX_CELLS
from bayesnets.core.model import Parents
from bayesnets.core.priors import DEFAULT_PRIOR, BDeu
from bayesnets.tabular.count import Coded, count, distinct


class Score(NamedTuple):
    """BIC and AIC have a `penalty`, BDeu has an `ess`, and K2 has `k2`."""

    penalty: float = 0.0
    ess: float = 0.0
    k2: bool = False


def as_score(score: Any, rows: float) -> Score:
    """A score's name, or a BDeu prior, as the score for data with so many rows."""
    if isinstance(score, BDeu):
        return Score(ess=float(score.ess))
    named = {
        "bic": Score(penalty=math.log(rows) / 2),
        "aic": Score(penalty=1.0),
        "bdeu": Score(ess=float(DEFAULT_PRIOR.ess)),
        "k2": Score(k2=True),
    }
    if not isinstance(score, str) or score.lower() not in named:
        raise InvalidInput(
            f"score= takes 'bic', 'aic', 'bdeu', 'k2' or bn.BDeu(ess), not {score!r:.80}."
        )
    return named[score.lower()]


@kernel
def term(score: Score, counts: Floats, cells: float, merged: int) -> float:
    """The term of a table with so many cells, each the sum of `merged` cells of the family's."""
    total = 0.0
    if score.ess or score.k2:
        pseudo = float(merged) if score.k2 else score.ess / cells
        empty = math.lgamma(pseudo)
        for n in counts:
            if n > 0:
                total += math.lgamma(n + pseudo) - empty
        return total
    for n in counts:
        if n > 0:
            total += n * math.log(n)
    return total - score.penalty * cells


def family_score(data: Coded, child: int, parents: Sequence[int], score: Score) -> float:
    """The score of one family on rows without blanks, however large its table."""

    def term_of(members: Sequence[int], merged: int) -> float:
        cells = math.prod(data.variables[member].size for member in members)
        dense = cells <= min(data.rows, MAX_CELLS) and len(members) <= MAX_AXES
        counts = count(data, members).ravel() if dense else distinct(data.select(members)).weights
        assert counts is not None
        return term(score, counts, float(min(cells, 10**300)), merged)

    return term_of((*parents, child), 1) - term_of(parents, data.variables[child].size)


def graph_score(data: Coded, parents: Parents, score: Score) -> float:
    return math.fsum(family_score(data, child, above, score) for child, above in enumerate(parents))
