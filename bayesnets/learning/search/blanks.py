"""Filling blanks, so that every family that a search tries is scored on the same rows.

Scoring each family on its own complete rows would favour parents with many blanks, and a blank as
a state of its own would link the neighbours of every variable that has some. So this is structural
EM (Friedman, 1998) in its stochastic form: draw each blank given the rest of its row, search for a
graph on the filled rows, draw again under that graph, and so on. It assumes that whether a cell is
blank depends only on what the row shows.
"""

import math
import time
from dataclasses import replace

import numpy as np

from bayesnets.core.arrays import BLANK, Codes, Floats, Ints
from bayesnets.core.model import Parents
from bayesnets.core.priors import BDeu
from bayesnets.learning.estimate import count_families, from_counts
from bayesnets.learning.search.clock import Clock
from bayesnets.learning.search.constraints import Constraints, parents_of
from bayesnets.learning.search.ordering import search_orderings
from bayesnets.learning.search.scorer import scorer_for
from bayesnets.learning.search.scores import Score
from bayesnets.tabular.count import Coded, count

ROUNDS = 5
SWEEPS = 6  # over all the blanks, in each round
MOST_COPIES = 200_000  # rows added by splitting heavy ones
BATCH = 2**20  # probabilities held at once


def filled(data: Coded, rules: Constraints, random: np.random.Generator, clock: Clock) -> Coded:
    """Rows without blanks. Under a time limit, about half is left for the search itself."""
    reserve = min(clock.deadline - time.monotonic(), 1e9) / 2
    data = _light_rows(data)
    blanks = {at: np.flatnonzero(line == BLANK) for at, line in enumerate(data.codes)}
    parents: Parents = ((),) * len(blanks)
    # Draws keep only the dependence that their graph has, so it should be generous, as under AIC.
    # But they magnify a chance arc in a column that is mostly blank, so then the penalty is higher.
    seen = min(count(data, [at]).sum() for at in blanks) / data.total
    score = Score(penalty=1 + (1 - seen) ** 2 * math.log(data.total))
    _draw(data, parents, blanks, random)
    for _ in range(ROUNDS):
        scorer = scorer_for(data, score, 4096 * len(blanks))
        parents = parents_of(search_orderings(scorer, rules, random, clock, quick=True))
        for _ in range(SWEEPS):
            if not clock.running(reserve=reserve):
                return data
            _draw(data, parents, blanks, random)
    return data


def _light_rows(data: Coded) -> Coded:
    """A copy in which rows with blanks weigh about one, since one draw speaks for a whole row."""
    if data.weights is None:
        return replace(data, codes=data.codes.copy())
    heavy = data.weights * (data.codes.min(axis=0) == BLANK)
    copies = np.ceil(heavy / max(1, heavy.sum() / MOST_COPIES)).astype(np.int64).clip(1)
    weights = np.repeat(data.weights / copies, copies)
    return Coded(data.variables, np.repeat(data.codes, copies, axis=1), weights)


def _draw(
    data: Coded, parents: Parents, blanks: dict[int, Ints], random: np.random.Generator
) -> None:
    """Fit the tables, and draw each blank anew given its parents, children and their parents."""
    model = from_counts(data.variables, parents, count_families(data, parents), BDeu())
    holding: list[list[tuple[list[int], Floats]]] = [[] for _ in parents]
    for child, family in enumerate(model.families):
        members, logs = [*family.parents, child], np.log(family.table)
        for axis, member in enumerate(members):
            holding[member].append(
                (members[:axis] + members[axis + 1 :], np.moveaxis(logs, axis, 0))
            )
    for at, every in blanks.items():
        step = max(1, BATCH // data.sizes[at])
        for rows in (every[start : start + step] for start in range(0, len(every), step)):
            odds = sum(_entries(data.codes, rows, *table) for table in holding[at])
            totals = np.exp(odds - np.max(odds, axis=0)).cumsum(axis=0)
            data.codes[at, rows] = (totals < totals[-1] * random.random(len(rows))).sum(axis=0)


def _entries(codes: Codes, rows: Ints, others: list[int], table: Floats) -> Floats:
    """The table's entries for each state on its first axis and each row."""
    cells = np.zeros(len(rows), np.int64)
    for other, size in zip(others, table.shape[1:], strict=True):
        cells = cells * size + codes[other].take(rows)
    return table.reshape(len(table), -1).take(cells, axis=1)
