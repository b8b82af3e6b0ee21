"""Scoring the families that a search tries, each table counted once.

A table's term depends on its set of variables only, so A -> B and B -> A share the work. Terms are
remembered under the XOR of a random 64-bit key for each variable, in a table of fixed size where a
newcomer takes the place of whatever was there.
"""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Floats, Ints
from bayesnets.core.compiled import any_int, internal
from bayesnets.learning.search.scores import Score, term
from bayesnets.tabular.bitsets import BitSets, bit_sets, count_with_each
from bayesnets.tabular.count import Coded

MOST_CELLS = 2**20  # in the table of one family
MOST_SLOTS = 2**23


class Scorer(NamedTuple):
    rows: BitSets
    score: Score
    tolerance: float  # a smaller gain may be rounding error
    keys: Ints
    known: Ints  # the key of the term in each slot
    terms: Floats
    counts: Floats  # working space
    lists: Ints  # working space
    work: Floats  # one number: roughly the nanoseconds spent, but the same on every machine


def scorer_for(data: Coded, score: Score, slots: int) -> Scorer:
    """A scorer for rows without blanks, which remembers about so many terms."""
    variables = len(data.variables)
    keys = np.random.PCG64(0).random_raw(variables + 1).view(np.int64)
    keys[-1] = 0  # the made-up variable leaves a set as it is
    slots = min(1 << slots.bit_length(), MOST_SLOTS)
    return Scorer(
        bit_sets(data),
        score,
        1e-9 + 1e-10 * data.total,
        keys,
        np.zeros(slots, np.int64),
        np.empty(slots),
        np.empty(MOST_CELLS),
        np.empty((3, variables + 1), np.int64),
        np.zeros(1),
    )


@internal
def score_additions(
    scorer: Scorer, child: int, parents: Ints, extras: Ints, floor: float, scores: Floats
) -> None:
    """The child's score with these parents and one more, for each of `extras`.

    The number of variables, as an extra, stands for none. A family gets -inf, uncounted, if its
    table is too large or its penalty alone puts it below `floor`.
    """
    sizes, keys, known, terms = scorer.rows.sizes, scorer.keys, scorer.known, scorer.terms
    shared, lasts, waiting = scorer.lists[0], scorer.lists[1], scorer.lists[2]
    key, cells, states, last_slot = 1, any_int(1), sizes[child], len(known) - 1
    for at in range(len(parents)):
        shared[at] = parents[at]
        key, cells = key ^ keys[parents[at]], cells * sizes[parents[at]]
    shared[len(parents)] = child
    for at in range(len(extras)):
        size = cells * sizes[extras[at]]
        hopeless = -scorer.score.penalty * size * (states - 1) < floor
        scores[at] = -np.inf if hopeless or size * states > MOST_CELLS else 0.0
    scorer.work[0] += 100 + 20 * len(extras)

    # The families' tables go first, since summing out the child gives their parents' for nothing.
    margin = key ^ (states << 32) if scorer.score.k2 else key  # K2's term depends on the child
    for with_child in range(1, -1, -1):
        base, width = (key ^ keys[child], cells * states) if with_child else (margin, cells)
        sign, merged = (1.0, 1) if with_child else (-1.0, states)
        at = 0
        while at < len(extras):
            unknown = used = 0
            while at < len(extras):
                wanted, size = base ^ keys[extras[at]], width * sizes[extras[at]]
                if known[wanted & last_slot] == wanted:
                    scores[at] += sign * terms[wanted & last_slot]
                elif scores[at] > -np.inf:
                    if used + size > MOST_CELLS:
                        break
                    lasts[unknown], waiting[unknown] = extras[at], at
                    unknown, used = unknown + 1, used + size
                at += 1
            if unknown:
                members, counts = shared[: len(parents) + with_child], scorer.counts[:used]
                work = count_with_each(scorer.rows, members, lasts[:unknown], counts)
                scorer.work[0] += work + 8 * used
                for found in range(unknown):
                    size, own = sizes[lasts[found]], keys[lasts[found]]
                    table, counts = counts[: width * size], counts[width * size :]
                    value = _remember(scorer.score, known, terms, base ^ own, table, merged)
                    scores[waiting[found]] += sign * value
                    if with_child and known[(margin ^ own) & last_slot] != margin ^ own:
                        _sum_out(table, cells, states, size)
                        table = table[: cells * size]
                        _remember(scorer.score, known, terms, margin ^ own, table, states)


@internal
def _remember(
    score: Score, known: Ints, terms: Floats, key: int, table: Floats, merged: int
) -> float:
    slot = key & (len(known) - 1)
    known[slot], terms[slot] = key, term(score, table, float(len(table)), merged)
    return terms[slot]


@internal
def _sum_out(table: Floats, before: int, middle: int, after: int) -> None:
    """Sum a flat table of three axes over the middle one, into the table's own first cells."""
    for outer in range(before):
        for inner in range(after):
            total = 0.0
            for state in range(middle):
                total += table[(outer * middle + state) * after + inner]
            table[outer * after + inner] = total
