"""Scoring the families that a search tries, each table counted once.

A table's term depends on its set of variables only, so A -> B and B -> A share the work. Terms are
remembered under the XOR of a random 64-bit key for each variable, in a table of fixed size where a
newcomer takes the place of whatever was there.
"""

from typing import NamedTuple

import numpy as np

from bayesnets.core.arrays import Floats, Ints
from bayesnets.learning.search.scores import Score, term
from bayesnets.tabular.bitsets import BitSets, bit_sets, count_with_each, lean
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


@lean
def score_additions(
    scorer: Scorer, child: int, parents: Ints, extras: Ints, floor: float, scores: Floats
) -> None:
    """The child's score with these parents and one more, for each of `extras`.

    The number of variables, as an extra, stands for none. A family gets -inf, uncounted, if its
    table is too large or its penalty alone puts it below `floor`.
    """
    sizes, keys, known, terms = scorer.rows.sizes, scorer.keys, scorer.known, scorer.terms
    shared, lasts, waiting = scorer.lists[0], scorer.lists[1], scorer.lists[2]
    key, cells, states = 1, 1, sizes[child]
    for at in range(len(parents)):
        shared[at] = parents[at]
        key, cells = key ^ keys[parents[at]], cells * sizes[parents[at]]
    shared[len(parents)] = child
    for at in range(len(extras)):
        size = cells * sizes[extras[at]]
        hopeless = -scorer.score.penalty * size * (states - 1) < floor
        scores[at] = -np.inf if hopeless or size * states > MOST_CELLS else 0.0
    scorer.work[0] += 100 + 20 * len(extras)

    for with_child in range(2):
        sign, merged = (1.0, 1) if with_child else (-1.0, states)
        if with_child:
            key, cells = key ^ keys[child], cells * states
        salted, at = key ^ (merged << 32) if scorer.score.k2 else key, 0
        while at < len(extras):
            unknown = used = 0
            while at < len(extras):
                wanted, size = salted ^ keys[extras[at]], cells * sizes[extras[at]]
                slot = wanted & (len(known) - 1)
                if known[slot] == wanted:
                    scores[at] += sign * terms[slot]
                elif scores[at] > -np.inf:
                    if used + size > MOST_CELLS:
                        break
                    lasts[unknown], waiting[unknown] = extras[at], at
                    unknown, used = unknown + 1, used + size
                at += 1
            if unknown:
                counts = scorer.counts[:used]
                members = shared[: len(parents) + with_child]
                scorer.work[0] += 8 * used + count_with_each(
                    scorer.rows, members, lasts[:unknown], counts
                )
                for found in range(unknown):
                    size, wanted = cells * sizes[lasts[found]], salted ^ keys[lasts[found]]
                    slot = wanted & (len(known) - 1)
                    known[slot] = wanted
                    terms[slot] = term(scorer.score, counts[:size], float(size), merged)
                    scores[waiting[found]] += sign * terms[slot]
                    counts = counts[size:]
